//! Decides what each column is for.

use std::fmt;

use serde::Serialize;

use crate::{Error, MAX_LEVELS, Table, looks, text::count};

/// What the user and the caller say about columns. Each list is one for [`Table::select`].
#[derive(Debug, Default, Clone)]
pub struct RoleOptions {
    /// The column of known classes.
    pub truth: Option<String>,
    /// The column of row weights.
    pub weight: Option<String>,
    /// The column of labels that already exist.
    pub labels: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// If there are any, the only features besides those in `numeric` and `categorical`.
    pub columns: Vec<String>,
    /// Columns to use as numbers.
    pub numeric: Vec<String>,
    /// Columns to use as categories.
    pub categorical: Vec<String>,
    /// Columns to leave out, each with its reason, unless an option above names them.
    pub leave_out: Vec<(usize, String)>,
}

/// What a column is for, and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Role {
    /// What it is for.
    pub kind: RoleKind,
    /// Why, in plain words.
    pub reason: String,
    /// Something that the user may want to change.
    pub hint: Option<String>,
}

/// What a column is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RoleKind {
    /// A feature made of numbers.
    Numeric,
    /// A feature made of levels.
    Categorical,
    /// Left out.
    Ignored,
    /// Known classes.
    Truth,
    /// Row weights.
    Weight,
    /// Labels that already exist.
    Labels,
}

impl fmt::Display for RoleKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Numeric => "numeric",
            Self::Categorical => "categorical",
            Self::Ignored => "ignored",
            Self::Truth => "truth",
            Self::Weight => "weight",
            Self::Labels => "labels",
        })
    }
}

impl Role {
    pub(crate) fn new(kind: RoleKind, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into(), hint: None }
    }

    /// Whether the column was left out for having only one value.
    pub fn is_constant(&self) -> bool {
        self.kind == RoleKind::Ignored && self.reason == CONSTANT
    }

    /// Whether it was left out for its many levels.
    pub(crate) fn is_many_levels(&self) -> bool {
        self.kind == RoleKind::Ignored && self.reason.contains(DIFFERENT)
    }

    /// Whether it follows from the counts of a column of text.
    pub(crate) fn is_by_counts(&self) -> bool {
        self.is_many_levels() || self.reason == SPARSE || self.reason.starts_with(TEXT)
    }
}

pub(crate) const CONSTANT: &str = "constant";
pub(crate) const NO_VALUES: &str = "no values";
pub(crate) const NUMBERS: &str = "every value is a number";

const TEXT: &str = "text with";
const SPARSE: &str = "text that is over 80% empty";
const DIFFERENT: &str = "different values";

pub(crate) fn text_role(levels: usize) -> Role {
    Role::new(RoleKind::Categorical, format!("{TEXT} {}", count(levels, "level")))
}

/// Why text is no feature, by its number of levels and of cells that are `present` in so many rows.
pub(crate) fn unfit_text(levels: usize, present: usize, rows: usize) -> Option<String> {
    if present * 5 < rows {
        return Some(SPARSE.into());
    }
    (levels > 20 && present < levels * 2)
        .then(|| format!("an identifier: {levels} {DIFFERENT} in {present} cells"))
}

pub(crate) fn too_many_levels() -> Role {
    Role::new(RoleKind::Ignored, format!("an identifier: over {MAX_LEVELS} {DIFFERENT}"))
}

/// A role, and the option that asks for it.
type Claim = Option<(RoleKind, &'static str)>;

impl Table {
    /// The role of each column, in order.
    ///
    /// Without an error, [`numbers`](Self::numbers) succeeds on every numeric and weight column.
    pub fn roles(&self, options: &RoleOptions) -> Result<Vec<Role>, Error> {
        let claims = self.claims(options)?;
        let mut listed = vec![false; claims.len()];
        self.select_all(&options.columns)?.into_iter().for_each(|column| listed[column] = true);
        let role = |(column, claim): (usize, Claim)| {
            let left_out = || options.leave_out.iter().find(|(other, _)| *other == column);
            let role = match claim {
                Some((kind, option)) => Role::new(kind, format!("named by {option}")),
                None if listed[column] => self.infer(column, true)?,
                None if !options.columns.is_empty() => {
                    Role::new(RoleKind::Ignored, "not in --columns")
                }
                None => match left_out() {
                    Some((_, reason)) => Role::new(RoleKind::Ignored, reason),
                    None => self.infer(column, false)?,
                },
            };
            self.vet(column, role)
        };
        claims.into_iter().enumerate().map(role).collect()
    }

    fn select_all(&self, lists: &[String]) -> Result<Vec<usize>, Error> {
        Ok(lists.iter().map(|list| self.select(list)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn claims(&self, options: &RoleOptions) -> Result<Vec<Claim>, Error> {
        let one = |name: &Option<String>| {
            name.iter().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>()
        };
        let singles = self.settle([
            (RoleKind::Truth, "--truth", one(&options.truth)?),
            (RoleKind::Weight, "--weight", one(&options.weight)?),
            (RoleKind::Labels, "--labels", one(&options.labels)?),
        ])?;
        let lists = self.settle([
            (RoleKind::Ignored, "--ignore", self.select_all(&options.ignore)?),
            (RoleKind::Numeric, "--numeric", self.select_all(&options.numeric)?),
            (RoleKind::Categorical, "--categorical", self.select_all(&options.categorical)?),
        ])?;
        // A range may sweep over the truth or the weights, which still never become features.
        Ok(singles.into_iter().zip(lists).map(|(single, list)| single.or(list)).collect())
    }

    fn settle(
        &self,
        rivals: [(RoleKind, &'static str, Vec<usize>); 3],
    ) -> Result<Vec<Claim>, Error> {
        let mut claims = vec![None; self.columns.len()];
        for (kind, second, columns) in rivals {
            for column in columns {
                if let Some((_, first)) = claims[column].replace((kind, second))
                    && first != second
                {
                    return Err(Error::Contradiction {
                        column: self.names()[column].clone(),
                        first,
                        second,
                    });
                }
            }
        }
        Ok(claims)
    }

    /// Checks that a column can play its role.
    fn vet(&self, column: usize, mut role: Role) -> Result<Role, Error> {
        match role.kind {
            RoleKind::Ignored => {}
            RoleKind::Numeric | RoleKind::Weight => _ = self.numbers(column)?,
            RoleKind::Categorical | RoleKind::Truth | RoleKind::Labels => {
                let names = &self.borrow_levels(column).names;
                if role.kind == RoleKind::Categorical && names.len() > MAX_LEVELS {
                    let (file, column) = (self.source_name().into(), self.names()[column].clone());
                    return Err(Error::TooManyLevels { file, column, levels: names.len() });
                }
                role.hint = role.hint.or_else(|| {
                    let (first, second) = looks::near_twins(names)?;
                    Some(format!("{first:?} and {second:?} count as different levels"))
                });
            }
        }
        Ok(role)
    }
}
