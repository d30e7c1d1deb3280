//! What the driver must know before the first pass.

use serde::{Deserialize, Serialize};

use super::{Job, Shard};
use crate::{
    Error, Float, Input, Result,
    engine::{Merge, RowSource},
    rows::{spaced_rows, typical_value},
};

/// One shard, before it is packed.
#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    typical: Vec<Option<f64>>,
    weight_unit: f64,
}

impl Survey {
    pub(super) fn of<T: Float>(input: &Input<T>) -> Self {
        let counted: Vec<usize> = input.counted_rows().collect();
        let typical = input.values.columns().into_iter().map(|cells| {
            let cell = |row: usize| cells[counted[row]].widen();
            typical_value(spaced_rows(counted.len()).map(cell), (0..counted.len()).map(cell))
        });
        Self { typical: typical.collect(), weight_unit: input.weight_unit() }
    }
}

/// The coordinates and the weight unit that all shards share, so that their sums add up.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Frame {
    pub(super) origin: Vec<f64>,
    pub(super) weight_unit: f64,
}

impl Frame {
    /// `None` if no row of any weight has a value.
    pub(super) fn of(surveys: &[Survey]) -> Result<Option<Self>> {
        if surveys.iter().all(|survey| survey.typical.iter().all(Option::is_none)) {
            return Ok(None);
        }
        let columns = surveys[0].typical.len();
        for survey in surveys {
            Error::check_shape("columns in every shard", columns, survey.typical.len())?;
        }
        let median = |column: usize| {
            let mut values = Vec::from_iter(surveys.iter().filter_map(|own| own.typical[column]));
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().ok_or(Error::EmptyColumn { column })
        };
        Ok(Some(Self {
            origin: (0..columns).map(median).collect::<Result<_>>()?,
            weight_unit: surveys.iter().map(|survey| survey.weight_unit).fold(0.0, f64::max),
        }))
    }
}

/// Asks for the [`Load`].
#[derive(Serialize, Deserialize)]
pub(super) struct Weigh;

/// What packed rows amount to.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Load {
    pub(super) rows: usize,
    pub(super) weight: f64,
    pub(super) has_gaps: bool,
    /// The largest centred cell.
    pub(super) spread: f64,
}

impl Merge for Load {
    fn merge(&mut self, later: Self) {
        self.rows += later.rows;
        self.weight += later.weight;
        self.has_gaps |= later.has_gaps;
        self.spread = self.spread.max(later.spread);
    }
}

impl<T: Float> Job<T> for Weigh {
    const NAME: &'static str = "weigh";
    type Reply = Load;

    fn work(self, shard: &Shard<T>) -> Result<Load> {
        shard.rows.sum(|block| {
            let weights = || (0..block.rows()).map(|row| block.weight(row));
            Load {
                rows: weights().filter(|&weight| weight > 0.0).count(),
                weight: weights().sum(),
                has_gaps: block.has_gaps(),
                spread: block.spread,
            }
        })
    }
}
