//! The `cluster` command: arguments in, text and an exit status out. The work is in the libraries.

mod args;
mod output;
mod progress;

use std::{
    io::{self, Write},
    process::ExitCode,
    time::Instant,
};

use args::{Cli, Command, Fit, Predict, Printing};
use clap::{CommandFactory, Parser, error::ErrorKind};
use cluster_pipeline::{
    Clustering, Dataset, Error, FitOptions, Model, Notice, PredictOptions, Result,
};
use cluster_table::{Destination, ReadOptions, Source, Table};
use output::Printer;
use progress::Bar;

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
    let plain = || Printer::new(printing, &[], &[]);
    match command {
        Command::Fit(args) => fit(&args, printing),
        Command::Predict(args) => predict(args, printing),
        Command::Compare(args) => {
            let printer = plain()?;
            let comparison = with_bar(&printer, |bar| {
                let options = FitOptions { watcher: bar.watcher(), ..args.options() };
                cluster_pipeline::compare(&args.data.files.read()?, &options)
            })?;
            printer.show(&comparison, &comparison.all_warnings())
        }
        Command::Score(args) => {
            let printer = plain()?;
            let report = with_bar(&printer, |bar| {
                let table = args.data.files.read()?;
                bar.stage("scoring");
                cluster_pipeline::score(&table, &args.options())
            })?;
            printer.show(&report, &report.warnings)
        }
        Command::Impute(args) => {
            let output = Destination::from(args.output.clone());
            let printer =
                Printer::new(printing, &[("-o", Some(&output))], &args.data.files.sources())?;
            let imputation = with_bar(&printer, |bar| {
                let table = args.data.files.read()?;
                bar.stage("filling gaps");
                cluster_pipeline::impute(&table, &args.options(), &output)
            })?;
            printer.show(&imputation, &imputation.warnings)
        }
        Command::Inspect(args) => {
            let (printer, roles, shaping) = (plain()?, args.data.roles(), args.shape.shaping());
            let inspect =
                |_: &Bar| cluster_pipeline::inspect(&args.data.files.read()?, &roles, &shaping);
            let inspection = with_bar(&printer, inspect)?;
            printer.show(&inspection, &inspection.warnings)
        }
        Command::Completions { shell } => {
            // Into memory first: the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cluster", &mut script);
            Ok(Destination::Stdout.write_with(|out| out.write_all(&script))?)
        }
    }
}

/// The bar is gone before any result or error is printed.
fn with_bar<R>(printer: &Printer, work: impl FnOnce(&Bar) -> Result<R>) -> Result<R> {
    work(&Bar::start(printer.allows_progress()))
}

fn predict(args: Predict, printing: Printing) -> Result<()> {
    let (output, sources) = (args.output.map(Destination::from), args.files.sources());
    let inputs = [&sources[..], &[Source::Path(args.model.clone())]].concat();
    let printer = Printer::new(printing, &[("-o", output.as_ref())], &inputs)?;
    let prediction = with_bar(&printer, |bar| {
        let (reading, memberships) = (args.files.reading(), args.memberships);
        let options = PredictOptions { reading, memberships, watcher: bar.watcher() };
        cluster_pipeline::predict(&Model::load(&args.model)?, &sources, output.as_ref(), &options)
    })?;
    printer.show(&prediction, &prediction.warnings)
}

fn fit(args: &Fit, printing: Printing) -> Result<()> {
    let [rows, model, report] =
        [&args.output, &args.model, &args.report].map(|path| path.clone().map(Destination::from));
    let outputs =
        [("-o", rows.as_ref()), ("--model", model.as_ref()), ("--report", report.as_ref())];
    let (files, init) = (&args.common.data.files, args.init.clone().map(Source::from));
    let inputs: Vec<Source> = files.sources().into_iter().chain(init.clone()).collect();
    let printer = Printer::new(printing, &outputs, &inputs)?;

    let (bar, began) = (Bar::start(printer.allows_progress()), Instant::now());
    // The start centres are spelled like the data, but may differ in layout.
    let spelling = ReadOptions { separator: None, header: None, sheet: None, ..files.reading() };
    let init = init.map(|source| Table::read(&[source], &spelling)).transpose()?;
    let options =
        FitOptions { init: init.map(Into::into), watcher: bar.watcher(), ..args.options() };
    let mut data = Dataset::read(&files.sources(), &files.reading(), &options, rows.is_some())?;
    rows.iter().try_for_each(|to| to.check_room(data.table(), 0))?;
    let read = began.elapsed().as_secs_f64();
    let saving = Saving { options: &options, bar, rows, model, report };
    match &args.by {
        None => {
            let mut clustering = data.fit(&options)?;
            clustering.summary.seconds.read = read;
            let summary = saving.save(&data, clustering, cluster_report::report)?;
            printer.show(&summary, &summary.warnings)
        }
        Some(by) => {
            let summary =
                saving.save(&data, data.fit_by(by, &options)?, cluster_report::cohort_report)?;
            printer.show(&summary, &summary.all_warnings())
        }
    }
}

/// The files that a fit was asked for.
struct Saving<'a> {
    options: &'a FitOptions,
    bar: Bar,
    rows: Option<Destination>,
    model: Option<Destination>,
    report: Option<Destination>,
}

impl Saving<'_> {
    fn save<S: AsMut<Vec<Notice>>>(
        self,
        data: &Dataset,
        mut clustering: Clustering<S>,
        report: fn(&Table, &Clustering<S>, &str) -> Result<String>,
    ) -> Result<S> {
        if let Some(to) = &self.report {
            self.bar.stage("drawing the report");
            let page = report(data.table(), &clustering, &command_line())?;
            to.write_with(|file| file.write_all(page.as_bytes()))?;
        }
        self.bar.stage("writing");
        if let Some(to) = &self.model {
            clustering.model.save(to)?;
        }
        // Last, since a reader that closes the pipe early ends the program.
        if let Some(to) = &self.rows {
            data.write(&mut clustering, to, self.options)?;
        }
        Ok(clustering.summary)
    }
}

/// This call, as it could be typed again.
fn command_line() -> String {
    let quoted = |word: std::ffi::OsString| {
        let word = word.to_string_lossy();
        shlex::try_quote(&word).unwrap_or_default().into_owned()
    };
    Vec::from_iter(["cluster".into()].into_iter().chain(std::env::args_os().skip(1).map(quoted)))
        .join(" ")
}
