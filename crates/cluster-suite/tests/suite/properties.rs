//! From a fixed start, no method's result depends on how its table is written down.
//!
//! Each seed draws a table with gaps and a start. They go through the whole pipeline, scaling included.

use std::sync::Arc;

use cluster_core::{Input, random::generator};
use cluster_pipeline::{Distance, FitOptions, Method, Preset, Scaling, Scoring, Strategy, fit};
use cluster_suite::{assert_near, blobs, categories, with_gaps};
use cluster_table::{RoleOptions, Table, Values};
use cluster_threeway::{Columns, Start, ThreeWay};
use ndarray::{Array1, Array2, Axis, s};
use rand::{RngExt, seq::SliceRandom};

const ROWS: usize = 120;
const NUMERIC: usize = 4;
const K: usize = 3;
const SEEDS: u64 = 6;

/// One way to write a table down.
#[derive(Clone)]
struct Writing {
    /// The table's rows. One may come several times.
    rows: Vec<usize>,
    /// By the row's own index.
    weights: Option<Vec<f64>>,
    reversed_columns: bool,
    level: fn(u32) -> String,
    /// For each numeric column, its factor and then its offset.
    units: [(f64, f64); NUMERIC],
}

impl Default for Writing {
    fn default() -> Self {
        Self {
            rows: (0..ROWS).collect(),
            weights: None,
            reversed_columns: false,
            level: |code| format!("level {code}"),
            units: [(1.0, 0.0); NUMERIC],
        }
    }
}

impl Writing {
    fn table(&self, method: Method, x: &Array2<f64>, codes: &Array2<u32>) -> Table {
        let mut columns = Vec::new();
        for (index, (factor, offset)) in self.units.into_iter().enumerate() {
            let cells = |width: f64| {
                let cell = |&row: &usize| {
                    (x[[row, index]] + width * x[[row, index]].abs()) * factor + offset
                };
                Values::Numbers(self.rows.iter().map(cell).collect())
            };
            match method {
                Method::Ifcm => columns.extend([
                    (format!("x{index}_lo"), cells(0.0)),
                    (format!("x{index}_hi"), cells(0.3)),
                ]),
                _ => columns.push((format!("x{index}"), cells(0.0))),
            }
        }
        if matches!(method, Method::Kprototypes | Method::Fkp | Method::Wfkp) {
            for (index, codes) in codes.columns().into_iter().enumerate() {
                let cells = self.rows.iter().map(|&row| Some((self.level)(codes[row])));
                columns.push((format!("kind{index}"), Values::Text(cells.collect())));
            }
        }
        if let Some(weights) = &self.weights {
            columns.push((
                "weight".into(),
                Values::Numbers(self.rows.iter().map(|&row| weights[row]).collect()),
            ));
        }
        if self.reversed_columns {
            columns.reverse();
        }
        Table::from_columns("table", columns).unwrap()
    }

    /// For each row by its own index: its cluster, whether it is core, its confidence and its memberships.
    fn fit(&self, options: &FitOptions, seed: u64) -> Array2<f64> {
        let (whole, groups) = blobs::<f64>((ROWS, NUMERIC, K), 1.5, seed);
        let (method, codes) = (options.method.unwrap(), categories(&groups, (2, 4), 0.6, seed));
        let gaps = if options.distance == Distance::Mahalanobis { 0.0 } else { 0.05 };
        let first_of = |group| groups.iter().position(|&own| own == group).unwrap();
        let start = Self { rows: (0..K).map(first_of).collect(), weights: None, ..self.clone() };
        let options = FitOptions {
            init: Some(Arc::new(start.table(method, &whole, &codes))),
            roles: RoleOptions {
                weight: self.weights.as_ref().map(|_| "weight".into()),
                ..RoleOptions::default()
            },
            memberships: true,
            scores: Scoring::None,
            ..options.clone()
        };
        let found =
            fit(&self.table(method, &with_gaps(&whole, gaps, seed), &codes), &options).unwrap();
        let mut results = Array2::from_elem((ROWS, 3 + K), f64::NAN);
        for (position, &row) in self.rows.iter().enumerate() {
            let own = found.rows.get(position).unwrap();
            let verdict = [own.cluster() as f64, own.is_core().into(), own.confidence()];
            let memberships = (0..K).map(|cluster| own.membership(cluster).unwrap());
            results.row_mut(row).assign(&Array1::from_iter(verdict.into_iter().chain(memberships)));
        }
        results
    }
}

fn every_method() -> Vec<FitOptions> {
    use Method::*;
    let mut all = Vec::new();
    for method in [Kmeans, ThreeWay, Fcm, Ifcm, DiWifcm, Kprototypes, Fkp, Wfkp] {
        // Which columns a run draws is part of its start. `three_way_with_fixed_columns` fixes those.
        let attributes = (method == ThreeWay).then_some(1.0);
        let options = FitOptions { method: Some(method), attributes, ..FitOptions::default() };
        // The fuzzy papers do not scale, and then a unit matters.
        all.push(FitOptions {
            preset: Preset::Paper,
            scale: Some(Scaling::MinMax),
            ..options.clone()
        });
        match method {
            Kmeans => all.push(FitOptions { distance: Distance::Mahalanobis, ..options.clone() }),
            Fcm => all.extend([Strategy::Wds, Strategy::Ocs, Strategy::Nps].map(|strategy| {
                FitOptions { missing_strategy: Some(strategy), ..options.clone() }
            })),
            _ => {}
        }
        all.push(options);
    }
    all
}

/// Holds every method to one result for the two writings that `pair` makes from a seed.
fn assert_same(pair: impl Fn(u64) -> [Writing; 2]) {
    let mut failures = Vec::new();
    for options in every_method() {
        for seed in 0..SEEDS {
            let [one, other] = pair(seed).map(|writing| writing.fit(&options, seed));
            assert!(one.column(0).iter().any(|&label| label != one[[0, 0]]));
            let errors = (one - other).abs();
            if !errors.iter().all(|&error| error < 1e-6) {
                let FitOptions { method, preset, missing_strategy, distance, .. } = &options;
                let worst = errors.fold(0.0, |a: f64, &b| a.max(b));
                failures.push(format!(
                    "{method:?} {preset:?} {missing_strategy:?} {distance:?}, seed {seed}: {worst}"
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

fn shuffled(seed: u64) -> Vec<usize> {
    let mut rows = Vec::from_iter(0..ROWS);
    rows.shuffle(&mut generator(seed));
    rows
}

/// From 1 to 3 for each row, and the rows repeated so often.
fn repeats(seed: u64) -> (Vec<f64>, Vec<usize>) {
    let mut random = generator(seed);
    let counts = Vec::from_iter((0..ROWS).map(|_| random.random_range(1..=3_u8)));
    let rows = (0..3).flat_map(|copy| Vec::from_iter((0..ROWS).filter(|&row| counts[row] > copy)));
    (counts.iter().map(|&count| count.into()).collect(), rows.collect())
}

#[test]
fn row_order() {
    assert_same(|seed| {
        [Writing::default(), Writing { rows: shuffled(seed), ..Writing::default() }]
    });
}

#[test]
fn column_order() {
    assert_same(|_| [Writing::default(), Writing { reversed_columns: true, ..Writing::default() }]);
}

#[test]
fn renamed_levels() {
    let level = |code| ["zebra", "10", "Émeu", "9"][code as usize].into();
    assert_same(|_| [Writing::default(), Writing { level, ..Writing::default() }]);
}

#[test]
fn a_change_of_unit() {
    assert_same(|seed| {
        let mut random = generator(seed);
        let units = [(); NUMERIC].map(|()| {
            let factor = 10_f64.powf(random.random_range(-6.0..6.0));
            (factor, factor * random.random_range(-300.0..300.0))
        });
        [Writing::default(), Writing { units, ..Writing::default() }]
    });
}

#[test]
fn repeated_rows_against_weights() {
    assert_same(|seed| {
        let (weights, rows) = repeats(seed);
        [
            Writing { weights: Some(weights), ..Writing::default() },
            Writing { rows, ..Writing::default() },
        ]
    });
}

#[test]
fn three_way_with_fixed_columns() {
    for seed in 0..SEEDS {
        let whole = blobs::<f64>((ROWS, NUMERIC, K), 1.5, seed).0;
        let (x, start) = (with_gaps(&whole, 0.05, seed), whole.slice(s![..K, ..]).to_owned());
        let (weights, repeated) = repeats(seed);
        // `order` is its own inverse, so it also says where each column has gone.
        let regions =
            |rows: &[usize], weights: Option<&[f64]>, order: [usize; NUMERIC], unit: f64| {
                let written = |x: &Array2<f64>| x.select(Axis(1), &order) * unit;
                let groups = [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]
                    .map(|group| group.map(|at| order[at]).into());
                let settings = ThreeWay::new(K)
                    .start(Start::Given(written(&start)))
                    .columns(Columns::Groups(groups.into()));
                let rows = written(&x.select(Axis(0), rows));
                let fit = settings
                    .fit(Input { weights: weights.map(Into::into), ..Input::from(&rows) })
                    .unwrap();
                let found = fit.model.predict(written(&x).view()).unwrap();
                found.regions().mapv(f64::from)
                    + Array1::from(found.confidence().to_vec()).insert_axis(Axis(1))
            };
        let (all, same) = (Vec::from_iter(0..ROWS), [0, 1, 2, 3]);
        let plain = regions(&all, None, same, 1.0);
        assert_near(&regions(&shuffled(seed), None, same, 1.0), &plain, 1e-9);
        assert_near(&regions(&all, None, [2, 3, 0, 1], 1.0), &plain, 1e-9);
        assert_near(&regions(&all, None, same, 2.54), &plain, 1e-9);
        assert_near(
            &regions(&all, Some(&weights), same, 1.0),
            &regions(&repeated, None, same, 1.0),
            1e-9,
        );
    }
}
