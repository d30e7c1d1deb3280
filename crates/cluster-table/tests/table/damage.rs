//! Seeded random input: damage never panics, and sound CSV agrees with another parser.

use cluster_table::{Edits, Levels, ReadOptions, RoleOptions, Separator};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{dataset, gzip, read_with, writing::written};

const SCRAPS: [&str; 30] = [
    ",", ";", "\t", "|", " ", "\n", "\r", "\r\n", "\"", "\"\"", "'", "=", "-", ".", "1", "2,5",
    "1e999", "NA", "é", "\u{a0}", "\0", "# ", "```", "sep=", "Total", "(", ")", "%", "€", "a",
];

#[test]
fn damaged_input_is_an_error_or_a_sound_table() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let penguins = dataset("penguins_raw.csv");
    let starts = ["", "a,b\n1,2\n", "1 2 3\n4 5 6\n", "x;y\n1,5;k\n2;k\n", &penguins[..900]];
    let separators = [None, None, Some(Separator::Comma), Some(Separator::Whitespace)];
    let mut tables = 0;
    for _ in 0..6000 {
        let mut bytes = starts.choose(&mut rng).unwrap().as_bytes().to_vec();
        for _ in 0..rng.random_range(1..10) {
            let at = rng.random_range(0..=bytes.len());
            let end = bytes.len().min(at + rng.random_range(0..3));
            bytes.splice(at..end, SCRAPS.choose(&mut rng).unwrap().bytes());
        }
        if rng.random_bool(0.02) {
            bytes = gzip(&bytes);
            bytes.truncate(rng.random_range(0..=bytes.len()));
        }
        let options = ReadOptions {
            separator: *separators.choose(&mut rng).unwrap(),
            header: rng.random_bool(0.3).then(|| rng.random()),
            ..Default::default()
        };
        let Ok(table) = read_with(bytes, &options) else { continue };
        tables += 1;
        assert!(table.rows() > 0 && !table.names().is_empty());
        for column in 0..table.names().len() {
            let codes = table.levels(column).codes;
            assert_eq!(codes.len(), table.rows());
            assert_eq!(
                codes.iter().filter(|&&code| code == Levels::MISSING).count(),
                table.missing(column)
            );
            assert_eq!(table.find(&table.names()[column]).unwrap(), column);
        }
        if let Err(error) = table.roles(&RoleOptions::default()) {
            assert!(error.to_string().contains("data.csv, line"));
        }
        let output = written(&table, "out.tsv", &Edits::default());
        let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(output.as_slice());
        assert_eq!(reader.records().map(Result::unwrap).count(), table.rows());
    }
    assert!(tables > 1000, "only {tables} inputs got past the reader");
}

#[test]
fn any_text_survives_a_trip_from_another_writer_and_through_ours() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let options = ReadOptions { separator: Some(Separator::Comma), ..Default::default() };
    for _ in 0..200 {
        let mut scrap = || *SCRAPS.choose(&mut rng).unwrap();
        let mut cell = || format!("{}{}{}z", ["z", "=", "\""][scrap().len() % 3], scrap(), scrap());
        let cells: Vec<String> = (0..8).map(|_| cell()).collect();
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["text", "n"]).unwrap();
        cells.iter().for_each(|cell| writer.write_record([cell, "1"]).unwrap());

        let table = read_with(writer.into_inner().unwrap(), &options).unwrap();
        let again = read_with(written(&table, "out.csv", &Edits::default()), &options).unwrap();
        for table in [table, again] {
            assert_eq!((0..table.rows()).map(|row| table.cell(row, 0)).collect::<Vec<_>>(), cells);
        }
    }
}

#[test]
fn numbers_of_any_length_have_the_bits_that_the_standard_library_gives() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut number = || {
        let [sign, exponent] =
            [["", "-", ""], ["", "", "e-3"]].map(|of| *of.choose(&mut rng).unwrap());
        let [whole, fraction]: [String; 2] = [1, 0].map(|fewest| {
            (0..rng.random_range(fewest..10)).map(|_| rng.random_range('0'..='9')).collect()
        });
        let point = if fraction.is_empty() { "" } else { "." };
        format!("{sign}{whole}{point}{fraction}{exponent}")
    };
    let typed: Vec<String> = (0..20_000).map(|_| number()).collect();
    let text: String = typed.iter().map(|number| format!("{number};0.5\n")).collect();
    for text in [text.replace('.', ","), text] {
        let table = crate::read(text);
        assert_eq!(table.rows(), typed.len());
        for (found, typed) in table.numbers(0).unwrap().iter().zip(&typed) {
            assert_eq!(found.to_bits(), typed.parse::<f64>().unwrap().to_bits(), "{typed}");
        }
    }
}
