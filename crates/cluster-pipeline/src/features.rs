//! From a table's columns to the scaled numbers and the level codes that the methods take.

use std::collections::HashMap;

use cluster_core::{
    ColumnScale, Error as CoreError, Float, Input, Intervals, Mixed, Scaler, Scaling,
};
use cluster_table::{Levels, Role, RoleKind, RoleOptions, Table, fold};
use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder, concatenate};

use crate::{Error, Model, Result, added::earlier_results};

/// A categorical feature.
pub(crate) struct Category {
    pub(crate) column: usize,
    pub(crate) levels: Levels,
}

/// A table with a role for each column.
pub(crate) struct Features<'a> {
    pub(crate) table: &'a Table,
    pub(crate) roles: Vec<Role>,
    /// The table's numeric features, in the order of the matrix, and their values.
    pub(crate) numeric: Vec<usize>,
    pub(crate) values: Vec<&'a [f64]>,
    pub(crate) categorical: Vec<Category>,
    /// Whether they are the lower ends and then the upper ends of intervals.
    is_intervals: bool,
    /// The number of features that each row lacks, and the number there are.
    gaps: Vec<u32>,
    count: u32,
    /// Each row's weight, and 0 for a row with no feature. `None` if all are 1.
    pub(crate) weights: Option<Array1<f64>>,
}

impl<'a> Features<'a> {
    pub(crate) fn new(table: &'a Table, options: &RoleOptions) -> Result<Self> {
        let mut options = options.clone();
        // `score` expects an earlier result. Elsewhere, a lone `cluster` may be the user's own column.
        options
            .leave_out
            .extend(earlier_results(table, if options.labels.is_some() { 1 } else { 2 }));
        let roles = table.roles(&options)?;
        let category = |column| Category { column, levels: table.levels(column) };
        let categorical =
            with_role(&roles, RoleKind::Categorical).into_iter().map(category).collect();
        Self::assemble(table, with_role(&roles, RoleKind::Numeric), categorical, roles)
    }

    /// The columns that a model names, with its level codes. No column has a role.
    pub(crate) fn of_model(table: &'a Table, model: &Model) -> Result<Self> {
        let find = |name: &String| {
            let absent = || {
                Error::data(
                    table,
                    format_args!("the model needs the column {name:?}; add or rename it"),
                )
            };
            table.column_named(name).ok_or_else(absent)
        };
        let category = |(name, known): &(String, Vec<String>)| {
            find(name)
                .map(|column| Category { column, levels: recode(table.levels(column), known) })
        };
        let numeric = model.numeric.iter().map(find).collect::<Result<_>>()?;
        Self::assemble(
            table,
            numeric,
            model.categorical.iter().map(category).collect::<Result<_>>()?,
            Vec::new(),
        )
    }

    fn assemble(
        table: &'a Table,
        numeric: Vec<usize>,
        categorical: Vec<Category>,
        roles: Vec<Role>,
    ) -> Result<Self> {
        let values = numbers(table, &numeric)?;
        let mut gaps = vec![0; table.rows()];
        for (_, values) in
            numeric.iter().zip(&values).filter(|(column, _)| table.missing(**column) > 0)
        {
            gaps.iter_mut()
                .zip(*values)
                .for_each(|(gaps, value)| *gaps += u32::from(value.is_nan()));
        }
        for category in &categorical {
            gaps.iter_mut()
                .zip(&category.levels.codes)
                .for_each(|(gaps, &code)| *gaps += u32::from(code == Levels::MISSING));
        }
        let count = (numeric.len() + categorical.len()) as u32;
        let mut features = Self {
            table,
            roles,
            numeric,
            values,
            categorical,
            is_intervals: false,
            gaps,
            count,
            weights: None,
        };
        features.weights = features.read_weights()?;
        Ok(features)
    }

    /// Reads each pair `NAME_lo`, `NAME_hi` as an interval, and any other number as both of its ends.
    pub(crate) fn pair_intervals(&mut self) -> Result<()> {
        let table = self.table;
        let partner = |column: usize, own: &str, other: &str| {
            let name = fold(&table.names()[column]);
            let partner = table.column_named(&format!("{}{other}", name.strip_suffix(own)?))?;
            table.numbers(partner).is_ok().then_some(partner)
        };
        let mut pairs: Vec<[usize; 2]> = Vec::new();
        for &column in &self.numeric {
            let pair = [
                partner(column, "_hi", "_lo").unwrap_or(column),
                partner(column, "_lo", "_hi").unwrap_or(column),
            ];
            // One end may have been left out as constant, but it is still an end.
            if pair[0] == column || !self.numeric.contains(&pair[0]) {
                pairs.push(pair);
            }
        }
        if pairs.iter().all(|[lower, upper]| lower == upper) {
            let problem = "ifcm needs column pairs such as mass_lo and mass_hi; for plain numbers use --method fcm";
            return Err(Error::data(table, problem));
        }
        self.numeric = (0..2).flat_map(|end| pairs.iter().map(move |pair| pair[end])).collect();
        self.values = numbers(table, &self.numeric)?;
        self.is_intervals = true;
        match Intervals::from_ends(self.matrix()) {
            Err(CoreError::ReversedInterval { row, column, lower, upper }) => {
                let problem =
                    format!("the lower end {lower} is above the upper end {upper}; swap them");
                Err(Error::cell(table, row, self.numeric[column], &problem))
            }
            checked => checked.map(drop).map_err(|error| self.explain(error)),
        }
    }

    fn read_weights(&self) -> Result<Option<Array1<f64>>> {
        let mut weights = None;
        if let Some(column) = self.column(RoleKind::Weight) {
            let values = self.table.numbers(column)?;
            if let Some(row) = values.iter().position(|weight| weight.is_nan() || *weight < 0.0) {
                let problem =
                    "a weight must be a number, 0 or more; 0 leaves the row out of the fit";
                return Err(Error::cell(self.table, row, column, problem));
            }
            weights = Some(Array1::from(values.to_vec()));
        }
        for row in (0..self.table.rows()).filter(|&row| self.is_empty(row)) {
            weights.get_or_insert_with(|| Array1::ones(self.table.rows()))[row] = 0.0;
        }
        Ok(weights)
    }

    /// The first column with this role.
    pub(crate) fn column(&self, kind: RoleKind) -> Option<usize> {
        self.roles.iter().position(|role| role.kind == kind)
    }

    /// The table's column for each of the methods': numeric ones, and then categorical ones.
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.numeric.iter().copied().chain(self.categorical.iter().map(|category| category.column))
    }

    /// The name of one of [`columns`](Self::columns).
    pub(crate) fn name(&self, index: usize) -> &str {
        self.columns().nth(index).map_or("", |column| &self.table.names()[column])
    }

    /// The names of the numeric features, and the names and levels of the categorical ones.
    pub(crate) fn names(&self) -> (Vec<String>, Vec<(String, Vec<String>)>) {
        let name = |column: usize| self.table.names()[column].clone();
        let categorical = self
            .categorical
            .iter()
            .map(|category| (name(category.column), category.levels.names.clone()));
        (self.numeric.iter().copied().map(name).collect(), categorical.collect())
    }

    /// Whether a row lacks every feature.
    pub(crate) fn is_empty(&self, row: usize) -> bool {
        self.gaps[row] > 0 && self.gaps[row] == self.count
    }

    /// Whether a row lacks any feature.
    pub(crate) fn is_incomplete(&self, row: usize) -> bool {
        self.gaps[row] > 0
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub(crate) fn input<'b, T: Float>(&'b self, x: &'b Array2<T>) -> Input<'b, T> {
        Input {
            weights: self.weights.as_ref().map(|weights| weights.view()),
            ..Input::new(x.view())
        }
    }

    /// The scaled numbers `x` with the categories.
    pub(crate) fn mixed<T: Float>(&self, x: &Array2<T>) -> Result<Mixed<T>> {
        self.mixed_rows(x.view(), |row| row)
    }

    /// The same for some rows. `source_row` gives the table's row for each of `x`.
    pub(crate) fn mixed_rows<T: Float>(
        &self,
        x: ArrayView2<T>,
        source_row: impl Fn(usize) -> usize,
    ) -> Result<Mixed<T>> {
        let code =
            |(row, index): (usize, usize)| self.categorical[index].levels.codes[source_row(row)];
        let codes = Array2::from_shape_fn((x.nrows(), self.categorical.len()), code);
        Mixed::new(x, codes.view()).map_err(|error| self.explain(error))
    }

    /// The numeric features as they are.
    pub(crate) fn matrix(&self) -> Array2<f64> {
        let shape = (self.table.rows(), self.values.len()).f();
        Array2::from_shape_vec(shape, self.values.concat()).expect("every column has every row")
    }

    /// The numeric features scaled, and their scaler.
    pub(crate) fn scaled<T: Float>(&self, scaling: Scaling) -> Result<(Array2<T>, Scaler)> {
        let x = self.matrix();
        let fit = |scaling| self.scaler(scaling, &x).map_err(|error| self.explain(error));
        let scaler = if scaling == Scaling::None && size_of::<T>() < size_of::<f64>() {
            // A shift changes no distance, and spares f32 the digits that all of a column shares.
            let shift = |scale: &ColumnScale| ColumnScale { spread: 1.0, ..*scale };
            fit(Scaling::Robust)?.columns().iter().map(shift).collect()
        } else {
            fit(scaling)?
        };
        Ok((scaler.transform_to(x.view()).map_err(|error| self.explain(error))?, scaler))
    }

    fn scaler(&self, scaling: Scaling, x: &Array2<f64>) -> cluster_core::Result<Scaler> {
        if !self.is_intervals {
            return Scaler::fit(scaling, self.input(x));
        }
        // Both ends of an interval share one scale.
        let (lower, upper) = x.view().split_at(Axis(1), x.ncols() / 2);
        let weights = Array1::from_shape_fn(2 * x.nrows(), |row| self.weight(row % x.nrows()));
        let ends = concatenate![Axis(0), lower, upper];
        let scaler = Scaler::fit(scaling, Input::new(ends.view()).weights(weights.view()))?;
        Ok(scaler.columns().repeat(2).into_iter().collect())
    }
}

/// `levels` in the codes of `known`. Every level that is not among those gets the next code.
pub(crate) fn recode(levels: Levels, known: &[String]) -> Levels {
    let known_codes: HashMap<String, u32> = known.iter().map(|name| fold(name)).zip(0..).collect();
    let new_code =
        |name: &String| known_codes.get(&fold(name)).copied().unwrap_or(known.len() as u32);
    let new_codes: Vec<u32> = levels.names.iter().map(new_code).collect();
    let codes = levels
        .codes
        .iter()
        .map(|&code| new_codes.get(code as usize).copied().unwrap_or(Levels::MISSING));
    Levels { names: known.to_vec(), codes: codes.collect() }
}

fn numbers<'a>(table: &'a Table, columns: &[usize]) -> Result<Vec<&'a [f64]>> {
    columns.iter().map(|&column| Ok(table.numbers(column)?)).collect()
}

fn with_role(roles: &[Role], kind: RoleKind) -> Vec<usize> {
    (0..roles.len()).filter(|&column| roles[column].kind == kind).collect()
}
