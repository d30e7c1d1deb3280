//! Running work with the GIL released, on threads that survive a fork and stop for Ctrl-C.
//!
//! Each Python thread has a pool of its own, as with OpenMP. Rayon's global pool is never started,
//! because a forked child would wait for its threads for ever.

use std::{
    cell::Cell,
    num::NonZero,
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
        mpsc::{RecvTimeoutError, Sender, channel},
    },
    time::Duration,
};

use cluster_core::{Error, remote::Workers};
use pyo3::{exceptions::PyRuntimeError, prelude::*, pybacked::PyBackedBytes, types::PyBytes};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Failure, Result};

/// How often the waiting thread looks for a signal.
const PATIENCE: Duration = Duration::from_millis(50);

/// 0 for the default.
static THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IDLE: Cell<Option<Pool>> = const { Cell::new(None) };
}

struct Pool {
    threads: Option<ThreadPool>,
    process: u32,
    /// The value of [`THREADS`] that it was built for.
    setting: usize,
}

impl Drop for Pool {
    fn drop(&mut self) {
        // After a fork its threads are gone, and may have been holding its locks.
        if self.process != std::process::id() {
            std::mem::forget(self.threads.take());
        }
    }
}

impl Pool {
    /// A pool in use is out of [`IDLE`], so a call from inside a callback gets another.
    fn take() -> PyResult<Self> {
        let (process, setting) = (std::process::id(), THREADS.load(Relaxed));
        match IDLE.take() {
            Some(pool) if (pool.process, pool.setting) == (process, setting) => Ok(pool),
            _ => match ThreadPoolBuilder::new().num_threads(get_num_threads()).build() {
                Ok(threads) => Ok(Self { threads: Some(threads), process, setting }),
                Err(error) => Err(PyRuntimeError::new_err(format!(
                    "cannot start threads ({error}); ask for fewer with set_num_threads"
                ))),
            },
        }
    }
}

#[pyfunction]
pub(crate) fn set_num_threads(threads: usize) {
    THREADS.store(threads, Relaxed);
}

#[pyfunction]
pub(crate) fn get_num_threads() -> usize {
    // joblib and Dask set the second in their workers, so that those share the cores.
    let variables = ["RAYON_NUM_THREADS", "OMP_NUM_THREADS"].into_iter();
    let mut asked = variables.filter_map(|name| std::env::var(name).ok()?.parse().ok());
    NonZero::new(THREADS.load(Relaxed))
        .or_else(|| asked.next())
        .or_else(|| std::thread::available_parallelism().ok())
        .map_or(1, NonZero::get)
}

type Question = (Vec<u8>, Sender<Vec<Vec<u8>>>);

/// The work's line to the Python thread that waits for it.
pub(crate) struct Caller {
    cancelled: Arc<AtomicBool>,
    questions: Sender<Question>,
}

impl Caller {
    /// An observer of any kind of progress, which cancels once Python has raised an exception.
    pub(crate) fn observer<P>(&self) -> impl Fn(P) -> ControlFlow<()> + Send + Sync + use<P> {
        let cancelled = self.cancelled.clone();
        move |_| match cancelled.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

/// Requests go through the waiting thread, which has the Dask client's context and gets signals.
impl Workers for Caller {
    fn ask(&self, request: &[u8]) -> cluster_core::Result<Vec<Vec<u8>>> {
        let (reply_to, replies) = channel();
        self.questions.send((request.to_vec(), reply_to)).or(Err(Error::Cancelled))?;
        replies.recv().or(Err(Error::Cancelled))
    }
}

pub(crate) fn run<R: Send>(
    py: Python,
    work: impl FnOnce(&Caller) -> Result<R> + Send,
) -> Result<R> {
    run_asking(py, None, work)
}

/// As [`run`], and gives each request of the work to the Python function `ask`.
pub(crate) fn run_asking<R: Send>(
    py: Python,
    ask: Option<&Py<PyAny>>,
    work: impl FnOnce(&Caller) -> Result<R> + Send,
) -> Result<R> {
    let mut result = Err(Failure::value(Error::Cancelled));
    supervise(py, ask, Box::new(|caller| result = work(caller)))?;
    result
}

/// Boxed, so that this is compiled once.
type Work<'a> = Box<dyn FnOnce(&Caller) + Send + 'a>;

fn supervise(py: Python, ask: Option<&Py<PyAny>>, work: Work) -> PyResult<()> {
    let pool = Pool::take()?;
    let threads = pool.threads.as_ref().expect("only a dropped pool has none");
    let cancelled = Arc::new(AtomicBool::new(false));
    let waited = py.detach(|| {
        threads.in_place_scope(|scope| {
            let (questions, inbox) = channel();
            let caller = Caller { cancelled: cancelled.clone(), questions };
            scope.spawn(move |_| work(&caller));
            loop {
                let question = match inbox.recv_timeout(PATIENCE) {
                    Ok(question) => Some(question),
                    Err(RecvTimeoutError::Timeout) => None,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                };
                Python::attach(|py| attend(py, ask.zip(question)))
                    .inspect_err(|_| cancelled.store(true, Relaxed))?;
            }
        })
    });
    IDLE.set(Some(pool));
    waited
}

fn attend(py: Python, question: Option<(&Py<PyAny>, Question)>) -> PyResult<()> {
    py.check_signals()?;
    if let Some((ask, (request, reply_to))) = question {
        let replies: Vec<PyBackedBytes> =
            ask.bind(py).call1((PyBytes::new(py, &request),))?.extract()?;
        // The work waits for this, so it cannot have gone.
        let _ = reply_to.send(replies.iter().map(|reply| reply.to_vec()).collect());
    }
    Ok(())
}
