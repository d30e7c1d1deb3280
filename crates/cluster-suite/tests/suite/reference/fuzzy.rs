//! Fuzzy c-means and DI-WIFCM.

use cluster_core::Scaling;
use cluster_fuzzy::{DiWifcm, FuzzyCMeans, NeighborIntervals, Strategy};
use cluster_kmeans::KMeans;
use cluster_metrics::misclassified;
use cluster_suite::with_gaps;
use ndarray::{Array2, Axis};

use super::{
    Mean,
    panel::{load, scaled},
};

#[test]
#[ignore = "needs the data sets in CLUSTER_DATASETS"]
fn incomplete_rows_give_the_reference_errors() {
    // With 0, 5 and 20% missing: PDS, OCS, NPS, the paper's intervals and the default ones.
    let reference = [
        (
            "iris",
            [
                [16.0, 16.0, 16.0, 15.0, 15.0],
                [15.6, 15.5, 15.6, 13.9, 13.8],
                [15.7, 14.8, 15.4, 17.2, 14.6],
            ],
        ),
        (
            "breast-cancer-wisconsin",
            [
                [30.0, 30.0, 30.0, 24.0, 24.0],
                [30.1, 30.0, 30.1, 24.3, 24.7],
                [32.8, 31.6, 32.4, 25.4, 27.9],
            ],
        ),
        (
            "liver-disorders",
            [
                [164.0, 164.0, 164.0, 153.0, 153.0],
                [162.0, 162.0, 161.7, 156.8, 157.4],
                [159.2, 159.2, 158.4, 156.5, 158.8],
            ],
        ),
    ];
    let mut misses = Vec::new();
    for (id, expected) in reference {
        let set = load(id);
        let complete: Vec<usize> =
            (0..set.x.nrows()).filter(|&row| set.x.row(row).sum().is_finite()).collect();
        let (whole, truth) = (
            set.x.select(Axis(0), &complete),
            Vec::from_iter(complete.iter().map(|&row| set.truth[row])),
        );
        for (missing, expected) in [0.0, 0.05, 0.2].into_iter().zip(expected) {
            let means = Mean::over_seeds(40, |seed| {
                let x = with_gaps(&whole, missing, seed);
                let fcm = |strategy| {
                    FuzzyCMeans::paper(set.k)
                        .strategy(strategy)
                        .seed(seed)
                        .fit(&x)
                        .unwrap()
                        .partition
                };
                let di = |intervals| {
                    DiWifcm::paper(set.k).intervals(intervals).seed(seed).fit(&x).unwrap().partition
                };
                [
                    fcm(Strategy::Pds),
                    fcm(Strategy::Ocs),
                    fcm(Strategy::Nps),
                    di(NeighborIntervals::paper()),
                    di(NeighborIntervals::new()),
                ]
                .map(|partition| misclassified(&truth, partition.labels()).unwrap() as f64)
            });
            println!(
                "| {id} | {missing} | {} |",
                means.map(|mean| format!("{:.1}", mean.value)).join(" | ")
            );
            let far = means
                .iter()
                .zip(expected)
                .filter(|(mean, expected)| (mean.value - expected).abs() > mean.noise(2.0, 10));
            misses.extend(far.map(|(mean, expected)| (id, missing, mean.value, expected)));
        }
    }
    assert_eq!(misses, []);
}

fn closest_pair(centers: &Array2<f64>) -> f64 {
    let pairs = (0..centers.nrows()).flat_map(|a| (0..a).map(move |b| (a, b)));
    pairs
        .map(|(a, b)| (&centers.row(a) - &centers.row(b)).pow2().sum().sqrt())
        .fold(f64::INFINITY, f64::min)
}

#[test]
#[ignore = "needs the data sets in CLUSTER_DATASETS"]
fn default_centres_stay_apart_on_wide_tables() {
    for id in ["dermatology", "segment", "urban-land-cover", "lsvt"] {
        let set = load(id);
        for (missing, scaling) in [0.0, 0.2]
            .into_iter()
            .flat_map(|missing| [(missing, Scaling::Auto), (missing, Scaling::Standard)])
        {
            let x = scaled(&with_gaps(&set.x, missing, 0), scaling);
            let hard = closest_pair(&KMeans::new(set.k).fit(&x).unwrap().model.centers());
            let (fcm, di) =
                (FuzzyCMeans::new(set.k).fit(&x).unwrap(), DiWifcm::new(set.k).fit(&x).unwrap());
            let kept = [fcm.model.centers(), di.model.centers()]
                .map(|centers| closest_pair(&centers) / hard);
            println!(
                "{id}, {missing} missing, {scaling:?}: m = {} and {}, keeping {kept:.2?}",
                fcm.model.fuzziness(),
                di.model.fuzziness()
            );
            assert_eq!((fcm.report.warnings, di.report.warnings), (vec![], vec![]));
            assert!(kept[0] >= 0.5 && kept[1] >= 0.4);
        }
    }
}
