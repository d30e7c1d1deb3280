//! Room for a column's numbers.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use memmap2::MmapMut;

use crate::Values;

/// A run of numbers. Touching fresh memory a small page at a time is much of the cost of reading a
/// file, so on Linux a long run asks for huge pages.
#[derive(Debug)]
pub(crate) enum Floats {
    Heap(Vec<f64>),
    Mapped(MmapMut),
    /// The [`Values::Numbers`] of a typed file, which are not copied.
    Shared(Arc<Values>),
}

impl Floats {
    pub(crate) fn zeros(count: usize) -> Self {
        Self::mapped(count).map_or_else(|| vec![0.0; count].into(), Self::Mapped)
    }

    fn mapped(count: usize) -> Option<MmapMut> {
        const HUGE_PAGE: usize = 2 << 20;
        let bytes = count.checked_mul(size_of::<f64>());
        let bytes = bytes.filter(|&bytes| cfg!(target_os = "linux") && bytes >= 2 * HUGE_PAGE)?;
        let map = MmapMut::map_anon(bytes).ok()?;
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok()?;
        Some(map)
    }

    pub(crate) fn extend(&mut self, more: &[f64]) {
        match self {
            Self::Heap(values) => values.extend_from_slice(more),
            _ => *self = [&self[..], more].concat().into(),
        }
    }
}

impl Default for Floats {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl From<Vec<f64>> for Floats {
    fn from(values: Vec<f64>) -> Self {
        Self::Heap(values)
    }
}

impl Deref for Floats {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Heap(values) => values,
            Self::Mapped(map) => bytemuck::cast_slice(map),
            Self::Shared(values) => match &**values {
                Values::Numbers(values) => values,
                _ => unreachable!("only numbers are shared"),
            },
        }
    }
}

impl DerefMut for Floats {
    fn deref_mut(&mut self) -> &mut [f64] {
        match self {
            Self::Heap(values) => values,
            Self::Mapped(map) => bytemuck::cast_slice_mut(map),
            Self::Shared(_) => {
                *self = self.to_vec().into();
                self
            }
        }
    }
}
