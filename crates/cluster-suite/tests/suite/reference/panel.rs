//! Loads the sets that `panel.json` lists in the folder named by `CLUSTER_DATASETS`.

use std::{collections::HashMap, path::PathBuf};

use calamine::{DataType, Reader};
use cluster_core::{Scaler, Scaling};
use cluster_suite::numbers;
use cluster_table::{Levels, ReadOptions, Source, Table};
use ndarray::Array2;
use serde::Deserialize;

/// Column numbers count from 1.
#[derive(Deserialize)]
struct Entry {
    id: String,
    files: Vec<String>,
    numeric: Vec<usize>,
    categorical: Vec<usize>,
    label: serde_json::Value,
    label_map: Option<HashMap<String, String>>,
    sheet: Option<String>,
    label_sheet: Option<String>,
    k: usize,
    rows: usize,
}

pub(crate) struct Set {
    pub(crate) x: Array2<f64>,
    pub(crate) truth: Vec<u32>,
    pub(crate) k: usize,
}

impl Entry {
    fn find(id: &str) -> Self {
        let panel: Vec<Self> =
            serde_json::from_slice(&std::fs::read(root().join("panel.json")).unwrap()).unwrap();
        panel.into_iter().find(|entry| entry.id == id).expect("a listed set")
    }

    fn read(&self, files: &[String]) -> Table {
        let sources: Vec<Source> =
            files.iter().map(|file| Source::Path(root().join(&self.id).join(file))).collect();
        Table::read(&sources, &ReadOptions::default()).unwrap()
    }

    fn truth(&self, table: &Table) -> Vec<u32> {
        let Levels { names, codes } = match self.label.as_str() {
            Some(file) => self.read(&[file.to_owned()]).levels(0),
            None => table.levels(self.label.as_u64().unwrap() as usize - 1),
        };
        let merged = |code: u32| {
            self.label_map.as_ref().map_or(code, |map| map[&names[code as usize]].parse().unwrap())
        };
        codes.into_iter().map(merged).collect()
    }
}

fn root() -> PathBuf {
    std::env::var_os("CLUSTER_DATASETS").expect("CLUSTER_DATASETS is set").into()
}

/// A set's numeric features, and the codes of its categorical ones.
pub(crate) fn load_mixed(id: &str) -> (Set, Array2<u32>) {
    let entry = Entry::find(id);
    let table = entry.read(&entry.files);
    let codes: Vec<_> =
        entry.categorical.iter().map(|column| table.levels(column - 1).codes).collect();
    let levels =
        Array2::from_shape_fn((entry.rows, codes.len()), |(row, column)| codes[column][row]);
    let x = numbers(&table, entry.numeric.iter().map(|column| column - 1));
    (Set { x, truth: entry.truth(&table), k: entry.k }, levels)
}

/// A set with every feature read as a number.
pub(crate) fn load(id: &str) -> Set {
    let entry = Entry::find(id);
    let (x, truth) = if let (Some(data), Some(labels)) = (&entry.sheet, &entry.label_sheet) {
        let mut workbook =
            calamine::open_workbook_auto(root().join(id).join(&entry.files[0])).unwrap();
        let [x, labels] = [data, labels].map(|name| {
            let sheet = workbook.worksheet_range(name).unwrap();
            let cell = |(row, column): (usize, usize)| sheet[(row + 1, column)].as_f64().unwrap();
            Array2::from_shape_fn((sheet.height() - 1, sheet.width()), cell)
        });
        (x, labels.column(0).iter().map(|&label| label as u32).collect())
    } else {
        let table = entry.read(&entry.files);
        let mut features = [&entry.numeric[..], &entry.categorical].concat();
        features.sort_unstable();
        (numbers(&table, features.into_iter().map(|column| column - 1)), entry.truth(&table))
    };
    assert_eq!((x.nrows(), truth.len()), (entry.rows, entry.rows));
    Set { x, truth, k: entry.k }
}

pub(crate) fn scaled(x: &Array2<f64>, scaling: Scaling) -> Array2<f64> {
    Scaler::fit(scaling, x).unwrap().transform(x.view()).unwrap()
}

/// A copy with each missing cell set to its column's mean.
pub(crate) fn mean_filled(x: &Array2<f64>) -> Array2<f64> {
    let scaler = Scaler::fit(Scaling::Standard, x).unwrap();
    Array2::from_shape_fn(x.dim(), |(row, column)| match x[[row, column]] {
        cell if cell.is_nan() => scaler.columns()[column].center,
        cell => cell,
    })
}
