//! Drawing start centres from the rows, for k-means and the methods that start like it.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashSet},
};

use cluster_core::{
    Float, Result,
    engine::{Pass, RowSource},
    kernel::{Line, Probe, STRIP, Screen, lesser, sum_line, vectorize},
    pairwise::Measure,
    random::Generator,
    rows::{Block, Rows},
};
use rand::RngExt;
use rayon::prelude::*;

/// The rows that starts are drawn from, if `rows` has gaps: filled from a `typical` row, and weighted
/// by the fourth power of their observed share, since a filled row lies in no cluster.
pub fn filled<T: Float>(
    rows: &Rows<T>,
    typical: impl FnOnce() -> Result<Vec<T>>,
) -> Result<Option<Rows<T>>> {
    if !rows.has_gaps() {
        return Ok(None);
    }
    let typical = typical()?;
    Ok(Some(rows.map_blocks(|block| {
        let observed = |row| block.row(row).filter(|cell| !cell.is_nan()).count() as f64;
        let weight = |row| block.weight(row) * (observed(row) / typical.len() as f64).powi(4);
        let weights = (0..block.rows()).map(weight).collect();
        Block::new(
            block.map(|_, column, cell| if cell.is_nan() { typical[column] } else { cell }),
            Some(weights),
            block.first,
        )
    })))
}

/// `k` distinct rows drawn by weight.
pub fn random_rows<T: Float>(rows: &Rows<T>, k: usize, random: &mut Generator) -> Result<Vec<T>> {
    // Each row arrives after an exponential wait whose rate is its weight. The bits of a positive
    // number sort as it does.
    let mut arrivals = Vec::with_capacity(rows.count());
    for block in rows.blocks() {
        for row in (0..block.rows()).filter(|&row| block.weight(row) > 0.0) {
            let wait = (1.0 - random.random::<f64>()).ln().abs() / block.weight(row);
            arrivals.push(Reverse((wait.to_bits(), block.first + row)));
        }
    }
    let (mut arrivals, mut seen) = (BinaryHeap::from(arrivals), HashSet::new());
    let mut centers = Vec::with_capacity(k * rows.columns());
    while seen.len() < k
        && let Some(Reverse((_, row))) = arrivals.pop()
    {
        let (block, row) = rows.locate(row);
        if seen.insert(block.row_key(row).collect::<Vec<_>>()) {
            centers.extend(block.row(row));
        }
    }
    // If there are too few, the centres at the origin are repaired like any empty cluster.
    centers.resize(k * rows.columns(), T::zero());
    Ok(centers)
}

/// Greedy k-means++: each centre is the best of a few rows drawn by their weighted squared distance
/// to the centres so far.
///
/// It reads the rows once per centre. The pass that tries the candidates also says how much
/// distance each block has left under the winner, so a draw need only look into one block. On a wide
/// table the distances are [estimates](Screen::estimate), which changes the odds of a draw by a hair.
pub fn plus_plus<T: Float>(
    rows: &Rows<T>,
    k: usize,
    measure: Measure,
    random: &mut Generator,
) -> Result<Vec<T>> {
    let (blocks, columns) = (rows.blocks(), rows.columns());
    // Rounding the rows costs about as much as three passes.
    let estimates = matches!(measure, Measure::Squared) && k >= 8;
    let mut states: Vec<Distances<T>> =
        blocks.par_iter().map(|block| Distances::before_any_center(block, estimates)).collect();
    let mut block_masses: Vec<f64> =
        blocks.iter().map(|block| (0..block.rows()).map(|row| block.weight(row)).sum()).collect();
    let mut centers: Vec<T> = Vec::with_capacity(k * columns);
    for step in 0..k {
        let trials = if step == 0 { 1 } else { 2 + (k as f64).ln() as usize };
        let mut candidates = Vec::with_capacity(trials * columns);
        for _ in 0..trials {
            let index = draw(&block_masses, random);
            let row = states[index].draw_row(&blocks[index], measure, &centers, random);
            candidates.extend(blocks[index].row(row));
        }
        let masses =
            rows.run(&Trial { measure, centers: &centers, candidates: &candidates }, &mut states)?;
        let masses_under = |trial: usize| masses.iter().skip(trial).step_by(trials).copied();
        let totals = (0..trials).map(|trial| (masses_under(trial).sum::<f64>(), trial));
        let best = totals.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, trial)| trial);
        block_masses = masses_under(best).collect();
        centers.extend(&candidates[best * columns..][..columns]);
    }
    Ok(centers)
}

/// An index drawn in proportion to `masses`; the first if they are all 0.
fn draw(masses: &[f64], random: &mut Generator) -> usize {
    let mut rest = random.random::<f64>() * masses.iter().sum::<f64>();
    let mut drawn = 0;
    for (index, &mass) in masses.iter().enumerate().filter(|&(_, &mass)| mass > 0.0) {
        drawn = index;
        rest -= mass;
        if rest < 0.0 {
            break;
        }
    }
    drawn
}

/// Each row's squared distance to the nearest of the first `known` cells of centres.
#[derive(Default)]
struct Distances<T> {
    known: usize,
    lines: Vec<Line<T>>,
    weights: Vec<Line<T>>,
    /// The weighted distance of each strip, once a draw has needed it.
    strip_masses: Vec<f64>,
    screen: Option<Screen>,
}

impl<T: Float> Distances<T> {
    fn before_any_center(block: &Block<T>, estimates: bool) -> Self {
        let weights: Vec<Line<T>> = block.strips().map(|strip| block.weights_of(strip)).collect();
        let lines = vec![[T::infinity(); STRIP]; weights.len()];
        let origin = estimates
            .then(|| Probe::for_estimates(&vec![T::zero(); block.columns()], block.columns()));
        let screen = origin.and_then(|probe| Screen::new(block, &probe));
        Self { known: 0, lines, weights, strip_masses: Vec::new(), screen }
    }

    /// Takes in the newest centre, and returns the weighted distance that each candidate would leave.
    fn advance(
        &mut self,
        block: &Block<T>,
        measure: Measure,
        centers: &[T],
        candidates: &[T],
    ) -> Vec<f64> {
        let points = [&centers[self.known..], candidates].concat();
        let newest = (centers.len() - self.known) / block.columns();
        self.known = centers.len();
        self.strip_masses.clear();
        let mut tile = vec![[T::zero(); STRIP]; points.len() / block.columns()];
        let mut masses = vec![[T::zero(); STRIP]; tile.len() - newest];
        let screen = self
            .screen
            .as_ref()
            .map(|screen| (screen, Probe::for_estimates(&points, block.columns())));
        let mut scratch = vec![[0.0; STRIP]; if screen.is_some() { tile.len() } else { 0 }];
        vectorize(
            #[inline(always)]
            || {
                for ((strip, line), weights) in
                    block.strips().zip(&mut self.lines).zip(&self.weights)
                {
                    match &screen {
                        Some((screen, probe)) => {
                            screen.estimate(strip, probe, &mut tile, &mut scratch)
                        }
                        None => measure.fill(strip, &points, &mut tile),
                    }
                    for distances in &tile[..newest] {
                        *line = std::array::from_fn(|lane| lesser(line[lane], distances[lane]));
                    }
                    for (masses, distances) in masses.iter_mut().zip(&tile[newest..]) {
                        for lane in 0..STRIP {
                            masses[lane] += weights[lane] * lesser(line[lane], distances[lane]);
                        }
                    }
                }
            },
        );
        masses.iter().map(sum_line).collect()
    }

    /// A row drawn by its weighted distance to `centers`, or by weight if there are none.
    fn draw_row(
        &mut self,
        block: &Block<T>,
        measure: Measure,
        centers: &[T],
        random: &mut Generator,
    ) -> usize {
        if self.known < centers.len() {
            self.advance(block, measure, centers, &[]);
        }
        let masses = |strip: usize| -> Line<T> {
            let (weights, line) = (&self.weights[strip], &self.lines[strip]);
            if centers.is_empty() {
                *weights
            } else {
                std::array::from_fn(|lane| weights[lane] * line[lane])
            }
        };
        if self.strip_masses.is_empty() {
            self.strip_masses =
                (0..self.lines.len()).map(|strip| sum_line(&masses(strip))).collect();
        }
        let strip = draw(&self.strip_masses, random);
        strip * STRIP + draw(&masses(strip).map(T::widen), random)
    }
}

/// Sums to a list, block after block, of the weighted distance left under each candidate.
struct Trial<'a, T> {
    measure: Measure,
    centers: &'a [T],
    candidates: &'a [T],
}

impl<T: Float> Pass<T> for Trial<'_, T> {
    type Sum = Vec<f64>;
    type State = Distances<T>;

    fn run(&self, block: &Block<T>, state: &mut Distances<T>) -> Vec<f64> {
        if state.lines.is_empty() {
            *state = Distances::before_any_center(block, false);
        }
        state.advance(block, self.measure, self.centers, self.candidates)
    }
}

#[cfg(test)]
mod tests {
    use cluster_core::{Input, random::generator};
    use ndarray::{Array1, Array2};

    use super::*;

    /// Two rows at 0 and 10 carry a quarter and three quarters of the weight, in different blocks.
    #[test]
    fn the_first_centre_is_drawn_by_weight() {
        let x = Array2::from_shape_fn((3000, 1), |(row, _)| if row == 2500 { 10.0 } else { 0.0 });
        let weights =
            Array1::from_shape_fn(3000, |row| if row == 2500 { 3.0 * 2999.0 } else { 1.0 });
        let rows = Rows::for_clusters(&Input::new(x.view()).weights(weights.view()), 1).unwrap();
        for start in [
            |rows: &_, k, random: &mut _| plus_plus(rows, k, Measure::Squared, random),
            random_rows::<f64>,
        ] {
            let far =
                (0..400).filter(|&seed| start(&rows, 1, &mut generator(seed)).unwrap() == [10.0]);
            // 300 expected, with a standard deviation of 8.7.
            assert!((265..=335).contains(&far.count()));
        }
    }

    #[test]
    fn plus_plus_never_repeats_a_covered_point() {
        let x = Array2::from_shape_fn((5000, 1), |(row, _)| (row / 250) as f64);
        let rows = Rows::for_clusters(&Input::new(x.view()), 20).unwrap();
        for seed in 0..10 {
            let mut centers = plus_plus(&rows, 20, Measure::Squared, &mut generator(seed)).unwrap();
            centers.sort_by(f64::total_cmp);
            assert!(centers.windows(2).all(|pair| pair[1] - pair[0] == 1.0));
        }
    }
}
