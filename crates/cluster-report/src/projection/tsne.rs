//! t-SNE.

use cluster_core::{Error, Float, Result, kernel::vectorize, random::generator};
use ndarray::ArrayView2;
use rand::RngExt;
use rayon::prelude::*;

use super::{
    affinity::affinities,
    pca::{centered, components, sum_of_squares},
};

/// The most rows that [`tsne`] takes: its cost is quadratic.
pub const MAX_TSNE_ROWS: usize = 20_000;

const PERPLEXITY: f64 = 30.0;
/// A wider table is first reduced to this many principal components.
const COLUMNS: usize = 50;
const EXAGGERATION: f32 = 12.0;
const EXAGGERATED_STEPS: usize = 150;
const STEPS: usize = 500;
/// The rows whose repulsion is summed side by side, so that the compiler can use SIMD.
const LANES: usize = 32;

/// Places the rows on a plane so that neighbours stay neighbours. Larger distances mean little.
///
/// Minimises `Σ pᵢⱼ log(pᵢⱼ / qᵢⱼ)` with `qᵢⱼ ∝ 1 / (1 + ‖yᵢ − yⱼ‖²)`, by 500 gradient steps from
/// the principal components, at perplexity 30 (less under 91 rows). The columns are not scaled, and a
/// missing cell counts as its column's mean. One seed gives the same bits on any number of threads.
///
/// Cost: `O(n²)` time a step, since the repulsion is exact, and `O(nd)` memory. Sample a table of
/// more than a few thousand rows.
///
/// Source: van der Maaten and Hinton (2008), "Visualizing data using t-SNE", JMLR 9, 2579–2605.
pub fn tsne<T: Float>(x: ArrayView2<T>, seed: u64) -> Result<Vec<[f64; 2]>> {
    let rows = x.nrows();
    let limit = format_args!("at most {MAX_TSNE_ROWS}; pass a sample");
    Error::check_setting(rows <= MAX_TSNE_ROWS, "the number of rows for t-SNE", rows, limit)?;
    let (centered, _) = centered(x)?;
    if rows < 2 {
        return Ok(vec![[0.0; 2]; rows]);
    }
    let scores = components(&centered, x.ncols().clamp(2, COLUMNS), 4);
    let ties = affinities(&scores, PERPLEXITY.min((rows - 1) as f64 / 3.0).max(1.0));

    // The noise parts duplicates, and gives a table of one column a second direction.
    let deviation = (sum_of_squares(scores.column(0)) / rows as f64).sqrt().max(f64::MIN_POSITIVE);
    let mut random = generator(seed);
    let mut start =
        |score: f64| 1e-4 * (score / deviation + random.random_range(-0.01..0.01)) as f32;
    let mut places: Vec<[f32; 2]> =
        scores.outer_iter().map(|row| [start(row[0]), start(row[1])]).collect();

    let mut motion = vec![(0.0_f32, 1.0_f32); 2 * rows];
    for step in 0..STEPS {
        let (exaggeration, momentum) =
            if step < EXAGGERATED_STEPS { (EXAGGERATION, 0.5) } else { (1.0, 0.8) };
        // The largest rate at which the attraction does not overshoot (Belkina and others, 2019).
        let rate = rows as f32 / exaggeration;
        let slopes = gradient(&places, &ties, exaggeration);
        let coordinates = places.as_flattened_mut().iter_mut().zip(slopes.as_flattened());
        for ((place, slope), (velocity, gain)) in coordinates.zip(&mut motion) {
            *gain = if slope * *velocity < 0.0 { *gain + 0.2 } else { (*gain * 0.8).max(0.01) };
            *velocity = momentum * *velocity - rate * *gain * slope;
            *place += *velocity;
        }
    }
    Ok(places.into_iter().map(|place| place.map(f64::from)).collect())
}

/// A quarter of the gradient: `Σⱼ (pᵢⱼ − qᵢⱼ) (yᵢ − yⱼ) / (1 + ‖yᵢ − yⱼ‖²)` for each row.
fn gradient(places: &[[f32; 2]], ties: &[Vec<(usize, f32)>], exaggeration: f32) -> Vec<[f32; 2]> {
    let repel = |strip: &[[f32; 2]]| {
        let [x, y, kernel] = vectorize(
            #[inline(always)]
            || repulsion(strip, places),
        );
        (0..strip.len()).map(move |lane| ([x[lane], y[lane]], kernel[lane]))
    };
    let pushes: Vec<([f32; 2], f32)> = places.par_chunks(LANES).flat_map_iter(repel).collect();
    // Each row's sum includes itself.
    let total = pushes.iter().map(|push| f64::from(push.1) - 1.0).sum::<f64>().max(1e-12) as f32;
    let slope = |row: usize| {
        let mut pull = [0.0; 2];
        for &(other, joint) in &ties[row] {
            let (x, y) = (places[row][0] - places[other][0], places[row][1] - places[other][1]);
            let strength = joint / (1.0 + x * x + y * y);
            pull = [pull[0] + strength * x, pull[1] + strength * y];
        }
        [0, 1].map(|axis| exaggeration * pull[axis] - pushes[row].0[axis] / total)
    };
    (0..places.len()).into_par_iter().with_min_len(128).map(slope).collect()
}

/// For each row of `strip`, the two coordinates of `Σⱼ k² (y − yⱼ)`, and `Σⱼ k`, where
/// `k = 1 / (1 + ‖y − yⱼ‖²)`.
#[inline(always)]
fn repulsion(strip: &[[f32; 2]], places: &[[f32; 2]]) -> [[f32; LANES]; 3] {
    let own: [[f32; LANES]; 2] =
        [0, 1].map(|axis| std::array::from_fn(|lane| strip.get(lane).map_or(0.0, |y| y[axis])));
    let mut sums = [[0.0; LANES]; 3];
    for other in places {
        for lane in 0..LANES {
            let (x, y) = (own[0][lane] - other[0], own[1][lane] - other[1]);
            let kernel = 1.0 / (1.0 + x * x + y * y);
            sums[0][lane] += kernel * kernel * x;
            sums[1][lane] += kernel * kernel * y;
            sums[2][lane] += kernel;
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn the_gradient_is_that_of_the_divergence() {
        let mut random = generator(1);
        let x = Array2::from_shape_simple_fn((40, 3), || random.random::<f64>());
        let ties = affinities(&x, 5.0);
        let places: Vec<[f32; 2]> = (0..40).map(|_| random.random()).collect();
        let divergence = |shift: f64| {
            let at = |row: usize| {
                let [x, y] = places[row].map(f64::from);
                [x + if row == 35 { shift } else { 0.0 }, y]
            };
            let kernel =
                |a, b| 1.0 / (1.0 + (at(a)[0] - at(b)[0]).hypot(at(a)[1] - at(b)[1]).powi(2));
            let total = (0..1600).map(|pair| kernel(pair / 40, pair % 40)).sum::<f64>() - 40.0;
            let term = |a, &(b, p): &(usize, f32)| -f64::from(p) * (kernel(a, b) / total).ln();
            (0..40).map(|a| ties[a].iter().map(|tie| term(a, tie)).sum::<f64>()).sum::<f64>()
        };
        let expected = (divergence(1e-5) - divergence(-1e-5)) / 2e-5;
        let found = 4.0 * f64::from(gradient(&places, &ties, 1.0)[35][0]);
        assert!((found / expected - 1.0).abs() < 1e-3, "{found} against {expected}");
    }
}
