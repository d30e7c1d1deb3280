//! The crate as its callers see it.

mod batches;
mod damage;
mod formats;
mod forms;
mod hostile;
mod public_sets;
mod refusals;
mod roles;
mod typed_output;
mod writing;

use std::{io::Write, path::PathBuf};

use cluster_table::{Error, ReadOptions, Table};

fn dataset(name: &str) -> String {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../datasets");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name))
        .unwrap()
}

fn read_with(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Table, Error> {
    Table::from_bytes("data.csv", bytes.into(), options)
}

#[track_caller]
fn read(bytes: impl Into<Vec<u8>>) -> Table {
    read_with(bytes, &ReadOptions::default()).unwrap()
}

/// A column's numbers, with `None` for a missing cell so that they compare equal.
#[track_caller]
fn numbers(table: &Table, name: &str) -> Vec<Option<f64>> {
    let values = table.numbers(table.find(name).unwrap()).unwrap();
    values.iter().map(|&x| (!x.is_nan()).then_some(x)).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn assert_mentions(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in {message:?}");
    }
}
