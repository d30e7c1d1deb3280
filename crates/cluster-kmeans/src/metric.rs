//! Learning the Mahalanobis distance that suits the clusters.

use cluster_core::{Float, Input, Mahalanobis, Result};

use crate::{KMeans, Start};

const ROUNDS: usize = 30;
/// A round that lowers the log-determinant by less than this has left the labels as they were.
const LEAST_GAIN: f64 = 1e-5;

impl KMeans {
    /// The Mahalanobis distance of the covariance *within* this k-means' clusters, for groups that are
    /// long or tilted. Whiten the rows with it, and fit k-means or any other method to those.
    ///
    /// It fits, estimates the covariance, whitens and fits again until that gains nothing. It does so
    /// from the rows as they are and from the rows whitened as a whole, since the first alone can
    /// stick, and keeps the covariance with the lower determinant.
    ///
    /// ```
    /// use cluster_kmeans::{KMeans, ndarray::Array2};
    ///
    /// // Two long parallel lines, which Euclidean k-means would cut across.
    /// let x = Array2::from_shape_fn((80, 2), |(row, column)| match column {
    ///     0 => (row % 40) as f64,
    ///     _ => (row / 40) as f64 + (row % 3) as f64 / 10.0,
    /// });
    /// let settings = KMeans::new(2);
    /// let metric = settings.learn_metric(&x)?;
    /// let fit = settings.fit(&metric.whiten(x.view())?)?;
    ///
    /// assert_eq!(fit.partition.labels(), [[0; 40], [1; 40]].concat());
    /// let centers = metric.unwhiten(fit.model.centers().view())?;
    /// assert!((centers[[0, 0]] - 19.5).abs() < 1e-9);
    /// # Ok::<(), cluster_kmeans::Error>(())
    /// ```
    pub fn learn_metric<'a, T: Float>(
        &self,
        input: impl Into<Input<'a, T>>,
    ) -> Result<Mahalanobis> {
        let input = input.into();
        let refit = |metric: &Mahalanobis| {
            let start = match &self.start {
                Start::Given(centers) => Start::Given(metric.whiten(centers.view())?),
                drawn => drawn.clone(),
            };
            let whitened = metric.whiten(input.values)?;
            let fit = self.clone().start(start).fit(input.with_values(whitened.view()))?;
            Mahalanobis::within(input, fit.partition.labels())
        };
        let settle = |mut metric: Mahalanobis| {
            for _ in 0..ROUNDS {
                let next = refit(&metric)?;
                if next.log_volume() > metric.log_volume() - LEAST_GAIN {
                    break;
                }
                metric = next;
            }
            Ok(metric)
        };
        let whole = Mahalanobis::within(input, &vec![0; input.values.nrows()])?;
        let plain = settle(Mahalanobis::within(input, self.fit(input)?.partition.labels())?)?;
        let whitened: Mahalanobis = settle(refit(&whole)?)?;
        Ok(if whitened.log_volume() < plain.log_volume() { whitened } else { plain })
    }
}
