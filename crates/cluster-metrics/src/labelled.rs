//! Rows with their labels, as every internal score takes them.

use cluster_core::{Float, Input, MAX_CLUSTERS, rows::Rows};
use ndarray::ArrayView2;

use crate::{Error, Label, Result, label::encode};

/// Checked and centred rows in at least two clusters.
pub(crate) struct Labelled<T> {
    pub(crate) rows: Rows<T>,
    /// Each row's cluster, from 0 to `k - 1`.
    pub(crate) codes: Vec<u32>,
    pub(crate) k: usize,
}

impl<T: Float> Labelled<T> {
    pub(crate) fn new<L: Label>(
        x: ArrayView2<T>,
        labels: &[L],
        score: &'static str,
    ) -> Result<Self> {
        cluster_core::Error::check_shape("labels, one for each row", x.nrows(), labels.len())?;
        let rows = Rows::pack(&Input::new(x))?.ok_or(Error::NoRows)?;
        let (codes, k) = encode(labels);
        match k {
            ..2 => Err(Error::Undefined { score, reason: "there is only one cluster" }),
            2..=MAX_CLUSTERS => Ok(Self { rows, codes, k }),
            _ => Err(cluster_core::Error::TooManyClusters { k }.into()),
        }
    }
}
