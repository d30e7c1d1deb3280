//! One measure over repeated runs.

use anyhow::Result;
use cluster_report::Curve;
use rayon::prelude::*;

/// A value for each run. `NaN` marks a run in which the measure is undefined; it does not count.
#[derive(Clone, Default, Debug)]
pub(super) struct Sample(pub(super) Vec<f64>);

/// The results of `run` for the seeds from 0, in order.
pub(super) fn repeat<R: Send>(
    runs: u64,
    run: impl Fn(u64) -> Result<R> + Sync + Send,
) -> Result<Vec<R>> {
    (0..runs).into_par_iter().map(run).collect()
}

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl Sample {
    /// One measure of each run.
    pub(super) fn of<R>(runs: &[R], measure: impl Fn(&R) -> f64) -> Self {
        runs.iter().map(measure).collect()
    }

    /// Run by run, the mean of several samples.
    pub(super) fn average(samples: impl IntoIterator<Item = Self>) -> Self {
        let samples: Vec<Self> = samples.into_iter().collect();
        let runs = samples.first().map_or(0, |sample| sample.0.len());
        (0..runs).map(|run| Self::of(&samples, |sample| sample.0[run]).mean()).collect()
    }

    /// The means of `samples` at these `places`, in a band of one standard deviation.
    pub(super) fn curve(name: &str, places: &[f64], samples: &[Self]) -> Curve {
        let points = places.iter().zip(samples).map(|(&x, sample)| [x, sample.mean()]);
        Curve::new(name, points).with_spread(samples.iter().map(Self::deviation))
    }

    fn defined(&self) -> impl Iterator<Item = f64> {
        self.0.iter().copied().filter(|value| !value.is_nan())
    }

    pub(super) fn mean(&self) -> f64 {
        self.defined().sum::<f64>() / self.defined().count() as f64
    }

    /// The standard deviation between runs, with `n − 1` below the line.
    pub(super) fn deviation(&self) -> f64 {
        let mean = self.mean();
        let squares: f64 = self.defined().map(|value| (value - mean).powi(2)).sum();
        (squares / (self.defined().count() as f64 - 1.0)).sqrt()
    }

    /// The standard error of the mean.
    pub(super) fn error(&self) -> f64 {
        self.deviation() / (self.defined().count() as f64).sqrt()
    }

    /// Run by run, this less `other`. The two saw the same starts or gaps, so much noise cancels.
    pub(super) fn minus(&self, other: &Self) -> Self {
        self.0.iter().zip(&other.0).map(|(a, b)| a - b).collect()
    }

    /// Whether the mean is above 0 by more than two standard errors, and by more than rounding.
    pub(super) fn is_positive(&self) -> bool {
        self.mean() > 2.0 * self.error() + 1e-12
    }

    /// The mean and its standard error, as `+0.012 ± 0.003`.
    pub(super) fn signed(&self, decimals: usize) -> String {
        format!("{:+.decimals$} ± {:.decimals$}", self.mean(), self.error())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undefined_runs_do_not_count() {
        let sample = Sample(vec![1.0, f64::NAN, 7.0, 7.0, 9.0]);
        assert_eq!((sample.mean(), sample.deviation()), (6.0, 12_f64.sqrt()));
        assert_eq!(sample.signed(2), "+6.00 ± 1.73");
    }

    #[test]
    fn a_steady_small_lead_counts_and_a_noisy_large_one_does_not() {
        let base = Sample(vec![10.0, 50.0, 90.0]);
        assert!(Sample(vec![11.0, 51.0, 91.5]).minus(&base).is_positive());
        assert!(!Sample(vec![40.0, 45.0, 95.0]).minus(&base).is_positive());
        assert!(!base.minus(&base).is_positive());
    }
}
