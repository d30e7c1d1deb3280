//! Accuracy on public data sets that cannot be shipped, against the figures of an independent NumPy
//! implementation. `docs/methods.md` says how to run these, and holds what they print.

#![allow(clippy::print_stdout, reason = "the measured tables are the point of running these")]

mod fuzzy;
mod hard;
mod mixed;
mod panel;

/// The mean of repeated measurements, and their standard deviation.
#[derive(Clone, Copy)]
struct Mean {
    value: f64,
    deviation: f64,
    seeds: f64,
}

impl Mean {
    /// The means of each figure over seeds `0..seeds`.
    fn over_seeds<const N: usize>(seeds: u64, measure: impl Fn(u64) -> [f64; N]) -> [Self; N] {
        let runs: Vec<[f64; N]> = (0..seeds).map(measure).collect();
        std::array::from_fn(|figure| {
            let values = ndarray::Array1::from_iter(runs.iter().map(|run| run[figure]));
            Self { value: values.mean().unwrap(), deviation: values.std(1.0), seeds: seeds as f64 }
        })
    }

    /// The seed noise against a reference that is a mean of `seeds` runs: three standard errors of
    /// the difference, and at least `floor`.
    fn noise(self, floor: f64, seeds: u32) -> f64 {
        floor.max(3.0 * self.deviation * (1.0 / self.seeds + 1.0 / f64::from(seeds)).sqrt())
    }

    /// Whether this accuracy matches the reference within seed noise, or beats it.
    fn reaches(self, reference: f64, seeds: u32) -> bool {
        self.value >= reference - self.noise(0.02, seeds)
    }
}
