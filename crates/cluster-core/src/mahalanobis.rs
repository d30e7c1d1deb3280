//! Mahalanobis distance, which is Euclidean distance after whitening.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::{
    Error, Float, Input, Result, checked_serde,
    engine::RowSource,
    linalg::{Cholesky, MAX_FACTORED},
    rows::{BLOCK, Block, Rows},
    saved::{Checked, require},
    totals::Totals,
};

checked_serde! {
    /// The distance `√((a − b)ᵀ Σ⁻¹ (a − b))` for a covariance `Σ`.
    ///
    /// To cluster by it, [`whiten`](Self::whiten) the rows, fit any method, and
    /// [`unwhiten`](Self::unwhiten) the centres. It takes up to 2,000 columns and no missing cells,
    /// because whitening mixes the columns.
    ///
    /// ```
    /// use cluster_core::{Mahalanobis, ndarray::array};
    ///
    /// let metric = Mahalanobis::new(array![[4.0, 0.0], [0.0, 1.0]].view())?;
    /// assert_eq!(metric.distance(array![6.0, 4.0].view(), array![0.0, 0.0].view())?, 5.0);
    /// # Ok::<(), cluster_core::Error>(())
    /// ```
    #[derive(Debug, Clone, PartialEq)]
    pub struct Mahalanobis {
        /// Subtracted before whitening, so that a large offset costs no digits.
        origin: Vec<f64>,
        factor: Cholesky,
        volume: f64,
    }
}

impl Mahalanobis {
    fn check(&self) -> Checked {
        let fits = |matrix: &Array2<f64>| {
            matrix.dim() == (self.columns(), self.columns()) && matrix.iter().all(|x| x.is_finite())
        };
        let Cholesky { lower, inverse } = &self.factor;
        require(fits(lower) && fits(inverse), "the covariance's factors do not match its columns")
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.origin.len()
    }

    /// The distance for a given covariance.
    pub fn new(covariance: ArrayView2<f64>) -> Result<Self> {
        let size = covariance.nrows();
        Error::check_shape(
            "columns in the covariance, as many as its rows",
            size,
            covariance.ncols(),
        )?;
        check_width(size)?;
        let mirrors = |((row, column), &cell): ((usize, usize), &f64)| {
            let scale = covariance[[row, row]].sqrt() * covariance[[column, column]].sqrt();
            (cell - covariance[[column, row]]).abs() <= 1e-6 * scale
        };
        let factor = Cholesky::new(covariance).filter(|_| covariance.indexed_iter().all(mirrors));
        let factor = factor.ok_or(Error::NotPositiveDefinite)?;
        Ok(Self { origin: vec![0.0; size], volume: factor.log_determinant(), factor })
    }

    /// The distance for the covariance of the rows. Their correlations are shrunk toward 0 by the
    /// rule of Ledoit and Wolf (2004), so collinear columns, and more columns than rows, work.
    pub fn estimate<'a, T: Float>(input: impl Into<Input<'a, T>>) -> Result<Self> {
        let input = input.into();
        Self::pooled(input, &vec![0; input.values.nrows()], |_| 1.0)
    }

    /// As [`estimate`](Self::estimate), for the covariance pooled within clusters. The whole table's
    /// covariance would shrink the very directions that separate them. `labels` count from 0.
    ///
    /// Past ten rows a column the shrinkage fades, in proportion. It is not needed there, and would
    /// blur the thin direction of long groups.
    pub fn within<'a, T: Float>(input: impl Into<Input<'a, T>>, labels: &[usize]) -> Result<Self> {
        Self::pooled(input.into(), labels, |rows_per_column| (10.0 / rows_per_column).min(1.0))
    }

    /// `fade` gives the share of the Ledoit-Wolf shrinkage to apply.
    fn pooled<T: Float>(input: Input<T>, labels: &[usize], fade: fn(f64) -> f64) -> Result<Self> {
        let (count, columns) = input.values.dim();
        Error::check_shape("labels, one for each row", count, labels.len())?;
        let k = labels.iter().max().map_or(1, |last| last.saturating_add(1));
        Error::check_setting(k <= crate::MAX_CLUSTERS, "the largest label", k - 1, "below 65536")?;
        let rows = Rows::for_clusters(&input, 1)?;
        check_width(columns)?;
        check_complete(input.values)?;
        let labels: Vec<usize> = input.counted_rows().map(|row| labels[row]).collect();
        let label = |block: &Block<T>, row: usize| labels[block.first + row];
        let totals = rows.sum(|block| Totals::of(block, k, |row| Some(label(block, row))))?;
        let mut means = vec![0.0; k * columns];
        totals.move_centers(&mut means);
        let weight: f64 = totals.weights.iter().sum();
        // Each row's deviation from its cluster's mean, and its share of the weight.
        let residuals = |block: &Block<T>| {
            let mut residuals = Array2::zeros((block.rows(), columns));
            for (row, residual) in residuals
                .rows_mut()
                .into_iter()
                .enumerate()
                .filter(|&(row, _)| block.weight(row) > 0.0)
            {
                let cells = block.row(row).zip(&means[label(block, row) * columns..]);
                residual
                    .into_iter()
                    .zip(cells)
                    .for_each(|(residual, (cell, mean))| *residual = cell.widen() - mean);
            }
            (residuals, Array1::from_shape_fn(block.rows(), |row| block.weight(row) / weight))
        };
        let covariance = rows.sum(|block| {
            let (residuals, shares) = residuals(block);
            residuals.t().dot(&(&residuals * &shares.insert_axis(Axis(1))))
        })?;

        // A column that is constant within clusters would get an infinite weight.
        let (means, sizes) = (
            Array2::from_shape_fn((k, columns), |(c, j)| means[c * columns + j]),
            Array1::from(totals.weights.clone()) / weight,
        );
        let whole = sizes.dot(&(&means - &sizes.dot(&means)).pow2()) + covariance.diag();
        let deviations =
            Array1::from_shape_fn(columns, |j| match covariance[[j, j]].max(1e-4 * whole[j]) {
                variance if variance >= f64::MIN_POSITIVE => variance.sqrt(),
                _ => 1.0,
            });
        let observations = (weight * input.weight_unit()).max(rows.count() as f64);
        let volume = ridged_volume(&covariance, &whole, observations)?;
        let mut correlation = covariance / &deviations / deviations.view().insert_axis(Axis(1));
        let fourth_moment = rows.sum(|block| {
            let (residuals, shares) = residuals(block);
            (residuals / &deviations).pow2().sum_axis(Axis(1)).pow2().dot(&shares)
        })?;
        let noise = (fourth_moment - correlation.pow2().sum()) / observations;
        correlation.diag_mut().fill(0.0);
        let signal = correlation.pow2().sum();
        let shrinkage = if noise < signal { noise / signal } else { 1.0 };
        correlation *= 1.0 - (shrinkage * fade(observations / columns as f64)).max(1e-8);
        correlation.diag_mut().fill(1.0);

        let Cholesky { lower, inverse } =
            Cholesky::new(correlation.view()).ok_or(Error::NotPositiveDefinite)?;
        let factor = Cholesky {
            lower: lower * deviations.view().insert_axis(Axis(1)),
            inverse: inverse / deviations,
        };
        Ok(Self { origin: rows.origin().to_vec(), factor, volume })
    }

    /// The covariance.
    pub fn covariance(&self) -> Array2<f64> {
        self.factor.lower.dot(&self.factor.lower.t())
    }

    /// The logarithm of the covariance's determinant. Of two partitions of one table, the one whose
    /// covariance [`within`](Self::within) clusters has less volume is the tighter.
    ///
    /// For an estimate it is taken before shrinking, which differs between partitions and would decide
    /// the comparison. Each variance gets `min(1, d / n)²` of its column's total added instead.
    pub fn log_volume(&self) -> f64 {
        self.volume
    }

    /// The distance between two rows.
    pub fn distance(&self, a: ArrayView1<f64>, b: ArrayView1<f64>) -> Result<f64> {
        Error::check_shape("columns in both rows", a.len(), b.len())?;
        let rows = ndarray::stack![Axis(0), a, b];
        let centered = Self { origin: vec![0.0; self.origin.len()], ..self.clone() };
        let whitened = centered.whiten((&rows - &b).view())?;
        Ok(whitened.row(0).fold(0.0, |length: f64, &cell| length.hypot(cell)))
    }

    /// Rows whose Euclidean distances are the Mahalanobis distances of `x`. A row with no value at
    /// all stays so.
    pub fn whiten<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<T>> {
        Error::check_shape("columns, as in the covariance", self.origin.len(), x.ncols())?;
        check_complete(x)?;
        let mut whitened = Array2::zeros(x.dim());
        let chunks: Vec<_> = whitened.axis_chunks_iter_mut(Axis(0), BLOCK).enumerate().collect();
        chunks.into_par_iter().for_each(|(index, mut chunk)| {
            let rows = x.slice(s![index * BLOCK.., ..]);
            let centered = Array2::from_shape_fn(chunk.dim(), |(row, column)| {
                rows[[row, column]].widen() - self.origin[column]
            });
            chunk.zip_mut_with(&centered.dot(&self.factor.inverse.t()), |cell, &value| {
                *cell = T::narrow(value)
            });
        });
        let overflows = |(cell, value): ((usize, usize), &T)| {
            (!value.is_finite() && !x[cell].is_nan()).then_some(cell)
        };
        match whitened.indexed_iter().find_map(overflows) {
            Some((row, column)) => Err(Error::Overflow { row, column }),
            None => Ok(whitened),
        }
    }

    /// Undoes [`whiten`](Self::whiten).
    pub fn unwhiten(&self, whitened: ArrayView2<f64>) -> Result<Array2<f64>> {
        Error::check_shape("columns, as in the covariance", self.origin.len(), whitened.ncols())?;
        Ok(whitened.dot(&self.factor.lower.t()) + ArrayView1::from(&self.origin))
    }
}

fn ridged_volume(covariance: &Array2<f64>, totals: &Array1<f64>, observations: f64) -> Result<f64> {
    let ridge = (totals.len() as f64 / observations).powi(2).clamp(1e-9, 1.0);
    let ridges = totals.mapv(|total| if total >= f64::MIN_POSITIVE { ridge * total } else { 1.0 });
    let factor = Cholesky::new((covariance + Array2::from_diag(&ridges)).view());
    Ok(factor.ok_or(Error::NotPositiveDefinite)?.log_determinant())
}

fn check_width(columns: usize) -> Result<()> {
    let limit = "from 1 to 2000 for Mahalanobis distance";
    Error::check_setting(
        (1..=MAX_FACTORED).contains(&columns),
        "the number of columns",
        columns,
        limit,
    )
}

fn check_complete<T: Float>(x: ArrayView2<T>) -> Result<()> {
    for (row, cells) in x.rows().into_iter().enumerate() {
        match cells.iter().position(|cell| !cell.is_finite()) {
            Some(column) if cells[column].is_infinite() => {
                return Err(Error::Infinite { row, column });
            }
            Some(column) if !cells.iter().all(|cell| cell.is_nan()) => {
                return Err(Error::Missing { row, column });
            }
            _ => {}
        }
    }
    Ok(())
}
