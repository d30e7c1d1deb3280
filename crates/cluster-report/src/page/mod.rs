//! The report: one HTML file that needs no network and no script.

mod charts;
mod grids;

use cluster_pipeline::{
    Assignments, Choice, Clustering, Cohorts, ColumnSummary, Error, Notice, Result, Summary,
    table::{RoleKind, Table},
    text::{count, percent},
};
use grids::Grid;
use serde::Serialize;

use crate::{figure::color, fill_template};

/// The maps and the silhouette plot are of a sample of so many rows.
const DRAWN_ROWS: usize = 2000;
/// The most clusters that get a profile, over all cohorts.
const PROFILES: usize = 200;

/// All that the template shows. A part that does not apply is empty.
#[derive(Default, Serialize)]
struct Page<'a> {
    title: String,
    lead: String,
    overview: Grid,
    /// By code, since a wide table can have dozens of one kind.
    warnings: Vec<Vec<Notice>>,
    groups: Vec<Group<'a>>,
    unprofiled: usize,
    /// How many of the rows are drawn, if not all.
    sampling: String,
    maps: Vec<String>,
    silhouettes: Vec<String>,
    weights: Vec<String>,
    has_equal_weights: bool,
    shares: Vec<String>,
    choice: Option<Chosen<'a>>,
    doubtful: Grid,
    scores: Grid,
    columns: Grid,
    command: &'a str,
    version: &'static str,
}

/// The profiles of the table, or of one cohort.
#[derive(Serialize)]
struct Group<'a> {
    name: String,
    cards: Vec<Card<'a>>,
}

#[derive(Serialize)]
struct Card<'a> {
    name: String,
    color: &'static str,
    facts: String,
    description: &'a str,
    traits: Vec<Bar<'a>>,
    typical: Grid,
}

#[derive(Serialize)]
struct Bar<'a> {
    text: &'a str,
    effect: String,
    is_above: bool,
    /// In percent of the track, half of which stands for 3 standard deviations.
    width: f64,
}

#[derive(Serialize)]
struct Chosen<'a> {
    choice: &'a Choice,
    charts: Vec<String>,
    grid: Grid,
}

/// The report on a clustering of `table`. `command` is shown as what made it, unless it is empty.
///
/// The page holds the feature cells of a few typical and a few doubtful rows, and no other cell.
///
/// ```
/// use cluster_pipeline::{FitOptions, fit, table::{ReadOptions, Table}};
///
/// let file = "mass,length\n1.0,10\n1.2,11\n1.1,?\n5.0,30\n5.2,31\n";
/// let table = Table::from_bytes("fish.csv", file.into(), &ReadOptions::default())?;
/// let page = cluster_report::report(&table, &fit(&table, &FitOptions::default())?, "")?;
/// assert!(page.contains("2 clusters in fish.csv"));
/// # Ok::<(), cluster_pipeline::Error>(())
/// ```
pub fn report(table: &Table, clustering: &Clustering, command: &str) -> Result<String> {
    let Clustering { summary, rows, .. } = clustering;
    let portrait = clustering.portrait(table, DRAWN_ROWS)?;
    let labelled: usize = summary.sizes.iter().sum();
    let core = percent(summary.core_sizes.iter().sum::<usize>() as f64 / labelled as f64);
    let drawing = |error| Error::Data {
        file: summary.file.clone(),
        problem: format!("cannot draw the report: {error}"),
    };
    let sampling = format!("a random sample of {} of the {labelled} rows", portrait.rows.len());
    let weights: Vec<f64> = summary.columns.iter().filter_map(|column| column.weight).collect();
    render(Page {
        title: format!("{} in {}", count(summary.k, "cluster"), file_name(&summary.file)),
        lead: format!(
            "{} were clustered on {} with the method {}, {}. {core} of them lie clearly in one cluster, \
             its core. Any other row lies in a boundary, and could belong elsewhere.",
            count(summary.rows, "row"),
            features(&summary.columns),
            summary.method,
            summary.why,
        ),
        overview: grids::clusters(summary),
        warnings: by_code(summary.warnings.clone()),
        groups: vec![group(table, rows, String::new(), summary, PROFILES)],
        unprofiled: summary.k.saturating_sub(PROFILES),
        sampling: if portrait.rows.len() < labelled { sampling } else { String::new() },
        maps: charts::maps(clustering, &portrait).map_err(drawing)?.into(),
        silhouettes: Vec::from_iter(charts::silhouettes(clustering, &portrait)),
        weights: charts::columns(summary),
        has_equal_weights: weights.iter().all(|&weight| weight == weights[0]),
        choice: summary.choice.as_ref().map(chosen),
        doubtful: grids::doubtful(table, rows, summary, None),
        scores: grids::scores(summary),
        columns: grids::columns(&summary.columns),
        command,
        ..Page::default()
    })
}

/// The report on a clustering of each cohort of `table`. It compares them, and so has no maps.
pub fn cohort_report(
    table: &Table,
    clustering: &Clustering<Cohorts>,
    command: &str,
) -> Result<String> {
    let Clustering { summary, rows, .. } = clustering;
    let (cohorts, each) = (&summary.cohorts, summary.k.min(PROFILES));
    let shown = cohorts.iter().take(PROFILES / each);
    let groups: Vec<Group> = shown
        .map(|own| group(table, rows, format!("{} {}", summary.by, own.cohort), &own.summary, each))
        .collect();
    let weights = charts::cohort_weights(summary);
    render(Page {
        title: format!(
            "{} in each {} of {}",
            count(summary.k, "cluster"),
            summary.by,
            file_name(&summary.file)
        ),
        lead: format!(
            "{} in {} were clustered on {} with the method {}. Each cohort was fitted by itself, on its own scales.",
            count(summary.rows, "row"),
            count(cohorts.len(), "cohort"),
            features(&summary.columns),
            summary.method,
        ),
        overview: grids::cohorts(summary),
        warnings: by_code(summary.all_warnings()),
        unprofiled: cohorts.len() * summary.k - groups.len() * each,
        groups,
        has_equal_weights: weights.is_none(),
        weights: Vec::from_iter(weights),
        shares: vec![charts::cohort_shares(summary)],
        choice: summary.choice.as_ref().map(chosen),
        doubtful: grids::doubtful(table, rows, &cohorts[0].summary, Some(&summary.by)),
        columns: grids::columns(&summary.columns),
        command,
        ..Page::default()
    })
}

fn render(page: Page) -> Result<String> {
    let page = Page { version: env!("CARGO_PKG_VERSION"), ..page };
    Ok(fill_template(include_str!("page.html"), page)
        .expect("the template names only the page's fields"))
}

/// The folders that a file was in are no part of a title.
fn file_name(source: &str) -> String {
    let names = source.split(" and ").map(|path| {
        std::path::Path::new(path).file_name().map_or(path.into(), |name| name.to_string_lossy())
    });
    Vec::from_iter(names).join(" and ")
}

fn by_code(notices: Vec<Notice>) -> Vec<Vec<Notice>> {
    let mut kinds: Vec<Vec<Notice>> = Vec::new();
    // These quote skipped lines and the cells of any column, which a page that is handed on must not.
    let (quoting, mut notices): (Vec<_>, Vec<_>) =
        notices.into_iter().partition(|notice| ["reading", "column"].contains(&notice.code));
    if !quoting.is_empty() {
        let message = format!(
            "reading the table gave {}; `cluster inspect` shows the details, which may quote its cells",
            count(quoting.len(), "warning")
        );
        notices.push(Notice { code: "reading", message });
    }
    for notice in notices {
        match kinds.iter_mut().find(|kind| kind[0].code == notice.code) {
            Some(kind) => kind.push(notice),
            None => kinds.push(vec![notice]),
        }
    }
    kinds
}

fn features(columns: &[ColumnSummary]) -> String {
    let of_kind = |role: RoleKind| {
        let number = columns.iter().filter(|column| column.role == role).count();
        (number > 0).then(|| count(number, &format!("{role} column")))
    };
    Vec::from_iter([RoleKind::Numeric, RoleKind::Categorical].into_iter().filter_map(of_kind))
        .join(" and ")
}

/// What a cluster is called wherever it appears.
fn cluster_name(summary: &Summary, cluster: usize) -> String {
    match &summary.profiles[cluster].grade {
        Some(grade) => format!("cluster {cluster}, grade {grade}"),
        None => format!("cluster {cluster}"),
    }
}

fn group<'a>(
    table: &Table,
    rows: &Assignments,
    name: String,
    summary: &'a Summary,
    most: usize,
) -> Group<'a> {
    let labelled: usize = summary.sizes.iter().sum();
    let mut profiles = Vec::from_iter(&summary.profiles);
    profiles.sort_by_key(|profile| profile.grade_order());
    let cards = profiles.into_iter().take(most).enumerate().map(|(place, profile)| {
        let (cluster, size) = (profile.cluster, summary.sizes[profile.cluster]);
        let traits = profile.traits.iter().map(|own| Bar {
            text: &own.text,
            effect: format!("{:+.1}", own.effect),
            is_above: own.effect > 0.0,
            width: (own.effect.abs().min(3.0) / 3.0 * 50.0).round(),
        });
        let stability = profile
            .stability
            .map_or(String::new(), |own| format!(", stability {}", grids::stability(own)));
        Card {
            name: cluster_name(summary, cluster),
            // The colour of the maps, or in a cohort that of the chart of shares.
            color: color(if name.is_empty() { cluster } else { place }),
            facts: format!(
                "{} ({}){stability}",
                count(size, "row"),
                percent(size as f64 / labelled as f64)
            ),
            description: &profile.description,
            traits: traits.collect(),
            typical: grids::typical(table, rows, summary, profile),
        }
    });
    Group { cards: cards.collect(), name }
}

fn chosen(choice: &Choice) -> Chosen<'_> {
    Chosen { choice, charts: vec![charts::choice(choice)], grid: grids::choice(choice) }
}
