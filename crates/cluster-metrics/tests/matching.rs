//! One-to-one matching of an overlap table's rows to its columns.

use std::collections::BTreeSet;

use cluster_metrics::Matching::{Greedy, Optimal};
use cluster_metrics::{Error, Matching};
use ndarray::{Array2, ArrayView2, Axis, array};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The best total, found by trying every free column, and none, for each row in turn.
fn brute_force(overlap: ArrayView2<f64>, taken: u32) -> f64 {
    if overlap.nrows() == 0 {
        return 0.0;
    }
    let rest = overlap.split_at(Axis(0), 1).1;
    (0..overlap.ncols())
        .filter(|column| taken & 1 << column == 0)
        .map(|column| overlap[(0, column)] + brute_force(rest, taken | 1 << column))
        .fold(brute_force(rest, taken), f64::max)
}

/// The total of a matching, once it is checked to be one to one and of full size.
fn total(matching: Matching, overlap: ArrayView2<f64>) -> f64 {
    let columns = matching.assign(overlap).unwrap();
    let size = overlap.nrows().min(overlap.ncols());
    assert_eq!(columns.len(), overlap.nrows());
    assert_eq!(columns.iter().flatten().count(), size);
    assert_eq!(columns.iter().flatten().collect::<BTreeSet<_>>().len(), size);
    columns.iter().enumerate().filter_map(|(row, &column)| Some(overlap[(row, column?)])).sum()
}

#[test]
fn optimal_equals_brute_force_and_greedy_gets_half_or_more() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    for scale in [0.0, 5e-324, 1e-300, 1.0, 1e300].repeat(100) {
        let shape = (rng.random_range(0..6), rng.random_range(0..6));
        let levels = if rng.random() { 3 } else { 1_000_000 };
        let overlap = Array2::from_shape_fn(shape, |_| rng.random_range(0..levels) as f64 * scale);
        let best = brute_force(overlap.view(), 0);
        assert!((total(Optimal, overlap.view()) - best).abs() <= best * 1e-12, "{overlap}");
        assert!(2.0 * total(Greedy, overlap.view()) >= best * (1.0 - 1e-12), "{overlap}");
    }
}

#[test]
fn optimal_sees_one_row_among_a_trillion() {
    let overlap = array![[1e12, 0.0, 0.0], [0.0, 1.0, 2.0], [0.0, 1.0, 1.0]];
    assert_eq!(Optimal.assign(overlap.view()).unwrap(), [Some(0), Some(2), Some(1)]);
}

#[test]
fn greedy_breaks_ties_by_position_in_any_layout() {
    let overlap = array![[-0.0, 0.0, 0.0], [0.0, 5.0, 5.0]];
    assert_eq!(Greedy.assign(overlap.view()).unwrap(), [Some(0), Some(1)]);
    assert_eq!(Greedy.assign(overlap.t()).unwrap(), [Some(0), Some(1), None]);
}

#[test]
fn a_bad_cell_is_named() {
    for value in [-1.0, f64::NAN, f64::INFINITY] {
        for matching in [Greedy, Optimal] {
            let error = matching.assign(array![[1.0, 2.0], [value, 0.0]].view()).unwrap_err();
            assert!(matches!(error, Error::InvalidOverlap { row: 1, column: 0, .. }), "{error}");
        }
    }
}

#[test]
fn names_are_lower_case_in_json() {
    assert_eq!(serde_json::to_string(&[Greedy, Optimal]).unwrap(), r#"["greedy","optimal"]"#);
}
