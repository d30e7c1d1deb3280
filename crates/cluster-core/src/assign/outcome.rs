//! What labelled rows add up to, and the report that follows from it.

use serde::{Deserialize, Serialize};

use super::{Assigned, Centers};
use crate::{
    Error, Float, Input, Numbering, Report, Result, Warning,
    engine::{Merge, Trace},
};

/// All that the end of a fit needs to know of some labelled rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// Each cluster's total weight, and its first row that has any.
    totals: Vec<(f64, usize)>,
    rows: usize,
    empty_rows: usize,
    objective: f64,
}

impl Assigned {
    /// The objective over these rows.
    pub fn objective(&self) -> f64 {
        self.objective * self.weight_unit
    }

    /// What the rows of `input`, which these decisions are on, add up to.
    pub fn outcome<T: Float>(&self, input: &Input<T>) -> Outcome {
        Outcome {
            totals: Vec::from_iter(self.census(input).0.iter().map(|own| (own.0, own.1))),
            rows: input.values.nrows(),
            empty_rows: self.empty_rows,
            objective: self.objective(),
        }
    }
}

impl Merge for Outcome {
    fn merge(&mut self, later: Self) {
        for (total, (weight, first)) in self.totals.iter_mut().zip(later.totals) {
            *total = (total.0 + weight, total.1.min(first.saturating_add(self.rows)));
        }
        self.rows += later.rows;
        self.empty_rows += later.empty_rows;
        self.objective += later.objective;
    }
}

impl Outcome {
    /// Numbers the clusters and reports on the run, whose history is in `weight_unit`.
    pub(crate) fn report(
        self,
        centers: &mut Centers,
        keep_order: bool,
        Trace { mut history, converged }: Trace,
        weight_unit: f64,
    ) -> Result<Report> {
        let Self { totals, empty_rows, objective, .. } = self;
        if !keep_order {
            centers.numbering = Numbering::by_weight(&totals);
        }
        history.iter_mut().for_each(|objective| *objective *= weight_unit);
        Error::check_setting(
            history.iter().chain([&objective]).all(|objective| objective.is_finite()),
            "the largest weight",
            format_args!("about {weight_unit:.0e}"),
            "small enough that the objective does not overflow",
        )?;
        let iterations = history.len();
        let empty = centers.numbering.select(|cluster| totals[cluster].0 == 0.0);
        let warnings = [
            (!converged).then_some(Warning::NotConverged { max_iter: iterations }),
            (!empty.is_empty()).then_some(Warning::EmptyClusters(empty)),
            (empty_rows > 0).then_some(Warning::EmptyRows(empty_rows)),
        ];
        let warnings = warnings.into_iter().flatten().collect();
        Ok(Report { objective, iterations, converged, history, warnings })
    }
}
