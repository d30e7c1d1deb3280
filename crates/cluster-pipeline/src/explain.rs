//! Faults and doubts about a table's features, by file, line, column name and flag.

use cluster_core::Error as CoreError;
use cluster_table::{Role, RoleKind};

use crate::{
    ColumnSummary, Error, Notice, Result, features::Features, model::Columns, text::count,
};

impl Features<'_> {
    /// Restates a fault of the matrix by file, line, column name and flag.
    pub(crate) fn explain(&self, error: impl Into<cluster_threeway::Error>) -> Error {
        self.explain_among(error, None)
    }

    /// The same for a matrix of the listed rows.
    pub(crate) fn explain_among(
        &self,
        error: impl Into<cluster_threeway::Error>,
        rows: Option<&[usize]>,
    ) -> Error {
        let table = self.table;
        let cell = |row: usize, index: usize, problem| {
            let row = rows.map_or(row % table.rows(), |rows| rows[row]);
            Error::cell(table, row, self.numeric[index].column, problem)
        };
        let error = match error.into() {
            cluster_threeway::Error::Core(error) => error,
            other => return Error::data(table, other),
        };
        match error {
            CoreError::Cancelled => Error::Cancelled,
            CoreError::Overflow { row, column } => {
                let problem = "this value is so far from the rest that distances would overflow; \
                               correct it, or use --scale standard and --precision f64";
                cell(row, column, problem)
            }
            CoreError::Missing { row, column } => {
                let problem = "this cell is missing, and Mahalanobis distance needs every value; \
                               fill it with `cluster impute`, or drop --distance";
                cell(row, column, problem)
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

    /// A cell's line, and its file if the table has several.
    pub(crate) fn line(&self, row: usize, column: usize) -> String {
        let cluster_table::Place { file, line, unit, .. } = self.table.place(row, column);
        if file == self.table.source_name() {
            format!("{unit} {line}")
        } else {
            format!("{unit} {line} of {file}")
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
            explained: None,
            hint: role.hint.clone(),
        };
        self.roles.iter().enumerate().map(summary).collect()
    }

    /// What was assumed in reading the file, and columns that look like something else.
    pub(crate) fn notices(&self) -> Vec<Notice> {
        let notes = self.table.notes().iter().map(|note| Notice::new("reading", note));
        // Small codes may well be ordered, but an average of postcodes means nothing.
        let is_large = |column| {
            self.table.numbers(column).is_ok_and(|all| all.iter().any(|x| x.abs() >= 100.0))
        };
        let hints = (self.table.names().iter().zip(&self.roles))
            .enumerate()
            .filter(|&(column, (_, role))| {
                role.hint.is_some() && (role.kind != RoleKind::Numeric || is_large(column))
            })
            .filter_map(|(_, (name, role))| {
                Some(format!("column {name:?}: {}", role.hint.as_ref()?))
            });
        notes.chain(hints.map(|hint| Notice::new("column", hint))).collect()
    }

    /// Names each column that `auto` scaling capped.
    pub(crate) fn outlier_notices(&self, known: &Columns) -> Vec<Notice> {
        let columns = self.numeric.iter().zip(known.numeric.iter().map(|numeric| numeric.scale));
        let capped = columns.filter(|(_, scale)| scale.capped).map(|(number, scale)| {
            let (column, values) = (number.column, &number.values);
            let rows: Vec<usize> =
                (0..values.len()).filter(|&row| scale.is_outlier(values[row])).collect();
            let first = rows.first().map(|&row| self.line(row, column));
            outlier_notice(&self.table.names()[column], rows.len(), first)
        });
        capped.collect()
    }
}

/// For a capped column with so many outlying `values`, the first of them on `line`.
pub(crate) fn outlier_notice(column: &str, values: usize, line: Option<String>) -> Notice {
    let message = format!(
        "column {column:?} has {} beyond 6 standard deviations{}, so it was capped at 3; \
         if such values are real, use --scale standard",
        count(values, "value"),
        line.map_or(String::new(), |line| format!(" (first on {line})")),
    );
    Notice::new("outlier", message)
}
