//! What the experiments do to a table before a method sees it.

use anyhow::{Result, bail};
use cluster_core::{Scaler, Scaling, random::task_generator};
use ndarray::{Array2, ArrayView2, Axis};
use rand::seq::SliceRandom;

/// `k` distinct complete rows drawn at random: a start that several methods can share.
pub(super) fn random_rows(x: ArrayView2<f64>, k: usize, seed: u64) -> Result<Array2<f64>> {
    let mut order: Vec<usize> = (0..x.nrows()).collect();
    // The task number keeps these draws apart from those that a method makes with the same seed.
    order.shuffle(&mut task_generator(seed, usize::from(u16::MAX)));
    let mut drawn: Vec<usize> = Vec::new();
    for row in order.into_iter().filter(|&row| !x.row(row).sum().is_nan()) {
        if drawn.iter().all(|&other| x.row(other) != x.row(row)) {
            drawn.push(row);
        }
        if drawn.len() == k {
            return Ok(x.select(Axis(0), &drawn));
        }
    }
    bail!("a start needs {k} distinct complete rows, and the table has {}", drawn.len())
}

/// A scaled table, and the scaler that carries a start into the same units.
pub(super) struct Scaled {
    pub(super) x: Array2<f64>,
    pub(super) scaler: Scaler,
}

impl Scaled {
    pub(super) fn new(x: &Array2<f64>, scaling: Scaling) -> Result<Self> {
        let scaler = Scaler::fit(scaling, x)?;
        Ok(Self { x: scaler.transform(x.view())?, scaler })
    }
}

/// A copy with each missing cell set to its column's mean.
pub(super) fn mean_filled(x: &Array2<f64>) -> Result<Array2<f64>> {
    let scaler = Scaler::fit(Scaling::Standard, x)?;
    let mut filled = x.clone();
    for (mut column, scale) in filled.columns_mut().into_iter().zip(scaler.columns()) {
        column.mapv_inplace(|cell| if cell.is_nan() { scale.center } else { cell });
    }
    Ok(filled)
}

#[cfg(test)]
mod tests {
    use cluster_suite::column;

    use super::*;

    #[test]
    fn a_start_has_no_gap_and_no_repeat() {
        let x = column(&[1.0, 1.0, 1.0, f64::NAN, 2.0]);
        assert!((0..20).all(|seed| random_rows(x.view(), 2, seed).unwrap().sum() == 3.0));
        assert!(random_rows(x.view(), 3, 0).is_err());
    }
}
