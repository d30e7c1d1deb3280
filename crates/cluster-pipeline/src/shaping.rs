//! What the user says of single columns: logarithms, ordered levels and weights.

use std::{borrow::Cow, collections::HashMap};

use cluster_table::{Levels, Role, RoleKind, RoleOptions, Table, fold};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Result, levels::recode};

/// How columns enter the distance. All of it is saved in the model.
#[derive(Debug, Clone, Default)]
pub struct Shaping {
    /// Lists of columns to take as `log(1 + x)`.
    pub log: Vec<String>,
    /// Lists of columns of ordered levels, each with those levels from the lowest. They count as
    /// 1, 2, 3...
    pub ordinal: Vec<(String, Vec<String>)>,
    /// Lists of columns, each with a factor for their share of the squared distance.
    pub column_weights: Vec<(String, f64)>,
}

/// How the cells of a numeric feature become its values.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Transform {
    #[default]
    None,
    Log,
    Ordinal(Vec<String>),
}

impl Transform {
    /// The values of a column, and the rows whose level is not among the ordered ones. Those rows'
    /// values are missing.
    pub(crate) fn read<'a>(
        &self,
        table: &'a Table,
        column: usize,
    ) -> Result<(Cow<'a, [f64]>, Vec<usize>)> {
        Ok(match self {
            Self::None => (table.numbers(column)?.into(), Vec::new()),
            Self::Log => {
                let numbers = table.numbers(column)?;
                if let Some(row) = numbers.iter().position(|&number| number <= -1.0) {
                    let problem = "--log takes log(1 + x), which needs a value above -1; \
                                   correct it, mark it with --missing, or fit without --log";
                    return Err(Error::cell(table, row, column, problem));
                }
                (numbers.iter().map(|&number| self.apply(number)).collect(), Vec::new())
            }
            Self::Ordinal(order) => {
                let Levels { codes, .. } = recode(table, &[(column, order)]).remove(0);
                let rank = |&code: &u32| {
                    if (code as usize) < order.len() { f64::from(code + 1) } else { f64::NAN }
                };
                let unknown = (0..codes.len()).filter(|&row| codes[row] as usize == order.len());
                (codes.iter().map(rank).collect(), unknown.collect())
            }
        })
    }

    /// The value for a number as it was typed.
    pub(crate) fn apply(&self, number: f64) -> f64 {
        if *self == Self::Log { number.ln_1p() } else { number }
    }

    /// A value in the user's units. That of ordered levels stays a rank.
    pub(crate) fn invert(&self, value: f64) -> f64 {
        if *self == Self::Log { value.exp_m1() } else { value }
    }

    /// A value in the user's units, or as the nearest level.
    pub(crate) fn name(&self, value: f64) -> Value {
        match self {
            Self::Ordinal(order) => {
                order[(value.round() as usize).clamp(1, order.len()) - 1].as_str().into()
            }
            _ => self.invert(value).into(),
        }
    }
}

/// A [`Shaping`] by the positions of one table's columns.
#[derive(Debug, Clone, Default)]
pub(crate) struct Shapes {
    pub(crate) transforms: HashMap<usize, Transform>,
    pub(crate) emphasis: HashMap<usize, f64>,
}

fn is_feature(role: &Role) -> bool {
    matches!(role.kind, RoleKind::Numeric | RoleKind::Categorical)
}

impl Shapes {
    /// Takes the roles that [`Shaping::claim`] led to, and makes each transformed feature numeric.
    pub(crate) fn settle(mut self, mut roles: Vec<Role>) -> (Vec<Role>, Self) {
        self.transforms.retain(|&column, _| is_feature(&roles[column]));
        for (&column, transform) in &self.transforms {
            let reason = format!("named by {}", flag(transform));
            roles[column] = Role { kind: RoleKind::Numeric, reason, hint: None };
        }
        (roles, self)
    }
}

impl Shaping {
    /// `options` with the transformed columns named as features, and their transforms.
    pub(crate) fn claim(
        &self,
        table: &Table,
        mut options: RoleOptions,
    ) -> Result<(RoleOptions, Shapes)> {
        let transforms = self.transforms(table, &options)?;
        for (&column, transform) in &transforms {
            // Ordered levels are text until they have been ranked.
            let named = if *transform == Transform::Log {
                &mut options.numeric
            } else {
                &mut options.categorical
            };
            named.push(table.names()[column].clone());
        }
        Ok((options, Shapes { transforms, ..Shapes::default() }))
    }

    /// The weight of each column that was given one.
    pub(crate) fn emphasis(&self, table: &Table, roles: &[Role]) -> Result<HashMap<usize, f64>> {
        let mut emphasis = HashMap::new();
        for (list, weight) in &self.column_weights {
            if !(1e-6..=1e6).contains(weight) {
                return Err(Error::Usage(format!(
                    "--column-weight {list}={weight} must be from 0.000001 to 1000000; \
                     to leave a column out, use --ignore"
                )));
            }
            for column in table.select(list)? {
                if !is_feature(&roles[column]) {
                    let (name, reason) = (&table.names()[column], &roles[column].reason);
                    return Err(Error::Usage(format!(
                        "--column-weight names {name:?}, which is not a feature ({reason}); \
                         drop its weight, or keep it with --numeric or --categorical"
                    )));
                }
                if emphasis.insert(column, *weight).is_some_and(|earlier| earlier != *weight) {
                    return Err(Error::Usage(format!(
                        "--column-weight gives {:?} two weights; drop one",
                        table.names()[column]
                    )));
                }
            }
        }
        Ok(emphasis)
    }

    fn transforms(
        &self,
        table: &Table,
        options: &RoleOptions,
    ) -> Result<HashMap<usize, Transform>> {
        let mut asked: Vec<_> = self.log.iter().map(|list| (list, Transform::Log)).collect();
        for (list, order) in &self.ordinal {
            let mut folded: Vec<String> = order.iter().map(|level| fold(level)).collect();
            folded.sort();
            folded.dedup();
            if folded.len() < order.len().max(2) || folded[0].is_empty() {
                let cure = "needs two or more different levels, as in size=small,medium,large";
                return Err(Error::Usage(format!("--ordinal {list} {cure}")));
            }
            asked.push((list, Transform::Ordinal(order.clone())));
        }
        let mut transforms = HashMap::new();
        for (list, transform) in asked {
            let other_kind = match transform {
                Transform::Log => ("--categorical", &options.categorical),
                _ => ("--numeric", &options.numeric),
            };
            for column in table.select(list)? {
                let names = |(_, lists): &(&str, &Vec<String>)| {
                    lists
                        .iter()
                        .any(|list| table.select(list).is_ok_and(|all| all.contains(&column)))
                };
                let earlier = transforms.insert(column, transform.clone());
                let rival = [("--ignore", &options.ignore), other_kind].into_iter().find(names);
                let rival = (rival.map(|(flag, _)| flag))
                    .or(earlier.as_ref().filter(|&earlier| *earlier != transform).map(flag));
                if let Some(first) = rival {
                    let (column, second) = (table.names()[column].clone(), flag(&transform));
                    return Err(
                        cluster_table::Error::Contradiction { column, first, second }.into()
                    );
                }
            }
        }
        Ok(transforms)
    }
}

fn flag(transform: &Transform) -> &'static str {
    if *transform == Transform::Log { "--log" } else { "--ordinal" }
}
