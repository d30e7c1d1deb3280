//! `cargo xtask bench`: the same work on the same data, by this library and by its peers.

mod cases;
mod commands;
mod files;
mod kmeans;
mod peers;

use std::{any::type_name, io::Write, path::PathBuf, time::Instant};

use anyhow::{Result, ensure};
use cluster_core::{Fitted, Float};
use ndarray::Array2;
use peers::Peers;
use serde::Deserialize;
use serde_json::Value;

/// Rows, columns and clusters.
type Shape = (usize, usize, usize);
type Group = fn(&Bench) -> Result<()>;

const ITERATIONS: usize = 20;
const GROUPS: [(&str, Group); 12] = [
    ("lloyd", |bench| kmeans::lloyd::<f32>(bench).and_then(|()| kmeans::lloyd::<f64>(bench))),
    ("awkward", kmeans::awkward),
    ("gaps", |bench| kmeans::gaps::<f32>(bench).and_then(|()| kmeans::gaps::<f64>(bench))),
    ("scaling", kmeans::scaling),
    ("seeding", kmeans::seeding),
    ("default", kmeans::default_fits),
    ("fcm", cases::fcm),
    ("intervals", cases::intervals),
    ("mixed", cases::mixed),
    ("scores", cases::scores),
    ("files", files::run),
    ("commands", commands::run),
];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The groups to run [default: all]
    #[arg(value_parser = GROUPS.map(|(name, _)| name))]
    groups: Vec<String>,
    /// Use a twentieth of the rows, to check that everything runs
    #[arg(long)]
    quick: bool,
    /// How far apart the groups in the data lie, as a multiple of the usual distance
    #[arg(long, default_value_t = 1.0)]
    separation: f64,
    /// Time only this library
    #[arg(long)]
    no_peers: bool,
    /// Time the commands on this CSV file, instead of on generated ones
    #[arg(long, value_name = "FILE")]
    table: Vec<PathBuf>,
}

/// The best time for some work, and a number that shows what was computed.
#[derive(Deserialize, Clone, Copy)]
struct Timing {
    seconds: f64,
    answer: f64,
}

/// Times `work` up to five times, for about three seconds. The peers follow the same rule.
fn time<R>(mut work: impl FnMut() -> Result<R>, answer: impl Fn(&R) -> f64) -> Result<Timing> {
    let (began, mut best) = (Instant::now(), Timing { seconds: f64::INFINITY, answer: 0.0 });
    for run in 0..5 {
        let start = Instant::now();
        let result = work()?;
        best.seconds = best.seconds.min(start.elapsed().as_secs_f64());
        if run == 4 || began.elapsed().as_secs() >= 3 {
            best.answer = answer(&result);
            break;
        }
    }
    Ok(best)
}

/// The result of `work`, and the most memory that the process held during it, input included.
fn peak_memory<R>(work: impl FnOnce() -> Result<R>) -> Result<(R, String)> {
    // On Linux this resets the high-water mark.
    let reset = std::fs::write("/proc/self/clear_refs", "5");
    let result = work()?;
    let status =
        reset.and_then(|()| std::fs::read_to_string("/proc/self/status")).unwrap_or_default();
    let field =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    let kibibytes = field.and_then(|number| number.parse::<u64>().ok());
    Ok((
        result,
        kibibytes.map_or("peak not measured".into(), |size| format!("peak {} MiB", size >> 10)),
    ))
}

struct Bench<'a> {
    options: &'a Options,
    peers: Peers,
}

fn objective<M>(fit: &Fitted<M>) -> f64 {
    fit.report.objective
}

fn fastest(timings: &[(String, Timing)]) -> Option<(&str, Timing)> {
    let fastest = timings.iter().min_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds));
    fastest.map(|(peer, timing)| (peer.as_str(), *timing))
}

impl Bench<'_> {
    /// Gaussian groups of unit variance, their labels and a name. The groups overlap so that, on each
    /// of the first three Lloyd shapes, 3 to 7% of the rows change cluster in an average iteration.
    fn data<T: Float>(&self, (rows, columns, k): Shape) -> (Array2<T>, Vec<usize>, String) {
        let rows =
            if self.options.quick { (rows / 20).max(10 * k).max(rows.min(500)) } else { rows };
        let width = columns as f64;
        let apart = 4.0 * (k as f64).powf(1.0 / width) * (width / 16.0).max(1.0).powf(0.25);
        let spread = apart / (2.0 * width).sqrt();
        let (x, groups) =
            cluster_core::synthetic::blobs((rows, columns, k), spread * self.options.separation, 0);
        (x, groups, format!("{rows} × {columns}, {k}, {}", type_name::<T>()))
    }

    fn run_peers(&self, jobs: &[Value]) -> Result<Vec<(String, Timing)>> {
        let jobs = jobs.iter().filter(|_| !self.options.no_peers);
        Ok(jobs.map(|job| self.peers.run(job)).collect::<Result<Vec<_>>>()?.concat())
    }

    fn compare(&self, work: &str, ours: Timing, job: Value, tolerance: Option<f64>) -> Result<()> {
        self.compare_all(work, ours, &[job], tolerance).map(drop)
    }

    /// Prints one row: our time against that of the fastest peer at `jobs`. Returns the peers that count.
    ///
    /// With a `tolerance` they do the same computation. A peer whose answer is not within it of ours does
    /// not count, and is named on standard error. The first peer is the reference, and must agree.
    fn compare_all(
        &self,
        work: &str,
        ours: Timing,
        jobs: &[Value],
        tolerance: Option<f64>,
    ) -> Result<Vec<(String, Timing)>> {
        let mut timings = Vec::new();
        for (index, (peer, timing)) in self.run_peers(jobs)?.into_iter().enumerate() {
            let agrees = tolerance
                .is_none_or(|tolerance| (ours.answer / timing.answer - 1.0).abs() <= tolerance);
            let differs = format!(
                "{work}: our answer is {}, but {peer} gives {} in {:.2} ms",
                ours.answer,
                timing.answer,
                1e3 * timing.seconds
            );
            ensure!(agrees || index > 0, differs);
            if agrees {
                timings.push((peer, timing))
            } else {
                writeln!(std::io::stderr(), "{differs}")?
            }
        }
        row(work, ours, fastest(&timings))?;
        Ok(timings)
    }
}

fn row(work: &str, ours: Timing, against: Option<(&str, Timing)>) -> Result<()> {
    let against = against.map_or("| | |".into(), |(name, Timing { seconds, answer })| {
        let (ratio, answers) = (seconds / ours.seconds, ours.answer / answer);
        format!("{name} | {:.2} | {ratio:.2} | {answers:.4}", 1e3 * seconds)
    });
    Ok(writeln!(std::io::stdout(), "| {work} | {:.2} | {against} |", 1e3 * ours.seconds)?)
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let bench = Bench { options, peers: Peers::new()? };
    let mut out = std::io::stdout();
    if !options.no_peers {
        writeln!(out, "{} threads; {}\n", rayon::current_num_threads(), bench.peers.install()?)?;
    }
    writeln!(
        out,
        "| work (rows × columns, k) | ms | against | its ms | times faster | our answer / its |"
    )?;
    writeln!(out, "|---|--:|---|--:|--:|--:|")?;
    for (name, group) in GROUPS {
        if options.groups.is_empty() || options.groups.iter().any(|wanted| wanted == name) {
            group(&bench)?;
        }
    }
    Ok(())
}
