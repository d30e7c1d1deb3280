//! Distances to within a ninth, for drawing starts, at a fraction of the memory traffic.

use super::*;
use crate::kernel::lanes::Pair;

/// An estimate stands if it is this many times the bound of its error. The usual error is far under the
/// bound, which holds even if every cell were rounded the worst way.
const SURE: f32 = 10.0;
/// With more doubtful pairs than this in a strip, measuring all of it is quicker than picking them out.
const PICKED: usize = 16;

impl<T: Float> Probe<T> {
    /// Prepares a few points for [`Screen::estimate`], on rows with no gaps.
    pub fn for_estimates(points: &[T], columns: usize) -> Self {
        let mut probe = Self::new(&[], columns, false);
        probe.centers = points.to_vec();
        if columns * size_of::<T>() >= 128 {
            probe.round();
        }
        probe
    }
}

impl Screen {
    /// As [`Strip::distances`] for a strip of the rows that this was made from, except that each may be
    /// off by up to a ninth of itself. `scratch` has as many lines as `tile`.
    #[inline(always)]
    pub fn estimate<T: Float>(
        &self,
        strip: Strip<T>,
        probe: &Probe<T>,
        tile: &mut [Line<T>],
        scratch: &mut [Line<f32>],
    ) {
        let rounded = self.panels.strip(strip.first / STRIP);
        let doubtful = match self.panels.arch {
            _ if probe.words.is_empty() => usize::MAX,
            #[cfg(target_arch = "x86_64")]
            Arch::V3(simd) => simd.vectorize(Estimate { simd, rounded, probe, tile: scratch }),
            #[cfg(target_arch = "x86_64")]
            Arch::V4(simd) => simd.vectorize(Estimate { simd, rounded, probe, tile: scratch }),
            _ => usize::MAX,
        };
        if doubtful > PICKED {
            return strip.distances(&probe.centers, tile);
        }
        for ((line, estimates), point) in
            tile.iter_mut().zip(&*scratch).zip(probe.centers.chunks_exact(probe.columns))
        {
            for lane in 0..STRIP {
                line[lane] = T::narrow(estimates[lane].into());
            }
            if doubtful > 0 && estimates.iter().fold(false, |any, &estimate| any | (estimate < 0.0))
            {
                for lane in (0..STRIP).filter(|&lane| estimates[lane] < 0.0) {
                    let cells = strip.panels.row(strip.first + lane).zip(point);
                    line[lane] = cells
                        .fold(T::zero(), |sum, (cell, &own)| sum + (cell - own) * (cell - own));
                }
            }
        }
    }
}

/// Fills `tile` with estimates, or −1 where one is in doubt, and counts those.
struct Estimate<'a, T, S> {
    simd: S,
    rounded: Strip<'a, f32>,
    probe: &'a Probe<T>,
    tile: &'a mut [Line<f32>],
}

impl<T: Float, S: Integers> pulp::NullaryFnOnce for Estimate<'_, T, S> {
    type Output = usize;

    #[inline(always)]
    fn call(self) -> usize {
        let Self { simd, rounded, probe, tile } = self;
        let tile: &mut [Pair<f32, S>] = cast_slice_mut(tile.as_flattened_mut());
        let panels = size_of::<Line<f32>>() / size_of::<Pair<f32, S>>();
        let (error, slack) =
            (simd.splat_f32s(-SURE * probe.error()), simd.splat_f32s(2.0 * SURE * probe.slack()));
        let (zero, doubt) = (simd.splat_f32s(0.0), simd.splat_f32s(-1.0));
        let mut doubts = zero;
        for (index, panel) in cast_slice::<_, Pair<f32, S>>(rounded.cells)
            .chunks_exact(rounded.panels.columns)
            .enumerate()
        {
            for_each_center::<f32, S>(
                simd,
                &panel[HEADER..],
                &probe.words,
                #[inline(always)]
                |_, sum, cells, center| simd.add_products(sum, cells, center),
                #[inline(always)]
                |center, sums| {
                    let Terms { length, step, .. } = probe.terms[center];
                    for half in 0..2 {
                        let steps = simd.mul_f32s(panel[0][half], simd.splat_f32s(step));
                        let lengths = simd.add_f32s(panel[1][half], simd.splat_f32s(length));
                        let estimate =
                            simd.mul_add_e_f32s(steps, simd.to_floats(sums[half]), lengths);
                        let least =
                            simd.mul_add_e_f32s(steps, error, simd.mul_f32s(lengths, slack));
                        // Lengths so small that they have lost digits in f32 are in doubt too.
                        let least = simd.max_f32s(least, simd.splat_f32s(1e6 / (RANGE * RANGE)));
                        let is_sure = simd.less_than_f32s(least, estimate);
                        tile[center * panels + index][half] =
                            simd.select_f32s(is_sure, estimate, doubt);
                        doubts = simd.sub_f32s(doubts, simd.select_f32s(is_sure, zero, doubt));
                    }
                },
            );
        }
        simd.reduce_sum_f32s(doubts) as usize
    }
}
