//! k-means beside every peer, on the usual shapes and on awkward ones.

use anyhow::Result;
use cluster_core::synthetic::with_gaps;
use cluster_core::{
    Float, Input, engine::in_pool, pairwise::Measure, random::generator, rows::Rows,
};
use cluster_kmeans::{KMeans, Start, seeding::plus_plus};
use cluster_threeway::ThreeWay;
use ndarray::{Array2, Axis, s};
use serde_json::json;

use super::{Bench, ITERATIONS, Shape, Timing, objective, peak_memory, row, time};

const SHAPES: [Shape; 4] =
    [(1_000_000, 2, 31), (1_000_000, 16, 16), (200_000, 128, 64), (50_000, 768, 256)];

/// Intel's build exists only for x86-64.
fn scikit_learns() -> Vec<&'static str> {
    ["scikit-learn"]
        .into_iter()
        .chain(cfg!(target_arch = "x86_64").then_some("scikit-learn-intelex"))
        .collect()
}

/// The first `k` rows of `x`, for exactly twenty iterations unless they reach a fixed point.
fn from_first_rows<T: Float>(x: &Array2<T>, k: usize) -> KMeans {
    let start = Start::Given(x.slice(s![..k, ..]).mapv(T::widen));
    KMeans::new(k).start(start).max_iter(ITERATIONS).tol(0.0)
}

/// A whole fit, per iteration.
fn time_lloyd<T: Float>(x: &Array2<T>, settings: &KMeans) -> Result<Timing> {
    let iterations = std::cell::Cell::new(1);
    let timing = time(
        || Ok(settings.fit(x)?),
        |fit| {
            iterations.set(fit.report.iterations);
            fit.report.objective
        },
    )?;
    Ok(Timing { seconds: timing.seconds / iterations.get() as f64, ..timing })
}

impl Bench<'_> {
    /// Lloyd's iterations, and then labelling the same rows by the start centres.
    fn lloyd_and_predict<T: Float>(&self, x: &Array2<T>, k: usize, name: &str) -> Result<()> {
        let (shared, is_single) = (self.peers.share("x", x)?, size_of::<T>() == 4);
        let job = |job: &str, peer: &str| json!({ "job": job, "peer": peer, "x": shared, "k": k, "iterations": ITERATIONS });
        let mut peers = scikit_learns();
        peers.extend(is_single.then_some("faiss"));
        let jobs =
            |name: &str, peers: &[&str]| Vec::from_iter(peers.iter().map(|peer| job(name, peer)));

        let centers = x.slice(s![..k, ..]);
        let model = from_first_rows(x, k).fit(centers)?.model;
        let mean_label =
            |labels: &[usize]| 1.0 + labels.iter().sum::<usize>() as f64 / labels.len() as f64;
        let predicting =
            time(|| Ok(model.predict(x.view())?), |partition| mean_label(partition.labels()))?;
        let labelling = time(|| Ok(model.labels(x.view())?), |labels| mean_label(labels))?;
        let predict_jobs = jobs("predict", &peers);

        // Elkan keeps a bound for each row and centre, and linfa takes minutes on wide tables.
        peers.extend((x.nrows() * k <= 100_000_000).then_some("scikit-learn, Elkan"));
        peers.extend((x.len() * k <= 300_000_000).then_some("linfa"));
        let (ours, peak) = peak_memory(|| time_lloyd(x, &from_first_rows(x, k)))?;
        // The peers add up in f32, or move a centre by a slightly different rule.
        let work = format!("Lloyd iteration, {name}, {peak}");
        self.compare_all(&work, ours, &jobs("lloyd", &peers), Some(1e-2))?;
        let peer =
            self.compare_all(&format!("labels, {name}"), labelling, &predict_jobs, Some(1e-3))?;
        let work = format!("labels with confidence and regions, {name}");
        row(&work, predicting, super::fastest(&peer))
    }

    fn default_fits(&self, x: &Array2<f64>, k: usize, name: &str) -> Result<()> {
        let shared = self.peers.share("x", x)?;
        let job = |peer| json!({ "job": "restarts", "peer": peer, "x": shared, "k": k });
        let jobs = Vec::from_iter(scikit_learns().into_iter().map(job));
        let peers = self.run_peers(&jobs)?;
        let fastest = super::fastest(&peers);
        row(
            &format!("default k-means, {name}"),
            time(|| Ok(KMeans::new(k).fit(x)?), objective)?,
            fastest,
        )?;
        row(
            &format!("default three-way, {name}"),
            time(|| Ok(ThreeWay::new(k).fit(x)?), objective)?,
            fastest,
        )
    }
}

pub(super) fn lloyd<T: Float>(bench: &Bench) -> Result<()> {
    SHAPES.into_iter().try_for_each(|shape @ (.., k)| {
        let (x, _, name) = bench.data::<T>(shape);
        bench.lloyd_and_predict(&x, k, &name)
    })
}

/// Inputs that no kernel was shaped for.
pub(super) fn awkward(bench: &Bench) -> Result<()> {
    for shape @ (.., k) in [
        (150, 4, 3),
        (10_000_000, 3, 8),
        (1_000_000, 1, 5),
        (20_000, 1000, 10),
        (1_000_000, 8, 2),
        (100_000, 10, 1000),
        (200_000, 37, 13),
    ] {
        let (x, _, name) = bench.data::<f64>(shape);
        bench.lloyd_and_predict(&x, k, &name)?;
    }
    let shape @ (.., k) = (500_000, 12, 20);
    let (x, groups, name) = bench.data::<f64>(shape);
    // The first rows stay as they are, to be the start.
    let mut order: Vec<usize> = (0..x.nrows()).collect();
    order[k..].sort_by_key(|&row| groups[row]);
    bench.lloyd_and_predict(&x.select(Axis(0), &order), k, &format!("sorted, {name}"))?;
    let repeated: Vec<usize> = (0..x.nrows()).map(|row| row % (10 * k)).collect();
    bench.lloyd_and_predict(
        &x.select(Axis(0), &repeated),
        k,
        &format!("200 distinct rows, {name}"),
    )?;
    let noise = bench.data::<f64>((shape.0, shape.1, 1)).0;
    bench.lloyd_and_predict(&noise, k, &format!("no clusters, {name}"))
}

pub(super) fn gaps<T: Float>(bench: &Bench) -> Result<()> {
    for &shape @ (.., k) in &SHAPES[..3] {
        let (x, _, name) = bench.data::<T>(shape);
        let settings = from_first_rows(&x, k);
        let whole = Some(("ours, none missing", time_lloyd(&x, &settings)?));
        for percent in [10, 20] {
            let gappy = time_lloyd(&with_gaps(&x, f64::from(percent) / 100.0, 0), &settings)?;
            row(&format!("Lloyd iteration, {percent}% missing, {name}"), gappy, whole)?;
        }
    }
    Ok(())
}

/// Our time includes packing the rows.
pub(super) fn seeding(bench: &Bench) -> Result<()> {
    for shape @ (.., k) in SHAPES {
        let (x, _, name) = bench.data::<f64>(shape);
        let seed = || {
            let rows = Rows::for_clusters(&Input::from(&x), k)?;
            let centers = plus_plus(&rows, k, Measure::Squared, &mut generator(0))?;
            Ok((rows, centers))
        };
        let objective = |(rows, centers): &(Rows<f64>, Vec<f64>)| {
            rows.blocks().iter().flat_map(|block| block.nearest(centers).best).sum()
        };
        let ours = time(|| in_pool(seed), objective)?;
        let job = json!({ "job": "seeding", "x": bench.peers.share("x", &x)?, "k": k });
        bench.compare(&format!("k-means++, {name}"), ours, job, None)?;
    }
    Ok(())
}

pub(super) fn default_fits(bench: &Bench) -> Result<()> {
    for shape @ (.., k) in
        [(150, 4, 3), (5000, 2, 30), (2000, 100, 8), (200_000, 16, 16), (50_000, 128, 32)]
    {
        let (x, _, name) = bench.data::<f64>(shape);
        bench.default_fits(&x, k, &name)?;
    }
    Ok(())
}

/// All threads against one, and all the rows against a tenth of them.
pub(super) fn scaling(bench: &Bench) -> Result<()> {
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    for shape @ (.., k) in SHAPES {
        let (x, _, name) = bench.data::<f32>(shape);
        let (settings, work) = (from_first_rows(&x, k), format!("Lloyd iteration, {name}"));
        let ours = time_lloyd(&x, &settings)?;
        row(&work, ours, Some(("ours, one thread", alone.install(|| time_lloyd(&x, &settings))?)))?;
        let tenth = x.slice(s![..(x.nrows() / 10).max(k), ..]).to_owned();
        row(&work, ours, Some(("ours, a tenth of the rows", time_lloyd(&tenth, &settings)?)))?;
    }
    Ok(())
}
