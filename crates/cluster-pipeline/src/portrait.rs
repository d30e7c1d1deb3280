//! A sample of a clustered table as points, for drawing.

use cluster_core::MISSING_LEVEL;
use cluster_table::Table;
use ndarray::{Array2, s};

use crate::{
    Clustering, Result,
    features::{Features, draw},
    model::Needs,
};

/// A categorical column gets an axis for each of its most common levels, up to this many.
const LEVELS: usize = 50;

/// Some of a table's rows, placed as the fit saw them.
#[derive(Debug, Clone)]
pub struct Portrait {
    /// Which rows they are, counting from 0.
    pub rows: Vec<usize>,
    /// A point for each, at about the distances of the fit: numbers scaled and weighed, and an axis
    /// for each common level. A missing number takes its cluster's value, and a missing level is 0.
    pub points: Array2<f64>,
    /// Their silhouettes among themselves, by the distance of the scores. `None` for one cluster.
    pub silhouettes: Option<Vec<f64>>,
}

impl Clustering {
    /// A seeded sample of about `size` of the rows of `table`, which this is the clustering of. Every
    /// cluster's typical rows are in it, so that even a small one is drawn.
    pub fn portrait(&self, table: &Table, size: usize) -> Result<Portrait> {
        let fit = &self.model.fits[0];
        let labelled = (0..table.rows()).filter(|&row| self.rows.label(row).is_some());
        let mut rows = draw(labelled.collect(), size, self.summary.seed);
        let typical = self.summary.profiles.iter().flat_map(|profile| &profile.typical_rows);
        rows.extend(typical.take(size).map(|&number| self.rows.numbered(number)));
        rows.sort_unstable();
        rows.dedup();
        let labels: Vec<usize> = rows.iter().filter_map(|&row| self.rows.label(row)).collect();

        let sample = table.select_rows(&rows);
        let features = Features::of_model(&sample, &fit.columns, Needs::Model)?;
        let explain = |error| features.explain(error);
        let cells = fit.columns.prepare::<f64>(&features, None)?;
        let gamma = fit.fitted.prototypes().map(|model| model.gamma());
        let silhouettes = (fit.columns.weigh(&cells))
            .score(gamma, |points| cluster_metrics::silhouette_samples(points, &labels).ok())
            .map_err(explain)?;

        let (weights, centers) = (fit.feature_weights(), fit.centers().map_err(explain)?);
        let mut numbers = Array2::from_shape_fn(cells.numbers.dim(), |(row, index)| {
            let cell = cells.numbers[[row, index]];
            weights[index].sqrt() * if cell.is_nan() { centers[[labels[row], index]] } else { cell }
        });
        if let Some(metric) = &fit.mahalanobis {
            numbers = metric.whiten(numbers.view()).map_err(explain)?;
        }
        let mut axes = Vec::new();
        for (index, codes) in cells.codes.columns().into_iter().enumerate() {
            let mut sorted: Vec<u32> =
                codes.iter().copied().filter(|&code| code != MISSING_LEVEL).collect();
            sorted.sort_unstable();
            let mut levels: Vec<&[u32]> = sorted.chunk_by(|a, b| a == b).collect();
            levels.sort_by_key(|rows| usize::MAX - rows.len());
            // Two rows that differ are this far apart on two axes, which adds up to one mismatch.
            let length = (gamma.unwrap_or(1.0) * weights[numbers.ncols() + index] / 2.0).sqrt();
            axes.extend(levels.iter().take(LEVELS).map(|rows| (index, rows[0], length)));
        }
        let mut points = Array2::zeros((rows.len(), numbers.ncols() + axes.len()));
        points.slice_mut(s![.., ..numbers.ncols()]).assign(&numbers);
        for (axis, (index, code, length)) in (numbers.ncols()..).zip(axes) {
            points
                .column_mut(axis)
                .assign(&cells.codes.column(index).mapv(|own| length * f64::from(own == code)));
        }
        Ok(Portrait { rows, points, silhouettes })
    }
}
