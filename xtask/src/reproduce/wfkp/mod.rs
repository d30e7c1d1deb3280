//! WFKP: feature-weighted fuzzy k-prototypes.

mod bench;
mod claims;
mod graduates;
mod runs;
mod stand_in;

use anyhow::Result;
use bench::Bench;
use cluster_metrics::Matching;
use cluster_report::{Dots, Figure, Series, pca, tsne};
use ndarray::Array2;
use runs::{METHODS, Method, Results, Starts};

use super::{
    Plan,
    output::{Cell, Study, Table},
    sample::Sample,
};

pub(super) const SETS: [&str; 4] =
    ["iris", "credit-approval", "heart-cleveland", "breast-cancer-wisconsin"];
/// The paper's figure for each set.
const FIGURES: [(&str, usize); 4] = [("Iris", 2), ("Credit", 3), ("Heart", 4), ("Breast", 5)];

pub(super) fn study(plan: &Plan) -> Result<Study> {
    let runs = plan.runs(100);
    let mut study = Study::new(
        "wfkp",
        "WFKP: feature-weighted fuzzy k-prototypes",
        "Zhang Dezhen, Zhao Wenbo and Gao Peng (Dalian Maritime University and Dalian University), on \
         assessing the quality of graduate training. The copy has no title.",
    );
    study.notes.extend([
        "Numbers are scaled to 0–1, m = 2, γ = q / p, and missing cells are skipped; the default preset has its \
         own scaling and settings. IG-F-KP and GK-KP, marked †, are reconstructions from their names. WFKP \
         learns its weights in up to five rounds, and the text's way, on every iteration, has a column of its own."
            .into(),
        "The text gives Heart 7 numeric and 8 categorical attributes, which no UCI Heart file has. This uses \
         processed.cleveland.data, with the diagnosis read as absent or present."
            .into(),
    ]);
    let results =
        plan.sets.iter().map(|set| Results::measure(set, runs)).collect::<Result<Vec<_>>>()?;

    let mut sets = Table::new(
        "Table 1",
        "The data sets.",
        ["set", "rows", "numeric", "categorical", "classes"],
    );
    for set in &plan.sets {
        sets.row(
            &[&set.name],
            [set.truth.len(), set.numbers.ncols(), set.levels.ncols(), set.k].map(Cell::count),
        );
    }
    study.table(sets);
    study.table(accuracies("Table 2", &results, Starts::One, runs));
    study.table(accuracies("Table 2b", &results, Starts::Ten, runs));
    if let Some(credit) = results.iter().find(|set| set.name() == "Credit") {
        let bars = Starts::BOTH.map(|starts| {
            Series::new(
                starts.words(),
                METHODS.map(|(method, _)| credit.accuracy(starts, method).mean()),
            )
        });
        let figure = Figure::new("Accuracy on Credit", "accuracy", "method");
        let caption = format!("Mean of {runs} runs; † marks a reconstruction.");
        study.figure(
            "Figure 1",
            caption,
            figure.horizontal_bars(&METHODS.map(|(_, name)| name), &bars),
        );
    }
    for (name, number) in FIGURES {
        if let Some(set) = results.iter().find(|set| set.name() == name) {
            projections(&mut study, &set.bench, number)?;
        }
    }
    study.claims = plan.claims_on_sets(|| claims::judge(&results));
    graduates::add_to(&mut study)?;
    Ok(study)
}

fn accuracies(name: &str, results: &[Results], starts: Starts, runs: u64) -> Table {
    let caption = format!(
        "Accuracy over {runs} runs, each method from {}. GK-KP takes no start. The first five columns are ranked.",
        starts.words()
    );
    let header = std::iter::once("set").chain(METHODS.map(|(_, name)| name));
    let mut table = Table::new(name, caption, header).main();
    let mut row = |name: &str, accuracy: &dyn Fn(Method) -> Sample| {
        let mut cells = METHODS.map(|(method, _)| Cell::mean(&accuracy(method), 3));
        Cell::rank(&mut cells[..=Method::Wfkp as usize], false);
        table.row(&[name], cells);
    };
    for set in results {
        row(set.name(), &|method| set.accuracy(starts, method));
    }
    if !results.is_empty() {
        row("mean", &|method| runs::overall(results, starts, method));
    }
    table
}

/// The first run's WFKP clusters, on the two planes.
fn projections(study: &mut Study, bench: &Bench, number: usize) -> Result<()> {
    let set = bench.set;
    let fit = bench.fit(cluster_fuzzy::Wfkp::paper(set.k), &bench.best_of_ten(0)?)?;
    let labels = fit.partition.labels();
    let mut overlap = Array2::zeros((set.k, set.k));
    labels.iter().zip(&set.truth).for_each(|(&label, &class)| overlap[[label, class]] += 1.0);
    let classes = Matching::Optimal.assign(overlap.view())?;
    let names = Vec::from_iter((0..set.k).map(|cluster| format!("cluster {cluster}")));

    let x = bench.one_hot(fit.model.gamma());
    let plane = pca(x.view())?;
    let components = [0, 1].map(|axis| {
        format!("component {} ({:.0}% of the variance)", axis + 1, 100.0 * plane.explained[axis])
    });
    for (letter, method, [x_label, y_label], points) in [
        ('a', "PCA", components, plane.points),
        ('b', "t-SNE", ["t-SNE 1".into(), "t-SNE 2".into()], tsne(x.view(), 0)?),
    ] {
        let dots = Dots::by_label(&names, &points, labels, |row| {
            classes[labels[row]] != Some(set.truth[row])
        });
        let title = format!("{}: WFKP clusters by {method}", set.name);
        study.figure(
            format!("Figure {number}{letter}"),
            "The first run of Table 2b. The projection uses the dissimilarity before weights.",
            Figure::new(&title, &x_label, &y_label).scatter(&dots, "misclassified"),
        );
    }
    Ok(())
}
