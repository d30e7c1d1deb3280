//! The course of `fit`: choose, scale, run, score and name.

use std::time::Instant;

use cluster_core::{Fitted, Float, Mahalanobis, Partition, Report, Scaler, Warning};
use cluster_kmeans::KMeans;
use cluster_table::{Destination, RoleKind, Table};
use ndarray::Array2;

use crate::{
    Assignments, Distance, Error, FitOptions, Method, Model, Notice, Precision, Result, Scores,
    Scoring, Seconds, Summary,
    centers::{self, Centers},
    features::Features,
    method::kmeans,
    score::Scorer,
    text::count,
};

/// A clustered table.
pub struct Clustering<'a> {
    /// The clusters, the scores and the warnings.
    pub summary: Summary,
    /// The result for each row.
    pub rows: Assignments<'a>,
    /// What was learned. It assigns the rows of other tables.
    pub model: Model,
}

impl Clustering<'_> {
    /// As [`Assignments::write`], and adds its warnings to the summary.
    pub fn write(&mut self, to: &Destination) -> Result<()> {
        self.summary.warnings.extend(self.rows.write(to)?);
        Ok(())
    }
}

/// Clusters a table.
pub fn fit<'a>(table: &'a Table, options: &FitOptions) -> Result<Clustering<'a>> {
    match options.precision {
        Precision::F32 => fit_in::<f32>(table, options),
        Precision::F64 => fit_in::<f64>(table, options),
    }
}

fn fit_in<'a, T: Float>(table: &'a Table, options: &FitOptions) -> Result<Clustering<'a>> {
    let began = Instant::now();
    let k = cluster_count(options)?;
    let mut features = Features::new(table, &options.roles)?;
    let (method, why) = Method::choose(options, &features)?;
    if method == Method::Ifcm {
        features.pair_intervals()?;
    }
    let explain = |error| features.explain(error);
    let scaling = method.scaling(options);
    let (x, scaler) = features.scaled::<T>(scaling)?;
    let mut start =
        options.init.as_ref().map(|init| centers::starts(init, &features, &scaler)).transpose()?;

    let learns_metric = options.distance == Distance::Mahalanobis;
    let metric =
        learns_metric.then(|| kmeans(k, start.clone(), options).learn_metric(features.input(&x)));
    let metric: Option<Mahalanobis> = metric.transpose().map_err(explain)?;
    let mut whitened = None;
    if let Some(metric) = &metric {
        whitened = Some(metric.whiten(x.view()).map_err(explain)?);
        start = start.map(|start| metric.whiten(start.view())).transpose().map_err(explain)?;
    }
    let seen = whitened.as_ref().unwrap_or(&x);
    let Fitted { model: learned, partition, report } =
        method.run(&features, seen, k, start, options)?;
    let scores_memberships = learned.fuzziness().is_some() && options.scores != Scoring::None;
    let memberships = (options.memberships || scores_memberships)
        .then(|| learned.memberships(&features, seen, &partition))
        .transpose()?;
    let (numeric, categorical) = features.names();
    let model = Model {
        numeric,
        categorical,
        scaler: scaler.clone(),
        metric,
        precision: options.precision,
        learned,
    };
    let scaled = model.centers().map_err(explain)?;
    let fitted = Instant::now();

    let fuzzy = memberships.as_ref().zip(model.learned.fuzziness()).filter(|_| scores_memberships);
    let prototypes = model.learned.prototypes();
    let gamma = prototypes.map(|model| model.gamma());
    let mut scorer = Scorer::new(&features, partition.labels(), |_| true);
    scorer.internal(
        &x,
        gamma,
        fuzzy.map(|(memberships, _)| memberships),
        options.scores,
        options.seed,
    )?;
    if let Some((memberships, fuzziness)) = fuzzy {
        scorer.fuzzy(&x, memberships, &scaled, fuzziness);
    }
    let (scores, score_notices) =
        score_against_truth(scorer, &features, &x, &partition, method, options.seed)?;

    let (mut sizes, mut core_sizes) = (vec![0; k], vec![0; k]);
    for row in (0..table.rows()).filter(|&row| !features.is_empty(row)) {
        sizes[partition.labels()[row]] += 1;
        core_sizes[partition.labels()[row]] += usize::from(partition.core()[row]);
    }
    let mut columns = features.summaries();
    for (column, &weight) in
        features.columns().zip(prototypes.map_or(&[][..], |model| model.weights()))
    {
        columns[column].weight = Some(weight);
    }
    let centers = Centers { features: &features, scaled: &scaled, prototypes };
    let summary = Summary {
        file: table.source_name().into(),
        method,
        why,
        preset: options.preset,
        scale: scaling,
        distance: options.distance,
        k,
        rows: table.rows(),
        seed: options.seed,
        columns,
        centers: centers.named(&scaler, &partition),
        telling_columns: centers.telling_columns(&sizes),
        warnings: [notices(&features, &scaler, &report), score_notices].concat(),
        sizes,
        core_sizes,
        objective: report.objective,
        iterations: report.iterations,
        converged: report.converged,
        history: report.history,
        fuzziness: model.learned.fuzziness(),
        gamma,
        scores,
        seconds: Seconds {
            read: 0.0,
            fit: (fitted - began).as_secs_f64(),
            score: fitted.elapsed().as_secs_f64(),
        },
    };
    let memberships = memberships.filter(|_| options.memberships);
    let rows = Assignments { features, scaler, partition, memberships, unseen: Vec::new() };
    Ok(Clustering { summary, rows, model })
}

fn cluster_count(options: &FitOptions) -> Result<usize> {
    match (options.k, &options.init) {
        (None, None) => Err(Error::Usage("say how many clusters to form, as in -k 3".into())),
        (Some(k), Some(init)) if k != init.rows() => {
            let centers = count(init.rows(), "start centre");
            Err(Error::data(
                init,
                format_args!("there are {centers} but -k is {k}; make them agree"),
            ))
        }
        (Some(k), _) => Ok(k),
        (None, Some(init)) => Ok(init.rows()),
    }
}

/// Adds the external and three-way scores, and for three-way clustering its k-means yardstick.
fn score_against_truth<T: Float>(
    mut scorer: Scorer,
    features: &Features,
    x: &Array2<T>,
    partition: &Partition,
    method: Method,
    seed: u64,
) -> Result<(Scores, Vec<Notice>)> {
    scorer.external(false);
    scorer.regions(partition.core());
    if method == Method::ThreeWay && features.column(RoleKind::Truth).is_some() {
        let explain = |error| features.explain(error);
        let kmeans =
            KMeans::new(partition.k()).seed(seed).fit(features.input(x)).map_err(explain)?;
        let margins = kmeans.model.margins(x.view()).map_err(explain)?;
        scorer.rival_at_core_share(kmeans.partition.labels(), &margins, partition.core());
    }
    Ok(scorer.finish())
}

/// The warnings of reading, scaling and fitting, in the user's terms.
fn notices(features: &Features, scaler: &Scaler, report: &Report) -> Vec<Notice> {
    let mut notices = [features.notices(), features.outlier_notices(scaler)].concat();
    let empty = (0..features.table.rows()).filter(|&row| features.is_empty(row)).count();
    if empty > 0 {
        let message =
            format!("{} had no value in any feature, and got no cluster", count(empty, "row"));
        notices.push(Notice::new("empty-rows", message));
    }
    for warning in &report.warnings {
        let message = match warning {
            Warning::EmptyRows(_) => continue,
            Warning::SingleColumn(index) => format!(
                "the clusters only restate column {:?}; --ignore it to see what the others show",
                features.name(*index)
            ),
            Warning::NotConverged { .. } => format!("{warning} with --max-iter"),
            _ => warning.to_string(),
        };
        notices.push(Notice::new(warning.code(), message));
    }
    notices
}
