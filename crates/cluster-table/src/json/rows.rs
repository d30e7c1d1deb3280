//! Gathers the objects of a text into columns.

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::de::StrRead;

use super::{
    ROWS_ARE_OBJECTS, is_remark,
    object::{Object, Value, parse},
};
use crate::{
    Error, MAX_COLUMNS,
    builder::Builder,
    column::Declared,
    part::Origin,
    text::{line_at, line_ends},
    values::Datum,
};

/// Some text that starts outside any object.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub(super) text: &'a str,
    pub(super) first_line: usize,
    /// Whether the file ends with it.
    pub(super) is_last: bool,
}

/// The rows so far. A column ends at its last value.
#[derive(Default)]
pub(super) struct Rows {
    /// The keys, in order of first appearance.
    pub(super) names: Vec<String>,
    places: HashMap<String, usize>,
    pub(super) columns: Vec<(Builder, Declared)>,
    pub(super) lines: Vec<usize>,
    pub(super) in_array: bool,
}

impl Rows {
    pub(super) fn new(names: &[String], in_array: bool) -> Self {
        let mut rows = Self { in_array, ..Self::default() };
        names.iter().for_each(|name| _ = rows.column(name, usize::MAX));
        rows
    }

    /// Rows mostly list their keys in one order, so `likely` is tried first.
    #[inline]
    fn column(&mut self, key: &str, likely: usize) -> usize {
        if self.names.get(likely).is_some_and(|name| name == key) {
            return likely;
        }
        self.places.get(key).copied().unwrap_or_else(|| {
            self.places.insert(key.into(), self.names.len());
            self.names.push(key.into());
            self.columns.push((Builder::new(None), Declared::Nothing));
            self.names.len() - 1
        })
    }

    /// Adds the objects that are whole in the text, and gives the offset after them.
    ///
    /// Parts of it are read in parallel, each on the bet that it starts outside any object. From the
    /// first that loses or meets a fault, one thread reads on, so an error has its true line.
    pub(super) fn add_all(&mut self, all: Stretch, origin: &Origin) -> Result<usize, Error> {
        /// The parts that wait to be joined.
        const AT_ONCE: usize = 64;
        let (cuts, mut at, mut first_line) = (cuts(all.text), 0, all.first_line);
        let parts = Vec::from_iter(cuts.windows(2).map(|cut| &all.text[cut[0]..cut[1]]));
        // The first part goes alone, to tell whether the rest are inside an array.
        'parts: for parts in parts
            .iter()
            .take(1)
            .map(std::slice::from_ref)
            .chain(parts.get(1..).unwrap_or_default().chunks(AT_ONCE))
        {
            let (in_array, sparing) = (self.in_array, origin.with_budget(0));
            let read = |&text: &&str| {
                let mut rows = Self::new(&[], in_array);
                let used = rows
                    .add_each(Stretch { text, first_line: 1, is_last: false }, &sparing)
                    .ok()?;
                (used == text.len()).then(|| (rows, line_ends(text.as_bytes(), used)))
            };
            for (text, read) in parts.iter().zip(parts.par_iter().map(read).collect::<Vec<_>>()) {
                let Some((rows, lines)) = read.filter(|_| self.in_array == in_array) else {
                    break 'parts;
                };
                self.append(rows, first_line - 1, all.text.len(), origin)?;
                (at, first_line) = (at + text.len(), first_line + lines);
            }
        }
        Ok(at + self.add_each(Stretch { text: &all.text[at..], first_line, ..all }, origin)?)
    }

    fn append(
        &mut self,
        later: Self,
        lines_before: usize,
        bytes: usize,
        origin: &Origin,
    ) -> Result<(), Error> {
        let before = self.lines.len();
        let places =
            Vec::from_iter(later.names.iter().enumerate().map(|(at, name)| self.column(name, at)));
        self.lines.extend(later.lines.iter().map(|line| lines_before + line));
        self.in_array = later.in_array;
        self.check_size(bytes, origin)?;
        for (place, (cells, declared)) in places.into_iter().zip(later.columns) {
            let own = &mut self.columns[place];
            own.0.pad(before);
            own.0.append(cells);
            own.1 = own.1.max(declared);
        }
        Ok(())
    }

    /// An absent key takes none of the text's `bytes`, yet it takes a cell.
    fn check_size(&self, bytes: usize, origin: &Origin) -> Result<(), Error> {
        if self.names.len() > MAX_COLUMNS {
            return Err(Error::TooManyColumns { file: origin.file.clone() });
        }
        let cells = self.lines.len() * self.names.len();
        if cells > bytes { origin.afford(cells * size_of::<f64>()) } else { Ok(()) }
    }

    /// As [`add_all`](Self::add_all), one object after another.
    fn add_each(
        &mut self,
        Stretch { text, first_line, is_last }: Stretch,
        origin: &Origin,
    ) -> Result<usize, Error> {
        let (window, mut at, mut counted, mut line) = (text.as_bytes(), 0, 0, first_line);
        // A line's end may be the first half of two.
        let end = window.len() - usize::from(!is_last && window.ends_with(b"\r"));
        while at < end {
            match window[at] {
                b'{' => {}
                b'[' | b']' if self.in_array == (window[at] == b']') => self.in_array ^= true,
                b',' | b' ' | b'\t' | b'\r' | b'\n' | 0x1a | 0x1e => {}
                _ if is_remark(&window[at..]) => {
                    match memchr::memchr2(b'\n', b'\r', &window[at..end]) {
                        Some(length) => at += length,
                        None if is_last => at = end,
                        None => break,
                    }
                    continue;
                }
                _ => {
                    let line = first_line - 1 + line_at(window, at);
                    return Err(origin.malformed(Some(line), ROWS_ARE_OBJECTS));
                }
            }
            if window[at] != b'{' {
                at += 1;
                continue;
            }
            line += line_ends(&window[counted..], at - counted);
            counted = at;

            let refuse = |error: serde_json::Error| {
                let message = error.to_string();
                let cause = message.split(" at line ").next().unwrap_or_default();
                let line = line + error.line().saturating_sub(1);
                origin.malformed(Some(line), format!("this is not JSON ({cause}); mend the line"))
            };
            let (object, length) = match parse(StrRead::new(&text[at..])) {
                Ok(found) => found,
                Err(error) if is_last || !is_cut_short(&error, &window[at..]) => {
                    return Err(refuse(error));
                }
                Err(_) => break,
            };
            self.add(object);
            self.lines.push(line);
            self.check_size(window.len(), origin)?;
            at += length;
        }
        Ok(at)
    }

    fn add(&mut self, object: Object) {
        let row = self.lines.len();
        for (position, (key, value)) in object.0.into_iter().enumerate() {
            let column = self.column(&key, position);
            let (builder, declared) = &mut self.columns[column];
            // Of a repeated key the last value counts, as in most programs.
            builder.pad(row);
            match value {
                Value::Plain(datum) => builder.push(datum),
                Value::Text(text) => builder.push(Datum::Text(&text)),
                Value::LongNumber(digits) => builder.push_number(digits),
                Value::Nested(text) => {
                    *declared = Declared::NESTED;
                    builder.push(Datum::Text(&text));
                }
            }
        }
    }
}

/// 0, and then evenly spaced offsets at which a row seems to start.
fn cuts(text: &str) -> Vec<usize> {
    const PART: usize = 1 << 18;
    let find = |from: usize| {
        let ahead = text.as_bytes().get(from..from + PART)?;
        // As files have them: one to a line, packed in an array, or spread out.
        ["\n{", "},{", "}, {", "  {"].into_iter().find_map(|gap| {
            Some(from + memchr::memmem::find(ahead, gap.as_bytes())? + gap.len() - 1)
        })
    };
    std::iter::successors(Some(0), |&cut| find(cut + PART)).collect()
}

/// Whether the error may come from where the text stops, rather than from the text.
fn is_cut_short(error: &serde_json::Error, text: &[u8]) -> bool {
    /// The longest token that is judged before it is whole: an escaped pair of surrogates.
    const TOKEN: usize = 12;
    let lines = text.split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
    error.is_eof() || lines.map(<[u8]>::len).sum::<usize>() + error.column() + TOKEN > text.len()
}
