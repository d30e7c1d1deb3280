//! Labelling rows from a finished model. Fitting and predicting both come through here.

mod outcome;

use std::borrow::Cow;

use ndarray::Array2;
pub use outcome::Outcome;
use rayon::prelude::*;

use crate::{
    Error, Float, Input, MAX_CLUSTERS, Numbering, Partition, Report, Result, checked_serde,
    engine::{Merge, RowSource, Trace},
    kernel::{Line, STRIP, Strip, sum_line, vectorize},
    margin::{CORE_MARGIN, Gauge},
    rows::{BLOCK, Block, Rows},
    saved::{Checked, in_range, require},
};

checked_serde! {
    /// Centres as a model keeps them: in the coordinates and the order of the fit.
    #[derive(Debug, Clone, PartialEq)]
    pub struct Centers {
        origin: Vec<f64>,
        local: Vec<f64>,
        /// The number that users see for each centre.
        pub numbering: Numbering,
    }
}

impl Centers {
    fn check(&self) -> Checked {
        let is_whole =
            !self.origin.is_empty() && self.local.len().is_multiple_of(self.origin.len());
        require(is_whole, "the centres do not all have one value for each column")?;
        require((1..=MAX_CLUSTERS).contains(&self.k()), "the number of centres is out of range")?;
        let is_finite = self.origin.iter().all(|value| value.is_finite());
        require(is_finite && in_range(&self.local), "a centre is out of range")?;
        require(self.numbering.numbers(self.k()), "the numbering does not match the centres")
    }

    /// Keeps centres that are relative to `origin`.
    pub fn new<T: Float>(origin: &[f64], local: &[T]) -> Self {
        Self {
            origin: origin.to_vec(),
            local: local.iter().map(|value| value.widen()).collect(),
            numbering: Numbering::unchanged(local.len() / origin.len()),
        }
    }

    /// The number of centres.
    pub fn k(&self) -> usize {
        self.local.len() / self.origin.len()
    }

    /// What is subtracted from a row before it is compared with the centres.
    pub fn origin(&self) -> &[f64] {
        &self.origin
    }

    /// The centres as the kernels take them.
    pub fn local<T: Float>(&self) -> Vec<T> {
        self.local.iter().map(|&value| T::narrow(value)).collect()
    }

    /// The centres as users see them: one row per cluster number, in the input's coordinates.
    pub fn to_array(&self) -> Array2<f64> {
        let mut array = Array2::zeros((self.k(), self.origin.len()));
        for (index, center) in self.local.chunks(self.origin.len()).enumerate() {
            for (column, (value, origin)) in center.iter().zip(&self.origin).enumerate() {
                array[[self.numbering.of(index), column]] = value + origin;
            }
        }
        array
    }
}

/// Rows to be labelled, one block at a time.
pub struct Targets<'a, T> {
    input: Input<'a, T>,
    centers: &'a Centers,
    packed: Option<&'a Rows<T>>,
    weight_unit: f64,
}

impl<'a, T: Float> Targets<'a, T> {
    /// The rows of `input`. A fit passes its `packed` rows, which spares packing them again if it
    /// has left none out. Rows from a stream take the place of `input`, and are only counted.
    pub fn new<'b: 'a>(
        input: &Input<'b, T>,
        centers: &'a Centers,
        packed: Option<&'a Rows<T>>,
    ) -> Result<Self> {
        Error::check_shape("columns, as in the fit", centers.origin.len(), input.values.ncols())?;
        let weights = input.weights.map(|weights| weights.reborrow());
        let input = Input { weights, ..Input::new(input.values) };
        let packed = packed
            .filter(|rows| rows.stream_unit.is_some() || rows.count() == input.values.nrows());
        let weight_unit =
            packed.and_then(|rows| rows.stream_unit).unwrap_or_else(|| input.weight_unit());
        // A model fitted in f64 can hold centres that f32 cannot.
        let largest =
            centers.local.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        Error::check_setting(
            T::narrow(largest * largest * 4.0 * centers.origin.len() as f64).is_finite(),
            "the precision",
            "f32",
            "f64 for this model, whose distances would overflow",
        )?;
        Ok(Self { input, centers, packed, weight_unit })
    }

    fn block(&self, index: usize) -> Result<Cow<'a, Block<T>>> {
        if let Some(rows) = self.packed {
            return rows.block(index);
        }
        let origin = &self.centers.origin;
        Block::of_input(&self.input, (index * BLOCK, BLOCK), origin, self.weight_unit)
            .map(Cow::Owned)
    }

    /// Lets `judge` decide on every row, in the fit's own cluster indices.
    pub fn assign(&self, judge: impl Fn(&Block<T>, &mut Verdicts) + Sync) -> Result<Assigned> {
        let rows = self.input.values.nrows();
        let (mut labels, mut confidence, mut core) =
            (vec![0; rows], vec![0.0; rows], vec![false; rows]);
        let chunks = (
            labels.par_chunks_mut(BLOCK),
            confidence.par_chunks_mut(BLOCK),
            core.par_chunks_mut(BLOCK),
        );
        let judged: Vec<Result<_>> = (chunks.into_par_iter().enumerate())
            .map(|(index, (labels, confidence, core))| {
                let block = self.block(index)?;
                let mut verdicts =
                    Verdicts { labels, confidence, core, also: Vec::new(), objective: 0.0 };
                judge(&block, &mut verdicts);
                verdicts.also.shrink_to_fit();
                Ok((verdicts.also, (verdicts.objective, block.empty_rows)))
            })
            .collect();
        let (also, sums): (_, Vec<_>) = judged.into_iter().collect::<Result<_>>()?;
        let mut assigned = Assigned {
            partition: Partition { k: self.centers.k(), labels, confidence, core, also },
            objective: sums.iter().map(|&(objective, _)| objective).sum(),
            empty_rows: sums.iter().map(|&(_, empty_rows)| empty_rows).sum(),
            weight_unit: self.weight_unit,
            streamed: None,
        };
        if let Some(rows) = self.packed.filter(|rows| rows.stream_unit.is_some()) {
            let (census, (objective, empty_rows)) = rows.sum(|block| {
                let (labels, confidence, core) =
                    (&mut [0; BLOCK], &mut [0.0; BLOCK], &mut [false; BLOCK]);
                let mut verdicts =
                    Verdicts { labels, confidence, core, also: Vec::new(), objective: 0.0 };
                judge(block, &mut verdicts);
                let row = |row: usize| {
                    (block.first + row, verdicts.labels[row], block.weight(row), verdicts.core[row])
                };
                (
                    Census::of(self.centers.k(), (0..block.rows()).map(row)),
                    (verdicts.objective, block.empty_rows as f64),
                )
            })?;
            assigned = Assigned {
                objective,
                empty_rows: empty_rows as usize,
                streamed: Some(census),
                ..assigned
            };
        }
        Ok(assigned)
    }

    /// Each row's cluster number, from the indices that `label` gives a block of at most `rows` rows.
    pub(crate) fn label(
        &self,
        rows: usize,
        label: impl Fn(&Block<T>) -> Vec<u32> + Sync,
    ) -> Result<Vec<usize>> {
        let mut numbers = vec![0; self.input.values.nrows()];
        let labelled: Vec<Result<()>> = (numbers.par_chunks_mut(rows).enumerate())
            .map(|(index, numbers)| {
                let block =
                    Block::of_input(&self.input, (index * rows, rows), &self.centers.origin, 1.0)?;
                for (number, label) in numbers.iter_mut().zip(label(&block)) {
                    *number = self.centers.numbering.of(label as usize);
                }
                Ok(())
            })
            .collect();
        labelled.into_iter().collect::<Result<()>>().map(|()| numbers)
    }

    /// A matrix of rows by cluster numbers. `fill` writes a block's part, in the fit's own order.
    pub fn tabulate(&self, fill: impl Fn(&Block<T>, &mut [f64]) + Sync) -> Result<Array2<f64>> {
        let k = self.centers.k();
        let mut table = Array2::zeros((self.input.values.nrows(), k));
        let cells = table.as_slice_mut().expect("a new array is contiguous");
        let filled: Vec<Result<()>> = (cells.par_chunks_mut(BLOCK * k).enumerate())
            .map(|(index, cells)| {
                let mut unordered = vec![0.0; cells.len()];
                fill(&*self.block(index)?, &mut unordered);
                for (row, unordered) in cells.chunks_exact_mut(k).zip(unordered.chunks_exact(k)) {
                    for (cluster, &value) in unordered.iter().enumerate() {
                        row[self.centers.numbering.of(cluster)] = value;
                    }
                }
                Ok(())
            })
            .collect();
        filled.into_iter().collect::<Result<()>>().map(|()| table)
    }
}

/// The decisions on one block's rows. Rows count from the start of the block.
pub struct Verdicts<'a> {
    labels: &'a mut [usize],
    confidence: &'a mut [f64],
    core: &'a mut [bool],
    also: Vec<(u16, u16)>,
    /// The block's share of the objective.
    pub objective: f64,
}

impl Verdicts<'_> {
    /// Decides on one row.
    #[inline]
    pub fn set(&mut self, row: usize, label: usize, confidence: f64, core: bool) {
        (self.labels[row], self.confidence[row], self.core[row]) = (label, confidence, core);
    }

    /// Adds a strip's terms of the objective, each by the weight of its row.
    #[inline]
    pub fn add_objective<T: Float>(&mut self, block: &Block<T>, strip: Strip<T>, terms: &Line<T>) {
        self.objective += vectorize(
            #[inline(always)]
            || {
                let mut weighted = [0.0; STRIP];
                for (lane, (own, term)) in weighted[..strip.len].iter_mut().zip(terms).enumerate() {
                    *own = block.weight(strip.first + lane) * term.widen();
                }
                sum_line(&weighted)
            },
        );
    }

    /// Puts a row in another cluster's boundary too. Rows must come in order.
    #[inline]
    pub fn add_boundary(&mut self, row: usize, cluster: usize) {
        self.also.push((row as u16, cluster as u16));
    }

    /// Decides on a strip's rows by their margins alone: the `least` that the `gauge` has measured.
    pub fn set_by_margin<T: Float>(
        &mut self,
        strip: Strip<T>,
        labels: &Line<usize>,
        gauge: &Gauge<T>,
        least: &Line<T>,
        confidence: impl Fn(usize) -> f64,
    ) {
        let threshold = T::narrow(CORE_MARGIN);
        let rows = strip.first..strip.first + strip.len;
        self.labels[rows.clone()].copy_from_slice(&labels[..strip.len]);
        vectorize(
            #[inline(always)]
            || {
                for (lane, sureness) in (0..STRIP).zip(&mut self.confidence[rows.clone()]) {
                    *sureness = confidence(lane);
                }
                for (core, &margin) in self.core[rows].iter_mut().zip(least) {
                    *core = margin >= threshold;
                }
                gauge.for_each_near(
                    strip.len,
                    #[inline(always)]
                    |lane, cluster| self.also.push(((strip.first + lane) as u16, cluster as u16)),
                );
            },
        );
    }
}

/// The decisions on all rows, still in the fit's own cluster indices.
#[derive(Debug)]
pub struct Assigned {
    /// Where each row went.
    pub partition: Partition,
    objective: f64,
    empty_rows: usize,
    weight_unit: f64,
    /// Of rows from a stream, which the partition does not hold.
    streamed: Option<Census>,
}

/// For each cluster, over the rows that have weight: their total, the first of them, and whether any is
/// in the core.
#[derive(Debug, Clone)]
struct Census(Vec<(f64, usize, bool)>);

impl Census {
    /// Each of `rows` is its index, its label, its weight and whether it is core.
    fn of(k: usize, rows: impl Iterator<Item = (usize, usize, f64, bool)>) -> Self {
        let mut census = Self(vec![(0.0, usize::MAX, false); k]);
        for (row, label, weight, core) in rows.filter(|&(_, _, weight, _)| weight > 0.0) {
            census.add(label, (weight, row, core));
        }
        census
    }

    #[inline]
    fn add(&mut self, cluster: usize, (weight, row, core): (f64, usize, bool)) {
        let own = &mut self.0[cluster];
        *own = (own.0 + weight, own.1.min(row), own.2 | core);
    }
}

impl Merge for Census {
    fn merge(&mut self, later: Self) {
        later.0.into_iter().enumerate().for_each(|(cluster, part)| self.add(cluster, part));
    }
}

impl Assigned {
    /// The partition in the numbers that users see.
    pub fn numbered(mut self, numbering: &Numbering) -> Partition {
        self.partition.renumber(numbering);
        self.partition
    }

    /// Ends a fit: numbers the clusters by weight, unless the caller's start has set their order,
    /// and reports on the run that gave them.
    pub fn conclude<T: Float>(
        self,
        input: &Input<T>,
        centers: &mut Centers,
        keep_order: bool,
        trace: Trace,
    ) -> Result<(Partition, Report)> {
        let report = self.outcome(input).report(centers, keep_order, trace, self.weight_unit)?;
        Ok((self.numbered(&centers.numbering), report))
    }

    /// Whether every cluster has a core row of some weight.
    pub fn has_every_core<T: Float>(&self, input: &Input<T>) -> bool {
        self.census(input).0.iter().all(|&(.., has_core)| has_core)
    }

    fn census<T: Float>(&self, input: &Input<T>) -> Census {
        const CHUNK: usize = 32 * BLOCK;
        let Partition { k, labels, core, .. } = &self.partition;
        let of_chunk = |first: usize| {
            let rows = first..labels.len().min(first + CHUNK);
            Census::of(*k, rows.map(|row| (row, labels[row], input.weight(row), core[row])))
        };
        let chunks: Vec<Census> =
            (0..labels.len()).into_par_iter().step_by(CHUNK).map(of_chunk).collect();
        let mut census = self.streamed.clone().unwrap_or_else(|| Census::of(*k, [].into_iter()));
        chunks.into_iter().for_each(|chunk| census.merge(chunk));
        census
    }
}
