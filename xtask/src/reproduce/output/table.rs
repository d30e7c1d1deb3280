//! A table of results, and its CSV and Markdown forms.

use anyhow::Result;
use serde::Serialize;

use super::markdown::escape;
use crate::reproduce::sample::Sample;

#[derive(Serialize, Default)]
pub(crate) struct Table {
    /// The paper's name for it, such as `Table 2`.
    pub(super) name: String,
    pub(super) caption: String,
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<Cell>>,
    /// Whether the manual shows it.
    pub(super) is_main: bool,
}

#[derive(Serialize, Default, Clone)]
pub(crate) struct Cell {
    text: String,
    value: Option<f64>,
    deviation: Option<f64>,
    /// 1 for the best of its row, 2 for the second best.
    place: Option<usize>,
    /// The value as it is shown.
    #[serde(skip)]
    rounded: f64,
}

impl Cell {
    pub(crate) fn text(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    pub(crate) fn number(value: f64, decimals: usize) -> Self {
        if value.is_nan() {
            return Self::text("undefined");
        }
        let text = format!("{value:.decimals$}");
        Self { value: Some(value), rounded: text.parse().unwrap_or(value), ..Self::text(text) }
    }

    pub(crate) fn count(count: usize) -> Self {
        Self::number(count as f64, 0)
    }

    /// The mean, and the standard deviation between runs.
    pub(crate) fn mean(sample: &Sample, decimals: usize) -> Self {
        let (mean, deviation) = (Self::number(sample.mean(), decimals), sample.deviation());
        if deviation.is_nan() || mean.value.is_none() {
            return mean;
        }
        Self {
            text: format!("{} ± {deviation:.decimals$}", mean.text),
            deviation: Some(deviation),
            ..mean
        }
    }

    /// Marks the best and the second best of `cells`. Values that look the same share a place.
    pub(crate) fn rank(cells: &mut [Self], lower_is_better: bool) {
        let cost = |cell: &Self| {
            cell.value.map(|_| if lower_is_better { cell.rounded } else { -cell.rounded })
        };
        let mut costs: Vec<f64> = cells.iter().filter_map(cost).collect();
        costs.sort_by(f64::total_cmp);
        costs.dedup();
        for cell in cells {
            cell.place = costs
                .iter()
                .take(2)
                .position(|&top| Some(top) == cost(cell))
                .map(|index| index + 1);
        }
    }

    fn markdown(&self) -> String {
        let text = escape(&self.text);
        match self.place {
            Some(1) => format!("**{text}**"),
            Some(_) => format!("<ins>{text}</ins>"),
            None => text,
        }
    }
}

impl Table {
    pub(crate) fn new(
        name: impl Into<String>,
        caption: impl Into<String>,
        header: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let header = header.into_iter().map(|name| name.to_string()).collect();
        Self { name: name.into(), caption: caption.into(), header, ..Self::default() }
    }

    /// The same table, also shown in the manual.
    pub(crate) fn main(self) -> Self {
        Self { is_main: true, ..self }
    }

    /// The same table, with more in its caption.
    pub(crate) fn noting(self, note: &str) -> Self {
        Self { caption: format!("{} {note}", self.caption), ..self }
    }

    /// Adds a row: the texts that name it, and then its cells.
    pub(crate) fn row(&mut self, names: &[&str], cells: impl IntoIterator<Item = Cell>) {
        let row: Vec<Cell> = names.iter().map(Cell::text).chain(cells).collect();
        assert_eq!(row.len(), self.header.len(), "a row of {} fits its header", self.name);
        self.rows.push(row);
    }

    pub(super) fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let header = line(self.header.iter().map(|name| escape(name)).collect());
        let rows = self.rows.iter().map(|row| line(row.iter().map(Cell::markdown).collect()));
        let (rule, rows) = ("|---".repeat(self.header.len()), rows.collect::<String>());
        format!("**{}.** {}\n\n{header}{rule}|\n{rows}", self.name, escape(&self.caption))
    }

    /// Numbers get six decimals, and their deviations a column of their own.
    pub(super) fn csv(&self) -> Result<Vec<u8>> {
        let has_deviations =
            |column: usize| self.rows.iter().any(|row| row[column].deviation.is_some());
        let number = |value: f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
        let header = self.header.iter().map(|name| [name.clone(), format!("{name} sd")]).collect();
        let fields = |cell: &Cell| {
            [
                cell.value.map_or(cell.text.clone(), number),
                cell.deviation.map(number).unwrap_or_default(),
            ]
        };
        let rows = self.rows.iter().map(|row| row.iter().map(fields).collect::<Vec<_>>());
        let mut writer = csv::Writer::from_writer(Vec::new());
        for pairs in std::iter::once(header).chain(rows) {
            let kept = pairs.iter().enumerate();
            writer.write_record(
                kept.flat_map(|(column, pair)| &pair[..=usize::from(has_deviations(column))]),
            )?;
        }
        Ok(writer.into_inner()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_is_bold_and_the_second_underlined() {
        let shown = |lower_is_better| {
            let mut cells = [3.0, 1.04, 0.96, 2.0, f64::NAN].map(|value| Cell::number(value, 1));
            Cell::rank(&mut cells, lower_is_better);
            cells.map(|cell| cell.markdown())
        };
        assert_eq!(shown(true), ["3.0", "**1.0**", "**1.0**", "<ins>2.0</ins>", "undefined"]);
        assert_eq!(shown(false), ["**3.0**", "1.0", "1.0", "<ins>2.0</ins>", "undefined"]);
    }

    #[test]
    fn csv_holds_plain_numbers_and_markdown_plain_text() {
        let mut table = Table::new("Table 1", "<b>", ["set", "score"]);
        table.row(&["a|b, c"], [Cell::mean(&Sample(vec![1.0, 2.0, 3.0]), 1)]);
        assert_eq!(table.csv().unwrap(), b"set,score,score sd\n\"a|b, c\",2,1\n");
        let expected =
            "**Table 1.** \\<b>\n\n| set | score |\n|---|---|\n| a\\|b, c | 2.0 ± 1.0 |\n";
        assert_eq!(table.markdown(), expected);
    }
}
