//! Profiles, the options that shape a column, and the warnings about clusters.

use super::{choose::drawn, *};

#[test]
fn a_profile_gives_means_and_shares_against_the_whole_table() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x,even,kind\n0,1,a\n1,2,a\n2,3,a\n10,1,b\n11,3,b\n");
    let result = scratch.json("fit t.csv -k 2 --method kprototypes");
    let profile = &result["profiles"][1];
    assert_eq!(
        profile["description"],
        "kind is b (100% against 40% overall), high x (10.50 against 4.80 overall)"
    );
    // The mean of x is 4.8, and its variance 226 / 5 − 4.8².
    assert_near(&profile["traits"][1]["effect"], 5.7 / 22.16_f64.sqrt(), 1e-12);
    assert_near(&profile["traits"][0]["effect"], 0.6 / 0.24_f64.sqrt(), 1e-12);
    assert_eq!(result["profiles"][0]["typical_rows"][0], 2);
    assert_near(&result["columns"][0]["explained"], 1.0 - 2.5 / (5.0 * 22.16), 1e-12);
}

#[test]
fn slices_of_a_round_blob_are_less_stable_than_real_groups() {
    let scratch = Scratch::new();
    scratch.write(
        "t.csv",
        &drawn("x,y", 400, false, |row, x, y| {
            if row < 300 { format!("{x},{y}") } else { format!("{},{}", 50.0 + x / 10.0, y / 10.0) }
        }),
    );
    let result = scratch.json("fit t.csv -k 5 --method kmeans --scale none");
    let each =
        result["profiles"].as_array().unwrap().iter().zip(result["centers"].as_array().unwrap());
    for (profile, center) in each {
        let is_far = center["x"].as_f64().unwrap() > 25.0;
        assert_eq!(profile["stability"] == 1.0, is_far, "{profile}");
    }
}

#[test]
fn a_logarithm_and_ordered_levels_equal_the_same_numbers_typed_out() {
    let scratch = Scratch::new();
    let rows = [(0.0, 1), (3.0, 1), (9.0, 2), (400.0, 2), (900.0, 3), (9000.0, 3), (5.0, 1)];
    let text = |cells: &dyn Fn(f64, usize) -> String| {
        format!("amount,size\n{}", String::from_iter(rows.map(|(x, rank)| cells(x, rank))))
    };
    scratch
        .write("raw.csv", &text(&|x, rank| format!("{x},{}\n", ["Low", "MID", "high"][rank - 1])));
    scratch.write("typed.csv", &text(&|x, rank| format!("{},{rank}\n", x.ln_1p())));
    let shaped =
        scratch.json("fit raw.csv -k 2 --log amount --ordinal size=low,mid,high --model m.json");
    let typed = scratch.json("fit typed.csv -k 2");
    assert_eq!((&shaped["method"], &shaped["scores"]), (&typed["method"], &typed["scores"]));
    assert_near(&shaped["centers"][0]["amount"], (4.0 * 10.0 * 6.0_f64).powf(0.25) - 1.0, 1e-9);
    assert_eq!(shaped["centers"][1]["size"], "high");

    scratch.write("new.csv", "amount,size\n800,huge\n");
    scratch.json("predict m.json new.csv -o out.csv");
    assert_eq!(scratch.column("out.csv", "flags"), ["incomplete|unseen-level"]);
    scratch.write("debt.csv", "amount\n3\n-1\n8\n");
    scratch.refuses("fit debt.csv -k 2 --log amount", 1, &["line 3", "amount", "above -1"]);
    scratch.refuses("fit raw.csv -k 2 --ordinal size=low,high", 1, &["line 4", "MID", "--ordinal"]);
    scratch.refuses("fit raw.csv -k 2 --ordinal size=low,LOW", 2, &["different levels"]);
    scratch.refuses("fit raw.csv -k 2 --log amount --ignore amount", 2, &["--log", "--ignore"]);
}

#[test]
fn a_column_weight_decides_which_way_a_square_is_cut() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x,y,a,b\n0,0,p,p\n0,1,p,q\n1,0,q,p\n1,1,q,q\n");
    for (method, first, second) in
        [("kmeans", "x", "y"), ("fcm", "x", "y"), ("wfkp", "x", "y"), ("kprototypes", "a", "b")]
    {
        for (heavy, expected) in [(first, ["0", "0", "1", "1"]), (second, ["0", "1", "0", "1"])] {
            let columns = format!("--columns {first},{second} --column-weight {heavy}=9");
            let result =
                scratch.json(&format!("fit t.csv -k 2 --method {method} {columns} -o out.csv"));
            assert_eq!(scratch.column("out.csv", "cluster"), expected, "{method} {heavy}");
            if method == "kmeans" {
                assert_eq!(
                    (&result["centers"][1][heavy], &result["objective"]),
                    (&json!(1.0), &json!(4.0))
                );
            }
        }
    }
    scratch.refuses("fit t.csv -k 2 --column-weight x=0", 2, &["--ignore"]);
    scratch.refuses("fit t.csv -k 2 --column-weight x=1,5", 2, &["decimal point"]);
    scratch.refuses("fit t.csv -k 2 --column-weight x=2 --truth x", 2, &["not a feature"]);
}

#[test]
fn each_warning_names_its_cure_and_the_cure_ends_it() {
    let scratch = Scratch::new();
    scratch.write(
        "skewed.csv",
        &drawn("income,y", 300, false, |_, x, y| format!("{},{y}", (8.0 + 1.5 * x).exp())),
    );
    scratch.write(
        "tiny.csv",
        &drawn("x,y", 300, false, |row, x, y| {
            format!("{},{y}", x + if row < 2 { 90.0 } else { 0.0 })
        }),
    );
    scratch.write(
        "flag.csv",
        &drawn("flag,x,y", 300, false, |row, x, y| format!("{},{x},{y}", row % 2)),
    );
    let days =
        |row: usize, x: f64| if row.is_multiple_of(3) { (200.0 + 20.0 * x).round() } else { -1.0 };
    scratch.write(
        "coded.csv",
        &drawn("days,contacted,y", 300, false, |row, x, y| {
            format!("{},{},{y}", days(row, x), row.is_multiple_of(3))
        }),
    );
    for (fit, code, words, cure) in [
        ("skewed.csv", "skewed", "--log income", "--log income"),
        ("tiny.csv --scale none", "tiny-cluster", "cluster 1 (2 rows)", "--ignore x"),
        ("flag.csv --method kmeans", "single-column", "\"flag\"; --ignore", "--ignore flag"),
        ("coded.csv", "single-column", "\"days\" is -1", "--ignore days,contacted"),
    ] {
        let out = scratch.run(&format!("fit {fit} -k 2")).out;
        assert!(
            out.lines().any(|line| line.contains(&format!("[{code}]")) && line.contains(words)),
            "{out}"
        );
        assert!(!codes(&scratch.json(&format!("fit {fit} -k 2 {cure}"))).contains(&code), "{fit}");
    }
    // One typo is an outlier, and no tail.
    scratch.write("typo.csv", &scratch.read("penguins.csv").replacen("3750", "3750000", 1));
    let result = scratch.json("fit typo.csv -k 3");
    assert!(!codes(&result).contains(&"skewed"));
    for own in result["profiles"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|own| own["traits"].as_array().unwrap())
    {
        assert_eq!(
            own["value"].as_f64() > own["overall"].as_f64(),
            own["effect"].as_f64() > Some(0.0)
        );
    }
    // Petal width alone gives these clusters, but petal length nearly does too.
    assert!(codes(&scratch.json("fit iris.csv -k 3 --truth 5 --distance mahalanobis")).is_empty());
}

#[test]
fn cohorts_are_fitted_apart_and_their_clusters_graded() {
    let scratch = Scratch::new();
    let rows = "2025,9,1\n2024,1,9\n2024,2,8\n2024,1,8\n2025,8,2\n2024,9,1\n2025,9,2\n2025,1,9\n,5,5\n2026,5,5\n";
    scratch.write("t.csv", &format!("year,mark,absences\n{rows}"));
    let result =
        scratch.json("fit t.csv -k 2 --by year --rank mark,-absences -o out.csv --model m.json");
    let later = &scratch.json("predict m.json t.csv")["cohorts"][1];
    assert_eq!((&later["grades"], &later["sizes"]), (&json!(["A", "B"]), &json!([3, 1])));
    assert_eq!(
        scratch.column("out.csv", "grade"),
        ["A", "B", "B", "B", "A", "A", "A", "B", "", ""]
    );
    assert_eq!(scratch.column("out.csv", "flags")[8..], ["no-cohort"; 2]);
    let cohorts = Vec::from_iter(
        result["cohorts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|own| json!([own["cohort"], own["shares"]])),
    );
    assert_eq!(json!(cohorts), json!([["2024", [0.25, 0.75]], ["2025", [0.75, 0.25]]]));
    assert_eq!(result["cohorts"][0]["profiles"][1]["typical_rows"], json!([6]));
    assert!(result["warnings"][1]["message"].as_str().unwrap().contains("\"2026\""));

    scratch.json("fit b.csv -k 2 --rank -x -o out.csv");
    assert_eq!(scratch.column("out.csv", "grade"), ["A", "A", "B", "B"]);
    scratch.refuses("fit t.csv -k 5 --by year", 1, &["cohort", "k = 5"]);
    scratch.refuses("fit iris.csv -k 2 --rank species", 2, &["--ordinal species="]);
    scratch.write("unsat.csv", "x,exam,fee\n0,,5\n1,,5\n10,3,5\n11,4,5\n");
    scratch.refuses("fit unsat.csv -k 2 --ignore exam --rank exam", 1, &["cluster 0", "\"exam\""]);
    scratch.refuses("fit unsat.csv -k 2 --ignore exam --rank fee", 1, &["alike"]);
}
