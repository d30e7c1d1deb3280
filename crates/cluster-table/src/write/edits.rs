//! How the output differs from the input.

use foldhash::HashSet;

use crate::{
    Decimal, Table, column::Column, fold, names::first_free, number::shortest, values::Datum,
};

/// A column to write that the table does not have.
pub struct NewColumn<'a> {
    /// Its header. It gets a suffix if that is taken: see [`Table::free_name`].
    pub name: String,
    /// Writes the cell of a row. It is called from many threads, in no order.
    pub write: WriteCell<'a>,
}

type WriteCell<'a> = Box<dyn Fn(usize, &mut Cell) + Sync + 'a>;

/// Gives the value for a row's missing cell. NaN leaves the cell as it was typed.
pub type Fill<'a> = Box<dyn Fn(usize) -> f64 + Sync + 'a>;

/// How the output differs from the input.
#[derive(Default)]
pub struct Edits<'a> {
    /// Columns to add after the last.
    pub append: Vec<NewColumn<'a>>,
    /// Columns whose missing cells get a value.
    pub fill: Vec<(usize, Fill<'a>)>,
    /// Columns that give way to others.
    pub replace: Vec<(usize, Vec<NewColumn<'a>>)>,
}

/// A new cell. Each call appends to it, and with no call it is empty.
#[derive(Debug)]
pub struct Cell {
    pub(super) content: String,
    pub(super) decimal: Decimal,
    pub(super) has_text: bool,
    pub(super) has_number: bool,
    /// A number that is all of the cell so far. A typed file has no use for its digits.
    pub(super) unspelled: Option<Datum<'static>>,
    pub(super) is_typed: bool,
}

impl Cell {
    pub(super) fn new(decimal: Decimal) -> Self {
        Self {
            content: String::new(),
            decimal,
            has_text: false,
            has_number: false,
            unspelled: None,
            is_typed: false,
        }
    }

    pub(super) fn clear(&mut self) {
        self.content.clear();
        (self.has_text, self.has_number, self.unspelled) = (false, false, None);
    }

    /// Appends text. Quoting is taken care of. In a typed file even `""` makes the column text.
    pub fn text(&mut self, s: &str) {
        self.spell();
        self.content.push_str(s);
        self.has_text = true;
    }

    /// Appends a whole number.
    pub fn integer(&mut self, n: usize) {
        match i64::try_from(n) {
            Ok(n) if self.may_hold() => self.unspelled = Some(Datum::Integer(n)),
            _ => {
                self.spell();
                self.content.push_str(itoa::Buffer::new().format(n));
            }
        }
    }

    /// Appends the shortest number that reads back as `x`, with the table's decimal mark. NaN
    /// appends nothing.
    pub fn number(&mut self, x: f64) {
        if x.is_finite() && self.may_hold() {
            self.unspelled = Some(Datum::Number(x));
        } else {
            self.spell();
            self.spell_number(x);
        }
    }

    /// Writes the number that fills a gap of `column`, with a percent sign if all its numbers have one.
    pub(super) fn fill(&mut self, x: f64, column: &Column) {
        self.number(x);
        if column.is_percentages() {
            self.text("%");
        }
    }

    fn may_hold(&self) -> bool {
        self.is_typed
            && self.unspelled.is_none()
            && self.content.is_empty()
            && !self.has_text
            && !self.has_number
    }

    /// Puts all of the cell in `content`.
    #[inline]
    fn spell(&mut self) {
        match self.unspelled.take() {
            Some(Datum::Number(x)) => self.spell_number(x),
            Some(whole) => whole.spell(&mut self.content),
            None => {}
        }
    }

    fn spell_number(&mut self, x: f64) {
        self.has_number = true;
        if x.is_nan() {
            return;
        }
        let mut buffer = zmij::Buffer::new();
        let digits = shortest(&mut buffer, x);
        match (self.decimal, digits.split_once('.')) {
            (Decimal::Comma, Some((whole, fraction))) => {
                self.content.extend([whole, ",", fraction])
            }
            _ => self.content.push_str(digits),
        }
        self.has_text |= x.is_infinite();
    }
}

/// What goes in one column of the output.
pub(super) enum Slot<'a> {
    Kept { column: usize, fill: Option<&'a Fill<'a>> },
    New(&'a NewColumn<'a>),
}

impl Edits<'_> {
    pub(super) fn slots(&self, table: &Table) -> Vec<Slot<'_>> {
        let kept = |column| vec![Slot::Kept { column, fill: None }];
        let mut slots: Vec<Vec<Slot>> = (0..table.columns.len()).map(kept).collect();
        for (column, fill) in &self.fill {
            slots[*column] = vec![Slot::Kept { column: *column, fill: Some(fill) }];
        }
        for (column, new) in &self.replace {
            slots[*column] = new.iter().map(Slot::New).collect();
        }
        slots.into_iter().flatten().chain(self.append.iter().map(Slot::New)).collect()
    }
}

/// The names of the output's columns.
pub(super) fn header(table: &Table, slots: &[Slot]) -> Vec<String> {
    let kept = slots.iter().filter_map(|slot| match slot {
        Slot::Kept { column, .. } => Some(fold(&table.names()[*column])),
        Slot::New(_) => None,
    });
    let mut taken: HashSet<String> = kept.collect();
    let name = |slot: &Slot| {
        let name = match slot {
            Slot::Kept { column, .. } => table.names()[*column].clone(),
            Slot::New(new) => first_free(&new.name, |name| taken.contains(&fold(name))),
        };
        taken.insert(fold(&name));
        name
    };
    slots.iter().map(name).collect()
}
