//! The rows at the end of a file that are not data: remarks and totals.

use super::{
    layout::{Layout, describe},
    rows::Lines,
    sample::Record,
};
use crate::{
    Decimal,
    number::{parse, parse_any},
    text::fold,
};

impl Layout {
    /// Drops footnotes and a row of totals from the end of `starts`.
    pub(super) fn trim_footer(&mut self, text: &[u8], lines: &Lines, starts: &mut Vec<usize>) {
        let separator = self.shape.separator;
        const MOST_LINES: usize = 10;
        /// The rows that a last one is judged by. A file that is read in pieces has these too.
        const RECENT: usize = 100;
        let record = |start: &usize| Record::at(text, *start, separator);
        for _ in 0..MOST_LINES {
            let [above @ .., last] = starts.as_slice() else { return };
            let last = record(last);
            let short = last.cells.len() < self.names.len();
            let lone = last.reach() == 1 && self.names.len() > 1;
            let recent = Vec::from_iter(above.iter().rev().take(RECENT).map(record));
            let what = if last.cell(0) == "```"
                || ((short || lone) && last.is_remark())
                || (lone && last.cell(0).contains(": "))
            {
                "a remark"
            } else if !recent.is_empty() && is_called_totals(&last, &recent) {
                if !adds_up(&last, &recent, above.len() > RECENT) {
                    let line = lines.at(text, last.start);
                    return self.notes.push(format!("kept line {line} as data, since its numbers do not add up; if it holds totals, remove it"));
                }
                "a row of totals"
            } else {
                return;
            };
            let line = lines.at(text, last.start);
            self.notes.push(format!("skipped line {line}, {what}: {:?}", describe(&last)));
            starts.pop();
        }
    }
}

/// Whether a row is a word for "total" or "mean", which the rows above do not use, followed by numbers.
fn is_called_totals(row: &Record, above: &[Record]) -> bool {
    const WORDS: [&str; 12] = [
        "total",
        "totals",
        "grand total",
        "sum",
        "summe",
        "gesamt",
        "totale",
        "totaal",
        "suma",
        "итого",
        "合计",
        "合計",
    ];
    let mut cells = row.filled().peekable();
    let label = fold(cells.next().unwrap_or_default());
    (WORDS.contains(&label.trim_end_matches(':')) || is_mean(row))
        && cells.peek().is_some()
        && cells.all(|cell| parse_any(cell).is_some())
        && above.iter().all(|other| other.filled().next().is_none_or(|first| fold(first) != label))
}

fn is_mean(row: &Record) -> bool {
    const WORDS: [&str; 7] =
        ["mean", "average", "mittelwert", "durchschnitt", "moyenne", "promedio", "平均"];
    WORDS.contains(&fold(row.filled().next().unwrap_or_default()).trim_end_matches(':'))
}

/// Whether one of a row's numbers can be the sum or mean of its column, for "Total" is also a company's name.
/// With `has_more`, the column starts before the rows `above`.
fn adds_up(row: &Record, above: &[Record], has_more: bool) -> bool {
    let holds = |column: usize, mark: Decimal| {
        let value = |row: &Record| parse(row.cell(column), mark).map(|(value, _)| value);
        let (total, terms) = (value(row)?, Vec::from_iter(above.iter().filter_map(value)));
        let (sum, is_beyond) =
            (terms.iter().sum::<f64>(), terms.iter().all(|term| term.abs() < total.abs()));
        if is_mean(row) {
            return Some(
                has_more || (total - sum / terms.len() as f64).abs() <= 0.01 * total.abs(),
            );
        }
        // Terms are rounded, and small ones are often withheld.
        Some(
            (total - sum).abs() <= 0.01 * total.abs()
                || is_beyond && (has_more || total.abs() >= 0.9 * sum.abs()),
        )
    };
    (0..row.cells.len()).any(|column| {
        [Decimal::Point, Decimal::Comma].iter().any(|&mark| holds(column, mark) == Some(true))
    })
}
