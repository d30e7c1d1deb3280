//! The fitted centres, and the memberships that they give.

use cluster_core::{
    Float, Input, Partition, Result,
    assign::{Assigned, Centers, Targets},
    checked_serde,
    kernel::{Line, STRIP, Strip, least},
    margin::Margins,
    rows::{Block, Rows},
    saved::Checked,
};
use ndarray::{Array2, ArrayView2};

use super::{Strategy, refill::Refill};
use crate::membership::{Softener, write_rows};

checked_serde! {
    /// The centres and the fuzzifier that [`FuzzyCMeans`](crate::FuzzyCMeans) ended with.
    #[derive(Debug, Clone, PartialEq)]
    pub struct FuzzyModel {
        pub(crate) centers: Centers,
        pub(super) fuzziness: f64,
        pub(super) strategy: Strategy,
    }
}

/// Whether the cell at a row and column was filled in by the caller.
pub(crate) type WasMissing<'a> = &'a (dyn Fn(usize, usize) -> bool + Sync);

impl FuzzyModel {
    fn check(&self) -> Checked {
        crate::fuzziness::check_saved(self.fuzziness)
    }

    /// The centres, one row per cluster.
    pub fn centers(&self) -> Array2<f64> {
        self.centers.to_array()
    }

    /// The fuzzifier that was used.
    pub fn fuzziness(&self) -> f64 {
        self.fuzziness
    }

    /// Labels each row with its top membership. Missing cells are treated as in the fit.
    pub fn predict<T: Float>(&self, x: ArrayView2<T>) -> Result<Partition> {
        Ok(self.assign(&Input::new(x), None, None)?.numbered(&self.centers.numbering))
    }

    /// Each row's membership of each cluster. Every row sums to 1.
    pub fn memberships<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        let (centers, k) = (self.centers.local(), self.centers.k());
        let refill = self.refill(&centers);
        Targets::new(&Input::new(x), &self.centers, None)?.tabulate(|block, table| {
            let mut tile = vec![[T::zero(); STRIP]; k];
            for strip in block.strips() {
                filled_distances(refill, block, strip, &mut tile);
                refill.softener.memberships(&mut tile);
                write_rows(&tile, &mut table[strip.first * k..]);
            }
        })
    }

    /// Rows by clusters: the distance to each centre, over the row's observed columns.
    pub fn distances<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        self.centers.distances(x)
    }

    /// The objective over any rows.
    pub fn objective<'a, T: Float>(&self, input: impl Into<Input<'a, T>>) -> Result<f64> {
        let input = input.into();
        input.check()?;
        Ok(self.assign(&input, None, None)?.objective())
    }

    fn refill<'a, T: Float>(&self, centers: &'a [T]) -> Refill<'a, T> {
        Refill { centers, softener: Softener::new(self.fuzziness), strategy: self.strategy }
    }

    /// Margins cover only the observed cells, so a row that lacks the deciding column is in the
    /// boundary however that cell was filled.
    pub(crate) fn assign<T: Float>(
        &self,
        input: &Input<T>,
        packed: Option<&Rows<T>>,
        was_missing: Option<WasMissing>,
    ) -> Result<Assigned> {
        let targets = Targets::new(input, &self.centers, packed)?;
        let centers = self.centers.local();
        let (refill, margins) =
            (self.refill(&centers), Margins::new(&centers, input.values.ncols()));
        targets.assign(|block, verdicts| {
            let mut tile = vec![[T::zero(); STRIP]; self.centers.k()];
            let (mut observed, mut gauge) = (tile.clone(), margins.gauge());
            for strip in block.strips() {
                let was_filled = filled_distances(refill, block, strip, &mut tile);
                match was_missing {
                    Some(was_missing) => {
                        let first = block.first + strip.first;
                        let gappy = strip.map(|lane, column, cell| {
                            if was_missing(first + lane, column) { T::nan() } else { cell }
                        });
                        gappy.strip(0).distances(&centers, &mut observed);
                    }
                    None if was_filled => strip.distances(&centers, &mut observed),
                    None => observed.copy_from_slice(&tile),
                }
                let labels = least(&tile).0;
                let (top, objective) = refill.softener.summarize(&tile);
                verdicts.add_objective(block, strip, &objective);
                let margin = gauge.measure(&labels, &observed);
                verdicts.set_by_margin(strip, &labels, &gauge, &margin, |lane| top[lane].widen());
            }
        })
    }
}

/// The distances of a strip under the strategy, and whether it filled any cell.
fn filled_distances<T: Float>(
    refill: Refill<T>,
    block: &Block<T>,
    strip: Strip<T>,
    tile: &mut [Line<T>],
) -> bool {
    let filled = if block.has_gaps() { refill.settle(strip, tile) } else { None };
    filled.as_ref().map_or(strip, |rows| rows.strip(0)).distances(refill.centers, tile);
    filled.is_some()
}
