//! Seeded tables with known groups, for tests and benchmarks. It needs the feature `synthetic`.

use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Float, random::generator};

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

/// A matrix as CSV text with six decimals, under the header `x0,x1,...`.
pub fn csv(x: &Array2<f64>) -> String {
    let line = |cells: Vec<String>| cells.join(",") + "\n";
    let header = line((0..x.ncols()).map(|column| format!("x{column}")).collect());
    let rows =
        x.rows().into_iter().map(|row| line(row.iter().map(|cell| format!("{cell:.6}")).collect()));
    std::iter::once(header).chain(rows).collect()
}
