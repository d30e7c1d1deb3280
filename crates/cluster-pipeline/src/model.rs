//! What a fit learned, by column name, and applying it to another table.

use cluster_core::{Float, Mahalanobis, Partition, Scaler};
use cluster_fuzzy::{DiWifcmModel, FuzzyModel, PrototypeModel};
use cluster_kmeans::KMeansModel;
use cluster_table::Table;
use cluster_threeway::ThreeWayModel;
use ndarray::{Array2, Axis};

use crate::{Assignments, Precision, Result, features::Features};

/// A fitted model that knows its columns by name.
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) numeric: Vec<String>,
    /// Each categorical column's name and levels.
    pub(crate) categorical: Vec<(String, Vec<String>)>,
    pub(crate) scaler: Scaler,
    pub(crate) metric: Option<Mahalanobis>,
    pub(crate) precision: Precision,
    pub(crate) learned: Learned,
}

/// The model of one method.
#[derive(Debug, Clone)]
pub(crate) enum Learned {
    Kmeans(KMeansModel),
    ThreeWay(ThreeWayModel),
    Fuzzy(FuzzyModel),
    DiWifcm(DiWifcmModel),
    Prototypes(PrototypeModel),
}

impl Model {
    /// Assigns the rows of a table. Columns match by name, in any order, and others are left alone.
    /// With `memberships`, each row's membership of every cluster is kept too.
    pub fn predict<'a>(&self, table: &'a Table, memberships: bool) -> Result<Assignments<'a>> {
        match self.precision {
            Precision::F32 => self.predict_in::<f32>(table, memberships),
            Precision::F64 => self.predict_in::<f64>(table, memberships),
        }
    }

    fn predict_in<'a, T: Float>(
        &self,
        table: &'a Table,
        memberships: bool,
    ) -> Result<Assignments<'a>> {
        let features = Features::of_model(table, self)?;
        let explain = |error| features.explain(error);
        let mut x: Array2<T> =
            self.scaler.transform_to(features.matrix().view()).map_err(explain)?;
        if let Some(metric) = &self.metric {
            x = metric.whiten(x.view()).map_err(explain)?;
        }
        let mut unseen = Vec::new();
        let partition = match &self.learned {
            Learned::Kmeans(model) => model.predict(x.view()).map_err(explain)?,
            Learned::ThreeWay(model) => {
                model.predict(x.view()).map_err(|error| features.explain_three_way(error))?
            }
            Learned::Fuzzy(model) => model.predict(x.view()).map_err(explain)?,
            Learned::DiWifcm(model) => model.predict(x.view()).map_err(explain)?,
            Learned::Prototypes(model) => {
                let rows = features.mixed(&x)?;
                unseen = model.has_unseen_level(&rows).map_err(explain)?;
                model.predict(&rows).map_err(explain)?
            }
        };
        let memberships =
            memberships.then(|| self.learned.memberships(&features, &x, &partition)).transpose()?;
        Ok(Assignments { features, scaler: self.scaler.clone(), partition, memberships, unseen })
    }

    /// The numeric centres, in scaled units.
    pub(crate) fn centers(&self) -> cluster_core::Result<Array2<f64>> {
        let centers = self.learned.centers();
        self.metric.as_ref().map_or(Ok(centers.clone()), |metric| metric.unwhiten(centers.view()))
    }
}

impl Learned {
    fn centers(&self) -> Array2<f64> {
        match self {
            Self::Kmeans(model) => model.centers(),
            Self::ThreeWay(model) => model.centers(),
            Self::Fuzzy(model) => model.centers(),
            Self::DiWifcm(model) => model.centers(),
            Self::Prototypes(model) => model.centers(),
        }
    }

    pub(crate) fn fuzziness(&self) -> Option<f64> {
        match self {
            Self::Kmeans(_) | Self::ThreeWay(_) => None,
            Self::Fuzzy(model) => Some(model.fuzziness()),
            Self::DiWifcm(model) => Some(model.fuzziness()),
            Self::Prototypes(model) => model.fuzziness(),
        }
    }

    pub(crate) fn prototypes(&self) -> Option<&PrototypeModel> {
        if let Self::Prototypes(model) = self { Some(model) } else { None }
    }

    /// Rows by clusters: memberships, shares of the votes, or for hard clusters 0 and 1.
    pub(crate) fn memberships<T: Float>(
        &self,
        features: &Features,
        x: &Array2<T>,
        partition: &Partition,
    ) -> Result<Array2<f64>> {
        let explain = |error| features.explain(error);
        match self {
            Self::Kmeans(_) => {
                let belongs =
                    |(row, cluster): (usize, usize)| f64::from(partition.labels()[row] == cluster);
                Ok(Array2::from_shape_fn((x.nrows(), partition.k()), belongs))
            }
            Self::ThreeWay(model) => {
                let votes =
                    model.votes(x.view()).map_err(|error| features.explain_three_way(error))?;
                Ok(&votes / &votes.sum_axis(Axis(1)).insert_axis(Axis(1)))
            }
            Self::Fuzzy(model) => model.memberships(x.view()).map_err(explain),
            Self::DiWifcm(model) => model.memberships(x.view()).map_err(explain),
            Self::Prototypes(model) => model.memberships::<T>(&features.mixed(x)?).map_err(explain),
        }
    }
}
