//! Scores that compare two labellings: known answers, laws, and agreement with scikit-learn.

use std::collections::BTreeMap;

use cluster_metrics::{self as metrics, Contingency, Error, Label, Matching};
use ndarray::{Array2, array};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Deserialize;

type Scores = BTreeMap<&'static str, f64>;

fn scores<A: Label, B: Label>(truth: &[A], labels: &[B]) -> Scores {
    macro_rules! by_name {
        ($($score:ident),+) => {
            [$((stringify!($score), metrics::$score(truth, labels).unwrap() as f64)),+].into()
        };
    }
    by_name! {
        rand, adjusted_rand, fowlkes_mallows, homogeneity, completeness, v_measure,
        mutual_information, normalized_mutual_information, adjusted_mutual_information,
        purity, accuracy, misclassified
    }
}

#[track_caller]
fn assert_scores<'a>(
    found: &Scores,
    expected: impl IntoIterator<Item = (&'a str, f64)>,
    tolerance: f64,
) {
    for (name, value) in expected {
        assert!((found[name] - value).abs() <= tolerance, "{name} is not {value} in {found:?}");
    }
}

fn random_labellings(seed: u64, rows: usize, most_groups: i64) -> [Vec<i64>; 2] {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    [(); 2].map(|()| {
        let groups = rng.random_range(1..=most_groups);
        (0..rows).map(|_| rng.random_range(0..groups)).collect()
    })
}

#[test]
fn small_labellings_have_their_known_scores() {
    let truth = [0, 0, 0, 1, 1, 1];
    let three_clusters = [
        ("rand", 0.666667),
        ("adjusted_rand", 0.242424),
        ("homogeneity", 0.666667),
        ("completeness", 0.420620),
        ("v_measure", 0.515804),
        ("adjusted_mutual_information", 0.298792),
        ("fowlkes_mallows", 0.471405),
    ];
    assert_scores(&scores(&truth, &[0, 0, 1, 1, 2, 2]), three_clusters, 1e-6);
    let two_clusters = [
        ("rand", 0.666667),
        ("adjusted_rand", 0.324324),
        ("homogeneity", 0.459148),
        ("completeness", 0.5),
        ("v_measure", 0.478704),
    ];
    assert_scores(&scores(&truth, &[0, 0, 1, 1, 1, 1]), two_clusters, 1e-6);
}

#[test]
fn scores_agree_with_scikit_learn() {
    #[derive(Deserialize)]
    struct Case {
        truth: Vec<u8>,
        labels: Vec<u8>,
        repeats: usize,
        scores: BTreeMap<String, f64>,
    }
    #[derive(Deserialize)]
    struct Oracle {
        cases: Vec<Case>,
    }
    let oracle: Oracle = serde_json::from_str(include_str!("oracle/external.json")).unwrap();
    assert_eq!(oracle.cases.len(), 30);
    for case in oracle.cases {
        let found = scores(&case.truth.repeat(case.repeats), &case.labels.repeat(case.repeats));
        assert_scores(&found, found.keys().map(|&name| (name, case.scores[name])), 1e-9);
    }
}

#[test]
fn products_of_pair_counts_may_pass_64_bits() {
    let (truth, labels): (Vec<_>, Vec<_>) = (0..400_000).map(|i| (i % 2, i / 2 % 2)).unzip();
    assert!((metrics::adjusted_rand(&truth, &labels).unwrap() * 399_998.0 + 1.0).abs() < 1e-9);
}

#[test]
fn counts_may_fill_64_bits() {
    let independent = Contingency::from_counts(Array2::from_elem((2, 2), 1 << 61).view()).unwrap();
    assert_eq!((independent.rand(), independent.accuracy()), (0.5, Ok(0.5)));
    assert!(independent.adjusted_mutual_information().unwrap().abs() < 1e-12);

    // Each side sets a different single row apart, which is what chance nearly always does.
    let lopsided = Contingency::from_counts(array![[u64::MAX - 2, 1], [1, 0]].view()).unwrap();
    assert_eq!((lopsided.rows(), lopsided.misclassified()), (u64::MAX, Ok(2)));
    assert!(lopsided.adjusted_rand().abs() < 1e-12);
    assert!(lopsided.adjusted_mutual_information().unwrap().abs() < 1e-12);
}

#[test]
fn accuracy_takes_the_best_matching_in_any_shape() {
    let table = Contingency::from_counts(array![[3, 2], [2, 0]].view()).unwrap();
    assert_eq!((table.accuracy(), table.misclassified()), (Ok(4.0 / 7.0), Ok(3)));
    assert_eq!(table.accuracy_with(Matching::Greedy), Ok(3.0 / 7.0));
    let wide = array![[3, 2, 1], [2, 0, 1]];
    for counts in [wide.view(), wide.t()] {
        assert_eq!(Contingency::from_counts(counts).unwrap().accuracy(), Ok(4.0 / 9.0));
    }
}

#[test]
fn empty_rows_and_columns_of_counts_are_left_out() {
    let padded = Contingency::from_counts(array![[0, 0, 0], [2, 0, 1], [0, 0, 1]].view());
    assert_eq!(padded, Contingency::new(&[0, 0, 0, 1], &[0, 0, 1, 1]));
}

#[test]
fn a_million_distinct_labels_stay_sparse() {
    let (truth, labels): (Vec<_>, Vec<_>) = (0..1_000_000).map(|i| (i, -i)).unzip();
    let table = Contingency::new(&truth, &labels).unwrap();
    assert_eq!((table.adjusted_rand(), table.v_measure(), table.purity()), (1.0, 1.0, 1.0));
    assert!((table.mutual_information() - 1e6_f64.ln()).abs() < 1e-9);
    assert_eq!(table.adjusted_mutual_information(), Ok(1.0));
    let refusal = Error::TooManyLabels { classes: 1_000_000, clusters: 1_000_000, limit: 2_000 };
    assert_eq!(table.accuracy(), Err(refusal));
}

#[test]
fn chance_correction_keeps_its_digits_among_singletons() {
    // Each side joins one pair. A shuffle makes them the same pair with probability p = 1 / C(n, 2),
    // and the score is −p / (1 − p).
    let (mut truth, mut labels): (Vec<_>, Vec<_>) = (0..100_000).map(|i| (i, i)).unzip();
    (truth[1], labels[3]) = (0, 2);
    let score = metrics::adjusted_mutual_information(&truth, &labels).unwrap();
    assert!((score + 1.0 / (4_999_950_000.0 - 1.0)).abs() < 1e-14, "{score}");
}

#[test]
fn the_same_grouping_scores_one_however_degenerate() {
    for labels in [&[7][..], &[7, 7, 7], &[1, 2, 3], &[1, 1, 2]] {
        let mut found = scores(labels, labels);
        assert_eq!(found.remove("misclassified"), Some(0.0));
        assert!(found.remove("mutual_information").unwrap() >= 0.0);
        assert!(found.values().all(|&score| score == 1.0), "{found:?}");
    }
}

#[test]
fn one_cluster_says_nothing_about_singletons() {
    let mut found = scores(&[0, 1, 2, 3], &[0; 4]);
    let nonzero =
        [("completeness", 1.0), ("purity", 0.25), ("accuracy", 0.25), ("misclassified", 3.0)];
    for (name, value) in nonzero {
        assert_eq!(found.remove(name), Some(value));
    }
    assert!(found.values().all(|&score| score == 0.0), "{found:?}");
}

#[test]
fn bad_input_is_an_error() {
    let error = metrics::rand(&[1, 2, 3], &[1, 2]).unwrap_err();
    assert_eq!(error, Error::LengthsDiffer { truth: 3, labels: 2 });
    assert_eq!(Contingency::new::<u8, &str>(&[], &[]), Err(Error::NoRows));
    for shape in [(0, 0), (0, 2), (2, 2)] {
        assert_eq!(Contingency::from_counts(Array2::zeros(shape).view()), Err(Error::NoRows));
    }
    let overflowing = Contingency::from_counts(array![[u64::MAX, 1]].view());
    assert_eq!(overflowing, Err(Error::TooManyRows { rows: 1 << 64 }));
}

#[test]
fn swapping_the_sides_only_swaps_homogeneity_and_completeness() {
    for seed in 0..200 {
        let [truth, labels] = random_labellings(seed, 1 + seed as usize % 40, 9);
        let mirrored = scores(&labels, &truth).into_iter().filter_map(|(name, score)| match name {
            "homogeneity" => Some(("completeness", score)),
            "completeness" => Some(("homogeneity", score)),
            "purity" => None,
            _ => Some((name, score)),
        });
        assert_scores(&scores(&truth, &labels), mirrored, 1e-12);
    }
}

#[test]
fn renaming_labels_changes_no_score() {
    for seed in 0..100 {
        let [truth, labels] = random_labellings(seed, 1 + seed as usize, 40);
        let words: Vec<_> = truth.iter().map(|class| format!("class {class}")).collect();
        let scattered: Vec<_> =
            labels.iter().map(|l| l.wrapping_mul(i64::MAX / 3 * 2 + 1)).collect();
        assert_scores(&scores(&words, &scattered), scores(&truth, &labels), 1e-12);
    }
}

#[test]
fn dense_and_sparse_counting_agree_with_a_plain_count() {
    for (seed, rows, groups) in [(0, 200_000, 20), (1, 50, 500), (2, 3_000, 1_000)] {
        let [truth, labels] = random_labellings(seed, rows, groups);
        let mut counts = Array2::zeros((groups as usize, groups as usize));
        truth.iter().zip(&labels).for_each(|(&i, &j)| counts[(i as usize, j as usize)] += 1);
        assert_eq!(Contingency::new(&truth, &labels), Contingency::from_counts(counts.view()));
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let [truth, labels] = random_labellings(3, 150_000, 200);
    let [one, two, eight] = [1, 2, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| scores(&truth, &labels))
    });
    assert_eq!((&one, &one), (&two, &eight));
}
