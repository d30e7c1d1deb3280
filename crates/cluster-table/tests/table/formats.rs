//! Workbooks, Parquet, ARFF and JSON, most of them written by `fixtures/make.py`.

use cluster_table::{Edits, Levels, ReadOptions, RoleOptions, Table};

use crate::{
    assert_mentions,
    batches::{assert_batches_match_the_whole, in_batches},
    fixture, gzip, numbers, read, read_with,
    writing::written,
};

pub(crate) const PENGUINS: [&str; 9] =
    [".xlsx", ".xls", ".xlsb", ".ods", ".parquet", "-polars.parquet", ".arff", ".jsonl", ".json"];

pub(crate) fn as_csv(table: &Table) -> String {
    String::from_utf8(written(table, "out.csv", &Edits::default())).unwrap()
}

/// Each column's role, or the reason that it is left out.
pub(crate) fn roles(table: &Table) -> Vec<String> {
    let roles = table.roles(&RoleOptions::default()).unwrap().into_iter();
    roles
        .map(|r| if r.kind.to_string() == "ignored" { r.reason } else { r.kind.to_string() })
        .collect()
}

#[test]
fn every_format_gives_the_cells_of_the_csv_file_whatever_it_is_called() {
    let clean = read(fixture("penguins.csv"));
    for ending in PENGUINS {
        let bytes = fixture(&format!("penguins{ending}"));
        for table in
            [read(gzip(&bytes)), in_batches(&[&bytes], 1 << 20).unwrap().remove(0), read(bytes)]
        {
            assert_eq!((table.names(), table.notes()), (clean.names(), &[][..]), "{ending}");
            assert_eq!(roles(&table), roles(&clean), "{ending}");
            for column in 0..clean.names().len() {
                assert_eq!(table.levels(column), clean.levels(column), "{ending}");
            }
        }
    }
}

#[test]
fn parquet_types_are_honoured() {
    let table = read(fixture("types.parquet"));
    let columns = [
        ("single", "numeric", "5.1||-2"),
        ("half", "numeric", "0.5|1|2"),
        ("byte", "numeric", "-128||7"),
        ("unsigned", "numeric", "4294967295|0|"),
        ("long", "numeric", "18446744073709551615|1|"),
        ("price", "numeric", "-12.34||0.07"),
        ("flag", "categorical", "true||false"),
        ("zip", "categorical", "01|1|"),
        ("grade", "categorical", "2|1|2"),
        ("day", "dates", "1969-12-31||2024-02-29"),
        ("at", "dates", "2024-02-29 13:30:05.250||1970-01-01 00:00:00"),
        ("utc", "dates", "2024-02-29 13:30:05.250Z||"),
        ("clock", "dates", "09:05:00||23:59:59"),
        ("list", "nested values", "[1, 2]|[]|"),
        ("record", "nested values", "{a: 1}||{a: 2}"),
        ("blob", "binary data", "ff00||fe"),
        (
            "key",
            "constant",
            "00000000-0000-0000-0000-000000000001||00000000-0000-0000-0000-000000000001",
        ),
        ("nothing", "no values", "||"),
    ];
    assert_eq!(table.names().len(), columns.len());
    for (column, expected) in columns.into_iter().enumerate() {
        let cells = [0, 1, 2].map(|row| table.cell(row, column)).join("|");
        assert_eq!((&*table.names()[column], &*roles(&table)[column], &*cells), expected);
    }
    let hint = table.roles(&RoleOptions::default()).unwrap().remove(7).hint;
    assert_mentions(hint.unwrap(), &["--numeric zip"]);
    assert_eq!(
        roles(&read(fixture("frame.parquet"))),
        ["categorical", "numeric", "a data frame's index"]
    );
}

#[test]
fn the_table_is_found_in_a_workbook_as_people_lay_one_out() {
    let table = read(fixture("survey.xlsx"));
    assert_eq!(table.names(), ["site", "seen", "mass", "wing", "tail", "ringed"]);
    assert_eq!(
        roles(&table),
        ["categorical", "dates", "numeric", "numeric", "numeric", "categorical"]
    );
    assert_eq!(table.levels(0).codes, [0, 0, 0, 0, Levels::MISSING, 1, 1, 1, 1]);
    assert_eq!([table.cell(0, 1), table.cell(1, 1)], ["2024-03-01", "2024-03-02 06:00:00"]);
    assert_eq!(numbers(&table, "mass")[3..6], [Some(3.125), None, Some(4.125)]);
    assert_eq!(numbers(&table, "wing")[..2], [Some(0.5), Some(1.5)]);
    assert_eq!(numbers(&table, "tail")[..3], [Some(0.0), None, Some(20.0)]);
    assert_eq!(table.place(8, 2).to_string(), "data.csv, sheet \"Birds\", row 13, column \"mass\"");
    let notes = ["\"Cover\", \"Sites\"", "--sheet", "#DIV/0! in row 6", "line 14, a row of totals"];
    assert_mentions(table.notes().join("\n"), &notes);

    assert_eq!(
        as_csv(&read(fixture("merged.ods"))),
        "site,visit,seen,x\na,1,2024-03-01,0.5\na,2,2024-03-02 06:00:00,1\nb,1,2024-03-03,2\n"
    );
}

#[test]
fn a_sheet_is_named_in_any_case_or_by_position() {
    let sheet = |name: &str| {
        read_with(
            fixture("survey.xlsx"),
            &ReadOptions { sheet: Some(name.into()), ..Default::default() },
        )
    };
    for name in ["Sites", "SITES", "4"] {
        assert_eq!(sheet(name).unwrap().levels(0).names, ["North", "South"]);
    }
    assert_eq!(
        sheet("old").unwrap().dialect().to_string(),
        "sheet \"Old\" of a workbook, no header"
    );
    assert_mentions(sheet("5").unwrap_err(), &["no sheet \"5\"", "\"Birds\""]);
}

#[test]
fn arff_is_read_dense_and_sparse_with_its_declared_types() {
    let text = "% A comment, with commas\r\n@RELATION 'a b'\r\n\r\n\
        @attribute 'body mass' REAL % grams\r\n@attribute grade{1, 2,3}\r\n\
        @Attribute note string\r\n@attribute seen date \"yyyy\"\r\n\
        @attribute bag relational\r\n@attribute inner numeric\r\n@end bag\r\n@data\r\n\
        1.5, 2, 'it\\'s, \"a\"', 2020, '1\\n2' % remark\r\n% between\r\n\
        ?\t3\t10%\t2021\t?\r\n{2 \"x y\", 3 2022}\r\n{0 -4,1 2}\r\n";
    let table = read(text);
    assert_eq!(roles(&table), ["numeric", "categorical", "categorical", "dates", "nested values"]);
    assert_eq!(
        as_csv(&table),
        "body mass,grade,note,seen,bag\n1.5,2,\"it's, \"\"a\"\"\",2020,\"1\n2\"\n\
         ,3,10%,2021,\n0,1,x y,2022,\n-4,2,,,\n"
    );
    assert_eq!(table.place(1, 0).line, 14);

    let head = "@relation r\n@attribute x numeric\n@attribute k {a,b}\n@data\n1,a\n";
    let faults = [
        ("2", "expected 2 values, found 1"),
        ("2,a,b", "found more"),
        ("two,a", "\"two\" is not a number"),
        ("2,c", "\"c\" is not a declared value"),
        ("2,'a", "quote"),
        ("{2 1}", "index below 2"),
        ("{0 1", "expected }"),
        ("2,a,{5}", "--weight"),
    ];
    for (line, fault) in faults {
        assert_mentions(
            read_with(format!("{head}{line}"), &Default::default()).unwrap_err(),
            &["line 6", fault],
        );
    }
}

#[test]
fn json_rows_may_lack_keys_and_have_them_in_any_order() {
    let text = r#"{"x": 1, "zip": "01", "m": 5, "tags": ["NaN", NaN]}

{"ok": true, "zip": "1", "x": 2.5, "m": "n/a", "x": 3.5}
{"x": null, "m": "7", "ok": false, "caf\u00e9": NaN}
"#;
    let table = read(text);
    assert_eq!(
        roles(&table),
        ["numeric", "categorical", "numeric", "nested values", "categorical", "no values"]
    );
    assert_eq!(
        as_csv(&table),
        "x,zip,m,tags,ok,café\n1,01,5,\"[\"\"NaN\"\", NaN]\",,\n3.5,1,n/a,,true,\n,,7,,false,\n"
    );
    assert_eq!(table.place(1, 0).line, 3);
    assert_eq!(as_csv(&read(format!("```json\n// exported, today\n{text}```"))), as_csv(&table));
    // What a converter from CSV writes.
    assert_eq!(roles(&read(r#"[{"x":"1.5","n":"3"},{"x":"2","n":"4"}]"#)), ["numeric", "numeric"]);

    let faults = [
        ("[{\"a\": 1},\n{\"a\": 2}", "cut short"),
        ("{\"a\": 1}\n{\"a\": ", "line 2"),
        ("[[1, 2], [3, 4]]", "must be an object"),
        ("{\"a\": {\"0\": 1, \"1\": 2}}", "records"),
        ("[]", "empty"),
    ];
    for (text, fault) in faults {
        assert_mentions(read_with(text, &Default::default()).unwrap_err(), &[fault]);
    }
}

/// Longer than the stretch that is parsed ahead, with inner lines that look like rows of their own.
#[test]
fn long_json_keeps_its_order_whatever_the_layout() {
    let row = |x: u32| match x % 3 {
        0 => format!("{{\"x\": {x}, \"inner\":\n{{\"x\": -1}}\n}}\n"),
        1 => format!("  {{\"x\": {x}}} "),
        _ => format!("{{\"inner\": null, \"x\": {x}}}\n"),
    };
    let text: String = (0..60_000).map(row).collect();
    let expected = Vec::from_iter((0..60_000).map(|x| Some(f64::from(x))));
    assert_eq!(crate::numbers(&read(text.clone()), "x"), expected);
    let damaged = read_with(text + "{\"x\": \"\\ud800\"}\n{\"x\": 1}\n", &Default::default());
    assert_mentions(damaged.unwrap_err(), &["line 80001", "not JSON"]);
}

#[test]
fn typed_files_stream() {
    const ROWS: usize = 20_000;
    let object = |row| {
        format!(
            "{{\"n\": {row},\r\n \"x\": -{row}.5e-1, \"t\": \"\\ud83d\\ude00{row}\", \"g\": NaN}}"
        )
    };
    let objects: Vec<String> = (0..ROWS).map(object).chain(["{\"late\": 1}".into()]).collect();
    let rows: String =
        (0..ROWS).map(|row| format!("{row}.5,'a rather long note, {row}'\r\n")).collect();
    let arff = format!("@relation r\n@attribute x numeric\n@attribute t string\n@data\n{rows}");
    let parquet = written(&read(arff.as_str()), "out.parquet", &Edits::default());
    let (lines, array) = (objects.join("\r\n"), format!("[{}]", objects.join(",")));
    for file in [gzip(lines.as_bytes()), array.into(), arff.into(), parquet] {
        assert_batches_match_the_whole(&[file], 50_000);
    }
    assert_batches_match_the_whole(&[fixture("penguins.parquet"), fixture("penguins.xlsx")], 1000);
}

/// A large file is read in parts, each of which must start outside any object.
#[test]
fn large_json_is_read_alike_wherever_it_is_cut() {
    const ROWS: usize = 30_000;
    for (note, open, gap, close) in
        [("plain", "", "\n", ""), ("plain", "[", ",", "]"), ("},{", "[", ",\r\n", "]")]
    {
        let object = |row: usize| {
            let late =
                if row > 20_000 { format!(r#","late":"k{}""#, row % 3) } else { String::new() };
            format!(
                r#"{{"n":{row}{},"note":"{note}"{late}}}"#,
                if row == 15_000 { ".5" } else { "" }
            )
        };
        let mut objects = Vec::from_iter((0..ROWS).map(object));
        let table = read(format!("{open}{}{close}", objects.join(gap)));
        let expected = (0..ROWS).map(|row| Some(if row == 15_000 { 15_000.5 } else { row as f64 }));
        assert!(numbers(&table, "n").into_iter().eq(expected));
        assert_eq!((table.levels(1).names, table.missing(2)), (vec![note.to_owned()], 20_001));
        assert!((20_001..ROWS).all(|row| table.cell(row, 2) == format!("k{}", row % 3)));

        let line = if gap.contains('\n') { 17_001 } else { 1 };
        assert_eq!(table.place(17_000, 0).line, line);
        objects[17_000] = "{oops}".into();
        let refusal =
            read_with(format!("{open}{}{close}", objects.join(gap)), &ReadOptions::default());
        assert_mentions(refusal.unwrap_err(), &[&format!("line {line}:"), "not JSON"]);
    }
}
