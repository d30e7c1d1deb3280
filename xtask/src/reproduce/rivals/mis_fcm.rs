//! MIS-FCM: fuzzy c-means on the midpoints and the sizes of neighbour intervals.

use cluster_core::Intervals;
use ndarray::{Array2, Axis, concatenate};

use super::{FuzzyFit, fcm_from};

/// With this weight, `D` is the squared Wasserstein distance between uniform distributions.
const SIZE_WEIGHT: f64 = 1.0 / 12.0;

/// Minimises the FCM objective with `D = Σ (midpoint − v)² + λ Σ (size − s)²`.
pub(crate) fn mis_fcm(intervals: &Intervals<f64>, start: &Array2<f64>) -> FuzzyFit {
    let (lower, upper) = (intervals.lower(), intervals.upper());
    let cells =
        concatenate![Axis(1), (&lower + &upper) / 2.0, (&upper - &lower) * SIZE_WEIGHT.sqrt()];
    Ok(fcm_from(concatenate![Axis(1), *start, Array2::zeros(start.dim())]).fit(&cells)?)
}

#[cfg(test)]
mod tests {
    use cluster_suite::column;

    use super::*;

    #[test]
    fn sizes_count_but_less_than_midpoints() {
        // The midpoints are 0, 1, 0, 1, and the last two intervals have this size.
        let labels = |size: f64| {
            let (middle, half) =
                (column(&[0.0, 1.0, 0.0, 1.0]), column(&[0.0, 0.0, 0.5, 0.6]) * size);
            let intervals =
                Intervals::new((&middle - &half).view(), (&middle + &half).view()).unwrap();
            let labels =
                mis_fcm(&intervals, &column(&[0.0, 1.0])).unwrap().partition.labels().to_vec();
            Vec::from_iter(labels.iter().map(|&label| label == labels[0]))
        };
        // The two splits cost the same near a size of √12.
        assert_eq!(labels(2.5), [true, false, true, false]);
        assert_eq!(labels(6.0), [true, true, false, false]);
    }
}
