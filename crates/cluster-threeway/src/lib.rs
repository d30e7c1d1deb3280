#![doc = include_str!("../README.md")]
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
