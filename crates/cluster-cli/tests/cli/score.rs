//! `score` and `inspect`.

use super::*;

#[test]
fn scoring_a_fits_output_gives_the_fits_scores() {
    let scratch = Scratch::new();
    let fit = scratch
        .json("fit penguins.csv -k 3 --truth species --columns 3-6 -o out.csv --memberships");
    let scored =
        scratch.json("score out.csv --labels cluster --truth species --ignore island,sex,year");
    assert_eq!(scored["rows"], 344);
    for name in [
        "silhouette",
        "davies_bouldin",
        "calinski_harabasz",
        "accuracy",
        "nmi",
        "core_share",
        "core_accuracy",
    ] {
        assert_near(&scored["scores"][name], fit["scores"][name].as_f64().unwrap(), 1e-9);
    }
}

#[test]
fn two_label_columns_alone_give_the_external_scores() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "truth,found\na,0\na,0\nA,1\nb,1\nb,2\nb,2\n?,2\nb,\n");
    let scored = scratch.json("score t.csv --labels found --truth truth");
    assert_eq!(
        (&scored["scores"]["misclassified"], codes(&scored)),
        (&json!(2), vec!["unlabelled-rows", "missing-truth"])
    );
    for (name, value) in [("ari", 0.242424), ("ami", 0.298792), ("fowlkes_mallows", 0.471405)] {
        assert_near(&scored["scores"][name], value, 1e-6);
    }
}

#[test]
fn an_infinite_score_is_null_with_a_warning() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x,group\n0,a\n0,a\n5,b\n5,b\n");
    let scored = scratch.json("score t.csv --labels group");
    assert_eq!(
        (&scored["scores"]["calinski_harabasz"], codes(&scored)),
        (&Value::Null, vec!["undefined-score"])
    );
}

#[test]
fn inspect_gives_each_columns_role_and_the_method() {
    let scratch = Scratch::new();
    let seen = scratch.json("inspect penguins.csv --truth species --ignore island,sex");
    assert_eq!((&seen["rows"], &seen["method"]), (&json!(344), &json!("three-way")));
    let field = |key: &str| {
        Value::from_iter(
            seen["columns"].as_array().unwrap().iter().map(|column| column[key].clone()),
        )
    };
    assert_eq!(field("missing"), json!([0, 0, 2, 2, 2, 2, 11, 0]));
    assert_eq!(
        field("role"),
        json!([
            "truth", "ignored", "numeric", "numeric", "numeric", "numeric", "ignored", "numeric"
        ])
    );
    let text = scratch.run("inspect penguins_raw.csv").out;
    assert!(
        text.contains("comma") && text.contains("constant") && text.contains("dates"),
        "{text}"
    );
}

#[test]
fn a_column_name_cannot_drive_the_terminal() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x\u{1b}[2J,y\n0,1\n1,2\n10,3\n11,5\n");
    for line in ["inspect t.csv", "fit t.csv -k 2"] {
        let out = scratch.run(line).out;
        assert!(out.contains("[2J") && !out.contains('\u{1b}'));
    }
}
