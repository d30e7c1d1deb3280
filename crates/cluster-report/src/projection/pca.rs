//! Principal components.

use cluster_core::{Error, Float, Result, random::generator};
use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2};
use rand::RngExt;

/// The directions followed besides those wanted. They speed up convergence.
const SPARE: usize = 10;

/// Rows on their first two principal components.
#[derive(Debug, Clone, PartialEq)]
pub struct Pca {
    /// Each row's place, in the units of the input.
    pub points: Vec<[f64; 2]>,
    /// The share of the total variance along each component.
    pub explained: [f64; 2],
}

/// Projects the rows on the plane that keeps most of their variance.
///
/// The columns are centred but not scaled, and a missing cell counts as its column's mean. A
/// component that does not exist is 0. Each points the way of its largest loading.
///
/// Cost: `O(nd)` for each of at most 50 rounds of subspace iteration; no d × d matrix is formed.
///
/// Source: Halko, Martinsson and Tropp (2011), "Finding structure with randomness".
pub fn pca<T: Float>(x: ArrayView2<T>) -> Result<Pca> {
    let (centered, unit) = centered(x)?;
    let scores = components(&centered, 2, 50);
    let total = sum_of_squares(&centered).max(f64::MIN_POSITIVE);
    Ok(Pca {
        points: scores.outer_iter().map(|row| [row[0] * unit, row[1] * unit]).collect(),
        explained: [0, 1].map(|axis| sum_of_squares(scores.column(axis)) / total),
    })
}

pub(super) fn sum_of_squares<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().map(|value| value * value).sum()
}

/// `x` less its column means, with 0 in its gaps, in a unit that keeps squares in range; and that unit.
pub(super) fn centered<T: Float>(x: ArrayView2<T>) -> Result<(Array2<f64>, f64)> {
    if let Some(((row, column), _)) = x.indexed_iter().find(|(_, cell)| cell.is_infinite()) {
        return Err(Error::Infinite { row, column });
    }
    let unit = x.fold(f64::MIN_POSITIVE, |largest, cell| largest.max(cell.widen().abs()));
    let mut cells = Array2::from_shape_fn(x.dim(), |cell| x[cell].widen() / unit);
    for mut column in cells.columns_mut() {
        let observed = || column.iter().filter(|cell| !cell.is_nan());
        // Measured from one of its cells, a constant column becomes exactly 0.
        let origin = observed().next().copied().unwrap_or_default();
        let mean = observed().map(|cell| cell - origin).sum::<f64>() / observed().count() as f64;
        column.mapv_inplace(|cell| if cell.is_nan() { 0.0 } else { cell - origin - mean });
    }
    let spread = cells.fold(f64::MIN_POSITIVE, |largest, cell| largest.max(cell.abs()));
    Ok((cells / spread, unit * spread))
}

/// The rows of `centered` on its first `count` components, after at most `rounds` rounds.
pub(super) fn components(centered: &Array2<f64>, count: usize, rounds: usize) -> Array2<f64> {
    let (rows, columns) = centered.dim();
    let mut axes = Array2::zeros((columns, count));
    if rows == 0 || columns == 0 {
        return centered.dot(&axes);
    }
    let mut random = generator(0);
    let width = columns.min(count + SPARE);
    let mut basis =
        Array2::from_shape_simple_fn((columns, width), || random.random_range(-1.0..1.0));
    let mut captured = 0.0;
    for _ in 0..rounds {
        let orthonormal = to_nalgebra(&basis).qr().q();
        let orthonormal = Array2::from_shape_fn(basis.dim(), |cell| orthonormal[cell]);
        let scores = centered.dot(&orthonormal);
        let eigen = to_nalgebra(&scores.t().dot(&scores)).symmetric_eigen();
        let mut order: Vec<usize> = (0..width).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        order.truncate(count);
        axes = orthonormal.dot(&Array2::from_shape_fn((width, count), |(row, axis)| {
            order.get(axis).map_or(0.0, |&vector| eigen.eigenvectors[(row, vector)])
        }));
        let now: f64 = order.iter().map(|&vector| eigen.eigenvalues[vector]).sum();
        if width == columns || now - captured <= 1e-12 * now {
            break;
        }
        (captured, basis) = (now, centered.t().dot(&scores));
    }
    for mut axis in axes.columns_mut() {
        axis *= axis.fold(0.0, |a: f64, &b| if b.abs() > a.abs() { b } else { a }).signum();
    }
    centered.dot(&axes)
}

fn to_nalgebra(matrix: &Array2<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[[row, column]])
}
