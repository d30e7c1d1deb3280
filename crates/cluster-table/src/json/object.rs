//! From JSON text to the members of its objects.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, Visitor},
};
use serde_json::{de::Read, value::RawValue};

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

/// The object at the start of a text, and its length.
pub(super) fn parse<'a>(text: impl Read<'a>) -> serde_json::Result<(Object<'a>, usize)> {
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
