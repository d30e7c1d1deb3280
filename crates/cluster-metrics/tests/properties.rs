//! No score depends on how its rows, columns, labels and levels are written down.

use cluster_core::random::generator;
use cluster_metrics::{
    ndarray::{Array2, Axis},
    *,
};
use rand::{RngExt, seq::SliceRandom};

const K: usize = 4;
const GAMMA: f64 = 0.7;

/// All that any score takes.
#[derive(Clone)]
struct Case {
    x: Array2<f64>,
    codes: Array2<u32>,
    gamma: f64,
    truth: Vec<usize>,
    labels: Vec<usize>,
    confidence: Vec<f64>,
    memberships: Array2<f64>,
    centers: Array2<f64>,
}

impl Case {
    /// The clusters differ much in size, and every other case has gaps.
    fn new(seed: u64) -> Self {
        let mut random = generator(seed);
        let rows = [40, 300, 1100][seed as usize % 3];
        let labels = Vec::from_iter((0..rows).map(|row| match row {
            ..8 => row % K,
            _ => [0, 0, 0, 0, 0, 1, 1, 1, 2, 3][random.random_range(0..10)],
        }));
        let x = Array2::from_shape_fn((rows, 3), |(row, column)| match random.random_bool(0.2) {
            true if seed % 2 == 1 && row >= 8 && column != row % 3 => f64::NAN,
            _ => (labels[row] * column % 3) as f64 + random.random::<f64>(),
        });
        let memberships = Array2::from_shape_simple_fn((rows, K), || random.random::<f64>());
        Self {
            x,
            codes: Array2::from_shape_simple_fn((rows, 2), || random.random_range(0..3)),
            gamma: GAMMA,
            truth: labels.iter().map(|label| (label + random.random_range(0..2)) % 3).collect(),
            labels,
            confidence: (0..rows).map(|_| random.random()).collect(),
            memberships: &memberships / &memberships.sum_axis(Axis(1)).insert_axis(Axis(1)),
            centers: Array2::from_shape_simple_fn((K, 3), || random.random()),
        }
    }

    fn select(&self, rows: &[usize]) -> Self {
        Self {
            x: self.x.select(Axis(0), rows),
            codes: self.codes.select(Axis(0), rows),
            truth: rows.iter().map(|&row| self.truth[row]).collect(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            confidence: rows.iter().map(|&row| self.confidence[row]).collect(),
            memberships: self.memberships.select(Axis(0), rows),
            ..self.clone()
        }
    }

    /// The scores that are means or shares over single rows, and so ignore a doubling of the table.
    fn shares(&self) -> Vec<f64> {
        let Self { x, truth, labels, confidence, memberships, centers, .. } = self;
        let core = Vec::from_iter(confidence.iter().map(|&sure| sure > 0.4));
        let mixed = Mixed::new(x.view(), self.codes.view()).unwrap();
        let external = [
            purity,
            homogeneity,
            completeness,
            v_measure,
            mutual_information,
            normalized_mutual_information,
            accuracy,
        ];
        let others = [
            core_share(&core),
            core_accuracy(truth, labels, &core),
            accuracy_of_surest(truth, labels, confidence, 0.5),
            partition_coefficient(memberships.view()),
            partition_entropy(memberships.view()),
            xie_beni(x.view(), memberships.view(), centers.view(), 1.7),
            davies_bouldin(x.view(), labels),
            davies_bouldin(mixed.points(self.gamma), labels),
        ];
        external
            .map(|score| score(truth, labels))
            .into_iter()
            .chain(others)
            .map(Result::unwrap)
            .collect()
    }

    fn scores(&self) -> Vec<f64> {
        let Self { x, truth, labels, .. } = self;
        let mixed = Mixed::new(x.view(), self.codes.view()).unwrap();
        let of_pairs = [rand, adjusted_rand, fowlkes_mallows, adjusted_mutual_information];
        let others = [
            misclassified(truth, labels).map(|rows| rows as f64),
            silhouette(x.view(), labels),
            silhouette(mixed.points(self.gamma), labels),
            calinski_harabasz(x.view(), labels),
            calinski_harabasz(mixed.points(self.gamma), labels),
            fuzzy_silhouette(x.view(), self.memberships.view()),
            fuzzy_silhouette(mixed.points(self.gamma), self.memberships.view()),
        ];
        let scores = of_pairs.map(|score| score(truth, labels)).into_iter().chain(others);
        scores.map(Result::unwrap).chain(self.shares()).collect()
    }
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * b.abs().max(1.0);
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_near),
        "{found:?}\n{expected:?}"
    );
}

#[track_caller]
fn assert_unchanged_by(change: impl Fn(Case, u64) -> Case) {
    for seed in 0..12 {
        assert_near(&change(Case::new(seed), seed).scores(), &Case::new(seed).scores());
    }
}

#[test]
fn row_order() {
    assert_unchanged_by(|case, seed| {
        let mut rows = Vec::from_iter(0..case.labels.len());
        rows.shuffle(&mut generator(seed));
        case.select(&rows)
    });
}

#[test]
fn column_order() {
    assert_unchanged_by(|case, _| Case {
        x: case.x.select(Axis(1), &[2, 0, 1]),
        centers: case.centers.select(Axis(1), &[2, 0, 1]),
        codes: case.codes.select(Axis(1), &[1, 0]),
        ..case
    });
}

#[test]
fn renamed_labels_and_levels() {
    assert_unchanged_by(|case, _| Case {
        truth: case.truth.iter().map(|&class| [70, 5, 9000][class]).collect(),
        labels: case.labels.iter().map(|&label| [3, 0, 1, 2][label]).collect(),
        codes: case.codes.mapv(|code| [4, 0, 1][code as usize]),
        memberships: case.memberships.select(Axis(1), &[1, 2, 3, 0]),
        centers: case.centers.select(Axis(0), &[1, 2, 3, 0]),
        ..case
    });
}

#[test]
fn a_change_of_unit() {
    assert_unchanged_by(|case, seed| {
        let factor = 2.54_f64.powi(3 * seed as i32 - 16);
        let [x, centers] = [&case.x, &case.centers].map(|cells| (cells + 32.0) * factor);
        Case { x, centers, gamma: GAMMA * factor * factor, ..case }
    });
}

#[test]
fn repeated_rows_against_counts() {
    for case in (0..12).map(Case::new) {
        let twice = case.select(&Vec::from_iter(0..case.labels.len()).repeat(2));
        assert_near(&twice.shares(), &case.shares());
        let mut counts = Array2::zeros((3, K));
        case.truth
            .iter()
            .zip(&case.labels)
            .for_each(|(&class, &label)| counts[[class, label]] += 2);
        assert_eq!(
            Contingency::new(&twice.truth, &twice.labels),
            Contingency::from_counts(counts.view())
        );
    }
}

/// Large clusters share each distance between its two rows, and small ones do not.
#[test]
fn silhouettes_follow_their_definition_for_clusters_of_any_size() {
    for Case { x, labels, .. } in (0..6).map(Case::new) {
        let distance = |a: usize, b: usize| {
            let squares = Vec::from_iter(
                (&x.row(a) - &x.row(b)).pow2().into_iter().filter(|square| !square.is_nan()),
            );
            (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
        };
        let of_row = |row: usize| {
            let mean = |cluster: usize| {
                let others =
                    (0..labels.len()).filter(|&other| other != row && labels[other] == cluster);
                let distances = Vec::from_iter(
                    others.map(|other| distance(row, other)).filter(|d| !d.is_nan()),
                );
                distances.iter().sum::<f64>() / distances.len() as f64
            };
            let others = (0..K).filter(|&cluster| cluster != labels[row]);
            let (a, b) = (mean(labels[row]), others.map(mean).fold(f64::INFINITY, f64::min));
            (b - a) / a.max(b)
        };
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| silhouette_samples(x.view(), &labels).unwrap())
        });
        assert_eq!(one, three);
        assert_near(&one, &Vec::from_iter((0..labels.len()).map(of_row)));
    }
}

#[test]
fn a_confidence_or_a_centre_that_is_no_number_is_named() {
    let mut case = Case::new(0);
    (case.confidence[7], case.centers[[2, 1]]) = (f64::NAN, f64::NAN);
    let surest = accuracy_of_surest(&case.truth, &case.labels, &case.confidence, 0.5);
    assert!(surest.unwrap_err().to_string().contains("row 7"));
    let index = xie_beni(case.x.view(), case.memberships.view(), case.centers.view(), 2.0);
    assert!(index.unwrap_err().to_string().contains("centre 2, column 1"));
}
