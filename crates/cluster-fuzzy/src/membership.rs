//! From distances to memberships, for a strip of rows at a time.
//!
//! With `r = D_least / D`, a membership is `u = rᵖ / Σ rᵖ`, where `p = 1 / (m − 1)`. As `r` is at
//! most 1, no power overflows however near `m` is to 1. A row that lies on one or more centres has
//! `r = 1` for those and 0 for the rest, so it is shared among them.

use cluster_core::{
    Float,
    kernel::{Line, STRIP, least, raise, vectorize},
};

/// The powers that a fuzzifier calls for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Softener<T> {
    power: f64,
    precision: std::marker::PhantomData<T>,
    /// If `power` is `2ⁿ`, as for every automatic choice, `n`: squares and square roots are quicker.
    doublings: Option<u32>,
}

impl<T: Float> Softener<T> {
    pub(crate) fn new(m: f64) -> Self {
        let power = 1.0 / (m - 1.0);
        Self {
            power,
            precision: std::marker::PhantomData,
            doublings: (0..8).find(|&n| power == f64::from(1 << n)),
        }
    }

    /// Replaces squared distances by memberships.
    pub(crate) fn memberships(self, tile: &mut [Line<T>]) {
        let least = least(tile).1;
        vectorize(
            #[inline(always)]
            || {
                let sums = self.raise::<false>(tile, &least);
                scale(tile, &sums.map(T::recip));
            },
        );
    }

    /// Replaces squared distances by `w uᵐ`, and returns each row's share `Σ w uᵐ D` of the objective.
    pub(crate) fn weights(self, tile: &mut [Line<T>], row_weights: &Line<T>) -> Line<T> {
        let mut objective = least(tile).1;
        vectorize(
            #[inline(always)]
            || {
                // With S = Σ rᵖ: uᵐ = r rᵖ / Sᵐ, and Σ uᵐ D = D_least / Sᵐ⁻¹.
                let sums = self.raise::<true>(tile, &objective);
                let mut factors = self.roots(sums);
                for lane in 0..STRIP {
                    factors[lane] = row_weights[lane] / (factors[lane] * sums[lane]);
                    objective[lane] = objective[lane] * factors[lane] * sums[lane];
                }
                scale(tile, &factors);
            },
        );
        objective
    }

    /// Each row's top membership and its share `Σ uᵐ D` of the objective, from squared distances.
    pub(crate) fn summarize(self, tile: &[Line<T>]) -> (Line<T>, Line<T>) {
        let (mut scratch, least) = (tile.to_vec(), least(tile).1);
        let (sums, roots) = vectorize(
            #[inline(always)]
            || {
                let sums = self.raise::<false>(&mut scratch, &least);
                (sums, self.roots(sums))
            },
        );
        (sums.map(T::recip), std::array::from_fn(|lane| least[lane] / roots[lane]))
    }

    /// `Sᵐ⁻¹` for each of `sums`.
    #[inline(always)]
    fn roots(self, mut sums: Line<T>) -> Line<T> {
        match self.doublings {
            Some(n) => (0..n).for_each(|_| sums.iter_mut().for_each(|sum| *sum = sum.sqrt())),
            None => raise(&mut sums, self.power.recip()),
        }
        sums
    }

    /// Replaces each distance by `rᵖ`, or with `ONCE_MORE` by `r rᵖ`. Returns `Σ rᵖ`.
    #[inline(always)]
    fn raise<const ONCE_MORE: bool>(self, tile: &mut [Line<T>], least: &Line<T>) -> Line<T> {
        let mut sums = [T::zero(); STRIP];
        for line in tile {
            for lane in 0..STRIP {
                let ratio = least[lane] / line[lane];
                line[lane] = if line[lane] > least[lane] { ratio } else { T::one() };
            }
            let mut powers = *line;
            match self.doublings {
                Some(n) => {
                    for _ in 0..n {
                        for power in &mut powers {
                            *power = *power * *power;
                        }
                    }
                }
                None => raise(&mut powers, self.power),
            }
            for lane in 0..STRIP {
                sums[lane] += powers[lane];
                line[lane] = if ONCE_MORE { line[lane] * powers[lane] } else { powers[lane] };
            }
        }
        sums
    }
}

#[inline(always)]
fn scale<T: Float>(tile: &mut [Line<T>], factors: &Line<T>) {
    for line in tile {
        for lane in 0..STRIP {
            line[lane] *= factors[lane];
        }
    }
}

/// Copies the first rows of a tile into `rows`, which has one cell per line for each.
pub(crate) fn write_rows<T: Float>(tile: &[Line<T>], rows: &mut [f64]) {
    for (lane, row) in (0..STRIP).zip(rows.chunks_exact_mut(tile.len())) {
        row.iter_mut().zip(tile).for_each(|(cell, line)| *cell = line[lane].widen());
    }
}
