//! Writes CSV and TSV, with the input's cells as they were typed.

use std::io::{self, Write};

use flate2::{Compression, write::GzEncoder};
use rayon::prelude::*;

use super::{Cell, Sink, edits::Slot};
use crate::{
    Decimal, Destination, Error, Table,
    delimited::Field,
    number::{Content, Marks},
    output::Output,
    part::Body,
    table::Block,
    text::{is_formula, trim},
};

pub(super) struct Delimited {
    to: Destination,
    output: Output,
    style: Style,
}

impl Delimited {
    /// Writes the header. The first batch settles the decimal mark.
    pub(super) fn start(
        to: &Destination,
        output: Output,
        (tabs, gzip): (bool, bool),
        first: &Table,
        names: &[String],
    ) -> Result<Self, Error> {
        let decimal = first.decimal();
        let separator = match decimal {
            _ if tabs => b'\t',
            Decimal::Point => b',',
            Decimal::Comma => b';',
        };
        let mut sink = Self { to: to.clone(), output, style: Style { separator, decimal, gzip } };
        let mut header = sink.style.lines();
        let marked = |body: &Body| matches!(body, Body::Text(rows) if rows.needs_byte_order_mark);
        if *to != Destination::Stdout && first.parts.iter().any(|part| marked(&part.body)) {
            header.bytes.extend_from_slice("\u{feff}".as_bytes());
        }
        for name in names {
            header.new_cell(&first.parts[0].origin.marks, |cell| cell.text(name));
        }
        header.end_row(0);
        let packed = sink.style.pack(header);
        packed.and_then(|bytes| sink.output.write_all(&bytes)).map_err(|cause| to.failed(cause))?;
        Ok(sink)
    }
}

impl Sink for Delimited {
    fn write(&mut self, table: &Table, slots: &[Slot]) -> Result<(), Error> {
        let style = self.style;
        let render = |block: &Block| {
            let mut lines = style.lines();
            lines.bytes.reserve(block.rows.len() * slots.len() * 12);
            lines.block(table, block, slots);
            style.pack(lines)
        };
        let mut send =
            |pieces: &[Vec<u8>]| pieces.iter().try_for_each(|p| self.output.write_all(p));
        // One lot is written while the next is made, and no more than those two are held.
        let mut ready = Vec::new();
        for lot in table.blocks().chunks(4 * rayon::current_num_threads()) {
            let make = || lot.par_iter().map(render).collect::<io::Result<Vec<_>>>();
            let (sent, made) = rayon::join(|| send(&ready), make);
            ready = sent.and(made).map_err(|cause| self.to.failed(cause))?;
        }
        send(&ready).map_err(|cause| self.to.failed(cause))
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        self.output.commit().map_err(|cause| self.to.failed(cause))
    }
}

#[derive(Clone, Copy)]
struct Style {
    separator: u8,
    decimal: Decimal,
    gzip: bool,
}

impl Style {
    fn lines(self) -> Lines {
        Lines { bytes: Vec::new(), separator: self.separator, cell: Cell::new(self.decimal) }
    }

    /// Members in a row are one gzip file, so blocks can be packed in parallel.
    fn pack(self, lines: Lines) -> io::Result<Vec<u8>> {
        if !self.gzip {
            return Ok(lines.bytes);
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&lines.bytes)?;
        encoder.finish()
    }
}

/// Builds lines of output. Every cell is followed by the separator until its row ends.
struct Lines {
    bytes: Vec<u8>,
    separator: u8,
    cell: Cell,
}

impl Lines {
    fn plain(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.bytes.push(self.separator);
    }

    /// Writes a cell, quoted where any usual separator would split it. `disarm` puts an apostrophe
    /// first, which makes a spreadsheet show a formula as text.
    fn escaped(&mut self, field: Field, disarm: bool) {
        let splits = |byte: &u8| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r');
        let quote = field.quoted || field.raw.iter().any(splits);
        let mut raw = field.raw;
        self.bytes.extend(quote.then_some(b'"'));
        if disarm {
            self.bytes.push(b'\'');
            raw = trim(str::from_utf8(raw).unwrap_or_default()).as_bytes();
        }
        if field.quoted || !quote {
            self.bytes.extend_from_slice(raw);
        } else {
            for &byte in raw {
                self.bytes.extend((byte == b'"').then_some(b'"'));
                self.bytes.push(byte);
            }
        }
        self.plain(if quote { b"\"" } else { b"" });
    }

    /// Writes a cell that may be anything.
    fn guarded(&mut self, field: Field, marks: &Marks) {
        let formula = !field.raw.first().is_some_and(u8::is_ascii_alphanumeric) && {
            let text = trim(str::from_utf8(field.raw).unwrap_or_default());
            is_formula(text)
                && match marks.read(text, self.cell.decimal) {
                    Content::Missing => false,
                    Content::Number(value, _) => value.is_infinite(),
                    Content::Text => true,
                }
        };
        self.escaped(field, formula);
    }

    fn new_cell(&mut self, marks: &Marks, write: impl FnOnce(&mut Cell)) {
        self.cell.clear();
        write(&mut self.cell);

        let content = std::mem::take(&mut self.cell.content);
        if self.cell.has_text {
            self.guarded(Field { raw: content.as_bytes(), quoted: false }, marks);
        } else {
            self.plain(content.as_bytes());
        }
        self.cell.content = content;
    }

    fn end_row(&mut self, start: usize) {
        self.bytes.truncate(start.max(self.bytes.len().saturating_sub(1)));
        // A row of one empty cell would be a blank line, which readers skip.
        let blank = self.bytes.len() == start;
        self.bytes.extend_from_slice(if blank { b"\"\"\n" } else { b"\n" });
    }

    fn block(&mut self, table: &Table, block: &Block, slots: &[Slot]) {
        let Block { part, offset, .. } = *block;
        let (origin, marks) = (&part.origin, &part.origin.marks);
        let same_decimal = origin.dialect.decimal == self.cell.decimal;
        // A number that needed no quotes between these separators needs none now.
        let same_separator =
            matches!(part.body, Body::Text(_)) && origin.dialect.separator.byte() == self.separator;
        // A row of numbers that nothing changes is copied without being split.
        let width = table.columns.len();
        let is_untouched = |at: usize| {
            let tally = &table.columns[at].tally;
            matches!(slots.get(at), Some(&Slot::Kept { column, fill: None }) if column == at)
                && (part.positions[at], tally.texts, tally.first_infinite) == (at, 0, None)
        };
        let copied = match &part.body {
            Body::Text(rows) if same_separator && same_decimal && (0..width).all(is_untouched) => {
                Some(rows)
            }
            _ => None,
        };
        let mut cells = part.row(block.rows.start);
        for local_row in block.rows.clone() {
            let (row, start) = (offset + local_row, self.bytes.len());
            let whole = copied.and_then(|rows| rows.unquoted(local_row, width));
            match whole {
                Some(text) => self.plain(text),
                None => cells.seek(local_row),
            }
            for slot in &slots[whole.map_or(0, |_| width)..] {
                let (column, fill) = match *slot {
                    Slot::Kept { column, fill } => (column, fill),
                    Slot::New(new) => {
                        self.new_cell(marks, |cell| (new.write)(row, cell));
                        continue;
                    }
                };
                let (field, value) = (cells.field(column), table.columns[column].values[row]);
                let is_missing =
                    || value.is_nan() && matches!(origin.read(&field.text()), Content::Missing);
                if let Some(filled) =
                    fill.filter(|_| is_missing()).map(|fill| fill(row)).filter(|x| !x.is_nan())
                {
                    self.new_cell(marks, |cell| cell.fill(filled, &table.columns[column]));
                } else if !value.is_finite() {
                    self.guarded(field, marks);
                } else if !same_decimal && field.raw.iter().any(|byte| b".,".contains(byte)) {
                    self.new_cell(marks, |cell| cell.number(value));
                } else if !field.quoted
                    && (same_separator
                        || !field.raw.iter().any(|&byte| byte == self.separator || byte < b' '))
                {
                    self.plain(field.raw);
                } else {
                    self.escaped(field, false);
                }
            }
            self.end_row(start);
        }
    }
}
