//! The fitted ensemble, and the regions that it gives.

use cluster_core::{
    Float, Input, Partition,
    assign::{Assigned, Centers, Targets},
    checked_serde,
    kernel::{Line, STRIP, least},
    margin::{Gauge, Margins, confidence},
    rows::{Block, Rows},
    saved::{Checked, require},
};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    vote::{Ballots, Ensemble, votes_on},
};

checked_serde! {
    /// The runs that [`ThreeWay`](crate::ThreeWay) made, and its rule for the core.
    #[derive(Debug, Clone, PartialEq)]
    pub struct ThreeWayModel {
        pub(crate) ensemble: Ensemble,
        /// The means, over all columns, of the training rows that each cluster won.
        pub(crate) centers: Centers,
        /// What a core row of each cluster must reach. A repair lowers it.
        pub(crate) core: Vec<Standing>,
        pub(crate) margins: bool,
    }
}

/// How firmly a row is in its cluster. The order is by votes first, then by margin.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Standing {
    pub(crate) share: f64,
    pub(crate) margin: f64,
}

/// All that is known about one row.
pub(crate) struct Judged<'a, T> {
    pub(crate) row: usize,
    pub(crate) label: usize,
    pub(crate) standing: Standing,
    distance: f64,
    /// What has measured this row's strip.
    gauge: &'a Gauge<'a, T>,
}

impl ThreeWayModel {
    fn check(&self) -> Checked {
        let k = self.centers.k();
        let has_rules = self.core.len() == k && self.core.iter().all(|rule| rule.share <= 1.0);
        require(has_rules, "the rules for the cores do not match the centres")?;
        self.ensemble.check(k, self.centers.origin().len())
    }

    /// The mean of each cluster's training rows, one row per cluster.
    pub fn centers(&self) -> Array2<f64> {
        self.centers.to_array()
    }

    /// The columns of each run.
    pub fn run_columns(&self) -> Vec<&[usize]> {
        self.ensemble.members.iter().map(|member| member.columns.as_slice()).collect()
    }

    /// Lets the runs vote on each row. A row on which all abstain goes to the nearest centre, with
    /// confidence 0.
    pub fn predict<T: Float>(&self, x: ArrayView2<T>) -> Result<Partition> {
        Ok(self.assign(&Input::new(x), None)?.numbered(&self.centers.numbering))
    }

    /// The number of runs that vote for each cluster, rows by clusters.
    pub fn votes<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        let targets = Targets::new(&Input::new(x), &self.centers, None)?;
        Ok(targets.tabulate(|block, table| {
            let ballots = self.ensemble.ballots(block);
            for (row, votes) in table.chunks_exact_mut(self.ensemble.k).enumerate() {
                votes_on(&ballots, row).for_each(|cluster| votes[cluster] += 1.0);
            }
        })?)
    }

    /// Each cluster's share of the votes on each row. A row on which all runs abstain is shared evenly.
    pub fn vote_shares<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        let (mut votes, even) = (self.votes(x)?, 1.0 / self.ensemble.k as f64);
        for mut row in votes.rows_mut() {
            let cast = row.sum();
            row.mapv_inplace(|votes| if cast > 0.0 { votes / cast } else { even });
        }
        Ok(votes)
    }

    /// Rows by clusters: the distance to each centre, over the row's observed columns.
    pub fn distances<T: Float>(&self, x: ArrayView2<T>) -> Result<Array2<f64>> {
        Ok(self.centers.distances(x)?)
    }

    /// The objective over any rows.
    pub fn objective<'a, T: Float>(&self, input: impl Into<Input<'a, T>>) -> Result<f64> {
        let input = input.into();
        input.check()?;
        Ok(self.assign(&input, None)?.objective())
    }

    pub(crate) fn assign<T: Float>(
        &self,
        input: &Input<T>,
        packed: Option<&Rows<T>>,
    ) -> Result<Assigned> {
        let judge = Judge::new(self);
        Ok(Targets::new(input, &self.centers, packed)?.assign(|block, verdicts| {
            let ballots = self.ensemble.ballots(block);
            let mut others = Vec::new();
            judge.each_row(block, &ballots, |Judged { row, label, standing, distance, gauge }| {
                let (Standing { share, margin }, needs) = (standing, self.core[label]);
                let core = share >= needs.share && margin >= needs.margin;
                let confidence = if self.margins { confidence(share, margin) } else { share };
                verdicts.set(row, label, confidence, core);
                verdicts.objective += block.weight(row) * distance;
                if !core {
                    if share < 1.0 {
                        others.extend(votes_on(&ballots, row).filter(|&cluster| cluster != label));
                    }
                    if self.margins {
                        others.extend(gauge.near(row % STRIP));
                    }
                    others.sort_unstable();
                    others.dedup();
                    others.drain(..).for_each(|cluster| verdicts.add_boundary(row, cluster));
                }
            });
        })?)
    }
}

/// A model made ready for rows of one precision.
pub(crate) struct Judge<'a, T> {
    ensemble: &'a Ensemble,
    centers: Vec<T>,
    margins: Margins<T>,
}

impl<'a, T: Float> Judge<'a, T> {
    pub(crate) fn new(model: &'a ThreeWayModel) -> Self {
        let centers = model.centers.local();
        let margins = Margins::new(&centers, model.centers.origin().len());
        Self { ensemble: &model.ensemble, centers, margins }
    }

    pub(crate) fn each_row(
        &self,
        block: &Block<T>,
        ballots: &Ballots,
        mut visit: impl FnMut(Judged<T>),
    ) {
        let outcomes = self.ensemble.count(ballots);
        let (mut tile, mut gauge) =
            (vec![[T::zero(); STRIP]; self.ensemble.k], self.margins.gauge());
        for strip in block.strips() {
            let outcomes = &outcomes[strip.first..][..strip.len];
            strip.distances(&self.centers, &mut tile);
            let mut labels =
                if outcomes.iter().any(Option::is_none) { least(&tile).0 } else { [0; STRIP] };
            for (label, outcome) in labels.iter_mut().zip(outcomes) {
                *label = outcome.map_or(*label, |outcome| outcome.label);
            }
            let distances: Line<T> = std::array::from_fn(|lane| tile[labels[lane]][lane]);
            let margins = gauge.measure(&labels, &tile);
            for (lane, outcome) in outcomes.iter().enumerate() {
                let share = outcome.map_or(0.0, |outcome| outcome.share);
                visit(Judged {
                    row: strip.first + lane,
                    label: labels[lane],
                    standing: Standing { share, margin: margins[lane].widen() },
                    distance: distances[lane].widen(),
                    gauge: &gauge,
                });
            }
        }
    }
}
