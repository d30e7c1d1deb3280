//! Reads one file of delimited text.

mod decimal;
mod layout;
mod sample;
mod scan;

use rayon::prelude::*;

use self::{
    layout::Layout,
    sample::{Sample, declared_separator},
    scan::{Fields, RowIndex, next_row},
};
use crate::{
    Decimal, Dialect, Error, MAX_CELL_BYTES, MAX_COLUMNS, Place, ReadOptions, Separator,
    column::{Column, Tally},
    number::{Content, Marks},
    source::decode,
    text::{count, line_at},
};
pub(crate) use scan::Field;

/// One file's text, kept so that any cell can be found again as it was typed.
pub(crate) struct Part {
    pub(crate) file: String,
    pub(crate) dialect: Dialect,
    pub(crate) marks: Marks,
    /// For each column of the table, which cell of a row holds it.
    pub(crate) positions: Vec<usize>,
    converted: bool,
    text: Vec<u8>,
    starts: Vec<usize>,
}

/// What was found in one file.
pub(crate) struct Contents {
    /// Empty where the file gives none.
    pub(crate) names: Vec<String>,
    pub(crate) columns: Vec<Column>,
    pub(crate) notes: Vec<String>,
}

/// The rows in one piece of parallel work. It depends on the table alone, never on the threads.
pub(crate) fn block_rows(columns: usize) -> usize {
    ((1 << 16) / columns.max(1)).clamp(64, 8192)
}

impl Part {
    pub(crate) fn read(
        file: &str,
        bytes: Vec<u8>,
        options: &ReadOptions,
    ) -> Result<(Self, Contents), Error> {
        let decoded = decode(file, bytes, options)?;
        let (encoding, gzip) = (decoded.encoding, decoded.gzip);
        let decimal = options.decimal.unwrap_or(Decimal::Point);
        let mut part = Self {
            file: file.into(),
            dialect: Dialect {
                separator: Separator::Comma,
                decimal,
                header: false,
                encoding,
                gzip,
            },
            marks: Marks::new(&options.missing, decimal),
            positions: Vec::new(),
            converted: decoded.converted,
            text: decoded.text,
            starts: Vec::new(),
        };
        let declared = declared_separator(&part.text);
        let start = declared.map_or(0, |(_, start)| start);
        let separator = options.separator.or(declared.map(|(separator, _)| separator));
        let contents = match part.parse(start, separator, options) {
            // Tabs that line cells up come doubled here and there.
            Err(error @ Error::Ragged { separator: Separator::Tab, expected, found, .. })
                if separator.is_none() && found > expected =>
            {
                let again = part.parse(start, Some(Separator::Whitespace), options);
                again.ok().filter(|contents| contents.names.len() == expected).ok_or(error)?
            }
            contents => contents?,
        };
        Ok((part, contents))
    }

    fn parse(
        &mut self,
        start: usize,
        separator: Option<Separator>,
        options: &ReadOptions,
    ) -> Result<Contents, Error> {
        let sample = match separator {
            Some(separator) => Sample::new(&self.text, start, separator),
            None => Sample::detect(&self.text, start),
        };
        self.check_limits(&sample)?;
        let separator = sample.separator;
        let mut layout = Layout::find(&self.text, &sample, options.header, &self.marks);
        if layout.names.len() > MAX_COLUMNS {
            return Err(Error::TooManyColumns { file: self.file.clone() });
        }
        let RowIndex { mut starts, bare, .. } = RowIndex::new(&self.text, layout.start, separator);
        layout.trim_footer(&self.text, separator, &mut starts);
        let inner = bare.partition_point(|start| Some(start) < starts.last());
        if inner > 0 {
            let (rows, line) = (count(inner, "empty row"), line_at(&self.text, bare[0]));
            layout.notes.push(format!("skipped {rows}, starting at line {line}"));
        }

        self.starts = starts;
        self.dialect.separator = separator;
        self.dialect.header = layout.header;
        if options.decimal.is_none() {
            self.dialect.decimal = self.detect_decimal(&layout.names, &mut layout.notes)?;
            self.marks = Marks::new(&options.missing, self.dialect.decimal);
        }
        if layout.names.len() == 1 {
            layout.notes.extend(self.doubts_of_one_column(options));
        }
        let mut columns = self.parse_columns(&layout)?;

        // Without a header a column is known by its position, so only trailing ones can go.
        let used =
            |&at: &usize| !layout.names[at].is_empty() || columns[at].tally.empty < self.rows();
        let reach = (0..columns.len()).rfind(used).map_or(1, |last| last + 1);
        self.positions = (0..reach).filter(|at| !layout.header || reach == 1 || used(at)).collect();
        Ok(Contents {
            names: self.positions.iter().map(|&at| layout.names[at].clone()).collect(),
            columns: self.positions.iter().map(|&at| std::mem::take(&mut columns[at])).collect(),
            notes: layout.notes,
        })
    }

    /// In one column, a blank line may be a missing cell and a decimal comma may be a separator.
    fn doubts_of_one_column(&self, options: &ReadOptions) -> Vec<String> {
        let mut notes = Vec::new();
        let end = |start| next_row(&self.text, start, self.dialect.separator);
        if let Some(pair) = self.starts.windows(2).find(|pair| end(pair[0]) != pair[1]) {
            let line = line_at(&self.text, end(pair[0]));
            notes.push(format!(
                "skipped blank lines, starting at line {line}; write NA to keep a row"
            ));
        }
        let guessed = options.separator.is_none() && options.decimal.is_none();
        if guessed && self.dialect.decimal == Decimal::Comma {
            notes.push("took the commas for decimal marks; if not, pass --separator comma".into());
        }
        notes
    }

    fn check_limits(&self, sample: &Sample) -> Result<(), Error> {
        let file = self.file.clone();
        let long = sample.records.iter().find(|r| r.filled().any(|c| c.len() > MAX_CELL_BYTES));
        match long {
            Some(record) => {
                Err(Error::CellTooLong { file, line: line_at(&self.text, record.start) })
            }
            None if sample.records.is_empty() => Err(Error::Empty { file }),
            None => Ok(()),
        }
    }

    /// Parses blocks of rows in parallel, each straight into its share of every column.
    fn parse_columns(&self, layout: &Layout) -> Result<Vec<Column>, Error> {
        let (rows, width) = (self.rows(), layout.names.len());
        // Too little text for so many cells: find the short row before asking for the memory.
        if rows.saturating_mul(width) > self.text.len() + 1
            && let Some(row) = (0..rows).find(|&row| !self.fits(row, layout))
        {
            return Err(self.explain(Fault(row), layout));
        }
        let block = block_rows(width);
        let mut values: Vec<Vec<f64>> = (0..width).map(|_| vec![0.0; rows]).collect();
        let mut blocks: Vec<Vec<&mut [f64]>> =
            (0..rows.div_ceil(block)).map(|_| Vec::new()).collect();
        for column in &mut values {
            blocks.iter_mut().zip(column.chunks_mut(block)).for_each(|(b, share)| b.push(share));
        }
        let results: Vec<Result<Vec<Tally>, Fault>> = blocks
            .into_par_iter()
            .enumerate()
            .map(|(index, mut shares)| self.parse_block(index * block, &mut shares, layout))
            .collect();

        let mut columns: Vec<Column> =
            values.into_iter().map(|values| Column { values, tally: Tally::default() }).collect();
        for (index, tallies) in results.into_iter().enumerate() {
            let tallies = tallies.map_err(|fault| self.explain(fault, layout))?;
            for (column, tally) in columns.iter_mut().zip(&tallies) {
                column.tally.add(tally, index * block);
            }
        }
        Ok(columns)
    }

    fn parse_block(
        &self,
        first_row: usize,
        shares: &mut [&mut [f64]],
        layout: &Layout,
    ) -> Result<Vec<Tally>, Fault> {
        let decimal = self.dialect.decimal;
        let mut tallies = vec![Tally::default(); shares.len()];
        for offset in 0..shares.first().map_or(0, |share| share.len()) {
            let row = first_row + offset;
            let mut fields = self.fields(row);
            for (share, tally) in shares.iter_mut().zip(&mut tallies) {
                share[offset] = match fields.number(decimal) {
                    Some(value) if self.marks.has_number(value) => {
                        tally.record(offset, Content::Missing)
                    }
                    Some(value) => value,
                    None => {
                        let field = fields.next().filter(|field| field.raw.len() <= MAX_CELL_BYTES);
                        let text = field.ok_or(Fault(row))?.text();
                        tally.empty += usize::from(text.is_empty());
                        tally.record(offset, self.marks.read(&text, decimal))
                    }
                };
            }
            if fields.unclosed || (fields.next().is_some() && !self.fits(row, layout)) {
                return Err(Fault(row));
            }
        }
        Ok(tallies)
    }

    /// Whether a row has a cell for each column, and after those only what trailing separators leave.
    fn fits(&self, row: usize, layout: &Layout) -> bool {
        let (width, cells) = (layout.names.len(), self.fields(row).count());
        cells == width
            || (cells > width
                && (cells == layout.usual_cells || layout.last_is_filled)
                && self.fields(row).skip(width).all(|field| field.text().is_empty()))
    }

    fn explain(&self, Fault(row): Fault, layout: &Layout) -> Error {
        let (file, line) = (self.file.clone(), line_at(&self.text, self.starts[row]));
        let mut fields = self.fields(row);
        if fields.any(|field| field.raw.len() > MAX_CELL_BYTES) {
            Error::CellTooLong { file, line }
        } else if fields.unclosed {
            Error::UnclosedQuote { file, line }
        } else {
            let (expected, found) = (layout.names.len(), self.fields(row).count());
            Error::Ragged { file, line, expected, found, separator: self.dialect.separator }
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.starts.len()
    }

    #[inline]
    pub(crate) fn fields(&self, row: usize) -> Fields<'_> {
        Fields::new(&self.text, self.starts[row], self.dialect.separator)
    }

    /// The length of the text that holds these rows.
    pub(crate) fn bytes_in(&self, rows: &std::ops::Range<usize>) -> usize {
        self.starts.get(rows.end).unwrap_or(&self.text.len()) - self.starts[rows.start]
    }

    pub(crate) fn place(&self, row: usize, column: String) -> Place {
        Place { file: self.file.clone(), line: line_at(&self.text, self.starts[row]), column }
    }

    /// Whether a copy in UTF-8 needs a byte-order mark to open as the original did.
    pub(crate) fn needs_byte_order_mark(&self) -> bool {
        self.converted && !self.text.is_ascii()
    }
}

/// A row that cannot be read. Only the first is explained, as finding a line takes a pass of its own.
struct Fault(usize);
