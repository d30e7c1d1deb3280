//! The course of a fit: hard starts, the fuzzifier, the column weights, and a last run on every row.

pub(crate) mod remote;

use cluster_core::{
    Error, Fitted, Float, Input, MixedInput, Observer, Result, Stream, Streamed, Warning,
    assign::Centers,
    engine::{RowSource, Stop, Trace, best_of, in_pool, iterate},
    kernel::Categories,
    mixed::{MAX_LEVEL, Profile, single_column},
    pairwise::Measure,
    random::task_generator,
    rows::Rows,
};
use cluster_kmeans::{KMeans, Start, search_sample, seeding};
use ndarray::s;

use super::{
    Gamma, PrototypeModel, Prototypes, Schedule,
    relief::Relief,
    ruler::{Metric, State},
    step::PrototypeStep,
    weights::{from_scores, level_counts, mutual_information, whitener},
};
use crate::fuzziness::{COLLAPSED, Fuzziness, distance_kept, first_that_holds};

const ROUNDS: usize = 5;
/// The share of their distance that prototypes must keep at an automatic fuzzifier. Every mismatch
/// costs about the same, so a row is never very near any prototype, and long before a collapse the
/// memberships blur every cluster's frequencies toward the table's and even out their sizes.
const KEPT: f64 = 0.9;

impl Prototypes {
    /// Clusters the rows. Clusters are numbered by falling total weight, ties by first row.
    pub fn fit<'a, T: Float>(
        &self,
        input: impl Into<MixedInput<'a, T>>,
    ) -> Result<Fitted<PrototypeModel>> {
        let (input, numeric) = input.into().into_parts();
        self.check()?;
        in_pool(|| self.fit_rows(&input, &Rows::for_clusters(&input, self.k)?, numeric))
    }

    /// Fits rows that do not fit in memory. They are as [`Mixed::view`](crate::Mixed::view) gives them,
    /// with so many `numeric` columns first. There is no check for [`Warning::SingleColumn`].
    pub fn fit_stream<T: Float>(
        &self,
        stream: &Stream<T>,
        numeric: usize,
    ) -> Result<Streamed<PrototypeModel>> {
        self.check()?;
        stream.fit(self.k, |input, rows| {
            check_codes(rows, numeric)?;
            self.fit_rows(input, rows, numeric)
        })
    }

    fn fit_rows<T: Float>(
        &self,
        input: &Input<T>,
        rows: &Rows<T>,
        numeric: usize,
    ) -> Result<Fitted<PrototypeModel>> {
        let stop = self.check()?;
        let profile = Profile::of(rows, numeric)?;
        let unweighted = self.unweighted(&profile)?;
        let keep_order = matches!(self.start, Start::Given(_));
        let measure = Measure::SharedSum(Some(categories(&unweighted)));
        let searches =
            self.n_init > 1 || self.schedule.is_some() || rows.is_streamed() && !keep_order;
        let sample = if searches { search_sample(rows, self.k, measure, self.seed)? } else { None };
        let whole =
            Fitting { settings: self, rows, profile: &profile, stop, observer: input.observer };
        let search = Fitting { rows: sample.as_ref().unwrap_or(rows), ..whole };

        let (mut run, collapse) = search.search(&unweighted)?;
        if sample.is_some() {
            run = whole.converge(run.state, &run.metric, run.fuzziness, stop)?;
        }

        let Run { state, metric, fuzziness, trace } = run;
        let centers = Centers::new(rows.origin(), &packed_prototypes::<T>(&state, &metric));
        let seen = profile.seen();
        let mut model = PrototypeModel { centers, state, metric, fuzziness, seen };
        let assigned = model.assign(input, Some(rows))?;
        let labels: Vec<usize> =
            input.counted_rows().map(|row| assigned.partition.labels()[row]).collect();
        let restated = (labels.len() == rows.count())
            .then(|| single_column(rows, &labels, (self.k, &model.state.means), &profile));
        let restated = restated.transpose()?.flatten();
        let (partition, mut report) =
            assigned.conclude(input, &mut model.centers, keep_order, trace)?;
        report.warnings.extend(collapse.into_iter().chain(restated.map(Warning::SingleColumn)));
        Ok(Fitted { model, partition, report })
    }

    fn unweighted<T: Float>(&self, profile: &Profile<T>) -> Result<Metric> {
        let gamma = match self.gamma {
            Gamma::Balanced => profile.balanced_gamma(),
            Gamma::ColumnRatio => profile.column_ratio(),
            Gamma::Fixed(gamma) => gamma,
        };
        let columns = profile.typical.len();
        let weights = self.column_weights.clone().unwrap_or_else(|| vec![1.0; columns]);
        Error::check_shape("column weights", columns, weights.len())?;
        if let Some(column) = weights.iter().position(|weight| !(1e-6..=1e6).contains(weight)) {
            let value = format!("{} for column {column} (counting from 0)", weights[column]);
            Error::check_setting(false, "a column weight", value, "from 0.000001 to 1000000")?;
        }
        // A block's sum of mismatches, each with the largest possible weight, must stay finite.
        let largest = gamma * weights.iter().fold(1.0, |a: f64, &b| a.max(b));
        let in_range = gamma >= 0.0
            && T::narrow(largest * 1e4 * columns as f64).is_finite()
            && largest < 1e280;
        Error::check_setting(
            in_range,
            "gamma",
            gamma,
            "0 or more, and small enough not to overflow",
        )?;
        let levels = profile.levels.clone();
        Ok(Metric { levels, mismatch: self.mismatch, gamma, weights, whitener: None })
    }
}

/// What [`Mixed::new`](crate::Mixed::new) makes sure of in memory.
fn check_codes<T: Float>(rows: &Rows<T>, numeric: usize) -> Result<()> {
    Error::check_setting(
        numeric <= rows.columns(),
        "the number of numeric columns",
        numeric,
        "at most that of all",
    )?;
    let is_code = |(cell, origin): (T, &f64)| {
        let code = cell.widen() + origin;
        code.is_nan() || code.fract() == 0.0 && (0.0..=f64::from(MAX_LEVEL)).contains(&code)
    };
    let bad = rows.sum(|block| {
        let bad_column =
            |row| block.row(row).zip(rows.origin()).skip(numeric).position(|cell| !is_code(cell));
        Vec::from_iter(
            (0..block.rows()).find_map(|row| Some((block.first + row, numeric + bad_column(row)?))),
        )
    })?;
    bad.first().map_or(Ok(()), |(row, column)| {
        let value = format!("not valid in row {row}, column {column} (counting from 0)");
        Error::check_setting(false, "a level code", value, "a whole number from 0 to 10000")
    })
}

fn categories(metric: &Metric) -> Categories {
    Categories { first: metric.levels.numeric(), gamma: metric.gamma }
}

/// Each prototype as a packed row of its means and its modes.
fn packed_prototypes<T: Float>(state: &State, metric: &Metric) -> Vec<T> {
    let (levels, numeric) = (&metric.levels, metric.levels.numeric());
    let row = |cluster: usize| {
        let means = state.means[cluster * numeric..][..numeric].iter().map(|&mean| T::narrow(mean));
        means.chain(
            state
                .modes(cluster, levels)
                .enumerate()
                .map(|(column, code)| levels.cell(column, code)),
        )
    };
    (0..state.k()).flat_map(row).collect()
}

/// The outcome of one run.
#[derive(Clone)]
struct Run {
    state: State,
    metric: Metric,
    fuzziness: Option<f64>,
    trace: Trace,
}

/// The stages of a fit, on the whole table or on its sample.
#[derive(Clone, Copy)]
struct Fitting<'a, T> {
    settings: &'a Prototypes,
    rows: &'a Rows<T>,
    profile: &'a Profile<T>,
    stop: Stop,
    observer: Observer<'a>,
}

impl<T: Float> Fitting<'_, T> {
    fn converge(
        &self,
        state: State,
        metric: &Metric,
        fuzziness: Option<f64>,
        stop: Stop,
    ) -> Result<Run> {
        let mut step = PrototypeStep::new(state, self.profile, metric, fuzziness);
        let trace = iterate(self.rows, &mut step, stop, self.observer)?;
        Ok(Run { state: step.state, metric: metric.clone(), fuzziness, trace })
    }

    fn labels(&self, run: &Run) -> Result<Vec<usize>> {
        let step = PrototypeStep::new(run.state.clone(), self.profile, &run.metric, None);
        self.rows.sum(|block| step.nearest(block).into_iter().map(|(label, _)| label).collect())
    }

    /// The prototypes that run number `number` starts from.
    fn start(&self, metric: &Metric, number: usize) -> Result<State> {
        let (rows, k) = (self.rows, self.settings.k);
        let mut random = task_generator(self.settings.seed, number);
        let filled = || seeding::filled(rows, || Ok(self.profile.typical.clone()));
        let cells = match &self.settings.start {
            Start::Given(prototypes) => {
                let cells = rows.localize(prototypes.view(), k)?;
                let codes = prototypes.slice(s![.., metric.levels.numeric()..]);
                if let Some(((center, column), code)) =
                    codes.indexed_iter().find(|&(_, &code)| code < 0.0 || code.fract() != 0.0)
                {
                    let column = metric.levels.numeric() + column;
                    let value =
                        format!("{code} in prototype {center}, column {column} (counting from 0)");
                    Error::check_setting(
                        false,
                        "a start's level code",
                        value,
                        "a whole number, 0 or more",
                    )?;
                }
                cells
            }
            Start::Random => {
                let complete = rows
                    .has_gaps()
                    .then(|| rows.complete())
                    .filter(|complete| complete.distinct(k) == k);
                seeding::random_rows(complete.as_ref().unwrap_or(rows), k, &mut random)?
            }
            Start::PlusPlus => {
                let measure = Measure::SharedSum(Some(categories(metric)));
                seeding::plus_plus(filled()?.as_ref().unwrap_or(rows), k, measure, &mut random)?
            }
        };
        Ok(State::of_rows(&cells, self.profile))
    }

    /// The best of the hard runs.
    fn hard(&self, metric: &Metric) -> Result<Run> {
        let Prototypes { k, n_init, seed, .. } = *self.settings;
        let (numeric, spreads) = (metric.levels.numeric(), &self.profile.spreads);
        let only_numbers_vary =
            numeric > 0 && spreads[numeric..].iter().all(|&spread| spread == 0.0);
        let is_plain = self.settings.column_weights.is_none();
        if only_numbers_vary && is_plain && self.settings.start == Start::PlusPlus && n_init > 1 {
            // That is k-means, whose search does better than restarts.
            let means = KMeans::new(k)
                .seed(seed)
                .run(&self.rows.select(&Vec::from_iter(0..numeric)), self.observer)?
                .centers;
            let cells = means
                .chunks(numeric)
                .flat_map(|means| means.iter().chain(&self.profile.typical[numeric..]));
            return self.converge(
                State::of_rows(&Vec::from_iter(cells.copied()), self.profile),
                metric,
                None,
                self.stop,
            );
        }
        let best = best_of(n_init, self.rows.cells(), |number| {
            let run = self.converge(self.start(metric, number)?, metric, None, self.stop)?;
            Ok((run.trace.history.last().copied().unwrap_or(0.0), run))
        });
        Ok(best?.1)
    }

    /// Every stage that the settings ask for, and a warning if the result has collapsed.
    fn search(&self, metric: &Metric) -> Result<(Run, Option<Warning>)> {
        let settings = self.settings;
        let Some(candidates) = settings.fuzziness.map(Fuzziness::candidates).transpose()? else {
            return Ok((self.learn_weights(self.hard(metric)?, None)?, None));
        };
        let is_direct = settings.n_init == 1 && settings.start != Start::PlusPlus;
        let start = match is_direct {
            true => Run {
                state: self.start(metric, 0)?,
                metric: metric.clone(),
                fuzziness: None,
                trace: Trace::default(),
            },
            false => self.hard(metric)?,
        };
        first_that_holds(&candidates, |m| {
            let run = match settings.schedule {
                Some(_) => self.learn_weights(start.clone(), Some(m))?,
                None => self.converge(start.state.clone(), metric, Some(m), self.stop)?,
            };
            // Single rows, or prototypes under other weights, say nothing of how far apart these should
            // be. The hard means of the result then take their place.
            let once = Stop { max_iter: 1, ..self.stop };
            let means = (is_direct || settings.schedule.is_some())
                .then(|| self.converge(run.state.clone(), &run.metric, None, once));
            let (hard, columns) =
                means.transpose()?.as_ref().unwrap_or(&start).state.points::<T>(&run.metric);
            let kept = distance_kept(&hard, &run.state.points(&run.metric).0, columns);
            Ok((
                kept >= KEPT,
                (run, (kept < COLLAPSED).then_some(Warning::Collapsed { fuzziness: m })),
            ))
        })
    }

    /// Learns the weights from the labels and runs again, in turns, if the settings ask for that.
    fn learn_weights(&self, mut run: Run, fuzziness: Option<f64>) -> Result<Run> {
        let Some(schedule) = self.settings.schedule else { return Ok(run) };
        let relief = Relief::new(self.rows, categories(&run.metric), self.settings.seed);
        let (rounds, stop) = match schedule {
            Schedule::Rounds => (ROUNDS, self.stop),
            Schedule::EveryIteration => (self.stop.max_iter, Stop { max_iter: 1, ..self.stop }),
        };
        let (mut labels, mut history) = (self.labels(&run)?, Vec::new());
        for _ in 0..rounds {
            let metric = self.weighted(&run, &relief, &labels)?;
            run = self.converge(run.state, &metric, fuzziness, stop)?;
            let before = std::mem::replace(&mut labels, self.labels(&run)?);
            let is_settled = match schedule {
                Schedule::Rounds => before == labels,
                Schedule::EveryIteration => {
                    history.append(&mut run.trace.history);
                    let converged =
                        matches!(history[..], [.., a, b] if (a - b).abs() <= stop.tol * b);
                    run.trace = Trace { history: history.clone(), converged };
                    converged
                }
            };
            if is_settled {
                break;
            }
        }
        Ok(run)
    }

    fn weighted(&self, run: &Run, relief: &Relief<T>, labels: &[usize]) -> Result<Metric> {
        let Prototypes { k, floors, correlated, .. } = *self.settings;
        let (levels, numeric, spreads) =
            (&run.metric.levels, run.metric.levels.numeric(), &self.profile.spreads);
        let counts = level_counts(self.rows, levels, labels, k)?;
        let information: Vec<f64> =
            levels.columns().map(|slots| mutual_information(counts.slice(s![slots, ..]))).collect();
        let of_numbers = if numeric > 1 { relief.scores(labels, k) } else { vec![1.0; numeric] };
        let weights = [
            from_scores(&of_numbers, &spreads[..numeric], floors[0]),
            from_scores(&information, &spreads[numeric..], floors[1]),
        ];
        let whitener = (correlated && levels.categorical() > 1)
            .then(|| whitener(self.rows, labels, &run.state, &run.metric));
        let mut weights = weights.concat();
        let given = self.settings.column_weights.iter().flatten();
        weights.iter_mut().zip(given).for_each(|(learned, given)| *learned *= given);
        Ok(Metric { weights, whitener: whitener.transpose()?, ..run.metric.clone() })
    }
}
