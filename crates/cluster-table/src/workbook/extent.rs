//! Measures a workbook before the library opens it.
//!
//! The library unpacks whatever it is given, and lays out every sheet of an `.xls` or `.ods` file as
//! a full grid. A small file can ask for any amount of memory either way.

use std::io::{self, BufReader, Cursor, Read, Write};

use calamine::{Data, Dimensions};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::book::{damaged, locked};
use crate::{Error, part::Origin};

pub(super) enum Container {
    Xls,
    /// With whether any sheet has merged cells, since finding them takes a second pass over it.
    Xlsx {
        merges: bool,
    },
    Xlsb,
    /// With the merged cells of each sheet.
    Ods(Vec<Vec<Dimensions>>),
}

/// A cell of a grid is a value and a formula.
const GRID_CELL_BYTES: usize = size_of::<Data>() + size_of::<String>();

pub(super) fn check(bytes: &[u8], origin: &Origin) -> Result<Container, Error> {
    if !bytes.starts_with(b"PK") {
        return check_xls(bytes, origin).map(|()| Container::Xls);
    }
    let broken = |cause| damaged(origin, cause);
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(broken)?;
    let has = |name| archive.index_for_name(name).is_some();
    let (ods, xlsb) = (has("content.xml"), has("xl/workbook.bin"));
    if !ods && !has("[Content_Types].xml") && !has("xl/workbook.xml") {
        let fault = "this is a zip archive and not a workbook; unpack it first";
        return Err(origin.malformed(None, fault));
    }
    let (mut total, mut watch) = (0usize, MergeWatch::default());
    for index in 0..archive.len() {
        let mut member = archive.by_index(index).map_err(broken)?;
        let stated = member.size();
        total = total.saturating_add(stated.try_into().unwrap_or(usize::MAX));
        origin.afford(total)?;
        let found = io::copy(&mut member.by_ref().take(stated + 1), &mut watch);
        if found.map_err(|cause| damaged(origin, cause))? > stated {
            return Err(damaged(origin, "a part is larger than it states"));
        }
    }
    if ods {
        return check_ods(archive.by_name("content.xml").map_err(broken)?, origin)
            .map(Container::Ods);
    }
    Ok(if xlsb { Container::Xlsb } else { Container::Xlsx { merges: watch.found } })
}

/// Looks for the tag of a merged cell in all that is written to it.
#[derive(Default)]
struct MergeWatch {
    /// The last bytes, where the tag may have begun, and then the new ones.
    window: Vec<u8>,
    found: bool,
}

impl Write for MergeWatch {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const TAG: &[u8] = b"mergeCell";
        self.window.drain(..self.window.len().saturating_sub(TAG.len()));
        self.window.extend_from_slice(bytes);
        self.found |= memchr::memmem::find(&self.window, TAG).is_some();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Adds up the grids that repeated rows and cells unfold to.
fn check_ods(content: impl Read, origin: &Origin) -> Result<Vec<Vec<Dimensions>>, Error> {
    let count = |tag: &BytesStart, name| {
        let attribute = tag.try_get_attribute(name).ok().flatten();
        attribute.and_then(|found| found.value.parse().ok()).unwrap_or(1usize)
    };
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    xml.config_mut().expand_empty_elements = true;
    let (mut buffer, mut sheets) = (Vec::new(), Vec::<Vec<Dimensions>>::new());
    // The end of the current row and cell, and how often each repeats.
    let (mut row, mut column, mut rows, mut columns) = (0usize, 0usize, 1usize, 1usize);
    // How far this sheet's filled cells reach, and the bytes of earlier grids and of all text.
    let (mut height, mut width, mut earlier) = (0usize, 0usize, 0usize);
    loop {
        let grid = height.saturating_mul(width).saturating_mul(GRID_CELL_BYTES);
        origin.afford(grid.saturating_add(earlier))?;
        buffer.clear();
        let text = match xml.read_event_into(&mut buffer).map_err(|cause| damaged(origin, cause))? {
            Event::Eof => return Ok(sheets),
            Event::Text(text) => text.trim().len(),
            Event::Start(tag) => match tag.name().as_ref() {
                "table:table" => {
                    sheets.push(Vec::new());
                    (row, height, width, earlier) = (0, 0, 0, earlier + grid);
                    0
                }
                "table:table-row" => {
                    rows = count(&tag, "table:number-rows-repeated");
                    (row, column) = (row.saturating_add(rows), 0);
                    0
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    columns = count(&tag, "table:number-columns-repeated");
                    let start = (row.saturating_sub(rows) as u32, column as u32);
                    column = column.saturating_add(columns);
                    let below = count(&tag, "table:number-rows-spanned").saturating_sub(1) as u32;
                    if let Some(merged) = sheets.last_mut().filter(|_| below > 0) {
                        merged.push(Dimensions {
                            start,
                            end: (start.0.saturating_add(below), start.1),
                        });
                    }
                    let is_content =
                        |key: &str| key.starts_with("office:") || key == "table:formula";
                    let content = tag.attributes().flatten().filter(|a| is_content(a.key.as_ref()));
                    let bytes: usize = content.map(|attribute| attribute.value.len() + 1).sum();
                    if bytes > 0 {
                        (height, width) = (row, width.max(column));
                    }
                    bytes
                }
                "text:s" => count(&tag, "text:c"),
                _ => 0,
            },
            _ => 0,
        };
        earlier = earlier.saturating_add(text.saturating_mul(rows).saturating_mul(columns));
    }
}

/// Adds up the grids that the cells of the sheets span.
fn check_xls(bytes: &[u8], origin: &Origin) -> Result<(), Error> {
    /// The records that open with a row and a column: formulas, numbers, labels and booleans.
    const CELLS: [u16; 8] = [0x0006, 0x00bd, 0x00d6, 0x00fd, 0x0203, 0x0204, 0x0205, 0x027e];
    const SHEET_END: u16 = 0x000a;
    const PASSWORD: u16 = 0x002f;
    let broken = |cause| damaged(origin, cause);
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(broken)?;
    if file.is_stream("EncryptedPackage") {
        return Err(locked(origin));
    }
    let name =
        if file.is_stream("Book") && !file.is_stream("Workbook") { "Book" } else { "Workbook" };
    let (stream, mut records) = (file.open_stream(name).map_err(broken)?, Vec::new());
    stream.take(bytes.len() as u64).read_to_end(&mut records).map_err(broken)?;

    let word = |at: usize| {
        records.get(at..).and_then(<[u8]>::first_chunk).map(|pair| u16::from_le_bytes(*pair))
    };
    let (mut at, mut height, mut width, mut earlier) = (0, 0, 0, 0);
    while let (Some(kind), Some(length)) = (word(at), word(at + 2)) {
        if let (true, Some(row), Some(column)) = (CELLS.contains(&kind), word(at + 4), word(at + 6))
        {
            if column > 255 {
                return Err(damaged(origin, "a cell is beyond the last column"));
            }
            (height, width) =
                (height.max(usize::from(row) + 1), width.max(usize::from(column) + 1));
        } else if kind == SHEET_END {
            (earlier, height, width) = (earlier + height * width, 0, 0);
        } else if kind == PASSWORD {
            return Err(locked(origin));
        }
        origin.afford((earlier + height * width) * GRID_CELL_BYTES)?;
        at += 4 + usize::from(length);
    }
    Ok(())
}
