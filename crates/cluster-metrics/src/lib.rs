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
//! No score is ever NaN, and each has the same bits on any number of threads.

mod accuracy;
mod chance;
mod contingency;
mod error;
mod information;
mod label;
mod matching;
mod pairs;
mod shorthand;

pub use contingency::Contingency;
pub use error::{Error, Result};
pub use label::Label;
pub use matching::Matching;
pub use shorthand::*;
