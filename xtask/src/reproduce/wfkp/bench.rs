//! A mixed set, ready for each preset, and the starts that all methods share.

use anyhow::Result;
use cluster_core::{Fitted, MISSING_LEVEL, Mixed, Scaler, Scaling};
use cluster_fuzzy::{KPrototypes, PrototypeModel, Prototypes, Start, Wfkp};
use ndarray::{Array2, s};

use crate::{
    datasets::Set,
    reproduce::{prepare::Scaled, rivals::prototypes},
};

pub(super) struct Bench<'a> {
    pub(super) set: &'a Set,
    /// The rows with their numbers scaled from 0 to 1. Starts are in these units.
    pub(super) unit: Mixed<f64>,
    auto: Mixed<f64>,
    scalers: [Scaler; 2],
}

impl<'a> Bench<'a> {
    pub(super) fn new(set: &'a Set) -> Result<Self> {
        let (unit, auto) = (
            Scaled::new(&set.numbers, Scaling::MinMax)?,
            Scaled::new(&set.numbers, Scaling::Auto)?,
        );
        let mixed = |scaled: &Scaled| Mixed::new(scaled.x.view(), set.levels.view());
        Ok(Self {
            set,
            unit: mixed(&unit)?,
            auto: mixed(&auto)?,
            scalers: [unit.scaler, auto.scaler],
        })
    }

    /// The prototypes of the best of ten k-prototypes runs from random rows.
    pub(super) fn best_of_ten(&self, seed: u64) -> Result<Array2<f64>> {
        Ok(prototypes(&KPrototypes::paper(self.set.k).n_init(10).seed(seed).fit(&self.unit)?.model))
    }

    pub(super) fn fit(
        &self,
        method: Prototypes,
        start: &Array2<f64>,
    ) -> Result<Fitted<PrototypeModel>> {
        Ok(method.start(Start::Given(start.clone())).fit(&self.unit)?)
    }

    /// The default WFKP, on its own scaling.
    pub(super) fn fit_default(
        &self,
        start: &Array2<f64>,
        seed: u64,
    ) -> Result<Fitted<PrototypeModel>> {
        let ([unit, auto], mut start) = (&self.scalers, start.clone());
        for ((_, column), cell) in start.slice_mut(s![.., ..self.unit.numeric()]).indexed_iter_mut()
        {
            *cell = auto.columns()[column].apply(unit.columns()[column].invert(*cell));
        }
        Ok(Wfkp::new(self.set.k).seed(seed).start(Start::Given(start)).fit(&self.auto)?)
    }

    /// Numbers between which the squared distance is the unweighted dissimilarity at this `gamma`.
    pub(super) fn one_hot(&self, gamma: f64) -> Array2<f64> {
        let mut x = self.unit.view().slice(s![.., ..self.unit.numeric()]).to_owned();
        for codes in self.set.levels.columns() {
            let last = codes.iter().filter(|&&code| code != MISSING_LEVEL).max();
            for level in 0..=last.copied().unwrap_or(0) {
                let flag = codes.mapv(|code| match code {
                    MISSING_LEVEL => f64::NAN,
                    _ => f64::from(code == level) * (gamma / 2.0).sqrt(),
                });
                x.push_column(flag.view()).expect("a flag for each row");
            }
        }
        x
    }
}
