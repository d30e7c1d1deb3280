//! The graduate-quality study, on a synthetic stand-in for its private data.

use anyhow::Result;
use cluster_core::{Fitted, Warning};
use cluster_fuzzy::{PrototypeModel, Wfkp};
use cluster_metrics::{accuracy, adjusted_rand, silhouette};
use cluster_report::{Figure, Series};
use ndarray::Axis;

use super::{
    bench::Bench,
    stand_in::{GRADES, INDICATORS, Kind, NUMERIC, YEARS, cohort, planted_weights},
};
use crate::{
    datasets::Set,
    reproduce::{
        claim::{Claim, list},
        output::{Cell, Study, Table},
        sample::{Sample, repeat},
    },
};

/// The paper's γ for this table, and the fuzzifier that it finds best.
const GAMMA: f64 = 1.1;
const CHOSEN: f64 = 1.5;
const FUZZIFIERS: [f64; 6] = [1.1, 1.3, CHOSEN, 1.7, 2.0, 2.5];
const SAMPLE_ROWS: usize = 8;

/// What one fit found in one cohort.
struct Found {
    silhouette: f64,
    accuracy: f64,
    adjusted_rand: f64,
    weights: Vec<f64>,
    /// The percentage of rows in each grade.
    shares: Vec<f64>,
    /// The indicator that alone gives nearly the same clusters, if the fit warns of one.
    restates: Option<&'static str>,
}

/// The fits to one cohort.
struct Cohort {
    set: Set,
    by_fuzzifier: Vec<Found>,
    default: Found,
}

impl Cohort {
    fn measure(index: u64) -> Result<Self> {
        let set = cohort(index as usize);
        let bench = Bench::new(&set)?;
        let start = bench.best_of_ten(0)?;
        let at = |&m: &f64| {
            Found::new(&bench, &bench.fit(Wfkp::paper(set.k).gamma(GAMMA).fuzziness(m), &start)?)
        };
        let by_fuzzifier = FUZZIFIERS.iter().map(at).collect::<Result<_>>()?;
        let default = Found::new(&bench, &bench.fit_default(&start, 0)?)?;
        Ok(Self { set, by_fuzzifier, default })
    }

    fn chosen(&self) -> &Found {
        &self.by_fuzzifier[FUZZIFIERS.partition_point(|&m| m < CHOSEN)]
    }

    fn planted_shares(&self) -> Vec<f64> {
        let count = |grade| self.set.truth.iter().filter(|&&class| class == grade).count();
        (0..GRADES.len())
            .map(|grade| 100.0 * count(grade) as f64 / self.set.truth.len() as f64)
            .collect()
    }
}

impl Found {
    fn new(bench: &Bench, fit: &Fitted<PrototypeModel>) -> Result<Self> {
        let (truth, labels) = (&bench.set.truth, fit.partition.labels());
        // As with real records, the cluster with the highest indicators is grade A.
        let mut clusters = Vec::from_iter(
            fit.model.centers().sum_axis(Axis(1)).into_iter().zip(fit.partition.sizes()),
        );
        clusters.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(Self {
            silhouette: silhouette(bench.unit.points(GAMMA), labels)?,
            accuracy: accuracy(truth, labels)?,
            adjusted_rand: adjusted_rand(truth, labels)?,
            restates: fit.report.warnings.iter().find_map(|warning| match warning {
                Warning::SingleColumn(column) => Some(INDICATORS[*column].name),
                _ => None,
            }),
            weights: fit.model.weights().to_vec(),
            shares: clusters
                .iter()
                .map(|cluster| 100.0 * cluster.1 as f64 / labels.len() as f64)
                .collect(),
        })
    }
}

pub(super) fn add_to(study: &mut Study) -> Result<()> {
    study.notes.push(
        "The graduate records are private. Tables 3 to 6 and Figures 6 and 7 use a synthetic table of the same \
         shape, with planted grades and weights. They show whether WFKP finds what was planted, and nothing about \
         any student. Each cohort is fitted on its own, with k = 4 and γ = 1.1, from the best of ten KP runs."
            .into(),
    );
    let cohorts = repeat(YEARS.len() as u64, Cohort::measure)?;
    describe(study, &cohorts[0].set)?;
    fuzzifiers(study, &cohorts);
    figures(study, &cohorts);
    recovery(study, &cohorts);
    Ok(())
}

fn describe(study: &mut Study, first: &Set) -> Result<()> {
    let caption = "The indicators of the synthetic table. A step is the planted gap between two grades, in \
                   standard deviations within a grade.";
    let header = ["synthetic indicator", "kind", "step in 2015", "step in 2018"];
    let mut table = Table::new("Table 3 (synthetic)", caption, header);
    for indicator in &INDICATORS {
        let kind = match indicator.kind {
            Kind::Number { .. } => "number".into(),
            Kind::Levels(count) => format!("{count} levels"),
        };
        table.row(&[indicator.name, &kind], indicator.steps.map(|step| Cell::number(step, 1)));
    }
    study.table(table);

    let bench = Bench::new(first)?;
    for (number, caption, cells, decimals) in [
        (4, "The numbers of the first synthetic rows.", first.numbers.view(), 1),
        (5, "The same synthetic rows, scaled to 0–1.", bench.unit.view(), 3),
    ] {
        let header = std::iter::once("synthetic row")
            .chain(INDICATORS[..NUMERIC].iter().map(|column| column.name));
        let mut table = Table::new(format!("Table {number} (synthetic)"), caption, header);
        for row in 0..SAMPLE_ROWS {
            table.row(
                &[&(row + 1).to_string()],
                (0..NUMERIC).map(|column| Cell::number(cells[[row, column]], decimals)),
            );
        }
        study.table(table);
    }
    Ok(())
}

fn fuzzifiers(study: &mut Study, cohorts: &[Cohort]) {
    let caption = "The silhouette of each synthetic cohort, by the dissimilarity before weights, and the accuracy \
                   against the planted grades. Here ± is between cohorts.";
    let header =
        std::iter::once("fuzzifier (synthetic data)").chain(YEARS).chain(["mean", "accuracy"]);
    let mut table = Table::new("Table 6 (synthetic)", caption, header).main();
    let mut row = |name: &str, found: Vec<&Found>| {
        let silhouettes = Sample::of(&found, |found| found.silhouette);
        let means = [&silhouettes, &Sample::of(&found, |found| found.accuracy)]
            .map(|sample| Cell::mean(sample, 3));
        table.row(&[name], silhouettes.0.iter().map(|&value| Cell::number(value, 3)).chain(means));
        silhouettes
    };
    let at = |(index, m): (usize, f64)| {
        (m, row(&m.to_string(), cohorts.iter().map(|cohort| &cohort.by_fuzzifier[index]).collect()))
    };
    let scores: Vec<(f64, Sample)> = FUZZIFIERS.into_iter().enumerate().map(at).collect();
    row("default preset", cohorts.iter().map(|cohort| &cohort.default).collect());
    study.table(table);
    let each = list(&scores, |(m, sample)| format!("{m}: {}", sample.signed(3)));
    study.claims.push(Claim::untested(
        "On the graduate records the fuzzifier matters, and 1.5 gives the best silhouette, 0.851.",
        format!("The records are private. On the synthetic table, by fuzzifier: {each}."),
    ));
}

fn figures(study: &mut Study, cohorts: &[Cohort]) {
    let percent = |weight: &f64| 100.0 * weight / INDICATORS.len() as f64;
    let planted = Sample::average((0..YEARS.len()).map(|cohort| Sample(planted_weights(cohort))));
    let learned = cohorts
        .iter()
        .map(|cohort| Series::new(&cohort.set.name, cohort.chosen().weights.iter().map(percent)));
    let bars: Vec<Series> =
        learned.chain([Series::new("planted, mean", planted.0.iter().map(percent))]).collect();
    let figure = Figure::new(
        "Weights learned on synthetic data",
        "share of all weight (%)",
        "synthetic indicator",
    );
    study.figure(
        "Figure 6 (synthetic)",
        "WFKP's weights at fuzzifier 1.5. The first seven indicators are numbers.",
        figure.horizontal_bars(&INDICATORS.map(|indicator| indicator.name), &bars),
    );

    let bars = cohorts.iter().flat_map(|cohort| {
        [("found", cohort.chosen().shares.clone()), ("planted", cohort.planted_shares())]
            .map(|(what, shares)| Series::new(format!("{} {what}", cohort.set.name), shares))
    });
    let figure = Figure::new("Grades found in synthetic data", "grade", "share of the cohort (%)");
    study.figure(
        "Figure 7 (synthetic)",
        "The sizes of WFKP's clusters at fuzzifier 1.5, each beside the planted share.",
        figure.bars(&GRADES, &bars.collect::<Vec<_>>()),
    );
}

/// The share of pairs of indicators of one kind that `learned` puts in the order of `planted`.
fn pairs_in_order(learned: &[f64], planted: &[f64]) -> f64 {
    let pairs = (0..planted.len()).flat_map(|a| (0..planted.len()).map(move |b| (a, b)));
    let ordered = pairs.filter(|&(a, b)| (a < NUMERIC) == (b < NUMERIC) && planted[a] > planted[b]);
    ordered.map(|(a, b)| f64::from(learned[a] > learned[b])).collect::<Sample>().mean()
}

fn recovery(study: &mut Study, cohorts: &[Cohort]) {
    let caption = "How well the planted structure of the synthetic table is recovered: the grades, the order of \
                   the weights within each kind, and the worst error in a grade's share.";
    let header = [
        "synthetic cohort",
        "method",
        "accuracy",
        "adjusted Rand",
        "weight pairs in order",
        "share error (points)",
        "the clusters only restate",
    ];
    let mut table = Table::new("Table A (synthetic)", caption, header).main();
    let scores = |index: usize, found: &Found| {
        let errors =
            found.shares.iter().zip(cohorts[index].planted_shares()).map(|(a, b)| (a - b).abs());
        let order = pairs_in_order(&found.weights, &planted_weights(index));
        [found.accuracy, found.adjusted_rand, order, errors.fold(0.0, f64::max)]
    };
    for (index, cohort) in cohorts.iter().enumerate() {
        for (method, found) in [("WFKP, m = 1.5", cohort.chosen()), ("default", &cohort.default)] {
            let cells = scores(index, found).into_iter().zip([3, 3, 2, 1]);
            table.row(
                &[&cohort.set.name, method],
                cells
                    .map(|(score, decimals)| Cell::number(score, decimals))
                    .chain([Cell::text(found.restates.unwrap_or("no one indicator"))]),
            );
        }
    }
    study.table(table);

    let mean = |score: usize| {
        let sample: Sample = cohorts
            .iter()
            .enumerate()
            .map(|(index, cohort)| scores(index, cohort.chosen())[score])
            .collect();
        format!("{:.2} ± {:.2}", sample.mean(), sample.error())
    };
    study.claims.extend([
        Claim::untested(
            "The supervisor's output (17.4%, rising) and the thesis (13.5%) weigh most; the first degree (4.3%) and \
             the entrance score (2.6%, falling) weigh least.",
            format!("The records are private. On the synthetic table, the share of weight pairs in the planted order is {}.", mean(2)),
        ),
        Claim::untested(
            "Grades A to D hold 12%, 31%, 35.2% and 21.7% of the students; A rises from 10% to 15%, and B falls from 34% to 28%.",
            format!("The records are private. On the synthetic table, accuracy is {}, and the worst share is off by {} points.", mean(0), mean(3)),
        ),
    ]);
}
