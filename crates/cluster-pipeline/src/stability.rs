//! Whether clusters come back when the rows are drawn again.
//!
//! The method is fitted to random halves of the rows, and each of those fits labels all the rows. A
//! cluster's stability is the mean, over the halves, of its Jaccard index with the most similar new
//! cluster: the rows in both over the rows in either.

use std::collections::HashMap;

use cluster_core::{Error as CoreError, Partition, random::task_generator};
use cluster_threeway::Error;
use rand::RngExt;
use rayon::prelude::*;

use crate::{
    choose::sample_size,
    features::draw,
    method::Runner,
    model::{Learned, seen_by},
    prepared::Prepared,
    setup::{Sample, Setup},
};

const HALVES: usize = 5;
/// Above this many clusters the refits would cost more than the fit, for figures that no one reads.
const MOST_CLUSTERS: usize = 100;

/// The stability of each cluster of a finished fit, under its own method and on a sample of the rows.
pub(crate) fn of_fit(
    setup: &Setup,
    partition: &Partition,
) -> crate::Result<Option<Vec<Option<f64>>>> {
    let k = partition.k();
    if k > MOST_CLUSTERS {
        return Ok(None);
    }
    let Sample { rows, cells } = setup.sample(sample_size(setup, k))?;
    let labels: Vec<usize> = rows.iter().map(|&row| partition.labels()[row]).collect();
    let runner = Runner {
        setup,
        method: setup.method,
        stage: setup.options.watcher.stage("resampling", None)?,
    };
    let start = setup.start()?;
    let measure = || {
        let mahalanobis = runner.learn_metric(&cells, k, start.as_ref())?;
        let see = |rows| seen_by(setup.method, &setup.columns, mahalanobis.as_ref(), rows);
        let start = start.as_ref().map(see).transpose()?;
        let refit = |half: &Prepared<f64>| Ok(runner.run(half, k, start.as_deref())?.model);
        of_labels(&*see(&cells)?, &labels, k, setup.options.seed, refit)
    };
    match measure() {
        Err(Error::Core(CoreError::Cancelled)) => Err(crate::Error::Cancelled),
        // The fit itself has succeeded, so this is only a sample too poor to carry it.
        measured => Ok(measured.ok().flatten()),
    }
}

/// The stability of each cluster that has a row, or `None` if no half of the rows can be fitted.
pub(crate) fn of_labels(
    cells: &Prepared<f64>,
    labels: &[usize],
    k: usize,
    seed: u64,
    refit: impl Fn(&Prepared<f64>) -> Result<Learned, Error> + Sync,
) -> Result<Option<Vec<Option<f64>>>, Error> {
    let of_half = |number: usize| {
        let rows = draw(
            (0..cells.rows()).collect(),
            cells.rows().div_ceil(2),
            task_generator(seed, number).random(),
        );
        match refit(&cells.select(&rows)).and_then(|model| model.predict(cells)) {
            Ok(again) => Ok(Some(best_jaccard(labels, again.labels(), k))),
            Err(error @ Error::Core(CoreError::Cancelled)) => Err(error),
            Err(_) => Ok(None),
        }
    };
    let halves: Vec<Option<Vec<f64>>> =
        (0..HALVES).into_par_iter().map(of_half).collect::<Result<_, _>>()?;
    let halves: Vec<Vec<f64>> = halves.into_iter().flatten().collect();
    let of_cluster = |cluster: usize| {
        let mean = halves.iter().map(|half| half[cluster]).sum::<f64>() / halves.len() as f64;
        (mean > 0.0).then_some(mean)
    };
    Ok((!halves.is_empty()).then(|| (0..k).map(of_cluster).collect()))
}

/// The mean over the clusters that have a stability.
pub(crate) fn mean(each: &[Option<f64>]) -> f64 {
    each.iter().flatten().sum::<f64>() / each.iter().flatten().count() as f64
}

/// For each cluster of `labels`, its largest Jaccard index with a cluster of `others`; 0 if it is empty.
fn best_jaccard(labels: &[usize], others: &[usize], k: usize) -> Vec<f64> {
    let (mut sizes, mut other_sizes, mut shared) = (vec![0.0; k], vec![0.0; k], HashMap::new());
    for (&label, &other) in labels.iter().zip(others) {
        sizes[label] += 1.0;
        other_sizes[other] += 1.0;
        *shared.entry((label, other)).or_insert(0.0) += 1.0;
    }
    let mut best = vec![0.0_f64; k];
    for ((label, other), both) in shared {
        best[label] = best[label].max(both / (sizes[label] + other_sizes[other] - both));
    }
    best
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_cluster_is_matched_with_its_most_similar() {
        let best = super::best_jaccard(&[0, 0, 0, 0, 1, 1], &[2, 2, 2, 0, 0, 0], 3);
        assert_eq!(best, [3.0 / 4.0, 2.0 / 3.0, 0.0]);
    }
}
