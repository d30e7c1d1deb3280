//! The invariants of `docs/architecture.md`, held against every method.
//!
//! A method joins with one line at the end of this file.

use std::{
    convert::identity,
    ops::ControlFlow,
    path::Path,
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};

use cluster_core::{Float, Input, Partition, Report, random::generator};
use cluster_fuzzy::{
    DiWifcm, Fkp, FuzzyCMeans, Ifcm, KPrototypes, MISSING_LEVEL, Mixed, MixedInput, Strategy, Wfkp,
};
use cluster_kmeans::KMeans;
use cluster_suite::{blobs, column, with_gaps};
use cluster_threeway::ThreeWay;
use ndarray::{Array1, Array2, ArrayView2, Axis, CowArray, Ix2, ShapeBuilder, concatenate, s};
use rand::{RngExt, seq::IndexedRandom};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

type Predict<T> = Box<dyn Fn(ArrayView2<T>) -> Result<Partition, String> + Send>;

/// A fit of any method, with errors as their messages.
struct Outcome<T> {
    partition: Partition,
    report: Report,
    centers: Array2<f64>,
    predict: Predict<T>,
}

impl<T> Outcome<T> {
    fn results(&self) -> (&Partition, &Report, &Array2<f64>) {
        (&self.partition, &self.report, &self.centers)
    }
}

trait Subject {
    fn fit<T: Float>(k: usize, input: Input<T>) -> Result<Outcome<T>, String>;

    fn fit_rows<T: Float>(k: usize, x: &Array2<T>) -> Outcome<T> {
        Self::fit(k, Input::new(x.view())).unwrap()
    }
}

/// Overlapping groups on a grid of 1/64, so that adding a constant is exact. Whole, and with gaps.
fn tables<T: Float>(rows: usize) -> [Array2<T>; 2] {
    let x =
        blobs::<f64>((rows, 5, 4), 2.0, 1).0.mapv(|cell| T::narrow((cell * 64.0).round() / 64.0));
    [with_gaps(&x, 0.1, 2), x]
}

fn same_bits_on_any_number_of_threads<M: Subject>() {
    // Enough rows for several blocks, and then for the searches to take a sample.
    let [gappy, _] = tables::<f64>(7000);
    let [_, large] = tables::<f64>(34_000);
    for x in [gappy, large] {
        let x = x * 0.1;
        let [one, two, eight] = [1, 2, 8].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| M::fit_rows(4, &x))
        });
        assert!(one.results() == two.results() && one.results() == eight.results());
    }
}

fn fitted_labels_are_predictions<M: Subject, T: Float>() {
    for x in tables::<T>(2500) {
        let fit = M::fit_rows(4, &x);
        assert!((fit.predict)(x.view()).unwrap() == fit.partition);
        for row in (0..x.nrows()).step_by(97) {
            let alone = (fit.predict)(x.slice(s![row..=row, ..])).unwrap();
            assert_eq!(alone.labels()[0], fit.partition.labels()[row]);
            assert_eq!(alone.confidence()[0], fit.partition.confidence()[row]);
        }
    }
}

fn a_constant_changes_nothing<M: Subject, T: Float>(constant: T) {
    for x in tables::<T>(600) {
        let mut shifted = x.clone();
        shifted.column_mut(1).mapv_inplace(|cell| cell + constant);
        let (plain, fit) = (M::fit_rows(4, &x), M::fit_rows(4, &shifted));
        assert!(plain.partition == fit.partition && plain.report == fit.report);
    }
    let b = column(&[0.0, 1.0, 10.0, 11.0].map(|cell| T::narrow(cell) + constant));
    let fit = M::fit_rows(2, &b);
    assert_eq!(fit.partition.labels(), [0, 0, 1, 1]);
    assert_eq!((fit.predict)(b.view()).unwrap().labels(), [0, 0, 1, 1]);
}

fn any_memory_layout_gives_one_result<M: Subject>() {
    for x in tables::<f64>(300) {
        let mut by_column = Array2::zeros(x.dim().f());
        by_column.assign(&x);
        let mirrored = Array2::from_shape_fn(x.dim(), |(row, column)| x[[299 - row, 4 - column]]);
        let expected = M::fit_rows(4, &x);
        for view in [by_column.view(), mirrored.slice(s![..;-1, ..;-1])] {
            assert!(M::fit(4, Input::new(view)).unwrap().results() == expected.results());
        }
    }
}

fn column_order_changes_no_label<M: Subject>() {
    for x in tables::<f64>(300) {
        let reordered = x.select(Axis(1), &[3, 0, 4, 2, 1]);
        assert_eq!(
            M::fit_rows(7, &x).partition.labels(),
            M::fit_rows(7, &reordered).partition.labels()
        );
    }
}

fn a_row_of_weight_zero_takes_no_part<M: Subject>() {
    for x in tables::<f64>(300) {
        let weights = Array1::from_shape_fn(300, |row| (row % 3) as f64);
        let kept: Vec<usize> = (0..300).filter(|row| row % 3 != 0).collect();
        let (fewer, their_weights) = (x.select(Axis(0), &kept), weights.select(Axis(0), &kept));
        let expected = M::fit(4, Input::new(fewer.view()).weights(their_weights.view())).unwrap();
        let mut wild = x.clone();
        wild.slice_mut(s![..;3, ..]).mapv_inplace(|cell| cell * 1e4);
        let fit = M::fit(4, Input::new(wild.view()).weights(weights.view())).unwrap();
        assert_eq!(fit.centers, expected.centers);
        assert!((fit.report.objective / expected.report.objective - 1.0).abs() < 1e-12);
        assert!((expected.predict)(wild.view()).unwrap() == fit.partition);
    }
}

fn clusters_are_numbered_by_size_and_regions_cover_every_row<M: Subject>() {
    for x in tables::<f64>(500) {
        let partition = M::fit_rows(4, &x).partition;
        assert!(partition.sizes().is_sorted_by(|a, b| a >= b) && partition.sizes()[3] > 0);
        assert!(partition.core().contains(&true) && partition.core().contains(&false));
        for (row, regions) in partition.regions().rows().into_iter().enumerate() {
            let (own, others) = (regions[partition.labels()[row]], partition.also(row).len());
            assert_eq!((own == 2, own == 2), (partition.core()[row], others == 0));
            assert_eq!(usize::from(regions.sum()), usize::from(own) + others);
        }
    }
}

fn repeated_rows_still_give_k_clusters<M: Subject>() {
    let mostly_zero = column(&[[0.0; 60].as_slice(), &[1.0]].concat());
    assert_eq!(M::fit_rows(2, &mostly_zero).partition.sizes(), [60, 1]);
}

fn bad_input_is_named<M: Subject>() {
    let refusal = |k, x: &Array2<f64>| M::fit(k, Input::new(x.view())).err().unwrap();
    let repeats = column(&[2.0, 2.0, 2.0, 7.0, 7.0]);
    for k in [0, 3, 6] {
        assert!(refusal(k, &repeats).contains(&format!("k = {k} clusters from 2 distinct rows")));
    }
    for empty in [Array2::zeros((0, 3)), Array2::zeros((3, 0)), column(&[f64::NAN; 3])] {
        assert!(refusal(2, &empty).contains("k = 2 clusters from 0 distinct rows"));
    }
    assert!(refusal(usize::MAX, &repeats).contains("65536"));
    assert!(refusal(1, &Array2::zeros((1, 100_001))).contains("100000"));

    let [_, x] = tables::<f64>(5000);
    for (value, fault) in [(f64::INFINITY, "is infinite"), (-1e200, "overflow")] {
        let mut bad = x.clone();
        (bad[[2100, 3]], bad[[4500, 0]]) = (value, value);
        let message = refusal(2, &bad);
        assert!(message.contains("row 2100, column 3") && message.contains(fault), "{message}");
    }
    assert!(refusal(2, &(&x * 1e-200)).contains("underflow"));
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        let weights = Array1::from(vec![1.0, 1.0, 1.0, weight, 1.0]);
        let fit = M::fit(2, Input::new(repeats.view()).weights(weights.view()));
        assert!(fit.err().unwrap().contains("weight of row 3"));
    }
    let narrow = (M::fit_rows(2, &x).predict)(repeats.view());
    assert!(narrow.unwrap_err().contains("columns, as in the fit"));
}

/// Tiny tables of awkward values: each gives an error or a finite result.
fn no_input_panics_or_gives_nan<M: Subject, T: Float>() {
    let tame = [0.0, -0.0, 1.0, 1.0, 2.0, -3.5, 1e-7, 1e7, f64::NAN];
    let wild = [1e-30, 1e14, 1e38, 1e-160, 1e134, 1e200, f64::MAX, f64::NEG_INFINITY];
    let mut random = generator(5);
    let mut fitted = 0;
    for _ in 0..600 {
        let shape = (random.random_range(0..12), random.random_range(0..4));
        let x = Array2::from_shape_simple_fn(shape, || {
            let values = if random.random_bool(0.03) { &wild[..] } else { &tame[..] };
            T::narrow(*values.choose(&mut random).unwrap())
        });
        let weights = Array1::from_shape_simple_fn(shape.0, || {
            *[0.0, 1.0, 1.0, 2.0, 0.1, 1e-300, 1e60].choose(&mut random).unwrap()
        });
        let weights = random.random_bool(0.4).then(|| weights.view());
        let Ok(fit) = M::fit(random.random_range(0..6), Input { weights, ..Input::new(x.view()) })
        else {
            continue;
        };
        fitted += 1;
        let numbers = fit.centers.iter().chain(&fit.report.history).chain([&fit.report.objective]);
        assert!(numbers.into_iter().all(|value| value.is_finite()), "{x} {weights:?}");
        assert!(fit.partition.confidence().iter().all(|sure| (0.0..=1.0).contains(sure)), "{x}");
    }
    assert!(fitted > 100, "only {fitted} tables were accepted");
}

fn an_observer_can_cancel<M: Subject>() {
    let [_, x] = tables::<f64>(300);
    let calls = AtomicUsize::new(0);
    let observer = |_| match calls.fetch_add(1, Ordering::Relaxed) {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    assert!(
        M::fit(4, Input::new(x.view()).observe(&observer)).err().unwrap().contains("cancelled")
    );
}

/// Runs alone in a child process, where the heap and the output are its own.
fn small_heap_and_no_output<M: Subject>() {
    const MARK: &str = "[fit]";
    if std::env::var_os("CLUSTER_SUITE_CHILD").is_some() {
        let (rows, k) = (40_000, 150);
        let x = blobs::<f32>((rows, 2, k), 300.0, 3).0;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        HEAP.reset_peak_usage();
        std::io::Write::write_all(&mut std::io::stdout(), MARK.as_bytes()).unwrap();
        pool.install(|| M::fit_rows(k, &x));
        // A fit that warns must be silent too.
        M::fit_rows(2, &column(&[0.0, 1.0, f64::NAN, 5.0]));
        std::io::Write::write_all(&mut std::io::stdout(), MARK.as_bytes()).unwrap();
        // Half of one n × k matrix.
        assert!(HEAP.peak_usage() < rows * k * size_of::<f32>() / 2, "{}", HEAP.peak_usage());
        return;
    }
    let this_test = std::thread::current().name().unwrap().to_owned();
    let mut child = Command::new(std::env::current_exe().unwrap());
    // On one thread the harness prints no notice of a slow test between the marks.
    child
        .args(["--exact", &this_test, "--nocapture", "--test-threads=1"])
        .env("CLUSTER_SUITE_CHILD", "1");
    let output = child.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stdout).contains(&MARK.repeat(2)));
}

/// The workspace denies `unsafe` and warns of printing. No crate may opt out of either.
#[test]
fn no_crate_uses_unsafe_or_opts_out_of_the_lints() {
    fn sources(folder: &Path) -> Vec<String> {
        let read = |path: &Path| match path.is_dir() {
            true => sources(path),
            false if path.extension().is_some_and(|own| own == "rs") => {
                vec![std::fs::read_to_string(path).unwrap()]
            }
            false => Vec::new(),
        };
        folder.read_dir().unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
    }
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("..").read_dir().unwrap() {
        let folder = entry.unwrap().path();
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        assert!(
            manifest.lines().collect::<String>().contains("[lints]workspace = true"),
            "{folder:?}"
        );
        for source in sources(&folder.join("src")) {
            assert!(!source.contains("unsafe") && !source.contains("clippy::print"), "{folder:?}");
        }
    }
}

type Matrix<'a, T> = CowArray<'a, T, Ix2>;

fn as_they_are<T: Float>(x: ArrayView2<T>) -> Matrix<T> {
    x.into()
}

/// Each cell as both ends of an interval.
fn as_intervals<T: Float>(x: ArrayView2<T>) -> Matrix<T> {
    concatenate![Axis(1), x, x].into()
}

/// The numbers, and two categories made of their fractions, which no shift or column order changes.
fn as_mixed<T: Float>(x: ArrayView2<T>) -> Mixed<T> {
    let levels = Array2::from_shape_fn((x.nrows(), 2 * x.ncols().min(1)), |(row, column)| {
        let cells = x.row(row).into_iter().filter(|cell| cell.is_finite());
        let sum =
            cells.map(|cell| (cell.widen().rem_euclid(1.0) * 64.0) as u32).reduce(|a, b| a + b);
        sum.map_or(MISSING_LEVEL, |sum| sum % [2, 5][column])
    });
    Mixed::new(x, levels.view()).unwrap()
}

fn view_of<'a, T>(values: &'a Matrix<T>) -> ArrayView2<'a, T> {
    values.view()
}

fn numeric_input<'a, T: Float>(values: &'a Matrix<T>, like: &Input<'a, T>) -> Input<'a, T> {
    like.with_values(values.view())
}

fn mixed_input<'a, T: Float>(values: &'a Mixed<T>, like: &Input<'a, T>) -> MixedInput<'a, T> {
    values.input_like(like)
}

/// Every prediction here comes from a model that has been through JSON.
fn saved_and_loaded<M: serde::Serialize + serde::de::DeserializeOwned>(model: &M) -> M {
    serde_json::from_str(&serde_json::to_string(model).unwrap()).unwrap()
}

macro_rules! invariants {
    (@tests $($name:ident => $($check:expr),+;)+) => {$(
        #[test]
        fn $name() {
            $($check;)+
        }
    )+};
    ($method:ident, $settings:expr) => {
        invariants!($method, $settings, as_they_are, numeric_input, view_of);
    };
    // `$prepare` turns a matrix into the kind that the method takes, and the other two turn that into
    // the arguments of `fit` and `predict`.
    ($method:ident, $settings:expr, $prepare:ident, $input:ident, $rows:expr) => {
        mod $method {
            use super::*;

            struct It;

            impl Subject for It {
                fn fit<T: Float>(k: usize, input: Input<T>) -> Result<Outcome<T>, String> {
                    let values = $prepare(input.values);
                    let input = $input(&values, &input.with_values(input.values.reborrow()));
                    let fit = $settings(k).seed(3).fit(input).map_err(|error| error.to_string())?;
                    let centers = fit.model.centers();
                    let model = saved_and_loaded(&fit.model);
                    let predict: Predict<T> = Box::new(move |x| {
                        model.predict($rows(&$prepare(x))).map_err(|error| error.to_string())
                    });
                    Ok(Outcome { partition: fit.partition, report: fit.report, centers, predict })
                }
            }

            invariants! { @tests
                threads => same_bits_on_any_number_of_threads::<It>();
                predict =>
                    fitted_labels_are_predictions::<It, f32>(),
                    fitted_labels_are_predictions::<It, f64>();
                shift =>
                    a_constant_changes_nothing::<It, f32>(1e5),
                    a_constant_changes_nothing::<It, f64>(1e10);
                memory_and_silence => small_heap_and_no_output::<It>();
                errors => bad_input_is_named::<It>();
                awkward_values =>
                    no_input_panics_or_gives_nan::<It, f32>(),
                    no_input_panics_or_gives_nan::<It, f64>();
                layout => any_memory_layout_gives_one_result::<It>();
                column_order => column_order_changes_no_label::<It>();
                repeats => repeated_rows_still_give_k_clusters::<It>();
                zero_weight => a_row_of_weight_zero_takes_no_part::<It>();
                regions => clusters_are_numbered_by_size_and_regions_cover_every_row::<It>();
                cancel => an_observer_can_cancel::<It>();
            }
        }
    };
}

invariants!(kmeans, KMeans::new);
invariants!(kmeans_paper, KMeans::paper);
invariants!(kmeans_restarts, |k| KMeans::new(k).n_init(3));
invariants!(threeway, ThreeWay::new);
invariants!(threeway_paper, ThreeWay::paper);
invariants!(fcm, FuzzyCMeans::new);
invariants!(fcm_paper, FuzzyCMeans::paper);
invariants!(fcm_wds, |k| FuzzyCMeans::new(k).strategy(Strategy::Wds));
invariants!(fcm_ocs, |k| FuzzyCMeans::new(k).strategy(Strategy::Ocs));
invariants!(fcm_nps, |k| FuzzyCMeans::new(k).strategy(Strategy::Nps));
invariants!(ifcm, Ifcm::new, as_intervals, numeric_input, view_of);
invariants!(diwifcm, DiWifcm::new);
invariants!(diwifcm_paper, DiWifcm::paper);
invariants!(kprototypes, KPrototypes::new, as_mixed, mixed_input, identity);
invariants!(kprototypes_paper, KPrototypes::paper, as_mixed, mixed_input, identity);
invariants!(fkp, Fkp::new, as_mixed, mixed_input, identity);
invariants!(fkp_paper, Fkp::paper, as_mixed, mixed_input, identity);
invariants!(wfkp, Wfkp::new, as_mixed, mixed_input, identity);
invariants!(wfkp_paper, Wfkp::paper, as_mixed, mixed_input, identity);
