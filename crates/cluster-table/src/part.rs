//! The rows that a table has from one file, with their cells as the file had them.

use crate::{
    Dialect, Error, Format, Place, ReadOptions,
    column::Column,
    delimited::{Field, Rows},
    number::{Content, Marks},
    typed::Typed,
};

/// The rows in one piece of parallel work. It depends on the table alone, never on the threads.
pub(crate) fn block_rows(columns: usize) -> usize {
    ((1 << 16) / columns.max(1)).clamp(64, 8192)
}

/// A file, and how its cells are read.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) file: String,
    pub(crate) dialect: Dialect,
    pub(crate) marks: Marks,
    budget: u64,
}

impl Origin {
    pub(crate) fn new(file: String, dialect: Dialect, options: &ReadOptions) -> Self {
        let marks = Marks::new(&options.missing, dialect.decimal);
        Self { file, dialect, marks, budget: options.budget() }
    }

    /// What a trimmed cell holds.
    pub(crate) fn read(&self, text: &str) -> Content {
        self.marks.read(text, self.dialect.decimal)
    }

    pub(crate) fn place(&self, line: usize, column: String) -> Place {
        let has_lines =
            matches!(self.dialect.format, Format::Delimited | Format::Arff | Format::Json);
        Place {
            file: self.file.clone(),
            line,
            unit: if has_lines { "line" } else { "row" },
            column,
        }
    }

    /// Refuses to take more memory than the budget on the file's word.
    pub(crate) fn afford(&self, bytes: usize) -> Result<(), Error> {
        if bytes as u64 > self.budget { Err(self.over_budget()) } else { Ok(()) }
    }

    pub(crate) fn with_budget(&self, budget: u64) -> Self {
        Self { budget, ..self.clone() }
    }

    pub(crate) fn over_budget(&self) -> Error {
        Error::OverBudget { file: self.file.clone(), budget: self.budget }
    }

    /// `cause` is a library's, and may quote any amount of the file.
    #[cfg(any(feature = "parquet", feature = "workbooks"))]
    pub(crate) fn damaged(&self, what: &str, cause: &str) -> Error {
        let cause: String = cause.chars().filter(|c| !c.is_control()).take(120).collect();
        self.malformed(None, format!("the {what} is damaged ({cause}); export it again"))
    }

    pub(crate) fn malformed(&self, line: Option<usize>, fault: impl Into<String>) -> Error {
        Error::Malformed { file: self.file.clone(), line, fault: fault.into() }
    }
}

pub(crate) struct Part {
    pub(crate) origin: Origin,
    /// For each column of the table, which of the file's it is.
    pub(crate) positions: Vec<usize>,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Text(Rows),
    Typed(Typed),
}

impl Part {
    pub(crate) fn rows(&self) -> usize {
        match &self.body {
            Body::Text(rows) => rows.len(),
            Body::Typed(typed) => typed.len(),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        match &self.body {
            Body::Text(rows) => rows.span(),
            Body::Typed(typed) => 16 * typed.len() * self.positions.len(),
        }
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        match &self.body {
            Body::Text(rows) => rows.line(row),
            Body::Typed(typed) => typed.line(row),
        }
    }

    pub(crate) fn row(&self, row: usize) -> Row<'_> {
        let mut cells = Row { part: self, row, fields: Vec::new(), spelled: String::new() };
        cells.seek(row);
        cells
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let body = match &self.body {
            Body::Text(text) => Body::Text(text.select(rows)),
            Body::Typed(typed) => Body::Typed(typed.select(rows)),
        };
        // What was affordable once stays so.
        let origin = self.origin.with_budget(u64::MAX);
        Self { origin, positions: self.positions.clone(), body }
    }

    /// The table's columns, for rows that have been read before.
    pub(crate) fn reread(&self) -> Vec<Column> {
        let mut all = match &self.body {
            Body::Text(rows) => rows.parse(&self.origin).expect("these rows were parsed before"),
            Body::Typed(typed) => typed.columns(&self.origin),
        };
        self.positions.iter().map(|&at| std::mem::take(&mut all[at])).collect()
    }
}

/// The cells of one row of a part, as text. It moves from row to row with the same buffers.
pub(crate) struct Row<'a> {
    part: &'a Part,
    row: usize,
    fields: Vec<Field<'a>>,
    spelled: String,
}

impl Row<'_> {
    #[inline]
    pub(crate) fn seek(&mut self, row: usize) {
        self.row = row;
        if let Body::Text(rows) = &self.part.body {
            self.fields.clear();
            self.fields.extend(rows.fields(row));
        }
    }

    #[inline]
    pub(crate) fn field(&mut self, column: usize) -> Field<'_> {
        let position = self.part.positions[column];
        match &self.part.body {
            Body::Text(_) => self.fields.get(position).copied().unwrap_or_default(),
            Body::Typed(typed) => {
                self.spelled.clear();
                typed.values(position).get(self.row).spell(&mut self.spelled);
                Field { raw: self.spelled.as_bytes(), quoted: false }
            }
        }
    }
}
