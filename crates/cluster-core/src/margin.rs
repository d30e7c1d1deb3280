//! How far a row is from the border of its cluster.
//!
//! The margin of a row in cluster `a` against cluster `b` is `(D_b − D_a) / D(v_a, v_b)`, where `D`
//! is a squared distance and `v` a centre. It is 0 on the border between the two, and 1 level with
//! `v_a`, in any number of dimensions. The row's margin is the least over all `b`.
//!
//! The numerator covers the row's observed columns and the denominator all columns, so a row that
//! lacks the deciding column has a small margin. Coinciding centres give 0.

use crate::{
    Float,
    kernel::{Line, Panels, STRIP, lesser, transpose, vectorize},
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
    /// The squared distances between centres, k by k. It is empty where it would be large.
    between: Vec<T>,
}

impl<T: Float> Margins<T> {
    /// Prepares for these centres.
    pub fn new(centers: &[T], columns: usize) -> Self {
        let k = centers.len() / columns;
        let mut between = Vec::new();
        if k <= 2048 {
            let mut tile = vec![[T::zero(); STRIP]; k];
            for strip in Panels::from_rows(centers, columns).strips() {
                strip.distances(centers, &mut tile);
                between.extend(
                    (0..strip.len).flat_map(|lane| tile.iter().map(move |line| line[lane])),
                );
            }
        }
        Self { centers: centers.to_vec(), columns, between }
    }

    /// Replaces the squared distances in `tile` by each row's margin against each cluster, infinite
    /// against its own, and returns the least of them.
    pub fn measure(&self, labels: &Line<usize>, tile: &mut [Line<T>]) -> Line<T> {
        /// The clusters whose distances from each row's centre are looked up at once.
        const BATCH: usize = 32;
        let k = tile.len();
        let mut own = [T::zero(); STRIP];
        for (lane, &label) in labels.iter().enumerate() {
            own[lane] = std::mem::replace(&mut tile[label][lane], T::infinity());
        }
        let computed = self.between.is_empty().then(|| self.distances_from(labels));
        vectorize(
            #[inline(always)]
            || {
                let (mut looked_up, mut least) =
                    ([[T::zero(); STRIP]; BATCH], [T::infinity(); STRIP]);
                for (first, lines) in (0..k).step_by(BATCH).zip(tile.chunks_mut(BATCH)) {
                    let between = match &computed {
                        Some(computed) => &computed[first..],
                        None => {
                            transpose(
                                #[inline(always)]
                                |lane| &self.between[labels[lane] * k + first..],
                                (STRIP, lines.len()),
                                looked_up.as_flattened_mut(),
                                STRIP,
                            );
                            &looked_up[..]
                        }
                    };
                    for (line, between) in lines.iter_mut().zip(between) {
                        for lane in 0..STRIP {
                            let margin = (line[lane] - own[lane]) / between[lane];
                            let is_apart =
                                (between[lane] > T::zero()) | (line[lane] == T::infinity());
                            line[lane] = if is_apart { margin } else { T::zero() };
                            least[lane] = lesser(least[lane], line[lane]);
                        }
                    }
                }
                least
            },
        )
    }

    /// The squared distances from each row's own centre to every centre.
    fn distances_from(&self, labels: &Line<usize>) -> Vec<Line<T>> {
        let center = |&label: &usize| &self.centers[label * self.columns..][..self.columns];
        let own: Vec<T> = labels.iter().flat_map(center).copied().collect();
        let mut tile = vec![[T::zero(); STRIP]; self.centers.len() / self.columns];
        Panels::from_rows(&own, self.columns).strip(0).distances(&self.centers, &mut tile);
        tile
    }
}
