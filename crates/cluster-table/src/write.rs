//! Writes a table's rows back, with new columns.

use std::io::{self, Write};

use flate2::{Compression, write::GzEncoder};
use foldhash::HashSet;
use rayon::prelude::*;

use crate::{
    Decimal, Destination, Error, Table,
    delimited::Field,
    fold,
    names::first_free,
    number::{Content, Marks},
    table::Block,
    text::{is_formula, trim},
};

/// A column to write that the table does not have.
pub struct NewColumn<'a> {
    /// Its header. It gets a suffix if that is taken: see [`Table::free_name`].
    pub name: String,
    /// Writes the cell of a row. It is called from many threads, in no order.
    pub write: WriteCell<'a>,
}

type WriteCell<'a> = Box<dyn Fn(usize, &mut Cell) + Sync + 'a>;

/// Gives the value for a row's missing cell. NaN leaves the cell as it was typed.
pub type Fill<'a> = Box<dyn Fn(usize) -> f64 + Sync + 'a>;

/// How the output differs from the input.
#[derive(Default)]
pub struct Edits<'a> {
    /// Columns to add after the last.
    pub append: Vec<NewColumn<'a>>,
    /// Columns whose missing cells get a value.
    pub fill: Vec<(usize, Fill<'a>)>,
    /// Columns that give way to others.
    pub replace: Vec<(usize, Vec<NewColumn<'a>>)>,
}

/// A new cell. Each call appends to it, and with no call it is empty.
#[derive(Debug)]
pub struct Cell {
    content: String,
    decimal: Decimal,
    has_text: bool,
}

impl Cell {
    /// Appends text. Quoting is taken care of.
    pub fn text(&mut self, s: &str) {
        self.content.push_str(s);
        self.has_text = true;
    }

    /// Appends a whole number.
    pub fn integer(&mut self, n: usize) {
        self.content.push_str(itoa::Buffer::new().format(n));
    }

    /// Appends the shortest number that reads back as `x`, with the table's decimal mark. NaN
    /// appends nothing.
    pub fn number(&mut self, x: f64) {
        if x.is_nan() {
            return;
        }
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(x);
        let digits = digits.strip_suffix(".0").unwrap_or(digits);
        match (self.decimal, digits.split_once('.')) {
            (Decimal::Comma, Some((whole, fraction))) => {
                self.content.extend([whole, ",", fraction])
            }
            _ => self.content.push_str(digits),
        }
        self.has_text |= x.is_infinite();
    }
}

/// What goes in one column of the output.
enum Slot<'a> {
    Typed { column: usize, fill: Option<&'a Fill<'a>> },
    New(&'a NewColumn<'a>),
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
        self.cell.has_text = false;
        write(&mut self.cell);
        let mut content = std::mem::take(&mut self.cell.content);
        if self.cell.has_text {
            self.guarded(Field { raw: content.as_bytes(), quoted: false }, marks);
        } else {
            self.plain(content.as_bytes());
        }
        content.clear();
        self.cell.content = content;
    }

    fn end_row(&mut self, start: usize) {
        self.bytes.truncate(start.max(self.bytes.len().saturating_sub(1)));
        // A row of one empty cell would be a blank line, which readers skip.
        let blank = self.bytes.len() == start;
        self.bytes.extend_from_slice(if blank { b"\"\"\n" } else { b"\n" });
    }
}

impl Table {
    /// Writes a header and every row, in order, with the input's cells as they were typed.
    ///
    /// The decimal mark is the input's; where it is a comma, CSV is separated by semicolons. Text
    /// that a spreadsheet would run as a formula gets a leading apostrophe, which reading removes.
    pub fn write(&self, to: &Destination, edits: &Edits) -> Result<(), Error> {
        let format = to.format()?;
        let decimal = self.decimal();
        let separator = match decimal {
            _ if format.tabs => b'\t',
            Decimal::Point => b',',
            Decimal::Comma => b';',
        };
        let lines = |capacity| Lines {
            bytes: Vec::with_capacity(capacity),
            separator,
            cell: Cell { content: String::new(), decimal, has_text: false },
        };
        let pack = |lines: Lines| if format.gzip { gzip(&lines.bytes) } else { Ok(lines.bytes) };

        let slots = self.slots(edits);
        let mut header = lines(0);
        if *to != Destination::Stdout && self.parts.iter().any(|part| part.needs_byte_order_mark())
        {
            header.bytes.extend_from_slice("\u{feff}".as_bytes());
        }
        self.write_header(&slots, &mut header);
        let render = |block: &Block| {
            let mut lines =
                lines(block.part.bytes_in(&block.rows) + block.rows.len() * 8 * edits.append.len());
            self.write_block(block, &slots, &mut lines);
            pack(lines)
        };
        to.write_with(|out| {
            // One batch is written while the next is made, and no more than those two are held.
            let mut ready = vec![pack(header)?];
            let mut send =
                |pieces: &[Vec<u8>]| pieces.iter().try_for_each(|piece| out.write_all(piece));
            for batch in self.blocks().chunks(4 * rayon::current_num_threads()) {
                let make = || batch.par_iter().map(render).collect::<io::Result<Vec<_>>>();
                let (sent, made) = rayon::join(|| send(&ready), make);
                ready = sent.and(made)?;
            }
            send(&ready)
        })
    }

    fn slots<'a>(&self, edits: &'a Edits) -> Vec<Slot<'a>> {
        let typed = |column| vec![Slot::Typed { column, fill: None }];
        let mut slots: Vec<Vec<Slot>> = (0..self.columns.len()).map(typed).collect();
        for (column, fill) in &edits.fill {
            slots[*column] = vec![Slot::Typed { column: *column, fill: Some(fill) }];
        }
        for (column, new) in &edits.replace {
            slots[*column] = new.iter().map(Slot::New).collect();
        }
        slots.into_iter().flatten().chain(edits.append.iter().map(Slot::New)).collect()
    }

    fn write_header(&self, slots: &[Slot], lines: &mut Lines) {
        let kept = slots.iter().filter_map(|slot| match slot {
            Slot::Typed { column, .. } => Some(fold(&self.names()[*column])),
            Slot::New(_) => None,
        });
        let mut taken: HashSet<String> = kept.collect();
        for slot in slots {
            let name = match slot {
                Slot::Typed { column, .. } => self.names()[*column].clone(),
                Slot::New(new) => first_free(&new.name, |name| taken.contains(&fold(name))),
            };
            lines.new_cell(&self.parts[0].marks, |cell| cell.text(&name));
            taken.insert(fold(&name));
        }
        lines.end_row(0);
    }

    fn write_block(&self, block: &Block, slots: &[Slot], lines: &mut Lines) {
        let Block { part, offset, .. } = *block;
        let same_decimal = part.dialect.decimal == lines.cell.decimal;
        // A number that needed no quotes between these separators needs none now.
        let same_separator = part.dialect.separator.byte() == lines.separator;
        let mut fields = Vec::new();
        for local_row in block.rows.clone() {
            let (row, start) = (offset + local_row, lines.bytes.len());
            fields.clear();
            fields.extend(part.fields(local_row));
            for slot in slots {
                let (column, fill) = match *slot {
                    Slot::Typed { column, fill } => (column, fill),
                    Slot::New(new) => {
                        lines.new_cell(&part.marks, |cell| (new.write)(row, cell));
                        continue;
                    }
                };
                let (field, value) =
                    (fields[part.positions[column]], self.columns[column].values[row]);
                let is_missing = || {
                    value.is_nan()
                        && matches!(
                            part.marks.read(&field.text(), part.dialect.decimal),
                            Content::Missing
                        )
                };
                if let Some(filled) =
                    fill.filter(|_| is_missing()).map(|fill| fill(row)).filter(|x| !x.is_nan())
                {
                    lines.new_cell(&part.marks, |cell| cell.number(filled));
                } else if !value.is_finite() {
                    lines.guarded(field, &part.marks);
                } else if !same_decimal && field.raw.iter().any(|byte| b".,".contains(byte)) {
                    lines.new_cell(&part.marks, |cell| cell.number(value));
                } else if !field.quoted && (same_separator || !field.raw.contains(&lines.separator))
                {
                    lines.plain(field.raw);
                } else {
                    lines.escaped(field, false);
                }
            }
            lines.end_row(start);
        }
    }
}

/// One gzip member. Members in a row are one gzip file, so blocks can be packed in parallel.
fn gzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}
