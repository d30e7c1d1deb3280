//! Scores for clusterings.
//!
//! Every score that compares two labellings grows from one [`Contingency`] table. Only the grouping
//! counts, not the names: any [`Label`] type will do, and the two sides need not share one.
//!
//! ```
//! use cluster_metrics::{Contingency, adjusted_rand};
//!
//! let truth = ["cat", "cat", "cat", "dog", "dog", "dog"];
//! let labels = [0, 0, 1, 1, 2, 2];
//!
//! // One score takes one call.
//! assert!((adjusted_rand(&truth, &labels)? - 8.0 / 33.0).abs() < 1e-12);
//!
//! // For several, count the rows once.
//! let table = Contingency::new(&truth, &labels)?;
//! assert_eq!(table.rand(), 10.0 / 15.0);
//! assert_eq!(table.misclassified()?, 2);
//! # Ok::<(), cluster_metrics::Error>(())
//! ```
//!
//! Internal scores ([`silhouette`], [`calinski_harabasz`], [`davies_bouldin`]) judge labels by the
//! rows themselves, which may have missing cells (`NaN`). [`core_share`] and [`core_accuracy`] score
//! three-way results, and [`partition_coefficient`], [`partition_entropy`], [`xie_beni`] and
//! [`fuzzy_silhouette`] score memberships.
//!
//! No score is ever NaN: one that has no value is [`Error::Undefined`],
//! and each has the same bits on any number of threads.

mod accuracy;
mod chance;
mod contingency;
mod error;
mod fuzzy;
mod information;
mod label;
mod labelled;
mod matching;
mod pairs;
mod scatter;
mod shorthand;
mod silhouette;
mod threeway;

pub use contingency::Contingency;
pub use error::{Error, Result};
pub use fuzzy::{
    fuzzy_silhouette, partition_coefficient, partition_entropy, weigh_silhouettes, xie_beni,
};
pub use label::Label;
pub use matching::Matching;
pub use scatter::{calinski_harabasz, davies_bouldin};
pub use shorthand::*;
pub use silhouette::{silhouette, silhouette_samples};
pub use threeway::{accuracy_of_surest, core_accuracy, core_share};
