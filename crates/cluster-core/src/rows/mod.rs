//! The rows of a fit, checked, centred and packed into blocks.

mod block;
mod distinct;

pub use block::{BLOCK, Block};
use ndarray::{ArrayView1, Axis, s};
use rayon::prelude::*;

use crate::{
    Error, Float, Input, MAX_CLUSTERS, Result,
    engine::{Merge, Pass, RowSource},
    kernel::Panels,
    totals::Totals,
};

/// Rows in memory: the one copy that a fit makes of its input.
///
/// Cells are stored less an [origin](Self::origin), so that `f32` keeps its digits far from zero.
/// Rows of weight 0 are left out, and weights are divided by a power of two near the largest.
#[derive(Debug)]
pub struct Rows<T> {
    blocks: Vec<Block<T>>,
    origin: Vec<f64>,
}

impl<T: Float> Rows<T> {
    /// Packs `input` for a fit of `k` clusters, and checks that there can be that many.
    pub fn for_clusters(input: &Input<T>, k: usize) -> Result<Self> {
        if k > MAX_CLUSTERS {
            return Err(Error::TooManyClusters { k });
        }
        let rows = Self::pack(input)?.ok_or(Error::ImpossibleK { k, distinct: 0 })?;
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

        let typical = |column| typical_value(x.column(column), len, source_row);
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
        let (blocks, spreads): (Vec<_>, Vec<f64>) = packed.into_iter().collect::<Result<_>>()?;
        let spread = spreads.into_iter().fold(0.0, f64::max);
        if spread > 0.0 && spread < 16.0 * T::min_positive_value().widen().sqrt() {
            return Err(Error::Underflow { spread: 2.0 * spread });
        }
        Ok(Some(Self { blocks, origin }))
    }

    /// Other rows in the same coordinates and weight unit, such as a sample. `cells` holds at least
    /// one row.
    pub fn with_rows(&self, cells: &[T], weights: &[f64]) -> Self {
        let columns = self.columns();
        let chunks = cells.par_chunks(BLOCK * columns).zip(weights.par_chunks(BLOCK));
        let blocks = chunks.enumerate().map(|(index, (cells, weights))| {
            Block::new(Panels::from_rows(cells, columns), Some(weights.to_vec()), index * BLOCK)
        });
        Self { blocks: blocks.collect(), origin: self.origin.clone() }
    }

    /// A copy that has only these columns, at least one.
    pub fn select(&self, columns: &[usize]) -> Self {
        Self {
            blocks: self.blocks.par_iter().map(|block| block.select(columns)).collect(),
            origin: columns.iter().map(|&column| self.origin[column]).collect(),
        }
    }

    /// A copy with each block changed, but for its size.
    pub fn map_blocks(&self, change: impl Fn(&Block<T>) -> Block<T> + Sync + Send) -> Self {
        let blocks = self.blocks.par_iter().map(change).collect();
        Self { blocks, origin: self.origin.clone() }
    }

    /// A copy with weight 0 on each incomplete row, and no gaps.
    pub fn complete(&self) -> Self {
        self.map_blocks(|block| {
            let weight = |row| if block.row(row).any(T::is_nan) { 0.0 } else { block.weight(row) };
            let cells = block.map(|_, _, cell| if cell.is_nan() { T::zero() } else { cell });
            Block::new(cells, Some((0..block.rows()).map(weight).collect()), block.first)
        })
    }

    /// The block that holds a row, and the row's index in it.
    pub fn locate(&self, row: usize) -> (&Block<T>, usize) {
        (&self.blocks[row / BLOCK], row % BLOCK)
    }

    /// The blocks, in order. All but the last have [`BLOCK`] rows.
    pub fn blocks(&self) -> &[Block<T>] {
        &self.blocks
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.first + block.rows())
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

/// The median of a few evenly spaced cells, or any cell if those are all missing.
///
/// Being one of the column's own values, it moves exactly with the column when a constant is added,
/// so the centred rows keep the same bits. Unlike the mean, it ignores a few distant rows.
fn typical_value<T: Float>(
    column: ArrayView1<T>,
    len: usize,
    source_row: impl Fn(usize) -> usize,
) -> Option<f64> {
    let cells = || (0..len).map(|row| column[source_row(row)].widen());
    let spaced = (0..len).step_by(len / 64 + 1).map(|row| column[source_row(row)].widen());
    let mut sample: Vec<f64> = spaced.filter(|cell| cell.is_finite()).collect();
    if sample.is_empty() {
        // An infinite cell is reported, with its place, when its block is packed.
        return cells()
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
        self.blocks.iter().any(|block| block.has_gaps())
    }

    fn run<P: Pass<T>>(&self, pass: &P, states: &mut Vec<P::State>) -> Result<P::Sum> {
        states.resize_with(self.blocks.len(), Default::default);
        Ok(sum_tree(pass, &self.blocks, states))
    }
}

/// Always splits in the middle, so the order of the additions depends on the blocks alone. Rayon's
/// own `reduce` splits by which thread is idle.
fn sum_tree<T: Float, P: Pass<T>>(
    pass: &P,
    blocks: &[Block<T>],
    states: &mut [P::State],
) -> P::Sum {
    if let ([block], [state]) = (blocks, &mut *states) {
        return pass.run(block, state);
    }
    let (left, right) = blocks.split_at(blocks.len() / 2);
    let (left_states, right_states) = states.split_at_mut(left.len());
    let (mut sum, later) =
        rayon::join(|| sum_tree(pass, left, left_states), || sum_tree(pass, right, right_states));
    sum.merge(later);
    sum
}
