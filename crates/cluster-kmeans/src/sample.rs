//! A weighted sample that stands in for a large table while starts are compared.

use cluster_core::{
    Float, Result,
    engine::RowSource,
    kernel::{STRIP, least},
    pairwise::Measure,
    random::{generator, task_generator},
    rows::{Block, Rows, sample_size},
};
use ndarray::Array1;
use rand::RngExt;

use crate::seeding;

/// A sample for a search with `k` clusters, or `None` if the table is small enough to search whole.
///
/// A row's chance comes in equal parts from its weight, its share of the objective under rough centres,
/// and its share of its own rough cluster. So a small distant group is all but sure to be kept, whether
/// or not a rough centre has found it. A drawn row's weight is divided by its chance, so the objective
/// of the sample is in proportion to that of the table.
pub fn search_sample<T: Float>(
    rows: &Rows<T>,
    k: usize,
    measure: Measure,
    seed: u64,
) -> Result<Option<Rows<T>>> {
    if rows.count() <= 2 * sample_size(k) {
        return Ok(None);
    }
    let draw = |centers: &[T], size, seed| draw(rows, measure, centers, size, seed);
    in_two_stages(rows.columns(), k, measure, seed, draw)
}

/// `draw` gives a sample about some centres, of some size, from some seed.
pub(crate) fn in_two_stages<T: Float>(
    columns: usize,
    k: usize,
    measure: Measure,
    seed: u64,
    draw: impl Fn(&[T], usize, u64) -> Result<Option<Rows<T>>>,
) -> Result<Option<Rows<T>>> {
    let size = sample_size(k);
    let mut random = generator(seed);
    // The rough centres come from a smaller sample of the same kind, taken about the origin.
    let origin = vec![T::zero(); columns];
    let Some(rough) = draw(&origin, size / 4, random.random())? else {
        return Ok(None);
    };
    let filled = seeding::filled(&rough, || Ok(origin))?;
    let centers = seeding::plus_plus(filled.as_ref().unwrap_or(&rough), k, measure, &mut random)?;
    draw(&centers, size, random.random())
}

/// About `size` rows, or `None` if chance gives none.
pub(crate) fn draw<T: Float>(
    rows: &Rows<T>,
    measure: Measure,
    centers: &[T],
    size: usize,
    seed: u64,
) -> Result<Option<Rows<T>>> {
    let k = centers.len() / rows.columns();
    // Measured once where blocks can keep it, and twice on a stream.
    let measured = |block: &Block<T>, nearest: &mut Vec<(u32, T)>| {
        if !nearest.is_empty() {
            return;
        }
        let mut tile = vec![[T::zero(); STRIP]; k];
        for strip in block.strips() {
            measure.fill(strip, centers, &mut tile);
            let (labels, distances) = least(&tile);
            nearest.extend(
                labels.into_iter().map(|label| label as u32).zip(distances).take(strip.len),
            );
        }
    };
    let mut kept = Vec::new();
    let (clusters, objective) = rows.sum_keeping(&mut kept, |block, nearest| {
        measured(block, nearest);
        let (mut clusters, mut objective) = (Array1::<f64>::zeros(k), 0.0);
        for (row, &(label, distance)) in nearest.iter().enumerate() {
            clusters[label as usize] += block.weight(row);
            objective += block.weight(row) * distance.widen();
        }
        (clusters, objective)
    })?;
    let total_weight = clusters.sum();
    let (cells, weights) = rows.sum_keeping(&mut kept, |block, nearest| {
        measured(block, nearest);
        let mut random = task_generator(seed, block.first);
        let (mut cells, mut weights) = (Vec::new(), Vec::new());
        for (row, &(label, distance)) in nearest.iter().enumerate() {
            let weight = block.weight(row);
            let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
            let shares = weight / total_weight
                + share(weight * distance.widen(), objective)
                + share(weight, clusters[label as usize]) / k as f64;
            let chance = (size as f64 * shares / 3.0).min(1.0);
            if random.random::<f64>() < chance {
                cells.extend(block.row(row));
                // Scaled back to about 1, where sums in f32 are safe from overflow.
                weights.push(weight / chance * size as f64 / total_weight);
            }
        }
        (cells, weights)
    })?;
    Ok((!weights.is_empty()).then(|| rows.with_rows(&cells, &weights)))
}
