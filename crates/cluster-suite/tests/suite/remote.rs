//! A fit to shards must be the fit to the whole table.

use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use cluster_core::{
    Error, Input, Mixed, Observer, Result,
    remote::{Workers, answer},
};
use cluster_fuzzy::{FuzzyCMeans, KPrototypes, Strategy, remote_handlers};
use cluster_kmeans::{KMeans, Start};
use cluster_suite::{assert_near, blobs, categories, with_gaps};
use ndarray::{Array1, Array2, ArrayView2, s};

/// Shards that forget their packed rows after every request, as a lost worker would.
struct Shards<'a> {
    x: ArrayView2<'a, f64>,
    weights: Array1<f64>,
    largest_reply: AtomicUsize,
}

impl<'a> Shards<'a> {
    /// The first rows have weight 0, and the last are far heavier than any in another shard.
    fn of(x: ArrayView2<'a, f64>) -> Self {
        let weight = |row| if row < 10 { 0.0 } else { (1 + row % 3 + row / 2500 * 40) as f64 };
        Self { x, weights: Array1::from_shape_fn(x.nrows(), weight), largest_reply: 0.into() }
    }

    fn whole(&self) -> Input<'_, f64> {
        Input::new(self.x).weights(self.weights.view())
    }
}

impl Workers for Shards<'_> {
    fn ask(&self, request: &[u8]) -> Result<Vec<Vec<u8>>> {
        let ends = [0, 10, 10, 11, 2500, self.x.nrows()];
        let reply = |(number, ends): (usize, &[usize])| {
            let (x, rows) = (self.x.slice(s![ends[0]..ends[1], ..]), s![ends[0]..ends[1]]);
            let input = Input::new(x).weights(self.weights.slice(rows));
            let reply = answer(request, (number, input), &OnceLock::new(), remote_handlers())?;
            self.largest_reply.fetch_max(reply.len(), Relaxed);
            Ok(reply)
        };
        ends.windows(2).enumerate().map(reply).collect()
    }
}

/// Three rows, and a fourth so far away that its cluster is empty and must be repaired.
fn start(x: ArrayView2<f64>) -> Array2<f64> {
    let mut start = x.slice(s![20..24, ..]).to_owned();
    start[[3, 0]] = 1e4;
    start
}

#[test]
fn kmeans_on_shards_is_kmeans_and_only_sums_travel() {
    let x = blobs::<f64>((3000, 3, 4), 2.0, 1).0;
    let (settings, x) =
        (KMeans::new(4).start(Start::Given(start(x.view()))), with_gaps(&x, 0.1, 1));
    let shards = Shards::of(x.view());
    let whole = settings.fit(shards.whole()).unwrap();
    let (model, report) = settings.fit_remote::<f64>(&shards, Observer::default()).unwrap();

    assert_near(&model.centers(), &whole.model.centers(), 1e-9);
    assert_eq!((report.iterations, report.warnings), (whole.report.iterations, vec![]));
    assert!((report.objective / whole.report.objective - 1.0).abs() < 1e-12);
    assert!((report.history[1] / whole.report.history[1] - 1.0).abs() < 1e-9);
    assert!(shards.largest_reply.into_inner() < 400);
}

#[test]
fn fuzzy_c_means_on_shards_is_fuzzy_c_means() {
    let x = blobs::<f64>((3000, 3, 4), 2.0, 2).0;
    let settings = FuzzyCMeans::paper(4).start(Start::Given(x.slice(s![..4, ..]).to_owned()));
    let x = with_gaps(&x, 0.1, 2);
    let shards = Shards::of(x.view());
    let whole = settings.fit(shards.whole()).unwrap();
    let (model, report) = settings.fit_remote::<f64>(&shards, Observer::default()).unwrap();

    assert_near(&model.centers(), &whole.model.centers(), 1e-9);
    assert_eq!(report.iterations, whole.report.iterations);
    let refused = settings.strategy(Strategy::Ocs).fit_remote::<f64>(&shards, Observer::default());
    assert!(refused.unwrap_err().to_string().contains("pds or nps"));
}

#[test]
fn k_prototypes_on_shards_is_k_prototypes() {
    let (x, groups) = blobs::<f64>((3000, 2, 4), 2.0, 3);
    let rows = Mixed::new(x.view(), categories(&groups, (2, 5), 0.7, 3).view()).unwrap();
    let settings = KPrototypes::new(4).start(Start::Given(start(rows.view())));
    let shards = Shards::of(rows.view());
    let whole = settings.fit(rows.input_like(&shards.whole())).unwrap().model;
    let (model, _) = settings.fit_remote::<f64>(&shards, 2, Observer::default()).unwrap();

    assert_near(&model.centers(), &whole.centers(), 1e-9);
    assert_eq!(model.modes(), whole.modes());
    assert!((model.gamma() / whole.gamma() - 1.0).abs() < 1e-12);
}

#[test]
fn the_sample_of_shards_keeps_a_tiny_distant_group() {
    let mut x = blobs::<f64>((200_000, 2, 2), 20.0, 4).0;
    x.slice_mut(s![77_777..77_779, ..]).fill(1e4);
    let fit = KMeans::new(3).fit_remote::<f64>(&Shards::of(x.view()), Observer::default());
    assert_near(
        &fit.unwrap().0.centers().slice(s![2.., ..]).to_owned(),
        &ndarray::array![[1e4, 1e4]],
        1e-9,
    );
}

#[test]
fn a_request_of_another_version_is_refused() {
    let x = Array2::<f64>::zeros((1, 1));
    let reply = answer(b"\x050.0.0\x00", (0, Input::from(&x)), &OnceLock::new(), Vec::new());
    assert!(matches!(reply, Err(Error::Remote { fault }) if fault.contains("another version")));
}
