//! How strongly t-SNE ties each row to its neighbours.

use cluster_core::{
    kernel::Panels,
    pairwise::{Measure, map_anchors},
};
use ndarray::Array2;
use rayon::prelude::*;

/// For each row, its neighbours and the joint probability `pᵢⱼ = (p(j|i) + p(i|j)) / 2n` of each.
/// A pair that is close both ways is listed twice, once for each term.
pub(super) fn affinities(x: &Array2<f64>, perplexity: f64) -> Vec<Vec<(usize, f32)>> {
    let rows = x.nrows();
    let mut nearest = nearest(x, rows.min(3 * perplexity as usize + 1));
    nearest.par_iter_mut().enumerate().for_each(|(row, neighbors)| {
        // Among many duplicates, a row may not have found itself.
        let own = neighbors.iter().position(|neighbor| neighbor.1 == row);
        neighbors.remove(own.unwrap_or(neighbors.len() - 1));
        to_probabilities(neighbors, perplexity);
    });
    let mut ties = vec![Vec::new(); rows];
    for (row, neighbors) in nearest.into_iter().enumerate() {
        for (probability, other) in neighbors {
            let joint = (probability / (2 * rows) as f64) as f32;
            ties[row].push((other, joint));
            ties[other].push((row, joint));
        }
    }
    ties
}

/// The squared distances and indices of the `count` rows nearest to each, nearest first.
fn nearest(x: &Array2<f64>, count: usize) -> Vec<Vec<(f64, usize)>> {
    let cells: Vec<f64> = x.iter().copied().collect();
    map_anchors(&Panels::from_rows(&cells, x.ncols()), Measure::Squared, |walker| {
        let mut lines = Vec::with_capacity(x.nrows());
        walker.walk(&cells, |_, tile| lines.extend_from_slice(tile));
        std::array::from_fn(|lane| {
            let order =
                |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
            let mut all: Vec<(f64, usize)> = lines.iter().map(|line| line[lane]).zip(0..).collect();
            all.select_nth_unstable_by(count - 1, order);
            all[..count].sort_unstable_by(order);
            all[..count].to_vec()
        })
    })
}

/// Replaces rising squared distances `D` by `p ∝ exp(−βD)`, with `β` bisected until `p` has this
/// perplexity. Where ties make that impossible, the tied nearest share all of it.
fn to_probabilities(neighbors: &mut [(f64, usize)], perplexity: f64) {
    let least = neighbors[0].0;
    let span = (neighbors[neighbors.len() - 1].0 - least).max(f64::MIN_POSITIVE);
    let gaps: Vec<f64> = neighbors.iter().map(|neighbor| (neighbor.0 - least) / span).collect();
    let (mut low, mut high) = (-10.0_f64, 40.0);
    for _ in 0..24 {
        let log_beta = low.midpoint(high);
        let beta = log_beta.exp();
        neighbors.iter_mut().zip(&gaps).for_each(|(p, gap)| p.0 = (-beta * gap).exp());
        let total: f64 = neighbors.iter().map(|p| p.0).sum();
        neighbors.iter_mut().for_each(|p| p.0 /= total);
        let mean_gap: f64 = neighbors.iter().zip(&gaps).map(|(p, gap)| p.0 * gap).sum();
        let entropy = total.ln() + beta * mean_gap;
        *(if entropy > perplexity.ln() { &mut low } else { &mut high }) = log_beta;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probabilities_have_the_perplexity_asked_for() {
        let mut neighbors: Vec<_> = (0..90).map(|row| ((row * row) as f64, row)).collect();
        to_probabilities(&mut neighbors, 30.0);
        let entropy: f64 = neighbors.iter().map(|p| -p.0 * p.0.ln()).sum();
        assert!((entropy.exp() - 30.0).abs() < 1e-3, "{}", entropy.exp());
    }
}
