//! Matching a column's levels to those that are already known.

use cluster_table::{Levels, Table};

/// The levels of each column in the codes of those that are known for it. Every level that is not
/// among them gets the next code.
pub(crate) fn recode(table: &Table, columns: &[(usize, &[String])]) -> Vec<Levels> {
    let cut = |(Levels { mut names, mut codes }, (_, known)): (Levels, &(usize, &[String]))| {
        for code in codes.iter_mut().filter(|code| **code != Levels::MISSING) {
            *code = (*code).min(known.len() as u32);
        }
        names.truncate(known.len());
        Levels { names, codes }
    };
    table.levels_among(columns).into_iter().zip(columns).map(cut).collect()
}
