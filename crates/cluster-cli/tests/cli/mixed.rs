//! Tables with categories, and Mahalanobis distance.

use super::*;

#[test]
fn penguins_need_no_preparation() {
    let scratch = Scratch::new();
    let line = "fit penguins.csv -k 3 --truth species --ignore year";
    let fit = scratch.json(&format!("{line} -o out.csv"));
    assert_eq!((&fit["method"], fit["sizes"].as_array().unwrap().len()), (&json!("wfkp"), 3));
    // Every Gentoo lives on Biscoe, and they are by far the heaviest.
    let mass = |center: &&Value| center["body_mass_g"].as_f64().unwrap() as u64;
    assert_eq!(
        fit["centers"].as_array().unwrap().iter().max_by_key(mass).unwrap()["island"],
        "Biscoe"
    );
    let weights = |role: &str| -> Vec<f64> {
        let columns =
            fit["columns"].as_array().unwrap().iter().filter(|column| column["role"] == role);
        columns.map(|column| column["weight"].as_f64().unwrap()).collect()
    };
    for (weights, count) in [(weights("numeric"), 4.0), (weights("categorical"), 2.0)] {
        assert!((weights.iter().sum::<f64>() - count).abs() < 1e-9 && weights[0] != 1.0);
    }
    // The fourth bird has only its island.
    assert_eq!(
        (&scratch.column("out.csv", "flags")[3][..], scratch.column("out.csv", "cluster")[3].len()),
        ("incomplete", 1)
    );
    let text = scratch.run(line).out;
    assert!(text.contains("What drives the clusters") && text.contains("Biscoe"), "{text}");

    let scored = scratch.json("score out.csv --labels cluster --truth species --ignore year");
    for name in ["silhouette", "davies_bouldin", "calinski_harabasz"] {
        assert_near(&scored["scores"][name], fit["scores"][name].as_f64().unwrap(), 1e-9);
    }
}

#[test]
fn prototypes_come_in_level_names_from_a_start_in_level_names() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "kind,x\na,0\nA ,1\n?,2\nb,10\nb,11\n");
    scratch.write("start.csv", "x,kind\n9,B\n0,a\n");
    let fit =
        scratch.json("fit t.csv --method kprototypes --scale none --gamma 2 --init start.csv");
    assert_eq!(fit["centers"], json!([{ "kind": "b", "x": 10.5 }, { "kind": "a", "x": 1.0 }]));
    assert_eq!((&fit["objective"], &fit["gamma"]), (&json!(2.5), &json!(2.0)));
    scratch.write("start.csv", "x,kind\n9,c\n0,a\n");
    scratch.refuses("fit t.csv --init start.csv", 1, &["start.csv, line 2", "kind"]);
    scratch.refuses("fit t.csv -k 2 --gamma -1", 2, &["--gamma is -1"]);
    scratch.refuses("score t.csv --labels x --gamma=-1", 2, &["--gamma is -1"]);
}

#[test]
fn mahalanobis_distance_separates_iris_and_reports_centimetres() {
    let scratch = Scratch::new();
    for method in ["auto", "fcm"] {
        let fit = scratch.json(&format!(
            "fit iris.csv -k 3 --truth species --distance mahalanobis --method {method}"
        ));
        assert!(fit["scores"]["accuracy"].as_f64() >= Some(0.95));
        let petals = fit["centers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|center| center["petal_length"].as_f64().unwrap());
        assert!((petals.fold(f64::INFINITY, f64::min) - 1.462).abs() < 0.03);
    }
    scratch.write("gap.csv", "x,y\n0,1\n1,?\n5,7\n");
    scratch.refuses(
        "fit gap.csv -k 2 --distance mahalanobis",
        1,
        &["line 3", "\"y\"", "cluster impute"],
    );
}
