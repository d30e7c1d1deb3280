//! The report's figures, as SVG.

use cluster_pipeline::{
    Candidate, Choice, Clustering, Cohorts, ColumnSummary, Portrait, Summary, text::percent,
};

use super::cluster_name;
use crate::{Curve, Dots, Figure, Series, pca, tsne};

/// The most bars in a chart of columns, and the most cohorts in one chart.
const BARS: usize = 20;
const COHORTS: usize = 8;

fn names(summary: &Summary) -> Vec<String> {
    (0..summary.k).map(|cluster| cluster_name(summary, cluster)).collect()
}

fn labels(clustering: &Clustering, portrait: &Portrait) -> Vec<usize> {
    portrait.rows.iter().filter_map(|&row| clustering.rows.label(row)).collect()
}

pub(super) fn maps(
    clustering: &Clustering,
    portrait: &Portrait,
) -> cluster_core::Result<[String; 2]> {
    let (names, labels) = (names(&clustering.summary), labels(clustering, portrait));
    let is_boundary =
        |index: usize| clustering.rows.get(portrait.rows[index]).is_some_and(|row| !row.is_core());
    let draw = |figure: Figure, points: &[[f64; 2]]| {
        figure.scatter(&Dots::by_label(&names, points, &labels, is_boundary), "boundary row")
    };
    let plane = pca(portrait.points.view())?;
    let [x, y] = [0, 1].map(|axis| {
        format!("component {} ({} of the variance)", axis + 1, percent(plane.explained[axis]))
    });
    let neighbours = tsne(portrait.points.view(), clustering.summary.seed)?;
    Ok([
        draw(Figure::new("Principal components (PCA)", &x, &y), &plane.points),
        draw(Figure::new("Neighbourhoods (t-SNE)", "t-SNE 1", "t-SNE 2"), &neighbours),
    ])
}

pub(super) fn silhouettes(clustering: &Clustering, portrait: &Portrait) -> Option<String> {
    let mut clusters: Vec<Series> =
        names(&clustering.summary).into_iter().map(|name| Series::new(name, [])).collect();
    for (label, &value) in
        labels(clustering, portrait).into_iter().zip(portrait.silhouettes.as_ref()?)
    {
        clusters[label].values.push(value);
    }
    Some(
        Figure::new("Silhouette of each row", "silhouette", "rows, by cluster")
            .silhouettes(&clusters),
    )
}

/// The weights unless they are all equal, and how far the clusters differ in each column.
pub(super) fn columns(summary: &Summary) -> Vec<String> {
    let chart = |title: &str, measure: &str, of: fn(&ColumnSummary) -> Option<f64>| {
        let mut bars: Vec<(&str, f64)> =
            summary.columns.iter().filter_map(|own| Some((&*own.name, of(own)?))).collect();
        bars.sort_by(|a, b| b.1.total_cmp(&a.1));
        let title = if bars.len() > BARS {
            format!("{title}: the top {BARS} of {}", bars.len())
        } else {
            title.into()
        };
        let (names, values): (Vec<&str>, Vec<f64>) = bars.into_iter().take(BARS).unzip();
        Figure::new(&title, measure, "column")
            .horizontal_bars(&names, &[Series::new(measure, values)])
    };
    let weights: Vec<f64> = summary.columns.iter().filter_map(|column| column.weight).collect();
    let differ = weights.iter().any(|&weight| weight != weights[0]);
    let weights =
        differ.then(|| chart("Column weights", "weight in the distance", |own| own.weight));
    let explained =
        chart("Where the clusters differ", "share of the variance explained", |own| own.explained);
    weights.into_iter().chain([explained]).collect()
}

pub(super) fn choice(choice: &Choice) -> String {
    let curve = |name: &str, of: fn(&Candidate) -> Option<f64>| {
        Curve::new(name, choice.candidates.iter().filter_map(|own| Some([own.k as f64, of(own)?])))
    };
    let curves =
        [curve("silhouette", |own| own.silhouette), curve("stability", |own| own.stability)];
    Figure::new("The choice of k", "number of clusters", "higher is better")
        .lines(&curves, Some((choice.chosen as f64, "chosen")))
}

pub(super) fn cohort_shares(summary: &Cohorts) -> String {
    let shown = &summary.cohorts[..summary.cohorts.len().min(BARS)];
    let series = |(place, name)| {
        Series::new(name, shown.iter().map(|own| 100.0 * own.shares.get(place).unwrap_or(&0.0)))
    };
    let series: Vec<Series> =
        summary.share_names().into_iter().take(BARS).enumerate().map(series).collect();
    let names: Vec<&str> = shown.iter().map(|own| own.cohort.as_str()).collect();
    Figure::new(
        &first_of("Shares", shown.len(), summary),
        &summary.by,
        "percent of the cohort's rows",
    )
    .bars(&names, &series)
}

/// `None` if every weight is the same.
pub(super) fn cohort_weights(summary: &Cohorts) -> Option<String> {
    let mut weights = summary.weights();
    let first = weights.iter().flat_map(|(_, each)| each).flatten().next().copied()?;
    weights.iter().flat_map(|(_, each)| each).flatten().find(|&&weight| weight != first)?;
    let total = |each: &[Option<f64>]| each.iter().flatten().sum::<f64>();
    weights.sort_by(|a, b| total(&b.1).total_cmp(&total(&a.1)));
    weights.truncate(BARS);
    let series = summary.cohorts.iter().take(COHORTS).enumerate().map(|(index, own)| {
        Series::new(&own.cohort, weights.iter().map(|(_, each)| each[index].unwrap_or(f64::NAN)))
    });
    let (names, series) =
        (Vec::from_iter(weights.iter().map(|&(name, _)| name)), Vec::from_iter(series));
    let title = first_of("The heaviest columns", series.len(), summary);
    Some(Figure::new(&title, "weight in the distance", "column").horizontal_bars(&names, &series))
}

fn first_of(subject: &str, shown: usize, summary: &Cohorts) -> String {
    match summary.cohorts.len() {
        all if all > shown => format!("{subject} in the first {shown} of {all} cohorts"),
        _ => format!("{subject} in each cohort"),
    }
}
