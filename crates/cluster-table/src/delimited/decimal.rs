//! Works out a file's decimal mark from the numbers that can be read only one way.

use rayon::prelude::*;

use super::Part;
use crate::{Decimal, Error, Separator, number::parse, text::excerpt};

/// The rows that vote, from the first that has anything to say.
const VOTING_ROWS: usize = 100;

/// What one cell says about the decimal mark.
#[derive(PartialEq)]
enum Evidence {
    For(Decimal),
    /// `1,234` or `1.234`: a number either way, but not the same one.
    Doubt,
}

impl Part {
    fn evidence(&self, row: usize) -> impl Iterator<Item = (usize, Evidence)> {
        let commas_separate = self.dialect.separator == Separator::Comma;
        self.fields(row).enumerate().filter_map(move |(index, field)| {
            memchr::memchr2(b'.', b',', field.raw)?;
            let text = field.text();
            let evidence = match (parse(&text, Decimal::Point), parse(&text, Decimal::Comma)) {
                (None, None) => return None,
                (Some(_), None) => Evidence::For(Decimal::Point),
                (None, Some(_)) => Evidence::For(Decimal::Comma),
                _ => Evidence::Doubt,
            };
            // Between commas, only a cell with a comma of its own can speak for decimal commas.
            let counts =
                !commas_separate || text.contains(',') || evidence == Evidence::For(Decimal::Point);
            counts.then_some((index, evidence))
        })
    }

    /// The decimal mark. A guess gets a note; where there is no safe guess, it is an error.
    pub(super) fn detect_decimal(
        &self,
        names: &[String],
        notes: &mut Vec<String>,
    ) -> Result<Decimal, Error> {
        use Separator::{Comma, Semicolon, Whitespace};
        let separator = self.dialect.separator;
        let body = &self.text[self.starts.first().copied().unwrap_or(0)..];
        let telling = match separator {
            Comma => memchr::memchr(b'"', body),
            Whitespace => memchr::memchr(b',', body),
            _ => memchr::memchr2(b'.', b',', body),
        };
        if telling.is_none() {
            return Ok(Decimal::Point);
        }

        let rows = || (0..self.starts.len()).into_par_iter().by_exponential_blocks();
        let decides = |&row: &usize| self.evidence(row).any(|(_, e)| e != Evidence::Doubt);
        if let Some(first) = rows().find_first(decides) {
            let voters = (first..self.starts.len()).take(VOTING_ROWS);
            let lead: isize = voters
                .flat_map(|row| self.evidence(row))
                .map(|(_, evidence)| match evidence {
                    Evidence::For(Decimal::Comma) => 1,
                    Evidence::For(Decimal::Point) => -1,
                    Evidence::Doubt => 0,
                })
                .sum();
            return Ok(if lead > 0 { Decimal::Comma } else { Decimal::Point });
        }

        let doubt = rows().find_map_first(|row| Some((row, self.evidence(row).next()?.0)));
        let Some((row, index)) = doubt else { return Ok(Decimal::Point) };
        let cell = excerpt(&self.fields(row).nth(index).unwrap_or_default().text());
        let name = names.get(index).filter(|name| !name.is_empty());
        let place = self.place(row, name.cloned().unwrap_or_else(|| format!("c{}", index + 1)));
        let guess = match (separator, cell.contains(',')) {
            (Semicolon, true) => Decimal::Comma,
            (Comma, _) => Decimal::Point,
            (Semicolon, false) | (_, true) => return Err(Error::AmbiguousDecimal { place, cell }),
            (_, false) => Decimal::Point,
        };
        let value = parse(&cell, guess).map_or(f64::NAN, |(value, _)| value);
        let (line, other) = (place.line, guess.other());
        notes.push(format!(
            "took {cell:?} on line {line} for {value}; if not, pass --decimal {other}"
        ));
        Ok(guess)
    }
}
