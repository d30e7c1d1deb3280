//! The fuzzifier, and choosing one at which the centres stay apart.

use cluster_core::{
    Error, Float, Result,
    kernel::squared_distance,
    saved::{Checked, require},
};
use serde::{Deserialize, Serialize};

/// The fuzzifier `m`: near 1 memberships are almost crisp, and they even out as it grows.
///
/// On a wide table the usual 2 is too large: the centres *collapse* onto each other and the result
/// means nothing. A fit counts as collapsed when two centres keep less than half the distance that
/// they have as hard clusters, and then warns.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fuzziness {
    /// The first of 2, 1.5, 1.25, 1.125 and 1.0625 that does not collapse. The mixed methods ask for
    /// more: that prototypes keep 90% of their distance.
    Auto,
    /// This value, above 1.
    Fixed(f64),
}

impl From<f64> for Fuzziness {
    fn from(m: f64) -> Self {
        Self::Fixed(m)
    }
}

impl Fuzziness {
    /// The values to try, in order.
    pub(crate) fn candidates(self) -> Result<Vec<f64>> {
        match self {
            Self::Auto => Ok(vec![2.0, 1.5, 1.25, 1.125, 1.0625]),
            Self::Fixed(m) => {
                Error::check_setting(
                    m > 1.0 && m.is_finite(),
                    "fuzziness",
                    m,
                    "a finite fuzzifier above 1",
                )?;
                Ok(vec![m])
            }
        }
    }
}

/// The result of the first candidate for which `attempt` says that the centres stay apart, or else
/// that of the last.
pub(crate) fn first_that_holds<R>(
    candidates: &[f64],
    attempt: impl Fn(f64) -> Result<(bool, R)>,
) -> Result<R> {
    match attempt(candidates[0])? {
        (false, _) if candidates.len() > 1 => first_that_holds(&candidates[1..], attempt),
        (_, result) => Ok(result),
    }
}

/// A fit has collapsed if two centres keep less than this share of their distance as hard clusters.
pub(crate) const COLLAPSED: f64 = 0.5;

/// The least share of the distance between two `hard` centres that the same two `fuzzy` ones keep.
pub(crate) fn distance_kept<T: Float>(hard: &[T], fuzzy: &[T], columns: usize) -> f64 {
    let apart = |centers: &[T], a: usize, b: usize| {
        squared_distance(&centers[a * columns..][..columns], &centers[b * columns..][..columns])
    };
    let pairs = (0..hard.len() / columns).flat_map(|a| (0..a).map(move |b| (a, b)));
    pairs.map(|(a, b)| apart(fuzzy, a, b) / apart(hard, a, b)).fold(1.0, f64::min).sqrt()
}

/// Checks the fuzzifier of a model that was read.
pub(crate) fn check_saved(m: f64) -> Checked {
    require(Fuzziness::Fixed(m).candidates().is_ok(), "the fuzzifier is not above 1")
}
