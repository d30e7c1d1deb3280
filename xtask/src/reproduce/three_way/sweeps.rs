//! The study that the paper leaves for later: one setting at a time, with the others as in `paper`.

use anyhow::Result;
use cluster_metrics::{accuracy, core_accuracy, core_share};
use cluster_report::Figure;
use cluster_threeway::{Columns, ThreeWay};

use super::runs::Bench;
use crate::reproduce::{
    claim::{Claim, list},
    output::{Cell, Study, Table},
    sample::{Sample, repeat},
};

struct Sweep {
    letter: char,
    setting: &'static str,
    values: &'static [f64],
    in_paper: f64,
    apply: fn(ThreeWay, f64) -> ThreeWay,
}

const SWEEPS: [Sweep; 3] = [
    Sweep {
        letter: 'A',
        setting: "share of columns in a run",
        values: &[0.2, 0.4, 0.6, 0.8, 1.0],
        in_paper: 0.8,
        apply: |method, share| method.columns(Columns::Share(share)),
    },
    Sweep {
        letter: 'B',
        setting: "number of runs in the ensemble",
        values: &[2.0, 5.0, 10.0, 20.0, 40.0],
        in_paper: 10.0,
        apply: |method, runs| method.runs(runs as usize),
    },
    Sweep {
        letter: 'C',
        setting: "share of votes for the core",
        values: &[0.5, 0.6, 0.7, 0.8, 0.9, 1.0],
        in_paper: 1.0,
        apply: ThreeWay::core,
    },
];

const MEASURES: [&str; 3] = ["ACC of the core", "core's share", "ACC of all rows"];

/// For each measure, a sample at each value of the setting.
type Response = [Vec<Sample>; MEASURES.len()];

/// Adds a table and a figure for each setting, and judges whether it matters.
pub(super) fn run(study: &mut Study, benches: &[Bench], runs: u64) -> Result<Vec<Claim>> {
    if benches.is_empty() {
        return Ok(Vec::new());
    }
    SWEEPS.iter().map(|sweep| sweep.run(study, benches, runs)).collect()
}

impl Sweep {
    fn run(&self, study: &mut Study, benches: &[Bench], runs: u64) -> Result<Claim> {
        let Self { letter, setting, values, .. } = *self;
        let each =
            benches.iter().map(|bench| self.response(bench, runs)).collect::<Result<Vec<_>>>()?;
        let overall: Response = std::array::from_fn(|measure| {
            let at =
                |value: usize| Sample::average(each.iter().map(|set| set[measure][value].clone()));
            (0..values.len()).map(at).collect()
        });

        let header =
            ["set".into(), "measure".into()].into_iter().chain(values.iter().map(f64::to_string));
        let mut table = Table::new(
            format!("Table {letter}"),
            format!("The effect of the {setting}, over {runs} runs."),
            header,
        );
        let names = benches.iter().map(|bench| bench.set.name.as_str());
        for (name, response) in names.zip(&each).chain([("mean", &overall)]) {
            for (measure, samples) in MEASURES.into_iter().zip(response) {
                table.row(&[name, measure], samples.iter().map(|sample| Cell::mean(sample, 3)));
            }
        }
        study.table(table);

        let curves =
            [0, 1, 2].map(|measure| Sample::curve(MEASURES[measure], values, &overall[measure]));
        let title = format!("Three-way: {setting}");
        study.figure(
            format!("Figure {letter}"),
            format!(
                "The mean of the {} sets, with its standard deviation between runs.",
                benches.len()
            ),
            Figure::new(&title, setting, "accuracy, or share of rows")
                .lines(&curves, Some((self.in_paper, "the paper preset"))),
        );

        let last = values.len() - 1;
        let change = |set: &Response, from: usize, to: usize| set[0][to].minus(&set[0][from]);
        let moves = |set: &&Response| {
            change(set, 0, last).is_positive() || change(set, last, 0).is_positive()
        };
        let moved = each.iter().filter(moves).count();
        let changes = list(benches.iter().zip(&each), |(bench, set)| {
            format!("{} {}", bench.set.name, change(set, 0, last).signed(3))
        });
        Ok(Claim::judged(
            format!("The {setting} affects the accuracy (taken as on most sets)."),
            format!(
                "Change in the core's accuracy from {} to {}: {changes}. Clear in {moved} of {}.",
                values[0],
                values[last],
                each.len()
            ),
            2 * moved > each.len(),
        ))
    }

    fn response(&self, bench: &Bench, runs: u64) -> Result<Response> {
        let mut response = Response::default();
        for &value in self.values {
            let scores = repeat(runs, |seed| {
                let method = (self.apply)(ThreeWay::paper(bench.set.k).seed(seed), value);
                let partition = method.fit(&bench.unit.x)?.partition;
                let (truth, labels, core) =
                    (&bench.set.truth, partition.labels(), partition.core());
                Ok([
                    core_accuracy(truth, labels, core)?,
                    core_share(core)?,
                    accuracy(truth, labels)?,
                ])
            })?;
            for (measure, samples) in response.iter_mut().enumerate() {
                samples.push(Sample::of(&scores, |run| run[measure]));
            }
        }
        Ok(response)
    }
}
