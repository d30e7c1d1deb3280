//! The mixed methods on rows that lie in other processes. See [`cluster_core::remote`].

use cluster_core::{
    Float, Observer, Report, Result,
    assign::{Centers, Outcome},
    engine::iterate,
    mixed::Profile,
    pairwise::Measure,
    remote::{Handler, Job, Remote, Shard, Workers},
};
use cluster_kmeans::{Start, remote::sample};
use serde::{Deserialize, Serialize};

use super::{Fitting, Run, categories, check_codes, packed_prototypes};
use crate::prototypes::{
    PrototypeModel, Prototypes,
    step::{FarthestJob, PrototypeJob, PrototypeStep},
};

pub(crate) fn handlers<T: Float>() -> [Handler<T>; 4] {
    [
        Handler::of::<CheckCodes>(),
        Handler::of::<PrototypeJob>(),
        Handler::of::<FarthestJob>(),
        Handler::of::<PrototypeModel>(),
    ]
}

impl Prototypes {
    /// As [`fit`](Self::fit), on the rows of all shards. Their cells are laid out as in
    /// [`Mixed::view`](crate::Mixed::view), with `numeric` columns of numbers and the same codes.
    ///
    /// The levels and `γ` come from every row. The start, the fuzzifier and the column weights come
    /// from a sample, and the result converges on every row.
    pub fn fit_remote<T: Float>(
        &self,
        workers: &dyn Workers,
        numeric: usize,
        observer: Observer,
    ) -> Result<(PrototypeModel, Report)> {
        let stop = self.check()?;
        let remote = Remote::<T>::connect(workers, self.k)?;
        remote.ask(&CheckCodes { numeric })?;
        let profile = Profile::of_source(&remote, remote.origin(), numeric)?;
        let unweighted = self.unweighted(&profile)?;
        let measure = Measure::SharedSum(Some(categories(&unweighted)));
        let sample = sample(&remote, self.k, measure, self.seed)?;
        let search = Fitting { settings: self, rows: &sample, profile: &profile, stop, observer };
        let (Run { mut state, metric, fuzziness, .. }, collapse) = search.search(&unweighted)?;
        let is_given = matches!(self.start, Start::Given(_));
        if is_given && self.schedule.is_none() {
            state = search.start(&metric, 0)?;
        }

        let mut step = PrototypeStep::new(state, &profile, &metric, fuzziness);
        let trace = iterate(&remote, &mut step, stop, observer)?;
        let state = step.state;
        let centers = Centers::new(remote.origin(), &packed_prototypes::<T>(&state, &metric));
        let mut model = PrototypeModel { centers, state, metric, fuzziness, seen: profile.seen() };
        let mut report =
            remote.conclude(remote.ask(&model)?, &mut model.centers, is_given, trace)?;
        report.warnings.extend(collapse);
        Ok((model, report))
    }
}

#[derive(Serialize, Deserialize)]
struct CheckCodes {
    numeric: usize,
}

impl<T: Float> Job<T> for CheckCodes {
    const NAME: &'static str = "check codes";
    /// Always empty.
    type Reply = Vec<()>;

    fn work(self, shard: &Shard<T>) -> Result<Vec<()>> {
        check_codes(shard.rows, self.numeric).map(|()| Vec::new())
    }
}

impl<T: Float> Job<T> for PrototypeModel {
    const NAME: &'static str = "prototypes outcome";
    type Reply = Outcome;

    fn work(self, shard: &Shard<T>) -> Result<Outcome> {
        Ok(self.assign(&shard.input, None)?.outcome(&shard.input))
    }
}
