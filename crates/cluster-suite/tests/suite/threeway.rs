//! Three-way clustering against worked cases and the conditions of its definition.

use std::collections::HashSet;

use cluster_core::{Input, Warning};
use cluster_suite::{blobs, column};
use cluster_threeway::{Columns, Error, Matching, Start, ThreeWay};
use ndarray::{Array2, array};

/// Each column splits the rows into low and high. The fifth row is low twice and high once.
fn split_vote() -> Array2<f64> {
    array![[0., 0., 0.], [1., 1., 1.], [10., 10., 10.], [11., 11., 11.], [0.5, 0.5, 10.5]]
}

fn one_run_per_column(settings: ThreeWay) -> ThreeWay {
    settings.columns(Columns::Groups(vec![vec![0], vec![1], vec![2]]))
}

#[test]
fn a_split_vote_puts_a_row_in_both_boundaries() {
    for matching in [Matching::Greedy, Matching::Optimal] {
        let x = split_vote();
        let fit = one_run_per_column(ThreeWay::paper(2)).matching(matching).fit(&x).unwrap();
        assert_eq!(fit.partition.labels(), [0, 0, 1, 1, 0]);
        assert_eq!(fit.partition.regions(), array![[2, 0], [2, 0], [0, 2], [0, 2], [1, 1]]);
        assert_eq!(fit.partition.confidence(), [1.0, 1.0, 1.0, 1.0, 2.0 / 3.0]);
        let votes = array![[3., 0.], [3., 0.], [0., 3.], [0., 3.], [2., 1.]];
        assert_eq!(fit.model.votes(x.view()).unwrap(), votes);
    }
}

#[test]
fn default_confidence_is_the_vote_share_times_the_margin_term() {
    let fit = one_run_per_column(ThreeWay::new(2)).fit(&split_vote()).unwrap();
    // The means are (1/2, 1/2, 23/6) and (21/2, 21/2, 21/2).
    let gap = (20.0_f64 / 3.0).powi(2);
    let margin = (200.0 - gap) / (200.0 + gap);
    assert!((fit.partition.confidence()[4] - 2.0 / 3.0 * (1.0 + margin) / 2.0).abs() < 1e-12);
    assert!(!fit.partition.core()[4]);
    assert!(
        one_run_per_column(ThreeWay::new(2)).core(0.6).fit(&split_vote()).unwrap().partition.core()
            [4]
    );
}

#[test]
fn a_run_abstains_on_a_row_that_lacks_its_columns() {
    let settings = ThreeWay::paper(2).columns(Columns::Groups(vec![vec![0], vec![1]]));
    let model = settings.fit(&split_vote()).unwrap().model;
    let new = array![[f64::NAN, 10.0, 0.0], [f64::NAN, f64::NAN, 11.0]];
    assert_eq!(model.votes(new.view()).unwrap(), array![[0., 1.], [0., 0.]]);
    let rows = model.predict(new.view()).unwrap();
    assert_eq!((rows.labels(), rows.confidence()), (&[1, 1][..], &[1.0, 0.0][..]));
    assert_eq!(rows.core(), [true, false]);
}

#[test]
fn a_share_is_rounded_and_parts_split_the_columns() {
    let x = blobs::<f64>((100, 7, 3), 3.0, 1).0;
    for (share, count) in [(0.8, 6), (0.3, 2), (0.01, 1)] {
        let model = ThreeWay::new(3).columns(Columns::Share(share)).fit(&x).unwrap().model;
        assert_eq!(
            model.run_columns().iter().map(|run| run.len()).collect::<Vec<_>>(),
            [count; 10]
        );
        assert!(model.run_columns().into_iter().collect::<HashSet<_>>().len() > 1);
    }
    let model = ThreeWay::new(3).columns(Columns::Parts(3)).fit(&x).unwrap().model;
    assert_eq!(model.run_columns().iter().map(|run| run.len()).collect::<Vec<_>>(), [3, 2, 2]);
    assert_eq!(model.run_columns().concat().into_iter().collect::<HashSet<_>>().len(), 7);
}

#[test]
fn columns_with_too_few_distinct_rows_are_drawn_again() {
    // Only all three bits together tell eight rows apart.
    let x = Array2::from_shape_fn((16, 3), |(row, bit)| (row >> bit & 1) as f64);
    let fit = ThreeWay::new(8).columns(Columns::Share(0.3)).fit(&x).unwrap();
    assert_eq!(fit.partition.sizes(), [2; 8]);
    let named = ThreeWay::new(3).columns(Columns::Groups(vec![vec![0, 1], vec![2]])).fit(&x);
    assert_eq!(named.unwrap_err(), Error::NarrowGroup { group: 1, distinct: 2, k: 3 });
}

/// On noise the runs disagree, so both repairs are needed now and then.
#[test]
fn no_cluster_and_no_core_is_ever_empty() {
    let mut seen = HashSet::new();
    for seed in 0..150 {
        let x = blobs::<f64>((14, 6, 1), 0.0, seed).0;
        for preset in [ThreeWay::new, ThreeWay::paper] {
            let fit = preset(7).columns(Columns::Share(0.2)).seed(seed).fit(&x).unwrap();
            assert!(!fit.partition.core_sizes().contains(&0), "seed {seed}");
            assert_eq!(fit.model.predict(x.view()).unwrap(), fit.partition);
            seen.extend(fit.report.warnings.iter().map(Warning::code));
        }
    }
    assert_eq!(seen, HashSet::from(["repaired-cluster", "weak-core"]));
}

#[test]
fn given_centres_set_the_numbering_and_weights_move_the_means() {
    let (x, weights) = (column(&[0.0, 1.0, 10.0, 11.0]), array![3.0, 1.0, 1.0, 1.0]);
    let settings = ThreeWay::new(2).start(Start::Given(column(&[9.0, 2.0])));
    let fit = settings.fit(Input::new(x.view()).weights(weights.view())).unwrap();
    assert_eq!((fit.model.centers(), fit.report.objective), (column(&[10.5, 0.25]), 1.25));
}

#[test]
fn small_and_extreme_tables() {
    let mut x = Array2::<f64>::zeros((1_000_000, 1));
    (x[[5, 0]], x[[777_777, 0]]) = (1000.0, 1000.0);
    assert_eq!(ThreeWay::new(2).fit(&x).unwrap().model.centers(), column(&[0.0, 1000.0]));
    let twice = Array2::from_shape_fn((600, 1), |(row, _)| (row % 300) as f64);
    let fit = ThreeWay::new(300).runs(3).fit(&twice).unwrap();
    assert_eq!((fit.partition.sizes(), fit.report.objective), (vec![2; 300], 0.0));
    assert_eq!(ThreeWay::new(1).fit(&twice).unwrap().partition.core_sizes(), [600]);
}

#[test]
fn bad_settings_are_named() {
    let refusal = |settings: ThreeWay| settings.fit(&split_vote()).unwrap_err().to_string();
    let with = |columns| refusal(ThreeWay::new(2).columns(columns));
    assert!(refusal(ThreeWay::new(2).runs(0)).starts_with("runs is 0"));
    assert!(refusal(ThreeWay::new(2).core(f64::NAN)).starts_with("core is NaN"));
    assert!(with(Columns::Share(1.5)).starts_with("attributes is 1.5"));
    assert!(with(Columns::Parts(4)).contains("from 1 to 3"));
    for groups in [vec![], vec![vec![]], vec![vec![0, 3]]] {
        assert!(with(Columns::Groups(groups)).contains("column groups"));
    }
}
