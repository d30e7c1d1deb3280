//! The cells of the output as typed values, for the formats that have types.

use chrono::{NaiveDate, NaiveDateTime};

use super::{Cell, edits::Slot};
use crate::{
    Decimal, Error, Format, Table,
    column::Column,
    number::{Content, INEXACT},
    part::{Body, Origin},
    table::Block,
    values::Datum,
};

/// What a type belongs to, in the format that is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Typing {
    /// One cell of text would make a whole column text, so a number gives up its `$` or `%`, and a
    /// missing mark its spelling.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    ByColumn,
    #[cfg_attr(not(feature = "workbooks"), expect(dead_code))]
    ByCell,
}

/// Calls `visit` with the row, the place among `slots` and the value of each cell of the `blocks`.
pub(super) fn for_each(
    table: &Table,
    blocks: &[Block],
    slots: &[&Slot],
    typing: Typing,
    mut visit: impl FnMut(usize, usize, Datum) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut new = Cell { is_typed: true, ..Cell::new(Decimal::Point) };
    let mut percent = Cell::new(table.decimal());
    let keeps_any = slots.iter().any(|slot| matches!(slot, Slot::Kept { .. }));
    for block in blocks {
        let (part, origin) = (block.part, &block.part.origin);
        let mut cells = part.row(block.rows.start);
        for local_row in block.rows.clone() {
            let row = block.offset + local_row;
            if keeps_any {
                cells.seek(local_row);
            }
            for (index, slot) in slots.iter().enumerate() {
                let (column, fill) = match **slot {
                    Slot::Kept { column, fill } => (column, fill),
                    Slot::New(column) => {
                        new.clear();
                        (column.write)(row, &mut new);
                        visit(row, index, new.datum())?;
                        continue;
                    }
                };
                if let (None, Body::Typed(typed)) = (fill, &part.body) {
                    visit(row, index, typed.values(part.positions[column]).get(local_row))?;
                    continue;
                }
                let (values, text) = (&table.columns[column], cells.field(column).text());
                let value = values.values[row];
                // Only a fill, or a column of numbers, treats a missing mark as anything but its text.
                let is_missing = value.is_nan()
                    && (fill.is_some() || !values.is_text())
                    && matches!(origin.read(&text), Content::Missing);
                let filled =
                    fill.filter(|_| is_missing).map(|fill| fill(row)).filter(|x| !x.is_nan());
                let datum = match (filled, &part.body) {
                    (Some(filled), _) if typing == Typing::ByCell && values.is_percentages() => {
                        percent.clear();
                        percent.fill(filled, values);
                        percent.datum()
                    }
                    (Some(filled), _) => Datum::Number(filled),
                    (None, Body::Typed(typed)) => {
                        typed.values(part.positions[column]).get(local_row)
                    }
                    _ if text.is_empty() => Datum::Missing,
                    _ if is_missing && typing == Typing::ByColumn && !values.is_text() => {
                        Datum::Missing
                    }
                    _ if value.is_finite() => number(&text, value, values, origin, typing),
                    _ => date(&text).or_else(|| truth(&text, origin)).unwrap_or(Datum::Text(&text)),
                };
                visit(row, index, datum)?;
            }
        }
    }
    Ok(())
}

/// The values of a slot that is a column of fractions and gaps alone, which needs no look at its text.
#[cfg(feature = "parquet")]
pub(super) fn fractions<'a>(table: &'a Table, slot: &Slot) -> Option<&'a [f64]> {
    let &Slot::Kept { column, fill: None } = slot else { return None };
    let own = &table.columns[column];
    let is_plain =
        !own.is_text() && own.tally.first_infinite.is_none() && !own.tally.signs.mixes_currencies();
    let is_doubles = |part: &crate::part::Part| match &part.body {
        Body::Text(_) => true,
        Body::Typed(typed) => {
            matches!(typed.values(part.positions[column]), crate::Values::Numbers(_))
        }
    };
    // A whole number may be a code such as `042`, whose digits only its text has.
    let is_number = |row: usize| {
        let (value, origin) = (own.values[row], &table.parts[0].origin);
        value != (value as i64) as f64 && value.abs() < INEXACT
            || value.is_nan()
            || !matches!(
                number(&table.cell(row, column), value, own, origin, Typing::ByColumn),
                Datum::Text(_)
            )
    };
    (is_plain
        && table.parts.iter().all(is_doubles)
        && own.values.iter().any(|x| x.fract().abs() > 0.0)
        && (0..table.rows()).all(is_number))
    .then_some(&own.values)
}

impl Cell {
    fn datum(&self) -> Datum<'_> {
        if let Some(number) = self.unspelled {
            return number;
        }
        let text = Datum::Text(&self.content);
        match (self.has_text, self.has_number) {
            (true, _) => text,
            _ if self.content.is_empty() => Datum::Missing,
            (_, true) => self.content.parse().map_or(text, Datum::Number),
            (_, false) => self.content.parse().map_or(text, Datum::Integer),
        }
    }
}

/// A number, unless being one would lose something: the zeros of `007`, a long code's digits, a sign.
fn number<'a>(
    text: &'a str,
    value: f64,
    column: &Column,
    origin: &Origin,
    typing: Typing,
) -> Datum<'a> {
    let signs = column.tally.signs;
    let keeps_text = match typing {
        Typing::ByColumn => column.is_text() || signs.mixes_currencies(),
        Typing::ByCell => {
            signs.has_unit()
                && matches!(origin.read(text), Content::Number(_, own) if own.has_unit())
        }
    };
    let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
    match text.parse() {
        _ if keeps_text || (is_digits && text.len() > 1 && text.starts_with('0')) => {
            Datum::Text(text)
        }
        Ok(n) => Datum::Integer(n),
        Err(_) if is_digits && value >= INEXACT => Datum::Text(text),
        Err(_) => Datum::Number(value),
    }
}

/// A date or a time in the one spelling that it would be given back in.
fn date(text: &str) -> Option<Datum<'static>> {
    text.as_bytes().get(4).filter(|&&byte| byte == b'-')?;
    let datum = match NaiveDateTime::parse_from_str(text, "%Y-%m-%d %H:%M:%S%.f") {
        Ok(time) => Datum::Timestamp { micros: time.and_utc().timestamp_micros(), utc: false },
        Err(_) => Datum::Date(text.parse::<NaiveDate>().ok()?.to_epoch_days()),
    };
    (datum.text() == text).then_some(datum)
}

fn truth(text: &str, origin: &Origin) -> Option<Datum<'static>> {
    let is_one = origin.dialect.format == Format::Workbook && matches!(text, "TRUE" | "FALSE");
    is_one.then_some(Datum::Boolean(text == "TRUE"))
}
