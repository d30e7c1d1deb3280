//! The results of the other commands as text.

use std::fmt::{self, Display, Formatter};

use super::{columns_used, count, grid, headed, percent, plain, score, warnings};
use crate::{
    ColumnSummary, Comparison, Contender, Counts, Imputation, Inspection, Prediction, ScoreReport,
};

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

impl Display for Counts {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.cohort.iter().try_for_each(|cohort| writeln!(f, "Cohort {}", plain(cohort)))?;
        let share =
            |&size: &usize| percent(size as f64 / self.sizes.iter().sum::<usize>().max(1) as f64);
        let mut cells = vec![
            headed("cluster", (0..self.sizes.len()).map(|cluster| cluster.to_string())),
            headed("rows", self.sizes.iter().map(usize::to_string)),
            headed("share", self.sizes.iter().map(share)),
            headed("core", self.core_sizes.iter().map(usize::to_string)),
        ];
        cells.extend(
            (!self.grades.is_empty())
                .then(|| headed("grade", self.grades.iter().map(|grade| plain(grade)))),
        );
        grid(f, &cells, |_| false)
    }
}

impl Display for Prediction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{} assigned by {} (k = {})", count(self.rows, "row"), self.method, self.k)?;
        self.counts.iter().chain(&self.cohorts).try_for_each(|counts| write!(f, "\n{counts}"))?;
        if !self.flags.is_empty() {
            let flags = self.flags.iter().map(|(flag, rows)| format!("{rows} {flag}"));
            writeln!(f, "\nFlagged rows: {}", Vec::from_iter(flags).join(", "))?;
        }
        warnings(f, &self.warnings)
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", plain(&self.file), count(self.rows, "row"))?;
        columns_used(f, &self.columns)?;
        self.choice.iter().try_for_each(|choice| write!(f, "\n{choice}"))?;
        let each = |header, cell: &dyn Fn(&Contender) -> String| {
            headed(header, self.methods.iter().map(cell))
        };
        let mut cells = vec![each("method", &|own| own.method.to_string())];
        for name in
            ["silhouette", "davies_bouldin", "calinski_harabasz", "core_share", "accuracy", "ari"]
        {
            if self.methods[0].scores.iter().any(|(own, _)| own == name) {
                cells.push(each(name, &|own| score(own.scores.get(name))));
            }
        }
        cells.push(each("stability", &|own| score(own.stability)));
        cells.push(each("agreement", &|own| score(own.agreement)));
        cells.push(each("seconds", &|own| format!("{:.3}", own.seconds)));
        writeln!(f, "\nMethods at k = {}", self.k)?;
        grid(f, &cells, |column| column == 0)?;
        writeln!(
            f,
            "  Agreement is the adjusted Rand index with {}, which `fit` picks.",
            self.methods[0].method
        )?;
        warnings(f, &self.all_warnings())
    }
}
