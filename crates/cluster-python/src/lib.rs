//! The module `cluster_rs._native`: arrays in, arrays and JSON out.
//!
//! It converts and dispatches, and nothing more. The Python beside it gives it scikit-learn's
//! conventions, and `_native.pyi` describes it.

#![cfg(feature = "python")]

mod arrays;
mod error;
mod frame;
mod metrics;
mod model;
mod pipeline;
mod settings;
mod shard;
mod threads;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        error::TooFewRows,
        frame::Frame,
        metrics::{Contingency, core_accuracy, fuzzy_score, internal_score, silhouette_samples},
        model::Model,
        pipeline::{Clustering, TableModel, compare},
        settings::Settings,
        shard::Shard,
        threads::{get_num_threads, set_num_threads},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
