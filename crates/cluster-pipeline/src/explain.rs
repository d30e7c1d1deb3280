//! Faults and doubts about a table's features, by file, line, column name and flag.

use cluster_core::{Error as CoreError, Scaler};
use cluster_table::{Role, RoleKind};

use crate::{ColumnSummary, Error, Notice, Result, features::Features, text::count};

impl Features<'_> {
    /// Restates a fault of the matrix by file, line, column name and flag.
    pub(crate) fn explain(&self, error: CoreError) -> Error {
        let table = self.table;
        match error {
            CoreError::Overflow { row, column } => {
                let problem = "this value is so far from the rest that distances would overflow; \
                               correct it, or use --scale standard and --precision f64";
                Error::cell(table, row % table.rows(), self.numeric[column], problem)
            }
            CoreError::Missing { row, column } => {
                let problem = "this cell is missing, and Mahalanobis distance needs every value; \
                               fill it with `cluster impute`, or drop --distance";
                Error::cell(table, row, self.numeric[column], problem)
            }
            CoreError::Underflow { .. } => {
                Error::data(table, format_args!("{error} with --scale auto"))
            }
            CoreError::EmptyColumn { column } => {
                let name = self.name(column);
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

    pub(crate) fn explain_three_way(&self, error: cluster_threeway::Error) -> Error {
        match error {
            cluster_threeway::Error::Core(error) => self.explain(error),
            other => Error::data(self.table, other),
        }
    }

    /// Refuses a table with no feature, and says where its columns went.
    pub(crate) fn require_any(&self) -> Result<()> {
        if self.columns().next().is_some() {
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
                "column {:?} has {} beyond 6 standard deviations{}, so it was capped at 3; \
                 if such values are real, use --scale standard",
                self.table.names()[column],
                count(rows.len(), "value"),
                first.map_or(String::new(), |line| format!(" (first on line {line})")),
            );
            Notice::new("outlier", message)
        });
        capped.collect()
    }
}
