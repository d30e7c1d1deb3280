//! A column as categories.

use std::{borrow::Cow, hash::Hash};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::{
    Decimal, Table, Values,
    column::Column,
    fold,
    number::{Content, INEXACT, parse},
    part::Body,
    table::Block,
};

/// The distinct values of a column, and which of them each row has.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Levels {
    /// The levels in order of first appearance, each as it was first spelled. In a column that is
    /// all numbers they are in shortest form, so `1.0` is named `1` in every file.
    pub names: Vec<String>,
    /// For each row, an index into `names`, or [`Levels::MISSING`].
    pub codes: Vec<u32>,
}

impl Levels {
    /// The code of a missing cell.
    pub const MISSING: u32 = u32::MAX;
}

/// Numbers keys in order of first appearance.
struct Coder<K, V> {
    codes: HashMap<K, u32>,
    firsts: Vec<V>,
}

impl<K: Hash + Eq, V> Coder<K, V> {
    fn new() -> Self {
        Self { codes: HashMap::default(), firsts: Vec::new() }
    }

    fn code(&mut self, key: K, first: impl FnOnce() -> V) -> u32 {
        *self.codes.entry(key).or_insert_with(|| {
            self.firsts.push(first());
            self.firsts.len() as u32 - 1
        })
    }
}

/// One column of one block: its distinct spellings, and which of them each row has.
type Spellings<'a> = (Vec<Cow<'a, str>>, Vec<u32>);

impl Table {
    /// A column as categories. Cells that [`fold`] alike are one level, and so are equal numbers in
    /// a column that is all numbers.
    pub fn levels(&self, column: usize) -> Levels {
        self.borrow_levels(column).into_owned()
    }

    /// Columns as categories that are already known, such as a model's: the names of each are those
    /// given with it, followed by the ones that are new.
    ///
    /// A cell matches by its spelling, else by its value as a number. So, unlike with
    /// [`levels`](Self::levels), the level of a cell does not depend on the cells around it, nor on
    /// the batch or the format that it came in.
    pub fn levels_among(&self, columns: &[(usize, &[String])]) -> Vec<Levels> {
        let found = self.gather(&Vec::from_iter(columns.iter().map(|&(column, _)| column)));
        found
            .into_par_iter()
            .zip(columns)
            .map(|(found, (_, known))| self.among(found, known))
            .collect()
    }

    fn among(&self, found: Levels, known: &[String]) -> Levels {
        let value = |name: &str, decimal| {
            parse(name, decimal)
                .filter(|(x, _)| x.abs() < INEXACT)
                .map(|(x, _)| (x + 0.0).to_bits())
        };
        let numbered = || known.iter().enumerate().rev().map(|(code, name)| (name, code as u32));
        let by_spelling: HashMap<_, _> =
            numbered().map(|(name, code)| (fold(name), code)).collect();
        let by_value: HashMap<_, _> = numbered()
            .filter_map(|(name, code)| Some((value(name, Decimal::Point)?, code)))
            .collect();

        let mut names = known.to_vec();
        let place = |name: String| {
            let number = || by_value.get(&value(&name, self.decimal())?);
            by_spelling.get(&fold(&name)).or_else(number).copied().unwrap_or_else(|| {
                names.push(name);
                names.len() as u32 - 1
            })
        };
        let places: Vec<u32> = found.names.into_iter().map(place).collect();
        let code = |&code: &u32| places.get(code as usize).copied().unwrap_or(Levels::MISSING);
        Levels { names, codes: found.codes.iter().map(code).collect() }
    }

    pub(crate) fn borrow_levels(&self, column: usize) -> Cow<'_, Levels> {
        let Column { values, .. } = &self.columns[column];
        if self.columns[column].is_text()
            && let Some(levels) = &self.all_text_levels()[column]
        {
            return Cow::Borrowed(levels);
        }
        if values.iter().any(|x| x.abs() >= INEXACT) {
            return Cow::Owned(self.gather(&[column]).remove(0));
        }
        let mut coder = Coder::new();
        // Adding zero turns -0 into 0.
        let code = |x: f64| {
            if x.is_nan() { Levels::MISSING } else { coder.code(x.to_bits(), || x.to_string()) }
        };
        let codes = values.iter().map(|x| x + 0.0).map(code).collect();
        Cow::Owned(Levels { names: coder.firsts, codes })
    }

    fn all_text_levels(&self) -> &[Option<Levels>] {
        if let Some(levels) = self.text_levels.get() {
            return levels;
        }
        // Not inside `get_or_init`: a waiting rayon thread may take up a job that calls this again.
        let has_text = |column: &usize| self.columns[*column].is_text();
        let wanted: Vec<usize> = (0..self.columns.len()).filter(has_text).collect();
        let mut all = vec![None; self.columns.len()];
        for (levels, &column) in self.gather(&wanted).into_iter().zip(&wanted) {
            all[column] = Some(levels);
        }
        self.text_levels.get_or_init(|| all)
    }

    /// One pass over the text serves all the columns, and a spelling is folded once a block.
    fn gather(&self, columns: &[usize]) -> Vec<Levels> {
        if columns.is_empty() {
            return Vec::new();
        }
        let blocks = self.blocks();
        let found: Vec<Vec<Spellings>> =
            blocks.par_iter().map(|block| spellings(block, columns)).collect();
        let merge = |index: usize| {
            let mut coder = Coder::new();
            let mut codes = Vec::with_capacity(self.rows());
            for (Block { part, .. }, found) in blocks.iter().zip(&found) {
                let (spellings, local_codes) = &found[index];
                let level = |text: &Cow<str>| match part.origin.read(text) {
                    Content::Missing => Levels::MISSING,
                    _ => coder.code(fold(text), || text.to_string()),
                };
                let levels: Vec<u32> = spellings.iter().map(level).collect();
                codes.extend(local_codes.iter().map(|&local| levels[local as usize]));
            }
            Levels { names: coder.firsts, codes }
        };
        (0..columns.len()).into_par_iter().map(merge).collect()
    }
}

fn spellings<'a>(block: &Block<'a>, columns: &[usize]) -> Vec<Spellings<'a>> {
    let positions: Vec<usize> =
        columns.iter().map(|&column| block.part.positions[column]).collect();
    let rows = match &block.part.body {
        Body::Text(rows) => rows,
        Body::Typed(typed) => {
            let of_column = |&position: &usize| {
                let values = typed.values(position);
                if let Values::Categories { codes, .. } = values {
                    let mut coder = Coder::new();
                    let code = |row: usize| coder.code(codes[row], || values.get(row).text());
                    let codes = block.rows.clone().map(code).collect();
                    return (coder.firsts, codes);
                }
                let mut coder = Coder::new();
                let texts = block.rows.clone().map(|row| values.get(row).text());
                let codes = texts.map(|text| coder.code(text.clone(), || text)).collect();
                (coder.firsts, codes)
            };
            return positions.iter().map(of_column).collect();
        }
    };
    let reach = positions.iter().max().map_or(0, |last| last + 1);
    let mut found: Vec<_> =
        columns.iter().map(|_| (Coder::new(), Vec::with_capacity(block.rows.len()))).collect();
    let mut fields = Vec::new();
    for row in block.rows.clone() {
        fields.clear();
        fields.extend(rows.fields(row).take(reach));
        fields.resize(reach, Default::default());
        for ((coder, codes), &position) in found.iter_mut().zip(&positions) {
            codes.push(coder.code(fields[position], || fields[position].text()));
        }
    }
    found.into_iter().map(|(coder, codes)| (coder.firsts, codes)).collect()
}
