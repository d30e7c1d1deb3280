//! The two strategies that fill missing cells from the centres.

use cluster_core::{
    Float,
    kernel::{Line, Panels, STRIP, Strip, least},
};

use crate::{Strategy, membership::Softener};

/// Centres, and how they fill a row's gaps.
#[derive(Clone, Copy)]
pub(super) struct Refill<'a, T> {
    pub(super) centers: &'a [T],
    pub(super) softener: Softener<T>,
    pub(super) strategy: Strategy,
}

impl<T: Float> Refill<'_, T> {
    /// The rows of `strip` with their gaps filled, or `None` if the strategy leaves gaps alone.
    ///
    /// Optimal completion takes its memberships from the rows as they were filled `before`, or else
    /// from partial distances. `tile` is scratch space with a line for each centre.
    pub(super) fn apply(
        self,
        strip: Strip<T>,
        before: Option<&Panels<T>>,
        tile: &mut [Line<T>],
    ) -> Option<Panels<T>> {
        let columns = self.centers.len() / tile.len();
        match self.strategy {
            Strategy::Wds | Strategy::Pds => None,
            Strategy::Nps => {
                strip.distances(self.centers, tile);
                let nearest = least(tile).0;
                Some(strip.map(|lane, column, cell| {
                    if cell.is_nan() {
                        self.centers[nearest[lane] * columns + column]
                    } else {
                        cell
                    }
                }))
            }
            Strategy::Ocs => {
                before.map_or(strip, |filled| filled.strip(0)).distances(self.centers, tile);
                self.softener.weights(tile, &[T::one(); STRIP]);
                let mean = |lane: usize, column: usize| {
                    let terms = tile.iter().zip(self.centers[column..].iter().step_by(columns));
                    let add = |(sum, total): (T, T), (line, &center): (&Line<T>, &T)| {
                        (sum + line[lane] * center, total + line[lane])
                    };
                    let (sum, total) = terms.fold((T::zero(), T::zero()), add);
                    // Every weight underflows only for an absurdly large fuzzifier.
                    if total > T::zero() { sum / total } else { T::zero() }
                };
                Some(strip.map(
                    |lane, column, cell| if cell.is_nan() { mean(lane, column) } else { cell },
                ))
            }
        }
    }

    /// As [`apply`](Self::apply), for fixed centres. The number of rounds is fixed too, so that a
    /// row's result does not depend on the rows beside it.
    pub(super) fn settle(self, strip: Strip<T>, tile: &mut [Line<T>]) -> Option<Panels<T>> {
        let rounds = if self.strategy == Strategy::Ocs { 20 } else { 1 };
        (0..rounds).fold(None, |before, _| self.apply(strip, before.as_ref(), tile))
    }
}
