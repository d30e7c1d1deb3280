//! Columns and cells that have a declared type.

use std::{borrow::Cow, fmt::Write};

use chrono::{DateTime, NaiveDate};

use crate::{Levels, number::shortest, text::trim};

/// The cells of a column of one type. `None` is a missing cell.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// NaN is a missing cell.
    Numbers(Vec<f64>),
    /// Numbers of single precision, which are written back as such. NaN is a missing cell.
    Singles(Vec<f32>),
    /// Whole numbers, which are told apart and written back exactly, however large.
    Integers(Vec<Option<i64>>),
    /// Two categories, `true` and `false`.
    Booleans(Vec<Option<bool>>),
    /// Strings, which are categories even where they are digits.
    Text(Vec<Option<String>>),
    /// Categories, whatever their names look like.
    Categories {
        /// The names.
        levels: Vec<String>,
        /// For each row, an index into `levels`, or [`Levels::MISSING`].
        codes: Vec<u32>,
    },
    /// Days since 1970-01-01.
    Dates(Vec<Option<i32>>),
    /// Dates with a time of day.
    Timestamps {
        /// Microseconds since 1970-01-01 00:00.
        micros: Vec<Option<i64>>,
        /// Whether they are in UTC, rather than in no time zone.
        utc: bool,
    },
}

/// One cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Datum<'a> {
    Missing,
    Number(f64),
    Single(f32),
    Integer(i64),
    Boolean(bool),
    Text(&'a str),
    Date(i32),
    Timestamp { micros: i64, utc: bool },
}

impl Values {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(cells) => cells.len(),
            Self::Singles(cells) => cells.len(),
            Self::Integers(cells) | Self::Timestamps { micros: cells, .. } => cells.len(),
            Self::Booleans(cells) => cells.len(),
            Self::Text(cells) => cells.len(),
            Self::Categories { codes, .. } => codes.len(),
            Self::Dates(cells) => cells.len(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> Datum<'_> {
        let datum = match self {
            Self::Numbers(cells) => (!cells[row].is_nan()).then_some(Datum::Number(cells[row])),
            Self::Singles(cells) => (!cells[row].is_nan()).then_some(Datum::Single(cells[row])),
            Self::Integers(cells) => cells[row].map(Datum::Integer),
            Self::Booleans(cells) => cells[row].map(Datum::Boolean),
            Self::Text(cells) => cells[row].as_deref().map(Datum::Text),
            Self::Categories { levels, codes } => {
                levels.get(codes[row] as usize).map(|level| Datum::Text(level))
            }
            Self::Dates(cells) => cells[row].map(Datum::Date),
            Self::Timestamps { micros, utc } => {
                micros[row].map(|micros| Datum::Timestamp { micros, utc: *utc })
            }
        };
        datum.unwrap_or(Datum::Missing)
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Clone>(cells: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| cells[row].clone()).collect()
        }
        match self {
            Self::Numbers(cells) => Self::Numbers(pick(cells, rows)),
            Self::Singles(cells) => Self::Singles(pick(cells, rows)),
            Self::Integers(cells) => Self::Integers(pick(cells, rows)),
            Self::Booleans(cells) => Self::Booleans(pick(cells, rows)),
            Self::Text(cells) => Self::Text(pick(cells, rows)),
            Self::Dates(cells) => Self::Dates(pick(cells, rows)),
            Self::Timestamps { micros, utc } => {
                Self::Timestamps { micros: pick(micros, rows), utc: *utc }
            }
            Self::Categories { levels: all, codes } => {
                // Only the levels in use, or each small cohort would copy every name.
                let (mut levels, mut places) = (Vec::new(), foldhash::HashMap::default());
                let recode = |code: u32| match all.get(code as usize) {
                    None => Levels::MISSING,
                    Some(level) => *places.entry(code).or_insert_with(|| {
                        levels.push(level.clone());
                        levels.len() as u32 - 1
                    }),
                };
                let codes = rows.iter().map(|&row| codes[row]).map(recode).collect();
                Self::Categories { levels, codes }
            }
        }
    }
}

impl<'a> Datum<'a> {
    /// Appends the cell as a CSV file would have it. Dates are in ISO 8601.
    pub(crate) fn spell(self, out: &mut String) {
        match self {
            Self::Missing => {}
            Self::Number(x) => out.push_str(shortest(&mut zmij::Buffer::new(), x)),
            Self::Single(x) => out.push_str(shortest(&mut zmij::Buffer::new(), x)),
            Self::Integer(n) => out.push_str(itoa::Buffer::new().format(n)),
            Self::Boolean(truth) => out.push_str(if truth { "true" } else { "false" }),
            Self::Text(text) => out.push_str(text),
            // Past the calendar's range of 260,000 years either way, the count is all there is.
            Self::Date(days) => match NaiveDate::from_epoch_days(days) {
                Some(date) => _ = write!(out, "{date}"),
                None => Self::Integer(days.into()).spell(out),
            },
            Self::Timestamp { micros, utc } => match DateTime::from_timestamp_micros(micros) {
                Some(time) => _ = write!(out, "{}{}", time.naive_utc(), if utc { "Z" } else { "" }),
                None => Self::Integer(micros).spell(out),
            },
        }
    }

    /// The cell as trimmed text.
    pub(crate) fn text(self) -> Cow<'a, str> {
        if let Self::Text(text) = self {
            return trim(text).into();
        }
        let mut text = String::new();
        self.spell(&mut text);
        text.into()
    }
}
