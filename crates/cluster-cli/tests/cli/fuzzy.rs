//! The fuzzy methods and `impute`.

use super::*;

#[test]
fn fcm_on_iris_gives_the_published_figures() {
    let scratch = Scratch::new();
    let fit = scratch.json(
        "fit iris.csv -k 3 --truth species --method fcm --preset paper -o out.csv --memberships",
    );
    assert_eq!((&fit["fuzziness"], &fit["scores"]["misclassified"]), (&json!(2.0), &json!(16)));
    assert_near(&fit["objective"], 60.5057, 1e-4);
    assert_near(&fit["scores"]["partition_coefficient"], 0.7834, 1e-4);
    let number =
        |name: &str, row: usize| scratch.column("out.csv", name)[row].parse::<f64>().unwrap();
    for row in [0, 52, 149] {
        let memberships = [0, 1, 2].map(|cluster| number(&format!("membership_{cluster}"), row));
        assert!((memberships.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        assert_eq!(memberships[number("cluster", row) as usize], number("confidence", row));
    }
}

#[test]
fn every_method_takes_gaps_and_flags_them() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x,y\n0,0\n1,1\n0.5,?\n10,10\n11,11\n,\"NA\"\n");
    let strategies =
        ["wds", "pds", "ocs", "nps"].map(|strategy| format!("fcm --missing-strategy {strategy}"));
    for method in ["auto", "kmeans", "di-wifcm --neighbors 2"]
        .into_iter()
        .chain(strategies.iter().map(String::as_str))
    {
        scratch.json(&format!("fit t.csv -k 2 -o out.csv --method {method}"));
        assert_eq!(scratch.column("out.csv", "cluster"), ["0", "0", "0", "1", "1", ""], "{method}");
        assert_eq!(scratch.column("out.csv", "flags"), ["", "", "incomplete", "", "", "empty"]);
    }
}

#[test]
fn impute_fills_only_the_missing_numbers() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x,y,site\n1.0,10,a\n2.0,20,\n9,90,b\n1.5,NA,a\n");
    let done = scratch.json("impute t.csv -o out.csv --neighbors 2");
    assert_eq!((&done["filled"], codes(&done)), (&json!(1), vec!["unfilled"]));
    assert_eq!(scratch.read("out.csv"), "x,y,site\n1.0,10,a\n2.0,20,\n9,90,b\n1.5,15,a\n");

    scratch.json("impute t.csv -o wide.csv --neighbors 2 --intervals");
    assert!(scratch.read("wide.csv").starts_with("x_lo,x_hi,y_lo,y_hi,site\n1,1,10,10,a\n"));
    // The neighbours 10 and 20 have deviation 5, and the column √(3800 / 3).
    let upper: f64 = scratch.column("wide.csv", "y_hi")[3].parse().unwrap();
    assert!((upper - (15.0 + 25.0 / (3800.0_f64 / 3.0).sqrt())).abs() < 1e-12);
    assert_eq!(
        scratch.json("fit wide.csv -k 2 --method ifcm --ignore site")["sizes"],
        json!([3, 1])
    );
}

#[test]
fn impute_fills_a_constant_column_with_its_value() {
    let Run { out, .. } = Scratch::new().pipe("impute - -o -", "x,y\n1,5\n2,5\n3,?\n");
    assert_eq!(out, "x,y\n1,5\n2,5\n3,5\n");
}

#[test]
fn interval_centres_keep_the_width_of_their_rows() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "a_lo,b,A_hi\n0,5,3\n1,6,4\n10,1,13\n11,2,14\n");
    let fit = scratch.json("fit t.csv -k 2 --method ifcm");
    for center in fit["centers"].as_array().unwrap() {
        assert_near(&center["A_hi"], center["a_lo"].as_f64().unwrap() + 3.0, 1e-9);
    }
}

#[test]
fn refusals_name_the_cell_or_the_option() {
    let scratch = Scratch::new();
    scratch.write("reversed.csv", "a_lo,a_hi\n0,1\n5,4\n7,9\n");
    scratch.write("gaps.csv", "x,y\n0,?\n1,1\n?,10\n11,?\n");
    scratch.refuses("fit reversed.csv -k 2 --method ifcm", 1, &["line 3", "a_lo", "above"]);
    scratch.refuses("fit b.csv -k 2 --method ifcm", 1, &["_lo", "--method fcm"]);
    scratch.refuses(
        "fit gaps.csv -k 2 --method fcm --missing-strategy wds",
        1,
        &["pds, ocs or nps"],
    );
    scratch.refuses("fit b.csv -k 2 --method fcm --fuzziness 1", 2, &["--fuzziness is 1"]);
    scratch.refuses("fit b.csv -k 2 --fuzziness 2", 2, &["--fuzziness", "--method fcm"]);
    scratch.refuses("impute gaps.csv -o gaps.csv", 2, &["input"]);
}
