//! Giving an empty cluster the row that is farthest from its own centre.

use std::cmp::Ordering;

use cluster_core::{
    Float, Result,
    engine::{Merge, RowSource},
    rows::Block,
    totals::Totals,
};

/// `totals`, with one of the farthest distinct rows moved into each `empty` cluster. A cluster stays
/// empty if too few rows lie off their centres.
pub(crate) fn fill_empty_clusters<T: Float>(
    source: &impl RowSource<T>,
    centers: &[T],
    totals: &Totals,
    empty: &[usize],
) -> Result<Totals> {
    let farthest = source.sum(|block| Farthest::of(block, centers, empty.len()))?;
    let mut repaired = totals.clone();
    for (&cluster, row) in empty.iter().zip(farthest.rows) {
        // The row's gaps would leave the new centre wherever the empty one happened to be.
        let old_center = &centers[row.label * source.columns()..];
        let filled =
            (row.cells.iter().zip(old_center)).map(|(&x, &v)| if x.is_nan() { v } else { x });
        repaired.add(cluster, &filled.collect::<Vec<T>>(), 1.0, false);
        repaired.add(row.label, &row.cells, -row.weight, true);
        if repaired.weights[row.label] <= 1e-9 * totals.weights[row.label] {
            repaired.clear(row.label);
        }
    }
    Ok(repaired)
}

/// A row together with its copies, so that a weight of 2 and a repeated row act alike.
struct FarRow<T> {
    distance: T,
    cells: Vec<T>,
    label: usize,
    weight: f64,
}

impl<T: Float> FarRow<T> {
    /// Farthest first; the cells break ties, so that every block ranks alike.
    fn rank(&self, other: &Self) -> Ordering {
        let key = |value: &T| if value.is_nan() { f64::INFINITY } else { value.widen() };
        let by_cells = || self.cells.iter().map(key).partial_cmp(other.cells.iter().map(key));
        let by_distance = other.distance.widen().total_cmp(&self.distance.widen());
        by_distance.then_with(|| by_cells().unwrap_or(Ordering::Equal))
    }
}

/// The `wanted` farthest distinct rows, in order.
struct Farthest<T> {
    wanted: usize,
    rows: Vec<FarRow<T>>,
}

impl<T: Float> Farthest<T> {
    fn of(block: &Block<T>, centers: &[T], wanted: usize) -> Self {
        let nearest = block.nearest(centers);
        let mut farthest = Self { wanted, rows: Vec::new() };
        for (row, (&distance, &label)) in nearest.best.iter().zip(&nearest.labels).enumerate() {
            let weight = block.weight(row);
            let ranks = farthest.rows.get(wanted - 1).is_none_or(|last| distance >= last.distance);
            if ranks && weight > 0.0 && block.is_beyond_rounding(row, distance) {
                let cells = block.row(row).collect();
                farthest.insert(FarRow { distance, cells, label: label as usize, weight });
            }
        }
        farthest
    }

    fn insert(&mut self, row: FarRow<T>) {
        match self.rows.binary_search_by(|known| known.rank(&row)) {
            Ok(copy) => self.rows[copy].weight += row.weight,
            Err(position) => self.rows.insert(position, row),
        }
        self.rows.truncate(self.wanted);
    }
}

impl<T: Float> Merge for Farthest<T> {
    fn merge(&mut self, later: Self) {
        later.rows.into_iter().for_each(|row| self.insert(row));
    }
}
