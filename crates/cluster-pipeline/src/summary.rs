//! The named result of a fit. Its fields are those of the JSON output.

use cluster_core::Scaling;
use cluster_table::RoleKind;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::{Distance, Method, Preset};

/// The clusters of a table, in the user's names and units.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    /// The method.
    pub method: Method,
    /// Why that method.
    pub why: &'static str,
    /// Whose settings it started from.
    pub preset: Preset,
    /// How numeric columns were scaled.
    pub scale: Scaling,
    /// The distance between numeric rows.
    pub distance: Distance,
    /// The number of clusters.
    pub k: usize,
    /// The table's rows.
    pub rows: usize,
    /// The seed.
    pub seed: u64,
    /// Every column and its role.
    pub columns: Vec<ColumnSummary>,
    /// The rows in each cluster.
    pub sizes: Vec<usize>,
    /// The rows in each cluster's core.
    pub core_sizes: Vec<usize>,
    /// Each cluster's centre, by column name.
    pub centers: Vec<Map<String, Value>>,
    /// The method's objective, in scaled units.
    pub objective: f64,
    /// The iterations of the run that gave the result.
    pub iterations: usize,
    /// Whether it stopped before its limit.
    pub converged: bool,
    /// The objective at the start of each of those iterations.
    pub history: Vec<f64>,
    /// The fuzzifier of a fuzzy method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuzziness: Option<f64>,
    /// The weight of categorical against numeric columns, for a mixed method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gamma: Option<f64>,
    /// The scores.
    pub scores: Scores,
    /// What the user should know.
    pub warnings: Vec<Notice>,
    /// Where the time went.
    pub seconds: Seconds,
    #[serde(skip)]
    pub(crate) file: String,
    /// The features, from the one that sets the clusters apart most.
    #[serde(skip)]
    pub(crate) telling_columns: Vec<String>,
}

/// One column of the table.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ColumnSummary {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub role: RoleKind,
    /// Why it has that role.
    pub reason: String,
    /// Its missing cells.
    pub missing: usize,
    /// How much a feature counts in distances.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// Something that the user may want to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

/// A warning.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Notice {
    /// A stable name for scripts to match on.
    pub code: &'static str,
    /// What happened, and the cure.
    pub message: String,
}

impl Notice {
    pub(crate) fn new(code: &'static str, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }
}

/// Scores by name. One that is undefined or infinite is `None`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scores(pub(crate) Vec<(&'static str, Option<f64>)>);

impl Scores {
    /// A score, if it was computed and has a value.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(own, _)| *own == name)?.1
    }
}

impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|&(name, score)| match name {
            "misclassified" => (name, Value::from(score.map(|rows| rows as u64))),
            _ => (name, Value::from(score)),
        }))
    }
}

/// The time that each stage took.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Seconds {
    /// Reading the table. A fit leaves this 0 for whoever read it to fill in.
    pub read: f64,
    /// Scaling and fitting.
    pub fit: f64,
    /// Scoring.
    pub score: f64,
}
