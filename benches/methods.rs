//! Criterion benchmarks, for following one change. `cargo xtask bench` compares with other libraries.

#![allow(missing_docs, reason = "criterion's macros define public functions")]

use cluster_core::synthetic::{blobs, categories, with_gaps};
use cluster_fuzzy::{DiWifcm, FuzzyCMeans, KPrototypes, Mixed, Wfkp};
use cluster_kmeans::{Float, KMeans, Start, ndarray::s};
use cluster_metrics::{adjusted_rand, silhouette};
use cluster_table::{ReadOptions, Table};
use cluster_threeway::ThreeWay;
use criterion::{Criterion, criterion_group, criterion_main};

fn lloyd<T: Float>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("lloyd/{}", std::any::type_name::<T>()));
    for shape @ (rows, columns, k) in [(200_000, 2, 31), (200_000, 16, 16), (40_000, 128, 64)] {
        let whole = blobs::<T>(shape, 1.0, 0).0;
        let start = Start::Given(whole.slice(s![..k, ..]).mapv(T::widen));
        let settings = KMeans::new(k).start(start).max_iter(20).tol(0.0);
        for (kind, x) in [("gaps", &with_gaps(&whole, 0.1, 0)), ("whole", &whole)] {
            group.bench_function(format!("{rows}x{columns}/{kind}"), |b| {
                b.iter(|| settings.fit(x).unwrap())
            });
        }
    }
}

fn default_fits(criterion: &mut Criterion) {
    for shape @ (rows, columns, k) in [(150, 4, 3), (5000, 2, 30), (100_000, 16, 8)] {
        let x = blobs::<f64>(shape, 2.0, 0).0;
        let mut group = criterion.benchmark_group(format!("default/{rows}x{columns}"));
        group.bench_function("kmeans", |b| b.iter(|| KMeans::new(k).fit(&x).unwrap()));
        group.bench_function("three-way", |b| b.iter(|| ThreeWay::new(k).fit(&x).unwrap()));
    }
}

fn fuzzy(criterion: &mut Criterion) {
    let whole = blobs::<f64>((20_000, 16, 8), 1.0, 0).0;
    let (gappy, start) =
        (with_gaps(&whole, 0.1, 0), Start::Given(whole.slice(s![..8, ..]).to_owned()));
    let settings = FuzzyCMeans::new(8).fuzziness(2.0).start(start).max_iter(20).tol(0.0);
    criterion.bench_function("fcm/whole", |b| b.iter(|| settings.fit(&whole).unwrap()));
    criterion.bench_function("fcm/gaps", |b| b.iter(|| settings.fit(&gappy).unwrap()));
    criterion.bench_function("di-wifcm", |b| b.iter(|| DiWifcm::new(8).fit(&gappy).unwrap()));
}

fn mixed(criterion: &mut Criterion) {
    let (x, groups) = blobs::<f64>((20_000, 6, 8), 1.5, 0);
    let rows = Mixed::new(x.view(), categories(&groups, (8, 5), 0.5, 0).view()).unwrap();
    criterion.bench_function("kprototypes", |b| b.iter(|| KPrototypes::new(8).fit(&rows).unwrap()));
    criterion.bench_function("wfkp", |b| b.iter(|| Wfkp::new(8).fit(&rows).unwrap()));
}

fn scores(criterion: &mut Criterion) {
    let (x, groups) = blobs::<f64>((5000, 16, 8), 1.0, 0);
    criterion.bench_function("silhouette", |b| b.iter(|| silhouette(x.view(), &groups).unwrap()));
    let [truth, labels] = [1, 2].map(|seed| blobs::<f32>((1_000_000, 0, 10), 1.0, seed).1);
    criterion.bench_function("ari", |b| b.iter(|| adjusted_rand(&truth, &labels).unwrap()));
}

fn reading(criterion: &mut Criterion) {
    let x = blobs::<f64>((50_000, 16, 8), 1.0, 0).0;
    let text = cluster_core::synthetic::csv(&x);
    criterion.bench_function("read", |b| {
        b.iter(|| {
            Table::from_bytes("x.csv", text.clone().into(), &ReadOptions::default()).unwrap()
        });
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = lloyd::<f32>, lloyd::<f64>, default_fits, fuzzy, mixed, scores, reading
}
criterion_main!(benches);
