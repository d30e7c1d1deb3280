//! Pairing the groups of one labelling with those of another.

use ndarray::ArrayView2;
use pathfinding::prelude::{Matrix, kuhn_munkres};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How to pair the rows of an overlap table with its columns, one to one.
///
/// ```
/// use cluster_metrics::Matching;
///
/// let overlap = ndarray::array![[3.0, 2.0], [2.0, 0.0]];
/// assert_eq!(Matching::Greedy.assign(overlap.view())?, [Some(0), Some(1)]); // 3 + 0
/// assert_eq!(Matching::Optimal.assign(overlap.view())?, [Some(1), Some(0)]); // 2 + 2
/// # Ok::<(), cluster_metrics::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Matching {
    /// Take the largest remaining cell, again and again. Ties go to the first row, then column.
    ///
    /// Cost: `O(rc log rc)` for `r` rows and `c` columns.
    Greedy,
    /// The largest total overlap, by the Hungarian method.
    ///
    /// Cells are compared to about 15 digits of the largest one.
    ///
    /// Cost: `O(rc · min(r, c))`.
    ///
    /// Source: Kuhn (1955), "The Hungarian method for the assignment problem",
    /// Naval Research Logistics Quarterly 2, 83–97.
    Optimal,
}

impl Matching {
    /// Each row's column. There are always `min(rows, columns)` pairs, even if some have no overlap,
    /// so `None` appears only when there are more rows than columns.
    ///
    /// # Errors
    ///
    /// If a cell is negative, infinite or NaN.
    pub fn assign(self, overlap: ArrayView2<f64>) -> Result<Vec<Option<usize>>> {
        let invalid =
            overlap.indexed_iter().find(|(_, cell)| !(0.0..f64::INFINITY).contains(*cell));
        if let Some(((row, column), &value)) = invalid {
            return Err(Error::InvalidOverlap { row, column, value });
        }
        Ok(match self {
            Self::Greedy => greedy(overlap),
            Self::Optimal => optimal(overlap),
        })
    }
}

fn greedy(overlap: ArrayView2<f64>) -> Vec<Option<usize>> {
    // `abs` makes −0 tie with 0, and the stable sort leaves ties in reading order.
    let mut cells: Vec<_> = overlap.indexed_iter().map(|(at, cell)| (at, cell.abs())).collect();
    cells.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut columns = vec![None; overlap.nrows()];
    let mut taken = vec![false; overlap.ncols()];
    for ((row, column), _) in cells {
        if columns[row].is_none() && !taken[column] {
            (columns[row], taken[column]) = (Some(column), true);
        }
    }
    columns
}

fn optimal(overlap: ArrayView2<f64>) -> Vec<Option<usize>> {
    if overlap.nrows() <= overlap.ncols() {
        return optimal_wide(overlap).into_iter().map(Some).collect();
    }
    let mut columns = vec![None; overlap.nrows()];
    for (column, row) in optimal_wide(overlap.t()).into_iter().enumerate() {
        columns[row] = Some(column);
    }
    columns
}

/// The solver needs integer weights, and no more rows than columns.
fn optimal_wide(overlap: ArrayView2<f64>) -> Vec<usize> {
    let (rows, columns) = overlap.dim();
    if rows == 0 {
        return Vec::new();
    }
    // The floor is the least positive number, so that a table of zeros divides safely.
    let largest = overlap.iter().copied().fold(0_f64.next_up(), f64::max);
    // As fine as possible, with room for the solver's sums of a weight per row.
    let top = (i64::MAX / 4 / rows as i64) as f64;
    let weight = |at: (usize, usize)| (overlap[at] / largest * top).round() as i64;
    kuhn_munkres(&Matrix::from_fn(rows, columns, weight)).1
}
