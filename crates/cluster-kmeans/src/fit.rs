//! The settings, and the course of a fit.

use cluster_core::{
    Error, Fitted, Float, Input, Observer, Result, Stream, Streamed,
    assign::Centers,
    engine::{RowSource, Stop, best_of, in_pool},
    pairwise::Measure,
    random::task_generator,
    rows::Rows,
};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    KMeansModel, Run, Variance,
    breathing::breathe,
    lloyd::{Limits, lloyd},
    search_sample, seeding,
};

/// k-means: each row belongs to the nearest of `k` centres, and each centre is the mean of its rows.
///
/// Minimises `J = Σᵢ wᵢ minⱼ ‖xᵢ − vⱼ‖²` by Lloyd's algorithm. With missing cells, the distance
/// sums over a row's observed columns and a centre averages the observed cells.
///
/// Lloyd's algorithm stops in the nearest local optimum. So by default a greedy k-means++ start is
/// followed by the breathing search, which moves centres from where they are least useful to where
/// the error is largest. On a large table the search runs on a weighted sample, and the result then
/// converges on every row.
///
/// Cost: at most `O(nkd)` time per iteration, and one copy of the input.
///
/// Sources: Lloyd (1982), "Least squares quantization in PCM"; Arthur and Vassilvitskii (2007),
/// "k-means++"; Hamerly (2010), "Making k-means even faster"; Fritzke (2020), "Breathing k-means".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KMeans {
    pub(crate) k: usize,
    pub(crate) start: Start,
    n_init: Option<usize>,
    max_iter: usize,
    tol: f64,
    variance: Variance,
    pub(crate) seed: u64,
}

/// Where a run starts. A drawn row has its missing cells filled with the column means, and is less
/// likely to be drawn by the fourth power of its observed share.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    /// Greedy k-means++: rows far from the centres so far, the best of `2 + ln k` draws each.
    PlusPlus,
    /// Rows drawn by weight.
    Random,
    /// These centres, one per row, for one plain run. Clusters are numbered in their order.
    Given(Array2<f64>),
}

impl KMeans {
    /// The default: k-means++, then the breathing search.
    pub fn new(k: usize) -> Self {
        Self {
            k,
            start: Start::PlusPlus,
            n_init: None,
            max_iter: 300,
            tol: 1e-4,
            variance: Variance::WithinClusters,
            seed: 0,
        }
    }

    /// The baseline of the three-way paper: one run from random rows. Use it on columns scaled by
    /// [`Scaling::MinMax`](crate::Scaling::MinMax).
    pub fn paper(k: usize) -> Self {
        Self::new(k).start(Start::Random).n_init(1)
    }

    /// Sets where runs start.
    pub fn start(self, start: Start) -> Self {
        Self { start, ..self }
    }

    /// Keeps the best of so many plain runs, instead of searching.
    pub fn n_init(self, n_init: usize) -> Self {
        Self { n_init: Some(n_init), ..self }
    }

    /// Sets the most iterations of a run. The default is 300.
    pub fn max_iter(self, max_iter: usize) -> Self {
        Self { max_iter, ..self }
    }

    /// Stops a run when the squared moves of its centres add up to at most `tol` times the variance
    /// of a column *within* clusters. The default is `1e-4`; 0 stops only at a fixed point.
    ///
    /// Against the whole table's variance, one distant group would stop every run at once.
    pub fn tol(self, tol: f64) -> Self {
        Self { tol, ..self }
    }

    /// Sets the variance that [`tol`](Self::tol) is a share of.
    pub fn variance(self, variance: Variance) -> Self {
        Self { variance, ..self }
    }

    /// Sets the seed of every random choice. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Clusters the rows. Clusters are numbered by falling total weight, ties by first row.
    pub fn fit<'a, T: Float>(&self, input: impl Into<Input<'a, T>>) -> Result<Fitted<KMeansModel>> {
        let input = input.into();
        self.stop()?;
        in_pool(|| self.fit_rows(&input, &Rows::for_clusters(&input, self.k)?))
    }

    /// Fits rows that do not fit in memory.
    pub fn fit_stream<T: Float>(&self, stream: &Stream<T>) -> Result<Streamed<KMeansModel>> {
        self.stop()?;
        stream.fit(self.k, |input, rows| self.fit_rows(input, rows))
    }

    fn fit_rows<T: Float>(&self, input: &Input<T>, rows: &Rows<T>) -> Result<Fitted<KMeansModel>> {
        let Run { centers, trace } = self.run(rows, input.observer)?;
        let mut model = KMeansModel { centers: Centers::new(rows.origin(), &centers) };
        let assigned = model.assign(input, Some(rows))?;
        let keep_order = matches!(self.start, Start::Given(_));
        let (partition, report) =
            assigned.conclude(input, &mut model.centers, keep_order, trace)?;
        Ok(Fitted { model, partition, report })
    }

    /// Checks the settings.
    fn stop(&self) -> Result<Limits> {
        let n_init = self.n_init.unwrap_or(1);
        Error::check_setting(n_init > 0, "n_init", n_init, "at least 1")?;
        let repeats_one_start = n_init > 1 && matches!(self.start, Start::Given(_));
        Error::check_setting(!repeats_one_start, "n_init", n_init, "1 with given start centres")?;
        Ok(Limits { stop: Stop::new(self.max_iter, self.tol)?, variance: self.variance })
    }
}

/// The stages of a fit, for methods that build on k-means. `rows` must allow `k` clusters, as those
/// from [`Rows::for_clusters`] do.
impl KMeans {
    /// Everything that [`fit`](Self::fit) does to find its centres.
    pub fn run<T: Float>(&self, rows: &Rows<T>, observer: Observer) -> Result<Run<T>> {
        let searches =
            (self.n_init.is_none() || rows.is_streamed()) && !matches!(self.start, Start::Given(_));
        let sample =
            if searches { search_sample(rows, self.k, Measure::Squared, self.seed)? } else { None };
        match sample {
            Some(sample) => self.converge(rows, self.search(&sample, observer)?.centers, observer),
            None => self.search(rows, observer),
        }
    }

    /// The starts, with their restarts or breathing, on exactly these rows.
    pub fn search<T: Float>(&self, rows: &Rows<T>, observer: Observer) -> Result<Run<T>> {
        let stop = self.stop()?;
        let draw = match &self.start {
            Start::Given(centers) => {
                return lloyd(rows, rows.localize(centers.view(), self.k)?, stop, observer);
            }
            Start::PlusPlus => {
                |rows: &_, k, random: &mut _| seeding::plus_plus(rows, k, Measure::Squared, random)
            }
            Start::Random => seeding::random_rows,
        };
        let filled = seeding::filled(rows, || rows.mean())?;
        let runs = self.n_init.unwrap_or(1);
        let (_, best) = best_of(runs, rows.cells(), |number| {
            let mut random = task_generator(self.seed, number);
            let centers = draw(filled.as_ref().unwrap_or(rows), self.k, &mut random)?;
            let mut run = lloyd(rows, centers, stop, observer)?;
            if self.n_init.is_none() {
                run = breathe(rows, run, stop, observer, &mut random)?;
            }
            Ok((if runs > 1 { run.objective(rows)? } else { 0.0 }, run))
        })?;
        Ok(best)
    }

    /// One plain run from `centers`, which are in the coordinates of the rows.
    pub fn converge<T: Float>(
        &self,
        source: &impl RowSource<T>,
        centers: Vec<T>,
        observer: Observer,
    ) -> Result<Run<T>> {
        lloyd(source, centers, self.stop()?, observer)
    }
}
