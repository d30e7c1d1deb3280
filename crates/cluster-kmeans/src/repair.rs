//! Giving an empty cluster the row that is farthest from its own centre.

use std::cmp::Ordering;

use cluster_core::{
    Float, Result,
    engine::{Merge, Pass, RowSource},
    remote::{Job, Order, Shard, narrowed, widened},
    rows::Block,
    totals::Totals,
};
use serde::{Deserialize, Serialize};

/// `totals`, with one of the farthest distinct rows moved into each `empty` cluster. A cluster stays
/// empty if too few rows lie off their centres.
pub(crate) fn fill_empty_clusters<T: Float>(
    source: &impl RowSource<T>,
    centers: &[T],
    totals: &Totals,
    empty: &[usize],
) -> Result<Totals> {
    let farthest = source.run(&FindFarthest { centers, wanted: empty.len() }, &mut Vec::new())?;
    let mut repaired = totals.clone();
    for (&cluster, row) in empty.iter().zip(farthest.rows) {
        // The row's gaps would leave the new centre wherever the empty one happened to be.
        let old_center = &centers[row.label * source.columns()..];
        let filled = (row.cells.iter().zip(old_center))
            .map(|(&x, &v)| if x.is_nan() { v.widen() } else { x });
        repaired.add(cluster, &filled.collect::<Vec<f64>>(), 1.0, false);
        repaired.add(row.label, &row.cells, -row.weight, true);
        if repaired.weights[row.label] <= 1e-9 * totals.weights[row.label] {
            repaired.clear(row.label);
        }
    }
    Ok(repaired)
}

struct FindFarthest<'a, T> {
    centers: &'a [T],
    wanted: usize,
}

impl<T: Float> Pass<T> for FindFarthest<'_, T> {
    type Sum = Farthest;
    type State = ();

    fn run(&self, block: &Block<T>, (): &mut ()) -> Farthest {
        Farthest::of(block, self.centers, self.wanted)
    }

    fn order(&self) -> Option<Order<Farthest>> {
        Some(Order::of::<T, _>(&FarthestJob {
            centers: widened(self.centers),
            wanted: self.wanted,
        }))
    }
}

/// [`FindFarthest`] in another process.
#[derive(Serialize, Deserialize)]
pub(crate) struct FarthestJob {
    centers: Vec<f64>,
    wanted: usize,
}

impl<T: Float> Job<T> for FarthestJob {
    const NAME: &'static str = "farthest from centres";
    type Reply = Farthest;

    fn work(self, shard: &Shard<T>) -> Result<Farthest> {
        shard.run(&FindFarthest { centers: &narrowed(&self.centers), wanted: self.wanted })
    }
}

/// A row together with its copies, so that a weight of 2 and a repeated row act alike.
#[derive(Serialize, Deserialize)]
struct FarRow {
    distance: f64,
    cells: Vec<f64>,
    label: usize,
    weight: f64,
}

impl FarRow {
    /// Farthest first; the cells break ties, so that every block ranks alike.
    fn rank(&self, other: &Self) -> Ordering {
        let key = |&value: &f64| if value.is_nan() { f64::INFINITY } else { value };
        let by_cells = || self.cells.iter().map(key).partial_cmp(other.cells.iter().map(key));
        let by_distance = other.distance.total_cmp(&self.distance);
        by_distance.then_with(|| by_cells().unwrap_or(Ordering::Equal))
    }
}

/// The `wanted` farthest distinct rows, in order.
#[derive(Serialize, Deserialize)]
pub(crate) struct Farthest {
    wanted: usize,
    rows: Vec<FarRow>,
}

impl Farthest {
    fn of<T: Float>(block: &Block<T>, centers: &[T], wanted: usize) -> Self {
        let nearest = block.nearest(centers);
        let mut farthest = Self { wanted, rows: Vec::new() };
        for (row, (&distance, &label)) in nearest.best.iter().zip(&nearest.labels).enumerate() {
            let weight = block.weight(row);
            let ranks =
                farthest.rows.get(wanted - 1).is_none_or(|last| distance.widen() >= last.distance);
            if ranks && weight > 0.0 && block.is_beyond_rounding(row, distance) {
                let (distance, cells) = (distance.widen(), block.row(row).map(T::widen).collect());
                farthest.insert(FarRow { distance, cells, label: label as usize, weight });
            }
        }
        farthest
    }

    fn insert(&mut self, row: FarRow) {
        match self.rows.binary_search_by(|known| known.rank(&row)) {
            Ok(copy) => self.rows[copy].weight += row.weight,
            Err(position) => self.rows.insert(position, row),
        }
        self.rows.truncate(self.wanted);
    }
}

impl Merge for Farthest {
    fn merge(&mut self, later: Self) {
        later.rows.into_iter().for_each(|row| self.insert(row));
    }
}
