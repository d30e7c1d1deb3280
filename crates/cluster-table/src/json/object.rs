//! From JSON text to the members of its objects.

use std::{borrow::Cow, fmt, iter::Peekable, vec};

use rayon::prelude::*;
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, Visitor},
};
use serde_json::{
    de::{Read, SliceRead, StrRead},
    value::RawValue,
};

use crate::{builder::plain_number, values::Datum};

/// Python writes a missing number as `NaN`, which is not JSON. This is, and is as long.
const NAN: &str = "[\t]";

/// Replaces each `NaN` outside a string. The text starts outside one.
pub(super) fn mend_nans(text: &mut [u8]) {
    if memchr::memmem::find(text, b"NaN").is_none() {
        return;
    }
    let (mut at, mut in_string) = (0, false);
    while at < text.len() {
        match text[at..] {
            [b'\\', ..] => at += 1,
            [b'"', ..] => in_string ^= true,
            [b'N', b'a', b'N', ..] if !in_string => {
                text[at..at + 3].copy_from_slice(NAN.as_bytes())
            }
            _ => {}
        }
        at += 1;
    }
}

/// An object and the length of its text.
type Parsed<'a> = (Object<'a>, usize);

/// The objects of a text. Those that start a line and end on it are parsed ahead, in parallel.
pub(super) struct Objects<'a> {
    text: &'a [u8],
    /// By offset.
    ready: Peekable<vec::IntoIter<(usize, Parsed<'a>)>>,
    /// The offset up to which lines have been tried.
    tried: usize,
}

impl<'a> Objects<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, ready: Vec::new().into_iter().peekable(), tried: 0 }
    }

    /// The object that starts at this offset. Offsets must rise.
    pub(super) fn at(&mut self, offset: usize) -> serde_json::Result<Parsed<'a>> {
        if offset >= self.tried {
            self.parse_ahead(offset);
        }
        while let Some((start, parsed)) = self.ready.next_if(|&(start, _)| start <= offset) {
            if start == offset {
                return Ok(parsed);
            }
        }
        parse(SliceRead::new(&self.text[offset..]))
    }

    fn parse_ahead(&mut self, from: usize) {
        const AHEAD: usize = 1 << 19;
        self.tried = self.text.len().min(from + AHEAD);
        let (text, mut start) = (self.text, from);
        let ends = memchr::memchr_iter(b'\n', &text[from..self.tried]).map(|end| from + end + 1);
        let lines = Vec::from_iter(ends.map(|end| std::mem::replace(&mut start, end)..end));
        let ready = lines.into_par_iter().with_min_len(64).filter_map(|line| {
            // Checked once here, which spares the parser a check of each value.
            let own = str::from_utf8(&text[line.clone()]).ok()?.trim_ascii_start();
            Some((
                line.end - own.len(),
                own.starts_with('{').then(|| parse(StrRead::new(own)).ok())??,
            ))
        });
        self.ready = ready.collect::<Vec<_>>().into_iter().peekable();
    }
}

fn parse<'a>(text: impl Read<'a>) -> serde_json::Result<Parsed<'a>> {
    let mut objects = serde_json::Deserializer::new(text).into_iter();
    let object = objects.next().unwrap_or_else(|| Err(Error::custom("there is no object")))?;
    Ok((object, objects.byte_offset()))
}

/// An object's members in order.
pub(super) struct Object<'a>(pub(super) Vec<(Cow<'a, str>, Value<'a>)>);

pub(super) enum Value<'a> {
    Plain(Datum<'static>),
    Text(Cow<'a, str>),
    /// Whole, and beyond 64 bits.
    LongNumber(&'a str),
    Nested(String),
}

impl<'a> Value<'a> {
    fn of(raw: &'a str) -> serde_json::Result<Self> {
        Ok(match raw.as_bytes() {
            _ if raw == NAN || raw == "null" => Self::Plain(Datum::Missing),
            [b'"', ..] if !raw.contains('\\') => Self::Text(raw[1..raw.len() - 1].into()),
            [b'"', ..] => Self::Text(serde_json::from_str::<Text>(raw)?.0),
            [b't' | b'f', ..] => Self::Plain(Datum::Boolean(raw == "true")),
            [b'{' | b'[', ..] => Self::Nested(raw.replace(NAN, "NaN")),
            _ => plain_number(raw).map_or(Self::LongNumber(raw), Self::Plain),
        })
    }
}

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(16)))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(key), raw)) = map.next_entry::<_, &RawValue>()? {
            // Its line would count from the start of the value.
            let unplaced = |_| Error::custom("a string has half of a surrogate pair");
            self.0.push((key, Value::of(raw.get()).map_err(unplaced)?));
        }
        Ok(self)
    }
}
