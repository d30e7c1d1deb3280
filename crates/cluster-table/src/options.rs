//! How a file is spelled: what the caller may insist on, and what was found.

use std::{fmt, str::FromStr};

use serde::{Serialize, Serializer, ser::SerializeMap};

use crate::{DEFAULT_MEMORY, Error, Format, number::parse_any};

/// Overrides for what would otherwise be detected.
#[derive(Debug, Default, Clone)]
pub struct ReadOptions {
    /// What separates cells.
    pub separator: Option<Separator>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// Whether to take the comma where no number settles the mark, as a related file had it.
    pub expects_comma: bool,
    /// Whether a row names the columns.
    pub header: Option<bool>,
    /// Marks of a missing cell besides the standard ones. `-999` also matches `-999.0`.
    pub missing: Vec<String>,
    /// A WHATWG encoding label. Without one it is detected, and a byte-order mark outranks either.
    pub encoding: Option<String>,
    /// A workbook's sheet, by name or 1-based position.
    pub sheet: Option<String>,
    /// The most bytes that a packed file may unpack to at once. The default is [`DEFAULT_MEMORY`].
    pub memory: Option<u64>,
}

impl ReadOptions {
    /// The [`missing`](Self::missing) marks in a list as people type it. Commas separate them, except
    /// `\,` and a decimal comma in a mark that is no plain number.
    ///
    /// ```
    /// let marks = cluster_table::ReadOptions::marks(r"98,99,<0,5,no\, never");
    /// assert_eq!(marks, ["98", "99", "<0,5", "no, never"]);
    /// ```
    pub fn marks(list: &str) -> Vec<String> {
        let (mut marks, is_digit) = (Vec::<String>::new(), |c: char| c.is_ascii_digit());
        for piece in list.split(',') {
            match marks.last_mut() {
                Some(last) if last.ends_with('\\') => {
                    last.pop();
                    last.extend([",", piece]);
                }
                Some(last)
                    if last.ends_with(is_digit)
                        && piece.starts_with(is_digit)
                        && !last.contains(',')
                        && parse_any(last.trim()).is_none() =>
                {
                    last.extend([",", piece])
                }
                _ => marks.push(piece.into()),
            }
        }
        marks
    }

    /// [`memory`](Self::memory), or its default.
    pub fn budget(&self) -> u64 {
        self.memory.unwrap_or(DEFAULT_MEMORY)
    }
}

/// What separates the cells of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// One tab.
    Tab,
    /// `|`
    Pipe,
    /// Any run of spaces and tabs.
    Whitespace,
}

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Whitespace => b' ',
        }
    }
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(value: &str) -> Result<Self, Error> {
        match value.to_ascii_lowercase().as_str() {
            "," | "comma" => Ok(Self::Comma),
            ";" | "semicolon" => Ok(Self::Semicolon),
            "\t" | "\\t" | "tab" => Ok(Self::Tab),
            "|" | "pipe" => Ok(Self::Pipe),
            " " | "space" | "spaces" | "whitespace" => Ok(Self::Whitespace),
            _ => Err(Error::UnknownValue {
                what: "separator",
                value: value.into(),
                choices: "comma, semicolon, tab, pipe or whitespace",
            }),
        }
    }
}

impl fmt::Display for Separator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Comma => "comma",
            Self::Semicolon => "semicolon",
            Self::Tab => "tab",
            Self::Pipe => "pipe",
            Self::Whitespace => "whitespace",
        })
    }
}

impl Serialize for Separator {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The decimal mark. The other of the two may separate thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Decimal {
    pub(crate) fn mark(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(value: &str) -> Result<Self, Error> {
        match value.to_ascii_lowercase().as_str() {
            "." | "point" | "dot" | "period" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(Error::UnknownValue {
                what: "decimal mark",
                value: value.into(),
                choices: "point or comma",
            }),
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Point => "point",
            Self::Comma => "comma",
        })
    }
}

/// How a file was read.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dialect {
    /// The kind of file.
    pub format: Format,
    /// What separates cells, in delimited text.
    pub separator: Separator,
    /// The decimal mark.
    pub decimal: Decimal,
    /// Whether the file names the columns.
    pub header: bool,
    /// The encoding's name, for a text file.
    pub encoding: &'static str,
    /// The sheet's name, for a workbook.
    pub sheet: Option<String>,
    /// Whether the file was packed with gzip.
    pub gzip: bool,
}

impl Dialect {
    pub(crate) fn new(format: Format, gzip: bool) -> Self {
        let (separator, decimal) = (Separator::Comma, Decimal::Point);
        Self { format, separator, decimal, header: true, encoding: "UTF-8", sheet: None, gzip }
    }
}

/// Leaves out what does not apply to the format.
impl Serialize for Dialect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("format", &self.format)?;
        if let Some(sheet) = &self.sheet {
            map.serialize_entry("sheet", sheet)?;
        }
        if self.format == Format::Delimited {
            map.serialize_entry("separator", &self.separator)?;
            map.serialize_entry("decimal", &self.decimal)?;
        }
        map.serialize_entry("header", &self.header)?;
        if matches!(self.format, Format::Delimited | Format::Arff | Format::Json) {
            map.serialize_entry("encoding", self.encoding)?;
        }
        map.serialize_entry("gzip", &self.gzip)?;
        map.end()
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { separator, decimal, encoding, .. } = self;
        let header = if self.header { "a header" } else { "no header" };
        match (self.format, &self.sheet) {
            (Format::Delimited, _) => {
                write!(f, "{separator}-separated, {header}, decimal {decimal}, {encoding}")
            }
            (_, Some(sheet)) => write!(f, "sheet {sheet:?} of a workbook, {header}"),
            (format @ (Format::Arff | Format::Json), _) => write!(f, "{format}, {encoding}"),
            (format, _) => write!(f, "{format}"),
        }?;
        f.write_str(if self.gzip { ", gzip" } else { "" })
    }
}
