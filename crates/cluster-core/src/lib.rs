#![doc = include_str!("../README.md")]
//!
//! The public modules are for *writing* a method: [`rows`] packs the data, [`engine`] iterates
//! over it, [`kernel`] and [`pairwise`] measure distances, and [`assign`] labels rows.

pub mod assign;
pub mod distances;
pub mod engine;
mod error;
mod float;
mod input;
mod intervals;
pub mod kernel;
pub mod linalg;
mod mahalanobis;
pub mod margin;
pub mod mixed;
pub mod pairwise;
mod partition;
pub mod random;
pub mod remote;
mod report;
pub mod rows;
pub mod saved;
mod scale;
#[cfg(feature = "synthetic")]
pub mod synthetic;
pub mod totals;

pub use error::{Error, MAX_CLUSTERS, MAX_COLUMNS, Result};
pub use float::Float;
pub use input::{Input, Observer, Progress, weight_unit};
pub use intervals::Intervals;
pub use mahalanobis::Mahalanobis;
pub use mixed::{MISSING_LEVEL, Mixed, MixedInput};
pub use ndarray;
pub use partition::{Numbering, Partition};
pub use report::{Fitted, Report, Warning};
pub use rows::{RowReader, Stream, Streamed};
pub use scale::{Cells, ColumnScale, Scaler, Scaling, VisitCells};
