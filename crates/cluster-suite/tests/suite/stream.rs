//! A fit to a stream is the fit in memory.

use std::{ops::Range, sync::Arc};

use cluster_core::{Error, Input, Result, RowReader, Stream};
use cluster_fuzzy::{FuzzyCMeans, KPrototypes, Mixed, Strategy, Wfkp};
use cluster_kmeans::{KMeans, Start};
use cluster_suite::{assert_near, blobs, categories, with_gaps};
use cluster_threeway::ThreeWay;
use ndarray::{Array1, Array2, s};

/// A matrix and its weights, which cannot be read from row `broken` on.
struct Pieces {
    x: Array2<f64>,
    weights: Array1<f64>,
    broken: usize,
}

impl RowReader<f64> for Pieces {
    fn shape(&self) -> (usize, usize) {
        self.x.dim()
    }

    fn largest_weight(&self) -> f64 {
        5.0
    }

    fn read(&self, rows: Range<usize>) -> Result<(Array2<f64>, Option<Vec<f64>>)> {
        if rows.end > self.broken {
            return Err(Error::Read("the disk is gone".into()));
        }
        Ok((
            self.x.slice(s![rows.clone(), ..]).to_owned(),
            Some(self.weights.slice(s![rows]).to_vec()),
        ))
    }
}

fn weights(rows: usize) -> Array1<f64> {
    Array1::from_shape_fn(rows, |row| (1 + row % 5) as f64)
}

fn stream(x: &Array2<f64>) -> Stream<'static, f64> {
    Stream::new(Arc::new(Pieces { x: x.clone(), weights: weights(x.nrows()), broken: usize::MAX }))
}

macro_rules! assert_same {
    ($settings:expr, $input:expr, $rows:expr, $($stream:expr),+) => {{
        let (held, streamed) = ($settings.fit($input).unwrap(), $settings.fit_stream($($stream),+).unwrap());
        assert_near(&streamed.model.centers(), &held.model.centers(), 1e-9);
        assert!(streamed.model.predict($rows).unwrap().labels() == held.partition.labels());
        assert!((streamed.report.objective / held.report.objective - 1.0).abs() < 1e-9);
    }};
}

/// The smaller table is read into memory after all, and the larger is sampled.
#[test]
fn every_method_that_streams_gives_the_model_of_a_fit_in_memory() {
    for rows in [500, 35_000] {
        let (x, groups) = blobs::<f64>((rows, 3, 4), 2.0, 1);
        let (x, weights) = (with_gaps(&x, 0.05, 2), weights(rows));
        let (input, pieces) = (Input::from(&x).weights(weights.view()), stream(&x));
        let start = Start::Given(x.slice(s![..4, ..]).mapv(|cell| cell.max(-1.0)));
        assert_same!(KMeans::new(4), input, x.view(), &pieces);
        assert_same!(KMeans::new(4).start(start.clone()), input, x.view(), &pieces);
        assert_same!(ThreeWay::new(4), input, x.view(), &pieces);
        assert_same!(FuzzyCMeans::new(4), input, x.view(), &pieces);
        assert_same!(
            FuzzyCMeans::new(4).start(start.clone()).strategy(Strategy::Wds),
            input,
            x.view(),
            &pieces
        );

        let mixed = Mixed::new(x.view(), categories(&groups, (2, 5), 0.5, 3).view()).unwrap();
        let (input, pieces) =
            (mixed.input().weights(weights.view()), stream(&mixed.view().to_owned()));
        assert_same!(KPrototypes::new(4), input, &mixed, &pieces, 3);
        assert_same!(Wfkp::new(4), input, &mixed, &pieces, 3);
    }
}

#[test]
fn single_starts_are_drawn_from_a_sample_and_end_on_every_row() {
    let x = Array2::from_shape_fn((40_000, 2), |(row, column)| {
        (row / 20_000 * 100 + (row + column) % 3) as f64
    });
    let pieces = stream(&x);
    for centers in [
        KMeans::paper(2).fit_stream(&pieces).unwrap().model.centers(),
        ThreeWay::paper(2).fit_stream(&pieces).unwrap().model.centers(),
        KPrototypes::paper(2).fit_stream(&pieces, 2).unwrap().model.centers(),
    ] {
        // Each residue of 3 meets each weight equally often, but for the last few rows.
        assert!(centers.iter().all(|center| (center % 100.0 - 1.0).abs() < 1e-3), "{centers}");
    }
}

#[test]
fn the_faults_of_a_stream_are_errors() {
    let mut x = blobs::<f64>((5000, 2, 2), 5.0, 1).0;
    let broken =
        Stream::new(Arc::new(Pieces { x: x.clone(), weights: weights(5000), broken: 4999 }));
    assert_eq!(KMeans::new(2).fit_stream(&broken), Err(Error::Read("the disk is gone".into())));
    assert!(matches!(Wfkp::new(2).fit_stream(&stream(&x), 1), Err(Error::Setting { .. })));
    x[[4321, 1]] = f64::INFINITY;
    assert_eq!(
        KMeans::new(2).fit_stream(&stream(&x)),
        Err(Error::Infinite { row: 4321, column: 1 })
    );
    for shape in [(0, 2), (5, 0)] {
        let none = stream(&Array2::zeros(shape));
        assert_eq!(KMeans::new(2).fit_stream(&none), Err(Error::ImpossibleK { k: 2, distinct: 0 }));
    }
    let gappy = stream(&with_gaps(&blobs::<f64>((40_000, 2, 2), 5.0, 1).0, 0.1, 0));
    let refusal = FuzzyCMeans::new(2).strategy(Strategy::Ocs).fit_stream(&gappy).unwrap_err();
    assert!(refusal.to_string().contains("pds, nps or wds"));
}

#[test]
fn a_piece_without_weights_weighs_one_beside_heavier_pieces() {
    /// A block of zeros that gives no weights, and then one of ones that weigh 4.
    struct Halves;
    impl RowReader<f64> for Halves {
        fn shape(&self) -> (usize, usize) {
            (4096, 1)
        }
        fn largest_weight(&self) -> f64 {
            4.0
        }
        fn read(
            &self,
            rows: std::ops::Range<usize>,
        ) -> cluster_core::Result<(Array2<f64>, Option<Vec<f64>>)> {
            let is_late = rows.start >= 2048;
            Ok((
                Array2::from_elem((rows.len(), 1), f64::from(is_late)),
                is_late.then(|| vec![4.0; rows.len()]),
            ))
        }
    }
    let fit = KMeans::new(1).fit_stream(&Stream::new(Arc::new(Halves))).unwrap();
    assert!((fit.model.centers()[[0, 0]] - 0.8).abs() < 1e-12);
}
