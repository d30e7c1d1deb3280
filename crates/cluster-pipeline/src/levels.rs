//! Matching a column's levels to those that are already known.

use cluster_table::{Levels, Table};

/// A column's levels in the codes of `known`. Every level that is not among those gets the next code.
pub(crate) fn recode(table: &Table, column: usize, known: &[String]) -> Levels {
    let Levels { mut codes, .. } = table.levels_among(column, known);
    for code in codes.iter_mut().filter(|code| **code != Levels::MISSING) {
        *code = (*code).min(known.len() as u32);
    }
    Levels { names: known.to_vec(), codes }
}
