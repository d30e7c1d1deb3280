//! A table's columns as features: values, level codes, gaps and row weights.

use std::borrow::Cow;

use cluster_core::{Error as CoreError, Input, Intervals, Partition, random::generator};
use cluster_table::{Levels, Role, RoleKind, RoleOptions, Table, fold};
use ndarray::{Array1, Array2, ShapeBuilder};

use crate::{
    Error, Result, Shaping,
    added::role_options,
    levels::recode,
    model::{Columns, Needs},
    shaping::{Shapes, Transform},
};

/// A numeric feature.
#[derive(Clone)]
pub(crate) struct Number<'a> {
    pub(crate) column: usize,
    pub(crate) transform: Transform,
    /// After the transform.
    pub(crate) values: Cow<'a, [f64]>,
    /// The rows whose level is not among the ordered ones.
    pub(crate) unknown: Vec<usize>,
}

impl<'a> Number<'a> {
    pub(crate) fn read(table: &'a Table, column: usize, transform: Transform) -> Result<Self> {
        let (values, unknown) = transform.read(table, column)?;
        Ok(Self { column, transform, values, unknown })
    }
}

/// A categorical feature.
#[derive(Clone)]
pub(crate) struct Category {
    pub(crate) column: usize,
    pub(crate) levels: Levels,
}

/// A table with a role for each column.
#[derive(Clone)]
pub(crate) struct Features<'a> {
    pub(crate) table: &'a Table,
    pub(crate) roles: Vec<Role>,
    pub(crate) shapes: Shapes,
    /// In the order of the matrix.
    pub(crate) numeric: Vec<Number<'a>>,
    pub(crate) categorical: Vec<Category>,
    /// Whether the numeric ones are the lower ends and then the upper ends of intervals.
    pub(crate) is_intervals: bool,
    /// The number of features that each row lacks, and the number there are.
    gaps: Vec<u32>,
    count: u32,
    /// Each row's weight, and 0 for a row with no feature. `None` if all are 1.
    pub(crate) weights: Option<Array1<f64>>,
}

impl<'a> Features<'a> {
    pub(crate) fn new(table: &'a Table, options: &RoleOptions, shaping: &Shaping) -> Result<Self> {
        let (claims, shapes) = shaping.claim(table, role_options(table, options))?;
        let (roles, mut shapes) = shapes.settle(table.roles(&claims)?);
        shapes.emphasis = shaping.emphasis(table, &roles)?;
        Self::with_roles(table, roles, shapes)
    }

    pub(crate) fn with_roles(table: &'a Table, roles: Vec<Role>, shapes: Shapes) -> Result<Self> {
        let with_role =
            |kind| Vec::from_iter((0..roles.len()).filter(|&at| roles[at].kind == kind));
        let number = |column| {
            let transform = shapes.transforms.get(&column).cloned().unwrap_or_default();
            let number = Number::read(table, column, transform)?;
            let Some(&row) = number.unknown.first() else { return Ok(number) };
            let level = table.cell(row, column);
            let problem = format!(
                "--ordinal does not list the level {level:?}; add it in its place, or pass it to --missing if it has none"
            );
            Err(Error::cell(table, row, column, &problem))
        };
        let numeric =
            with_role(RoleKind::Numeric).into_iter().map(number).collect::<Result<_>>()?;
        let category = |column| Category { column, levels: table.levels(column) };
        let categorical = with_role(RoleKind::Categorical).into_iter().map(category).collect();
        Self::assemble(table, numeric, categorical, roles, shapes)
    }

    /// The columns that a model knows, with its level codes. No column has a role.
    pub(crate) fn of_model(table: &'a Table, known: &Columns, needs: Needs) -> Result<Self> {
        Self::known(table, known, &known.find(table, needs)?, Vec::new())
    }

    /// The same for some rows of the very table that `known` is of, which had these roles.
    pub(crate) fn of_part(table: &'a Table, known: &Columns, roles: Vec<Role>) -> Result<Self> {
        Self::known(
            table,
            known,
            &Vec::from_iter(known.features().map(|(_, position, _)| position - 1)),
            roles,
        )
    }

    fn known(
        table: &'a Table,
        known: &Columns,
        columns: &[usize],
        roles: Vec<Role>,
    ) -> Result<Self> {
        let (of_numbers, of_levels) = columns.split_at(known.numeric.len());
        let numeric = (known.numeric.iter().zip(of_numbers))
            .map(|(known, &column)| Number::read(table, column, known.transform.clone()));
        let categorical = (known.categorical.iter().zip(of_levels))
            .map(|(known, &column)| (column, &known.levels[..]));
        let categorical = recode(table, &Vec::from_iter(categorical))
            .into_iter()
            .zip(of_levels)
            .map(|(levels, &column)| Category { column, levels });
        let numeric = numeric.collect::<Result<_>>()?;
        let mut features =
            Self::assemble(table, numeric, categorical.collect(), roles, Shapes::default())?;
        features.is_intervals = known.intervals;
        features.check_intervals().map(|()| features)
    }

    fn assemble(
        table: &'a Table,
        numeric: Vec<Number<'a>>,
        categorical: Vec<Category>,
        roles: Vec<Role>,
        shapes: Shapes,
    ) -> Result<Self> {
        let mut gaps = vec![0; table.rows()];
        let has_gaps = |number: &&Number| table.missing(number.column) + number.unknown.len() > 0;
        for number in numeric.iter().filter(has_gaps) {
            let cells = gaps.iter_mut().zip(&*number.values);
            cells.for_each(|(gaps, value)| *gaps += u32::from(value.is_nan()));
        }
        for category in &categorical {
            let cells = gaps.iter_mut().zip(&category.levels.codes);
            cells.for_each(|(gaps, &code)| *gaps += u32::from(code == Levels::MISSING));
        }
        let (count, is_intervals) = ((numeric.len() + categorical.len()) as u32, false);
        let mut features = Self {
            table,
            roles,
            shapes,
            numeric,
            categorical,
            is_intervals,
            gaps,
            count,
            weights: None,
        };
        features.weights = features.read_weights()?;
        Ok(features)
    }

    /// The two ends of each numeric feature: `NAME_lo` and `NAME_hi`, or else one column twice.
    fn interval_ends(&self) -> Vec<[usize; 2]> {
        let table = self.table;
        let partner = |column: usize, own: &str, other: &str| {
            let name = fold(&table.names()[column]);
            let partner = table.column_named(&format!("{}{other}", name.strip_suffix(own)?))?;
            table.numbers(partner).is_ok().then_some(partner)
        };
        let ends = |&Number { column, .. }: &Number| {
            let lower = partner(column, "_hi", "_lo").unwrap_or(column);
            // One end may have been left out as constant, but it is still an end.
            (lower == column || self.roles[lower].kind != RoleKind::Numeric)
                .then(|| [lower, partner(column, "_lo", "_hi").unwrap_or(column)])
        };
        self.numeric.iter().filter_map(ends).collect()
    }

    pub(crate) fn has_intervals(&self) -> bool {
        self.interval_ends().iter().any(|[lower, upper]| lower != upper)
    }

    /// Reads each pair `NAME_lo`, `NAME_hi` as an interval, and any other number as both of its ends.
    pub(crate) fn pair_intervals(&mut self) -> Result<()> {
        if !self.has_intervals() {
            let problem = "ifcm needs column pairs such as mass_lo and mass_hi; \
                           for plain numbers use --method fcm";
            return Err(Error::data(self.table, problem));
        }
        let (pairs, mut shapes) = (self.interval_ends(), self.shapes.clone());
        // What the user says of one end holds for both.
        for (from, to) in pairs.iter().flat_map(|&[lower, upper]| [(lower, upper), (upper, lower)])
        {
            shapes.transforms.extend(shapes.transforms.get(&from).map(|own| (to, own.clone())));
            shapes.emphasis.extend(shapes.emphasis.get(&from).map(|&own| (to, own)));
        }
        let read = |column: usize| {
            Number::read(
                self.table,
                column,
                shapes.transforms.get(&column).cloned().unwrap_or_default(),
            )
        };
        let ends = (0..2).flat_map(|end| pairs.iter().map(move |pair| pair[end]));
        let numeric = ends.map(read).collect::<Result<_>>()?;
        *self = Self::assemble(self.table, numeric, Vec::new(), self.roles.clone(), shapes)?;
        self.is_intervals = true;
        self.check_intervals()
    }

    fn check_intervals(&self) -> Result<()> {
        match self.is_intervals.then(|| Intervals::from_ends(self.matrix())) {
            Some(Err(CoreError::ReversedInterval { row, column, lower, upper })) => {
                let Number { column, transform, .. } = &self.numeric[column];
                let [lower, upper] = [lower, upper].map(|end| transform.name(end));
                let problem =
                    format!("the lower end {lower} is above the upper end {upper}; swap them");
                Err(Error::cell(self.table, row, *column, &problem))
            }
            checked => checked.transpose().map(drop).map_err(|error| self.explain(error)),
        }
    }

    fn read_weights(&self) -> Result<Option<Array1<f64>>> {
        let mut weights = None;
        if let Some(column) = self.column(RoleKind::Weight) {
            let values = self.table.numbers(column)?;
            if let Some(row) = values.iter().position(|weight| weight.is_nan() || *weight < 0.0) {
                let problem =
                    "a weight must be a number, 0 or more; 0 leaves the row out of the fit";
                return Err(Error::cell(self.table, row, column, problem));
            }
            weights = Some(Array1::from(values.to_vec()));
        }
        for row in (0..self.table.rows()).filter(|&row| self.is_empty(row)) {
            weights.get_or_insert_with(|| Array1::ones(self.table.rows()))[row] = 0.0;
        }
        Ok(weights)
    }

    /// The first column with this role.
    pub(crate) fn column(&self, kind: RoleKind) -> Option<usize> {
        self.roles.iter().position(|role| role.kind == kind)
    }

    /// The table's column for each of the methods': numeric ones, and then categorical ones.
    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        let numeric = self.numeric.iter().map(|number| number.column);
        numeric.chain(self.categorical.iter().map(|category| category.column))
    }

    /// The name of one of [`columns`](Self::columns).
    pub(crate) fn name(&self, index: usize) -> &str {
        self.columns().nth(index).map_or("", |column| &self.table.names()[column])
    }

    /// Whether a row lacks every feature.
    pub(crate) fn is_empty(&self, row: usize) -> bool {
        self.gaps[row] > 0 && self.gaps[row] == self.count
    }

    /// Whether a row lacks any feature.
    pub(crate) fn is_incomplete(&self, row: usize) -> bool {
        self.gaps[row] > 0
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// Adds the rows that have a cluster to its `sizes`, and those in its core to `core_sizes`.
    pub(crate) fn count(
        &self,
        partition: &Partition,
        sizes: &mut [usize],
        core_sizes: &mut [usize],
    ) {
        let rows = partition.labels().iter().zip(partition.core()).enumerate();
        for (_, (&label, &core)) in rows.filter(|&(row, _)| !self.is_empty(row)) {
            sizes[label] += 1;
            core_sizes[label] += usize::from(core);
        }
    }

    /// The total weight of each cluster.
    pub(crate) fn cluster_weights(&self, partition: &Partition) -> Vec<f64> {
        let mut weights = vec![0.0; partition.k()];
        partition
            .labels()
            .iter()
            .enumerate()
            .for_each(|(row, &label)| weights[label] += self.weight(row));
        weights
    }

    /// A seeded sample of at most `size` of the rows that take part in a fit, in order.
    pub(crate) fn sample(&self, size: usize, seed: u64) -> Vec<usize> {
        match &self.weights {
            None => draw_indices(self.table.rows(), size, seed),
            Some(weights) => {
                draw((0..weights.len()).filter(|&row| weights[row] > 0.0).collect(), size, seed)
            }
        }
    }

    /// `x`, which has a row for each of the table's, with their weights.
    pub(crate) fn input<'b>(&'b self, x: &'b Array2<f64>) -> Input<'b, f64> {
        Input { weights: self.weights.as_ref().map(|weights| weights.view()), ..Input::from(x) }
    }

    /// The numeric features, unscaled.
    pub(crate) fn matrix(&self) -> Array2<f64> {
        let columns: Vec<&[f64]> = self.numeric.iter().map(|number| &*number.values).collect();
        let shape = (self.table.rows(), columns.len()).f();
        Array2::from_shape_vec(shape, columns.concat()).expect("every column has every row")
    }
}

/// A seeded sample of at most `size` of `rows`, in their order.
pub(crate) fn draw(rows: Vec<usize>, size: usize, seed: u64) -> Vec<usize> {
    draw_indices(rows.len(), size, seed).into_iter().map(|index| rows[index]).collect()
}

/// A seeded sample of at most `size` of the numbers below `count`, in order.
pub(crate) fn draw_indices(count: usize, size: usize, seed: u64) -> Vec<usize> {
    if count <= size {
        return (0..count).collect();
    }
    let mut drawn = rand::seq::index::sample(&mut generator(seed), count, size).into_vec();
    drawn.sort_unstable();
    drawn
}
