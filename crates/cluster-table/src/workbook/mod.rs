//! Reads one sheet of an Excel or OpenDocument workbook.
//!
//! People lay out a sheet as they do a CSV file, with titles, units, totals and numbers typed as
//! text. So the sheet is put into delimited text, and that reader finds the table in it.

mod book;
mod extent;
mod render;

use calamine::{SheetType, SheetVisible};

use self::book::{Book, Sheet};
use crate::{
    Dialect, Error, Format, ReadOptions, delimited, fold,
    part::Origin,
    source::Input,
    text::{excerpt, trim},
};

pub(crate) fn open(input: Input, options: &ReadOptions) -> Result<delimited::Reader, Error> {
    let mut origin =
        Origin::new(input.name.clone(), Dialect::new(Format::Workbook, input.gzip), options);
    let bytes = input.into_bytes(options.budget())?;
    let mut book = Book::open(&bytes, &origin)?;
    let tabs = book.tabs();
    let names: Vec<&str> = tabs.iter().map(|tab| tab.name.as_str()).collect();
    let mut notes = Vec::new();
    let (name, sheet) = if let Some(wanted) = &options.sheet {
        let name = find(&names, wanted).ok_or_else(|| Error::UnknownSheet {
            file: origin.file.clone(),
            name: wanted.clone(),
            sheets: listed(&names),
        })?;
        (name, book.sheet(name)?)
    } else {
        let shown = tabs
            .iter()
            .filter(|tab| tab.visible == SheetVisible::Visible && tab.typ == SheetType::WorkSheet);
        let shown: Vec<&str> = shown.map(|tab| tab.name.as_str()).collect();
        let chosen =
            choose(&mut book, &shown)?.ok_or_else(|| Error::Empty { file: origin.file.clone() })?;
        let others: Vec<&str> = shown.into_iter().filter(|&name| name != chosen.0).collect();
        if !others.is_empty() {
            notes.push(format!(
                "read this sheet and not {}; to choose, pass --sheet",
                listed(&others)
            ));
        }
        chosen
    };
    let merged = book.merged(name)?;
    drop(book);
    if names.len() > 1 {
        origin.file = format!("{}, sheet {name:?}", origin.file);
    }
    origin.dialect.sheet = Some(name.into());
    render::reader(sheet, &merged, origin, options, notes)
}

/// A sheet by its name, in any letter case, or by its position.
fn find<'a>(names: &[&'a str], wanted: &str) -> Option<&'a str> {
    let position = || names.get(trim(wanted).parse::<usize>().ok()?.checked_sub(1)?);
    let folded = || names.iter().find(|name| fold(name) == fold(wanted));
    names.iter().find(|&&name| name == wanted).or_else(folded).or_else(position).copied()
}

fn listed(names: &[&str]) -> String {
    const SHOWN: usize = 8;
    let quoted: Vec<String> =
        names.iter().take(SHOWN).map(|name| format!("{:?}", excerpt(name))).collect();
    quoted.join(", ") + if names.len() > SHOWN { "..." } else { "" }
}

/// The first sheet with more numbers than a cover page has, or else the fullest.
fn choose<'a>(book: &mut Book, names: &[&'a str]) -> Result<Option<(&'a str, Sheet)>, Error> {
    const FEWEST_NUMBERS: usize = 20;
    let mut fullest: Option<(&str, Sheet)> = None;
    for &name in names {
        let sheet = book.sheet(name)?;
        if sheet.iter().filter(|cell| cell.is_number()).count() >= FEWEST_NUMBERS {
            return Ok(Some((name, sheet)));
        } else if sheet.len() > fullest.as_ref().map_or(0, |(_, best)| best.len()) {
            fullest = Some((name, sheet));
        }
    }
    Ok(fullest)
}
