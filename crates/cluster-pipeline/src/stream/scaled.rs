//! The scales of a spooled table's columns, and its scaled rows in a temporary file.

use std::{cell::RefCell, ops::Range};

use cluster_core::{
    ColumnScale, Error as CoreError, Float, Scaling, VisitCells, rows::RowReader, weight_unit,
};
use cluster_table::{RoleKind, Spill, Spool};
use ndarray::Array2;
use rayon::prelude::*;

use super::Large;
use crate::{
    Error, FitOptions, Method, Result,
    features::{Features, Number, draw_indices},
    model::{Columns, range::Extent, scale_for, seen_by},
    shaping::Transform,
};

/// What [`Columns::learn`] would make of the whole table. `outline` has its roles.
pub(super) fn columns(
    spool: &Spool,
    outline: &Features,
    scaling: Scaling,
    options: &FitOptions,
) -> Result<Columns> {
    let stage = options.watcher.stage("scaling", Some(outline.numeric.len()))?;
    let weights = |batch| {
        outline.column(RoleKind::Weight).map(|column| spool.values(batch, column)).transpose()
    };
    let mut largest = 0.0_f64;
    for batch in 0..spool.batches() {
        largest =
            weights(batch)?.map_or(1.0, |weights| weights.into_iter().fold(largest, f64::max));
    }
    let unit = weight_unit(largest);
    let learn = |Number { column, transform, .. }: &Number| {
        let name = &outline.table.names()[*column];
        let counted = |batch: usize| {
            let values = match transform {
                Transform::Ordinal(_) => {
                    transform.read(&spool.batch(batch)?, *column)?.0.into_owned()
                }
                _ => spool.values(batch, *column)?,
            };
            let weights = weights(batch)?;
            let weight = |row: usize| weights.as_ref().map_or(1.0, |weights| weights[row]) / unit;
            let cells = values.into_iter().enumerate().map(|(row, value)| (value, weight(row)));
            stage.advance(0).map(|()| {
                Vec::from_iter(cells.filter(|&(value, weight)| weight > 0.0 && !value.is_nan()))
            })
        };
        let mut extent = Extent::default();
        for batch in (0..spool.batches()).filter(|_| !matches!(transform, Transform::Ordinal(_))) {
            counted(batch)?.into_iter().for_each(|(value, _)| extent.add(value));
        }
        let failure = RefCell::new(Ok(()));
        let cells = |visit: VisitCells| {
            let visited = (0..spool.batches()).try_for_each(|batch| {
                let mut cells = counted(batch)?;
                cells.iter_mut().for_each(|(value, _)| *value = transform.apply(*value));
                visit(&cells);
                Ok(())
            });
            if visited.is_err() {
                *failure.borrow_mut() = visited;
            }
        };
        let scale = scale_for(scaling, options.precision, |scaling| {
            ColumnScale::fit(scaling, &cells).map(|scale| vec![scale]).ok_or(())
        });
        failure.into_inner().and_then(|()| stage.advance(1))?;
        let overflows = |()| {
            Error::data(
                outline.table,
                format!(
                    "the values of column {name:?} are so far apart that distances would overflow; correct them"
                ),
            )
        };
        Ok((scale.map_err(overflows)?[0], extent.finish()))
    };
    let learned: Vec<_> = outline.numeric.par_iter().map(learn).collect::<Result<_>>()?;
    let mut columns = Columns::of(outline, learned);
    columns.header = spool.dialect().header;
    columns
        .categorical
        .iter_mut()
        .for_each(|known| known.levels = spool.levels(known.position - 1).to_vec());
    Ok(columns)
}

/// The rows that count, as the method sees them. Each is its numbers, its level codes, its weight and
/// its row in the table.
pub(crate) struct Scaled {
    spill: Spill,
    rows: usize,
    features: usize,
    /// `None` if every weight is 1.
    largest_weight: Option<f64>,
}

impl Scaled {
    pub(super) fn write(
        large: &Large,
        columns: &Columns,
        method: Method,
        options: &FitOptions,
    ) -> Result<Self> {
        let (spool, features) = (&large.spool, columns.features().count());
        let stage = options.watcher.stage("preparing", Some(spool.batches()))?;
        let mut scaled = Self { spill: Spill::new()?, rows: 0, features, largest_weight: None };
        for batch in 0..spool.batches() {
            let table = spool.batch(batch)?;
            let own = large.features(&table, columns)?;
            let prepared = columns.prepare::<f64>(&own, None)?;
            let seen = seen_by(method, columns, None, &prepared).and_then(|seen| seen.mixed());
            let seen = seen.map_err(|error| own.explain(error))?;
            let mut cells = Vec::with_capacity(table.rows() * (features + 2));
            for (row, values) in
                seen.view().rows().into_iter().enumerate().filter(|&(row, _)| own.weight(row) > 0.0)
            {
                cells.extend(values);
                cells.extend([own.weight(row), (spool.first_row(batch) + row) as f64]);
                if own.column(RoleKind::Weight).is_some() {
                    scaled.largest_weight =
                        Some(own.weight(row).max(scaled.largest_weight.unwrap_or(0.0)));
                }
            }
            scaled.rows += cells.len() / (features + 2);
            scaled.spill.push(&cells)?;
            stage.advance(1)?;
        }
        Ok(scaled)
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    fn cells(&self, rows: Range<usize>) -> std::result::Result<Vec<f64>, cluster_table::Error> {
        let width = self.features + 2;
        self.spill.read(rows.start as u64 * width as u64, rows.len() * width)
    }

    /// The table's rows that [`Features::sample`] would draw.
    pub(super) fn sample(&self, size: usize, seed: u64) -> Result<Vec<usize>> {
        let row = |index: usize| Ok(self.cells(index..index + 1)?[self.features + 1] as usize);
        draw_indices(self.rows, size, seed).into_iter().map(row).collect()
    }
}

impl<T: Float> RowReader<T> for Scaled {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.features)
    }

    fn largest_weight(&self) -> f64 {
        self.largest_weight.unwrap_or(1.0)
    }

    fn read(&self, rows: Range<usize>) -> cluster_core::Result<(Array2<T>, Option<Vec<f64>>)> {
        let cells = self.cells(rows.clone()).map_err(|error| CoreError::Read(error.to_string()))?;
        let each = || cells.chunks_exact(self.features + 2);
        let mut values = Vec::with_capacity(rows.len() * self.features);
        each().for_each(|row| {
            values.extend(row[..self.features].iter().map(|&cell| T::narrow(cell)))
        });
        let values = Array2::from_shape_vec((rows.len(), self.features), values)
            .expect("every row has every feature");
        Ok((values, self.largest_weight.map(|_| each().map(|row| row[self.features]).collect())))
    }
}
