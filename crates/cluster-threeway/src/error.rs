//! Why a three-way fit was refused.

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// A fault in the data or the settings.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault that any method would report.
    #[error(transparent)]
    Core(#[from] cluster_core::Error),

    /// The runs could not be matched with each other.
    #[error(transparent)]
    Matching(#[from] cluster_metrics::Error),

    /// A named group of columns cannot tell `k` rows apart.
    #[error(
        "column group {group} (counting from 0) has only {distinct} distinct rows, too few for \
         k = {k}; add columns to it, or choose a smaller k"
    )]
    NarrowGroup {
        /// The group's position in the list.
        group: usize,
        /// Its distinct rows.
        distinct: usize,
        /// The number of clusters.
        k: usize,
    },
}
