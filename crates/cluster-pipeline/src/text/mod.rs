//! The results as text for people, and the number formats that the report shares with it.

mod fit;
mod others;

use std::fmt::{self, Display, Formatter};

use cluster_table::RoleKind;
use unicode_width::UnicodeWidthStr;

use crate::{ColumnSummary, Notice, Scores};

/// The table of centres shows as many features as fit this width.
const WIDTH: usize = 100;
/// A list of like things is cut after this many.
const LISTED: usize = 5;

/// `1 row`, `2 rows`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A share from 0 to 1 in whole percent, never rounded to all or nothing.
pub fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.005 => "under 1%".into(),
        _ if (0.995..1.0 - 1e-9).contains(&share) => "over 99%".into(),
        _ => format!("{:.0}%", 100.0 * share),
    }
}

/// A score to three decimals, or `none`.
pub fn score(score: Option<f64>) -> String {
    score.map_or("none".into(), |score| format!("{score:.3}"))
}

/// A number to four digits, without trailing zeros.
pub(crate) fn figure(value: f64) -> String {
    let [text] = figures([value]);
    let has_decimals = text.contains('.') && !text.contains('e');
    if has_decimals { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// As [`aligned`].
pub(crate) fn figures<const N: usize>(values: [f64; N]) -> [String; N] {
    aligned(&values).try_into().expect("there is a text for each value")
}

/// The first few of a list, and how many more there are.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().checked_sub(LISTED).filter(|&more| more > 0);
    Vec::from_iter(items.take(LISTED).chain(more.map(|more| format!("and {more} more")))).join(", ")
}

/// The user's text, with control characters spelled out so that they cannot drive a terminal.
fn plain(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_debug().collect() } else { c.to_string() })
        .collect()
}

/// Numbers with the same decimals: enough for four digits of the largest, and two of their range.
pub fn aligned(values: &[f64]) -> Vec<String> {
    let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap_or(0.0);
    let (low, high) = (extreme(f64::min), extreme(f64::max));
    let largest = low.abs().max(high.abs());
    let decimals_for =
        |size: f64, digits: f64| if size > 0.0 { digits - 1.0 - size.log10().floor() } else { 0.0 };
    let range = if high - low > 1e-12 * largest { high - low } else { 0.0 };
    let decimals = decimals_for(largest, 4.0).max(decimals_for(range, 2.0)).max(0.0) as usize;
    let text = |value: &f64| match largest >= 1e15 || decimals > 9 {
        true => format!("{value:.3e}"),
        false => format!("{value:.decimals$}"),
    };
    values.iter().map(text).collect()
}

/// Writes columns of cells side by side. `left` says which are aligned to the left.
fn grid(f: &mut Formatter, columns: &[Vec<String>], left: impl Fn(usize) -> bool) -> fmt::Result {
    let widths: Vec<usize> = columns.iter().map(|cells| width_of(cells)).collect();
    for row in 0..columns.first().map_or(0, Vec::len) {
        let mut line = String::new();
        for (index, (cells, width)) in columns.iter().zip(&widths).enumerate() {
            let (cell, padding) = (cells[row].as_str(), " ".repeat(width - cells[row].width()));
            line.extend(if left(index) { ["  ", cell, &padding] } else { ["  ", &padding, cell] });
        }
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}

fn width_of(cells: &[String]) -> usize {
    cells.iter().map(|cell| cell.width()).max().unwrap_or(0)
}

fn headed(header: &str, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    std::iter::once(plain(header)).chain(cells).collect()
}

/// `4 numeric columns, 2 missing cells`, and a line for each reason that columns were left out.
fn columns_used(f: &mut Formatter, columns: &[ColumnSummary]) -> fmt::Result {
    for role in [RoleKind::Numeric, RoleKind::Categorical] {
        match columns.iter().filter(|column| column.role == role).count() {
            0 => {}
            number => write!(f, ", {}", count(number, &format!("{role} column")))?,
        }
    }
    match columns.iter().filter(|column| column.weight.is_some()).map(|column| column.missing).sum()
    {
        0 => writeln!(f)?,
        missing => writeln!(f, ", {}", count(missing, "missing cell"))?,
    }
    let mut left_out: Vec<_> =
        columns.iter().filter(|column| column.role == RoleKind::Ignored).collect();
    left_out.sort_by_key(|column| &column.reason);
    for alike in left_out.chunk_by(|a, b| a.reason == b.reason) {
        let names = listed(alike.iter().map(|column| plain(&column.name)));
        writeln!(f, "Left out: {names} ({})", alike[0].reason)?;
    }
    Ok(())
}

fn warnings(f: &mut Formatter, notices: &[Notice]) -> fmt::Result {
    if !notices.is_empty() {
        writeln!(f, "\nWarnings")?;
    }
    for alike in notices.chunk_by(|a, b| a.code == b.code) {
        alike.iter().take(LISTED).try_for_each(|notice| writeln!(f, "  {notice}"))?;
        if alike.len() > LISTED {
            writeln!(
                f,
                "  [{}] and {} more; --json lists them",
                alike[0].code,
                alike.len() - LISTED
            )?;
        }
    }
    Ok(())
}

impl Display for Notice {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "[{}] {}", self.code, plain(&self.message))
    }
}

impl Display for Scores {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let value = |&(name, value): &(&str, Option<f64>)| match value {
            Some(rows) if name == "misclassified" => rows.to_string(),
            _ => score(value),
        };
        let names = self.0.iter().map(|(name, _)| name.to_string()).collect();
        let meanings = self.0.iter().map(|(name, _)| Self::meaning(name).into()).collect();
        writeln!(f, "Scores")?;
        grid(f, &[names, self.0.iter().map(value).collect(), meanings], |column| column != 1)
    }
}
