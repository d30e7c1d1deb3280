//! One fit for each cohort, with the same columns and the same k, to see what moves between them.

use std::time::Instant;

use cluster_table::{Levels, Role, RoleKind, Table};
use serde::Serialize;

use crate::{
    Assignments, Choice, Clustering, ColumnSummary, Error, FitOptions, Method, Model, Notice,
    Result, Summary,
    choose::{self, Decision},
    features::Features,
    fit::{Learning, describe},
    grades::{letters, ranking},
    setup::Setup,
    text::count,
};

const MOST_COHORTS: usize = 1000;

/// The clusters of each cohort of a table.
#[derive(Debug, Clone, Serialize)]
pub struct Cohorts {
    /// The column that names the cohorts.
    pub by: String,
    /// The method.
    pub method: Method,
    /// The number of clusters in each cohort.
    pub k: usize,
    /// The table's rows.
    pub rows: usize,
    /// Every column and its role.
    pub columns: Vec<ColumnSummary>,
    /// The evidence for k, from the whole table, if it was chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<Choice>,
    /// The cohorts that were fitted: by value if they are numbers, and otherwise as they first appear.
    pub cohorts: Vec<Cohort>,
    /// What the user should know about the table as a whole.
    pub warnings: Vec<Notice>,
    /// What messages call the table.
    #[serde(skip)]
    pub file: String,
}

/// One cohort's fit.
#[derive(Debug, Clone, Serialize)]
pub struct Cohort {
    /// Its value in the column of cohorts.
    pub cohort: String,
    /// The share of its rows, by their weight, in each cluster, or if those were ranked in each grade from A down.
    pub shares: Vec<f64>,
    /// Its clusters. Typical rows count within the whole table.
    #[serde(flatten)]
    pub summary: Summary,
}

impl Cohorts {
    /// The warnings about the whole table, and then each cohort's under its name.
    pub fn all_warnings(&self) -> Vec<Notice> {
        let own = self.cohorts.iter().flat_map(|own| {
            own.summary
                .warnings
                .iter()
                .map(|notice| notice.about(format_args!("{} {}", self.by, own.cohort)))
        });
        self.warnings.iter().cloned().chain(own).collect()
    }

    /// Whether the clusters were ranked as grades.
    pub fn has_grades(&self) -> bool {
        self.cohorts[0].summary.profiles[0].grade.is_some()
    }

    /// What each of a cohort's `shares` is of: `grade A` and so on, or else `cluster 0`.
    pub fn share_names(&self) -> Vec<String> {
        let name = |place| {
            if self.has_grades() {
                format!("grade {}", letters(place))
            } else {
                format!("cluster {place}")
            }
        };
        (0..self.k).map(name).collect()
    }

    /// Each feature's name, with its weight in each cohort that has it.
    pub fn weights(&self) -> Vec<(&str, Vec<Option<f64>>)> {
        let features =
            self.columns.iter().enumerate().filter(|(_, column)| column.weight.is_some());
        let each = |at: usize| {
            self.cohorts.iter().map(|cohort| cohort.summary.columns[at].weight).collect()
        };
        features.map(|(at, column)| (column.name.as_str(), each(at))).collect()
    }
}

impl AsMut<Vec<Notice>> for Cohorts {
    fn as_mut(&mut self) -> &mut Vec<Notice> {
        &mut self.warnings
    }
}

/// The rows that have each level.
pub(crate) fn members(levels: &Levels) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); levels.names.len()];
    for (row, &code) in levels.codes.iter().enumerate() {
        members.get_mut(code as usize).into_iter().for_each(|members| members.push(row));
    }
    members
}

/// Clusters each cohort of a table by itself, on its own scales. The roles of the columns, the method
/// and k are settled once, on the whole table.
///
/// A row whose cohort is missing, or has too few distinct rows for k, gets no cluster and a flag.
pub fn fit_by(table: &Table, by: &str, options: &FitOptions) -> Result<Clustering<Cohorts>> {
    let column = table.find(by)?;
    let (by, levels) = (table.names()[column].clone(), table.levels(column));
    if levels.names.len() > MOST_COHORTS {
        let problem = format!("column {by:?} has {} values", levels.names.len());
        return Err(Error::data(
            table,
            format!("{problem}, over the limit of {MOST_COHORTS} cohorts; check --by"),
        ));
    }
    ranking(table, &options.rank)?;
    let whole = Features::new(table, &options.roles, &options.shaping)?;
    let (mut roles, shapes) = (whole.roles, whole.shapes);
    if let kind @ (RoleKind::Truth | RoleKind::Weight) = roles[column].kind {
        return Err(Error::Usage(format!(
            "--by and --{kind} both name the column {by:?}; drop one of the two"
        )));
    }
    roles[column] = Role { kind: RoleKind::Ignored, reason: "named by --by".into(), hint: None };
    let whole = Setup::new(Features::with_roles(table, roles, shapes)?, options)?;
    let Decision { k, choice, notices, .. } = choose::decide(&whole)?;
    let mut warnings = [whole.features.notices(), notices].concat();
    if table.missing(column) > 0 {
        let rows = count(table.missing(column), "row");
        warnings.push(Notice::new(
            "no-cohort",
            format!("{rows} had no value in column {by:?}, and got no cluster"),
        ));
    }

    let mut groups: Vec<(String, Vec<usize>)> =
        levels.names.iter().cloned().zip(members(&levels)).collect();
    if let Ok(values) = table.numbers(column) {
        groups.sort_by(|a, b| values[a.1[0]].total_cmp(&values[b.1[0]]));
    }
    let stage = options.watcher.stage("fitting cohorts", Some(groups.len()))?;
    let options =
        FitOptions { watcher: stage.inner(), method: Some(whole.method), ..options.clone() };
    let (mut cohorts, mut parts, mut fits) = (Vec::new(), Vec::new(), Vec::new());
    let mut first_failure = None;
    for (name, members) in groups {
        let (began, own) = (Instant::now(), table.select_rows(&members));
        let fitted = Features::with_roles(
            &own,
            roles_in(&own, &whole.features.roles),
            whole.features.shapes.clone(),
        )
        .and_then(|features| Setup::new(features, &options))
        .and_then(|setup| {
            let described =
                describe(&setup, Decision { k, ..Decision::default() }, began, Learning::ToDo)?;
            Ok((setup.features.cluster_weights(&described.1.partition), described))
        });
        match fitted {
            Ok((weights, (mut summary, part, fit))) => {
                summary.why = whole.why;
                summary.warnings.retain(|notice| !["reading", "column"].contains(&notice.code));
                summary.renumber_rows(&members);
                fits.push(crate::model::Fit { cohort: Some(name.clone()), ..fit });
                cohorts.push(Cohort { cohort: name, shares: shares(&summary, &weights), summary });
                parts.push((part, members));
            }
            Err(Error::Data { problem, .. }) => {
                let problem = format!(
                    "cohort {name:?} ({}) was not fitted: {problem}",
                    count(members.len(), "row")
                );
                warnings.push(Notice::new("no-cohort", &problem));
                first_failure.get_or_insert(problem);
            }
            Err(other) => return Err(other),
        }
        stage.advance(1)?;
    }
    if fits.is_empty() {
        return Err(Error::data(
            table,
            first_failure.unwrap_or(format!("column {by:?} has no values; check --by")),
        ));
    }

    let model = Model::new(table, Some(by.clone()), fits, &options);
    let mut rows = Assignments::new(&model, table.rows(), options.memberships);
    parts.into_iter().for_each(|(part, members)| rows.add(part, Some(&members)));
    let (method, columns, file) =
        (whole.method, whole.features.summaries(), table.source_name().into());
    let summary =
        Cohorts { by, method, k, rows: table.rows(), columns, choice, cohorts, warnings, file };
    Ok(Clustering { summary, rows, model })
}

/// The whole table's roles, less any feature that was never recorded for this cohort.
fn roles_in(cohort: &Table, roles: &[Role]) -> Vec<Role> {
    let own = |(column, role): (usize, &Role)| match role.kind {
        RoleKind::Numeric | RoleKind::Categorical if cohort.missing(column) == cohort.rows() => {
            Role { kind: RoleKind::Ignored, reason: "no values in this cohort".into(), hint: None }
        }
        _ => role.clone(),
    };
    roles.iter().enumerate().map(own).collect()
}

fn shares(summary: &Summary, weights: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..summary.k).collect();
    order.sort_by_key(|&cluster| summary.profiles[cluster].grade_order());
    let total: f64 = weights.iter().sum();
    order.into_iter().map(|cluster| weights[cluster] / total).collect()
}
