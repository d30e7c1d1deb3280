//! The first rows of a file, and the separator that makes the best table of them.

use std::borrow::Cow;

use super::scan::{Fields, is_blank, next_row};
use crate::{MAX_COLUMNS, Separator, number::parse_any};

const SAMPLE_ROWS: usize = 100;
/// A sample of very long rows stops early, once it has a few of them.
pub(super) const SAMPLE_BYTES: usize = 1 << 18;
const FEWEST_ROWS: usize = 8;

/// A row that is not blank.
pub(super) struct Record<'a> {
    pub(super) start: usize,
    pub(super) cells: Vec<Cow<'a, str>>,
    pub(super) opens_with_quote: bool,
}

impl<'a> Record<'a> {
    pub(super) fn at(text: &'a [u8], start: usize, separator: Separator) -> Self {
        let fields = Fields::new(text, start, separator).take(MAX_COLUMNS + 2);
        let cells = fields.map(|field| field.text()).collect();
        Self { start, cells, opens_with_quote: text[start] == b'"' }
    }

    /// The cells that have something in them.
    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(AsRef::as_ref).filter(|cell: &&str| !cell.is_empty())
    }

    /// The number of cells up to the last that has something in it.
    pub(super) fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", AsRef::as_ref)
    }

    /// Whether it looks like a comment or a Markdown code fence.
    pub(super) fn is_remark(&self) -> bool {
        let first = self.cell(0);
        first == "#" || ["# ", "##", "```"].iter().any(|start| first.starts_with(start))
    }
}

/// The first rows, split one way.
pub(super) struct Sample<'a> {
    pub(super) separator: Separator,
    pub(super) records: Vec<Record<'a>>,
    /// The commonest number of cells in a row.
    pub(super) width: usize,
}

impl<'a> Sample<'a> {
    pub(super) fn new(text: &'a [u8], start: usize, separator: Separator) -> Self {
        let mut records = Vec::new();
        let (mut at, mut rows) = (start, 0);
        while at < text.len()
            && rows < SAMPLE_ROWS
            && (records.len() < FEWEST_ROWS || at - start < SAMPLE_BYTES)
        {
            if !is_blank(text, at, separator) {
                let record = Record::at(text, at, separator);
                rows += usize::from(!record.is_remark());
                records.push(record);
            }
            at = next_row(text, at, separator);
        }
        let voters = records.iter().filter(|record| rows == 0 || !record.is_remark());
        let mut widths: Vec<usize> = voters.map(|record| record.cells.len()).collect();
        widths.sort_unstable();
        let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
        Self { separator, width: commonest.map_or(0, |run| run[0]), records }
    }

    /// Splits by the separator that gives the most even rows and the most numbers.
    pub(super) fn detect(text: &'a [u8], start: usize) -> Self {
        use Separator::{Comma, Pipe, Semicolon, Tab, Whitespace};
        let head = &text[start..text.len().min(start + SAMPLE_BYTES)];
        // The last wins a tie: a tab or a semicolon is less often part of a cell than a comma is.
        let best = [Comma, Pipe, Semicolon, Tab]
            .into_iter()
            .filter(|separator| head.contains(&separator.byte()))
            .map(|separator| Self::new(text, start, separator))
            .filter(|sample| sample.width > 1)
            .map(|sample| (sample.evenness() + sample.number_share(), sample))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, sample)| sample);
        let spaced = || Some(Self::new(text, start, Whitespace)).filter(Self::is_spaced_table);
        let chosen = match best {
            // The commas may be decimal marks, and the tabs may be there to line cells up.
            Some(best) if best.separator == Comma && best.number_share() < 1.0 => {
                spaced().filter(|other| other.number_share() > best.number_share()).unwrap_or(best)
            }
            Some(best) if best.evenness() < 0.9 => {
                spaced().filter(|other| other.evenness() == 1.0).unwrap_or(best)
            }
            Some(best) => best,
            None => spaced().unwrap_or_else(|| Self::new(text, start, Comma)),
        };
        if chosen.separator == Comma && chosen.is_one_column_with_commas() {
            return Self::new(text, start, Semicolon);
        }
        chosen
    }

    /// The rows of the usual width.
    pub(super) fn even_rows(&self) -> impl DoubleEndedIterator<Item = &Record<'a>> {
        self.records.iter().filter(|record| record.cells.len() == self.width)
    }

    fn evenness(&self) -> f64 {
        let rows = self.records.iter().filter(|r| r.cells.len() == self.width || !r.is_remark());
        self.even_rows().count() as f64 / rows.count().max(1) as f64
    }

    fn last_cells(&self) -> impl Iterator<Item = &str> {
        self.even_rows().rev().take(FEWEST_ROWS).flat_map(Record::filled)
    }

    fn number_share(&self) -> f64 {
        let numbers = self.last_cells().filter(|cell| parse_any(cell).is_some()).count();
        numbers as f64 / self.last_cells().count().max(1) as f64
    }

    /// Whether blanks separate cells here, rather than the words within cells.
    fn is_spaced_table(&self) -> bool {
        let holds_separator =
            |cell: &&str| cell.contains([',', ';', '|']) && parse_any(cell).is_none();
        // A lone word straight above `Room 1` is a heading, not a title.
        let one_column = matches!(self.records.as_slice(), [first, second, ..]
            if first.cells.len() == 1
                && !first.is_remark()
                && second.filled().any(|cell| parse_any(cell).is_some())
                && self.width <= 3
                && self.number_share() < 1.0);
        self.width > 1
            && !one_column
            && self.last_cells().filter(holds_separator).count() * 2
                < self.even_rows().count().min(FEWEST_ROWS)
            && (self.evenness() == 1.0 || (self.evenness() > 0.5 && self.number_share() > 0.0))
    }

    /// Whether this is a heading of one cell over numbers such as `1,5`.
    fn is_one_column_with_commas(&self) -> bool {
        let Some((first, rest)) = self.records.split_first() else { return false };
        first.cells.len() == 1
            && !first.is_remark()
            && rest.iter().any(|record| record.cells.len() > 1)
            && rest.iter().all(|r| r.cells.len() == 1 || parse_any(&r.cells.join(",")).is_some())
    }
}

/// The separator that a first line such as `sep=;` declares, and where the next line starts.
pub(super) fn declared_separator(text: &[u8]) -> Option<(Separator, usize)> {
    let line = text.strip_prefix(b"\"").unwrap_or(text);
    let (&byte, _) = line
        .get(..4)
        .filter(|s| s.eq_ignore_ascii_case(b"sep="))
        .and(line.get(4..))?
        .split_first()?;
    let separator = char::from(byte).to_string().parse().ok()?;
    Some((separator, next_row(text, 0, separator)))
}
