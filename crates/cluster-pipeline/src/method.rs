//! Choosing a method, and turning options into its settings.

use cluster_core::{Fitted, Float, Partition, Report, Scaling};
use cluster_fuzzy::{DiWifcm, FuzzyCMeans, NeighborIntervals};
use cluster_kmeans::{KMeans, Start};
use cluster_threeway::{Columns, ThreeWay};
use ndarray::{Array2, Axis};

use crate::{Error, FitOptions, Method, Preset, Result, features::Features};

/// What every method gives, in scaled units.
pub(crate) struct Outcome {
    pub(crate) partition: Partition,
    pub(crate) report: Report,
    pub(crate) centers: Array2<f64>,
    /// Rows by clusters, if the method is fuzzy or they were asked for.
    pub(crate) memberships: Option<Array2<f64>>,
    pub(crate) fuzziness: Option<f64>,
}

impl Preset {
    pub(crate) fn intervals(self, neighbors: Option<usize>) -> NeighborIntervals {
        let settings =
            if self == Self::Paper { NeighborIntervals::paper() } else { NeighborIntervals::new() };
        settings.set(neighbors, NeighborIntervals::neighbors)
    }
}

impl Method {
    /// The method for a table, and why.
    pub(crate) fn choose(asked: Option<Self>, features: &Features) -> Result<(Self, &'static str)> {
        features.require_any()?;
        let (method, why) = match asked {
            Some(method) => (method, "as asked"),
            None => (Self::ThreeWay, "because every feature is numeric"),
        };
        if let Some(&column) = features.categorical().first() {
            let name = &features.table.names()[column];
            let problem = format!(
                "column {name:?} holds categories, and {method} takes only numbers; \
                 leave it out with --ignore, or name it with --truth"
            );
            return Err(Error::data(features.table, problem));
        }
        Ok((method, why))
    }

    pub(crate) fn scaling(self, options: &FitOptions) -> Scaling {
        options.scale.unwrap_or(match options.preset {
            Preset::Default => Scaling::Auto,
            Preset::Paper if matches!(self, Self::Fcm | Self::Ifcm | Self::DiWifcm) => {
                Scaling::None
            }
            Preset::Paper => Scaling::MinMax,
        })
    }

    /// Refuses an option that this method would ignore.
    pub(crate) fn check(self, options: &FitOptions) -> Result<()> {
        let three_way: &[Self] = &[Self::ThreeWay];
        let particular = [
            ("--runs", options.runs.is_some(), three_way),
            ("--attributes", options.attributes.is_some(), three_way),
            ("--core", options.core.is_some(), three_way),
            ("--fuzziness", options.fuzziness.is_some(), &[Self::Fcm, Self::Ifcm, Self::DiWifcm]),
            ("--missing-strategy", options.missing_strategy.is_some(), &[Self::Fcm, Self::Ifcm]),
            ("--neighbors", options.neighbors.is_some(), &[Self::DiWifcm]),
        ];
        match particular.into_iter().find(|(_, given, takers)| *given && !takers.contains(&self)) {
            Some((flag, _, takers)) => Err(Error::Usage(format!(
                "{flag} does not apply to {self}; drop it, or use --method {}",
                takers[0]
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn run<T: Float>(
        self,
        features: &Features,
        x: &Array2<T>,
        k: usize,
        start: Option<Array2<f64>>,
        options: &FitOptions,
    ) -> Result<Outcome> {
        // The settings that every method has, by the same names.
        macro_rules! settings {
            ($method:ident) => {
                (if options.preset == Preset::Paper { $method::paper(k) } else { $method::new(k) })
                    .seed(options.seed)
                    .set(start.map(Start::Given), $method::start)
                    .set(options.n_init, $method::n_init)
                    .set(options.max_iter, $method::max_iter)
                    .set(options.tol, $method::tol)
            };
        }
        let input = features.input(x);
        macro_rules! fuzzy {
            ($settings:expr) => {{
                let explain = |error| features.explain(error);
                let Fitted { model, partition, report } = $settings.fit(input).map_err(explain)?;
                let memberships = Some(model.memberships(x.view()).map_err(explain)?);
                let (centers, fuzziness) = (model.centers(), Some(model.fuzziness()));
                Ok(Outcome { partition, report, centers, memberships, fuzziness })
            }};
        }
        match self {
            Self::Fcm | Self::Ifcm => {
                let settings =
                    settings!(FuzzyCMeans).set(options.fuzziness, FuzzyCMeans::fuzziness);
                fuzzy!(settings.set(options.missing_strategy, FuzzyCMeans::strategy))
            }
            Self::DiWifcm => {
                let settings = settings!(DiWifcm).set(options.fuzziness, DiWifcm::fuzziness);
                fuzzy!(settings.intervals(options.preset.intervals(options.neighbors)))
            }
            Self::Kmeans => {
                let fit = settings!(KMeans).fit(input).map_err(|error| features.explain(error))?;
                let Fitted { model, partition, report } = fit;
                let belongs =
                    |(row, cluster): (usize, usize)| f64::from(partition.labels()[row] == cluster);
                let memberships =
                    options.memberships.then(|| Array2::from_shape_fn((x.nrows(), k), belongs));
                Ok(Outcome {
                    partition,
                    report,
                    centers: model.centers(),
                    memberships,
                    fuzziness: None,
                })
            }
            Self::ThreeWay => {
                let explain = |error| match error {
                    cluster_threeway::Error::Core(error) => features.explain(error),
                    other => Error::data(features.table, other),
                };
                let settings = settings!(ThreeWay)
                    .set(options.runs, ThreeWay::runs)
                    .set(options.attributes.map(Columns::Share), ThreeWay::columns)
                    .set(options.core, ThreeWay::core);
                let Fitted { model, partition, report } = settings.fit(input).map_err(explain)?;
                let votes = options
                    .memberships
                    .then(|| model.votes(x.view()))
                    .transpose()
                    .map_err(explain)?;
                let shares =
                    |votes: Array2<f64>| &votes / &votes.sum_axis(Axis(1)).insert_axis(Axis(1));
                Ok(Outcome {
                    partition,
                    report,
                    centers: model.centers(),
                    memberships: votes.map(shares),
                    fuzziness: None,
                })
            }
        }
    }
}

trait Set: Sized {
    /// Calls a chained setter if there is a value for it.
    fn set<V>(self, value: Option<V>, setter: fn(Self, V) -> Self) -> Self {
        match value {
            Some(value) => setter(self, value),
            None => self,
        }
    }
}

impl<S> Set for S {}
