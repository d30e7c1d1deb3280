//! Writes an Excel workbook of one sheet.

use std::io::{self, BufWriter};

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::{
    Sink,
    data::{self, Typing},
    edits::Slot,
};
use crate::{
    Destination, Error, Table, contain::contain, output::Output, text::excerpt, values::Datum,
};

const MOST_ROWS: usize = (1 << 20) - 1;
const MOST_COLUMNS: usize = 1 << 14;
/// In UTF-16 code units.
const LONGEST_TEXT: usize = (1 << 15) - 1;

/// Refuses a table that a sheet cannot hold, with `added` more columns and under `above` rows.
pub(super) fn check(
    to: &Destination,
    table: &Table,
    above: usize,
    added: usize,
) -> Result<(), Error> {
    let refuse = |what: String| Err(Error::TooLargeForSheet { file: to.name(), what });
    if above + table.rows() > MOST_ROWS {
        return refuse(format!("{MOST_ROWS} rows under its header"));
    } else if table.columns.len() + added > MOST_COLUMNS {
        return refuse(format!("{MOST_COLUMNS} columns"));
    }
    let is_long =
        |text: &String| text.len() > LONGEST_TEXT && text.encode_utf16().count() > LONGEST_TEXT;
    for (column, name) in table.names().iter().enumerate() {
        let has_long_cell = || table.borrow_levels(column).names.iter().any(is_long);
        if is_long(name) || (table.columns[column].is_text() && has_long_cell()) {
            let name = excerpt(name);
            return refuse(format!(
                "{LONGEST_TEXT} characters in a cell, and column {name:?} has more"
            ));
        }
    }
    Ok(())
}

pub(super) struct Xlsx {
    to: Destination,
    output: Output,
    /// It keeps the rows so far in a temporary file.
    book: Workbook,
    rows: usize,
}

impl Xlsx {
    pub(super) fn start(
        to: &Destination,
        output: Output,
        first: &Table,
        names: &[String],
    ) -> Result<Self, Error> {
        check(to, first, 0, names.len().saturating_sub(first.columns.len()))?;
        let mut book = Workbook::new();
        attempt(to, || {
            let sheet =
                book.set_tempdir(output.scratch_folder())?.add_worksheet_with_constant_memory()?;
            sheet.set_freeze_panes(1, 0)?;
            let bold = Format::new().set_bold();
            for (column, name) in (0..).zip(names) {
                // Wide enough for a date, which a narrow column shows as `####`.
                sheet.set_column_width(column, name.chars().count().clamp(17, 40) as f64 + 2.0)?;
                sheet.write_string_with_format(0, column, name, &bold)?;
            }
            Ok(())
        })?;
        Ok(Self { to: to.clone(), output, book, rows: 0 })
    }
}

impl Sink for Xlsx {
    fn write(&mut self, table: &Table, slots: &[Slot]) -> Result<(), Error> {
        check(&self.to, table, self.rows, 0)?;
        let formats =
            ["yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"].map(|code| Format::new().set_num_format(code));
        attempt(&self.to, || {
            let sheet = self.book.worksheet_from_index(0)?;
            Ok(data::for_each(
                table,
                &table.blocks(),
                &Vec::from_iter(slots),
                Typing::ByCell,
                |row, column, datum| {
                    let place = ((1 + self.rows + row) as u32, column as u16);
                    put(sheet, place, datum, &formats).map_err(|cause| failed(&self.to, cause))
                },
            ))
        })??;
        self.rows += table.rows();
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        attempt(&self.to, || {
            let mut buffered = BufWriter::new(&mut self.output);
            self.book.save_to_writer(&mut buffered)?;
            Ok(io::Write::flush(&mut buffered)?)
        })?;
        self.output.commit().map_err(|cause| self.to.failed(cause))
    }
}

/// Text is always a string, so it is never run as a formula.
fn put(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    datum: Datum,
    [day, time]: &[Format; 2],
) -> Result<(), XlsxError> {
    /// Excel shows no more than 15 digits.
    const LARGEST_EXACT: u64 = 999_999_999_999_999;
    // Its days count from 1900, with a leap day too many before March of that year.
    let serial =
        |days: f64| Some(days + 25_569.0).filter(|serial| (61.0..2_958_466.0).contains(serial));
    let dated = match datum {
        Datum::Date(days) => serial(days.into()).zip(Some(day)),
        Datum::Timestamp { micros, utc: false } => serial(micros as f64 / 86_400e6).zip(Some(time)),
        _ => None,
    };
    match (datum, dated) {
        (_, Some((serial, format))) => sheet.write_number_with_format(row, column, serial, format),
        (Datum::Missing | Datum::Text(""), _) => return Ok(()),
        (Datum::Number(x), _) if x.is_finite() => sheet.write_number(row, column, x),
        (Datum::Single(x), _) if x.is_finite() => {
            sheet.write_number(row, column, datum.text().parse().unwrap_or(f64::from(x)))
        }
        (Datum::Integer(n), _) if n.unsigned_abs() <= LARGEST_EXACT => {
            sheet.write_number(row, column, n as f64)
        }
        (Datum::Boolean(truth), _) => sheet.write_boolean(row, column, truth),
        _ => sheet.write_string(row, column, datum.text()),
    }
    .map(drop)
}

/// The library panics where it cannot write to its temporary file.
fn attempt<T>(to: &Destination, work: impl FnOnce() -> Result<T, XlsxError>) -> Result<T, Error> {
    contain(work)
        .map_err(|cause| to.failed(io::Error::other(cause)))?
        .map_err(|cause| failed(to, cause))
}

fn failed(to: &Destination, cause: XlsxError) -> Error {
    to.failed(if let XlsxError::IoError(cause) = cause {
        cause
    } else {
        io::Error::other(cause.to_string())
    })
}
