//! What the caller may ask for.

use std::{fmt, str::FromStr, sync::Arc};

use cluster_core::Scaling;
use cluster_fuzzy::{Fuzziness, Strategy};
use cluster_table::{RoleOptions, Table};
use serde::{Deserialize, Serialize};

use crate::{Shaping, Watcher};

/// How to cluster a table. What is left unset follows the method and the preset.
#[derive(Debug, Clone, Default)]
pub struct FitOptions {
    /// The number of clusters. By default it is chosen, or that of `init`.
    pub k: Clusters,
    /// The method; by default the one that suits the columns.
    pub method: Option<Method>,
    /// Whose settings to start from.
    pub preset: Preset,
    /// Which columns count, and as what.
    pub roles: RoleOptions,
    /// Logarithms, ordered levels and column weights.
    pub shaping: Shaping,
    /// How to scale numeric columns.
    pub scale: Option<Scaling>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The number of plain restarts.
    pub n_init: Option<usize>,
    /// Start centres in the data's own units, one per row. Columns match by name, or by position if
    /// it has no header.
    pub init: Option<Arc<Table>>,
    /// The most iterations of a run.
    pub max_iter: Option<usize>,
    /// The tolerance; 0 stops only at a fixed point.
    pub tol: Option<f64>,
    /// Three-way: the number of runs.
    pub runs: Option<usize>,
    /// Three-way: the share of columns in each run.
    pub attributes: Option<f64>,
    /// Three-way: the share of votes that makes a row core.
    pub core: Option<f64>,
    /// Fuzzy methods: the fuzzifier.
    pub fuzziness: Option<Fuzziness>,
    /// Fuzzy c-means: what to do about incomplete rows.
    pub missing_strategy: Option<Strategy>,
    /// DI-WIFCM: the number of neighbours that fill a gap.
    pub neighbors: Option<usize>,
    /// DI-WIFCM: whether the model, and so its file, keeps up to 20,000 training rows to fill gaps from.
    pub keep_neighbors: bool,
    /// Mixed methods: the weight of categorical against numeric columns.
    pub gamma: Option<f64>,
    /// The distance between numeric rows.
    pub distance: Distance,
    /// The precision of distances.
    pub precision: Precision,
    /// How much to spend on internal scores. With none, stability and structure are not checked either.
    pub scores: Scoring,
    /// Whether to keep each row's membership of every cluster.
    pub memberships: bool,
    /// Lists of columns by which to grade the clusters A, B, C..., best first. A name that starts with
    /// `-` is one where low is good.
    pub rank: Vec<String>,
    /// Hears how far the work is, and can cancel it.
    pub watcher: Watcher,
}

/// The number of clusters, or how to choose it. As text it is `3`, `2..10` or `auto`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Clusters {
    /// The best of 2 to 10 by the silhouette. A numeric table goes on to 40, or the root of its rows,
    /// where a number above 10 must win by 0.05.
    #[default]
    Auto,
    /// This many.
    Exactly(usize),
    /// The best in this range, both ends included. 1 wins if the table shows no structure.
    Between(usize, usize),
}

impl From<usize> for Clusters {
    fn from(k: usize) -> Self {
        Self::Exactly(k)
    }
}

impl FromStr for Clusters {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| {
            text.trim().parse().map_err(|_| "use a number, a range such as 2..10, or auto")
        };
        match ["..=", "..", "-"].into_iter().find_map(|mark| text.split_once(mark)) {
            _ if text.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            Some((low, high)) => Ok(Self::Between(number(low)?, number(high)?)),
            None => number(text).map(Self::Exactly),
        }
    }
}

impl fmt::Display for Clusters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => write!(f, "auto"),
            Self::Exactly(k) => write!(f, "{k}"),
            Self::Between(low, high) => write!(f, "{low}..{high}"),
        }
    }
}

/// How to score labels that already exist.
#[derive(Debug, Clone, Default)]
pub struct ScoreOptions {
    /// Which columns count, and as what. `labels` must be set.
    pub roles: RoleOptions,
    /// Logarithms, ordered levels and column weights.
    pub shaping: Shaping,
    /// How to scale numeric columns.
    pub scale: Scaling,
    /// What a mismatch adds to a squared distance; by default as in a fit.
    pub gamma: Option<f64>,
    /// The seed of the silhouette's sample.
    pub seed: u64,
    /// How much to spend on internal scores.
    pub scores: Scoring,
}

/// How to fill a table's missing numbers.
#[derive(Debug, Clone, Default)]
pub struct ImputeOptions {
    /// Which columns count, and as what.
    pub roles: RoleOptions,
    /// The default fills a gap with its neighbours' mean, and the paper with their midrange.
    pub preset: Preset,
    /// The number of neighbours; by default 6.
    pub neighbors: Option<usize>,
    /// The seed of the sample of neighbours in a large table.
    pub seed: u64,
    /// Whether each numeric feature `NAME` becomes the intervals `NAME_lo` and `NAME_hi`.
    pub intervals: bool,
}

/// A clustering method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// k-means.
    Kmeans,
    /// Three-way clustering by attribute ensembles.
    ThreeWay,
    /// Fuzzy c-means.
    Fcm,
    /// Fuzzy c-means on intervals, which are column pairs `NAME_lo` and `NAME_hi`.
    Ifcm,
    /// Fuzzy c-means on neighbour intervals with density weights.
    DiWifcm,
    /// k-prototypes, for numbers and categories.
    Kprototypes,
    /// Fuzzy k-prototypes.
    Fkp,
    /// Fuzzy k-prototypes with learned column weights.
    Wfkp,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The distance between numeric rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Distance {
    /// Straight-line distance.
    #[default]
    Euclidean,
    /// Distance by the covariance within clusters, for long or tilted groups. It needs complete rows.
    Mahalanobis,
}

/// A set of settings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// The settings that should serve any table.
    #[default]
    Default,
    /// The paper's own settings, scaling included.
    Paper,
}

/// The type that distances are measured in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// Single precision: faster, and half the memory.
    F32,
    /// Double precision.
    #[default]
    F64,
}

/// How much to spend on internal scores.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scoring {
    /// No internal scores.
    None,
    /// The silhouette comes from a seeded sample of 20,000 rows if there are more.
    #[default]
    Fast,
    /// The silhouette covers every pair of rows.
    Exact,
}
