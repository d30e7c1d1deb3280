//! The one matrix factorisation that the methods need.
//!
//! It is pure Rust by default. The feature `openblas` hands it to the system's OpenBLAS instead.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

/// The most columns of a matrix that is factored: the cost is cubic.
pub const MAX_FACTORED: usize = 2000;

/// The lower triangular `L` with `L Lᵀ` equal to a positive definite matrix, and its inverse.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cholesky {
    /// `L`.
    #[serde(with = "crate::saved::matrix")]
    pub lower: Array2<f64>,
    /// `L⁻¹`, also lower triangular.
    #[serde(with = "crate::saved::matrix")]
    pub inverse: Array2<f64>,
}

impl Cholesky {
    /// Factors a square symmetric matrix, or gives `None` if it is not positive definite.
    pub fn new(matrix: ArrayView2<f64>) -> Option<Self> {
        let factored = factor(matrix)?;
        factored
            .lower
            .iter()
            .chain(&factored.inverse)
            .all(|cell| cell.is_finite())
            .then_some(factored)
    }

    /// The logarithm of the matrix's determinant.
    pub(crate) fn log_determinant(&self) -> f64 {
        2.0 * self.lower.diag().iter().map(|cell| cell.ln()).sum::<f64>()
    }
}

#[cfg(not(feature = "openblas"))]
fn factor(matrix: ArrayView2<f64>) -> Option<Cholesky> {
    use nalgebra::DMatrix;

    let size = matrix.nrows();
    let lower =
        DMatrix::from_fn(size, size, |row, column| matrix[[row, column]]).cholesky()?.unpack();
    let inverse = lower.solve_lower_triangular(&DMatrix::identity(size, size))?;
    let [lower, inverse] =
        [lower, inverse].map(|part| Array2::from_shape_fn((size, size), |cell| part[cell]));
    Some(Cholesky { lower, inverse })
}

#[cfg(feature = "openblas")]
fn factor(matrix: ArrayView2<f64>) -> Option<Cholesky> {
    use ndarray_linalg::{Cholesky as _, Diag, SolveTriangular, UPLO};
    use openblas_src as _;

    let lower = matrix.as_standard_layout().to_owned().cholesky(UPLO::Lower).ok()?;
    let inverse =
        lower.solve_triangular(UPLO::Lower, Diag::NonUnit, &Array2::eye(matrix.nrows())).ok()?;
    Some(Cholesky { lower, inverse: inverse.as_standard_layout().into_owned() })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_worked_factorisation() {
        let factored = Cholesky::new(array![[4.0, 2.0], [2.0, 17.0]].view()).unwrap();
        assert_eq!(factored.lower, array![[2.0, 0.0], [1.0, 4.0]]);
        assert_eq!(factored.inverse, array![[0.5, 0.0], [-0.125, 0.25]]);
        assert!((factored.log_determinant() - 64.0_f64.ln()).abs() < 1e-14);
    }

    #[test]
    fn a_matrix_that_is_not_positive_definite_has_no_factor() {
        for matrix in
            [array![[1.0, 2.0], [2.0, 1.0]], array![[1.0, 1.0], [1.0, 1.0]], array![[f64::NAN]]]
        {
            assert_eq!(Cholesky::new(matrix.view()), None);
        }
    }
}
