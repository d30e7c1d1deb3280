//! A data frame's columns as a table, and a table's results as columns.

use std::sync::Arc;

use cluster_pipeline::ResultArray;
use cluster_table::{Levels, Table, Values};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::{
    error::{Failure, Result},
    threads::run,
};

/// The fields of `cluster_rs._frames.Column`.
#[derive(FromPyObject)]
pub(crate) struct Column<'py> {
    name: String,
    kind: String,
    values: Cells<'py>,
    missing: Option<PyReadonlyArray1<'py, bool>>,
    names: Vec<String>,
}

#[derive(FromPyObject)]
enum Cells<'py> {
    Doubles(PyReadonlyArray1<'py, f64>),
    Singles(PyReadonlyArray1<'py, f32>),
    Whole(PyReadonlyArray1<'py, i64>),
}

impl Column<'_> {
    fn into_values(self) -> Result<(String, Values)> {
        let whole = match &self.values {
            Cells::Doubles(cells) => {
                return Ok((self.name, Values::Numbers(cells.as_array().to_vec())));
            }
            Cells::Singles(cells) => {
                return Ok((self.name, Values::Singles(cells.as_array().to_vec())));
            }
            Cells::Whole(cells) => cells.as_array(),
        };
        let missing = self.missing.as_ref().map(|missing| missing.as_array());
        let is_present = |row| missing.is_none_or(|missing| missing.get(row) != Some(&true));
        let cells = whole.indexed_iter().map(|(row, &cell)| is_present(row).then_some(cell));
        let values = match self.kind.as_str() {
            "integers" => Values::Integers(cells.collect()),
            "booleans" => Values::Booleans(cells.map(|cell| Some(cell? != 0)).collect()),
            "dates" => Values::Dates(cells.map(|cell| cell?.try_into().ok()).collect()),
            "timestamps" => Values::Timestamps { micros: cells.collect(), utc: false },
            "text" => {
                Values::Text(cells.map(|code| self.names.get(code? as usize).cloned()).collect())
            }
            "categories" => Values::Categories {
                codes: cells.map(|code| code.map_or(Levels::MISSING, |code| code as u32)).collect(),
                levels: self.names,
            },
            kind => return Err(Failure::value(format!("there is no kind of column {kind}"))),
        };
        Ok((self.name, values))
    }
}

pub(crate) fn into_values(columns: Vec<Column>) -> Result<Vec<(String, Values)>> {
    columns.into_iter().map(Column::into_values).collect()
}

#[pyclass(frozen, module = "cluster_rs._native")]
pub(crate) struct Frame(pub(crate) Arc<Table>);

#[pymethods]
impl Frame {
    #[new]
    fn new(py: Python, name: &str, columns: Vec<Column>) -> Result<Self> {
        let columns = into_values(columns)?;
        run(py, |_| Ok(Self(Table::from_columns(name, columns)?.into())))
    }
}

/// The results of [`Assignments::arrays`](cluster_pipeline::Assignments::arrays) as NumPy's.
pub(crate) fn into_numpy(py: Python, columns: Vec<(String, ResultArray)>) -> Vec<AddedArray> {
    let array = |(name, column)| match column {
        ResultArray::Numbers(cells) => (name, cells.into_pyarray(py).into_any(), None),
        ResultArray::Clusters(cells) => (name, cells.into_pyarray(py).into_any(), None),
        ResultArray::Names { names, codes } => {
            (name, codes.into_pyarray(py).into_any(), Some(names))
        }
    };
    columns.into_iter().map(array).collect()
}

/// A column's name, its cells, and the names that those index.
pub(crate) type AddedArray<'py> = (String, Bound<'py, PyAny>, Option<Vec<String>>);
