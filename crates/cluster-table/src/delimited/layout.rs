//! Finds the table within a file: its header, and the rows above it that are not data.

use super::{
    rows::{Lines, Shape},
    sample::{Record, Sample},
    scan::next_row,
};
use crate::{
    Separator,
    number::{Marks, parse_any},
    text::{count, excerpt, fold},
};

/// Where the table is.
#[derive(Clone)]
pub(super) struct Layout {
    /// One for each cell of a row, empty where the file gives none.
    pub(super) names: Vec<String>,
    pub(super) header: bool,
    /// The offset of the first row of data.
    pub(super) start: usize,
    pub(super) shape: Shape,
    pub(super) notes: Vec<String>,
}

impl Layout {
    /// `sample` has at least one record.
    pub(super) fn find(
        text: &[u8],
        lines: &Lines,
        sample: &Sample,
        header: Option<bool>,
        marks: &Marks,
    ) -> Self {
        let survey = Survey::new(sample, marks);
        let records = &sample.records;
        let line = |index: usize| lines.at(text, records[index].start);
        let mut notes = Vec::new();

        let untitled = records.iter().position(|record| !survey.is_title(record)).unwrap_or(0);
        let named = survey.names_above_numbers();
        let (top, guess) = match named {
            Some(top) if header != Some(false) => (top, Guess::Sure(true)),
            _ => (untitled, survey.guess_header(untitled)),
        };
        let (Guess::Sure(guessed) | Guess::Unsure(guessed)) = guess;
        if header.is_none() && matches!(guess, Guess::Unsure(_)) {
            let (taken, cure) = if guessed { ("column names", "no") } else { ("data", "yes") };
            notes
                .push(format!("took line {} for {taken}; if not, pass --header {cure}", line(top)));
        }
        let header = header.unwrap_or(guessed);
        if top > 0 {
            let (skipped, first) = (count(top, "line"), describe(&records[0]));
            notes.push(format!("skipped {skipped} above the table, starting with {first:?}"));
        }

        let mut names = vec![String::new(); sample.width];
        let mut start = records[top].start;
        if header {
            names = survey.names(top);
            let units = records.get(top + 1).filter(|next| survey.is_units(next, &records[top]));
            if let Some(units) = units {
                notes.push(format!(
                    "skipped line {}, a row of units: {:?}",
                    line(top + 1),
                    describe(units)
                ));
            }
            start = next_row(text, units.unwrap_or(&records[top]).start, sample.separator);
        }
        if matches!(lines, Lines::Rows(_)) {
            // Every column of a sheet has something in it, if only far below the sample.
            names.resize(sample.width, String::new());
        }
        let last = names.len().saturating_sub(1);
        let last_is_filled =
            sample.even_rows().all(|r| r.start < start || !r.cell(last).is_empty());
        let shape = Shape {
            separator: sample.separator,
            width: names.len(),
            usual_cells: sample.width,
            last_is_filled,
        };
        Self { names, header, start, shape, notes }
    }
}

pub(super) fn describe(record: &Record) -> String {
    excerpt(&record.filled().take(20).collect::<Vec<_>>().join(" "))
}

/// Whether a row is the header.
#[derive(Clone, Copy)]
enum Guess {
    Sure(bool),
    /// The user should hear of it.
    Unsure(bool),
}

/// What the body of the table looks like, against which its first rows stand out.
struct Survey<'a> {
    sample: &'a Sample<'a>,
    marks: &'a Marks,
    /// For each column, whether it is mostly numbers.
    numeric: Vec<bool>,
    /// The median number of filled cells in a row.
    usual_filled: usize,
}

impl<'a> Survey<'a> {
    fn new(sample: &'a Sample<'a>, marks: &'a Marks) -> Self {
        let rows: Vec<&Record> = sample.even_rows().collect();
        let body = &rows[rows.len() / 2..];
        let numeric = (0..sample.width).map(|column| {
            let cells = || body.iter().map(|row| row.cell(column)).filter(|c| !marks.has_word(c));
            cells().filter(|cell| parse_any(cell).is_some()).count() * 2 >= cells().count().max(1)
        });
        let mut filled: Vec<usize> = body.iter().map(|row| row.filled().count()).collect();
        filled.sort_unstable();
        let usual_filled = filled.get(filled.len() / 2).copied().unwrap_or(0);
        Self { sample, marks, numeric: numeric.collect(), usual_filled }
    }

    /// The numbers that a row has in the numeric columns, and its count of words there.
    fn numbers_and_words(&self, row: &Record) -> (Vec<f64>, usize) {
        let cells = row.cells.iter().zip(&self.numeric);
        let cells = cells.filter(|&(cell, &numeric)| numeric && !self.marks.has_word(cell));
        let numbers: Vec<f64> = cells.clone().filter_map(|(cell, _)| parse_any(cell)).collect();
        let words = cells.count() - numbers.len();
        (numbers, words)
    }

    /// Whether a row has words where the rest have numbers. Names may include rising numbers: years.
    fn is_names(&self, row: &Record) -> bool {
        let (numbers, words) = self.numbers_and_words(row);
        words > numbers.len() || (words > 0 && is_series(&numbers))
    }

    /// Whether a row is a remark, or one cell of text that cannot be a row of this table.
    fn is_title(&self, row: &Record) -> bool {
        let uneven = row.cells.len() != self.sample.width;
        let lone =
            row.filled().count() == 1 && parse_any(row.cell(0)).is_none() && row.reach() == 1;
        row.cell(0).starts_with("```")
            || (uneven && row.cell(0).starts_with('#') && !self.is_commented_names(row))
            || (lone && self.sample.width > 1 && (uneven || self.usual_filled > 1))
    }

    /// Whether a row is `# x y z` over three columns of numbers.
    fn is_commented_names(&self, row: &Record) -> bool {
        self.sample.separator == Separator::Whitespace
            && row.cell(0) == "#"
            && row.cells.len() == self.sample.width + 1
    }

    /// The fullest row of names above the first full row of numbers.
    fn names_above_numbers(&self) -> Option<usize> {
        let records = &self.sample.records;
        let is_data = |row: &Record| {
            row.cells.len() == self.sample.width
                && row.filled().count() * 3 > self.usual_filled * 2
                && !self.is_names(row)
                && !self.numbers_and_words(row).0.is_empty()
        };
        let above = &records[..records.iter().position(is_data)?];
        let rank = |&(_, row): &(usize, &Record)| {
            let excess = row.reach() > self.sample.width;
            // The number of a row, under an empty name, does not make it fuller than the header.
            let is_numbered = parse_any(row.cell(0)).is_some();
            (!excess, row.filled().count() - usize::from(is_numbered), !row.is_remark())
        };
        // Reversed, so that the first of equals wins: units come after names.
        let candidates = above.iter().enumerate().rev();
        let candidates = candidates.filter(|(_, row)| self.is_names(row) && !self.is_title(row));
        candidates.max_by_key(rank).map(|(index, _)| index)
    }

    /// Judges a first row that has no words above numbers to give it away.
    fn guess_header(&self, top: usize) -> Guess {
        let (row, rest) = (&self.sample.records[top], &self.sample.records[top + 1..]);
        let (numbers, _) = self.numbers_and_words(row);
        if self.is_names(row) {
            return Guess::Sure(true);
        }
        if is_series(&numbers) && !rest.is_empty() {
            let below: Vec<f64> =
                rest.iter().flat_map(|row| self.numbers_and_words(row).0).collect();
            let is_year = |x: &f64| (1900.0..=2100.0).contains(x);
            let most = |test: &dyn Fn(&f64) -> bool| {
                below.iter().filter(|x| test(x)).count() * 2 > below.len()
            };
            let years = numbers.iter().all(is_year) && !most(&is_year);
            let positions = numbers[..2] == [0.0, 1.0] && most(&|x| x.fract() != 0.0);
            if years || positions {
                return Guess::Unsure(true);
            }
        }
        // In a column whose values repeat, a name is a value that does not.
        let (mut repeating, mut recurring) = (0, 0);
        for column in (0..self.sample.width).filter(|&column| !self.numeric[column]) {
            let mut values: Vec<String> = rest.iter().map(|row| fold(row.cell(column))).collect();
            values.retain(|value| !self.marks.has_word(value));
            let cells = values.len();
            values.sort_unstable();
            values.dedup();
            if cells > 0 && values.len() * 2 <= cells && !self.marks.has_word(row.cell(column)) {
                repeating += 1;
                recurring += usize::from(values.contains(&fold(row.cell(column))));
            }
        }
        if self.numeric.contains(&true) {
            let odd = repeating > 0 && recurring == 0;
            if odd { Guess::Unsure(false) } else { Guess::Sure(false) }
        } else if recurring == 0 {
            if repeating > 0 { Guess::Sure(true) } else { Guess::Unsure(true) }
        } else {
            Guess::Unsure(recurring * 2 < repeating)
        }
    }

    /// Whether a row has only words under the numeric columns and next to nothing under the others.
    fn is_units(&self, row: &Record, header: &Record) -> bool {
        let (numbers, words) = self.numbers_and_words(row);
        let no_unit = |cell: &str| matches!(cell, "" | "-" | "–") || cell.starts_with(['(', '[']);
        let mut others =
            (0..row.cells.len().min(self.numeric.len())).filter(|&at| !self.numeric[at]);
        // A name that is merged over both rows of a sheet comes twice.
        let is_quiet = |at: usize| no_unit(row.cell(at)) || row.cell(at) == header.cell(at);
        // `<0.1` and `1.5x` are values, though not plain ones.
        let is_value = |cell: &str| {
            self.marks.has_word(cell)
                || cell.starts_with(|c: char| c.is_ascii_digit() || "<>≤≥~".contains(c))
        };
        // One word in a table of one column is as likely a mistyped value.
        numbers.is_empty()
            && words > 0
            && !row.filled().all(is_value)
            && (self.sample.width > 1 || row.cell(0).starts_with(['(', '[']))
            && others.all(is_quiet)
    }

    /// The names in the header, with room for the columns that it leaves unnamed.
    fn names(&self, top: usize) -> Vec<String> {
        let header = &self.sample.records[top];
        let body = || self.sample.even_rows().filter(|row| row.start > header.start);
        let reach = body().map(Record::reach).max().unwrap_or(0);
        let mut names: Vec<String> = header.cells.iter().map(|cell| cell.to_string()).collect();
        if self.is_commented_names(header) {
            names.remove(0);
        } else if let Some(first) =
            names[0].strip_prefix("# ").filter(|_| self.numeric.iter().all(|&n| n))
        {
            // NumPy writes its header as a comment.
            names[0] = first.into();
        } else if reach == names.len() + 1 && body().all(|row| row.opens_with_quote) {
            // R names every column but the first, which holds quoted row names.
            names.insert(0, String::new());
        }
        names.truncate(header.reach().max(reach).max(1));
        names
    }
}

/// Whether these are two or more whole numbers that rise in equal steps.
fn is_series(numbers: &[f64]) -> bool {
    let [first, second, ..] = numbers else { return false };
    first < second
        && numbers.iter().all(|x| x.fract() == 0.0)
        && numbers.windows(2).all(|pair| pair[1] - pair[0] == second - first)
}
