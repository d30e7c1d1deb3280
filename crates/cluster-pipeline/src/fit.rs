//! The course of `fit`: choose, scale, run, score and name.

use std::time::Instant;

use cluster_core::{Float, Scaler, Warning};
use cluster_kmeans::KMeans;
use cluster_table::{RoleKind, Table};
use ndarray::Array2;
use serde_json::{Map, Value};

use crate::{
    Clustering, Error, FitOptions, Method, Notice, Precision, Result, Scoring, Seconds, Summary,
    features::Features, method::Outcome, score::Scorer, text::count,
};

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
    let (method, why) = Method::choose(options.method, &features)?;
    method.check(options)?;
    if method == Method::Ifcm {
        features.pair_intervals()?;
    }
    let scaling = method.scaling(options);
    let (x, scaler) = features.scaled::<T>(scaling)?;
    let start =
        options.init.as_ref().map(|init| start_centers(init, &features, &scaler)).transpose()?;
    let outcome = method.run(&features, &x, k, start, options)?;
    let fitted = Instant::now();

    let Outcome { partition, report, .. } = &outcome;
    let mut scorer = Scorer::new(&features, partition.labels(), |_| true);
    let fuzzy = outcome.fuzziness.and(outcome.memberships.as_ref());
    scorer.internal(&x, fuzzy, options.scores, options.seed)?;
    if let Some((memberships, fuzziness)) =
        fuzzy.zip(outcome.fuzziness).filter(|_| options.scores != Scoring::None)
    {
        scorer.fuzzy(&x, memberships, &outcome.centers, fuzziness);
    }
    scorer.external(false);
    scorer.regions(partition.core());
    if method == Method::ThreeWay && features.column(RoleKind::Truth).is_some() {
        let explain = |error| features.explain(error);
        let kmeans = KMeans::new(k).seed(options.seed).fit(features.input(&x)).map_err(explain)?;
        let margins = kmeans.model.margins(x.view()).map_err(explain)?;
        scorer.rival_at_core_share(kmeans.partition.labels(), &margins, partition.core());
    }
    let (scores, score_notices) = scorer.finish();

    let (mut sizes, mut core_sizes, mut empty) = (vec![0; k], vec![0; k], 0);
    for (row, (&label, &core)) in partition.labels().iter().zip(partition.core()).enumerate() {
        if features.is_empty(row) {
            empty += 1;
        } else {
            sizes[label] += 1;
            core_sizes[label] += usize::from(core);
        }
    }
    let mut warnings = features.notices();
    warnings.extend(features.outlier_notices(&scaler));
    if empty > 0 {
        let message =
            format!("{} had no value in any feature, and got no cluster", count(empty, "row"));
        warnings.push(Notice::new("empty-rows", message));
    }
    let of_the_fit =
        report.warnings.iter().filter(|warning| !matches!(warning, Warning::EmptyRows(_)));
    warnings.extend(of_the_fit.map(|warning| Notice::new(warning.code(), warning)));
    warnings.extend(score_notices);

    let summary = Summary {
        file: table.source_name().into(),
        method,
        why,
        preset: options.preset,
        scale: scaling,
        k,
        rows: table.rows(),
        seed: options.seed,
        columns: features.summaries(),
        centers: named_centers(&features, &scaler, &outcome),
        telling_columns: telling_columns(&features, &outcome.centers, &sizes),
        sizes,
        core_sizes,
        objective: report.objective,
        iterations: report.iterations,
        converged: report.converged,
        history: report.history.clone(),
        fuzziness: outcome.fuzziness,
        scores,
        warnings,
        seconds: Seconds {
            read: 0.0,
            fit: (fitted - began).as_secs_f64(),
            score: fitted.elapsed().as_secs_f64(),
        },
    };
    let memberships = outcome.memberships.filter(|_| options.memberships);
    Ok(Clustering { summary, features, scaler, outcome: Outcome { memberships, ..outcome } })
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

/// The rows of `init`, scaled like the data.
fn start_centers(init: &Table, features: &Features, scaler: &Scaler) -> Result<Array2<f64>> {
    let mut centers = Array2::zeros((init.rows(), features.numeric.len()));
    let by_position = !init.dialect().header || !features.table.dialect().header;
    for (index, (&column, scale)) in features.numeric.iter().zip(scaler.columns()).enumerate() {
        let name = &features.table.names()[column];
        let found = match init.names().len() {
            width if by_position && width == features.numeric.len() => Some(index),
            width if by_position && width == features.table.names().len() => Some(column),
            _ => init.column_named(name),
        };
        let absent = || {
            Error::data(init, format_args!("the start centres lack the column {name:?}; add it"))
        };
        let found = found.ok_or_else(absent)?;
        for (row, &value) in init.numbers(found)?.iter().enumerate() {
            if value.is_nan() {
                return Err(Error::cell(
                    init,
                    row,
                    found,
                    "a start centre needs every value; fill it in",
                ));
            }
            centers[[row, index]] = scale.apply(value);
        }
    }
    Ok(centers)
}

/// The centres in the user's units. In a capped column, each gets back the mean of what capping took
/// from its rows.
fn named_centers(
    features: &Features,
    scaler: &Scaler,
    outcome: &Outcome,
) -> Vec<Map<String, Value>> {
    let k = outcome.centers.nrows();
    let mut named = vec![Map::new(); k];
    for (index, (&column, scale)) in features.numeric.iter().zip(scaler.columns()).enumerate() {
        let (mut taken, mut weights) = (vec![0.0; k], vec![0.0; k]);
        if scale.capped {
            for (row, &value) in
                features.values[index].iter().enumerate().filter(|(_, value)| !value.is_nan())
            {
                let (label, weight) = (outcome.partition.labels()[row], features.weight(row));
                taken[label] += weight * (value - scale.invert(scale.apply(value)));
                weights[label] += weight;
            }
        }
        for (cluster, center) in named.iter_mut().enumerate() {
            let restored =
                if weights[cluster] > 0.0 { taken[cluster] / weights[cluster] } else { 0.0 };
            let value = scale.invert(outcome.centers[[cluster, index]]) + restored;
            center.insert(features.table.names()[column].clone(), value.into());
        }
    }
    named
}

/// The features' names, from the one whose centres lie farthest apart to the one where they agree.
fn telling_columns(features: &Features, centers: &Array2<f64>, sizes: &[usize]) -> Vec<String> {
    let sizes = ndarray::Array1::from_iter(sizes.iter().map(|&size| size as f64));
    let spread = |index: usize| {
        let mean = sizes.dot(&centers.column(index)) / sizes.sum();
        sizes.dot(&(&centers.column(index) - mean).pow2())
    };
    let mut ranked: Vec<(f64, usize)> = features
        .numeric
        .iter()
        .enumerate()
        .map(|(index, &column)| (spread(index), column))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    ranked.dedup_by_key(|&mut (_, column)| column);
    ranked.into_iter().map(|(_, column)| features.table.names()[column].clone()).collect()
}
