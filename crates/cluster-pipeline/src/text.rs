//! The results as text for people.

use std::fmt::{self, Display, Formatter};

use cluster_table::RoleKind;
use serde::Serialize;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::{
    ColumnSummary, Distance, Imputation, Inspection, Method, Notice, Preset, ScoreReport, Scores,
    Summary,
};

/// The table of centres shows as many features as fit this width.
const WIDTH: usize = 100;
/// A list of like things is cut after this many.
const LISTED: usize = 5;

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The user's text, with control characters spelled out so that they cannot drive a terminal.
fn plain(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_debug().collect() } else { c.to_string() })
        .collect()
}

/// Numbers with the same decimals: enough for four digits of the largest, and two of their range.
fn aligned(values: &[f64]) -> Vec<String> {
    let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap_or(0.0);
    let (low, high) = (extreme(f64::min), extreme(f64::max));
    let largest = low.abs().max(high.abs());
    let decimals_for =
        |size: f64, digits: f64| if size > 0.0 { digits - 1.0 - size.log10().floor() } else { 0.0 };
    let range = if high - low > 1e-12 * largest { high - low } else { 0.0 };
    let decimals = decimals_for(largest, 4.0).max(decimals_for(range, 2.0)).max(0.0) as usize;
    let text = |value: &f64| match largest >= 1e15 || decimals > 9 {
        true => format!("{value:.3e}"),
        false => format!("{value:.decimals$}"),
    };
    values.iter().map(text).collect()
}

/// Writes columns of cells side by side. `left` says which are aligned to the left.
fn grid(f: &mut Formatter, columns: &[Vec<String>], left: impl Fn(usize) -> bool) -> fmt::Result {
    let widths: Vec<usize> = columns.iter().map(|cells| width_of(cells)).collect();
    for row in 0..columns.first().map_or(0, Vec::len) {
        let mut line = String::new();
        for (index, (cells, width)) in columns.iter().zip(&widths).enumerate() {
            let (cell, padding) = (cells[row].as_str(), " ".repeat(width - cells[row].width()));
            line.extend(if left(index) { ["  ", cell, &padding] } else { ["  ", &padding, cell] });
        }
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}

fn width_of(cells: &[String]) -> usize {
    cells.iter().map(|cell| cell.width()).max().unwrap_or(0)
}

fn headed(header: &str, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    std::iter::once(plain(header)).chain(cells).collect()
}

/// `4 numeric columns, 2 missing cells`, and a line for each reason that columns were left out.
fn columns_used(f: &mut Formatter, columns: &[ColumnSummary]) -> fmt::Result {
    for role in [RoleKind::Numeric, RoleKind::Categorical] {
        match columns.iter().filter(|column| column.role == role).count() {
            0 => {}
            number => write!(f, ", {}", count(number, &format!("{role} column")))?,
        }
    }
    match columns.iter().filter(|column| column.weight.is_some()).map(|column| column.missing).sum()
    {
        0 => writeln!(f)?,
        missing => writeln!(f, ", {}", count(missing, "missing cell"))?,
    }
    let mut left_out: Vec<_> =
        columns.iter().filter(|column| column.role == RoleKind::Ignored).collect();
    left_out.sort_by_key(|column| &column.reason);
    for alike in left_out.chunk_by(|a, b| a.reason == b.reason) {
        let mut names: Vec<String> =
            alike.iter().take(LISTED).map(|column| plain(&column.name)).collect();
        names.extend((alike.len() > LISTED).then(|| format!("and {} more", alike.len() - LISTED)));
        writeln!(f, "Left out: {} ({})", names.join(", "), alike[0].reason)?;
    }
    Ok(())
}

fn warnings(f: &mut Formatter, notices: &[Notice]) -> fmt::Result {
    if !notices.is_empty() {
        writeln!(f, "\nWarnings")?;
    }
    for alike in notices.chunk_by(|a, b| a.code == b.code) {
        alike.iter().take(LISTED).try_for_each(|notice| writeln!(f, "  {notice}"))?;
        if alike.len() > LISTED {
            writeln!(
                f,
                "  [{}] and {} more; --json lists them",
                alike[0].code,
                alike.len() - LISTED
            )?;
        }
    }
    Ok(())
}

impl Display for Notice {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "[{}] {}", self.code, plain(&self.message))
    }
}

impl Display for Scores {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let value = |&(name, score): &(&str, Option<f64>)| match score {
            None => "none".into(),
            Some(rows) if name == "misclassified" => rows.to_string(),
            Some(score) => format!("{score:.3}"),
        };
        let meaning = |name| match name {
            "silhouette" => "-1 to 1, higher is better",
            "davies_bouldin" | "xie_beni" => "lower is better",
            "partition_coefficient" => "1 is crisp, 1/k is evenly shared",
            "calinski_harabasz" => "higher is better",
            "accuracy" => "against the truth, on all rows",
            "ari" => "0 is chance, 1 is the truth",
            "core_share" => "rows that are clearly in one cluster",
            "core_accuracy" => "on those rows alone",
            "kmeans_accuracy_at_core_share" => "k-means on as many of its surest rows",
            _ => "",
        };
        let names = self.0.iter().map(|(name, _)| name.to_string()).collect();
        let meanings = self.0.iter().map(|(name, _)| meaning(name).into()).collect();
        writeln!(f, "Scores")?;
        grid(f, &[names, self.0.iter().map(value).collect(), meanings], |column| column != 1)
    }
}

impl Summary {
    /// The learned weights, the heaviest first.
    fn weights(&self, f: &mut Formatter) -> fmt::Result {
        const SHOWN: usize = 12;
        let mut ranked: Vec<_> =
            self.columns.iter().filter_map(|column| Some((column.weight?, column))).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let each = |cell: fn(f64, &ColumnSummary) -> String| {
            ranked.iter().take(SHOWN).map(|&(weight, column)| cell(weight, column)).collect()
        };
        let cells = [
            each(|_, column| plain(&column.name)),
            each(|_, column| column.role.to_string()),
            each(|weight, _| format!("{weight:.2}")),
        ];
        writeln!(f, "\nWhat drives the clusters (1 is average for a column's kind)")?;
        grid(f, &cells, |column| column < 2)?;
        if ranked.len() > SHOWN {
            writeln!(f, "  --json has the other {}.", ranked.len() - SHOWN)?;
        }
        Ok(())
    }

    /// The sizes, and the centres in the features that set the clusters apart most.
    fn clusters(&self, f: &mut Formatter) -> fmt::Result {
        let numbers = |values: &[usize]| values.iter().map(usize::to_string).collect::<Vec<_>>();
        let mut columns = vec![
            headed("cluster", (0..self.k).map(|cluster| cluster.to_string())),
            headed("rows", numbers(&self.sizes)),
            headed("core", numbers(&self.core_sizes)),
        ];
        let mut used: usize = columns.iter().map(|cells| 2 + width_of(cells)).sum();
        let mut shown = Vec::new();
        for name in &self.telling_columns {
            let values = self.centers.iter().map(|center| &center[name]);
            let cells = match values.clone().map(Value::as_f64).collect::<Option<Vec<f64>>>() {
                Some(numbers) => aligned(&numbers),
                None => values.map(|level| plain(level.as_str().unwrap_or("none"))).collect(),
            };
            let cells = headed(name, cells);
            used += 2 + width_of(&cells);
            if used > WIDTH && !shown.is_empty() {
                break;
            }
            shown.push((self.columns.iter().position(|column| column.name == *name), cells));
        }
        let hidden = self.telling_columns.len() - shown.len();
        shown.sort();
        columns.extend(shown.into_iter().map(|(_, cells)| cells));
        writeln!(f, "Clusters and their centres")?;
        grid(f, &columns, |_| false)?;
        if hidden > 0 {
            writeln!(
                f,
                "  These columns set the clusters apart most; --json has the other {hidden}."
            )?;
        }
        Ok(())
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", plain(&self.file), count(self.rows, "row"))?;
        columns_used(f, &self.columns)?;
        let preset = if self.preset == Preset::Paper { " with the paper's settings" } else { "" };
        write!(f, "Method: {}{preset}, {} (k = {}, scale ", self.method, self.why, self.k)?;
        self.scale.serialize(&mut *f)?;
        if let Some(fuzziness) = self.fuzziness {
            write!(f, ", fuzziness {fuzziness}")?;
        }
        if let Some(gamma) = self.gamma {
            write!(f, ", gamma {}", aligned(&[gamma])[0])?;
        }
        if self.distance == Distance::Mahalanobis {
            write!(f, ", Mahalanobis distance")?;
        }
        writeln!(f, ", seed {})\n", self.seed)?;
        self.clusters(f)?;
        if self.method == Method::Wfkp {
            self.weights(f)?;
        }
        write!(f, "\n{}", self.scores)?;
        warnings(f, &self.warnings)
    }
}

impl Display for ScoreReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", count(self.rows, "row"))?;
        columns_used(f, &self.columns)?;
        write!(f, "\n{}", self.scores)?;
        warnings(f, &self.warnings)
    }
}

impl Display for Inspection {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (rows, columns) = (count(self.rows, "row"), count(self.columns.len(), "column"));
        writeln!(f, "{}: {rows}, {columns}\nRead as: {}\n", plain(&self.file), self.dialect)?;
        let each = |header, cell: fn(&ColumnSummary) -> String| {
            headed(header, self.columns.iter().map(cell))
        };
        let cells = [
            headed("#", (1..=self.columns.len()).map(|position| position.to_string())),
            each("column", |column| plain(&column.name)),
            each("role", |column| column.role.to_string()),
            each("missing", |column| column.missing.to_string()),
            each("why", |column| {
                plain(
                    column
                        .hint
                        .as_ref()
                        .map_or(column.reason.clone(), |hint| format!("{}; {hint}", column.reason))
                        .as_str(),
                )
            }),
        ];
        grid(f, &cells, |column| column != 0 && column != 3)?;
        match self.method {
            Some(method) => writeln!(f, "\nMethod: {method}, {}", self.why)?,
            None => writeln!(f, "\nNo method takes it: {}", plain(&self.why))?,
        }
        warnings(f, &self.warnings)
    }
}

impl Display for Imputation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", count(self.rows, "row"))?;
        columns_used(f, &self.columns)?;
        writeln!(f, "Filled {} from the nearest rows", count(self.filled, "missing number"))?;
        warnings(f, &self.warnings)
    }
}
