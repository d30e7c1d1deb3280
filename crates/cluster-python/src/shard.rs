//! One partition of a Dask collection, which answers the requests of a fit.

use std::sync::OnceLock;

use cluster_core::{Float, Observer, remote::answer, rows::Rows};
use ndarray::{ArrayView1, ArrayView2};
use pyo3::{prelude::*, types::PyBytes};

use crate::{
    arrays::{Matrix, Weights, input, view},
    error::Result,
    threads::run,
};

type Packed<T> = OnceLock<cluster_core::Result<Rows<T>>>;

/// Keeps the packed copy of the rows, which must be the same in every call.
#[pyclass(frozen, module = "cluster_rs._native")]
pub(crate) struct Shard {
    number: usize,
    doubles: Packed<f64>,
    singles: Packed<f32>,
}

#[pymethods]
impl Shard {
    #[new]
    fn new(number: usize) -> Self {
        Self { number, doubles: OnceLock::new(), singles: OnceLock::new() }
    }

    fn answer<'py>(
        &self,
        py: Python<'py>,
        request: &[u8],
        x: Matrix,
        weights: Weights,
    ) -> Result<Bound<'py, PyBytes>> {
        let reply = match &x {
            Matrix::F64(x) => self.reply(py, request, x.as_array(), view(&weights), &self.doubles),
            Matrix::F32(x) => self.reply(py, request, x.as_array(), view(&weights), &self.singles),
        };
        Ok(PyBytes::new(py, &reply?))
    }
}

impl Shard {
    fn reply<T: Float>(
        &self,
        py: Python,
        request: &[u8],
        x: ArrayView2<T>,
        weights: Option<ArrayView1<f64>>,
        packed: &Packed<T>,
    ) -> Result<Vec<u8>> {
        let rows = (self.number, input(x, weights, Observer::default()));
        run(py, |_| Ok(answer(request, rows, packed, cluster_fuzzy::remote_handlers())?))
    }
}
