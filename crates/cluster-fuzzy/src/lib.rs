#![doc = include_str!("../README.md")]
//!
//! The input is never scaled. Where columns have different units, apply a [`Scaler`] first. For
//! long or tilted groups, [`KMeans::learn_metric`] gives a [`Mahalanobis`] distance to whiten them with.

mod diwifcm;
mod fcm;
mod fuzziness;
mod membership;
mod prototypes;

pub use cluster_core::{
    Error, Fitted, Float, Input, Intervals, MISSING_LEVEL, Mahalanobis, Mixed, MixedInput,
    Observer, Partition, Progress, Report, Result, RowReader, Scaler, Scaling, Stream, Streamed,
    Warning, mixed::Mismatch, ndarray, remote::Workers,
};
pub use cluster_kmeans::{KMeans, Start};
pub use diwifcm::{DiWifcm, DiWifcmModel, Middle, NeighborIntervals, Neighbors, density_weights};
pub use fcm::{FuzzyCMeans, FuzzyModel, Ifcm, Stopping, Strategy};
pub use fuzziness::Fuzziness;
pub use prototypes::{Fkp, Gamma, KPrototypes, PrototypeModel, Prototypes, Schedule, Wfkp};

/// What a shard needs to [answer](cluster_core::remote::answer) a fit of this crate, or of k-means.
pub fn remote_handlers<T: Float>() -> Vec<cluster_core::remote::Handler<T>> {
    let own = fcm::remote::handlers().into_iter().chain(prototypes::remote::handlers());
    own.chain(cluster_kmeans::remote::handlers()).collect()
}
