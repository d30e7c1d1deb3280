//! The report as Markdown, and the part of it that the manual shows.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Exhibit, Report, Study, file_stem};

/// In the manual, everything after this line is generated.
const MARKER: &str = "<!-- `cargo xtask reproduce --update-docs` writes everything below. -->\n";

pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\|*_<[`&".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

impl Study {
    fn markdown(&self, is_shown: impl Fn(&Exhibit) -> bool) -> String {
        let mut blocks = vec![format!("## {}\n", self.title)];
        blocks.extend(self.notes.iter().map(|note| escape(note) + "\n"));
        blocks.push(self.claims_table().markdown());
        blocks.extend(self.exhibits.iter().filter(|exhibit| is_shown(exhibit)).map(|exhibit| {
            match exhibit {
                Exhibit::Table(table) => table.markdown(),
                Exhibit::Figure { name, caption, .. } => {
                    format!(
                        "**{name}.** {}\n\n![{name}]({}/{}.svg)\n",
                        escape(caption),
                        self.id,
                        file_stem(name)
                    )
                }
            }
        }));
        blocks.join("\n")
    }
}

impl Report {
    pub(super) fn markdown(&self) -> String {
        let mut blocks = vec!["# Reproduction\n".to_owned()];
        blocks.extend(self.warnings().iter().map(|warning| format!("**{}**\n", escape(warning))));
        blocks.push(format!("{}\n", super::LEGEND));
        blocks.extend(self.studies.iter().map(|study| study.markdown(|_| true)));
        if !self.credits.is_empty() {
            blocks.push("## Data\n".into());
            blocks.push(
                self.credits.iter().map(|(name, credit)| format!("- {name}: {credit}\n")).collect(),
            );
        }
        blocks.join("\n")
    }

    /// Replaces the generated part of the manual's page by the claims and the main tables.
    pub(crate) fn update_docs(&self, page: &Path) -> Result<()> {
        let text = std::fs::read_to_string(page)
            .with_context(|| format!("could not read {}", page.display()))?;
        let (written, _) = text
            .split_once(MARKER)
            .with_context(|| format!("{} must keep the line {MARKER}", page.display()))?;
        let is_main = |exhibit: &Exhibit| matches!(exhibit, Exhibit::Table(table) if table.is_main);
        let studies: Vec<String> =
            self.studies.iter().map(|study| study.markdown(is_main)).collect();
        let text = format!("{written}{MARKER}\n{}\n\n{}", super::LEGEND, studies.join("\n"));
        crate::write_file(page, text.as_bytes())
    }
}
