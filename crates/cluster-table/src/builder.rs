//! Gathers cells into a column of the narrowest type that holds them all.

use foldhash::HashMap;

use crate::{Levels, Values, column::Declared, typed::Stored, values::Datum};

/// The type of a cell or a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Number,
    Single,
    Integer,
    Boolean,
    Text,
    Date,
    Timestamp { utc: bool },
}

impl Kind {
    fn of(datum: Datum) -> Option<Self> {
        Some(match datum {
            Datum::Missing => return None,
            Datum::Number(_) => Self::Number,
            Datum::Single(_) => Self::Single,
            Datum::Integer(_) => Self::Integer,
            Datum::Boolean(_) => Self::Boolean,
            Datum::Text(_) => Self::Text,
            Datum::Date(_) => Self::Date,
            Datum::Timestamp { utc, .. } => Self::Timestamp { utc },
        })
    }

    /// The type that holds both.
    fn join(self, other: Self) -> Self {
        use Kind::{Date, Integer, Number, Single, Text, Timestamp};
        match (self, other) {
            _ if self == other => self,
            (Number | Single | Integer, Number | Single | Integer) => Number,
            (Date, Timestamp { utc: false }) | (Timestamp { utc: false }, Date) => {
                Timestamp { utc: false }
            }
            _ => Text,
        }
    }

    fn empty(self) -> Values {
        match self {
            Self::Number => Values::Numbers(Vec::new()),
            Self::Single => Values::Singles(Vec::new()),
            Self::Integer => Values::Integers(Vec::new()),
            Self::Boolean => Values::Booleans(Vec::new()),
            Self::Text => Values::Categories { levels: Vec::new(), codes: Vec::new() },
            Self::Date => Values::Dates(Vec::new()),
            Self::Timestamp { utc } => Values::Timestamps { micros: Vec::new(), utc },
        }
    }
}

/// A number in plain notation, unless it is whole and too long to stay exact.
pub(crate) fn plain_number(text: &str) -> Option<Datum<'static>> {
    match text.parse() {
        Ok(n) => Some(Datum::Integer(n)),
        Err(_) if text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) => None,
        Err(_) => Some(fast_float2::parse(text).map_or(Datum::Missing, Datum::Number)),
    }
}

pub(crate) struct Builder {
    /// None while every cell has been missing.
    kind: Option<Kind>,
    /// Each distinct text is kept once, in `codes`, until the end.
    values: Values,
    codes: HashMap<String, u32>,
    /// Whether cells of other types have been turned into text.
    mixed: bool,
    /// The length of all the text, repeats included.
    pub(crate) text_bytes: usize,
}

impl Builder {
    pub(crate) fn new(kind: Option<Kind>) -> Self {
        let values = kind.unwrap_or(Kind::Number).empty();
        Self { kind, values, codes: HashMap::default(), mixed: false, text_bytes: 0 }
    }

    /// The cells of `values`, as a type at least as wide as `kind`.
    pub(crate) fn converting(values: &Values, kind: Option<Kind>) -> Self {
        let mut builder = Self::new(kind);
        (0..values.len()).for_each(|row| builder.push(values.get(row)));
        builder
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    #[cfg(feature = "parquet")]
    pub(crate) fn kind(&self) -> Option<Kind> {
        self.kind
    }

    /// Adds missing cells until there are `rows`.
    pub(crate) fn pad(&mut self, rows: usize) {
        match &mut self.values {
            Values::Numbers(cells) => cells.resize(rows, f64::NAN),
            Values::Singles(cells) => cells.resize(rows, f32::NAN),
            Values::Integers(cells) | Values::Timestamps { micros: cells, .. } => {
                cells.resize(rows, None)
            }
            Values::Booleans(cells) => cells.resize(rows, None),
            Values::Text(cells) => cells.resize(rows, None),
            Values::Categories { codes, .. } => codes.resize(rows, Levels::MISSING),
            Values::Dates(cells) => cells.resize(rows, None),
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, datum: Datum) {
        const MICROS_A_DAY: i64 = 86_400_000_000;
        let Some(kind) = Kind::of(datum) else { return self.pad(self.len() + 1) };
        if self.kind != Some(kind) {
            self.widen(kind);
        }
        match (&mut self.values, datum) {
            (Values::Numbers(cells), Datum::Number(x)) => cells.push(x),
            (Values::Numbers(cells), Datum::Single(x)) => cells.push(x.into()),
            (Values::Numbers(cells), Datum::Integer(n)) => cells.push(n as f64),
            (Values::Singles(cells), Datum::Single(x)) => cells.push(x),
            (Values::Integers(cells), Datum::Integer(n)) => cells.push(Some(n)),
            (Values::Booleans(cells), Datum::Boolean(truth)) => cells.push(Some(truth)),
            (Values::Dates(cells), Datum::Date(days)) => cells.push(Some(days)),
            (Values::Timestamps { micros: cells, .. }, Datum::Timestamp { micros, .. }) => {
                cells.push(Some(micros))
            }
            (Values::Timestamps { micros, .. }, Datum::Date(days)) => {
                micros.push(i64::from(days).checked_mul(MICROS_A_DAY));
            }
            (_, Datum::Text(text)) => self.push_text(text),
            _ => {
                self.mixed = true;
                self.push_text(&datum.text());
            }
        }
    }

    /// Adds numbers, which is quicker than pushing each.
    #[cfg(feature = "parquet")]
    pub(crate) fn extend(&mut self, numbers: &[f64]) {
        match &mut self.values {
            Values::Numbers(cells) if self.kind.is_some() => cells.extend_from_slice(numbers),
            _ => numbers.iter().for_each(|&x| self.push(Datum::Number(x))),
        }
    }

    /// Adds the text of an earlier row again, which has so many bytes, without looking it up.
    #[cfg(feature = "parquet")]
    #[inline]
    pub(crate) fn repeat_text(&mut self, row: usize, bytes: usize) {
        if let Values::Categories { codes, .. } = &mut self.values {
            codes.push(codes[row]);
            self.text_bytes += bytes;
        }
    }

    /// Adds the cells of `later`, as pushing each would.
    pub(crate) fn append(&mut self, mut later: Self) {
        let Some(kind) = later.kind else { return self.pad(self.len() + later.len()) };
        self.widen(kind);
        if later.kind != self.kind {
            later = Self::converting(&later.values, self.kind);
        }
        (self.mixed, self.text_bytes) =
            (self.mixed || later.mixed, self.text_bytes + later.text_bytes);
        match (&mut self.values, later.finish(Declared::Nothing).values) {
            (Values::Numbers(cells), Values::Numbers(more)) => cells.extend(more),
            (Values::Categories { codes, .. }, Values::Categories { levels, codes: more }) => {
                let place = |level| {
                    let next = self.codes.len() as u32;
                    *self.codes.entry(level).or_insert(next)
                };
                let places = Vec::from_iter(levels.into_iter().map(place));
                codes.extend(
                    more.iter().map(|&code| *places.get(code as usize).unwrap_or(&Levels::MISSING)),
                );
            }
            (_, more) => (0..more.len()).for_each(|row| self.push(more.get(row))),
        }
    }

    /// Adds a number in plain notation. Whole numbers stay exact: as text, if they are too long.
    pub(crate) fn push_number(&mut self, text: &str) {
        match plain_number(text) {
            Some(number) => self.push(number),
            None => {
                self.push(Datum::Text(text));
                self.mixed = true;
            }
        }
    }

    /// The first row that is not missing, or else 0.
    pub(crate) fn first_filled(&self) -> usize {
        (0..self.len()).position(|row| self.values.get(row) != Datum::Missing).unwrap_or(0)
    }

    fn push_text(&mut self, text: &str) {
        let Values::Categories { codes, .. } = &mut self.values else { return };
        let next = self.codes.len() as u32;
        codes.push(match self.codes.get(text) {
            _ if text.is_empty() => Levels::MISSING,
            Some(&code) => code,
            None => *self.codes.entry(text.into()).or_insert(next),
        });
        self.text_bytes += text.len();
    }

    fn widen(&mut self, kind: Kind) {
        let wider = Some(self.kind.map_or(kind, |ours| ours.join(kind)));
        if wider != self.kind {
            *self = Self::converting(&self.values, wider);
        }
    }

    /// The column, declared as its cells suggest or as `declared`, whichever outranks the other.
    pub(crate) fn finish(mut self, declared: Declared) -> Stored {
        let Values::Categories { levels, .. } = &mut self.values else {
            let stored = Stored::from(self.values);
            return Stored { declared: stored.declared.max(declared), ..stored };
        };
        levels.resize(self.codes.len(), String::new());
        self.codes.into_iter().for_each(|(level, code)| levels[code as usize] = level);
        let found = if self.mixed { Declared::Nothing } else { Declared::Strings };
        Stored { values: self.values, declared: found.max(declared) }
    }
}
