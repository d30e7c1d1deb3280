//! Prototypes, and the dissimilarity of rows to them.

use cluster_core::{
    Float,
    kernel::{Line, Panels, STRIP, Strip, vectorize},
    linalg::Cholesky,
    mixed::{LevelTable, Mismatch, Profile},
    rows::Block,
};
use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

/// The clusters whose costs for one level lie side by side, and are added as one vector.
pub(super) const GROUP: usize = 8;

/// What a dissimilarity is made of, besides the prototypes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Metric {
    pub(super) levels: LevelTable,
    pub(super) mismatch: Mismatch,
    pub(super) gamma: f64,
    /// The weight of each column.
    pub(super) weights: Vec<f64>,
    /// The factors of the correlation between categorical columns, if that counts.
    pub(super) whitener: Option<Cholesky>,
}

/// The prototypes of all clusters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct State {
    /// Clusters by numeric columns, in the coordinates of the rows.
    pub(super) means: Vec<f64>,
    /// Slots by clusters.
    #[serde(with = "by_cluster")]
    pub(super) frequencies: Array2<f64>,
}

/// Saves the frequencies cluster by cluster, which keeps `k` where there is no categorical column.
mod by_cluster {
    use cluster_core::saved::matrix;
    use ndarray::Array2;
    use serde::{Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(table: &Array2<f64>, to: S) -> Result<S::Ok, S::Error> {
        matrix::serialize(&table.t().to_owned(), to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Array2<f64>, D::Error> {
        Ok(matrix::deserialize(from)?.t().as_standard_layout().into_owned())
    }
}

impl State {
    /// Prototypes that are these packed rows.
    pub(super) fn of_rows<T: Float>(rows: &[T], profile: &Profile<T>) -> Self {
        let (levels, k) = (&profile.levels, rows.len() / profile.typical.len());
        let mut state = Self {
            means: vec![0.0; k * levels.numeric()],
            frequencies: Array2::zeros((levels.slots(), k)),
        };
        for (cluster, row) in rows.chunks(profile.typical.len()).enumerate() {
            state.move_to_row(cluster, row, profile);
        }
        state
    }

    /// Makes one prototype a packed row. Its gaps take after the whole table.
    pub(super) fn move_to_row<T: Float>(
        &mut self,
        cluster: usize,
        row: &[T],
        profile: &Profile<T>,
    ) {
        let (levels, numeric) = (&profile.levels, profile.levels.numeric());
        for (column, mean) in self.means[cluster * numeric..][..numeric].iter_mut().enumerate() {
            *mean =
                (if row[column].is_nan() { profile.typical[column] } else { row[column] }).widen();
        }
        for (slots, own) in levels.columns().zip(levels.slots_of(row.iter().copied())) {
            for slot in slots {
                self.frequencies[[slot, cluster]] = if own == levels.slots() {
                    profile.frequencies[slot]
                } else {
                    f64::from(slot == own)
                };
            }
        }
    }

    pub(super) fn k(&self) -> usize {
        self.frequencies.ncols()
    }

    /// The most frequent code of each categorical column in one cluster.
    pub(super) fn modes(&self, cluster: usize, levels: &LevelTable) -> impl Iterator<Item = usize> {
        levels
            .columns()
            .map(move |slots| Mismatch::mode(self.frequencies.slice(s![slots, cluster])))
    }

    /// The prototypes as points at the squared distances `Σ w Δv² + γ Σ w ‖Δf‖² / 2`, and their width.
    /// Where only the modes count, `f` is the mode's one-hot vector.
    pub(super) fn points<T: Float>(&self, metric: &Metric) -> (Vec<T>, usize) {
        let (levels, numeric) = (&metric.levels, metric.levels.numeric());
        let mut points = Vec::with_capacity(self.k() * (numeric + levels.slots()));
        for cluster in 0..self.k() {
            let means = self.means[cluster * numeric..][..numeric].iter().zip(&metric.weights);
            points.extend(means.map(|(mean, weight)| T::narrow(mean * weight.sqrt())));
            for ((slots, mode), weight) in
                levels.columns().zip(self.modes(cluster, levels)).zip(&metric.weights[numeric..])
            {
                let (scale, mode) = ((metric.gamma * weight / 2.0).sqrt(), slots.start + mode);
                points.extend(slots.map(|slot| match metric.mismatch {
                    Mismatch::Mode => T::narrow(scale * f64::from(slot == mode)),
                    _ => T::narrow(scale * self.frequencies[[slot, cluster]]),
                }));
            }
        }
        (points, numeric + levels.slots())
    }
}

/// A block with its two kinds of column apart.
pub(super) struct Split<T> {
    /// The numeric columns, if there are any, and those times the roots of their weights, if not all 1.
    pub(super) numbers: Option<Panels<T>>,
    weighted: Option<Panels<T>>,
    /// Row after row, the slot of each categorical cell; the padding is missing.
    pub(super) slots: Vec<u32>,
}

impl<T: Float> Split<T> {
    pub(super) fn new(block: &Block<T>, metric: &Metric) -> Self {
        let (levels, numeric) = (&metric.levels, metric.levels.numeric());
        let numbers = (numeric > 0).then(|| Panels::select(block, &Vec::from_iter(0..numeric)));
        let roots = metric.roots::<T>();
        let weighted = numbers.as_ref().filter(|_| roots.iter().any(|&root| root != T::one()));
        let weighted = weighted.map(|numbers| numbers.map(|_, column, cell| cell * roots[column]));
        let mut slots = Vec::with_capacity(block.strips().len() * STRIP * levels.categorical());
        (0..block.rows())
            .for_each(|row| slots.extend(levels.slots_of(block.row(row)).map(|slot| slot as u32)));
        slots.resize(block.strips().len() * STRIP * levels.categorical(), levels.slots() as u32);
        Self { numbers, weighted, slots }
    }
}

impl Metric {
    fn roots<T: Float>(&self) -> Vec<T> {
        self.weights[..self.levels.numeric()]
            .iter()
            .map(|weight| T::narrow(weight.sqrt()))
            .collect()
    }
}

/// Prototypes and a metric, made ready to measure rows.
pub(super) struct Ruler<T> {
    means: Vec<T>,
    /// For each [`GROUP`] of clusters: `γ w φ` for each slot, and then 0 for a missing cell. With a
    /// whitener they are square roots.
    costs: Vec<Vec<[T; GROUP]>>,
    whitener: Option<Array2<T>>,
    categorical: usize,
}

impl<T: Float> Ruler<T> {
    pub(super) fn new(state: &State, metric: &Metric) -> Self {
        let (levels, roots) = (&metric.levels, metric.roots::<T>());
        let means = state
            .means
            .iter()
            .zip(roots.iter().cycle())
            .map(|(&mean, &root)| T::narrow(mean) * root)
            .collect();
        let mismatches = levels.costs(metric.mismatch, &state.frequencies);
        let mut costs =
            vec![vec![[T::zero(); GROUP]; levels.slots() + 1]; state.k().div_ceil(GROUP)];
        for (slots, weight) in levels.columns().zip(&metric.weights[levels.numeric()..]) {
            for slot in slots {
                for (cluster, mismatch) in mismatches.row(slot).iter().enumerate() {
                    let cost = metric.gamma * weight * mismatch;
                    costs[cluster / GROUP][slot][cluster % GROUP] =
                        T::narrow(if metric.whitener.is_some() { cost.sqrt() } else { cost });
                }
            }
        }
        let whitener = metric.whitener.as_ref().map(|whitener| whitener.inverse.mapv(T::narrow));
        Self { means, costs, whitener, categorical: levels.categorical() }
    }

    /// Fills `tile` with the dissimilarities of a strip of the block that `split` was made from.
    pub(super) fn measure(&self, split: &Split<T>, strip: Strip<T>, tile: &mut [Line<T>]) {
        match split.weighted.as_ref().or(split.numbers.as_ref()) {
            Some(numbers) => numbers.strip(strip.first / STRIP).distances(&self.means, tile),
            None => tile.fill([T::zero(); STRIP]),
        }
        if self.categorical == 0 {
            return;
        }
        let rows = &split.slots[strip.first * self.categorical..][..STRIP * self.categorical];
        vectorize(
            #[inline(always)]
            || {
                for (costs, lines) in self.costs.iter().zip(tile.chunks_mut(GROUP)) {
                    for (lane, slots) in (0..STRIP).zip(rows.chunks_exact(self.categorical)) {
                        let sums = match &self.whitener {
                            None => combine(costs, slots.iter().map(|&slot| (slot, T::one()))),
                            Some(whitener) => correlated(costs, slots, whitener),
                        };
                        lines.iter_mut().zip(sums).for_each(|(line, sum)| line[lane] += sum);
                    }
                }
            },
        );
    }
}

/// The sum of the costs of some slots, each times its factor.
#[inline(always)]
fn combine<T: Float>(costs: &[[T; GROUP]], terms: impl Iterator<Item = (u32, T)>) -> [T; GROUP] {
    let mut sums = [T::zero(); GROUP];
    for (slot, factor) in terms {
        let costs = &costs[slot as usize];
        for member in 0..GROUP {
            sums[member] += factor * costs[member];
        }
    }
    sums
}

/// `‖L⁻¹ s‖²`, where `s` holds the costs of a row's slots.
#[inline(always)]
fn correlated<T: Float>(costs: &[[T; GROUP]], slots: &[u32], whitener: &Array2<T>) -> [T; GROUP] {
    let mut sums = [T::zero(); GROUP];
    for (index, factors) in whitener.rows().into_iter().enumerate() {
        let whitened = combine(costs, slots[..=index].iter().copied().zip(factors.iter().copied()));
        for member in 0..GROUP {
            sums[member] += whitened[member] * whitened[member];
        }
    }
    sums
}
