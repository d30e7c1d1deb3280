//! Fitting a table that does not fit in memory.
//!
//! The text is parsed once into a [`Spool`]. Its columns give the scales, the scaled rows go to a second
//! file that the method passes over, and the summary is that of a sample with the whole table's counts.

mod reread;
mod scaled;

use std::{sync::Arc, time::Instant};

use cluster_core::{Error as CoreError, rows::sample_size};
use cluster_table::{Decimal, Destination, Role, Spool, Table};
use ndarray::Array3;
pub(crate) use reread::Reread;
pub(crate) use scaled::Scaled;

use crate::{
    Assignments, Clustering, Clusters, Distance, Error, FitOptions, Method, Model, Notice,
    Precision, PredictOptions, Result, Scoring,
    added::role_options,
    choose, doubts, explain,
    features::Features,
    fit::{Learning, describe},
    method::Runner,
    model::{Columns, Fit},
    profile,
    score::SILHOUETTE_ROWS,
    setup::Setup,
    shaping::Shapes,
    text::count,
};

/// The rows that a cluster gets in the sample, if chance has given it none.
const WITNESSES: usize = 10;
/// What the samples may take, however small the budget.
const LEAST_ROOM: u64 = 256 << 20;

pub(crate) struct Large {
    spool: Spool,
    roles: Vec<Role>,
    shapes: Shapes,
    budget: u64,
    decimal_comma: bool,
    /// `None` if the rows will not be written.
    reread: Option<Reread>,
}

/// What the final pass found in every row.
struct Census {
    sizes: Vec<usize>,
    core_sizes: Vec<usize>,
    weights: Vec<f64>,
    /// The first rows of each cluster.
    witnesses: Vec<Vec<usize>>,
    /// For each numeric feature: its outliers, and the row of the first.
    outliers: Vec<(usize, Option<usize>)>,
    capping: Array3<f64>,
}

impl Large {
    /// `like` has the columns of the batches.
    pub(crate) fn read(
        like: &Table,
        batches: impl Iterator<Item = Result<Table>>,
        mut reread: Option<Reread>,
        budget: u64,
        options: &FitOptions,
    ) -> Result<Self> {
        let what = options
            .method
            .filter(|method| matches!(method, Method::Ifcm | Method::DiWifcm))
            .map(|method| method.to_string());
        if let Some(what) = what
            .or((options.distance == Distance::Mahalanobis).then(|| "Mahalanobis distance".into()))
        {
            return Err(Error::data(
                like,
                format!(
                    "{what} needs every row in memory; raise --memory, or use plain kmeans or fcm"
                ),
            ));
        }
        if options.scores == Scoring::Exact {
            return Err(Error::data(
                like,
                "--scores exact needs every row in memory; raise --memory, or use --scores fast",
            ));
        }

        let (claims, shapes) = options.shaping.claim(like, role_options(like, &options.roles))?;
        let mut spool = Spool::new(like)?;
        for batch in batches {
            let batch = batch?;
            let roles = batch.roles(&claims)?;
            spool.add(&batch, &roles)?;
            // A bad weight, logarithm or ordered level is reported while its line is still known.
            let (roles, shapes) = shapes.clone().settle(roles);
            Features::with_roles(&batch, roles, shapes)?;
            reread.iter_mut().try_for_each(|reread| reread.add(&batch))?;
        }
        reread.iter_mut().try_for_each(Reread::finish)?;
        let (roles, mut shapes) = shapes.settle(spool.roles()?);
        shapes.emphasis = options.shaping.emphasis(like, &roles)?;
        Ok(Self {
            decimal_comma: like.dialect().decimal == Decimal::Comma,
            spool,
            roles,
            shapes,
            budget,
            reread,
        })
    }

    /// The clustering of a sample under the whole table's model, and that sample.
    pub(crate) fn fit(&self, options: &FitOptions) -> Result<(Table, Clustering)> {
        // The spool does not know the lines that its rows came from.
        self.fit_spool(options).map_err(|error| match error {
            Error::Cell { place, problem } => Error::Data {
                file: place.file,
                problem: format!("in column {:?}, {problem}", place.column),
            },
            other => other,
        })
    }

    fn fit_spool(&self, options: &FitOptions) -> Result<(Table, Clustering)> {
        let began = Instant::now();
        let first = self.spool.select_rows(&[0])?;
        let outline = Features::with_roles(&first, self.roles.clone(), self.shapes.clone())?;
        let (method, why) = Method::choose(options, &outline)?;
        let scaling = method.scaling(options);
        let columns = scaled::columns(&self.spool, &outline, scaling, options)?;
        let scaled = Arc::new(Scaled::write(self, &columns, method, options)?);
        if scaled.rows() == 0 {
            return Err(outline.explain(CoreError::ImpossibleK { k: 1, distinct: 0 }));
        }
        let setup = |table| {
            let features = self.features(table, &columns)?;
            Ok::<_, Error>(Setup {
                features,
                options,
                method,
                why,
                scaling,
                columns: columns.clone(),
            })
        };

        let outline = setup(&first)?;
        let most = match options.k {
            Clusters::Auto => options.init.as_ref().map_or(choose::MANY, |init| init.rows()),
            Clusters::Exactly(most) | Clusters::Between(_, most) => most,
        };
        self.check_room(&outline, scaled.rows(), most)?;
        let is_chosen = !matches!(options.k, Clusters::Exactly(_)) && options.init.is_none();
        let trial = is_chosen.then(|| {
            self.spool
                .select_rows(&scaled.sample(choose::sample_size(&outline, most), options.seed)?)
                .map_err(Error::from)
        });
        let trial: Option<Table> = trial.transpose()?;
        let decision = choose::decide(&setup(trial.as_ref().unwrap_or(&first))?)?;
        let runner =
            Runner { setup: &outline, method, stage: options.watcher.stage("fitting", None)? };
        let (fit, report) = match options.precision {
            Precision::F32 => runner.fit_stream::<f32>(scaled.clone(), decision.k)?,
            Precision::F64 => runner.fit_stream::<f64>(scaled.clone(), decision.k)?,
        };

        let census = self.census(&fit, options)?;
        let mut rows = scaled.sample(SILHOUETTE_ROWS, options.seed)?;
        let empty = self.spool.rows() - census.sizes.iter().sum::<usize>();
        let drawn = fit
            .assign(&self.features(&self.spool.select_rows(&rows)?, &columns)?, false)?
            .partition
            .sizes();
        rows.extend(
            census
                .witnesses
                .iter()
                .zip(drawn)
                .filter(|&(_, drawn)| drawn == 0)
                .flat_map(|(rows, _)| rows),
        );
        rows.sort_unstable();
        let sample = self.spool.select_rows(&rows)?;
        let setup = setup(&sample)?;
        let (mut summary, part, fit) =
            describe(&setup, decision, began, Learning::Done(fit.into(), report))?;

        summary.warnings.retain(|notice| {
            !["outlier", "tiny-cluster", "sampled-silhouette"].contains(&notice.code)
        });
        let capped =
            columns.numeric.iter().zip(census.outliers).filter(|(known, _)| known.scale.capped);
        summary.warnings.extend(capped.map(|(known, (values, first))| {
            explain::outlier_notice(
                &known.name,
                values,
                first.map(|row| format!("row {}", row + 1)),
            )
        }));
        summary.warnings.extend(
            doubts::empty_rows(empty)
                .into_iter()
                .chain(doubts::tiny_clusters(&census.weights, &census.sizes)),
        );
        let message = format!(
            "the table is larger than the memory budget, so it was streamed. The fit and the sizes cover every \
             row; the scores, the profiles and the report are of a sample of {}. --memory sets the budget",
            count(rows.len(), "row")
        );
        summary.warnings.push(Notice::new("streamed", message));
        (summary.rows, summary.sizes, summary.core_sizes) =
            (self.spool.rows(), census.sizes, census.core_sizes);
        summary
            .columns
            .iter_mut()
            .enumerate()
            .for_each(|(column, own)| own.missing = self.spool.missing(column));
        summary.centers = profile::centers(&fit, &census.capping)
            .map_err(|error| setup.features.explain(error))?;
        summary.renumber_rows(&rows);

        let model = Model {
            missing: self.spool.missing_marks().to_vec(),
            decimal_comma: self.decimal_comma,
            by: None,
            fits: vec![fit],
        };
        let mut assignments = Assignments::new(&model, sample.rows(), options.memberships);
        assignments.add(part, None);
        assignments.sampled = Some(rows);
        drop(setup);
        Ok((sample, Clustering { summary, rows: assignments, model }))
    }

    /// Some of the spool's rows, with the whole table's roles and level codes.
    fn features<'a>(&self, table: &'a Table, columns: &Columns) -> Result<Features<'a>> {
        Features::of_part(table, columns, self.roles.clone())
    }

    /// The method and the summary hold a few copies of their samples, which grow with the columns and k.
    fn check_room(&self, setup: &Setup, rows: usize, k: usize) -> Result<()> {
        let held = rows.min(2 * sample_size(k.min(cluster_core::MAX_CLUSTERS)));
        let needed = (held * self.roles.len() * 24) as u64;
        if needed <= self.budget.max(LEAST_ROOM) {
            return Ok(());
        }
        let problem = format!(
            "even a sample of its rows needs {}M; raise --memory to that, or use fewer columns or a smaller k",
            needed.div_ceil(1 << 20)
        );
        Err(Error::data(setup.features.table, problem))
    }

    fn census(&self, fit: &Fit, options: &FitOptions) -> Result<Census> {
        let stage = options.watcher.stage("counting", Some(self.spool.batches()))?;
        let (counts, outliers) = (vec![0; fit.k], vec![(0, None); fit.columns.numeric.len()]);
        let (weights, witnesses) = (vec![0.0; fit.k], vec![Vec::new(); fit.k]);
        let mut census = Census {
            sizes: counts.clone(),
            core_sizes: counts,
            weights,
            witnesses,
            outliers,
            capping: Array3::zeros((fit.k, fit.columns.numeric.len(), 2)),
        };
        for batch in 0..self.spool.batches() {
            let table = self.spool.batch(batch)?;
            let features = self.features(&table, &fit.columns)?;
            let partition = fit.assign(&features, false)?.partition;
            features.count(&partition, &mut census.sizes, &mut census.core_sizes);
            for row in (0..table.rows()).filter(|&row| !features.is_empty(row)) {
                let (label, weight) = (partition.labels()[row], features.weight(row));

                census.weights[label] += weight;
                if weight > 0.0 && census.witnesses[label].len() < WITNESSES {
                    census.witnesses[label].push(self.spool.first_row(batch) + row);
                }
            }
            for ((outliers, number), known) in
                census.outliers.iter_mut().zip(&features.numeric).zip(&fit.columns.numeric)
            {
                for row in
                    (0..table.rows()).filter(|&row| known.scale.is_outlier(number.values[row]))
                {
                    *outliers =
                        (outliers.0 + 1, outliers.1.or(Some(self.spool.first_row(batch) + row)));
                }
            }
            census.capping += &profile::capping(&features, fit, partition.labels());
            stage.advance(1)?;
        }
        Ok(census)
    }

    /// Reads the files again, since the output has every cell as it was typed.
    pub(crate) fn write(
        &self,
        model: &Model,
        to: &Destination,
        options: &FitOptions,
    ) -> Result<()> {
        let unkept =
            || Error::Usage("the rows were read with `will_write` off; read them again".into());
        let Reread { sources, reading, .. } = self.reread.as_ref().ok_or_else(unkept)?;
        let (reading, watcher) = (reading.clone(), options.watcher.clone());
        let options = PredictOptions { reading, memberships: options.memberships, watcher };
        crate::predict(model, sources, Some(to), &options).map(drop)
    }
}
