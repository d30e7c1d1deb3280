//! Tables on which a careless default would lose a row, invent a value or show a cell.

use super::*;

/// Two groups in `x`, and whatever `cell` gives in a second column.
fn two_groups(name: &str, cell: impl Fn(usize) -> String) -> String {
    let row = |row: usize| format!("{}.{},{}\n", row % 2 * 10, row % 7, cell(row));
    format!("x,{name}\n{}", String::from_iter((0..60).map(row)))
}

#[test]
fn a_gap_among_ticks_is_not_filled() {
    let Run { out, err, .. } = Scratch::new().pipe("impute - -o -", "x,smoker\n1,1\n2,\n3,1\n5,\n");
    assert_eq!(out, "x,smoker\n1,1\n2,\n3,1\n5,\n");
    assert!(err.contains("left 2 missing cells"), "{err}");
}

#[test]
fn amounts_with_stray_text_are_not_left_out_as_identifiers() {
    let scratch = Scratch::new();
    let income = |row: usize| {
        if row.is_multiple_of(6) { "-".into() } else { format!("{}", 1000 + row * row) }
    };
    scratch.write("dash.csv", &two_groups("income", income));
    scratch.refuses("fit dash.csv -k 2", 1, &["line 2", "income", "--missing", "--ignore income"]);
    assert_eq!(scratch.json("fit dash.csv -k 2 --missing=-")["columns"][1]["missing"], 10);
    scratch.write("kg.csv", &two_groups("mass", |row| format!("{row}.5 kg")));
    scratch.refuses("fit kg.csv -k 2", 1, &["line 2", "\"kg\"", "--ignore mass"]);
}

#[test]
fn numbers_on_two_scales_are_refused_until_named() {
    let scratch = Scratch::new();
    for (odd, usual) in [("0.12", "12%"), ("€12", "$14")] {
        scratch.write(
            "t.csv",
            &two_groups("rate", |row| {
                if row == 5 { odd } else { usual }.replace('1', &(1 + row % 3).to_string())
            }),
        );
        scratch.refuses("fit t.csv -k 2", 1, &["line 7", "--numeric rate"]);
        scratch.json("fit t.csv -k 2 --numeric rate");
    }
    // A whole number has only lost its sign.
    scratch.write("t.csv", &two_groups("rate", |row| ["12%", "15", "0"][row % 3].into()));
    assert_eq!(scratch.json("fit t.csv -k 2")["columns"][1]["role"], "numeric");
}

#[test]
fn a_fit_warns_of_postcodes_that_it_averages() {
    let scratch = Scratch::new();
    scratch.write("t.csv", &two_groups("zip", |row| (10_000 + row % 15 * 731).to_string()));
    assert!(scratch.json("fit t.csv -k 2")["warnings"].to_string().contains("--categorical zip"));
}

#[test]
fn the_report_quotes_no_skipped_line_and_no_cell_of_a_column_left_out() {
    let scratch = Scratch::new();
    let name = |row: usize| if row == 1 { "Secret0.".into() } else { format!("Secret{row}") };
    scratch.write("t.csv", &format!("Secret list\n{}", two_groups("name", name)));
    let fit = scratch.json("fit t.csv -k 2 --report page.html");
    assert!(fit["warnings"].to_string().contains("Secret"));
    let page = scratch.read("page.html");
    assert!(!page.contains("Secret") && page.contains("cluster inspect"));
}

#[test]
fn two_features_never_come_from_one_column() {
    let scratch = Scratch::new();
    scratch.write("t.csv", &two_groups("X", |row| (row % 5).to_string()));
    scratch.json("fit t.csv -k 2 --model model.json");
    scratch.refuses("predict model.json b.csv", 1, &["needs the column \"X\""]);
}

#[test]
fn the_decimal_comma_of_training_settles_a_doubtful_file() {
    let scratch = Scratch::new();
    scratch.write("t.tsv", "a\tb\n8.250,5\t1\n8.300,5\t2\n8,5\t1\n9,5\t2\n");
    scratch.write("new.tsv", "a\tb\n8.250\t1\n");
    scratch.json("fit t.tsv -k 2 --columns a --model model.json");
    scratch.json("predict model.json new.tsv -o out.tsv");
    assert!(scratch.read("out.tsv").contains("\n8.250\t1\t0\t"));
}

#[test]
fn a_piped_table_is_streamed_with_the_decimal_mark_that_was_given() {
    let (scratch, text) = (Scratch::new(), "a;b\n1.000;1\n1.100;1\n9.000;2\n9.100;2\n");
    let Run { status, err, .. } =
        scratch.pipe("fit - -k 2 --decimal comma --memory 1 -o out.csv", text);
    assert_eq!(status, 0, "{err}");
    assert!(scratch.read("out.csv").contains("\n9.000;2;1;"));
}

#[test]
fn an_option_that_would_be_ignored_is_refused() {
    let scratch = Scratch::new();
    scratch.refuses(
        "fit b.csv -k 2 --keep-neighbors --model m.json",
        2,
        &["--keep-neighbors", "di-wifcm"],
    );
    scratch.refuses("fit iris.csv -k 2 --by species --truth species", 2, &["--by and --truth"]);
    scratch.refuses("score iris.csv --labels species --gamma 3", 2, &["--gamma"]);
    scratch.refuses("fit iris.csv -k 2 --truth species --rank species", 2, &["--ordinal species"]);
}

#[test]
fn a_read_only_output_is_refused_before_any_other_is_written() {
    let scratch = Scratch::new();
    let path = scratch.0.path().join("penguins.csv");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
    scratch.refuses("fit b.csv -k 2 --model m.json -o penguins.csv", 1, &["read-only"]);
}

#[test]
fn a_mark_with_a_decimal_comma_is_one_mark() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "a;b\n5;1,5\n0;<0,5\n7;2,5\n");
    let columns = &scratch.json("inspect t.csv --missing=<0,5")["columns"];
    assert_eq!([&columns[0]["missing"], &columns[1]["missing"]], [0, 1]);
}

#[test]
fn a_filled_percentage_has_its_sign() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x,rate\n1,10%\n2,\n3,20%\n");
    scratch.json("impute t.csv -o out.csv");
    scratch.json("impute t.csv -o out.xlsx");
    scratch.json("impute out.xlsx -o again.csv");
    for file in ["out.csv", "again.csv"] {
        assert_eq!(scratch.column(file, "rate"), ["10%", "15%", "20%"]);
    }
}

#[test]
fn telephone_numbers_are_no_feature() {
    let scratch = Scratch::new();
    scratch.write("t.csv", &two_groups("Phone", |row| (5_550_000 + row * row * 37).to_string()));
    assert_eq!(scratch.json("inspect t.csv")["columns"][1]["role"], "ignored");
}
