//! The rows of a fit, checked, centred and packed into blocks.

mod block;
mod distinct;
mod shared;
mod stream;

use std::{borrow::Cow, sync::Arc};

pub use block::{BLOCK, Block};
use ndarray::{Axis, s};
use rayon::prelude::*;
pub use stream::{RowReader, Stream, Streamed};

use crate::{
    Error, Float, Input, MAX_CLUSTERS, Result,
    engine::{Merge, Pass, RowSource},
    kernel::Panels,
    totals::Totals,
};

/// The rows in the sample that a fit of `k` clusters compares its starts on. A table of up to twice as
/// many is searched whole.
pub fn sample_size(k: usize) -> usize {
    (256 * k).max(16_384)
}

/// The rows of a fit: the one copy that it makes of its input, or else a [`Stream`].
///
/// Cells are stored less an [origin](Self::origin), so that `f32` keeps its digits far from zero.
/// Rows of weight 0 are left out, and weights are divided by a power of two near the largest.
pub struct Rows<T> {
    store: Store<T>,
    origin: Vec<f64>,
    /// If they come from a stream, and so have no input beside them: what weights were divided by.
    pub(crate) stream_unit: Option<f64>,
}

type Load<T> = Arc<dyn Fn(usize) -> Result<Block<T>> + Send + Sync>;

enum Store<T> {
    Memory(Vec<Block<T>>),
    /// `has_gaps` may be true though there are none.
    Streamed {
        count: usize,
        has_gaps: bool,
        load: Load<T>,
    },
}

impl<T: Float> std::fmt::Debug for Rows<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rows")
            .field("count", &self.count())
            .field("origin", &self.origin)
            .finish_non_exhaustive()
    }
}

impl<T: Float> Rows<T> {
    /// Packs `input` for a fit of `k` clusters, and checks that there can be that many.
    pub fn for_clusters(input: &Input<T>, k: usize) -> Result<Self> {
        Self::allowing(if k > MAX_CLUSTERS { None } else { Self::pack(input)? }, k)
    }

    fn allowing(rows: Option<Self>, k: usize) -> Result<Self> {
        if k > MAX_CLUSTERS {
            return Err(Error::TooManyClusters { k });
        }
        let rows = rows.ok_or(Error::ImpossibleK { k, distinct: 0 })?;
        // With k = 0 the count is only for the message.
        let distinct = rows.distinct(if k == 0 { MAX_CLUSTERS } else { k });
        if k == 0 || distinct < k {
            return Err(Error::ImpossibleK { k, distinct });
        }
        Ok(rows)
    }

    /// Packs `input`, or gives `None` if no row of any weight has a value.
    pub fn pack(input: &Input<T>) -> Result<Option<Self>> {
        input.check()?;
        let x = input.values;
        let weight_unit = input.weight_unit();
        let kept = input
            .weights
            .map(|_| Vec::from_iter(input.counted_rows()))
            .filter(|kept| kept.len() < x.nrows());
        let len = kept.as_ref().map_or(x.nrows(), Vec::len);
        let source_row = |row: usize| kept.as_ref().map_or(row, |kept| kept[row]);

        let typical = |column: usize| {
            let cell = |row: usize| x[[source_row(row), column]].widen();
            typical_value(spaced_rows(len).map(cell), (0..len).map(cell))
        };
        let origin: Vec<Option<f64>> = (0..x.ncols()).map(typical).collect();
        if origin.iter().all(Option::is_none) {
            return Ok(None);
        }
        let origin = (origin.into_iter().enumerate())
            .map(|(column, value)| value.ok_or(Error::EmptyColumn { column }))
            .collect::<Result<Vec<f64>>>()?;

        let pack = |first: usize| {
            let rows = first..len.min(first + BLOCK);
            let weight = |row| input.weight(source_row(row)) / weight_unit;
            let weights = input.weights.map(|_| rows.clone().map(weight).collect());
            match &kept {
                None => Block::pack(x.slice(s![rows, ..]), &origin, weights, first, source_row),
                Some(kept) => {
                    let values = x.select(Axis(0), &kept[rows]);
                    Block::pack(values.view(), &origin, weights, first, source_row)
                }
            }
        };
        // Collected in two steps so that the error is always that of the first bad row.
        let packed: Vec<_> = (0..len).into_par_iter().step_by(BLOCK).map(pack).collect();
        let blocks: Vec<Block<T>> = packed.into_iter().collect::<Result<_>>()?;
        check_spread::<T>(blocks.iter().map(|block| block.spread))?;
        Ok(Some(Self::in_memory(blocks, origin)))
    }

    fn in_memory(blocks: Vec<Block<T>>, origin: Vec<f64>) -> Self {
        Self { store: Store::Memory(blocks), origin, stream_unit: None }
    }

    /// Other rows in the same coordinates and weight unit, such as a sample. `cells` holds at least
    /// one row.
    pub fn with_rows(&self, cells: &[T], weights: &[f64]) -> Self {
        let columns = self.columns();
        let chunks = cells.par_chunks(BLOCK * columns).zip(weights.par_chunks(BLOCK));
        let blocks = chunks.enumerate().map(|(index, (cells, weights))| {
            Block::new(Panels::from_rows(cells, columns), Some(weights.to_vec()), index * BLOCK)
        });
        Self::in_memory(blocks.collect(), self.origin.clone())
    }

    /// A copy that has only these columns, at least one.
    pub fn select(&self, columns: &[usize]) -> Self {
        let (origin, columns) =
            (columns.iter().map(|&column| self.origin[column]).collect(), columns.to_vec());
        Self { origin, ..self.map_any(self.has_gaps(), move |block| block.select(&columns)) }
    }

    /// As [`map_blocks`](Self::map_blocks), but a stream changes each block as it is read.
    fn map_any(
        &self,
        has_gaps: bool,
        change: impl Fn(&Block<T>) -> Block<T> + Send + Sync + 'static,
    ) -> Self {
        let Store::Streamed { count, load, .. } = &self.store else {
            return self.map_blocks(change);
        };
        let (count, load) = (*count, load.clone());
        let load = Arc::new(move |index| Ok(change(&load(index)?)));
        Self {
            store: Store::Streamed { count, has_gaps, load },
            origin: self.origin.clone(),
            stream_unit: None,
        }
    }

    /// A copy with each block changed, but for its size. It needs the [`blocks`](Self::blocks).
    pub fn map_blocks(&self, change: impl Fn(&Block<T>) -> Block<T> + Sync + Send) -> Self {
        Self::in_memory(self.blocks().par_iter().map(change).collect(), self.origin.clone())
    }

    /// A copy with weight 0 on each incomplete row, and no gaps.
    pub fn complete(&self) -> Self {
        self.map_any(false, |block| {
            let weight = |row| if block.row(row).any(T::is_nan) { 0.0 } else { block.weight(row) };
            let cells = block.map(|_, _, cell| if cell.is_nan() { T::zero() } else { cell });
            Block::new(cells, Some((0..block.rows()).map(weight).collect()), block.first)
        })
    }

    /// The block that holds a row, and the row's index in it. It needs the [`blocks`](Self::blocks).
    pub fn locate(&self, row: usize) -> (&Block<T>, usize) {
        (&self.blocks()[row / BLOCK], row % BLOCK)
    }

    /// The blocks, in order. All but the last have [`BLOCK`] rows.
    ///
    /// # Panics
    ///
    /// If the rows are [streamed](Self::is_streamed). Search a sample of those instead.
    pub fn blocks(&self) -> &[Block<T>] {
        let Store::Memory(blocks) = &self.store else { panic!("a stream is only read in passes") };
        blocks
    }

    /// One block, wherever the rows are kept.
    pub fn block(&self, index: usize) -> Result<Cow<'_, Block<T>>> {
        match &self.store {
            Store::Memory(blocks) => Ok(Cow::Borrowed(&blocks[index])),
            Store::Streamed { load, .. } => load(index).map(Cow::Owned),
        }
    }

    /// Whether the rows are read again on every pass, so that nothing may be kept for each.
    pub fn is_streamed(&self) -> bool {
        matches!(self.store, Store::Streamed { .. })
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        match &self.store {
            Store::Memory(blocks) => blocks.last().map_or(0, |block| block.first + block.rows()),
            Store::Streamed { count, .. } => *count,
        }
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.count() * self.columns()
    }

    /// What was subtracted from each column.
    pub fn origin(&self) -> &[f64] {
        &self.origin
    }

    /// The weighted mean of each column's observed cells.
    pub fn mean(&self) -> Result<Vec<T>> {
        let mut mean = vec![T::zero(); self.columns()];
        self.sum(|block| Totals::of(block, 1, |_| Some(0)))?.move_centers(&mut mean);
        Ok(mean)
    }

    /// Checks centres given in the caller's coordinates, and moves them into those of the rows.
    pub fn localize(&self, centers: ndarray::ArrayView2<f64>, k: usize) -> Result<Vec<T>> {
        Error::check_shape("start centres", k, centers.nrows())?;
        Error::check_shape("columns in the start centres", self.columns(), centers.ncols())?;
        let local = centers.indexed_iter().map(|((center, column), &value)| {
            let local = value - self.origin[column];
            Error::check_setting(
                local.abs() <= block::largest_cell::<T>(self.columns()),
                "a start centre",
                format_args!("{value:e} (centre {center}, column {column}, counting from 0)"),
                "a finite number, small enough that distances do not overflow",
            )?;
            Ok(T::narrow(local))
        });
        local.collect()
    }
}

/// Refuses rows that are all so near the origin that their squares would underflow.
pub(crate) fn check_spread<T: Float>(of_blocks: impl Iterator<Item = f64>) -> Result<()> {
    let spread = of_blocks.fold(0.0, f64::max);
    if spread > 0.0 && spread < 16.0 * T::min_positive_value().widen().sqrt() {
        return Err(Error::Underflow { spread: 2.0 * spread });
    }
    Ok(())
}

/// A few evenly spaced rows of so many.
pub(crate) fn spaced_rows(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count / 64 + 1)
}

/// The median of a column's `spaced` cells, or the first of `all` if those are all missing.
///
/// Being one of the column's own values, it moves exactly with the column when a constant is added,
/// so the centred rows keep the same bits. Unlike the mean, it ignores a few distant rows.
pub(crate) fn typical_value(
    spaced: impl Iterator<Item = f64>,
    mut all: impl Iterator<Item = f64>,
) -> Option<f64> {
    let mut sample: Vec<f64> = spaced.filter(|cell| cell.is_finite()).collect();
    if sample.is_empty() {
        // An infinite cell is reported, with its place, when its block is packed.
        return all
            .find(|cell| !cell.is_nan())
            .map(|cell| if cell.is_finite() { cell } else { 0.0 });
    }
    let middle = sample.len() / 2;
    Some(*sample.select_nth_unstable_by(middle, f64::total_cmp).1)
}

impl<T: Float> RowSource<T> for Rows<T> {
    fn columns(&self) -> usize {
        self.origin.len()
    }

    fn has_gaps(&self) -> bool {
        match &self.store {
            Store::Memory(blocks) => blocks.iter().any(|block| block.has_gaps()),
            Store::Streamed { has_gaps, .. } => *has_gaps,
        }
    }

    fn run<P: Pass<T>>(&self, pass: &P, states: &mut Vec<P::State>) -> Result<P::Sum> {
        let blocks = self.count().div_ceil(BLOCK);
        states.resize_with(if self.is_streamed() { 0 } else { blocks }, Default::default);
        self.sum_tree(pass, 0..blocks, states)
    }
}

impl<T: Float> Rows<T> {
    /// Always splits in the middle, so the order of the additions depends on the blocks alone. Rayon's
    /// own `reduce` splits by which thread is idle.
    fn sum_tree<P: Pass<T>>(
        &self,
        pass: &P,
        blocks: std::ops::Range<usize>,
        states: &mut [P::State],
    ) -> Result<P::Sum> {
        if blocks.len() == 1 {
            let block = self.block(blocks.start)?;
            return Ok(match states {
                [state] => pass.run(&block, state),
                _ => pass.run(&block, &mut P::State::default()),
            });
        }
        let middle = blocks.start + blocks.len() / 2;
        let (left, right) = states.split_at_mut(states.len() / 2);
        let (sum, later) = rayon::join(
            || self.sum_tree(pass, blocks.start..middle, left),
            || self.sum_tree(pass, middle..blocks.end, right),
        );
        let mut sum = sum?;
        sum.merge(later?);
        Ok(sum)
    }
}
