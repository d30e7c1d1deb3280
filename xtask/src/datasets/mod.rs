//! `cargo xtask datasets`: the public data sets that the papers use, fetched into a cache.

mod download;
mod load;
mod manifest;
mod store;
#[cfg(test)]
mod tests;

use std::io::Write;

use anyhow::{Result, ensure};
pub(crate) use load::Set;
pub(crate) use manifest::{Entry, manifest};
pub(crate) use store::{Places, Store};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The sets to fetch, by their id in xtask/datasets.toml [default: all]
    ids: Vec<String>,
    #[command(flatten)]
    places: Places,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let entries = match &options.ids[..] {
        [] => manifest()?,
        ids => ids.iter().map(|id| Entry::find(id)).collect::<Result<_>>()?,
    };
    let store = Store::new(&options.places)?;
    let mut failed = Vec::new();
    for entry in &entries {
        match store.fetch(entry) {
            Ok(folder) => writeln!(std::io::stdout(), "{}", folder.display())?,
            Err(error) => {
                writeln!(std::io::stderr(), "{}: {error:#}", entry.id)?;
                failed.push(entry.id.as_str());
            }
        }
    }
    ensure!(failed.is_empty(), "could not fetch {}; {CURE}", failed.join(", "));
    Ok(())
}

/// What to do about a set that could not be fetched.
pub(crate) const CURE: &str =
    "try again, or pass --mirror with a folder or URL that has <id>/<file>";
