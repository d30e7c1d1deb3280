//! Choosing a method, and turning options into its settings.

use std::sync::Arc;

use cluster_core::{Fitted, Float, Mahalanobis, Report, Scaling, Stream, Streamed};
use cluster_fuzzy::{DiWifcm, Fkp, FuzzyCMeans, KPrototypes, NeighborIntervals, Prototypes, Wfkp};
use cluster_kmeans::{KMeans, Start};
use cluster_threeway::{Columns, ThreeWay};

use crate::{
    Distance, Error, FitOptions, Method, Preset, Result,
    features::Features,
    model::{Fit, Learned, seen_by},
    prepared::Prepared,
    progress::Stage,
    setup::Setup,
    stream::Scaled,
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
            .set($start.map(|start| Start::Given(start.as_centers())), $settings::start)
            .set($options.n_init, $settings::n_init)
            .set($options.max_iter, $settings::max_iter)
            .set($options.tol, $settings::tol)
    };
}

impl Method {
    const MIXED: &[Self] = &[Self::Wfkp, Self::Fkp, Self::Kprototypes];

    pub(crate) fn takes_categories(self) -> bool {
        Self::MIXED.contains(&self)
    }

    /// The quick hard method that stands in for this one while k is chosen.
    pub(crate) fn scout(self) -> Self {
        if self.takes_categories() { Self::Kprototypes } else { Self::Kmeans }
    }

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
        if let Some(column) = features.categorical.first().filter(|_| !method.takes_categories()) {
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
    pub(crate) fn check(self, options: &FitOptions) -> Result<()> {
        if options.distance == Distance::Mahalanobis && !options.shaping.column_weights.is_empty() {
            let problem = "Mahalanobis distance undoes any --column-weight; drop one of the two";
            return Err(Error::Usage(problem.into()));
        }
        let three_way: &[Self] = &[Self::ThreeWay];
        let fuzzy = &[Self::Fcm, Self::Ifcm, Self::DiWifcm, Self::Fkp, Self::Wfkp];
        let particular = [
            ("--runs", options.runs.is_some(), three_way),
            ("--attributes", options.attributes.is_some(), three_way),
            ("--core", options.core.is_some(), three_way),
            ("--fuzziness", options.fuzziness.is_some(), fuzzy),
            ("--missing-strategy", options.missing_strategy.is_some(), &[Self::Fcm, Self::Ifcm]),
            ("--neighbors", options.neighbors.is_some(), &[Self::DiWifcm]),
            ("--keep-neighbors", options.keep_neighbors, &[Self::DiWifcm]),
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
}

/// Runs one method with the user's options.
pub(crate) struct Runner<'a> {
    pub(crate) setup: &'a Setup<'a>,
    pub(crate) method: Method,
    pub(crate) stage: Stage,
}

impl Runner<'_> {
    /// The distance that suits the clusters, if the user asked for Mahalanobis distance.
    pub(crate) fn learn_metric<T: Float>(
        &self,
        rows: &Prepared<T>,
        k: usize,
        start: Option<&Prepared<f64>>,
    ) -> cluster_core::Result<Option<Mahalanobis>> {
        let (options, observer) = (self.setup.options, |_| self.stage.iteration());
        let learn = || {
            settings!(KMeans, KMeans, k, start, options)
                .learn_metric(rows.input().observe(&observer))
        };
        (options.distance == Distance::Mahalanobis).then(learn).transpose()
    }

    /// Fits `rows`, which are as the method [sees](crate::model::seen_by) them.
    pub(crate) fn run<T: Float>(
        &self,
        rows: &Prepared<T>,
        k: usize,
        start: Option<&Prepared<f64>>,
    ) -> cluster_threeway::Result<Fitted<Learned>> {
        self.run_with(self.setup.options, rows, k, start)
    }

    /// Fits with the default settings: a single start or a short run would blur the choice of k.
    pub(crate) fn scout(
        &self,
        rows: &Prepared<f64>,
        k: usize,
    ) -> cluster_threeway::Result<Fitted<Learned>> {
        let FitOptions { seed, gamma, .. } = *self.setup.options;
        self.run_with(&FitOptions { seed, gamma, ..FitOptions::default() }, rows, k, None)
    }

    fn run_with<T: Float>(
        &self,
        options: &FitOptions,
        rows: &Prepared<T>,
        k: usize,
        start: Option<&Prepared<f64>>,
    ) -> cluster_threeway::Result<Fitted<Learned>> {
        let observer = |_| self.stage.iteration();
        let input = rows.input().observe(&observer);
        Ok(match self.settings(options, k, start) {
            Settings::Kmeans(settings) => keep(settings.fit(input)?, Learned::Kmeans),
            Settings::ThreeWay(settings) => keep(settings.fit(input)?, Learned::ThreeWay),
            Settings::Fuzzy(settings) => keep(settings.fit(input)?, Learned::Fuzzy),
            Settings::DiWifcm(settings) => keep(settings.fit(input)?, Learned::DiWifcm),
            Settings::Prototypes(settings) => {
                keep(settings.fit(rows.mixed()?.input_like(&input))?, prototypes)
            }
        })
    }

    /// Fits rows that are kept in a file.
    pub(crate) fn fit_stream<T: Float>(
        &self,
        rows: Arc<Scaled>,
        k: usize,
    ) -> Result<(Fit, Report)> {
        fn parts<M>(streamed: Streamed<M>, wrap: fn(M) -> Learned) -> (Learned, Report) {
            (wrap(streamed.model), streamed.report)
        }
        let (Setup { options, columns, features, .. }, start) = (self.setup, self.setup.start()?);
        let observer = |_| self.stage.iteration();
        let rows = &Stream::<T>::new(rows).observe(&observer);
        let fit = || {
            let start = start
                .as_ref()
                .map(|start| seen_by(self.method, columns, None, start))
                .transpose()?;
            let (learned, report) = match self.settings(options, k, start.as_deref()) {
                Settings::Kmeans(settings) => parts(settings.fit_stream(rows)?, Learned::Kmeans),
                Settings::ThreeWay(settings) => {
                    parts(settings.fit_stream(rows)?, Learned::ThreeWay)
                }
                Settings::Fuzzy(settings) => parts(settings.fit_stream(rows)?, Learned::Fuzzy),
                Settings::Prototypes(settings) => {
                    parts(settings.fit_stream(rows, columns.numeric.len())?, prototypes)
                }
                Settings::DiWifcm(_) => {
                    Err(cluster_core::Error::Read("di-wifcm needs every row in memory".into()))?
                }
            };
            Ok::<_, cluster_threeway::Error>((Fit::new(self.setup, k, None, learned)?, report))
        };
        fit().map_err(|error| features.explain(error))
    }

    fn settings(&self, options: &FitOptions, k: usize, start: Option<&Prepared<f64>>) -> Settings {
        let mixed = |settings: Prototypes| {
            Settings::Prototypes(
                settings
                    .set(options.fuzziness, Prototypes::fuzziness)
                    .set(options.gamma, Prototypes::gamma)
                    .set(self.setup.columns.emphasis(), Prototypes::column_weights),
            )
        };
        match self.method {
            Method::Kmeans => Settings::Kmeans(settings!(KMeans, KMeans, k, start, options)),
            Method::ThreeWay => Settings::ThreeWay(
                settings!(ThreeWay, ThreeWay, k, start, options)
                    .set(options.runs, ThreeWay::runs)
                    .set(options.attributes.map(Columns::Share), ThreeWay::columns)
                    .set(options.core, ThreeWay::core),
            ),
            Method::Fcm | Method::Ifcm => Settings::Fuzzy(
                settings!(FuzzyCMeans, FuzzyCMeans, k, start, options)
                    .set(options.fuzziness, FuzzyCMeans::fuzziness)
                    .set(options.missing_strategy, FuzzyCMeans::strategy),
            ),
            Method::DiWifcm => Settings::DiWifcm(
                settings!(DiWifcm, DiWifcm, k, start, options)
                    .set(options.fuzziness, DiWifcm::fuzziness)
                    .intervals(options.preset.intervals(options.neighbors)),
            ),
            Method::Kprototypes => mixed(settings!(KPrototypes, Prototypes, k, start, options)),
            Method::Fkp => mixed(settings!(Fkp, Prototypes, k, start, options)),
            Method::Wfkp => mixed(settings!(Wfkp, Prototypes, k, start, options)),
        }
    }
}

enum Settings {
    Kmeans(KMeans),
    ThreeWay(ThreeWay),
    Fuzzy(FuzzyCMeans),
    DiWifcm(DiWifcm),
    Prototypes(Prototypes),
}

fn prototypes(model: cluster_fuzzy::PrototypeModel) -> Learned {
    Learned::Prototypes(model.into())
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
