//! Numbers and missing marks as people type them.

use crate::{Decimal, text::fold};

/// From here on neighbouring integers share an `f64`, and only their text tells them apart.
pub(crate) const INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

const CURRENCIES: [char; 12] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₫', '฿', '¢'];

/// The signs around a number, one bit for each kind, so that a column can tell when it mixes them.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Signs(u16);

impl Signs {
    const PERCENT: u16 = 1 << CURRENCIES.len();
    /// A negative number written `(12)` or `12-`.
    const LEDGER: u16 = Self::PERCENT << 1;

    pub(crate) fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(crate) fn has_percent(self) -> bool {
        self.0 & Self::PERCENT != 0
    }

    /// Whether there is a currency or a percent sign.
    #[cfg(any(feature = "parquet", feature = "workbooks"))]
    pub(crate) fn has_unit(self) -> bool {
        self.0 & !Self::LEDGER != 0
    }

    pub(crate) fn has_ledger_negative(self) -> bool {
        self.0 & Self::LEDGER != 0
    }

    pub(crate) fn mixes_currencies(self) -> bool {
        (self.0 & (Self::PERCENT - 1)).count_ones() > 1
    }
}

/// Reads a trimmed cell as a number, which may be infinite but is never NaN.
pub(crate) fn parse(text: &str, decimal: Decimal) -> Option<(f64, Signs)> {
    if text.starts_with(|c: char| c.is_ascii_alphabetic() && !matches!(c, 'i' | 'I')) {
        return None;
    }
    if text.is_ascii() {
        parse_signed(text, decimal)
    } else {
        parse_signed(&text.chars().map(plain_form).collect::<String>(), decimal)
    }
}

/// The value of a cell that is a number under either decimal mark.
pub(crate) fn parse_any(text: &str) -> Option<f64> {
    parse(text, Decimal::Point).or_else(|| parse(text, Decimal::Comma)).map(|(value, _)| value)
}

/// The shortest text that reads back as `x`.
pub(crate) fn shortest(buffer: &mut zmij::Buffer, x: impl zmij::Float) -> &str {
    let digits = buffer.format(x);
    digits.strip_suffix(".0").unwrap_or(digits)
}

/// What one cell says about the decimal mark.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Evidence {
    For(Decimal),
    /// `1,234` or `1.234`: a number either way, but not the same one.
    Doubt,
}

impl Evidence {
    /// `text` has a point or a comma in it.
    pub(crate) fn of(text: &str) -> Option<Self> {
        match (parse(text, Decimal::Point), parse(text, Decimal::Comma)) {
            (None, None) => None,
            (Some(_), None) => Some(Self::For(Decimal::Point)),
            (None, Some(_)) => Some(Self::For(Decimal::Comma)),
            _ => Some(Self::Doubt),
        }
    }

    /// The mark that more cells speak for, if any speak. The point wins a tie.
    pub(crate) fn winner(cells: impl Iterator<Item = Self>) -> Option<Decimal> {
        let votes = cells.filter(|&cell| cell != Self::Doubt);
        let lead = votes.map(|cell| if cell == Self::For(Decimal::Comma) { 1i64 } else { -1 });
        lead.reduce(|a, b| a + b).map(|lead| if lead > 0 { Decimal::Comma } else { Decimal::Point })
    }
}

/// Narrower than NFKC, which would turn 10² into 102.
fn plain_form(c: char) -> char {
    match c {
        '\u{2212}' | '\u{2010}'..='\u{2013}' => '-',
        '\u{2019}' => '\'',
        '￥' => '¥',
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

fn parse_signed(mut text: &str, decimal: Decimal) -> Option<(f64, Signs)> {
    let mut sign = None;
    let mut unit = None;
    let mut ledger = 0;
    // Peel off at most one sign and one unit, from either side and in either order.
    loop {
        let (first, last) = (text.chars().next()?, text.chars().next_back()?);
        if first.is_ascii_digit() && last.is_ascii_digit() {
            break;
        }
        if sign.is_none() && matches!(first, '+' | '-') {
            sign = Some(if first == '-' { -1.0 } else { 1.0 });
            text = &text[1..];
        } else if sign.is_none() && (last == '-' || (first, last) == ('(', ')')) {
            (sign, ledger) = (Some(-1.0), Signs::LEDGER);
            text = &text[usize::from(last == ')')..text.len() - 1];
        } else if let (None, Some(bit)) = (unit, unit_bit(first)) {
            unit = Some(bit);
            text = text[first.len_utf8()..].trim_start();
        } else if let (None, Some(bit)) = (unit, unit_bit(last)) {
            unit = Some(bit);
            text = text[..text.len() - last.len_utf8()].trim_end();
        } else {
            break;
        }
    }
    let value = if text == "∞" { f64::INFINITY } else { parse_unsigned(text, decimal)? };
    Some((value * sign.unwrap_or(1.0), Signs(unit.unwrap_or(0) | ledger)))
}

fn unit_bit(c: char) -> Option<u16> {
    let currency = CURRENCIES.iter().position(|&currency| currency == c);
    currency.map(|index| 1 << index).or((c == '%').then_some(Signs::PERCENT))
}

fn parse_unsigned(text: &str, decimal: Decimal) -> Option<f64> {
    let plain = |digits: &[u8]| fast_float2::parse(digits).ok().filter(|x: &f64| !x.is_nan());
    if text.starts_with(['+', '-']) {
        return None;
    }
    let (mark, other) = (decimal.mark() as u8, decimal.other().mark() as u8);
    let grouping = text.bytes().find(|&byte| byte == other || byte == b' ' || byte == b'\'');
    if let Some(grouping) = grouping {
        let (whole, fraction) = text.split_once(decimal.mark()).unwrap_or((text, ""));
        if !is_grouped(whole, char::from(grouping)) || fraction.contains(['.', ',', ' ', '\'']) {
            return None;
        }
    } else if decimal == Decimal::Point {
        return plain(text.as_bytes());
    }
    // On the stack: every cell of a file with decimal commas comes this way.
    let mut digits = [0; 128];
    let mut length = 0;
    for byte in text.bytes().filter(|&byte| Some(byte) != grouping) {
        *digits.get_mut(length)? = if byte == mark { b'.' } else { byte };
        length += 1;
    }
    plain(&digits[..length])
}

/// Whether the digits come in threes (`1,234,567`), or in twos and a last three (`12,34,567`).
fn is_grouped(whole: &str, grouping: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split(grouping);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let middle = |size| groups.clone().all(|group| group.len() == size);
    whole.split(grouping).all(digits)
        && !first.starts_with('0')
        && last.len() == 3
        && match first.len() {
            1 | 2 => middle(3) || (grouping == ',' && middle(2)),
            3 => middle(3),
            _ => false,
        }
}

/// The marks of a missing cell.
#[derive(Debug, Clone)]
pub(crate) struct Marks {
    pub(crate) words: Vec<String>,
    numbers: Vec<f64>,
}

impl Marks {
    pub(crate) fn new(extra: &[String], decimal: Decimal) -> Self {
        let words: Vec<String> = extra.iter().map(|mark| fold(mark)).collect();
        let number =
            |word: &String| parse(word, decimal).map(|(x, _)| x).or_else(|| parse_any(word));
        // A mark such as `(1)` or `0%` stands for that spelling, not for the value.
        let bare = |word: &&String| word.ends_with(|c: char| c.is_ascii_digit());
        Self { numbers: words.iter().filter(bare).filter_map(number).collect(), words }
    }

    pub(crate) fn is_standard(&self) -> bool {
        self.words.is_empty()
    }

    pub(crate) fn has_word(&self, text: &str) -> bool {
        ["", "na", "n/a", "nan", "null", "?"].iter().any(|mark| text.eq_ignore_ascii_case(mark))
            || (!self.words.is_empty() && self.words.contains(&fold(text)))
    }

    #[inline]
    pub(crate) fn has_number(&self, value: f64) -> bool {
        !self.numbers.is_empty() && self.numbers.contains(&value)
    }

    /// Whether a cell opens with a letter that no number and no mark does, which spares reading it.
    #[inline]
    pub(crate) fn is_surely_text(&self, cell: &[u8]) -> bool {
        let opens = |first: &u8| first.is_ascii_alphabetic() && !b"iInN".contains(first);
        self.is_standard() && cell.first().is_some_and(opens)
    }

    /// What a trimmed cell holds.
    pub(crate) fn read(&self, text: &str, decimal: Decimal) -> Content {
        if self.has_word(text) {
            return Content::Missing;
        }
        match parse(text, decimal) {
            Some((value, _)) if self.has_number(value) => Content::Missing,
            Some((value, signs)) => Content::Number(value, signs),
            None => Content::Text,
        }
    }
}

/// What a cell holds.
#[derive(Clone, Copy)]
pub(crate) enum Content {
    Missing,
    Number(f64, Signs),
    Text,
}
