//! A fit as text.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use serde_json::Value;

use super::{
    WIDTH, aligned, columns_used, count, grid, headed, listed, percent, plain, score, warnings,
    width_of,
};
use crate::{Candidate, Choice, Cohorts, ColumnSummary, Distance, Method, Preset, Summary};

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

    /// What sets each of the largest clusters apart, and its most typical rows.
    fn traits(&self, f: &mut Formatter) -> fmt::Result {
        const SHOWN: usize = 12;
        for profile in self.profiles.iter().take(SHOWN) {
            let name =
                profile.grade.as_ref().map_or(String::new(), |grade| format!(", grade {grade}"));
            let rows = listed(profile.typical_rows.iter().map(usize::to_string));
            let stability =
                profile.stability.map_or(String::new(), |own| format!("stability {own:.2}; "));
            writeln!(f, "  Cluster {}{name} ({stability}typical rows: {rows})", profile.cluster)?;
            match profile.traits.is_empty() {
                true => writeln!(f, "    {}", profile.description)?,
                false => profile
                    .traits
                    .iter()
                    .take(3)
                    .try_for_each(|own| writeln!(f, "    {}", plain(&own.text)))?,
            }
        }
        if self.k > SHOWN {
            writeln!(f, "  --json and --report have the other {}.", self.k - SHOWN)?;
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
        if self.profiles.iter().all(|profile| profile.grade.is_some()) {
            columns.insert(
                1,
                headed("grade", self.profiles.iter().filter_map(|own| own.grade.clone())),
            );
        }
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
        self.choice.iter().try_for_each(|choice| writeln!(f, "{choice}"))?;
        self.clusters(f)?;
        if self.k > 1 {
            writeln!(f, "\nWhat sets each cluster apart")?;
            self.traits(f)?;
        }
        if self.method == Method::Wfkp {
            self.weights(f)?;
        }
        write!(f, "\n{}", self.scores)?;
        warnings(f, &self.warnings)
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let each = |header, cell: &dyn Fn(&Candidate) -> String| {
            headed(header, self.candidates.iter().map(cell))
        };
        let verdict = |own: &Candidate| match own.k {
            k if k == self.chosen => "chosen".into(),
            k if Some(k) == self.runner_up => "runner-up".into(),
            _ => String::new(),
        };
        let cells = [
            each("k", &|own| own.k.to_string()),
            each("silhouette", &|own| score(own.silhouette)),
            each("calinski_harabasz", &|own| {
                own.calinski_harabasz.map_or("none".into(), |own| format!("{own:.1}"))
            }),
            each("davies_bouldin", &|own| score(own.davies_bouldin)),
            each("stability", &|own| score(own.stability)),
            each("", &verdict),
        ];
        writeln!(
            f,
            "Choice of k, by the silhouette of {} on {}",
            self.method,
            count(self.rows, "row")
        )?;
        grid(f, &cells, |column| column == 5)
    }
}

impl Cohorts {
    /// A table with a column for each cohort.
    fn side_by_side(&self, f: &mut Formatter, rows: Vec<(String, Vec<String>)>) -> fmt::Result {
        let mut cells = vec![headed(&self.by, rows.iter().map(|(name, _)| plain(name)))];
        for (index, cohort) in self.cohorts.iter().enumerate() {
            cells.push(headed(&cohort.cohort, rows.iter().map(|(_, cells)| cells[index].clone())));
        }
        grid(f, &cells, |column| column == 0)
    }
}

impl Display for Cohorts {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", plain(&self.file), count(self.rows, "row"))?;
        columns_used(f, &self.columns)?;
        let Summary { why, seed, .. } = self.cohorts[0].summary;
        let cohorts = count(self.cohorts.len(), "cohort");
        writeln!(
            f,
            "Method: {}, {why} (k = {} in each of {cohorts}, seed {seed})",
            self.method, self.k
        )?;
        self.choice.iter().try_for_each(|choice| write!(f, "\n{choice}"))?;

        let each =
            |cell: &dyn Fn(&crate::Cohort) -> String| Vec::from_iter(self.cohorts.iter().map(cell));
        let mut rows = vec![("rows".into(), each(&|own| own.summary.rows.to_string()))];

        for (place, name) in self.share_names().into_iter().enumerate() {
            rows.push((name, each(&|own| percent(own.shares[place]))));
        }
        rows.push(("silhouette".into(), each(&|own| score(own.summary.scores.get("silhouette")))));
        writeln!(f, "\nShares")?;
        self.side_by_side(f, rows)?;
        if !self.has_grades() {
            writeln!(
                f,
                "  Each cohort numbers its clusters by size; --rank names them as grades that compare."
            )?;
        }
        if self.method == Method::Wfkp {
            let weight =
                |weight: Option<f64>| weight.map_or("none".into(), |weight| format!("{weight:.2}"));
            let rows = self
                .weights()
                .into_iter()
                .map(|(name, each)| (name.into(), each.into_iter().map(weight).collect()));
            writeln!(f, "\nWhat drives the clusters (1 is average for a column's kind)")?;
            self.side_by_side(f, rows.collect())?;
        } else {
            writeln!(f, "  --method wfkp also learns how much each column counts in each cohort.")?;
        }
        for cohort in &self.cohorts {
            writeln!(f, "\n{} {}", plain(&self.by), plain(&cohort.cohort))?;
            cohort.summary.traits(f)?;
        }
        warnings(f, &self.all_warnings())
    }
}
