//! k-prototypes, FKP and WFKP.

use cluster_core::{Mixed, Scaling};
use cluster_fuzzy::{Fkp, KPrototypes, Prototypes, Wfkp};
use cluster_metrics::accuracy;

use super::{
    Mean,
    panel::{load_mixed, scaled},
};

/// k-prototypes, FKP and WFKP with the paper's settings, and the default WFKP.
fn accuracies(id: &str, seeds: u64) -> [Mean; 4] {
    let (set, levels) = load_mixed(id);
    let [unit, standard] = [Scaling::MinMax, Scaling::Standard]
        .map(|to| Mixed::new(scaled(&set.x, to).view(), levels.view()).unwrap());
    Mean::over_seeds(seeds, |seed| {
        let score = |preset: fn(usize) -> Prototypes, rows| {
            accuracy(&set.truth, preset(set.k).seed(seed).fit(rows).unwrap().partition.labels())
                .unwrap()
        };
        [
            score(KPrototypes::paper, &unit),
            score(Fkp::paper, &unit),
            score(Wfkp::paper, &unit),
            score(Wfkp::new, &standard),
        ]
    })
}

#[test]
#[ignore = "needs the data sets in CLUSTER_DATASETS"]
fn mixed_methods_reach_the_reference_accuracy() {
    // The three with the paper's settings, and scikit-learn with 10 restarts on one-hot levels.
    let reference = [
        ("iris", [0.792, 0.887, 0.953, 0.831]),
        ("credit-approval", [0.720, 0.767, 0.855, 0.729]),
        ("heart-cleveland", [0.757, 0.737, 0.716, 0.772]),
        ("breast-cancer-wisconsin", [0.960, 0.955, 0.953, 0.957]),
        ("dermatology", [0.539, 0.370, 0.484, 0.778]),
        ("horse-colic", [0.618, 0.618, 0.650, 0.620]),
        ("zoo", [0.697, 0.662, 0.669, 0.770]),
        ("hepatitis", [0.735, 0.640, 0.684, 0.765]),
        ("titanic", [0.640, 0.607, 0.787, 0.624]),
        ("soybean-small", [0.755, 0.623, 1.0, 1.0]),
        ("penguins", [0.602, 0.599, 0.551, 0.762]),
        ("penguins-raw", [0.627, 0.646, 0.610, 0.983]),
    ];
    let (mut misses, mut ours, mut theirs) = (Vec::new(), 0.0, 0.0);
    for (id, expected) in reference {
        let means = accuracies(id, 40);
        println!(
            "| {id} | {} | {:.3} |",
            means.map(|mean| format!("{:.3}", mean.value)).join(" | "),
            expected[3]
        );
        let short = (0..3).filter(|&method| !means[method].reaches(expected[method], 10));
        misses.extend(short.map(|method| (id, method)));
        (ours, theirs) = (ours + means[3].value / 12.0, theirs + expected[3] / 12.0);
    }
    println!("mean of the default: {ours:.3}; of scikit-learn: {theirs:.3}");
    // A known shortfall. On zoo the paper's WFKP collapses from every start, and ends near 0.54 or
    // near 0.75; the better the hard start, the more often the first.
    assert_eq!(misses, [("zoo", 2)]);
    assert!(ours >= theirs);
}
