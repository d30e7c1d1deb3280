//! Telling the caller how far the work is, and letting it cancel.

use std::{
    fmt,
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use crate::{Error, Result};

/// How far one stage of the work is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, in a few words.
    pub stage: &'static str,
    /// The steps done: values of k, methods, cohorts, iterations or rows.
    pub done: usize,
    /// The steps there will be, if that is known.
    pub total: Option<usize>,
}

type Callback = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

/// An optional callback that hears of [`Progress`], from any thread.
#[derive(Clone, Default)]
pub struct Watcher(Option<Arc<Callback>>);

impl Watcher {
    /// `callback` cancels the work by returning [`ControlFlow::Break`].
    pub fn new(callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    pub(crate) fn stage(&self, name: &'static str, total: Option<usize>) -> Result<Stage> {
        let stage = Stage { watcher: self.clone(), name, total, done: Arc::default() };
        stage.advance(0).map(|()| stage)
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Watcher").field(&self.0.is_some()).finish()
    }
}

/// One stage of the work.
#[derive(Clone)]
pub(crate) struct Stage {
    watcher: Watcher,
    name: &'static str,
    total: Option<usize>,
    done: Arc<AtomicUsize>,
}

impl Stage {
    fn tell(&self, steps: usize) -> ControlFlow<()> {
        let Some(callback) = &self.watcher.0 else { return ControlFlow::Continue(()) };
        let done = self.done.fetch_add(steps, Ordering::Relaxed) + steps;
        callback(Progress { stage: self.name, done, total: self.total })
    }

    pub(crate) fn advance(&self, steps: usize) -> Result<()> {
        self.tell(steps).continue_value().ok_or(Error::Cancelled)
    }

    /// For the methods' observer. Iterations are the steps of a stage that has no others.
    pub(crate) fn iteration(&self) -> ControlFlow<()> {
        self.tell(usize::from(self.total.is_none()))
    }

    /// A watcher for work inside one step: it shows this stage, and can still cancel.
    pub(crate) fn inner(&self) -> Watcher {
        let stage = self.clone();
        Watcher::new(move |_| stage.tell(0))
    }
}
