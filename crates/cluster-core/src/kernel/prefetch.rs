//! Asking for memory before it is needed.
//!
//! A kernel reads a panel once and then computes on it for long, so the processor's own prefetcher
//! falls idle and every panel starts with a wait. A few requests after each centre hide that wait.

use super::{Panels, panels::CACHE_LINE};
use crate::Float;

/// Cells to request in equal steps.
#[derive(Default)]
pub(super) struct Prefetch<'a> {
    bytes: &'a [u8],
    step: usize,
}

impl<'a> Prefetch<'a> {
    /// The panels that hold the rows from the first of `ends` to the last, in `steps` steps.
    #[inline(always)]
    pub(super) fn rows<T: Float>(
        panels: &'a Panels<T>,
        ends: Option<(usize, usize)>,
        steps: usize,
    ) -> Self {
        // The processor keeps up with a narrow table by itself.
        let Some((first, last)) = ends.filter(|_| panels.columns > 4) else {
            return Self::default();
        };
        let start = |row: usize| (row & !(panels.width - 1)) * panels.columns;
        Self::cells(&panels.cells()[start(first)..start(last + panels.width)], steps)
    }

    #[inline(always)]
    pub(super) fn cells<T: Float>(cells: &'a [T], steps: usize) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(cells);
        Self { bytes, step: (bytes.len() / CACHE_LINE).div_ceil(steps) * CACHE_LINE }
    }

    #[inline(always)]
    pub(super) fn advance(&mut self) {
        if self.bytes.is_empty() {
            return;
        }
        let (now, later) = self.bytes.split_at(self.step.min(self.bytes.len()));
        self.bytes = later;
        now.iter().step_by(CACHE_LINE).for_each(request);
    }
}

#[inline(always)]
fn request(_byte: &u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::from_ref(_byte).cast());
    }
}
