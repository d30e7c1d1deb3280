//! The peers: their own Python environment, and the files that carry data to them.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use ndarray::{Array, Dimension};
use serde_json::{Value, json};

use super::Timing;

pub(super) struct Peers {
    sources: PathBuf,
    /// Holds the environment and the data, under `target`.
    pub(super) folder: PathBuf,
}

impl Peers {
    pub(super) fn new() -> Result<Self> {
        let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
        let folder = xtask.join("../target/peers");
        fs::create_dir_all(&folder)?;
        Ok(Self { sources: xtask.join("peers"), folder })
    }

    fn python(&self) -> Command {
        let program = if cfg!(windows) { "venv/Scripts/python" } else { "venv/bin/python" };
        let mut python = Command::new(self.folder.join(program));
        // Some machines set these for old OpenBLAS builds, and they would slow the peers down.
        python.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        for threads in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"] {
            python.env(threads, rayon::current_num_threads().to_string());
        }
        python
    }

    /// Creates the environment if need be, and gives the versions in it.
    pub(super) fn install(&self) -> Result<String> {
        if !Path::new(self.python().get_program()).exists() {
            let system = if cfg!(windows) { "python" } else { "python3" };
            output(Command::new(system).args(["-m", "venv"]).arg(self.folder.join("venv")))?;
        }
        let requirements = self.sources.join("requirements.txt");
        output(self.python().args(["-m", "pip", "install", "--quiet", "-r"]).arg(requirements))?;
        Ok(output(self.python().arg(self.sources.join("peers.py")))?.trim().to_owned())
    }

    /// Writes a row-major array as raw bytes, and describes it for a job.
    pub(super) fn share<T: bytemuck::Pod, D: Dimension>(
        &self,
        name: &str,
        array: &Array<T, D>,
    ) -> Result<Value> {
        let path = self.folder.join(name);
        fs::write(&path, bytemuck::cast_slice(array.as_slice().context("a row-major array")?))?;
        Ok(json!({ "path": path, "shape": array.shape(), "type": std::any::type_name::<T>() }))
    }

    /// The timing of each peer at a job.
    pub(super) fn run(&self, job: &Value) -> Result<Vec<(String, Timing)>> {
        let mut command = self.python();
        command.arg(self.sources.join("peers.py"));
        if job["peer"] == "linfa" {
            command = Command::new(env!("CARGO"));
            command
                .args(["run", "--quiet", "--release", "--target-dir"])
                .arg(self.folder.join("linfa"));
            command.arg("--manifest-path").arg(self.sources.join("linfa/Cargo.toml")).arg("--");
        }
        let answer = output(command.arg(job.to_string()))?;
        Ok(serde_json::from_str::<BTreeMap<_, _>>(&answer)?.into_iter().collect())
    }
}

pub(super) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_owned();
    let result = command.stderr(Stdio::inherit()).output();
    let output =
        result.with_context(|| format!("cannot start {program:?}; the peers need Python 3"))?;
    ensure!(output.status.success(), "{program:?} failed; see its message above");
    Ok(String::from_utf8(output.stdout)?)
}
