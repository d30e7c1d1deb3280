use ndarray::{Array1, Axis, array};

use super::*;

const ALL: [Scaling; 4] = [Scaling::Auto, Scaling::Standard, Scaling::MinMax, Scaling::Robust];

fn column(values: &[f64]) -> Array2<f64> {
    Array1::from(values.to_vec()).insert_axis(Axis(1))
}

fn scale_of(scaling: Scaling, values: &[f64]) -> ColumnScale {
    Scaler::fit(scaling, &column(values)).unwrap().columns()[0]
}

fn assert_close(scale: ColumnScale, center: f64, spread: f64) {
    assert!((scale.center - center).abs() <= 1e-12 * center.abs().max(spread), "{scale:?}");
    assert!((scale.spread - spread).abs() <= 1e-12 * spread, "{scale:?}");
}

#[test]
fn each_scaling_follows_its_definition_in_any_unit() {
    for unit in [1.0, 1e200, 1e-200] {
        let values = [2.0, 4.0, 4.0, f64::NAN, 4.0, 5.0, 5.0, 7.0, 9.0].map(|value| value * unit);
        assert_close(scale_of(Scaling::Standard, &values), 5.0 * unit, 2.0 * unit);
        assert_close(scale_of(Scaling::Auto, &values), 5.0 * unit, 2.0 * unit);
        assert_close(scale_of(Scaling::MinMax, &values), 2.0 * unit, 7.0 * unit);
        assert_close(scale_of(Scaling::Robust, &values), 4.0 * unit, unit);
        assert_close(scale_of(Scaling::None, &values), 0.0, 1.0);
    }
}

#[test]
fn a_constant_column_becomes_zero() {
    for scaling in ALL {
        assert_eq!(scale_of(scaling, &[0.1; 7]).apply(0.1), 0.0);
    }
}

#[test]
fn a_rare_flag_becomes_minus_one_and_one() {
    let mut values = vec![3.0; 500];
    values[7] = 8.0;
    let scale = scale_of(Scaling::Auto, &values);
    assert_eq!((scale.apply(3.0), scale.apply(8.0), scale.is_outlier(8.0)), (-1.0, 1.0, false));
}

#[test]
fn a_typo_is_capped_and_leaves_the_scale_of_the_rest() {
    for rows in [50, 1000] {
        let mut values: Vec<f64> = (0..rows).map(|row| f64::from(row % 10)).collect();
        values[9] = 9000.0;
        let scale = scale_of(Scaling::Auto, &values);
        // Clipping turns the typo back into a 9, which leaves the uniform digits.
        assert_close(scale, 4.5, 8.25_f64.sqrt());
        assert_eq!(scale.apply(9000.0), CAP);
        assert!(scale.is_outlier(9000.0) && !scale.is_outlier(9.0));
    }
}

#[test]
fn weight_two_is_a_repeated_row_and_weight_zero_an_absent_one() {
    let values: Vec<f64> =
        (0..300).map(|row| f64::from(row * 37 % 101).powi(8)).chain([1e19]).collect();
    let counts: Vec<usize> = (0..values.len()).map(|row| (row + 1) % 3).collect();
    let repeated: Vec<f64> = values.iter().zip(&counts).flat_map(|(&v, &n)| vec![v; n]).collect();
    let (x, weights) = (column(&values), Array1::from_iter(counts.iter().map(|&n| n as f64)));
    for scaling in ALL {
        let weighted = Scaler::fit(scaling, Input::new(x.view()).weights(weights.view())).unwrap();
        let expected = scale_of(scaling, &repeated);
        assert_close(weighted.columns()[0], expected.center, expected.spread);
    }
}

#[test]
fn infinity_and_overflow_name_their_cell() {
    let fit = |x| Scaler::fit(Scaling::Auto, &x).unwrap_err();
    assert_eq!(
        fit(array![[0.0, 1.0], [0.0, f64::INFINITY]]),
        Error::Infinite { row: 1, column: 1 }
    );
    assert_eq!(fit(array![[f64::MIN], [f64::MAX]]), Error::Overflow { row: 1, column: 0 });
}

#[test]
fn a_negative_zero_counts_in_a_quantile() {
    let x = ndarray::Array1::from(vec![0.0, -0.0, -0.0, -0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    let scaler = Scaler::fit(Scaling::Robust, x.insert_axis(ndarray::Axis(1)).view()).unwrap();
    assert_eq!((scaler.columns()[0].center, scaler.columns()[0].spread), (1.0, 3.0));
}
