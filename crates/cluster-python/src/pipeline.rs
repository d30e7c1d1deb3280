//! The command's pipeline on a data frame, and its model files.

use std::{fmt::Display, path::PathBuf, sync::Arc};

use cluster_pipeline::{
    self as pipeline, Cohorts, Distance, FitOptions, Fuzziness, Method, Notice, Precision,
    Predictor, Preset, Scaling, Scoring, Shaping, Strategy, Watcher,
};
use cluster_table::{Destination, ReadOptions, RoleOptions, Table};
use pyo3::{prelude::*, types::PyType};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    error::{Failure, Result},
    frame::{AddedArray, Column, Frame, into_numpy, into_values},
    threads::{Caller, run},
};

/// The keywords of `cluster_rs.fit` that were given.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Keywords {
    k: Option<String>,
    method: Option<Method>,
    preset: Preset,
    truth: Option<String>,
    weight: Option<String>,
    ignore: Vec<String>,
    columns: Vec<String>,
    numeric: Vec<String>,
    categorical: Vec<String>,
    log: Vec<String>,
    ordinal: Vec<(String, Vec<String>)>,
    column_weight: Vec<(String, f64)>,
    scale: Option<Scaling>,
    seed: u64,
    n_init: Option<usize>,
    max_iter: Option<usize>,
    tol: Option<f64>,
    runs: Option<usize>,
    attributes: Option<f64>,
    core: Option<f64>,
    fuzziness: Option<Fuzziness>,
    missing_strategy: Option<Strategy>,
    neighbors: Option<usize>,
    keep_neighbors: bool,
    gamma: Option<f64>,
    distance: Distance,
    precision: Precision,
    scores: Scoring,
    memberships: bool,
    rank: Vec<String>,
}

fn options(keywords: &str, caller: &Caller) -> Result<FitOptions> {
    // One at a time first, so that an error can name its keyword.
    for (name, value) in serde_json::from_str::<Map<String, Value>>(keywords)? {
        let refuse = |fault| Failure::value(format!("{name} is {value}: {fault}"));
        serde_json::from_value::<Keywords>(json!({ &name: value })).map_err(refuse)?;
    }
    let given: Keywords = serde_json::from_str(keywords)?;
    let k = given.k.as_deref().unwrap_or("auto");
    let Keywords { truth, weight, ignore, columns, numeric, categorical, .. } = given;
    let roles =
        RoleOptions { truth, weight, ignore, columns, numeric, categorical, ..Default::default() };
    Ok(FitOptions {
        k: k.parse().map_err(|cure| Failure::value(format!("k is {k}; {cure}")))?,
        method: given.method,
        preset: given.preset,
        roles,
        shaping: Shaping {
            log: given.log,
            ordinal: given.ordinal,
            column_weights: given.column_weight,
        },
        scale: given.scale,
        seed: given.seed,
        n_init: given.n_init,
        max_iter: given.max_iter,
        tol: given.tol,
        runs: given.runs,
        attributes: given.attributes,
        core: given.core,
        fuzziness: given.fuzziness,
        missing_strategy: given.missing_strategy,
        neighbors: given.neighbors,
        keep_neighbors: given.keep_neighbors,
        gamma: given.gamma,
        distance: given.distance,
        precision: given.precision,
        scores: given.scores,
        memberships: given.memberships,
        rank: given.rank,
        watcher: Watcher::new(caller.observer()),
        ..FitOptions::default()
    })
}

/// A result as the command's JSON, its text for people, and every warning.
fn describe(result: &(impl Serialize + Display), warnings: &[Notice]) -> String {
    json!({ "summary": result, "text": result.to_string(), "warnings": warnings }).to_string()
}

#[pyclass(frozen, module = "cluster_rs._native")]
pub(crate) struct Clustering {
    table: Arc<Table>,
    fit: Fit,
}

enum Fit {
    Whole(Box<pipeline::Clustering>),
    ByCohort(Box<pipeline::Clustering<Cohorts>>),
}

#[pymethods]
impl Clustering {
    #[new]
    fn new(
        py: Python,
        frame: &Frame,
        keywords: &str,
        init: Option<&Frame>,
        by: Option<&str>,
    ) -> Result<Self> {
        let (table, init) = (frame.0.clone(), init.map(|init| init.0.clone()));
        run(py, |caller| {
            let options = FitOptions { init, ..options(keywords, caller)? };
            let fit = match by {
                None => Fit::Whole(pipeline::fit(&table, &options)?.into()),
                Some(by) => Fit::ByCohort(pipeline::fit_by(&table, by, &options)?.into()),
            };
            Ok(Self { table, fit })
        })
    }

    fn describe(&self) -> String {
        match &self.fit {
            Fit::Whole(fit) => describe(&fit.summary, &fit.summary.warnings),
            Fit::ByCohort(fit) => describe(&fit.summary, &fit.summary.all_warnings()),
        }
    }

    fn rows<'py>(&self, py: Python<'py>) -> Result<Vec<AddedArray<'py>>> {
        let rows = match &self.fit {
            Fit::Whole(fit) => &fit.rows,
            Fit::ByCohort(fit) => &fit.rows,
        };
        Ok(into_numpy(py, run(py, |_| Ok(rows.arrays(&self.table)))?))
    }

    fn model(&self) -> TableModel {
        TableModel(match &self.fit {
            Fit::Whole(fit) => fit.model.clone(),
            Fit::ByCohort(fit) => fit.model.clone(),
        })
    }

    fn report(&self, py: Python, call: &str) -> Result<String> {
        run(py, |_| match &self.fit {
            Fit::Whole(fit) => Ok(cluster_report::report(&self.table, fit, call)?),
            Fit::ByCohort(fit) => Ok(cluster_report::cohort_report(&self.table, fit, call)?),
        })
    }
}

#[pyfunction]
pub(crate) fn compare(py: Python, frame: &Frame, keywords: &str) -> Result<String> {
    run(py, |caller| {
        let comparison = pipeline::compare(&frame.0, &options(keywords, caller)?)?;
        Ok(describe(&comparison, &comparison.all_warnings()))
    })
}

#[pyclass(frozen, module = "cluster_rs._native")]
pub(crate) struct TableModel(pipeline::Model);

#[pymethods]
impl TableModel {
    #[new]
    fn from_json(py: Python, json: &str) -> Result<Self> {
        run(py, |_| Ok(Self(pipeline::Model::from_json("the pickle", json)?)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.0.to_json(),))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> Result<Self> {
        run(py, |_| Ok(Self(pipeline::Model::load(&path)?)))
    }

    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        run(py, |_| Ok(self.0.save(&Destination::Path(path))?))
    }

    fn method(&self) -> String {
        self.0.method().to_string()
    }

    fn k(&self) -> usize {
        self.0.k()
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<Column>,
        memberships: bool,
    ) -> Result<(Vec<AddedArray<'py>>, String)> {
        let columns = into_values(columns)?;
        let (results, warnings) = run(py, |_| {
            let table = Table::from_columns_with(
                "the frame",
                columns,
                &self.0.reading(&ReadOptions::default()),
            )?;
            let mut predictor = Predictor::new(&self.0);
            let rows = predictor.assign(&table, memberships)?;
            Ok((rows.arrays(&table), serde_json::to_string(&predictor.finish().warnings)?))
        })?;
        Ok((into_numpy(py, results), warnings))
    }
}
