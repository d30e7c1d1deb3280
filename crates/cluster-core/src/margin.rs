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
    kernel::{Line, Panels, STRIP, least, vectorize},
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
    /// The squared distances between centres, k by k. It is empty where it would be large, or where
    /// computing a distance is quicker than looking it up.
    between: Vec<T>,
}

impl<T: Float> Margins<T> {
    /// Prepares for these centres.
    pub fn new(centers: &[T], columns: usize) -> Self {
        let k = centers.len() / columns;
        let mut between = Vec::new();
        if k <= 16 || k <= 2048 && columns * size_of::<T>() > 32 {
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
        let k = tile.len();
        let own: Line<T> = std::array::from_fn(|lane| tile[labels[lane]][lane]);
        let computed = self.between.is_empty().then(|| self.distances_from(labels));
        vectorize(
            #[inline(always)]
            || {
                for (cluster, line) in tile.iter_mut().enumerate() {
                    let between = match &computed {
                        Some(computed) => &computed[cluster],
                        None => {
                            let table = &self.between[cluster * k..][..k];
                            &std::array::from_fn(|lane| table[labels[lane]])
                        }
                    };
                    for lane in 0..STRIP {
                        let margin = (line[lane] - own[lane]) / between[lane];
                        line[lane] = if between[lane] > T::zero() { margin } else { T::zero() };
                    }
                }
            },
        );
        for (lane, &label) in labels.iter().enumerate() {
            tile[label][lane] = T::infinity();
        }
        least(tile).1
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
