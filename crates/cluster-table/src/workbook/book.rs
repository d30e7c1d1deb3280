//! The four kinds of workbook behind one face.

use std::{fmt::Display, io::Cursor};

use calamine::{Data, DataRef, Dimensions, Ods, Reader, Sheets, Xls, Xlsb, Xlsx};

use super::extent::{self, Container};
use crate::{Error, contain::contain, number::parse_any, part::Origin, text::trim};

/// A cell with something in it. Rows and columns count from 0.
#[derive(Clone)]
pub(super) struct Cell {
    pub(super) row: u32,
    pub(super) column: u32,
    pub(super) value: Data,
}

impl Cell {
    pub(super) fn is_number(&self) -> bool {
        match &self.value {
            Data::String(text) => parse_any(trim(text)).is_some(),
            value => matches!(value, Data::Int(_) | Data::Float(_)),
        }
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + if let Data::String(text) = &self.value { text.len() } else { 0 }
    }
}

/// Only the filled cells, so one far corner costs nothing.
pub(super) type Sheet = Vec<Cell>;

pub(super) struct Book<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    /// For each sheet of an OpenDocument file, where the library does not report them.
    merged: Vec<Vec<Dimensions>>,
    may_merge: bool,
    origin: &'a Origin,
}

impl<'a> Book<'a> {
    pub(super) fn open(bytes: &'a [u8], origin: &'a Origin) -> Result<Self, Error> {
        let container =
            contain(|| extent::check(bytes, origin)).map_err(|cause| damaged(origin, cause))??;
        let file = Cursor::new(bytes);
        let (mut merged, may_merge) =
            (Vec::new(), !matches!(container, Container::Xlsx { merges: false }));
        let sheets = attempt(origin, || {
            Ok(match container {
                Container::Xls => Sheets::Xls(Xls::new(file)?),
                Container::Xlsx { .. } => Sheets::Xlsx(Xlsx::new(file)?),
                Container::Xlsb => Sheets::Xlsb(Xlsb::new(file)?),
                Container::Ods(spans) => {
                    merged = spans;
                    Sheets::Ods(Ods::new(file)?)
                }
            })
        })?;
        Ok(Self { sheets, merged, may_merge, origin })
    }

    pub(super) fn tabs(&self) -> Vec<calamine::Sheet> {
        self.sheets.sheets_metadata().to_vec()
    }

    pub(super) fn sheet(&mut self, name: &str) -> Result<Sheet, Error> {
        let (origin, mut sheet, mut bytes) = (self.origin, Sheet::new(), 0);
        // False once the budget is spent.
        let mut add = |(row, column): (u32, u32), value: Data| {
            if !matches!(&value, Data::Empty)
                && !matches!(&value, Data::String(text) if trim(text).is_empty())
            {
                let cell = Cell { row, column, value };
                bytes += cell.bytes();
                sheet.push(cell);
            }
            origin.afford(bytes).is_ok()
        };
        let mut add_next = |cell: Option<calamine::Cell<DataRef>>| {
            cell.is_some_and(|cell| add(cell.get_position(), cell.get_value().clone().into()))
        };
        attempt(origin, || {
            match &mut self.sheets {
                Sheets::Xlsx(book) => {
                    let mut cells = book.worksheet_cells_reader(name)?;
                    while add_next(cells.next_cell()?) {}
                }
                Sheets::Xlsb(book) => {
                    let mut cells = book.worksheet_cells_reader(name)?;
                    while add_next(cells.next_cell()?) {}
                }
                _ => {}
            }
            Ok(())
        })?;
        if matches!(self.sheets, Sheets::Xls(_) | Sheets::Ods(_)) {
            let range = attempt(origin, || self.sheets.worksheet_range(name))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                add((top + row as u32, left + column as u32), value.clone());
            }
        }
        origin.afford(bytes).map(|()| sheet)
    }

    pub(super) fn merged(&mut self, name: &str) -> Result<Vec<Dimensions>, Error> {
        let position = self.sheets.sheet_names().iter().position(|other| other == name);
        attempt(self.origin, || {
            Ok(match &mut self.sheets {
                _ if !self.may_merge => Vec::new(),
                Sheets::Xls(book) => book.merge_cells_by_sheet_name(name)?,
                Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name)?,
                Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(name)?,
                Sheets::Ods(_) => {
                    position.and_then(|at| self.merged.get(at)).cloned().unwrap_or_default()
                }
            })
        })
    }
}

fn attempt<T>(
    origin: &Origin,
    work: impl FnOnce() -> Result<T, calamine::Error>,
) -> Result<T, Error> {
    contain(work).map_err(|cause| damaged(origin, cause))?.map_err(|cause| match cause {
        calamine::Error::Xls(calamine::XlsError::Password)
        | calamine::Error::Ods(calamine::OdsError::Password) => locked(origin),
        cause => damaged(origin, cause),
    })
}

pub(super) fn damaged(origin: &Origin, cause: impl Display) -> Error {
    origin.damaged("workbook", &cause.to_string())
}

pub(super) fn locked(origin: &Origin) -> Error {
    origin.malformed(None, "the workbook has a password; save a copy without one")
}
