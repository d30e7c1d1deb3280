//! What a model knows of its columns, and how that turns a table into the methods' input.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use cluster_core::{ColumnScale, Float, Input, Scaler, Scaling};
use cluster_table::{RoleKind, Table};
use ndarray::{Array1, Array2, ArrayView1, Axis, CowArray, concatenate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::range::Range;
use crate::{Error, Precision, Result, features::Features, prepared::Prepared, shaping::Transform};

/// Every column of the training table, by its role. Positions count from 1.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Columns {
    /// Whether the training table named its columns.
    pub(crate) header: bool,
    /// Whether `numeric` holds the lower ends of intervals, and then their upper ends.
    pub(crate) intervals: bool,
    pub(crate) numeric: Vec<Numeric>,
    pub(crate) categorical: Vec<Categorical>,
    pub(crate) other: Vec<Other>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Numeric {
    pub(crate) name: String,
    pub(crate) position: usize,
    pub(crate) transform: Transform,
    pub(crate) scale: ColumnScale,
    /// The user's own weight.
    pub(crate) emphasis: f64,
    /// `None` for ordered levels.
    pub(crate) training: Option<Range>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Categorical {
    pub(crate) name: String,
    pub(crate) position: usize,
    pub(crate) emphasis: f64,
    pub(crate) levels: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Other {
    pub(crate) name: String,
    pub(crate) position: usize,
    role: String,
    reason: String,
}

/// What looks for a model's columns in another table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    Model,
    /// A table of start centres, which may have a header even if the data has none.
    Start,
}

impl Columns {
    pub(crate) fn learn(
        features: &Features,
        scaling: Scaling,
        precision: Precision,
    ) -> Result<Self> {
        let scales = scale_for(scaling, precision, |scaling| scales(features, scaling));
        let scales = scales.map_err(|error| features.explain(error))?;
        let ranges = features.numeric.par_iter().map(|number| Range::of(features, number));
        Ok(Self::of(features, scales.into_par_iter().zip(ranges).collect()))
    }

    /// `learned` has the scale and the range of each numeric feature.
    pub(crate) fn of(features: &Features, learned: Vec<(ColumnScale, Option<Range>)>) -> Self {
        let table = features.table;
        let name = |column: usize| table.names()[column].clone();
        let emphasis = |column| features.shapes.emphasis.get(&column).copied().unwrap_or(1.0);
        let numeric =
            features.numeric.iter().zip(learned).map(|(number, (scale, training))| Numeric {
                name: name(number.column),
                position: number.column + 1,
                transform: number.transform.clone(),
                scale,
                emphasis: emphasis(number.column),
                training,
            });
        let categorical = features.categorical.iter().map(|category| Categorical {
            name: name(category.column),
            position: category.column + 1,
            emphasis: emphasis(category.column),
            levels: category.levels.names.clone(),
        });
        let other = (features.roles.iter().enumerate())
            .filter(|(_, role)| !matches!(role.kind, RoleKind::Numeric | RoleKind::Categorical))
            .map(|(column, role)| Other {
                name: name(column),
                position: column + 1,
                role: role.kind.to_string(),
                reason: role.reason.clone(),
            });
        Self {
            header: table.dialect().header,
            intervals: features.is_intervals,
            numeric: numeric.collect(),
            categorical: categorical.collect(),
            other: other.collect(),
        }
    }

    /// The name, position and emphasis of each feature, numeric ones first.
    pub(crate) fn features(&self) -> impl Iterator<Item = (&str, usize, f64)> {
        let numeric = self.numeric.iter().map(|own| (&*own.name, own.position, own.emphasis));
        numeric.chain(self.categorical.iter().map(|own| (&*own.name, own.position, own.emphasis)))
    }

    /// The number of columns that the training table had.
    pub(crate) fn width(&self) -> usize {
        let others = self.other.iter().map(|other| other.position);
        self.features().map(|(_, position, _)| position).chain(others).max().unwrap_or(0)
    }

    /// Where each feature is in `table`.
    ///
    /// Columns match by name. Where a table has no header they match by position, which is only safe
    /// if it has all the training table's columns, or just the features.
    pub(crate) fn find(&self, table: &Table, needs: Needs) -> Result<Vec<usize>> {
        let whose =
            if needs == Needs::Model { "the model needs" } else { "the start centres need" };
        // A name matches loosely, so the features `v` and `V` could both take a lone `v`.
        let others = self.other.iter().map(|other| &*other.name);
        let known: HashSet<&str> = self.features().map(|(name, ..)| name).chain(others).collect();
        let mut taken = HashMap::new();
        let by_name = self.features().map(|(name, ..)| {
            let is_own = |&column: &usize| {
                let header = table.names()[column].as_str();
                (header == name || !known.contains(header))
                    && *taken.entry(column).or_insert(name) == name
            };
            table.column_named(name).filter(is_own).ok_or(name)
        });
        let by_name: std::result::Result<Vec<usize>, &str> = by_name.collect();
        let has_header = table.dialect().header;
        let mut positions: Vec<usize> = self.features().map(|(_, position, _)| position).collect();
        let in_matrix_order = positions.clone().into_iter();
        positions.sort_unstable();
        positions.dedup();
        let (width, found) = (self.width(), table.names().len());
        match by_name {
            Ok(columns) if has_header => Ok(columns),
            Err(name)
                if has_header
                    && (self.header
                        || needs == Needs::Model
                        || ![width, positions.len()].contains(&found)) =>
            {
                let may_lack_header = needs == Needs::Model
                    && self.features().all(|(name, ..)| table.column_named(name).is_none());
                let cure = if may_lack_header {
                    ", or pass --header no if the file has no header"
                } else {
                    ""
                };
                let problem = format!("{whose} the column {name:?}; add or rename it{cure}");
                Err(Error::data(table, problem))
            }
            _ if found == width => Ok(in_matrix_order.map(|position| position - 1).collect()),
            _ if found == positions.len() => Ok(in_matrix_order
                .map(|own| positions.partition_point(|&other| other < own))
                .collect()),
            _ => Err(Error::data(
                table,
                format_args!(
                    "there is no header, so {whose} all {width} columns of the fitted table, or just its \
                     {} features, and there are {found}; add a header or the columns",
                    positions.len()
                ),
            )),
        }
    }

    /// The listed rows, or else all: numbers scaled, but not yet weighed by their emphasis.
    pub(crate) fn prepare<T: Float>(
        &self,
        features: &Features,
        rows: Option<&[usize]>,
    ) -> Result<Prepared<T>> {
        let count = rows.map_or(features.table.rows(), <[_]>::len);
        let pick = |all: ArrayView1<f64>, rows| all.select(Axis(0), rows);
        let values = features.numeric.iter().map(|number| ArrayView1::from(&*number.values));
        let values: Vec<CowArray<f64, _>> =
            values.map(|all| rows.map_or(all.into(), |rows| pick(all, rows).into())).collect();
        let scaler: Scaler = self.numeric.iter().map(|numeric| numeric.scale).collect();
        let numbers =
            scaler.transform_columns(count, &Vec::from_iter(values.iter().map(|own| own.view())));
        let code = |(row, index): (usize, usize)| {
            features.categorical[index].levels.codes[rows.map_or(row, |rows| rows[row])]
        };
        Ok(Prepared {
            numbers: numbers.map_err(|error| features.explain_among(error, rows))?,
            codes: Array2::from_shape_fn((count, features.categorical.len()), code),
            weights: (features.weights.as_ref())
                .map(|all| rows.map_or_else(|| all.clone(), |rows| all.select(Axis(0), rows))),
        })
    }

    /// The user's weight for each feature, unless all are 1.
    pub(crate) fn emphasis(&self) -> Option<Vec<f64>> {
        let weights: Vec<f64> = self.features().map(|(.., emphasis)| emphasis).collect();
        weights.iter().any(|&weight| weight != 1.0).then_some(weights)
    }

    /// The factor for each scaled number that gives its squares their emphasis.
    pub(crate) fn roots(&self) -> Array1<f64> {
        self.numeric.iter().map(|numeric| numeric.emphasis.sqrt()).collect()
    }

    /// `rows` with each number weighed by its emphasis.
    pub(crate) fn weigh<'a, T: Float>(&self, rows: &'a Prepared<T>) -> Cow<'a, Prepared<T>> {
        if self.numeric.iter().all(|numeric| numeric.emphasis == 1.0) {
            return Cow::Borrowed(rows);
        }
        Cow::Owned(rows.with_numbers(&rows.numbers * &self.roots().mapv(T::narrow)))
    }
}

/// The scales that `fit` learns for `scaling`, made safe for the precision.
pub(crate) fn scale_for<E>(
    scaling: Scaling,
    precision: Precision,
    fit: impl Fn(Scaling) -> std::result::Result<Vec<ColumnScale>, E>,
) -> std::result::Result<Vec<ColumnScale>, E> {
    if scaling != Scaling::None || precision != Precision::F32 {
        return fit(scaling);
    }
    // A shift changes no distance, and spares f32 the digits that all of a column shares.
    Ok(fit(Scaling::Robust)?
        .into_iter()
        .map(|scale| ColumnScale { spread: 1.0, ..scale })
        .collect())
}

fn scales(features: &Features, scaling: Scaling) -> cluster_core::Result<Vec<ColumnScale>> {
    let x = features.matrix();
    if !features.is_intervals {
        return Ok(Scaler::fit(scaling, features.input(&x))?.columns().to_vec());
    }
    // Both ends of an interval share one scale.
    let (lower, upper) = x.view().split_at(Axis(1), x.ncols() / 2);
    let weights = Array1::from_shape_fn(2 * x.nrows(), |row| features.weight(row % x.nrows()));
    let ends = concatenate![Axis(0), lower, upper];
    Ok(Scaler::fit(scaling, Input::new(ends.view()).weights(weights.view()))?.columns().repeat(2))
}
