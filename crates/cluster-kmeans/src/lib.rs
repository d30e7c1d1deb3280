//! k-means that looks for the best clusters, takes missing cells, and says how sure it is.
//!
//! ```
//! use cluster_kmeans::{Fitted, KMeans, ndarray::array};
//!
//! let x = array![[0.0, 0.1], [0.2, 0.0], [0.1, f64::NAN], [5.0, 5.1], [5.2, 4.9]];
//! let Fitted { model, partition, report } = KMeans::new(2).seed(7).fit(x.view())?;
//!
//! assert_eq!(partition.labels(), [0, 0, 0, 1, 1]);
//! assert!(report.converged);
//! assert_eq!(model.predict(array![[4.8, 5.0]].view())?.labels(), [1]);
//! # Ok::<(), cluster_kmeans::Error>(())
//! ```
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
    Error, Fitted, Float, Input, Mahalanobis, Partition, Progress, Report, Result, RowReader,
    Scaler, Scaling, Stream, Streamed, Warning, ndarray,
};
pub use fit::{KMeans, Start};
pub use lloyd::{Run, Variance};
pub use model::KMeansModel;
pub use sample::search_sample;
