//! Scoring labels, whether a fit has just made them or the table holds them.

use cluster_core::{Error::Overflow, Float, mixed::Points};
use cluster_metrics::{self as metrics, Contingency};
use cluster_table::{Levels, RoleKind, Table};
use ndarray::{Array2, Axis, CowArray, Ix2};
use serde::Serialize;

use crate::{
    ColumnSummary, Error, Notice, Precision, Result, ScoreOptions, Scores, Scoring,
    features::{Features, draw},
    model::Columns,
    prepared::Prepared,
    text::count,
};

/// `fast` scoring takes the silhouette of at most this many rows.
pub(crate) const SILHOUETTE_ROWS: usize = 20_000;

/// The scores of labels that a table already holds.
#[derive(Debug, Clone, Serialize)]
pub struct ScoreReport {
    /// The table's rows.
    pub rows: usize,
    /// Every column and its role.
    pub columns: Vec<ColumnSummary>,
    /// The scores.
    pub scores: Scores,
    /// What the user should know.
    pub warnings: Vec<Notice>,
}

/// Scores the column that `options.roles.labels` names. The columns that a fit adds are left out of
/// the features, and its `region` column gives the three-way scores.
pub fn score(table: &Table, options: &ScoreOptions) -> Result<ScoreReport> {
    let features = Features::new(table, &options.roles, &options.shaping)?;
    let unnamed = || Error::Usage("name the column of labels with --labels".into());
    let column = features.column(RoleKind::Labels).ok_or_else(unnamed)?;
    let codes = table.levels(column).codes;
    let labels: Vec<usize> = codes.iter().map(|&code| code as usize).collect();
    let mut scorer = Scorer::new(&features, &labels, |row| codes[row] != Levels::MISSING);
    if scorer.rows.is_empty() {
        return Err(Error::data(table, "no row has both a label and a weight; check --labels"));
    }
    if options.gamma.is_some() && features.categorical.is_empty() {
        return Err(Error::Usage(
            "--gamma applies only where a feature is categorical; drop it".into(),
        ));
    }
    let mut warnings = features.notices();
    if table.missing(column) > 0 {
        let message = format!("left out {} with no label", count(table.missing(column), "row"));
        warnings.push(Notice::new("unlabelled-rows", message));
    }
    if options.scores != Scoring::None && features.require_any().is_ok() {
        let columns = Columns::learn(&features, options.scale, Precision::F64)?;
        warnings.extend(features.outlier_notices(&columns));
        let rows = columns.prepare::<f64>(&features, None)?;
        let gamma = rows.gamma(options.gamma).map_err(|error| features.explain(error))?;
        scorer.internal(&columns.weigh(&rows), gamma, None, options.scores, options.seed)?;
    } else if features.column(RoleKind::Truth).is_none() {
        return Err(Error::Usage(
            "there is nothing to score against; add --truth, or allow features".into(),
        ));
    }
    scorer.external(true);
    if let Some(core) = core_flags(table, column) {
        scorer.regions(&core);
    }
    let (scores, notices) = scorer.finish();
    warnings.extend(notices);
    Ok(ScoreReport { rows: table.rows(), columns: features.summaries(), scores, warnings })
}

/// Which rows are core, if a fit wrote these labels and its `region` column is in its place.
fn core_flags(table: &Table, labels: usize) -> Option<Vec<bool>> {
    let region = labels + 2;
    let is_named = |column: usize, name| {
        table.names().get(column).is_some_and(|own| cluster_table::is_added_name(own, name))
    };
    let Levels { names, codes } = (is_named(labels, "cluster") && is_named(region, "region"))
        .then(|| table.levels(region))?;
    let core = names.iter().position(|name| name == "core")?;
    Some(codes.into_iter().map(|code| code as usize == core).collect())
}

/// Collects scores. Every row that has a label and a weight above 0 counts once.
pub(crate) struct Scorer<'a> {
    features: &'a Features<'a>,
    rows: Vec<usize>,
    /// The labels of all rows.
    labels: &'a [usize],
    /// The classes of all rows, and those of `rows` that have one.
    truth: Option<(Vec<u32>, Vec<usize>)>,
    scores: Scores,
    notices: Vec<Notice>,
}

fn pick<X: Copy>(values: &[X], rows: &[usize]) -> Vec<X> {
    rows.iter().map(|&row| values[row]).collect()
}

/// `rows` are distinct and in order, so as many as there are rows means all of them.
fn of_rows<'a, X: Clone>(matrix: &'a Array2<X>, rows: &[usize]) -> CowArray<'a, X, Ix2> {
    if rows.len() == matrix.nrows() {
        matrix.view().into()
    } else {
        matrix.select(Axis(0), rows).into()
    }
}

impl<'a> Scorer<'a> {
    pub(crate) fn new(
        features: &'a Features,
        labels: &'a [usize],
        has_label: impl Fn(usize) -> bool,
    ) -> Self {
        let rows: Vec<usize> =
            (0..labels.len()).filter(|&row| has_label(row) && features.weight(row) > 0.0).collect();
        let mut notices = Vec::new();
        let truth = features.column(RoleKind::Truth).map(|column| {
            let codes = features.table.levels(column).codes;
            let known: Vec<usize> =
                rows.iter().copied().filter(|&row| codes[row] != Levels::MISSING).collect();
            if known.len() < rows.len() {
                let unknown = count(rows.len() - known.len(), "row");
                notices.push(Notice::new(
                    "missing-truth",
                    format!("the external scores leave out {unknown} with no class"),
                ));
            }
            (codes, known)
        });
        Self { features, rows, labels, truth, scores: Scores::default(), notices }
    }

    /// Records a score, or `null` and the reason.
    pub(crate) fn record(&mut self, name: &'static str, score: metrics::Result<f64>) {
        let reason = match &score {
            Ok(value) if value.is_finite() => None,
            Ok(_) => Some(format!("{name} is infinite: every row lies on its centre")),
            Err(error @ metrics::Error::Undefined { .. }) => Some(error.to_string()),
            Err(error) => Some(format!("{name} was not computed: {error}")),
        };
        self.scores.0.push((name, score.ok().filter(|value| value.is_finite())));
        let notice = reason.map(|reason| Notice::new("undefined-score", reason));
        self.notices.extend(notice.filter(|notice| !self.notices.contains(notice)));
    }

    /// With `gamma` the categories count too, and with `memberships` there is the fuzzy silhouette.
    pub(crate) fn internal<T: Float>(
        &mut self,
        x: &Prepared<T>,
        gamma: Option<f64>,
        memberships: Option<&Array2<f64>>,
        scoring: Scoring,
        seed: u64,
    ) -> Result<()> {
        if scoring == Scoring::None {
            return Ok(());
        }
        let mut sample = self.rows.clone();
        if scoring == Scoring::Fast && sample.len() > SILHOUETTE_ROWS {
            sample = draw(sample, SILHOUETTE_ROWS, seed);
            let message =
                "the silhouette comes from a sample of 20,000 rows; --scores exact uses all";
            self.notices.push(Notice::new("sampled-silhouette", message));
        }
        let silhouettes = self.on_points(x, gamma, &sample, |points, labels| {
            metrics::silhouette_samples(points, labels)
        })?;
        if let Err(metrics::Error::Data(error @ cluster_core::Error::Setting { .. })) = silhouettes
        {
            return Err(self.features.explain(error));
        }
        if let Err(metrics::Error::Data(Overflow { row, column })) = silhouettes {
            return Err(self.features.explain(Overflow { row: sample[row], column }));
        }
        let each = || silhouettes.as_ref().map_err(Clone::clone);
        self.record("silhouette", each().map(|each| each.iter().sum::<f64>() / each.len() as f64));
        let (davies_bouldin, calinski_harabasz) =
            self.on_points(x, gamma, &self.rows, |points, labels| {
                (
                    metrics::davies_bouldin(points, labels),
                    metrics::calinski_harabasz(points, labels),
                )
            })?;
        self.record("davies_bouldin", davies_bouldin);
        self.record("calinski_harabasz", calinski_harabasz);
        if let Some(memberships) = memberships {
            let weigh = |each: &Vec<f64>| {
                metrics::weigh_silhouettes(each, of_rows(memberships, &sample).view())
            };
            self.record("fuzzy_silhouette", each().and_then(weigh));
        }
        Ok(())
    }

    fn on_points<T: Float, R>(
        &self,
        x: &Prepared<T>,
        gamma: Option<f64>,
        rows: &[usize],
        score: impl Fn(Points<T>, &[usize]) -> R,
    ) -> Result<R> {
        let (some, labels) =
            ((rows.len() < x.rows()).then(|| x.select(rows)), pick(self.labels, rows));
        let scored = some.as_ref().unwrap_or(x).score(gamma, |points| score(points, &labels));
        scored.map_err(|error| self.features.explain_among(error, Some(rows)))
    }

    /// Xie-Beni is left out where there are categories, since it is defined on numbers.
    pub(crate) fn fuzzy<T: Float>(
        &mut self,
        x: &Array2<T>,
        memberships: &Array2<f64>,
        centers: &Array2<f64>,
        fuzziness: f64,
    ) {
        let (x, memberships) = (of_rows(x, &self.rows), of_rows(memberships, &self.rows));
        if self.features.categorical.is_empty() {
            self.record(
                "xie_beni",
                metrics::xie_beni(x.view(), memberships.view(), centers.view(), fuzziness),
            );
        }
        self.record("partition_coefficient", metrics::partition_coefficient(memberships.view()));
        self.record("partition_entropy", metrics::partition_entropy(memberships.view()));
    }

    /// The scores against the truth, if there is one; with `every`, the less common ones too.
    pub(crate) fn external(&mut self, every: bool) {
        let Some((truth, known)) = &self.truth else { return };
        let table = Contingency::new(&pick(truth, known), &pick(self.labels, known));
        type Score = fn(&Contingency) -> metrics::Result<f64>;
        let usual: [(_, Score); 8] = [
            ("accuracy", Contingency::accuracy),
            ("misclassified", |table| Ok(table.misclassified()? as f64)),
            ("rand", |table| Ok(table.rand())),
            ("ari", |table| Ok(table.adjusted_rand())),
            ("homogeneity", |table| Ok(table.homogeneity())),
            ("completeness", |table| Ok(table.completeness())),
            ("v_measure", |table| Ok(table.v_measure())),
            ("nmi", |table| Ok(table.normalized_mutual_information())),
        ];
        let others: [(_, Score); 3] = [
            ("ami", Contingency::adjusted_mutual_information),
            ("fowlkes_mallows", |table| Ok(table.fowlkes_mallows())),
            ("purity", |table| Ok(table.purity())),
        ];
        for (name, score) in usual.into_iter().chain(others.into_iter().filter(|_| every)) {
            self.record(name, table.as_ref().map_err(Clone::clone).and_then(score));
        }
    }

    pub(crate) fn regions(&mut self, core: &[bool]) {
        self.record("core_share", metrics::core_share(&pick(core, &self.rows)));
        if let Some((truth, known)) = &self.truth {
            let score = metrics::core_accuracy(
                &pick(truth, known),
                &pick(self.labels, known),
                &pick(core, known),
            );
            self.record("core_accuracy", score);
        }
    }

    /// The accuracy of k-means on as many of its surest rows as the core holds: the fair yardstick.
    pub(crate) fn rival_at_core_share(&mut self, labels: &[usize], margins: &[f64], core: &[bool]) {
        let Some((truth, known)) = &self.truth else { return };
        let (labels, confidence) = (pick(labels, known), pick(margins, known));
        let score = metrics::core_share(&pick(core, known)).and_then(|share| {
            metrics::accuracy_of_surest(&pick(truth, known), &labels, &confidence, share)
        });
        self.record("kmeans_accuracy_at_core_share", score);
    }

    pub(crate) fn finish(self) -> (Scores, Vec<Notice>) {
        (self.scores, self.notices)
    }
}
