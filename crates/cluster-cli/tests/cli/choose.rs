//! Choosing k, and saying when there is nothing to choose.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

/// A table of so many rows, each made from its index and two standard normal or uniform draws.
pub(crate) fn drawn(
    header: &str,
    rows: usize,
    uniform: bool,
    row: impl Fn(usize, f64, f64) -> String,
) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut draw = || if uniform { random.random() } else { random.sample(StandardNormal) };
    format!(
        "{header}\n{}",
        String::from_iter((0..rows).map(|index| row(index, draw(), draw()) + "\n"))
    )
}

/// Groups on a grid, 12 deviations apart.
fn groups(k: usize) -> String {
    let center = |index: usize| (12.0 * (index % k % 4) as f64, 12.0 * (index % k / 4) as f64);
    drawn("x,y", 30 * k, false, |index, x, y| {
        format!("{},{}", center(index).0 + x, center(index).1 + y)
    })
}

#[test]
fn the_planted_number_of_groups_is_chosen_for_every_method() {
    let scratch = Scratch::new();
    scratch.write("six.csv", &groups(6));
    for method in ["auto", "kmeans", "fcm", "di-wifcm", "kprototypes", "fkp", "wfkp"] {
        let result = scratch.json(&format!("fit six.csv --scale none --method {method}"));
        assert_eq!((&result["k"], &result["sizes"]), (&json!(6), &json!(vec![30; 6])), "{method}");
        assert!(codes(&result).is_empty(), "{result}");
    }
    scratch.write("many.csv", &groups(14));
    let choice = &scratch.json("fit many.csv --scale none")["choice"];
    assert_eq!(choice["chosen"], 14);
    // From 2 to the root of 420 rows.
    assert_eq!(choice["candidates"].as_array().unwrap().len(), 19);
    assert_near(&choice["candidates"][12]["stability"], 1.0, 0.0);
}

#[test]
fn the_evidence_is_that_of_the_worked_case() {
    let result = Scratch::new().json("fit b.csv --scale none");
    let (choice, two) = (&result["choice"], &result["choice"]["candidates"][0]);
    assert_eq!((&choice["chosen"], &choice["runner_up"]), (&json!(2), &json!(3)));
    assert_near(&two["silhouette"], 0.899749, 1e-6);
    assert_near(&two["calinski_harabasz"], 200.0, 1e-9);
    assert_near(&two["davies_bouldin"], 0.1, 1e-12);
}

#[test]
fn a_choice_at_the_top_of_the_range_says_so() {
    let scratch = Scratch::new();
    scratch.write("eight.csv", &groups(8));
    assert!(codes(&scratch.json("fit eight.csv -k 6..8 --scale none")).contains(&"k-at-limit"));
    assert!(!codes(&scratch.json("fit eight.csv -k 6..9 --scale none")).contains(&"k-at-limit"));
    scratch.refuses("fit b.csv -k 5..9", 1, &["k = 5", "4 distinct rows"]);
}

#[test]
fn noise_has_no_structure_and_real_tables_have() {
    let scratch = Scratch::new();
    let letter = |x: f64| ["p", "q", "r"][(x * 1e6) as usize % 3];
    scratch.write("uniform.csv", &drawn("x,y", 500, true, |_, x, y| format!("{x},{y}")));
    scratch
        .write("tilted.csv", &drawn("x,y", 200, false, |_, x, y| format!("{x},{}", 3.0 * x + y)));
    scratch.write(
        "mixed.csv",
        &drawn("x,y,a,b", 500, true, |_, x, y| format!("{x},{y},{},{}", letter(x), letter(y))),
    );
    for (arguments, is_noise) in [
        ("uniform.csv", true),
        ("tilted.csv", true),
        ("tilted.csv -k 2", true),
        ("mixed.csv -k 3", true),
        ("iris.csv --truth species", false),
        ("penguins.csv --truth species -k 3", false),
        ("penguins.csv --columns 3-6 -k 3", false),
    ] {
        assert_eq!(
            codes(&scratch.json(&format!("fit {arguments}"))).contains(&"no-structure"),
            is_noise,
            "{arguments}"
        );
    }
    assert_eq!(scratch.json("fit uniform.csv -k 1..4")["k"], 1);
    assert_eq!(scratch.json("fit iris.csv --truth species -k 1..4")["k"], 2);
}

#[test]
fn compare_gives_each_method_the_scores_of_its_own_fit() {
    let scratch = Scratch::new();
    for (table, expected) in [
        ("iris.csv", &["three-way", "kmeans", "fcm", "di-wifcm"][..]),
        ("penguins.csv", &["wfkp", "fkp", "kprototypes"]),
    ] {
        let result = scratch.json(&format!("compare {table} -k 3 --truth species"));
        assert_eq!(result["methods"].as_array().unwrap().len(), expected.len());
        assert_eq!(result["methods"][0]["agreement"], 1.0);
        for (index, method) in expected.iter().enumerate() {
            let fit = scratch.json(&format!("fit {table} -k 3 --truth species --method {method}"));
            assert_eq!(result["methods"][index]["scores"], fit["scores"], "{method}");
        }
    }
}

/// The shape sets cannot be shipped. `CLUSTER_DATASETS` names a folder that has them.
#[test]
#[ignore = "needs the public data sets"]
fn the_true_k_of_the_shape_sets_is_chosen() {
    let (scratch, folder) = (Scratch::new(), std::env::var("CLUSTER_DATASETS").unwrap());
    let copy = |path: String| {
        fs::copy(Path::new(&folder).join(path), scratch.0.path().join("data")).unwrap()
    };
    for (name, k) in [("r15", 15), ("d31", 31), ("s1", 15), ("a2", 35)] {
        copy(format!("{name}/{name}.data.gz"));
        let result = scratch.json("fit data -k 2..40 --scale none");
        assert_eq!(result["k"], k, "{name}");
        assert!(
            !codes(&result).iter().any(|code| ["no-structure", "k-at-limit"].contains(code)),
            "{name}"
        );
    }
    copy("wheat-seeds/seeds_dataset.txt".into());
    assert!(!codes(&scratch.json("fit data --truth 8")).contains(&"no-structure"));
    copy("bank/bank.csv".into());
    assert!(scratch.run("fit data -k 2 --truth y").out.contains("\"pdays\" is -1"));
}
