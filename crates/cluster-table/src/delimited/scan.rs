//! Splits text into rows and cells without copying it.
//!
//! A general CSV parser will not do: this one also takes runs of blanks and padding around quotes,
//! starts at any row, and lets the number parser find the end of a cell, so a number is read once.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};
use rayon::prelude::*;

use super::short::short_number;
use crate::{
    Decimal, Separator,
    text::{is_formula, trim},
};

/// A cell as it is in the file, less its enclosing quotes.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Field<'a> {
    pub(crate) raw: &'a [u8],
    pub(crate) quoted: bool,
}

impl<'a> Field<'a> {
    /// The cell's content: trimmed, unescaped, and without the apostrophe that disarms a formula.
    pub(crate) fn text(self) -> Cow<'a, str> {
        // Valid UTF-8 was cut at ASCII bytes, so this cannot fail.
        let text = trim(str::from_utf8(self.raw).unwrap_or_default());
        let text = text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text);
        if self.quoted && text.contains('"') {
            text.replace("\"\"", "\"").into()
        } else {
            text.into()
        }
    }
}

/// The cells of one row.
pub(crate) struct Fields<'a> {
    text: &'a [u8],
    at: usize,
    separator: u8,
    done: bool,
    /// Whether a quote ran to the end of the text.
    pub(crate) unclosed: bool,
}

impl<'a> Fields<'a> {
    pub(crate) fn new(text: &'a [u8], start: usize, separator: Separator) -> Self {
        let separator = separator.byte();
        let mut fields = Self { text, at: start, separator, done: false, unclosed: false };
        if separator == b' ' {
            fields.at = fields.after_blanks(start);
        }
        fields
    }

    /// Takes the next cell if it is a plain, finite number.
    #[inline(always)]
    pub(crate) fn number(&mut self, decimal: Decimal) -> Option<f64> {
        let mark = decimal.mark() as u8;
        if self.done || mark == self.separator {
            return None;
        }
        // Most cells are a short number with a separator after it.
        if let Some(next) = self.text[self.at..].first_chunk()
            && let Some((value, length)) = short_number(next, mark)
            && next[length] == self.separator
            && self.separator != b' '
        {
            self.at += length + 1;
            return Some(value);
        }
        self.any_number(decimal)
    }

    #[inline]
    fn any_number(&mut self, decimal: Decimal) -> Option<f64> {
        let rest = &self.text[self.at..];
        let (value, length): (f64, _) = match decimal {
            Decimal::Point => fast_float2::parse_partial(rest).ok()?,
            Decimal::Comma => {
                // The parser knows only points, so it gets a copy with the two marks swapped.
                let swap =
                    |byte| if matches!(byte, b'.' | b',') { byte ^ b'.' ^ b',' } else { byte };
                fast_float2::parse_partial(rest.first_chunk::<32>()?.map(swap)).ok()?
            }
        };
        let end = self.at + length;
        (value.is_finite() && length < 1024 && self.ends_cell(end)).then(|| {
            self.step_over(end);
            value
        })
    }

    #[inline]
    fn ends_cell(&self, at: usize) -> bool {
        self.text.get(at).is_none_or(|&byte| {
            byte == self.separator
                || matches!(byte, b'\n' | b'\r')
                || (byte == b'\t' && self.separator == b' ')
        })
    }

    fn after_blanks(&self, mut at: usize) -> usize {
        while self.text.get(at).is_some_and(|&b| b == b' ' || (b == b'\t' && b != self.separator)) {
            at += 1;
        }
        at
    }

    /// Moves to the cell after the one that ends at `end`, or stops on the row's line end.
    #[inline]
    fn step_over(&mut self, end: usize) {
        let runs = self.separator == b' ';
        self.at = if runs { self.after_blanks(end) } else { end };
        self.done = matches!(self.text.get(self.at), None | Some(b'\n' | b'\r'));
        self.at += usize::from(!self.done && !runs);
    }

    /// Takes the cell whose quote opens at `open`, unless text follows the closing quote.
    fn quoted(&mut self, open: usize) -> Option<Field<'a>> {
        let mut close = open + 1;
        loop {
            let Some(distance) = memchr(b'"', &self.text[close..]) else {
                self.unclosed = true;
                return None;
            };
            close += distance;
            if self.text.get(close + 1) != Some(&b'"') {
                break;
            }
            close += 2;
        }
        let end = if self.separator == b' ' { close + 1 } else { self.after_blanks(close + 1) };
        self.ends_cell(end).then(|| {
            self.step_over(end);
            Field { raw: &self.text[open + 1..close], quoted: true }
        })
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    #[inline]
    fn next(&mut self) -> Option<Field<'a>> {
        if self.done {
            return None;
        }
        let start = self.at;
        let first = self.after_blanks(start);
        if self.text.get(first) == Some(&b'"')
            && let Some(field) = self.quoted(first)
        {
            return Some(field);
        }
        let end = if self.separator == b' ' {
            (start..self.text.len()).find(|&at| self.ends_cell(at))
        } else {
            memchr3(self.separator, b'\n', b'\r', &self.text[start..]).map(|length| start + length)
        };
        let end = end.unwrap_or(self.text.len());
        self.step_over(end);
        Some(Field { raw: &self.text[start..end], quoted: false })
    }
}

/// The offset after the line end of the row that starts at `start`.
pub(crate) fn next_row(text: &[u8], start: usize, separator: Separator) -> usize {
    row_end(text, start, separator).0
}

/// As [`next_row`], and whether the row has a quote that never closes.
fn row_end(text: &[u8], start: usize, separator: Separator) -> (usize, bool) {
    let (end, unclosed) = match memchr3(b'\n', b'\r', b'"', &text[start..]) {
        Some(length) if text[start + length] != b'"' => (start + length, false),
        Some(_) => {
            let mut fields = Fields::new(text, start, separator);
            fields.by_ref().for_each(drop);
            (fields.at, fields.unclosed)
        }
        None => (text.len(), false),
    };
    (after_line_end(text, end), unclosed)
}

fn after_line_end(text: &[u8], end: usize) -> usize {
    text.len().min(end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
}

/// Whether the row that starts at `start` has nothing in any cell.
pub(crate) fn is_blank(text: &[u8], start: usize, separator: Separator) -> bool {
    match text[start..] {
        [b'\n' | b'\r', ..] => true,
        [first, ..] if first.is_ascii_alphanumeric() || first == b'-' => false,
        // How a missing cell is written in a table of one column.
        [b'"', b'"'] | [b'"', b'"', b'\n' | b'\r', ..] => false,
        _ => Fields::new(text, start, separator).all(|field| field.text().is_empty()),
    }
}

/// Where the rows start, from `start` on.
#[derive(Default)]
pub(crate) struct RowIndex {
    pub(crate) starts: Vec<usize>,
    /// Where the rows of bare separators start. They are not in `starts`.
    pub(crate) bare: Vec<usize>,
    /// The first row with a quote that does not close in this text.
    pub(crate) unclosed: Option<usize>,
    end: usize,
}

impl RowIndex {
    pub(crate) fn new(text: &[u8], start: usize, separator: Separator) -> Self {
        const PIECE: usize = 1 << 20;
        let mut cuts = vec![start];
        let mut at = start;
        while at < text.len() {
            let line = text.get(at + PIECE..).and_then(|rest| memchr2(b'\n', b'\r', rest));
            at = line.map_or(text.len(), |length| after_line_end(text, at + PIECE + length));
            cuts.push(at);
        }
        // Each piece bets that it does not start inside quotes. One that lost is done again.
        let between = |from, to| Self::between(text, from, to, separator);
        let pieces: Vec<Self> = cuts.par_windows(2).map(|cut| between(cut[0], cut[1])).collect();
        let mut index = Self { end: start, ..Self::default() };
        for (piece, cut) in pieces.into_iter().zip(cuts.windows(2)) {
            let piece = if index.end == cut[0] { piece } else { between(index.end, cut[1]) };
            index.starts.extend(piece.starts);
            index.bare.extend(piece.bare);
            index.unclosed = index.unclosed.or(piece.unclosed);
            index.end = piece.end;
        }
        index
    }

    /// Every row that starts before `end`, the bare ones among them.
    pub(crate) fn rows_before(mut self, end: usize) -> Vec<usize> {
        if !self.bare.is_empty() {
            self.starts.extend(self.bare);
            self.starts.sort();
        }
        self.starts.truncate(self.starts.partition_point(|&start| start < end));
        self.starts
    }

    fn between(text: &[u8], from: usize, to: usize, separator: Separator) -> Self {
        let mut index = Self { end: from, ..Self::default() };
        while index.end < to {
            let start = index.end;
            let (end, unclosed) = row_end(text, start, separator);
            index.end = end;
            index.unclosed = index.unclosed.or(unclosed.then_some(start));
            if !is_blank(text, start, separator) {
                index.starts.push(start);
            } else if separator != Separator::Whitespace
                && text[start..end].contains(&separator.byte())
            {
                index.bare.push(start);
            }
        }
        index
    }
}
