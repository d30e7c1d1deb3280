//! Every method on one set, from shared starts.

use anyhow::Result;
use cluster_core::Partition;
use cluster_fuzzy::{Fkp, KPrototypes, Prototypes, Schedule, Wfkp};
use cluster_metrics::{accuracy, silhouette};
use ndarray::Array2;

use super::bench::Bench;
use crate::{
    datasets::Set,
    reproduce::{
        prepare::random_rows,
        rivals::{gk_kp, ig_f_kp},
        sample::{Sample, repeat},
    },
};

/// The rows that GK-KP tries for each new prototype.
const CANDIDATES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Kp,
    Fkp,
    IgFKp,
    GkKp,
    Wfkp,
    EveryIteration,
    Default,
}

/// In the order of [`Method`].
pub(super) const METHODS: [(Method, &str); 7] = [
    (Method::Kp, "KP"),
    (Method::Fkp, "FKP"),
    (Method::IgFKp, "IG-F-KP†"),
    (Method::GkKp, "GK-KP†"),
    (Method::Wfkp, "WFKP"),
    (Method::EveryIteration, "WFKP, every iteration"),
    (Method::Default, "default"),
];

impl Method {
    pub(super) fn name(self) -> &'static str {
        METHODS[self as usize].1
    }
}

#[derive(Clone, Copy)]
pub(super) enum Starts {
    One,
    Ten,
}

impl Starts {
    pub(super) const BOTH: [Self; 2] = [Self::One, Self::Ten];

    pub(super) fn words(self) -> &'static str {
        match self {
            Self::One => "the same random rows",
            Self::Ten => "the same best of ten KP runs",
        }
    }
}

/// All methods from one start.
pub(super) struct Run {
    accuracies: [f64; METHODS.len()],
    /// How many fewer iterations than FKP it takes to learn weights on every one.
    pub(super) iterations_saved: f64,
    /// Of the WFKP clusters, by the dissimilarity before weights.
    pub(super) silhouette: f64,
}

pub(super) struct Results<'a> {
    pub(super) bench: Bench<'a>,
    /// For each seed, a run for each of [`Starts::BOTH`].
    runs: Vec<[Run; 2]>,
}

impl<'a> Results<'a> {
    pub(super) fn measure(set: &'a Set, runs: u64) -> Result<Self> {
        let bench = Bench::new(set)?;
        let runs = repeat(runs, |seed| {
            let global = gk_kp(&bench.unit, set.k, CANDIDATES, seed)?.partition;
            let from = |start: Array2<f64>| run(&bench, &start, &global, seed);
            Ok([
                from(random_rows(bench.unit.view(), set.k, seed)?)?,
                from(bench.best_of_ten(seed)?)?,
            ])
        })?;
        Ok(Self { bench, runs })
    }

    pub(super) fn name(&self) -> &str {
        &self.bench.set.name
    }

    pub(super) fn sample(&self, starts: Starts, measure: impl Fn(&Run) -> f64) -> Sample {
        Sample::of(&self.runs, |runs| measure(&runs[starts as usize]))
    }

    pub(super) fn accuracy(&self, starts: Starts, method: Method) -> Sample {
        self.sample(starts, |run| run.accuracies[method as usize])
    }
}

/// Run by run, a method's mean accuracy over the sets.
pub(super) fn overall(results: &[Results], starts: Starts, method: Method) -> Sample {
    Sample::average(results.iter().map(|set| set.accuracy(starts, method)))
}

fn run(bench: &Bench, start: &Array2<f64>, global: &Partition, seed: u64) -> Result<Run> {
    let k = bench.set.k;
    let fit = |method: Prototypes| bench.fit(method.seed(seed), start);
    let (fkp, wfkp) = (fit(Fkp::paper(k))?, fit(Wfkp::paper(k))?);
    let eager = fit(Wfkp::paper(k).schedule(Schedule::EveryIteration))?;
    let score = |partition: &Partition| accuracy(&bench.set.truth, partition.labels());
    Ok(Run {
        accuracies: [
            score(&fit(KPrototypes::paper(k))?.partition)?,
            score(&fkp.partition)?,
            score(&ig_f_kp(&bench.unit, start)?)?,
            score(global)?,
            score(&wfkp.partition)?,
            score(&eager.partition)?,
            score(&bench.fit_default(start, seed)?.partition)?,
        ],
        iterations_saved: fkp.report.iterations as f64 - eager.report.iterations as f64,
        silhouette: silhouette(bench.unit.points(wfkp.model.gamma()), wfkp.partition.labels())?,
    })
}
