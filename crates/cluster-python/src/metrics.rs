//! Scores, by name.

use cluster_metrics as metrics;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::{
    arrays::{Matrix, with_view},
    error::{Failure, Result},
    threads::run,
};

type Labels<'py> = PyReadonlyArray1<'py, i64>;

fn slice<'a, T: numpy::Element>(values: &'a PyReadonlyArray1<T>) -> Result<&'a [T]> {
    values.as_slice().map_err(Failure::value)
}

fn unknown(name: &str) -> Failure {
    Failure::value(format!("there is no score {name}"))
}

#[pyclass(frozen, module = "cluster_rs._native")]
pub(crate) struct Contingency(metrics::Contingency);

#[pymethods]
impl Contingency {
    #[new]
    fn new(py: Python, truth: Labels, labels: Labels) -> Result<Self> {
        let (truth, labels) = (slice(&truth)?, slice(&labels)?);
        run(py, |_| Ok(Self(metrics::Contingency::new(truth, labels)?)))
    }

    fn score(&self, py: Python, name: &str) -> Result<f64> {
        let table = &self.0;
        run(py, |_| {
            Ok(match name {
                "rand" => table.rand(),
                "adjusted_rand" => table.adjusted_rand(),
                "fowlkes_mallows" => table.fowlkes_mallows(),
                "homogeneity" => table.homogeneity(),
                "completeness" => table.completeness(),
                "mutual_information" => table.mutual_information(),
                "normalized_mutual_information" => table.normalized_mutual_information(),
                "adjusted_mutual_information" => table.adjusted_mutual_information()?,
                "purity" => table.purity(),
                "accuracy" => table.accuracy()?,
                _ => return Err(unknown(name)),
            })
        })
    }
}

#[pyfunction]
pub(crate) fn core_accuracy(
    py: Python,
    truth: Labels,
    labels: Labels,
    core: PyReadonlyArray1<bool>,
) -> Result<f64> {
    let (truth, labels, core) = (slice(&truth)?, slice(&labels)?, slice(&core)?);
    run(py, |_| Ok(metrics::core_accuracy(truth, labels, core)?))
}

#[pyfunction]
pub(crate) fn silhouette_samples<'py>(
    py: Python<'py>,
    x: Matrix,
    labels: Labels,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let labels = slice(&labels)?;
    let scores = with_view!(x, |x| run(py, |_| Ok(metrics::silhouette_samples(x, labels)?)))?;
    Ok(scores.into_pyarray(py))
}

#[pyfunction]
pub(crate) fn internal_score(py: Python, name: &str, x: Matrix, labels: Labels) -> Result<f64> {
    let labels = slice(&labels)?;
    with_view!(x, |x| run(py, |_| match name {
        "calinski_harabasz" => Ok(metrics::calinski_harabasz(x, labels)?),
        "davies_bouldin" => Ok(metrics::davies_bouldin(x, labels)?),
        _ => Err(unknown(name)),
    }))
}

#[pyfunction]
#[pyo3(signature = (name, memberships, x = None, centers = None, fuzziness = 2.0))]
pub(crate) fn fuzzy_score(
    py: Python,
    name: &str,
    memberships: PyReadonlyArray2<f64>,
    x: Option<PyReadonlyArray2<f64>>,
    centers: Option<PyReadonlyArray2<f64>>,
    fuzziness: f64,
) -> Result<f64> {
    let [x, centers] = [&x, &centers].map(|array| array.as_ref().map(|array| array.as_array()));
    let shares = memberships.as_array();
    run(py, |_| {
        Ok(match (name, x, centers) {
            ("partition_coefficient", ..) => metrics::partition_coefficient(shares)?,
            ("partition_entropy", ..) => metrics::partition_entropy(shares)?,
            ("fuzzy_silhouette", Some(x), _) => metrics::fuzzy_silhouette(x, shares)?,
            ("xie_beni", Some(x), Some(centers)) => {
                metrics::xie_beni(x, shares, centers, fuzziness)?
            }
            _ => return Err(unknown(name)),
        })
    })
}
