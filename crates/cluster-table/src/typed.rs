//! Rows whose columns have declared types: from Parquet, ARFF, JSON or a data frame.

use std::sync::Arc;

use rayon::prelude::*;

use crate::{
    Error, Levels, MAX_CELL_BYTES, MAX_COLUMNS, Values,
    column::{Column, Declared, Tally},
    floats::Floats,
    format::Piece,
    number::{Content, Signs},
    part::{Body, Origin, Part},
    text::trim,
    values::Datum,
};

/// A column's cells, and what the file says that they are.
pub(crate) struct Stored {
    pub(crate) values: Values,
    pub(crate) declared: Declared,
}

impl From<Values> for Stored {
    fn from(values: Values) -> Self {
        let declared = match values {
            Values::Numbers(_) | Values::Singles(_) | Values::Integers(_) => Declared::Numbers,
            Values::Text(_) => Declared::Strings,
            Values::Booleans(_) | Values::Categories { .. } => Declared::Categories,
            Values::Dates(_) | Values::Timestamps { .. } => Declared::Dates,
        };
        Self { values, declared }
    }
}

/// Where rows are in their file.
pub(crate) enum Numbering {
    /// One after the other, following so many.
    After(usize),
    /// On these lines.
    Lines(Vec<usize>),
}

/// At least one column, and all of one length.
pub(crate) struct Typed {
    columns: Vec<(Arc<Values>, Declared)>,
    numbering: Numbering,
}

pub(crate) fn piece(
    origin: Origin,
    columns: Vec<(String, Stored)>,
    numbering: Numbering,
) -> Result<Piece, Error> {
    let shared = |(name, stored): (_, Stored)| (name, (Arc::new(stored.values), stored.declared));
    let (names, columns): (Vec<String>, _) = columns.into_iter().map(shared).unzip();
    let typed = Typed { columns, numbering };
    typed.check(&origin, &names)?;
    let mut columns = typed.columns(&origin);
    doubt_strings(&mut columns);
    let (positions, bytes) =
        ((0..names.len()).collect(), typed.len() * names.len() * size_of::<f64>());
    let part = Part { origin, positions, body: Body::Typed(typed) };
    Ok(Piece { part, names, columns, notes: Vec::new(), bytes })
}

/// A file that keeps fractions in strings, and has no column of numbers, was converted from text
/// without types. Its strings are then read as that text would be.
fn doubt_strings(columns: &mut [Column]) {
    let is_strings = |column: &Column| column.declared == Declared::Strings;
    let has_numbers =
        |column: &Column| column.declared == Declared::Numbers && column.numbers() > 0;
    let has_fractions = |column: &Column| {
        is_strings(column)
            && column.tally.texts * 10 <= column.numbers()
            && column.values.iter().any(|x| x.fract().abs() > 0.0)
    };
    if !columns.iter().any(has_numbers) && columns.iter().any(has_fractions) {
        columns.iter_mut().filter(|c| is_strings(c)).for_each(|c| c.declared = Declared::Nothing);
    }
}

impl Typed {
    pub(crate) fn len(&self) -> usize {
        self.values(0).len()
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        match &self.numbering {
            Numbering::After(before) => before + row + 1,
            Numbering::Lines(lines) => lines[row],
        }
    }

    pub(crate) fn values(&self, position: usize) -> &Values {
        &self.columns[position].0
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let select =
            |(values, declared): &(Arc<Values>, _)| (Arc::new(values.select(rows)), *declared);
        let numbering = Numbering::Lines(rows.iter().map(|&row| self.line(row)).collect());
        Self { columns: self.columns.iter().map(select).collect(), numbering }
    }

    pub(crate) fn columns(&self, origin: &Origin) -> Vec<Column> {
        self.columns
            .par_iter()
            .map(|(values, declared)| column(values, *declared, origin))
            .collect()
    }

    fn check(&self, origin: &Origin, names: &[String]) -> Result<(), Error> {
        let file = origin.file.clone();
        if names.is_empty() {
            return Err(Error::Empty { file });
        } else if names.len() > MAX_COLUMNS {
            return Err(Error::TooManyColumns { file });
        }
        for (name, values) in names.iter().zip(self.columns.iter().map(|(values, _)| &**values)) {
            let (rows, first) = (values.len(), self.len());
            let refuse = |fault| Err(origin.malformed(None, format!("column {name:?} {fault}")));
            if rows != first {
                return refuse(format!("has {rows} rows, but {:?} has {first}", names[0]));
            }
            if let Values::Categories { levels, codes } = values
                && let Some(code) =
                    codes.iter().find(|&&c| c != Levels::MISSING && c as usize >= levels.len())
            {
                return refuse(format!("has the code {code}, but only {} levels", levels.len()));
            }
            let is_long = |&row: &usize| matches!(values.get(row), Datum::Text(text) if text.len() > MAX_CELL_BYTES);
            let may_be_long = match values {
                Values::Categories { levels, .. } => {
                    levels.iter().any(|level| level.len() > MAX_CELL_BYTES)
                }
                other => matches!(other, Values::Text(_)),
            };
            if may_be_long && let Some(row) = (0..rows).find(is_long) {
                return Err(Error::CellTooLong { file, line: self.line(row) });
            }
        }
        Ok(())
    }
}

fn column(stored: &Arc<Values>, declared: Declared, origin: &Origin) -> Column {
    if let Values::Numbers(cells) = &**stored
        && origin.marks.is_standard()
    {
        let mut tally = Tally::default();
        // One quick pass clears most columns.
        if !cells.iter().fold(true, |all, x| all & x.is_finite()) {
            tally.missing = cells.iter().filter(|x| x.is_nan()).count();
            tally.first_infinite = cells.iter().position(|x| x.is_infinite());
        }
        return Column { values: Floats::Shared(stored.clone()), tally, declared };
    }

    let number = |x: f64| {
        if origin.marks.has_number(x) {
            Content::Missing
        } else {
            Content::Number(x, Signs::default())
        }
    };
    let content = |row| match stored.get(row) {
        Datum::Missing => Content::Missing,
        Datum::Number(x) => number(x),
        Datum::Single(x) => number(x.into()),
        Datum::Integer(n) => number(n as f64),
        Datum::Text(text) => origin.read(trim(text)),
        Datum::Boolean(_) | Datum::Date(_) | Datum::Timestamp { .. }
            if origin.marks.is_standard() =>
        {
            Content::Text
        }
        other => origin.read(&other.text()),
    };
    let mut tally = Tally::default();
    let values: Vec<f64> = if let Values::Categories { levels, codes } = &**stored {
        let contents: Vec<Content> = levels.iter().map(|level| origin.read(trim(level))).collect();
        let content = |code: u32| contents.get(code as usize).copied().unwrap_or(Content::Missing);
        codes.iter().enumerate().map(|(row, &code)| tally.record(row, content(code))).collect()
    } else {
        (0..stored.len()).map(|row| tally.record(row, content(row))).collect()
    };
    Column { values: values.into(), tally, declared }
}
