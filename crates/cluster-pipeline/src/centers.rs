//! Centres between the user's names and units, and the scaled matrix.

use cluster_core::{Partition, Scaler};
use cluster_fuzzy::PrototypeModel;
use cluster_table::{Levels, Table};
use ndarray::{Array1, Array2, ArrayView1};
use serde_json::{Map, Value};

use crate::{Error, Result, features::Features};

/// The rows of `init` as the methods take them: numbers scaled like the data, then level codes.
pub(crate) fn starts(init: &Table, features: &Features, scaler: &Scaler) -> Result<Array2<f64>> {
    let columns: Vec<usize> = features.columns().collect();
    let mut in_table_order = columns.clone();
    in_table_order.sort_unstable();
    in_table_order.dedup();
    let by_position = !init.dialect().header || !features.table.dialect().header;
    let mut centers = Array2::zeros((init.rows(), columns.len()));
    for (index, &column) in columns.iter().enumerate() {
        let name = &features.table.names()[column];
        let found = match init.names().len() {
            width if by_position && width == in_table_order.len() => {
                in_table_order.binary_search(&column).ok()
            }
            width if by_position && width == features.table.names().len() => Some(column),
            _ => init.column_named(name),
        };
        let absent = || {
            Error::data(init, format_args!("the start centres lack the column {name:?}; add it"))
        };
        let found = found.ok_or_else(absent)?;
        let values: Vec<f64> = match index.checked_sub(features.numeric.len()) {
            None => init
                .numbers(found)?
                .iter()
                .map(|&value| scaler.columns()[index].apply(value))
                .collect(),
            Some(index) => {
                let known = &features.categorical[index].levels.names;
                let codes = crate::features::recode(init.levels(found), known).codes.into_iter();
                codes
                    .map(|code| {
                        if code != Levels::MISSING && (code as usize) < known.len() {
                            code.into()
                        } else {
                            f64::NAN
                        }
                    })
                    .collect()
            }
        };
        if let Some(row) = values.iter().position(|value| value.is_nan()) {
            return Err(Error::cell(
                init,
                row,
                found,
                "a start centre needs a number, or a level that the data has",
            ));
        }
        centers.column_mut(index).assign(&ArrayView1::from(&values));
    }
    Ok(centers)
}

/// A fit's centres, to be told in the user's terms.
pub(crate) struct Centers<'a> {
    pub(crate) features: &'a Features<'a>,
    /// The numeric part, in scaled units.
    pub(crate) scaled: &'a Array2<f64>,
    pub(crate) prototypes: Option<&'a PrototypeModel>,
}

impl Centers<'_> {
    /// Each centre by column name, in the table's order. In a capped column, a centre gets back the mean
    /// of what capping took from its rows.
    pub(crate) fn named(&self, scaler: &Scaler, partition: &Partition) -> Vec<Map<String, Value>> {
        let (features, k) = (self.features, partition.k());
        let mut columns: Vec<(usize, Vec<Value>)> = Vec::new();
        for (index, (&column, scale)) in features.numeric.iter().zip(scaler.columns()).enumerate() {
            let (mut taken, mut weights) = (vec![0.0; k], vec![0.0; k]);
            if scale.capped {
                for (row, &value) in
                    features.values[index].iter().enumerate().filter(|(_, value)| !value.is_nan())
                {
                    let (label, weight) = (partition.labels()[row], features.weight(row));
                    taken[label] += weight * (value - scale.invert(scale.apply(value)));
                    weights[label] += weight;
                }
            }
            let value = |cluster: usize| {
                let restored =
                    if weights[cluster] > 0.0 { taken[cluster] / weights[cluster] } else { 0.0 };
                Value::from(scale.invert(self.scaled[[cluster, index]]) + restored)
            };
            columns.push((column, (0..k).map(value).collect()));
        }
        let modes = self.prototypes.map(PrototypeModel::modes).unwrap_or_default();
        for (category, modes) in features.categorical.iter().zip(modes.columns()) {
            let name = |&code: &u32| Value::from(category.levels.names.get(code as usize).cloned());
            columns.push((category.column, modes.iter().map(name).collect()));
        }
        columns.sort_by_key(|&(column, _)| column);
        let center = |cluster: usize| {
            columns
                .iter()
                .map(|(column, values)| {
                    (features.table.names()[*column].clone(), values[cluster].clone())
                })
                .collect()
        };
        (0..k).map(center).collect()
    }

    /// The features' names, from the one in which the centres lie farthest apart.
    pub(crate) fn telling_columns(&self, sizes: &[usize]) -> Vec<String> {
        let sizes = Array1::from_iter(sizes.iter().map(|&size| size as f64));
        let spread = |values: ArrayView1<f64>| {
            sizes.dot(&(&values - sizes.dot(&values) / sizes.sum()).pow2())
        };
        let mut spreads: Vec<f64> = self.scaled.columns().into_iter().map(spread).collect();
        if let Some(model) = self.prototypes {
            let of_levels = |table: Array2<f64>| {
                table.columns().into_iter().map(spread).sum::<f64>() * model.gamma() / 2.0
            };
            spreads.extend(model.frequencies().into_iter().map(of_levels));
            spreads.iter_mut().zip(model.weights()).for_each(|(spread, weight)| *spread *= weight);
        }
        let mut ranked: Vec<(f64, usize)> =
            spreads.into_iter().zip(self.features.columns()).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        ranked.dedup_by_key(|&mut (_, column)| column);
        ranked.into_iter().map(|(_, column)| self.features.table.names()[column].clone()).collect()
    }
}
