//! How far a row is from the border of its cluster.
//!
//! The margin of a row in cluster `a` against cluster `b` is `(D_b − D_a) / D(v_a, v_b)`, where `D`
//! is a squared distance and `v` a centre. It is 0 on the border between the two, and 1 level with
//! `v_a`, in any number of dimensions. The row's margin is the least over all `b`.
//!
//! The numerator covers the row's observed columns and the denominator all columns, so a row that
//! lacks the deciding column has a small margin. Coinciding centres give 0.

use rayon::prelude::*;

use crate::{
    Float,
    kernel::{Line, Panels, STRIP, lesser, mask_of, set_bits, transpose, vectorize},
};

/// A row is in the boundary of every cluster against which its margin is below this.
pub const CORE_MARGIN: f64 = 0.2;

/// The confidence of a hard label that `votes` of an ensemble, from 0 to 1, agree on.
#[inline]
pub fn confidence(votes: f64, margin: f64) -> f64 {
    if votes > 0.0 { (votes * (1.0 + margin) / 2.0).clamp(0.0, 1.0) } else { 0.0 }
}

/// Turns distances to centres into margins.
#[derive(Debug)]
pub struct Margins<T> {
    centers: Vec<T>,
    columns: usize,
    /// The [`divisor`] for each two centres, k by k. It is empty where it would be large.
    between: Vec<T>,
}

/// The clusters that one word of bits stands for.
const BATCH: usize = u32::BITS as usize;

/// A squared distance between centres, made so that dividing by it needs no special case: the margin
/// against a coinciding centre is 0, and that against a row's own is NaN, which no comparison picks.
fn divisor<T: Float>(distance: T, is_own: bool) -> T {
    match is_own {
        true => T::nan(),
        false if distance > T::zero() => distance,
        false => T::infinity(),
    }
}

impl<T: Float> Margins<T> {
    /// Prepares for these centres.
    pub fn new(centers: &[T], columns: usize) -> Self {
        let k = centers.len() / columns;
        let mut between = vec![T::zero(); if k <= 2048 { k * k } else { 0 }];
        let of_strip = |(index, between): (usize, &mut [T])| {
            let own = Vec::from_iter(index * STRIP..k.min((index + 1) * STRIP));
            let tile = divisors(centers, columns, &own);
            vectorize(
                #[inline(always)]
                || transpose(|center| &tile[center], (k, own.len()), between, k),
            );
        };
        between.par_chunks_mut(STRIP * k).enumerate().for_each(of_strip);
        Self { centers: centers.to_vec(), columns, between }
    }

    /// Room to measure one strip after another.
    pub fn gauge(&self) -> Gauge<'_, T> {
        let k = self.centers.len() / self.columns;
        Gauge {
            margins: self,
            looked_up: vec![[T::zero(); STRIP]; k.min(BATCH)],
            near: vec![[0; STRIP]; k.div_ceil(BATCH)],
        }
    }
}

/// The [`divisor`] from each of up to a strip of `own` centres to every centre.
fn divisors<T: Float>(centers: &[T], columns: usize, own: &[usize]) -> Vec<Line<T>> {
    let center = |&index: &usize| &centers[index * columns..][..columns];
    let rows: Vec<T> = own.iter().flat_map(center).copied().collect();
    let mut tile = vec![[T::zero(); STRIP]; centers.len() / columns];
    Panels::from_rows(&rows, columns).strip(0).distances(centers, &mut tile);
    for (index, line) in tile.iter_mut().enumerate() {
        line.iter_mut().zip(own).for_each(|(cell, &own)| *cell = divisor(*cell, own == index));
    }
    tile
}

/// Measures the margins of a strip, and remembers whose boundaries its rows are in.
#[derive(Debug)]
pub struct Gauge<'a, T> {
    margins: &'a Margins<T>,
    looked_up: Vec<Line<T>>,
    /// For each [`BATCH`] of clusters and each row: a bit for every margin under [`CORE_MARGIN`].
    near: Vec<Line<u32>>,
}

impl<T: Float> Gauge<'_, T> {
    /// Each row's margin, from its label and the squared distances in `tile`.
    pub fn measure(&mut self, labels: &Line<usize>, tile: &[Line<T>]) -> Line<T> {
        let Margins { centers, columns, between } = self.margins;
        let (k, threshold) = (tile.len(), T::narrow(CORE_MARGIN));
        let own: Line<T> = std::array::from_fn(|lane| tile[labels[lane]][lane]);
        let computed = between.is_empty().then(|| divisors(centers, *columns, labels));
        vectorize(
            #[inline(always)]
            || {
                let mut least = [T::infinity(); STRIP];
                for (batch, lines) in tile.chunks(BATCH).enumerate() {
                    let divisors = match &computed {
                        Some(computed) => &computed[batch * BATCH..],
                        None => {
                            transpose(
                                #[inline(always)]
                                |lane| &between[labels[lane] * k + batch * BATCH..],
                                (STRIP, lines.len()),
                                self.looked_up.as_flattened_mut(),
                                STRIP,
                            );
                            &self.looked_up[..]
                        }
                    };
                    let mut near = [0; STRIP];
                    for (bit, (line, divisors)) in lines.iter().zip(divisors).enumerate() {
                        for lane in 0..STRIP {
                            let margin = (line[lane] - own[lane]) / divisors[lane];
                            least[lane] = lesser(least[lane], margin);
                            near[lane] |= if margin < threshold { 1 << bit } else { 0 };
                        }
                    }
                    self.near[batch] = near;
                }
                least
            },
        )
    }

    /// The other clusters whose boundary holds one row of the strip that was measured last.
    #[inline]
    pub fn near(&self, lane: usize) -> impl Iterator<Item = usize> {
        let words = self.near.iter().map(move |words| words[lane]).enumerate();
        words.flat_map(|(batch, word)| set_bits(word.into()).map(move |bit| batch * BATCH + bit))
    }

    /// Gives `visit` every such pair of a lane and a cluster, lane by lane among the first `rows`.
    #[inline(always)]
    pub(crate) fn for_each_near(&self, rows: usize, mut visit: impl FnMut(usize, usize)) {
        // The rows as bits, for a branch on each would be slow.
        let mut flags = [0; STRIP];
        for words in &self.near {
            for lane in 0..STRIP {
                flags[lane] |= u8::from(words[lane] != 0);
            }
        }
        for lane in set_bits(mask_of(&flags) & u64::MAX >> (STRIP - rows)) {
            for (batch, words) in self.near.iter().enumerate() {
                for bit in set_bits(words[lane].into()) {
                    visit(lane, batch * BATCH + bit);
                }
            }
        }
    }
}
