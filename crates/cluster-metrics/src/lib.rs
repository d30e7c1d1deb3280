#![doc = include_str!("../README.md")]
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

pub use cluster_core::{Error as CoreError, Float, MISSING_LEVEL, Mixed, mixed::Points, ndarray};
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
