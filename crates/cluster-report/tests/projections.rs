//! PCA and t-SNE on tables whose answer is known.

use cluster_core::{Error, random::generator};
use cluster_report::{MAX_TSNE_ROWS, pca, tsne};
use ndarray::{Array2, array};
use rand::RngExt;

fn close(found: f64, expected: f64) -> bool {
    (found - expected).abs() < 1e-6
}

#[test]
fn pca_finds_the_axes_of_a_tilted_cross() {
    // Arms of length 10 along (3, 4) / 5, and of length 5 along (4, -3) / 5.
    let x = array![[6.0, 8.0], [-6.0, -8.0], [4.0, -3.0], [-4.0, 3.0]] + 100.0;
    let plane = pca(x.view()).unwrap();
    let expected = [10.0, 0.0, -10.0, 0.0, 0.0, 5.0, 0.0, -5.0, 0.8, 0.2];
    let found = plane.points.as_flattened().iter().chain(&plane.explained);
    assert!(found.zip(expected).all(|(&a, b)| close(a, b)), "{plane:?}");
}

#[test]
fn pca_takes_more_columns_than_rows() {
    // Sines of whole frequencies are orthogonal, so component c has a variance in proportion to 1 / c².
    let wave =
        |c: usize, at: usize, period: f64| (std::f64::consts::TAU * (c * at) as f64 / period).sin();
    let x = Array2::from_shape_fn((64, 500), |(row, column)| {
        (1..=25).map(|c| wave(c, row, 64.0) * wave(c, column, 500.0) / c as f64).sum::<f64>()
    });
    let total: f64 = (1..=25).map(|c| 1.0 / f64::from(c * c)).sum();
    let [first, second] = pca(x.view()).unwrap().explained;
    assert!(close(first, 1.0 / total) && close(second, 0.25 / total), "{first} {second}");
}

#[test]
fn pca_of_one_column_is_that_column_with_gaps_at_the_mean() {
    let plane = pca(array![[1.0_f32], [f32::NAN], [5.0]].view()).unwrap();
    let expected = [-2.0, 0.0, 0.0, 0.0, 2.0, 0.0];
    assert!(plane.points.as_flattened().iter().zip(expected).all(|(&a, b)| close(a, b)));
    assert!(close(plane.explained[0], 1.0) && plane.explained[1] == 0.0);
}

#[test]
fn awkward_tables_get_finite_places() {
    let tables = [
        Array2::zeros((0, 3)),
        Array2::zeros((3, 0)),
        array![[1.0, 2.0]],
        array![[1.0], [2.0]],
        array![[1e300, 0.0], [-1e300, 1.0], [0.0, 1e-300]],
        Array2::from_elem((4, 2), f64::NAN),
        Array2::from_elem((120, 20), 0.1),
        Array2::from_shape_fn((250, 2), |(row, _)| (row % 2) as f64),
    ];
    for x in tables {
        let plane = pca(x.view()).unwrap();
        assert!(plane.explained.iter().all(|share| (0.0..=1.0 + 1e-12).contains(share)), "{x}");
        for points in [plane.points, tsne(x.view(), 0).unwrap()] {
            assert_eq!(points.len(), x.nrows());
            assert!(points.as_flattened().iter().all(|place| place.is_finite()), "{x}");
        }
    }
}

#[test]
fn bad_tables_are_refused() {
    let infinite = array![[0.0, 1.0], [f64::INFINITY, 2.0]];
    assert_eq!(pca(infinite.view()), Err(Error::Infinite { row: 1, column: 0 }));
    let long = Array2::<f32>::zeros((MAX_TSNE_ROWS + 1, 1));
    assert!(tsne(long.view(), 0).unwrap_err().to_string().contains("pass a sample"));
}

#[test]
fn tsne_parts_groups_that_no_plane_shows_on_any_number_of_threads() {
    // Twelve groups at the corners of a simplex.
    let mut random = generator(3);
    let x = Array2::from_shape_fn((240, 60), |(row, column)| {
        f64::from(row % 12 == column) + random.random_range(-0.1..0.1)
    });
    let strays = |points: &[[f64; 2]]| {
        let apart =
            |a: usize, b: usize| (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1]);
        let nearest =
            |a| (0..240).filter(|&b| b != a).min_by(|&b, &c| apart(a, b).total_cmp(&apart(a, c)));
        (0..240).filter(|&row| nearest(row).unwrap() % 12 != row % 12).count()
    };
    let on = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| tsne(x.view(), seed).unwrap())
    };
    let points = on(1, 7);
    assert_eq!(strays(&points), 0);
    assert!(strays(&pca(x.view()).unwrap().points) > 20);
    assert_eq!(points, on(3, 7));
    assert_ne!(points, on(1, 8));
}
