//! The commands and their flags.

mod fit;

use std::path::PathBuf;

use clap::{
    Args, Parser, Subcommand,
    builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser},
};
use cluster_pipeline::{ImputeOptions, Preset, Result, Scaling, ScoreOptions, Scoring, Shaping};
use cluster_table::{Decimal, ReadOptions, RoleOptions, Separator, Source, Table};
pub(crate) use fit::{Common, Fit};
use serde::de::DeserializeOwned;

/// Cluster a table as it is, and see how sure the answer is for each row.
#[derive(Parser)]
#[command(name = "cluster", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Threads to use; the result is the same on any number [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "Running")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    #[command(flatten)]
    pub(crate) printing: Printing,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
pub(crate) struct Printing {
    /// Print one JSON object instead of the summary
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Print only warnings and errors
    #[arg(short, long, global = true)]
    pub(crate) quiet: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Cluster a table and print a summary
    #[command(after_help = "Examples:
  cluster fit penguins.csv --report report.html
  cluster fit iris.csv -k 3 --truth species -o labelled.csv --model model.json
  cluster fit penguins.csv -k 3 --by year --rank body_mass_g")]
    Fit(Box<Fit>),
    /// Assign new rows with a saved model
    #[command(after_help = "Example:\n  cluster predict model.json iris.csv -o labelled.csv")]
    Predict(Predict),
    /// Fit every method that suits a table, and show them side by side
    #[command(after_help = "Example:\n  cluster compare iris.csv -k 3 --truth species")]
    Compare(Box<Common>),
    /// Score labels that a table already holds
    #[command(
        after_help = "Example:\n  cluster score labelled.csv --labels cluster --truth species"
    )]
    Score(Score),
    /// Show how a file is read: its dialect, each column's role, and the method that fit would pick
    #[command(after_help = "Example:\n  cluster inspect penguins.csv")]
    Inspect(Inspect),
    /// Fill missing numbers from the most similar rows
    #[command(after_help = "Example:\n  cluster impute penguins.csv -o filled.csv")]
    Impute(Impute),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  cluster completions bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Takes one of `names`, which are the type's own names in JSON.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> + use<T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

const PRESETS: &[&str] = &["default", "paper"];
const SCALINGS: &[&str] = &["auto", "standard", "minmax", "robust", "none"];
const SCORINGS: &[&str] = &["none", "fast", "exact"];

#[derive(Args)]
pub(crate) struct Data {
    #[command(flatten)]
    pub(crate) files: Files,

    /// Known classes: never a feature; adds the external scores
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    truth: Option<String>,
    /// Row weights; a row of weight 0 takes no part, and still gets a label
    #[arg(long, value_name = "COL", help_heading = "Columns")]
    weight: Option<String>,
    /// Columns to leave out, by name or position: 1,4-6,notes
    #[arg(long, value_name = "COLS", help_heading = "Columns")]
    ignore: Vec<String>,
    /// The only columns to use
    #[arg(long, value_name = "COLS", help_heading = "Columns")]
    columns: Vec<String>,
    /// Columns to use as numbers
    #[arg(long, value_name = "COLS", help_heading = "Columns")]
    numeric: Vec<String>,
    /// Columns to use as categories
    #[arg(long, value_name = "COLS", help_heading = "Columns")]
    categorical: Vec<String>,
}

#[derive(Args)]
pub(crate) struct Files {
    /// Files with the same columns, or - for standard input
    #[arg(required = true, value_name = "DATA", help_heading = None)]
    paths: Vec<PathBuf>,

    /// comma, semicolon, tab, pipe or whitespace [default: detected]
    #[arg(long, help_heading = "Reading")]
    separator: Option<Separator>,
    /// point or comma [default: detected]
    #[arg(long, value_name = "MARK", help_heading = "Reading")]
    decimal: Option<Decimal>,
    /// Whether a row names the columns [default: detected]
    #[arg(long, value_name = "yes|no", help_heading = "Reading", hide_possible_values = true)]
    #[arg(value_parser = BoolishValueParser::new())]
    header: Option<bool>,
    /// More marks of a missing cell: -999,unknown. Write \, for a comma within one
    #[arg(long, value_name = "MARKS", help_heading = "Reading")]
    #[arg(allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Such as windows-1252 or shift_jis [default: detected]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    encoding: Option<String>,
    /// A workbook's sheet, by name or position [default: the first with a table]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    sheet: Option<String>,
    /// Past this size, such as 256M, fit streams the rows; a packed file may not unpack to more [default: 2G]
    #[arg(long, value_name = "SIZE", help_heading = "Reading")]
    #[arg(value_parser = |size: &str| parse_size::Config::new().with_binary().parse_size(size))]
    memory: Option<u64>,
}

impl Files {
    pub(crate) fn sources(&self) -> Vec<Source> {
        self.paths.iter().cloned().map(Source::from).collect()
    }

    pub(crate) fn reading(&self) -> ReadOptions {
        ReadOptions {
            separator: self.separator,
            decimal: self.decimal,
            header: self.header,
            missing: self.missing.iter().flat_map(|list| ReadOptions::marks(list)).collect(),
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            memory: self.memory,
            ..ReadOptions::default()
        }
    }

    pub(crate) fn read(&self) -> Result<Table> {
        Ok(Table::read(&self.sources(), &self.reading())?)
    }
}

impl Data {
    pub(crate) fn roles(&self) -> RoleOptions {
        RoleOptions {
            truth: self.truth.clone(),
            weight: self.weight.clone(),
            ignore: self.ignore.clone(),
            columns: self.columns.clone(),
            numeric: self.numeric.clone(),
            categorical: self.categorical.clone(),
            ..RoleOptions::default()
        }
    }
}

#[derive(Args)]
pub(crate) struct Shape {
    /// Columns to take as log(1 + x), for skewed amounts
    #[arg(long, value_name = "COLS", help_heading = "Columns")]
    log: Vec<String>,
    /// Ordered levels, to use as numbers: size=small,medium,large
    #[arg(long, value_name = "COL=LEVELS", help_heading = "Columns", value_parser = ordered_levels)]
    ordinal: Vec<(String, Vec<String>)>,
    /// Make columns count for more or less: income=2,age=0.5
    #[arg(long, value_name = "COL=X", help_heading = "Columns", value_parser = column_weights)]
    column_weight: Vec<Weights>,
}

type Weights = Vec<(String, f64)>;

fn ordered_levels(text: &str) -> std::result::Result<(String, Vec<String>), &'static str> {
    let (column, levels) =
        text.split_once('=').ok_or("use COL=LEVELS, as in size=small,medium,large")?;
    Ok((column.into(), levels.split(',').map(|level| level.trim().into()).collect()))
}

/// Each weight ends its pair, so `a,b=2,c=3` gives 2 to both `a` and `b`.
fn column_weights(text: &str) -> std::result::Result<Weights, &'static str> {
    const CURE: &str = "use COL=X with a decimal point, as in income=2,age=0.5";
    let (mut weights, mut names) = (Vec::new(), String::new());
    for item in text.split(',') {
        match item.rsplit_once('=') {
            Some((name, weight)) => weights
                .push((std::mem::take(&mut names) + name, weight.trim().parse().or(Err(CURE))?)),
            None => names.extend([item, ","]),
        }
    }
    if names.is_empty() { Ok(weights) } else { Err(CURE) }
}

impl Shape {
    pub(crate) fn shaping(&self) -> Shaping {
        Shaping {
            log: self.log.clone(),
            ordinal: self.ordinal.clone(),
            column_weights: self.column_weight.concat(),
        }
    }
}

#[derive(Args)]
pub(crate) struct Predict {
    /// A file that `cluster fit --model` wrote
    pub(crate) model: PathBuf,
    #[command(flatten)]
    pub(crate) files: Files,
    /// Write every row with its cluster to this file, or to standard output with -
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub(crate) output: Option<PathBuf>,
    /// Add each row's membership of every cluster to the output
    #[arg(long, help_heading = "Output", requires = "output")]
    pub(crate) memberships: bool,
}

#[derive(Args)]
pub(crate) struct Inspect {
    #[command(flatten)]
    pub(crate) data: Data,
    #[command(flatten)]
    pub(crate) shape: Shape,
}

#[derive(Args)]
pub(crate) struct Score {
    /// The column of labels to score
    #[arg(long, value_name = "COL")]
    labels: String,
    /// How to scale numeric columns
    #[arg(long, default_value = "auto", value_parser = one_of::<Scaling>(SCALINGS))]
    scale: Scaling,
    /// fast takes the silhouette from a sample of 20,000 rows
    #[arg(long, default_value = "fast", value_parser = one_of::<Scoring>(SCORINGS))]
    scores: Scoring,
    /// The weight of categorical against numeric columns [default: balanced by their spreads]
    #[arg(long, value_name = "X")]
    gamma: Option<f64>,
    /// The seed of the silhouette's sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    pub(crate) data: Data,
    #[command(flatten)]
    shape: Shape,
}

impl Score {
    pub(crate) fn options(&self) -> ScoreOptions {
        let roles = RoleOptions { labels: Some(self.labels.clone()), ..self.data.roles() };
        ScoreOptions {
            roles,
            shaping: self.shape.shaping(),
            scale: self.scale,
            gamma: self.gamma,
            seed: self.seed,
            scores: self.scores,
        }
    }
}

#[derive(Args)]
pub(crate) struct Impute {
    /// Write the filled table to this file, or to standard output with -
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,
    /// Write each numeric column NAME as the intervals NAME_lo and NAME_hi
    #[arg(long)]
    intervals: bool,
    /// The neighbours that fill a gap [default: 6]
    #[arg(long, value_name = "N")]
    neighbors: Option<usize>,
    /// paper takes the neighbours' midrange instead of their mean
    #[arg(long, default_value = "default", value_parser = one_of::<Preset>(PRESETS))]
    preset: Preset,
    /// The seed of the sample of neighbours, above 20,000 rows
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    pub(crate) data: Data,
}

impl Impute {
    pub(crate) fn options(&self) -> ImputeOptions {
        let Self { intervals, neighbors, preset, seed, .. } = *self;
        ImputeOptions { roles: self.data.roles(), preset, neighbors, seed, intervals }
    }
}
