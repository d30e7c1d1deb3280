//! A first look in 16-bit integers, which settles most rows of a wide table at a half or a quarter
//! of the cost. Its error is bounded, and close calls go to the exact kernel, so labels never change.
//!
//! Each row `x` and centre `c` is scaled to length `Q` and rounded. Rounding moves a vector of `d`
//! cells by at most `√d / 2`, so by Cauchy-Schwarz the integer dot product is within `Q√d + d/4` of
//! the true one. That brackets `|x|² − 2x·c + |c|²`.
//!
//! A missing cell counts as 0 there, and the centre's square in that column is then taken off again.

#![cfg_attr(
    not(target_arch = "x86_64"),
    allow(dead_code, unreachable_code, unused_imports, unused_variables)
)]

mod estimate;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use pulp::{Arch, Simd};

use super::{
    Lanes, Line, Nearest, Panels, STRIP, Strip,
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

/// The centres whose squares are summed at once.
const GROUP: usize = 32;
/// The columns before a row's words: its integer step, its squared length and its index.
const HEADER: usize = 3;

/// Centres, both as they are and rounded for a [`Screen`].
#[derive(Debug)]
pub struct Probe<T> {
    centers: Vec<T>,
    columns: usize,
    /// If rows may have gaps: for each [`GROUP`] of centres, their squares in each column.
    squares: Option<Vec<[f32; GROUP]>>,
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
        let squares = gaps.then(Vec::new);
        let mut probe =
            Self { centers: Vec::new(), columns, squares, words: Vec::new(), terms: Vec::new() };
        probe.move_to(centers.to_vec());
        probe
    }

    /// The centres as they are.
    pub fn centers(&self) -> &[T] {
        &self.centers
    }

    /// Replaces the centres. Screens that were made for this probe stay valid.
    pub fn move_to(&mut self, centers: Vec<T>) {
        self.centers = centers;
        self.words.clear();
        self.terms.clear();
        let k = self.centers.len() / self.columns;
        let (row, rivals) = (self.columns * size_of::<T>(), k * size_of::<T>());
        // On a very wide table the traffic that is saved pays even for a few centres.
        if row >= 64 && rivals >= 128 || row >= 384 && rivals >= 32 {
            self.round();
        }
    }

    /// Whether a [`Screen`] can be measured against these centres.
    pub fn is_rounded(&self) -> bool {
        !self.words.is_empty()
    }

    /// The listed centres of a probe that [is rounded](Self::is_rounded), for [`Screen::bracket`].
    pub fn subset(&self, indices: &[u32]) -> Self {
        let center = |&index: &u32| &self.centers[index as usize * self.columns..][..self.columns];
        let mut subset = Self::new(&[], self.columns, self.squares.is_some());
        subset.centers = indices.iter().flat_map(center).copied().collect();
        subset.round();
        subset
    }

    fn round(&mut self) {
        let k = self.centers.len() / self.columns;
        if self.columns > 8192 || k > 1 << 16 || !Screen::runs_on(Arch::new()) {
            return;
        }
        let under = 1.0 - self.slack();
        for center in self.centers.chunks_exact(self.columns) {
            let length = center.iter().map(|cell| cell.widen().powi(2)).sum::<f64>() as f32;
            let Some(step) = step_for(length) else { return self.words.clear() };
            let steps = |cell: Option<&T>| cell.map_or(0.0, |cell| cell.widen() as f32 / step);
            self.words
                .extend(center.chunks(2).map(|pair| word(steps(pair.first()), steps(pair.get(1)))));
            let code = step.to_bits().next_multiple_of(1 << 16) | self.terms.len() as u32;
            self.terms.push(Terms { length: length * under, step: -2.0 * step, code });
        }
        if let Some(squares) = &mut self.squares {
            *squares = vec![[0.0; GROUP]; k.div_ceil(GROUP) * self.columns];
            for (index, center) in self.centers.chunks_exact(self.columns).enumerate() {
                for (squares, cell) in
                    squares[index / GROUP * self.columns..].iter_mut().zip(center)
                {
                    squares[index % GROUP] = cell.widen().powi(2) as f32;
                }
            }
        }
    }

    /// The most by which an integer dot product is off, the rounding of `f32` included.
    fn error(&self) -> f32 {
        Q * ((self.columns as f32).sqrt() + 1.0)
    }

    /// The relative rounding of a sum of squares, here and in the exact kernel.
    fn slack(&self) -> f32 {
        (self.columns + 16) as f32 * f32::EPSILON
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

/// The rows of some [`Panels`], rounded: 2 bytes a cell, and 2 more for each gap.
#[derive(Debug)]
pub struct Screen {
    /// Each row's [`HEADER`], and then its words.
    panels: Panels<f32>,
    /// The missing columns of all rows, and where those of each row end. Empty if there are none.
    gaps: Vec<u16>,
    gap_ends: Vec<u32>,
}

/// What a [`Screen`] alone can tell of each row's two nearest centres.
#[derive(Debug)]
pub struct Bracket {
    /// The likeliest centre, an upper bound on its squared distance, and a lower bound on all others'.
    pub nearest: Nearest<f32>,
    /// A lower bound on the squared distance to any centre.
    pub floors: Vec<f32>,
}

impl Screen {
    /// Rounds `rows`, unless that would not pay, would overflow, or the processor cannot use it.
    pub fn new<T: Float>(rows: &Panels<T>, probe: &Probe<T>) -> Option<Self> {
        if probe.words.is_empty()
            || rows.has_gaps && probe.squares.is_none()
            || !Self::runs_on(rows.arch)
        {
            return None;
        }
        let (columns, cells) = (rows.columns, HEADER + rows.columns.div_ceil(2));
        let mut panels = Panels::zeros(rows.arch, rows.rows(), cells);
        let width = panels.width;
        for (strip, target) in rows.strips().zip(panels.cells_mut().chunks_exact_mut(STRIP * cells))
        {
            let lengths = strip.squared_lengths();
            // As many rows at a time as divide the width of both kinds of panel.
            let round = if rows.width >= 16 { round_rows::<T, 16> } else { round_rows::<T, 8> };
            round(strip, &lengths, target, width)?;
        }
        let (mut gaps, mut gap_ends) = (Vec::new(), Vec::new());
        if rows.has_gaps {
            gap_ends.push(0);
            let mut missing = vec![0; columns + 1];
            for row in 0..rows.rows().next_multiple_of(STRIP) {
                let mut count = 0;
                for (column, cell) in (0..).zip(rows.row(row)) {
                    missing[count] = column;
                    count += usize::from(cell.is_nan());
                }
                gaps.extend(&missing[..count]);
                gap_ends.push(gaps.len() as u32);
            }
        }
        Some(Self { panels, gaps, gap_ends })
    }

    pub(super) fn runs_on(arch: Arch) -> bool {
        cfg!(target_arch = "x86_64") && !matches!(arch, Arch::Scalar)
    }

    /// Measures every row against a probe that [is rounded](Probe::is_rounded), with no recheck.
    pub fn bracket<T: Float>(&self, probe: &Probe<T>) -> Bracket {
        self.search(None, probe, None)
    }

    fn search<T: Float>(
        &self,
        rows: Option<&[u32]>,
        probe: &Probe<T>,
        exact: Option<&Panels<T>>,
    ) -> Bracket {
        let search = Search { screen: self, rows, probe };
        let mut found: Bracket = match self.panels.arch {
            #[cfg(target_arch = "x86_64")]
            Arch::V3(simd) => simd.vectorize(Run(search, simd, exact)),
            #[cfg(target_arch = "x86_64")]
            Arch::V4(simd) => simd.vectorize(Run(search, simd, exact)),
            _ => unreachable!("a screen is only made where it runs"),
        };
        found.nearest.labels.iter_mut().for_each(|code| *code &= 0xffff);
        found
    }

    /// As [`Panels::nearest_of`] on the `exact` rows that this was made from, except that `best` may
    /// be a little over the true distance and `second` a little under.
    pub fn nearest_of<T: Float>(
        &self,
        exact: &Panels<T>,
        rows: Option<&[u32]>,
        probe: &Probe<T>,
    ) -> Nearest<T> {
        if probe.words.is_empty() {
            return exact.nearest_of(rows, &probe.centers);
        }
        let Nearest { labels, best, second } = self.search(rows, probe, Some(exact)).nearest;
        let row = |index: usize| rows.map_or(index as u32, |rows| rows[index]);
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

/// Rounds a strip into `target`, whose panels have `width` rows, unless a row is out of range.
fn round_rows<T: Float, const ROWS: usize>(
    strip: Strip<T>,
    squared_lengths: &Line<T>,
    target: &mut [f32],
    width: usize,
) -> Option<()> {
    let (columns, source_width, cells) =
        (strip.panels.columns, strip.panels.width, target.len() / STRIP);
    let (sources, targets) = (strip.cells.as_chunks::<ROWS>().0, target.as_chunks_mut::<ROWS>().0);
    vectorize(
        #[inline(always)]
        || {
            for (first, lengths) in
                (0..STRIP).step_by(ROWS).zip(squared_lengths.as_chunks::<ROWS>().0)
            {
                let sources = &sources[row_start(first, source_width, columns) / ROWS..];
                let targets = &mut targets[row_start(first, width, cells) / ROWS..];
                let (from, to) = (source_width / ROWS, width / ROWS);
                let mut per_step = [0.0; ROWS];
                for lane in 0..ROWS {
                    let length = lengths[lane].widen() as f32;
                    let step = step_for(length)?;
                    (targets[0][lane], targets[to][lane]) = (step, length);
                    targets[2 * to][lane] = f32::from_index(strip.first + first + lane);
                    per_step[lane] = step.recip();
                }
                let none = [T::zero(); ROWS];
                for pair in 0..columns.div_ceil(2) {
                    let low = sources[2 * pair * from];
                    let high =
                        if 2 * pair + 1 < columns { sources[(2 * pair + 1) * from] } else { none };
                    let mut words = [0.0; ROWS];
                    for lane in 0..ROWS {
                        let [low, high] = [low[lane].widen() as f32, high[lane].widen() as f32];
                        let low = if low.is_nan() { 0.0 } else { low };
                        let high = if high.is_nan() { 0.0 } else { high };
                        words[lane] = word(low * per_step[lane], high * per_step[lane]);
                    }
                    targets[(HEADER + pair) * to] = words;
                }
            }
            Some(())
        },
    )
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
struct Search<'a, T> {
    screen: &'a Screen,
    rows: Option<&'a [u32]>,
    probe: &'a Probe<T>,
}

/// A call of [`Search::run`]. A closure would go through a shim that may not be inlined, and outside
/// `vectorize` every instruction becomes a function call.
struct Run<'a, T, S>(Search<'a, T>, S, Option<&'a Panels<T>>);

impl<T: Float, S: Integers> pulp::NullaryFnOnce for Run<'_, T, S> {
    type Output = Bracket;

    #[inline(always)]
    fn call(self) -> Bracket {
        self.0.run(self.1, self.2)
    }
}

impl<T: Float> Search<'_, T> {
    /// Ranks the centres by a lower bound of the distance, and turns the best into an upper bound.
    #[inline(always)]
    fn run<S: Integers>(self, simd: S, exact: Option<&Panels<T>>) -> Bracket {
        let (terms, k, error) = (&self.probe.terms[..], self.probe.terms.len(), self.probe.error());
        let mut unseen =
            vec![
                [f32::splat(simd, 0.0); 2];
                if self.screen.gaps.is_empty() { 0 } else { k.next_multiple_of(GROUP) }
            ];
        let count = self.rows.map_or(self.screen.panels.rows(), <[u32]>::len);
        let (mut floors, mut done) = (vec![0.0; count.next_multiple_of(STRIP)], 0);
        let nearest = rank(
            simd,
            &self.screen.panels,
            self.rows,
            #[inline(always)]
            |panel, next, ranking| {
                let mut ahead = Prefetch::rows(&self.screen.panels, next, k);
                // After a full pass the caller reads some of the exact rows, scattered all over the block.
                // With few centres that would cost more traffic than the screen saves.
                let exact = exact.filter(|_| self.rows.is_none() && k * size_of::<T>() >= 128);
                let mut exact =
                    exact.map(|exact| Prefetch::rows(exact, next, k)).unwrap_or_default();
                if !unseen.is_empty() {
                    self.sum_unseen(cast_slice(&panel[2]), cast_slice_mut(&mut unseen));
                }
                let (steps, error) = (panel[0], f32::splat(simd, error));
                let errors = [f32::times(simd, steps[0], error), f32::times(simd, steps[1], error)];
                for_each_center::<f32, S>(
                    simd,
                    &panel[HEADER..],
                    &self.probe.words,
                    #[inline(always)]
                    |_, sum, cells, center| simd.add_products(sum, cells, center),
                    #[inline(always)]
                    |center, mut sums| {
                        ahead.advance();
                        exact.advance();
                        let Terms { length, step, code } = terms[center];
                        let (length, step) = (f32::splat(simd, length), f32::splat(simd, step));
                        for half in 0..2 {
                            let length = match unseen.get(center) {
                                Some(unseen) => f32::minus(simd, length, unseen[half]),
                                None => length,
                            };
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
                // Not in a loop, whose index would keep the ranking out of its registers.
                cast_slice_mut(&mut floors)[done] = [
                    self.bracket(simd, ranking, 0, errors[0], panel[1][0]),
                    self.bracket(simd, ranking, 1, errors[1], panel[1][1]),
                ];
                done += 1;
            },
        );
        floors.truncate(count);
        Bracket { nearest, floors }
    }

    /// Fills `unseen`, centres by lanes, with each centre's squares in the columns that each row lacks.
    #[inline(always)]
    fn sum_unseen(self, indices: &[f32], unseen: &mut [f32]) {
        let (Screen { gaps, gap_ends, .. }, width) = (self.screen, indices.len());
        let groups =
            self.probe.squares.as_deref().unwrap_or_default().chunks_exact(self.probe.columns);
        for (squares, unseen) in groups.zip(unseen.chunks_exact_mut(GROUP * width)) {
            for (lane, row) in (0..width).zip(indices.iter().map(|index| index.to_index())) {
                let mut sums = [0.0; GROUP];
                for &column in &gaps[gap_ends[row] as usize..gap_ends[row + 1] as usize] {
                    let squares = &squares[usize::from(column)];
                    for center in 0..GROUP {
                        sums[center] += squares[center];
                    }
                }
                for center in 0..GROUP {
                    unseen[center * width + lane] = sums[center];
                }
            }
        }
    }

    /// Adds the rows' squared `lengths`, and to `best` the whole width of its error. Returns it without.
    #[inline(always)]
    fn bracket<S: Simd>(
        self,
        simd: S,
        ranking: &mut Ranking<f32, S>,
        half: usize,
        errors: S::f32s,
        lengths: S::f32s,
    ) -> S::f32s {
        let slack = self.probe.slack();
        let (over, under) = (simd.splat_f32s(1.0 + slack), simd.splat_f32s(1.0 - slack));
        let floor = simd.mul_f32s(under, simd.mul_add_e_f32s(lengths, under, ranking.best[half]));
        let center_steps = ranking.label[half];
        // Four times the error of the product, and the rounding of the centre's squared length.
        let rounding = simd.mul_f32s(center_steps, simd.splat_f32s(2.0 * slack * Q * Q));
        let width = simd.mul_add_e_f32s(errors, simd.splat_f32s(4.0), rounding);
        let best = simd.mul_add_e_f32s(width, center_steps, ranking.best[half]);
        ranking.best[half] = simd.mul_f32s(over, simd.mul_add_e_f32s(lengths, over, best));
        ranking.second[half] =
            simd.mul_f32s(under, simd.mul_add_e_f32s(lengths, under, ranking.second[half]));
        floor
    }
}
