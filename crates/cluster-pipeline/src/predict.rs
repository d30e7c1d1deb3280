//! Applying a model to files of any size, and saying where they differ from the training table.

use std::collections::BTreeMap;

use cluster_core::Partition;
use cluster_table::{Batches, Destination, ReadOptions, Source, Table, Writer};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    Assignments, Flag, Method, Model, Notice, Result, Watcher,
    features::Features,
    model::{
        Fit,
        range::{Drift, typed},
    },
    rows::is_unseen,
    text::{count, figure},
};

/// How to apply a model.
#[derive(Debug, Clone, Default)]
pub struct PredictOptions {
    /// Overrides for reading the files.
    pub reading: ReadOptions,
    /// Whether to write each row's membership of every cluster.
    pub memberships: bool,
    /// Hears of the rows done, and can cancel.
    pub watcher: Watcher,
}

/// Where the rows of a table went under a model.
#[derive(Debug, Clone, Serialize)]
pub struct Prediction {
    /// The model's method.
    pub method: Method,
    /// Its number of clusters.
    pub k: usize,
    /// The table's rows.
    pub rows: usize,
    /// Their clusters, unless the model has a fit for each cohort.
    #[serde(flatten)]
    pub counts: Option<Counts>,
    /// Otherwise those of each cohort that has rows: one cohort's cluster 0 is not another's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cohorts: Vec<Counts>,
    /// The number of rows with each flag that occurs.
    pub flags: BTreeMap<&'static str, usize>,
    /// What the user should know.
    pub warnings: Vec<Notice>,
}

/// Where the rows went under one fit.
#[derive(Debug, Clone, Serialize)]
pub struct Counts {
    /// The cohort, if the model has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cohort: Option<String>,
    /// Each cluster's grade, if they were ranked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grades: Vec<String>,
    /// The rows in each cluster.
    pub sizes: Vec<usize>,
    /// The rows in each cluster's core.
    pub core_sizes: Vec<usize>,
}

/// Assigns the rows of files, a piece at a time, and writes them to `to` with their results.
pub fn predict(
    model: &Model,
    sources: &[Source],
    to: Option<&Destination>,
    options: &PredictOptions,
) -> Result<Prediction> {
    let stage = options.watcher.stage("assigning rows", None)?;
    // Memberships can take far more room than the text that they come from.
    let batch_bytes = crate::dataset::batch_bytes(&options.reading)
        / if options.memberships { model.k().div_ceil(8) } else { 1 };
    let mut batches = Batches::open(sources, &model.reading(&options.reading), batch_bytes)?;
    let mut writer = to.map(Writer::create).transpose()?;
    let mut predictor = Predictor::new(model);
    let mut next = batches.next();
    while let Some(table) = next.take().transpose()? {
        // Reading and writing are partly serial, so the next batch is read meanwhile.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = batches.next());
            let rows = predictor.assign(&table, options.memberships)?;
            if let Some(writer) = &mut writer {
                writer.write(&table, &rows.edits())?;
                predictor.note(rows.renamed(&table));
            }
            stage.advance(table.rows())
        })?;
    }
    writer.map(Writer::finish).transpose()?;
    Ok(predictor.finish())
}

/// Assigns one table after another, and keeps count of what is unusual in them.
#[derive(Debug)]
pub struct Predictor<'a> {
    model: &'a Model,
    totals: Prediction,
    /// For each fit.
    watches: Vec<Watch>,
}

/// What one fit has seen of the new rows.
#[derive(Debug)]
struct Watch {
    counts: Counts,
    rows: usize,
    /// By feature.
    missing: Vec<usize>,
    drifts: Vec<Drift>,
    /// By feature: the cells with an unseen level, and the first of those with its line.
    unseen: BTreeMap<usize, (usize, String, String)>,
}

impl<'a> Predictor<'a> {
    /// Has seen no row yet.
    pub fn new(model: &'a Model) -> Self {
        let (method, k) = (model.method(), model.k());
        let (cohorts, flags, warnings) = (Vec::new(), BTreeMap::new(), Vec::new());
        let totals = Prediction { method, k, rows: 0, counts: None, cohorts, flags, warnings };
        let watch = |fit: &Fit| Watch {
            counts: Counts {
                cohort: fit.cohort.clone(),
                grades: fit.grades.clone(),
                sizes: vec![0; k],
                core_sizes: vec![0; k],
            },
            rows: 0,
            missing: vec![0; fit.columns.features().count()],
            drifts: vec![Drift::default(); fit.columns.numeric.len()],
            unseen: BTreeMap::new(),
        };
        Self { model, totals, watches: model.fits.iter().map(watch).collect() }
    }

    /// As [`Model::predict`].
    pub fn assign(&mut self, table: &Table, memberships: bool) -> Result<Assignments> {
        let see = |index: usize, features: &Features, partition: &Partition| {
            self.watches[index].add(&self.model.fits[index], features, partition)
        };
        let rows = self.model.predict_seeing(table, memberships, see)?;
        self.note(table.notes().iter().map(|note| Notice::new("reading", note)));
        let totals = &mut self.totals;
        totals.rows += table.rows();
        let flagged = (0..table.rows()).filter(|&row| rows.flag_bits(row) != 0);
        for flag in flagged.flat_map(|row| rows.flags(row)) {
            *totals.flags.entry(flag.name()).or_default() += 1;
        }
        Ok(rows)
    }

    fn note(&mut self, notices: impl IntoIterator<Item = Notice>) {
        for notice in notices {
            if !self.totals.warnings.contains(&notice) {
                self.totals.warnings.push(notice);
            }
        }
    }

    /// The totals of all the tables, with a warning for each way that they differ from training.
    pub fn finish(mut self) -> Prediction {
        for (fit, watch) in self.model.fits.iter().zip(std::mem::take(&mut self.watches)) {
            match fit.cohort {
                None => self.totals.counts = Some(watch.counts.clone()),
                Some(_) => {
                    self.totals.cohorts.extend((watch.rows > 0).then(|| watch.counts.clone()))
                }
            }
            self.note(watch.notices(fit));
        }
        let by_flag = [
            (
                Flag::OutOfRange,
                "out-of-range",
                "a value far outside the training range; check those flagged out-of-range",
            ),
            (Flag::Empty, "empty-rows", "no value in any feature, and got no cluster"),
            (
                Flag::NoCohort,
                "no-cohort",
                "no cohort that the model knows, and got no cluster; fit again to add one",
            ),
        ];
        for (flag, code, what) in by_flag {
            let rows = self.totals.flags.get(flag.name()).copied();
            self.note(
                rows.map(|rows| Notice::new(code, format!("{} had {what}", count(rows, "row")))),
            );
        }
        self.totals
    }
}

impl Watch {
    fn add(&mut self, fit: &Fit, features: &Features, partition: &Partition) {
        self.rows += features.table.rows();
        features.count(partition, &mut self.counts.sizes, &mut self.counts.core_sizes);
        self.missing
            .iter_mut()
            .zip(features.columns())
            .for_each(|(missing, column)| *missing += features.table.missing(column));
        let columns = (&mut self.drifts, &fit.columns.numeric, &features.numeric).into_par_iter();
        columns.for_each(|(drift, known, number)| {
            if let Some((range, values)) = known.training.zip(typed(features, number)) {
                drift.add(&range, values);
            }
        });
        let seen = fit.fitted.prototypes().map(|model| model.seen_levels()).unwrap_or_default();
        let of_levels = features.categorical.iter().zip(&seen).map(|(category, seen)| {
            let codes = &category.levels.codes;
            (0..codes.len()).filter(|&row| is_unseen(codes[row], seen)).collect()
        });
        let unseen = features.numeric.iter().map(|number| number.unknown.clone()).chain(of_levels);
        for (index, (rows, column)) in unseen.zip(features.columns()).enumerate() {
            if let Some(&row) = rows.first() {
                let first = || (0, features.table.cell(row, column), features.line(row, column));
                self.unseen.entry(index).or_insert_with(first).0 += rows.len();
            }
        }
    }

    fn notices(self, fit: &Fit) -> Vec<Notice> {
        let cohort =
            fit.cohort.as_ref().map_or(String::new(), |cohort| format!(" of cohort {cohort:?}"));
        let drifted = fit.columns.numeric.iter().zip(&self.drifts).filter_map(|(known, drift)| {
            let training = known.training?;
            let message = format!(
                "column {:?}{cohort} has moved: its typical size is {}, against {} in training \
                 (from {} to {}); if its unit has changed, convert it, and otherwise fit again",
                known.name,
                figure(drift.moved_to(&training)?),
                figure(training.sizes[1]),
                figure(training.min),
                figure(training.max),
            );
            Some(Notice::new("drift", message))
        });
        let names: Vec<&str> = fit.columns.features().map(|(name, ..)| name).collect();
        let unseen = self.unseen.iter().map(|(&index, (cells, level, line))| {
            let level: String = level.chars().take(60).collect();
            let message = format!(
                "column {:?}{cohort} has {} with a level that the model never saw, first {level:?} on \
                 {line}; correct any misspelling, or fit again",
                names[index],
                count(*cells, "cell"),
            );
            Notice::new("unseen-level", message)
        });
        let empty = names
            .iter()
            .zip(&self.missing)
            .filter(|&(_, &missing)| missing == self.rows && missing > 0);
        let empty = empty.map(|(name, _)| {
            let message = format!("column {name:?}{cohort} has no value in any row, so the clusters rest on the others; check the export");
            Notice::new("drift", message)
        });
        drifted.chain(empty).chain(unseen).collect()
    }
}
