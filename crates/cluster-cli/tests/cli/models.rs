//! Saved models: `predict` repeats the fit, old files load, and damaged ones are refused.

use cluster_pipeline::Model;
use cluster_table::{ReadOptions, Table};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/models").join(name)
}

/// Every saved model's name and text.
fn saved_models() -> Vec<(String, String)> {
    let entries = |folder: &Path| {
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
    };
    let mut paths: Vec<_> = entries(&fixture("")).flat_map(|folder| entries(&folder)).collect();
    paths.sort();
    paths
        .into_iter()
        .map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn predict_writes_what_fit_wrote_for_every_method() {
    let scratch = Scratch::new();
    scratch.run("impute penguins.csv --intervals --columns 3-6 -o ranges.csv");
    for (file, options) in [
        ("penguins.csv", "--columns 3-6 --method kmeans --precision f32"),
        ("penguins.csv", "--columns 3-6 --method three-way --log 6 --column-weight 3=4"),
        ("penguins.csv", "--columns 3-6 --method three-way --preset paper"),
        ("penguins_raw.csv", "--columns 10-13,15 --method fcm --missing-strategy ocs"),
        ("penguins_raw.csv", "--columns 10-13,15 --method di-wifcm --keep-neighbors"),
        ("ranges.csv", "--columns 3-10 --method ifcm"),
        ("iris.csv", "--truth 5 --distance mahalanobis"),
        ("penguins.csv", "--method kprototypes --categorical year"),
        ("penguins.csv", "--method fkp --ordinal island=Dream,Biscoe,Torgersen"),
        ("penguins_raw.csv", "--method wfkp --missing 3800"),
        ("penguins.csv", "--method wfkp --preset paper --column-weight sex=3"),
        ("penguins.csv", "--by sex --rank body_mass_g"),
    ] {
        scratch.json(&format!(
            "fit {file} -k 3 {options} --scores none --model m.json -o fit.csv --memberships"
        ));
        scratch.json(&format!("predict m.json {file} -o again.csv --memberships"));
        assert!(scratch.read("fit.csv") == scratch.read("again.csv"), "{options}");
    }
}

#[test]
fn a_di_wifcm_model_holds_no_rows_unless_asked_and_labels_complete_rows_alike() {
    let scratch = Scratch::new();
    let fit = "fit penguins_raw.csv -k 3 --columns 10-13,15 --method di-wifcm --scores none";
    scratch.json(&format!("{fit} --model kept.json --keep-neighbors"));
    scratch.json(&format!("{fit} --model m.json -o fit.csv"));
    let donors = |file| {
        let model: Value = serde_json::from_str(&scratch.read(file)).unwrap();
        model["fits"][0]["fitted"]["di-wifcm"]["neighbors"]["donors"]["values"]
            .as_array()
            .map(Vec::len)
    };
    assert_eq!((donors("kept.json"), donors("m.json")), (Some(342), None));
    scratch.json("predict m.json penguins_raw.csv -o again.csv");
    let complete = |file| {
        Vec::from_iter(
            scratch
                .read(file)
                .lines()
                .filter(|line| !line.ends_with("incomplete"))
                .map(String::from),
        )
    };
    assert_eq!(complete("fit.csv"), complete("again.csv"));
}

#[test]
fn every_saved_model_loads_and_gives_the_planted_clusters() {
    let (scratch, models) = (Scratch::new(), saved_models());
    scratch.write("new.csv", &fs::read_to_string(fixture("new.csv")).unwrap());
    let mut methods = std::collections::BTreeSet::new();
    for (name, json) in models {
        scratch.write("m.json", &json);
        methods.insert(scratch.json("predict m.json new.csv -o out.csv")["method"].to_string());
        assert_eq!(
            scratch.column("out.csv", "cluster"),
            scratch.column("new.csv", "expected"),
            "{name}"
        );
    }
    assert_eq!(methods.len(), 8);
}

#[test]
fn new_rows_are_read_like_the_training_rows_and_oddities_are_flagged() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x,y,kind\n0,0,a\n1,1,a\n-9,1,a\n10,10,b\n11,11,b\n");
    scratch.json("fit t.csv -k 2 --missing -9 --model m.json");
    // The range is 11, so far is beyond 16.5.
    scratch.write(
        "new.csv",
        "Kind;note;Y;X\nB ;first;10,5;16,5\nz;;10;10\nb;;11;16,6\na;;0;-9\n;last;;\n",
    );
    let result = scratch.json("predict m.json new.csv -o out.tsv");
    scratch.write("out.csv", &scratch.read("out.tsv").replace(',', ".").replace('\t', ","));
    assert_eq!(scratch.column("out.csv", "cluster"), ["1", "1", "1", "0", ""]);
    assert_eq!(
        scratch.column("out.csv", "flags"),
        ["", "unseen-level", "out-of-range", "incomplete", "empty"]
    );
    assert_eq!(codes(&result), ["unseen-level", "out-of-range", "empty-rows"]);
    assert_eq!(result["sizes"], json!([1, 3]));

    assert_eq!(
        scratch.pipe("predict m.json - -o - -q", "kind,y,x\nb,9,9\n").out.lines().count(),
        2
    );
    scratch.write("lacking.csv", "x,kind\n1,a\n");
    scratch.refuses("predict m.json lacking.csv -o out.csv", 1, &["lacking.csv", "\"y\""]);
    scratch.refuses("predict m.json new.csv -o m.json", 2, &["m.json", "input"]);
}

#[test]
fn without_a_header_columns_match_only_where_their_positions_are_certain() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "7,0,50,3\n8,1,51,4\n7,10,0,3\n8,11,1,4\n");
    scratch.json("fit t.csv -k 2 --ignore 1,4 --model m.json");
    for rows in ["0,10,0,0\n0,0,50,0\n", "10,0\n0,50\n"] {
        scratch.write("new.csv", rows);
        scratch.json("predict m.json new.csv -o out.csv");
        assert_eq!(scratch.column("out.csv", "cluster"), ["1", "0"]);
    }
    scratch.write("new.csv", "10,0,3\n0,50,4\n");
    scratch.refuses("predict m.json new.csv", 1, &["no header", "4 columns", "2 features"]);
}

#[test]
fn a_change_of_unit_warns_and_a_file_of_one_cluster_does_not() {
    let scratch = Scratch::new();
    let amounts = |factor: f64| {
        let row = |index: i32| format!("{},{}\n", 1.05_f64.powi(index) * factor, index % 7);
        format!("amount,other\n{}", String::from_iter((0..200).map(row)))
    };
    scratch.write("t.csv", &amounts(1.0));
    scratch.json("fit t.csv -k 2 --model amounts.json");
    // Divided by 1000, most amounts still lie within the training range.
    for (factor, drifts) in [(1.0, false), (1.3, false), (1000.0, true), (0.001, true)] {
        scratch.write("new.csv", &amounts(factor));
        assert_eq!(
            codes(&scratch.json("predict amounts.json new.csv")).contains(&"drift"),
            drifts,
            "{factor}"
        );
    }
    for dead in ["0", "NA"] {
        scratch.write("new.csv", &format!("amount,other\n{}", format!("{dead},3\n").repeat(20)));
        assert!(
            scratch.run("predict amounts.json new.csv").out.contains("[drift] column \"amount\"")
        );
    }
    scratch.json("fit penguins.csv -k 3 --truth species --ignore year --model m.json");
    let penguins = scratch.read("penguins.csv");
    let gentoo = penguins.lines().filter(|line| !line.starts_with(['A', 'C']));
    scratch.write("gentoo.csv", &Vec::from_iter(gentoo).join("\n"));
    assert!(codes(&scratch.json("predict m.json gentoo.csv")).is_empty());
    scratch.write(
        "kg.csv",
        &format!("{}\nGentoo,Biscoe,46,14,215,5.1,male,2009\n", penguins.lines().next().unwrap()),
    );
    assert!(scratch.run("predict m.json kg.csv").out.contains("[drift] column \"body_mass_g\""));
}

#[test]
fn a_damaged_inconsistent_or_newer_model_is_refused() {
    let scratch = Scratch::new();
    scratch.json("fit b.csv -k 2 --method kmeans --scale none --model m.json");
    let json = scratch.read("m.json");
    for (text, words) in [
        (json[..json.len() / 2].to_string(), &["damaged", "line"][..]),
        (
            json.replace("\"format_version\": 1", "\"format_version\": 99"),
            &["newer", "99", "upgrade"],
        ),
        (json.replace("\"k\": 2", "\"k\": 3"), &["damaged", "k"]),
        (json.replace("\"x\": 10.5", "\"x\": 12.5"), &["damaged", "prototypes"]),
        (json.replace("\"spread\": 1.0", "\"spread\": 0"), &["damaged", "spread"]),
        (json.replace("\"method\": \"kmeans\"", "\"method\": \"fcm\""), &["damaged", "method"]),
        ("{\"k\": 2}".into(), &["not a model"]),
        (scratch.read("b.csv"), &["not a model", "before the data"]),
    ] {
        scratch.write("bad.json", &text);
        scratch.refuses("predict bad.json b.csv -o out.csv", 1, &[words, &["bad.json"]].concat());
    }
    scratch.write("notepad.json", &format!("\u{feff}{}", json.replace('\n', "\r\n")));
    assert_eq!(scratch.json("predict notepad.json b.csv")["sizes"], json!([2, 2]));

    fs::File::create(scratch.0.path().join("huge.json")).unwrap().set_len(257 << 20).unwrap();
    assert!(scratch.run("predict huge.json b.csv").err.contains("256 MiB"));
}

/// Changes one value somewhere in `value`.
fn damage(value: &mut Value, random: &mut Xoshiro256PlusPlus) {
    let odd = [
        json!(0),
        json!(1),
        json!(-1),
        json!(2),
        json!(7),
        json!(1e300),
        json!(1e40),
        json!(u64::MAX),
        json!(null),
        json!([]),
        json!("a"),
    ];
    let children: Vec<&mut Value> = match value {
        Value::Array(items) if !items.is_empty() && random.random_ratio(1, 5) => {
            if random.random() {
                drop(items.pop())
            } else {
                items.push(items[0].clone())
            }
            return;
        }
        Value::Array(items) if !items.is_empty() => items.iter_mut().collect(),
        Value::Object(fields) if !fields.is_empty() => fields.values_mut().collect(),
        _ => return *value = odd.choose(random).unwrap().clone(),
    };
    // By size, so that every value is about as likely.
    let sizes: Vec<usize> =
        children.iter().map(|child| child.to_string().matches(',').count() + 1).collect();
    let chosen =
        *Vec::from_iter(0..sizes.len()).choose_weighted(random, |&index| sizes[index]).unwrap();
    damage(children.into_iter().nth(chosen).unwrap(), random);
}

#[test]
fn no_damage_to_a_model_gives_a_panic_or_a_cluster_out_of_range() {
    let rows = fs::read_to_string(fixture("new.csv")).unwrap() + "0,north,huge,z,,,3\n";
    let table = Table::from_bytes("new.csv", rows.into(), &ReadOptions::default()).unwrap();
    let (mut random, mut loaded, mut refused) = (Xoshiro256PlusPlus::seed_from_u64(1), 0, 0);
    for (_, json) in saved_models() {
        for _ in 0..400 {
            let mut value: Value = serde_json::from_str(&json).unwrap();
            damage(&mut value, &mut random);
            let Ok(model) = Model::from_json("m.json", &value.to_string()) else {
                refused += 1;
                continue;
            };
            loaded += 1;
            if let Ok(rows) = model.predict(&table, true) {
                assert!((0..5).filter_map(|row| rows.label(row)).all(|label| label < 3), "{value}");
            }
        }
    }
    assert!(loaded > 100 && refused > loaded, "{loaded} loaded, {refused} refused");
}
