//! A synthetic table in the shape of the paper's private graduate records: 14,268 rows, 11 indicators
//! and four cohorts. Nothing in it describes a real student.
//!
//! Each row has a planted grade. An indicator is `step × (grade's rank − 1.5)` plus standard normal
//! noise, put in its own units or cut into levels. The steps and the grades' shares are not the paper's.

use cluster_core::random::generator;
use ndarray::Array2;
use rand::{RngExt, seq::SliceRandom};
use rand_distr::StandardNormal;

use crate::datasets::Set;

pub(super) const YEARS: [&str; 4] = ["2015", "2016", "2017", "2018"];
/// From the best.
pub(super) const GRADES: [&str; 4] = ["A", "B", "C", "D"];
const COHORT_ROWS: usize = 14_268 / YEARS.len();
/// For each cohort, the percentage of each grade.
const SHARES: [[usize; 4]; 4] =
    [[15, 35, 30, 20], [17, 33, 30, 20], [19, 31, 30, 20], [21, 29, 30, 20]];

pub(super) enum Kind {
    Number {
        mean: f64,
        unit: f64,
    },
    /// Ordered levels, cut at even steps about 0.
    Levels(u32),
}

pub(super) struct Indicator {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    /// How many deviations of the noise part one grade from the next, in the first and the last cohort.
    pub(super) steps: [f64; 2],
}

const fn number(name: &'static str, mean: f64, unit: f64, steps: [f64; 2]) -> Indicator {
    Indicator { name, kind: Kind::Number { mean, unit }, steps }
}

const fn levels(name: &'static str, count: u32, steps: [f64; 2]) -> Indicator {
    Indicator { name, kind: Kind::Levels(count), steps }
}

pub(super) const NUMERIC: usize = 7;
/// The numeric ones come first.
pub(super) const INDICATORS: [Indicator; 11] = [
    number("supervisor's output", 50.0, 5.0, [2.0, 2.9]),
    number("thesis quality", 78.0, 2.5, [2.2, 2.2]),
    number("research innovation", 40.0, 5.0, [1.3, 1.9]),
    number("academic atmosphere", 60.0, 5.0, [1.0, 1.3]),
    number("course marks", 82.0, 3.0, [0.8, 0.8]),
    number("practical work", 70.0, 6.0, [0.5, 0.5]),
    number("entrance score", 350.0, 20.0, [0.2, 0.1]),
    levels("publication tier", 4, [1.6, 1.6]),
    levels("award tier", 4, [1.0, 1.0]),
    levels("first degree's tier", 3, [0.4, 0.3]),
    levels("admission type", 2, [0.0, 0.0]),
];

impl Indicator {
    fn step(&self, cohort: usize) -> f64 {
        let [first, last] = self.steps;
        first + (last - first) * cohort as f64 / (YEARS.len() - 1) as f64
    }
}

/// The planted weights: each step over the mean step of its kind, as WFKP's weights are.
pub(super) fn planted_weights(cohort: usize) -> Vec<f64> {
    let of_kind = |kind: &[Indicator]| {
        let mean =
            kind.iter().map(|indicator| indicator.step(cohort)).sum::<f64>() / kind.len() as f64;
        Vec::from_iter(kind.iter().map(|indicator| indicator.step(cohort) / mean))
    };
    [of_kind(&INDICATORS[..NUMERIC]), of_kind(&INDICATORS[NUMERIC..])].concat()
}

/// One cohort. Its classes are indices into [`GRADES`].
pub(super) fn cohort(cohort: usize) -> Set {
    let mut random = generator(cohort as u64);
    let percentiles =
        Vec::from_iter((0..GRADES.len()).flat_map(|grade| vec![grade; SHARES[cohort][grade]]));
    let mut truth =
        Vec::from_iter((0..COHORT_ROWS).map(|row| percentiles[row * 100 / COHORT_ROWS]));
    truth.shuffle(&mut random);
    let cells = Array2::from_shape_fn((COHORT_ROWS, INDICATORS.len()), |(row, column)| {
        let indicator = &INDICATORS[column];
        let latent = indicator.step(cohort) * (1.5 - truth[row] as f64)
            + random.sample::<f64, _>(StandardNormal);
        match indicator.kind {
            Kind::Number { mean, unit } => (10.0 * (mean + unit * latent)).round() / 10.0,
            Kind::Levels(count) => {
                (latent / 1.5 + f64::from(count) / 2.0).clamp(0.0, f64::from(count - 1))
            }
        }
    });
    let (numbers, levels) = cells.view().split_at(ndarray::Axis(1), NUMERIC);
    let (name, k) = (YEARS[cohort].into(), GRADES.len());
    Set { name, numbers: numbers.to_owned(), levels: levels.mapv(|level| level as u32), truth, k }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reproduce::sample::Sample;

    #[test]
    fn a_cohort_has_the_planted_shares_and_steps() {
        let set = cohort(3);
        assert_eq!((4 * set.truth.len(), set.numbers.ncols() + set.levels.ncols()), (14_268, 11));
        let of_grade = |grade| -> Sample {
            set.numbers
                .column(0)
                .iter()
                .zip(&set.truth)
                .filter(|row| *row.1 == grade)
                .map(|row| *row.0)
                .collect()
        };
        assert!((of_grade(0).0.len() as f64 / 3567.0 - 0.21).abs() < 1e-3);
        assert!(
            ((of_grade(0).mean() - of_grade(1).mean()) / of_grade(1).deviation() - 2.9).abs()
                < 0.25
        );
    }
}
