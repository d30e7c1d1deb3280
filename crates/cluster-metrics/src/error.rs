//! Why a score could not be computed.

/// A result whose error is this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a score could not be computed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The two labellings do not cover the same rows.
    #[error("the truth has {truth} rows but the labels have {labels}; give one of each per row")]
    LengthsDiffer {
        /// The length of the true labelling.
        truth: usize,
        /// The length of the labelling under test.
        labels: usize,
    },

    /// The score has no value for these rows and labels.
    #[error("{score} is undefined: {reason}")]
    Undefined {
        /// The score's name.
        score: &'static str,
        /// Why it has no value.
        reason: &'static str,
    },

    /// The matrix is at fault, or does not match the labels.
    #[error(transparent)]
    Data(#[from] cluster_core::Error),

    /// A row of memberships has a negative or NaN cell, or does not sum to 1.
    #[error(
        "the memberships of row {row} (counting from 0) must be 0 or more and sum to 1; \
         give one row per observation and one column per cluster"
    )]
    InvalidMemberships {
        /// The row.
        row: usize,
    },

    /// There is nothing to score.
    #[error("there are no rows to score; give at least one")]
    NoRows,

    /// The counts of a table do not add up within 64 bits.
    #[error("the counts add up to {rows}, past the limit of {}; scale them down", u64::MAX)]
    TooManyRows {
        /// The sum of the counts.
        rows: u128,
    },

    /// The score would take too much time or memory.
    #[error(
        "{classes} classes by {clusters} clusters is past this score's limit of {limit} by {limit}; \
         merge rare labels, or use a score such as the adjusted Rand index"
    )]
    TooManyLabels {
        /// The number of distinct true labels.
        classes: usize,
        /// The number of distinct labels under test.
        clusters: usize,
        /// The side of the largest square table that the score accepts.
        limit: usize,
    },

    /// A cell of an overlap table is negative, infinite or NaN.
    #[error(
        "the overlap at row {row}, column {column} (counting from 0) is {value}; \
         make every overlap a finite number, 0 or more"
    )]
    InvalidOverlap {
        /// The cell's row.
        row: usize,
        /// The cell's column.
        column: usize,
        /// What the cell holds.
        value: f64,
    },
}
