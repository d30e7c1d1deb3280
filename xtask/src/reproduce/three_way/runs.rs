//! One run of k-means and of the ensembles on one set.

use anyhow::Result;
use cluster_core::{Partition, Scaling, Warning};
use cluster_kmeans::{KMeans, Start};
use cluster_metrics::{
    Error, Matching, accuracy, core_accuracy, core_share, davies_bouldin, silhouette,
};
use cluster_threeway::ThreeWay;
use ndarray::Axis;

use crate::{
    datasets::Set,
    reproduce::{
        prepare::{Scaled, mean_filled, random_rows},
        sample::Sample,
    },
};

/// The paper's scores, and whether a lower one is better.
pub(super) const MEASURES: [(&str, bool); 3] = [("ACC", false), ("DBI", true), ("AS", false)];
pub(super) type Scores = [f64; MEASURES.len()];

/// A set, scaled for each preset.
pub(super) struct Bench<'a> {
    pub(super) set: &'a Set,
    filled: ndarray::Array2<f64>,
    pub(super) unit: Scaled,
    auto: Scaled,
}

pub(super) struct Regions {
    pub(super) core: Scores,
    pub(super) all: Scores,
    pub(super) share: f64,
}

pub(super) struct Run {
    pub(super) kmeans: Scores,
    /// k-means on as many of its surest rows as the paper's core has.
    pub(super) surest: Scores,
    pub(super) paper: Regions,
    pub(super) default: Regions,
    /// The accuracy of the core under optimal matching.
    pub(super) optimal_core: f64,
    /// Accuracies on all rows.
    pub(super) paper_from_one_start: f64,
    pub(super) default_from_one_start: f64,
    pub(super) kmeans_of_ten: f64,
    /// The share of rows in more than one boundary.
    pub(super) shared_rows: f64,
    pub(super) empty_cores: usize,
    /// Whether the vote alone left some core empty.
    pub(super) needed_repair: bool,
}

pub(super) struct Results<'a> {
    pub(super) bench: &'a Bench<'a>,
    pub(super) runs: Vec<Run>,
}

impl Results<'_> {
    pub(super) fn name(&self) -> &str {
        &self.bench.set.name
    }

    pub(super) fn sample(&self, measure: impl Fn(&Run) -> f64) -> Sample {
        Sample::of(&self.runs, measure)
    }
}

impl<'a> Bench<'a> {
    pub(super) fn new(set: &'a Set) -> Result<Self> {
        let filled = mean_filled(&set.numbers)?;
        let (unit, auto) =
            (Scaled::new(&filled, Scaling::MinMax)?, Scaled::new(&filled, Scaling::Auto)?);
        Ok(Self { set, filled, unit, auto })
    }

    pub(super) fn run(&self, seed: u64) -> Result<Run> {
        let (k, truth, x) = (self.set.k, &self.set.truth, &self.unit.x);
        let rows = random_rows(self.filled.view(), k, seed)?;
        let start = |scaled: &Scaled| scaled.scaler.transform(rows.view()).map(Start::Given);
        let (paper, default) = (ThreeWay::paper(k).seed(seed), ThreeWay::new(k).seed(seed));
        let (kmeans, ensemble) =
            (KMeans::paper(k).start(start(&self.unit)?).fit(x)?, paper.fit(x)?);
        let optimal = paper.clone().matching(Matching::Optimal).fit(x)?.partition;

        let margins = kmeans.model.margins(x.view())?;
        let mut surest: Vec<usize> = (0..x.nrows()).collect();
        surest.sort_by(|&a, &b| margins[b].total_cmp(&margins[a]));
        surest.truncate(ensemble.partition.core_sizes().iter().sum());

        let on_all_rows = |partition: Partition| accuracy(truth, partition.labels());
        let shared = (0..x.nrows()).filter(|&row| !ensemble.partition.also(row).is_empty());
        let is_repair = |warning: &Warning| {
            matches!(warning, Warning::WeakCores(_) | Warning::RepairedClusters(_))
        };
        Ok(Run {
            kmeans: self.score(&kmeans.partition, 0..x.nrows())?,
            surest: self.score(&kmeans.partition, surest)?,
            paper: self.regions(&ensemble.partition)?,
            default: self.regions(&default.fit(&self.auto.x)?.partition)?,
            optimal_core: core_accuracy(truth, optimal.labels(), optimal.core())?,
            paper_from_one_start: on_all_rows(paper.start(start(&self.unit)?).fit(x)?.partition)?,
            default_from_one_start: on_all_rows(
                default.start(start(&self.auto)?).fit(&self.auto.x)?.partition,
            )?,
            kmeans_of_ten: on_all_rows(KMeans::paper(k).n_init(10).seed(seed).fit(x)?.partition)?,
            shared_rows: shared.count() as f64 / x.nrows() as f64,
            empty_cores: ensemble
                .partition
                .core_sizes()
                .into_iter()
                .filter(|&size| size == 0)
                .count(),
            needed_repair: ensemble.report.warnings.iter().any(is_repair),
        })
    }

    fn regions(&self, partition: &Partition) -> Result<Regions> {
        let (rows, core) = (0..partition.labels().len(), partition.core());
        Ok(Regions {
            core: self.score(partition, rows.clone().filter(|&row| core[row]))?,
            all: self.score(partition, rows)?,
            share: core_share(core)?,
        })
    }

    /// The scores of these rows alone. One that is undefined is `NaN`.
    fn score(
        &self,
        partition: &Partition,
        rows: impl IntoIterator<Item = usize>,
    ) -> Result<Scores> {
        let rows: Vec<usize> = rows.into_iter().collect();
        let (truth, labels): (Vec<usize>, Vec<usize>) =
            rows.iter().map(|&row| (self.set.truth[row], partition.labels()[row])).unzip();
        let x = self.unit.x.select(Axis(0), &rows);
        let or_nan = |score| match score {
            Err(Error::Undefined { .. }) => Ok(f64::NAN),
            score => score,
        };
        Ok([
            accuracy(&truth, &labels)?,
            or_nan(davies_bouldin(x.view(), &labels))?,
            or_nan(silhouette(x.view(), &labels))?,
        ])
    }
}
