//! `cargo xtask reproduce`: the papers' tables and figures, and a verdict on each of their claims.

mod claim;
mod di_wifcm;
mod metrics;
mod output;
mod prepare;
mod rivals;
mod sample;
mod three_way;
mod wfkp;

use std::{io::Write, path::PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use output::{Report, Study};

use crate::datasets::{CURE, Entry, Places, Set, Store};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The texts to reproduce [default: all]
    papers: Vec<Paper>,
    /// Make three runs of each experiment, to check that everything works
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    places: Places,
    /// Write here [default: target/reproduction]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also refresh the tables in docs/reproduction.md
    #[arg(long, conflicts_with_all = ["papers", "quick"])]
    update_docs: bool,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum Paper {
    Metrics,
    ThreeWay,
    Wfkp,
    DiWifcm,
}

/// What a study has to work with.
struct Plan {
    /// Those of its sets that could be had, in the order in which it lists them.
    sets: Vec<Set>,
    /// Whether that is all of them.
    has_every_set: bool,
    quick: bool,
}

impl Plan {
    /// How many runs to make, where a full study makes `full`.
    fn runs(&self, full: u64) -> u64 {
        if self.quick { 3 } else { full }
    }

    /// The claims that rest on the public sets. Each speaks of them all, so none is judged on a part.
    fn claims_on_sets(&self, judge: impl FnOnce() -> Vec<claim::Claim>) -> Vec<claim::Claim> {
        match self.has_every_set {
            true => judge(),
            false => vec![claim::Claim::untested(
                "Every claim about the public sets.",
                "A set was skipped.",
            )],
        }
    }
}

type Experiment = fn(&Plan) -> Result<Study>;

impl Paper {
    fn experiment(self) -> (&'static [&'static str], Experiment) {
        match self {
            Self::Metrics => (&[], metrics::study),
            Self::ThreeWay => (&three_way::SETS, three_way::study),
            Self::Wfkp => (&wfkp::SETS, wfkp::study),
            Self::DiWifcm => (&di_wifcm::SETS, di_wifcm::study),
        }
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let out = options.out.clone().unwrap_or_else(|| crate::workspace().join("target/reproduction"));
    crate::create_folder(&out)?;
    let store = Store::new(&options.places)?;
    let mut report = Report { quick: options.quick, ..Report::default() };
    let is_chosen = |paper: &&Paper| options.papers.is_empty() || options.papers.contains(paper);
    for paper in Paper::value_variants().iter().filter(is_chosen) {
        let (ids, experiment) = paper.experiment();
        let sets = gather(ids, &store, &mut report)?;
        let study = experiment(&Plan {
            has_every_set: sets.len() == ids.len(),
            sets,
            quick: options.quick,
        })?;
        writeln!(std::io::stderr(), "{}: {}", study.id, claim::tally(&study.claims))?;
        report.studies.push(study);
    }
    writeln!(std::io::stdout(), "{}", report.write(&out)?.display())?;
    let skipped: Vec<&str> = report.skipped.keys().map(String::as_str).collect();
    ensure!(skipped.is_empty(), "skipped every result on {}; {CURE}", skipped.join(", "));
    if options.update_docs {
        report.update_docs(&crate::workspace().join("docs/reproduction.md"))?;
    }
    Ok(())
}

/// The sets that can be had. The report notes their sources, and why any other was skipped.
fn gather(ids: &[&str], store: &Store, report: &mut Report) -> Result<Vec<Set>> {
    let mut sets = Vec::new();
    for &id in ids {
        if report.skipped.contains_key(id) {
            continue;
        }
        let entry = Entry::find(id)?;
        match store.fetch(&entry).and_then(|folder| Set::load(&entry, &folder)) {
            Ok(set) => {
                sets.push(set);
                report.credits.insert(entry.name, format!("{} ({})", entry.credit, entry.licence));
            }
            Err(error) => {
                writeln!(std::io::stderr(), "skipping {id}: {error:#}")?;
                report.skipped.insert(entry.id, format!("{error:#}"));
            }
        }
    }
    Ok(sets)
}
