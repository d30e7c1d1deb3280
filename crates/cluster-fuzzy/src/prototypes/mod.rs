//! k-prototypes, FKP and WFKP: three settings of one method for numbers and categories.

mod fit;
mod model;
mod relief;
mod ruler;
mod step;
mod weights;

use cluster_core::{Error, Result, engine::Stop, mixed::Mismatch};
use cluster_kmeans::Start;
pub(crate) use fit::remote;
pub use model::PrototypeModel;
use serde::{Deserialize, Serialize};

use crate::Fuzziness;

/// The settings of [`KPrototypes`], [`Fkp`] and [`Wfkp`].
///
/// A prototype holds a mean for each numeric column, and the frequency of each level for each
/// categorical one. The dissimilarity of a row is `D = Σⱼ wⱼ (xⱼ − vⱼ)² + γ Σₗ wₗ φₗ`, where `φ` is a
/// [`Mismatch`]. Missing cells of both kinds are skipped, and an unseen level has frequency 0.
///
/// A fit makes several hard, unweighted runs and keeps the best. A fuzzy method then chooses its
/// fuzzifier, and WFKP learns the column weights `w`. On a large table all that is done on a
/// weighted sample, and the result then converges on every row.
///
/// Cost: `O(nkd)` time per iteration, and `k` numbers for each level. There is no one-hot matrix.
///
/// ```
/// use cluster_fuzzy::{MISSING_LEVEL, Mixed, Wfkp, ndarray::array};
///
/// let numbers = array![[0.0], [1.0], [2.0], [10.0], [11.0]];
/// let levels = array![[0], [0], [MISSING_LEVEL], [1], [1]];
/// let fit = Wfkp::new(2).fit(&Mixed::new(numbers.view(), levels.view())?)?;
///
/// assert_eq!(fit.partition.labels(), [0, 0, 0, 1, 1]);
/// assert_eq!(fit.model.modes(), array![[0], [1]]);
/// # Ok::<(), cluster_fuzzy::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prototypes {
    k: usize,
    mismatch: Mismatch,
    gamma: Gamma,
    /// `None` for hard clusters.
    fuzziness: Option<Fuzziness>,
    schedule: Option<Schedule>,
    column_weights: Option<Vec<f64>>,
    /// The least weight of a numeric and of a categorical column.
    floors: [f64; 2],
    correlated: bool,
    start: Start,
    n_init: usize,
    max_iter: usize,
    tol: f64,
    seed: u64,
}

/// The weight `γ` of the categorical columns against the numeric ones. For both rules, constant
/// columns do not count, and with one kind of column only it is 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gamma {
    /// The mean numeric variance over the mean Gini impurity, so a change of unit changes nothing.
    Balanced,
    /// The paper's: the number of categorical columns over the number of numeric ones.
    ColumnRatio,
    /// This value, 0 or more.
    Fixed(f64),
}

impl From<f64> for Gamma {
    fn from(gamma: f64) -> Self {
        Self::Fixed(gamma)
    }
}

/// When WFKP learns its column weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Schedule {
    /// Up to five times, each followed by a run to convergence, until the labels repeat.
    Rounds,
    /// Before every iteration, as the paper's text has it. From a random start the weights run away
    /// with whatever the first labels happen to show.
    EveryIteration,
}

/// k-prototypes (Huang 1998): hard clusters, and a count of mismatches against each cluster's modes.
/// With only numbers it is k-means.
#[derive(Debug)]
pub struct KPrototypes;

/// Fuzzy k-prototypes: [`KPrototypes`] with the memberships of fuzzy c-means.
#[derive(Debug)]
pub struct Fkp;

/// Feature-weighted fuzzy k-prototypes: [`Fkp`] with a mismatch that uses the levels' frequencies,
/// and a learned weight for each column.
///
/// A numeric column's score is ReliefF: how much more it differs between near rows of different
/// clusters than between near rows of one. A categorical column's is its mutual information with the
/// clusters. Within each kind, `weight = floor + (1 − floor) × score / mean score`.
///
/// Source: the paper on assessing graduate training by Zhang Dezhen, Zhao Wenbo and Gao Peng (in
/// Chinese). It gives these three ideas and its settings. The formulas are a reconstruction.
#[derive(Debug)]
pub struct Wfkp;

#[allow(clippy::new_ret_no_self, reason = "the three names are presets of one type")]
impl KPrototypes {
    /// The best of 10 runs from k-means++ style starts, with [`Gamma::Balanced`].
    pub fn new(k: usize) -> Prototypes {
        Prototypes {
            k,
            mismatch: Mismatch::Mode,
            gamma: Gamma::Balanced,
            fuzziness: None,
            schedule: None,
            column_weights: None,
            floors: [0.25, 0.5],
            correlated: false,
            start: Start::PlusPlus,
            n_init: 10,
            max_iter: 300,
            tol: 1e-7,
            seed: 0,
        }
    }

    /// The baseline of the WFKP paper: one run from random rows, with [`Gamma::ColumnRatio`]. Use it
    /// on numbers scaled by [`Scaling::MinMax`](crate::Scaling::MinMax).
    pub fn paper(k: usize) -> Prototypes {
        Self::new(k).gamma(Gamma::ColumnRatio).start(Start::Random).n_init(1).tol(1e-4)
    }
}

#[allow(clippy::new_ret_no_self, reason = "the three names are presets of one type")]
impl Fkp {
    /// [`KPrototypes::new`] with an automatic fuzzifier.
    pub fn new(k: usize) -> Prototypes {
        KPrototypes::new(k).fuzziness(Fuzziness::Auto)
    }

    /// [`KPrototypes::paper`] with a fuzzifier of 2. Use it on numbers scaled by
    /// [`Scaling::MinMax`](crate::Scaling::MinMax).
    pub fn paper(k: usize) -> Prototypes {
        KPrototypes::paper(k).fuzziness(2.0)
    }
}

#[allow(clippy::new_ret_no_self, reason = "the three names are presets of one type")]
impl Wfkp {
    /// [`Fkp::new`] with [`Mismatch::Frequency`], and weights of at least 0.25 for numbers and 0.5
    /// for categories, so that no column is silenced by clusters that merely did not use it.
    pub fn new(k: usize) -> Prototypes {
        Fkp::new(k).mismatch(Mismatch::Frequency).schedule(Schedule::Rounds)
    }

    /// [`Fkp::paper`] from the best of 10 k-means++ style starts, with [`Mismatch::ModeShare`], no
    /// floor under the weights, and the paper's Mahalanobis form for the categories: `sᵀ R⁻¹ s`, with
    /// `sₗ = √(wₗ φₗ)` and `R` half-way from the correlations of `√φ` to the identity. Use it on
    /// numbers scaled by [`Scaling::MinMax`](crate::Scaling::MinMax).
    pub fn paper(k: usize) -> Prototypes {
        let searched = Fkp::paper(k).start(Start::PlusPlus).n_init(10);
        Prototypes {
            floors: [0.0; 2],
            correlated: true,
            ..searched.mismatch(Mismatch::ModeShare).schedule(Schedule::Rounds)
        }
    }
}

impl Prototypes {
    /// Sets the cost of a level against a cluster.
    pub fn mismatch(self, mismatch: Mismatch) -> Self {
        Self { mismatch, ..self }
    }

    /// Sets `γ`: a number, or a rule.
    pub fn gamma(self, gamma: impl Into<Gamma>) -> Self {
        Self { gamma: gamma.into(), ..self }
    }

    /// Makes the clusters fuzzy, with a fuzzifier above 1 or [`Fuzziness::Auto`].
    pub fn fuzziness(self, fuzziness: impl Into<Fuzziness>) -> Self {
        Self { fuzziness: Some(fuzziness.into()), ..self }
    }

    /// Learns column weights, on this schedule.
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule: Some(schedule), ..self }
    }

    /// Gives each column, numeric ones first, a weight of the caller's own. Learned weights multiply it.
    pub fn column_weights(self, weights: Vec<f64>) -> Self {
        Self { column_weights: Some(weights), ..self }
    }

    /// Sets where runs start. Random rows are complete ones, if there are enough. Given prototypes
    /// are rows of numbers and then level codes; they start one run, and number the clusters.
    ///
    /// From given prototypes, or from one draw of random rows, a fuzzy method makes no hard run first.
    pub fn start(self, start: Start) -> Self {
        let n_init = if matches!(start, Start::Given(_)) { 1 } else { self.n_init };
        Self { start, n_init, ..self }
    }

    /// Sets the number of hard runs.
    pub fn n_init(self, n_init: usize) -> Self {
        Self { n_init, ..self }
    }

    /// Sets the most iterations of a run. The default is 300.
    pub fn max_iter(self, max_iter: usize) -> Self {
        Self { max_iter, ..self }
    }

    /// Stops a run when its objective moves by at most this share. The default is `1e-7`, and the
    /// paper's `1e-4`; 0 stops only at a fixed point.
    pub fn tol(self, tol: f64) -> Self {
        Self { tol, ..self }
    }

    /// Sets the seed of every random choice. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn check(&self) -> Result<Stop> {
        self.fuzziness.map(Fuzziness::candidates).transpose()?;
        Error::check_setting(self.n_init > 0, "n_init", self.n_init, "at least 1")?;
        let repeats_one_start = self.n_init > 1 && matches!(self.start, Start::Given(_));
        Error::check_setting(!repeats_one_start, "n_init", self.n_init, "1 with given prototypes")?;
        Stop::new(self.max_iter, self.tol)
    }
}
