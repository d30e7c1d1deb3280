//! The one fitting loop, and the one way to sum over rows.
//!
//! Every method alternates two steps: sum something over the rows given the prototypes (a
//! [`Pass`]), then move the prototypes ([`Method::update`]). A [`RowSource`] decides where the rows
//! are and who runs the pass; [`iterate`] owns stopping, progress and the history; [`best_of`]
//! owns restarts.

use std::marker::PhantomData;

use ndarray::{Array, Dimension};
use rayon::prelude::*;

use crate::{Error, Float, Observer, Progress, Result, remote::Order, rows::Block};

/// A result that two groups of rows can combine.
pub trait Merge: Send {
    /// Takes in the result of the rows that follow this one's.
    fn merge(&mut self, later: Self);
}

impl Merge for f64 {
    fn merge(&mut self, later: Self) {
        *self += later;
    }
}

impl<D: Dimension> Merge for Array<f64, D> {
    fn merge(&mut self, later: Self) {
        *self += &later;
    }
}

/// Lists merge by concatenation, so they come out in the order of the rows.
impl<X: Send> Merge for Vec<X> {
    fn merge(&mut self, mut later: Self) {
        self.append(&mut later);
    }
}

impl<A: Merge, B: Merge> Merge for (A, B) {
    fn merge(&mut self, later: Self) {
        self.0.merge(later.0);
        self.1.merge(later.1);
    }
}

/// Turns a block of rows into a small sum.
pub trait Pass<T>: Sync {
    /// What a block adds up to.
    type Sum: Merge;
    /// What a block remembers from one pass to the next, such as bounds. A source may hand every
    /// block the default state on every pass, so state may only ever save work.
    type State: Default + Send;

    /// Sums over one block.
    fn run(&self, block: &Block<T>, state: &mut Self::State) -> Self::Sum;

    /// The job that runs this pass in [another process](crate::remote), if there is one.
    fn order(&self) -> Option<Order<Self::Sum>> {
        None
    }
}

/// Runs passes over rows, wherever they are kept.
///
/// A source cuts its rows into the same blocks, and merges their sums in the same order, on any
/// number of threads. That is what makes a fit reproducible to the bit.
pub trait RowSource<T: Float>: Sync {
    /// The number of columns.
    fn columns(&self) -> usize;

    /// Whether any cell is missing.
    fn has_gaps(&self) -> bool;

    /// Sums `pass` over all rows. `states` starts empty and belongs to the source, which keeps the
    /// state either of all its blocks or of none.
    fn run<P: Pass<T>>(&self, pass: &P, states: &mut Vec<P::State>) -> Result<P::Sum>;

    /// As [`sum`](Self::sum), with something that each block may keep for later sums.
    fn sum_keeping<K: Default + Send, S: Merge>(
        &self,
        kept: &mut Vec<K>,
        of_block: impl Fn(&Block<T>, &mut K) -> S + Sync,
    ) -> Result<S> {
        self.run(&Closure(of_block, PhantomData), kept)
    }

    /// Sums a function of each block.
    fn sum<S: Merge>(&self, of_block: impl Fn(&Block<T>) -> S + Sync) -> Result<S> {
        self.sum_keeping(&mut Vec::new(), |block, ()| of_block(block))
    }
}

struct Closure<F, K, S>(F, PhantomData<fn(K) -> S>);

impl<T, K: Default + Send, S: Merge, F: Fn(&Block<T>, &mut K) -> S + Sync> Pass<T>
    for Closure<F, K, S>
{
    type Sum = S;
    type State = K;

    fn run(&self, block: &Block<T>, kept: &mut K) -> S {
        self.0(block, kept)
    }
}

/// A clustering method: prototypes, the pass that they drive, and the rule that moves them.
pub trait Method<T: Float>: Pass<T> {
    /// Moves the prototypes. `source` is there for rare repairs that need a second look at the rows.
    fn update(&mut self, sum: Self::Sum, source: &impl RowSource<T>) -> Result<Step>;
}

/// What one update did.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// The objective at the prototypes that the pass used.
    pub objective: f64,
    /// How much changed, in the unit of the method's tolerance. It is 0 at a fixed point.
    pub change: f64,
}

/// When to stop iterating.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stop {
    /// The most iterations.
    pub max_iter: usize,
    /// The run has converged when [`Step::change`] is at most this.
    pub tol: f64,
}

impl Stop {
    /// Checks both settings.
    pub fn new(max_iter: usize, tol: f64) -> Result<Self> {
        Error::check_setting(max_iter > 0, "max_iter", max_iter, "at least 1")?;
        Error::check_setting(tol >= 0.0 && tol.is_finite(), "tol", tol, "finite and 0 or more")?;
        Ok(Self { max_iter, tol })
    }
}

/// The course of one run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trace {
    /// The objective at the start of each iteration.
    pub history: Vec<f64>,
    /// Whether the run met its tolerance.
    pub converged: bool,
}

/// Alternates `method`'s pass and update until `stop`, or until the observer cancels.
pub fn iterate<T: Float, M: Method<T>>(
    source: &impl RowSource<T>,
    method: &mut M,
    stop: Stop,
    observer: Observer,
) -> Result<Trace> {
    let mut states = Vec::new();
    let mut history = Vec::new();
    loop {
        let sum = source.run(method, &mut states)?;
        let Step { objective, change } = method.update(sum, source)?;
        history.push(objective);
        observer.notify(Progress { iteration: history.len(), objective })?;
        let converged = change <= stop.tol;
        if converged || history.len() >= stop.max_iter {
            return Ok(Trace { history, converged });
        }
    }
}

/// Makes `runs` runs, at least one, and keeps the first with the least cost. A run gets its own
/// number and returns its cost and its result.
pub fn best_of<R: Send>(
    runs: usize,
    cells: usize,
    run: impl Fn(usize) -> Result<(f64, R)> + Sync,
) -> Result<(f64, R)> {
    let numbered = |number| run(number).map(|(cost, result)| (cost, number, result));
    let best = tasks(runs.max(1), cells).map(numbered).try_reduce_with(|a, b| {
        Ok(if a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)).is_le() { a } else { b })
    });
    best.expect("there is at least one run").map(|(cost, _, result)| (cost, result))
}

/// The numbers of `count` independent fits to a table of `cells` cells. They run side by side on a
/// small table. A large one keeps the threads busy with one fit, and spares the memory of several.
pub fn tasks(count: usize, cells: usize) -> impl IndexedParallelIterator<Item = usize> {
    const SMALL_TABLE: usize = 1 << 21;
    (0..count).into_par_iter().with_min_len(if cells <= SMALL_TABLE { 1 } else { count })
}

/// Runs `work` on a thread of the current pool. From outside the pool, each of a fit's many short
/// passes would have to wake a thread and then sleep.
pub fn in_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    rayon::scope(|_| work())
}
