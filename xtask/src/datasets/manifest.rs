//! `xtask/datasets.toml`, which explains its own fields.

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize, Clone, Default)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub(crate) id: String,
    /// What the papers call it.
    pub(crate) name: String,
    pub(crate) credit: String,
    pub(crate) licence: String,
    pub(super) url: String,
    pub(super) files: Vec<File>,
    pub(super) sheet: Option<String>,
    pub(super) rows: usize,
    pub(super) classes: usize,
    pub(super) features: [usize; 2],
    #[serde(default)]
    pub(super) categorical: Vec<usize>,
    pub(super) label: Label,
}

#[derive(Deserialize, Clone)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    pub(super) name: String,
    pub(super) sha256: String,
}

#[derive(Deserialize, Clone, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct Label {
    pub(super) column: usize,
    pub(super) file: Option<String>,
    pub(super) sheet: Option<String>,
    pub(super) against_rest: Option<String>,
}

pub(crate) fn manifest() -> Result<Vec<Entry>> {
    #[derive(Deserialize)]
    struct Manifest {
        set: Vec<Entry>,
    }
    let text = include_str!("../../datasets.toml");
    Ok(toml::from_str::<Manifest>(text).context("xtask/datasets.toml is not valid")?.set)
}

impl Entry {
    pub(crate) fn find(id: &str) -> Result<Self> {
        let entries = manifest()?;
        entries.iter().find(|entry| entry.id == id).cloned().with_context(|| {
            let ids: Vec<&str> = entries.iter().map(|entry| entry.id.as_str()).collect();
            format!("there is no set {id:?}; choose from {}", ids.join(", "))
        })
    }
}
