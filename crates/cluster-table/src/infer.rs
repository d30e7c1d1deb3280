//! The role that a column's own cells suggest, and the doubts that they raise.

use crate::{
    Decimal, Error, Levels, Role, RoleKind, Table,
    column::{Column, Declared},
    looks,
    number::{Signs, parse, parse_any},
    roles::{CONSTANT, NO_VALUES, NUMBERS, text_role, unfit_text},
    text::{excerpt, missing_option},
};

impl Table {
    /// The role that a column's cells suggest. One that is `wanted` is left out only when empty.
    pub(crate) fn infer(&self, column: usize, wanted: bool) -> Result<Role, Error> {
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
}
