//! The `cluster` command: arguments in, text and an exit status out. The work is in the libraries.

mod args;

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
    time::Instant,
};

use args::{Cli, Command, Fit, Printing};
use clap::{Parser, error::ErrorKind};
use cluster_pipeline::{Error, Notice, Result};
use cluster_table::{Destination, ReadOptions, Source, Table};
use serde::Serialize;

fn main() -> ExitCode {
    match Cli::try_parse().map_err(usage_error).and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Table(error)) if error.is_broken_pipe() => ExitCode::SUCCESS,
        Err(error) => {
            // If standard error is closed too, the status is all that is left to say it.
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(if error.is_usage() { 2 } else { 1 })
        }
    }
}

/// Clap's message on one line, like every other error. Help and the version are printed as they are.
fn usage_error(error: clap::Error) -> Error {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.exit();
    }
    let message = error.to_string();
    let lines = message
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let words: Vec<&str> = lines.flat_map(str::split_whitespace).skip(1).collect();
    Error::Usage(format!("{}; see --help", words.join(" ")))
}

fn run(Cli { command, threads, printing }: Cli) -> Result<()> {
    if let Some(threads) = threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        pool.map_err(|error| {
            Error::Usage(format!("cannot start {threads} threads ({error}); lower --threads"))
        })?;
    }
    match command {
        Command::Fit(args) => fit(*args, printing),
        Command::Score(args) => {
            let report = cluster_pipeline::score(&args.data.read()?, &args.options())?;
            printing.show(&report, &report.warnings, false)
        }
        Command::Impute(args) => {
            let output = Destination::from(args.output.clone());
            let rows_on_stdout = printing.check(Some(&output), &args.data.sources())?;
            let imputation =
                cluster_pipeline::impute(&args.data.read()?, &args.options(), &output)?;
            printing.show(&imputation, &imputation.warnings, rows_on_stdout)
        }
        Command::Inspect(data) => {
            let inspection = cluster_pipeline::inspect(&data.read()?, &data.roles())?;
            printing.show(&inspection, &inspection.warnings, false)
        }
    }
}

fn fit(args: Fit, printing: Printing) -> Result<()> {
    let output = args.output.clone().map(Destination::from);
    let init = args.init.clone().map(Source::from);
    let inputs: Vec<Source> = args.data.sources().into_iter().chain(init.clone()).collect();
    let rows_on_stdout = printing.check(output.as_ref(), &inputs)?;

    let began = Instant::now();
    let table = args.data.read()?;
    // The start centres are spelled like the data, but may differ in layout.
    let spelling = ReadOptions { separator: None, header: None, ..args.data.reading() };
    let init = init.map(|source| Table::read(&[source], &spelling)).transpose()?;
    let read = began.elapsed().as_secs_f64();

    let mut clustering = cluster_pipeline::fit(&table, &args.options(init))?;
    clustering.summary.seconds.read = read;
    if let Some(output) = &output {
        clustering.write(output)?;
    }
    printing.show(&clustering.summary, &clustering.summary.warnings, rows_on_stdout)
}

impl Printing {
    /// Checks an output before any work is done. Returns whether it is standard output.
    fn check(self, output: Option<&Destination>, inputs: &[Source]) -> Result<bool> {
        let is_stdout = matches!(output, Some(Destination::Stdout));
        if is_stdout && self.json {
            return Err(Error::Usage(
                "--json and -o - both need standard output; give -o a file".into(),
            ));
        }
        output.map(|output| output.check(inputs)).transpose()?;
        Ok(is_stdout)
    }

    fn show(
        self,
        result: &(impl Display + Serialize),
        warnings: &[Notice],
        stdout_is_taken: bool,
    ) -> Result<()> {
        let written = if self.json {
            let json = serde_json::to_string_pretty(result).map_err(io::Error::from);
            json.and_then(|json| io::stdout().write_all((json + "\n").as_bytes()))
        } else if self.quiet {
            warnings.iter().try_for_each(|warning| writeln!(io::stderr(), "warning: {warning}"))
        } else if stdout_is_taken {
            io::stderr().write_all(result.to_string().as_bytes())
        } else {
            io::stdout().write_all(result.to_string().as_bytes())
        };
        Ok(written
            .map_err(|cause| cluster_table::Error::Write { file: "the summary".into(), cause })?)
    }
}
