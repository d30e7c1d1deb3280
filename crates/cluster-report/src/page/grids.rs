//! The report's tables, as text.

use cluster_pipeline::{
    Assignments, Candidate, Choice, Cohort, Cohorts, ColumnSummary, Flag, Profile, Scores, Summary,
    Verdict,
    table::Table,
    text::{percent, score},
};
use serde::Serialize;

const DOUBTFUL_ROWS: usize = 15;
/// The most of a row's features that are shown, and the most characters of one.
const CELLS: usize = 6;
const CHARACTERS: usize = 60;
const COLUMNS: usize = 1000;

#[derive(Default, Serialize)]
pub(super) struct Grid {
    head: Vec<String>,
    rows: Vec<Vec<String>>,
    /// The rows that there was no room for.
    more: usize,
}

impl Grid {
    fn new<'a>(
        head: impl IntoIterator<Item = &'a str>,
        rows: impl ExactSizeIterator<Item = Vec<String>>,
    ) -> Self {
        let more = rows.len().saturating_sub(COLUMNS);
        Self {
            head: head.into_iter().map(short).collect(),
            rows: rows.take(COLUMNS).collect(),
            more,
        }
    }
}

fn short(text: &str) -> String {
    match text.char_indices().nth(CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

pub(super) fn stability(value: f64) -> String {
    let word = match value {
        0.85.. => "firm",
        0.6.. => "fair",
        _ => "weak",
    };
    format!("{value:.2} ({word})")
}

pub(super) fn clusters(summary: &Summary) -> Grid {
    let labelled: usize = summary.sizes.iter().sum();
    let row = |own: &Profile| {
        let size = summary.sizes[own.cluster];
        vec![
            own.grade
                .as_ref()
                .map_or(own.cluster.to_string(), |grade| format!("{}, grade {grade}", own.cluster)),
            format!("{size} ({})", percent(size as f64 / labelled as f64)),
            percent(summary.core_sizes[own.cluster] as f64 / size.max(1) as f64),
            own.stability.map_or("not measured".into(), stability),
            own.description.clone(),
        ]
    };
    Grid::new(
        ["cluster", "rows", "in its core", "stability", "what sets it apart"],
        summary.profiles.iter().map(row),
    )
}

pub(super) fn cohorts(summary: &Cohorts) -> Grid {
    let row = |own: &Cohort| {
        let facts = [
            short(&own.cohort),
            own.summary.rows.to_string(),
            score(own.summary.scores.get("silhouette")),
        ];
        facts.into_iter().chain(own.shares.iter().copied().map(percent)).collect()
    };
    let shares = summary.share_names();
    let head =
        [&summary.by, "rows", "silhouette"].into_iter().chain(shares.iter().map(String::as_str));
    Grid::new(head, summary.cohorts.iter().map(row))
}

/// A row's number and its cells in `names`.
fn cells(table: &Table, row: usize, names: &[&str]) -> impl Iterator<Item = String> {
    names.iter().filter_map(move |name| Some(short(&table.cell(row, table.column_named(name)?))))
}

pub(super) fn typical(
    table: &Table,
    rows: &Assignments,
    summary: &Summary,
    profile: &Profile,
) -> Grid {
    let traits = profile.traits.iter().map(|own| own.column.as_str());
    let others = summary.telling_columns.iter().map(String::as_str);
    let others = others.filter(|name| profile.traits.iter().all(|own| own.column != *name));
    let names: Vec<&str> = traits.chain(others).take(CELLS).collect();
    // A line for each column, since a card is too narrow for them side by side.
    let numbers = &profile.typical_rows;
    let line = |name: &&str| {
        let cells = numbers
            .iter()
            .flat_map(|&number| cells(table, rows.numbered(number), std::slice::from_ref(name)));
        [short(name)].into_iter().chain(cells).collect()
    };
    let head = Vec::from_iter(numbers.iter().map(|number| format!("row {number}")));
    let lines = names[..if numbers.is_empty() { 0 } else { names.len() }].iter().map(line);
    Grid::new(["most typical"].into_iter().chain(head.iter().map(String::as_str)), lines)
}

/// The rows with the lowest confidence, those in a boundary first.
pub(super) fn doubtful(
    table: &Table,
    rows: &Assignments,
    summary: &Summary,
    by: Option<&str>,
) -> Grid {
    let rank = |verdict: Verdict| (verdict.is_core(), verdict.confidence());
    let mut least: Vec<(usize, Verdict)> = Vec::new();
    for (row, verdict) in (0..rows.rows()).filter_map(|row| Some((row, rows.get(row)?))) {
        if least.get(DOUBTFUL_ROWS - 1).is_none_or(|&(_, last)| rank(verdict) < rank(last)) {
            least.insert(
                least.partition_point(|&(_, other)| rank(other) <= rank(verdict)),
                (row, verdict),
            );
            least.truncate(DOUBTFUL_ROWS);
        }
    }
    let names: Vec<&str> = by
        .into_iter()
        .chain(summary.telling_columns.iter().map(String::as_str))
        .take(CELLS)
        .collect();
    let row = |&(row, verdict): &(usize, Verdict)| {
        let facts = [
            rows.number(row).to_string(),
            verdict.cluster().to_string(),
            format!("{:.2}", verdict.confidence()),
            short(&Vec::from_iter(verdict.also().iter().map(usize::to_string)).join(", ")),
            Vec::from_iter(rows.flags(row).map(Flag::name)).join(", "),
        ];
        facts.into_iter().chain(cells(table, row, &names)).collect()
    };
    let head = ["row", "cluster", "confidence", "also near", "flags"];
    Grid::new(head.into_iter().chain(names.iter().copied()), least.iter().map(row))
}

pub(super) fn choice(choice: &Choice) -> Grid {
    let row = |own: &Candidate| {
        let verdict = [(Some(choice.chosen), " (chosen)"), (choice.runner_up, " (runner-up)")];
        let verdict =
            verdict.into_iter().find(|&(k, _)| k == Some(own.k)).map_or("", |(_, word)| word);
        let scores = [own.silhouette, own.calinski_harabasz, own.davies_bouldin, own.stability];
        [format!("{}{verdict}", own.k)].into_iter().chain(scores.map(score)).collect()
    };
    Grid::new(
        ["k", "silhouette", "Calinski-Harabasz", "Davies-Bouldin", "stability"],
        choice.candidates.iter().map(row),
    )
}

pub(super) fn scores(summary: &Summary) -> Grid {
    let row = |(name, value): (&str, Option<f64>)| {
        let value = value
            .filter(|_| name == "misclassified")
            .map_or_else(|| score(value), |rows| rows.to_string());
        vec![name.replace('_', " "), value, Scores::meaning(name).into()]
    };
    Grid::new(
        ["score", "value", "how to read it"],
        Vec::from_iter(summary.scores.iter()).into_iter().map(row),
    )
}

pub(super) fn columns(columns: &[ColumnSummary]) -> Grid {
    let row = |own: &ColumnSummary| {
        vec![short(&own.name), own.role.to_string(), own.missing.to_string(), own.reason.clone()]
    };
    Grid::new(["column", "role", "missing", "why"], columns.iter().map(row))
}
