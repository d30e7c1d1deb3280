//! The named result of a fit. Its fields are those of the JSON output.

use cluster_core::Scaling;
use cluster_table::RoleKind;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::{Choice, Distance, Method, Preset, Profile};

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
    /// What each cluster is like.
    pub profiles: Vec<Profile>,
    /// The evidence for k, if it was chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<Choice>,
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
    /// What messages call the table.
    #[serde(skip)]
    pub file: String,
    /// The features, from the one that sets the clusters apart most.
    #[serde(skip)]
    pub telling_columns: Vec<String>,
}

impl Summary {
    /// Makes the typical rows count within a table of which the fit saw these `rows`.
    pub(crate) fn renumber_rows(&mut self, rows: &[usize]) {
        let typical = self.profiles.iter_mut().flat_map(|profile| &mut profile.typical_rows);
        typical.for_each(|number| *number = rows[*number - 1] + 1);
    }
}

impl AsMut<Vec<Notice>> for Summary {
    fn as_mut(&mut self) -> &mut Vec<Notice> {
        &mut self.warnings
    }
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
    /// The share of a feature's variance that lies between the clusters, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explained: Option<f64>,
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

    /// The same warning, saying which of several methods or cohorts it is about.
    pub(crate) fn about(&self, subject: impl std::fmt::Display) -> Self {
        Self::new(self.code, format!("{subject}: {}", self.message))
    }
}

/// Scores by name. One that is undefined or infinite is `None`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scores(pub(crate) Vec<(&'static str, Option<f64>)>);

impl Scores {
    /// Each score's name and value, in the order that they are shown.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Option<f64>)> {
        self.0.iter().copied()
    }

    /// A few words on how to read a score; none for one whose name says it.
    pub fn meaning(name: &str) -> &'static str {
        match name {
            "silhouette" => "-1 to 1, higher is better",
            "davies_bouldin" | "xie_beni" => "lower is better",
            "partition_coefficient" => "1 is crisp, 1/k is evenly shared",
            "calinski_harabasz" => "higher is better",
            "accuracy" => "against the truth, on all rows",
            "ari" => "0 is chance, 1 is the truth",
            "fuzzy_silhouette" => "the silhouette, with sure rows counting more",
            "partition_entropy" => "0 is crisp",
            "misclassified" => "rows that the best matching gets wrong",
            "rand" => "pairs of rows on which clusters and truth agree",
            "homogeneity" => "1 if each cluster holds one class",
            "completeness" => "1 if each class lies in one cluster",
            "v_measure" | "nmi" => "0 to 1, higher is better",
            "core_share" => "rows that are clearly in one cluster",
            "core_accuracy" => "on those rows alone",
            "kmeans_accuracy_at_core_share" => "k-means on as many of its surest rows",
            _ => "",
        }
    }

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
