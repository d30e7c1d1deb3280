//! Puts a sheet into delimited text, a row of the sheet to a row of the text.

use std::{fmt::Write, sync::Arc};

use calamine::{Data, Dimensions, ExcelDateTime};
use chrono::{NaiveDate, NaiveDateTime};

use super::book::{Cell, Sheet};
use crate::{
    Decimal, Error, ReadOptions, Separator,
    decode::Text,
    delimited::{self, Lines, guess_note},
    number::{Evidence, shortest},
    part::Origin,
    source::Input,
    text::{count, excerpt, trim},
    values::Datum,
};

/// What a formula that fails shows. Each is a missing cell.
const ERRORS: [&str; 10] = [
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
    "#DATA!",
];

pub(super) fn reader(
    mut sheet: Sheet,
    merged: &[Dimensions],
    origin: Origin,
    options: &ReadOptions,
    mut notes: Vec<String>,
) -> Result<delimited::Reader, Error> {
    fill_merged(&mut sheet, merged, &origin)?;
    let mut missing = options.missing.clone();
    let mut failed = sheet.iter().filter_map(|cell| Some((cell.row, error_of(cell)?)));
    if let Some((row, first)) = failed.next() {
        let (cells, row) = (count(1 + failed.count(), "error cell"), row + 1);
        notes.push(format!("took {cells} for missing, starting with {first} in row {row}"));
        missing.extend(sheet.iter().filter_map(error_of));
        missing.sort();
        missing.dedup();
    }
    let decimal = options.decimal.unwrap_or_else(|| decimal_of_text(&sheet, &mut notes));
    let (text, starts) = render(&sheet, decimal, &origin)?;
    drop(sheet);

    let (separator, encoding) = (Some(Separator::Semicolon), Some("utf-8".into()));
    let options =
        ReadOptions { separator, decimal: Some(decimal), missing, encoding, ..options.clone() };
    let text = Text::open(Input::from_bytes(&origin.file, text.into_bytes(), u64::MAX)?, &options)?;
    let sheet =
        delimited::Sheet { dialect: origin.dialect, lines: Lines::Rows(Arc::new(starts)), notes };
    Ok(delimited::Reader::new(text, &options, Some(sheet)))
}

fn error_of(cell: &Cell) -> Option<String> {
    match &cell.value {
        Data::Error(error) => Some(error.to_string()),
        Data::String(text) if ERRORS.contains(&text.as_str()) => Some(text.clone()),
        _ => None,
    }
}

/// Sorts the cells, and repeats a value that is merged downwards in each row that it stands for.
/// One that is merged sideways is a title or the name of a group, and stays in its first column.
fn fill_merged(sheet: &mut Sheet, merged: &[Dimensions], origin: &Origin) -> Result<(), Error> {
    let place = |cell: &Cell| (cell.row, cell.column);
    if merged.is_empty() && sheet.is_sorted_by(|a, b| place(a) < place(b)) {
        return Ok(());
    }
    sheet.sort_by_key(place);
    let rows: Vec<u32> = sheet.chunk_by(|a, b| a.row == b.row).map(|row| row[0].row).collect();
    let (mut copies, mut bytes) = (Vec::new(), 0);
    for region in merged {
        let Ok(first) = sheet.binary_search_by_key(&region.start, place) else { continue };
        let below = rows[rows.partition_point(|&row| row <= region.start.0)..].iter();
        for &row in below.take_while(|&&row| row <= region.end.0) {
            bytes += sheet[first].bytes();
            origin.afford(bytes)?;
            copies.push(Cell { row, ..sheet[first].clone() });
        }
    }
    // The copies go first, to outlast what is hidden under a merged cell.
    sheet.splice(..0, copies);
    sheet.sort_by_key(place);
    sheet.dedup_by_key(|cell| place(cell));
    Ok(())
}

/// The decimal mark of the numbers that are stored as text. True numbers have none.
fn decimal_of_text(sheet: &Sheet, notes: &mut Vec<String>) -> Decimal {
    let mut marked = sheet.iter().filter_map(|cell| match &cell.value {
        Data::String(text) if text.contains(['.', ',']) => {
            Some((cell.row, trim(text), Evidence::of(trim(text))?))
        }
        _ => None,
    });
    Evidence::winner(marked.clone().map(|(.., evidence)| evidence)).unwrap_or_else(|| {
        let doubt = marked.find(|(_, text, _)| text.contains(','));
        notes
            .extend(doubt.map(|(row, text, _)| {
                guess_note(&excerpt(text), row as usize + 1, Decimal::Point)
            }));
        Decimal::Point
    })
}

/// The text, and where each row starts in it. Columns with nothing in them are left out.
fn render(sheet: &Sheet, decimal: Decimal, origin: &Origin) -> Result<(String, Vec<usize>), Error> {
    let mut columns: Vec<u32> = sheet
        .iter()
        .map(|cell| cell.column)
        .collect::<foldhash::HashSet<_>>()
        .into_iter()
        .collect();
    columns.sort_unstable();
    let height = sheet.last().map_or(0, |cell| cell.row as usize + 1);
    origin.afford(height.saturating_mul(columns.len() + 2).saturating_mul(size_of::<f64>()))?;

    let (mut text, mut starts) = (String::new(), Vec::with_capacity(height));
    for (filled, cells) in sheet.chunk_by(|a, b| a.row == b.row).enumerate() {
        while starts.len() < cells[0].row as usize {
            starts.push(text.len());
            text.extend(std::iter::repeat_n(';', columns.len() - 1));
            // Alone in its row, a missing cell has to be spelled out; but not under a title.
            text.push_str(if columns.len() == 1 && filled > 1 { "\"\"\n" } else { "\n" });
        }
        starts.push(text.len());
        let mut cells = cells.iter().peekable();
        for (index, &column) in columns.iter().enumerate() {
            text.extend((index > 0).then_some(';'));
            if let Some(cell) = cells.next_if(|cell| cell.column == column) {
                spell(&cell.value, decimal, &mut text);
            }
        }
        text.push('\n');
    }
    Ok((text, starts))
}

fn spell(value: &Data, decimal: Decimal, out: &mut String) {
    match value {
        Data::Float(x) => {
            let mut buffer = zmij::Buffer::new();
            match shortest(&mut buffer, *x) {
                digits if decimal == Decimal::Point => out.push_str(digits),
                digits => out.push_str(&digits.replace('.', ",")),
            }
        }
        Data::String(text) if text.contains([';', '"', '\n', '\r']) => {
            out.extend(["\"", &text.replace('"', "\"\""), "\""]);
        }
        Data::String(text) => out.push_str(text.trim_start_matches('\u{feff}')),
        Data::Bool(truth) => out.push_str(if *truth { "TRUE" } else { "FALSE" }),
        Data::DateTime(time) => spell_serial(time, decimal, out),
        Data::DateTimeIso(text) => match text.parse() {
            Ok(time) => spell_time(time, out),
            Err(_) => spell(&Data::String(text.clone()), decimal, out),
        },
        Data::DurationIso(text) => {
            // `PT10H30M00S` is a time of day.
            let clock =
                text.trim_start_matches("PT").trim_end_matches('S').replace(['H', 'M'], ":");
            spell(&Data::String(clock), decimal, out);
        }
        other => _ = write!(out, "{other}"),
    }
}

fn spell_serial(serial: &ExcelDateTime, decimal: Decimal, out: &mut String) {
    const LAST_DAY: f64 = 2_957_003.0;
    let days = serial.as_f64();
    if !(0.0..LAST_DAY).contains(&days) {
        return spell(&Data::Float(days), decimal, out);
    }
    let (year, month, day, hour, minute, second, milli) = serial.to_ymd_hms_milli();
    let date = NaiveDate::from_ymd_opt(year.into(), month.into(), day.into());
    let time = date.and_then(|date| {
        date.and_hms_milli_opt(hour.into(), minute.into(), second.into(), milli.into())
    });
    match time.filter(|_| days >= 1.0 && !serial.is_duration()) {
        Some(time) => spell_time(time, out),
        None => {
            let seconds = (days * 86_400.0).round() as u64;
            _ = write!(out, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        }
    }
}

fn spell_time(time: NaiveDateTime, out: &mut String) {
    if time.time() == chrono::NaiveTime::MIN {
        Datum::Date(time.date().to_epoch_days()).spell(out);
    } else {
        Datum::Timestamp { micros: time.and_utc().timestamp_micros(), utc: false }.spell(out);
    }
}
