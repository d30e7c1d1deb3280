//! The memory layout that the kernels read.

use std::marker::PhantomData;

use pulp::{Arch, Simd, WithSimd};

use super::{STRIP, lanes::Pair, transpose, vectorize};
use crate::Float;

pub(super) const CACHE_LINE: usize = 64;

/// A matrix cut into panels of rows, two vectors wide, each stored column after column.
///
/// The rows are padded with zeros to whole [`Strip`]s. A matrix has at least one column.
#[derive(Debug, Clone)]
pub struct Panels<T> {
    pub(super) arch: Arch,
    /// Rows in a panel; a power of two.
    pub(super) width: usize,
    pub(super) columns: usize,
    pub(super) has_gaps: bool,
    rows: usize,
    buffer: Vec<T>,
    /// Where the cells start in `buffer`: on a cache line, so that no load straddles two.
    start: usize,
}

/// [`STRIP`] consecutive rows of a [`Panels`].
#[derive(Debug, Clone, Copy)]
pub struct Strip<'a, T> {
    pub(super) panels: &'a Panels<T>,
    pub(super) cells: &'a [T],
    /// The index of its first row.
    pub first: usize,
    /// Its rows that are not padding.
    pub len: usize,
}

impl<T: Float> Panels<T> {
    /// Room for the cells, which must then be [pushed](Self::push) or [padded](Self::pad).
    pub(super) fn unfilled(arch: Arch, rows: usize, columns: usize) -> Self {
        let slack = CACHE_LINE / size_of::<T>();
        let mut buffer: Vec<T> = Vec::with_capacity(rows.next_multiple_of(STRIP) * columns + slack);
        let start = buffer.as_ptr().align_offset(CACHE_LINE).min(slack);
        buffer.resize(start, T::zero());
        let width = arch.dispatch(PanelWidth::<T>(PhantomData));
        Self { arch, width, columns, has_gaps: false, rows, buffer, start }
    }

    pub(super) fn push(&mut self, cells: &[T]) {
        self.buffer.extend_from_slice(cells);
    }

    /// Fills the rest of the room with zeros.
    pub(super) fn pad(&mut self) {
        self.buffer
            .resize(self.start + self.rows.next_multiple_of(STRIP) * self.columns, T::zero());
    }

    pub(super) fn zeros(arch: Arch, rows: usize, columns: usize) -> Self {
        let mut panels = Self::unfilled(arch, rows, columns);
        panels.pad();
        panels
    }

    /// A copy that has only these columns.
    pub fn select(&self, columns: &[usize]) -> Self {
        let (mut subset, width) = (Self::unfilled(self.arch, self.rows, columns.len()), self.width);
        for panel in self.cells().chunks_exact(width * self.columns) {
            columns.iter().for_each(|&column| subset.push(&panel[column * width..][..width]));
        }
        if self.has_gaps {
            subset.find_gaps();
        }
        subset
    }

    /// A copy in which each cell is `value(row, column, cell)`.
    pub fn map(&self, value: impl Fn(usize, usize, T) -> T) -> Self {
        self.map_cells(self.cells(), self.rows, value)
    }

    fn map_cells(&self, cells: &[T], rows: usize, value: impl Fn(usize, usize, T) -> T) -> Self {
        let mut mapped = Self::zeros(self.arch, rows, self.columns);
        let (width, size) = (self.width, self.width * self.columns);
        let panels = mapped.cells_mut().chunks_exact_mut(size).zip(cells.chunks_exact(size));
        for (first, (targets, cells)) in (0..rows).step_by(width).zip(panels) {
            for (column, (targets, cells)) in
                targets.chunks_exact_mut(width).zip(cells.chunks_exact(width)).enumerate()
            {
                for (row, (target, &cell)) in (first..rows).zip(targets.iter_mut().zip(cells)) {
                    *target = value(row, column, cell);
                }
            }
        }
        mapped.find_gaps();
        mapped
    }

    fn find_gaps(&mut self) {
        let cells = self.cells();
        self.has_gaps = vectorize(
            #[inline(always)]
            || cells.iter().fold(false, |found, cell| found | cell.is_nan()),
        );
    }

    /// The number of rows, without padding.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether any cell is missing.
    #[inline]
    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    /// The cells of one row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = T> + Clone {
        let lane = row & (self.width - 1);
        let panel = &self.buffer[self.start + (row - lane) * self.columns..];
        panel[..self.width * self.columns].chunks_exact(self.width).map(move |cells| cells[lane])
    }

    /// Gives `visit` the position in `rows` and the cells of each listed row. It is
    /// [vectorised](vectorize), so it should be `#[inline(always)]`.
    #[inline(always)]
    pub fn for_each_row(&self, rows: &[u32], mut visit: impl FnMut(usize, &[T])) {
        // Several rows are copied first: a vector cannot be loaded straight after scalar stores.
        let (width, columns) = (self.width, self.columns);
        let mut copies = vec![T::zero(); width.min(rows.len()) * columns];
        vectorize(
            #[inline(always)]
            || {
                for (batch, rows) in rows.chunks(width).enumerate() {
                    let first = rows[0] as usize;
                    if first.is_multiple_of(width)
                        && rows.iter().copied().eq((rows[0]..).take(width))
                    {
                        let panel = &self.cells()[first * columns..];
                        transpose(
                            #[inline(always)]
                            |column| &panel[column * width..],
                            (columns, width),
                            &mut copies,
                            columns,
                        );
                    } else {
                        for (copy, &row) in copies.chunks_exact_mut(columns).zip(rows) {
                            copy.iter_mut()
                                .zip(self.row(row as usize))
                                .for_each(|(copy, cell)| *copy = cell);
                        }
                    }
                    for index in 0..rows.len() {
                        visit(batch * width + index, &copies[index * columns..][..columns]);
                    }
                }
            },
        );
    }

    /// The strip that starts at row `index * STRIP`.
    #[inline]
    pub fn strip(&self, index: usize) -> Strip<'_, T> {
        let first = index * STRIP;
        let cells = &self.cells()[first * self.columns..][..STRIP * self.columns];
        Strip { panels: self, cells, first, len: STRIP.min(self.rows - first) }
    }

    /// All strips, in order.
    #[inline]
    pub fn strips(&self) -> impl ExactSizeIterator<Item = Strip<'_, T>> {
        (0..self.rows.div_ceil(STRIP)).map(|index| self.strip(index))
    }

    #[inline]
    pub(super) fn cells(&self) -> &[T] {
        &self.buffer[self.start..][..self.rows.next_multiple_of(STRIP) * self.columns]
    }

    #[inline]
    pub(super) fn cells_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..][..self.rows.next_multiple_of(STRIP) * self.columns]
    }
}

impl<T: Float> Strip<'_, T> {
    /// These rows alone, with each cell replaced by `value(lane, column, cell)`.
    pub fn map(self, value: impl Fn(usize, usize, T) -> T) -> Panels<T> {
        self.panels.map_cells(self.cells, self.len, value)
    }
}

/// The position of a row's first cell. Its later cells follow at steps of `width`.
#[inline(always)]
pub(super) fn row_start(row: usize, width: usize, columns: usize) -> usize {
    let lane = row & (width - 1);
    (row - lane) * columns + lane
}

struct PanelWidth<T>(PhantomData<T>);

impl<T: Float> WithSimd for PanelWidth<T> {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        size_of::<Pair<T, S>>() / size_of::<T>()
    }
}
