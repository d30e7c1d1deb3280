//! Rows with their labels, as every internal score takes them.

use cluster_core::{Float, Input, MAX_CLUSTERS, kernel::Categories, mixed::Points, rows::Rows};

use crate::{Error, Label, Result, label::encode};

/// Checked and centred rows in at least two clusters.
pub(crate) struct Labelled<T> {
    pub(crate) rows: Rows<T>,
    /// Each row's cluster, from 0 to `k - 1`.
    pub(crate) codes: Vec<u32>,
    pub(crate) k: usize,
    pub(crate) categories: Option<Categories>,
}

impl<T: Float> Labelled<T> {
    pub(crate) fn new<L: Label>(x: Points<T>, labels: &[L], score: &'static str) -> Result<Self> {
        let (x, categories) = x.into_parts();
        let gamma = categories.map_or(0.0, |categories| categories.gamma);
        let in_range = gamma >= 0.0 && T::narrow(gamma * x.ncols() as f64).is_finite();
        cluster_core::Error::check_setting(in_range, "gamma", gamma, "finite and 0 or more")?;
        cluster_core::Error::check_shape("labels, one for each row", x.nrows(), labels.len())?;
        let rows = Rows::pack(&Input::new(x))?.ok_or(Error::NoRows)?;
        let (codes, k) = encode(labels);
        match k {
            ..2 => Err(Error::Undefined { score, reason: "there is only one cluster" }),
            2..=MAX_CLUSTERS => Ok(Self { rows, codes, k, categories }),
            _ => Err(cluster_core::Error::TooManyClusters { k }.into()),
        }
    }
}
