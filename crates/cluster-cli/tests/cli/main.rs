//! The real binary, run in scratch folders.

mod choose;
mod defaults;
mod docs;
mod errors;
mod explain;
mod fit;
mod formats;
mod fuzzy;
mod mixed;
mod models;
mod report;
mod score;
mod stream;

use std::{
    fs,
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder that holds the shipped data sets and `b.csv`: two pairs, 0, 1 and 10, 11.
struct Scratch(TempDir);

struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Scratch {
    fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for name in ["iris.csv", "penguins.csv", "penguins_raw.csv"] {
            let shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets").join(name);
            scratch.write(name, &fs::read_to_string(shipped).unwrap());
        }
        scratch.write("b.csv", "x\n0\n1\n10\n11\n");
        scratch
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// One column of a CSV file that has no quotes.
    fn column(&self, file: &str, name: &str) -> Vec<String> {
        let text = self.read(file);
        let index = text.lines().next().unwrap().split(',').position(|own| own == name).unwrap();
        text.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().into()).collect()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cluster"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn pipe(&self, line: &str, input: &str) -> Run {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), out, err }
    }

    fn run(&self, line: &str) -> Run {
        self.pipe(line, "")
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        let Run { status, out, err } = self.run(&format!("{line} --json"));
        assert_eq!((status, err.as_str()), (0, ""));
        serde_json::from_str(&out).unwrap()
    }

    /// Checks the status, that one short error has all of `words`, and that no file has changed.
    #[track_caller]
    fn refuses(&self, line: &str, expected: i32, words: &[&str]) {
        let files = || {
            let entries = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
            entries
                .map(|path| (fs::read(&path).unwrap(), path))
                .collect::<std::collections::BTreeSet<_>>()
        };
        let before = files();
        let Run { status, out, err } = self.run(line);
        assert_eq!((status, out.as_str()), (expected, ""), "{err}");
        assert!(err.lines().count() <= 2 && words.iter().all(|word| err.contains(word)), "{err}");
        assert!(files() == before);
    }
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} != {expected}");
}

fn codes(result: &Value) -> Vec<&str> {
    result["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| warning["code"].as_str().unwrap())
        .collect()
}
