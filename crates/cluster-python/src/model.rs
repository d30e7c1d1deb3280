//! What a method learned from an array.

use cluster_core::{Float, Observer, Partition};
use cluster_fuzzy::{DiWifcmModel, FuzzyModel, PrototypeModel};
use cluster_kmeans::KMeansModel;
use cluster_threeway::ThreeWayModel;
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::{prelude::*, types::PyType};
use serde::{Deserialize, Serialize};

use crate::{
    arrays::{Matrix, Weights, input, mixed, view, with_view},
    error::{Failure, Result},
    threads::run,
};

#[pyclass(frozen, module = "cluster_rs._native")]
pub(crate) struct Model(Learned);

macro_rules! learned {
    ($($variant:ident($model:ty)),+) => {
        #[derive(Serialize, Deserialize)]
        enum Learned {
            $($variant(Box<$model>)),+
        }
        $(impl From<$model> for Model {
            fn from(model: $model) -> Self {
                Self(Learned::$variant(model.into()))
            }
        })+
    };
}

learned!(
    KMeans(KMeansModel),
    ThreeWay(ThreeWayModel),
    Fuzzy(FuzzyModel),
    DiWifcm(DiWifcmModel),
    Prototypes(PrototypeModel)
);

/// Calls a method that every model has, on the rows `$x` in the form that the model takes.
macro_rules! on_any {
    ($learned:expr, $method:ident($x:expr)) => {
        match $learned {
            Learned::KMeans(model) => model.$method($x)?,
            Learned::ThreeWay(model) => model.$method($x)?,
            Learned::Fuzzy(model) => model.$method($x)?,
            Learned::DiWifcm(model) => model.$method($x)?,
            Learned::Prototypes(model) => model.$method(&mixed($x, model.centers().ncols())?)?,
        }
    };
}

impl Learned {
    fn predict<T: Float>(&self, x: ArrayView2<T>) -> Result<Partition> {
        Ok(on_any!(self, predict(x)))
    }

    fn memberships<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        Ok(match self {
            Self::KMeans(_) => return Err(Failure::value("k-means has no memberships")),
            Self::ThreeWay(model) => model.vote_shares(x)?,
            Self::Fuzzy(model) => model.memberships(x)?,
            Self::DiWifcm(model) => model.memberships(x)?,
            Self::Prototypes(model) => model.memberships(&mixed(x, model.centers().ncols())?)?,
        })
    }
}

/// A [`Partition`] in the types of scikit-learn.
pub(crate) struct Rows(Vec<i32>, Vec<f64>, Vec<bool>);

type Vector<'py, T> = Bound<'py, PyArray1<T>>;
type Table<'py, T> = Bound<'py, PyArray2<T>>;
pub(crate) type PartitionArrays<'py> = (Vector<'py, i32>, Vector<'py, f64>, Vector<'py, bool>);

impl Rows {
    pub(crate) fn of(partition: Partition) -> Self {
        let (labels, confidence, core) = partition.into_parts();
        Self(narrow(&labels), confidence, core)
    }

    pub(crate) fn into_arrays(self, py: Python) -> PartitionArrays {
        (self.0.into_pyarray(py), self.1.into_pyarray(py), self.2.into_pyarray(py))
    }
}

/// No label is above 65,535.
fn narrow(labels: &[usize]) -> Vec<i32> {
    labels.iter().map(|&label| label as i32).collect()
}

#[pymethods]
impl Model {
    #[new]
    fn from_json(json: &str) -> Result<Self> {
        let damaged = |fault| Failure::value(format!("the model is damaged ({fault}); fit again"));
        serde_json::from_str(json).map(Self).map_err(damaged)
    }

    #[staticmethod]
    fn of_centers(py: Python, centers: PyReadonlyArray2<f64>) -> Result<Self> {
        let centers = centers.as_array();
        run(py, |_| Ok(KMeansModel::from_centers(centers)?.into()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (String,))> {
        Ok((py.get_type::<Self>(), (serde_json::to_string(&self.0)?,)))
    }

    fn centers<'py>(&self, py: Python<'py>) -> Table<'py, f64> {
        let centers = match &self.0 {
            Learned::KMeans(model) => model.centers(),
            Learned::ThreeWay(model) => model.centers(),
            Learned::Fuzzy(model) => model.centers(),
            Learned::DiWifcm(model) => model.centers(),
            Learned::Prototypes(model) => {
                concatenate![Axis(1), model.centers(), model.modes().mapv(f64::from)]
            }
        };
        centers.into_pyarray(py)
    }

    fn fuzziness(&self) -> Option<f64> {
        match &self.0 {
            Learned::KMeans(_) | Learned::ThreeWay(_) => None,
            Learned::Fuzzy(model) => Some(model.fuzziness()),
            Learned::DiWifcm(model) => Some(model.fuzziness()),
            Learned::Prototypes(model) => model.fuzziness(),
        }
    }

    fn gamma_and_weights(&self) -> Result<(f64, Vec<f64>)> {
        match &self.0 {
            Learned::Prototypes(model) => Ok((model.gamma(), model.weights().to_vec())),
            _ => Err(Failure::value("only a mixed method weighs its columns")),
        }
    }

    fn labels<'py>(&self, py: Python<'py>, x: Matrix) -> Result<Vector<'py, i32>> {
        let labels = with_view!(x, |x| run(py, |_| match &self.0 {
            Learned::KMeans(model) => Ok(narrow(&model.labels(x)?)),
            other => Ok(narrow(other.predict(x)?.labels())),
        }))?;
        Ok(labels.into_pyarray(py))
    }

    fn confidence<'py>(&self, py: Python<'py>, x: Matrix) -> Result<Vector<'py, f64>> {
        let confidence = with_view!(x, |x| run(py, |_| Ok(self.0.predict(x)?.into_parts().1)));
        Ok(confidence?.into_pyarray(py))
    }

    fn regions<'py>(&self, py: Python<'py>, x: Matrix) -> Result<Table<'py, u8>> {
        Ok(with_view!(x, |x| run(py, |_| Ok(self.0.predict(x)?.regions())))?.into_pyarray(py))
    }

    fn memberships<'py>(&self, py: Python<'py>, x: Matrix) -> Result<Table<'py, f64>> {
        Ok(with_view!(x, |x| run(py, |_| self.0.memberships(x)))?.into_pyarray(py))
    }

    fn distances<'py>(&self, py: Python<'py>, x: Matrix) -> Result<Table<'py, f64>> {
        Ok(with_view!(x, |x| run(py, |_| Ok(on_any!(&self.0, distances(x)))))?.into_pyarray(py))
    }

    fn objective(&self, py: Python, x: Matrix, weights: Weights) -> Result<f64> {
        let weights = view(&weights);
        with_view!(x, |x| run(py, |_| {
            let input = input(x, weights, Observer::default());
            Ok(match &self.0 {
                Learned::KMeans(model) => model.objective(input)?,
                Learned::ThreeWay(model) => model.objective(input)?,
                Learned::Fuzzy(model) => model.objective(input)?,
                Learned::DiWifcm(model) => model.objective(input)?,
                Learned::Prototypes(model) => {
                    model.objective(mixed(x, model.centers().ncols())?.input_like(&input))?
                }
            })
        }))
    }
}
