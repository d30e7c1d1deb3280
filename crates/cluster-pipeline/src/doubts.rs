//! Reasons for care with a fit, each with its cure.

use cluster_core::{
    Partition, Report, Warning,
    mixed::{Profile, single_column},
    rows::Rows,
};
use ndarray::{Array1, ArrayView1};

use crate::{
    Notice, Result,
    features::{Features, Number},
    model::Fit,
    setup::{Sample, Setup},
    shaping::Transform,
    text::{count, figure, listed, percent},
};

/// These questions are settled on a sample of so many rows.
const ROWS: usize = 5000;
/// Among fewer rows, a long tail or a column that explains the clusters is as likely chance.
const FEWEST_ROWS: usize = 20;

/// What was assumed in reading and scaling, and which columns could be better used.
pub(crate) fn of_columns(setup: &Setup) -> Vec<Notice> {
    let features = &setup.features;
    let mut notices = [features.notices(), features.outlier_notices(&setup.columns)].concat();
    notices.extend(skewed(features, &features.sample(ROWS, setup.options.seed)));
    notices.extend(empty_rows(
        (0..features.table.rows()).filter(|&row| features.is_empty(row)).count(),
    ));
    notices
}

pub(crate) fn empty_rows(rows: usize) -> Option<Notice> {
    let message = format!("{} had no value in any feature, and got no cluster", count(rows, "row"));
    (rows > 0).then(|| Notice::new("empty-rows", message))
}

/// The method's own warnings in the user's terms, and those about the clusters.
pub(crate) fn of_fit(
    setup: &Setup,
    fit: &Fit,
    partition: &Partition,
    sizes: &[usize],
    report: &Report,
) -> Result<Vec<Notice>> {
    let features = &setup.features;
    let mut notices = Vec::new();
    for warning in &report.warnings {
        match warning {
            // Both are found here for every method.
            Warning::EmptyRows(_) | Warning::SingleColumn(_) => {}
            Warning::NotConverged { .. } => {
                notices.push(Notice::new(warning.code(), format!("{warning} with --max-iter")))
            }
            _ => notices.push(Notice::new(warning.code(), warning)),
        }
    }
    notices.extend(tiny_clusters(&features.cluster_weights(partition), sizes));
    if fit.k > 1 && sizes.iter().sum::<usize>() >= FEWEST_ROWS {
        let Sample { rows, cells } = setup.sample(ROWS)?;
        let labels: Vec<usize> = rows.iter().map(|&row| partition.labels()[row]).collect();
        let find = || {
            let (mixed, numeric) = (cells.mixed()?, cells.numbers.ncols());
            let packed = Rows::for_clusters(&mixed.view().into(), 1)?;
            let means = fit.centers()? - ArrayView1::from(&packed.origin()[..numeric]);
            let means = Vec::from_iter(means.iter().copied());
            single_column(&packed, &labels, (fit.k, &means), &Profile::of(&packed, numeric)?)
        };
        let restated = find().unwrap_or_default().map(|index| {
            format!(
                "the clusters only restate column {:?}; --ignore it to see what the others show",
                features.name(index)
            )
        });
        let coded = features
            .numeric
            .iter()
            .find_map(|number| split_on_code(features, number, &rows, &labels, fit.k));
        notices.extend(coded.or(restated).map(|message| Notice::new("single-column", message)));
    }
    Ok(notices)
}

/// The values of a plain numeric feature in `rows`, in rising order.
fn sorted_values(number: &Number, rows: &[usize]) -> Vec<f64> {
    let values = rows.iter().map(|&row| number.values[row]);
    let mut values: Vec<f64> =
        values.filter(|value| !value.is_nan() && number.transform == Transform::None).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Amounts with a long upper tail, which a logarithm would mostly take away.
fn skewed(features: &Features, rows: &[usize]) -> Option<Notice> {
    const SKEWED: f64 = 2.0;

    let skewness = |values: Array1<f64>| {
        let centered = &values - values.mean().unwrap_or(0.0);
        centered.powi(3).sum() / values.len() as f64 / values.std(0.0).powi(3)
    };
    let (mut amounts, mut signed) = (Vec::new(), Vec::new());
    for number in features.numeric.iter().filter(|_| !features.is_intervals) {
        let values = Array1::from(sorted_values(number, rows));
        if values.len() >= FEWEST_ROWS {
            // Clipped, so that a typo or two is no tail.
            let top = values[values.len() - 2 - values.len() / 100];
            let clipped = values.mapv(|value| value.min(top));
            let logged = skewness(clipped.mapv(|value| value.max(0.0).ln_1p()));
            let plain = skewness(clipped);
            if plain > SKEWED && logged.abs() < plain * 2.0 / 3.0 {
                let takes_log = !number.values.iter().any(|&value| value <= -1.0);
                (if takes_log { &mut amounts } else { &mut signed }).push(number.column);
            }
        }
    }
    let names = |columns: &[usize]| {
        listed(columns.iter().map(|&column| format!("{:?}", features.table.names()[column])))
    };
    let cures = [
        (!amounts.is_empty()).then(|| format!("try --log {}", features.table.argument(&amounts))),
        (!signed.is_empty())
            .then(|| format!("--log cannot take {}, for values of -1 or less, until those are corrected or given to --missing", names(&signed))),
    ];
    let cures: Vec<String> = cures.into_iter().flatten().collect();
    let all = names(&[amounts, signed].concat());
    let message = format!(
        "a few large values dominate {all}, and so decide the distances; {}",
        cures.join("; ")
    );
    (!cures.is_empty()).then(|| Notice::new("skewed", message))
}

/// Clusters with under a twentieth of an even share of the weight.
pub(crate) fn tiny_clusters(weights: &[f64], sizes: &[usize]) -> Option<Notice> {
    let least = weights.iter().sum::<f64>() / weights.len() as f64 / 20.0;
    let tiny: Vec<usize> = (0..weights.len())
        .filter(|&cluster| weights[cluster] > 0.0 && weights[cluster] < least)
        .collect();
    let clusters = listed(
        tiny.iter().map(|&cluster| format!("cluster {cluster} ({})", count(sizes[cluster], "row"))),
    );
    let cure = "look at those rows for errors, or try --log on skewed amounts or a smaller k";
    (!tiny.is_empty())
        .then(|| Notice::new("tiny-cluster", format!("very few rows are in {clusters}; {cure}")))
}

/// A message if the clusters divide the rows that have a column's code from those that have an amount.
/// A code is a common value that is the only negative one, or the largest and all nines.
fn split_on_code(
    features: &Features,
    number: &Number,
    rows: &[usize],
    labels: &[usize],
    k: usize,
) -> Option<String> {
    let mut values = sorted_values(number, rows);
    values.dedup();
    let &[least, next, .., greatest] = &values[..] else { return None };
    let is_nines = greatest >= 99.0 && greatest.to_string().bytes().all(|digit| digit == b'9');
    let codes = [(least < 0.0 && next >= 0.0).then_some(least), is_nines.then_some(greatest)];
    codes.into_iter().flatten().filter(|_| values.len() > 10).find_map(|code| {
        let mut counts = vec![[0_usize; 2]; k];
        rows.iter()
            .zip(labels)
            .for_each(|(&row, &label)| counts[label][usize::from(number.values[row] == code)] += 1);
        let coded: usize = counts.iter().map(|counts| counts[1]).sum();
        let astray: usize = counts.iter().map(|counts| counts[0].min(counts[1])).sum();
        let fewer = coded.min(rows.len() - coded);
        (20 * fewer >= rows.len() && 10 * astray <= fewer).then(|| {
            format!(
                "the clusters divide on whether column {:?} is {}, as it is in {} of the rows; \
                 if that is a code and not an amount, use --ignore {}",
                features.table.names()[number.column],
                figure(code),
                percent(coded as f64 / rows.len() as f64),
                features.table.argument(&[number.column]),
            )
        })
    })
}
