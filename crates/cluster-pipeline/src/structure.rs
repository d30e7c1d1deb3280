//! Whether a table holds clusters at all.
//!
//! Any table can be cut into `k` parts, and one long blob is cut the same way every time, so neither
//! the scores nor stability can tell. The test is instead whether the parts are tighter than those of
//! reference tables that are like the data but have no clusters.
//!
//! - Numbers are standardised. Their references are Gaussian tables with the same correlations and
//!   gaps, and others passed through the normal CDF, which makes each column uniform.
//! - The references for categories are the same rows with each categorical column shuffled.

use cluster_core::{
    Error as CoreError, Scaler, Scaling,
    linalg::Cholesky,
    random::{Generator, task_generator},
};
use cluster_fuzzy::KPrototypes;
use cluster_kmeans::KMeans;
use ndarray::{Array1, Array2, Axis, Zip};
use rand::{RngExt, seq::SliceRandom};
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::{
    Notice, Result, choose::distinct_rows, prepared::Prepared, progress::Stage, setup::Setup,
};

/// Reference tables of each kind.
const REFERENCES: usize = 10;
const ROWS: usize = 500;
/// With fewer rows, even plain clusters are within chance.
const FEWEST_ROWS: usize = 30;
const MOST_COLUMNS: usize = 500;
const MOST_CLUSTERS: usize = 100;
/// The standard deviations that the log of the objective must win by. At three, a few small tables of noise
/// in a hundred pass for structure; at four, real groups that touch are sometimes called noise.
const DEVIATIONS: f64 = 3.0;
/// What it must win by besides. Real numbers are
/// never quite Gaussian or uniform, whereas a shuffle keeps each column exactly as it is.
const NUMERIC_MARGIN: f64 = 0.1;
const SHUFFLED_MARGIN: f64 = 0.01;

pub(crate) fn notice() -> Notice {
    let message = "in up to 10 groups, the rows are no more clustered than random ones with the same spread, \
                   so these clusters may be mere slices; use them as such, or try other --columns or a larger k";
    Notice::new("no-structure", message)
}

/// Whether some number of clusters from 2 to 10, or the fit's own `k`, beats every kind of reference.
/// `None` if the table is too small, too wide or too finely divided to tell.
pub(crate) fn is_present(setup: &Setup, k: usize) -> Result<Option<bool>> {
    if k > MOST_CLUSTERS || setup.features.columns().count() > MOST_COLUMNS {
        return Ok(None);
    }
    let (seed, stage) =
        (setup.options.seed, setup.options.watcher.stage("checking for structure", None)?);
    // The first to win settles it, and the fit's own k is the likeliest.
    let mut rounds = vec![(
        ROWS,
        Vec::from_iter((2..=10).filter(|&own| own == k).chain((2..=10).filter(|&own| own != k))),
    )];
    rounds.extend((k > 10).then(|| (ROWS.max(20 * k), vec![k])));
    for (size, counts) in rounds {
        let sample = setup.sample(size)?;
        if sample.rows.len() < FEWEST_ROWS {
            return Ok(None);
        }
        let found = Test { seed, stage: &stage, counts: &counts }.finds_structure(sample.cells);
        match found {
            Ok(false) => {}
            Ok(true) => return Ok(Some(true)),
            Err(CoreError::Cancelled) => return Err(crate::Error::Cancelled),
            // Faults of the table are for the fit to report.
            Err(_) => return Ok(None),
        }
    }
    Ok(Some(false))
}

struct Test<'a> {
    seed: u64,
    stage: &'a Stage,
    /// The numbers of clusters to try.
    counts: &'a [usize],
}

impl Test<'_> {
    fn finds_structure(&self, cells: Prepared<f64>) -> cluster_core::Result<bool> {
        let cells = cells.with_numbers(standardised(&cells.numbers, &cells)?);
        let draw = |kind: usize,
                    one: &(
                         dyn Fn(&mut Generator) -> cluster_core::Result<Prepared<f64>> + Sync
                     )| {
            let numbers = (0..REFERENCES).into_par_iter().map(|number| kind * REFERENCES + number);
            numbers
                .map(|number| one(&mut task_generator(self.seed, number)))
                .collect::<cluster_core::Result<Vec<_>>>()
        };
        if cells.is_mixed()
            && self.beats(
                &cells,
                &[draw(0, &|random| Ok(shuffled(&cells, random)))?],
                SHUFFLED_MARGIN,
            )?
        {
            return Ok(true);
        }
        if cells.numbers.ncols() == 0 {
            // One categorical column is its own set of clusters, and no shuffle changes that.
            return Ok(cells.codes.ncols() == 1);
        }
        let numbers = Prepared { codes: Array2::zeros((cells.rows(), 0)), ..cells };
        let basis = basis(&numbers);
        let like = |shape: fn(f64) -> f64, random: &mut Generator| {
            let noise = Array2::from_shape_simple_fn((numbers.rows(), basis.nrows()), || {
                random.sample(StandardNormal)
            });
            let mut drawn = noise.dot(&basis);
            Zip::from(&mut drawn).and(&numbers.numbers).for_each(|cell, real| {
                *cell = if real.is_nan() { f64::NAN } else { shape(*cell) };
            });
            Ok(numbers.with_numbers(standardised(&drawn, &numbers)?))
        };
        let uniform = |z: f64| libm::erf(z / std::f64::consts::SQRT_2);
        let references =
            [draw(1, &|random| like(|z| z, random))?, draw(2, &|random| like(uniform, random))?];
        self.beats(&numbers, &references, NUMERIC_MARGIN)
    }

    fn beats(
        &self,
        cells: &Prepared<f64>,
        references: &[Vec<Prepared<f64>>],
        margin: f64,
    ) -> cluster_core::Result<bool> {
        let distinct = distinct_rows(cells, MOST_CLUSTERS)?;
        'counts: for &k in self.counts.iter().filter(|&&k| k <= distinct) {
            let own = self.log_objective(cells, k)?;
            let (mut lead, mut deviation) = (f64::INFINITY, 0.0_f64);
            for tables in references {
                let logs = tables.par_iter().map(|table| self.log_objective(table, k));
                let logs = Array1::from(logs.collect::<cluster_core::Result<Vec<f64>>>()?);
                lead = lead.min(logs.sum() / logs.len() as f64 - own);
                // Ten tables can agree by chance, so the larger deviation of the kinds counts.
                deviation = deviation.max(logs.std(1.0));
                if lead <= margin.max(DEVIATIONS * deviation) {
                    continue 'counts;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn log_objective(&self, cells: &Prepared<f64>, k: usize) -> cluster_core::Result<f64> {
        let observer = |_| self.stage.iteration();
        let input = cells.input().observe(&observer);
        let report = match cells.is_mixed() {
            true => KPrototypes::new(k)
                .seed(self.seed)
                .fit(cells.mixed()?.input_like(&input))
                .map(|fit| fit.report),
            false => KMeans::new(k).seed(self.seed).fit(input).map(|fit| fit.report),
        };
        match report {
            // A shuffle can leave fewer distinct rows than clusters, which is a perfect fit.
            Err(CoreError::ImpossibleK { .. }) => Ok(f64::MIN_POSITIVE.ln()),
            report => Ok(report?.objective.max(f64::MIN_POSITIVE).ln()),
        }
    }
}

/// `x` standardised by the row weights of `like`.
fn standardised(x: &Array2<f64>, like: &Prepared<f64>) -> cluster_core::Result<Array2<f64>> {
    Scaler::fit(Scaling::Standard, like.input().with_values(x.view()))?.transform(x.view())
}

/// A matrix `B` for which `Bᵀ B` is the correlation of standardised columns, with gaps taken as 0.
fn basis(cells: &Prepared<f64>) -> Array2<f64> {
    let mut rows = cells.numbers.mapv(|cell| if cell.is_nan() { 0.0 } else { cell });
    if let Some(weights) = &cells.weights {
        rows *= &(weights / weights.fold(0.0, |a: f64, &b| a.max(b))).sqrt().insert_axis(Axis(1));
    }
    rows /= &rows.pow2().sum_axis(Axis(0)).mapv(|squares| squares.sqrt().max(f64::MIN_POSITIVE));
    // The rows themselves are such a matrix, but its factor is smaller where columns are few.
    let factor = (2 * rows.ncols() < rows.nrows()).then(|| {
        Cholesky::new((rows.t().dot(&rows) + Array2::<f64>::eye(rows.ncols()) * 1e-12).view())
    });
    factor.flatten().map_or(rows, |factor| factor.lower.reversed_axes())
}

fn shuffled(cells: &Prepared<f64>, random: &mut Generator) -> Prepared<f64> {
    let mut shuffled = cells.clone();
    for mut column in shuffled.codes.columns_mut() {
        let mut codes = column.to_vec();
        codes.shuffle(random);
        column.assign(&Array1::from(codes));
    }
    shuffled
}
