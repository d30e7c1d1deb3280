//! The fuzzy methods for numbers against worked cases, scikit-fuzzy and plain NumPy.

use cluster_core::{Error, Float, Input, Intervals, Warning};
use cluster_fuzzy::{
    DiWifcm, FuzzyCMeans, FuzzyModel, Ifcm, NeighborIntervals, Start, Strategy, density_weights,
};
use cluster_kmeans::KMeans;
use cluster_metrics::{adjusted_rand, misclassified, partition_coefficient};
use cluster_suite::{assert_near, blobs, column, dataset, matrix, numbers, with_gaps};
use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use serde::Deserialize;

const STRATEGIES: [Strategy; 4] = [Strategy::Wds, Strategy::Pds, Strategy::Ocs, Strategy::Nps];

#[test]
fn iris_gives_the_published_centres() {
    let iris = dataset("iris.csv");
    let x = numbers(&iris, 0..4);
    for settings in [FuzzyCMeans::new(3).fuzziness(2.0), FuzzyCMeans::paper(3)] {
        let fit = settings.fit(&x).unwrap();
        let expected = array![
            [5.889, 2.761, 4.364, 1.397],
            [5.004, 3.414, 1.483, 0.254],
            [6.775, 3.052, 5.647, 2.054]
        ];
        assert_near(&fit.model.centers(), &expected, 1e-3);
        assert!((fit.report.objective - 60.5057).abs() < 1e-4 && fit.report.converged);
        assert_eq!(misclassified(&iris.levels(4).codes, fit.partition.labels()), Ok(16));
        let memberships = fit.model.memberships(x.view()).unwrap();
        assert!((partition_coefficient(memberships.view()).unwrap() - 0.7834).abs() < 1e-4);
    }
}

/// A model whose centres are these values, since each row lies on its own.
fn model_at<T: Float>(centers: &[T]) -> FuzzyModel {
    FuzzyCMeans::new(centers.len()).fuzziness(2.0).fit(&column(centers)).unwrap().model
}

#[test]
fn a_row_on_a_centre_belongs_to_it_alone_in_any_unit() {
    let expected = array![[1.0, 0.0], [0.0, 1.0], [16.0 / 17.0, 1.0 / 17.0]];
    for unit in [1.0, 1e-18] {
        let rows = column(&[0.0, 5.0 * unit, unit]);
        assert_near(
            &model_at(&[0.0, 5.0 * unit]).memberships(rows.view()).unwrap(),
            &expected,
            1e-15,
        );
        let single = model_at(&[0.0, 5.0 * unit as f32]);
        let rows = column(&[0.0, 5.0 * unit as f32, unit as f32]);
        assert_near(&single.memberships(rows.view()).unwrap(), &expected, 1e-6);
    }
}

#[test]
fn a_row_on_two_centres_is_shared_between_them() {
    let x = array![[0.0, 0.0], [0.0, 4.0], [9.0, 9.0]];
    let model = FuzzyCMeans::new(3).fit(&x).unwrap().model;
    assert_eq!(model.memberships(array![[0.0, f64::NAN]].view()).unwrap(), array![[0.5, 0.5, 0.0]]);
}

#[test]
fn a_fuzzifier_near_one_gives_hard_clusters() {
    let x = column(&[0.0, 0.01, 0.1, 0.11]);
    let fit = FuzzyCMeans::new(2).fuzziness(1.0001).fit(&x).unwrap();
    assert_near(&fit.model.centers(), &column(&[0.005, 0.105]), 1e-15);
    assert_eq!(
        fit.model.memberships(x.view()).unwrap(),
        array![[1., 0.], [1., 0.], [0., 1.], [0., 1.]]
    );
}

#[test]
fn a_fuzzifier_of_one_or_less_is_refused() {
    let x = column(&[0.0, 1.0]);
    for m in [1.0, 0.8, f64::NAN, f64::INFINITY] {
        let errors = [
            FuzzyCMeans::new(2).fuzziness(m).fit(&x).unwrap_err(),
            DiWifcm::new(2).fuzziness(m).fit(&x).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| error.to_string().contains("fuzzifier above 1")));
    }
}

#[test]
fn centres_stay_on_the_ten_unit_vectors() {
    let x = Array2::from_shape_fn((200, 10), |(row, column)| f64::from(row % 10 == column));
    assert_near(&FuzzyCMeans::new(10).fit(&x).unwrap().model.centers(), &Array2::eye(10), 1e-12);
    assert_near(&DiWifcm::new(10).fit(&x).unwrap().model.centers(), &Array2::eye(10), 1e-12);
}

#[test]
fn the_default_finds_two_halves_of_a_wide_table_where_two_collapses() {
    for seed in 0..5 {
        let mut x = blobs::<f64>((200, 50, 1), 0.0, seed).0;
        x.slice_mut(s![100.., 0]).mapv_inplace(|cell| cell + 4.0);
        let halves: Vec<bool> = (0..200).map(|row| row < 100).collect();
        let (fit, hard) = (FuzzyCMeans::new(2).fit(&x).unwrap(), KMeans::new(2).fit(&x).unwrap());
        let [found, yardstick] = [&fit.partition, &hard.partition]
            .map(|found| adjusted_rand(&halves, found.labels()).unwrap());
        assert!(found >= yardstick - 0.05 && found > 0.7 && fit.report.warnings.is_empty());

        let collapsed = [Warning::Collapsed { fuzziness: 2.0 }];
        let two = FuzzyCMeans::new(2).fuzziness(2.0);
        assert_eq!(two.fit(&x).unwrap().report.warnings, collapsed);
        assert_eq!(
            two.start(Start::Given(hard.model.centers())).fit(&x).unwrap().report.warnings,
            collapsed
        );
    }
}

#[test]
fn intervals_with_equal_ends_have_the_memberships_of_their_numbers() {
    let x = blobs::<f64>((300, 3, 3), 3.0, 1).0;
    let intervals = Intervals::new(x.view(), x.view()).unwrap();
    let found =
        Ifcm::new(3).tol(1e-20).fit(&intervals).unwrap().model.memberships(intervals.view());
    let expected = FuzzyCMeans::new(3).tol(1e-20).fit(&x).unwrap().model.memberships(x.view());
    assert_near(&found.unwrap(), &expected.unwrap(), 1e-9);
}

#[test]
fn a_reversed_interval_names_its_cell() {
    let error = Intervals::new(array![[0.0, 0.0], [0.0, 3.0]].view(), Array2::ones((2, 2)).view());
    assert_eq!(error, Err(Error::ReversedInterval { row: 1, column: 1, lower: 3.0, upper: 1.0 }));
}

#[test]
fn whole_data_with_too_few_complete_rows_names_the_other_strategies() {
    let x = array![[0.0, f64::NAN], [1.0, 1.0], [f64::NAN, 10.0], [11.0, f64::NAN]];
    let error = FuzzyCMeans::new(2).strategy(Strategy::Wds).fit(&x).unwrap_err();
    assert!(error.to_string().contains("pds, ocs or nps"));
}

#[test]
fn the_objective_never_rises_but_under_nearest_prototypes() {
    for (seed, m) in (0..12).zip([2.0, 1.25, 1.7, 3.0].into_iter().cycle()) {
        let whole = blobs::<f64>((400, 4, 5), 1.5, seed).0;
        let (x, start) =
            (with_gaps(&whole, 0.2, seed), Start::Given(whole.slice(s![..5, ..]).to_owned()));
        let settings = FuzzyCMeans::new(5).fuzziness(m).start(start.clone()).max_iter(40).tol(0.0);
        let mut reports = vec![settings.fit(&whole).unwrap().report];
        reports
            .push(DiWifcm::new(5).fuzziness(m).start(start).max_iter(40).fit(&x).unwrap().report);
        reports.extend(
            STRATEGIES[..3]
                .iter()
                .map(|&strategy| settings.clone().strategy(strategy).fit(&x).unwrap().report),
        );
        for report in reports {
            assert!(
                report.history.len() > 5
                    && report.history.is_sorted_by(|a, b| *b <= a * (1.0 + 1e-13))
            );
        }
    }
}

#[test]
fn weight_two_is_a_repeated_row() {
    let whole = blobs::<f64>((150, 3, 3), 2.0, 6).0;
    let (x, start) = (with_gaps(&whole, 0.1, 6), Start::Given(whole.slice(s![..3, ..]).to_owned()));
    let repeated = concatenate![Axis(0), x, x.slice(s![..60, ..])];
    let weights = Array1::from_shape_fn(150, |row| if row < 60 { 2.0 } else { 1.0 });
    let weighted = Input::new(x.view()).weights(weights.view());
    for strategy in STRATEGIES {
        let settings = FuzzyCMeans::new(3).strategy(strategy).start(start.clone());
        assert_near(
            &settings.fit(weighted).unwrap().model.centers(),
            &settings.fit(&repeated).unwrap().model.centers(),
            1e-9,
        );
    }
    let settings = DiWifcm::new(3).start(start);
    assert_near(
        &settings.fit(weighted).unwrap().model.centers(),
        &settings.fit(&repeated).unwrap().model.centers(),
        1e-9,
    );
}

#[test]
fn a_filled_cell_does_not_make_a_row_core() {
    let x = array![[0.0, 0.0], [0.0, 1.0], [10.0, 0.1], [10.0, 1.1]];
    let new = array![[f64::NAN, 0.0], [0.0, f64::NAN]];
    for strategy in STRATEGIES {
        let model = FuzzyCMeans::new(2).strategy(strategy).fit(&x).unwrap().model;
        assert_eq!(model.predict(new.view()).unwrap().core(), [false, true]);
    }
    let model =
        DiWifcm::new(2).intervals(NeighborIntervals::new().neighbors(1)).fit(&x).unwrap().model;
    assert_eq!(model.predict(new.view()).unwrap().core(), [false, true]);
}

#[test]
fn neighbours_tie_by_row_order_and_a_row_without_any_takes_the_column() {
    let nan = f64::NAN;
    let x = array![[1.0, 2.0], [1.0, 4.0], [1.0, 4.0], [3.0, 2.0], [1.0, nan], [nan, nan]];
    let neighbors = NeighborIntervals::new().neighbors(1).fit(&x).unwrap();
    let intervals = neighbors.intervals(x.view()).unwrap();
    assert_eq!(intervals.lower().column(1), array![2.0, 4.0, 4.0, 2.0, 2.0, 2.0]);
    assert_eq!(intervals.upper().column(1), array![2.0, 4.0, 4.0, 2.0, 2.0, 4.0]);
}

#[test]
fn a_sample_estimates_the_density_of_a_large_table() {
    // Two points, far apart by the radius, with four times the rows at one as at the other.
    let x = Array2::from_shape_fn((50_000, 1), |(row, _)| f64::from(row % 5 == 0));
    let weights = density_weights(&x, 0).unwrap();
    assert!(
        (weights[1] / weights[0] - 2.0).abs() < 0.05
            && (weights.mean().unwrap() - 1.0).abs() < 1e-9
    );
}

type Rows = Vec<Vec<f64>>;

#[derive(Deserialize)]
struct Case {
    x: Rows,
    start: Rows,
    m: f64,
    iterations: usize,
    centers: Rows,
    memberships: Rows,
    gaps: Vec<[usize; 2]>,
    strategies: Vec<(Strategy, Rows)>,
    ends: Rows,
    density: Vec<f64>,
    interval_centers: Rows,
}

#[test]
fn fits_from_the_same_start_agree_with_scikit_fuzzy_and_numpy() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("../oracle/fuzzy.json")).unwrap();
    assert_eq!(cases.len(), 4);
    for case in cases {
        let (mut x, k, start) =
            (matrix(&case.x), case.start.len(), Start::Given(matrix(&case.start)));
        let settings = FuzzyCMeans::new(k).fuzziness(case.m).start(start.clone()).tol(0.0);
        let model = settings.clone().max_iter(case.iterations).fit(&x).unwrap().model;
        assert_near(&model.centers(), &matrix(&case.centers), 1e-9);
        assert_near(&model.memberships(x.view()).unwrap(), &matrix(&case.memberships), 1e-9);

        case.gaps.into_iter().for_each(|cell| x[cell] = f64::NAN);
        for (strategy, centers) in case.strategies {
            assert_near(
                &settings.clone().strategy(strategy).fit(&x).unwrap().model.centers(),
                &matrix(&centers),
                1e-6,
            );
        }
        let intervals = NeighborIntervals::new().fit(&x).unwrap().intervals(x.view()).unwrap();
        assert_near(&intervals.view().to_owned(), &matrix(&case.ends), 1e-12);
        assert_near(
            &column(&density_weights(&intervals, 0).unwrap().to_vec()),
            &column(&case.density),
            1e-12,
        );
        let model = DiWifcm::new(k).fuzziness(case.m).start(start).tol(0.0).fit(&x).unwrap().model;
        assert_near(
            &model.interval_centers().unwrap().view().to_owned(),
            &matrix(&case.interval_centers),
            1e-6,
        );
    }
}
