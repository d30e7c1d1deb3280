//! The tutorial on evaluation metrics: its worked examples, and what it says about the scores.

use anyhow::Result;
use cluster_core::random::generator;
use cluster_core::synthetic::blobs;
use cluster_kmeans::KMeans;
use cluster_metrics::{Contingency, calinski_harabasz, silhouette};
use cluster_report::Figure;
use ndarray::array;
use rand::RngExt;

use super::{
    Plan,
    claim::{Claim, list},
    output::{Cell, Study, Table},
    sample::{Sample, repeat},
};

const ROWS: usize = 200;

pub(super) fn study(plan: &Plan) -> Result<Study> {
    let mut study = Study::new(
        "metrics",
        "Evaluation metrics (a tutorial)",
        "机器学习算法基础–聚类问题的评价指标. The copy names no author.",
    );
    study.notes.push(
        "The tutorial works out one example by hand. For the others it gives code, but no result."
            .into(),
    );
    worked_examples(&mut study)?;
    random_labels(&mut study, plan.runs(100))?;
    let score = |spread: f64, seed: u64| {
        let (x, groups) = blobs::<f64>((ROWS, 2, 3), spread, seed);
        calinski_harabasz(x.view(), &groups)
    };
    let ratios = repeat(plan.runs(100), |seed| Ok((score(4.0, seed)? / score(2.0, seed)?).ln()))?;
    study.claims.push(Claim::leads(
        "Calinski-Harabasz is higher when clusters lie further apart for their spread.",
        ("Change in its logarithm", 2),
        [("three Gaussian groups moved twice as far apart", Sample(ratios))],
    ));
    Ok(study)
}

fn worked_examples(study: &mut Study) -> Result<()> {
    let (truth, by_hand) = ([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]);
    let pairs = || (0..6).flat_map(|a| (0..a).map(move |b| (a, b)));
    let agreeing = |together: bool| {
        let both =
            |&(a, b): &(usize, usize)| [truth, by_hand].map(|l| l[a] == l[b]) == [together; 2];
        pairs().filter(both).count()
    };
    let (together, apart) = (agreeing(true), agreeing(false));
    let rand = Contingency::new(&truth, &by_hand)?.rand();
    study.claims.push(Claim::judged(
        "The Rand index of 0,0,0,1,1,1 and 0,0,1,1,1,1 is (2 + 1) / 15 = 1/5.",
        format!("Of the 15 pairs, {together} are together in both and {apart} apart in both, so it is {rand:.6}."),
        (rand - 0.2).abs() < 1e-9,
    ));

    let coded = Contingency::new(&truth, &[0, 0, 1, 1, 2, 2])?;
    let x = array![
        [0.0, 1.0, 2.0, 6.0],
        [1.0, 0.0, 2.0, 6.0],
        [2.0, 1.0, 0.0, 6.0],
        [6.0, 6.0, 6.0, 0.0]
    ];
    let partition = KMeans::new(3).fit(&x)?.partition;
    let labels = partition.labels();
    let (three, four) = ("labels 0,0,1,1,2,2", "k-means, k = 3, on the four rows");
    let caption = "The worked examples. The true classes are 0,0,0,1,1,1, and the four rows are \
                   (0,1,2,6), (1,0,2,6), (2,1,0,6) and (6,6,6,0).";
    let mut table = Table::new("Table A", caption, ["section", "score", "of", "value"]).main();
    for (names, value) in [
        (["2.1", "Rand", "labels 0,0,1,1,1,1"], rand),
        (["2.2", "adjusted Rand", three], coded.adjusted_rand()),
        (["2.3", "homogeneity", three], coded.homogeneity()),
        (["2.4", "completeness", three], coded.completeness()),
        (["2.5", "V-measure", three], coded.v_measure()),
        (["3.1", "silhouette", four], silhouette(x.view(), labels)?),
        (["3.2", "Calinski-Harabasz", four], calinski_harabasz(x.view(), labels)?),
    ] {
        table.row(&names, [Cell::number(value, 6)]);
    }
    study.table(table);
    Ok(())
}

/// Both Rand indices between two labellings that have nothing to do with each other.
fn random_labels(study: &mut Study, runs: u64) -> Result<()> {
    let counts = [2, 4, 8, 16];
    let results = repeat(runs, |seed| {
        let mut random = generator(seed);
        let mut draw = |k: usize| Vec::from_iter((0..ROWS).map(|_| random.random_range(0..k)));
        counts
            .iter()
            .map(|&k| Ok(Contingency::new(&draw(k), &draw(k))?))
            .collect::<Result<Vec<_>>>()
    })?;
    let [plain, adjusted] = [Contingency::rand, Contingency::adjusted_rand].map(|score| {
        [0, 1, 2, 3].map(|index| Sample::of(&results, |tables| score(&tables[index])))
    });
    let step = |i: usize| {
        (format!("k = {} to {}", counts[i - 1], counts[i]), plain[i].minus(&plain[i - 1]))
    };
    study.claims.push(Claim::leads(
        "The Rand index of random labels grows with the number of clusters.",
        ("Rise", 3),
        (1..counts.len()).map(step),
    ));
    study.claims.push(Claim::judged(
        "The adjusted Rand index of random labels is near 0 (taken as within 0.01).",
        list(counts.iter().zip(&adjusted), |(k, sample)| format!("k = {k}: {}", sample.signed(4)))
            + ".",
        adjusted.iter().all(|sample| sample.mean().abs() < 0.01),
    ));
    let places = counts.map(|k| k as f64);
    let curves = [
        Sample::curve("Rand", &places, &plain),
        Sample::curve("adjusted Rand", &places, &adjusted),
    ];
    study.figure(
        "Figure A",
        format!(
            "Two random labellings of {ROWS} rows; mean and standard deviation of {runs} draws."
        ),
        Figure::new("Scores of random labels", "clusters", "score").lines(&curves, None),
    );
    Ok(())
}
