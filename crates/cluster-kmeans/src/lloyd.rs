//! Lloyd's algorithm as a pass and an update.
//!
//! Three things make a pass cheap, and none changes a label. A row is measured again only when the
//! centres may have moved far enough to change its label (see [`crate::bounds`]). On a wide table it is
//! measured in 16 bits first. And the totals change only by the rows that changed cluster.

use cluster_core::{
    Float, Observer, Result,
    engine::{Merge, Method, Pass, RowSource, Step, Stop, Trace, iterate},
    kernel::{Probe, Screen, Strip, positions},
    remote::{Job, Order, Shard, narrowed, widened},
    rows::Block,
    totals::Totals,
};
use serde::{Deserialize, Serialize};

use crate::{
    bounds::{Bounds, Moves},
    repair::fill_empty_clusters,
};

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

/// The variance of a column that a tolerance is a share of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variance {
    /// About each cluster's own centre.
    WithinClusters,
    /// About the mean of all rows, as in scikit-learn.
    WholeTable,
}

/// When a run stops.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) stop: Stop,
    pub(crate) variance: Variance,
}

/// Runs Lloyd's algorithm from `centers`.
pub(crate) fn lloyd<T: Float>(
    source: &impl RowSource<T>,
    centers: Vec<T>,
    Limits { stop, variance }: Limits,
    observer: Observer,
) -> Result<Run<T>> {
    let mut method = Lloyd { variance, ..Lloyd::new(source, &centers) };
    let trace = iterate(source, &mut method, stop, observer)?;
    Ok(Run { centers: method.probe.centers().to_vec(), trace })
}

struct Lloyd<T> {
    /// The centres.
    probe: Probe<T>,
    columns: usize,
    moves: Moves<T>,
    tally: Tally,
    variance: Variance,
}

/// One pass in another process.
#[derive(Serialize, Deserialize)]
pub(crate) struct LloydJob {
    centers: Vec<f64>,
}

impl<T: Float> Job<T> for LloydJob {
    const NAME: &'static str = "lloyd";
    type Reply = Tally;

    fn work(self, shard: &Shard<T>) -> Result<Tally> {
        shard.run(&Lloyd::new(shard.rows, &narrowed(&self.centers)))
    }
}

/// What a block remembers of its rows.
#[derive(Default)]
struct Memory<T> {
    bounds: Bounds<T>,
    squared_lengths: Vec<T>,
    screen: Option<Screen>,
}

/// The rows of each cluster, or the change in them since the last pass.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tally {
    is_change: bool,
    totals: Totals,
    clusters: Vec<Cluster>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Cluster {
    rows: i64,
    /// `Σ w‖x‖²` of the rows that are in it, and of those that have left it.
    squares: f64,
    departed: f64,
}

impl Cluster {
    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.squares += other.squares;
        self.departed += other.departed;
    }
}

impl Tally {
    fn new(k: usize, columns: usize) -> Self {
        Self {
            is_change: false,
            totals: Totals::new(k, columns),
            clusters: vec![Cluster::default(); k],
        }
    }

    /// The change made by the listed rows of a block. `labels` gives the old and the new cluster of
    /// the row at each position of the list.
    fn of<T: Float>(
        (k, block): (usize, &Block<T>),
        squared_lengths: &[T],
        rows: &[u32],
        labels: impl Fn(usize) -> (Option<u32>, u32),
    ) -> Self {
        let mut tally = Self::new(k, block.columns());
        let Self { totals, clusters, .. } = &mut tally;
        block.for_each_row(
            rows,
            #[inline(always)]
            |index, cells| {
                let (row, (from, to)) = (rows[index] as usize, labels(index));
                let weight = block.weight(row);
                let (count, square) =
                    (i64::from(weight > 0.0), weight * squared_lengths[row].widen());
                totals.add(to as usize, cells, weight, block.has_gaps());
                clusters[to as usize].add(Cluster { rows: count, squares: square, departed: 0.0 });
                if let Some(from) = from {
                    totals.add(from as usize, cells, -weight, block.has_gaps());
                    clusters[from as usize].add(Cluster {
                        rows: -count,
                        squares: -square,
                        departed: square,
                    });
                }
            },
        );
        tally
    }

    /// Whether a huge row has come and gone, and taken the digits of a cluster's sums with it.
    fn has_lost_digits(&self) -> bool {
        self.clusters
            .iter()
            .any(|cluster| cluster.rows > 0 && cluster.departed > 1e6 * cluster.squares)
    }

    /// `Σ w‖x − v‖²`, expanded. Its error is relative to the whole table's sum of squares, which is
    /// good enough for the history and the tolerance, but not for the final report.
    fn objective<T: Float>(&self, centers: &[T]) -> f64 {
        let terms =
            centers.iter().zip(&self.totals.sums).enumerate().map(|(cell, (center, sum))| {
                center.widen() * (self.totals.observed(cell) * center.widen() - 2.0 * sum)
            });
        (self.clusters.iter().map(|cluster| cluster.squares).sum::<f64>() + terms.sum::<f64>())
            .max(0.0)
    }

    /// The objective if every centre were the mean of all rows.
    fn total_squares(&self, columns: usize) -> f64 {
        let cells = self.totals.sums.len();
        let mean = |column: usize| {
            let cells = || (column..cells).step_by(columns);
            let weight: f64 = cells().map(|cell| self.totals.observed(cell)).sum();
            cells().map(|cell| self.totals.sums[cell]).sum::<f64>() / weight
        };
        self.objective(&Vec::from_iter((0..columns).map(mean)).repeat(self.clusters.len()))
    }
}

impl Merge for Tally {
    fn merge(&mut self, later: Self) {
        self.totals.merge(later.totals);
        self.clusters.iter_mut().zip(later.clusters).for_each(|(sum, later)| sum.add(later));
    }
}

impl<T: Float> Lloyd<T> {
    fn new(source: &impl RowSource<T>, centers: &[T]) -> Self {
        let columns = source.columns();
        let k = centers.len() / columns;
        Self {
            probe: Probe::new(centers, columns, source.has_gaps()),
            columns,
            moves: Moves::default(),
            tally: Tally::new(k, columns),
            variance: Variance::WithinClusters,
        }
    }

    /// Labels the listed rows, or else all.
    fn measure(
        &self,
        block: &Block<T>,
        screen: Option<&Screen>,
        rows: Option<&[u32]>,
    ) -> Bounds<T> {
        let nearest = match screen {
            Some(screen) => screen.nearest_of(block, rows, &self.probe),
            None => block.nearest_of(rows, self.probe.centers()),
        };
        Bounds::new(nearest, self.tally.clusters.len(), self.columns)
    }
}

impl<T: Float> Pass<T> for Lloyd<T> {
    type Sum = Tally;
    type State = Memory<T>;

    fn run(&self, block: &Block<T>, memory: &mut Memory<T>) -> Tally {
        let (k, rows) = (self.tally.clusters.len(), block.rows());
        let Memory { bounds, squared_lengths, screen } = memory;
        if bounds.labels.is_empty() {
            *squared_lengths =
                Vec::from_iter(block.strips().map(Strip::squared_lengths)).into_flattened();
            *screen = Screen::new(block, &self.probe);
            *bounds = self.measure(block, screen.as_ref(), None);
            let all: Vec<u32> = (0..rows as u32).collect();
            return Tally::of((k, block), squared_lengths, &all, |row| (None, bounds.labels[row]));
        }
        let doubtful = bounds.doubtful_rows(&self.moves, screen.as_ref(), self.columns);
        let listed = doubtful.as_deref();
        let new = self.measure(block, screen.as_ref(), listed);
        let row_at = |index: u32| listed.map_or(index, |rows| rows[index as usize]);
        let old: Vec<u32> = match listed {
            None => std::mem::take(&mut bounds.labels),
            Some(rows) => rows.iter().map(|&row| bounds.labels[row as usize]).collect(),
        };
        let changed = positions(old.iter().zip(&new.labels).map(|(old, new)| old != new));
        let moved: Vec<u32> = changed.iter().map(|&index| row_at(index)).collect();
        let labels = |index: usize| {
            (Some(old[changed[index] as usize]), new.labels[changed[index] as usize])
        };
        let tally = Tally::of((k, block), squared_lengths, &moved, labels);
        match listed {
            None => *bounds = new,
            Some(rows) => bounds.renew(rows, &new),
        }
        Tally { is_change: true, ..tally }
    }

    fn order(&self) -> Option<Order<Tally>> {
        Some(Order::of::<T, _>(&LloydJob { centers: widened(self.probe.centers()) }))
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
            (0..self.tally.clusters.len()).filter(|&k| self.tally.clusters[k].rows == 0).collect();
        for &cluster in &empty {
            self.tally.totals.clear(cluster);
            self.tally.clusters[cluster] = Cluster::default();
        }
        let mut centers = self.probe.centers().to_vec();
        let objective = self.tally.objective(&centers);
        let moved = if empty.is_empty() {
            self.tally.totals.move_centers(&mut centers)
        } else {
            fill_empty_clusters(source, &centers, &self.tally.totals, &empty)?
                .move_centers(&mut centers)
        };
        self.probe.move_to(centers);
        self.moves = Moves::new(&moved, &self.probe);

        let movement: f64 = moved.iter().sum();
        let cells = self.tally.totals.weights.iter().sum::<f64>() * self.columns as f64;
        let change = match movement {
            0.0 => 0.0,
            _ if !empty.is_empty() => f64::INFINITY,
            _ if self.variance == Variance::WithinClusters => movement * cells / objective,
            _ => movement * cells / self.tally.total_squares(self.columns),
        };
        Ok(Step { objective, change })
    }
}
