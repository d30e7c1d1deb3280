//! DI-WIFCM: dynamic-interval weighted fuzzy c-means.

mod artificial;
mod claims;
mod opening;
mod runs;

use anyhow::Result;
use cluster_report::{Curve, Figure};
use opening::Opening;
use runs::{CLASSIC, Method, PARTS, RECENT, Results, Trial};

use super::{
    Plan,
    output::{Cell, Study, Table},
};
use crate::datasets::Set;

pub(super) const SETS: [&str; 3] = ["iris", "breast-cancer-wisconsin", "liver-disorders"];
/// The order of the sets in each of the paper's runs of three tables or figures.
const NAMES: [&str; 3] = ["Iris", "Breast", "Bupa"];

/// What a table shows of each method.
#[derive(Clone, Copy)]
enum Measure {
    Errors,
    Iterations,
    Deviation,
}

pub(super) fn study(plan: &Plan) -> Result<Study> {
    let runs = plan.runs(10);
    let mut study = Study::new(
        "di-wifcm",
        "DI-WIFCM: dynamic-interval weighted fuzzy c-means",
        "Luo Hao, Wang Yanjie, Niu Minghang, Qiu Cunyue and Zhang Li (Liaoning University), 动态区间的加权模糊聚类算法.",
    );
    study.notes.extend([
        format!(
            "Each figure is over {runs} runs. In a run, all methods see the same gaps and start from the same \
             k-means centres, as the library does; those iterations are not counted. The text does not say how \
             it draws its start, and Tables B and C show how much that matters. Columns are unscaled, m = 2, and \
             a fit stops when no membership moves by 0.00001, or at 100 iterations. The default preset has its \
             own scaling and stopping rule, and is not ranked. The methods marked † are reconstructions from one \
             sentence each."
        ),
        "Breast keeps its 683 complete rows. The class of Bupa is the column that the literature uses, which in \
         fact only splits training rows from test rows: errors there are near chance for any method."
            .into(),
    ]);
    let sets: Vec<Set> = plan.sets.iter().map(Set::complete_rows).collect();
    let measure = |sets: &[Set], rivals: &[Method], opening| -> Result<Vec<Results>> {
        sets.iter().map(|set| Results::measure(set, rivals, opening, runs)).collect()
    };
    let public = measure(&sets, &[&CLASSIC[..], &RECENT, &PARTS].concat(), Opening::KMeans)?;
    let made = measure(&artificial::sets(), &CLASSIC, Opening::KMeans)?;

    let mut table =
        Table::new("Table 1", "The UCI data sets.", ["set", "rows", "attributes", "classes"]);
    for set in &sets {
        table.row(&[&set.name], [set.numbers.nrows(), set.numbers.ncols(), set.k].map(Cell::count));
    }
    study.table(table);
    study.table(artificial::table());
    let numbered = |first: usize| {
        (first..).zip(NAMES).filter_map(|(number, name)| {
            Some((number, public.iter().find(|set| set.name == name)?))
        })
    };
    for (first, measure, rivals) in [
        (3, Measure::Errors, CLASSIC),
        (6, Measure::Iterations, CLASSIC),
        (9, Measure::Deviation, CLASSIC),
        (12, Measure::Errors, RECENT),
        (15, Measure::Deviation, RECENT),
    ] {
        for (number, set) in numbered(first) {
            study.table(measure.table(number, std::slice::from_ref(set), &rivals));
        }
    }
    for (number, measure) in (18..).zip([Measure::Errors, Measure::Iterations, Measure::Deviation])
    {
        study.table(measure.table(number, &made, &CLASSIC));
    }
    study.table(
        Measure::Errors.table('A', &public, &PARTS).noting("DI-WIFCM with one stage left out."),
    );
    let mut from_others = Vec::new();
    for (letter, opening) in [('B', Opening::Memberships), ('C', Opening::Rows)] {
        let results = measure(&sets, &CLASSIC, opening)?;
        let note = format!("As Tables 3 to 5, but from {}.", opening.words());
        study.table(Measure::Errors.table(letter, &results, &CLASSIC).noting(&note));
        from_others.push(claims::beats_the_classics(&results, opening));
    }

    numbered(1).for_each(|(number, set)| objective_figure(&mut study, number, set));
    numbered(4).for_each(|(number, set)| errors_figure(&mut study, number, set));
    (7..).zip(&made).for_each(|(number, set)| objective_figure(&mut study, number, set));

    study.claims = plan.claims_on_sets(|| {
        let first = claims::beats_the_classics(&public, Opening::KMeans);
        [first].into_iter().chain(from_others).chain(claims::on_public_sets(&public)).collect()
    });
    study.claims.extend(claims::on_artificial_sets(&made));
    study.claims.push(claims::worked_example()?);
    Ok(study)
}

impl Measure {
    fn table(self, number: impl std::fmt::Display, sets: &[Results], rivals: &[Method]) -> Table {
        let caption = match self {
            Self::Errors => "Rows misclassified.",
            Self::Iterations => "Iterations.",
            Self::Deviation => "The standard deviation of the rows misclassified.",
        };
        let cell = |trial: &Trial, method| match self {
            Self::Errors => Cell::mean(&trial.errors(method), 1),
            Self::Iterations => Cell::mean(&trial.iterations(method), 1),
            Self::Deviation => Cell::number(trial.errors(method).deviation(), 2),
        };
        let methods = [rivals, &[Method::DiWifcm, Method::Default]].concat();
        let header =
            ["set", "missing"].into_iter().chain(methods.iter().map(|method| method.name()));
        let mut table = Table::new(format!("Table {number}"), caption, header);
        for set in sets {
            for trial in &set.trials {
                let mut cells: Vec<Cell> =
                    methods.iter().map(|&method| cell(trial, method)).collect();
                Cell::rank(&mut cells[..=rivals.len()], true);
                table.row(&[&set.name, &format!("{}%", trial.rate)], cells);
            }
        }
        if matches!(self, Self::Errors) { table.main() } else { table }
    }
}

fn objective_figure(study: &mut Study, number: usize, set: &Results) {
    let curve = |trial: &Trial| {
        let history =
            trial.outcomes(Method::DiWifcm).take(1).flat_map(|outcome| &outcome.report.history);
        Curve::new(
            format!("{}% missing", trial.rate),
            (1..).zip(history).map(|(step, &value)| [step.into(), value]),
        )
    };
    let title = format!("{}: the objective of DI-WIFCM", set.name);
    let svg = Figure::new(&title, "iteration", "objective")
        .lines(&Vec::from_iter(set.trials.iter().map(curve)), None);
    study.figure(format!("Figure {number}"), "The first run at each rate of gaps.", svg);
}

fn errors_figure(study: &mut Study, number: usize, set: &Results) {
    let curve = |method: Method| {
        Curve::new(
            method.name(),
            set.trials.iter().map(|trial| [trial.rate, trial.errors(method).mean()]),
        )
    };
    let curves: Vec<Curve> =
        RECENT.into_iter().chain([Method::DiWifcm, Method::Default]).map(curve).collect();
    let title = format!("{}: DI-WIFCM and its reconstructed rivals", set.name);
    let svg = Figure::new(&title, "cells missing (%)", "rows misclassified").lines(&curves, None);
    study.figure(format!("Figure {number}"), format!("The means of Table {}.", number + 8), svg);
}
