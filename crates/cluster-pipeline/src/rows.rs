//! The result for each row, and the file that holds it.

use cluster_core::{Partition, Scaler};
use cluster_table::{Cell, Destination, Edits, NewColumn};
use ndarray::Array2;

use crate::{
    Notice, Result,
    added::{ADDED, membership_name},
    features::Features,
};

/// The cluster of each row of a table.
pub struct Assignments<'a> {
    pub(crate) features: Features<'a>,
    pub(crate) scaler: Scaler,
    pub(crate) partition: Partition,
    pub(crate) memberships: Option<Array2<f64>>,
    /// Whether each row has a level that the fit never saw. Empty if none can.
    pub(crate) unseen: Vec<bool>,
}

impl Assignments<'_> {
    /// A row's cluster, or `None` if the row has no value in any feature.
    pub fn label(&self, row: usize) -> Option<usize> {
        (!self.features.is_empty(row)).then(|| self.partition.labels()[row])
    }

    /// Every row's confidence and region. It means nothing for a row that has no [label](Self::label).
    pub fn partition(&self) -> &Partition {
        &self.partition
    }

    /// What is unusual about a row: `empty`, `incomplete`, `outlier` or `unseen-level`.
    pub fn flags(&self, row: usize) -> impl Iterator<Item = &'static str> + use<> {
        let empty = self.features.is_empty(row);
        let mut columns = self.scaler.columns().iter().zip(&self.features.values);
        let flags = [
            (empty, "empty"),
            (!empty && self.features.is_incomplete(row), "incomplete"),
            (
                columns.any(|(scale, values)| scale.capped && scale.is_outlier(values[row])),
                "outlier",
            ),
            (self.unseen.get(row) == Some(&true), "unseen-level"),
        ];
        flags.into_iter().filter_map(|(applies, flag)| applies.then_some(flag))
    }

    /// Writes every input row, followed by its cluster, confidence, region, other clusters and flags,
    /// and its memberships if the fit kept them. A name that the table already has gets a suffix,
    /// and a warning comes back.
    pub fn write(&self, to: &Destination) -> Result<Vec<Notice>> {
        let table = self.features.table;
        table.write(to, &Edits { append: self.new_columns(), ..Edits::default() })?;
        let renamed = ADDED.into_iter().filter(|&name| table.free_name(name) != name);
        let message = |name| {
            format!(
                "the table has a column {name:?}, so the new one is {:?}",
                table.free_name(name)
            )
        };
        Ok(renamed.map(|name| Notice::new("renamed-column", message(name))).collect())
    }

    fn new_columns(&self) -> Vec<NewColumn<'_>> {
        let partition = self.partition();
        let [cluster, confidence, region, also, flags] = ADDED.map(String::from);
        let mut columns = vec![
            self.if_labelled(cluster, |row, cell| cell.integer(partition.labels()[row])),
            self.if_labelled(confidence, |row, cell| cell.number(partition.confidence()[row])),
            self.if_labelled(region, |row, cell| {
                cell.text(if partition.core()[row] { "core" } else { "boundary" })
            }),
            self.if_labelled(also, |row, cell| {
                if !partition.core()[row] {
                    joined(cell, partition.also(row), Cell::integer);
                }
            }),
            NewColumn {
                name: flags,
                write: Box::new(|row, cell| joined(cell, self.flags(row), Cell::text)),
            },
        ];
        if let Some(memberships) = &self.memberships {
            columns.extend((0..partition.k()).map(|cluster| {
                self.if_labelled(membership_name(cluster), move |row, cell| {
                    cell.number(memberships[[row, cluster]])
                })
            }));
        }
        columns
    }

    fn if_labelled<'b>(
        &'b self,
        name: String,
        write: impl Fn(usize, &mut Cell) + Sync + 'b,
    ) -> NewColumn<'b> {
        let write = move |row, cell: &mut Cell| {
            if !self.features.is_empty(row) {
                write(row, cell);
            }
        };
        NewColumn { name, write: Box::new(write) }
    }
}

fn joined<X>(cell: &mut Cell, items: impl IntoIterator<Item = X>, write: fn(&mut Cell, X)) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            cell.text("|");
        }
        write(cell, item);
    }
}
