//! The table: named columns over the rows of one or more files.

use std::{
    fmt,
    ops::Range,
    sync::{Arc, OnceLock},
};

use crate::{
    Decimal, Dialect, Error, Format, Levels, Place, ReadOptions, Source, Values,
    column::Column,
    decode::named_encoding,
    format::{self, Piece},
    names::Names,
    number::parse,
    part::{Origin, Part, block_rows},
    source::Input,
    text::{excerpt, missing_option, trim},
    typed::{self, Stored},
};

/// A table that has been read. It has at least one row and one column.
///
/// Rows and columns count from 0. As with a slice, one that is out of range is a panic.
pub struct Table {
    pub(crate) names: Arc<Names>,
    pub(crate) columns: Vec<Column>,
    pub(crate) parts: Vec<Part>,
    /// For each part, the table's row after its last.
    ends: Vec<usize>,
    /// The levels of the columns that hold text, gathered together when first asked for.
    pub(crate) text_levels: OnceLock<Vec<Option<Levels>>>,
    pub(crate) notes: Vec<String>,
    source_name: String,
}

/// Consecutive rows of one file: a piece of parallel work.
pub(crate) struct Block<'a> {
    pub(crate) part: &'a Part,
    /// Counted within the part.
    pub(crate) rows: Range<usize>,
    /// The table's row for the part's first.
    pub(crate) offset: usize,
}

impl Table {
    /// Reads files with the same columns, in any order, and stacks their rows.
    pub fn read(sources: &[Source], options: &ReadOptions) -> Result<Self, Error> {
        named_encoding(options)?;
        let read = |source| Self::from_input(Input::whole(source, options.budget())?, options);
        let (first, rest) = sources.split_first().ok_or(Error::NoSource)?;
        let mut table = read(first)?;
        for source in rest {
            let mut other = read(source)?;
            other.conform(&table.names, &table.parts[0].origin.file)?;
            table.append(other);
        }
        table.source_name =
            name_of_all(table.parts.iter().map(|part| part.origin.file.clone()).collect());
        table.finish()
    }

    /// Reads a file that is already in memory. `name` is what messages call it.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Self, Error> {
        Self::from_input(Input::from_bytes(name, bytes, options.budget())?, options)?.finish()
    }

    /// Makes a table of named columns of equal length, such as a data frame's. `name` is what
    /// messages call it.
    ///
    /// ```
    /// use cluster_table::{RoleKind, RoleOptions, Table, Values};
    ///
    /// let mass = Values::Numbers(vec![3.5, f64::NAN, 4.0]);
    /// let grade = Values::Categories { levels: vec!["1".into(), "2".into()], codes: vec![0, 1, 0] };
    /// let table = Table::from_columns("birds", vec![("mass".into(), mass), ("grade".into(), grade)])?;
    ///
    /// assert_eq!(table.missing(0), 1);
    /// assert_eq!(table.roles(&RoleOptions::default())?[1].kind, RoleKind::Categorical);
    /// # Ok::<(), cluster_table::Error>(())
    /// ```
    pub fn from_columns(name: &str, columns: Vec<(String, Values)>) -> Result<Self, Error> {
        Self::from_columns_with(name, columns, &ReadOptions::default())
    }

    /// As [`from_columns`](Self::from_columns). Of the `options`, the marks of a missing cell apply.
    pub fn from_columns_with(
        name: &str,
        columns: Vec<(String, Values)>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let origin = Origin::new(name.into(), Dialect::new(Format::Columns, false), options);
        let columns = columns.into_iter().map(|(name, values)| (name, Stored::from(values)));
        Self::from_piece(typed::piece(origin, columns.collect(), typed::Numbering::After(0))?)
            .finish()
    }

    fn from_input(input: Input, options: &ReadOptions) -> Result<Self, Error> {
        let file = input.name.clone();
        let piece = format::open(input, options)?.next(usize::MAX)?;
        piece.map(Self::from_piece).ok_or(Error::Empty { file })
    }

    pub(crate) fn from_piece(Piece { part, names, columns, mut notes, .. }: Piece) -> Self {
        let names = Names::new(names.iter().map(|name| trim(name).into()).collect(), &mut notes);
        let file = &part.origin.file;
        let notes = notes.iter().map(|note| format!("{file}: {note}")).collect();
        Self { notes, ..Self::of_part(Arc::new(names), columns, part) }
    }

    fn of_part(names: Arc<Names>, columns: Vec<Column>, part: Part) -> Self {
        Self {
            names,
            columns,
            ends: vec![part.rows()],
            source_name: part.origin.file.clone(),
            parts: vec![part],
            text_levels: OnceLock::new(),
            notes: Vec::new(),
        }
    }

    /// Takes the names, and their order, from an earlier file.
    pub(crate) fn conform(&mut self, names: &Arc<Names>, earlier: &str) -> Result<(), Error> {
        let order = names.find_in(&self.names).map_err(|(column, here)| {
            let (this, earlier) = (self.source_name.clone(), earlier.into());
            let (has, lacks) = if here { (this, earlier) } else { (earlier, this) };
            Error::DifferentColumns { column, has, lacks }
        })?;
        self.columns = order.iter().map(|&at| std::mem::take(&mut self.columns[at])).collect();
        for part in &mut self.parts {
            part.positions = order.iter().map(|&at| part.positions[at]).collect();
        }
        self.names = names.clone();
        Ok(())
    }

    fn append(&mut self, other: Self) {
        let rows = self.rows();
        self.columns.iter_mut().zip(other.columns).for_each(|(ours, theirs)| ours.append(theirs));
        self.ends.extend(other.ends.iter().map(|end| rows + end));
        self.parts.extend(other.parts);
        self.notes.extend(other.notes);
    }

    /// Refuses a table with no rows, and notes the doubts about its numbers.
    pub(crate) fn finish(mut self) -> Result<Self, Error> {
        if self.rows() == 0 {
            return Err(Error::no_rows(self.source_name, &self.parts[0].origin.dialect));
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
            for (_, doubt) in doubts.iter().filter(|&&(holds, _)| holds && !column.is_text()) {
                self.notes.push(format!("{}: column {name:?} {doubt}", self.source_name));
            }
        }
        Ok(self)
    }

    /// A table of these rows, in this order. It shares the files' text with this one, and has no
    /// notes.
    ///
    /// # Panics
    ///
    /// If `rows` is empty, or one of them is out of range.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let of_run = |run: &[usize]| {
            let (part, first) = self.locate(run[0]);
            let local: Vec<usize> = run.iter().map(|row| row + first - run[0]).collect();
            let part = part.select(&local);
            let mut columns = part.reread();
            columns
                .iter_mut()
                .zip(&self.columns)
                .for_each(|(new, old)| new.declared = old.declared);
            Self::of_part(self.names.clone(), columns, part)
        };
        let mut runs = rows.chunk_by(|&a, &b| self.part_of(a) == self.part_of(b)).map(of_run);
        let mut table = runs.next().expect("a table has at least one row");
        runs.for_each(|run| table.append(run));
        Self { source_name: self.source_name.clone(), ..table }
    }

    /// Joins the [`Batches`](crate::Batches) of some files into the table of them all.
    ///
    /// # Panics
    ///
    /// If there is none.
    pub fn concat(batches: Vec<Self>) -> Self {
        let mut files: Vec<String> =
            batches.iter().map(|batch| batch.source_name.clone()).collect();
        files.dedup();
        let mut batches = batches.into_iter();
        let mut table = batches.next().expect("a table has at least one row");
        batches.for_each(|batch| table.append(batch));
        Self { source_name: name_of_all(files), text_levels: OnceLock::new(), ..table }
    }

    /// About how much memory its cells take as they were typed.
    pub fn bytes(&self) -> usize {
        self.parts.iter().map(Part::bytes).sum()
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.ends[self.ends.len() - 1]
    }

    /// The columns' names, trimmed and unique. A column without one is `c1`, `c2`...
    pub fn names(&self) -> &[String] {
        &self.names.list
    }

    /// How the first file was read.
    pub fn dialect(&self) -> &Dialect {
        &self.parts[0].origin.dialect
    }

    /// The marks of a missing cell that it was read with, besides the standard ones.
    pub fn missing_marks(&self) -> &[String] {
        &self.parts[0].origin.marks.words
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
        part.origin.place(part.line(row), self.names()[column].clone())
    }

    /// A cell's text, trimmed.
    pub fn cell(&self, row: usize, column: usize) -> String {
        let (part, row) = self.locate(row);
        part.row(row).field(column).text().into_owned()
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
        let Column { values, tally, .. } = &self.columns[column];
        let Some(row) = tally.first_text.or(tally.first_infinite) else { return Ok(values) };
        let (place, cell) = (self.place(row, column), excerpt(&self.cell(row, column)));
        if tally.first_text.is_none() {
            return Err(Error::Infinite { place, cell });
        }
        let other = self.locate(row).0.origin.dialect.decimal.other();
        let mend = if parse(&cell, other).is_some() {
            format!("use one decimal mark throughout, or pass --decimal {other}")
        } else {
            format!("correct it, or pass {} if it marks a gap", missing_option(&[&cell]))
        };
        let cure = cure.map_or(mend.clone(), |cure| format!("{mend}, or {cure}"));
        Err(Error::NotANumber { place, cell, cure })
    }

    /// The decimal mark for output. Files with only whole numbers count as having points.
    pub(crate) fn decimal(&self) -> Decimal {
        let commas = self.parts.iter().any(|part| part.origin.dialect.decimal == Decimal::Comma);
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

    fn part_of(&self, row: usize) -> usize {
        self.ends.partition_point(|&end| end <= row)
    }

    /// The part that holds a row, and the row within it.
    fn locate(&self, row: usize) -> (&Part, usize) {
        let index = self.part_of(row);
        (&self.parts[index], row + self.parts[index].rows() - self.ends[index])
    }
}

/// What messages call files that are read together.
pub(crate) fn name_of_all(files: Vec<String>) -> String {
    match files.as_slice() {
        [first, rest @ ..] if rest.len() > 1 => format!("{first} and {} more files", rest.len()),
        _ => files.join(" and "),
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
