//! The result for each row.

use cluster_core::{Partition, kernel::vectorize, rows::BLOCK};

use ndarray::Array2;
use rayon::prelude::*;

use crate::{
    Model,
    added::Added,
    features::Features,
    model::{Fit, range::typed},
};

/// Something unusual about a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flag {
    /// It lacks some features.
    Incomplete,
    /// A value lies beyond 6 standard deviations, in a column that was capped.
    Outlier,
    /// It has a level that no training row had.
    UnseenLevel,
    /// A value lies beyond an end of the training range by over half that range.
    OutOfRange,
    /// It lacks every feature, and so has no cluster.
    Empty,
    /// Its cohort is missing or has no fit, so it has no cluster.
    NoCohort,
}

impl Flag {
    pub(crate) const ALL: [Self; 6] = [
        Self::Incomplete,
        Self::Outlier,
        Self::UnseenLevel,
        Self::OutOfRange,
        Self::Empty,
        Self::NoCohort,
    ];

    /// Its name in the `flags` column.
    pub fn name(self) -> &'static str {
        ["incomplete", "outlier", "unseen-level", "out-of-range", "empty", "no-cohort"]
            [self as usize]
    }

    #[inline]
    fn bit_if(self, holds: bool) -> u8 {
        u8::from(holds) << self as u8
    }
}

/// The flags of each row, as bits.
pub(crate) fn flags(features: &Features, fit: &Fit) -> Vec<u8> {
    let seen = fit.fitted.prototypes().map(|model| model.seen_levels()).unwrap_or_default();
    let mut flags = vec![0; features.table.rows()];
    flags.par_chunks_mut(BLOCK).enumerate().for_each(|(block, flags)| {
        let first = block * BLOCK;
        for (row, flags) in (first..).zip(&mut *flags) {
            let flag = if features.is_empty(row) { Flag::Empty } else { Flag::Incomplete };
            *flags = flag.bit_if(features.is_incomplete(row));
        }
        vectorize(
            #[inline(always)]
            || {
                for (number, known) in features.numeric.iter().zip(&fit.columns.numeric) {
                    if known.scale.capped {
                        for (flags, &value) in flags.iter_mut().zip(&number.values[first..]) {
                            *flags |= Flag::Outlier.bit_if(known.scale.is_outlier(value));
                        }
                    }
                    if let Some((range, values)) = known.training.zip(typed(features, number)) {
                        for (flags, &value) in flags.iter_mut().zip(&values[first..]) {
                            *flags |= Flag::OutOfRange.bit_if(range.is_far(value));
                        }
                    }
                }
            },
        );
        for (category, seen) in features.categorical.iter().zip(&seen) {
            let cells = flags.iter_mut().zip(&category.levels.codes[first..]);
            cells.for_each(|(flags, &code)| {
                *flags |= Flag::UnseenLevel.bit_if(is_unseen(code, seen))
            });
        }
    });
    for &row in features.numeric.iter().flat_map(|number| &number.unknown) {
        flags[row] |= Flag::UnseenLevel.bit_if(true);
    }
    flags
}

/// Whether a cell has a level, and one that is not among those `seen` in training.
#[inline]
pub(crate) fn is_unseen(code: u32, seen: &[bool]) -> bool {
    code != cluster_core::MISSING_LEVEL && seen.get(code as usize) != Some(&true)
}

/// The results of one fit, on its own rows.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub(crate) partition: Partition,
    pub(crate) flags: Vec<u8>,
    pub(crate) memberships: Option<Array2<f64>>,
    pub(crate) grades: Vec<String>,
}

/// The cluster of each row of a table. Rows count from 0, and one that is out of range is a panic.
#[derive(Debug, Clone)]
pub struct Assignments {
    rows: usize,
    k: usize,
    has_grades: bool,
    has_memberships: bool,
    pub(crate) parts: Vec<Part>,
    /// With cohorts: each row's part, if it has one, and its row there.
    places: Option<Vec<Option<(usize, usize)>>>,
    /// If these are of a sample of a streamed table: which of its rows.
    pub(crate) sampled: Option<Vec<usize>>,
}

/// What was decided about one row.
#[derive(Debug, Clone, Copy)]
pub struct Verdict<'a> {
    part: &'a Part,
    row: usize,
}

impl<'a> Verdict<'a> {
    /// Its cluster, from 0.
    #[inline]
    pub fn cluster(self) -> usize {
        self.part.partition.labels()[self.row]
    }

    /// How sure that is, from 0 to 1.
    #[inline]
    pub fn confidence(self) -> f64 {
        self.part.partition.confidence()[self.row]
    }

    /// Whether it is in its cluster's core.
    #[inline]
    pub fn is_core(self) -> bool {
        self.part.partition.core()[self.row]
    }

    /// `core` or `boundary`.
    pub fn region(self) -> &'static str {
        if self.is_core() { "core" } else { "boundary" }
    }

    /// The other clusters whose boundary holds it.
    pub fn also(self) -> Vec<usize> {
        if self.is_core() { Vec::new() } else { self.part.partition.also(self.row) }
    }

    /// Its cluster's grade, if the clusters were ranked.
    pub fn grade(self) -> Option<&'a str> {
        self.part.grades.get(self.cluster()).map(String::as_str)
    }

    /// Its membership of a cluster, if those were kept.
    pub fn membership(self, cluster: usize) -> Option<f64> {
        Some(self.part.memberships.as_ref()?[[self.row, cluster]])
    }
}

impl Assignments {
    /// No row has a result until its part is added.
    pub(crate) fn new(model: &Model, rows: usize, has_memberships: bool) -> Self {
        let (k, has_grades) = (model.k(), !model.fits[0].grades.is_empty());
        let places = model.by.as_ref().map(|_| vec![None; rows]);
        Self { rows, k, has_grades, has_memberships, parts: Vec::new(), places, sampled: None }
    }

    /// Adds the results of a cohort's `members`, or else of all rows.
    pub(crate) fn add(&mut self, part: Part, members: Option<&[usize]>) {
        if let Some((places, members)) = self.places.as_mut().zip(members) {
            for (own, &row) in members.iter().enumerate() {
                places[row] = Some((self.parts.len(), own));
            }
        }
        self.parts.push(part);
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number that users know a row by: from 1, and within the whole table if these are of a sample.
    pub fn number(&self, row: usize) -> usize {
        self.sampled.as_ref().map_or(row, |rows| rows[row]) + 1
    }

    /// The row that has this [number](Self::number).
    pub fn numbered(&self, number: usize) -> usize {
        self.sampled
            .as_ref()
            .map_or(number - 1, |rows| rows.partition_point(|row| row + 1 < number))
    }

    #[inline]
    fn place(&self, row: usize) -> Option<Verdict<'_>> {
        let (part, row) = self.places.as_ref().map_or(Some((0, row)), |places| places[row])?;
        Some(Verdict { part: &self.parts[part], row })
    }

    /// What was decided about a row, or `None` if it has no feature or no cohort.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Verdict<'_>> {
        self.place(row).filter(|own| own.part.flags[own.row] & Flag::Empty.bit_if(true) == 0)
    }

    /// A row's cluster, if it has one.
    pub fn label(&self, row: usize) -> Option<usize> {
        self.get(row).map(Verdict::cluster)
    }

    /// What is unusual about a row.
    pub fn flags(&self, row: usize) -> impl Iterator<Item = Flag> + use<> {
        let bits = self.flag_bits(row);
        Flag::ALL.into_iter().filter(move |flag| bits & flag.bit_if(true) != 0)
    }

    #[inline]
    pub(crate) fn flag_bits(&self, row: usize) -> u8 {
        self.place(row).map_or(Flag::NoCohort.bit_if(true), |own| own.part.flags[own.row])
    }

    /// The columns that hold these results, in order.
    pub(crate) fn added(&self) -> impl Iterator<Item = Added> {
        let memberships = (0..if self.has_memberships { self.k } else { 0 }).map(Added::Membership);
        Added::ALWAYS.into_iter().chain(self.has_grades.then_some(Added::Grade)).chain(memberships)
    }
}
