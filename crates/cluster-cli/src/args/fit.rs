//! The flags of `fit` and `compare`.

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use cluster_pipeline::{
    Clusters, Distance, FitOptions, Fuzziness, Method, Precision, Preset, Scaling, Scoring,
    Strategy,
};

use super::{Data, PRESETS, SCALINGS, SCORINGS, Shape, one_of};

const METHODS: &[&str] =
    &["auto", "kmeans", "three-way", "fcm", "ifcm", "di-wifcm", "kprototypes", "fkp", "wfkp"];

fn fuzziness(text: &str) -> Result<Fuzziness, &'static str> {
    match text {
        "auto" => Ok(Fuzziness::Auto),
        _ => text.parse().map(Fuzziness::Fixed).map_err(|_| "use auto, or a number above 1"),
    }
}

/// What holds for any method.
#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Common {
    /// The number of clusters, a range to choose from, or auto
    #[arg(short, value_name = "N|A..B|auto", default_value = "auto")]
    k: Clusters,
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
    #[command(flatten)]
    shape: Shape,
    /// The precision of distances
    #[arg(long, default_value = "f64", help_heading = "Running")]
    #[arg(value_parser = one_of::<Precision>(&["f32", "f64"]))]
    precision: Precision,
    /// fast takes the silhouette from a sample of 20,000 rows; none also skips stability
    #[arg(long, default_value = "fast", help_heading = "Output", value_parser = one_of::<Scoring>(SCORINGS))]
    scores: Scoring,
}

impl Common {
    pub(crate) fn options(&self) -> FitOptions {
        let Self { k, scale, distance, gamma, seed, precision, scores, .. } = *self;
        let (roles, shaping) = (self.data.roles(), self.shape.shaping());
        FitOptions {
            k,
            roles,
            shaping,
            scale,
            distance,
            gamma,
            seed,
            precision,
            scores,
            ..FitOptions::default()
        }
    }
}

#[derive(Args)]
pub(crate) struct Fit {
    /// The method; auto picks by the columns
    #[arg(long, default_value = "auto")]
    #[arg(value_parser = PossibleValuesParser::new(METHODS).map(|name| serde_json::from_value::<Method>(name.into()).ok()))]
    method: std::option::Option<Method>,
    /// paper uses the paper's own settings, scaling included
    #[arg(long, default_value = "default", value_parser = one_of::<Preset>(PRESETS))]
    preset: Preset,
    #[command(flatten)]
    pub(crate) common: Common,

    /// Fit each value of this column by itself, and show them side by side
    #[arg(long, value_name = "COL", help_heading = "Cohorts and grades")]
    pub(crate) by: Option<String>,
    /// Grade the clusters A, B, C... by these columns; -COL where low is good
    #[arg(
        long,
        value_name = "COLS",
        help_heading = "Cohorts and grades",
        allow_hyphen_values = true
    )]
    rank: Vec<String>,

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
    /// di-wifcm: save up to 20,000 training rows in the model, to fill the gaps of new rows from
    #[arg(long, help_heading = "Fuzzy methods", requires = "model")]
    keep_neighbors: bool,

    /// Write every row with its cluster to this file, or to standard output with -
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub(crate) output: Option<PathBuf>,
    /// Add each row's membership of every cluster to the output
    #[arg(long, help_heading = "Output", requires = "output")]
    memberships: bool,
    /// Save the model as JSON, for `cluster predict`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(crate) model: Option<PathBuf>,
    /// Write a report to hand on: one HTML file that works offline
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    pub(crate) report: Option<PathBuf>,
}

impl Fit {
    pub(crate) fn options(&self) -> FitOptions {
        FitOptions {
            method: self.method,
            preset: self.preset,
            rank: self.rank.clone(),
            n_init: self.n_init,
            max_iter: self.max_iter,
            tol: self.tol,
            runs: self.runs,
            attributes: self.attributes,
            core: self.core,
            fuzziness: self.fuzziness,
            missing_strategy: self.missing_strategy,
            neighbors: self.neighbors,
            keep_neighbors: self.keep_neighbors,
            memberships: self.memberships,
            ..self.common.options()
        }
    }
}
