//! Choosing a method, and turning options into its settings.

use cluster_core::{Fitted, Float, Scaling};
use cluster_fuzzy::{DiWifcm, Fkp, FuzzyCMeans, KPrototypes, NeighborIntervals, Prototypes, Wfkp};
use cluster_kmeans::{KMeans, Start};
use cluster_threeway::{Columns, ThreeWay};
use ndarray::Array2;

use crate::{
    Distance, Error, FitOptions, Method, Preset, Result, features::Features, model::Learned,
};

impl Preset {
    pub(crate) fn intervals(self, neighbors: Option<usize>) -> NeighborIntervals {
        let settings =
            if self == Self::Paper { NeighborIntervals::paper() } else { NeighborIntervals::new() };
        settings.set(neighbors, NeighborIntervals::neighbors)
    }
}

/// The settings that every method has, by the same names.
macro_rules! settings {
    ($preset:ident, $settings:ident, $k:expr, $start:expr, $options:expr) => {
        (if $options.preset == Preset::Paper { $preset::paper($k) } else { $preset::new($k) })
            .seed($options.seed)
            .set($start.map(Start::Given), $settings::start)
            .set($options.n_init, $settings::n_init)
            .set($options.max_iter, $settings::max_iter)
            .set($options.tol, $settings::tol)
    };
}

/// The k-means that these options describe.
pub(crate) fn kmeans(k: usize, start: Option<Array2<f64>>, options: &FitOptions) -> KMeans {
    settings!(KMeans, KMeans, k, start, options)
}

impl Method {
    const MIXED: &[Self] = &[Self::Wfkp, Self::Fkp, Self::Kprototypes];

    /// The method for a table, and why.
    pub(crate) fn choose(
        options: &FitOptions,
        features: &Features,
    ) -> Result<(Self, &'static str)> {
        features.require_any()?;
        let (method, why) = match options.method {
            Some(method) => (method, "as asked"),
            None if !features.categorical.is_empty() => {
                (Self::Wfkp, "because some features are categories")
            }
            None if options.distance == Distance::Mahalanobis => {
                (Self::Kmeans, "for Mahalanobis distance")
            }
            None => (Self::ThreeWay, "because every feature is numeric"),
        };
        if let Some(column) =
            features.categorical.first().filter(|_| !Self::MIXED.contains(&method))
        {
            let name = &features.table.names()[column.column];
            let problem = format!(
                "column {name:?} holds categories, and {method} takes only numbers; \
                 use --method wfkp, or leave the column out with --ignore or --truth"
            );
            return Err(Error::data(features.table, problem));
        }
        method.check(options)?;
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
    fn check(self, options: &FitOptions) -> Result<()> {
        let three_way: &[Self] = &[Self::ThreeWay];
        let fuzzy = &[Self::Fcm, Self::Ifcm, Self::DiWifcm, Self::Fkp, Self::Wfkp];
        let particular = [
            ("--runs", options.runs.is_some(), three_way),
            ("--attributes", options.attributes.is_some(), three_way),
            ("--core", options.core.is_some(), three_way),
            ("--fuzziness", options.fuzziness.is_some(), fuzzy),
            ("--missing-strategy", options.missing_strategy.is_some(), &[Self::Fcm, Self::Ifcm]),
            ("--neighbors", options.neighbors.is_some(), &[Self::DiWifcm]),
            ("--gamma", options.gamma.is_some(), Self::MIXED),
            (
                "--distance mahalanobis",
                options.distance == Distance::Mahalanobis,
                &[Self::Kmeans, Self::Fcm],
            ),
        ];
        match particular.into_iter().find(|(_, given, takers)| *given && !takers.contains(&self)) {
            Some((flag, _, takers)) => Err(Error::Usage(format!(
                "{flag} does not apply to {self}; drop it, or use --method {}",
                takers[0]
            ))),
            None => Ok(()),
        }
    }

    /// Fits the scaled numbers `x`, with the categories of `features` if the method takes them.
    pub(crate) fn run<T: Float>(
        self,
        features: &Features,
        x: &Array2<T>,
        k: usize,
        start: Option<Array2<f64>>,
        options: &FitOptions,
    ) -> Result<Fitted<Learned>> {
        let (input, explain) = (features.input(x), |error| features.explain(error));
        let mixed = |settings: Prototypes| {
            let settings = settings
                .set(options.fuzziness, Prototypes::fuzziness)
                .set(options.gamma, Prototypes::gamma);
            let rows = features.mixed(x)?;
            Ok(keep(settings.fit(rows.input_like(&input)).map_err(explain)?, Learned::Prototypes))
        };
        match self {
            Self::Kmeans => {
                Ok(keep(kmeans(k, start, options).fit(input).map_err(explain)?, Learned::Kmeans))
            }
            Self::ThreeWay => {
                let settings = settings!(ThreeWay, ThreeWay, k, start, options)
                    .set(options.runs, ThreeWay::runs)
                    .set(options.attributes.map(Columns::Share), ThreeWay::columns)
                    .set(options.core, ThreeWay::core);
                Ok(keep(
                    settings.fit(input).map_err(|error| features.explain_three_way(error))?,
                    Learned::ThreeWay,
                ))
            }
            Self::Fcm | Self::Ifcm => {
                let settings = settings!(FuzzyCMeans, FuzzyCMeans, k, start, options)
                    .set(options.fuzziness, FuzzyCMeans::fuzziness)
                    .set(options.missing_strategy, FuzzyCMeans::strategy);
                Ok(keep(settings.fit(input).map_err(explain)?, Learned::Fuzzy))
            }
            Self::DiWifcm => {
                let settings = settings!(DiWifcm, DiWifcm, k, start, options)
                    .set(options.fuzziness, DiWifcm::fuzziness)
                    .intervals(options.preset.intervals(options.neighbors));
                Ok(keep(settings.fit(input).map_err(explain)?, Learned::DiWifcm))
            }
            Self::Kprototypes => mixed(settings!(KPrototypes, Prototypes, k, start, options)),
            Self::Fkp => mixed(settings!(Fkp, Prototypes, k, start, options)),
            Self::Wfkp => mixed(settings!(Wfkp, Prototypes, k, start, options)),
        }
    }
}

fn keep<M>(
    Fitted { model, partition, report }: Fitted<M>,
    wrap: fn(M) -> Learned,
) -> Fitted<Learned> {
    Fitted { model: wrap(model), partition, report }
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
