//! Rows of delimited text, and the columns that they parse to.

use std::sync::Arc;

use rayon::prelude::*;

use super::scan::{Field, Fields, is_blank};
use crate::{
    Error, MAX_CELL_BYTES, Separator,
    column::{Column, Tally},
    floats::Floats,
    number::Content,
    part::{Origin, block_rows},
    text::line_at,
};

/// The text of some rows, kept so that any cell can be found again as it was typed.
pub(crate) struct Rows {
    pub(super) text: Arc<Vec<u8>>,
    pub(super) starts: Vec<usize>,
    pub(super) shape: Shape,
    pub(super) lines: Lines,
    /// Whether a copy in UTF-8 needs a byte-order mark to open as the original did.
    pub(crate) needs_byte_order_mark: bool,
}

/// How a row splits into cells.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) separator: Separator,
    /// The number of columns.
    pub(super) width: usize,
    /// The number of cells that most rows have, counting empty ones after the last column.
    pub(super) usual_cells: usize,
    /// Whether the last column is always filled, so that an empty cell after it cannot be its own.
    pub(super) last_is_filled: bool,
}

/// How a text's lines are numbered.
#[derive(Clone)]
pub(crate) enum Lines {
    /// By their ends, after so many that came before the text.
    After(usize),
    /// As the rows of a sheet, which start at these offsets.
    #[cfg_attr(not(feature = "workbooks"), expect(dead_code))]
    Rows(Arc<Vec<usize>>),
}

impl Lines {
    pub(super) fn at(&self, text: &[u8], offset: usize) -> usize {
        match self {
            Self::After(before) => before + line_at(text, offset),
            Self::Rows(starts) => starts.partition_point(|&start| start <= offset),
        }
    }
}

/// A row that cannot be read. Only the first is explained, as finding a line takes a pass of its own.
struct Fault(usize);

impl Rows {
    /// The text from the start of the first row to that of the last.
    pub(crate) fn span(&self) -> usize {
        self.starts.first().zip(self.starts.last()).map_or(0, |(first, last)| last.abs_diff(*first))
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len()
    }

    /// A row of bare separators may have too few.
    #[inline]
    pub(crate) fn fields(&self, row: usize) -> Fields<'_> {
        Fields::new(&self.text, self.starts[row], self.shape.separator)
    }

    /// A row's text, if it is `cells` cells with no quotes.
    pub(crate) fn unquoted(&self, row: usize, cells: usize) -> Option<&[u8]> {
        let rest = &self.text[self.starts[row]..];
        let (text, after) =
            rest.split_at(memchr::memchr3(b'\n', b'\r', b'"', rest).unwrap_or(rest.len()));
        let separators = memchr::memchr_iter(self.shape.separator.byte(), text).count();
        (!after.starts_with(b"\"") && separators + 1 == cells).then_some(text)
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        self.lines.at(&self.text, self.starts[row])
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let starts = rows.iter().map(|&row| self.starts[row]).collect();
        Self { text: self.text.clone(), starts, lines: self.lines.clone(), ..*self }
    }

    fn is_bare(&self, row: usize) -> bool {
        is_blank(&self.text, self.starts[row], self.shape.separator)
    }

    /// Parses blocks of rows in parallel, each straight into its share of every column.
    pub(crate) fn parse(&self, origin: &Origin) -> Result<Vec<Column>, Error> {
        let (rows, width) = (self.len(), self.shape.width);
        // Too little text for so many cells: find the short row before asking for the memory.
        if rows.saturating_mul(width) > self.text.len() + 1 {
            if let Some(row) = (0..rows).find(|&row| !self.fits(row)) {
                return Err(self.explain(Fault(row), origin));
            }
            origin.afford(rows.saturating_mul(width).saturating_mul(size_of::<f64>()))?;
        }
        let block = block_rows(width);
        let mut values: Vec<Floats> = (0..width).map(|_| Floats::zeros(rows)).collect();
        let mut blocks: Vec<Vec<&mut [f64]>> =
            (0..rows.div_ceil(block)).map(|_| Vec::new()).collect();
        for column in &mut values {
            blocks.iter_mut().zip(column.chunks_mut(block)).for_each(|(b, share)| b.push(share));
        }
        let results: Vec<Result<Vec<Tally>, Fault>> = blocks
            .into_par_iter()
            .enumerate()
            .map(|(index, mut shares)| self.parse_block(index * block, &mut shares, origin))
            .collect();

        let mut columns: Vec<Column> =
            values.into_iter().map(|values| Column { values, ..Column::default() }).collect();
        for (index, tallies) in results.into_iter().enumerate() {
            let tallies = tallies.map_err(|fault| self.explain(fault, origin))?;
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
        origin: &Origin,
    ) -> Result<Vec<Tally>, Fault> {
        // Large columns start at one offset in a page, so a row of them would crowd one set of the
        // cache. A few rows are gathered here, and then copied a column at a time.
        const TILE: usize = 32;
        let mut tile = vec![[0.0; TILE]; shares.len()];
        let mut tallies = vec![Tally::default(); shares.len()];
        let (rows, decimal) =
            (shares.first().map_or(0, |share| share.len()), origin.dialect.decimal);
        for first in (0..rows).step_by(TILE) {
            let last = rows.min(first + TILE);
            for offset in first..last {
                let row = first_row + offset;
                let mut fields = self.fields(row);
                for (cells, tally) in tile.iter_mut().zip(&mut tallies) {
                    cells[offset % TILE] = match fields.number(decimal) {
                        Some(value) if origin.marks.has_number(value) => {
                            tally.record(offset, Content::Missing)
                        }
                        Some(value) => value,
                        None => {
                            let field =
                                fields.next().or_else(|| self.is_bare(row).then(Field::default));
                            let field = field.filter(|field| field.raw.len() <= MAX_CELL_BYTES);
                            let field = field.ok_or(Fault(row))?;
                            if origin.marks.is_surely_text(field.raw) {
                                tally.record(offset, Content::Text)
                            } else {
                                let text = field.text();
                                tally.empty += usize::from(text.is_empty());
                                tally.record(offset, origin.read(&text))
                            }
                        }
                    };
                }
                if fields.unclosed || (fields.next().is_some() && !self.fits(row)) {
                    return Err(Fault(row));
                }
            }
            for (share, cells) in shares.iter_mut().zip(&tile) {
                share[first..last].copy_from_slice(&cells[..last - first]);
            }
        }
        Ok(tallies)
    }

    /// Whether a row has a cell for each column, and after those only what trailing separators leave.
    fn fits(&self, row: usize) -> bool {
        let (width, cells) = (self.shape.width, self.fields(row).count());
        cells == width
            || self.is_bare(row)
            || (cells > width
                && (cells == self.shape.usual_cells || self.shape.last_is_filled)
                && self.fields(row).skip(width).all(|field| field.text().is_empty()))
    }

    fn explain(&self, Fault(row): Fault, origin: &Origin) -> Error {
        let (file, line) = (origin.file.clone(), self.line(row));
        let mut fields = self.fields(row);
        if fields.any(|field| field.raw.len() > MAX_CELL_BYTES) {
            Error::CellTooLong { file, line }
        } else if fields.unclosed {
            Error::UnclosedQuote { file, line }
        } else {
            let (expected, found) = (self.shape.width, self.fields(row).count());
            Error::Ragged { file, line, expected, found, separator: self.shape.separator }
        }
    }
}
