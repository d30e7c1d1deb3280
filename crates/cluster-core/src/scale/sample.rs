//! Weighted statistics of one column, in which weight 2 equals a repeated row.

use crate::{Error, Float, Input, Result};

/// Goes through a column's observed values and their weights, which are above 0, a piece at a time and
/// in the same order on every call. So the column need not be in memory.
pub type Cells<'a> = &'a dyn Fn(VisitCells);
/// Takes one piece of [`Cells`].
pub type VisitCells<'a> = &'a mut dyn FnMut(&[(f64, f64)]);

/// The observed cells of a column of `input`, from the rows that have weight.
pub(super) fn cells_of<T: Float>(input: &Input<T>, column: usize) -> Result<Vec<(f64, f64)>> {
    let unit = input.weight_unit();
    let mut cells = Vec::with_capacity(input.values.nrows());
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for (row, value) in input.values.column(column).iter().enumerate() {
        let (value, weight) = (value.widen(), input.weight(row) / unit);
        if value.is_infinite() {
            return Err(Error::Infinite { row, column });
        }
        if weight > 0.0 && !value.is_nan() {
            cells.push((value, weight));
            if value < low || value > high {
                (low, high) = (low.min(value), high.max(value));
                if (high - low).is_infinite() {
                    return Err(Error::Overflow { row, column });
                }
            }
        }
    }
    Ok(cells)
}

pub(super) struct Sample<'a> {
    cells: Cells<'a>,
    total_weight: f64,
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) is_two_valued: bool,
}

impl<'a> Sample<'a> {
    /// `None` if the column has no cell.
    pub(super) fn of(cells: Cells<'a>) -> Option<Self> {
        let (low, high) = (f64::INFINITY, f64::NEG_INFINITY);
        let none = Self { cells, total_weight: 0.0, low, high, is_two_valued: true };
        let (total_weight, low, high, is_two_valued) =
            none.fold((0.0, low, high, true), |(total, low, high, two_valued), value, weight| {
                let is_third = low < high && value != low && value != high;
                let (low, high) = (
                    if value < low { value } else { low },
                    if value > high { value } else { high },
                );
                (total + weight, low, high, two_valued && !is_third)
            });
        (low <= high).then_some(Self { cells, total_weight, low, high, is_two_valued })
    }

    fn fold<S: Copy>(&self, mut state: S, mut add: impl FnMut(S, f64, f64) -> S) -> S {
        (self.cells)(&mut |cells| {
            state = cells.iter().fold(state, |state, &(value, weight)| add(state, value, weight))
        });
        state
    }

    /// The least and the greatest value from `from` to `to`.
    pub(super) fn range_within(&self, from: f64, to: f64) -> (f64, f64) {
        self.fold((to, from), |(low, high), value, _| match (from..=to).contains(&value) {
            true => (low.min(value), high.max(value)),
            false => (low, high),
        })
    }

    /// The mean and the population standard deviation of the values clipped to `low..=high`.
    pub(super) fn moments(&self, low: f64, high: f64) -> (f64, f64) {
        let range = high - low;
        if range <= 0.0 {
            return (low, 0.0);
        }
        // In units of the range, so that no square overflows or underflows.
        let unit = |value: f64| (value.clamp(low, high) - low) / range;
        let mean =
            self.fold(0.0, |sum, value, weight| sum + weight * unit(value)) / self.total_weight;
        let squares =
            self.fold(0.0, |sum, value, weight| sum + weight * (unit(value) - mean).powi(2));
        (low + mean * range, (squares / self.total_weight).sqrt() * range)
    }

    /// For each of `shares`, the least value that has that share of the weight at or below it.
    ///
    /// Each pass weighs the values by their next few bits, and keeps the bin that holds the quantile.
    pub(super) fn quantiles<const N: usize>(&self, shares: [f64; N]) -> [f64; N] {
        const BITS: u32 = 11;
        // Keys rise with the values. Adding zero gives -0 the key of 0.
        let key = |value: f64| {
            let bits = (value + 0.0).to_bits();
            bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
        };
        let mut searches = shares.map(|share| (share * self.total_weight, self.low, self.high));
        while searches.iter().any(|&(_, low, high)| low < high) {
            let spans = searches.map(|(_, low, high)| (key(low), key(high) - key(low)));
            let shifts =
                spans.map(|(_, span)| (u64::BITS - span.leading_zeros()).saturating_sub(BITS));
            let mut bins =
                [(); N].map(|()| vec![(0.0, f64::INFINITY, f64::NEG_INFINITY); 1 << BITS]);
            self.fold((), |(), value, weight| {
                for ((bins, (first, span)), shift) in bins.iter_mut().zip(spans).zip(shifts) {
                    let offset = key(value).wrapping_sub(first);
                    if offset <= span {
                        let (total, low, high) = &mut bins[(offset >> shift) as usize];
                        (*total, *low, *high) = (*total + weight, low.min(value), high.max(value));
                    }
                }
            });
            for ((wanted, low, high), bins) in searches.iter_mut().zip(bins) {
                // Should the cells have run dry, the search ends here.
                *high = *low;
                for (weight, least, greatest) in bins.into_iter().filter(|bin| bin.0 > 0.0) {
                    (*low, *high) = (least, greatest);
                    if *wanted <= weight {
                        break;
                    }
                    *wanted -= weight;
                    // Rounding may leave a little wanted past the last bin.
                    *low = greatest;
                }
            }
        }
        searches.map(|(_, value, _)| value)
    }
}
