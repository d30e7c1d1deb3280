//! The public data sets, straight from their original files in the folder `CLUSTER_DATASETS`.

use std::{fs, path::PathBuf};

use cluster_table::{Batches, ReadOptions, RoleKind, RoleOptions, Source, Table};
use serde::Deserialize;

/// An entry of `panel.json`. Column numbers count from 1.
#[derive(Deserialize)]
struct Set {
    id: String,
    files: Vec<String>,
    header: bool,
    rows: usize,
    ignore: Vec<usize>,
    numeric: Vec<usize>,
    categorical: Vec<usize>,
    label: serde_json::Value,
}

/// The missing cells of each set that has any: as `SOURCES.md` states them, or where it counts only
/// rows or features, as pandas does.
const MISSING: [(&str, usize); 10] = [
    ("credit-approval", 67),
    ("heart-cleveland", 6),
    ("breast-cancer-wisconsin", 16),
    ("dermatology", 8),
    ("adult", 4262),
    ("horse-colic", 1605),
    ("hepatitis", 167),
    ("titanic", 177 + 687 + 2),
    ("penguins", 2 * 4 + 11),
    ("penguins-raw", 336),
];

#[test]
#[ignore = "needs the data sets: set CLUSTER_DATASETS"]
fn every_set_has_its_stated_rows_columns_and_missing_cells() {
    let root =
        PathBuf::from(std::env::var_os("CLUSTER_DATASETS").expect("CLUSTER_DATASETS is set"));
    let sets: Vec<Set> =
        serde_json::from_slice(&fs::read(root.join("panel.json")).unwrap()).unwrap();
    assert!(MISSING.iter().all(|(id, _)| sets.iter().any(|set| set.id == *id)));
    for Set { id, files, header, rows, ignore, numeric, categorical, label } in sets {
        let sources: Vec<Source> =
            files.iter().map(|file| root.join(&id).join(file).into()).collect();
        let table = Table::read(&sources, &ReadOptions::default()).unwrap();
        // The workbook has its label on another sheet.
        let labels = usize::from(label.is_number() && id != "lsvt");
        let columns = ignore.len() + numeric.len() + categorical.len() + labels;
        let missing = MISSING.iter().find(|set| set.0 == id).map_or(0, |set| set.1);
        let gaps = |table: &Table| (0..columns).map(|column| table.missing(column)).sum::<usize>();
        assert_eq!(
            (table.rows(), table.names().len(), table.dialect().header),
            (rows, columns, header),
            "{id}"
        );
        assert_eq!(gaps(&table), missing, "{id}");

        let batches =
            Batches::open(&sources, &ReadOptions::default(), 1 << 16).unwrap().map(Result::unwrap);
        let sums =
            batches.fold((0, 0), |sums, batch| (sums.0 + batch.rows(), sums.1 + gaps(&batch)));
        assert_eq!(sums, (rows, missing), "{id}");

        let roles = table.roles(&RoleOptions::default()).unwrap();
        for role in numeric.iter().map(|column| &roles[column - 1]) {
            assert!(role.kind == RoleKind::Numeric || role.reason == "constant", "{id}: {role:?}");
        }
        for role in categorical.iter().map(|column| &roles[column - 1]) {
            let pointed_out = role.hint.as_ref().is_some_and(|hint| hint.contains("--categorical"));
            assert!(
                role.kind == RoleKind::Categorical || pointed_out || role.reason == "constant",
                "{id}: {role:?}"
            );
        }
    }
}
