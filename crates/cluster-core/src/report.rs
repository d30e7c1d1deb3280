//! What a fit gives back.

use std::fmt;

use crate::Partition;

/// The result of a fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Fitted<M> {
    /// What was learned. It labels new rows.
    pub model: M,
    /// Where each training row went, and how surely.
    pub partition: Partition,
    /// How the fit went.
    pub report: Report,
}

/// How a fit went.
#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    /// The method's objective over every row, at the returned model. Lower is better.
    pub objective: f64,
    /// The iterations of the run that gave the model.
    pub iterations: usize,
    /// Whether that run stopped before its iteration limit.
    pub converged: bool,
    /// The objective at the start of each of those iterations.
    pub history: Vec<f64>,
    /// What the caller should know before trusting the result.
    pub warnings: Vec<Warning>,
}

/// A reason for care with a result. `Display` gives a sentence with the cure.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The iteration limit came before convergence.
    NotConverged {
        /// The limit.
        max_iter: usize,
    },
    /// No row has these clusters as its label.
    EmptyClusters(Vec<usize>),
    /// These clusters won no vote, and each took the row nearest to its centre in the reference run.
    RepairedClusters(Vec<usize>),
    /// No row of these clusters met the rule for a core, so their best-voted rows form it.
    WeakCores(Vec<usize>),
    /// Centres have run together, so the memberships say little.
    Collapsed {
        /// The fuzzifier at which they did.
        fuzziness: f64,
    },
    /// This column alone, counting from 0, gives nearly the same clusters, and no other does.
    SingleColumn(usize),
    /// So many rows have no value at all. Their labels say nothing.
    EmptyRows(usize),
}

impl Warning {
    /// A stable name for scripts to match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotConverged { .. } => "not-converged",
            Self::EmptyClusters(_) => "empty-cluster",
            Self::RepairedClusters(_) => "repaired-cluster",
            Self::WeakCores(_) => "weak-core",
            Self::Collapsed { .. } => "collapsed",
            Self::SingleColumn(_) => "single-column",
            Self::EmptyRows(_) => "empty-rows",
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotConverged { max_iter } => write!(
                f,
                "the fit was still moving at its iteration limit of {max_iter}; raise the limit"
            ),
            Self::EmptyClusters(clusters) => {
                write!(f, "no row ended up in {}; try a smaller k", named(clusters))
            }
            Self::RepairedClusters(clusters) => write!(
                f,
                "{} won no row in the vote, and took the nearest instead; try a smaller k",
                named(clusters)
            ),
            Self::WeakCores(clusters) => write!(
                f,
                "no row of {} met the rule for a core, so the best-voted rows form it; \
                 try a smaller k",
                named(clusters)
            ),
            Self::Collapsed { fuzziness } => write!(
                f,
                "centres have run together at fuzziness {fuzziness}, so the memberships say little; \
                 use a fuzziness nearer 1, or a smaller k"
            ),
            Self::SingleColumn(column) => write!(
                f,
                "the clusters only restate column {column} (counting from 0); \
                 leave it out to see what the others show"
            ),
            Self::EmptyRows(1) => {
                write!(f, "1 row has no values, so its label says nothing; drop it")
            }
            Self::EmptyRows(rows) => {
                write!(f, "{rows} rows have no values, so their labels say nothing; drop them")
            }
        }
    }
}

fn named(clusters: &[usize]) -> String {
    let numbers: Vec<String> = clusters.iter().map(usize::to_string).collect();
    format!("cluster{} {}", if numbers.len() == 1 { "" } else { "s" }, numbers.join(", "))
}
