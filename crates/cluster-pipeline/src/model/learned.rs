//! The model of any one method, behind one set of calls.

use cluster_core::{Float, Partition};
use cluster_fuzzy::{DiWifcmModel, FuzzyModel, PrototypeModel};
use cluster_kmeans::KMeansModel;
use cluster_threeway::{Result, ThreeWayModel};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{Method, prepared::Prepared};

/// The errors are those of three-way clustering, which include those of every other method.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Learned {
    Kmeans(KMeansModel),
    ThreeWay(ThreeWayModel),
    Fuzzy(FuzzyModel),
    DiWifcm(DiWifcmModel),
    Prototypes(Box<PrototypeModel>),
}

impl Learned {
    /// Whether it is what `method` learns.
    pub(crate) fn is_of(&self, method: Method) -> bool {
        match self {
            Self::Kmeans(_) => method == Method::Kmeans,
            Self::ThreeWay(_) => method == Method::ThreeWay,
            Self::Fuzzy(_) => matches!(method, Method::Fcm | Method::Ifcm),
            Self::DiWifcm(_) => method == Method::DiWifcm,
            Self::Prototypes(model) => {
                method.takes_categories()
                    && model.fuzziness().is_none() == (method == Method::Kprototypes)
            }
        }
    }

    pub(crate) fn centers(&self) -> Array2<f64> {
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

    pub(crate) fn predict<T: Float>(&self, rows: &Prepared<T>) -> Result<Partition> {
        let x = rows.numbers.view();
        Ok(match self {
            Self::Kmeans(model) => model.predict(x)?,
            Self::ThreeWay(model) => model.predict(x)?,
            Self::Fuzzy(model) => model.predict(x)?,
            Self::DiWifcm(model) => model.predict(x)?,
            Self::Prototypes(model) => model.predict(&rows.mixed()?)?,
        })
    }

    /// Rows by clusters: memberships, shares of the votes, or for hard clusters 0 and 1.
    pub(crate) fn memberships<T: Float>(
        &self,
        rows: &Prepared<T>,
        partition: &Partition,
    ) -> Result<Array2<f64>> {
        let x = rows.numbers.view();
        let belongs =
            |(row, cluster): (usize, usize)| f64::from(partition.labels()[row] == cluster);
        Ok(match self {
            Self::Kmeans(_) => Array2::from_shape_fn((x.nrows(), partition.k()), belongs),
            Self::ThreeWay(model) => model.vote_shares(x)?,
            Self::Fuzzy(model) => model.memberships(x)?,
            Self::DiWifcm(model) => model.memberships(x)?,
            Self::Prototypes(model) => model.memberships(&rows.mixed()?)?,
        })
    }
}
