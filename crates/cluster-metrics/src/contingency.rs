//! Counting the rows that each class shares with each cluster.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::label::{BLOCK, Span, encode};
use crate::{Error, Label, Result};

/// The most cells to count in a full array, of which each thread holds its own.
const DENSE_CELLS: usize = 1 << 20;

/// The side of the largest square table for scores that visit empty cells too.
const LABEL_LIMIT: usize = 2_000;

/// How many rows each true class shares with each cluster.
///
/// In the formulas of its methods, `nᵢⱼ` of the `n` rows are in class `i` and cluster `j`, class `i`
/// has `aᵢ` rows, and cluster `j` has `bⱼ`. Only occupied cells are stored, and a score takes one
/// walk over them unless it states another cost.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contingency {
    /// Ordered by class, then cluster, which fixes the order of every floating-point sum.
    pub(crate) cells: Vec<Cell>,
    /// None is 0.
    pub(crate) class_sizes: Vec<u64>,
    /// None is 0.
    pub(crate) cluster_sizes: Vec<u64>,
}

/// A class and a cluster that share at least one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cell {
    pub(crate) class: usize,
    pub(crate) cluster: usize,
    pub(crate) count: u64,
}

impl Contingency {
    /// Counts two labellings of the same rows. Classes and clusters stand in sorted order.
    ///
    /// Cost: `O(n)` time for few distinct labels, `O(n log n)` for many, and `O(n)` memory at most.
    ///
    /// # Errors
    ///
    /// If the lengths differ or are 0.
    pub fn new<A: Label, B: Label>(truth: &[A], labels: &[B]) -> Result<Self> {
        if truth.len() != labels.len() {
            return Err(Error::LengthsDiffer { truth: truth.len(), labels: labels.len() });
        }
        if let Some(counts) = count_dense(truth, labels) {
            return Self::from_counts(counts.view());
        }
        let ((truth, classes), (labels, clusters)) = (encode(truth), encode(labels));
        let limit = u32::MAX as usize;
        if classes.max(clusters) > limit {
            return Err(Error::TooManyLabels { classes, clusters, limit });
        }
        match count_dense(&truth, &labels) {
            Some(counts) => Self::from_counts(counts.view()),
            None => Self::from_cells(count_sparse(&truth, &labels)),
        }
    }

    /// Takes ready counts: a row per class and a column per cluster. Empty ones are left out.
    ///
    /// # Errors
    ///
    /// If the counts add up to 0, or to more than `u64::MAX`.
    pub fn from_counts(counts: ArrayView2<u64>) -> Result<Self> {
        let occupied = counts.indexed_iter().filter(|&(_, &count)| count > 0);
        let cells = occupied.map(|((class, cluster), &count)| Cell { class, cluster, count });
        Self::from_cells(cells.collect())
    }

    fn from_cells(mut cells: Vec<Cell>) -> Result<Self> {
        match cells.iter().map(|cell| u128::from(cell.count)).sum() {
            0 => Err(Error::NoRows),
            rows if rows > u128::from(u64::MAX) => Err(Error::TooManyRows { rows }),
            _ => {
                let class_sizes = renumber(&mut cells, |cell| &mut cell.class);
                let cluster_sizes = renumber(&mut cells, |cell| &mut cell.cluster);
                Ok(Self { cells, class_sizes, cluster_sizes })
            }
        }
    }

    /// The number of rows counted, `n`.
    pub fn rows(&self) -> u64 {
        self.class_sizes.iter().sum()
    }

    /// The numbers of classes and of clusters.
    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.class_sizes.len(), self.cluster_sizes.len())
    }

    /// Refuses a score that would visit every cell of too large a grid.
    pub(crate) fn check_grid(&self, height: usize, width: usize) -> Result<()> {
        if height.saturating_mul(width) > LABEL_LIMIT * LABEL_LIMIT {
            let (classes, clusters) = self.shape();
            return Err(Error::TooManyLabels { classes, clusters, limit: LABEL_LIMIT });
        }
        Ok(())
    }
}

/// Numbers the groups of one side without gaps, and returns their sizes.
fn renumber(cells: &mut [Cell], side: impl Fn(&mut Cell) -> &mut usize) -> Vec<u64> {
    let (codes, groups) = encode(&cells.iter_mut().map(|cell| *side(cell)).collect::<Vec<_>>());
    let mut sizes = vec![0; groups];
    for (cell, code) in cells.iter_mut().zip(codes) {
        *side(cell) = code as usize;
        sizes[code as usize] += cell.count;
    }
    sizes
}

/// Counts straight into an array, if both sides are integers in short enough ranges.
fn count_dense<A: Label, B: Label>(truth: &[A], labels: &[B]) -> Option<Array2<u64>> {
    let (classes, clusters) = (Span::of(truth)?, Span::of(labels)?);
    let cells = classes.len.checked_mul(clusters.len)?;
    if cells > DENSE_CELLS || cells / 8 > truth.len() {
        return None;
    }
    // Integer sums are exact, so the split may follow the thread count.
    let share = truth.len().div_ceil(rayon::current_num_threads()).max(BLOCK).max(cells);
    let count = |(truth, labels): (&[A], &[B])| {
        let mut counts = Array2::zeros((classes.len, clusters.len));
        for (class, cluster) in truth.iter().zip(labels) {
            counts[(classes.offset(class), clusters.offset(cluster))] += 1;
        }
        counts
    };
    truth.par_chunks(share).zip(labels.par_chunks(share)).map(count).reduce_with(|a, b| a + b)
}

/// Counts by sorting, so that empty cells cost nothing.
fn count_sparse(truth: &[u32], labels: &[u32]) -> Vec<Cell> {
    let pack = |(&class, &cluster)| u64::from(class) << 32 | u64::from(cluster);
    let mut keys: Vec<u64> = truth.iter().zip(labels).map(pack).collect();
    keys.par_sort_unstable();
    let unpack = |run: &[u64]| Cell {
        class: (run[0] >> 32) as usize,
        cluster: run[0] as u32 as usize,
        count: run.len() as u64,
    };
    keys.chunk_by(u64::eq).map(unpack).collect()
}
