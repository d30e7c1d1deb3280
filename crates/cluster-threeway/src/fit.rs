//! The course of a fit: run, align, count, and repair what the vote left empty.

use cluster_core::{
    Fitted, Float, Input, Observer, Stream, Streamed, Warning,
    assign::Centers,
    engine::{Merge, RowSource, Trace, in_pool, tasks},
    margin::CORE_MARGIN,
    pairwise::Measure,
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
    vote::{ABSTAINS, Ensemble, Member},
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
        in_pool(|| self.fit_rows(&input, &Rows::for_clusters(&input, self.k)?))
    }

    /// Fits rows that do not fit in memory.
    pub fn fit_stream<T: Float>(&self, stream: &Stream<T>) -> Result<Streamed<ThreeWayModel>> {
        stream.fit(self.k, |input, rows| self.fit_rows(input, rows))
    }

    fn fit_rows<T: Float>(
        &self,
        input: &Input<T>,
        rows: &Rows<T>,
    ) -> Result<Fitted<ThreeWayModel>> {
        let (mut ensemble, trace) = self.ensemble(rows, input.observer)?;
        let centers = Centers::new(rows.origin(), &means(&mut ensemble, rows)?);
        // The least finite number, since JSON has no infinity.
        let margin = if self.margins { CORE_MARGIN } else { f64::MIN };
        let rule = Standing { share: self.core, margin };
        let mut model =
            ThreeWayModel { ensemble, centers, core: vec![rule; self.k], margins: self.margins };

        let mut assigned = model.assign(input, Some(rows))?;
        if !assigned.has_every_core(input) {
            repair_cores(&mut model, rows)?;
            assigned = model.assign(input, Some(rows))?;
        }

        let keep_order = matches!(self.start, Start::Given(_));
        let (partition, mut report) =
            assigned.conclude(input, &mut model.centers, keep_order, trace)?;
        let numbering = &model.centers.numbering;
        let repaired = numbering.select(|cluster| model.ensemble.claims[cluster].is_some());
        let weak = numbering.select(|cluster| model.core[cluster] != rule);
        report
            .warnings
            .extend((!repaired.is_empty()).then_some(Warning::RepairedClusters(repaired)));
        report.warnings.extend((!weak.is_empty()).then_some(Warning::WeakCores(weak)));
        Ok(Fitted { model, partition, report })
    }

    /// The aligned runs, and the trace of the longest.
    fn ensemble<T: Float>(&self, rows: &Rows<T>, observer: Observer) -> Result<(Ensemble, Trace)> {
        let runs = self.check(rows.columns())?;
        if let Start::Given(centers) = &self.start {
            // Checked whole, so that an error names the caller's columns and not a run's.
            rows.localize(centers.view(), self.k)?;
        }
        let sample = if self.n_init > 1 || rows.is_streamed() {
            search_sample(rows, self.k, Measure::Squared, self.seed)?
        } else {
            None
        };
        let member = |number: usize| -> Result<(Member, Trace)> {
            let mut random = task_generator(self.seed, number);
            let (columns, seen) =
                self.columns.choose(rows, self.k, number, self.seed, &mut random)?;
            let kmeans = self.member(&columns, random.random());
            let run = match sample.as_ref().filter(|_| !matches!(self.start, Start::Given(_))) {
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
            Ensemble { k: self.k, members, reference: 0, claims: vec![None; self.k] };
        align(&mut ensemble, sample.as_ref().unwrap_or(rows), self.reference, self.matching)?;
        Ok((ensemble, longest.expect("there is at least one run")))
    }
}

/// The mean of the rows that each cluster wins.
///
/// A cluster that wins none claims the row nearest to its centre in the reference run: overruling
/// the vote on more would split a group that the runs agree on. A claim can take the last row of
/// another cluster, so this repeats.
fn means<T: Float>(ensemble: &mut Ensemble, rows: &Rows<T>) -> Result<Vec<T>> {
    loop {
        let (totals, Greatest(closeness)) = rows.sum(|block| {
            let ballots = ensemble.ballots(block);
            let outcomes = ensemble.count(&ballots);
            let mut closeness = Greatest(vec![None; ensemble.k]);
            for (row, &vote) in ballots.votes[ensemble.reference].iter().enumerate() {
                if vote != ABSTAINS && block.weight(row) > 0.0 {
                    closeness.offer(vote as usize, Some(-ballots.reference_distances[row]));
                }
            }
            (Totals::of(block, ensemble.k, |row| outcomes[row].map(|won| won.label)), closeness)
        })?;
        let before = ensemble.claims.clone();
        for cluster in (0..ensemble.k).filter(|&cluster| totals.weights[cluster] == 0.0) {
            ensemble.claims[cluster] = closeness[cluster].map(|closeness| -closeness);
        }
        if ensemble.claims == before {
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
    let Greatest(best) = rows.sum(|block| {
        let mut best = Greatest(vec![None; model.core.len()]);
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

/// The greatest value offered for each cluster.
struct Greatest<X>(Vec<Option<X>>);

impl<X: PartialOrd> Greatest<X> {
    fn offer(&mut self, cluster: usize, value: Option<X>) {
        if value > self.0[cluster] {
            self.0[cluster] = value;
        }
    }
}

impl<X: PartialOrd + Send> Merge for Greatest<X> {
    fn merge(&mut self, later: Self) {
        later.0.into_iter().enumerate().for_each(|(cluster, value)| self.offer(cluster, value));
    }
}
