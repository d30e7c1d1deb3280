//! A file as people save it reads as the clean one does.

use cluster_table::{Decimal, Levels, ReadOptions, Source, Table, fold};

use crate::{assert_mentions, dataset, gzip, numbers, read, read_with};

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn every_form_of_penguins_gives_the_cells_of_the_clean_file() {
    let clean = dataset("penguins.csv");
    let (header, body) = clean.split_once('\n').unwrap();
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted = each_line(&clean, |line| format!("\"{}\"", line.replace(',', "\" , \"")));
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("clean", clean.clone().into()),
        ("crlf", clean.replace('\n', "\r\n").into()),
        ("cr", clean.replace('\n', "\r").into()),
        ("no last line end", clean.trim_end().into()),
        ("byte-order mark", format!("\u{feff}{clean}").into()),
        ("utf-16", utf16(&clean.replace(',', "\t"))),
        ("gzip", gzip(clean.as_bytes())),
        ("pipes", clean.replace(',', " | ").into()),
        ("spaces", each_line(&clean, |line| format!("  {} ", line.replace(',', " \t "))).into()),
        ("doubled tabs", clean.replace(',', "\t").replace("Dream\t", "Dream\t\t").into()),
        ("decimal commas", clean.replace(',', ";").replace('.', ",").into()),
        ("spaced decimal commas", clean.replace(',', " ").replace('.', ",").into()),
        ("quoted decimal commas", quoted.replace('.', ",").into()),
        ("padded quotes", quoted.into()),
        ("sep line", format!("sep=;\n{}", clean.replace(',', ";")).into()),
        ("title", format!("Penguins,,,,,,,\n,,,,,,,\n{clean}").into()),
        ("details", format!("Source,Palmer\nYear,2009,,,,,,\n# a, b\n{clean}").into()),
        ("group names", format!("Bird,,Size,,,,Other,\n{clean}").into()),
        ("units", format!("{header}\n,,mm,mm,mm,g,,\n{body}").into()),
        ("totals", format!("{clean}Total,,15021.3,,,,,\nSource: Palmer\n").into()),
        ("code fence", format!("```csv\n{clean}```\n").into()),
        ("empty rows", (clean.replace("2008\n", "2008\n\n  \n") + ",,,,,,,\n,,\n").into()),
        ("empty columns", each_line(&clean, |line| format!(",{line},,")).into()),
        ("rows end in separators", format!("{header}\n{}", body.replace('\n', ",\n")).into()),
        ("header ends in a separator", format!("{header},\n{body}").into()),
        ("capitals", clean.to_uppercase().into()),
    ];
    let rows: Vec<Vec<&str>> = body.lines().map(|line| line.split(',').collect()).collect();
    for (form, bytes) in forms {
        let table =
            read_with(bytes, &ReadOptions::default()).unwrap_or_else(|e| panic!("{form}: {e}"));
        assert_eq!(fold(&table.names().join(",")), header, "{form}");
        for (column, name) in header.split(',').enumerate() {
            let typed = rows.iter().map(|row| Some(row[column]).filter(|&cell| cell != "NA"));
            if ["species", "island", "sex"].contains(&name) {
                let Levels { names, codes } = table.levels(column);
                let found =
                    codes.iter().map(|&code| names.get(code as usize).map(|name| fold(name)));
                assert!(found.eq(typed.map(|cell| cell.map(str::to_lowercase))), "{form}: {name}");
            } else {
                let expected: Vec<_> = typed.map(|cell| cell.map(|x| x.parse().unwrap())).collect();
                assert_eq!(numbers(&table, name), expected, "{form}: {name}");
            }
        }
    }
}

#[test]
fn numbers_are_read_as_people_type_them() {
    let cases = [
        ("1,234,567.5", 1_234_567.5),
        ("1.234.567,5", 1_234_567.5),
        ("1\u{202f}234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567", 1_234_567.0),
        ("0,125", 0.125),
        ("-$1,200.50", -1200.5),
        ("$-3", -3.0),
        ("12,5 €", 12.5),
        ("12.5%", 12.5),
        ("\u{2212}4", -4.0),
        ("(4.5)", -4.5),
        ("4-", -4.0),
        ("１２", 12.0),
        ("1,5E3", 1500.0),
        ("007", 7.0),
    ];
    for (typed, value) in cases {
        assert_eq!(numbers(&read(format!("a\tb\n1\t{typed}\n")), "b"), [Some(value)], "{typed}");
    }
    for typed in ["10²", "1,23,4", "1.2.3", "--4", "1 2", "0x10", "3-4", "$", "-nan"] {
        assert!(read(format!("a\tb\n1\t{typed}\n")).numbers(1).is_err(), "{typed}");
    }
}

#[test]
fn one_clear_number_settles_the_decimal_mark_wherever_it_is() {
    let table = read(format!("a;b\n{}2;0,5\n", "1;1.250\n".repeat(5000)));
    assert_eq!(table.dialect().decimal, Decimal::Comma);
    assert_eq!(table.numbers(1).unwrap()[4999..], [1250.0, 0.5]);
}

#[test]
fn one_column_may_have_decimal_commas_or_spaces() {
    assert_eq!(read("room\nRoom 1\nRoom 2\n").levels(0).names, ["Room 1", "Room 2"]);
    assert_eq!(numbers(&read("mass\n1,5\n2\n3,25\n"), "mass"), [Some(1.5), Some(2.0), Some(3.25)]);
    assert_eq!(
        read("city\nNew York\nSan Jose\nOslo\n").levels(0).names,
        ["New York", "San Jose", "Oslo"]
    );
}

#[test]
fn headers_are_told_from_data() {
    let cases = [
        ("5.1,3.5,a\n4.9,3.0,a\n", "c1 c2 c3", 2),
        ("?,3.5\n4.9,3.0\n", "c1 c2", 2),
        ("5.1,oops,1\n4.9,3.0,2\n4.8,3.1,2\n", "c1 c2 c3", 3),
        ("5.1,oops\n4.9,3.0\n4.8,3.1\n", "c1 c2", 3),
        ("x,s\nx,t\ny,s\nx,s\ny,t\n", "c1 c2", 5),
        ("cap,stem\nx,t\ny,s\nx,s\ny,t\n", "cap stem", 4),
        ("land,2019,2020\nPeru,3.5,4\nChad,2,1\n", "land 2019 2020", 2),
        ("0,1,2\n0.5,0.25,3.5\n", "0 1 2", 1),
        (",x\n0,1.5\n1,2.5\n", "c1 x", 2),
        ("\"x\" \"y\"\n\"1\" 4 5\n\"2\" 6 7\n", "c1 x y", 2),
        ("# x y\n1 2\n3 4\n", "x y", 2),
        ("# x,y\n1,2\n3,4\n", "x y", 2),
        ("#,y\n1,2\n3,4\n", "# y", 2),
        ("a,a,a_2\n1,2,3\n", "a a_3 a_2", 1),
    ];
    for (text, names, rows) in cases {
        let table = read(text);
        assert_eq!((table.names().join(" ").as_str(), table.rows()), (names, rows), "{text}");
    }
    let with = |header| ReadOptions { header: Some(header), ..ReadOptions::default() };
    assert_eq!(read_with("7,3\n1,2\n", &with(true)).unwrap().names(), ["7", "3"]);
    assert_eq!(read_with("a,b\n1,2\n", &with(false)).unwrap().rows(), 2);
}

#[test]
fn what_is_skipped_or_assumed_is_noted() {
    let cases = [
        ("Report\na,b\n1,2\n3,4\n", "1 line above the table"),
        ("a,b\nkg,m\n1,2\n3,4\n", "line 2, a row of units"),
        ("a,b\nx,2\ny,4\nTotal,6\n", "line 4, a row of totals"),
        ("a,b\n1,\"1,250\"\n", "for 1250; if not, pass --decimal comma"),
        ("a,b\nx,1\nx,2\ny,3\ny,4\ny,5\nAll,15\n", "the sum of the others"),
        ("a\n1\n\n3\n", "blank lines, starting at line 3"),
        ("a\n1,5\n3,5\n", "--separator comma"),
        ("a,b\nx,y\n", "--header no"),
        ("a,b\n1,$2\n3,€4\n", "mixes currencies"),
        ("a,b\n1,50%\n3,0.5\n", "percent sign"),
    ];
    for (text, note) in cases {
        assert_mentions(read(text).notes().join("\n"), &["data.csv", note]);
    }
    assert_eq!(read(dataset("penguins_raw.csv")).notes(), [""; 0]);
    assert_eq!(read("kind,n\ntotal,2\npart,4\ntotal,6\n").rows(), 3);
}

#[test]
fn arithmetic_decides_whether_a_last_row_holds_totals() {
    let firms =
        "firm,sales,staff\nShell,386,90\nBP,248,67\nExxon,413,62\nEni,139,32\nEquinor,150,21\n";
    for (last, rows, note) in [
        ("Total,263,101", 6, "kept line 7 as data"),
        ("Total,1340,", 5, "a row of totals"),
        ("Mean,267.2,54.4", 5, "a row of totals"),
        ("Average,100,20", 6, "kept line 7 as data"),
        ("All,1336,272", 5, "a row of totals"),
    ] {
        let table = read(format!("{firms}{last}\n"));
        assert_eq!(table.rows(), rows, "{last}");
        assert_mentions(table.notes().join("\n"), &[note]);
    }
}

#[test]
fn a_first_row_of_odd_values_is_neither_units_nor_names() {
    for first in ["<0.1,<0.2", "1.5x,NA"] {
        assert_eq!(read(format!("a,b\n{first}\n1,2\n3,4\n5,6\n")).rows(), 4);
    }
    assert_eq!(read("a,b\n10^9/L,kg\n1,2\n3,4\n5,6\n").rows(), 3);
    let table = read(",a,b\n0,ND,ND\n1,1.5,2\n2,3,4\n3,5,6\n");
    assert_eq!((&table.names()[1..], table.rows()), (&["a".to_owned(), "b".into()][..], 4));
}

#[test]
fn missing_marks_may_be_words_or_numbers() {
    let options =
        ReadOptions { missing: vec!["-999".into(), "Unknown".into()], ..Default::default() };
    let table = read_with("a,b\n1,x\n-999.0,UNKNOWN\nn/A,\nNaN,null\n4,?\n", &options).unwrap();
    assert_eq!(numbers(&table, "a"), [Some(1.0), None, None, None, Some(4.0)]);
    assert_eq!((table.missing(1), table.levels(1).names.len()), (4, 1));
}

#[test]
fn levels_match_across_spellings() {
    let table =
        read("a,b,c\nCafé,1,9007199254740992\nx,2,9007199254740993\n CAFE\u{301} ,1.0,NA\n");
    assert_eq!(
        table.levels(0),
        Levels { names: vec!["Café".into(), "x".into()], codes: vec![0, 1, 0] }
    );
    assert_eq!(table.levels(1).codes, [0, 1, 0]);
    assert_eq!(table.levels(2).codes, [0, 1, Levels::MISSING]);
}

#[test]
fn a_row_of_bare_separators_keeps_its_place_and_changes_no_role() {
    let rows = |gap: &str| -> String {
        let row = |n: usize| {
            format!("{n},{},{}\n{gap}", n % 3, ["a", "", "", "", "b", "", "", ""][n % 8])
        };
        "n,x,kind\n".to_owned() + &(0..40).map(row).collect::<String>()
    };
    let (clean, gappy) = (read(rows("")), read(rows(",,\n , \n")));
    assert_eq!(gappy.rows(), 40 * 3 - 2);
    assert_eq!(numbers(&gappy, "n")[..4], [Some(0.0), None, None, Some(1.0)]);
    assert_eq!(
        gappy.roles(&Default::default()).unwrap(),
        clean.roles(&Default::default()).unwrap()
    );
    let output = crate::writing::written(&gappy, "out.csv", &Default::default());
    assert!(output.starts_with(b"n,x,kind\n0,0,a\n,,\n , ,\n1,1,\n"));
}

#[test]
fn a_legacy_encoding_is_detected_or_named() {
    let cases = [
        (encoding_rs::WINDOWS_1252, "Größe in Zürich"),
        (encoding_rs::WINDOWS_1251, "Средняя температура"),
        (encoding_rs::SHIFT_JIS, "ペンギンの体重"),
    ];
    for (encoding, name) in cases {
        let table = read(encoding.encode(&format!("{name},b\n1,2\n")).0);
        assert_eq!(table.names()[0], name);
        assert_mentions(&table.notes()[0], &[encoding.name(), "--encoding"]);
    }
    let options = ReadOptions { encoding: Some("latin-1".into()), ..Default::default() };
    assert_eq!(read_with(*b"caf\xe9,b\n1,2\n", &options).unwrap().names()[0], "café");
}

#[test]
fn several_files_stack_by_column_name() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        Source::from(folder.path().join(name))
    };
    let sources = [
        file("a.csv", "x,kind\n1.5,p\n"),
        file("b.csv", "Kind;X\nq;2,5\nP;3\n"),
        file("c.csv", "x,y\n1,2\n"),
    ];
    let table = Table::read(&sources[..2], &ReadOptions::default()).unwrap();
    assert_eq!(table.numbers(0).unwrap(), [1.5, 2.5, 3.0]);
    assert_eq!(table.levels(1).codes, [0, 1, 0]);
    assert_mentions(table.place(2, 0), &["b.csv, line 3, column \"x\""]);
    assert_mentions(
        Table::read(&sources, &ReadOptions::default()).unwrap_err(),
        &["\"kind\"", "c.csv"],
    );
}

#[test]
fn long_columns_stack() {
    let (_folder, sources) = crate::batches::saved(&["1\n2\n".repeat(300_000), "3\n".into()]);
    let table = Table::read(&sources, &ReadOptions::default()).unwrap();
    assert_eq!(table.numbers(0).unwrap()[599_998..], [1.0, 2.0, 3.0]);
}

#[test]
fn quoted_line_breaks_survive_parallel_reading_on_any_number_of_threads() {
    const ROWS: usize = 90_000;
    let row =
        |row: usize| format!("{row},\"line\n{},\"\"b\"\"\r\nmore of the same cell\"\n", row % 3);
    let text = format!("n,note\n{}", (0..ROWS).map(row).collect::<String>());
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let table = pool.install(|| read(text.as_str()));
        assert!(table.numbers(0).unwrap().iter().copied().eq((0..ROWS).map(|row| row as f64)));
        assert!(
            pool.install(|| table.levels(1))
                .codes
                .into_iter()
                .eq((0..ROWS as u32).map(|row| row % 3))
        );
        assert_eq!(table.place(ROWS - 1, 0).line, 2 + 3 * (ROWS - 1));
    }
}
