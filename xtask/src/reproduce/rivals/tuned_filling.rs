//! IS-HAC and GLW-FCM: fill the gaps with the values that a search finds best for the FCM objective.

use anyhow::Result;
use cluster_core::random::generator;
use cluster_fuzzy::{Fitted, FuzzyModel};
use ndarray::Array2;

use super::{
    FuzzyFit, fcm_from,
    neighbors::{Gap, NEIGHBORS, gaps},
    search::{Breed, ant, child, minimize},
};

const ROUNDS: usize = 4;

/// How numbers from 0 to 1 stand for a gap's value, and how they are searched.
struct Tuner {
    genes_per_gap: usize,
    value: fn(&Gap, &[f64]) -> f64,
    breed: Breed,
}

/// A gene is a place within the neighbours' span.
const IS_HAC: Tuner = Tuner {
    genes_per_gap: 1,
    value: |gap, genes| {
        let [low, high] = gap.span();
        low + genes[0] * (high - low)
    },
    breed: ant,
};

/// A gene is the weight of one neighbour. The floor keeps their sum above 0.
const GLW_FCM: Tuner = Tuner {
    genes_per_gap: NEIGHBORS,
    value: |gap, genes| {
        let weighted = || gap.values.iter().zip(genes).map(|(value, gene)| (value, gene + 1e-9));
        weighted().map(|(value, weight)| value * weight).sum::<f64>()
            / weighted().map(|pair| pair.1).sum::<f64>()
    },
    breed: child,
};

/// An ant colony searches for each missing value within the span of its neighbours.
pub(crate) fn is_hac(x: &Array2<f64>, start: &Array2<f64>, seed: u64) -> FuzzyFit {
    Ok(IS_HAC.fit(x, start, seed)?.1)
}

/// Each missing value is a weighted mean of its neighbours, and a genetic search tunes the weights.
pub(crate) fn glw_fcm(x: &Array2<f64>, start: &Array2<f64>, seed: u64) -> FuzzyFit {
    Ok(GLW_FCM.fit(x, start, seed)?.1)
}

impl Tuner {
    /// The filled table and its fit. FCM and the search take turns: with the centres fixed the objective
    /// is a sum over rows, so each row's gaps get a search of their own.
    fn fit(
        &self,
        x: &Array2<f64>,
        start: &Array2<f64>,
        seed: u64,
    ) -> Result<(Array2<f64>, Fitted<FuzzyModel>)> {
        let (gaps, mut random) = (gaps(x)?, generator(seed));
        let rows = gaps.chunk_by(|a, b| a.row == b.row);
        let mut genomes: Vec<_> =
            rows.map(|gaps| (gaps, vec![0.5; gaps.len() * self.genes_per_gap])).collect();
        let mut filled = self.filled(x, &genomes);
        let mut fit = fcm_from(start.clone()).fit(&filled)?;
        for _ in 0..ROUNDS {
            let centers = fit.model.centers();
            for (gaps, genome) in &mut genomes {
                let mut row = x.row(gaps[0].row).to_vec();
                let mut cost = |genes: &[f64]| {
                    self.values(gaps, genes).for_each(|(gap, value)| row[gap.column] = value);
                    row_objective(&row, &centers)
                };
                *genome = minimize(genome, &mut cost, self.breed, &mut random);
            }
            filled = self.filled(x, &genomes);
            fit = fcm_from(centers).fit(&filled)?;
        }
        Ok((filled, fit))
    }

    fn values<'a>(&self, gaps: &'a [Gap], genes: &[f64]) -> impl Iterator<Item = (&'a Gap, f64)> {
        gaps.iter()
            .zip(genes.chunks(self.genes_per_gap))
            .map(|(gap, genes)| (gap, (self.value)(gap, genes)))
    }

    fn filled(&self, x: &Array2<f64>, genomes: &[(&[Gap], Vec<f64>)]) -> Array2<f64> {
        let mut filled = x.clone();
        for (gap, value) in genomes.iter().flat_map(|(gaps, genes)| self.values(gaps, genes)) {
            filled[[gap.row, gap.column]] = value;
        }
        filled
    }
}

/// A row's term of the objective at `m = 2` under its best memberships: `1 / Σⱼ (1 / Dⱼ)`.
fn row_objective(row: &[f64], centers: &Array2<f64>) -> f64 {
    let distances = centers
        .outer_iter()
        .map(|center| center.iter().zip(row).map(|(a, b)| (a - b).powi(2)).sum::<f64>());
    distances.map(f64::recip).sum::<f64>().recip()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    /// The gap of a row at x = 1, whose six neighbours there have these values. The rest of its
    /// cluster lies at (0, 0), and a second cluster is far away.
    fn tuned(tuner: &Tuner, neighbors: [f64; 6]) -> f64 {
        let mut rows = vec![[1.0, f64::NAN]];
        rows.extend(neighbors.map(|value| [1.0, value]));
        rows.extend([[0.0, 0.0], [1000.0, 0.0]].repeat(1000));
        tuner.fit(&Array2::from(rows), &array![[1.0, 1.0], [900.0, 0.0]], 0).unwrap().0[[0, 1]]
    }

    #[test]
    fn the_ants_move_a_value_toward_its_centre_but_not_out_of_its_span() {
        // Untuned, the values would be 4 and 6.
        assert!(tuned(&IS_HAC, [-2.0, 2.0, 3.0, 4.0, 5.0, 10.0]).abs() < 0.1);
        assert!((2.0..2.1).contains(&tuned(&IS_HAC, [2.0, 2.0, 3.0, 4.0, 5.0, 10.0])));
    }

    #[test]
    fn the_genetic_search_shifts_weight_to_the_neighbor_nearest_the_centre() {
        // Equal weights would give 8.5.
        let value = tuned(&GLW_FCM, [10.0, 10.0, 1.0, 10.0, 10.0, 10.0]);
        assert!((1.0..2.0).contains(&value), "{value}");
    }
}
