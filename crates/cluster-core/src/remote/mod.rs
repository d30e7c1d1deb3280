//! Fitting to rows that lie in other processes.
//!
//! The rows are split into *shards*. One process drives the fit through a [`Remote`], which is a
//! [`RowSource`] like any other: it sends each pass out as a [`Job`], and merges the small sums that
//! come back. Whoever holds a shard [answers](answer). Carrying the bytes is up to the caller's
//! [`Workers`].
//!
//! A request says all that is needed to answer it, so a shard that was lost can be rebuilt anywhere
//! and asked again, and the result keeps its bits.

mod message;
mod shard;
mod survey;

use std::marker::PhantomData;

pub use message::{Job, Order};
pub use shard::{Handler, Shard, answer};
use survey::{Frame, Load, Survey};

use crate::{
    Error, Float, MAX_CLUSTERS, Report, Result,
    assign::{Centers, Outcome},
    engine::{Merge, Pass, RowSource, Trace},
    rows::{Rows, check_spread},
};

/// Carries requests to the shards.
pub trait Workers: Sync {
    /// Each shard's [`answer`] to `request`, in the order of the shards.
    fn ask(&self, request: &[u8]) -> Result<Vec<Vec<u8>>>;
}

/// The rows of all shards, as the driver of a fit sees them.
pub struct Remote<'a, T> {
    workers: &'a dyn Workers,
    frame: Frame,
    load: Load,
    precision: PhantomData<T>,
}

impl<'a, T: Float> Remote<'a, T> {
    /// Has the shards check and pack their rows, for a fit of `k` clusters.
    pub fn connect(workers: &'a dyn Workers, k: usize) -> Result<Self> {
        Error::check_setting(k > 0, "k", k, "at least 1")?;
        if k > MAX_CLUSTERS {
            return Err(Error::TooManyClusters { k });
        }
        let surveys: Option<Vec<Survey>> = gather(workers, &message::survey(), message::decode)?;
        let frame = Frame::of(&surveys.unwrap_or_default())?;
        let frame = frame.ok_or(Error::ImpossibleK { k, distinct: 0 })?;
        let mut remote = Self { workers, frame, load: Load::default(), precision: PhantomData };
        remote.load = remote.ask(&survey::Weigh)?;
        check_spread::<T>([remote.load.spread].into_iter())?;
        Ok(remote)
    }

    /// Runs a job on every shard, and merges the replies in order.
    pub fn ask<J: Job<T>>(&self, job: &J) -> Result<J::Reply> {
        self.send(Order::of(job))
    }

    fn send<S: Merge>(&self, order: Order<S>) -> Result<S> {
        let merged = gather(self.workers, &order.request(&self.frame), order.read)?;
        merged.ok_or(Error::Remote { fault: "no shard has rows any more" })
    }

    /// What is subtracted from each column.
    pub fn origin(&self) -> &[f64] {
        &self.frame.origin
    }

    /// The number of rows that take part.
    pub fn count(&self) -> usize {
        self.load.rows
    }

    /// Their total weight, in the unit of the packed rows.
    pub fn weight(&self) -> f64 {
        self.load.weight
    }

    /// Rows in memory in the same coordinates, such as a sample.
    pub fn with_rows(&self, cells: &[T], weights: &[f64]) -> Rows<T> {
        Rows::none_at(self.origin()).with_rows(cells, weights)
    }

    /// Ends a fit, as [`Assigned::conclude`](crate::assign::Assigned::conclude) does in memory.
    pub fn conclude(
        &self,
        outcome: Outcome,
        centers: &mut Centers,
        keep_order: bool,
        trace: Trace,
    ) -> Result<Report> {
        outcome.report(centers, keep_order, trace, self.frame.weight_unit)
    }
}

/// The merged replies. A shard with no rows sends no bytes.
fn gather<S: Merge>(
    workers: &dyn Workers,
    request: &[u8],
    read: fn(&[u8]) -> Result<S>,
) -> Result<Option<S>> {
    let mut merged: Option<S> = None;
    for reply in workers.ask(request)?.iter().filter(|reply| !reply.is_empty()) {
        match &mut merged {
            Some(merged) => merged.merge(read(reply)?),
            None => merged = Some(read(reply)?),
        }
    }
    Ok(merged)
}

impl<T: Float> RowSource<T> for Remote<'_, T> {
    fn columns(&self) -> usize {
        self.frame.origin.len()
    }

    fn has_gaps(&self) -> bool {
        self.load.has_gaps
    }

    fn run<P: Pass<T>>(&self, pass: &P, _: &mut Vec<P::State>) -> Result<P::Sum> {
        self.send(pass.order().ok_or(Error::Remote { fault: "this pass cannot be sent" })?)
    }
}

/// The same values as `f64`, in which messages carry both precisions exactly.
pub fn widened<T: Float>(values: &[T]) -> Vec<f64> {
    values.iter().map(|value| value.widen()).collect()
}

/// The inverse of [`widened`].
pub fn narrowed<T: Float>(values: &[f64]) -> Vec<T> {
    values.iter().map(|&value| T::narrow(value)).collect()
}
