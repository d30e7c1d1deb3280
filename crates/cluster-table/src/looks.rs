//! What a column's name and values look like: dates, identifiers, codes.

use foldhash::{HashMap, HashSet};

use crate::{fold, number::parse_any, text::excerpt};

fn present(values: &[f64]) -> impl Iterator<Item = f64> + Clone {
    values.iter().copied().filter(|x| !x.is_nan())
}

fn all_whole(values: &[f64]) -> bool {
    present(values).all(|x| x.fract() == 0.0)
}

/// The number of distinct values, counted no further than one past `limit`.
pub(crate) fn distinct(values: &[f64], limit: usize) -> usize {
    let mut seen = HashSet::default();
    present(values).filter(|x| seen.insert((x + 0.0).to_bits())).take(limit + 1).count()
}

/// The words of a name, folded: `PassengerId` has two.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(fold).collect()
}

fn has_word(name: &str, among: &[&str]) -> bool {
    words(name).iter().any(|word| among.contains(&word.as_str()))
}

/// Over 20 rows, and nine steps in ten are +1.
pub(crate) fn is_counter(values: &[f64]) -> bool {
    let steps = present(values).zip(present(values).skip(1));
    let others = || steps.clone().filter(|(from, to)| to - from != 1.0);
    // The first test spares most columns the count.
    others().nth(values.len() / 10).is_none() && {
        let count = present(values).count();
        count > 20 && others().nth((count - 1) / 10).is_none()
    }
}

/// Whole numbers, nine in ten of them distinct, under a name such as `id` or `order_no`.
pub(crate) fn is_numbered_id(name: &str, values: &[f64]) -> bool {
    const ENDINGS: [&str; 7] = ["id", "no", "nr", "number", "key", "code", "identifier"];
    let named = match words(name).as_slice() {
        [only] if ["index", "row", "userid", "rowid", "customerid"].contains(&only.as_str()) => {
            true
        }
        [first, ..] if first == "id" => true,
        [.., last] => ENDINGS.contains(&last.as_str()),
        [] => false,
    };
    named && all_whole(values) && distinct(values, values.len()) * 10 >= present(values).count() * 9
}

/// Whole numbers of seven digits or more, under a name that ends in such a word as `phone`.
pub(crate) fn is_telephone(name: &str, values: &[f64]) -> bool {
    let is_named =
        |last: &String| ["phone", "telephone", "telefon", "tel", "fax"].contains(&last.as_str());
    words(name).last().is_some_and(is_named)
        && present(values).all(|x| x >= 1e6)
        && all_whole(values)
}

/// Spreadsheet serials, `20240131` or Unix times, under a name that says they are dates.
pub(crate) fn is_numbered_date(name: &str, values: &[f64]) -> bool {
    let spans = [20e3..80e3, 1900e4..2100e4, 1e8..5e9, 1e11..5e12];
    has_word(name, &["date", "datetime", "timestamp"])
        && spans.iter().any(|span| present(values).all(|x| span.contains(&x)))
}

/// Whether numbers may well stand for categories: a few small whole ones, or postcodes.
pub(crate) fn is_coded(name: &str, values: &[f64]) -> bool {
    const FEW: usize = 10;
    let levels = distinct(values, FEW);
    let few = levels <= FEW
        && levels * 5 <= present(values).count()
        && present(values).all(|x| x.abs() < 100.0);
    (few || has_word(name, &["zip", "zipcode", "postcode", "code", "id"])) && all_whole(values)
}

/// Whether text is a date or a time of day, in digits or with an English month.
pub(crate) fn is_date(text: &str) -> bool {
    let runs = |test: fn(char) -> bool| text.split(move |c| !test(c)).filter(|run| !run.is_empty());
    let digits: Vec<&str> = runs(|c| c.is_ascii_digit()).take(3).collect();
    if text.len() > 40 || digits.is_empty() {
        return false;
    }
    let upto = |run: &str, most: u32| {
        run.len() <= 2 && run.parse().is_ok_and(|n: u32| (1..=most).contains(&n))
    };
    let year = |run: &str| run.len() == 4 && run.starts_with(['1', '2']);
    let letters: Vec<String> = runs(char::is_alphabetic).map(str::to_lowercase).collect();
    if letters.iter().any(|word| is_month(word)) {
        return digits.len() > 1 || (letters.len() == 1 && matches!(digits[0].len(), 1 | 2 | 4));
    }
    let Some(mark) = text.strip_prefix(digits[0]).and_then(|rest| rest.chars().next()) else {
        return false;
    };
    let is_time_word = |word: &String| {
        ["t", "z", "am", "pm", "utc", "gmt", "年", "月", "日"].contains(&word.as_str())
    };
    letters.iter().all(is_time_word)
        && match (mark, digits.as_slice()) {
            (':', [hours, minutes, ..]) => hours.len() <= 2 && minutes.len() == 2,
            ('-' | '/' | '.' | '年', [a, b, c]) if year(a) => upto(b, 12) && upto(c, 31),
            ('-' | '/' | '.', [a, b, c]) if year(c) || c.len() == 2 => {
                (upto(a, 31) && upto(b, 12)) || (upto(a, 12) && upto(b, 31))
            }
            ('-' | '/' | '年', [a, b]) => (year(a) && upto(b, 12)) || (upto(a, 12) && year(b)),
            _ => false,
        }
}

fn is_month(word: &str) -> bool {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(word))
}

/// The unit, where every level is a number beside the same word: `12 kg`, `USD 5`.
pub(crate) fn shared_unit(levels: &[String]) -> Option<&str> {
    fn unit(level: &str) -> Option<&str> {
        let number = level.trim_matches(|c: char| !c.is_ascii_digit() && c != '-');
        parse_any(number)?;
        let before = level.strip_suffix(number).filter(|before| before.ends_with(' '));
        level.strip_prefix(number).or(before.filter(|before| before.len() == 4)).map(str::trim)
    }
    let first = unit(levels.first()?).filter(|unit| !unit.is_empty())?;
    levels.iter().all(|level| unit(level) == Some(first)).then_some(first)
}

/// Two levels that differ only by closing punctuation, and so may be one.
pub(crate) fn near_twins(levels: &[String]) -> Option<(String, String)> {
    let mut seen = HashMap::default();
    levels.iter().find_map(|level| {
        let earlier = seen.insert(fold(level.trim_end_matches(['.', ',', ';', '!'])), level)?;
        Some((excerpt(earlier), excerpt(level)))
    })
}
