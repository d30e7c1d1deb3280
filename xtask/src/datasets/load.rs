//! A fetched set as matrices.

use std::path::Path;

use anyhow::{Result, ensure};
use cluster_table::{Levels, ReadOptions, Source, Table};
use ndarray::{Array2, Axis};

use super::Entry;

/// Rows whose true classes are known. `NaN` is a missing number.
#[derive(Clone)]
pub(crate) struct Set {
    pub(crate) name: String,
    pub(crate) numbers: Array2<f64>,
    pub(crate) levels: Array2<u32>,
    /// Each row's class, from 0 to `k - 1`.
    pub(crate) truth: Vec<usize>,
    pub(crate) k: usize,
}

impl Set {
    /// Reads the files in `folder`, and checks their shape against the manifest.
    pub(crate) fn load(entry: &Entry, folder: &Path) -> Result<Self> {
        let label = &entry.label;
        let (label_files, files): (Vec<_>, Vec<_>) = entry
            .files
            .iter()
            .map(|file| &file.name)
            .partition(|&name| Some(name) == label.file.as_ref());
        let table = read(folder, &files, entry.sheet.as_deref())?;
        let apart = match (&label.file, &label.sheet) {
            (Some(_), _) => Some(read(folder, &label_files, None)?),
            (_, Some(sheet)) => Some(read(folder, &files, Some(sheet))?),
            _ => None,
        };
        let labels = apart.as_ref().unwrap_or(&table);
        let [first, last] = entry.features;
        ensure!(
            last <= table.names().len() && label.column <= labels.names().len(),
            "{} has fewer columns than the manifest says",
            table.source_name()
        );
        let Levels { names, codes } = labels.levels(label.column - 1);
        let class = |code: u32| match &label.against_rest {
            Some(kept) => usize::from(names.get(code as usize) != Some(kept)),
            None => code as usize,
        };
        let truth: Vec<usize> = codes.into_iter().map(class).collect();
        let (rows, k) = (table.rows(), truth.iter().max().map_or(0, |last| last + 1));
        ensure!(
            (rows, truth.len(), k) == (entry.rows, entry.rows, entry.classes),
            "{} has {rows} rows and {} labels of {k} classes, but the manifest says {} rows of {}",
            table.source_name(),
            truth.len(),
            entry.rows,
            entry.classes
        );

        let numeric = (first..=last).filter(|column| !entry.categorical.contains(column));
        let numbers =
            numeric.map(|column| table.numbers(column - 1)).collect::<Result<Vec<_>, _>>()?;
        let codes: Vec<_> =
            entry.categorical.iter().map(|column| table.levels(column - 1).codes).collect();
        Ok(Self {
            name: entry.name.clone(),
            numbers: Array2::from_shape_fn((rows, numbers.len()), |(row, column)| {
                numbers[column][row]
            }),
            levels: Array2::from_shape_fn((rows, codes.len()), |(row, column)| codes[column][row]),
            truth,
            k,
        })
    }

    /// The rows that have every number.
    pub(crate) fn complete_rows(&self) -> Self {
        let is_complete = |&row: &usize| !self.numbers.row(row).sum().is_nan();
        let kept: Vec<usize> = (0..self.truth.len()).filter(is_complete).collect();
        Self {
            name: self.name.clone(),
            numbers: self.numbers.select(Axis(0), &kept),
            levels: self.levels.select(Axis(0), &kept),
            truth: kept.iter().map(|&row| self.truth[row]).collect(),
            k: self.k,
        }
    }
}

fn read(folder: &Path, files: &[&String], sheet: Option<&str>) -> Result<Table> {
    let sources: Vec<Source> = files.iter().map(|name| Source::Path(folder.join(name))).collect();
    Ok(Table::read(
        &sources,
        &ReadOptions { sheet: sheet.map(Into::into), ..ReadOptions::default() },
    )?)
}
