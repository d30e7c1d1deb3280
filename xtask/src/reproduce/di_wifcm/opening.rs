//! The centres from which all methods of a run start.

use anyhow::Result;
use cluster_core::random::generator;
use cluster_kmeans::KMeans;
use ndarray::{Array2, Axis};
use rand::RngExt;

use crate::reproduce::prepare::{mean_filled, random_rows};

#[derive(Clone, Copy)]
pub(super) enum Opening {
    /// As the library's presets start.
    KMeans,
    /// The centres that random memberships give at `m = 2`, with gaps at the mean. The text starts
    /// from a membership matrix, so this is its likeliest reading.
    Memberships,
    Rows,
}

impl Opening {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::KMeans => "k-means centres",
            Self::Memberships => "random memberships",
            Self::Rows => "random rows",
        }
    }

    pub(super) fn centers(self, x: &Array2<f64>, k: usize, seed: u64) -> Result<Array2<f64>> {
        match self {
            Self::KMeans => Ok(KMeans::new(k).seed(seed).fit(x)?.model.centers()),
            Self::Memberships => {
                let mut random = generator(seed);
                let draws = Array2::from_shape_simple_fn((k, x.nrows()), || random.random::<f64>());
                let weights = (&draws / draws.sum_axis(Axis(0))).pow2();
                Ok(weights.dot(&mean_filled(x)?) / weights.sum_axis(Axis(1)).insert_axis(Axis(1)))
            }
            Self::Rows => random_rows(x.view(), k, seed),
        }
    }
}
