//! Works out a file's decimal mark from the numbers that can be read only one way.

use rayon::prelude::*;

use super::Rows;
use crate::{
    Decimal, Error, Place, ReadOptions, Separator,
    names::name_or_position,
    number::{Evidence, parse},
    text::{excerpt, search},
};

/// The rows that vote, from the first that has anything to say.
const VOTING_ROWS: usize = 100;

/// What is known of a file's decimal mark after some of its pieces.
#[derive(Clone)]
pub(super) struct DecimalMark {
    settled: Option<Decimal>,
    expects_comma: bool,
    /// The mark with which a doubtful cell has been read, and that cell.
    guess: Option<(Decimal, Place, String)>,
    noted: bool,
}

impl DecimalMark {
    pub(super) fn new(options: &ReadOptions) -> Self {
        Self {
            settled: options.decimal,
            expects_comma: options.expects_comma,
            guess: None,
            noted: false,
        }
    }

    /// The mark for the first `count` rows; those after them only vote.
    ///
    /// A guess gets a note. It is an error where there is no safe guess, or one proves wrong.
    pub(super) fn update(
        &mut self,
        rows: &Rows,
        count: usize,
        last: bool,
        (file, names): (&str, &[String]),
        notes: &mut Vec<String>,
    ) -> Result<Decimal, Error> {
        use Separator::{Comma, Semicolon, Whitespace};
        if let Some(settled) = self.settled {
            return Ok(settled);
        }
        let separator = rows.shape.separator;
        let body = &rows.text[rows.starts.first().copied().unwrap_or(0)..];
        let has = |byte| search(body, |piece| memchr::memchr(byte, piece)).is_some();
        // Whether this text alone could be read with decimal commas.
        let telling = match separator {
            Comma => has(b'"'),
            Whitespace => has(b','),
            _ => has(b'.') || has(b','),
        };
        let so_far = self.guess.as_ref().map_or(Decimal::Point, |guess| guess.0);
        if !telling && (last || !has(b'.')) {
            return Ok(so_far);
        }
        if let Some(settled) = vote(rows, count) {
            if let Some((_, place, cell)) = self.guess.take().filter(|guess| guess.0 != settled) {
                let cause = format!(
                    "{cell:?} was read with a decimal {so_far}, but later numbers have a decimal \
                     {settled}; pass --decimal {settled}"
                );
                return Err(Error::Contradicted { place, cause });
            }
            self.settled = Some(settled);
            return Ok(settled);
        }

        let first_doubt = |counted: bool| {
            let in_row = |row| Some((row, evidence(rows, row, counted).next()?.0));
            let (row, at) = in_order(count).find_map_first(in_row)?;
            let column = name_or_position(names.get(at).map_or("", String::as_str), at);
            let place = Place { file: file.into(), line: rows.line(row), unit: "line", column };
            Some((place, excerpt(&rows.fields(row).nth(at)?.text())))
        };
        if self.guess.is_none()
            && let Some((place, cell)) = first_doubt(false)
        {
            let guess = match (separator, cell.contains(',')) {
                (Comma, _) => Decimal::Point,
                _ if self.expects_comma => Decimal::Comma,
                (Semicolon, true) => Decimal::Comma,
                (Semicolon, false) | (_, true) => {
                    return Err(Error::AmbiguousDecimal { place, cell });
                }
                (_, false) => Decimal::Point,
            };
            self.guess = Some((guess, place, cell));
        }
        let guess = self.guess.as_ref().map_or(Decimal::Point, |guess| guess.0);
        if telling
            && !self.noted
            && let Some((place, cell)) = first_doubt(true)
        {
            notes.push(guess_note(&cell, place.line, guess));
            self.noted = true;
        }
        Ok(guess)
    }
}

pub(crate) fn guess_note(cell: &str, line: usize, guess: Decimal) -> String {
    let (value, other) = (parse(cell, guess).map_or(f64::NAN, |(value, _)| value), guess.other());
    format!("took {cell:?} on line {line} for {value}; if not, pass --decimal {other}")
}

fn in_order(rows: usize) -> impl ParallelIterator<Item = usize> {
    (0..rows).into_par_iter().by_exponential_blocks()
}

/// What the cells of a row say. Between commas, a doubtful cell with no comma of its own is no cause
/// for doubt, and `counted` leaves it out.
fn evidence(rows: &Rows, row: usize, counted: bool) -> impl Iterator<Item = (usize, Evidence)> {
    let needs_comma = counted && rows.shape.separator == Separator::Comma;
    rows.fields(row).enumerate().filter_map(move |(index, field)| {
        memchr::memchr2(b'.', b',', field.raw)?;
        let text = field.text();
        let evidence = Evidence::of(&text)?;
        let counts =
            !needs_comma || text.contains(',') || evidence == Evidence::For(Decimal::Point);
        counts.then_some((index, evidence))
    })
}

/// The mark that wins the vote, if one of the first `count` rows calls it.
fn vote(rows: &Rows, count: usize) -> Option<Decimal> {
    let says = |row| evidence(rows, row, true).map(|(_, evidence)| evidence);
    let first = in_order(count).find_first(|&row| says(row).any(|e| e != Evidence::Doubt))?;
    Evidence::winner((first..rows.len()).take(VOTING_ROWS).flat_map(says))
}
