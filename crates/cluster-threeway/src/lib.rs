//! Three-way clustering: each cluster has a core of rows that surely belong to it, and a boundary
//! of rows that may.
//!
//! ```
//! use cluster_threeway::{ThreeWay, ndarray::array};
//!
//! let x = array![[0.0, 0.1], [0.2, 0.0], [0.1, 0.3], [5.0, 5.1], [5.2, 4.9], [5.1, 5.0]];
//! let fit = ThreeWay::new(2).fit(x.view())?;
//! assert_eq!(fit.partition.labels(), [0, 0, 0, 1, 1, 1]);
//!
//! // One row lies by the first centre, and one half-way between the two.
//! let new = fit.model.predict(array![[0.1, 0.1], [2.6, 2.6]].view())?;
//! assert_eq!(new.regions(), array![[2, 0], [1, 1]]);
//! # Ok::<(), cluster_threeway::Error>(())
//! ```
//!
//! The input is never scaled. Where columns have different units, apply a [`Scaler`] first.

mod align;
mod columns;
mod error;
mod fit;
mod model;
mod settings;
mod vote;

pub use cluster_core::{
    Error as CoreError, Fitted, Float, Input, Partition, Progress, Report, RowReader, Scaler,
    Scaling, Stream, Streamed, Warning, ndarray,
};
pub use cluster_kmeans::Start;
pub use cluster_metrics::Matching;
pub use columns::Columns;
pub use error::{Error, Result};
pub use model::ThreeWayModel;
pub use settings::{Reference, ThreeWay};
