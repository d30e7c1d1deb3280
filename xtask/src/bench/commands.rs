//! The `cluster` command from file to file, beside the script that a Python user would write.
//!
//! Our time includes starting the process. The script's does not include starting Python or its imports,
//! which take about a second.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use cluster_core::synthetic::{csv, with_gaps};
use serde_json::{Value, json};

use super::{
    Bench, Timing,
    files::{widened, with_words},
    peers::output,
    row, time,
};

const K: usize = 8;

struct Commands<'a> {
    bench: &'a Bench<'a>,
    binary: PathBuf,
}

impl<'a> Commands<'a> {
    fn build(bench: &'a Bench) -> Result<Self> {
        let mut cargo = Command::new(env!("CARGO"));
        output(cargo.args(["build", "--quiet", "--release", "--bin", "cluster"]))?;
        let name = format!("cluster{}", std::env::consts::EXE_SUFFIX);
        Ok(Self { bench, binary: std::env::current_exe()?.with_file_name(name) })
    }

    /// The answer is the number of rows.
    fn time(&self, line: &str) -> Result<Timing> {
        let mut command = Command::new(&self.binary);
        command.args(line.split(' ')).arg("--json").current_dir(&self.bench.peers.folder);
        let rows = |json: &String| {
            serde_json::from_str::<Value>(json).ok().and_then(|json| json["rows"].as_f64())
        };
        time(|| output(&mut command), |json| rows(json).unwrap_or(f64::NAN))
    }

    /// `script` names the peer's job, which gets the same `file`.
    fn compare(&self, line: &str, file: &str, name: &str, script: &str) -> Result<Timing> {
        let ours = self.time(&line.replace("DATA", file))?;
        let job = json!({ "job": script, "path": self.bench.peers.folder.join(file), "k": K });
        self.bench.compare(&format!("`{line}`, {name}"), ours, job, Some(0.0))?;
        Ok(ours)
    }

    fn write(&self, file: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.bench.peers.folder.join(file), text)?)
    }

    /// What takes any table.
    fn on_table(&self, file: &str, name: &str) -> Result<()> {
        let fit = format!("fit DATA -k {K} -o out.csv --model model.json");
        self.compare(&fit, file, name, "script_fit")?;
        self.compare("predict model.json DATA -o out.csv", file, name, "script_predict")?;
        self.compare("score DATA --labels cluster", "out.csv", name, "script_score")?;
        let chosen = self.compare("fit DATA", file, name, "script_choose")?;
        let report = self.time(&format!("fit {file} --report report.html"))?;
        row(
            &format!("`fit DATA --report report.html`, {name}"),
            report,
            Some(("ours, no report", chosen)),
        )?;
        let fitted = self.time(&format!("fit {file} -k {K}"))?;
        let compared = self.time(&format!("compare {file} -k {K}"))?;
        row(&format!("`compare DATA -k {K}`, {name}"), compared, Some(("ours, one method", fitted)))
    }
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let commands = Commands::build(bench)?;
    for path in &bench.options.table {
        let name =
            Path::new(path.file_name().context("--table needs a file")?).display().to_string();
        fs::copy(path, bench.peers.folder.join("own.csv"))?;
        commands.on_table("own.csv", &name)?;
    }
    if !bench.options.table.is_empty() {
        return Ok(());
    }
    let (x, _, name) = bench.data::<f64>((150, 4, K));
    commands.write("x.csv", &csv(&x))?;
    commands.on_table("x.csv", &name)?;

    let (x, groups, name) = bench.data::<f64>((30_000, 6, K));
    commands.write("x.csv", &with_words(&x, &groups))?;
    commands.on_table("x.csv", &format!("{name} and 4 categories"))?;
    commands.write("x.csv", &widened(&csv(&x), "year", |row| (2000 + row % 10).to_string()))?;
    commands.compare(&format!("fit DATA -k {K} --by year"), "x.csv", &name, "script_cohorts")?;
    commands.write("x.csv", &csv(&with_gaps(&x, 0.02, 0)))?;
    commands.compare("impute DATA -o out.csv", "x.csv", &name, "script_impute")?;

    let (x, _, name) = bench.data::<f64>((1_000_000, 16, K));
    commands.write("x.csv", &csv(&x))?;
    commands.on_table("x.csv", &name)?;
    let [held, streamed] = ["", " --memory 64M"]
        .map(|memory| commands.time(&format!("fit x.csv -k {K} -o out.csv{memory}")));
    row(
        &format!("`fit DATA -k {K} -o out.csv --memory 64M`, {name}"),
        streamed?,
        Some(("ours, in memory", held?)),
    )
}
