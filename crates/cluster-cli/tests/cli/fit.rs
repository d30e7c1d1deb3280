//! `fit` and its outputs.

use super::*;

#[test]
fn the_summary_shows_the_method_the_clusters_and_the_scores() {
    let Run { status, out, .. } =
        Scratch::new().run("fit iris.csv -k 3 --truth species --scale none");
    assert_eq!(status, 0);
    // Setosa stands apart, so one cluster is its 50 rows with their published means.
    let setosa = out.lines().find(|line| line.contains("5.006")).unwrap();
    let cells: Vec<&str> = setosa.split_whitespace().collect();
    assert_eq!((cells[1], &cells[3..]), ("50", &["5.006", "3.428", "1.462", "0.246"][..]));
    for words in
        ["three-way, because", "petal_width", "3.428", "silhouette", "accuracy", "core_share"]
    {
        assert!(out.contains(words), "{out}");
    }
}

#[test]
fn json_has_the_worked_figures_of_two_pairs() {
    for method in ["kmeans", "three-way"] {
        let fit = Scratch::new().json(&format!("fit b.csv -k 2 --scale none --method {method}"));
        let expected = json!({
            "method": method, "k": 2, "rows": 4, "seed": 0, "sizes": [2, 2], "objective": 1.0,
            "centers": [{ "x": 0.5 }, { "x": 10.5 }], "converged": true, "warnings": [],
        });
        expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&fit[key], value));
        assert_near(&fit["scores"]["silhouette"], 0.899749, 1e-6);
        assert_near(&fit["scores"]["davies_bouldin"], 0.1, 1e-12);
        assert_near(&fit["scores"]["calinski_harabasz"], 200.0, 1e-9);
        assert!(
            ["read", "fit", "score"].iter().all(|stage| fit["seconds"][stage].as_f64() > Some(0.0))
        );
    }
}

#[test]
fn the_output_keeps_every_row_and_cell_as_typed() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x,y,note\n0.00,0,a\n1,NA,b\n?,,c\n10,1e1,d\n11,10,e\n5.5,,f\n");
    scratch.write("start.csv", "y,x\n0,0\n10,11\n");
    let fit = scratch.json("fit t.csv --ignore note --method kmeans --init start.csv --scale none -o out.csv --memberships");
    assert_eq!((&fit["sizes"], codes(&fit)), (&json!([3, 2]), vec!["empty-rows"]));
    let out = scratch.read("out.csv");
    let lines: Vec<&str> = out.lines().collect();
    assert_eq!(lines[0], "x,y,note,cluster,confidence,region,also,flags,membership_0,membership_1");
    assert_eq!(lines[1], "0.00,0,a,0,1,core,,,1,0");
    assert_eq!(lines[3], "?,,c,,,,,empty,,");
    assert!(
        lines[6].starts_with("5.5,,f,0,0.5") && lines[6].ends_with(",boundary,1,incomplete,1,0")
    );
}

#[test]
fn standard_input_and_output_move_the_summary_aside() {
    let Run { status, out, err } = Scratch::new().pipe("fit - -k 2 -o -", "x\n0\n1\n10\n11\n");
    assert_eq!((status, out.lines().count()), (0, 5));
    assert!(out.starts_with("x,cluster,") && err.contains("Clusters"));
    assert_eq!(Scratch::new().run("fit b.csv -k 2 --quiet").out, "");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    for line in ["fit - -k 2 -o -", "fit - -k 2", "inspect - --json"] {
        let mut child = scratch.command(line).spawn().unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(b"x\n0\n1\n10\n11\n").unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
    }
}

#[test]
fn one_cluster_is_all_core_with_null_scores() {
    let fit = Scratch::new().json("fit b.csv -k 1");
    let scores = json!({ "silhouette": null, "davies_bouldin": null, "calinski_harabasz": null, "core_share": 1.0 });
    assert_eq!((&fit["scores"], codes(&fit)), (&scores, vec!["undefined-score"; 3]));
}

#[test]
fn neither_offset_nor_unit_nor_precision_changes_the_clusters() {
    let scratch = Scratch::new();
    scratch.write("far.csv", "x\n10000000000\n10000000001\n10000000010\n10000000011\n");
    scratch.write("huge.csv", "x\n0\n1e200\n1e201\n1.1e201\n");
    for line in [
        "far.csv --scale none",
        "far.csv --scale none --precision f32",
        "huge.csv",
        "huge.csv --precision f32",
    ] {
        scratch.json(&format!("fit {line} -k 2 -o out.csv"));
        assert_eq!(scratch.column("out.csv", "cluster"), ["0", "0", "1", "1"]);
    }
    scratch.refuses("fit huge.csv -k 2 --scale none", 1, &["huge.csv, line 2", "overflow"]);
}

#[test]
fn a_row_of_weight_zero_only_gets_a_label() {
    let scratch = Scratch::new();
    scratch.write("w.csv", "x,w\n0,1\n1,1\n10,1\n11,1\n10000,0\n");
    let (weighted, plain) =
        (scratch.json("fit w.csv -k 2 --weight w -o out.csv"), scratch.json("fit b.csv -k 2"));
    for key in ["centers", "objective", "scores"] {
        assert_eq!(weighted[key], plain[key]);
    }
    assert_eq!(scratch.column("out.csv", "cluster"), ["0", "0", "1", "1", "1"]);
}

#[test]
fn a_typo_is_flagged_and_centres_keep_the_typed_values() {
    let scratch = Scratch::new();
    scratch.write("typo.csv", &scratch.read("penguins.csv").replacen(",3750,", ",37500,", 1));
    let fit = scratch.json("fit typo.csv -k 3 --columns 3-6 -o out.csv");
    assert!(fit["warnings"][0]["message"].as_str().unwrap().contains("body_mass_g"));
    let [flags, labels, masses] =
        ["flags", "cluster", "body_mass_g"].map(|name| scratch.column("out.csv", name));
    assert_eq!(
        (flags[0].as_str(), flags.iter().filter(|flag| *flag == "outlier").count()),
        ("outlier", 1)
    );
    let own: Vec<f64> = (0..344)
        .filter(|&row| labels[row] == labels[0])
        .map(|row| masses[row].parse().unwrap())
        .collect();
    let center = &fit["centers"][labels[0].parse::<usize>().unwrap()];
    assert!(own.len() > 50);
    assert_near(&center["body_mass_g"], own.iter().sum::<f64>() / own.len() as f64, 1e-6);
}

#[test]
fn start_centres_match_by_position_when_they_have_no_header() {
    let scratch = Scratch::new();
    scratch.write("x.csv", "x\n0\n2\n3\n10\n");
    scratch.write("start.csv", "2\n0\n");
    let fit = scratch.json("fit x.csv --method kmeans --init start.csv --max-iter 1");
    assert_near(&fit["centers"][0]["x"], 5.0, 1e-12);
    assert_near(&fit["centers"][1]["x"], 0.0, 1e-12);
    assert_eq!((&fit["converged"], codes(&fit)), (&json!(false), vec!["not-converged"]));
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads_and_when_fitted_again() {
    let scratch = Scratch::new();
    scratch.json("fit iris.csv -k 3 --truth 5 --threads 1 -o one.csv --memberships");
    scratch.json("fit iris.csv -k 3 --truth 5 --threads 3 -o three.csv --memberships");
    assert_eq!(scratch.read("one.csv"), scratch.read("three.csv"));
    let again = scratch.json("fit one.csv -k 3 --truth 5 -o again.csv");
    assert!(codes(&again).contains(&"renamed-column"));
    assert_eq!(
        scratch.column("again.csv", "confidence_2"),
        scratch.column("one.csv", "confidence")
    );
}
