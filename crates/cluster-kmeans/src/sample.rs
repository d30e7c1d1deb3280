//! A weighted sample that stands in for a large table while starts are compared.

use cluster_core::{
    Float, Result,
    engine::RowSource,
    kernel::{STRIP, least},
    pairwise::Measure,
    random::{generator, task_generator},
    rows::{BLOCK, Rows},
};
use rand::RngExt;

use crate::seeding;

/// A sample for a search with `k` clusters, or `None` if the table is small enough to search whole.
///
/// Half of a row's chance comes from its weight and half from its share of the objective under
/// rough centres, so a small distant group is all but sure to be kept. A drawn row's weight is
/// divided by its chance, so the objective of the sample is in proportion to that of the table.
pub fn search_sample<T: Float>(
    rows: &Rows<T>,
    k: usize,
    measure: Measure,
    seed: u64,
) -> Result<Option<Rows<T>>> {
    let size = (256 * k).max(16_384);
    if rows.count() <= 2 * size {
        return Ok(None);
    }
    let mut random = generator(seed);
    // The rough centres come from a smaller sample of the same kind, taken about the origin.
    let origin = vec![T::zero(); rows.columns()];
    let Some(rough) = draw(rows, measure, &origin, size / 4, random.random())? else {
        return Ok(None);
    };
    let filled = seeding::filled(&rough, || Ok(origin))?;
    let centers = seeding::plus_plus(filled.as_ref().unwrap_or(&rough), k, measure, &mut random)?;
    draw(rows, measure, &centers, size, random.random())
}

/// About `size` rows, or `None` if chance gives none.
fn draw<T: Float>(
    rows: &Rows<T>,
    measure: Measure,
    centers: &[T],
    size: usize,
    seed: u64,
) -> Result<Option<Rows<T>>> {
    let distances: Vec<Vec<T>> = rows.sum(|block| {
        let mut tile = vec![[T::zero(); STRIP]; centers.len() / block.columns()];
        let nearest = block.strips().flat_map(|strip| {
            measure.fill(strip, centers, &mut tile);
            least(&tile).1.into_iter().take(strip.len)
        });
        vec![nearest.collect()]
    })?;
    let distances_of = |first: usize| &distances[first / BLOCK];
    let (total_weight, objective) = rows.sum(|block| {
        let rows = distances_of(block.first).iter().enumerate();
        rows.fold((0.0, 0.0), |(total, objective), (row, distance)| {
            (total + block.weight(row), objective + block.weight(row) * distance.widen())
        })
    })?;
    let (cells, weights) = rows.sum(|block| {
        let mut random = task_generator(seed, block.first);
        let (mut cells, mut weights) = (Vec::new(), Vec::new());
        for (row, distance) in distances_of(block.first).iter().enumerate() {
            let weight = block.weight(row);
            let of_objective =
                if objective > 0.0 { weight * distance.widen() / objective } else { 0.0 };
            let chance = (size as f64 * (weight / total_weight + of_objective) / 2.0).min(1.0);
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
