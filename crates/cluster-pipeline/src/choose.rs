//! Choosing the number of clusters by the silhouette.

use std::ops::RangeInclusive;

use cluster_core::{Error as CoreError, MAX_CLUSTERS, rows::Rows};
use cluster_metrics as metrics;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Clusters, Error, Notice, Result,
    method::Runner,
    model::seen_by,
    prepared::Prepared,
    setup::{Sample, Setup},
    stability, structure,
    text::count,
};

/// `auto` tries up to this many clusters on any table, and prefers them.
const FEW: usize = 10;
/// On numeric tables it goes on to this many, or the root of the number of rows.
pub(crate) const MANY: usize = 40;
/// What the silhouette of more than [`FEW`] clusters must win by. It creeps up with `k` on any table
/// that has repeated values.
const HANDICAP: f64 = 0.05;
const MOST_CANDIDATES: usize = 200;

/// The evidence for the number of clusters.
#[derive(Debug, Clone, Serialize)]
pub struct Choice {
    /// The number that was chosen.
    pub chosen: usize,
    /// The next best.
    pub runner_up: Option<usize>,
    /// The quick method that stood in for the fit's own.
    pub method: crate::Method,
    /// The rows that they were compared on.
    pub rows: usize,
    /// Each number that was tried.
    pub candidates: Vec<Candidate>,
}

/// The scores of k-means, or on mixed rows of k-prototypes, for one number of clusters. A score that
/// is undefined or infinite is `None`.
#[derive(Debug, Clone, Serialize)]
pub struct Candidate {
    /// The number of clusters.
    pub k: usize,
    /// Higher is better. This one decides.
    pub silhouette: Option<f64>,
    /// Higher is better.
    pub calinski_harabasz: Option<f64>,
    /// Lower is better.
    pub davies_bouldin: Option<f64>,
    /// The mean of the clusters' [stability](crate::Profile::stability).
    pub stability: Option<f64>,
}

/// The number of clusters for a fit, and what was found on the way.
#[derive(Debug, Clone, Default)]
pub(crate) struct Decision {
    pub(crate) k: usize,
    pub(crate) choice: Option<Choice>,
    pub(crate) has_structure: Option<bool>,
    pub(crate) notices: Vec<Notice>,
}

pub(crate) fn decide(setup: &Setup) -> Result<Decision> {
    let k = match (setup.options.k, setup.options.init.as_deref()) {
        (Clusters::Exactly(k), None) => k,
        (asked, Some(init))
            if [Clusters::Auto, Clusters::Exactly(init.rows())].contains(&asked) =>
        {
            init.rows()
        }
        (asked, Some(init)) => {
            let centers = count(init.rows(), "start centre");
            return Err(Error::data(
                init,
                format!("there are {centers} but -k is {asked}; make them agree"),
            ));
        }
        (Clusters::Between(low, high), None) => {
            if low == 0 || low > high || high > MAX_CLUSTERS || high - low >= MOST_CANDIDATES {
                return Err(Error::Usage(format!(
                    "-k {low}..{high} must rise, start at 1 or more, and cover at most {MOST_CANDIDATES} \
                     values up to {MAX_CLUSTERS}, as in -k 2..10"
                )));
            }
            return choose(setup, low..=high, 0.0);
        }
        (Clusters::Auto, None) => {
            let is_numeric = setup.features.categorical.is_empty();
            let rows = setup.features.sample(MANY * MANY, 0).len();
            return choose(
                setup,
                2..=if is_numeric { rows.isqrt().max(FEW) } else { FEW },
                HANDICAP,
            );
        }
    };
    Ok(Decision { k, ..Decision::default() })
}

/// The silhouette costs the square of the rows times the columns, so a wide table gets fewer.
pub(crate) fn sample_size(setup: &Setup, k: usize) -> usize {
    let columns = setup.features.columns().count();
    (400_000_000 / columns).isqrt().clamp(1000, 5000).max(k.saturating_mul(20))
}

fn choose(setup: &Setup, asked: RangeInclusive<usize>, handicap: f64) -> Result<Decision> {
    let Sample { rows, cells } = setup.sample(sample_size(setup, *asked.end()))?;
    let explain = |error: cluster_threeway::Error| setup.features.explain_among(error, Some(&rows));
    let distinct = distinct_rows(&cells, asked.end() + 1).map_err(|error| explain(error.into()))?;
    // One row has no other choice, whatever `auto` starts at.
    let low = if setup.options.k == Clusters::Auto { distinct.clamp(1, 2) } else { *asked.start() };
    if distinct < low {
        return Err(setup.features.explain(CoreError::ImpossibleK { k: low, distinct }));
    }
    let tried = low..=distinct.min(*asked.end());
    let stage = setup.options.watcher.stage("choosing k", Some(tried.clone().count()))?;
    let runner = Runner { setup, method: setup.method.scout(), stage };
    let gamma = cells.gamma(setup.options.gamma).map_err(|error| explain(error.into()))?;
    // The largest take longest, so they start first.
    let candidates: Vec<Result<Candidate>> =
        (Vec::from_iter(tried.clone().rev()).into_par_iter().with_max_len(1))
            .map(|k| {
                let candidate = try_out(&runner, &cells, k, gamma).map_err(explain)?;
                runner.stage.advance(1).map(|()| candidate)
            })
            .collect();
    let candidates = candidates.into_iter().rev().collect::<Result<Vec<_>>>()?;

    let merit = |candidate: &Candidate| {
        candidate.silhouette.unwrap_or(f64::MIN) - if candidate.k > FEW { handicap } else { 0.0 }
    };
    let mut ranked: Vec<&Candidate> = candidates.iter().collect();
    ranked.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    let mut ranked: Vec<usize> = ranked.into_iter().map(|candidate| candidate.k).collect();
    let has_structure = structure::is_present(setup, ranked[0])?;
    // One cluster has no silhouette, so only the lack of any structure can speak for it.
    if low == 1 && has_structure == Some(false) {
        ranked.rotate_right(1);
    }
    let (k, top) = (ranked[0], *tried.end());
    let is_cut_short = k == top && low < top && top < distinct && has_structure != Some(false);
    let message = format!(
        "k = {k} is the largest that was tried, and more clusters may fit better; try -k {k}..{}",
        (2 * k).min(k + MOST_CANDIDATES - 1)
    );
    let choice = Choice {
        method: runner.method,
        chosen: k,
        runner_up: ranked.get(1).copied(),
        rows: rows.len(),
        candidates,
    };
    let notices = Vec::from_iter(is_cut_short.then(|| Notice::new("k-at-limit", message)));
    Ok(Decision { k, choice: Some(choice), has_structure, notices })
}

/// The number of different rows, or `limit` if there are more.
pub(crate) fn distinct_rows(cells: &Prepared<f64>, limit: usize) -> cluster_core::Result<usize> {
    Ok(Rows::pack(&cells.mixed()?.view().into())?.map_or(0, |rows| rows.distinct(limit)))
}

fn try_out(
    runner: &Runner,
    cells: &Prepared<f64>,
    k: usize,
    gamma: Option<f64>,
) -> cluster_threeway::Result<Candidate> {
    let columns = &runner.setup.columns;
    let mahalanobis = runner.learn_metric(cells, k, None)?;
    let seen = seen_by(runner.method, columns, mahalanobis.as_ref(), cells)?;
    let partition = runner.scout(&seen, k)?.partition;
    let labels = partition.labels();
    let scored = if mahalanobis.is_some() { seen.clone() } else { columns.weigh(cells) };
    let [silhouette, calinski_harabasz, davies_bouldin] = scored.score(gamma, |points| {
        let scores = [metrics::silhouette, metrics::calinski_harabasz, metrics::davies_bouldin];
        scores.map(|score| score(points, labels).ok().filter(|score| score.is_finite()))
    })?;
    let refit = |half: &Prepared<f64>| Ok(runner.scout(half, k)?.model);
    let each = stability::of_labels(&seen, labels, k, runner.setup.options.seed, refit)?;
    let stability = each.map(|each| stability::mean(&each));
    Ok(Candidate { k, silhouette, calinski_harabasz, davies_bouldin, stability })
}
