//! What is written to Parquet and to workbooks, as the formats' own libraries see it.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use cluster_table::{Destination, Edits, NewColumn, Table, Values, Writer};
use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::{assert_mentions, fixture, formats::as_csv, read, writing::written};

const TABLE: &str = "x,n,zip,code,note,day,price\n\
    1.50,7,01234,12345678901234567890,=1+1,2024-02-29,$5\n\
    NA,-8,99999,1,NA,,$6.5\n";

fn edits() -> Edits<'static> {
    let append = vec![
        NewColumn { name: "cluster".into(), write: Box::new(|row, cell| cell.integer(row)) },
        NewColumn { name: "share".into(), write: Box::new(|_, cell| cell.number(1.0)) },
    ];
    Edits { append, ..Default::default() }
}

/// Each row's values, with their types.
fn records(bytes: Vec<u8>) -> Vec<String> {
    let file = SerializedFileReader::new(bytes::Bytes::from(bytes)).unwrap();
    let values =
        |row: parquet::record::Row| row.into_columns().into_iter().map(|(_, v)| format!("{v:?}"));
    let rows = file.get_row_iter(None).unwrap();
    rows.map(|row| values(row.unwrap()).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn parquet_columns_are_typed_and_lose_no_digits() {
    assert_eq!(
        records(written(&read(TABLE), "out.parquet", &edits())),
        [
            r#"Double(1.5) Long(7) Str("01234") Str("12345678901234567890") Str("=1+1") Date(19782) Double(5.0) Long(0) Double(1.0)"#,
            r#"Null Long(-8) Str("99999") Str("1") Str("NA") Null Double(6.5) Long(1) Double(1.0)"#,
        ]
    );
    let typed = read(fixture("types.parquet"));
    assert_eq!(as_csv(&read(written(&typed, "out.parquet", &Edits::default()))), as_csv(&typed));
}

#[test]
fn a_code_among_fractions_keeps_its_digits_in_parquet() {
    let table = read("zeros,long,plain\n250.5,0.5,0.5\n042,12345678901234567890,42\n");
    assert_eq!(
        records(written(&table, "out.parquet", &Edits::default())),
        [
            r#"Str("250.5") Str("0.5") Double(0.5)"#,
            r#"Str("042") Str("12345678901234567890") Double(42.0)"#,
        ]
    );
}

#[test]
fn a_later_batch_widens_a_parquet_column() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.parquet");
    let mut writer = Writer::create(&path.clone().into()).unwrap();
    for row in ["1,2,", "1.5,3,", "2,x,2024-02-29"] {
        let header = cluster_table::ReadOptions { header: Some(true), ..Default::default() };
        writer
            .write(
                &crate::read_with(format!("a,b,c\n{row}\n"), &header).unwrap(),
                &Edits::default(),
            )
            .unwrap();
    }
    writer.finish().unwrap();
    assert_eq!(
        records(std::fs::read(path).unwrap()),
        [
            r#"Double(1.0) Str("2") Null"#,
            r#"Double(1.5) Str("3") Null"#,
            r#"Double(2.0) Str("x") Date(19782)"#
        ]
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn in_a_workbook_numbers_are_numbers_and_text_stays_text() {
    let mut book = Xlsx::new(Cursor::new(written(&read(TABLE), "out.xlsx", &edits()))).unwrap();
    assert!(book.worksheet_formula("Sheet1").unwrap().is_empty());
    let show = |cell: &Data| match cell {
        Data::DateTime(day) => format!("{:?}", day.to_ymd_hms_milli()),
        Data::String(text) => format!("{text:?}"),
        other => other.to_string(),
    };
    let sheet = book.worksheet_range("Sheet1").unwrap();
    assert_eq!(
        sheet
            .rows()
            .map(|row| row.iter().map(show).collect::<Vec<_>>().join(" "))
            .collect::<Vec<_>>(),
        [
            r#""x" "n" "zip" "code" "note" "day" "price" "cluster" "share""#,
            r#"1.5 7 "01234" "12345678901234567890" "=1+1" (2024, 2, 29, 0, 0, 0, 0) "$5" 0 1"#,
            r#""NA" -8 99999 1 "NA"  "$6.5" 1 1"#,
        ]
    );
}

#[test]
fn what_a_sheet_cannot_hold_is_refused_beforehand() {
    let folder = tempfile::tempdir().unwrap();
    let to = Destination::from(folder.path().join("out.xlsx"));
    let column = |values| Table::from_columns("frame", vec![("a".into(), values)]).unwrap();
    let rows = |count| column(Values::Numbers(vec![1.0; count]));
    let text = |length| column(Values::Text(vec![Some("é".repeat(length))]));
    to.check_room(&rows(1_048_575), 16_383).unwrap();
    text(32_767).write(&to, &Edits::default()).unwrap();
    assert_mentions(to.check_room(&rows(1), 16_384).unwrap_err(), &["16384 columns"]);
    for (table, limit) in [(rows(1_048_576), "1048575 rows"), (text(32_768), "32767 characters")] {
        assert_mentions(to.check_room(&table, 0).unwrap_err(), &[limit, ".parquet"]);
        assert_mentions(table.write(&to, &Edits::default()).unwrap_err(), &[limit]);
    }
}
