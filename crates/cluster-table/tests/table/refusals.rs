//! What cannot be read is refused with the place and the cure.

use cluster_table::{Decimal, MAX_CELL_BYTES, MAX_COLUMNS, ReadOptions, Separator};

use crate::{assert_mentions, gzip, read, read_with};

#[test]
fn a_faulty_file_is_refused_with_its_line_and_cure() {
    let cases: [(&[u8], &[&str]); 15] = [
        (b" \n\n", &["is empty"]),
        (b"a,b\n", &["no rows"]),
        (b"a,b\n1,2\n3\n4,5\n", &["line 3", "expected 2 cells, found 1"]),
        (b"a,b\r1,2\r3,4,5\r4,5\r", &["line 3", "found 3"]),
        (b"a,b,c\n1,2,\n3,4,5,\n6,7,8\n", &["line 3", "found 4"]),
        (b"name,mass\nA,1,5\nB,2,5\n", &["line 2", "found 3"]),
        (b"a,b\n1,\"x\n2,y\n", &["line 2", "quote"]),
        (b"\xef\xbb\xbfa,b\n1,caf\xe9\n", &["line 2", "--encoding"]),
        (b"a\0,\0b\0\n\x001\0,\x002\0", &["--encoding"]),
        (b"a;b\n1;1.250\n", &["line 2, column \"b\"", "\"1.250\"", "--decimal"]),
        (b"a\tb\n1\t1,250\n", &["--decimal"]),
        (b"PK\x03\x04...", &["workbook is damaged"]),
        (b"{\"a\": 1}\n{\"a\" 2}\n", &["line 2", "not JSON"]),
        (b"% iris\n@RELATION iris\n", &["no @data"]),
        (b"\x1f\x8b\x08\0", &["cannot read"]),
    ];
    for (bytes, parts) in cases {
        let error = read_with(bytes, &ReadOptions::default()).expect_err(parts[0]);
        assert!(!error.is_usage());
        assert_mentions(&error, &["data.csv"]);
        assert_mentions(&error, parts);
    }
}

#[test]
fn the_decimal_option_settles_an_ambiguous_file() {
    for (decimal, value) in [(Decimal::Point, 1.25), (Decimal::Comma, 1250.0)] {
        let options = ReadOptions { decimal: Some(decimal), ..Default::default() };
        assert_eq!(read_with("a;b\n1;1.250\n", &options).unwrap().numbers(1).unwrap(), [value]);
    }
}

#[test]
fn text_and_infinity_are_not_numbers() {
    let table = read("a,b,c\n1,2,3\n\n4,1e999,-\n7,8,9\n");
    assert_mentions(table.numbers(1).unwrap_err(), &["line 4, column \"b\"", "infinite"]);
    assert_mentions(table.numbers(2).unwrap_err(), &["line 4, column \"c\"", "--missing=\"-\""]);
}

#[test]
fn limits_are_named() {
    let refusal = |bytes: Vec<u8>| {
        read_with(bytes, &ReadOptions { memory: Some(1000), ..Default::default() }).unwrap_err()
    };
    assert_eq!(read(vec!["1"; MAX_COLUMNS].join(",")).names().len(), MAX_COLUMNS);
    assert_mentions(refusal("1,".repeat(2 * MAX_COLUMNS).into()), &["100000 columns"]);
    let long = format!("a,b\n{}1,{}\n", "1,x\n".repeat(200), "x".repeat(MAX_CELL_BYTES + 1));
    assert_mentions(refusal(long.into()), &["line 202", "16 MiB"]);
    assert_mentions(refusal(gzip(&b"1\n".repeat(501))), &["budget of 1000 bytes"]);
}

#[test]
fn a_bad_option_is_the_callers_fault() {
    let options = ReadOptions { encoding: Some("klingon".into()), ..Default::default() };
    assert!(read_with("1,2\n", &options).unwrap_err().is_usage());
    assert_mentions("colon".parse::<Separator>().unwrap_err(), &["colon", "semicolon, tab"]);
    assert_eq!("\\t".parse::<Separator>().unwrap(), Separator::Tab);
}
