//! Tells a file's format from its content, and opens the reader for it.

use std::fmt;

use serde::Serialize;

use crate::{
    Error, ReadOptions, arff, column::Column, decode::Text, delimited, json, part::Part,
    source::Input,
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
    const SIGNATURES: [(&[u8], &str); 9] = [
        (b"PK\x03\x04", WORKBOOK),
        (b"\xd0\xcf\x11\xe0", WORKBOOK),
        (b"PAR1\x15", PARQUET),
        (b"ARROW1\0", "an Arrow file"),
        (b"SQLite format 3\0", "an SQLite database"),
        (b"%PDF-", "a PDF document"),
        (b"\x28\xb5\x2f\xfd", "a Zstandard archive"),
        (b"\xfd7zXZ", "an xz archive"),
        (b"BZh91AY&SY", "a bzip2 archive"),
    ];
    const WORKBOOK: &str = "a workbook";
    const PARQUET: &str = "a Parquet file";
    let file = input.name.clone();
    let signed = SIGNATURES.iter().find(|(start, _)| input.bytes.starts_with(start));
    match signed.map(|&(_, format)| format) {
        #[cfg(feature = "workbooks")]
        Some(WORKBOOK) => return Ok(Box::new(crate::workbook::open(input, options)?)),
        #[cfg(feature = "parquet")]
        Some(PARQUET) => return Ok(Box::new(crate::parquet::Reader::open(input, options)?)),
        Some(format) => return Err(Error::Unsupported { file, format }),
        None => {}
    }

    let text = Text::open(input, options)?;
    let head = String::from_utf8_lossy(&text.window[..text.window.len().min(1 << 14)])
        .to_ascii_lowercase();
    let is_remark =
        |line: &&str| line.trim().is_empty() || json::is_remark(line.trim_start().as_bytes());
    let content = head.split(['\n', '\r']).skip_while(is_remark);
    let packed: String = content.flat_map(str::split_whitespace).take(3).collect();
    let opens = |starts: &[&str]| starts.iter().any(|start| packed.starts_with(start));
    let mut lines = head.split(['\n', '\r']).map(str::trim);
    let first_word = lines.find(|line| !line.is_empty() && !line.starts_with('%'));
    let first_word = first_word.and_then(|line| line.split_whitespace().next());
    Ok(if opens(&["{\"", "{}", "[{", "[[", "\u{1e}{"]) || packed == "[]" {
        Box::new(json::Reader::new(text, options))
    } else if matches!(first_word, Some("@relation" | "@attribute"))
        || (first_word.is_none() && opens(&["%"]))
    {
        Box::new(arff::Reader::new(text, options))
    } else if opens(&["<!doctype", "<html", "<?xml", "<table"]) {
        return Err(Error::Unsupported { file, format: "HTML or XML" });
    } else {
        Box::new(delimited::Reader::new(text, options, None))
    })
}
