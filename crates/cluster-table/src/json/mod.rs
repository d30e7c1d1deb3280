//! Reads JSON objects as rows: one to a line, or in an array.

mod object;
mod rows;

use self::{
    object::mend_nans,
    rows::{Rows, Stretch},
};
use crate::{
    Error, Format, ReadOptions, Source,
    builder::Builder,
    column::Declared,
    decode::Text,
    format::{Piece, Pieces},
    part::Origin,
    source::Input,
    typed::{self, Numbering},
};

pub(crate) struct Reader {
    text: Text,
    options: ReadOptions,
    /// The columns, in order of first appearance.
    names: Vec<String>,
    /// Whether a piece has come, after which there can be no new column.
    started: bool,
    in_array: bool,
}

impl Pieces for Reader {
    fn next(&mut self, bytes: usize) -> Result<Option<Piece>, Error> {
        if self.started && self.text.is_used_up() {
            return Ok(None);
        }
        let known = self.names.len();
        let rows = self.rows(bytes)?;
        let origin = self.origin();
        if let Some(key) = self.names.get(known).filter(|_| self.started) {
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

        let Rows { mut columns, lines, .. } = rows;
        columns.resize_with(self.names.len(), || (Builder::new(None), Declared::Nothing));
        let all_nested = columns.iter().all(|(_, declared)| *declared == Declared::NESTED);
        if lines.len() == 1 && all_nested && self.text.is_used_up() && known == 0 {
            return Err(origin.malformed(None, ROWS_ARE_OBJECTS));
        }
        let finish = |(mut builder, declared): (Builder, _)| {
            builder.pad(lines.len());
            builder.finish(declared)
        };
        let columns = self.names.iter().cloned().zip(columns.into_iter().map(finish)).collect();
        let mut piece = typed::piece(origin, columns, Numbering::Lines(lines))?;
        piece.notes.extend(self.text.note());
        Ok(Some(piece))
    }
}

const ROWS_ARE_OBJECTS: &str =
    "each row must be an object, one to a line or all in one array (in pandas, orient=\"records\")";

impl Reader {
    pub(crate) fn new(text: Text, options: &ReadOptions) -> Self {
        Self { text, options: options.clone(), names: Vec::new(), started: false, in_array: false }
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
        self.names = scout.names;
        Ok(())
    }

    /// At least one row, unless the file ends first.
    fn rows(&mut self, bytes: usize) -> Result<Rows, Error> {
        let mut rows = Rows::new(&self.names, self.in_array);
        self.text.extend(bytes)?;
        loop {
            let mut window = std::mem::take(&mut self.text.window);
            mend_nans(&mut window);
            let text = str::from_utf8(&window).expect("the window is valid UTF-8");
            let stretch = Stretch {
                text,
                first_line: self.text.lines_before + 1,
                is_last: self.text.ended(),
            };
            let used = rows.add_all(stretch, &self.origin())?;
            (self.names, self.in_array) = (rows.names.clone(), rows.in_array);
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
}

/// Whether a comment or a Markdown code fence starts here.
pub(crate) fn is_remark(text: &[u8]) -> bool {
    matches!(text, [b'/' | b'#' | b'`', ..])
}
