//! What a column held in training, and whether new values still look like that.

use cluster_core::kernel::vectorize;
use serde::{Deserialize, Serialize};

use crate::{
    features::{Features, Number},
    shaping::Transform,
};

/// A numeric column's training values in brief, in the user's units.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Range {
    pub(crate) min: f64,
    pub(crate) max: f64,
    /// The 2nd, 50th and 98th percentiles of the sizes of the values other than 0. A change of unit
    /// multiplies these, even where the values stay between `min` and `max`.
    pub(crate) sizes: [f64; 3],
}

/// The cells of a numeric feature as they were typed, unless they are levels.
pub(crate) fn typed<'a>(features: &Features<'a>, number: &Number) -> Option<&'a [f64]> {
    let is_ranked = matches!(number.transform, Transform::Ordinal(_));
    (!is_ranked).then(|| features.table.numbers(number.column).ok())?
}

/// At most so many sizes stand for a column.
const SIZES: usize = 4096;

impl Range {
    pub(crate) fn of(features: &Features, number: &Number) -> Option<Self> {
        let values = typed(features, number)?;
        let counted = (values.iter().enumerate()).filter_map(|(row, &value)| {
            (features.weight(row) > 0.0 && !value.is_nan()).then_some(value)
        });
        let mut extent = Extent::default();
        counted.for_each(|value| extent.add(value));
        extent.finish()
    }

    /// Whether a value lies beyond either end by over half the range.
    #[inline]
    pub(crate) fn is_far(&self, value: f64) -> bool {
        let reach = self.max / 2.0 - self.min / 2.0;
        (value > self.max + reach) | (value < self.min - reach)
    }
}

/// A [`Range`] in the making.
pub(crate) struct Extent {
    min: f64,
    max: f64,
    sizes: Sizes,
}

impl Default for Extent {
    fn default() -> Self {
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY, sizes: Sizes::default() }
    }
}

impl Extent {
    #[inline]
    pub(crate) fn add(&mut self, value: f64) {
        if value < self.min || value > self.max {
            (self.min, self.max) = (self.min.min(value), self.max.max(value));
        }
        self.sizes.add(value);
    }

    pub(crate) fn finish(self) -> Option<Range> {
        let Self { min, max, sizes } = self;
        (min <= max).then(|| Range { min, max, sizes: sizes.percentiles([2, 50, 98]) })
    }
}

/// An even sample of the sizes of a stream's values other than 0.
#[derive(Debug, Clone, Default)]
struct Sizes {
    kept: Vec<f64>,
    seen: usize,
    /// One value in every `2 ^ thinnings` is kept.
    thinnings: u32,
}

impl Sizes {
    #[inline]
    fn add(&mut self, value: f64) {
        if value == 0.0 {
            return;
        }
        if self.seen.trailing_zeros() >= self.thinnings {
            if self.kept.len() == SIZES {
                self.kept = self.kept.iter().copied().step_by(2).collect();
                self.thinnings += 1;
            }
            self.kept.push(value.abs());
        }
        self.seen += 1;
    }

    /// Adds values of which none is 0 or NaN, and looks only at those that are kept.
    fn add_all(&mut self, mut values: &[f64]) {
        while !values.is_empty() {
            let passed =
                (self.seen.next_multiple_of(1 << self.thinnings) - self.seen).min(values.len() - 1);
            self.seen += passed;
            self.add(values[passed]);
            values = &values[passed + 1..];
        }
    }

    fn percentiles<const N: usize>(&self, percents: [usize; N]) -> [f64; N] {
        let mut sizes = self.kept.clone();
        percents.map(|percent| match sizes.len() {
            0 => 0.0,
            count => *sizes.select_nth_unstable_by(count * percent / 100, f64::total_cmp).1,
        })
    }
}

/// One column of the rows that a model is applied to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Drift {
    values: usize,
    outside: usize,
    far: usize,
    sizes: Sizes,
}

impl Drift {
    pub(crate) fn add(&mut self, training: &Range, values: &[f64]) {
        for values in values.chunks(1024) {
            let [present, outside, far, sized] = vectorize(
                #[inline(always)]
                || {
                    let mut counts = [0; 4];
                    for &value in values {
                        counts[0] += usize::from(!value.is_nan());
                        counts[1] += usize::from((value < training.min) | (value > training.max));
                        counts[2] += usize::from(training.is_far(value));
                        counts[3] += usize::from(value.abs() > 0.0);
                    }
                    counts
                },
            );
            (self.values, self.outside, self.far) =
                (self.values + present, self.outside + outside, self.far + far);
            if sized == values.len() {
                self.sizes.add_all(values);
            } else {
                values
                    .iter()
                    .filter(|value| !value.is_nan())
                    .for_each(|&value| self.sizes.add(value));
            }
        }
    }

    /// The median size of the new values, if the column has moved as a whole: most values are outside the
    /// training range, or that median is a size that hardly occurred in training.
    ///
    /// A file that holds only one of the clusters is within both bounds.
    pub(crate) fn moved_to(&self, training: &Range) -> Option<f64> {
        /// The median of fewer values is too often unusual by chance.
        const FEWEST: usize = 10;
        let ([median], [low, _, high]) = (self.sizes.percentiles([50]), training.sizes);
        let is_unusual = self.sizes.seen >= FEWEST && !(low..=high).contains(&median);
        let outside = if self.values >= FEWEST { self.outside } else { self.far };
        (is_unusual || 2 * outside > self.values).then_some(median)
    }
}
