//! A data frame's columns as a table, and a table's results as columns.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use cluster_pipeline::{Assignments, Verdict};
use cluster_table::{Levels, Table, Values};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::{
    error::{Failure, Result},
    threads::run,
};

/// The fields of `cluster_rs._frames.Column`.
#[derive(FromPyObject)]
struct Column<'py> {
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

#[pyclass(frozen, module = "cluster_rs._native")]
pub(crate) struct Frame(pub(crate) Arc<Table>);

#[pymethods]
impl Frame {
    #[new]
    fn new(py: Python, name: &str, columns: Vec<Column>) -> Result<Self> {
        let columns = columns.into_iter().map(Column::into_values).collect::<Result<_>>()?;
        run(py, |_| Ok(Self(Table::from_columns(name, columns)?.into())))
    }
}

/// The columns that the command adds to its output, in their order and under their names.
pub(crate) struct Results(Vec<(String, Added)>);

enum Added {
    /// NaN for a row with no cluster.
    Numbers(Vec<f64>),
    /// Indices into names, and −1 for a row with no cluster. With no names they are cluster numbers.
    Codes(Vec<i64>, Option<Vec<String>>),
}

impl Added {
    fn names<K: Hash + Eq>(
        cells: impl Iterator<Item = Option<K>>,
        spell: impl Fn(&K) -> String,
    ) -> Self {
        let (mut names, mut places) = (Vec::new(), HashMap::new());
        let mut code = |cell| {
            *places.entry(cell).or_insert_with_key(|cell| {
                names.push(spell(cell));
                names.len() as i64 - 1
            })
        };
        let codes = cells.map(|cell| cell.map_or(-1, &mut code)).collect();
        Self::Codes(codes, Some(names))
    }
}

impl Results {
    pub(crate) fn of(table: &Table, rows: &Assignments) -> Self {
        let verdicts = || (0..rows.rows()).map(|row| rows.get(row));
        let numbers = |of: &dyn Fn(Verdict) -> Option<f64>| {
            Added::Numbers(verdicts().map(|own| own.and_then(of).unwrap_or(f64::NAN)).collect())
        };
        let codes = |of: fn(Verdict) -> usize, names| {
            Added::Codes(
                verdicts().map(|own| own.map_or(-1, |own| of(own) as i64)).collect(),
                names,
            )
        };
        let mut memberships = 0..;
        let column = |name: String| {
            let added = match name.as_str() {
                "cluster" => codes(|own| own.cluster(), None),
                "confidence" => numbers(&|own| Some(own.confidence())),
                "region" => codes(
                    |own| usize::from(!own.is_core()),
                    Some(vec!["core".into(), "boundary".into()]),
                ),
                "also" => Added::names(verdicts().map(|own| own.map(Verdict::also)), |also| {
                    Vec::from_iter(also.iter().map(usize::to_string)).join("|")
                }),
                "flags" => {
                    let flags = |row| Some(Vec::from_iter(rows.flags(row).map(|flag| flag.name())));
                    Added::names((0..rows.rows()).map(flags), |flags| flags.join("|"))
                }
                "grade" => Added::names(verdicts().map(|own| own?.grade()), |&grade| grade.into()),
                _ => {
                    let cluster = memberships.next();
                    numbers(&|own| own.membership(cluster?))
                }
            };
            (table.free_name(&name), added)
        };
        Self(rows.columns().into_iter().map(|column| column.name).map(column).collect())
    }

    pub(crate) fn into_arrays(self, py: Python) -> Vec<AddedArray> {
        let array = |(name, added)| match added {
            Added::Numbers(cells) => (name, PyArray1::from_vec(py, cells).into_any(), None),
            Added::Codes(codes, names) => (name, codes.into_pyarray(py).into_any(), names),
        };
        self.0.into_iter().map(array).collect()
    }
}

/// A column's name, its cells, and the names that those index.
pub(crate) type AddedArray<'py> = (String, Bound<'py, PyAny>, Option<Vec<String>>);
