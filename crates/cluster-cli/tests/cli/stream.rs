//! Past `--memory`, a fit streams its rows and gives the same labels.

use super::{choose::drawn, *};

const ROWS: usize = 36_000;

/// Over a megabyte, so several batches, and sorted: `late` is constant in the first, `kind` gains levels,
/// and `note` is empty in most. It has gaps, a typo, empty rows and rows of weight 0.
fn sorted_table() -> String {
    drawn("id,x,y,late,kind,note,w,truth", ROWS, false, |row, x, y| {
        let group = row * 3 / ROWS;
        let x = if row == 20_000 { 900.0 } else { x + 3.0 * group as f64 };
        let y =
            if row.is_multiple_of(11) { "NA".into() } else { (y - 2.0 * group as f64).to_string() };
        let (kind, note) = (
            ["a", "b", "C", "c"][group + row % 2],
            if row > 33_000 { ["p", "q"][row % 2] } else { "" },
        );
        match row {
            77 => format!("{row},,,,,,1,0"),
            _ => format!(
                "{row},{x},{y},{},{kind},{note},{},{group}",
                row / 30_000 * (row % 4),
                row % 50
            ),
        }
    })
}

#[test]
fn a_streamed_fit_gives_the_labels_and_the_counts_of_one_in_memory() {
    let scratch = Scratch::new();
    scratch.write("t.csv", &sorted_table());
    scratch.write("start.csv", "x,y,late,kind\n0,0,0,a\n1,1,0,b\n2,-1,1,c\n");
    for options in [
        "--method kmeans --init start.csv --ignore kind",
        "--method fcm --init start.csv --ignore kind --scale robust",
        "--method kprototypes --init start.csv --weight w",
        "-k 3 --ignore kind --log late --column-weight y=2",
        "-k 2..3 --weight w --categorical late",
    ] {
        let fit = format!("fit t.csv {options} --truth truth --scores none");
        let held = scratch.json(&format!("{fit} -o held.csv"));
        let streamed = scratch.json(&format!("{fit} -o streamed.csv --memory 1M"));
        assert!(codes(&streamed).contains(&"streamed") && !codes(&held).contains(&"streamed"));
        for column in ["id", "cluster", "flags"] {
            assert!(
                scratch.column("held.csv", column) == scratch.column("streamed.csv", column),
                "{options}"
            );
        }
        let roles = |result: &Value| {
            let columns = result["columns"].as_array().unwrap().iter();
            Vec::from_iter(columns.map(|own| json!([own["role"], own["reason"], own["missing"]])))
        };
        assert_eq!(roles(&held), roles(&streamed), "{options}");
        for key in ["rows", "k", "sizes", "choice"] {
            assert_eq!(held[key], streamed[key], "{options}");
        }
        for cluster in 0..2 {
            assert_near(
                &streamed["centers"][cluster]["x"],
                held["centers"][cluster]["x"].as_f64().unwrap(),
                1e-9,
            );
        }
        assert_near(&streamed["objective"], held["objective"].as_f64().unwrap(), 1e-5);
    }
}

#[test]
fn standard_input_streams_too_and_no_temporary_file_is_left() {
    let (scratch, temporary) = (Scratch::new(), TempDir::new().unwrap());
    scratch.write("t.csv", &sorted_table());
    let mut command = scratch.command(
        "fit - -k 3 --truth truth --ignore w --memory 1M -o out.csv --report r.html --json",
    );
    let input = fs::File::open(scratch.0.path().join("t.csv")).unwrap();
    let output = command.env("TMPDIR", temporary.path()).stdin(input).output().unwrap();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
    let labels = scratch.column("out.csv", "cluster");
    assert_eq!(scratch.column("out.csv", "x"), scratch.column("t.csv", "x"));
    for (cluster, profile) in result["profiles"].as_array().unwrap().iter().enumerate() {
        let row = profile["typical_rows"][0].as_u64().unwrap() as usize;
        assert_eq!(labels[row - 1], cluster.to_string());
        assert!(scratch.read("r.html").contains(&format!(">row {row}</th>")));
    }
}

#[test]
fn what_cannot_be_streamed_is_refused_with_its_place_and_cure() {
    let scratch = Scratch::new();
    let table = sorted_table();
    scratch.write("t.csv", &table);
    scratch.write("text.csv", &format!("{table}36000,oops,1,1,a,,1,2\n"));
    scratch.write("weight.csv", &format!("{table}36000,1,1,1,a,,-1,2\n"));
    for (arguments, words) in [
        ("t.csv --method di-wifcm", &["di-wifcm", "--memory"][..]),
        ("t.csv --by truth", &["--by", "--memory"]),
        ("text.csv", &["line 36002", "oops"]),
        ("weight.csv --weight w", &["line 36002", "0 or more"]),
    ] {
        scratch.refuses(&format!("fit {arguments} -k 3 --memory 1M -o out.csv"), 1, words);
    }
}
