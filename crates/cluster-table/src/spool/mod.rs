//! A table that is too large for memory: parsed once, and kept as columns in a temporary file.

mod survey;

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    sync::{Mutex, PoisonError},
};

use rayon::prelude::*;
use survey::Survey;

use crate::{Dialect, Error, Levels, Role, Table, Values};

/// Numbers in a temporary file that has no name, so that it goes with the process however that ends.
#[derive(Debug)]
pub struct Spill {
    file: Mutex<File>,
    len: u64,
}

fn failed(cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::Write {
        file: format!("a temporary file in {} (TMPDIR names another folder)", folder.display()),
        cause,
    }
}

impl Spill {
    /// An empty file in the system's temporary folder.
    pub fn new() -> Result<Self, Error> {
        Ok(Self { file: tempfile::tempfile().map_err(failed)?.into(), len: 0 })
    }

    /// Appends numbers.
    pub fn push(&mut self, numbers: &[f64]) -> Result<(), Error> {
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(8 * self.len))
            .and_then(|_| file.write_all(bytemuck::cast_slice(numbers)))
            .map_err(failed)?;
        self.len += numbers.len() as u64;
        Ok(())
    }

    /// `count` numbers, from the one at `first`.
    pub fn read(&self, first: u64, count: usize) -> Result<Vec<f64>, Error> {
        let mut numbers = vec![0.0; count];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(8 * first))
            .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut numbers)))
            .map_err(failed)?;
        Ok(numbers)
    }
}

/// The [`Batches`](crate::Batches) of a table, at 8 bytes a cell on disk. It keeps numbers and levels,
/// but not how they were spelled, nor text with too many levels to be a feature.
#[derive(Debug)]
pub struct Spool {
    spill: Spill,
    /// The first row of each batch, and then the number of rows.
    starts: Vec<usize>,
    surveys: Vec<Survey>,
    names: Vec<String>,
    source_name: String,
    dialect: Dialect,
    missing_marks: Vec<String>,
    notes: Vec<String>,
}

impl Spool {
    /// An empty spool for tables with the columns of `like`.
    pub fn new(like: &Table) -> Result<Self, Error> {
        Ok(Self {
            spill: Spill::new()?,
            starts: vec![0],
            surveys: like.names().iter().map(|_| Survey::default()).collect(),
            names: like.names().to_vec(),
            source_name: like.source_name().into(),
            dialect: like.dialect().clone(),
            missing_marks: like.missing_marks().to_vec(),
            notes: Vec::new(),
        })
    }

    /// Appends a batch. `roles` are its own.
    pub fn add(&mut self, batch: &Table, roles: &[Role]) -> Result<(), Error> {
        let surveys = self.surveys.par_iter_mut().zip(roles).enumerate();
        let columns: Vec<_> =
            surveys.map(|(column, (survey, role))| survey.add(batch, column, role)).collect();
        columns.iter().try_for_each(|values| self.spill.push(values))?;
        self.starts.push(self.rows() + batch.rows());
        self.notes.extend_from_slice(batch.notes());
        Ok(())
    }

    /// The role of each column over all the batches.
    pub fn roles(&self) -> Result<Vec<Role>, Error> {
        let role =
            |(survey, name): (&Survey, &String)| survey.role(self.rows(), &self.source_name, name);
        self.surveys.iter().zip(&self.names).map(role).collect()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts[self.batches()]
    }

    /// The number of batches.
    pub fn batches(&self) -> usize {
        self.starts.len() - 1
    }

    /// The table's row for a batch's first.
    pub fn first_row(&self, batch: usize) -> usize {
        self.starts[batch]
    }

    /// The number of missing cells in a column.
    pub fn missing(&self, column: usize) -> usize {
        self.surveys[column].missing
    }

    /// A column's levels in order of first appearance; none if it holds numbers.
    pub fn levels(&self, column: usize) -> &[String] {
        &self.surveys[column].levels
    }

    /// One column of one batch: its numbers, or its codes among the [levels](Self::levels). NaN is a
    /// missing cell.
    pub fn values(&self, batch: usize, column: usize) -> Result<Vec<f64>, Error> {
        let (first, rows) = (self.starts[batch], self.starts[batch + 1] - self.starts[batch]);
        self.spill.read(first as u64 * self.names.len() as u64 + (column * rows) as u64, rows)
    }

    /// One batch as a table. Its places are not those of the file.
    pub fn batch(&self, batch: usize) -> Result<Table, Error> {
        self.table(
            (0..self.names.len())
                .map(|column| self.values(batch, column))
                .collect::<Result<_, _>>()?,
        )
    }

    /// These rows as a table, with the notes of the whole. They must rise, and there must be one.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Table, Error> {
        let batch_of = |row: &usize| self.starts.partition_point(|start| start <= row) - 1;
        let of_column = |column: usize| {
            let mut picked = Vec::with_capacity(rows.len());
            for run in rows.chunk_by(|a, b| batch_of(a) == batch_of(b)) {
                let batch = batch_of(&run[0]);
                let values = self.values(batch, column)?;
                picked.extend(run.iter().map(|row| values[row - self.starts[batch]]));
            }
            Ok(picked)
        };
        let mut table = self.table(
            (0..self.names.len()).into_par_iter().map(of_column).collect::<Result<_, Error>>()?,
        )?;
        table.notes = self.notes.clone();
        Ok(table)
    }

    /// How the first file was read.
    pub fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    /// See [`Table::missing_marks`].
    pub fn missing_marks(&self) -> &[String] {
        &self.missing_marks
    }

    fn table(&self, columns: Vec<Vec<f64>>) -> Result<Table, Error> {
        let typed = |(values, survey): (Vec<f64>, &Survey)| {
            let code = |&code: &f64| if code.is_nan() { Levels::MISSING } else { code as u32 };
            match survey.levels.is_empty() {
                true => Values::Numbers(values),
                false => Values::Categories {
                    levels: survey.levels.clone(),
                    codes: values.iter().map(code).collect(),
                },
            }
        };
        let columns = columns.into_iter().zip(&self.surveys).map(typed);
        Table::from_columns(&self.source_name, self.names.iter().cloned().zip(columns).collect())
    }
}
