//! The project's chores. Run them as `cargo xtask COMMAND`.

mod bench;
mod datasets;
mod reproduce;

use std::path::Path;

use anyhow::{Context, Result};
use clap::Parser;
use cluster_table::Destination;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Time this library beside its Python peers, and print the ratios
    Bench(bench::Options),
    /// Download the public data sets that the papers use, and check them
    Datasets(datasets::Options),
    /// Regenerate the papers' tables and figures, and test their claims
    Reproduce(reproduce::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Datasets(options) => datasets::run(&options),
        Task::Reproduce(options) => reproduce::run(&options),
    }
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path)
        .with_context(|| format!("could not create the folder {}; choose another", path.display()))
}

/// Writes a file whole or not at all, creating its folder.
fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map(create_folder).transpose()?;
    Ok(Destination::from(path).write_with(|file| file.write_all(bytes))?)
}
