//! Internal and three-way scores against worked cases and scikit-learn.

use cluster_metrics::*;
use ndarray::{Array1, Array2, Axis, array};
use serde::Deserialize;

fn column(values: &[f64]) -> Array2<f64> {
    Array1::from(values.to_vec()).insert_axis(Axis(1))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance * expected.abs().max(1.0),
        "{found} != {expected}"
    );
}

fn is_undefined(score: Result<f64>) -> bool {
    matches!(score, Err(Error::Undefined { .. }))
}

#[test]
fn two_pairs_score_the_same_at_any_offset_and_in_any_unit() {
    let (b, labels) = (column(&[0.0, 1.0, 10.0, 11.0]), [0, 0, 1, 1]);
    for x in [b.clone(), &b + 1e10, &b * 1e-9] {
        assert_near(silhouette(x.view(), &labels).unwrap(), (9.5 / 10.5 + 8.5 / 9.5) / 2.0, 1e-12);
        assert_near(davies_bouldin(x.view(), &labels).unwrap(), 0.1, 1e-12);
        assert_near(calinski_harabasz(x.view(), &labels).unwrap(), 200.0, 1e-12);
    }
    let single = b.mapv(|value| value as f32 + 1e5);
    assert_near(silhouette(single.view(), &labels).unwrap(), 0.899749, 1e-6);
}

#[test]
fn the_tutorials_four_rows() {
    let x = array![[0., 1., 2., 6.], [1., 0., 2., 6.], [2., 1., 0., 6.], [6., 6., 6., 0.]];
    let labels = [0, 0, 1, 2];
    assert_near(silhouette(x.view(), &labels).unwrap(), 0.230662, 1e-6);
    assert_near(calinski_harabasz(x.view(), &labels).unwrap(), 43.875, 1e-12);
    assert_near(davies_bouldin(x.view(), &labels).unwrap(), 0.207122, 1e-6);
}

#[test]
fn a_singleton_has_silhouette_zero() {
    let scores = silhouette_samples(column(&[0.0, 2.0, 10.0]).view(), &[0, 0, 1]).unwrap();
    assert_eq!(scores, [0.8, 0.75, 0.0]);
}

#[test]
fn equal_rows_have_silhouette_zero_and_one_cluster_has_no_scores() {
    let x = column(&[3.0; 4]);
    assert_eq!(silhouette(x.view(), &[0, 0, 1, 1]), Ok(0.0));
    assert!(is_undefined(calinski_harabasz(x.view(), &[0, 0, 1, 1])));
    let (x, one) = (column(&[1.0, 2.0, 4.0]), [7, 7, 7]);
    let scores = [
        silhouette(x.view(), &one),
        calinski_harabasz(x.view(), &one),
        davies_bouldin(x.view(), &one),
    ];
    assert!(scores.into_iter().all(is_undefined));
}

#[test]
fn coinciding_centres_leave_davies_bouldin_undefined() {
    for x in [[-1.0, 1.0, -3.0, 3.0], [0.2, 0.4, 0.1, 0.5]] {
        assert!(is_undefined(davies_bouldin(column(&x).view(), &[0, 0, 1, 1])));
    }
}

#[test]
fn rows_on_their_centres_make_calinski_harabasz_infinite() {
    assert_eq!(
        calinski_harabasz(column(&[0., 0., 5., 5.]).view(), &[0, 0, 1, 1]),
        Ok(f64::INFINITY)
    );
    let thirds = column(&[0.1, 0.1, 0.1, 0.2, 0.2, 0.2]);
    assert_eq!(calinski_harabasz(thirds.view(), &[0, 0, 0, 1, 1, 1]), Ok(f64::INFINITY));
}

#[test]
fn scatter_scores_cover_the_observed_cells() {
    // Centres (1, 0) and (11, 6). Within: 2 + 2. Between: 100 in the first column, 24 in the second.
    let x = array![[0.0, 0.0], [2.0, f64::NAN], [10.0, 6.0], [12.0, 6.0]];
    let labels = [0, 0, 1, 1];
    assert_near(calinski_harabasz(x.view(), &labels).unwrap(), 124.0 / 4.0 * 2.0, 1e-12);
    let spread = (1.0 + 2.0_f64.sqrt()) / 2.0 + 1.0;
    assert_near(davies_bouldin(x.view(), &labels).unwrap(), spread / 136.0_f64.sqrt(), 1e-12);
}

#[test]
fn davies_bouldin_scales_a_partial_distance_up_and_says_why_it_has_no_value() {
    // Every row is 1 from its centre on one column of two, and the centres are 10 apart on both.
    let nan = f64::NAN;
    let x = array![
        [-1., nan],
        [1., nan],
        [nan, -1.],
        [nan, 1.],
        [9., nan],
        [11., nan],
        [nan, 9.],
        [nan, 11.]
    ];
    assert_near(davies_bouldin(x.view(), &[0, 0, 0, 0, 1, 1, 1, 1]).unwrap(), 0.2, 1e-12);
    let reason = |rows: &[usize]| {
        davies_bouldin(x.select(Axis(0), rows).view(), &[0, 0, 1, 1]).unwrap_err().to_string()
    };
    assert!(
        reason(&[0, 1, 2, 3]).contains("in common")
            && reason(&[0, 2, 0, 2]).contains("same centre")
    );
    assert!(is_undefined(davies_bouldin(column(&[3.0; 4]).view(), &[0, 0, 1, 1])));
}

#[test]
fn xie_beni_raises_memberships_to_the_fuzzifier() {
    let (x, centers) = (column(&[1.0]), column(&[0.0, 4.0]));
    for m in [2.0, 3.0] {
        let index = xie_beni(x.view(), array![[0.75, 0.25]].view(), centers.view(), m).unwrap();
        assert_near(index, (0.75_f64.powf(m) + 9.0 * 0.25_f64.powf(m)) / 16.0, 1e-12);
    }
    assert!(is_undefined(weigh_silhouettes(&[0.5], array![[0.5, 0.5]].view())));
}

#[test]
fn calinski_harabasz_has_a_value_where_its_two_sums_are_equal() {
    // Between and within are both 4.
    assert_near(
        calinski_harabasz(column(&[-2.0, 0.0, 0.0, 2.0]).view(), &[0, 0, 1, 1]).unwrap(),
        2.0,
        1e-12,
    );
}

#[test]
fn rows_with_no_column_in_common_are_not_compared() {
    let x = array![[0.0, f64::NAN], [2.0, f64::NAN], [f64::NAN, 1.0], [10.0, 3.0]];
    let scores = silhouette_samples(x.view(), &[0, 0, 1, 1]).unwrap();
    // The third row cannot be compared with the other cluster at all.
    assert_eq!(scores, [0.8, 0.75, 0.0, 7.0 / 9.0]);
}

#[test]
fn bad_input_is_an_error() {
    assert!(matches!(silhouette(column(&[1.0, 2.0]).view(), &[0]), Err(Error::Data(_))));
    assert_eq!(silhouette::<f64, u8>(column(&[]).view(), &[]), Err(Error::NoRows));
    let infinite = cluster_core::Error::Infinite { row: 1, column: 0 };
    assert_eq!(silhouette(column(&[1.0, f64::INFINITY]).view(), &[0, 1]), Err(infinite.into()));
}

#[test]
fn core_scores_count_only_the_core() {
    let (truth, labels) = (["a", "a", "a", "b", "b"], [1, 1, 0, 0, 1]);
    let core = [true, true, false, true, true];
    assert_eq!(core_share(&core), Ok(0.8));
    assert_eq!(core_accuracy(&truth, &labels, &core), Ok(0.75));
    assert_eq!(accuracy_of_surest(&truth, &labels, &[0.9, 0.8, 0.1, 0.7, 0.2], 0.6), Ok(1.0));
    assert!(is_undefined(core_accuracy(&truth, &labels, &[false; 5])));
}

#[test]
fn fuzzy_indices_follow_their_definitions() {
    let x = column(&[0.0, 1.0, 10.0, 11.0]);
    let u = array![[1.0, 0.0], [0.75, 0.25], [0.5, 0.5], [0.0, 1.0]];
    assert_eq!(partition_coefficient(u.view()), Ok((1.0 + 0.625 + 0.5 + 1.0) / 4.0));
    let entropy = (4.0_f64.ln() - 0.75 * 3.0_f64.ln() + 2.0_f64.ln()) / 4.0;
    assert_near(partition_entropy(u.view()).unwrap(), entropy, 1e-15);
    let compactness = (0.5625 + 0.0625 * 81.0) + 0.25 * 100.0 + 1.0;
    let index = |centers: [f64; 2]| xie_beni(x.view(), u.view(), column(&centers).view(), 2.0);
    assert_eq!(index([0.0, 10.0]), Ok(compactness / 400.0));
    assert!(is_undefined(index([5.0, 5.0])));
    // The tie goes to the first cluster and has no weight; the last row is then alone and scores 0.
    let silhouettes = [(11.0 - 5.5) / 11.0, (10.0 - 5.0) / 10.0];
    assert_near(
        fuzzy_silhouette(x.view(), u.view()).unwrap(),
        (silhouettes[0] + 0.5 * silhouettes[1]) / 2.5,
        1e-15,
    );
    assert_eq!(partition_entropy(u.t()), Err(Error::InvalidMemberships { row: 0 }));
}

/// A level is a one-hot vector of length `√(γ / 2)`, and plain numbers are held to scikit-learn.
#[test]
fn mixed_rows_score_like_their_one_hot_columns() {
    let numbers = Array2::from_shape_fn((90, 2), |(row, column)| {
        ((row * (7 + column)) % 11 + row / 30 * 4) as f64
    });
    let levels =
        Array2::from_shape_fn((90, 2), |(row, column)| (row * row / (50 + 31 * column) % 4) as u32);
    let labels: Vec<usize> = (0..90).map(|row| row / 30).collect();
    let one_hot = Array2::from_shape_fn((90, 10), |(row, column)| match column {
        ..2 => numbers[[row, column]],
        _ => 3.0 * f64::from(levels[[row, (column - 2) / 4]] as usize == (column - 2) % 4),
    });
    let mixed = cluster_core::Mixed::new(numbers.view(), levels.view()).unwrap();
    let (found, expected) = (mixed.points(18.0), one_hot.view());
    assert_near(silhouette(found, &labels).unwrap(), silhouette(expected, &labels).unwrap(), 1e-12);
    assert_near(
        davies_bouldin(found, &labels).unwrap(),
        davies_bouldin(expected, &labels).unwrap(),
        1e-12,
    );
    assert_near(
        calinski_harabasz(found, &labels).unwrap(),
        calinski_harabasz(expected, &labels).unwrap(),
        1e-12,
    );
}

#[derive(Deserialize)]
struct Case {
    x: Vec<Vec<f64>>,
    labels: Vec<i32>,
    silhouettes: Vec<f64>,
    calinski_harabasz: f64,
    davies_bouldin: f64,
    gaps: Vec<[usize; 2]>,
    silhouette_with_gaps: f64,
}

#[test]
fn scores_agree_with_scikit_learn() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("oracle/internal.json")).unwrap();
    assert_eq!(cases.len(), 10);
    for case in cases {
        let mut x =
            Array2::from_shape_vec((case.x.len(), case.x[0].len()), case.x.concat()).unwrap();
        let labels = &case.labels;
        for (found, expected) in
            silhouette_samples(x.view(), labels).unwrap().iter().zip(case.silhouettes)
        {
            assert_near(*found, expected, 1e-9);
        }
        assert_near(calinski_harabasz(x.view(), labels).unwrap(), case.calinski_harabasz, 1e-9);
        assert_near(davies_bouldin(x.view(), labels).unwrap(), case.davies_bouldin, 1e-9);
        case.gaps.into_iter().for_each(|cell| x[cell] = f64::NAN);
        assert_near(silhouette(x.view(), labels).unwrap(), case.silhouette_with_gaps, 1e-9);
    }
}
