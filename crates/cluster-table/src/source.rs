//! From a path or standard input to UTF-8 text.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;
use rayon::prelude::*;

use crate::{DEFAULT_MEMORY, Error, ReadOptions, text::line_at};

/// Where a table comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A file.
    Path(PathBuf),
    /// Standard input, which the path `-` converts to.
    Stdin,
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        if path.as_os_str() == "-" { Self::Stdin } else { Self::Path(path) }
    }
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        path.to_path_buf().into()
    }
}

impl Source {
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stdin => "standard input".into(),
        }
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        match self {
            Self::Path(path) => read_file(path),
            Self::Stdin => io::stdin().read_to_end(&mut bytes).map(|_| bytes),
        }
        .map_err(|cause| Error::Read { file: self.name(), cause })
    }
}

/// Reads a large file on all threads: most of the cost is touching fresh memory, which divides well.
fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    const PIECE: usize = 4 << 20;
    let metadata = fs::metadata(path)?;
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    if !metadata.is_file() || size <= PIECE {
        return fs::read(path);
    }
    // `vec!` aborts where memory is refused, so ask first.
    Vec::<u8>::new().try_reserve_exact(size)?;
    let mut bytes = vec![0; size];
    bytes.par_chunks_mut(PIECE).enumerate().try_for_each(|(index, piece)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * PIECE) as u64))?;
        file.read_exact(piece)
    })?;
    Ok(bytes)
}

/// A file's text.
pub(crate) struct Decoded {
    /// Valid UTF-8, without a byte-order mark.
    pub(crate) text: Vec<u8>,
    pub(crate) encoding: &'static str,
    pub(crate) gzip: bool,
    /// Whether the file was anything but bare UTF-8: a sign that its owner's programs need telling.
    pub(crate) converted: bool,
}

pub(crate) fn encoding(options: &ReadOptions) -> Result<&'static Encoding, Error> {
    let Some(label) = &options.encoding else { return Ok(UTF_8) };
    [label.clone(), label.replace(['-', '_'], ""), label.replace('_', "-")]
        .iter()
        .find_map(|spelling| Encoding::for_label_no_replacement(spelling.as_bytes()))
        .ok_or_else(|| Error::UnknownValue {
            what: "encoding",
            value: label.clone(),
            choices: "a name such as utf-8, utf-16le, windows-1252, macintosh, shift_jis or gbk",
        })
}

pub(crate) fn decode(file: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Decoded, Error> {
    let gzip = bytes.starts_with(&[0x1f, 0x8b]);
    let budget = options.memory.unwrap_or(DEFAULT_MEMORY);
    let mut bytes = if gzip { unpack(file, &bytes, budget)? } else { bytes };
    let refuse = |format| Error::NotDelimited { file: file.into(), format };
    if let Some(format) = binary_format(&bytes) {
        return Err(refuse(format));
    }

    let (text, encoding, malformed) = encoding(options)?.decode(&bytes);
    let encoding = encoding.name();
    let head = &text[..text.floor_char_boundary(1 << 14)];
    // Text has no NUL every other character; binary data and UTF-16 taken for UTF-8 do.
    if malformed || head.split('\0').filter(|between| between.len() == 1).count() > head.len() / 4 {
        let line = line_at(text.as_bytes(), text.find('\u{fffd}').unwrap_or(0));
        return Err(Error::Undecodable { file: file.into(), line, encoding });
    }
    if let Some(format) = text_format(head) {
        return Err(refuse(format));
    }

    let length = text.len();
    let (text, converted) = match text {
        Cow::Owned(text) => (text.into_bytes(), true),
        Cow::Borrowed(_) => {
            let mark = bytes.len() - length;
            bytes.drain(..mark);
            (bytes, mark > 0)
        }
    };
    Ok(Decoded { text, encoding, gzip, converted })
}

fn unpack(file: &str, packed: &[u8], budget: u64) -> Result<Vec<u8>, Error> {
    let failed = |cause| Error::Read { file: file.into(), cause };
    let up_to = |limit: u64| MultiGzDecoder::new(packed).take(limit.saturating_add(1));
    // What unpacks further than tables usually do is measured before any more of it is kept.
    let usual = budget.min((packed.len() as u64 * 20).max(16 << 20));
    let mut bytes = Vec::new();
    if up_to(usual).read_to_end(&mut bytes).map_err(failed)? as u64 > usual {
        if usual == budget
            || io::copy(&mut up_to(budget), &mut io::sink()).map_err(failed)? > budget
        {
            return Err(Error::OverBudget { file: file.into(), budget });
        }
        bytes.clear();
        up_to(budget).read_to_end(&mut bytes).map_err(failed)?;
    }
    Ok(bytes)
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
