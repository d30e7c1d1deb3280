//! The model file: readable JSON with a format version.
//!
//! Every later release must open what this one writes. The files in `tests/cli/models` of
//! `cluster-cli` hold it to that, so a change to any saved type needs a new version and a migration.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read},
    path::Path,
};

use cluster_core::saved::{Checked, require};
use cluster_table::{Destination, MAX_COLUMNS, MAX_LEVELS, fold};
use serde::{Deserialize, Serialize};
use serde_json::{
    Map, Value,
    ser::{Formatter, PrettyFormatter},
};

use super::{Fit, Model};
use crate::{Distance, Error, Method, Result, shaping::Transform};

const FORMAT: &str = "cluster-model";
/// The version of the model files that this release writes.
pub const FORMAT_VERSION: u64 = 1;
/// The size of the largest model file.
pub const MAX_MODEL_BYTES: usize = 256 << 20;

/// What every version starts with.
#[derive(Deserialize)]
struct Head {
    format: Option<Value>,
    format_version: Option<Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    format: String,
    format_version: u64,
    written_by: String,
    missing: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    decimal_comma: bool,
    by: Option<String>,
    fits: Vec<Fit>,
}

impl Model {
    /// The model as the text of a model file.
    pub fn to_json(&self) -> String {
        let Self { missing, decimal_comma, by, fits } = self.clone();
        let written_by = concat!("cluster ", env!("CARGO_PKG_VERSION")).into();
        let saved = Saved {
            format: FORMAT.into(),
            format_version: FORMAT_VERSION,
            written_by,
            missing,
            decimal_comma,
            by,
            fits,
        };
        let mut json = Vec::new();
        let mut writer = serde_json::Serializer::with_formatter(&mut json, Readable::default());
        saved
            .serialize(&mut writer)
            .expect("a model has only text keys, and memory takes any write");
        String::from_utf8(json).expect("JSON is UTF-8") + "\n"
    }

    /// Writes the model file. An earlier file stays whole if that fails.
    pub fn save(&self, to: &Destination) -> Result<()> {
        let json = self.to_json();
        if json.len() > MAX_MODEL_BYTES {
            let cure = "use a smaller k or fewer columns, or drop --keep-neighbors";
            return Err(Error::Usage(format!(
                "the model would be over the limit of 256 MiB; {cure}"
            )));
        }
        Ok(to.write_with(|file| file.write_all(json.as_bytes()))?)
    }

    /// Reads a model file.
    pub fn load(path: &Path) -> Result<Self> {
        let (file, mut bytes) = (path.display().to_string(), Vec::new());
        let limit = MAX_MODEL_BYTES as u64;
        let size = File::open(path).and_then(|opened| match opened.metadata()?.len() {
            size if size > limit => Ok(size),
            _ => opened.take(limit + 1).read_to_end(&mut bytes).map(|size| size as u64),
        });
        match size {
            Err(cause) => Err(cluster_table::Error::Read { file, cause }.into()),
            Ok(size) if size > limit => {
                let problem = "it is over the limit of 256 MiB for a model file; name the model before the data";
                Err(Error::Data { file, problem: problem.into() })
            }
            Ok(_) => Self::from_json(&file, &encoding_rs::UTF_8.decode(&bytes).0),
        }
    }

    /// Reads the text of a model file. `file` is what messages call it.
    pub fn from_json(file: &str, json: &str) -> Result<Self> {
        let refuse = |problem: String| Error::Data { file: file.into(), problem };
        let damaged = |fault: &dyn std::fmt::Display| {
            let fault: String =
                fault.to_string().escape_debug().filter(|&c| c != '\\').take(300).collect();
            refuse(format!("the model is damaged ({fault}); restore it, or fit again with --model"))
        };
        let head = json.trim_start().starts_with('{').then(|| serde_json::from_str::<Head>(json));
        let head = head.transpose().map_err(|error| damaged(&error))?;
        let Some(head) = head.filter(|head| head.format.as_ref().is_some_and(|own| own == FORMAT))
        else {
            let cure =
                "`cluster fit --model FILE` writes one, and `predict` takes it before the data";
            return Err(refuse(format!("this is not a model file; {cure}")));
        };
        match head.format_version.as_ref().and_then(Value::as_u64) {
            Some(FORMAT_VERSION) => {}
            Some(version) if version > FORMAT_VERSION => {
                return Err(refuse(format!(
                    "the model has the newer format version {version}, and this program reads up to \
                     {FORMAT_VERSION}; upgrade the program"
                )));
            }
            _ => return Err(damaged(&"it has no valid format_version")),
        }
        let Saved { missing, decimal_comma, by, fits, .. } =
            serde_json::from_str(json).map_err(|error| damaged(&error))?;
        let model = Self { missing, decimal_comma, by, fits };
        model.check().map_err(|fault| damaged(&fault))?;
        Ok(model)
    }

    fn check(&self) -> Checked {
        let first = self.fits.first().ok_or("it holds no fit")?;
        let is_like_first = |fit: &Fit| {
            (fit.method, fit.k, fit.grades.len()) == (first.method, first.k, first.grades.len())
        };
        require(self.fits.iter().all(is_like_first), "its fits differ in method, k or grades")?;
        let cohorts: Vec<&str> = self.fits.iter().filter_map(|fit| fit.cohort.as_deref()).collect();
        let has_cohorts = match self.by {
            Some(_) => cohorts.len() == self.fits.len() && are_distinct(cohorts),
            None => cohorts.is_empty() && self.fits.len() == 1,
        };
        require(has_cohorts, "its fits do not match its cohorts")?;
        self.fits.iter().try_for_each(Fit::check)
    }
}

fn are_distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    names.into_iter().all(|name| seen.insert(fold(name)))
}

impl Fit {
    /// Each part has checked itself; this checks them against each other.
    fn check(&self) -> Checked {
        let (columns, numeric) = (&self.columns, self.columns.numeric.len());
        require(self.fitted.is_of(self.method), "`fitted` is not that of its method")?;
        let shape = self.fitted.centers().dim();
        require(shape == (self.k, numeric), "the centres do not match k and the numeric columns")?;
        require([0, self.k].contains(&self.grades.len()), "the grades do not match k")?;
        let whitened = self.mahalanobis.as_ref().map(|metric| metric.columns());
        let is_whitened = self.settings.distance == Distance::Mahalanobis;
        require(
            whitened == is_whitened.then_some(numeric),
            "the distance does not match its factors",
        )?;
        let is_paired = self.method == Method::Ifcm;
        require(
            columns.intervals == is_paired && !(is_paired && numeric % 2 == 1),
            "the intervals lack ends",
        )?;

        let tables = self.fitted.prototypes().map(|model| model.frequencies()).unwrap_or_default();
        let has_levels = |levels: &[String], fewest: usize| {
            (fewest..=MAX_LEVELS).contains(&levels.len())
                && are_distinct(levels.iter().map(String::as_str))
        };
        let are_known = tables.len() == columns.categorical.len()
            && (columns.categorical.iter().zip(&tables))
                .all(|(own, table)| has_levels(&own.levels, table.ncols()));
        let are_ordered = columns.numeric.iter().all(|numeric| match &numeric.transform {
            Transform::Ordinal(order) => has_levels(order, 2),
            _ => numeric.training.is_some_and(|range| range.min <= range.max),
        });
        require(are_known && are_ordered, "a column's levels or range do not match the fit")?;
        let is_sound = |(_, position, emphasis)| {
            (1..=MAX_COLUMNS).contains(&position) && (1e-6..=1e6).contains(&emphasis)
        };
        require(
            columns.features().all(is_sound),
            "a column's position or emphasis is out of range",
        )?;

        let mut described = self.clone();
        described.describe().map_err(|_| "the centres do not match the distance")?;
        require(
            is_paired || described.weights.len() == columns.features().count(),
            "a column is named twice",
        )?;
        let pairs = self.prototypes.iter().zip(&described.prototypes);
        let holds = self.prototypes.len() == self.k && pairs.into_iter().all(|(a, b)| agree(a, b));
        require(holds, "`prototypes` do not follow from `columns` and `fitted`")?;
        require(agree(&self.weights, &described.weights), "`weights` do not follow from `fitted`")
    }
}

/// Equal, but for the last digits, in which machines and JSON tools differ.
fn agree(saved: &Map<String, Value>, derived: &Map<String, Value>) -> bool {
    let largest = derived.values().filter_map(Value::as_f64).fold(0.0, |a: f64, b| a.max(b.abs()));
    let agrees = |(name, value): (&String, &Value)| match (saved.get(name), value.as_f64()) {
        (Some(Value::Number(own)), Some(value)) => own
            .as_f64()
            .is_some_and(|own| (own - value).abs() <= 1e-9 * value.abs() + 1e-14 * largest),
        (own, _) => own == Some(value),
    };
    saved.len() == derived.len() && derived.iter().all(agrees)
}

/// Indents objects, and keeps each list of numbers or levels on one line.
#[derive(Default)]
struct Readable(PrettyFormatter<'static>);

impl Formatter for Readable {
    fn begin_array_value<W: ?Sized + io::Write>(
        &mut self,
        to: &mut W,
        first: bool,
    ) -> io::Result<()> {
        to.write_all(if first { b"" } else { b", " })
    }

    fn begin_object<W: ?Sized + io::Write>(&mut self, to: &mut W) -> io::Result<()> {
        self.0.begin_object(to)
    }

    fn end_object<W: ?Sized + io::Write>(&mut self, to: &mut W) -> io::Result<()> {
        self.0.end_object(to)
    }

    fn begin_object_key<W: ?Sized + io::Write>(
        &mut self,
        to: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.0.begin_object_key(to, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, to: &mut W) -> io::Result<()> {
        self.0.begin_object_value(to)
    }

    fn end_object_value<W: ?Sized + io::Write>(&mut self, to: &mut W) -> io::Result<()> {
        self.0.end_object_value(to)
    }
}
