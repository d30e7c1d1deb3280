//! A column as categories.

use std::{borrow::Cow, hash::Hash};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::{Table, column::Column, delimited::Field, fold, number::Content, table::Block};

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
type Spellings<'a> = (Vec<Field<'a>>, Vec<u32>);

impl Table {
    /// A column as categories. Cells that [`fold`] alike are one level, and so are equal numbers in
    /// a column that is all numbers.
    pub fn levels(&self, column: usize) -> Levels {
        self.borrow_levels(column).into_owned()
    }

    pub(crate) fn borrow_levels(&self, column: usize) -> Cow<'_, Levels> {
        // From here on neighbouring integers share an `f64`, and only their text tells them apart.
        const INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let Column { values, tally } = &self.columns[column];
        if tally.texts > 0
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
        let has_text = |column: &usize| self.columns[*column].tally.texts > 0;
        let wanted: Vec<usize> = (0..self.columns.len()).filter(has_text).collect();
        let mut all = vec![None; self.columns.len()];
        for (levels, &column) in self.gather(&wanted).into_iter().zip(&wanted) {
            all[column] = Some(levels);
        }
        self.text_levels.get_or_init(|| all)
    }

    /// One pass over the text serves all the columns, and a spelling is folded once a block.
    fn gather(&self, columns: &[usize]) -> Vec<Levels> {
        let blocks = self.blocks();
        let found: Vec<Vec<Spellings>> =
            blocks.par_iter().map(|block| spellings(block, columns)).collect();
        let merge = |index: usize| {
            let mut coder = Coder::new();
            let mut codes = Vec::with_capacity(self.rows());
            for (Block { part, .. }, found) in blocks.iter().zip(&found) {
                let (spellings, local_codes) = &found[index];
                let level = |field: &Field| {
                    let text = field.text();
                    match part.marks.read(&text, part.dialect.decimal) {
                        Content::Missing => Levels::MISSING,
                        _ => coder.code(fold(&text), || text.into_owned()),
                    }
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
    let reach = positions.iter().max().map_or(0, |last| last + 1);
    let mut found: Vec<_> =
        columns.iter().map(|_| (Coder::new(), Vec::with_capacity(block.rows.len()))).collect();
    let mut fields = Vec::new();
    for row in block.rows.clone() {
        fields.clear();
        fields.extend(block.part.fields(row).take(reach));
        for ((coder, codes), &position) in found.iter_mut().zip(&positions) {
            codes.push(coder.code(fields[position], || fields[position]));
        }
    }
    found.into_iter().map(|(coder, codes)| (coder.firsts, codes)).collect()
}
