//! k-means and three-way clustering.

use std::collections::HashSet;

use cluster_core::{Partition, Scaling};
use cluster_kmeans::KMeans;
use cluster_metrics::{accuracy, accuracy_of_surest, core_accuracy, core_share};
use cluster_suite::with_gaps;
use cluster_threeway::ThreeWay;
use ndarray::{Array2, Axis};

use super::{
    Mean,
    panel::{Set, load, mean_filled, scaled},
};

/// Accuracy on all rows, accuracy on the core, and the core's share.
fn scores(set: &Set, partition: &Partition) -> [f64; 3] {
    let (truth, labels, core) = (&set.truth, partition.labels(), partition.core());
    [accuracy(truth, labels), core_accuracy(truth, labels, core), core_share(core)]
        .map(Result::unwrap)
}

/// Whether each of `from` has a different nearest row in `to`.
fn nearest_are_distinct(from: &Array2<f64>, to: &Array2<f64>) -> bool {
    let nearest = from.rows().into_iter().map(|row| {
        let distances = (to - &row).pow2().sum_axis(Axis(1));
        (0..to.nrows()).min_by(|&a, &b| distances[a].total_cmp(&distances[b]))
    });
    nearest.collect::<HashSet<_>>().len() == from.nrows()
}

#[test]
#[ignore = "needs the data sets in CLUSTER_DATASETS"]
fn default_kmeans_gives_every_class_its_own_centre() {
    for id in ["d31", "a2", "a3", "birch1"] {
        let Set { x, truth, k } = load(id);
        let mut means = Array2::zeros((k, x.ncols()));
        for (class, mut mean) in (0..).zip(means.rows_mut()) {
            let rows: Vec<usize> = (0..truth.len()).filter(|&row| truth[row] == class).collect();
            mean.assign(&x.select(Axis(0), &rows).mean_axis(Axis(0)).unwrap());
        }
        let found = (0..20).filter(|&seed| {
            let centers = KMeans::new(k).seed(seed).fit(&x).unwrap().model.centers();
            nearest_are_distinct(&means, &centers) && nearest_are_distinct(&centers, &means)
        });
        let found = found.count();
        println!("{id}: {found} of 20 seeds");
        assert!(found >= 19);
    }
}

#[test]
#[ignore = "needs the data sets in CLUSTER_DATASETS"]
fn three_way_reaches_the_reference_accuracy() {
    // k-means from random rows; the `paper` core and its share; the default on all rows, its core and
    // its share. k-means at the `paper` share is only printed: the reference ranks rows its own way.
    let reference = [
        ("lsvt", [0.563, 0.536, 0.54, 0.645, 0.647, 0.98]),
        ("segment", [0.612, 0.786, 0.32, 0.570, 0.675, 0.74]),
        ("urban-land-cover", [0.617, 0.815, 0.28, 0.619, 0.723, 0.61]),
        ("dermatology", [0.745, 0.874, 0.39, 0.774, 0.838, 0.78]),
        ("d31", [0.821, 0.979, 0.52, 0.978, 0.991, 0.93]),
        ("r15", [0.810, 0.997, 0.52, 0.997, 0.998, 0.98]),
        ("mk2", [0.538, 0.537, 0.92, 0.546, 0.541, 0.92]),
        ("z2", [0.732, 0.777, 0.60, 0.680, 0.702, 0.88]),
    ];
    let mut misses = Vec::new();
    for (id, expected) in reference {
        let set = load(id);
        let [unit, standard] =
            [Scaling::MinMax, Scaling::Standard].map(|to| scaled(&mean_filled(&set.x), to));
        let means = Mean::over_seeds(100, |seed| {
            let fit = KMeans::paper(set.k).seed(seed).fit(&unit).unwrap();
            let (kmeans, margins) = (fit.partition, fit.model.margins(unit.view()).unwrap());
            let paper =
                scores(&set, &ThreeWay::paper(set.k).seed(seed).fit(&unit).unwrap().partition);
            let default =
                scores(&set, &ThreeWay::new(set.k).seed(seed).fit(&standard).unwrap().partition);
            let surest = accuracy_of_surest(&set.truth, kmeans.labels(), &margins, paper[2]);
            let [all, core, share] = default;
            [scores(&set, &kmeans)[0], paper[1], paper[2], all, core, share, surest.unwrap()]
        });
        let [kmeans, paper, paper_share, all, core, share, surest] = means.map(|mean| mean.value);
        println!(
            "| {id} | {kmeans:.3} | {paper:.3} ({paper_share:.2}) | {surest:.3} | {all:.3} | {core:.3} ({share:.2}) |"
        );
        let short = (0..6).filter(|&figure| !means[figure].reaches(expected[figure], 20));
        misses.extend(short.map(|figure| (id, figure, means[figure].value)));
    }
    assert_eq!(misses, []);
}

#[test]
#[ignore = "needs the data sets in CLUSTER_DATASETS"]
fn partial_distances_beat_mean_filling() {
    let sets = [
        "iris",
        "breast-cancer-wisconsin",
        "liver-disorders",
        "wheat-seeds",
        "ecoli",
        "dermatology",
        "segment",
        "r15",
        "d31",
        "z2",
    ]
    .map(load);
    // Mean filling; k-means; three-way on all rows, its core, its share.
    let measure = |set: &Set, seed| {
        let x = scaled(&with_gaps(&set.x, 0.2, seed), Scaling::Standard);
        let filled = KMeans::new(set.k).n_init(10).seed(seed).fit(&mean_filled(&x)).unwrap();
        let partial = KMeans::new(set.k).seed(seed).fit(&x).unwrap();
        let [all, core, share] =
            scores(set, &ThreeWay::new(set.k).seed(seed).fit(&x).unwrap().partition);
        [scores(set, &filled.partition)[0], scores(set, &partial.partition)[0], all, core, share]
    };
    for (name, sets, expected) in [
        ("mean of the ten", &sets[..], [0.732, 0.728, 0.827, 0.70]),
        ("r15", &sets[7..8], [0.843, 0.843, 0.997, 0.59]),
        ("d31", &sets[8..9], [0.723, 0.730, 0.990, 0.56]),
    ] {
        let means = Mean::over_seeds::<5>(5, |seed| {
            let each: Vec<[f64; 5]> = sets.iter().map(|set| measure(set, seed)).collect();
            std::array::from_fn(|figure| {
                each.iter().map(|set| set[figure]).sum::<f64>() / each.len() as f64
            })
        });
        let [filled, partial, all, core, share] = means.map(|mean| mean.value);
        println!("| {name} | {filled:.3} | {partial:.3} | {all:.3} | {core:.3} ({share:.2}) |");
        assert!(means[1..].iter().zip(expected).all(|(mean, expected)| mean.reaches(expected, 5)));
        assert!(partial > filled && all > filled);
    }
}
