//! What can go wrong, and where.

use std::{fmt, io};

use crate::{Dialect, Format, MAX_CELL_BYTES, MAX_COLUMNS, MAX_LEVELS};

/// Where a cell is in its file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// The file's name.
    pub file: String,
    /// The line on which the row starts, counting from 1; in a file with no lines, the row.
    pub line: usize,
    /// What [`line`](Self::line) counts: `line` or `row`.
    pub unit: &'static str,
    /// The column's name.
    pub column: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} {}, column {:?}", self.file, self.unit, self.line, self.column)
    }
}

/// A failure to read or write a table. Each message names the cause and the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not read a file, or its gzip stream is damaged.
    #[error("cannot read {file}: {cause}")]
    Read {
        /// The file's name.
        file: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The system could not write a file.
    #[error("cannot write {file}: {cause}")]
    Write {
        /// The file's name.
        file: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is of a kind that is not read.
    #[error("{file} is {format}, which cannot be read; save the table as CSV")]
    Unsupported {
        /// The file's name.
        file: String,
        /// What it seems to be.
        format: &'static str,
    },
    /// The file breaks the rules of its format.
    #[error("{file}{}: {fault}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Malformed {
        /// The file's name.
        file: String,
        /// The line at fault, in a text file.
        line: Option<usize>,
        /// What is wrong, and the cure.
        fault: String,
    },
    /// A file that is read in batches contradicts what its first rows showed.
    #[error("{place}: {cause}")]
    Contradicted {
        /// The cell that does so.
        place: Place,
        /// How, and the cure.
        cause: String,
    },
    /// The bytes are not text in the encoding that was tried.
    #[error(
        "{file}, line {line}: this is not {encoding} text; name the file's encoding with \
         --encoding (such as windows-1252, shift_jis or utf-16le), or save it as UTF-8 CSV"
    )]
    Undecodable {
        /// The file's name.
        file: String,
        /// The first line at fault.
        line: usize,
        /// The encoding that was tried.
        encoding: &'static str,
    },
    /// The file is empty, or holds only a header.
    #[error("{file} has no rows of data{advice}")]
    NoRows {
        /// The file's name.
        file: String,
        /// What may help.
        advice: &'static str,
    },
    /// The file holds nothing but blanks.
    #[error("{file} is empty; export the table again")]
    Empty {
        /// The file's name.
        file: String,
    },
    /// A row has more or fewer cells than the table has columns.
    #[error(
        "{file}, line {line}: expected {expected} cells, found {found}; mend the line (a cell that \
         holds a separator needs quotes), or pass --separator if it is not {separator}"
    )]
    Ragged {
        /// The file's name.
        file: String,
        /// The row's line.
        line: usize,
        /// The number of columns.
        expected: usize,
        /// The number of cells in the row.
        found: usize,
        /// The separator in use.
        separator: crate::Separator,
    },
    /// A quoted cell runs to the end of the file.
    #[error("{file}, line {line}: a quote opens and never closes; close it or remove it")]
    UnclosedQuote {
        /// The file's name.
        file: String,
        /// The row's line.
        line: usize,
    },
    /// Nothing in the file tells a decimal mark from a thousands separator.
    #[error(
        "{place}: the mark in {cell:?} may be a decimal mark or a thousands separator; \
         pass --decimal point or --decimal comma"
    )]
    AmbiguousDecimal {
        /// The first such cell.
        place: Place,
        /// Its text.
        cell: String,
    },
    /// Files that are read together have different columns.
    #[error(
        "column {column:?} is in {has} but not in {lacks}; files read together need the same columns"
    )]
    DifferentColumns {
        /// The column's name.
        column: String,
        /// A file that has it.
        has: String,
        /// A file that lacks it.
        lacks: String,
    },
    /// There is text where a number is needed.
    #[error("{place}: {cell:?} is not a number; {cure}")]
    NotANumber {
        /// The first such cell.
        place: Place,
        /// Its text.
        cell: String,
        /// What to do about it.
        cure: String,
    },
    /// A number is infinite, or too large for an `f64`.
    #[error("{place}: {cell:?} is infinite; correct it, or pass --missing={cell:?}")]
    Infinite {
        /// The first such cell.
        place: Place,
        /// Its text.
        cell: String,
    },
    /// The table is wider than [`MAX_COLUMNS`].
    #[error("{file} has more than the limit of {MAX_COLUMNS} columns; keep fewer")]
    TooManyColumns {
        /// The file's name.
        file: String,
    },
    /// A cell is longer than [`MAX_CELL_BYTES`].
    #[error(
        "{file}, line {line}: a cell is over the limit of {} MiB; look for a stray quote",
        MAX_CELL_BYTES >> 20
    )]
    CellTooLong {
        /// The file's name.
        file: String,
        /// The row's line.
        line: usize,
    },
    /// A categorical feature has more than [`MAX_LEVELS`] levels.
    #[error(
        "{file}, column {column:?}: {levels} levels are over the limit of {MAX_LEVELS}; \
         leave it out with --ignore"
    )]
    TooManyLevels {
        /// The file's name.
        file: String,
        /// The column's name.
        column: String,
        /// How many levels it has.
        levels: usize,
    },
    /// What must be held at once is more than the memory budget.
    #[error(
        "{file} unpacks to more than the memory budget of {budget} bytes; raise it with --memory"
    )]
    OverBudget {
        /// The file's name.
        file: String,
        /// The budget, in bytes.
        budget: u64,
    },
    /// No column has this name or position.
    #[error("{file} has no column {name:?}; {advice}")]
    UnknownColumn {
        /// The file's name.
        file: String,
        /// What was asked for.
        name: String,
        /// Near names, or the ones that there are.
        advice: String,
    },
    /// A workbook has no sheet of this name or position.
    #[error("{file} has no sheet {name:?}; it has {sheets}")]
    UnknownSheet {
        /// The file's name.
        file: String,
        /// What was asked for.
        name: String,
        /// The sheets that there are.
        sheets: String,
    },
    /// The table is past one of Excel's limits.
    #[error("cannot write {file}: a sheet holds no more than {what}; write .csv or .parquet")]
    TooLargeForSheet {
        /// The output's name.
        file: String,
        /// The limit.
        what: String,
    },
    /// Two options give one column different roles.
    #[error("column {column:?} is named by both {first} and {second}; keep one of them")]
    Contradiction {
        /// The column's name.
        column: String,
        /// One option.
        first: &'static str,
        /// The other.
        second: &'static str,
    },
    /// An option has a value that means nothing.
    #[error("{value:?} is not a known {what}; use {choices}")]
    UnknownValue {
        /// What the option sets.
        what: &'static str,
        /// The value given.
        value: String,
        /// The values that work.
        choices: &'static str,
    },
    /// The list of sources is empty.
    #[error("no file to read; name one, or - for standard input")]
    NoSource,
    /// Writing would overwrite an input.
    #[error("{file} is also an input; write to another file")]
    OutputIsInput {
        /// The output's name.
        file: String,
    },
    /// The output's extension is not one that can be written.
    #[error(
        "cannot write a table as {file}; end the name in .csv, .tsv or .txt (and .gz to pack it), .parquet or .xlsx"
    )]
    UnknownFormat {
        /// The output's name.
        file: String,
    },
}

impl Error {
    pub(crate) fn no_rows(file: String, dialect: &Dialect) -> Self {
        let guessed = matches!(dialect.format, Format::Delimited | Format::Workbook);
        let advice = if guessed { "; if its only line is data, pass --header no" } else { "" };
        Self::NoRows { file, advice }
    }

    /// Whether the call is at fault, rather than the data or a file.
    pub fn is_usage(&self) -> bool {
        matches!(
            self,
            Self::UnknownColumn { .. }
                | Self::UnknownSheet { .. }
                | Self::Contradiction { .. }
                | Self::UnknownValue { .. }
                | Self::NoSource
                | Self::OutputIsInput { .. }
                | Self::UnknownFormat { .. }
        )
    }

    /// Whether the reader of the output went away, which is no cause for a message.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Write { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
    }
}
