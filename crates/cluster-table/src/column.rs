//! A column's values, whatever kind of file they came from.

use crate::{
    floats::Floats,
    number::{Content, Signs},
};

/// One column. Its text stays with the file that it came from.
#[derive(Debug, Default)]
pub(crate) struct Column {
    /// One per row: NaN where the cell is missing or is text.
    pub(crate) values: Floats,
    pub(crate) tally: Tally,
    pub(crate) declared: Declared,
}

/// What a file says that a column is. Where stacked files disagree, the later variant wins.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Declared {
    /// Only the cells can tell.
    #[default]
    Nothing,
    Numbers,
    Strings,
    Categories,
    Dates,
    /// Not a feature, for this reason.
    Unfit(&'static str),
}

impl Declared {
    pub(crate) const NESTED: Self = Self::Unfit("nested values");
}

impl Column {
    pub(crate) fn append(&mut self, other: Self) {
        self.tally.add(&other.tally, self.values.len());
        self.values.extend(&other.values);
        self.declared = self.declared.max(other.declared);
    }

    /// Whether its levels are told apart by their spelling, rather than by their value.
    pub(crate) fn is_text(&self) -> bool {
        self.tally.texts > 0 || matches!(self.declared, Declared::Strings | Declared::Categories)
    }

    pub(crate) fn is_percentages(&self) -> bool {
        self.tally.percents > 0 && self.tally.percents == self.numbers()
    }

    pub(crate) fn numbers(&self) -> usize {
        self.values.len() - self.tally.missing - self.tally.texts
    }
}

/// How many numbers the last row has, if each is the sum of those above it, as in a row of totals.
pub(crate) fn sums_in_last_row(columns: &[Column]) -> usize {
    /// Among fewer rows, such a sum is as likely chance.
    const FEWEST_ROWS: usize = 5;
    let ends = columns.iter().filter_map(|column| column.values.split_last());
    let ends = ends.filter(|(last, _)| last.is_finite() && **last != 0.0);
    let is_sum = |(last, above): (&f64, &[f64])| {
        let terms = above.iter().filter(|x| x.is_finite() && **x != 0.0);
        let (count, sum) = terms.fold((0, 0.0), |(count, sum), x| (count + 1, sum + x));
        count >= FEWEST_ROWS && (sum - last).abs() <= 1e-6 * last.abs()
    };
    if ends.clone().all(is_sum) { ends.count() } else { 0 }
}

/// What a run of cells holds besides plain numbers.
#[derive(Debug, Default, Clone)]
pub(crate) struct Tally {
    pub(crate) missing: usize,
    /// Those of the missing cells that have no mark in them.
    pub(crate) empty: usize,
    pub(crate) texts: usize,
    pub(crate) percents: usize,
    pub(crate) first_text: Option<usize>,
    pub(crate) first_infinite: Option<usize>,
    pub(crate) signs: Signs,
}

impl Tally {
    /// Counts a cell, and gives the value to store for it.
    pub(crate) fn record(&mut self, row: usize, content: Content) -> f64 {
        match content {
            Content::Missing => self.missing += 1,
            Content::Text => {
                self.texts += 1;
                self.first_text.get_or_insert(row);
            }
            Content::Number(value, signs) => {
                if value.is_infinite() {
                    self.first_infinite.get_or_insert(row);
                }
                self.percents += usize::from(signs.has_percent());
                self.signs.add(signs);
                return value;
            }
        }
        f64::NAN
    }

    /// Adds the tally of later cells, whose rows count from `first_row`.
    pub(crate) fn add(&mut self, later: &Self, first_row: usize) {
        self.missing += later.missing;
        self.empty += later.empty;
        self.texts += later.texts;
        self.percents += later.percents;
        self.first_text = self.first_text.or(later.first_text.map(|row| row + first_row));
        self.first_infinite =
            self.first_infinite.or(later.first_infinite.map(|row| row + first_row));
        self.signs.add(later.signs);
    }
}
