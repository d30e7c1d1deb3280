//! Other formats than CSV, in and out; and what a failure leaves behind.

use std::{fs, path::Path};

use crate::Scratch;

fn copy_fixture(scratch: &Scratch, name: &str) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cluster-table/tests/fixtures");
    fs::copy(fixtures.join(name), scratch.0.path().join(name)).unwrap();
}

#[track_caller]
fn labels(scratch: &Scratch, data: &str) -> Vec<String> {
    scratch.json(&format!("fit {data} -k 3 -o labels.csv"));
    scratch.column("labels.csv", "cluster")
}

#[test]
fn one_table_gives_the_same_labels_from_every_format() {
    let scratch = Scratch::new();
    copy_fixture(&scratch, "penguins.csv");
    let expected = labels(&scratch, "penguins.csv");
    for extension in ["xlsx", "xls", "xlsb", "ods", "parquet", "arff", "jsonl", "json"] {
        copy_fixture(&scratch, &format!("penguins.{extension}"));
        assert_eq!(labels(&scratch, &format!("penguins.{extension}")), expected, "{extension}");
    }
    for output in ["out.xlsx", "out.parquet", "out.tsv"] {
        scratch.json(&format!("fit penguins.csv -k 3 -o {output}"));
        assert_eq!(labels(&scratch, &format!("{output} --columns 1-8")), expected, "{output}");
    }
}

#[test]
fn empty_rows_keep_their_places_and_change_no_label() {
    let scratch = Scratch::new();
    for (name, commas) in [("iris.csv", 4), ("penguins_raw.csv", 16)] {
        let mut expected = labels(&scratch, &format!("{name} --truth species"));
        let (text, empty) = (scratch.read(name), ",".repeat(commas));
        let mut lines: Vec<&str> = text.lines().collect();
        for row in [100, 7, 0] {
            lines.insert(row + 1, &empty);
            expected.insert(row, String::new());
        }
        scratch.write("gaps.csv", &lines.join("\n"));
        assert_eq!(labels(&scratch, "gaps.csv --truth species"), expected);
    }
}

#[test]
fn a_sheet_and_a_memory_budget_can_be_named() {
    let scratch = Scratch::new();
    copy_fixture(&scratch, "survey.xlsx");
    assert_eq!(scratch.json("inspect survey.xlsx --sheet sites")["rows"], 3);
    scratch.refuses("inspect survey.xlsx --sheet Fish", 2, &["\"Fish\"", "\"Birds\""]);
    scratch.refuses("inspect survey.xlsx --memory 2K", 1, &["2048 bytes", "--memory"]);
    scratch.refuses("inspect survey.xlsx --memory lots", 2, &["--memory"]);
}

#[cfg(target_os = "linux")]
mod failures {
    use std::{
        fs,
        io::Write,
        process::{Command, Stdio},
    };

    use super::copy_fixture;
    use crate::Scratch;

    /// Runs the program after a shell's `setup`, which must make it fail, and gives its message.
    #[track_caller]
    fn error_under(scratch: &Scratch, setup: &str, line: &str) -> String {
        let script = format!("{setup} \"$0\" {line} --threads 2");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_cluster")]).current_dir(scratch.0.path());
        let output = shell.stdin(Stdio::null()).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
        message
    }

    fn files(scratch: &Scratch) -> usize {
        fs::read_dir(scratch.0.path()).unwrap().count()
    }

    /// A limit on a file's size fails a write just as a full disk does.
    #[test]
    fn a_full_disk_leaves_the_earlier_output_whole() {
        let scratch = Scratch::new();
        for name in ["out.csv", "out.parquet", "out.xlsx"] {
            scratch.write(name, "earlier");
            let before = files(&scratch);
            let line = format!("fit penguins_raw.csv -k 3 -o {name}");
            let message = error_under(&scratch, "trap '' XFSZ; ulimit -f 8;", &line);
            assert!(message.contains(&format!("cannot write {name}")), "{message}");
            assert_eq!((scratch.read(name).as_str(), files(&scratch)), ("earlier", before));
        }
    }

    #[test]
    fn what_is_past_a_limit_is_refused_within_a_memory_cap() {
        let scratch = Scratch::new();
        copy_fixture(&scratch, "corner.xlsx");
        scratch.write("wide.csv", &"1,".repeat(5_000_000));
        scratch.write("long.jsonl", &format!("{{\"a\": \"{}\"}}", "x".repeat(17 << 20)));
        let cases = [
            ("corner.xlsx --memory 16M", "memory budget"),
            ("wide.csv", "100000 columns"),
            ("long.jsonl", "16 MiB"),
        ];
        for (data, limit) in cases {
            let message = error_under(&scratch, "ulimit -d 200000;", &format!("inspect {data}"));
            assert!(message.contains(limit), "{message}");
        }
    }

    /// Predicting from a pipe holds the program in the middle of its output.
    #[test]
    fn an_interrupt_leaves_the_earlier_output_whole_and_nothing_else() {
        let scratch = Scratch::new();
        scratch.json("fit b.csv -k 2 --model model.json");
        scratch.write("out.csv", "earlier");
        let before = files(&scratch);
        let mut child = scratch.command("predict model.json - -o out.csv").spawn().unwrap();
        let descriptors = format!("/proc/{}/fd", child.id());
        let has_written = || {
            let mut open = fs::read_dir(&descriptors).unwrap().flatten();
            open.any(|entry| {
                fs::metadata(entry.path()).is_ok_and(|file| file.is_file() && file.len() > 10_000)
            })
        };
        let mut input = child.stdin.take().unwrap();
        input.write_all(b"x,note\n").unwrap();
        while !has_written() {
            input.write_all(format!("1,{}\n", "a".repeat(1000)).repeat(100).as_bytes()).unwrap();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!((scratch.read("out.csv").as_str(), files(&scratch)), ("earlier", before));
    }
}
