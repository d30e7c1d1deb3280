//! Finding columns, and what each is for.

use cluster_table::{Error, Role, RoleKind::*, RoleOptions};

use crate::{assert_mentions, dataset, read};

/// The role of a second column with this name and these cells.
fn role(name: &str, rows: usize, cell: impl Fn(usize) -> String) -> Result<Role, Error> {
    let body: String = (0..rows).map(|row| format!("{row}.5\t{}\n", cell(row))).collect();
    read(format!("x\t{name}\n{body}"))
        .roles(&RoleOptions::default())
        .map(|mut roles| roles.remove(1))
}

#[test]
fn raw_penguins_need_only_the_truth() {
    let table = read(dataset("penguins_raw.csv"));
    let roles =
        table.roles(&RoleOptions { truth: Some("species".into()), ..Default::default() }).unwrap();
    let positions = |kind| (1..=17).filter(|at| roles[at - 1].kind == kind).collect::<Vec<_>>();
    assert_eq!(positions(Ignored), [2, 4, 6, 7, 9, 17]);
    assert_eq!(positions(Numeric), [10, 11, 12, 13, 15, 16]);
    assert_eq!(positions(Categorical), [1, 5, 8, 14]);
    assert_eq!(positions(Truth), [3]);
}

#[test]
fn nine_numbers_in_ten_make_text_an_error() {
    let with_words = |words: usize| {
        role("y", 20, |row| {
            if (3..3 + words).contains(&row) { "lost".into() } else { (row % 4).to_string() }
        })
    };
    assert_mentions(
        with_words(2).unwrap_err(),
        &["line 5, column \"y\"", "--missing", "--categorical y"],
    );
    let role = with_words(3).unwrap();
    assert_eq!(role.kind, Categorical);
    assert_mentions(role.hint.unwrap(), &["--missing=\"lost\""]);
}

#[test]
fn mixed_decimal_marks_are_an_error() {
    let mixed = role("y", 20, |row| ["1.5", "2,5"][row % 2].into());
    assert_mentions(mixed.unwrap_err(), &["line 3", "one decimal mark"]);
}

#[test]
fn identifiers_start_at_the_stated_sizes() {
    let kind = |name, rows, cell: fn(usize) -> String| role(name, rows, cell).unwrap().kind;
    assert_eq!(kind("y", 20, |row| row.to_string()), Numeric);
    assert_eq!(kind("y", 21, |row| row.to_string()), Ignored);
    assert_eq!(kind("CustomerID", 30, |row| (row * 37).to_string()), Ignored);
    assert_eq!(kind("paid", 30, |row| (row * 37).to_string()), Numeric);
    assert_eq!(kind("y", 41, |row| format!("p{}", row % 21)), Ignored);
    assert_eq!(kind("y", 42, |row| format!("p{}", row % 21)), Categorical);
}

#[test]
fn dates_are_left_out_however_they_are_spelled() {
    let reason =
        |form: &str| role("y", 9, |row| form.replace('_', &(10 + row).to_string())).unwrap().reason;
    for form in [
        "2024-01-_",
        "2024-01-_T10:00:00Z",
        "_/01/2024",
        "1/_/24 9:30 PM",
        "_.01.2024",
        "Jan _, 2024",
        "_:30",
    ] {
        assert_eq!(reason(form), "dates", "{form}");
    }
    for form in ["_-25", "v1.2._", "market _", "_ kg"] {
        assert_ne!(reason(form), "dates", "{form}");
    }
    assert_eq!(
        role("Start date", 9, |row| (45_000 + row * 3).to_string()).unwrap().reason,
        "dates"
    );
}

#[test]
fn hints_point_at_likely_slips() {
    let hint = |cell: fn(usize) -> String| role("y", 30, cell).unwrap().hint.unwrap();
    assert_mentions(hint(|row| (row % 3).to_string()), &["--categorical y"]);
    assert_mentions(hint(|row| format!("{}.5 kg", row % 5)), &["\"kg\""]);
    for rows in [30, 300] {
        let amounts = role("y", rows, |row| format!("{}.5 kg", row % 30));
        assert_mentions(amounts.unwrap_err(), &["line 2", "\"kg\"", "--ignore y"]);
    }
    assert_mentions(hint(|row| ["red", "red.", "blue"][row % 3].into()), &["\"red.\""]);
}

#[test]
fn options_override_what_is_inferred() {
    let table = read("a,b,c,d\n1,7,x,1\n2,7,y,3\n");
    let kinds = |options| {
        table.roles(&options).map(|roles| roles.iter().map(|role| role.kind).collect::<Vec<_>>())
    };
    let list = |list: &str| vec![list.to_owned()];
    let base =
        || RoleOptions { leave_out: vec![(3, "added earlier".into())], ..Default::default() };
    assert_eq!(kinds(base()).unwrap(), [Numeric, Ignored, Categorical, Ignored]);
    assert_eq!(
        kinds(RoleOptions { columns: list("b,d"), ..base() }).unwrap(),
        [Ignored, Numeric, Ignored, Numeric]
    );
    let swept = RoleOptions { categorical: list("1-4"), weight: Some("d".into()), ..base() };
    assert_eq!(kinds(swept).unwrap(), [Categorical, Categorical, Categorical, Weight]);
    assert!(
        kinds(RoleOptions { ignore: list("a"), numeric: list("1"), ..base() })
            .unwrap_err()
            .is_usage()
    );
    assert_mentions(
        kinds(RoleOptions { numeric: list("c"), ..base() }).unwrap_err(),
        &["\"x\" is not a number"],
    );
}

#[test]
fn columns_are_found_by_name_position_or_range() {
    let table = read("body_mass,\"size, cm\",1-2,x,X\n1.5,2,3,4,5\n");
    assert_eq!(table.select("X,size, cm,1-2,Body Mass").unwrap(), [4, 1, 2, 0]);
    assert_eq!(table.select("3-5,1,4").unwrap(), [2, 3, 4, 0]);
    assert_mentions(table.find("body_mas").unwrap_err(), &["did you mean \"body_mass\""]);
    for list in ["0", "6", "4-9", "3-2"] {
        assert_mentions(table.select(list).unwrap_err(), &["from 1 to 5"]);
    }
}
