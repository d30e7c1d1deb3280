//! The methods that the papers compare with.
//!
//! **These are reconstructions.** The texts give each a name and at most a sentence, and each is a
//! small implementation of that sentence. They say nothing about the original authors' methods.
//! WDS, PDS, OCS and NPS are well specified, and are in `cluster-fuzzy`.

mod gk_kp;
mod ifrbf_ifcm;
mod ig_f_kp;
mod mis_fcm;
mod neighbors;
mod search;
mod tuned_filling;

use anyhow::Result;
use cluster_fuzzy::{Fitted, FuzzyCMeans, FuzzyModel, PrototypeModel, Start};
pub(super) use gk_kp::gk_kp;
pub(super) use ifrbf_ifcm::ifrbf_ifcm;
pub(super) use ig_f_kp::ig_f_kp;
pub(super) use mis_fcm::mis_fcm;
use ndarray::{Array2, Axis, concatenate};
pub(super) use neighbors::neighbor_spans;
pub(super) use tuned_filling::{glw_fcm, is_hac};

/// FCM with the DI-WIFCM paper's settings, from these centres.
pub(super) fn fcm_from(centers: Array2<f64>) -> FuzzyCMeans {
    FuzzyCMeans::paper(centers.nrows()).start(Start::Given(centers))
}

/// The same for intervals, from centres of no width.
pub(super) fn ifcm_from(centers: &Array2<f64>) -> FuzzyCMeans {
    fcm_from(concatenate![Axis(1), *centers, *centers])
}

/// Each prototype's means and then its modes, as a start takes them.
pub(super) fn prototypes(model: &PrototypeModel) -> Array2<f64> {
    concatenate![Axis(1), model.centers(), model.modes().mapv(f64::from)]
}

type FuzzyFit = Result<Fitted<FuzzyModel>>;
