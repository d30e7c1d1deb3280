//! Weighted statistics of one column, in which weight 2 equals a repeated row.

use crate::{Error, Float, Input, Result};

/// The observed cells of a column, from the rows that have weight.
pub(super) struct Sample {
    /// Values and their weights.
    cells: Vec<(f64, f64)>,
    total_weight: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Sample {
    /// `None` if the column has no such cell.
    pub(super) fn of<T: Float>(input: &Input<T>, column: usize) -> Result<Option<Self>> {
        let unit = input.weight_unit();
        let mut cells = Vec::with_capacity(input.values.nrows());
        let (mut total_weight, mut low, mut high) = (0.0, f64::INFINITY, f64::NEG_INFINITY);
        for (row, value) in input.values.column(column).iter().enumerate() {
            let (value, weight) = (value.widen(), input.weight(row) / unit);
            if value.is_infinite() {
                return Err(Error::Infinite { row, column });
            }
            if weight > 0.0 && !value.is_nan() {
                cells.push((value, weight));
                total_weight += weight;
                if value < low || value > high {
                    (low, high) = (low.min(value), high.max(value));
                    if (high - low).is_infinite() {
                        return Err(Error::Overflow { row, column });
                    }
                }
            }
        }
        Ok((!cells.is_empty()).then_some(Self { cells, total_weight, low, high }))
    }

    pub(super) fn is_two_valued(&self) -> bool {
        self.cells.iter().all(|&(value, _)| value == self.low || value == self.high)
    }

    /// The least and the greatest value from `from` to `to`.
    pub(super) fn range_within(&self, from: f64, to: f64) -> (f64, f64) {
        let inside = self.cells.iter().filter(|(value, _)| (from..=to).contains(value));
        inside.fold((to, from), |(low, high), &(value, _)| (low.min(value), high.max(value)))
    }

    /// The mean and the population standard deviation of the values clipped to `low..=high`.
    pub(super) fn moments(&self, low: f64, high: f64) -> (f64, f64) {
        let range = high - low;
        if range <= 0.0 {
            return (low, 0.0);
        }
        // In units of the range, so that no square overflows or underflows.
        let unit = |value: f64| (value.clamp(low, high) - low) / range;
        let average = |of: &dyn Fn(f64) -> f64| {
            let terms = self.cells.iter().map(|&(value, weight)| weight * of(unit(value)));
            terms.sum::<f64>() / self.total_weight
        };
        let mean = average(&|value| value);
        let variance = average(&|value| (value - mean) * (value - mean));
        (low + mean * range, variance.sqrt() * range)
    }

    /// The least value that has `share` of the weight at or below it, found in linear time.
    pub(super) fn quantile(&mut self, share: f64) -> f64 {
        let mut wanted = share * self.total_weight;
        let mut cells = &mut self.cells[..];
        loop {
            let (below, &mut (value, weight), above) =
                cells.select_nth_unstable_by(cells.len() / 2, |a, b| a.0.total_cmp(&b.0));
            let weight_below: f64 = below.iter().map(|(_, weight)| weight).sum();
            if wanted <= weight_below && !below.is_empty() {
                cells = below;
            } else if wanted > weight_below + weight && !above.is_empty() {
                wanted -= weight_below + weight;
                cells = above;
            } else {
                return value;
            }
        }
    }
}
