//! From a table to named clusters: everything that the `cluster` command does, as a library.
//!
//! ```
//! use cluster_pipeline::{FitOptions, fit};
//! use cluster_table::{ReadOptions, Table};
//!
//! let file = "mass,length\n1.0,10\n1.2,11\n1.1,?\n5.0,30\n5.2,31\n";
//! let table = Table::from_bytes("fish.csv", file.into(), &ReadOptions::default())?;
//! let clustering = fit(&table, &FitOptions { k: Some(2), ..FitOptions::default() })?;
//!
//! assert_eq!(clustering.summary.sizes, [3, 2]);
//! assert_eq!(clustering.rows.label(2), Some(0));
//! # Ok::<(), cluster_pipeline::Error>(())
//! ```
//!
//! Each result serialises to the command's JSON, and its `Display` is the text for people. Messages
//! name options by their command-line flags.

mod added;
mod centers;
mod error;
mod explain;
mod features;
mod fit;
mod impute;
mod inspect;
mod method;
mod model;
mod options;
mod rows;
mod score;
mod summary;
mod text;

pub use cluster_core::Scaling;
pub use cluster_fuzzy::{Fuzziness, Strategy};
pub use error::{Error, Result};
pub use fit::{Clustering, fit};
pub use impute::{Imputation, impute};
pub use inspect::{Inspection, inspect};
pub use model::Model;
pub use options::{
    Distance, FitOptions, ImputeOptions, Method, Precision, Preset, ScoreOptions, Scoring,
};
pub use rows::Assignments;
pub use score::{ScoreReport, score};
pub use summary::{ColumnSummary, Notice, Scores, Seconds, Summary};
