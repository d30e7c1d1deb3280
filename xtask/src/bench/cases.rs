//! The other methods and the scores, each beside its peer.

use anyhow::Result;

use cluster_core::synthetic::{categories, with_gaps};
use cluster_fuzzy::{DiWifcm, FuzzyCMeans, KPrototypes, Mixed, NeighborIntervals, Wfkp};
use cluster_kmeans::Start;

use ndarray::{Array1, s};
use serde_json::json;

use super::{Bench, ITERATIONS, Timing, objective, peak_memory, row, time};

pub(super) fn fcm(bench: &Bench) -> Result<()> {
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
pub(super) fn intervals(bench: &Bench) -> Result<()> {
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

pub(super) fn mixed(bench: &Bench) -> Result<()> {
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

pub(super) fn scores(bench: &Bench) -> Result<()> {
    let as_array = |labels: &[usize]| Array1::from_iter(labels.iter().map(|&label| label as i64));
    let (x, groups, name) = bench.data::<f64>((20_000, 16, 8));
    let ours = time(|| Ok(cluster_metrics::silhouette(x.view(), &groups)?), |&score| score)?;
    let labels = bench.peers.share("labels", &as_array(&groups))?;
    let job = json!({ "job": "internal", "score": "silhouette", "x": bench.peers.share("x", &x)?, "labels": labels });
    bench.compare(&format!("silhouette, {name}"), ours, job, Some(1e-9))?;

    let (x, groups, name) = bench.data::<f64>((1_000_000, 16, 8));
    let (shared, labels) =
        (bench.peers.share("x", &x)?, bench.peers.share("labels", &as_array(&groups))?);
    for (score, ours) in [
        (
            "davies_bouldin",
            time(|| Ok(cluster_metrics::davies_bouldin(x.view(), &groups)?), |&score| score)?,
        ),
        (
            "calinski_harabasz",
            time(|| Ok(cluster_metrics::calinski_harabasz(x.view(), &groups)?), |&score| score)?,
        ),
    ] {
        let job = json!({ "job": "internal", "score": score, "x": shared, "labels": labels });
        bench.compare(&format!("{score}, {name}"), ours, job, Some(1e-9))?;
    }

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
