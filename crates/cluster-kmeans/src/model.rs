//! The fitted centres, and the labels that they give.

use cluster_core::{
    Error, Float, Input, MAX_CLUSTERS, Partition, Result,
    assign::{Assigned, Centers, Targets},
    kernel::{STRIP, least},
    margin::{Margins, confidence},
    rows::Rows,
};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

/// The centres that [`KMeans`](crate::KMeans) found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KMeansModel {
    pub(crate) centers: Centers,
}

impl KMeansModel {
    /// A model with these centres, one per row, numbered in their order.
    pub fn from_centers(centers: ArrayView2<f64>) -> Result<Self> {
        let rows = Rows::for_clusters(&Input::new(centers), 1)?;
        let k = centers.nrows();
        if k > MAX_CLUSTERS {
            return Err(Error::TooManyClusters { k });
        }
        Ok(Self { centers: Centers::new(rows.origin(), &rows.localize(centers, k)?) })
    }

    /// The centres, one row per cluster.
    pub fn centers(&self) -> Array2<f64> {
        self.centers.to_array()
    }

    /// Labels each row with its nearest centre.
    ///
    /// A row is in the core if its [margin](cluster_core::margin) is at least 0.2, and its
    /// confidence is `(1 + margin) / 2`, at most 1.
    pub fn predict<T: Float>(&self, x: ArrayView2<T>) -> Result<Partition> {
        Ok(self.assign(&Input::new(x), None)?.numbered(&self.centers.numbering))
    }

    /// Each row's [margin](cluster_core::margin). Unlike the confidence, it goes on rising past the
    /// row's own centre, so it ranks even the surest rows.
    pub fn margins<T: Float>(&self, x: ArrayView2<T>) -> Result<Vec<f64>> {
        Ok(self.measure(&Input::new(x), None, |margin| margin)?.partition.confidence().to_vec())
    }

    /// The labels of [`predict`](Self::predict) alone, which is quicker.
    pub fn labels<T: Float>(&self, x: ArrayView2<T>) -> Result<Vec<usize>> {
        self.centers.nearest(x)
    }

    /// Rows by clusters: the distance to each centre, over the row's observed columns.
    pub fn distances<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        self.centers.distances(x)
    }

    /// The objective over any rows.
    pub fn objective<'a, T: Float>(&self, input: impl Into<Input<'a, T>>) -> Result<f64> {
        let input = input.into();
        input.check()?;
        Ok(self.assign(&input, None)?.objective())
    }

    pub(crate) fn assign<T: Float>(
        &self,
        input: &Input<T>,
        packed: Option<&Rows<T>>,
    ) -> Result<Assigned> {
        self.measure(input, packed, |margin| confidence(1.0, margin))
    }

    fn measure<T: Float>(
        &self,
        input: &Input<T>,
        packed: Option<&Rows<T>>,
        sureness: impl Fn(f64) -> f64 + Sync,
    ) -> Result<Assigned> {
        let targets = Targets::new(input, &self.centers, packed)?;
        let centers = self.centers.local::<T>();
        let margins = Margins::new(&centers, input.values.ncols());
        targets.assign(|block, verdicts| {
            let (mut tile, mut gauge) =
                (vec![[T::zero(); STRIP]; self.centers.k()], margins.gauge());
            for strip in block.strips() {
                strip.distances(&centers, &mut tile);
                let (labels, distances) = least(&tile);
                verdicts.add_objective(block, strip, &distances);
                let margin = gauge.measure(&labels, &tile);
                let confidence = |lane: usize| sureness(margin[lane].widen());
                verdicts.set_by_margin(strip, &labels, &gauge, &margin, confidence);
            }
        })
    }
}
