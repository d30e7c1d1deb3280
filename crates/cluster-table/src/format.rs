//! Tells a file's format from its content, and opens the reader for it.

use std::fmt;

use serde::Serialize;

use crate::{
    Error, ReadOptions, column::Column, decode::Text, delimited, part::Part, source::Input,
};

/// The kind of file that a table came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// CSV and its like.
    Delimited,
    /// Excel or OpenDocument.
    Workbook,
    /// Apache Parquet.
    Parquet,
    /// Weka's attribute-relation file format.
    Arff,
    /// JSON Lines, or a JSON array of objects.
    Json,
    /// No file: see [`Table::from_columns`](crate::Table::from_columns).
    Columns,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Delimited => "delimited text",
            Self::Workbook => "a workbook",
            Self::Parquet => "Parquet",
            Self::Arff => "ARFF",
            Self::Json => "JSON",
            Self::Columns => "columns in memory",
        })
    }
}

/// Consecutive rows of one file.
pub(crate) struct Piece {
    pub(crate) part: Part,
    /// Empty where the file gives none.
    pub(crate) names: Vec<String>,
    pub(crate) columns: Vec<Column>,
    pub(crate) notes: Vec<String>,
    /// About how much text the rows are, or would be.
    pub(crate) bytes: usize,
}

/// The reader of one file.
pub(crate) trait Pieces: Send {
    /// The next rows: about `bytes` of them, or more where the format needs that. The first piece
    /// comes even if it has no rows, and with `usize::MAX` it is the only one.
    fn next(&mut self, bytes: usize) -> Result<Option<Piece>, Error>;
}

pub(crate) fn open(input: Input, options: &ReadOptions) -> Result<Box<dyn Pieces>, Error> {
    let file = input.name.clone();
    let refuse = |format| Error::Unsupported { file, format };
    if let Some(format) = binary_format(&input.bytes) {
        return Err(refuse(format));
    }
    let text = Text::open(input, options)?;
    let head = String::from_utf8_lossy(&text.window[..text.window.len().min(1 << 14)]);
    if let Some(format) = text_format(&head) {
        return Err(refuse(format));
    }
    Ok(Box::new(delimited::Reader::new(text, options, None)))
}

fn binary_format(bytes: &[u8]) -> Option<&'static str> {
    const SIGNATURES: [(&[u8], &str); 8] = [
        (b"PK\x03\x04", "a workbook or a zip archive"),
        (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
        (b"PAR1\x15", "a Parquet file"),
        (b"ARROW1\0", "an Arrow file"),
        (b"SQLite format 3\0", "an SQLite database"),
        (b"%PDF-", "a PDF document"),
        (b"\x28\xb5\x2f\xfd", "a Zstandard archive"),
        (b"\xfd7zXZ", "an xz archive"),
    ];
    SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)).map(|&(_, format)| format)
}

fn text_format(head: &str) -> Option<&'static str> {
    let head = head.to_ascii_lowercase();
    let packed: String = head.split_whitespace().take(3).collect();
    let opens = |starts: &[&str]| starts.iter().any(|start| packed.starts_with(start));
    if opens(&["{\"", "[{", "[["]) {
        Some("JSON")
    } else if opens(&["<!doctype", "<html", "<?xml", "<table"]) {
        Some("HTML or XML")
    } else if head.lines().any(|line| line.starts_with("@relation ")) {
        Some("an ARFF file")
    } else {
        None
    }
}
