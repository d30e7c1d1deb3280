//! k-means against worked cases, scikit-learn and a plain Lloyd's algorithm.

use cluster_core::{Float, Input, Scaler, Scaling, Warning};
use cluster_kmeans::{KMeans, Start};
use cluster_metrics::{accuracy, misclassified};
use cluster_suite::{assert_near, blobs, column, dataset, matrix, numbers, with_gaps};
use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use serde::Deserialize;

const B: [f64; 4] = [0.0, 1.0, 10.0, 11.0];

fn from(start: Array2<f64>) -> KMeans {
    KMeans::new(start.nrows()).start(Start::Given(start)).tol(0.0)
}

#[test]
fn two_pairs() {
    let fit = KMeans::new(2).fit(&column(&B)).unwrap();
    assert_eq!(fit.model.centers(), column(&[0.5, 10.5]));
    assert_eq!((fit.report.objective, fit.report.converged), (1.0, true));
}

#[test]
fn one_cluster_is_the_mean_and_all_core() {
    let fit = KMeans::new(1).fit(&column(&B)).unwrap();
    assert_eq!((fit.model.centers(), fit.report.objective), (column(&[5.5]), 101.0));
    assert_eq!((fit.partition.core(), fit.partition.confidence()), (&[true; 4][..], &[1.0; 4][..]));
}

#[test]
fn margins_give_regions_and_confidence() {
    // With centres 0.5 and 10.5 the margin of x in the first cluster is (5.5 − x) / 5.
    let model = KMeans::new(2).fit(&column(&B)).unwrap().model;
    assert_eq!(model.margins(column(&[-4.5, 3.0]).view()).unwrap(), [2.0, 0.5]);
    let rows = model.predict(column(&[-3.0, 0.5, 3.0, 5.0, 5.5, 6.0, f64::NAN]).view()).unwrap();
    assert_near(
        &column(rows.confidence()),
        &column(&[1.0, 1.0, 0.75, 0.55, 0.5, 0.55, 0.5]),
        1e-15,
    );
    assert_eq!(rows.regions(), array![[2, 0], [2, 0], [2, 0], [1, 1], [1, 1], [1, 1], [1, 1]]);
}

#[test]
fn margins_are_the_same_with_many_centres() {
    // The distances between centres come from a table for the first, and not for the second.
    for k in [100, 2100] {
        let grid: Vec<f64> = (0..k).map(|step| 10.0 * f64::from(step)).collect();
        let model = from(column(&grid)).fit(&column(&grid)).unwrap().model;
        let rows = model.predict(column(&[502.5, 504.5]).view()).unwrap();
        assert_near(&column(rows.confidence()), &column(&[0.75, 0.55]), 1e-12);
        assert_eq!((rows.also(0), rows.also(1)), (vec![], vec![51]));
    }
}

#[test]
fn a_row_without_the_deciding_column_is_in_the_boundary() {
    let x = array![[0.0, 0.0], [0.0, 1.0], [10.0, 0.1], [10.0, 1.1]];
    let model = KMeans::new(2).fit(&x).unwrap().model;
    let rows = model.predict(array![[f64::NAN, 0.0], [0.0, f64::NAN]].view()).unwrap();
    assert_eq!(rows.regions(), array![[1, 1], [2, 0]]);
}

#[test]
fn centres_average_the_observed_cells() {
    let nan = f64::NAN;
    let x = array![[0.0, 2.0], [1.0, nan], [nan, 4.0], [20.0, 30.0], [22.0, nan]];
    let fit = KMeans::new(2).fit(&x).unwrap();
    assert_eq!(fit.model.centers(), array![[0.5, 3.0], [21.0, 30.0]]);
    assert_eq!(fit.report.objective, 0.5 + 2.0 + 2.0);
}

#[test]
fn an_empty_cluster_takes_the_farthest_row() {
    let fit = from(column(&[0.0, 10.0, 500.0])).fit(&column(&B)).unwrap();
    assert!(!fit.partition.sizes().contains(&0));
    assert_eq!(fit.report.objective, 0.5);
}

#[test]
fn labels_match_the_centres_when_the_limit_stops_a_run() {
    let fit = from(column(&[0.0, 2.0])).max_iter(1).fit(&column(&[0.0, 2.0, 3.0, 10.0])).unwrap();
    assert_eq!(fit.model.centers(), column(&[0.0, 5.0]));
    assert_eq!(fit.partition.labels(), [0, 0, 1, 1]);
    assert_eq!(fit.report.warnings, [Warning::NotConverged { max_iter: 1 }]);
    assert!(!fit.report.converged);
}

#[test]
fn two_distant_rows_in_a_million_get_their_own_centre() {
    let mut x = Array2::<f64>::zeros((1_000_000, 1));
    (x[[123_456, 0]], x[[999_999, 0]]) = (1000.0, 1000.0);
    assert_eq!(KMeans::new(2).fit(&x).unwrap().model.centers(), column(&[0.0, 1000.0]));
}

#[test]
fn the_sample_keeps_a_small_group_that_is_near_by_the_scale_of_the_table() {
    let (mut x, mut groups) = blobs::<f64>((200_000, 2, 3), 1e5, 4);
    let near_the_first = &x.row(0) + 2000.0;
    for row in [7, 70_007, 140_007] {
        x.row_mut(row).assign(&near_the_first);
        groups[row] = 3;
    }
    for seed in 0..3 {
        let fit = KMeans::new(4).seed(seed).fit(&x).unwrap();
        assert_eq!(accuracy(&groups, fit.partition.labels()), Ok(1.0));
    }
}

#[test]
fn a_row_of_weight_zero_changes_neither_the_scale_nor_the_fit() {
    let (x, weights) = (column(&[0.0, 1.0, 10.0, 11.0, 10_000.0]), array![1.0, 1.0, 1.0, 1.0, 0.0]);
    let scaler = Scaler::fit(Scaling::Auto, Input::new(x.view()).weights(weights.view())).unwrap();
    assert_eq!(scaler, Scaler::fit(Scaling::Auto, &column(&B)).unwrap());
    let fit = KMeans::new(2).fit(Input::new(x.view()).weights(weights.view())).unwrap();
    assert_eq!((fit.model.centers(), fit.report.objective), (column(&[0.5, 10.5]), 1.0));
    assert_eq!(fit.partition.labels(), [0, 0, 1, 1, 1]);
}

#[test]
fn weight_two_is_a_repeated_row_even_when_clusters_start_empty() {
    let x = blobs::<f64>((200, 3, 4), 2.0, 6).0;
    let repeated = concatenate![Axis(0), x, x.slice(s![..120, ..])];
    let weights = Array1::from_shape_fn(200, |row| if row < 120 { 2.0 } else { 1.0 });
    let settings =
        from(concatenate![Axis(0), x.slice(s![..3, ..]), Array2::from_elem((3, 3), 99.0)]);
    let weighted = settings.fit(Input::new(x.view()).weights(weights.view())).unwrap();
    let plain = settings.fit(&repeated).unwrap();
    assert_near(&weighted.model.centers(), &plain.model.centers(), 1e-12);
    assert!((weighted.report.objective - plain.report.objective).abs() < 1e-9);
}

#[test]
fn as_many_clusters_as_distinct_rows() {
    let x =
        Array2::from_shape_fn((600, 2), |(row, column)| ((row % 300) * (column + 1)) as f64 / 7.0);
    for settings in [KMeans::new(300), KMeans::paper(300)] {
        let fit = settings.fit(&x).unwrap();
        assert_eq!(fit.partition.sizes(), [2; 300]);
        assert!(fit.report.objective < 1e-20);
    }
    assert_eq!(KMeans::new(300).fit(&x).unwrap().report.objective, 0.0);
}

#[test]
fn a_huge_row_that_passes_through_a_cluster_leaves_no_trace() {
    // 1e17 starts in the second cluster, whose sums cannot hold it and 10.25 at once.
    let x = column(&[0.0, 1.0, 10.25, 11.0, 1e17, 3e17]);
    let fit = from(column(&[0.0, 10.0, -50.0, 4e17])).fit(&x).unwrap();
    let mut centers = fit.model.centers().column(0).to_vec();
    centers.sort_by(f64::total_cmp);
    assert_eq!(centers, [0.5, 10.625, 1e17, 3e17]);
}

#[test]
fn one_distant_group_does_not_stop_the_run_early() {
    let mut x = blobs::<f64>((2000, 2, 3), 1.5, 8).0;
    x.slice_mut(s![1000.., ..]).mapv_inplace(|cell| cell * 0.01 + 1e6);
    let start = Start::Given(x.select(Axis(0), &[0, 1, 2, 1999]));
    let objective =
        |settings: KMeans| settings.start(start.clone()).fit(&x).unwrap().report.objective;
    assert!(objective(KMeans::new(4)) < 1.001 * objective(KMeans::new(4).tol(0.0)));
}

#[test]
fn one_typo_in_penguins_changes_only_a_few_rows() {
    let clean = numbers(&dataset("penguins.csv"), 2..6);
    let labels = |x: &Array2<f64>| {
        let scaler = Scaler::fit(Scaling::Auto, x).unwrap();
        let fit = KMeans::new(3).fit(&scaler.transform(x.view()).unwrap()).unwrap();
        (fit.partition.labels().to_vec(), scaler)
    };
    for column in 0..4 {
        let mut typed = clean.clone();
        typed[[20, column]] *= 10.0;
        let (found, scaler) = labels(&typed);
        assert!(misclassified(&labels(&clean).0, &found).unwrap() <= 5);
        assert!(scaler.columns()[column].is_outlier(typed[[20, column]]));
    }
}

#[test]
fn the_search_gives_each_group_of_a_grid_its_own_centre() {
    let (noise, groups) = blobs::<f64>((4900, 2, 49), 0.0, 9);
    let place =
        |(row, column): (usize, usize)| 8.0 * [groups[row] / 7, groups[row] % 7][column] as f64;
    let x = noise + Array2::from_shape_fn((4900, 2), place);
    for seed in 0..5 {
        let fit = KMeans::new(49).start(Start::Random).seed(seed).fit(&x).unwrap();
        assert!(accuracy(&groups, fit.partition.labels()).unwrap() > 0.999);
    }
}

#[test]
fn a_cluster_that_no_row_needs_does_not_keep_the_run_going() {
    let x = array![[3.0, 3.0, 3.0], [f64::NAN, 3.0, 3.0], [0.1, 2.0, 3.0], [1.0, 1.0, 2.0]] * 0.7;
    let weights = array![3.0, 0.1, 3.0, 3.0];
    assert!(
        KMeans::new(4).fit(Input::new(x.view()).weights(weights.view())).unwrap().report.converged
    );
}

#[test]
fn bad_settings_are_named() {
    let refusal = |settings: KMeans| settings.fit(&column(&B)).unwrap_err().to_string();
    assert!(refusal(KMeans::new(2).tol(f64::NAN)).starts_with("tol is NaN"));
    assert!(refusal(KMeans::new(2).max_iter(0)).starts_with("max_iter is 0"));
    assert!(refusal(KMeans::new(2).n_init(0)).starts_with("n_init is 0"));
    assert!(refusal(from(column(&[0.0, f64::NAN]))).contains("centre 1, column 0"));
    assert!(refusal(from(array![[0.0, 1.0]])).contains("columns in the start centres"));
    assert!(refusal(KMeans::new(2).start(Start::Given(column(&B)))).contains("expected 2 start"));
}

/// Lloyd's algorithm with no bounds, blocks or running sums.
fn plain_lloyd(x: &Array2<f64>, mut centers: Array2<f64>, iterations: usize) -> Array2<f64> {
    for _ in 0..iterations {
        let (mut sums, mut counts) = (centers.mapv(|_| 0.0), centers.mapv(|_| 0.0));
        for row in x.rows() {
            let observed = || row.iter().enumerate().filter(|(_, cell)| !cell.is_nan());
            let distance = |&c: &usize| {
                observed().map(|(j, cell)| (cell - centers[[c, j]]).powi(2)).sum::<f64>()
            };
            let label =
                (0..centers.nrows()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
            for (column, cell) in observed() {
                sums[[label, column]] += cell;
                counts[[label, column]] += 1.0;
            }
        }
        centers = sums / counts;
    }
    centers
}

fn bounds_change_nothing<T: Float>(tolerance: f64) {
    for (shape, missing) in [
        ((5000, 2, 30), 0.0),
        ((3000, 19, 21), 0.0),
        ((4500, 7, 18), 0.2),
        ((4000, 17, 33), 0.1),
        ((4000, 17, 32), 0.0),
        // With so many clusters, rows are also measured against the centres that still move.
        ((6000, 24, 70), 0.0),
        ((6000, 24, 64), 0.1),
    ] {
        let whole = blobs::<T>(shape, 2.0, 10).0;
        let start = whole.slice(s![..shape.2, ..]).mapv(T::widen);
        let x = with_gaps(&whole, missing, 11);
        let fit = from(start.clone()).max_iter(25).fit(&x).unwrap();
        assert_near(&fit.model.centers(), &plain_lloyd(&x.mapv(T::widen), start, 25), tolerance);
        assert_eq!(fit.model.labels(x.view()).unwrap(), fit.partition.labels());
        assert!(fit.report.history.is_sorted_by(|a, b| b <= &(a * (1.0 + 1e-12))));
    }
}

#[test]
fn bounds_and_running_sums_give_the_centres_of_plain_lloyd() {
    bounds_change_nothing::<f64>(1e-11);
    bounds_change_nothing::<f32>(1e-5);
}

#[derive(Deserialize)]
struct Case {
    x: Vec<Vec<f64>>,
    weights: Vec<f64>,
    start: Vec<Vec<f64>>,
    max_iter: usize,
    labels: Vec<usize>,
    centers: Vec<Vec<f64>>,
    objective: f64,
}

#[test]
fn lloyd_from_the_same_start_agrees_with_scikit_learn() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("../oracle/lloyd.json")).unwrap();
    assert_eq!(cases.len(), 12);
    for case in cases {
        let (x, weights) = (matrix(&case.x), Array1::from(case.weights));
        let settings = from(matrix(&case.start)).max_iter(case.max_iter);
        let fit = settings.fit(Input::new(x.view()).weights(weights.view())).unwrap();
        assert_eq!(fit.partition.labels(), case.labels);
        assert_near(&fit.model.centers(), &matrix(&case.centers), 1e-9);
        assert!((fit.report.objective / case.objective - 1.0).abs() < 1e-9);
    }
}
