//! Weighted sums of rows per cluster, from which centres follow.

use serde::{Deserialize, Serialize};

use crate::{Float, engine::Merge, rows::Block};

/// Each cluster's total weight and the weighted sum of its observed cells.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    columns: usize,
    /// The total weight of each cluster.
    pub weights: Vec<f64>,
    /// Clusters by columns: the weighted sum of the observed cells.
    pub sums: Vec<f64>,
    /// Clusters by columns: the weight of the missing cells. Empty until there is one.
    absent: Vec<f64>,
    /// A share of a cluster's weight that is small enough to be the rounding of these sums.
    pub(crate) precision: f64,
}

impl Totals {
    /// The totals of no rows.
    pub fn new(k: usize, columns: usize) -> Self {
        Self {
            columns,
            weights: vec![0.0; k],
            sums: vec![0.0; k * columns],
            absent: Vec::new(),
            precision: 1e-12,
        }
    }

    /// The totals of the rows of a block that `label` puts in a cluster.
    pub fn of<T: Float>(
        block: &Block<T>,
        k: usize,
        label: impl Fn(usize) -> Option<usize>,
    ) -> Self {
        let mut totals = Self::new(k, block.columns());
        let rows: Vec<u32> = (0..block.rows() as u32).collect();
        block.for_each_row(
            &rows,
            #[inline(always)]
            |row, cells| {
                if let Some(cluster) = label(row) {
                    totals.add(cluster, cells, block.weight(row), block.has_gaps());
                }
            },
        );
        totals
    }

    /// Adds a row to a cluster; a negative weight takes it out again.
    #[inline(always)]
    pub fn add<T: Float>(&mut self, cluster: usize, row: &[T], weight: f64, may_have_gaps: bool) {
        self.weights[cluster] += weight;
        let cells = cluster * self.columns..(cluster + 1) * self.columns;
        if may_have_gaps {
            self.absent_mut();
            let totals = self.sums[cells.clone()].iter_mut().zip(&mut self.absent[cells]);
            for ((sum, absent), cell) in totals.zip(row) {
                // A mask, because a branch on scattered gaps would often be mispredicted.
                let present = u64::from(!cell.is_nan()).wrapping_neg();
                *sum += f64::from_bits((weight * cell.widen()).to_bits() & present);
                *absent += f64::from_bits(weight.to_bits() & !present);
            }
        } else {
            self.sums[cells]
                .iter_mut()
                .zip(row)
                .for_each(|(sum, cell)| *sum += weight * cell.widen());
        }
    }

    /// Clusters by columns: the weight of the missing cells.
    #[inline(always)]
    pub(crate) fn absent_mut(&mut self) -> &mut [f64] {
        if self.absent.is_empty() {
            self.absent = vec![0.0; self.sums.len()];
        }
        &mut self.absent
    }

    /// The weight of the observed cells behind `sums[cell]`.
    #[inline]
    pub fn observed(&self, cell: usize) -> f64 {
        let weight = self.weights[cell / self.columns];
        let observed = weight - self.absent.get(cell).unwrap_or(&0.0);
        // What is left of a difference of equal sums is rounding, not weight.
        if observed > self.precision * weight.abs() { observed } else { 0.0 }
    }

    /// Moves each centre to the mean of its cluster's observed cells. A coordinate with no such
    /// cell stays. Returns the squared distance that each centre moved.
    pub fn move_centers<T: Float>(&self, centers: &mut [T]) -> Vec<f64> {
        let mut moved = vec![0.0; self.weights.len()];
        for (cell, coordinate) in centers.iter_mut().enumerate() {
            let observed = self.observed(cell);
            if observed > 0.0 {
                let mean = T::narrow(self.sums[cell] / observed);
                moved[cell / self.columns] += (mean.widen() - coordinate.widen()).powi(2);
                *coordinate = mean;
            }
        }
        moved
    }

    /// Drops what rounding has left in a cluster whose last row has gone.
    pub fn clear(&mut self, cluster: usize) {
        let cells = cluster * self.columns..(cluster + 1) * self.columns;
        self.weights[cluster] = 0.0;
        self.sums[cells.clone()].fill(0.0);
        self.absent.get_mut(cells).unwrap_or_default().fill(0.0);
    }
}

impl Merge for Totals {
    fn merge(&mut self, later: Self) {
        if !later.absent.is_empty() {
            add_to(self.absent_mut(), &later.absent);
        }
        self.precision = self.precision.max(later.precision);
        add_to(&mut self.weights, &later.weights);
        add_to(&mut self.sums, &later.sums);
    }
}

fn add_to(sums: &mut [f64], values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
