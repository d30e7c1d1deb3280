//! The course of a fit: run, align, count, and repair what the vote left empty.

use cluster_core::{
    Fitted, Float, Input, Numbering, Observer, Warning,
    assign::Centers,
    engine::{Merge, RowSource, Trace, in_pool, tasks},
    margin::CORE_MARGIN,
    random::task_generator,
    rows::Rows,
    totals::Totals,
};
use cluster_kmeans::{Start, search_sample};
use rand::RngExt;
use rayon::prelude::*;

use crate::{
    Result, ThreeWay, ThreeWayModel,
    align::align,
    model::{Judge, Standing},
    vote::{Ensemble, Member},
};

impl ThreeWay {
    /// Clusters the rows. Clusters are numbered by falling total weight, ties by first row.
    ///
    /// The report's objective is the k-means objective of the voted labels over all columns. Its
    /// iterations and history are those of the run that took longest, on that run's own columns.
    pub fn fit<'a, T: Float>(
        &self,
        input: impl Into<Input<'a, T>>,
    ) -> Result<Fitted<ThreeWayModel>> {
        let input = input.into();
        in_pool(|| {
            let rows = Rows::for_clusters(&input, self.k)?;
            let (mut ensemble, trace) = self.ensemble(&rows, input.observer)?;
            let centers = Centers::new(rows.origin(), &means(&mut ensemble, &rows)?);
            let margin = if self.margins { CORE_MARGIN } else { f64::NEG_INFINITY };
            let rule = Standing { share: self.core, margin };
            let mut model = ThreeWayModel {
                ensemble,
                centers,
                core: vec![rule; self.k],
                margins: self.margins,
            };

            let mut assigned = model.assign(&input, Some(&rows))?;
            let mut has_core = vec![false; self.k];
            let (labels, core) = (assigned.partition.labels(), assigned.partition.core());
            for (row, (&label, &core)) in labels.iter().zip(core).enumerate() {
                has_core[label] |= core && input.weight(row) > 0.0;
            }
            if has_core.contains(&false) {
                repair_cores(&mut model, &rows)?;
                assigned = model.assign(&input, Some(&rows))?;
            }

            if !matches!(self.start, Start::Given(_)) {
                model.centers.numbering = Numbering::by_weight(&assigned.partition, input.weights);
            }
            let numbering = &model.centers.numbering;
            let mut report = trace.report(assigned.objective, rows.weight_unit())?;
            report.warnings.extend(assigned.warnings(numbering));
            let repaired = numbering.select(|cluster| model.ensemble.repaired[cluster]);
            let weak = numbering.select(|cluster| model.core[cluster] != rule);
            report
                .warnings
                .extend((!repaired.is_empty()).then_some(Warning::RepairedClusters(repaired)));
            report.warnings.extend((!weak.is_empty()).then_some(Warning::WeakCores(weak)));
            let partition = assigned.numbered(numbering);
            Ok(Fitted { model, partition, report })
        })
    }

    /// The aligned runs, and the trace of the longest.
    fn ensemble<T: Float>(&self, rows: &Rows<T>, observer: Observer) -> Result<(Ensemble, Trace)> {
        let runs = self.check(rows.columns())?;
        if let Start::Given(centers) = &self.start {
            // Checked whole, so that an error names the caller's columns and not a run's.
            rows.localize(centers.view(), self.k)?;
        }
        let sample = if self.n_init > 1 { search_sample(rows, self.k, self.seed)? } else { None };
        let member = |number: usize| -> Result<(Member, Trace)> {
            let mut random = task_generator(self.seed, number);
            let (columns, seen) =
                self.columns.choose(rows, self.k, number, self.seed, &mut random)?;
            let kmeans = self.member(&columns, random.random());
            let run = match &sample {
                None => kmeans.search(&seen, observer)?,
                Some(sample) => {
                    let start = kmeans.search(&sample.select(&columns), observer)?;
                    kmeans.converge(&seen, start.centers, observer)?
                }
            };
            let centers = run.centers.into_iter().map(T::widen).collect();
            Ok((Member { columns, centers, votes_for: (0..self.k as u32).collect() }, run.trace))
        };
        let finished: Vec<Result<_>> = tasks(runs, rows.cells()).map(member).collect();
        let (members, traces): (Vec<_>, Vec<Trace>) =
            finished.into_iter().collect::<Result<_>>()?;
        let longest =
            traces.into_iter().max_by_key(|trace| (trace.history.len(), !trace.converged));

        let mut ensemble =
            Ensemble { k: self.k, members, reference: 0, repaired: vec![false; self.k] };
        align(&mut ensemble, sample.as_ref().unwrap_or(rows), self.reference, self.matching)?;
        Ok((ensemble, longest.expect("there is at least one run")))
    }
}

/// The mean of the rows that each cluster wins, after repairing the clusters that win none.
///
/// A repair can take the last row of another cluster, so it repeats. At worst every cluster is
/// repaired, which gives the reference run's own partition.
fn means<T: Float>(ensemble: &mut Ensemble, rows: &Rows<T>) -> Result<Vec<T>> {
    loop {
        let totals = rows.sum(|block| {
            let outcomes = ensemble.count(&ensemble.ballots(block));
            Totals::of(block, ensemble.k, |row| outcomes[row].map(|outcome| outcome.label))
        })?;
        let mut is_settled = true;
        for (repaired, _) in
            ensemble.repaired.iter_mut().zip(&totals.weights).filter(|(_, weight)| **weight == 0.0)
        {
            is_settled &= std::mem::replace(repaired, true);
        }
        if is_settled {
            // A cluster with no value in some column takes the table's mean there.
            let fallback =
                if rows.has_gaps() { rows.mean()? } else { vec![T::zero(); rows.columns()] };
            let mut means = fallback.repeat(ensemble.k);
            totals.move_centers(&mut means);
            return Ok(means);
        }
    }
}

/// Lowers the rule of each cluster that has no core row, until its best-voted rows meet it.
fn repair_cores<T: Float>(model: &mut ThreeWayModel, rows: &Rows<T>) -> Result<()> {
    let judge = Judge::new(model);
    let BestRows(best) = rows.sum(|block| {
        let mut best = BestRows(vec![None; model.core.len()]);
        judge.each_row(block, &model.ensemble.ballots(block), |row| {
            let (has, needs) = (row.standing, model.core[row.label]);
            if block.weight(row.row) > 0.0 {
                let (share, margin) = (has.share.min(needs.share), has.margin.min(needs.margin));
                best.offer(row.label, Some(Standing { share, margin }));
            }
        });
        best
    })?;
    for (rule, best) in model.core.iter_mut().zip(best) {
        *rule = best.unwrap_or(*rule);
    }
    Ok(())
}

/// For each cluster, the nearest that any row comes to its rule: by votes first, then by margin.
struct BestRows(Vec<Option<Standing>>);

impl BestRows {
    fn offer(&mut self, cluster: usize, standing: Option<Standing>) {
        if standing > self.0[cluster] {
            self.0[cluster] = standing;
        }
    }
}

impl Merge for BestRows {
    fn merge(&mut self, later: Self) {
        later
            .0
            .into_iter()
            .enumerate()
            .for_each(|(cluster, standing)| self.offer(cluster, standing));
    }
}
