//! Every method that suits a table, side by side.

use std::time::Instant;

use cluster_metrics::Contingency;
use cluster_table::Table;
use serde::Serialize;

use crate::{
    Choice, ColumnSummary, FitOptions, Method, Notice, Result, Scores,
    choose::{self, Decision},
    features::Features,
    fit::{Learning, describe},
    setup::Setup,
    stability, structure,
};

/// The methods' results on one table, with the same k, seed and scaling.
#[derive(Debug, Clone, Serialize)]
pub struct Comparison {
    /// The number of clusters.
    pub k: usize,
    /// The table's rows.
    pub rows: usize,
    /// Every column and its role.
    pub columns: Vec<ColumnSummary>,
    /// The evidence for k, if it was chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<Choice>,
    /// The method that `fit` would pick comes first.
    pub methods: Vec<Contender>,
    /// What holds for every method.
    pub warnings: Vec<Notice>,
    /// What messages call the table.
    #[serde(skip)]
    pub file: String,
}

impl Comparison {
    /// The warnings that hold for every method, and then each method's own under its name.
    pub fn all_warnings(&self) -> Vec<Notice> {
        let own = self
            .methods
            .iter()
            .flat_map(|own| own.warnings.iter().map(|notice| notice.about(own.method)));
        self.warnings.iter().cloned().chain(own).collect()
    }
}

/// One method's result.
#[derive(Debug, Clone, Serialize)]
pub struct Contender {
    /// The method.
    pub method: Method,
    /// The rows in each cluster.
    pub sizes: Vec<usize>,
    /// Its scores, as `fit` gives them.
    pub scores: Scores,
    /// The mean of its clusters' [stability](crate::Profile::stability).
    pub stability: Option<f64>,
    /// The adjusted Rand index of its labels with the first method's.
    pub agreement: Option<f64>,
    /// The time that its fit took, without scoring.
    pub seconds: f64,
    /// What holds for this method and not for all.
    pub warnings: Vec<Notice>,
}

/// Fits every method that takes the table. `options.method` is not used, and k is settled once.
pub fn compare(table: &Table, options: &FitOptions) -> Result<Comparison> {
    let options = FitOptions { method: None, ..options.clone() };
    let features = Features::new(table, &options.roles, &options.shaping)?;
    let usual = Setup::new(features.clone(), &options)?;
    let mut decision = choose::decide(&usual)?;
    let (k, choice) = (decision.k, decision.choice.take());
    if choice.is_none() && k > 1 {
        decision.has_structure = structure::is_present(&usual, k)?;
    }
    let mut methods = match usual.method.takes_categories() {
        true => vec![Method::Wfkp, Method::Fkp, Method::Kprototypes],
        false => vec![Method::ThreeWay, Method::Kmeans, Method::Fcm, Method::DiWifcm],
    };
    methods.extend(
        (!usual.method.takes_categories() && features.has_intervals()).then_some(Method::Ifcm),
    );
    methods.retain(|method| method.check(&options).is_ok());

    let stage = options.watcher.stage("comparing methods", Some(methods.len()))?;
    let counted = features.sample(usize::MAX, 0);
    let (mut contenders, mut first_labels) = (Vec::new(), None);
    for method in methods {
        let (began, own) = (
            Instant::now(),
            FitOptions { method: Some(method), watcher: stage.inner(), ..options.clone() },
        );
        let (summary, part, _) = describe(
            &Setup::new(features.clone(), &own)?,
            Decision::clone(&decision),
            began,
            Learning::ToDo,
        )?;
        let labels: Vec<usize> = counted.iter().map(|&row| part.partition.labels()[row]).collect();
        let first = first_labels.get_or_insert_with(|| labels.clone());
        let each: Vec<Option<f64>> =
            summary.profiles.iter().map(|profile| profile.stability).collect();
        contenders.push(Contender {
            method,
            sizes: summary.sizes,
            scores: summary.scores,
            stability: Some(stability::mean(&each)).filter(|mean| mean.is_finite()),
            agreement: Contingency::new(first, &labels).ok().map(|table| table.adjusted_rand()),
            seconds: summary.seconds.fit,
            warnings: summary.warnings,
        });
        stage.advance(1)?;
    }
    let mut warnings = contenders[0].warnings.clone();
    warnings
        .retain(|notice| contenders.iter().all(|contender| contender.warnings.contains(notice)));
    contenders
        .iter_mut()
        .for_each(|contender| contender.warnings.retain(|notice| !warnings.contains(notice)));
    let (columns, file) = (features.summaries(), table.source_name().into());
    Ok(Comparison { k, rows: table.rows(), columns, choice, methods: contenders, warnings, file })
}
