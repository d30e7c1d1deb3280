//! The columns that a fit adds to its output, and how to know them when that file is read again.

use cluster_table::{RoleOptions, Table, is_added_name};

/// A column of results.
#[derive(Clone, Copy)]
pub(crate) enum Added {
    Cluster,
    Confidence,
    Region,
    Also,
    Flags,
    Grade,
    Membership(usize),
}

const MEMBERSHIP: &str = "membership_";

impl Added {
    /// Those that every output has, in order.
    pub(crate) const ALWAYS: [Self; 5] =
        [Self::Cluster, Self::Confidence, Self::Region, Self::Also, Self::Flags];

    pub(crate) fn name(self) -> String {
        match self {
            Self::Cluster => "cluster".into(),
            Self::Confidence => "confidence".into(),
            Self::Region => "region".into(),
            Self::Also => "also".into(),
            Self::Flags => "flags".into(),
            Self::Grade => "grade".into(),
            Self::Membership(cluster) => format!("{MEMBERSHIP}{cluster}"),
        }
    }
}

/// `options`, with the columns of an earlier fit left out.
pub(crate) fn role_options(table: &Table, options: &RoleOptions) -> RoleOptions {
    // `score` expects an earlier result. Elsewhere, a lone `cluster` may be the user's own column.
    let earlier = earlier_results(table, if options.labels.is_some() { 1 } else { 2 });
    RoleOptions { leave_out: [options.leave_out.clone(), earlier].concat(), ..options.clone() }
}

/// The columns of an earlier fit: a `cluster` column and the added ones right after it, if there are
/// at least `fewest` of them. As features they would hand the old answer to a new fit or score.
fn earlier_results(table: &Table, fewest: usize) -> Vec<(usize, String)> {
    let names = table.names();
    let follows_cluster = |&column: &usize| match &names[column] {
        // Many tables have a `region` of their own.
        name if is_added_name(name, "region") => {
            table.levels(column).names.iter().all(|level| level == "core" || level == "boundary")
        }
        // A `grade` of the user's own may follow a `cluster`, but hardly the `flags`.
        name if is_added_name(name, "grade") => is_added_name(&names[column - 1], "flags"),
        name => {
            let membership = name.strip_prefix(MEMBERSHIP);
            Added::ALWAYS[1..].iter().any(|added| is_added_name(name, &added.name()))
                || membership.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        }
    };
    let starts = (0..names.len()).filter(|&column| is_added_name(&names[column], "cluster"));
    let runs = starts.map(|start| {
        start..start + 1 + (start + 1..names.len()).take_while(follows_cluster).count()
    });
    let columns = runs.filter(|run| run.len() >= fewest).flatten();
    columns.map(|column| (column, "the result of an earlier fit".into())).collect()
}
