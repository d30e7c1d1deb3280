//! Reads JSON objects as rows: one to a line, or in an array.

mod object;

use foldhash::HashMap;

use self::object::{Object, Objects, Value, mend_nans};
use crate::{
    Error, Format, MAX_COLUMNS, ReadOptions, Source,
    builder::Builder,
    column::Declared,
    decode::Text,
    format::{Piece, Pieces},
    part::Origin,
    source::Input,
    text::{line_at, line_ends},
    typed::{self, Numbering},
    values::Datum,
};

pub(crate) struct Reader {
    text: Text,
    options: ReadOptions,
    keys: Keys,
    /// Whether a piece has come, after which there can be no new column.
    started: bool,
    in_array: bool,
}

/// The columns, in order of first appearance.
#[derive(Default)]
struct Keys {
    names: Vec<String>,
    columns: HashMap<String, usize>,
}

impl Keys {
    /// Rows mostly list their keys in one order, so `likely` is tried first.
    fn column(&mut self, key: &str, likely: usize) -> usize {
        if self.names.get(likely).is_some_and(|name| name == key) {
            return likely;
        }

        self.columns.get(key).copied().unwrap_or_else(|| {
            self.columns.insert(key.into(), self.names.len());
            self.names.push(key.into());
            self.names.len() - 1
        })
    }
}

/// The rows of one piece.
#[derive(Default)]
struct Rows {
    columns: Vec<(Builder, Declared)>,
    lines: Vec<usize>,
}

impl Pieces for Reader {
    fn next(&mut self, bytes: usize) -> Result<Option<Piece>, Error> {
        if self.started && self.text.is_used_up() {
            return Ok(None);
        }
        let known = self.keys.names.len();
        let rows = self.rows(bytes)?;
        let origin = self.origin();
        if let Some(key) = self.keys.names.get(known).filter(|_| self.started) {
            let first = rows.lines[rows.columns[known].0.first_filled()];
            return Err(Error::Contradicted {
                place: origin.place(first, key.clone()),
                cause: "this key is not in the first rows; read from a file rather than a pipe, \
                        or give the first row every key"
                    .into(),
            });
        }
        if !std::mem::replace(&mut self.started, true) {
            self.look_ahead(bytes)?;
        }

        let Rows { mut columns, lines } = rows;
        columns.resize_with(self.keys.names.len(), || (Builder::new(None), Declared::Nothing));
        let all_nested = columns.iter().all(|(_, declared)| *declared == Declared::NESTED);
        if lines.len() == 1 && all_nested && self.text.is_used_up() && known == 0 {
            return Err(origin.malformed(None, ROWS_ARE_OBJECTS));
        }
        let finish = |(mut builder, declared): (Builder, _)| {
            builder.pad(lines.len());
            builder.finish(declared)
        };
        let columns =
            self.keys.names.iter().cloned().zip(columns.into_iter().map(finish)).collect();
        let mut piece = typed::piece(origin, columns, Numbering::Lines(lines))?;
        piece.notes.extend(self.text.note());
        Ok(Some(piece))
    }
}

const ROWS_ARE_OBJECTS: &str =
    "each row must be an object, one to a line or all in one array (in pandas, orient=\"records\")";

impl Reader {
    pub(crate) fn new(text: Text, options: &ReadOptions) -> Self {
        Self {
            text,
            options: options.clone(),
            keys: Keys::default(),
            started: false,
            in_array: false,
        }
    }

    fn origin(&self) -> Origin {
        Origin::new(self.text.file(), self.text.dialect(Format::Json), &self.options)
    }

    /// Finds the keys that only later pieces have, where the file can be read twice.
    fn look_ahead(&mut self, bytes: usize) -> Result<(), Error> {
        let path = self.text.input.path.clone().filter(|_| !self.text.is_used_up());
        let Some(path) = path else { return Ok(()) };
        let text = Text::open(Input::stream(&Source::Path(path))?, &self.options)?;
        let mut scout = Self::new(text, &self.options);
        while !scout.text.is_used_up() {
            scout.rows(bytes)?;
        }
        self.keys = scout.keys;
        Ok(())
    }

    /// At least one row, unless the file ends first.
    fn rows(&mut self, bytes: usize) -> Result<Rows, Error> {
        let mut rows = Rows::default();
        self.text.extend(bytes)?;
        loop {
            let mut window = std::mem::take(&mut self.text.window);
            mend_nans(&mut window);
            // On a thread of the pool, so that its many short parallel steps need wake none.
            let used = rayon::scope(|_| self.parse(&window, &mut rows))?;
            self.text.advance(&window, used);
            if self.text.ended() && self.in_array {
                let fault = "the array never closes, so the file is cut short; export it again";
                return Err(self.origin().malformed(None, fault));
            } else if self.text.ended() || !rows.lines.is_empty() {
                return Ok(rows);
            }
            self.text.grow_for_row()?;
        }
    }

    /// Adds the objects that are whole in the window, and gives the offset after them.
    fn parse(&mut self, window: &[u8], rows: &mut Rows) -> Result<usize, Error> {
        let origin = self.origin();
        let (mut at, mut counted, mut line) = (0, 0, self.text.lines_before + 1);
        // A line's end may be the first half of two.
        let end = window.len() - usize::from(!self.text.ended() && window.ends_with(b"\r"));
        let mut objects = Objects::new(window);
        while at < end {
            match window[at] {
                b'{' => {}
                b'[' | b']' if self.in_array == (window[at] == b']') => self.in_array ^= true,
                b',' | b' ' | b'\t' | b'\r' | b'\n' | 0x1a | 0x1e => {}
                _ if is_remark(&window[at..]) => {
                    match memchr::memchr2(b'\n', b'\r', &window[at..end]) {
                        Some(length) => at += length,
                        None if self.text.ended() => at = end,
                        None => break,
                    }
                    continue;
                }
                _ => {
                    let line = self.text.lines_before + line_at(window, at);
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
            let (object, length) = match objects.at(at) {
                Ok(found) => found,
                Err(error) if self.text.ended() || !is_cut_short(&error, &window[at..]) => {
                    return Err(refuse(error));
                }
                Err(_) => break,
            };
            self.add(object, rows);
            rows.lines.push(line);
            if self.keys.names.len() > MAX_COLUMNS {
                return Err(Error::TooManyColumns { file: origin.file });
            }
            // An absent key takes no text, yet it takes a cell.
            let cells = rows.lines.len() * self.keys.names.len();
            if cells > window.len() {
                origin.afford(cells * size_of::<f64>())?;
            }
            at += length;
        }
        Ok(at)
    }

    fn add(&mut self, object: Object, rows: &mut Rows) {
        let row = rows.lines.len();
        for (position, (key, value)) in object.0.into_iter().enumerate() {
            let column = self.keys.column(&key, position);
            if column >= rows.columns.len() {
                rows.columns.resize_with(column + 1, || (Builder::new(None), Declared::Nothing));
            }
            let (builder, declared) = &mut rows.columns[column];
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

/// Whether a comment or a Markdown code fence starts here.
pub(crate) fn is_remark(text: &[u8]) -> bool {
    matches!(text, [b'/' | b'#' | b'`', ..])
}

/// Whether the error may come from where the text stops, rather than from the text.
fn is_cut_short(error: &serde_json::Error, text: &[u8]) -> bool {
    /// The longest token that is judged before it is whole: an escaped pair of surrogates.
    const TOKEN: usize = 12;
    let lines = text.split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
    error.is_eof() || lines.map(<[u8]>::len).sum::<usize>() + error.column() + TOKEN > text.len()
}
