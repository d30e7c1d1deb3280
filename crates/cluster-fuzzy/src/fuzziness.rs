//! The fuzzifier, and choosing one at which the centres stay apart.

use cluster_core::{Error, Float, Result, kernel::squared_distance};
use serde::{Deserialize, Serialize};

/// The fuzzifier `m`: near 1 memberships are almost crisp, and they even out as it grows.
///
/// On a wide table the usual 2 is too large: the centres *collapse* onto each other and the result
/// means nothing. A fit counts as collapsed when two centres keep less than half the distance that
/// they have as hard clusters, and then warns.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fuzziness {
    /// The first of 2, 1.5, 1.25, 1.125 and 1.0625 that does not collapse.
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

/// Whether two of the `fuzzy` centres are under half as far apart as the same two `hard` ones.
pub(crate) fn has_collapsed<T: Float>(hard: &[T], fuzzy: &[T], columns: usize) -> bool {
    let apart = |centers: &[T], a: usize, b: usize| {
        squared_distance(&centers[a * columns..][..columns], &centers[b * columns..][..columns])
    };
    (0..hard.len() / columns).any(|a| (0..a).any(|b| apart(fuzzy, a, b) < apart(hard, a, b) / 4.0))
}
