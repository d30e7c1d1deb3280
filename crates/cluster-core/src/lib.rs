//! What every clustering method in the `cluster` family shares.
//!
//! To *use* a method you need only the types at the top level: [`Input`] goes in, [`Fitted`] or an
//! [`Error`] comes out, and a [`Scaler`] puts columns on one scale beforehand. `NaN` marks a
//! missing cell everywhere.
//!
//! ```
//! use cluster_core::{Scaler, Scaling, ndarray::array};
//!
//! let x = array![[1.0, 100.0], [2.0, f64::NAN], [3.0, 300.0]];
//! let scaled = Scaler::fit(Scaling::MinMax, x.view())?.transform(x.view())?;
//! assert_eq!(scaled.column(0), array![0.0, 0.5, 1.0]);
//! # Ok::<(), cluster_core::Error>(())
//! ```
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
