//! IG-F-KP: fuzzy k-prototypes with each column weighted by its information gain.

use anyhow::Result;
use cluster_fuzzy::{Fkp, MISSING_LEVEL, Mixed, Partition, Start};
use cluster_metrics::mutual_information;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

const BINS: f64 = 10.0;
const ROUNDS: usize = 5;
/// A categorical column of weight `w` is repeated `16 w` times, and a mismatch costs a sixteenth.
const COPIES: f64 = 16.0;

/// Runs FKP from `start`, weighs the columns by its labels, and repeats until the labels do. The
/// numbers must lie from 0 to 1.
pub(crate) fn ig_f_kp(rows: &Mixed<f64>, start: &Array2<f64>) -> Result<Partition> {
    let (numeric, fkp) = (rows.numeric(), Fkp::paper(start.nrows()));
    let plain = fkp.clone().start(Start::Given(start.clone())).fit(rows)?;
    let (fkp, mut partition) = (fkp.gamma(plain.model.gamma() / COPIES), plain.partition);
    for _ in 0..ROUNDS {
        let weights = weights(rows, partition.labels())?;
        let cells = weighted(rows.view(), numeric, &weights);
        let (numbers, codes) = cells.view().split_at(Axis(1), numeric);
        let level = |code: f64| if code.is_nan() { MISSING_LEVEL } else { code as u32 };
        let levels = Array2::from_shape_fn(codes.dim(), |cell| level(codes[cell]));
        let start = Start::Given(weighted(start.view(), numeric, &weights));
        let next = fkp.clone().start(start).fit(&Mixed::new(numbers, levels.view())?)?.partition;
        if std::mem::replace(&mut partition, next).labels() == partition.labels() {
            break;
        }
    }
    Ok(partition)
}

/// Each column's information gain about `labels`, over the mean gain. Numbers go in ten equal bins.
fn weights(rows: &Mixed<f64>, labels: &[usize]) -> Result<Array1<f64>> {
    let mut gains = Array1::zeros(rows.view().ncols());
    for (column, cells) in rows.view().columns().into_iter().enumerate() {
        let code =
            |cell: f64| if column < rows.numeric() { (cell * BINS).min(BINS - 1.0) } else { cell };
        let observed = cells.iter().zip(labels).filter(|(cell, _)| !cell.is_nan());
        let (codes, labels): (Vec<usize>, Vec<usize>) =
            observed.map(|(&cell, &label)| (code(cell) as usize, label)).unzip();
        gains[column] = mutual_information(&codes, &labels)?;
    }
    Ok(match gains.mean() {
        Some(mean) if mean > 0.0 => gains / mean,
        _ => Array1::ones(gains.len()),
    })
}

/// Cells on which plain FKP measures the weighted dissimilarity.
fn weighted(cells: ArrayView2<f64>, numeric: usize, weights: &Array1<f64>) -> Array2<f64> {
    let copies =
        |column: usize| std::iter::repeat_n(column, (weights[column] * COPIES).round() as usize);
    let columns: Vec<usize> =
        (0..numeric).chain((numeric..weights.len()).flat_map(copies)).collect();
    let mut cells = cells.select(Axis(1), &columns);
    let mut numbers = cells.slice_mut(s![.., ..numeric]);
    numbers *= &weights.slice(s![..numeric]).sqrt();
    cells
}

#[cfg(test)]
mod tests {
    use cluster_core::random::generator;
    use cluster_metrics::accuracy;
    use ndarray::array;
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_column_weighs_as_much_as_it_tells() {
        // The first column of each kind gives the label away, and the second tells nothing.
        let numbers = array![[0.0, 0.0], [0.05, 1.0], [0.95, 0.0], [1.0, 1.0]];
        let rows =
            Mixed::new(numbers.view(), array![[0, 0], [0, 1], [1, 0], [1, 1]].view()).unwrap();
        let weights = weights(&rows, &[0, 0, 1, 1]).unwrap();
        assert!((&weights - array![2.0, 0.0, 2.0, 0.0]).abs().sum() < 1e-12, "{weights}");
        let row = weighted(array![[0.5, 0.5, 7.0, 8.0]].view(), 2, &array![4.0, 0.0, 0.25, 0.0]);
        assert_eq!(row, array![[1.0, 0.0, 7.0, 7.0, 7.0, 7.0]]);
    }

    #[test]
    fn the_weights_silence_the_noise_that_misleads_fkp() {
        let (truth, mut random) = (Vec::from_iter((0..400).map(|row| row % 2)), generator(0));
        let numbers = Array2::from_shape_fn((400, 4), |(row, _)| {
            0.6 * truth[row] as f64 + 0.4 * random.random::<f64>()
        });
        let noise = Array2::from_shape_simple_fn((400, 2), || random.random_range(0..4));
        let rows = Mixed::new(numbers.view(), noise.view()).unwrap();
        let start = array![[0.2, 0.2, 0.2, 0.2, 0.0, 0.0], [0.8, 0.8, 0.8, 0.8, 1.0, 1.0]];
        let plain = Fkp::paper(2).start(Start::Given(start.clone())).fit(&rows).unwrap().partition;
        assert!(accuracy(&truth, plain.labels()).unwrap() < 0.98);
        assert_eq!(ig_f_kp(&rows, &start).unwrap().labels(), truth);
    }
}
