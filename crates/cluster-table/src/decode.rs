//! From bytes to UTF-8 text. `chardetng` names the encoding and `encoding_rs` decodes it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8};

use crate::{
    Dialect, Error, Format, MAX_CELL_BYTES, ReadOptions,
    source::Input,
    text::{line_at, line_ends, search},
};

/// How much of a stream is read and decoded at a time.
const CHUNK_BYTES: usize = 1 << 18;
/// How much the detector sees, from the first byte beyond ASCII.
const DETECTION_BYTES: usize = 1 << 14;

/// A file's text: all of it, or a window that moves over it.
pub(crate) struct Text {
    pub(crate) input: Input,
    /// Valid UTF-8, without a byte-order mark.
    pub(crate) window: Vec<u8>,
    /// The lines before the window.
    pub(crate) lines_before: usize,
    named: Option<&'static Encoding>,
    /// None while the text has been ASCII, which says nothing of its encoding.
    decoder: Option<Decoder>,
    byte_order_mark: bool,
    budget: u64,
}

impl Text {
    pub(crate) fn open(mut input: Input, options: &ReadOptions) -> Result<Self, Error> {
        let marked = Encoding::for_bom(&input.bytes);
        input.bytes.drain(..marked.map_or(0, |(_, length)| length));
        let mut text = Self {
            input,
            window: Vec::new(),
            lines_before: 0,
            named: marked.map(|(encoding, _)| encoding).or(named_encoding(options)?),
            decoder: None,
            byte_order_mark: marked.is_some(),
            budget: options.budget(),
        };
        text.decode()?;
        let head = &text.window[..text.window.len().min(DETECTION_BYTES)];
        // Binary data has NULs throughout, and so has UTF-16 that lacks its byte-order mark.
        let runs = head.split(|&byte| byte == 0).filter(|run| !run.is_empty()).count();
        if runs > 2 && runs > head.len() / 1000 && (text.is_guessed() || runs > head.len() / 4) {
            return Err(text.undecodable(0));
        }
        Ok(text)
    }

    pub(crate) fn file(&self) -> String {
        self.input.name.clone()
    }

    /// Whether the window reaches the end of the file.
    pub(crate) fn ended(&self) -> bool {
        self.input.ended()
    }

    pub(crate) fn is_used_up(&self) -> bool {
        self.ended() && self.window.is_empty()
    }

    /// Widens the window by about `bytes`.
    pub(crate) fn extend(&mut self, bytes: usize) -> Result<(), Error> {
        let wanted = self.window.len().saturating_add(bytes);
        while self.window.len() < wanted && !self.ended() {
            self.input.read(CHUNK_BYTES)?;
            self.decode()?;
        }
        Ok(())
    }

    /// Doubles a window that holds too little to go on with.
    pub(crate) fn grow(&mut self) -> Result<(), Error> {
        if self.window.len() as u64 > self.budget {
            return Err(Error::OverBudget { file: self.file(), budget: self.budget });
        }
        self.extend(self.window.len().max(1))
    }

    /// As [`grow`](Self::grow), for a window that holds nothing but the start of one row.
    pub(crate) fn grow_for_row(&mut self) -> Result<(), Error> {
        if self.window.len() > 2 * MAX_CELL_BYTES {
            return Err(Error::CellTooLong { file: self.file(), line: self.lines_before + 1 });
        }
        self.grow()
    }

    /// Moves on to what `window` holds after `used`.
    pub(crate) fn advance(&mut self, window: &[u8], used: usize) {
        if used < window.len() || !self.ended() {
            self.lines_before += line_ends(window, used);
        }
        self.window = window[used..].to_vec();
    }

    pub(crate) fn encoding(&self) -> &'static Encoding {
        self.decoder.as_ref().map_or(UTF_8, Decoder::encoding)
    }

    pub(crate) fn dialect(&self, format: Format) -> Dialect {
        Dialect { encoding: self.encoding().name(), ..Dialect::new(format, self.input.gzip) }
    }

    /// Whether the file is anything but bare UTF-8: a sign that its owner's programs need telling.
    pub(crate) fn is_converted(&self) -> bool {
        self.byte_order_mark || self.encoding() != UTF_8
    }

    pub(crate) fn note(&self) -> Option<String> {
        let name = self.encoding().name();
        self.is_guessed().then(|| format!("took the text for {name}; if not, pass --encoding"))
    }

    fn is_guessed(&self) -> bool {
        self.named.is_none() && self.encoding() != UTF_8
    }

    /// Moves the bytes that have been read into the window.
    fn decode(&mut self) -> Result<(), Error> {
        let whole = self.ended() && self.decoder.is_none();
        if self.decoder.is_none() {
            let encoding = match self.named {
                Some(named) => Some(named),
                None => self.detect()?,
            };
            self.decoder = encoding.map(Encoding::new_decoder_without_bom_handling);
        }
        let (bytes, last) = (std::mem::take(&mut self.input.bytes), self.ended());
        let (decoded, malformed) = match &mut self.decoder {
            None => (bytes, false),
            Some(decoder) if whole => {
                match decoder.encoding().decode_without_bom_handling(&bytes) {
                    (Cow::Owned(text), malformed) => (text.into_bytes(), malformed),
                    (Cow::Borrowed(_), _) => (bytes, false),
                }
            }
            Some(decoder) => {
                let room = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
                let mut text = String::with_capacity(room);
                let (_, _, malformed) = decoder.decode_to_string(&bytes, &mut text, last);
                (text.into_bytes(), malformed)
            }
        };
        let start = self.window.len();
        if start == 0 {
            self.window = decoded;
        } else {
            self.window.extend(decoded);
        }
        if malformed {
            let fault = memchr::memmem::find(&self.window[start..], "\u{fffd}".as_bytes());
            return Err(self.undecodable(start + fault.unwrap_or(0)));
        }
        Ok(())
    }

    fn detect(&mut self) -> Result<Option<&'static Encoding>, Error> {
        let beyond =
            |piece: &[u8]| Some(Encoding::ascii_valid_up_to(piece)).filter(|&at| at < piece.len());
        let Some(ascii) = search(&self.input.bytes, beyond) else { return Ok(None) };
        self.input.read(DETECTION_BYTES)?;
        let (bytes, end) = (&self.input.bytes, ascii + DETECTION_BYTES);
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes[ascii.saturating_sub(2)..end.min(bytes.len())], end > bytes.len());
        Ok(Some(detector.guess(None, Utf8Detection::Allow)))
    }

    fn undecodable(&self, offset: usize) -> Error {
        let line = self.lines_before + line_at(&self.window, offset);
        Error::Undecodable { file: self.file(), line, encoding: self.encoding().name() }
    }
}

pub(crate) fn named_encoding(options: &ReadOptions) -> Result<Option<&'static Encoding>, Error> {
    let Some(label) = &options.encoding else { return Ok(None) };
    [label.clone(), label.replace(['-', '_'], ""), label.replace('_', "-")]
        .iter()
        .find_map(|spelling| Encoding::for_label_no_replacement(spelling.as_bytes()))
        .map(Some)
        .ok_or_else(|| Error::UnknownValue {
            what: "encoding",
            value: label.clone(),
            choices: "a name such as utf-8, utf-16le, windows-1252, macintosh, shift_jis or gbk",
        })
}
