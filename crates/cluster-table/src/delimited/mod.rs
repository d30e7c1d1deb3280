//! Reads one file of delimited text, whole or in pieces.

mod decimal;
mod footer;
mod layout;
mod rows;
mod sample;
mod scan;
mod short;

use std::sync::Arc;

#[cfg(feature = "workbooks")]
pub(crate) use self::decimal::guess_note;
use self::{
    decimal::DecimalMark,
    layout::Layout,
    sample::{SAMPLE_BYTES, Sample, declared_separator},
    scan::{Fields, RowIndex, next_row},
};
pub(crate) use self::{
    rows::{Lines, Rows},
    scan::Field,
};
use crate::{
    Decimal, Dialect, Error, Format, MAX_CELL_BYTES, MAX_COLUMNS, ReadOptions, Separator,
    column::{Column, sums_in_last_row},
    decode::Text,
    format::{Piece, Pieces},
    names::name_or_position,
    number::Marks,
    part::{Body, Origin, Part},
};

/// The rows that a piece leaves for the next. They cover the sample, the rows that vote on the
/// decimal mark, and a footer with the rows that it is judged by, so a cut changes none of those.
const HELD_ROWS: usize = 128;

pub(crate) struct Reader {
    text: Text,
    options: ReadOptions,
    sheet: Option<Sheet>,
    /// None before the first piece.
    settled: Option<Settled>,
}

/// What to say of a text that stands for a sheet of a workbook.
pub(crate) struct Sheet {
    pub(crate) dialect: Dialect,
    pub(crate) lines: Lines,
    pub(crate) notes: Vec<String>,
}

/// What the pieces so far have shown.
#[derive(Clone)]
struct Settled {
    layout: Layout,
    decimal: DecimalMark,
    /// The cells of a row that are columns of the table. Empty until the first piece is parsed.
    positions: Vec<usize>,
    noted_blank_lines: bool,
}

/// A piece, the offset at which the next starts, and what is known by then.
type Cut = (Piece, usize, Settled);

impl Pieces for Reader {
    fn next(&mut self, bytes: usize) -> Result<Option<Piece>, Error> {
        if self.settled.is_some() && self.text.is_used_up() {
            return Ok(None);
        }
        self.text.extend(bytes.max(SAMPLE_BYTES))?;
        loop {
            let window = Arc::new(std::mem::take(&mut self.text.window));
            let cut = match self.settled.clone() {
                Some(settled) => self.cut(&window, settled)?,
                None => self.first_cut(&window)?,
            };
            if let Some((piece, used, settled)) = cut {
                self.text.advance(&window, used);
                self.settled = Some(settled);
                return Ok(Some(piece));
            }
            self.text.window = Arc::unwrap_or_clone(window);
            self.text.grow()?;
        }
    }
}

impl Reader {
    pub(crate) fn new(text: Text, options: &ReadOptions, sheet: Option<Sheet>) -> Self {
        Self { text, options: options.clone(), sheet, settled: None }
    }

    fn lines(&self) -> Lines {
        self.sheet
            .as_ref()
            .map_or(Lines::After(self.text.lines_before), |sheet| sheet.lines.clone())
    }

    fn first_cut(&self, window: &Arc<Vec<u8>>) -> Result<Option<Cut>, Error> {
        let declared = declared_separator(window);
        let start = declared.map_or(0, |(_, start)| start);
        let separator = self.options.separator.or(declared.map(|(separator, _)| separator));
        let attempt = |separator| match self.survey(window, start, separator)? {
            Some(settled) => self.cut(window, settled),
            None => Ok(None),
        };
        match attempt(separator) {
            // Tabs that line cells up come doubled here and there.
            Err(error @ Error::Ragged { separator: Separator::Tab, expected, found, .. })
                if separator.is_none() && found > expected =>
            {
                let fits = |cut: &Option<Cut>| {
                    cut.as_ref().is_none_or(|cut| cut.0.names.len() == expected)
                };
                attempt(Some(Separator::Whitespace)).ok().filter(fits).ok_or(error)
            }
            cut => cut,
        }
    }

    /// Finds the table at the top of the file. None if the window is blank so far.
    fn survey(
        &self,
        window: &[u8],
        start: usize,
        separator: Option<Separator>,
    ) -> Result<Option<Settled>, Error> {
        let sample = match separator {
            Some(separator) => Sample::new(window, start, separator),
            None => Sample::detect(window, start),
        };
        let (file, lines) = (self.text.file(), self.lines());
        let long = sample.records.iter().find(|r| r.filled().any(|c| c.len() > MAX_CELL_BYTES));
        if let Some(record) = long {
            return Err(Error::CellTooLong { file, line: lines.at(window, record.start) });
        }
        if sample.records.is_empty() {
            return if self.text.ended() { Err(Error::Empty { file }) } else { Ok(None) };
        }
        let marks =
            Marks::new(&self.options.missing, self.options.decimal.unwrap_or(Decimal::Point));
        let layout = Layout::find(window, &lines, &sample, self.options.header, &marks);
        if layout.names.len() > MAX_COLUMNS {
            return Err(Error::TooManyColumns { file });
        }
        let decimal = DecimalMark::new(&self.options);
        Ok(Some(Settled { layout, decimal, positions: Vec::new(), noted_blank_lines: false }))
    }

    /// Reads the rows of the window that are sure to be whole and to be data. None if none are.
    fn cut(&self, window: &Arc<Vec<u8>>, mut settled: Settled) -> Result<Option<Cut>, Error> {
        let (lines, ended) = (self.lines(), self.text.ended());
        let layout = &mut settled.layout;
        let mut index = RowIndex::new(window, layout.start, layout.shape.separator);
        let (used, rows_end, deciding) = if ended {
            layout.trim_footer(window, &lines, &mut index.starts);
            (window.len(), index.starts.last().map_or(0, |last| last + 1), index.starts.len())
        } else {
            let sure =
                index.starts.partition_point(|&at| index.unclosed.is_none_or(|open| at <= open));
            if sure <= HELD_ROWS {
                let last = index.unclosed.or(index.starts.last().copied());
                return self.check_unfinished(window, last, layout).map(|()| None);
            }
            let cut = index.starts[sure - HELD_ROWS];
            (cut, cut, sure - HELD_ROWS)
        };

        let mut rows = Rows {
            text: window.clone(),
            starts: std::mem::take(&mut index.starts),
            shape: layout.shape,
            lines,
            needs_byte_order_mark: match self.sheet {
                Some(_) => !window.is_ascii(),
                None => self.text.is_converted() && !(ended && window.is_ascii()),
            },
        };
        let mut notes = self.sheet.as_ref().map_or(Vec::new(), |sheet| sheet.notes.clone());
        notes.append(&mut layout.notes);
        notes.extend(self.text.note());
        let (file, names) = (self.text.file(), &layout.names);
        let decimal = settled.decimal.update(&rows, deciding, ended, (&file, names), &mut notes)?;
        index.starts = rows.starts;
        rows.starts = index.rows_before(rows_end);

        let found = self.sheet.as_ref().map(|sheet| sheet.dialect.clone());
        let dialect = Dialect {
            separator: layout.shape.separator,
            decimal,
            header: layout.header,
            ..found.unwrap_or_else(|| self.text.dialect(Format::Delimited))
        };
        let origin = Origin::new(file, dialect, &self.options);
        if layout.names.len() == 1 {
            let end = (!ended).then_some(used);
            self.doubt_one_column(&rows, end, decimal, &mut settled.noted_blank_lines, &mut notes);
        }
        let mut columns = rows.parse(&origin)?;
        match if ended && self.settled.is_none() { sums_in_last_row(&columns) } else { 0 } {
            0 => {}
            1 => notes.push(
                "the last row is the sum of the others; if it holds totals, remove it".into(),
            ),
            // In two columns, that is no chance.
            _ => {
                notes.push(format!("skipped line {}, a row of totals: each of its numbers is the sum of its column", rows.line(rows.len() - 1)));
                rows.starts.pop();
                columns = rows.parse(&origin)?;
            }
        }
        settled.keep_columns(&columns, &rows, &origin)?;
        settled.layout.start = 0;

        let positions = settled.positions.clone();
        let piece = Piece {
            names: positions.iter().map(|&at| settled.layout.names[at].clone()).collect(),
            columns: positions.iter().map(|&at| std::mem::take(&mut columns[at])).collect(),
            part: Part { origin, positions, body: Body::Text(rows) },
            notes,
            bytes: if self.sheet.is_some() { 0 } else { used },
        };
        Ok(Some((piece, used, settled)))
    }

    /// Refuses a row that is past a limit before its end is in sight.
    fn check_unfinished(
        &self,
        window: &[u8],
        row: Option<usize>,
        layout: &Layout,
    ) -> Result<(), Error> {
        let Some(start) = row else { return Ok(()) };
        let (file, line) = (self.text.file(), self.lines().at(window, start));
        let mut fields = Fields::new(window, start, layout.shape.separator);
        let mut rest = window.len() - start;
        for _ in 0..=2 * MAX_COLUMNS {
            let Some(field) = fields.next() else { return Ok(()) };
            let length = if fields.unclosed { rest } else { field.raw.len() };
            if length > MAX_CELL_BYTES + MAX_COLUMNS * 8 * usize::from(fields.unclosed) {
                return Err(Error::CellTooLong { file, line });
            }
            rest -= field.raw.len();
        }
        Err(Error::TooManyColumns { file })
    }

    /// In one column, a blank line may be a missing cell and a decimal comma may be a separator.
    fn doubt_one_column(
        &self,
        rows: &Rows,
        next: Option<usize>,
        decimal: Decimal,
        noted: &mut bool,
        notes: &mut Vec<String>,
    ) {
        let ends =
            rows.starts.iter().map(|&start| next_row(&rows.text, start, rows.shape.separator));
        let mut pairs = ends.zip(rows.starts.iter().skip(1).chain(&next));
        if !*noted && let Some((end, _)) = pairs.find(|&(end, &next)| end != next) {
            let line = rows.lines.at(&rows.text, end);
            notes.push(format!(
                "skipped blank lines, starting at line {line}; write NA to keep a row"
            ));
            *noted = true;
        }
        let guessed = self.options.separator.is_none() && self.options.decimal.is_none();
        if guessed && decimal == Decimal::Comma {
            notes.push("took the commas for decimal marks; if not, pass --separator comma".into());
        }
    }
}

impl Settled {
    /// Leaves out the columns with no name and no value, and holds later pieces to that.
    fn keep_columns(
        &mut self,
        columns: &[Column],
        rows: &Rows,
        origin: &Origin,
    ) -> Result<(), Error> {
        let Layout { names, header, .. } = &self.layout;
        let used = |&at: &usize| !names[at].is_empty() || columns[at].tally.empty < rows.len();
        if self.positions.is_empty() {
            // Without a header a column is known by its position, so only trailing ones can go.
            let reach = (0..columns.len()).rfind(used).map_or(1, |last| last + 1);
            self.positions = (0..reach).filter(|at| !header || reach == 1 || used(at)).collect();
        }
        let dropped = |at: &usize| self.positions.binary_search(at).is_err();
        let Some(at) = (0..columns.len()).filter(dropped).find(used) else { return Ok(()) };
        let is_filled =
            |&row: &usize| rows.fields(row).nth(at).is_some_and(|f| !f.text().is_empty());
        let line = rows.line((0..rows.len()).find(is_filled).unwrap_or(0));
        Err(Error::Contradicted {
            place: origin.place(line, name_or_position("", at)),
            cause: "this column has no name and was empty so far, so it was left out; \
                    name it in a header line"
                .into(),
        })
    }
}
