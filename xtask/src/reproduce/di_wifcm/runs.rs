//! Every method on one set, with the same gaps and the same starts.

use anyhow::Result;
use cluster_core::synthetic::with_gaps;
use cluster_core::{Fitted, Input, Report, Scaling};
use cluster_fuzzy::{DiWifcm, NeighborIntervals, Start, Strategy, density_weights};
use cluster_metrics::misclassified;
use ndarray::Array2;

use super::opening::Opening;
use crate::{
    datasets::Set,
    reproduce::{
        prepare::Scaled,
        rivals::{fcm_from, glw_fcm, ifcm_from, ifrbf_ifcm, is_hac, mis_fcm, neighbor_spans},
        sample::{Sample, repeat},
    },
};

/// The percentages of cells that are removed.
pub(super) const RATES: [f64; 4] = [5.0, 10.0, 15.0, 20.0];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Wds,
    Pds,
    Ocs,
    Nps,
    IsHac,
    MisFcm,
    GlwFcm,
    IfrbfIfcm,
    DiWifcm,
    /// DI-WIFCM without its density weights.
    Unweighted,
    /// DI-WIFCM with the rivals' plain neighbour spans.
    PlainSpans,
    Default,
}

pub(super) const CLASSIC: [Method; 4] = [Method::Wds, Method::Pds, Method::Ocs, Method::Nps];
pub(super) const RECENT: [Method; 4] =
    [Method::IsHac, Method::MisFcm, Method::GlwFcm, Method::IfrbfIfcm];
pub(super) const PARTS: [Method; 2] = [Method::Unweighted, Method::PlainSpans];

impl Method {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Wds => "WDS",
            Self::Pds => "PDS",
            Self::Ocs => "OCS",
            Self::Nps => "NPS",
            Self::IsHac => "IS-HAC†",
            Self::MisFcm => "MIS-FCM†",
            Self::GlwFcm => "GLW-FCM†",
            Self::IfrbfIfcm => "IFRBF-IFCM†",
            Self::DiWifcm => "DI-WIFCM",
            Self::Unweighted => "no density weights",
            Self::PlainSpans => "plain neighbour spans",
            Self::Default => "default",
        }
    }

    fn run(self, set: &Set, x: &Array2<f64>, start: &Array2<f64>, seed: u64) -> Result<Outcome> {
        let classic = |strategy| fcm_from(start.clone()).strategy(strategy).fit(x);
        match self {
            Self::Wds => Outcome::of(set, classic(Strategy::Wds)?),
            Self::Pds => Outcome::of(set, classic(Strategy::Pds)?),
            Self::Ocs => Outcome::of(set, classic(Strategy::Ocs)?),
            Self::Nps => Outcome::of(set, classic(Strategy::Nps)?),
            Self::IsHac => Outcome::of(set, is_hac(x, start, seed)?),
            Self::MisFcm => Outcome::of(set, mis_fcm(&neighbor_spans(x)?, start)?),
            Self::GlwFcm => Outcome::of(set, glw_fcm(x, start, seed)?),
            Self::IfrbfIfcm => Outcome::of(set, ifrbf_ifcm(x, start, seed)?),
            Self::DiWifcm => {
                Outcome::of(set, DiWifcm::paper(set.k).start(Start::Given(start.clone())).fit(x)?)
            }
            Self::Unweighted => {
                let intervals = NeighborIntervals::paper().fit(x)?.intervals(x.view())?;
                Outcome::of(set, ifcm_from(start).fit(&intervals)?)
            }
            Self::PlainSpans => {
                let spans = neighbor_spans(x)?;
                let weights = density_weights(&spans, seed)?;
                Outcome::of(set, ifcm_from(start).fit(Input::from(&spans).weights(weights.view()))?)
            }
            Self::Default => {
                let scaled = Scaled::new(x, Scaling::Auto)?;
                let start = Start::Given(scaled.scaler.transform(start.view())?);
                Outcome::of(set, DiWifcm::new(set.k).start(start).fit(&scaled.x)?)
            }
        }
    }
}

pub(super) struct Outcome {
    errors: f64,
    pub(super) report: Report,
}

impl Outcome {
    fn of<M>(set: &Set, fit: Fitted<M>) -> Result<Self> {
        Ok(Self {
            errors: misclassified(&set.truth, fit.partition.labels())? as f64,
            report: fit.report,
        })
    }
}

/// The runs at one rate of gaps.
pub(super) struct Trial {
    pub(super) rate: f64,
    runs: Vec<Vec<(Method, Outcome)>>,
}

impl Trial {
    pub(super) fn outcomes(&self, method: Method) -> impl Iterator<Item = &Outcome> {
        self.runs.iter().flatten().filter(move |run| run.0 == method).map(|run| &run.1)
    }

    pub(super) fn errors(&self, method: Method) -> Sample {
        self.outcomes(method).map(|outcome| outcome.errors).collect()
    }

    pub(super) fn iterations(&self, method: Method) -> Sample {
        self.outcomes(method).map(|outcome| outcome.report.iterations as f64).collect()
    }
}

pub(super) struct Results {
    pub(super) name: String,
    /// One for each of [`RATES`].
    pub(super) trials: Vec<Trial>,
}

impl Results {
    /// Runs `rivals`, DI-WIFCM and the default preset.
    pub(super) fn measure(
        set: &Set,
        rivals: &[Method],
        opening: Opening,
        runs: u64,
    ) -> Result<Self> {
        let trial = |rate: f64| {
            let runs = repeat(runs, |run| {
                // Each rate has gaps of its own, so that the runs of all rates are independent.
                let seed = 1000 * rate as u64 + run;
                let x = with_gaps(&set.numbers, rate / 100.0, seed);
                let start = opening.centers(&x, set.k, seed)?;
                let methods = rivals.iter().copied().chain([Method::DiWifcm, Method::Default]);
                methods.map(|method| Ok((method, method.run(set, &x, &start, seed)?))).collect()
            })?;
            Ok(Trial { rate, runs })
        };
        Ok(Self {
            name: set.name.clone(),
            trials: RATES.into_iter().map(trial).collect::<Result<_>>()?,
        })
    }

    /// A measure over the runs of every rate.
    pub(super) fn pooled(&self, measure: impl Fn(&Trial) -> Sample) -> Sample {
        self.trials.iter().flat_map(|trial| measure(trial).0).collect()
    }
}
