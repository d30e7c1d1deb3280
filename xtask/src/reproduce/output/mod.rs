//! The results of a run, and the files that hold them.

mod markdown;
mod table;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
pub(super) use table::{Cell, Table};

use super::claim::{Claim, tally};
use crate::write_file;

const LEGEND: &str = "No number in a table is a paper's: the tables are lost from the copies at hand, and \
    the methods are partly reconstructed. In a table, ± is the standard deviation between runs; the best value is bold and the \
    second best underlined. In a claim, ± is the standard error of a mean, and a lead is clear when it \
    is more than two of those and does not round to 0. A claim about a rival or data that the text does not specify cannot be \
    tested, and shows how a stand-in fares. Exhibits named with a letter alone are not in the texts.";

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Exhibit {
    Table(Table),
    Figure { name: String, caption: String, svg: String },
}

/// Everything about one text.
#[derive(Default)]
pub(super) struct Study {
    /// The name of its folder.
    pub(super) id: &'static str,
    pub(super) title: &'static str,
    /// Paragraphs on how the experiments were made.
    pub(super) notes: Vec<String>,
    pub(super) exhibits: Vec<Exhibit>,
    pub(super) claims: Vec<Claim>,
}

impl Study {
    pub(super) fn new(id: &'static str, title: &'static str, source: &str) -> Self {
        Self { id, title, notes: vec![format!("Source, in Chinese: {source}")], ..Self::default() }
    }

    /// Adds a table, unless all its sets were skipped.
    pub(super) fn table(&mut self, table: Table) {
        if !table.rows.is_empty() {
            self.exhibits.push(Exhibit::Table(table));
        }
    }

    pub(super) fn figure(
        &mut self,
        name: impl Into<String>,
        caption: impl Into<String>,
        svg: String,
    ) {
        self.exhibits.push(Exhibit::Figure { name: name.into(), caption: caption.into(), svg });
    }

    fn claims_table(&self) -> Table {
        let mut table = Table::new("Claims", tally(&self.claims), ["claim", "verdict", "measured"]);
        for claim in &self.claims {
            table.row(&[&claim.text, claim.verdict.words(), &claim.measured], []);
        }
        table
    }
}

#[derive(Default)]
pub(super) struct Report {
    pub(super) quick: bool,
    pub(super) studies: Vec<Study>,
    /// Why each set that is missing could not be had.
    pub(super) skipped: BTreeMap<String, String>,
    /// Whose each set is.
    pub(super) credits: BTreeMap<String, String>,
}

impl Report {
    /// Writes every file, and gives the path of the page that shows them all.
    pub(super) fn write(&self, folder: &Path) -> Result<PathBuf> {
        let mut studies = Vec::new();
        for study in &self.studies {
            let write = |name: &str, extension: &str, bytes: &[u8]| {
                write_file(
                    &folder.join(study.id).join(file_stem(name)).with_extension(extension),
                    bytes,
                )
            };
            let claims = Exhibit::Table(study.claims_table());
            let exhibits: Vec<&Exhibit> = std::iter::once(&claims).chain(&study.exhibits).collect();
            for exhibit in &exhibits {
                match exhibit {
                    Exhibit::Table(table) => {
                        write(&table.name, "csv", &table.csv()?)?;
                        write(&table.name, "md", table.markdown().as_bytes())?;
                    }
                    Exhibit::Figure { name, svg, .. } => write(name, "svg", svg.as_bytes())?,
                }
            }
            let Study { id, title, notes, claims, .. } = study;
            studies.push(json!({"id": id, "title": title, "notes": notes, "tally": tally(claims), "exhibits": exhibits}));
        }
        write_file(&folder.join("report.md"), self.markdown().as_bytes())?;
        let values = json!({"warnings": self.warnings(), "legend": LEGEND, "studies": studies, "credits": self.credits});
        let page = folder.join("index.html");
        write_file(
            &page,
            cluster_report::fill_template(include_str!("index.html"), values)?.as_bytes(),
        )?;
        Ok(page)
    }

    fn warnings(&self) -> Vec<String> {
        let quick =
            "This is a quick run. It makes too few runs for its figures and verdicts to be quoted.";
        let skipped = self.skipped.iter().map(|(id, why)| format!("Skipped {id}: {why}"));
        self.quick.then(|| quick.into()).into_iter().chain(skipped).collect()
    }
}

/// `Table 3 (synthetic)` becomes `table-3-synthetic`.
fn file_stem(name: &str) -> String {
    name.to_lowercase().replace(['(', ')'], "").replace(' ', "-")
}
