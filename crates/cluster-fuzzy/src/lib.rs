//! Fuzzy clustering: each row belongs to every cluster, more so to the nearer ones.
//!
//! | data | method |
//! |---|---|
//! | numbers, with or without missing cells | [`FuzzyCMeans`] |
//! | intervals | [`Ifcm`] |
//! | numbers with missing cells, filled from similar rows | [`DiWifcm`] |
//! | numbers and categories, with or without missing cells | [`Wfkp`], [`Fkp`], [`KPrototypes`] |
//!
//! ```
//! use cluster_fuzzy::{FuzzyCMeans, ndarray::array};
//!
//! let x = array![[0.0, 0.1], [0.2, 0.0], [0.1, f64::NAN], [5.0, 5.1], [5.2, 4.9]];
//! let fit = FuzzyCMeans::new(2).fit(x.view())?;
//! assert_eq!(fit.partition.labels(), [0, 0, 0, 1, 1]);
//!
//! let half_way = fit.model.memberships(array![[2.6, 2.5]].view())?;
//! assert!((half_way[[0, 0]] - 0.5).abs() < 0.01);
//! # Ok::<(), cluster_fuzzy::Error>(())
//! ```
//!
//! The input is never scaled. Where columns have different units, apply a [`Scaler`] first.

mod diwifcm;
mod fcm;
mod fuzziness;
mod membership;
mod prototypes;

pub use cluster_core::{
    Error, Fitted, Float, Input, Intervals, MISSING_LEVEL, Mixed, MixedInput, Partition, Progress,
    Report, Result, RowReader, Scaler, Scaling, Stream, Streamed, Warning, mixed::Mismatch,
    ndarray,
};
pub use cluster_kmeans::Start;
pub use diwifcm::{DiWifcm, DiWifcmModel, Middle, NeighborIntervals, Neighbors, density_weights};
pub use fcm::{FuzzyCMeans, FuzzyModel, Ifcm, Stopping, Strategy};
pub use fuzziness::Fuzziness;
pub use prototypes::{Fkp, Gamma, KPrototypes, PrototypeModel, Prototypes, Schedule, Wfkp};

/// What a shard needs to [answer](cluster_core::remote::answer) a fit of this crate, or of k-means.
pub fn remote_handlers<T: Float>() -> Vec<cluster_core::remote::Handler<T>> {
    let own = fcm::remote::handlers().into_iter().chain(prototypes::remote::handlers());
    own.chain(cluster_kmeans::remote::handlers()).collect()
}
