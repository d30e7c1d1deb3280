//! Decides what each column is for.

use std::fmt;

use serde::Serialize;

use crate::{
    Decimal, Error, Levels, MAX_LEVELS, Table,
    column::{Column, Declared},
    looks,
    number::{Signs, parse, parse_any},
    text::{count, excerpt, missing_option},
};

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

    /// The role that a column's cells suggest. One that is `wanted` is left out only when empty.
    fn infer(&self, column: usize, wanted: bool) -> Result<Role, Error> {
        match self.columns[column].declared {
            Declared::Unfit(reason) if !wanted => Ok(Role::new(RoleKind::Ignored, reason)),
            _ if self.missing(column) == self.rows() => Ok(Role::new(RoleKind::Ignored, NO_VALUES)),
            Declared::Dates if !wanted => Ok(Role::new(RoleKind::Ignored, "dates")),
            _ if self.columns[column].is_text() => self.infer_from_text(column, wanted),
            _ => match self.infer_from_numbers(column, wanted) {
                role if role.kind == RoleKind::Numeric => self.check_signs(column).map(|()| role),
                role => Ok(role),
            },
        }
    }

    /// Refuses numbers whose signs say that they are on different scales.
    fn check_signs(&self, column: usize) -> Result<(), Error> {
        let Column { values, tally, .. } = &self.columns[column];
        let cells = || {
            (0..self.rows())
                .filter(|&row| !values[row].is_nan())
                .map(|row| (row, self.cell(row, column)))
        };
        let odd = if tally.signs.mixes_currencies() {
            let mut seen = Signs::default();
            let is_second = |(_, cell): &(usize, String)| {
                [Decimal::Point, Decimal::Comma]
                    .iter()
                    .filter_map(|&mark| parse(cell, mark))
                    .for_each(|(_, signs)| seen.add(signs));
                seen.mixes_currencies()
            };
            cells()
                .find(is_second)
                .map(|found| (found, "is in another currency than the cells above it"))
        } else if (1..self.columns[column].numbers()).contains(&tally.percents) {
            // Beside `12%`, `15` has only lost its sign, but `0.15` may be a fraction.
            let is_fraction = |(row, cell): &(usize, String)| {
                values[*row] != 0.0 && values[*row].abs() < 1.0 && !cell.contains(['%', '％'])
            };
            cells().find(is_fraction).map(|found| {
                (found, "may be a fraction or, like others in the column, a percentage")
            })
        } else {
            None
        };
        let Some(((row, cell), doubt)) = odd else { return Ok(()) };
        let cause = format!(
            "{:?} {doubt}; convert the column, or pass --numeric {} to take the numbers as they stand",
            excerpt(&cell),
            self.argument(&[column]),
        );
        Err(Error::Contradicted { place: self.place(row, column), cause })
    }

    fn infer_from_numbers(&self, column: usize, wanted: bool) -> Role {
        let (name, values) = (&self.names()[column], &self.columns[column].values);
        let unfit = if wanted || self.columns[column].tally.first_infinite.is_some() {
            None
        } else if looks::distinct(values, 1) == 1 {
            Some(CONSTANT)
        } else if looks::is_numbered_date(name, values) {
            Some("dates")
        } else if looks::is_counter(values) {
            Some("an identifier: it counts the rows")
        } else if looks::is_numbered_id(name, values) {
            Some("an identifier: nearly distinct whole numbers under such a name")
        } else if looks::is_telephone(name, values) {
            Some("an identifier: telephone numbers")
        } else {
            None
        };
        if let Some(reason) = unfit {
            return Role::new(RoleKind::Ignored, reason);
        }
        let hint = looks::is_coded(name, values).then(|| {
            format!(
                "whole numbers that may be codes; if so, pass --categorical {}",
                self.argument(&[column])
            )
        });
        Role { hint, ..Role::new(RoleKind::Numeric, NUMBERS) }
    }

    fn infer_from_text(&self, column: usize, wanted: bool) -> Result<Role, Error> {
        let levels = self.borrow_levels(column);
        let Levels { names, codes } = levels.as_ref();
        let present = self.rows() - self.missing(column);
        let nearly_all = |test: fn(&str) -> bool| {
            // Levels are tested as their rows come up, so ordinary text is soon ruled out.
            let mut verdicts = vec![None; names.len()];
            let codes =
                codes.iter().filter(|&&code| code != Levels::MISSING).map(|&code| code as usize);
            let mut failures =
                codes.filter(|&code| !*verdicts[code].get_or_insert_with(|| test(&names[code])));
            failures.nth(present / 10).is_none()
        };
        // Under either decimal mark: a column that mixes the two is not a set of categories.
        let declared = self.columns[column].declared;
        if declared <= Declared::Numbers && nearly_all(|name| parse_any(name).is_some()) {
            let cure = format!(
                "--categorical {} if the column holds categories",
                self.argument(&[column])
            );
            self.numbers_or(column, Some(&cure))?;
        }
        let unfit = if wanted {
            None
        } else if names.len() == 1 {
            Some(CONSTANT.into())
        } else if declared != Declared::Categories && nearly_all(looks::is_date) {
            Some("dates".into())
        } else {
            // Counting the filled rows takes a pass, which only a sparse column calls for.
            unfit_text(
                names.len(),
                present,
                if present * 5 < self.rows() { self.filled_rows() } else { self.rows() },
            )
        };
        let role = match unfit {
            Some(reason) => Role::new(RoleKind::Ignored, reason),
            None => text_role(names.len()),
        };
        let hint = self.numbers_in_disguise(column, names);
        // So many numbers are amounts. As categories, or left out, they would change the result.
        let first_text = self.columns[column].tally.first_text.filter(|_| {
            names.len() > 20 && (role.is_many_levels() || role.kind == RoleKind::Categorical)
        });
        if let Some((row, hint)) = first_text.zip(hint.as_ref()) {
            let name = self.argument(&[column]);
            let cause =
                format!("the column holds {hint}, or pass --ignore {name} or --categorical {name}");
            return Err(Error::Contradicted { place: self.place(row, column), cause });
        }
        Ok(Role { hint, ..role })
    }

    /// The rows with a value in any column. The others have no say in a role.
    fn filled_rows(&self) -> usize {
        let mut empty: Vec<usize> = (0..self.rows()).collect();
        for (index, column) in self.columns.iter().enumerate() {
            empty.retain(|&row| column.values[row].is_nan());
            if column.tally.texts > 0 && !empty.is_empty() {
                let levels = self.borrow_levels(index);
                empty.retain(|&row| levels.codes[row] == Levels::MISSING);
            }
        }
        self.rows() - empty.len()
    }

    /// A hint for a column of text that was probably meant as numbers.
    fn numbers_in_disguise(&self, column: usize, levels: &[String]) -> Option<String> {
        const FEW: usize = 3;
        if self.columns[column].declared == Declared::Categories {
            return None;
        }
        if self.columns[column].tally.texts == 0 {
            let name = self.argument(&[column]);
            return Some(format!(
                "numbers stored as text; to use them as numbers, pass --numeric {name}"
            ));
        }
        if let Some(unit) = looks::shared_unit(levels).filter(|_| levels.len() >= FEW) {
            return Some(format!(
                "numbers with the unit {unit:?}; remove it to use them as numbers"
            ));
        }
        let words = levels.iter().filter(|level| parse_any(level).is_none());
        let words: Vec<&str> = words.map(String::as_str).take(FEW + 1).collect();
        (words.len() <= FEW && self.columns[column].numbers() > words.len()).then(|| {
            let (option, words) = (missing_option(&words), excerpt(&words.join(", ")));
 format!("numbers apart from {words:?}; put a number in its place, or if it marks a gap pass {option}")
})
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
