//! Three-way clustering based on attribute integration.

mod claims;
mod runs;
mod sweeps;

use anyhow::Result;
use runs::{Bench, MEASURES, Results, Run};

use super::{
    Plan,
    output::{Cell, Study, Table},
    sample::repeat,
};

pub(super) const SETS: [&str; 8] =
    ["lsvt", "segment", "urban-land-cover", "dermatology", "d31", "r15", "mk2", "z2"];

pub(super) fn study(plan: &Plan) -> Result<Study> {
    let runs = plan.runs(100);
    let mut study = Study::new(
        "three-way",
        "Three-way clustering based on attribute integration",
        "基于属性集成的三支聚类算法. The copy names no author.",
    );
    study.notes.push(
        "The text does not say which rows it scores. Scoring only the core flatters any method, so the \
         core's share, the score on all rows, and k-means on the same share of its surest rows stand beside \
         it. Columns are scaled to 0–1, and Dermatology's eight missing ages take the mean. The default \
         preset is fitted on its own scaling, and scored on the same 0–1 columns as the others."
            .into(),
    );
    let benches = plan.sets.iter().map(Bench::new).collect::<Result<Vec<_>>>()?;
    let measure =
        |bench| Ok(Results { bench, runs: repeat(runs, |seed| Bench::run(bench, seed))? });
    let results = benches.iter().map(measure).collect::<Result<Vec<_>>>()?;

    let mut sets =
        Table::new("Table 1", "The data sets.", ["set", "rows", "attributes", "classes"]);
    for set in &plan.sets {
        sets.row(&[&set.name], [set.numbers.nrows(), set.numbers.ncols(), set.k].map(Cell::count));
    }
    study.table(sets);
    study.table(scores(&results, runs));
    study.table(equal_starts(&results));
    let sweeps = sweeps::run(&mut study, &benches, plan.runs(20))?;
    study.claims =
        plan.claims_on_sets(|| claims::judge(&results).into_iter().chain(sweeps).collect());
    Ok(study)
}

/// A column of a table, as a measure of one run.
type Column<'a> = &'a dyn Fn(&Run) -> f64;

fn scores(results: &[Results], runs: u64) -> Table {
    let every_run = results.iter().flat_map(|set| &set.runs);
    let undefined = every_run.flat_map(|run| run.surest).filter(|score| score.is_nan()).count();
    let caption = format!(
        "Accuracy (ACC), Davies-Bouldin index (DBI, lower is better) and average silhouette (AS), over {runs} \
         runs. The paper compares the first two methods. Scores left out because the surest rows all lay in one \
         cluster: {undefined}."
    );
    let header = [
        "set",
        "score",
        "k-means",
        "three-way, core",
        "core's share",
        "three-way, all rows",
        "k-means at that share",
        "default, all rows",
        "default, core",
        "default's share",
    ];
    let mut table = Table::new("Table 2", caption, header).main();
    for set in results {
        for (index, (name, _)) in MEASURES.into_iter().enumerate() {
            let score = |of: Column| Cell::mean(&set.sample(of), 3);
            let share = |of: Column| Cell::number(set.sample(of).mean(), 2);
            let cells = [
                score(&|run| run.kmeans[index]),
                score(&|run| run.paper.core[index]),
                share(&|run| run.paper.share),
                score(&|run| run.paper.all[index]),
                score(&|run| run.surest[index]),
                score(&|run| run.default.all[index]),
                score(&|run| run.default.core[index]),
                share(&|run| run.default.share),
            ];
            table.row(&[set.name(), name], cells);
        }
    }
    table
}

fn equal_starts(results: &[Results]) -> Table {
    let caption = "Accuracy on all rows from equal starts. In Table 2 the ensemble draws ten starts and k-means \
                   one. Here either every member takes the start of k-means, or k-means keeps the best of ten.";
    let header = [
        "set",
        "one start: k-means",
        "one start: three-way",
        "one start: default",
        "ten starts: k-means",
        "ten starts: three-way",
    ];
    let columns: [Column; 5] = [
        &|run| run.kmeans[0],
        &|run| run.paper_from_one_start,
        &|run| run.default_from_one_start,
        &|run| run.kmeans_of_ten,
        &|run| run.paper.all[0],
    ];
    let mut table = Table::new("Table 2b", caption, header).main();
    for set in results {
        table.row(&[set.name()], columns.map(|column| Cell::mean(&set.sample(column), 3)));
    }
    table
}
