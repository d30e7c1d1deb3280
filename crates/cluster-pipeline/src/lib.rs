#![doc = include_str!("../README.md")]
//!
//! Each result serialises to the command's JSON, and its `Display` is the text for people. Messages
//! name options by their command-line flags.

mod added;
mod choose;
mod cohorts;
mod compare;
mod dataset;
mod doubts;
mod error;
mod explain;
mod features;
mod fit;
mod grades;
mod impute;
mod inspect;
mod levels;
mod method;
mod model;
mod options;
mod output;
mod portrait;
mod predict;
mod prepared;
mod profile;
mod progress;
mod rows;
mod score;
mod setup;
mod shaping;
mod stability;
mod stream;
mod structure;
mod summary;
pub mod text;

pub use choose::{Candidate, Choice};
pub use cluster_core::Scaling;
pub use cluster_fuzzy::{Fuzziness, Strategy};
pub use cluster_table as table;
pub use cohorts::{Cohort, Cohorts, fit_by};
pub use compare::{Comparison, Contender, compare};
pub use dataset::Dataset;
pub use error::{Error, Result};
pub use fit::{Clustering, fit};
pub use impute::{Imputation, impute};
pub use inspect::{Inspection, inspect};
pub use model::{FORMAT_VERSION, MAX_MODEL_BYTES, Model};
pub use options::{
    Clusters, Distance, FitOptions, ImputeOptions, Method, Precision, Preset, ScoreOptions, Scoring,
};
pub use output::ResultArray;
pub use portrait::Portrait;
pub use predict::{Counts, PredictOptions, Prediction, Predictor, predict};
pub use profile::{Profile, Trait};
pub use progress::{Progress, Watcher};
pub use rows::{Assignments, Flag, Verdict};
pub use score::{ScoreReport, score};
pub use shaping::Shaping;
pub use summary::{ColumnSummary, Notice, Scores, Seconds, Summary};
