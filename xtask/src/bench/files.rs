//! Reading and writing each format, beside polars or the usual Python reader.

use std::{fs, path::Path};

use anyhow::Result;
use cluster_core::synthetic::{categories, csv};
use cluster_table::{Edits, NewColumn, ReadOptions, Table};
use ndarray::Array2;
use serde_json::json;

use super::{Bench, Timing, row, time};

/// `text` with more columns.
pub(super) fn widened(text: &str, header: &str, cells: impl Fn(usize) -> String) -> String {
    let extra = std::iter::once(header.into()).chain((0..).map(cells));
    text.lines().zip(extra).map(|(line, extra)| format!("{line},{extra}\n")).collect()
}

/// `x` as CSV text, and four columns of words that tell something of the `groups`.
pub(super) fn with_words(x: &Array2<f64>, groups: &[usize]) -> String {
    let levels = categories(groups, (4, 6), 0.5, 0);
    let words = |row: usize| {
        Vec::from_iter(levels.row(row).iter().map(|level| format!("level_{level}"))).join(",")
    };
    widened(&csv(x), "a,b,c,d", words)
}

fn open(path: &Path) -> Result<Table> {
    Ok(Table::read(&[path.into()], &ReadOptions::default())?)
}

/// The answer of every job here.
fn first_sum(table: &Table) -> f64 {
    table.numbers(0).map_or(f64::NAN, |column| column.iter().sum())
}

impl Bench<'_> {
    fn read(&self, path: &Path, peer: &str, name: &str) -> Result<Timing> {
        let ours = time(|| open(path), first_sum)?;
        let job = json!({ "job": "read", "peer": peer, "path": path });
        self.compare(&format!("reading {name}"), ours, job, Some(1e-9)).map(|()| ours)
    }

    /// Writes the table at `from` with a column of labels. The peer has it in memory too.
    fn write(&self, from: &Path, extension: &str, name: &str) -> Result<Timing> {
        let (table, to) = (open(from)?, from.with_file_name(format!("labelled.{extension}")));
        let labels = NewColumn {
            name: "cluster".into(),
            write: Box::new(|row, cell| cell.integer(row % 16)),
        };
        let edits = Edits { append: vec![labels], ..Edits::default() };
        let write = || {
            // Replacing a file makes some file systems wait for the disk.
            fs::remove_file(&to).ok();
            Ok(table.write(&to.clone().into(), &edits)?)
        };
        let ours = time(write, |()| open(&to).map_or(f64::NAN, |table| first_sum(&table)))?;
        let job = json!({ "job": "write", "path": from, "to": from.with_extension(format!("peer.{extension}")) });
        self.compare(&format!("writing {name}"), ours, job, Some(1e-9)).map(|()| ours)
    }
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let file = |name: &str| bench.peers.folder.join(name);
    let (path, (x, ..)) = (file("x.csv"), bench.data::<f64>((1_000_000, 16, 16)));
    fs::write(&path, csv(&x))?;
    let name = format!("CSV, {} × 16", x.nrows());
    bench.read(&path, "pandas", &name)?;
    let (read, written) = (bench.read(&path, "polars", &name)?, bench.write(&path, "csv", &name)?);
    row(&format!("writing {name}"), written, Some(("our read", read)))?;
    let line = |row: usize| Vec::from_iter(x.row(row).iter().map(f64::to_string)).join(",") + "\n";
    let header = csv(&Array2::zeros((0, 16)));
    fs::write(&path, String::from_iter([header].into_iter().chain((0..x.nrows()).map(line))))?;
    bench.read(&path, "polars", &format!("{name}, every digit"))?;

    for (format, extension, rows) in [
        ("CSV", "csv", 300_000),
        ("gzipped CSV", "csv.gz", 300_000),
        ("Parquet", "parquet", 300_000),
        ("a workbook", "xlsx", 30_000),
        ("JSON Lines", "jsonl", 300_000),
        ("ARFF", "arff", 100_000),
    ] {
        let (x, groups, _) = bench.data::<f64>((rows, 12, 8));
        let name = format!("{format}, {} × (12 + 4 of words)", x.nrows());
        fs::write(&path, with_words(&x, &groups))?;
        // The file that both read is the peer's.
        let theirs = path.with_extension(format!("peer.{extension}"));
        if ["jsonl", "arff"].contains(&extension) {
            bench.run_peers(&[json!({ "job": "write", "path": path, "to": theirs })])?;
        } else {
            bench.write(&path, extension, &name)?;
        }
        if !bench.options.no_peers {
            bench.read(&theirs, if extension == "arff" { "SciPy" } else { "polars" }, &name)?;
        }
    }
    Ok(())
}
