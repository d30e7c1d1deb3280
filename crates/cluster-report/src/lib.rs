#![doc = include_str!("../README.md")]
//!
//! Every HTML page is a [MiniJinja](minijinja) template passed to [`fill_template`], which escapes
//! each value. Only a [`Figure`]'s SVG should be marked `| safe`.

mod figure;
mod markup;
mod page;
mod projection;

pub use cluster_core::ndarray;
pub use cluster_pipeline as pipeline;
pub use figure::{Curve, Dots, Figure, Series};
pub use markup::fill_template;
pub use page::{cohort_report, report};
pub use projection::{MAX_TSNE_ROWS, Pca, pca, tsne};
