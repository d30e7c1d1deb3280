//! One iteration on mixed rows, hard or fuzzy, as a pass and an update.

use cluster_core::{
    Float, Result,
    engine::{Merge, Method, Pass, RowSource, Step},
    kernel::{Line, STRIP, WeightedSums, least, sum_line, vectorize},
    mixed::Profile,
    remote::{Job, Order, Shard, narrowed},
    rows::Block,
    totals::Totals,
};
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::ruler::{GROUP, Metric, Ruler, Split, State};
use crate::membership::Softener;

/// `P` is the table's [`Profile`], which only the update needs. A shard runs the pass with `()`.
pub(super) struct PrototypeStep<'a, T, P> {
    pub(super) state: State,
    profile: P,
    metric: &'a Metric,
    ruler: Ruler<T>,
    /// `None` for hard clusters.
    fuzziness: Option<f64>,
    last_objective: f64,
}

#[derive(Serialize, Deserialize)]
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

impl<'a, T: Float, P> PrototypeStep<'a, T, P> {
    pub(super) fn new(
        state: State,
        profile: P,
        metric: &'a Metric,
        fuzziness: Option<f64>,
    ) -> Self {
        let ruler = Ruler::new(&state, metric);
        Self { state, profile, metric, ruler, fuzziness, last_objective: f64::NAN }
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

    fn job(&self) -> PrototypeJob {
        let (state, metric) = (self.state.clone(), self.metric.clone());
        PrototypeJob { state, metric, fuzziness: self.fuzziness }
    }
}

/// One pass in another process.
#[derive(Serialize, Deserialize)]
pub(super) struct PrototypeJob {
    state: State,
    metric: Metric,
    fuzziness: Option<f64>,
}

impl<T: Float> Job<T> for PrototypeJob {
    const NAME: &'static str = "prototypes";
    type Reply = Sums;

    fn work(self, shard: &Shard<T>) -> Result<Sums> {
        shard.run(&PrototypeStep::new(self.state, (), &self.metric, self.fuzziness))
    }
}

/// The dissimilarity and the cells of the first of the rows that lie farthest from their prototypes,
/// unless all lie on them.
#[derive(Serialize, Deserialize)]
pub(super) struct Farthest(Option<(f64, Vec<f64>)>);

impl Merge for Farthest {
    fn merge(&mut self, later: Self) {
        let distance = |farthest: &Self| farthest.0.as_ref().map(|row| row.0);
        if distance(&later) > distance(self) {
            *self = later;
        }
    }
}

struct FindFarthest<'a, T, P>(&'a PrototypeStep<'a, T, P>);

impl<T: Float, P: Sync> Pass<T> for FindFarthest<'_, T, P> {
    type Sum = Farthest;
    type State = ();

    fn run(&self, block: &Block<T>, (): &mut ()) -> Farthest {
        let distances = self.0.nearest(block).into_iter().map(|(_, distance)| distance);
        let farthest = (distances.enumerate())
            .filter(|&(row, far)| block.weight(row) > 0.0 && block.is_beyond_rounding(row, far))
            .min_by(|a, b| b.1.widen().total_cmp(&a.1.widen()));
        Farthest(farthest.map(|(row, far)| (far.widen(), block.row(row).map(T::widen).collect())))
    }

    fn order(&self) -> Option<Order<Farthest>> {
        Some(Order::of::<T, _>(&FarthestJob(self.0.job())))
    }
}

/// [`FindFarthest`] in another process.
#[derive(Serialize, Deserialize)]
pub(super) struct FarthestJob(PrototypeJob);

impl<T: Float> Job<T> for FarthestJob {
    const NAME: &'static str = "farthest from prototypes";
    type Reply = Farthest;

    fn work(self, shard: &Shard<T>) -> Result<Farthest> {
        let PrototypeJob { state, metric, fuzziness } = self.0;
        shard.run(&FindFarthest(&PrototypeStep::new(state, (), &metric, fuzziness)))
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

impl<T: Float, P: Sync> Pass<T> for PrototypeStep<'_, T, P> {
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
        let softener = self.fuzziness.map(Softener::new);
        for strip in block.strips() {
            self.ruler.measure(split, strip, &mut tile);
            objective += sum_line(&match softener {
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

    fn order(&self) -> Option<Order<Sums>> {
        Some(Order::of::<T, _>(&self.job()))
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
                        for member in 0..GROUP {
                            counts[member] += weights[member];
                        }
                    }
                }
            }
        },
    );
}

impl<T: Float> Method<T> for PrototypeStep<'_, T, &Profile<T>> {
    fn update(&mut self, sums: Sums, source: &impl RowSource<T>) -> Result<Step> {
        let mut next = self.state.clone();
        sums.numbers.move_centers(&mut next.means);
        self.metric.levels.normalize(&sums.levels, &mut next.frequencies);
        let mut change = ((self.last_objective - sums.objective) / sums.objective).abs();
        if let Some(empty) = sums.weights.iter().position(|&weight| weight == 0.0)
            && let Farthest(Some((_, row))) = source.run(&FindFarthest(self), &mut Vec::new())?
        {
            next.move_to_row(empty, &narrowed(&row), self.profile);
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
