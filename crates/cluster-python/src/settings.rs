//! A method with its settings, and fitting it.

use cluster_core::{Fitted, Float, Input, Observer, Report, remote::Workers};
use cluster_fuzzy::{DiWifcm, FuzzyCMeans, KPrototypes, Prototypes, Wfkp};
use cluster_kmeans::{KMeans, Start};
use cluster_threeway::ThreeWay;
use ndarray::Array2;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::{
    arrays::{Matrix, Weights, input, mixed, view, with_view},
    error::{Failure, Result},
    model::{Model, PartitionArrays, Rows},
    threads::{Caller, run, run_asking},
};

#[pyclass(frozen, module = "cluster_rs._native")]
pub(crate) struct Settings(Method);

enum Method {
    KMeans(KMeans),
    ThreeWay(ThreeWay),
    Fuzzy(FuzzyCMeans),
    DiWifcm { settings: DiWifcm, keep_neighbors: bool },
    Prototypes { settings: Prototypes, numeric: usize },
}

/// `defaults` with the field at each JSON pointer replaced.
fn changed<S: Serialize + DeserializeOwned>(defaults: S, changes: &str) -> Result<S> {
    let mut fields = serde_json::to_value(defaults)?;
    for (pointer, value) in serde_json::from_str::<Map<String, Value>>(changes)? {
        let unknown = || Failure::value(format!("there is no setting {pointer}"));
        *fields.pointer_mut(&pointer).ok_or_else(unknown)? = value;
    }
    Ok(serde_json::from_value(fields)?)
}

#[pymethods]
impl Settings {
    #[new]
    #[pyo3(signature = (method, k, changes, centers, *, numeric = 0, keep_neighbors = false))]
    fn new(
        method: &str,
        k: usize,
        changes: &str,
        centers: Option<PyReadonlyArray2<f64>>,
        numeric: usize,
        keep_neighbors: bool,
    ) -> Result<Self> {
        let centers: Option<Array2<f64>> = centers.map(|centers| centers.as_array().to_owned());
        macro_rules! settings {
            ($preset:ident) => {{
                let settings = changed($preset::new(k), changes)?;
                match centers {
                    Some(centers) => settings.start(Start::Given(centers)),
                    None => settings,
                }
            }};
        }
        Ok(Self(match method {
            "kmeans" => Method::KMeans(settings!(KMeans)),
            "three-way" => Method::ThreeWay(settings!(ThreeWay)),
            "fcm" => Method::Fuzzy(settings!(FuzzyCMeans)),
            "di-wifcm" => Method::DiWifcm { settings: settings!(DiWifcm), keep_neighbors },
            "kprototypes" => Method::Prototypes { settings: settings!(KPrototypes), numeric },
            "wfkp" => Method::Prototypes { settings: settings!(Wfkp), numeric },
            _ => return Err(Failure::value(format!("there is no method {method}"))),
        }))
    }

    fn fit<'py>(
        &self,
        py: Python<'py>,
        x: Matrix,
        weights: Weights,
    ) -> Result<(Model, PartitionArrays<'py>, String)> {
        let weights = view(&weights);
        let (model, rows, report) = with_view!(x, |x| run(py, |caller| {
            self.0.fit(input(x, weights, Observer::default()).observe(&caller.observer()))
        }))?;
        Ok((model, rows.into_arrays(py), report))
    }

    fn fit_remote(&self, py: Python, ask: Py<PyAny>, single: bool) -> Result<(Model, String)> {
        // No observer is needed: an exception ends the fit at its next request.
        let fit = |caller: &Caller| match single {
            true => self.0.fit_remote::<f32>(caller),
            false => self.0.fit_remote::<f64>(caller),
        };
        run_asking(py, Some(&ask), fit)
    }
}

impl Method {
    fn fit<T: Float>(&self, input: Input<T>) -> Result<(Model, Rows, String)> {
        fn keep<M>(fit: Fitted<M>, wrap: impl Fn(M) -> Model) -> (Model, Rows, String) {
            (wrap(fit.model), Rows::of(fit.partition), describe(&fit.report))
        }
        Ok(match self {
            Self::KMeans(settings) => keep(settings.fit(input)?, Model::from),
            Self::ThreeWay(settings) => keep(settings.fit(input)?, Model::from),
            Self::Fuzzy(settings) => keep(settings.fit(input)?, Model::from),
            Self::DiWifcm { settings, keep_neighbors } => keep(settings.fit(input)?, |model| {
                Model::from(if *keep_neighbors { model } else { model.without_rows() })
            }),
            Self::Prototypes { settings, numeric } => {
                keep(settings.fit(mixed(input.values, *numeric)?.input_like(&input))?, Model::from)
            }
        })
    }

    fn fit_remote<T: Float>(&self, workers: &dyn Workers) -> Result<(Model, String)> {
        fn keep((model, report): (impl Into<Model>, Report)) -> (Model, String) {
            (model.into(), describe(&report))
        }
        let observer = Observer::default();
        match self {
            Self::KMeans(settings) => Ok(keep(settings.fit_remote::<T>(workers, observer)?)),
            Self::Fuzzy(settings) => Ok(keep(settings.fit_remote::<T>(workers, observer)?)),
            Self::Prototypes { settings, numeric } => {
                Ok(keep(settings.fit_remote::<T>(workers, *numeric, observer)?))
            }
            Self::ThreeWay(_) | Self::DiWifcm { .. } => {
                Err(Failure::value("this method needs its rows in one process; fit a sample"))
            }
        }
    }
}

fn describe(report: &Report) -> String {
    let warnings = report.warnings.iter();
    let warnings = warnings.map(|own| json!({ "code": own.code(), "message": own.to_string() }));
    let Report { objective, iterations, .. } = report;
    json!({ "objective": objective, "iterations": iterations, "warnings": Vec::from_iter(warnings) })
        .to_string()
}
