//! The settings and their two presets.

use cluster_core::{Error, engine::Stop};
use cluster_kmeans::{KMeans, Start};
use cluster_metrics::Matching;
use serde::{Deserialize, Serialize};

use crate::{Columns, Result};

/// Choosing the reference matches every pair of runs, each in time `k³`.
const MAX_RUNS: usize = 1000;
const MAX_K: usize = 2000;

/// Three-way clustering by attribute ensembles.
///
/// k-means runs several times, each time on some of the columns. Each run's clusters are matched to
/// those of a reference run, and the runs then vote. A row's label is its top vote, ties to the
/// reference. It is in the core if enough runs agree. Otherwise it is in the boundary of every
/// cluster that got a vote for it. A run abstains on a row that has none of its columns.
///
/// | | [`paper`](Self::paper) | [`new`](Self::new) |
/// |---|---|---|
/// | a run | one random start | best of 3 k-means++ starts |
/// | reference | the first run | the one that agrees most with the others |
/// | matching | greedy | optimal |
/// | core | every vote | 80% of votes, and a [margin](cluster_core::margin) of at least 0.2 |
/// | confidence | vote share | vote share × (1 + margin) / 2, at most 1 |
///
/// Cost: that of the k-means runs, and `O(runs² × (n + k³))` to choose the reference. At most 1,000
/// runs and 2,000 clusters.
///
/// Source: "Three-Way Clustering Based on Attribute Integration" (in Chinese). It gives the ten runs
/// on 80% of the columns, the ways to choose columns, both matchings and the 0/1/2 matrix. The other
/// details of `paper` are a reconstruction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ThreeWay {
    pub(crate) k: usize,
    pub(crate) columns: Columns,
    pub(crate) runs: Option<usize>,
    pub(crate) start: Start,
    pub(crate) n_init: usize,
    pub(crate) reference: Reference,
    pub(crate) matching: Matching,
    pub(crate) core: f64,
    pub(crate) margins: bool,
    pub(crate) max_iter: usize,
    pub(crate) tol: f64,
    pub(crate) seed: u64,
}

/// The run whose clusters the others are matched to, and which breaks ties.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reference {
    /// The first run.
    First,
    /// The run that agrees most with the others.
    MostAgreeing,
}

impl ThreeWay {
    /// The default settings.
    pub fn new(k: usize) -> Self {
        Self {
            k,
            columns: Columns::Share(0.8),
            runs: None,
            start: Start::PlusPlus,
            n_init: 3,
            reference: Reference::MostAgreeing,
            matching: Matching::Optimal,
            core: 0.8,
            margins: true,
            max_iter: 300,
            tol: 1e-4,
            seed: 0,
        }
    }

    /// The paper's settings. Use them on columns scaled by
    /// [`Scaling::MinMax`](crate::Scaling::MinMax).
    pub fn paper(k: usize) -> Self {
        let single_runs = Self::new(k).start(Start::Random).n_init(1);
        single_runs.reference(Reference::First).matching(Matching::Greedy).core(1.0).margins(false)
    }

    /// Sets how each run gets its columns. The default is a random 80%.
    pub fn columns(self, columns: Columns) -> Self {
        Self { columns, ..self }
    }

    /// Sets the number of runs. The default is 10, or one for each part or group of columns; more
    /// runs than that take the parts or groups in turn.
    pub fn runs(self, runs: usize) -> Self {
        Self { runs: Some(runs), ..self }
    }

    /// Sets where each run starts. Given centres have all columns; each run takes its own from them
    /// and starts once, and clusters are numbered in their order.
    pub fn start(self, start: Start) -> Self {
        let n_init = if matches!(start, Start::Given(_)) { 1 } else { self.n_init };
        Self { start, n_init, ..self }
    }

    /// Makes each run the best of so many starts. On a large table the starts are compared on a
    /// weighted sample, and the best one converges on every row.
    pub fn n_init(self, n_init: usize) -> Self {
        Self { n_init, ..self }
    }

    /// Sets the reference run.
    pub fn reference(self, reference: Reference) -> Self {
        Self { reference, ..self }
    }

    /// Sets how a run's clusters are matched to the reference's.
    pub fn matching(self, matching: Matching) -> Self {
        Self { matching, ..self }
    }

    /// Sets the share of votes that a core row needs.
    pub fn core(self, core: f64) -> Self {
        Self { core, ..self }
    }

    /// Sets whether margins count toward the core, the boundary and the confidence. Without them, a
    /// table with few columns has no boundary, because every run sees the same columns.
    pub fn margins(self, margins: bool) -> Self {
        Self { margins, ..self }
    }

    /// Sets [`KMeans::max_iter`] for each run.
    pub fn max_iter(self, max_iter: usize) -> Self {
        Self { max_iter, ..self }
    }

    /// Sets [`KMeans::tol`] for each run.
    pub fn tol(self, tol: f64) -> Self {
        Self { tol, ..self }
    }

    /// Sets the seed of every random choice. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Checks the settings for a table of so many columns, and gives the number of runs.
    pub(crate) fn check(&self, columns: usize) -> Result<usize> {
        let runs = self.runs.unwrap_or(self.columns.usual_runs());
        self.columns.check(columns)?;
        Error::check_setting((1..=MAX_RUNS).contains(&runs), "runs", runs, "from 1 to 1000")?;
        let limit = "at most 2000 for three-way clustering; k-means takes more";
        Error::check_setting(self.k <= MAX_K, "k", self.k, limit)?;
        let share = self.core > 0.0 && self.core <= 1.0;
        Error::check_setting(share, "core", self.core, "above 0 and at most 1")?;
        Stop::new(self.max_iter, self.tol)?;
        Ok(runs)
    }

    /// The k-means of a run on these columns.
    pub(crate) fn member(&self, columns: &[usize], seed: u64) -> KMeans {
        let start = match &self.start {
            Start::Given(centers) => Start::Given(centers.select(ndarray::Axis(1), columns)),
            drawn => drawn.clone(),
        };
        let runs = KMeans::new(self.k).start(start).n_init(self.n_init);
        runs.max_iter(self.max_iter).tol(self.tol).seed(seed)
    }
}
