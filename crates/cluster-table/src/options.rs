//! How a file is spelled: what the caller may insist on, and what was found.

use std::{fmt, str::FromStr};

use serde::{Serialize, Serializer};

use crate::Error;

/// Overrides for what would otherwise be detected.
#[derive(Debug, Default, Clone)]
pub struct ReadOptions {
    /// What separates cells.
    pub separator: Option<Separator>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// Whether a row names the columns.
    pub header: Option<bool>,
    /// Marks of a missing cell besides the standard ones. `-999` also matches `-999.0`.
    pub missing: Vec<String>,
    /// A WHATWG encoding label. The default is UTF-8, and a byte-order mark outranks either.
    pub encoding: Option<String>,
    /// The most bytes that a gzip file may unpack to. The default is [`crate::DEFAULT_MEMORY`].
    pub memory: Option<u64>,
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Dialect {
    /// What separates cells.
    pub separator: Separator,
    /// The decimal mark.
    pub decimal: Decimal,
    /// Whether a row names the columns.
    pub header: bool,
    /// The encoding's name.
    pub encoding: &'static str,
    /// Whether the file was packed with gzip.
    pub gzip: bool,
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { separator, decimal, encoding, .. } = self;
        let header = if self.header { "a header" } else { "no header" };
        let gzip = if self.gzip { ", gzip" } else { "" };
        write!(f, "{separator}-separated, {header}, decimal {decimal}, {encoding}{gzip}")
    }
}
