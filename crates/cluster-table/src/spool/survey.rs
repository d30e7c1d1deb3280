//! What one column is, over all the batches of a table.
//!
//! No batch can settle that alone: in a sorted file a column is constant in each, or empty in most.

use std::borrow::Cow;

use crate::{
    Error, Levels, MAX_LEVELS, Place, Role, RoleKind, Table,
    roles::{CONSTANT, NO_VALUES, NUMBERS, text_role, too_many_levels, unfit_text},
    text::{excerpt, missing_option},
};

#[derive(Debug, Default)]
pub(super) struct Survey {
    pub(super) missing: usize,
    /// Cut off just past the limit.
    pub(super) levels: Vec<String>,
    has_text: bool,
    /// The least and the greatest of the cells that were kept as numbers.
    range: Option<(f64, f64)>,
    /// The first cell that is text, which cannot join those.
    first_text: Option<(Place, String)>,
    /// Each role that a batch gave it, with the rows that speak for it.
    votes: Vec<(Role, usize)>,
}

impl Survey {
    /// Takes in a batch, and gives the numbers or the level codes to keep for it.
    pub(super) fn add<'a>(
        &mut self,
        batch: &'a Table,
        column: usize,
        role: &Role,
    ) -> Cow<'a, [f64]> {
        let own = &batch.columns[column];
        self.missing += own.tally.missing;
        // An identifier's reason counts its values, which differ from batch to batch.
        let gist = |role: &Role| (role.kind, role.reason.replace(|c: char| c.is_ascii_digit(), ""));
        match self.votes.iter_mut().find(|(known, _)| gist(known) == gist(role)) {
            Some((_, rows)) => *rows += batch.rows(),
            None => self.votes.push((role.clone(), batch.rows())),
        }
        if !own.is_text()
            && !matches!(role.kind, RoleKind::Categorical | RoleKind::Truth)
            && self.levels.is_empty()
        {
            let finite = own.values.iter().filter(|value| value.is_finite());
            self.range = finite.fold(self.range, |range, &value| {
                Some(range.map_or((value, value), |(low, high)| (value.min(low), value.max(high))))
            });
            return own.values[..].into();
        }
        if let (Some(row), None) = (own.tally.first_text, &self.first_text) {
            self.first_text = Some((batch.place(row, column), excerpt(&batch.cell(row, column))));
        }
        self.has_text |= own.is_text();
        if self.levels.len() > MAX_LEVELS {
            return vec![f64::NAN; batch.rows()].into();
        }
        let Levels { names, codes } = match self.has_text {
            true => batch.levels_among(&[(column, &self.levels)]).remove(0),
            false => among(batch.levels(column), &self.levels),
        };
        self.levels = names;
        self.levels.truncate(MAX_LEVELS + 1);
        codes
            .into_iter()
            .map(|code| if code as usize > MAX_LEVELS { f64::NAN } else { code.into() })
            .collect()
    }

    pub(super) fn role(&self, rows: usize, file: &str, column: &str) -> Result<Role, Error> {
        let is_telling = |role: &Role| {
            role.kind != RoleKind::Ignored || ![CONSTANT, NO_VALUES].contains(&&*role.reason)
        };
        let voted =
            self.votes.iter().filter(|(role, _)| is_telling(role)).max_by_key(|(_, rows)| rows);
        let varies = self.levels.len()
            + self.range.map_or(0, |(low, high)| if low < high { 2 } else { 1 })
            > 1;
        let of_text = || match unfit_text(self.levels.len(), rows - self.missing, rows) {
            Some(reason) => Role::new(RoleKind::Ignored, reason),
            None => text_role(self.levels.len()),
        };
        // What follows from the counts of text is worked out again from those of the whole table.
        let role = match voted {
            Some((role, _)) if role.is_by_counts() && self.levels.len() <= MAX_LEVELS => {
                Role { hint: role.hint.clone(), ..of_text() }
            }
            Some((role, _)) if role.is_many_levels() => too_many_levels(),
            Some((role, _)) => role.clone(),
            None if !varies => Role::new(
                RoleKind::Ignored,
                if self.missing == rows { NO_VALUES } else { CONSTANT },
            ),
            None if self.levels.is_empty() => Role::new(RoleKind::Numeric, NUMBERS),
            None => of_text(),
        };
        let is_mixed = self.range.is_some() || role.kind == RoleKind::Numeric;
        match &self.first_text {
            _ if role.kind == RoleKind::Ignored => Ok(role),
            Some((place, cell)) if is_mixed => {
                let cure = format!(
                    "correct it, or pass {} if it marks a gap, or name the column in --categorical",
                    missing_option(&[cell])
                );
                Err(Error::NotANumber { place: place.clone(), cell: cell.clone(), cure })
            }
            _ if self.levels.len() > MAX_LEVELS => Err(Error::TooManyLevels {
                file: file.into(),
                column: column.into(),
                levels: self.levels.len(),
            }),
            _ => Ok(role),
        }
    }
}

/// The levels of a column of numbers, which have one spelling each, among those that are `known`.
fn among(Levels { names: own, codes }: Levels, known: &[String]) -> Levels {
    let places: foldhash::HashMap<&String, u32> = known.iter().zip(0..).collect();
    let mut names = known.to_vec();
    let place = |name: String| {
        places.get(&name).copied().unwrap_or_else(|| {
            names.push(name);
            names.len() as u32 - 1
        })
    };
    let places: Vec<u32> = own.into_iter().map(place).collect();
    let codes = codes
        .iter()
        .map(|&code| places.get(code as usize).copied().unwrap_or(Levels::MISSING))
        .collect();
    Levels { names, codes }
}
