//! `cargo xtask bench`: the same work on the same data, by this library and by its peers.

mod cases;
mod peers;

use std::{io::Write, time::Instant};

use anyhow::{Result, ensure};
use peers::Peers;
use serde::Deserialize;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The groups to run [default: all]
    #[arg(value_parser = cases::GROUPS.map(|(name, _)| name))]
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
    for _ in 0..5 {
        let start = Instant::now();
        let result = work()?;
        best = Timing {
            seconds: best.seconds.min(start.elapsed().as_secs_f64()),
            answer: answer(&result),
        };
        if began.elapsed().as_secs() >= 3 {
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

impl Bench<'_> {
    /// Prints one row: our time against that of the fastest peer at `job`.
    ///
    /// With a `tolerance` the two do the same computation, and their answers must agree within it.
    fn compare(
        &self,
        work: &str,
        ours: Timing,
        job: serde_json::Value,
        tolerance: Option<f64>,
    ) -> Result<()> {
        let timings = if self.options.no_peers { Vec::new() } else { self.peers.run(&job)? };
        for (peer, Timing { answer, .. }) in &timings {
            let agrees =
                tolerance.is_none_or(|tolerance| (ours.answer / answer - 1.0).abs() <= tolerance);
            ensure!(agrees, "{work}: our answer is {}, but {peer} gives {answer}", ours.answer);
        }
        let fastest = timings.into_iter().min_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds));
        row(work, ours, fastest.as_ref().map(|(peer, timing)| (peer.as_str(), *timing)))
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
    for (name, group) in cases::GROUPS {
        if options.groups.is_empty() || options.groups.iter().any(|wanted| wanted == name) {
            group(&bench)?;
        }
    }
    Ok(())
}
