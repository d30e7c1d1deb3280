//! Why a fit or a prediction was refused.

use std::fmt::Display;

/// The most columns that a matrix may have.
pub const MAX_COLUMNS: usize = 100_000;
/// The most clusters that a fit may ask for.
pub const MAX_CLUSTERS: usize = 65_536;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in the data or the settings. Rows and columns count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    /// There cannot be `k` clusters. When `k` is in range, `distinct` is exact.
    #[error(
        "cannot form k = {k} clusters from {distinct} distinct rows; {}",
        cure_for_k(*distinct)
    )]
    ImpossibleK { k: usize, distinct: usize },

    /// More clusters were asked for than [`MAX_CLUSTERS`].
    #[error("k = {k} is over the limit of {MAX_CLUSTERS} clusters; choose a smaller k")]
    TooManyClusters { k: usize },

    /// The matrix is wider than [`MAX_COLUMNS`].
    #[error("{columns} columns are over the limit of {MAX_COLUMNS}; select fewer")]
    TooManyColumns { columns: usize },

    /// A setting is outside its range.
    #[error("{name} is {value}, but it must be {expected}")]
    Setting { name: &'static str, value: String, expected: String },

    /// Two arrays that belong together differ in size.
    #[error("expected {expected} {what}, but found {found}")]
    Shape { what: &'static str, expected: usize, found: usize },

    /// A cell is infinite.
    #[error(
        "row {row}, column {column} (counting from 0) is infinite; \
         correct it, or mark it as missing with NaN"
    )]
    Infinite { row: usize, column: usize },

    /// A cell is so far from the rest of its column that squared distances would overflow.
    #[error(
        "row {row}, column {column} (counting from 0) is so far from the rest of its column that \
         distances would overflow; scale the column"
    )]
    Overflow { row: usize, column: usize },

    /// All rows are so close together that squared distances would round to zero.
    #[error(
        "the rows differ by at most {spread:e}, so distances would underflow; scale the columns"
    )]
    Underflow { spread: f64 },

    /// A cell is missing, and Mahalanobis distance needs every value.
    #[error(
        "row {row}, column {column} (counting from 0) is missing, and Mahalanobis distance needs \
         every value; fill it in, or use Euclidean distance"
    )]
    Missing { row: usize, column: usize },

    /// A given covariance is not one.
    #[error("the covariance is not symmetric and positive definite; add a little to its diagonal")]
    NotPositiveDefinite,

    /// A level's code is over [`MAX_LEVEL`](crate::mixed::MAX_LEVEL).
    #[error(
        "row {row}, column {column} (counting from 0) has the level code {code}, over the limit of \
         10000; number the levels from 0, and merge rare ones"
    )]
    TooManyLevels { row: usize, column: usize, code: u32 },

    /// An interval's lower end is above its upper end.
    #[error(
        "in row {row}, column {column} (counting from 0) the lower end {lower} is above the upper \
         end {upper}; swap them"
    )]
    ReversedInterval { row: usize, column: usize, lower: f64, upper: f64 },

    /// The whole-data strategy has too few rows to fit.
    #[error(
        "wds fits only the complete rows, and k = {k} is more than the {complete} distinct; \
         use the strategy pds, ocs or nps"
    )]
    TooFewCompleteRows { complete: usize, k: usize },

    /// A column has no value in any row that counts.
    #[error("column {column} (counting from 0) has no values; leave it out")]
    EmptyColumn { column: usize },

    /// A row weight is negative, NaN or infinite.
    #[error(
        "the weight of row {row} (counting from 0) is {weight}; use a finite number, 0 or more"
    )]
    Weight { row: usize, weight: f64 },

    /// A [`RowReader`](crate::RowReader) failed, for this reason.
    #[error("{0}")]
    Read(String),

    /// The driver of a fit and its workers do not understand each other.
    #[error("{fault}; run the same version, on the same rows, in every process")]
    Remote { fault: &'static str },

    /// The observer asked to stop.
    #[error("the fit was cancelled")]
    Cancelled,
}

fn cure_for_k(distinct: usize) -> String {
    match distinct {
        0 => "supply rows that have a value and a weight above 0".into(),
        _ => format!("choose k from 1 to {distinct}"),
    }
}

impl Error {
    /// Passes if `holds`, and otherwise names the setting, its value and what it must be.
    pub fn check_setting(
        holds: bool,
        name: &'static str,
        value: impl Display,
        expected: impl Display,
    ) -> Result<()> {
        if holds {
            return Ok(());
        }
        Err(Self::Setting { name, value: value.to_string(), expected: expected.to_string() })
    }

    /// Passes if there are as many of `what` as expected.
    pub fn check_shape(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::Shape { what, expected, found }) }
    }
}
