//! The inner loop: a panel of rows against a few centres at a time.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::{Line, STRIP, Strip, lanes::Pair};
use crate::Float;

/// Centres in a tile. Eight sums, two rows and a centre fit the sixteen registers of AVX2.
const TILE: usize = 4;

/// Gives `visit` the squared distances from a panel's rows to each centre, in order.
#[inline(always)]
pub(super) fn for_each_center<T: Float, S: Simd, const GAPS: bool>(
    simd: S,
    panel: &[Pair<T, S>],
    centers: &[T],
    mut visit: impl FnMut(usize, Pair<T, S>),
) {
    let columns = panel.len();
    let (mut rest, mut index) = (centers, 0);
    macro_rules! take {
        ($count:expr) => {{
            for distances in tile::<T, S, GAPS, { $count }>(simd, panel, rest) {
                visit(index, distances);
                index += 1;
            }
            rest = &rest[$count * columns..];
        }};
    }
    while rest.len() >= TILE * columns {
        take!(TILE);
    }
    while !rest.is_empty() {
        match rest.len() / columns {
            3 => take!(3),
            2 => take!(2),
            _ => take!(1),
        }
    }
}

#[inline(always)]
fn tile<T: Float, S: Simd, const GAPS: bool, const COUNT: usize>(
    simd: S,
    panel: &[Pair<T, S>],
    centers: &[T],
) -> [Pair<T, S>; COUNT] {
    let columns = panel.len();
    let mut rows = [&centers[..columns]; COUNT];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &centers[index * columns..][..columns];
    }
    let mut sums = [[T::splat(simd, T::zero()); 2]; COUNT];
    for (column, cells) in panel.iter().enumerate() {
        for (sums, center) in sums.iter_mut().zip(rows) {
            let center = T::splat(simd, center[column]);
            for half in 0..2 {
                let mut difference = T::minus(simd, cells[half], center);
                if GAPS {
                    difference = T::if_present(simd, cells[half], difference);
                }
                sums[half] = T::add_product(simd, sums[half], difference, difference);
            }
        }
    }
    sums
}

impl<T: Float> Strip<'_, T> {
    /// Fills `tile` with the squared distances from these rows to `centers`, a line per centre.
    pub fn distances(self, centers: &[T], tile: &mut [Line<T>]) {
        debug_assert_eq!(centers.len(), tile.len() * self.panels.columns);
        if self.panels.has_gaps {
            self.panels.arch.dispatch(Distances::<T, true> { strip: self, centers, tile });
        } else {
            self.panels.arch.dispatch(Distances::<T, false> { strip: self, centers, tile });
        }
    }
}

struct Distances<'a, T, const GAPS: bool> {
    strip: Strip<'a, T>,
    centers: &'a [T],
    tile: &'a mut [Line<T>],
}

impl<T: Float, const GAPS: bool> WithSimd for Distances<'_, T, GAPS> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let cells: &[Pair<T, S>] = cast_slice(self.strip.cells);
        let tile: &mut [Pair<T, S>] = cast_slice_mut(self.tile.as_flattened_mut());
        let panels = STRIP * size_of::<T>() / size_of::<Pair<T, S>>();
        for (index, panel) in cells.chunks_exact(self.strip.panels.columns).enumerate() {
            for_each_center::<T, S, GAPS>(
                simd,
                panel,
                self.centers,
                #[inline(always)]
                |center, distances| tile[center * panels + index] = distances,
            );
        }
    }
}
