//! One iteration on mixed rows, hard or fuzzy, as a pass and an update.

use cluster_core::{
    Float, Result,
    engine::{Merge, Method, Pass, RowSource, Step},
    kernel::{Line, STRIP, WeightedSums, least, sum_line, vectorize},
    mixed::Profile,
    rows::Block,
    totals::Totals,
};
use ndarray::{Array1, Array2};

use super::ruler::{GROUP, Metric, Ruler, Split, State};
use crate::membership::Softener;

pub(super) struct PrototypeStep<'a, T> {
    pub(super) state: State,
    profile: &'a Profile<T>,
    metric: &'a Metric,
    ruler: Ruler<T>,
    /// `None` for hard clusters.
    softener: Option<Softener<T>>,
    last_objective: f64,
}

pub(super) struct Sums {
    numbers: Totals,
    /// Slots by clusters.
    levels: Array2<f64>,
    weights: Array1<f64>,
    objective: f64,
}

impl Merge for Sums {
    fn merge(&mut self, later: Self) {
        self.numbers.merge(later.numbers);
        self.levels.merge(later.levels);
        self.weights.merge(later.weights);
        self.objective += later.objective;
    }
}

impl<'a, T: Float> PrototypeStep<'a, T> {
    pub(super) fn new(
        state: State,
        profile: &'a Profile<T>,
        metric: &'a Metric,
        fuzziness: Option<f64>,
    ) -> Self {
        let (ruler, softener) = (Ruler::new(&state, metric), fuzziness.map(Softener::new));
        Self { state, profile, metric, ruler, softener, last_objective: f64::NAN }
    }

    /// Each row's nearest prototype and its dissimilarity.
    pub(super) fn nearest(&self, block: &Block<T>) -> Vec<(usize, T)> {
        let (split, mut tile) =
            (Split::new(block, self.metric), vec![[T::zero(); STRIP]; self.state.k()]);
        let of_strip = |strip| {
            self.ruler.measure(&split, strip, &mut tile);
            let (labels, distances) = least(&tile);
            labels.into_iter().zip(distances).take(strip.len)
        };
        block.strips().flat_map(of_strip).collect()
    }

    /// The first of the rows that lie farthest from their prototypes, unless all lie on them.
    fn farthest_row(&self, source: &impl RowSource<T>) -> Result<Option<Vec<T>>> {
        let farther = |a: &(T, _), b: &(T, _)| b.0.widen().total_cmp(&a.0.widen());
        let of_blocks = source.sum(|block| {
            let rows = self
                .nearest(block)
                .into_iter()
                .enumerate()
                .map(|(row, (_, distance))| (distance, row));
            let farthest = rows
                .filter(|&(distance, row)| {
                    block.weight(row) > 0.0 && block.is_beyond_rounding(row, distance)
                })
                .min_by(farther);
            Vec::from_iter(
                farthest.map(|(distance, row)| (distance, Vec::from_iter(block.row(row)))),
            )
        })?;
        Ok(of_blocks
            .into_iter()
            .min_by(|a, b| b.0.widen().total_cmp(&a.0.widen()))
            .map(|(_, row)| row))
    }
}

/// Replaces dissimilarities by each row's weight on its nearest cluster, and 0 on the others.
/// Returns each row's share of the objective.
fn harden<T: Float>(tile: &mut [Line<T>], weights: &Line<T>) -> Line<T> {
    let (labels, distances) = least(tile);
    tile.fill([T::zero(); STRIP]);
    (0..STRIP).for_each(|lane| tile[labels[lane]][lane] = weights[lane]);
    std::array::from_fn(|lane| weights[lane] * distances[lane])
}

impl<T: Float> Pass<T> for PrototypeStep<'_, T> {
    type Sum = Sums;
    type State = Option<Split<T>>;

    fn run(&self, block: &Block<T>, split: &mut Self::State) -> Sums {
        let split = split.get_or_insert_with(|| Split::new(block, self.metric));
        let (k, levels) = (self.state.k(), &self.metric.levels);
        let mut tile = vec![[T::zero(); STRIP]; k];
        let mut numbers =
            split.numbers.as_ref().map(|numbers| (numbers, WeightedSums::new(k, numbers)));
        let mut counts = vec![vec![[0.0; GROUP]; levels.slots() + 1]; k.div_ceil(GROUP)];
        let (mut weights, mut objective) = (Array1::zeros(k), 0.0);
        for strip in block.strips() {
            self.ruler.measure(split, strip, &mut tile);
            objective += sum_line(&match self.softener {
                Some(softener) => softener.weights(&mut tile, &block.weights_of(strip)),
                None => harden(&mut tile, &block.weights_of(strip)),
            });
            weights.iter_mut().zip(&tile).for_each(|(weight, line)| *weight += sum_line(line));
            if let Some((numbers, sums)) = &mut numbers {
                sums.add(numbers.strip(strip.first / STRIP), &tile);
            }
            if levels.categorical() > 0 {
                count_levels(
                    &split.slots[strip.first * levels.categorical()..],
                    levels.categorical(),
                    &tile,
                    &mut counts,
                );
            }
        }
        Sums {
            numbers: numbers.map_or(Totals::new(k, 0), |(_, sums)| sums.totals()),
            levels: Array2::from_shape_fn((levels.slots(), k), |(slot, cluster)| {
                counts[cluster / GROUP][slot][cluster % GROUP]
            }),
            weights,
            objective,
        }
    }
}

/// Adds each row's weights in `tile` to the counts of its slots.
fn count_levels<T: Float>(
    slots: &[u32],
    columns: usize,
    tile: &[Line<T>],
    counts: &mut [Vec<[f64; GROUP]>],
) {
    vectorize(
        #[inline(always)]
        || {
            for (lines, counts) in tile.chunks(GROUP).zip(counts) {
                let mut rows = [[0.0; GROUP]; STRIP];
                for (member, line) in (0..GROUP).zip(lines) {
                    (0..STRIP).for_each(|lane| rows[lane][member] = line[lane].widen());
                }
                for (weights, slots) in rows.iter().zip(slots.chunks_exact(columns)) {
                    for &slot in slots {
                        let counts = &mut counts[slot as usize];
                        *counts = std::array::from_fn(|member| counts[member] + weights[member]);
                    }
                }
            }
        },
    );
}

impl<T: Float> Method<T> for PrototypeStep<'_, T> {
    fn update(&mut self, sums: Sums, source: &impl RowSource<T>) -> Result<Step> {
        let mut next = self.state.clone();
        sums.numbers.move_centers(&mut next.means);
        self.metric.levels.normalize(&sums.levels, &mut next.frequencies);
        let mut change = ((self.last_objective - sums.objective) / sums.objective).abs();
        if let Some(empty) = sums.weights.iter().position(|&weight| weight == 0.0)
            && let Some(row) = self.farthest_row(source)?
        {
            next.move_to_row(empty, &row, self.profile);
            change = f64::INFINITY;
        }
        let change = match change {
            _ if next == self.state => 0.0,
            _ if self.last_objective == 0.0 && sums.objective == 0.0 => f64::MIN_POSITIVE,
            change if change.is_nan() => f64::INFINITY,
            change => change.max(f64::MIN_POSITIVE),
        };
        (self.ruler, self.last_objective) = (Ruler::new(&next, self.metric), sums.objective);
        self.state = next;
        Ok(Step { objective: sums.objective, change })
    }
}
