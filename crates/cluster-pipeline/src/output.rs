//! The results of the rows as columns: cells for a file, or arrays for a data frame.

use std::collections::HashMap;

use cluster_core::rows::BLOCK;
use cluster_table::{Cell, Destination, Edits, NewColumn, Table};
use rayon::prelude::*;

use crate::{Assignments, Flag, Notice, Result, Verdict, added::Added};

/// One column of results, in the form that data frames take.
#[derive(Debug, Clone, PartialEq)]
pub enum ResultArray {
    /// NaN for a row with no cluster.
    Numbers(Vec<f64>),
    /// Cluster numbers, and −1 for a row with none.
    Clusters(Vec<i64>),
    /// Text with few different values.
    Names {
        /// The values.
        names: Vec<String>,
        /// For each row an index into `names`, or −1 if the cell is missing.
        codes: Vec<i32>,
    },
}

impl Assignments {
    /// Writes every row of `table`, which these results are of, followed by [`columns`](Self::columns).
    /// A name that the table already has gets a suffix, and a warning comes back.
    pub fn write(&self, table: &Table, to: &Destination) -> Result<Vec<Notice>> {
        table.write(to, &self.edits())?;
        Ok(self.renamed(table))
    }

    pub(crate) fn edits(&self) -> Edits<'_> {
        Edits { append: self.columns(), ..Edits::default() }
    }

    pub(crate) fn renamed(&self, table: &Table) -> Vec<Notice> {
        let notice = |name: String| {
            let new = table.free_name(&name);
            let message = format!("the table has a column {name:?}, so the new one is {new:?}");
            (new != name).then(|| Notice::new("renamed-column", message))
        };
        let named = self.added().filter(|added| !matches!(added, Added::Membership(_)));
        named.map(Added::name).filter_map(notice).collect()
    }

    /// The columns that the output adds: each row's cluster, confidence, region, other clusters and
    /// flags, and its grade and memberships if there are any.
    pub fn columns(&self) -> Vec<NewColumn<'_>> {
        let column = |added: Added| NewColumn {
            name: added.name(),
            write: Box::new(move |row, cell| self.write_cell(added, row, cell)),
        };
        self.added().map(column).collect()
    }

    /// Only the flags are written for a row that has no cluster.
    #[inline]
    fn write_cell(&self, added: Added, row: usize, cell: &mut Cell) {
        match (added, self.get(row)) {
            (Added::Flags, _) => joined(cell, self.flags(row).map(Flag::name), Cell::text),
            (_, None) => {}
            (Added::Cluster, Some(own)) => cell.integer(own.cluster()),
            (Added::Confidence, Some(own)) => cell.number(own.confidence()),
            (Added::Region, Some(own)) => cell.text(own.region()),
            (Added::Also, Some(own)) => {
                // Text even where no row has two, so that a typed file always has the same schema.
                cell.text("");
                joined(cell, own.also(), Cell::integer);
            }
            (Added::Grade, Some(own)) => cell.text(own.grade().unwrap_or("")),
            (Added::Membership(of), Some(own)) => {
                cell.number(own.membership(of).unwrap_or(f64::NAN))
            }
        }
    }

    /// The [`columns`](Self::columns) as arrays, under names that `table` does not have yet.
    pub fn arrays(&self, table: &Table) -> Vec<(String, ResultArray)> {
        let added = Vec::from_iter(self.added());
        let named = |added: &Added| (table.free_name(&added.name()), self.array(*added));
        // A few rows are not worth waking a thread.
        let together = if self.rows() < BLOCK { added.len() } else { 1 };
        added.par_iter().with_min_len(together).map(named).collect()
    }

    fn array(&self, added: Added) -> ResultArray {
        match added {
            Added::Cluster => ResultArray::Clusters(self.each(-1, |own| own.cluster() as i64)),
            Added::Confidence => ResultArray::Numbers(self.each(f64::NAN, |own| own.confidence())),
            Added::Membership(of) => ResultArray::Numbers(
                self.each(f64::NAN, |own| own.membership(of).unwrap_or(f64::NAN)),
            ),
            Added::Region => ResultArray::Names {
                names: vec!["core".into(), "boundary".into()],
                codes: self.each(-1, |own| i32::from(!own.is_core())),
            },
            Added::Also => {
                let key = |own: Verdict| match own.also()[..] {
                    [] => 0,
                    [other] => 1 + other as i32,
                    _ => UNKEYED,
                };
                let others = |row| self.get(row).into_iter().flat_map(Verdict::also);
                named(self.each(-1, key), |row| {
                    Vec::from_iter(others(row).map(|own| own.to_string())).join("|")
                })
            }
            Added::Flags => named(
                Vec::from_iter((0..self.rows()).map(|row| self.flag_bits(row).into())),
                |row| Vec::from_iter(self.flags(row).map(Flag::name)).join("|"),
            ),
            // One cluster has another grade in each cohort.
            Added::Grade => {
                named(self.each(-1, |own| own.grade().map_or(-1, |_| UNKEYED)), |row| {
                    self.get(row).and_then(Verdict::grade).unwrap_or_default().into()
                })
            }
        }
    }

    /// A value for each row: `absent` for one with no cluster.
    fn each<X: Copy + Send + Sync>(
        &self,
        absent: X,
        value: impl Fn(Verdict<'_>) -> X + Sync,
    ) -> Vec<X> {
        let rows = (0..self.rows()).into_par_iter().with_min_len(8 * BLOCK);
        rows.map(|row| self.get(row).map_or(absent, &value)).collect()
    }
}

/// The key of a row whose text must be spelled out to be known.
const UNKEYED: i32 = i32::MAX;

/// Numbers the rows' texts in order of first appearance. Rows of one key have one text, so most need
/// no spelling. The key −1 is a missing cell.
fn named(mut keys: Vec<i32>, spell: impl Fn(usize) -> String) -> ResultArray {
    let (mut names, mut by_name, mut by_key) = (Vec::new(), HashMap::new(), Vec::new());
    let mut code = |row: usize| {
        *by_name.entry(spell(row)).or_insert_with_key(|name| {
            names.push(name.clone());
            names.len() as i32 - 1
        })
    };
    for (row, key) in keys.iter_mut().enumerate().filter(|(_, key)| **key >= 0) {
        *key = if *key == UNKEYED {
            code(row)
        } else {
            if by_key.len() <= *key as usize {
                by_key.resize(*key as usize + 1, None);
            }
            *by_key[*key as usize].get_or_insert_with(|| code(row))
        };
    }
    ResultArray::Names { names, codes: keys }
}

fn joined<X>(cell: &mut Cell, items: impl IntoIterator<Item = X>, write: fn(&mut Cell, X)) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            cell.text("|");
        }
        write(cell, item);
    }
}
