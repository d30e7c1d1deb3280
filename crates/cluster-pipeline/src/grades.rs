//! Naming clusters as grades: A for the best, by the columns that the user ranks on.

use cluster_core::{Input, Partition, Scaler, Scaling};
use cluster_table::{RoleKind, Table};
use ndarray::{ArrayView1, Axis};

use crate::{Error, Result, features::Features};

/// The columns of `lists`, each with 1 if high is good and −1 if low is.
pub(crate) fn ranking(table: &Table, lists: &[String]) -> Result<Vec<(usize, f64)>> {
    let mut ranking = Vec::new();
    for list in lists {
        // A name may itself hold a comma or start with a dash.
        let is_name = |text: &str| table.column_named(text).is_some();
        let is_one = is_name(list) || list.strip_prefix('-').is_some_and(is_name);
        for item in list.splitn(if is_one { 1 } else { usize::MAX }, ',').map(str::trim) {
            let is_exact = table.names().iter().any(|name| name == item);
            let (item, sign) = item
                .strip_prefix('-')
                .filter(|_| !is_exact)
                .map_or((item, 1.0), |rest| (rest, -1.0));
            ranking.extend(table.select(item)?.into_iter().map(|column| (column, sign)));
        }
    }
    Ok(ranking)
}

/// Each cluster's grade, or none if `lists` is empty. A cluster's merit is the sum of its means in the
/// ranking columns, each scaled so that its unit does not matter. They need not be features.
pub(crate) fn grades(
    features: &Features,
    lists: &[String],
    partition: &Partition,
) -> Result<Vec<String>> {
    let (table, k) = (features.table, partition.k());
    let mut merits = vec![0.0; k];
    for (column, sign) in ranking(table, lists)? {
        let feature = features.numeric.iter().find(|number| number.column == column);
        if feature.is_none()
            && matches!(features.roles[column].kind, RoleKind::Categorical | RoleKind::Truth)
            && table.numbers(column).is_err()
        {
            let name = features.table.argument(&[column]);
            return Err(Error::Usage(format!(
                "--rank needs an order for the levels of {name}; make it a feature with --ordinal {name}=WORST,...,BEST"
            )));
        }
        let values = feature.map_or_else(|| table.numbers(column), |number| Ok(&number.values))?;
        let weights = features.weights.as_ref().map(|weights| weights.view());
        let input = Input { weights, ..Input::new(ArrayView1::from(values).insert_axis(Axis(1))) };
        let scale = Scaler::fit(Scaling::Auto, input)
            .map_err(|error| Error::data(table, error))?
            .columns()[0];
        let mut sums = vec![[0.0; 2]; k];
        for (row, (&value, &label)) in values.iter().zip(partition.labels()).enumerate() {
            if !value.is_nan() {
                sums[label][0] += features.weight(row) * scale.apply(value);
                sums[label][1] += features.weight(row);
            }
        }
        if let Some(cluster) = (0..k).find(|&cluster| sums[cluster][1] == 0.0) {
            let name = &table.names()[column];
            let problem = format!(
                "cluster {cluster} has no value in column {name:?}, so it cannot be graded; --rank by another"
            );
            return Err(Error::data(table, problem));
        }
        merits
            .iter_mut()
            .zip(sums)
            .for_each(|(merit, [sum, weight])| *merit += sign * sum / weight);
    }
    if k > 1 && !lists.is_empty() && merits.iter().all(|merit| (merit - merits[0]).abs() < 1e-9) {
        return Err(Error::data(
            table,
            "the clusters are all alike in the columns of --rank; rank by others",
        ));
    }
    let mut order: Vec<usize> = (0..k).filter(|_| !lists.is_empty()).collect();
    order.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
    let mut grades = vec![String::new(); order.len()];
    order.into_iter().enumerate().for_each(|(place, cluster)| grades[cluster] = letters(place));
    Ok(grades)
}

/// A to Z, and then AA, AB...
pub(crate) fn letters(place: usize) -> String {
    let before = if place < 26 { String::new() } else { letters(place / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (place % 26) as u8))
}

#[cfg(test)]
mod tests {
    #[test]
    fn grades_go_on_past_z_like_spreadsheet_columns() {
        assert_eq!(
            [0, 25, 26, 27, 701, 702].map(super::letters),
            ["A", "Z", "AA", "AB", "ZZ", "AAA"]
        );
    }
}
