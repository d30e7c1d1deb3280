//! The inner loop: a panel of rows against a few centres at a time.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::{Line, STRIP, Strip, lanes::Pair, prefetch::Prefetch};
use crate::Float;

/// Centres in a tile. Eight sums, two rows and a centre fit the sixteen registers of AVX2.
const TILE: usize = 4;

/// What one column adds to the sum for a row and a centre.
pub(super) trait Term<T: Float>: Copy {
    fn add<S: Simd>(
        self,
        simd: S,
        column: usize,
        sum: T::Vector<S>,
        cells: T::Vector<S>,
        center: T::Vector<S>,
    ) -> T::Vector<S>;
}

/// The squared difference; with `GAPS`, nothing for a missing cell.
#[derive(Clone, Copy)]
pub(super) struct Squares<const GAPS: bool>;

impl<T: Float, const GAPS: bool> Term<T> for Squares<GAPS> {
    #[inline(always)]
    fn add<S: Simd>(
        self,
        simd: S,
        _: usize,
        sum: T::Vector<S>,
        cells: T::Vector<S>,
        center: T::Vector<S>,
    ) -> T::Vector<S> {
        let difference = T::minus(simd, cells, center);
        let difference = if GAPS { T::if_present(simd, cells, difference) } else { difference };
        T::add_product(simd, sum, difference, difference)
    }
}

/// For a column that both rows have: the squared difference, or with `COUNT` one.
#[derive(Clone, Copy)]
struct Shared<const COUNT: bool>;

impl<T: Float, const COUNT: bool> Term<T> for Shared<COUNT> {
    #[inline(always)]
    fn add<S: Simd>(
        self,
        simd: S,
        _: usize,
        sum: T::Vector<S>,
        cells: T::Vector<S>,
        other: T::Vector<S>,
    ) -> T::Vector<S> {
        let difference = T::minus(simd, cells, other);
        if COUNT {
            return T::plus(simd, sum, T::if_present(simd, difference, T::splat(simd, T::one())));
        }
        let difference = T::if_present(simd, difference, difference);
        T::add_product(simd, sum, difference, difference)
    }
}

/// Which columns hold the codes of levels, and what a mismatch in one adds to a squared distance.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Categories {
    /// The first such column; all later ones are too.
    pub first: usize,
    /// The cost of a mismatch.
    pub gamma: f64,
}

impl<T: Float> Term<T> for Categories {
    #[inline(always)]
    fn add<S: Simd>(
        self,
        simd: S,
        column: usize,
        sum: T::Vector<S>,
        cells: T::Vector<S>,
        other: T::Vector<S>,
    ) -> T::Vector<S> {
        if column < self.first {
            return Term::<T>::add(Shared::<false>, simd, column, sum, cells, other);
        }
        // Two codes that differ do so by at least 1.
        let square =
            Term::<T>::add(Shared::<false>, simd, column, T::splat(simd, T::zero()), cells, other);
        let differs = T::smaller(simd, square, T::splat(simd, T::one()));
        T::add_product(simd, sum, differs, T::splat(simd, T::narrow(self.gamma)))
    }
}

/// Gives `visit` the sums of a panel's rows against each centre, in order. `add` is a [`Term`].
#[inline(always)]
pub(super) fn for_each_center<T: Float, S: Simd>(
    simd: S,
    panel: &[Pair<T, S>],
    centers: &[T],
    add: impl Fn(usize, T::Vector<S>, T::Vector<S>, T::Vector<S>) -> T::Vector<S> + Copy,
    mut visit: impl FnMut(usize, Pair<T, S>),
) {
    let columns = panel.len();
    match columns {
        1 => return narrow::<T, S, 1>(simd, panel, centers, add, visit),
        2 => return narrow::<T, S, 2>(simd, panel, centers, add, visit),
        3 => return narrow::<T, S, 3>(simd, panel, centers, add, visit),
        _ => {}
    }
    let (mut rest, mut index) = (centers, 0);
    macro_rules! take {
        ($count:expr) => {{
            let sums = tile::<T, S, { $count }>(simd, panel, rest, add);
            for offset in 0..$count {
                visit(index + offset, sums[offset]);
            }
            index += $count;
            rest = &rest[$count * columns..];
        }};
    }
    while rest.len() >= TILE * columns {
        take!(TILE);
    }
    while rest.len() >= columns {
        if rest.len() >= 3 * columns {
            take!(3);
        } else if rest.len() >= 2 * columns {
            take!(2);
        } else {
            take!(1);
        }
    }
}

/// With so few columns the whole panel stays in registers, and setting up a tile would cost more than its sums.
#[inline(always)]
fn narrow<T: Float, S: Simd, const COLUMNS: usize>(
    simd: S,
    panel: &[Pair<T, S>],
    centers: &[T],
    add: impl Fn(usize, T::Vector<S>, T::Vector<S>, T::Vector<S>) -> T::Vector<S> + Copy,
    mut visit: impl FnMut(usize, Pair<T, S>),
) {
    let panel = panel.as_chunks::<COLUMNS>().0[0];
    for (index, center) in centers.as_chunks::<COLUMNS>().0.iter().enumerate() {
        visit(index, tile::<T, S, 1>(simd, &panel, center, add)[0]);
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "plain indices keep every sum in a register")]
fn tile<T: Float, S: Simd, const COUNT: usize>(
    simd: S,
    panel: &[Pair<T, S>],
    centers: &[T],
    add: impl Fn(usize, T::Vector<S>, T::Vector<S>, T::Vector<S>) -> T::Vector<S> + Copy,
) -> [Pair<T, S>; COUNT] {
    let columns = panel.len();
    let mut rows = [&centers[..columns]; COUNT];
    for index in 0..COUNT {
        rows[index] = &centers[index * columns..][..columns];
    }
    let mut sums = [[T::splat(simd, T::zero()); 2]; COUNT];
    for column in 0..columns {
        for index in 0..COUNT {
            let center = T::splat(simd, rows[index][column]);
            for half in 0..2 {
                sums[index][half] = add(column, sums[index][half], panel[column][half], center);
            }
        }
    }
    sums
}

impl<T: Float> Strip<'_, T> {
    /// The squared length of each row.
    pub fn squared_lengths(self) -> Line<T> {
        let mut line = [[T::zero(); STRIP]];
        self.distances(&vec![T::zero(); self.panels.columns], &mut line);
        line[0]
    }

    /// Fills `tile` with the squared distances from these rows to `centers`, a line per centre.
    pub fn distances(self, centers: &[T], tile: &mut [Line<T>]) {
        match self.panels.has_gaps {
            true => self.fill(Squares::<true>, centers, tile),
            false => self.fill(Squares::<false>, centers, tile),
        }
    }

    /// As [`distances`](Self::distances), but to rows that may have gaps too: the sum covers the
    /// columns that both have. Some of those may be `categories`.
    pub(crate) fn shared_distances(
        self,
        others: &[T],
        categories: Option<Categories>,
        tile: &mut [Line<T>],
    ) {
        match categories {
            Some(categories) => self.fill(categories, others, tile),
            None => self.fill(Shared::<false>, others, tile),
        }
    }

    /// Fills `tile` with the number of columns that these rows share with each of `others`.
    pub(crate) fn shared_columns(self, others: &[T], tile: &mut [Line<T>]) {
        self.fill(Shared::<true>, others, tile);
    }

    fn fill<F: Term<T>>(self, term: F, centers: &[T], tile: &mut [Line<T>]) {
        debug_assert_eq!(centers.len(), tile.len() * self.panels.columns);
        self.panels.arch.dispatch(Fill::<T, F> { strip: self, centers, tile, term });
    }
}

struct Fill<'a, T, F> {
    strip: Strip<'a, T>,
    centers: &'a [T],
    tile: &'a mut [Line<T>],
    term: F,
}

impl<T: Float, F: Term<T>> WithSimd for Fill<'_, T, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let cells: &[Pair<T, S>] = cast_slice(self.strip.cells);
        let k = self.tile.len().max(1);
        let tile: &mut [Pair<T, S>] = cast_slice_mut(self.tile.as_flattened_mut());
        let panels = STRIP * size_of::<T>() / size_of::<Pair<T, S>>();
        for (index, panel) in cells.chunks_exact(self.strip.panels.columns).enumerate() {
            let next = self.strip.first + (index + 1) * STRIP / panels;
            let next = (next < self.strip.panels.rows()).then_some((next, next));
            let mut ahead = Prefetch::rows(self.strip.panels, next, k);
            for_each_center::<T, S>(
                simd,
                panel,
                self.centers,
                #[inline(always)]
                |column, sum, cells, center| self.term.add(simd, column, sum, cells, center),
                #[inline(always)]
                |center, sums| {
                    ahead.advance();
                    tile[center * panels + index] = sums;
                },
            );
        }
    }
}
