//! The breathing search (Fritzke 2020): add centres where the error is largest, then drop as many
//! where they are least useful, for as long as that pays.

use cluster_core::{
    Float, Observer, Result, engine::RowSource, kernel::squared_distance, random::Generator,
    rows::Rows,
};
use ndarray::Array1;
use rand::RngExt;

use crate::{
    Run,
    lloyd::{Limits, lloyd},
};

/// The most centres that one breath moves.
const DEPTH: usize = 5;
/// A breath that lowers the objective by less than this share makes the next one shallower.
const LEAST_GAIN: f64 = 1e-4;

/// How far a new centre starts from the old one, as a share of the way to a random row.
const NUDGE: f64 = 1e-3;

/// Returns `start` or a better run.
pub(crate) fn breathe<T: Float>(
    rows: &Rows<T>,
    start: Run<T>,
    stop: Limits,
    observer: Observer,
    random: &mut Generator,
) -> Result<Run<T>> {
    let k = start.centers.len() / rows.columns();
    if k == 1 {
        return Ok(start);
    }
    let mut depth = rows.distinct(k + DEPTH.min(k)).saturating_sub(k);
    let mut current = Survey::of(rows, start.centers.clone())?;
    let (mut best, mut least) = (start, current.errors.sum());
    while depth > 0 && least > 0.0 {
        let grown = lloyd(rows, current.add_centers(depth, rows, random), stop, observer)?;
        let shrunk = Survey::of(rows, grown.centers)?.drop_centers(depth);
        let run = lloyd(rows, shrunk, stop, observer)?;
        current = Survey::of(rows, run.centers.clone())?;
        let objective = current.errors.sum();
        if objective >= least * (1.0 - LEAST_GAIN) {
            depth -= 1;
        }
        if objective < least {
            (best, least) = (run, objective);
        }
    }
    Ok(best)
}

/// Centres, with what each one costs and saves.
struct Survey<T> {
    centers: Vec<T>,
    /// The weighted squared distance of each centre's rows.
    errors: Array1<f64>,
    /// How much the objective would rise without each centre.
    utilities: Array1<f64>,
}

impl<T: Float> Survey<T> {
    fn of(source: &impl RowSource<T>, centers: Vec<T>) -> Result<Self> {
        let k = centers.len() / source.columns();
        let (errors, utilities) = source.sum(|block| {
            let nearest = block.nearest(&centers);
            let (mut errors, mut utilities) = (Array1::zeros(k), Array1::zeros(k));
            for (row, &label) in nearest.labels.iter().enumerate() {
                let (best, second) = (nearest.best[row].widen(), nearest.second[row].widen());
                errors[label as usize] += block.weight(row) * best;
                utilities[label as usize] += block.weight(row) * (second - best);
            }
            (errors, utilities)
        })?;
        Ok(Self { centers, errors, utilities })
    }

    fn center(&self, index: usize) -> &[T] {
        let columns = self.centers.len() / self.errors.len();
        &self.centers[index * columns..][..columns]
    }

    /// The centres, and a new one just beside each of the `count` with the largest error.
    fn add_centers(&self, count: usize, rows: &Rows<T>, random: &mut Generator) -> Vec<T> {
        let mut centers = self.centers.clone();
        for &index in rising(&self.errors).iter().rev().take(count) {
            // Toward a row, and not in a random direction, which would depend on the column order.
            let (block, row) = rows.locate(random.random_range(0..rows.count()));
            let nudged = |(&from, to): (&T, T)| {
                if to.is_nan() { from } else { from + T::narrow(NUDGE) * (to - from) }
            };
            centers.extend(self.center(index).iter().zip(block.row(row)).map(nudged));
        }
        centers
    }

    /// The centres without the `count` least useful. Two close centres each look useless while the
    /// other is there, so dropping one protects its nearest neighbour.
    fn drop_centers(&self, count: usize) -> Vec<T> {
        let total = self.errors.len();
        let (mut dropped, mut protected) = (Vec::new(), Vec::new());
        for index in rising(&self.utilities) {
            if dropped.len() < count && !protected.contains(&index) {
                dropped.push(index);
                let others = (0..total).filter(|other| !dropped.contains(other));
                let distance =
                    |&other: &usize| squared_distance(self.center(index), self.center(other));
                protected.extend(others.min_by(|a, b| distance(a).total_cmp(&distance(b))));
            }
        }
        let kept = (0..total).filter(|index| !dropped.contains(index));
        kept.flat_map(|index| self.center(index)).copied().collect()
    }
}

/// The indices of `values`, from that of the least to that of the greatest.
fn rising(values: &Array1<f64>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}
