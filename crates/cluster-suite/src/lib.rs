//! Helpers for the tests. The tests themselves are in this crate's `tests` folder.

use std::path::Path;

pub use cluster_core::synthetic::{blobs, categories, csv, with_gaps};
use cluster_table::{ReadOptions, Source, Table};
use ndarray::{Array1, Array2, Axis};

/// Runs the example of the workspace's README.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

/// A matrix of one column.
pub fn column<T: Clone>(values: &[T]) -> Array2<T> {
    Array1::from(values.to_vec()).insert_axis(Axis(1))
}

/// A file from the workspace's `datasets` folder. Panics if it cannot be read.
pub fn dataset(name: &str) -> Table {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets").join(name);
    Table::read(&[Source::Path(path)], &ReadOptions::default()).expect("a shipped data set")
}

/// Columns of a table as a matrix. Panics if one is not numeric.
pub fn numbers(table: &Table, columns: impl IntoIterator<Item = usize>) -> Array2<f64> {
    let columns: Vec<&[f64]> = columns
        .into_iter()
        .map(|column| table.numbers(column).expect("a numeric column"))
        .collect();
    Array2::from_shape_fn((table.rows(), columns.len()), |(row, column)| columns[column][row])
}

/// A matrix from its rows. Panics if there are none, or they differ in length.
pub fn matrix(rows: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).expect("rows of one length")
}

/// Panics unless the two have one shape, and every cell agrees within `tolerance`.
#[track_caller]
pub fn assert_near(found: &Array2<f64>, expected: &Array2<f64>, tolerance: f64) {
    assert_eq!(found.dim(), expected.dim());
    assert!((found - expected).iter().all(|error| error.abs() <= tolerance), "{found}\n{expected}");
}
