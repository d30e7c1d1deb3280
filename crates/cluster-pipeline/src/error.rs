//! Errors in the user's terms: files, lines, column names and flags.

use cluster_table::Place;

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a table could not be clustered or scored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written, or a column is not what its role needs.
    #[error(transparent)]
    Table(#[from] cluster_table::Error),

    /// The [`Watcher`](crate::Watcher) asked to stop.
    #[error("the work was cancelled")]
    Cancelled,

    /// The options are at fault, whatever the table holds.
    #[error("{0}")]
    Usage(String),

    /// One cell is at fault.
    #[error("{place}: {problem}")]
    Cell {
        /// Where it is.
        place: Place,
        /// What is wrong, and the cure.
        problem: String,
    },

    /// The table as a whole does not allow what was asked.
    #[error("{file}: {problem}")]
    Data {
        /// The file's name.
        file: String,
        /// What is wrong, and the cure.
        problem: String,
    },
}

impl Error {
    /// Whether the call is at fault, and not the data or a file.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Table(error) => error.is_usage(),
            Self::Usage(_) => true,
            Self::Cancelled | Self::Cell { .. } | Self::Data { .. } => false,
        }
    }

    pub(crate) fn data(table: &cluster_table::Table, problem: impl ToString) -> Self {
        Self::Data { file: table.source_name().into(), problem: problem.to_string() }
    }

    pub(crate) fn cell(
        table: &cluster_table::Table,
        row: usize,
        column: usize,
        problem: &str,
    ) -> Self {
        Self::Cell { place: table.place(row, column), problem: problem.into() }
    }
}
