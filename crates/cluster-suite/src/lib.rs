//! Data for the tests and benchmarks. The tests themselves are in this crate's `tests` folder.

use std::path::Path;

use cluster_core::{Float, random::generator};
use cluster_table::{ReadOptions, Source, Table};
use ndarray::{Array1, Array2, Axis};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Runs the example of the workspace's README.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

/// Rows drawn from `k` Gaussian groups of unit variance, and the group of each. The groups' centres
/// are Gaussian too, with standard deviation `spread`.
pub fn blobs<T: Float>(
    (rows, columns, k): (usize, usize, usize),
    spread: f64,
    seed: u64,
) -> (Array2<T>, Vec<usize>) {
    let mut random = generator(seed);
    let groups: Vec<usize> = (0..rows).map(|_| random.random_range(0..k)).collect();
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let centers = Array2::from_shape_simple_fn((k, columns), || spread * normal());
    let cell = |(row, column): (usize, usize)| T::narrow(centers[[groups[row], column]] + normal());
    (Array2::from_shape_fn((rows, columns), cell), groups)
}

/// A copy with each cell missing by chance `share`, except that every row keeps one.
pub fn with_gaps<T: Float>(x: &Array2<T>, share: f64, seed: u64) -> Array2<T> {
    let mut random = generator(!seed);
    let mut gappy = x.mapv(|cell| if random.random_bool(share) { T::nan() } else { cell });
    for (mut row, whole) in gappy.rows_mut().into_iter().zip(x.rows()) {
        if row.iter().all(|cell| cell.is_nan()) {
            let kept = random.random_range(0..row.len());
            row[kept] = whole[kept];
        }
    }
    gappy
}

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

/// A matrix as CSV text with six decimals, under the header `x0,x1,...`.
pub fn csv(x: &Array2<f64>) -> String {
    let line = |cells: Vec<String>| cells.join(",") + "\n";
    let header = line((0..x.ncols()).map(|column| format!("x{column}")).collect());
    let rows =
        x.rows().into_iter().map(|row| line(row.iter().map(|cell| format!("{cell:.6}")).collect()));
    std::iter::once(header).chain(rows).collect()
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

/// Level codes for rows in `groups`. Each column gives a row its group's own level by chance
/// `clarity`, and otherwise any of `levels`.
pub fn categories(
    groups: &[usize],
    (columns, levels): (usize, u32),
    clarity: f64,
    seed: u64,
) -> Array2<u32> {
    let mut random = generator(!seed);
    let k = groups.iter().max().map_or(0, |last| last + 1);
    let own = Array2::from_shape_simple_fn((k, columns), || random.random_range(0..levels));
    Array2::from_shape_fn((groups.len(), columns), |(row, column)| {
        match random.random_bool(clarity) {
            true => own[[groups[row], column]],
            false => random.random_range(0..levels),
        }
    })
}
