//! From a table's columns to a scaled matrix, and from that matrix's faults back to the table.

use cluster_core::{ColumnScale, Error as CoreError, Float, Input, Intervals, Scaler, Scaling};
use cluster_table::{Role, RoleKind, RoleOptions, Table, fold};
use ndarray::{Array1, Array2, Axis, ShapeBuilder, concatenate};

use crate::{ColumnSummary, Error, Notice, Result, added::earlier_results, text::count};

/// A table with a role for each column.
pub(crate) struct Features<'a> {
    pub(crate) table: &'a Table,
    pub(crate) roles: Vec<Role>,
    /// The table's numeric features, in the order of the matrix, and their values.
    pub(crate) numeric: Vec<usize>,
    pub(crate) values: Vec<&'a [f64]>,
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
        let numeric = with_role(&roles, RoleKind::Numeric);
        let values = numbers(table, &numeric)?;

        let mut gaps = vec![0; table.rows()];
        for (_, values) in
            numeric.iter().zip(&values).filter(|(column, _)| table.missing(**column) > 0)
        {
            gaps.iter_mut()
                .zip(*values)
                .for_each(|(gaps, value)| *gaps += u32::from(value.is_nan()));
        }
        let count = numeric.len() as u32;
        let mut features =
            Self { count, table, roles, numeric, values, is_intervals: false, gaps, weights: None };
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

    pub(crate) fn categorical(&self) -> Vec<usize> {
        with_role(&self.roles, RoleKind::Categorical)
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

    /// Restates a fault of the matrix by file, line, column name and flag.
    pub(crate) fn explain(&self, error: CoreError) -> Error {
        let table = self.table;
        match error {
            CoreError::Overflow { row, column } => {
                let problem = "this value is so large that distances would overflow; \
                               correct it, or use --scale standard and --precision f64";
                Error::cell(table, row % table.rows(), self.numeric[column], problem)
            }
            CoreError::Underflow { .. } => {
                Error::data(table, format_args!("{error} with --scale auto"))
            }
            CoreError::EmptyColumn { column } => {
                let name = &table.names()[self.numeric[column]];
                let problem = "has no value in any row that counts; leave it out with --ignore";
                Error::data(table, format_args!("column {name:?} {problem}"))
            }
            CoreError::Setting { name, value, expected } if !name.contains(' ') => {
                let flag =
                    if name == "k" { "-k".into() } else { format!("--{}", name.replace('_', "-")) };
                Error::Usage(format!("{flag} is {value}, but it must be {expected}"))
            }
            CoreError::TooManyClusters { .. } | CoreError::ImpossibleK { k: 0, .. } => {
                Error::Usage(error.to_string())
            }
            _ => Error::data(table, error),
        }
    }

    /// Refuses a table with no feature, and says where its columns went.
    pub(crate) fn require_any(&self) -> Result<()> {
        if !self.numeric.is_empty() || !self.categorical().is_empty() {
            return Ok(());
        }
        let fates = self.table.names().iter().zip(&self.roles).take(3);
        let fates: Vec<String> =
            fates.map(|(name, role)| format!("{name:?}: {}", role.reason)).collect();
        let problem = format!(
            "no column is left to cluster ({}); `cluster inspect` lists them all, and --columns keeps one",
            fates.join("; ")
        );
        Err(Error::data(self.table, problem))
    }

    pub(crate) fn summaries(&self) -> Vec<ColumnSummary> {
        let summary = |(column, role): (usize, &Role)| ColumnSummary {
            name: self.table.names()[column].clone(),
            role: role.kind,
            reason: role.reason.clone(),
            missing: self.table.missing(column),
            weight: matches!(role.kind, RoleKind::Numeric | RoleKind::Categorical).then_some(1.0),
            hint: role.hint.clone(),
        };
        self.roles.iter().enumerate().map(summary).collect()
    }

    /// What was assumed in reading the file, and text columns that look like something else.
    pub(crate) fn notices(&self) -> Vec<Notice> {
        let notes = self.table.notes().iter().map(|note| Notice::new("reading", note));
        let hints = (self.table.names().iter().zip(&self.roles))
            .filter(|(_, role)| role.kind != RoleKind::Numeric)
            .filter_map(|(name, role)| Some(format!("column {name:?}: {}", role.hint.as_ref()?)));
        notes.chain(hints.map(|hint| Notice::new("column", hint))).collect()
    }

    /// Names each column that `auto` scaling capped.
    pub(crate) fn outlier_notices(&self, scaler: &Scaler) -> Vec<Notice> {
        let columns = self.numeric.iter().zip(&self.values).zip(scaler.columns());
        let capped = columns.filter(|(_, scale)| scale.capped).map(|((&column, values), scale)| {
            let rows: Vec<usize> =
                (0..values.len()).filter(|&row| scale.is_outlier(values[row])).collect();
            let first = rows.first().map(|&row| self.table.place(row, column).line);
            let message = format!(
                "column {:?} has {} beyond 6 standard deviations{}, so it was capped at 3",
                self.table.names()[column],
                count(rows.len(), "value"),
                first.map_or(String::new(), |line| format!(" (first on line {line})")),
            );
            Notice::new("outlier", message)
        });
        capped.collect()
    }
}

fn numbers<'a>(table: &'a Table, columns: &[usize]) -> Result<Vec<&'a [f64]>> {
    columns.iter().map(|&column| Ok(table.numbers(column)?)).collect()
}

fn with_role(roles: &[Role], kind: RoleKind) -> Vec<usize> {
    (0..roles.len()).filter(|&column| roles[column].kind == kind).collect()
}
