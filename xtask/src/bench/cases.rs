//! What is timed.

use std::any::type_name;

use anyhow::{Result, ensure};
use cluster_core::{Fitted, Float};
use cluster_fuzzy::{DiWifcm, FuzzyCMeans, KPrototypes, Mixed, NeighborIntervals, Wfkp};
use cluster_kmeans::{KMeans, Start};
use cluster_suite::{blobs, categories, with_gaps};
use cluster_table::{Edits, NewColumn, ReadOptions, Source, Table};
use cluster_threeway::ThreeWay;
use ndarray::{Array1, Array2, s};
use serde_json::json;

use super::{Bench, Timing, peak_memory, row, time};

/// Rows, columns and clusters.
type Shape = (usize, usize, usize);
type Group = fn(&Bench) -> Result<()>;

pub(super) const GROUPS: [(&str, Group); 9] = [
    ("lloyd", |bench| lloyd::<f32>(bench).and_then(|()| lloyd::<f64>(bench))),
    ("gaps", |bench| gaps::<f32>(bench).and_then(|()| gaps::<f64>(bench))),
    ("seeding", seeding),
    ("default", default_fits),
    ("fcm", fcm),
    ("intervals", intervals),
    ("mixed", mixed),
    ("scores", scores),
    ("read", read),
];

const SHAPES: [Shape; 4] =
    [(1_000_000, 2, 31), (1_000_000, 16, 16), (200_000, 128, 64), (50_000, 768, 256)];
const ITERATIONS: usize = 20;

impl Bench<'_> {
    /// Gaussian groups of unit variance, their labels and a name. The groups overlap so that, on each
    /// of the first three shapes, 3 to 7% of the rows change cluster in an average iteration.
    fn data<T: Float>(&self, (rows, columns, k): Shape) -> (Array2<T>, Vec<usize>, String) {
        let rows = if self.options.quick { (rows / 20).max(10 * k) } else { rows };
        let width = columns as f64;
        let apart = 4.0 * (k as f64).powf(1.0 / width) * (width / 16.0).max(1.0).powf(0.25);
        let spread = apart / (2.0 * width).sqrt();
        let (x, groups) = blobs((rows, columns, k), spread * self.options.separation, 0);
        (x, groups, format!("{rows} × {columns}, {k}, {}", type_name::<T>()))
    }
}

fn objective<M>(fit: &Fitted<M>) -> f64 {
    fit.report.objective
}

/// A whole fit of up to twenty iterations from the first `k` rows of `whole`, per iteration.
fn time_lloyd<T: Float>(x: &Array2<T>, whole: &Array2<T>, k: usize) -> Result<Timing> {
    let start = Start::Given(whole.slice(s![..k, ..]).mapv(T::widen));
    let settings = KMeans::new(k).start(start).max_iter(ITERATIONS).tol(0.0);
    let iterations = settings.fit(x)?.report.iterations;
    let timing = time(|| Ok(settings.fit(x)?), objective)?;
    Ok(Timing { seconds: timing.seconds / iterations as f64, ..timing })
}

fn lloyd<T: Float>(bench: &Bench) -> Result<()> {
    for shape @ (.., k) in SHAPES {
        let (x, _, name) = bench.data::<T>(shape);
        let job = json!({ "job": "lloyd", "x": bench.peers.share("x", &x)?, "k": k, "iterations": ITERATIONS });
        // scikit-learn adds up its f32 objective in f32.
        let tolerance = if size_of::<T>() == 4 { 5e-3 } else { 1e-9 };
        bench.compare(
            &format!("Lloyd iteration, {name}"),
            time_lloyd(&x, &x, k)?,
            job,
            Some(tolerance),
        )?;
    }
    Ok(())
}

fn gaps<T: Float>(bench: &Bench) -> Result<()> {
    for &shape @ (.., k) in &SHAPES[..3] {
        let (x, _, name) = bench.data::<T>(shape);
        let whole = Some(("ours, none missing", time_lloyd(&x, &x, k)?));
        for percent in [10, 20] {
            let gappy = time_lloyd(&with_gaps(&x, f64::from(percent) / 100.0, 0), &x, k)?;
            row(&format!("Lloyd iteration, {percent}% missing, {name}"), gappy, whole)?;
        }
    }
    Ok(())
}

/// Our side has no entry that only seeds, so it also makes one iteration and labels the rows.
fn seeding(bench: &Bench) -> Result<()> {
    for shape @ (.., k) in SHAPES {
        let (x, _, name) = bench.data::<f64>(shape);
        let ours = time(
            || Ok(KMeans::new(k).n_init(1).max_iter(1).fit(&x)?),
            |fit| fit.report.history[0],
        )?;
        let job = json!({ "job": "seeding", "x": bench.peers.share("x", &x)?, "k": k });
        bench.compare(&format!("k-means++, {name}"), ours, job, None)?;
    }
    Ok(())
}

fn default_fits(bench: &Bench) -> Result<()> {
    for shape @ (.., k) in
        [(150, 4, 3), (5000, 2, 30), (2000, 100, 8), (200_000, 16, 16), (50_000, 128, 32)]
    {
        let (x, _, name) = bench.data::<f64>(shape);
        let job = json!({ "job": "restarts", "x": bench.peers.share("x", &x)?, "k": k });
        let kmeans = time(|| Ok(KMeans::new(k).fit(&x)?), objective)?;
        bench.compare(&format!("default k-means, {name}"), kmeans, job.clone(), None)?;
        let threeway = time(|| Ok(ThreeWay::new(k).fit(&x)?), objective)?;
        bench.compare(&format!("default three-way, {name}"), threeway, job, None)?;
    }
    Ok(())
}

fn fcm(bench: &Bench) -> Result<()> {
    for (shape @ (.., k), m) in [
        ((200_000, 16, 8), 2.0),
        ((200_000, 16, 8), 1.7),
        ((20_000, 100, 20), 1.25),
        ((1000, 4, 3), 2.0),
    ] {
        let (x, _, name) = bench.data::<f64>(shape);
        let start = Start::Given(x.slice(s![..k, ..]).to_owned());
        let settings = FuzzyCMeans::new(k).fuzziness(m).start(start).max_iter(ITERATIONS).tol(0.0);
        let iterations = settings.fit(&x)?.report.iterations;
        let ours = time(|| Ok(settings.fit(&x)?), |fit| fit.model.centers().pow2().sum())?;
        let ours = Timing { seconds: ours.seconds / iterations as f64, ..ours };
        let job = json!({ "job": "fcm", "x": bench.peers.share("x", &x)?, "k": k, "m": m, "iterations": iterations });
        bench.compare(&format!("FCM iteration, m = {m}, {name}"), ours, job, Some(1e-6))?;
    }
    Ok(())
}

/// The two fill gaps by different rules, so the answers are their errors, and need not agree.
fn intervals(bench: &Bench) -> Result<()> {
    let (whole, _, name) = bench.data::<f64>((20_000, 16, 8));
    let x = with_gaps(&whole, 0.1, 0);
    let error = |filled: &cluster_core::Intervals<f64>| {
        ((&filled.lower() + &filled.upper()) / 2.0 - &whole).pow2().sum()
    };
    let ours = time(|| Ok(NeighborIntervals::new().fit(&x)?.intervals(x.view())?), error)?;
    let job = json!({ "job": "impute", "x": bench.peers.share("x", &x)?, "whole": bench.peers.share("whole", &whole)? });
    bench.compare(&format!("neighbour intervals, 10% missing, {name}"), ours, job, None)?;

    let mut tenth = None;
    for rows in [100_000, 1_000_000] {
        let (x, _, name) = bench.data::<f64>((rows, 16, 8));
        let x = with_gaps(&{ x }, 0.1, 0);
        let (ours, peak) = peak_memory(|| time(|| Ok(DiWifcm::new(8).fit(&x)?), objective))?;
        row(&format!("DI-WIFCM, 10% missing, {name}, {peak}"), ours, tenth)?;
        tenth = Some(("ours, a tenth of the rows", ours));
    }
    Ok(())
}

fn mixed(bench: &Bench) -> Result<()> {
    let k = 8;
    let data = |rows: usize, levels: u32| -> Result<_> {
        let (x, groups, _) = bench.data::<f64>((rows, 6, k));
        let name = format!("{} × (6 + 8 of {levels} levels), {k}", x.nrows());
        Ok((Mixed::new(x.view(), categories(&groups, (8, levels), 0.5, 0).view())?, name))
    };
    let job = |job: &str, rows: &Mixed<f64>| -> Result<_> {
        Ok(
            json!({ "job": job, "x": bench.peers.share("x", &rows.view().to_owned())?, "numeric": 6, "k": k }),
        )
    };

    // kmodes moves a prototype after every row, so the two paths differ and the answers need not agree.
    let (rows, name) = data(20_000, 5)?;
    let start = Start::Given(rows.view().slice(s![..k, ..]).to_owned());
    let settings = KPrototypes::new(k).gamma(1.0).start(start).max_iter(ITERATIONS).tol(0.0);
    let (iterations, ours) =
        (settings.fit(&rows)?.report.iterations, time(|| Ok(settings.fit(&rows)?), objective)?);
    let ours = Timing { seconds: ours.seconds / iterations as f64, ..ours };
    bench.compare(
        &format!("k-prototypes iteration, {name}"),
        ours,
        job("kprototypes", &rows)?,
        None,
    )?;

    let (rows, name) = data(100_000, 5)?;
    let ours = time(|| Ok(Wfkp::new(k).fit(&rows)?), objective)?;
    bench.compare(&format!("default WFKP, {name}"), ours, job("one_hot", &rows)?, None)?;
    for levels in [5, 5000] {
        let (rows, name) = data(1_000_000, levels)?;
        let (ours, peak) = peak_memory(|| time(|| Ok(Wfkp::new(k).fit(&rows)?), objective))?;
        row(&format!("default WFKP, {name}, {peak}"), ours, None)?;
    }
    Ok(())
}

fn scores(bench: &Bench) -> Result<()> {
    let as_array = |labels: &[usize]| Array1::from_iter(labels.iter().map(|&label| label as i64));
    let (x, groups, name) = bench.data::<f64>((20_000, 16, 8));
    let ours = time(|| Ok(cluster_metrics::silhouette(x.view(), &groups)?), |&score| score)?;
    let labels = bench.peers.share("labels", &as_array(&groups))?;
    let job = json!({ "job": "silhouette", "x": bench.peers.share("x", &x)?, "labels": labels });
    bench.compare(&format!("silhouette, {name}"), ours, job, Some(1e-9))?;

    let (x, truth, _) = bench.data::<f32>((10_000_000, 1, 10));
    let labels: Vec<usize> = truth
        .iter()
        .zip(&x)
        .map(|(group, cell)| (group + (cell.to_bits() % 3) as usize) % 10)
        .collect();
    let ours = time(|| Ok(cluster_metrics::adjusted_rand(&truth, &labels)?), |&score| score)?;
    let work = format!("adjusted Rand index, {} labels", truth.len());
    let (truth, labels) = (
        bench.peers.share("x", &as_array(&truth))?,
        bench.peers.share("labels", &as_array(&labels))?,
    );
    bench.compare(&work, ours, json!({ "job": "ari", "x": truth, "labels": labels }), Some(1e-9))
}

fn read(bench: &Bench) -> Result<()> {
    let (x, ..) = bench.data::<f64>((1_000_000, 16, 16));
    let path = bench.peers.folder.join("x.csv");
    std::fs::write(&path, cluster_suite::csv(&x))?;
    let sources = [Source::Path(path.clone())];
    let read = || {
        let table = Table::read(&sources, &ReadOptions::default())?;
        ensure!(table.rows() == x.nrows(), "rows were lost");
        Ok(table)
    };
    let sum = |table: &Table| table.numbers(0).map_or(f64::NAN, |column| column.iter().sum());
    let ours = time(read, sum)?;
    let work = format!("reading CSV, {} × 16", x.nrows());
    for peer in ["polars", "pandas"] {
        let job = json!({ "job": "read", "peer": peer, "path": path });
        bench.compare(&work, ours, job, Some(1e-9))?;
    }

    let (table, output) = (read()?, bench.peers.folder.join("labelled.csv"));
    let labels =
        NewColumn { name: "cluster".into(), write: Box::new(|row, cell| cell.integer(row % 16)) };
    let edits = Edits { append: vec![labels], ..Edits::default() };
    let write = || Ok(table.write(&output.clone().into(), &edits)?);
    // Removed after each run: replacing a file makes some file systems wait for the disk.
    let sum_written = |(): &()| {
        let written = Table::read(&[output.clone().into()], &ReadOptions::default());
        std::fs::remove_file(&output).ok().and(written.ok()).map_or(f64::NAN, |table| sum(&table))
    };
    let work = format!("writing them back with labels, {} × 17", x.nrows());
    row(&work, time(write, sum_written)?, Some(("our read", ours)))
}
