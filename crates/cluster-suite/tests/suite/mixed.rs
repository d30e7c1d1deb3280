//! The methods for numbers and categories, and Mahalanobis distance, against worked cases and peers.

use cluster_core::{Error, Input, MISSING_LEVEL, Mahalanobis, Mixed, Scaler, Scaling, Warning};
use cluster_fuzzy::{Fkp, FuzzyCMeans, KPrototypes, Mismatch, Prototypes, Schedule, Start, Wfkp};
use cluster_kmeans::KMeans;
use cluster_metrics::accuracy;
use cluster_pipeline::{FitOptions, Flag, Method};
use cluster_suite::{assert_near, blobs, categories, column, dataset, matrix, numbers};
use cluster_table::{ReadOptions, Table};
use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use serde::Deserialize;

const PRESETS: [fn(usize) -> Prototypes; 3] = [KPrototypes::new, Fkp::new, Wfkp::new];

fn mixed(numbers: &[f64], levels: &[u32]) -> Mixed<f64> {
    Mixed::new(column(numbers).view(), column(levels).view()).unwrap()
}

/// The first `numeric` columns as numbers, and the rest as codes.
fn split(cells: &Array2<f64>, numeric: usize) -> Mixed<f64> {
    Mixed::new(
        cells.slice(s![.., ..numeric]),
        cells.slice(s![.., numeric..]).mapv(|code| code as u32).view(),
    )
    .unwrap()
}

#[test]
fn a_constant_category_does_not_stop_the_start() {
    let rows = mixed(&[0., 1., 2., 3., 4., 5., 6., 7., 8., 1000.], &[0; 10]);
    for seed in 0..20 {
        assert_eq!(KPrototypes::new(5).seed(seed).fit(&rows).unwrap().report.objective, 3.5);
        assert!(
            !KPrototypes::paper(5).seed(seed).fit(&rows).unwrap().partition.sizes().contains(&0)
        );
    }
}

#[test]
fn a_missing_category_is_no_level_and_matches_nothing() {
    let rows = mixed(&[0.0, 1.0, 2.0, 10.0, 11.0], &[0, 0, MISSING_LEVEL, 1, 1]);
    let fit = KPrototypes::new(2).fit(&rows).unwrap();
    assert_eq!((fit.model.centers(), fit.model.modes()), (column(&[1.0, 10.5]), column(&[0, 1])));
    assert_eq!((fit.model.frequencies(), fit.report.objective), (vec![Array2::eye(2)], 2.5));
    // As a level, the gaps would outnumber the one value and become the mode.
    let mostly_gaps = mixed(&[0.0, 1.0, 2.0], &[MISSING_LEVEL, 4, MISSING_LEVEL]);
    assert_eq!(KPrototypes::new(1).fit(&mostly_gaps).unwrap().model.modes(), column(&[4]));
}

#[test]
fn each_mismatch_follows_its_formula() {
    // One cluster whose levels have the frequencies 1/2, 1/4 and 1/4.
    let rows = mixed(&[0.0; 4], &[0, 0, 1, 2]);
    for (mismatch, cost) in
        [(Mismatch::Mode, 2.0), (Mismatch::ModeShare, 3.0), (Mismatch::Frequency, 1.25)]
    {
        let fit = KPrototypes::new(1).mismatch(mismatch).gamma(3.0).fit(&rows).unwrap();
        assert_eq!(fit.report.objective, 3.0 * cost);
    }
}

#[test]
fn neither_unit_nor_offset_changes_the_partition_or_gamma() {
    let b = column(&[0.0, 1.0, 10.0, 11.0]);
    for preset in PRESETS {
        let fits = [b.clone(), &b / 100.0, &b + 1000.0].map(|x| {
            let fit = |x: &Array2<f64>| {
                preset(2).fit(&Mixed::new(x.view(), column(&[0, 1, 0, 1]).view()).unwrap()).unwrap()
            };
            let scaled = fit(&Scaler::fit(Scaling::Auto, &x).unwrap().transform(x.view()).unwrap());
            // A variance of 1 over a Gini impurity of 1/2.
            assert!((scaled.model.gamma() - 2.0).abs() < 1e-12);
            [scaled, fit(&x)].map(|fit| fit.partition.labels().to_vec())
        });
        assert!(fits.as_flattened().iter().all(|labels| *labels == fits[0][0]), "{fits:?}");
    }
}

#[test]
fn with_only_numbers_they_are_kmeans_and_fuzzy_c_means() {
    let x = blobs::<f64>((500, 3, 6), 2.0, 2).0;
    let rows = Mixed::new(x.view(), Array2::zeros((500, 0)).view()).unwrap();
    let (hard, kmeans) =
        (KPrototypes::new(6).fit(&rows).unwrap(), KMeans::new(6).tol(0.0).fit(&x).unwrap());
    assert_eq!(
        (hard.partition.labels(), hard.partition.core()),
        (kmeans.partition.labels(), kmeans.partition.core())
    );
    assert_eq!(hard.model.gamma(), 1.0);
    let start = Start::Given(x.slice(s![..6, ..]).to_owned());
    let fuzzy =
        Fkp::new(6).fuzziness(1.7).start(start.clone()).max_iter(9).tol(0.0).fit(&rows).unwrap();
    let fcm = FuzzyCMeans::new(6).fuzziness(1.7).start(start).max_iter(9).tol(0.0).fit(&x).unwrap();
    assert_near(
        &fuzzy.model.memberships(&rows).unwrap(),
        &fcm.model.memberships(x.view()).unwrap(),
        1e-12,
    );
}

/// These tables are large enough that every search runs on a sample.
#[test]
fn a_tiny_distant_group_survives_the_sample_in_every_method() {
    for noise in [0.0, 1.0] {
        let (mut x, mut groups) = blobs::<f64>((100_000, 2, 2), 0.0, 1);
        x *= noise;
        (groups[5], groups[77_777]) = (2, 2);
        x.column_mut(0)
            .iter_mut()
            .zip(&groups)
            .for_each(|(cell, &group)| *cell += [0.0, 20.0, 1e5][group]);
        let rows = Mixed::new(x.view(), column(&groups).mapv(|group| group as u32).view()).unwrap();
        for seed in 0..3 {
            let mut found = Vec::from(
                PRESETS.map(|preset| preset(3).gamma(1.0).seed(seed).fit(&rows).unwrap().partition),
            );
            found.push(KMeans::new(3).seed(seed).fit(&x).unwrap().partition);
            found.push(FuzzyCMeans::new(3).seed(seed).fit(&x).unwrap().partition);
            found.push(cluster_threeway::ThreeWay::new(3).seed(seed).fit(&x).unwrap().partition);
            assert!(found.iter().all(|found| accuracy(&groups, found.labels()) == Ok(1.0)));
        }
    }
}

#[test]
fn only_categories_work_too() {
    let groups = blobs::<f64>((300, 0, 3), 0.0, 3).1;
    let rows = Mixed::new(
        Array2::<f32>::zeros((300, 0)).view(),
        categories(&groups, (12, 6), 0.8, 3).view(),
    )
    .unwrap();
    for preset in PRESETS.into_iter().chain([Wfkp::paper as fn(_) -> _]) {
        assert!(
            accuracy(&groups, preset(3).fit(&rows).unwrap().partition.labels()).unwrap() > 0.98
        );
    }
}

fn table(text: &str) -> Table {
    Table::from_bytes("t.csv", text.into(), &ReadOptions::default()).unwrap()
}

#[test]
fn new_rows_match_columns_by_name_and_unseen_levels_are_flagged() {
    let training = table("x,kind\n0,a\n1,a\n10,b\n11,b\n");
    for method in [Method::Kprototypes, Method::Fkp, Method::Wfkp] {
        let options = FitOptions { k: 2.into(), method: Some(method), ..FitOptions::default() };
        let model = cluster_pipeline::fit(&training, &options).unwrap().model;
        let predict = |text: &str| {
            let new = table(text);
            let rows = model.predict(&new, false).map_err(|error| error.to_string())?;
            Ok::<_, String>(Vec::from_iter((0..new.rows()).map(|row| {
                (rows.label(row).unwrap(), rows.flags(row).map(Flag::name).collect::<String>())
            })))
        };
        let plain = |label| (label, String::new());
        assert_eq!(predict("x,kind\n10,z\n"), Ok(vec![(1, "unseen-level".into())]));
        assert_eq!(predict("Kind,extra,x\nB,7,11\na,8,0\n"), Ok(vec![plain(1), plain(0)]));
        assert_eq!(predict("x,kind\n5.5,b\n"), Ok(vec![plain(1)]));
        assert!(predict("x,other\n1,a\n").unwrap_err().contains("\"kind\""));
    }
}

#[test]
fn a_column_of_thousands_of_levels_is_clustered_as_it_is() {
    let (x, groups) = blobs::<f64>((6000, 2, 3), 20.0, 4);
    let rows = Mixed::new(x.view(), categories(&groups, (1, 5000), 0.1, 4).view()).unwrap();
    assert_eq!(accuracy(&groups, Wfkp::new(3).fit(&rows).unwrap().partition.labels()), Ok(1.0));
    let error = Mixed::new(x.slice(s![..1, ..]), array![[10_001]].view());
    assert_eq!(error, Err(Error::TooManyLevels { row: 0, column: 2, code: 10_001 }));
}

#[test]
fn weight_two_is_a_repeated_row_and_the_objective_never_rises() {
    let (x, groups) = blobs::<f64>((200, 2, 4), 1.5, 5);
    let cells = concatenate![Axis(1), x, categories(&groups, (3, 4), 0.5, 5).mapv(f64::from)];
    let (rows, repeated) =
        (split(&cells, 2), split(&concatenate![Axis(0), cells, cells.slice(s![..90, ..])], 2));
    let weights = Array1::from_shape_fn(200, |row| if row < 90 { 2.0 } else { 1.0 });
    for settings in
        [KPrototypes::new(4), Fkp::new(4).fuzziness(1.5), Fkp::new(4).mismatch(Mismatch::Frequency)]
    {
        let settings = settings.start(Start::Given(cells.slice(s![..4, ..]).to_owned()));
        let (weighted, plain) = (
            settings.fit(rows.input().weights(weights.view())).unwrap(),
            settings.fit(&repeated).unwrap(),
        );
        assert_near(&weighted.model.centers(), &plain.model.centers(), 1e-9);
        assert!(
            plain.report.history.len() > 2
                && plain.report.history.is_sorted_by(|a, b| *b <= a * (1.0 + 1e-13))
        );
    }
}

#[test]
fn clusters_that_restate_one_column_are_named() {
    let (noise, groups) = blobs::<f64>((200, 2, 2), 0.0, 6);
    let rows = Mixed::new(noise.view(), column(&groups).mapv(|group| group as u32).view()).unwrap();
    assert_eq!(
        KPrototypes::new(2).gamma(50.0).fit(&rows).unwrap().report.warnings,
        [Warning::SingleColumn(2)]
    );
    assert_eq!(
        KPrototypes::new(2)
            .fit(&mixed(&[0.0, 1.0, 10.0, 11.0], &[0, 0, 1, 1]))
            .unwrap()
            .report
            .warnings,
        []
    );
}

#[test]
fn two_copies_of_a_category_count_less_than_twice_in_the_papers_form() {
    // φ is 1/4 for the mode and 1 for the other level, the same in both columns. So C is all ones,
    // R has 1/2 off its diagonal, and sᵀ R⁻¹ s = 4φ / 3.
    let levels = array![[0, 0], [0, 0], [0, 0], [1, 1]];
    let rows = Mixed::new(Array2::<f64>::zeros((4, 0)).view(), levels.view()).unwrap();
    assert!((Wfkp::paper(1).fit(&rows).unwrap().report.objective - 1.75 * 4.0 / 3.0).abs() < 1e-12);
}

#[derive(Deserialize)]
struct Oracle {
    prototypes: Vec<Kmodes>,
    weights: Weights,
    covariances: Vec<Covariance>,
}

#[derive(Deserialize)]
struct Kmodes {
    x: Vec<Vec<f64>>,
    gamma: f64,
    prototypes: Vec<Vec<f64>>,
    cost: f64,
}

#[derive(Deserialize)]
struct Weights {
    x: Vec<Vec<f64>>,
    shares: Vec<f64>,
}

#[derive(Deserialize)]
struct Covariance {
    x: Vec<Vec<f64>>,
    covariance: Vec<Vec<f64>>,
    distances: Vec<f64>,
}

fn oracle() -> Oracle {
    serde_json::from_str(include_str!("../oracle/mixed.json")).unwrap()
}

#[test]
fn the_cost_is_that_of_kmodes_and_our_best_of_ten_is_no_worse() {
    let ratios = oracle().prototypes.into_iter().map(|case| {
        let (rows, settings) =
            (split(&matrix(&case.x), 2), KPrototypes::new(case.prototypes.len()).gamma(case.gamma));
        let theirs =
            settings.clone().start(Start::Given(matrix(&case.prototypes))).fit(&rows).unwrap();
        assert!((theirs.report.history[0] / case.cost - 1.0).abs() < 1e-12);
        (0..5)
            .map(|seed| settings.clone().seed(seed).fit(&rows).unwrap().report.objective)
            .sum::<f64>()
            / 5.0
            / case.cost
    });
    let mean = Array1::from_iter(ratios).mean().unwrap();
    assert!(mean <= 1.0, "{mean}");
}

#[test]
fn learned_weights_are_relief_and_mutual_information_above_their_floors() {
    let Weights { x, shares } = oracle().weights;
    for schedule in [Schedule::Rounds, Schedule::EveryIteration] {
        let fit = Wfkp::new(3).gamma(2.0).schedule(schedule).fit(&split(&matrix(&x), 3)).unwrap();
        let expected = shares
            .iter()
            .zip([0.25, 0.25, 0.25, 0.5, 0.5, 0.5])
            .map(|(share, floor)| floor + (1.0 - floor) * share);
        assert_near(&column(fit.model.weights()), &column(&Vec::from_iter(expected)), 1e-9);
    }
}

/// The second case has collinear columns, and the third more columns than rows.
#[test]
fn mahalanobis_agrees_with_scipy_and_ledoit_wolf() {
    for case in oracle().covariances {
        let (x, covariance) = (matrix(&case.x), matrix(&case.covariance));
        let (given, estimated) =
            (Mahalanobis::new(covariance.view()).unwrap(), Mahalanobis::estimate(&x).unwrap());
        assert_near(&estimated.covariance(), &covariance, 1e-9);
        let whitened = estimated.whiten(x.view()).unwrap();
        assert_near(&estimated.unwhiten(whitened.view()).unwrap(), &x, 1e-9);
        for (row, expected) in case.distances.into_iter().enumerate() {
            assert!((given.distance(x.row(0), x.row(row)).unwrap() - expected).abs() < 1e-9);
            assert!(
                ((&whitened.row(0) - &whitened.row(row)).pow2().sum().sqrt() - expected).abs()
                    < 1e-9
            );
        }
    }
}

fn mahalanobis_accuracy<L: cluster_metrics::Label>(x: &Array2<f64>, truth: &[L], k: usize) -> f64 {
    let x = Scaler::fit(Scaling::Standard, x).unwrap().transform(x.view()).unwrap();
    let whitened = KMeans::new(k).learn_metric(&x).unwrap().whiten(x.view()).unwrap();
    accuracy(truth, KMeans::new(k).fit(&whitened).unwrap().partition.labels()).unwrap()
}

#[test]
fn mahalanobis_finds_iris_and_long_parallel_groups() {
    let iris = dataset("iris.csv");
    assert!(mahalanobis_accuracy(&numbers(&iris, 0..4), &iris.levels(4).codes, 3) >= 0.96);
    for (k, seed) in [2, 3].into_iter().flat_map(|k| (0..5).map(move |seed| (k, seed))) {
        let (noise, groups) = blobs::<f64>((600, 2, k), 0.0, seed);
        let along_the_diagonal = |(row, column): (usize, usize)| {
            60.0 * noise[[row, 0]]
                + [1.0, -1.0][column] * (noise[[row, 1]] + 10.0 * groups[row] as f64)
        };
        let x = Array2::from_shape_fn((600, 2), along_the_diagonal);
        assert_eq!(mahalanobis_accuracy(&x, &groups, k), 1.0, "k = {k}, seed {seed}");
        assert!(
            accuracy(&groups, KMeans::new(k).fit(&x).unwrap().partition.labels()).unwrap() < 0.6
        );
    }
}

#[test]
fn mahalanobis_survives_copied_and_constant_columns_and_more_columns_than_rows() {
    let (x, groups) = blobs::<f64>((20, 40, 2), 3.0, 7);
    let awkward = concatenate![Axis(1), x, x.slice(s![.., ..2]), Array2::ones((20, 1))];
    assert_eq!(mahalanobis_accuracy(&awkward, &groups, 2), 1.0);
}

#[test]
fn mahalanobis_gives_the_same_bits_on_any_number_of_threads_and_at_any_offset() {
    let x = blobs::<f64>((7000, 4, 3), 2.0, 8).0.mapv(|cell| (cell * 64.0).round() / 64.0);
    let weights = Array1::from_shape_fn(7000, |row| (row % 3) as f64);
    let [one, eight] = [(1, x.clone()), (8, x + 1e9)].map(|(threads, x)| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let input = Input::new(x.view()).weights(weights.view());
        pool.install(|| KMeans::new(3).learn_metric(input).unwrap().whiten(x.view()).unwrap())
    });
    assert!(one == eight);
}

#[test]
fn mahalanobis_names_what_it_cannot_take() {
    let gap = array![[0.0, 1.0], [f64::NAN, 2.0], [3.0, 5.0]];
    assert_eq!(Mahalanobis::estimate(&gap), Err(Error::Missing { row: 1, column: 0 }));
    for covariance in [array![[1.0, 2.0], [2.0, 1.0]], array![[1.0, 0.5], [0.0, 1.0]]] {
        assert_eq!(Mahalanobis::new(covariance.view()), Err(Error::NotPositiveDefinite));
    }
    let wide = blobs::<f64>((3, 2001, 1), 0.0, 0).0;
    assert!(Mahalanobis::estimate(&wide).unwrap_err().to_string().contains("2000"));
}
