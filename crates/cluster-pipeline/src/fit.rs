//! The course of `fit`: choose, scale, run, score and explain.

use std::time::Instant;

use cluster_core::{Fitted, Float, Report};
use cluster_kmeans::KMeans;
use cluster_table::{Destination, RoleKind, Table};

use crate::{
    Assignments, FitOptions, Method, Model, Notice, Precision, Result, Scores, Scoring, Seconds,
    Summary,
    choose::{self, Decision},
    doubts,
    features::Features,
    grades::{grades, ranking},
    method::Runner,
    model::{Fit, seen_by},
    prepared::Prepared,
    profile,
    rows::{Part, flags},
    score::Scorer,
    setup::Setup,
    stability, structure,
};

/// A clustered table.
#[derive(Debug, Clone)]
pub struct Clustering<S = Summary> {
    /// The clusters, the scores and the warnings.
    pub summary: S,
    /// The result for each row.
    pub rows: Assignments,
    /// What was learned. It assigns the rows of other tables.
    pub model: Model,
}

impl<S: AsMut<Vec<Notice>>> Clustering<S> {
    /// As [`Assignments::write`], and adds its warnings to the summary.
    pub fn write(&mut self, table: &Table, to: &Destination) -> Result<()> {
        self.summary.as_mut().extend(self.rows.write(table, to)?);
        Ok(())
    }
}

/// Clusters a table.
pub fn fit(table: &Table, options: &FitOptions) -> Result<Clustering> {
    let began = Instant::now();
    ranking(table, &options.rank)?;
    let setup = Setup::new(Features::new(table, &options.roles, &options.shaping)?, options)?;
    let decision = choose::decide(&setup)?;
    let (summary, part, fit) = describe(&setup, decision, began, Learning::ToDo)?;
    let model = Model::new(table, None, vec![fit], options);
    let mut rows = Assignments::new(&model, table.rows(), options.memberships);
    rows.add(part, None);
    Ok(Clustering { summary, rows, model })
}

/// What the stages that see every row in the fit's own precision have found.
struct Outcome {
    fit: Fit,
    part: Part,
    report: Report,
    fitted_at: Instant,
    scores: Scores,
    notices: Vec<Notice>,
}

/// Whether the method has yet to run on the setup's rows, or has run on a stream that they are part of.
pub(crate) enum Learning {
    ToDo,
    Done(Box<Fit>, Report),
}

/// The summary of a fit, the result for each row, and the model.
pub(crate) fn describe(
    setup: &Setup,
    decision: Decision,
    began: Instant,
    learning: Learning,
) -> Result<(Summary, Part, Fit)> {
    let (Setup { features, options, method, .. }, k) = (setup, decision.k);
    let Outcome { mut fit, mut part, report, fitted_at, scores, notices } = match options.precision
    {
        Precision::F32 => run::<f32>(setup, k, learning)?,
        Precision::F64 => run::<f64>(setup, k, learning)?,
    };
    fit.grades = grades(features, &options.rank, &part.partition)?;
    part.grades = fit.grades.clone();

    let is_checked = options.scores != Scoring::None;
    let stability =
        is_checked.then(|| stability::of_fit(setup, &part.partition)).transpose()?.flatten();
    let has_structure = match decision.has_structure {
        None if is_checked && k > 1 => structure::is_present(setup, k)?,
        known => known,
    };
    let explain = |error| features.explain(error);
    let profile::Portrayal { profiles, sizes, core_sizes, centers, explained } =
        profile::portray(features, &fit, &part.partition, stability).map_err(explain)?;
    let warnings = [
        doubts::of_columns(setup),
        decision.notices,
        Vec::from_iter((has_structure == Some(false)).then(structure::notice)),
        doubts::of_fit(setup, &fit, &part.partition, &sizes, &report)?,
        notices,
    ];
    let mut columns = features.summaries();
    for (column, weight) in features.columns().zip(fit.feature_weights()) {
        columns[column].weight = Some(weight);
    }
    explained.iter().for_each(|&(column, share)| columns[column].explained = Some(share));
    let telling_columns =
        explained.iter().map(|&(column, _)| columns[column].name.clone()).collect();
    let summary = Summary {
        file: features.table.source_name().into(),
        method: *method,
        why: setup.why,
        preset: options.preset,
        scale: setup.scaling,
        distance: options.distance,
        k,
        rows: features.table.rows(),
        seed: options.seed,
        columns,
        sizes,
        core_sizes,
        centers,
        telling_columns,
        profiles,
        choice: decision.choice,
        objective: report.objective,
        iterations: report.iterations,
        converged: report.converged,
        history: report.history,
        fuzziness: fit.fitted.fuzziness(),
        gamma: fit.fitted.prototypes().map(|model| model.gamma()),
        scores,
        warnings: warnings.concat(),
        seconds: Seconds {
            read: 0.0,
            fit: (fitted_at - began).as_secs_f64(),
            score: fitted_at.elapsed().as_secs_f64(),
        },
    };
    Ok((summary, part, fit))
}

fn run<T: Float>(setup: &Setup, k: usize, learning: Learning) -> Result<Outcome> {
    let (Setup { features, options, columns, .. }, rows) = (setup, setup.prepare::<T>()?);
    let (fit, mut part, report) = match learning {
        Learning::ToDo => learn(setup, &rows, k)?,
        Learning::Done(fit, report) => {
            let part = fit.assign(features, needs_memberships(&fit, options))?;
            (*fit, part, report)
        }
    };
    let fitted_at = Instant::now();
    options.watcher.stage("scoring", None)?;
    let (scores, notices) = score(setup, &columns.weigh(&rows), &fit, &part)?;
    part.memberships = part.memberships.filter(|_| options.memberships);
    Ok(Outcome { fit, part, report, fitted_at, scores, notices })
}

fn needs_memberships(fit: &Fit, options: &FitOptions) -> bool {
    options.memberships || fit.fitted.fuzziness().is_some() && options.scores != Scoring::None
}

fn learn<T: Float>(setup: &Setup, rows: &Prepared<T>, k: usize) -> Result<(Fit, Part, Report)> {
    let (Setup { features, options, method, columns, .. }, start) = (setup, setup.start()?);
    let runner = Runner { setup, method: *method, stage: options.watcher.stage("fitting", None)? };
    let learn = || {
        let mahalanobis = runner.learn_metric(rows, k, start.as_ref())?;
        let seen = seen_by(*method, columns, mahalanobis.as_ref(), rows)?;
        let start =
            start.as_ref().map(|start| seen_by(*method, columns, mahalanobis.as_ref(), start));
        let Fitted { model, partition, report } =
            runner.run(&seen, k, start.transpose()?.as_deref())?;
        let fit = Fit::new(setup, k, mahalanobis, model)?;
        let memberships =
            needs_memberships(&fit, options).then(|| fit.fitted.memberships(&seen, &partition));
        let (flags, memberships) = (flags(features, &fit), memberships.transpose()?);
        Ok::<_, cluster_threeway::Error>((
            fit,
            Part { partition, flags, memberships, grades: Vec::new() },
            report,
        ))
    };
    learn().map_err(|error| features.explain(error))
}

/// Every score that applies, and for three-way clustering its k-means yardstick.
fn score<T: Float>(
    setup: &Setup,
    rows: &Prepared<T>,
    fit: &Fit,
    part: &Part,
) -> Result<(Scores, Vec<Notice>)> {
    let (Setup { features, options, .. }, partition) = (setup, &part.partition);
    let explain = |error| features.explain(error);
    let fuzzy = part
        .memberships
        .as_ref()
        .zip(fit.fitted.fuzziness())
        .filter(|_| options.scores != Scoring::None);
    let gamma = fit.fitted.prototypes().map(|model| model.gamma());
    let mut scorer = Scorer::new(features, partition.labels(), |_| true);
    scorer.internal(
        rows,
        gamma,
        fuzzy.map(|(memberships, _)| memberships),
        options.scores,
        options.seed,
    )?;
    if let Some((memberships, fuzziness)) = fuzzy {
        let centers = fit.centers().map_err(explain)? * fit.columns.roots();
        scorer.fuzzy(&rows.numbers, memberships, &centers, fuzziness);
    }
    scorer.external(false);
    scorer.regions(partition.core());
    if fit.method == Method::ThreeWay && features.column(RoleKind::Truth).is_some() {
        let kmeans = KMeans::new(fit.k).seed(options.seed).fit(rows.input()).map_err(explain)?;
        let margins = kmeans.model.margins(rows.numbers.view()).map_err(explain)?;
        scorer.rival_at_core_share(kmeans.partition.labels(), &margins, partition.core());
    }
    Ok(scorer.finish())
}
