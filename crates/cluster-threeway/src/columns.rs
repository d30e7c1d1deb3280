//! Choosing the columns of each run.

use cluster_core::{
    Error as CoreError, Float,
    engine::RowSource,
    random::{Generator, generator},
    rows::{Block, Rows},
};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How often a run draws again before it takes more columns instead.
const DRAWS: usize = 20;

/// How each run gets its columns. Columns that cannot tell `k` rows apart are drawn again, and
/// widened if that does not help; a named group like that is an error.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Columns {
    /// A random share of the columns, rounded and at least one, drawn anew for each run.
    Share(f64),
    /// The columns are split at random into so many parts of nearly equal size.
    Parts(usize),
    /// These groups of column indices. They may overlap, and need not cover every column.
    Groups(Vec<Vec<usize>>),
}

impl Columns {
    pub(crate) fn usual_runs(&self) -> usize {
        match self {
            Self::Share(_) => 10,
            Self::Parts(parts) => *parts,
            Self::Groups(groups) => groups.len(),
        }
    }

    pub(crate) fn check(&self, columns: usize) -> Result<()> {
        Ok(match self {
            &Self::Share(share) => {
                let holds = share > 0.0 && share <= 1.0;
                CoreError::check_setting(holds, "attributes", share, "above 0 and at most 1")
            }
            Self::Parts(parts) => CoreError::check_setting(
                (1..=columns).contains(parts),
                "the number of parts",
                parts,
                format_args!("from 1 to {columns}, the number of columns"),
            ),
            Self::Groups(groups) => {
                let sound =
                    |group: &Vec<usize>| group.iter().max().is_some_and(|&last| last < columns);
                CoreError::check_setting(
                    !groups.is_empty() && groups.iter().all(sound),
                    "the list of column groups",
                    format_args!("{groups:?}"),
                    format_args!(
                        "one or more groups, each with one or more columns below {columns}"
                    ),
                )
            }
        }?)
    }

    /// The columns of run number `run`, in rising order, and the rows cut down to them. All runs
    /// share `seed`, and each has its own `random`.
    pub(crate) fn choose<T: Float>(
        &self,
        rows: &Rows<T>,
        k: usize,
        run: usize,
        seed: u64,
        random: &mut Generator,
    ) -> Result<(Vec<usize>, Rows<T>)> {
        let (width, order) = (rows.columns(), content_order(&*rows.block(0)?));
        let draw = |count: usize, random: &mut Generator| {
            rand::seq::index::sample(random, width, count)
                .iter()
                .map(|index| order[index])
                .collect()
        };
        let mut columns = match self {
            Self::Share(share) => draw(((share * width as f64).round() as usize).max(1), random),
            &Self::Parts(parts) => {
                let mut shuffled = order.clone();
                shuffled.shuffle(&mut generator(seed));
                shuffled.into_iter().skip(run % parts).step_by(parts).collect()
            }
            Self::Groups(groups) => groups[run % groups.len()].clone(),
        };
        let mut draws = 1;
        loop {
            columns.sort_unstable();
            columns.dedup();
            let subset = rows.select(&columns);
            let distinct = subset.distinct(k);
            if distinct == k || columns.len() == width {
                return Ok((columns, subset));
            }
            if let Self::Groups(groups) = self {
                return Err(Error::NarrowGroup { group: run % groups.len(), distinct, k });
            }
            let count =
                if draws < DRAWS { columns.len() } else { width.min(columns.len() * 5 / 4 + 1) };
            columns = draw(count, random);
            draws += 1;
        }
    }
}

/// The columns sorted by how their first rows rise and fall. Draws go through this order, so that
/// moving, renaming or rescaling a column does not change which runs get it.
fn content_order<T: Float>(block: &Block<T>) -> Vec<usize> {
    let mut steps = vec![Vec::new(); block.columns()];
    for row in 1..block.rows().min(256) {
        for (steps, (cell, above)) in steps.iter_mut().zip(block.row(row).zip(block.row(row - 1))) {
            steps.push(cell.partial_cmp(&above));
        }
    }
    let mut order: Vec<usize> = (0..block.columns()).collect();
    order.sort_by_key(|&column| &steps[column]);
    order
}
