//! The fitted prototypes and weights, and the labels that they give.

use cluster_core::{
    Error, Float, Input, Mixed, MixedInput, Partition, Result,
    assign::{Assigned, Centers, Targets},
    checked_serde,
    distances::write_roots,
    kernel::{STRIP, least},
    margin::{Margins, confidence},
    rows::Rows,
    saved::{Checked, in_range, require},
};
use ndarray::{Array2, s};

use super::ruler::{Metric, Ruler, Split, State};
use crate::membership::{Softener, write_rows};

checked_serde! {
    /// What [`Prototypes`](crate::Prototypes) learned.
    #[derive(Debug, Clone, PartialEq)]
    pub struct PrototypeModel {
        /// Each prototype's means and modes.
        pub(super) centers: Centers,
        pub(super) state: State,
        pub(super) metric: Metric,
        pub(super) fuzziness: Option<f64>,
        /// Whether any training row had each slot.
        pub(super) seen: Vec<bool>,
    }
}

impl PrototypeModel {
    fn check(&self) -> Checked {
        let (k, origin) = (self.centers.k(), self.centers.origin());
        let Metric { levels, gamma, weights, whitener, .. } = &self.metric;
        let (numeric, categorical) = (levels.numeric(), levels.categorical());
        let has_columns = origin.len().checked_sub(categorical) == Some(numeric);
        require(
            has_columns && weights.len() == origin.len(),
            "the columns do not match the centres",
        )?;
        let is_weight = |weight: &f64| (0.0..1e280).contains(weight);
        require(weights.iter().chain([gamma]).all(is_weight), "a weight is out of range")?;
        let State { means, frequencies } = &self.state;
        let has_means = means.len() == k * numeric && in_range(means);
        let has_frequencies = frequencies.dim() == (levels.slots(), k)
            && frequencies.iter().all(|frequency| (0.0..=1.0).contains(frequency))
            && self.seen.len() == levels.slots();
        require(has_means && has_frequencies, "the prototypes do not match the columns")?;
        let is_square = |matrix: &Array2<f64>| matrix.dim() == (categorical, categorical);
        let has_factors =
            whitener.iter().all(|own| is_square(&own.inverse) && in_range(&own.inverse));
        require(has_factors, "the correlations do not match the categorical columns")?;
        self.fuzziness.map_or(Ok(()), crate::fuzziness::check_saved)
    }

    /// The means of the numeric columns, one row per cluster.
    pub fn centers(&self) -> Array2<f64> {
        self.centers.to_array().slice(s![.., ..self.metric.levels.numeric()]).to_owned()
    }

    /// The code of the most frequent level of each categorical column, one row per cluster.
    pub fn modes(&self) -> Array2<u32> {
        self.centers
            .to_array()
            .slice(s![.., self.metric.levels.numeric()..])
            .mapv(|code| code as u32)
    }

    /// For each categorical column: clusters by codes, the frequency of each level.
    pub fn frequencies(&self) -> Vec<Array2<f64>> {
        let of_column = |slots: std::ops::Range<usize>| {
            let mut table = Array2::zeros((self.state.k(), slots.len() - 1));
            for cluster in 0..self.state.k() {
                let own = self.state.frequencies.slice(s![slots.start..slots.end - 1, cluster]);
                table.row_mut(self.centers.numbering.of(cluster)).assign(&own);
            }
            table
        };
        self.metric.levels.columns().map(of_column).collect()
    }

    /// The weight of each column, numeric ones first. Within each kind the learned ones average 1.
    pub fn weights(&self) -> &[f64] {
        &self.metric.weights
    }

    /// The `γ` that was used.
    pub fn gamma(&self) -> f64 {
        self.metric.gamma
    }

    /// The fuzzifier that was used, or `None` for hard clusters.
    pub fn fuzziness(&self) -> Option<f64> {
        self.fuzziness
    }

    /// Labels each row with its least dissimilar prototype. Its confidence is its top membership, or
    /// for hard clusters `(1 + margin) / 2`.
    pub fn predict<T: Float>(&self, rows: &Mixed<T>) -> Result<Partition> {
        Ok(self.assign(&self.input(rows)?, None)?.numbered(&self.centers.numbering))
    }

    /// Each row's membership of each cluster. Every row sums to 1; hard clusters give 0 or 1.
    pub fn memberships<T: Float>(&self, rows: &Mixed<T>) -> Result<Array2<f64>> {
        let (ruler, k) = (Ruler::new(&self.state, &self.metric), self.state.k());
        Targets::new(&self.input(rows)?, &self.centers, None)?.tabulate(|block, table| {
            let (split, mut tile) = (Split::new(block, &self.metric), vec![[T::zero(); STRIP]; k]);
            for strip in block.strips() {
                ruler.measure(&split, strip, &mut tile);
                let table = &mut table[strip.first * k..];
                if let Some(m) = self.fuzziness {
                    Softener::new(m).memberships(&mut tile);
                    write_rows(&tile, table);
                } else {
                    table
                        .chunks_mut(k)
                        .zip(least(&tile).0)
                        .for_each(|(row, label)| row[label] = 1.0);
                }
            }
        })
    }

    /// Rows by clusters: the square root of the dissimilarity to each prototype.
    pub fn distances<T: Float>(&self, rows: &Mixed<T>) -> Result<Array2<f64>> {
        let ruler = Ruler::new(&self.state, &self.metric);
        Targets::new(&self.input(rows)?, &self.centers, None)?.tabulate(|block, table| {
            let split = Split::new(block, &self.metric);
            let mut tile = vec![[T::zero(); STRIP]; self.state.k()];
            for strip in block.strips() {
                ruler.measure(&split, strip, &mut tile);
                write_roots(strip, &tile, table);
            }
        })
    }

    /// The objective over any rows.
    pub fn objective<'a, T: Float>(&self, rows: impl Into<MixedInput<'a, T>>) -> Result<f64> {
        let (input, numeric) = rows.into().into_parts();
        self.check_numeric(numeric)?;
        input.check()?;
        Ok(self.assign(&input, None)?.objective())
    }

    /// For each categorical column, whether any training row had each code.
    pub fn seen_levels(&self) -> Vec<&[bool]> {
        self.metric.levels.columns().map(|slots| &self.seen[slots]).collect()
    }

    fn check_numeric(&self, numeric: usize) -> Result<()> {
        Error::check_shape("numeric columns, as in the fit", self.metric.levels.numeric(), numeric)
    }

    fn input<'a, T: Float>(&self, rows: &'a Mixed<T>) -> Result<Input<'a, T>> {
        self.check_numeric(rows.numeric())?;
        Error::check_shape(
            "columns, as in the fit",
            self.metric.weights.len(),
            rows.view().ncols(),
        )?;
        Ok(Input::new(rows.view()))
    }

    pub(super) fn assign<T: Float>(
        &self,
        input: &Input<T>,
        packed: Option<&Rows<T>>,
    ) -> Result<Assigned> {
        let targets = Targets::new(input, &self.centers, packed)?;
        let (points, width) = self.state.points(&self.metric);
        let (ruler, margins) =
            (Ruler::new(&self.state, &self.metric), Margins::new(&points, width));
        targets.assign(|block, verdicts| {
            let (split, mut tile) =
                (Split::new(block, &self.metric), vec![[T::zero(); STRIP]; self.state.k()]);
            let mut gauge = margins.gauge();
            for strip in block.strips() {
                ruler.measure(&split, strip, &mut tile);
                let (labels, distances) = least(&tile);
                let fuzzy = self.fuzziness.map(|m| Softener::new(m).summarize(&tile));
                verdicts.add_objective(
                    block,
                    strip,
                    &fuzzy.map_or(distances, |(_, objective)| objective),
                );
                let margin = gauge.measure(&labels, &tile);
                let confidence = |lane: usize| match &fuzzy {
                    Some((top, _)) => top[lane].widen(),
                    None => confidence(1.0, margin[lane].widen()),
                };
                verdicts.set_by_margin(strip, &labels, &gauge, &margin, confidence);
            }
        })
    }
}
