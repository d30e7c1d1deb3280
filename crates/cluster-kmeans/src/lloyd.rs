//! Lloyd's algorithm as a pass and an update.
//!
//! Two things make a pass cheap once the centres slow down. A row is measured again only when the
//! centres may have moved far enough to change its label (Hamerly's bound), and the totals change
//! only by the rows that did change.

use cluster_core::{
    Float, Observer, Result,
    engine::{Merge, Method, Pass, RowSource, Step, Stop, Trace, iterate},
    kernel::{Nearest, vectorize},
    rows::Block,
    totals::Totals,
};
use ndarray::Array1;

use crate::repair::fill_empty_clusters;

/// The outcome of one run.
#[derive(Debug, Clone, PartialEq)]
pub struct Run<T> {
    /// The centres, one after another, in the coordinates of the rows.
    pub centers: Vec<T>,
    /// How the run went.
    pub trace: Trace,
}

impl<T: Float> Run<T> {
    /// The objective at the final centres, from the distances themselves.
    pub(crate) fn objective(&self, source: &impl RowSource<T>) -> Result<f64> {
        source.sum(|block| {
            let distances = block.nearest(&self.centers).best.into_iter().enumerate();
            distances.map(|(row, distance)| block.weight(row) * distance.widen()).sum::<f64>()
        })
    }
}

/// Runs Lloyd's algorithm from `centers`.
pub(crate) fn lloyd<T: Float>(
    source: &impl RowSource<T>,
    centers: Vec<T>,
    stop: Stop,
    observer: Observer,
) -> Result<Run<T>> {
    let columns = source.columns();
    let k = centers.len() / columns;
    let mut method =
        Lloyd { centers, columns, drift: vec![T::zero(); k], tally: Tally::new(k, columns) };
    let trace = iterate(source, &mut method, stop, observer)?;
    Ok(Run { centers: method.centers, trace })
}

struct Lloyd<T> {
    centers: Vec<T>,
    columns: usize,
    /// For each cluster, summed over all updates: how far its centre moved, plus the farthest that
    /// any other did. No row's lead over its second centre can have shrunk by more.
    drift: Vec<T>,
    tally: Tally,
}

/// What a block remembers of its rows.
#[derive(Default)]
struct Bounds<T> {
    labels: Vec<u32>,
    /// A row keeps its label while its cluster's drift is below this.
    safe_until: Vec<T>,
}

/// The rows of each cluster, or the change in them since the last pass.
struct Tally {
    is_change: bool,
    totals: Totals,
    rows: Array1<f64>,
    /// `Σ w‖x‖²` of the rows that are in each cluster, and of those that have left it.
    squares: Array1<f64>,
    departed: Array1<f64>,
}

impl Tally {
    fn new(k: usize, columns: usize) -> Self {
        let zeros = || Array1::zeros(k);
        let totals = Totals::new(k, columns);
        Self { is_change: false, totals, rows: zeros(), squares: zeros(), departed: zeros() }
    }

    #[inline(always)]
    fn move_row<T: Float>(&mut self, block: &Block<T>, row: usize, from: Option<u32>, to: u32) {
        let (weight, gaps) = (block.weight(row), block.has_gaps());
        if weight == 0.0 {
            return;
        }
        let square = weight * self.totals.add(to as usize, block.row(row), weight, gaps);
        self.rows[to as usize] += 1.0;
        self.squares[to as usize] += square;
        if let Some(from) = from.map(|from| from as usize) {
            self.totals.add(from, block.row(row), -weight, gaps);
            self.rows[from] -= 1.0;
            self.squares[from] -= square;
            self.departed[from] += square;
        }
    }

    /// Whether a huge row has come and gone, and taken the digits of a cluster's sums with it.
    fn has_lost_digits(&self) -> bool {
        let lost = |k: usize| self.rows[k] > 0.0 && self.departed[k] > 1e6 * self.squares[k];
        (0..self.rows.len()).any(lost)
    }

    /// `Σ w‖x − v‖²`, expanded. Its error is relative to the whole table's sum of squares, which is
    /// good enough for the history and the tolerance, but not for the final report.
    fn objective<T: Float>(&self, centers: &[T]) -> f64 {
        let terms =
            centers.iter().zip(&self.totals.sums).enumerate().map(|(cell, (center, sum))| {
                center.widen() * (self.totals.observed(cell) * center.widen() - 2.0 * sum)
            });
        (self.squares.sum() + terms.sum::<f64>()).max(0.0)
    }
}

impl Merge for Tally {
    fn merge(&mut self, later: Self) {
        self.totals.merge(later.totals);
        self.rows.merge(later.rows);
        self.squares.merge(later.squares);
        self.departed.merge(later.departed);
    }
}

impl<T: Float> Lloyd<T> {
    /// Turns two nearest distances into the drift up to which the label is certain.
    fn bounds(&self, nearest: Nearest<T>) -> Bounds<T> {
        let Nearest { labels, best, second: mut safe_until } = nearest;
        // Covers the rounding of both distances, now and when they are next computed.
        let slack = T::narrow((self.columns + 8) as f64) * T::epsilon();
        let (shrink, stretch) = (T::one() - slack, T::one() + slack);
        vectorize(
            #[inline(always)]
            || {
                for (second, best) in safe_until.iter_mut().zip(best) {
                    *second = second.sqrt() * shrink - best.sqrt() * stretch;
                }
            },
        );
        for (lead, &label) in safe_until.iter_mut().zip(&labels) {
            *lead += self.drift[label as usize] * shrink;
        }
        Bounds { labels, safe_until }
    }

    /// The rows whose bound has run out.
    fn doubtful_rows(&self, bounds: &Bounds<T>) -> Vec<u32> {
        let mut rows = vec![0; bounds.labels.len()];
        let mut count = 0;
        for (row, (&label, &limit)) in bounds.labels.iter().zip(&bounds.safe_until).enumerate() {
            rows[count] = row as u32;
            count += usize::from(self.drift[label as usize] >= limit);
        }
        rows.truncate(count);
        rows
    }

    fn add_drift(&mut self, moved: &[f64]) {
        let (mut farthest, mut next) = (0.0_f64, 0.0_f64);
        for &moved in moved {
            (farthest, next) = (farthest.max(moved), next.max(farthest.min(moved)));
        }
        let round_up = 1.0 + 2.0 * T::epsilon().widen();
        for (drift, &moved) in self.drift.iter_mut().zip(moved) {
            let other = if moved == farthest { next } else { farthest };
            *drift = T::narrow((drift.widen() + moved.sqrt() + other.sqrt()) * round_up);
        }
    }
}

impl<T: Float> Pass<T> for Lloyd<T> {
    type Sum = Tally;
    type State = Bounds<T>;

    fn run(&self, block: &Block<T>, bounds: &mut Bounds<T>) -> Tally {
        let k = self.drift.len();
        let mut tally = Tally::new(k, self.columns);
        if bounds.labels.is_empty() {
            *bounds = self.bounds(block.nearest(&self.centers));
            for (row, &label) in bounds.labels.iter().enumerate() {
                tally.move_row(block, row, None, label);
            }
            return tally;
        }
        tally.is_change = true;
        let doubtful = self.doubtful_rows(bounds);
        // Gathering a row costs about as much as measuring it against this many centres.
        let gather = 64 / size_of::<T>();
        if doubtful.len() * (k + gather) >= block.rows() * k {
            let old = std::mem::replace(bounds, self.bounds(block.nearest(&self.centers)));
            for (row, (&from, &to)) in old.labels.iter().zip(&bounds.labels).enumerate() {
                if from != to {
                    tally.move_row(block, row, Some(from), to);
                }
            }
        } else {
            let new = self.bounds(block.nearest_of(&doubtful, &self.centers));
            for ((row, to), limit) in doubtful.into_iter().zip(new.labels).zip(new.safe_until) {
                let from = std::mem::replace(&mut bounds.labels[row as usize], to);
                bounds.safe_until[row as usize] = limit;
                if from != to {
                    tally.move_row(block, row as usize, Some(from), to);
                }
            }
        }
        tally
    }
}

impl<T: Float> Method<T> for Lloyd<T> {
    fn update(&mut self, sum: Tally, source: &impl RowSource<T>) -> Result<Step> {
        if sum.is_change {
            self.tally.merge(sum);
        } else {
            self.tally = sum;
        }
        if self.tally.has_lost_digits() {
            self.tally = source.run(self, &mut Vec::new())?;
        }
        let empty: Vec<usize> =
            (0..self.drift.len()).filter(|&k| self.tally.rows[k] == 0.0).collect();
        for &cluster in &empty {
            self.tally.totals.clear(cluster);
            (self.tally.squares[cluster], self.tally.departed[cluster]) = (0.0, 0.0);
        }
        let objective = self.tally.objective(&self.centers);
        let moved = if empty.is_empty() {
            self.tally.totals.move_centers(&mut self.centers)
        } else {
            let totals = fill_empty_clusters(source, &self.centers, &self.tally.totals, &empty)?;
            totals.move_centers(&mut self.centers)
        };
        self.add_drift(&moved);

        let movement: f64 = moved.iter().sum();
        let cells = self.tally.totals.weights.iter().sum::<f64>() * self.columns as f64;
        let change = match movement {
            0.0 => 0.0,
            _ if !empty.is_empty() => f64::INFINITY,
            _ => movement * cells / objective,
        };
        Ok(Step { objective, change })
    }
}
