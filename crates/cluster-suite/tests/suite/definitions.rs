//! Stopping rules, votes, margins and densities against plain restatements of their definitions.

use cluster_core::{Input, Mixed};
use cluster_fuzzy::{FuzzyCMeans, KPrototypes, Mismatch, Stopping, density_weights};
use cluster_kmeans::{KMeans, Start, Variance};
use cluster_suite::{assert_near, blobs, column, with_gaps};
use cluster_threeway::{Columns, ThreeWay, ThreeWayModel};
use ndarray::{Array2, Axis, array, s};
use serde::Deserialize;
use serde_json::json;

/// Groups that overlap, so that a run is long, in more than one block; and a start.
fn slow_table() -> (Array2<f64>, Array2<f64>) {
    let x = blobs::<f64>((5000, 3, 4), 1.0, 1).0 * 7.0;
    let start = x.slice(s![..4, ..]).to_owned();
    (x, start)
}

/// `changes` has the change that each iteration makes. A run must stop at the first that is within
/// its tolerance.
#[track_caller]
fn assert_stops(changes: &[f64], iterations: impl Fn(f64) -> usize) {
    for tolerance in changes[2..5].iter().flat_map(|change| [change * 0.999, change * 1.001]) {
        let first = changes.iter().position(|&change| change <= tolerance).unwrap();
        assert_eq!(iterations(tolerance), first + 1, "{tolerance} among {changes:?}");
    }
}

fn squared_distances(x: &Array2<f64>, centers: &Array2<f64>) -> Array2<f64> {
    let distance =
        |(row, center): (usize, usize)| (&x.row(row) - &centers.row(center)).pow2().sum();
    Array2::from_shape_fn((x.nrows(), centers.nrows()), distance)
}

#[test]
fn k_means_stops_by_its_moves_over_the_variance_of_a_column() {
    let (x, start) = slow_table();
    let settings = KMeans::new(4).start(Start::Given(start.clone()));
    let after = |steps| settings.clone().max_iter(steps).tol(0.0).fit(&x).unwrap().model.centers();
    let course = Vec::from_iter([start].into_iter().chain((1..12).map(after)));
    for variance in [Variance::WithinClusters, Variance::WholeTable] {
        let change = |pair: &[Array2<f64>]| {
            let nearest =
                squared_distances(&x, &pair[0]).fold_axis(Axis(1), f64::MAX, |a, b| a.min(*b));
            let of_column = match variance {
                Variance::WithinClusters => nearest.sum() / x.len() as f64,
                Variance::WholeTable => x.var_axis(Axis(0), 0.0).mean().unwrap(),
            };
            (&pair[1] - &pair[0]).pow2().sum() / of_column
        };
        assert_stops(&Vec::from_iter(course.windows(2).map(change)), |tol| {
            settings.clone().variance(variance).tol(tol).fit(&x).unwrap().report.iterations
        });
    }
}

#[test]
fn fcm_updates_and_stops_as_its_formulas_say() {
    let (x, start) = slow_table();
    let settings = FuzzyCMeans::new(4).fuzziness(2.0).start(Start::Given(start.clone()));
    let (mut centers, mut before) = (start, None);
    let (mut of_centers, mut of_memberships) = (Vec::new(), Vec::new());
    for _ in 0..20 {
        let distances = squared_distances(&x, &centers).mapv(|distance| distance.max(1e-200));
        let memberships =
            distances.recip() / distances.recip().sum_axis(Axis(1)).insert_axis(Axis(1));
        let weights = memberships.pow2();
        let next = weights.t().dot(&x) / weights.sum_axis(Axis(0)).insert_axis(Axis(1));
        of_centers
            .push((&next - &centers).pow2().sum() * x.len() as f64 / (weights * distances).sum());
        let moved =
            |before: Array2<f64>| (before - &memberships).abs().fold(0.0, |a: f64, &b| a.max(b));
        of_memberships.push(before.replace(memberships.clone()).map_or(f64::INFINITY, moved));
        centers = next;
    }
    assert_near(
        &settings.clone().max_iter(20).tol(0.0).fit(&x).unwrap().model.centers(),
        &centers,
        1e-9,
    );
    for (stopping, changes) in
        [(Stopping::Centers, of_centers), (Stopping::Memberships, of_memberships)]
    {
        assert_stops(&changes, |tol| {
            settings.clone().stopping(stopping).tol(tol).fit(&x).unwrap().report.iterations
        });
    }
}

#[test]
fn sums_are_taken_afresh_once_a_huge_row_has_left_a_cluster() {
    // The second centre starts empty, and takes the huge row from the first.
    let start = Start::Given(column(&[0.4, -50.0]));
    let fit = KMeans::new(2).start(start).fit(&column(&[0.0, 1.0, 1e17])).unwrap();
    assert_eq!(fit.model.centers()[[0, 0]], 0.5);
}

#[test]
fn a_cluster_that_loses_its_rows_during_a_run_gets_another() {
    // After one move, 10 leaves the second cluster for the first, and 18 and 19 for the third.
    let (x, start) = (column(&[1.0, 9.0, 10.0, 18.0, 19.0, 20.1]), column(&[1.0, 18.0, 20.1]));
    let fit = KMeans::new(3).start(Start::Given(start)).fit(&x).unwrap();
    assert_eq!(fit.partition.labels(), [0, 1, 1, 2, 2, 2]);
}

#[test]
fn restarts_are_compared_by_the_weighted_objective() {
    // Pairing 4 with 0 costs 32, and with 10 costs 28.8. Without the weights the first would win.
    let (x, weights) = (column(&[0.0, 4.0, 10.0]), array![4.0, 4.0, 1.0]);
    for seed in 0..20 {
        let settings = KMeans::paper(2).n_init(20).seed(seed);
        let fit = settings.fit(Input::from(&x).weights(weights.view())).unwrap();
        assert!((fit.report.objective - 28.8).abs() < 1e-12);
    }
}

#[test]
fn a_three_way_label_is_the_top_vote_and_its_confidence_the_share_of_those_cast() {
    let whole = blobs::<f64>((600, 4, 4), 1.0, 2).0;
    let model = ThreeWay::paper(4).columns(Columns::Share(0.5)).fit(&whole).unwrap().model;
    for x in [with_gaps(&whole, 0.4, 0), whole] {
        let (partition, shares) =
            (model.predict(x.view()).unwrap(), model.vote_shares(x.view()).unwrap());
        let cast = model.votes(x.view()).unwrap().sum_axis(Axis(1));
        assert!(partition.confidence().iter().any(|&share| share < 0.5));
        for (row, shares) in shares.rows().into_iter().enumerate() {
            let top = shares.fold(0.0, |a: f64, &b| a.max(b));
            assert_eq!(shares[partition.labels()[row]], top);
            assert_eq!(partition.confidence()[row], if cast[row] > 0.0 { top } else { 0.0 });
        }
    }
}

#[test]
fn an_ensemble_whose_parts_disagree_does_not_load() {
    let model = ThreeWay::new(2).fit(&blobs::<f64>((40, 1, 2), 5.0, 0).0).unwrap().model;
    let saved = serde_json::to_value(&model).unwrap();
    assert_eq!(ThreeWayModel::deserialize(&saved).unwrap(), model);
    for (part, value) in [
        ("k", json!(3)),
        ("claims", json!([null])),
        ("reference", json!(10)),
        ("members/0/columns", json!([1])),
        ("members/0/centers", json!([0.0])),
        ("members/0/centers", json!([0.0, 1e200])),
        ("members/0/votes_for", json!([1, 1])),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(&format!("/ensemble/{part}")).unwrap() = value;
        assert!(ThreeWayModel::deserialize(&damaged).is_err(), "{part}");
    }
}

#[test]
fn where_only_modes_count_a_margin_is_over_the_distance_between_the_modes() {
    let mixed = |numbers: &[f64], codes: &[u32]| {
        Mixed::new(column(numbers).view(), column(codes).view()).unwrap()
    };
    let rows = mixed(&[0.0, 0.0, 0.0, 4.0, 4.0, 4.0], &[0, 0, 1, 1, 1, 0]);
    let settings = KPrototypes::new(2).mismatch(Mismatch::Mode).gamma(2.0);
    let model =
        settings.start(Start::Given(array![[0.0, 0.0], [4.0, 1.0]])).fit(&rows).unwrap().model;
    // The row is at 1 and 9 + 2, and the prototypes are 16 + 2 apart.
    let confidence = model.predict(&mixed(&[1.0], &[0])).unwrap().confidence()[0];
    assert!((confidence - (1.0 + 10.0 / 18.0) / 2.0).abs() < 1e-12, "{confidence}");
}

#[test]
fn a_sampled_density_counts_each_drawn_row_for_its_share_of_the_table() {
    // A row by itself has the density 1, and each of the others the root of their number.
    let x = Array2::from_shape_fn((40_001, 1), |(row, _)| f64::from(row == 0));
    let weights = density_weights(&x, 0).unwrap();
    assert!((weights[1] / weights[0] - 200.0).abs() < 0.1, "{}", weights[1] / weights[0]);
}
