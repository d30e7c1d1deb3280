//! k-means on rows that lie in other processes. See [`cluster_core::remote`].

use cluster_core::{
    Error, Float, Observer, Report, Result,
    assign::{Centers, Outcome},
    engine::RowSource,
    pairwise::Measure,
    random::task_generator,
    remote::{Handler, Job, Remote, Shard, Workers, narrowed, widened},
    rows::{Rows, sample_size},
};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{
    KMeans, KMeansModel, Run, Start,
    lloyd::LloydJob,
    repair::FarthestJob,
    sample::{draw, in_two_stages},
};

/// What a shard needs to [answer](cluster_core::remote::answer) a fit of this crate.
pub fn handlers<T: Float>() -> Vec<Handler<T>> {
    vec![
        Handler::of::<Draw>(),
        Handler::of::<LloydJob>(),
        Handler::of::<FarthestJob>(),
        Handler::of::<KMeansModel>(),
    ]
}

impl KMeans {
    /// As [`fit`](Self::fit), on the rows of all shards. Starts are compared on a [`sample`], and the
    /// best converges on every row. The labels stay where they are: predict them shard by shard.
    pub fn fit_remote<T: Float>(
        &self,
        workers: &dyn Workers,
        observer: Observer,
    ) -> Result<(KMeansModel, Report)> {
        let remote = Remote::<T>::connect(workers, self.k)?;
        let start = match &self.start {
            Start::Given(centers) => remote.with_rows(&[], &[]).localize(centers.view(), self.k)?,
            _ => {
                self.run(&sample(&remote, self.k, Measure::Squared, self.seed)?, observer)?.centers
            }
        };
        let Run { centers, trace } = self.converge(&remote, start, observer)?;
        let mut model = KMeansModel { centers: Centers::new(remote.origin(), &centers) };
        let keep_order = matches!(self.start, Start::Given(_));
        let report = remote.conclude(remote.ask(&model)?, &mut model.centers, keep_order, trace)?;
        Ok((model, report))
    }
}

impl<T: Float> Job<T> for KMeansModel {
    const NAME: &'static str = "k-means outcome";
    type Reply = Outcome;

    fn work(self, shard: &Shard<T>) -> Result<Outcome> {
        Ok(self.assign(&shard.input, None)?.outcome(&shard.input))
    }
}

/// The [`search_sample`](crate::search_sample) of all shards, or every row if there are few. It
/// allows `k` clusters. Each shard gives rows in proportion to its weight.
pub fn sample<T: Float>(
    remote: &Remote<T>,
    k: usize,
    measure: Measure,
    seed: u64,
) -> Result<Rows<T>> {
    let gather = |centers: &[T], size: usize, seed| {
        let rows_per_weight = size as f64 / remote.weight();
        let scale = size.min(remote.count()) as f64 / remote.weight();
        let job = Draw { measure, centers: widened(centers), rows_per_weight, scale, seed };
        let (cells, weights) = remote.ask(&job)?;
        Ok((!weights.is_empty()).then(|| remote.with_rows(&narrowed(&cells), &weights)))
    };
    /// So large a sample that every row is sure to be in it.
    const ALL: usize = usize::MAX / 2;
    let sample = match remote.count() <= 2 * sample_size(k) {
        true => gather(&vec![T::zero(); remote.columns()], ALL, seed)?,
        false => in_two_stages(remote.columns(), k, measure, seed, gather)?,
    };
    let distinct = sample.as_ref().map_or(0, |sample| sample.distinct(k));
    sample.filter(|_| distinct == k).ok_or(Error::ImpossibleK { k, distinct })
}

#[derive(Serialize, Deserialize)]
struct Draw {
    measure: Measure,
    centers: Vec<f64>,
    rows_per_weight: f64,
    /// The weight in the sample for each unit of weight in the table.
    scale: f64,
    seed: u64,
}

impl<T: Float> Job<T> for Draw {
    const NAME: &'static str = "draw";
    /// Cells and weights.
    type Reply = (Vec<f64>, Vec<f64>);

    fn work(self, Shard { rows, number, .. }: &Shard<T>) -> Result<Self::Reply> {
        /// Even a light shard must be able to show a distant group.
        const FEWEST: usize = 16;
        let (mut cells, mut weights) = (Vec::new(), Vec::new());
        let weight: f64 = rows.sum(|block| (0..block.rows()).map(|row| block.weight(row)).sum())?;
        if weight == 0.0 {
            return Ok((cells, weights));
        }
        let size = ((weight * self.rows_per_weight) as usize).max(FEWEST);
        let seed = task_generator(self.seed, *number).random();
        let drawn = draw(rows, self.measure, &narrowed(&self.centers), size, seed)?;
        for block in drawn.iter().flat_map(Rows::blocks) {
            for row in 0..block.rows() {
                cells.extend(block.row(row).map(T::widen));
                weights.push(block.weight(row) / size as f64 * weight * self.scale);
            }
        }
        Ok((cells, weights))
    }
}
