//! Filling a table's missing numbers from the nearest rows.

use cluster_table::{Destination, Edits, Fill, NewColumn, RoleKind, Table};
use serde::Serialize;

use crate::{ColumnSummary, Error, ImputeOptions, Notice, Result, features::Features, text::count};

/// What was filled in.
#[derive(Debug, Clone, Serialize)]
pub struct Imputation {
    /// The table's rows.
    pub rows: usize,
    /// Every column and its role.
    pub columns: Vec<ColumnSummary>,
    /// The cells that were filled.
    pub filled: usize,
    /// What the user should know.
    pub warnings: Vec<Notice>,
}

/// Writes the table with the gaps in its numeric features filled, by
/// [`NeighborIntervals`](cluster_fuzzy::NeighborIntervals). Every other cell stays as it was typed.
pub fn impute(table: &Table, options: &ImputeOptions, to: &Destination) -> Result<Imputation> {
    let features = Features::new(table, &options.roles, &Default::default())?;
    if features.numeric.is_empty() {
        return Err(Error::data(
            table,
            "there is no numeric column to fill; `cluster inspect` says why",
        ));
    }
    let (x, explain) = (features.matrix(), |error| features.explain(error));
    let settings = options.preset.intervals(options.neighbors).seed(options.seed);
    let neighbors = settings.fit(features.input(&x)).map_err(explain)?;
    let columns = features.numeric.iter().map(|number| number.column).enumerate();
    // A constant column is no feature, but there is no doubt about its gaps. Unless it is of ones:
    // in a column of ticks, a gap means no.
    let constant = |column: usize| {
        let value = table.numbers(column).ok()?.iter().copied().find(|value| !value.is_nan())?;
        (features.roles[column].is_constant() && value != 1.0)
            .then_some((column, Box::new(move |_| value) as Fill))
    };
    let edits =
        Edits { fill: (0..table.names().len()).filter_map(constant).collect(), ..Edits::default() };
    let of_constants: usize = edits.fill.iter().map(|&(column, _)| table.missing(column)).sum();
    if options.intervals {
        let intervals = neighbors.intervals(x.view()).map_err(explain)?;
        let ends = |(index, column): (usize, usize)| {
            let ends =
                [("lo", intervals.lower()), ("hi", intervals.upper())].map(|(end, values)| {
                    NewColumn {
                        name: format!("{}_{end}", table.names()[column]),
                        write: Box::new(move |row, cell| cell.number(values[[row, index]])),
                    }
                });
            (column, ends.into())
        };
        table.write(to, &Edits { replace: columns.map(ends).collect(), ..edits })?;
    } else {
        let filled = &neighbors.impute(x.view()).map_err(explain)?;
        let fill = |(index, column)| (column, Box::new(move |row| filled[[row, index]]) as Fill);
        table.write(
            to,
            &Edits { fill: columns.map(fill).chain(edits.fill).collect(), ..Edits::default() },
        )?;
    }

    let columns = features.summaries();
    let missing = |role| {
        columns
            .iter()
            .filter(|column| column.role == role)
            .map(|column| column.missing)
            .sum::<usize>()
    };
    let mut warnings = features.notices();
    let unfilled: usize =
        missing(RoleKind::Categorical) + missing(RoleKind::Ignored) - of_constants;
    if unfilled > 0 {
        let message = format!(
            "left {} in columns that are not numeric features",
            count(unfilled, "missing cell")
        );
        warnings.push(Notice::new("unfilled", message));
    }
    let blank = x.rows().into_iter().filter(|row| row.iter().all(|cell| cell.is_nan())).count();
    if blank > 0 {
        let message =
            format!("{} had no number to compare, and took the column means", count(blank, "row"));
        warnings.push(Notice::new("empty-rows", message));
    }
    Ok(Imputation {
        rows: table.rows(),
        filled: missing(RoleKind::Numeric) + of_constants,
        columns,
        warnings,
    })
}
