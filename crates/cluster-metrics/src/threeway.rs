//! Scores for results that hold some rows back in a boundary.
//!
//! Scoring only the core flatters any method. Show [`core_accuracy`] beside [`core_share`], the
//! accuracy on all rows, and [`accuracy_of_surest`] for a hard method at the same share.

use cluster_core::Error as DataError;

use crate::{Error, Label, Result, accuracy};

/// The share of rows that are in a core.
pub fn core_share(core: &[bool]) -> Result<f64> {
    if core.is_empty() {
        return Err(Error::NoRows);
    }
    Ok(core.iter().filter(|&&core| core).count() as f64 / core.len() as f64)
}

/// The [`accuracy`] of the core rows alone.
pub fn core_accuracy<A, B>(truth: &[A], labels: &[B], core: &[bool]) -> Result<f64>
where
    A: Label + Clone,
    B: Label + Clone,
{
    DataError::check_shape("core flags, one for each row", labels.len(), core.len())?;
    let none = Error::Undefined { score: "the core's accuracy", reason: "no row is in a core" };
    accuracy_on(truth, labels, (0..core.len()).filter(|&row| core[row]).collect(), none)
}

/// The [`accuracy`] of the `share` of rows with the highest confidence.
pub fn accuracy_of_surest<A, B>(
    truth: &[A],
    labels: &[B],
    confidence: &[f64],
    share: f64,
) -> Result<f64>
where
    A: Label + Clone,
    B: Label + Clone,
{
    DataError::check_shape("confidences, one for each row", labels.len(), confidence.len())?;
    DataError::check_setting((0.0..=1.0).contains(&share), "the share", share, "from 0 to 1")?;
    if let Some(row) = confidence.iter().position(|own| own.is_nan()) {
        let value = format!("NaN in row {row} (counting from 0)");
        DataError::check_setting(false, "a confidence", value, "a number")?;
    }
    // Ties are scattered, since the first rows of a sorted table would all be of one class.
    let scattered = |row: usize| (row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut rows: Vec<usize> = (0..labels.len()).collect();
    rows.sort_by(|&a, &b| {
        confidence[b].total_cmp(&confidence[a]).then(scattered(a).cmp(&scattered(b)))
    });
    rows.truncate((share * labels.len() as f64).round() as usize);
    let none = Error::Undefined {
        score: "the accuracy of the surest rows",
        reason: "the share is under one row",
    };
    accuracy_on(truth, labels, rows, none)
}

fn accuracy_on<A, B>(truth: &[A], labels: &[B], rows: Vec<usize>, if_none: Error) -> Result<f64>
where
    A: Label + Clone,
    B: Label + Clone,
{
    if truth.len() != labels.len() {
        return Err(Error::LengthsDiffer { truth: truth.len(), labels: labels.len() });
    }
    if rows.is_empty() {
        return Err(if_none);
    }
    let (truth, labels): (Vec<A>, Vec<B>) =
        rows.into_iter().map(|row| (truth[row].clone(), labels[row].clone())).unzip();
    accuracy(&truth, &labels)
}
