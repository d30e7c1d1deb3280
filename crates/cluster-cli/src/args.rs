//! The commands and their flags.

use std::path::PathBuf;

use clap::{
    Args, Parser, Subcommand,
    builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser},
};
use cluster_pipeline::{
    Distance, FitOptions, Fuzziness, ImputeOptions, Method, Precision, Preset, Result, Scaling,
    ScoreOptions, Scoring, Strategy,
};
use cluster_table::{Decimal, ReadOptions, RoleOptions, Separator, Source, Table};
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
    #[command(after_help = "Example:\n  cluster fit iris.csv -k 3 --truth species -o labelled.csv")]
    Fit(Box<Fit>),
    /// Score labels that a table already holds
    #[command(
        after_help = "Example:\n  cluster score labelled.csv --labels cluster --truth species"
    )]
    Score(Score),
    /// Show how a file is read: its dialect, each column's role, and the method that fit would pick
    #[command(after_help = "Example:\n  cluster inspect penguins.csv")]
    Inspect(Data),
    /// Fill missing numbers from the most similar rows
    #[command(after_help = "Example:\n  cluster impute penguins.csv -o filled.csv")]
    Impute(Impute),
}

/// Takes one of `names`, which are the type's own names in JSON.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> + use<T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

fn fuzziness(text: &str) -> std::result::Result<Fuzziness, &'static str> {
    match text {
        "auto" => Ok(Fuzziness::Auto),
        _ => text.parse().map(Fuzziness::Fixed).map_err(|_| "use auto, or a number above 1"),
    }
}

const PRESETS: &[&str] = &["default", "paper"];
const SCALINGS: &[&str] = &["auto", "standard", "minmax", "robust", "none"];
const SCORINGS: &[&str] = &["none", "fast", "exact"];
const METHODS: &[&str] =
    &["auto", "kmeans", "three-way", "fcm", "ifcm", "di-wifcm", "kprototypes", "fkp", "wfkp"];

#[derive(Args)]
pub(crate) struct Data {
    /// Files with the same columns, or - for standard input
    #[arg(required = true, value_name = "DATA", help_heading = None)]
    paths: Vec<PathBuf>,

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
    /// More marks of a missing cell: -999,unknown
    #[arg(long, value_name = "MARKS", help_heading = "Reading")]
    #[arg(value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Such as windows-1252 or shift_jis [default: UTF-8, or as the byte-order mark says]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    encoding: Option<String>,
}

impl Data {
    pub(crate) fn sources(&self) -> Vec<Source> {
        self.paths.iter().cloned().map(Source::from).collect()
    }

    pub(crate) fn reading(&self) -> ReadOptions {
        ReadOptions {
            separator: self.separator,
            decimal: self.decimal,
            header: self.header,
            missing: self.missing.clone(),
            encoding: self.encoding.clone(),
            ..ReadOptions::default()
        }
    }

    pub(crate) fn read(&self) -> Result<Table> {
        Ok(Table::read(&self.sources(), &self.reading())?)
    }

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
#[command(allow_negative_numbers = true)]
pub(crate) struct Fit {
    /// The number of clusters
    #[arg(short, value_name = "N")]
    k: Option<usize>,
    /// The method; auto picks by the columns
    #[arg(long, default_value = "auto")]
    #[arg(value_parser = PossibleValuesParser::new(METHODS).map(|name| serde_json::from_value::<Method>(name.into()).ok()))]
    method: std::option::Option<Method>,
    /// paper uses the paper's own settings, scaling included
    #[arg(long, default_value = "default", value_parser = one_of::<Preset>(PRESETS))]
    preset: Preset,
    /// How to scale numeric columns [default: auto]
    #[arg(long, value_parser = one_of::<Scaling>(SCALINGS))]
    scale: Option<Scaling>,
    /// mahalanobis suits long or tilted groups; for kmeans and fcm on complete rows
    #[arg(long, default_value = "euclidean", value_parser = one_of::<Distance>(&["euclidean", "mahalanobis"]))]
    distance: Distance,
    /// The weight of categorical against numeric columns [default: balanced by their spreads]
    #[arg(long, value_name = "X")]
    gamma: Option<f64>,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    pub(crate) data: Data,

    /// Keep the best of N plain starts
    #[arg(long, value_name = "N", help_heading = "Running", conflicts_with = "init")]
    n_init: Option<usize>,
    /// Start once from these centres: a table in the data's own units
    #[arg(long, value_name = "FILE", help_heading = "Running")]
    pub(crate) init: Option<PathBuf>,
    /// The most iterations of a run
    #[arg(long, value_name = "N", help_heading = "Running")]
    max_iter: Option<usize>,
    /// The tolerance; 0 stops only at a fixed point
    #[arg(long, value_name = "X", help_heading = "Running")]
    tol: Option<f64>,
    /// The precision of distances
    #[arg(long, default_value = "f64", help_heading = "Running")]
    #[arg(value_parser = one_of::<Precision>(&["f32", "f64"]))]
    precision: Precision,

    /// The number of k-means runs that vote [default: 10]
    #[arg(long, value_name = "N", help_heading = "Three-way")]
    runs: Option<usize>,
    /// The share of columns in each run [default: 0.8]
    #[arg(long, value_name = "F", help_heading = "Three-way")]
    attributes: Option<f64>,
    /// The share of votes that makes a row core [default: 0.8]
    #[arg(long, value_name = "F", help_heading = "Three-way")]
    core: Option<f64>,

    /// The fuzzifier, above 1; auto takes the largest at which the centres stay apart [default: auto]
    #[arg(long, value_name = "M|auto", help_heading = "Fuzzy methods", value_parser = fuzziness)]
    fuzziness: Option<Fuzziness>,
    /// fcm on incomplete rows: whole data, partial distances, optimal completion or nearest
    /// prototype [default: pds]
    #[arg(long, value_name = "STRATEGY", help_heading = "Fuzzy methods")]
    #[arg(value_parser = one_of::<Strategy>(&["wds", "pds", "ocs", "nps"]))]
    missing_strategy: Option<Strategy>,
    /// di-wifcm: the neighbours that fill a gap [default: 6]
    #[arg(long, value_name = "N", help_heading = "Fuzzy methods")]
    neighbors: Option<usize>,

    /// Write every row with its cluster to this file, or to standard output with -
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub(crate) output: Option<PathBuf>,
    /// Add each row's membership of every cluster to the output
    #[arg(long, help_heading = "Output", requires = "output")]
    memberships: bool,
    /// fast takes the silhouette from a sample of 20,000 rows
    #[arg(long, default_value = "fast", help_heading = "Output", value_parser = one_of::<Scoring>(SCORINGS))]
    scores: Scoring,
}

impl Fit {
    pub(crate) fn options(&self, init: Option<Table>) -> FitOptions {
        FitOptions {
            k: self.k,
            method: self.method,
            preset: self.preset,
            roles: self.data.roles(),
            scale: self.scale,
            seed: self.seed,
            n_init: self.n_init,
            init,
            max_iter: self.max_iter,
            tol: self.tol,
            runs: self.runs,
            attributes: self.attributes,
            core: self.core,
            gamma: self.gamma,
            distance: self.distance,
            fuzziness: self.fuzziness,
            missing_strategy: self.missing_strategy,
            neighbors: self.neighbors,
            precision: self.precision,
            scores: self.scores,
            memberships: self.memberships,
        }
    }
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
}

impl Score {
    pub(crate) fn options(&self) -> ScoreOptions {
        let roles = RoleOptions { labels: Some(self.labels.clone()), ..self.data.roles() };
        ScoreOptions {
            roles,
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
