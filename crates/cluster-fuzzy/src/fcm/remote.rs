//! Fuzzy c-means on rows that lie in other processes. See [`cluster_core::remote`].

use cluster_core::{
    Error, Float, Observer, Report, Result,
    assign::{Centers, Outcome},
    engine::{RowSource, iterate},
    pairwise::Measure,
    remote::{Handler, Job, Remote, Shard, Workers},
};
use cluster_kmeans::{Start, remote::sample};

use super::{
    FuzzyCMeans, FuzzyModel, FuzzyRun, Strategy,
    step::{FuzzyJob, FuzzyStep},
};

pub(crate) fn handlers<T: Float>() -> [Handler<T>; 2] {
    [Handler::of::<FuzzyJob>(), Handler::of::<FuzzyModel>()]
}

impl FuzzyCMeans {
    /// As [`fit`](Self::fit), on the rows of all shards. The start and the fuzzifier are chosen on a
    /// sample, and the result converges on every row. Gaps need [`Strategy::Pds`] or [`Strategy::Nps`].
    pub fn fit_remote<T: Float>(
        &self,
        workers: &dyn Workers,
        observer: Observer,
    ) -> Result<(FuzzyModel, Report)> {
        let stop = self.check()?;
        let remote = Remote::<T>::connect(workers, self.k)?;
        // The other two keep a changed copy of the rows from one pass to the next.
        Error::check_setting(
            matches!(self.strategy, Strategy::Pds | Strategy::Nps) || !remote.has_gaps(),
            "the strategy for missing cells",
            format!("{:?}", self.strategy).to_lowercase(),
            "pds or nps where the rows lie in other processes",
        )?;
        let sample = sample(&remote, self.k, Measure::Squared, self.seed)?;
        let FuzzyRun { mut model, collapse, .. } = self.run(&sample, observer)?;
        let start = match &self.start {
            Start::Given(centers) => sample.localize(centers.view(), self.k)?,
            _ => model.centers.local(),
        };
        let mut step =
            FuzzyStep::new(start, remote.columns(), model.fuzziness, self.strategy, self.stopping);
        let trace = iterate(&remote, &mut step, stop, observer)?;
        model.centers = Centers::new(remote.origin(), &step.centers);
        let outcome = remote.ask(&model)?;
        let mut report = remote.conclude(outcome, &mut model.centers, self.keeps_order(), trace)?;
        report.warnings.extend(collapse);
        Ok((model, report))
    }
}

impl<T: Float> Job<T> for FuzzyModel {
    const NAME: &'static str = "fuzzy outcome";
    type Reply = Outcome;

    fn work(self, shard: &Shard<T>) -> Result<Outcome> {
        Ok(self.assign(&shard.input, None, None)?.outcome(&shard.input))
    }
}
