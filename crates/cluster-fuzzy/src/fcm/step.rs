//! One iteration of fuzzy c-means, as a pass and an update.

use cluster_core::{
    Float, Result,
    engine::{Merge, Method, Pass, RowSource, Step},
    kernel::{Line, Panels, STRIP, Strip, WeightedSums, sum_line},
    remote::{Job, Order, Shard, narrowed, widened},
    rows::Block,
    totals::Totals,
};
use serde::{Deserialize, Serialize};

use super::{Stopping, Strategy, refill::Refill};
use crate::membership::Softener;

pub(super) struct FuzzyStep<T> {
    pub(super) centers: Vec<T>,
    /// The centres before the last update, kept only to see how far memberships move.
    previous: Option<Vec<T>>,
    k: usize,
    m: f64,
    softener: Softener<T>,
    strategy: Strategy,
    stopping: Stopping,
}

/// One pass in another process.
#[derive(Serialize, Deserialize)]
pub(super) struct FuzzyJob {
    centers: Vec<f64>,
    previous: Option<Vec<f64>>,
    m: f64,
    strategy: Strategy,
    stopping: Stopping,
}

impl<T: Float> Job<T> for FuzzyJob {
    const NAME: &'static str = "fuzzy";
    type Reply = Sums;

    fn work(self, shard: &Shard<T>) -> Result<Sums> {
        let Self { centers, previous, m, strategy, stopping } = self;
        let step = FuzzyStep::new(narrowed(&centers), shard.rows.columns(), m, strategy, stopping);
        shard.run(&FuzzyStep { previous: previous.as_deref().map(narrowed), ..step })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Sums {
    totals: Totals,
    objective: f64,
    weight: f64,
    largest_change: f64,
}

impl Merge for Sums {
    fn merge(&mut self, later: Self) {
        self.totals.merge(later.totals);
        self.objective += later.objective;
        self.weight += later.weight;
        self.largest_change = self.largest_change.max(later.largest_change);
    }
}

impl<T: Float> FuzzyStep<T> {
    pub(super) fn new(
        centers: Vec<T>,
        columns: usize,
        m: f64,
        strategy: Strategy,
        stopping: Stopping,
    ) -> Self {
        let k = centers.len() / columns;
        Self { centers, previous: None, k, m, softener: Softener::new(m), strategy, stopping }
    }

    /// The most that a membership of these rows differs between `previous` and the distances in `tile`.
    fn largest_change(
        &self,
        strip: Strip<T>,
        previous: &[T],
        tile: &[Line<T>],
        weights: &Line<T>,
    ) -> f64 {
        let (mut now, mut before) = (tile.to_vec(), tile.to_vec());
        strip.distances(previous, &mut before);
        self.softener.memberships(&mut now);
        self.softener.memberships(&mut before);
        let mut largest = T::zero();
        for (now, before) in now.iter().zip(&before) {
            let counted = (0..STRIP).filter(|&lane| weights[lane] > T::zero());
            largest = counted
                .fold(largest, |largest, lane| largest.max((now[lane] - before[lane]).abs()));
        }
        largest.widen()
    }
}

impl<T: Float> Pass<T> for FuzzyStep<T> {
    type Sum = Sums;
    /// Each strip as optimal completion last filled it.
    type State = Vec<Option<Panels<T>>>;

    fn run(&self, block: &Block<T>, filled: &mut Self::State) -> Sums {
        let refill =
            Refill { centers: &self.centers, softener: self.softener, strategy: self.strategy };
        let mut tile = vec![[T::zero(); STRIP]; self.k];
        let mut sums = WeightedSums::new(self.k, block);
        let (mut objective, mut weight, mut largest_change) = (0.0, 0.0, 0.0_f64);
        filled.resize(block.strips().len(), None);
        for (strip, filled) in block.strips().zip(filled) {
            let weights = block.weights_of(strip);
            let refilled = if block.has_gaps() {
                refill.apply(strip, filled.as_ref(), &mut tile)
            } else {
                None
            };
            let strip = refilled.as_ref().map_or(strip, |rows| rows.strip(0));
            strip.distances(&self.centers, &mut tile);
            if let Some(previous) = &self.previous {
                largest_change =
                    largest_change.max(self.largest_change(strip, previous, &tile, &weights));
            }
            objective += sum_line(&self.softener.weights(&mut tile, &weights));
            weight += sum_line(&weights);
            sums.add(strip, &tile);
            *filled = refilled.filter(|_| self.strategy == Strategy::Ocs);
        }
        Sums { totals: sums.totals(), objective, weight, largest_change }
    }

    fn order(&self) -> Option<Order<Sums>> {
        let Self { m, strategy, stopping, .. } = *self;
        let (centers, previous) = (widened(&self.centers), self.previous.as_deref().map(widened));
        Some(Order::of::<T, _>(&FuzzyJob { centers, previous, m, strategy, stopping }))
    }
}

impl<T: Float> Method<T> for FuzzyStep<T> {
    fn update(&mut self, sums: Sums, source: &impl RowSource<T>) -> Result<Step> {
        let measured = self.previous.is_some();
        self.previous = (self.stopping == Stopping::Memberships).then(|| self.centers.clone());
        let movement: f64 = sums.totals.move_centers(&mut self.centers).iter().sum();
        let size: f64 = self.centers.iter().map(|cell| cell.widen().powi(2)).sum();
        let change = if movement == 0.0 {
            0.0
        } else if movement <= size * (4.0 * T::epsilon().widen()).powi(2) {
            // Only the last digits are moving, so no tolerance but 0 can ask for more.
            f64::MIN_POSITIVE
        } else {
            match self.stopping {
                Stopping::Centers => {
                    movement * sums.weight * source.columns() as f64 / sums.objective
                }
                Stopping::Memberships if measured => sums.largest_change,
                Stopping::Memberships => f64::INFINITY,
            }
        };
        Ok(Step { objective: sums.objective, change })
    }
}
