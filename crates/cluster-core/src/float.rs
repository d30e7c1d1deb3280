//! The two precisions.

use crate::kernel::Lanes;

/// `f32` or `f64`. Distances are measured in this type; sums across rows are always `f64`.
pub trait Float: ndarray::NdFloat + Default + bytemuck::Pod + Lanes {
    /// The nearest value of this type.
    fn narrow(value: f64) -> Self;
    /// The same value as `f64`.
    fn widen(self) -> f64;
}

impl Float for f32 {
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }
    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }
}

impl Float for f64 {
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }
}
