//! What each cluster is like, in the user's names and units.

use cluster_core::{MISSING_LEVEL, Partition, rows::BLOCK};
use ndarray::Array3;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{
    features::{Category, Features, Number},
    model::{Fit, Numeric},
    shaping::Transform,
    text::percent,
};

/// The most traits that a profile lists, and the most that its description names.
const TRAITS: usize = 6;
const DESCRIBED: usize = 3;
const TYPICAL_ROWS: usize = 3;
const SKETCHED_ROWS: usize = 200;
/// A trait must set its cluster apart from the other rows by this many standard deviations.
const LEAST_CONTRAST: f64 = 0.3;

/// One cluster.
#[derive(Debug, Clone, Serialize)]
pub struct Profile {
    /// Its number.
    pub cluster: usize,
    /// Its grade, if the clusters were ranked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<String>,
    /// Its strongest traits, in plain words.
    pub description: String,
    /// The columns that set it apart, the strongest first.
    pub traits: Vec<Trait>,
    /// The rows nearest its centre, counting the rows of data from 1.
    pub typical_rows: Vec<usize>,
    /// How much of it comes back when the method is fitted to random halves of the rows: its mean
    /// Jaccard index with the most similar new cluster. Above 0.85 is firm; under 0.6 it is as much
    /// the work of chance as of the data.
    pub stability: Option<f64>,
}

impl Profile {
    /// A key that sorts grades from A down, and is the same for all clusters that have none.
    pub fn grade_order(&self) -> impl Ord {
        self.grade.as_ref().map(|grade| (grade.len(), grade))
    }
}

/// How one column sets a cluster apart.
#[derive(Debug, Clone, Serialize)]
pub struct Trait {
    /// The column's name.
    pub column: String,
    /// Of a categorical column, the level that is most in excess.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// The cluster's mean, or its share of `level`. With `--log` it is the mean of the logarithms,
    /// turned back; of ordered levels it is their mean rank; and outliers count as they were capped.
    pub value: f64,
    /// The same for the whole table.
    pub overall: f64,
    /// Their difference, in the table's standard deviations.
    pub effect: f64,
    /// All that in plain words.
    pub text: String,
}

pub(crate) struct Portrayal {
    pub(crate) profiles: Vec<Profile>,
    pub(crate) sizes: Vec<usize>,
    pub(crate) core_sizes: Vec<usize>,

    pub(crate) centers: Vec<Map<String, Value>>,
    /// Each feature's column and the share of its variance that the clusters explain, the largest first.
    pub(crate) explained: Vec<(usize, f64)>,
}

pub(crate) fn portray(
    features: &Features,
    fit: &Fit,
    partition: &Partition,
    stability: Option<Vec<Option<f64>>>,
) -> cluster_core::Result<Portrayal> {
    let (k, labels) = (fit.k, partition.labels());
    let (mut sizes, mut core_sizes) = (vec![0; k], vec![0; k]);
    features.count(partition, &mut sizes, &mut core_sizes);
    let grouped = Grouped { features, labels, k };
    let numbers = features.numeric.par_iter().zip(&fit.columns.numeric);
    let numbers = numbers.map(|(number, known)| grouped.of_number(number, known));
    let levels = features.categorical.par_iter().map(|category| grouped.of_category(category));
    let mut columns: Vec<Contrasts> = numbers.chain(levels).collect();
    let centers = centers(fit, &capping(features, fit, labels))?;

    columns.sort_by(|a, b| b.explained.total_cmp(&a.explained).then(a.column.cmp(&b.column)));
    columns.dedup_by_key(|contrasts| contrasts.column);
    let profile = |(cluster, typical_rows): (usize, Vec<usize>)| {
        let mut traits: Vec<(&Contrasts, Contrast)> =
            columns.iter().filter_map(|column| Some((column, column.each[cluster]?))).collect();
        traits.sort_by(|a, b| b.1.effect.abs().total_cmp(&a.1.effect.abs()));
        let mut told: Vec<&(&Contrasts, Contrast)> = Vec::new();
        for candidate in traits.iter().take(10 * TRAITS) {
            // With plenty to say, a column that only repeats one already named gives way.
            let repeats =
                traits.len() > 2 * TRAITS && told.iter().any(|own| own.0.is_echoed_by(candidate.0));
            told.extend((told.len() < TRAITS && !repeats).then_some(candidate));
        }
        let traits: Vec<Trait> =
            told.into_iter().map(|(column, own)| column.told(features, own)).collect();
        let texts: Vec<&str> = traits.iter().take(DESCRIBED).map(|own| own.text.as_str()).collect();
        let description = match sizes[cluster] {
            0 => "no rows".into(),
            _ if texts.is_empty() => "near the table's average in every column".into(),
            _ => texts.join(", "),
        };
        let stability = stability.as_ref().and_then(|each| each[cluster]);
        Profile {
            cluster,
            grade: fit.grades.get(cluster).cloned(),
            description,
            traits,
            typical_rows,
            stability,
        }
    };
    Ok(Portrayal {
        profiles: typical_rows(features, fit, labels)?
            .into_iter()
            .enumerate()
            .map(profile)
            .collect(),
        explained: columns.iter().map(|own| (own.column, own.explained.clamp(0.0, 1.0))).collect(),
        sizes,
        core_sizes,
        centers,
    })
}

/// Clusters by numeric features: the weighted sum of what capping took from the values, and their weight.
pub(crate) fn capping(features: &Features, fit: &Fit, labels: &[usize]) -> Array3<f64> {
    let mut sums = Array3::zeros((fit.k, features.numeric.len(), 2));
    let columns = features.numeric.iter().zip(fit.columns.numeric.iter().map(|known| known.scale));
    for (index, (number, scale)) in columns.enumerate().filter(|(_, (_, scale))| scale.capped) {
        for (row, &value) in number.values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            sums[[labels[row], index, 0]] +=
                features.weight(row) * (value - scale.invert(scale.apply(value)));
            sums[[labels[row], index, 1]] += features.weight(row);
        }
    }
    sums
}

/// The centres by name. In a capped column, each gets back the mean of what [`capping`] took.
pub(crate) fn centers(
    fit: &Fit,
    capping: &Array3<f64>,
) -> cluster_core::Result<Vec<Map<String, Value>>> {
    fit.named_centers(|cluster, index| match capping[[cluster, index, 1]] {
        0.0 => 0.0,
        weight => capping[[cluster, index, 0]] / weight,
    })
}

/// One column, cluster by cluster.
struct Contrasts<'a> {
    column: usize,
    kind: Kind<'a>,
    /// `None` where a cluster is much like the other rows.
    each: Vec<Option<Contrast>>,
    /// The share of the column's variance that lies between the clusters.
    explained: f64,

    /// Evenly spaced values of a numeric column, standardised, with 0 for a gap.
    sketch: Vec<f64>,
}

enum Kind<'a> {
    /// With whether it was capped.
    Number(&'a Transform, bool),
    Levels(&'a [String]),
}

#[derive(Clone, Copy)]
struct Contrast {
    level: usize,
    value: f64,
    overall: f64,
    effect: f64,
}

impl Contrast {
    /// A large cluster is most of the table, and so can never be far from the table's mean. Whether it
    /// stands out is therefore judged against the other rows.
    fn if_notable(self, share: f64) -> Option<Self> {
        (share < 1.0 - 1e-9 && self.effect.abs() / (1.0 - share) >= LEAST_CONTRAST).then_some(self)
    }
}

impl Contrasts<'_> {
    /// Whether two numeric columns correlate by over 0.9.
    fn is_echoed_by(&self, other: &Self) -> bool {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (a, b) = (&self.sketch, &other.sketch);
        dot(a, b).abs() > 0.9 * (dot(a, a) * dot(b, b)).sqrt()
    }

    fn told(&self, features: &Features, own: &Contrast) -> Trait {
        let (column, effect) = (features.table.names()[self.column].clone(), own.effect);
        match self.kind {
            Kind::Levels(names) => {
                let (Contrast { value, overall, .. }, level) = (*own, &names[own.level]);
                let text = format!(
                    "{column} is {level} ({} against {} overall)",
                    percent(value),
                    percent(overall)
                );
                Trait { column, level: Some(level.clone()), value, overall, effect, text }
            }
            Kind::Number(transform, capped) => {
                let [value, overall] = [own.value, own.overall].map(|mean| transform.invert(mean));
                let [near, usual] = match transform {
                    Transform::Ordinal(_) => [value, overall].map(|rank| {
                        format!(
                            "{}, rank {rank:.1},",
                            transform.name(rank).as_str().unwrap_or_default()
                        )
                    }),
                    _ => crate::text::figures([value, overall]),
                };
                let side = if effect > 0.0 { "high" } else { "low" };
                let logs = if *transform == Transform::Log { ", as geometric means" } else { "" };
                let capped = if capped { ", outliers capped" } else { "" };
                let text =
                    format!("{side} {column} ({near} against {usual} overall{logs}{capped})");
                Trait { column, level: None, value, overall, effect, text }
            }
        }
    }
}

/// A table's rows by cluster, with their weights.
struct Grouped<'a> {
    features: &'a Features<'a>,
    labels: &'a [usize],
    k: usize,
}

impl Grouped<'_> {
    /// Row weights in a unit that keeps their sums finite.
    fn weights(&self) -> impl Iterator<Item = f64> {
        let unit =
            self.features.weights.as_ref().map_or(1.0, |all| all.fold(0.0, |a: f64, &b| a.max(b)));
        (0..self.labels.len()).map(move |row| self.features.weight(row) / unit)
    }

    /// The effect is measured on scaled values, where a typo has been capped.
    fn of_number<'a>(&self, number: &'a Number, known: &Numeric) -> Contrasts<'a> {
        let scale = known.scale;
        // Sums about one of the column's own values keep their digits, scaled or not.
        let origin =
            known.training.map_or(0.0, |range| scale.apply(number.transform.apply(range.min)));
        let (mut sums, mut squares) = (vec![[0.0; 2]; self.k], 0.0);
        for ((&value, &label), weight) in number.values.iter().zip(self.labels).zip(self.weights())
        {
            if !value.is_nan() && weight > 0.0 {
                let (scaled, sums) = (scale.apply(value), &mut sums[label]);
                sums[0] += weight;
                sums[1] += weight * (scaled - origin);
                squares += weight * (scaled - origin).powi(2);
            }
        }
        let total = [0, 1].map(|part| sums.iter().map(|sums| sums[part]).sum::<f64>());
        let mean = |sums: &[f64; 2]| sums[1] / sums[0];
        let unscaled = |sums: &[f64; 2]| scale.invert(origin + mean(sums));
        let deviation = (squares / total[0] - mean(&total).powi(2)).sqrt();
        let effect = |sums: &[f64; 2]| {
            Some((mean(sums) - mean(&total)) / deviation).filter(|own| own.is_finite())
        };
        let contrast = |sums: &[f64; 2]| {
            let (value, overall) = (unscaled(sums), unscaled(&total));
            Contrast { level: 0, value, overall, effect: effect(sums)? }
                .if_notable(sums[0] / total[0])
        };
        Contrasts {
            column: number.column,
            kind: Kind::Number(&number.transform, scale.capped),
            each: sums.iter().map(contrast).collect(),
            explained: sums
                .iter()
                .filter_map(|sums| Some(sums[0] / total[0] * effect(sums)?.powi(2)))
                .sum(),

            sketch: (number.values.iter().step_by(number.values.len().div_ceil(SKETCHED_ROWS)))
                .map(|&value| (scale.apply(value) - origin - mean(&total)) / deviation)
                .map(|score| if score.is_finite() { score } else { 0.0 })
                .collect(),
        }
    }

    /// Each level counts as a column of 0 and 1.
    fn of_category<'a>(&self, category: &'a Category) -> Contrasts<'a> {
        let names = &category.levels.names;
        let mut counts = ndarray::Array2::<f64>::zeros((self.k, names.len()));
        for ((&code, &label), weight) in
            category.levels.codes.iter().zip(self.labels).zip(self.weights())
        {
            if code != MISSING_LEVEL {
                counts[[label, code as usize]] += weight;
            }
        }
        let total = counts.sum();
        let overall = counts.sum_axis(ndarray::Axis(0)) / total;
        let (mut each, mut between) = (Vec::new(), 0.0);
        for counts in counts.rows() {
            let excess = &counts / counts.sum() - &overall;
            let level = cluster_fuzzy::Mismatch::mode(excess.view());
            let effect = excess[level] / (overall[level] * (1.0 - overall[level])).sqrt();
            let own = Contrast {
                level,
                value: counts[level] / counts.sum(),
                overall: overall[level],
                effect,
            };
            each.push(own.if_notable(counts.sum() / total));
            between +=
                if counts.sum() > 0.0 { counts.sum() / total * excess.dot(&excess) } else { 0.0 };
        }
        let explained = between / (1.0 - overall.dot(&overall)).max(f64::MIN_POSITIVE);
        Contrasts {
            column: category.column,
            kind: Kind::Levels(names),
            each,
            explained,

            sketch: Vec::new(),
        }
    }
}

/// For each cluster, its rows nearest to its centre, complete ones first.
fn typical_rows(
    features: &Features,
    fit: &Fit,
    labels: &[usize],
) -> cluster_core::Result<Vec<Vec<usize>>> {
    let (centers, weights) = (fit.centers()?, fit.feature_weights());
    let prototypes = fit.fitted.prototypes();
    let (modes, gamma) = prototypes.map(|model| (model.modes(), model.gamma())).unwrap_or_default();
    let mut distances = vec![0.0; labels.len()];
    distances.par_chunks_mut(BLOCK).enumerate().for_each(|(block, distances)| {
        let (first, labels) = (block * BLOCK, &labels[block * BLOCK..]);
        for (index, (number, known)) in
            features.numeric.iter().zip(&fit.columns.numeric).enumerate()
        {
            for ((distance, &value), &label) in
                distances.iter_mut().zip(&number.values[first..]).zip(labels)
            {
                // `max` replaces the NaN of a missing cell.
                *distance += (weights[index]
                    * (known.scale.apply(value) - centers[[label, index]]).powi(2))
                .max(0.0);
            }
        }
        for (index, category) in features.categorical.iter().enumerate() {
            let cost = gamma * weights[features.numeric.len() + index];
            for ((distance, &code), &label) in
                distances.iter_mut().zip(&category.levels.codes[first..]).zip(labels)
            {
                *distance += if code == modes[[label, index]] { 0.0 } else { cost };
            }
        }
    });
    let mut nearest = vec![Vec::new(); fit.k];
    for row in (0..labels.len()).filter(|&row| features.weight(row) > 0.0) {
        let (rank, nearest) =
            ((features.is_incomplete(row), distances[row]), &mut nearest[labels[row]]);
        if nearest.get(TYPICAL_ROWS - 1).is_none_or(|&(last, _)| rank < last) {
            nearest.insert(nearest.partition_point(|&(other, _)| other <= rank), (rank, row + 1));
            nearest.truncate(TYPICAL_ROWS);
        }
    }
    Ok(nearest.into_iter().map(|rows| rows.into_iter().map(|(_, row)| row).collect()).collect())
}
