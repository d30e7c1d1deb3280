//! NumPy arrays as the libraries' inputs, without a copy.

use cluster_core::{Float, Input, MISSING_LEVEL, Mixed, Observer};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::Result;

/// A matrix in either precision and any aligned layout.
#[derive(FromPyObject)]
pub(crate) enum Matrix<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
}

/// Evaluates `$body` with `$x` as the view of a [`Matrix`], once for each precision.
macro_rules! with_view {
    ($matrix:expr, |$x:ident| $body:expr) => {
        match &$matrix {
            $crate::arrays::Matrix::F64(array) => {
                let $x = array.as_array();
                $body
            }
            $crate::arrays::Matrix::F32(array) => {
                let $x = array.as_array();
                $body
            }
        }
    };
}
pub(crate) use with_view;

pub(crate) type Weights<'py> = Option<PyReadonlyArray1<'py, f64>>;

pub(crate) fn view<'a>(weights: &'a Weights) -> Option<ArrayView1<'a, f64>> {
    weights.as_ref().map(|weights| weights.as_array())
}

pub(crate) fn input<'a, 'x: 'a, 'w: 'a, T: Float>(
    x: ArrayView2<'x, T>,
    weights: Option<ArrayView1<'w, f64>>,
    observer: Observer<'a>,
) -> Input<'a, T> {
    Input { values: x.reborrow(), weights: weights.map(ArrayView1::reborrow), observer }
}

/// Rows whose columns from `numeric` on are codes, with NaN for a missing one.
pub(crate) fn mixed<T: Float>(x: ArrayView2<T>, numeric: usize) -> Result<Mixed<T>> {
    let (numbers, codes) = x.split_at(Axis(1), numeric.min(x.ncols()));
    let code = |cell: T| if cell.is_nan() { MISSING_LEVEL } else { cell.widen() as u32 };
    // Not `mapv`, which would keep the strides of a view that has no columns.
    let codes = Array2::from_shape_fn(codes.dim(), |at| code(codes[at]));
    Ok(Mixed::new(numbers.view(), codes.view())?)
}
