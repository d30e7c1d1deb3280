//! A first look in 16-bit integers, which settles most rows of a wide table at a half or a quarter
//! of the cost. Its error is bounded, and close calls go to the exact kernel, so labels never change.
//!
//! Each row `x` and centre `c` is scaled to length `Q` and rounded. Rounding moves a vector of `d`
//! cells by at most `√d / 2`, so by Cauchy-Schwarz the integer dot product is within `Q√d + d/4` of
//! the true one. That brackets `|x|² − 2x·c + |c|²`.
//!
//! With missing cells the partial distance is `|x|² + |c|² − 2(x·c + Σ c²/2)`, the sum over the
//! missing columns. So a row gains a flag for each cell, and a centre the half-squares to meet them.

#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, unused_imports, unused_variables))]

use bytemuck::cast;
use pulp::{Arch, Simd};

use super::{
    Lanes, Nearest, Panels, STRIP,
    nearest::{Ranking, rank},
    panels::row_start,
    positions,
    prefetch::Prefetch,
    tile::for_each_center,
    vectorize,
};
use crate::Float;

/// Under `i16::MAX` by enough for the rounding of a length.
const Q: f32 = 32_000.0;
/// Lengths are kept within this factor of 1, so that their squares fit `f32`.
const RANGE: f32 = 1e18;

/// Centres, both as they are and rounded for a [`Screen`].
#[derive(Debug)]
pub struct Probe<T> {
    centers: Vec<T>,
    /// The centres rounded for complete blocks, and, if any block has gaps, for those.
    whole: Rounded,
    gappy: Option<Rounded>,
}

#[derive(Debug)]
struct Rounded {
    columns: usize,
    /// The value of a missing cell's flag, if rows may have any. It is about the size of a centre's
    /// cells, so that neither half of a vector drowns the other.
    flag: Option<f32>,
    /// Two integers in the bits of each. Empty if a screen would not pay, or would overflow.
    words: Vec<f32>,
    terms: Vec<Terms>,
}

#[derive(Debug, Clone, Copy)]
struct Terms {
    /// A little under the centre's squared length.
    length: f32,
    /// −2 × the size of its integer step.
    step: f32,
    /// Its index in the low 16 bits. As an `f32` the whole is a little over the size of its step, so
    /// a row's label brings along the error of its distance.
    code: u32,
}

impl<T: Float> Probe<T> {
    /// Prepares centres for rows that may or may not have gaps.
    pub fn new(centers: &[T], columns: usize, gaps: bool) -> Self {
        let typical =
            centers.iter().map(|cell| cell.widen().abs()).sum::<f64>() / centers.len() as f64;
        let rounded = |flag| Rounded { columns, flag, words: Vec::new(), terms: Vec::new() };
        let gappy = gaps.then(|| rounded(Some((typical as f32).max(1.0 / RANGE))));
        let mut probe = Self { centers: Vec::new(), whole: rounded(None), gappy };
        probe.move_to(centers.to_vec());
        probe
    }

    /// The centres as they are.
    pub fn centers(&self) -> &[T] {
        &self.centers
    }

    /// Replaces the centres. Screens that were made for this probe stay valid.
    pub fn move_to(&mut self, centers: Vec<T>) {
        self.gappy.iter_mut().chain([&mut self.whole]).for_each(|rounded| rounded.round(&centers));
        self.centers = centers;
    }

    fn rounded_for(&self, rows: &Panels<T>) -> Option<&Rounded> {
        let rounded = if rows.has_gaps { self.gappy.as_ref()? } else { &self.whole };
        (!rounded.words.is_empty()).then_some(rounded)
    }
}

impl Rounded {
    fn round<T: Float>(&mut self, centers: &[T]) {
        self.words.clear();
        self.terms.clear();
        let k = centers.len() / self.columns;
        let pays = self.columns * size_of::<T>() >= 64 && k * size_of::<T>() >= 128;
        if !pays || self.columns > 8192 || k > 1 << 16 {
            return;
        }
        for center in centers.chunks_exact(self.columns) {
            let mut cells: Vec<f64> = center.iter().map(|cell| cell.widen()).collect();
            let squared_length = |cells: &[f64]| cells.iter().map(|cell| cell * cell).sum::<f64>();
            let own = squared_length(&cells) as f32;
            if let Some(flag) = self.flag.map(f64::from) {
                cells =
                    cells.into_iter().flat_map(|cell| [cell, cell * cell / (2.0 * flag)]).collect();
            }
            let Some(step) = step_for(squared_length(&cells) as f32) else {
                return self.words.clear();
            };
            let steps = |cell: Option<&f64>| cell.map_or(0.0, |&cell| cell as f32 / step);
            self.words
                .extend(cells.chunks(2).map(|pair| word(steps(pair.first()), steps(pair.get(1)))));
            let code = step.to_bits().next_multiple_of(1 << 16) | self.terms.len() as u32;
            self.terms.push(Terms {
                length: own * (1.0 - 4.0 * f32::EPSILON),
                step: -2.0 * step,
                code,
            });
        }
    }

    fn words_per_row(&self) -> usize {
        if self.flag.is_some() { self.columns } else { self.columns.div_ceil(2) }
    }

    /// The most by which an integer dot product is off, the rounding of `f32` included.
    fn error(&self) -> f32 {
        Q * ((2.0 * self.words_per_row() as f32).sqrt() + 1.0)
    }
}

/// The size of one integer step for a vector of this squared length, if that is in range.
#[inline(always)]
fn step_for(squared_length: f32) -> Option<f32> {
    (squared_length <= RANGE * RANGE).then(|| squared_length.sqrt().max(1.0 / RANGE) / Q)
}

/// Rounds two numbers to `i16`, in the bits of one `f32`.
#[inline(always)]
fn word(low: f32, high: f32) -> f32 {
    // Adding 1.5 × 2²³ leaves the nearest integer in the low bits.
    let rounded = |value: f32| (value + 12_582_912.0).to_bits();
    f32::from_bits(rounded(low) & 0xffff | rounded(high) << 16)
}

/// The rows of some [`Panels`], rounded: 2 bytes a cell, or 4 if they have gaps.
#[derive(Debug)]
pub struct Screen {
    /// Each row's integer step, its squared length, and then its words.
    panels: Panels<f32>,
}

impl Screen {
    /// Rounds `rows`, unless that would not pay, would overflow, or the processor cannot use it.
    pub fn new<T: Float>(rows: &Panels<T>, probe: &Probe<T>) -> Option<Self> {
        let probe = probe.rounded_for(rows).filter(|_| Self::runs_on(rows.arch))?;
        let mut panels = Panels::zeros(rows.arch, rows.rows(), 2 + probe.words_per_row());

        let (columns, source_width, width) = (rows.columns, rows.width, panels.width);
        let targets = panels.cells_mut().chunks_exact_mut(STRIP * (2 + probe.words_per_row()));
        for (strip, target) in rows.strips().zip(targets) {
            let lengths = strip.squared_lengths();
            // Eight rows at a time, which divides the width of every panel.
            for first in (0..STRIP).step_by(8) {
                let source = &strip.cells[row_start(first, source_width, columns)..];
                let start = row_start(first, width, 2 + probe.words_per_row());
                let lengths: [f32; 8] =
                    std::array::from_fn(|lane| lengths[first + lane].widen() as f32);
                vectorize(
                    #[inline(always)]
                    || {
                        round_eight(
                            source.chunks(source_width).take(columns),
                            lengths,
                            probe.flag,
                            target[start..].chunks_mut(width),
                        )
                    },
                )?;
            }
        }
        Some(Self { panels })
    }

    pub(super) fn runs_on(arch: Arch) -> bool {
        cfg!(target_arch = "x86_64") && !matches!(arch, Arch::Scalar)
    }

    /// As [`Panels::nearest_of`] on the `exact` rows that this was made from, except that `best` may
    /// be a little over the true distance and `second` a little under.
    pub fn nearest_of<T: Float>(
        &self,
        exact: &Panels<T>,
        rows: Option<&[u32]>,
        probe: &Probe<T>,
    ) -> Nearest<T> {
        let Some(rounded) = probe.rounded_for(exact) else {
            return exact.nearest_of(rows, &probe.centers);
        };
        let slack = (rounded.columns + 16) as f32 * f32::EPSILON;
        let (words, terms, error) = (&rounded.words, &rounded.terms, rounded.error());
        let search = Search { panels: &self.panels, rows, words, terms, error, slack };
        let Nearest { mut labels, best, second } = match self.panels.arch {
            #[cfg(target_arch = "x86_64")]
            Arch::V3(simd) => simd.vectorize(
                #[inline(always)]
                || search.run(simd, exact),
            ),
            #[cfg(target_arch = "x86_64")]
            Arch::V4(simd) => simd.vectorize(
                #[inline(always)]
                || search.run(simd, exact),
            ),
            _ => return exact.nearest_of(rows, &probe.centers),
        };
        let row = |index: usize| rows.map_or(index as u32, |rows| rows[index]);
        labels.iter_mut().for_each(|code| *code &= 0xffff);
        let close = positions(second.iter().zip(&best).map(|(second, best)| second <= best));
        let widen =
            |values: Vec<f32>| values.into_iter().map(|value| T::narrow(value.into())).collect();
        let mut nearest = Nearest { labels, best: widen(best), second: widen(second) };
        let close_rows: Vec<u32> = close.iter().map(|&index| row(index as usize)).collect();
        let rechecked = exact.nearest_of(Some(&close_rows), &probe.centers);
        for (from, to) in close.into_iter().map(|index| index as usize).enumerate() {
            nearest.labels[to] = rechecked.labels[from];
            (nearest.best[to], nearest.second[to]) = (rechecked.best[from], rechecked.second[from]);
        }
        nearest
    }
}

/// Rounds the first eight rows of `columns` into `target`, unless one is out of range.
#[inline(always)]
fn round_eight<'a, T: Float>(
    mut columns: impl Iterator<Item = &'a [T]> + Clone,
    mut squared_lengths: [f32; 8],
    flag: Option<f32>,
    mut target: impl Iterator<Item = &'a mut [f32]>,
) -> Option<()> {
    let eight = |cells: &[T]| -> [f32; 8] {
        let cells = &cells[..8];
        std::array::from_fn(|lane| cells[lane].widen() as f32)
    };
    let own_lengths = squared_lengths;
    if let Some(flag) = flag {
        for cells in columns.clone().map(eight) {
            for lane in 0..8 {
                squared_lengths[lane] += if cells[lane].is_nan() { flag * flag } else { 0.0 };
            }
        }
    }
    let mut steps = [0.0; 8];
    for lane in 0..8 {
        steps[lane] = step_for(squared_lengths[lane])?;
    }
    target.next()?[..8].copy_from_slice(&steps);
    target.next()?[..8].copy_from_slice(&own_lengths);
    let per_step = steps.map(f32::recip);
    while let Some(mut low) = columns.next().map(eight) {
        let mut high = [0.0; 8];
        match flag {
            None => high = columns.next().map_or(high, eight),
            Some(flag) => {
                for lane in 0..8 {
                    high[lane] = if low[lane].is_nan() { flag } else { 0.0 };
                    low[lane] = if low[lane].is_nan() { 0.0 } else { low[lane] };
                }
            }
        }
        let words: [f32; 8] = std::array::from_fn(|lane| {
            word(low[lane] * per_step[lane], high[lane] * per_step[lane])
        });
        target.next()?[..8].copy_from_slice(&words);
    }
    Some(())
}

/// The two integer operations that `pulp` has only for each instruction set by itself.
trait Integers: Simd {
    /// `sum` as `i32`, plus the products of the two `i16` in each lane of `a` and `b`.
    fn add_products(self, sum: Self::f32s, a: Self::f32s, b: Self::f32s) -> Self::f32s;
    fn to_floats(self, integers: Self::f32s) -> Self::f32s;
}

macro_rules! integers {
    ($simd:ident, $multiply:ident, $convert:ident) => {
        #[cfg(target_arch = "x86_64")]
        impl Integers for pulp::x86::$simd {
            #[inline(always)]
            fn add_products(self, sum: Self::f32s, a: Self::f32s, b: Self::f32s) -> Self::f32s {
                cast(self.add_i32s(cast(sum), self.$multiply(cast(a), cast(b))))
            }
            #[inline(always)]
            fn to_floats(self, integers: Self::f32s) -> Self::f32s {
                self.$convert(cast(integers))
            }
        }
    };
}

integers!(V3, multiply_wrapping_add_adjacent_i16x16, convert_i32x8_to_f32x8);
integers!(V4, multiply_wrapping_add_adjacent_i16x32, convert_i32x16_to_f32x16);

#[derive(Clone, Copy)]
struct Search<'a> {
    panels: &'a Panels<f32>,
    rows: Option<&'a [u32]>,
    words: &'a [f32],
    terms: &'a [Terms],
    error: f32,
    /// The relative rounding of a squared length, and of the exact kernel's distances.
    slack: f32,
}

impl Search<'_> {
    /// Ranks the centres by a lower bound of the distance, and turns the best into an upper bound.
    #[inline(always)]
    fn run<S: Integers, T: Float>(self, simd: S, exact: &Panels<T>) -> Nearest<f32> {
        rank(
            simd,
            self.panels,
            self.rows,
            #[inline(always)]
            |panel, next, ranking| {
                let k = self.terms.len();
                let mut ahead =
                    next.map(|rows| Prefetch::rows(self.panels, rows, k)).unwrap_or_default();
                // The caller goes on to read some of the exact rows, scattered all over the block.
                let mut exact = next.map(|rows| Prefetch::rows(exact, rows, k)).unwrap_or_default();
                let (steps, error) = (panel[0], f32::splat(simd, self.error));
                let errors = [f32::times(simd, steps[0], error), f32::times(simd, steps[1], error)];
                for_each_center::<f32, S>(
                    simd,
                    &panel[2..],
                    self.words,
                    #[inline(always)]
                    |_, sum, cells, center| simd.add_products(sum, cells, center),
                    #[inline(always)]
                    |center, mut sums| {
                        ahead.advance();
                        exact.advance();
                        let Terms { length, step, code } = self.terms[center];
                        let (length, step) = (f32::splat(simd, length), f32::splat(simd, step));
                        for half in 0..2 {
                            let product = f32::add_product(
                                simd,
                                errors[half],
                                steps[half],
                                simd.to_floats(sums[half]),
                            );
                            sums[half] = f32::add_product(simd, length, step, product);
                        }
                        ranking.offer(simd, code as usize, sums);
                    },
                );
                for half in 0..2 {
                    self.bracket(simd, ranking, half, errors[half], panel[1][half]);
                }
            },
        )
    }

    /// Adds the rows' squared `lengths`, and to `best` the whole width of its error.
    #[inline(always)]
    fn bracket<S: Simd>(
        self,
        simd: S,
        ranking: &mut Ranking<f32, S>,
        half: usize,
        errors: S::f32s,
        lengths: S::f32s,
    ) {
        let (over, under) = (simd.splat_f32s(1.0 + self.slack), simd.splat_f32s(1.0 - self.slack));
        let center_steps = ranking.label[half];
        // Four times the error of the product, and the rounding of the centre's squared length.
        let rounding = simd.mul_f32s(center_steps, simd.splat_f32s(16.0 * f32::EPSILON * Q * Q));
        let width = simd.mul_add_e_f32s(errors, simd.splat_f32s(4.0), rounding);
        let best = simd.mul_add_e_f32s(width, center_steps, ranking.best[half]);
        ranking.best[half] = simd.mul_f32s(over, simd.mul_add_e_f32s(lengths, over, best));
        ranking.second[half] =
            simd.mul_f32s(under, simd.mul_add_e_f32s(lengths, under, ranking.second[half]));
    }
}
