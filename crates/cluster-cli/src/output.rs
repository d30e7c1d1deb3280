//! Checking where outputs go, and printing a result.

use std::{
    fmt::Display,
    io::{self, Write},
    path::PathBuf,
};

use cluster_pipeline::{Error, Notice, Result};
use cluster_table::{Destination, Source};
use serde::Serialize;

use crate::args::Printing;

/// Prints to standard output, or to standard error if a file is being written there.
pub(crate) struct Printer {
    printing: Printing,
    stdout_is_taken: bool,
}

/// A file to write, if it was asked for, and its flag.
pub(crate) type Output<'a> = (&'static str, Option<&'a Destination>);

impl Printer {
    /// Checks the outputs, before any work is done. That of `-o` is a table.
    pub(crate) fn new(printing: Printing, outputs: &[Output], inputs: &[Source]) -> Result<Self> {
        let json = ("--json", printing.json.then_some(&Destination::Stdout));
        let mut taken: Vec<(&str, Option<PathBuf>)> = Vec::new();
        for (flag, to) in outputs.iter().chain([&json]).filter_map(|&(flag, to)| Some((flag, to?)))
        {
            if flag == "-o" { to.check(inputs) } else { to.check_path(inputs) }?;
            let place = resolved(to);
            if let Some((other, _)) = taken.iter().find(|(_, own)| *own == place) {
                let place =
                    place.map_or("standard output".into(), |path| path.display().to_string());
                return Err(Error::Usage(format!(
                    "{flag} and {other} both need {place}; give {other} a file of its own"
                )));
            }
            taken.push((flag, place));
        }
        let stdout_is_taken = outputs.iter().any(|(_, to)| *to == Some(&Destination::Stdout));
        Ok(Self { printing, stdout_is_taken })
    }

    /// Whether a progress bar is welcome.
    pub(crate) fn allows_progress(&self) -> bool {
        use io::IsTerminal;
        // Rows on the terminal would be drawn over.
        !(self.printing.quiet || self.stdout_is_taken && io::stdout().is_terminal())
    }

    pub(crate) fn show(
        &self,
        result: &(impl Display + Serialize),
        warnings: &[Notice],
    ) -> Result<()> {
        let written = if self.printing.json {
            let json = serde_json::to_string_pretty(result).map_err(io::Error::from);
            json.and_then(|json| io::stdout().write_all((json + "\n").as_bytes()))
        } else if self.printing.quiet {
            warnings.iter().try_for_each(|warning| writeln!(io::stderr(), "warning: {warning}"))
        } else if self.stdout_is_taken {
            io::stderr().write_all(result.to_string().as_bytes())
        } else {
            io::stdout().write_all(result.to_string().as_bytes())
        };
        Ok(written
            .map_err(|cause| cluster_table::Error::Write { file: "the summary".into(), cause })?)
    }
}

/// One spelling for each file, which need not exist yet; `None` for standard output.
fn resolved(to: &Destination) -> Option<PathBuf> {
    let Destination::Path(path) = to else { return None };
    let in_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_folder).or_else(|| Some(path.clone()))
}
