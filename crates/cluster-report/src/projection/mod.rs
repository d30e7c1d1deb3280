//! Putting rows of many columns on a plane.

mod affinity;
mod pca;
mod tsne;

pub use pca::{Pca, pca};
pub use tsne::{MAX_TSNE_ROWS, tsne};
