//! The table: named columns over the rows of one or more files.

use std::{fmt, ops::Range, sync::OnceLock};

use crate::{
    Decimal, Dialect, Error, Levels, Place, ReadOptions, Source,
    column::{Column, ends_in_sums},
    delimited::{Contents, Part, block_rows},
    names::Names,
    number::parse,
    source,
    text::excerpt,
};

/// A table that has been read. It has at least one row and one column.
///
/// Rows and columns count from 0. As with a slice, one that is out of range is a panic.
pub struct Table {
    pub(crate) names: Names,
    pub(crate) columns: Vec<Column>,
    pub(crate) parts: Vec<Part>,
    /// The levels of the columns that hold text, gathered together when first asked for.
    pub(crate) text_levels: OnceLock<Vec<Option<Levels>>>,
    notes: Vec<String>,
    source_name: String,
}

/// Consecutive rows of one file: a piece of parallel work.
pub(crate) struct Block<'a> {
    pub(crate) part: &'a Part,
    /// Counted within the file.
    pub(crate) rows: Range<usize>,
    /// The table's row for the file's first.
    pub(crate) offset: usize,
}

impl Table {
    /// Reads files with the same columns, in any order, and stacks their rows.
    pub fn read(sources: &[Source], options: &ReadOptions) -> Result<Self, Error> {
        source::encoding(options)?;
        let read = |source: &Source| Self::from_file(&source.name(), source.bytes()?, options);
        let (first, rest) = sources.split_first().ok_or(Error::NoSource)?;
        let mut table = read(first)?;
        for source in rest {
            table.stack(read(source)?)?;
        }
        table.finish()
    }

    /// Reads a file that is already in memory. `name` is what messages call it.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Self, Error> {
        Self::from_file(name, bytes, options)?.finish()
    }

    fn from_file(name: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Self, Error> {
        let (part, Contents { names, columns, mut notes }) = Part::read(name, bytes, options)?;
        if ends_in_sums(&columns) {
            notes.push(
                "the last row is the sum of the others; if it holds totals, remove it".into(),
            );
        }
        Ok(Self {
            names: Names::new(names, &mut notes),
            columns,
            parts: vec![part],
            text_levels: OnceLock::new(),
            notes: notes.iter().map(|note| format!("{name}: {note}")).collect(),
            source_name: name.into(),
        })
    }

    fn stack(&mut self, mut other: Self) -> Result<(), Error> {
        let differ = |column: &String, has: &Self, lacks: &Self| Error::DifferentColumns {
            column: column.clone(),
            has: has.parts[0].file.clone(),
            lacks: lacks.parts[0].file.clone(),
        };
        let mut unused = vec![true; other.columns.len()];
        let mut order = Vec::new();
        for name in self.names() {
            let theirs = other.column_named(name).filter(|&at| std::mem::take(&mut unused[at]));
            order.push(theirs.ok_or_else(|| differ(name, self, &other))?);
        }
        if let Some(extra) = unused.iter().position(|&unused| unused) {
            return Err(differ(&other.names()[extra], &other, self));
        }
        for (column, &theirs) in self.columns.iter_mut().zip(&order) {
            column.append(std::mem::take(&mut other.columns[theirs]));
        }
        for mut part in other.parts {
            part.positions = order.iter().map(|&theirs| part.positions[theirs]).collect();
            self.parts.push(part);
        }
        self.notes.extend(other.notes);
        Ok(())
    }

    fn finish(mut self) -> Result<Self, Error> {
        self.source_name = match self.parts.as_slice() {
            [first, second] => format!("{} and {}", first.file, second.file),
            [first, rest @ ..] if rest.len() > 1 => {
                format!("{} and {} more files", first.file, rest.len())
            }
            _ => self.source_name,
        };
        if self.rows() == 0 {
            return Err(Error::NoRows { file: self.source_name });
        }
        for (column, name) in self.columns.iter().zip(&self.names.list) {
            let tally = &column.tally;
            let doubts = [
                (tally.signs.mixes_currencies(), "mixes currencies, which are not converted"),
                (
                    tally.signs.has_ledger_negative(),
                    "has numbers like (12) or 12-, read as negative",
                ),
                (
                    (1..column.numbers()).contains(&tally.percents),
                    "has a percent sign on only some numbers; 12% is read as 12",
                ),
            ];
            for (_, doubt) in doubts.iter().filter(|&&(holds, _)| holds && tally.texts == 0) {
                self.notes.push(format!("{}: column {name:?} {doubt}", self.source_name));
            }
        }
        Ok(self)
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.parts.iter().map(Part::rows).sum()
    }

    /// The columns' names, trimmed and unique. A column without one is `c1`, `c2`...
    pub fn names(&self) -> &[String] {
        &self.names.list
    }

    /// How the first file was read.
    pub fn dialect(&self) -> &Dialect {
        &self.parts[0].dialect
    }

    /// What was skipped or assumed, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What messages call the file or files.
    pub fn source_name(&self) -> &str {
        &self.source_name
    }

    /// Where a cell is. This counts lines from the top of the file, so keep it for messages.
    pub fn place(&self, row: usize, column: usize) -> Place {
        let (part, row) = self.locate(row);
        part.place(row, self.names()[column].clone())
    }

    /// A cell's text, trimmed.
    pub fn cell(&self, row: usize, column: usize) -> String {
        let (part, row) = self.locate(row);
        part.fields(row).nth(part.positions[column]).unwrap_or_default().text().into_owned()
    }

    /// The number of missing cells in a column.
    pub fn missing(&self, column: usize) -> usize {
        self.columns[column].tally.missing
    }

    /// A column's numbers, with NaN for a missing cell. Text or infinity is an error.
    pub fn numbers(&self, column: usize) -> Result<&[f64], Error> {
        self.numbers_or(column, None)
    }

    /// As [`numbers`](Self::numbers), with a further cure to offer for text.
    pub(crate) fn numbers_or(&self, column: usize, cure: Option<&str>) -> Result<&[f64], Error> {
        let Column { values, tally } = &self.columns[column];
        let Some(row) = tally.first_text.or(tally.first_infinite) else { return Ok(values) };
        let (place, cell) = (self.place(row, column), excerpt(&self.cell(row, column)));
        if tally.first_text.is_none() {
            return Err(Error::Infinite { place, cell });
        }
        let other = self.locate(row).0.dialect.decimal.other();
        let mend = if parse(&cell, other).is_some() {
            format!("use one decimal mark throughout, or pass --decimal {other}")
        } else {
            format!("correct it, or pass --missing={cell:?} if it marks a gap")
        };
        let cure = cure.map_or(mend.clone(), |cure| format!("{mend}, or {cure}"));
        Err(Error::NotANumber { place, cell, cure })
    }

    /// The decimal mark for output. Files with only whole numbers count as having points.
    pub(crate) fn decimal(&self) -> Decimal {
        let commas = self.parts.iter().any(|part| part.dialect.decimal == Decimal::Comma);
        if commas { Decimal::Comma } else { Decimal::Point }
    }

    /// Every row, in order.
    pub(crate) fn blocks(&self) -> Vec<Block<'_>> {
        let size = block_rows(self.columns.len());
        let mut blocks = Vec::new();
        let mut offset = 0;
        for part in &self.parts {
            let block = |first| Block { part, rows: first..part.rows().min(first + size), offset };
            blocks.extend((0..part.rows()).step_by(size).map(block));
            offset += part.rows();
        }
        blocks
    }

    fn locate(&self, mut row: usize) -> (&Part, usize) {
        let mut index = 0;
        while row >= self.parts[index].rows() {
            row -= self.parts[index].rows();
            index += 1;
        }
        (&self.parts[index], row)
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("source", &self.source_name)
            .field("rows", &self.rows())
            .field("names", &self.names())
            .finish_non_exhaustive()
    }
}
