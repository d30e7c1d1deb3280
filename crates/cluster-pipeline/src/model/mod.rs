//! What a fit learned, by column name, and applying it to another table.

mod columns;
mod file;
mod learned;
pub(crate) mod range;

use std::borrow::Cow;

use cluster_core::{Float, Mahalanobis, Partition, Scaling};
use cluster_table::{Decimal, ReadOptions, Table};
pub(crate) use columns::{Columns, Needs, Numeric, scale_for};
pub use file::{FORMAT_VERSION, MAX_MODEL_BYTES};
pub(crate) use learned::Learned;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Assignments, Distance, Error, FitOptions, Method, Precision, Preset, Result,
    features::Features,
    levels::recode,
    prepared::Prepared,
    rows::{Part, flags},
    setup::Setup,
};

/// A fitted model that knows its columns by name.
#[derive(Debug, Clone)]
pub struct Model {
    /// The marks of a missing cell that the training table was read with, besides the standard ones.
    pub(crate) missing: Vec<String>,
    /// Whether the training table had decimal commas.
    pub(crate) decimal_comma: bool,
    /// The column of cohorts, if there is a fit for each.
    pub(crate) by: Option<String>,
    pub(crate) fits: Vec<Fit>,
}

/// The model of one table or cohort. Its fields are those of the model file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fit {
    pub(crate) cohort: Option<String>,
    pub(crate) method: Method,
    pub(crate) k: usize,
    pub(crate) settings: Settings,
    pub(crate) columns: Columns,
    /// Each cluster's grade. Empty if they were not ranked.
    pub(crate) grades: Vec<String>,
    /// For people: `fitted` in the user's names and units.
    pub(crate) prototypes: Vec<Map<String, Value>>,
    pub(crate) weights: Map<String, Value>,
    pub(crate) mahalanobis: Option<Mahalanobis>,
    pub(crate) fitted: Learned,
}

/// How a model was fitted. Only the precision bears on predictions.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    preset: Preset,
    scale: Scaling,
    distance: Distance,
    precision: Precision,
    seed: u64,
    /// The method's own options, where they were given.
    given: Map<String, Value>,
}

impl Settings {
    fn new(options: &FitOptions, scale: Scaling) -> Self {
        let FitOptions { preset, distance, precision, seed, .. } = *options;
        let given = serde_json::json!({
            "n_init": options.n_init, "max_iter": options.max_iter, "tol": options.tol,
            "runs": options.runs, "attributes": options.attributes, "core": options.core,
            "fuzziness": options.fuzziness, "missing_strategy": options.missing_strategy,
            "neighbors": options.neighbors, "gamma": options.gamma,
        });
        let mut given = given.as_object().cloned().unwrap_or_default();
        given.retain(|_, value| !value.is_null());
        Self { preset, scale, distance, precision, seed, given }
    }
}

impl Model {
    /// The method.
    pub fn method(&self) -> Method {
        self.fits[0].method
    }

    /// The number of clusters.
    pub fn k(&self) -> usize {
        self.fits[0].k
    }

    /// The model of `table`. Only DI-WIFCM has training rows to keep; without them it labels an
    /// incomplete row by partial distance.
    pub(crate) fn new(
        table: &Table,
        by: Option<String>,
        mut fits: Vec<Fit>,
        options: &FitOptions,
    ) -> Self {
        for fit in fits.iter_mut().filter(|_| !options.keep_neighbors) {
            if let Learned::DiWifcm(model) = &fit.fitted {
                fit.fitted = Learned::DiWifcm(model.clone().without_rows());
            }
        }
        let decimal_comma = table.dialect().decimal == Decimal::Comma;
        Self { missing: table.missing_marks().to_vec(), decimal_comma, by, fits }
    }

    /// `options` with what the training table showed: its marks of a missing cell, its decimal
    /// mark, and that there is a header, which a file of one row or of only text could leave in doubt.
    pub fn reading(&self, options: &ReadOptions) -> ReadOptions {
        ReadOptions {
            header: options.header.or(self.fits[0].columns.header.then_some(true)),
            expects_comma: self.decimal_comma,
            missing: [&options.missing[..], &self.missing].concat(),
            ..options.clone()
        }
    }

    /// Assigns the rows of a table that was read with [`reading`](Self::reading). Columns match by
    /// name, in any order, and others are left alone. With `memberships`, each row's membership of
    /// every cluster is kept too.
    ///
    /// [`Predictor`](crate::Predictor) adds warnings, and takes a file of any size.
    pub fn predict(&self, table: &Table, memberships: bool) -> Result<Assignments> {
        self.predict_seeing(table, memberships, |_, _, _| {})
    }

    /// Shows `see` the features that each fit was applied to, with that fit's index and its result.
    pub(crate) fn predict_seeing(
        &self,
        table: &Table,
        memberships: bool,
        mut see: impl FnMut(usize, &Features, &Partition),
    ) -> Result<Assignments> {
        let mut predict = |index: usize, table: &Table| {
            let fit = &self.fits[index];
            let features = Features::of_model(table, &fit.columns, Needs::Model)?;
            fit.assign(&features, memberships)
                .inspect(|part| see(index, &features, &part.partition))
        };
        let mut rows = Assignments::new(self, table.rows(), memberships);
        let Some(by) = &self.by else {
            rows.add(predict(0, table)?, None);
            return Ok(rows);
        };
        let absent =
            || Error::data(table, format!("the model needs the column {by:?}; add or rename it"));
        let known: Vec<String> = self.fits.iter().filter_map(|fit| fit.cohort.clone()).collect();
        let cohorts =
            recode(table, &[(table.column_named(by).ok_or_else(absent)?, &known)]).remove(0);
        for (index, members) in crate::cohorts::members(&cohorts).into_iter().enumerate() {
            if !members.is_empty() {
                rows.add(predict(index, &table.select_rows(&members))?, Some(&members));
            }
        }
        Ok(rows)
    }
}

/// Scaled rows as a method sees them. The mixed methods apply the user's emphasis themselves.
pub(crate) fn seen_by<'a, T: Float>(
    method: Method,
    columns: &Columns,
    mahalanobis: Option<&Mahalanobis>,
    rows: &'a Prepared<T>,
) -> cluster_core::Result<Cow<'a, Prepared<T>>> {
    Ok(match mahalanobis {
        Some(metric) => Cow::Owned(rows.with_numbers(metric.whiten(rows.numbers.view())?)),
        None if method.takes_categories() => Cow::Borrowed(rows),
        None => columns.weigh(rows),
    })
}

impl Fit {
    pub(crate) fn new(
        setup: &Setup,
        k: usize,
        mahalanobis: Option<Mahalanobis>,
        fitted: Learned,
    ) -> cluster_core::Result<Self> {
        let mut fit = Self {
            cohort: None,
            method: setup.method,
            k,
            settings: Settings::new(setup.options, setup.scaling),
            columns: setup.columns.clone(),
            grades: Vec::new(),
            prototypes: Vec::new(),
            weights: Map::new(),
            mahalanobis,
            fitted,
        };
        fit.describe().map(|()| fit)
    }

    pub(crate) fn assign(&self, features: &Features, memberships: bool) -> Result<Part> {
        match self.settings.precision {
            Precision::F32 => self.assign_in::<f32>(features, memberships),
            Precision::F64 => self.assign_in::<f64>(features, memberships),
        }
    }

    fn assign_in<T: Float>(&self, features: &Features, memberships: bool) -> Result<Part> {
        let rows = self.columns.prepare::<T>(features, None)?;
        let assign = || {
            let rows = seen_by(self.method, &self.columns, self.mahalanobis.as_ref(), &rows)?;
            let partition = self.fitted.predict(&rows)?;
            let memberships = memberships.then(|| self.fitted.memberships(&rows, &partition));
            Ok::<_, cluster_threeway::Error>((memberships.transpose()?, partition))
        };
        let (memberships, partition) = assign().map_err(|error| features.explain(error))?;
        Ok(Part {
            partition,
            flags: flags(features, self),
            memberships,
            grades: self.grades.clone(),
        })
    }

    /// The numeric centres, in scaled units.
    pub(crate) fn centers(&self) -> cluster_core::Result<Array2<f64>> {
        let centers = self.fitted.centers();
        match &self.mahalanobis {
            Some(metric) => metric.unwhiten(centers.view()),
            None if self.method.takes_categories() => Ok(centers),
            None => Ok(centers / self.columns.roots()),
        }
    }

    /// The centres by column name, in the table's order. `restored` gives what to add to a cluster's
    /// value in a numeric feature.
    pub(crate) fn named_centers(
        &self,
        restored: impl Fn(usize, usize) -> f64,
    ) -> cluster_core::Result<Vec<Map<String, Value>>> {
        let (centers, modes) =
            (self.centers()?, self.fitted.prototypes().map(|model| model.modes()));
        let center = |cluster: usize| {
            let numbers = self.columns.numeric.iter().enumerate().map(|(index, numeric)| {
                let value = numeric.scale.invert(centers[[cluster, index]]);
                numeric.transform.name(value + restored(cluster, index))
            });
            let codes = modes.iter().flat_map(|modes| modes.row(cluster).to_vec());
            let levels = (self.columns.categorical.iter().zip(codes))
                .map(|(known, code)| Value::from(known.levels.get(code as usize).cloned()));
            self.by_name(numbers.chain(levels))
        };
        Ok((0..self.k).map(center).collect())
    }

    /// How much each feature counts in distances.
    pub(crate) fn feature_weights(&self) -> Vec<f64> {
        match self.fitted.prototypes() {
            Some(model) => model.weights().to_vec(),
            None => self.columns.features().map(|(.., emphasis)| emphasis).collect(),
        }
    }

    /// A value for each feature, by name and in the table's order.
    pub(crate) fn by_name(&self, values: impl Iterator<Item = Value>) -> Map<String, Value> {
        let mut named: Vec<_> = self.columns.features().zip(values).collect();
        named.sort_by_key(|&((_, position, _), _)| position);
        named.into_iter().map(|((name, ..), value)| (name.into(), value)).collect()
    }

    /// Writes out the parts that are for people.
    fn describe(&mut self) -> cluster_core::Result<()> {
        self.prototypes = self.named_centers(|_, _| 0.0)?;
        self.weights = self.by_name(self.feature_weights().into_iter().map(Value::from));
        Ok(())
    }
}
