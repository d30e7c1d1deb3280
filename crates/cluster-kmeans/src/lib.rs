#![doc = include_str!("../README.md")]
//!
//! The input is never scaled. Where columns have different units, apply a [`Scaler`] first.

mod bounds;
mod breathing;
mod fit;
mod lloyd;
mod metric;
mod model;
pub mod remote;
mod repair;
mod sample;
pub mod seeding;

pub use cluster_core::{
    Error, Fitted, Float, Input, Mahalanobis, Observer, Partition, Progress, Report, Result,
    RowReader, Scaler, Scaling, Stream, Streamed, Warning, ndarray, remote::Workers,
};
pub use fit::{KMeans, Start};
pub use lloyd::{Run, Variance};
pub use model::KMeansModel;
pub use sample::search_sample;
