//! Column names: making them unique, and finding a column from what a user typed.

use foldhash::{HashMap, HashSet};

use crate::{
    Error, Table,
    text::{excerpt, fold, trim},
};

/// Unique column names, indexed by their spellings.
pub(crate) struct Names {
    pub(crate) list: Vec<String>,
    /// One index for each of [`SPELLINGS`]. `None` marks a spelling that columns share.
    indexes: [HashMap<String, Option<usize>>; 3],
}

/// The forms in which names are compared, strictest first.
const SPELLINGS: [fn(&str) -> String; 3] = [|name| trim(name).into(), fold, without_gaps];

/// `Body Mass`, `body_mass` and `bodyMass` come out the same.
fn without_gaps(name: &str) -> String {
    // Between digits these marks matter: `1-2` is a range and not the column `12`.
    let folded = fold(name);
    if folded.contains(char::is_alphabetic) { folded.replace([' ', '_', '-'], "") } else { folded }
}

impl Names {
    /// Calls an unnamed column by its position, and gives a repeated name a suffix and a note.
    pub(crate) fn new(typed: Vec<String>, notes: &mut Vec<String>) -> Self {
        let reserved: HashSet<String> = typed.iter().cloned().collect();
        let mut uses: HashMap<String, usize> = HashMap::default();
        let mut taken = HashSet::default();
        let mut renamed = None;
        let mut list = Vec::with_capacity(typed.len());
        for (index, typed) in typed.into_iter().enumerate() {
            let base = name_or_position(&typed, index);
            let suffix = uses.entry(base.clone()).or_insert(1);
            let mut name = base.clone();
            while taken.contains(&name) || (name != typed && reserved.contains(&name)) {
                *suffix += 1;
                name = format!("{base}_{suffix}");
            }
            if name != base {
                renamed.get_or_insert((base, name.clone()));
            }
            taken.insert(name.clone());
            list.push(name);
        }
        notes.extend(renamed.map(|(base, name)| {
            format!("repeated column names get a suffix: the second {base:?} is {name:?}")
        }));
        let indexes = SPELLINGS.map(|spell| {
            let mut index = HashMap::default();
            for (column, name) in list.iter().enumerate() {
                index.entry(spell(name)).and_modify(|found| *found = None).or_insert(Some(column));
            }
            index
        });
        Self { list, indexes }
    }

    pub(crate) fn get(&self, name: &str) -> Option<usize> {
        SPELLINGS.iter().zip(&self.indexes).find_map(|(spell, index)| *index.get(&spell(name))?)
    }

    /// For each of these names, its column in `other`. Otherwise a name that only one has, and
    /// whether that one is `other`.
    pub(crate) fn find_in(&self, other: &Self) -> Result<Vec<usize>, (String, bool)> {
        let mut unused = vec![true; other.list.len()];
        let mut order = Vec::new();
        for name in &self.list {
            let theirs = other.get(name).filter(|&at| std::mem::take(&mut unused[at]));
            order.push(theirs.ok_or_else(|| (name.clone(), false))?);
        }
        match unused.iter().position(|&unused| unused) {
            Some(extra) => Err((other.list[extra].clone(), true)),
            None => Ok(order),
        }
    }

    pub(crate) fn has_folded(&self, name: &str) -> bool {
        self.indexes[1].contains_key(&fold(name))
    }
}

/// What the column at `index` is called, which has the header `typed`.
pub(crate) fn name_or_position(typed: &str, index: usize) -> String {
    if typed.is_empty() { format!("c{}", index + 1) } else { typed.into() }
}

/// `base` if it is free, else the first of `base_2`, `base_3`... that is.
pub(crate) fn first_free(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = base.to_owned();
    let mut suffix = 1;
    while is_taken(&name) {
        suffix += 1;
        name = format!("{base}_{suffix}");
    }
    name
}

/// Whether `name` is `base`, or a name that a new column called `base` gets after a clash.
///
/// ```
/// use cluster_table::is_added_name;
/// assert!(is_added_name("cluster", "cluster") && is_added_name("cluster_2", "cluster"));
/// assert!(!is_added_name("cluster_size", "cluster"));
/// ```
pub fn is_added_name(name: &str, base: &str) -> bool {
    let is_suffix =
        |digits: &str| digits.parse().is_ok_and(|n: usize| n > 1 && n.to_string() == digits);
    name.strip_prefix(base)
        .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('_').is_some_and(is_suffix))
}

impl Table {
    /// Columns as they would be typed after a flag: by name, or by position where a shell or the list
    /// would break the name.
    pub fn argument(&self, columns: &[usize]) -> String {
        let typed = |&column: &usize| {
            let name = &self.names()[column];
            let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
                && !name.starts_with('-');
            let position = (column + 1).to_string();
            // A header outranks a position.
            match (is_plain, self.column_named(&position).is_some()) {
                (false, true) => format!("'{}'", name.replace('\'', r"'\''")),
                (true, is_taken) if is_taken || columns.len() <= 5 => name.clone(),
                _ => position,
            }
        };
        Vec::from_iter(columns.iter().map(typed)).join(",")
    }

    /// The column with this header: spelled exactly, else in any letter case, else whatever the
    /// spaces, underscores and dashes. Unlike [`find`](Self::find), it never counts positions.
    pub fn column_named(&self, name: &str) -> Option<usize> {
        self.names.get(name)
    }

    /// The column with this header (see [`column_named`](Self::column_named)) or 1-based position.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        self.column_named(name).or_else(|| self.position(name)).ok_or_else(|| self.unknown(name))
    }

    /// The columns of a list such as `1,4-6,name`, in its order and each once.
    pub fn select(&self, list: &str) -> Result<Vec<usize>, Error> {
        let most_commas = self.names().iter().map(|name| name.matches(',').count()).max();
        let pieces: Vec<&str> = list.split(',').collect();
        let mut rest = pieces.as_slice();
        let mut columns = Vec::new();
        while let [piece, ..] = rest {
            // A header may hold commas itself, so the longest run of pieces that names one wins.
            let longest = rest.len().min(most_commas.unwrap_or(0) + 1);
            let named = (1..=longest)
                .rev()
                .find_map(|n| Some((n, self.column_named(&rest[..n].join(","))?)));
            match (named, self.range(piece)) {
                (Some((_, column)), _) => columns.push(column),
                (None, Some(range)) => columns.extend(range),
                (None, None) if trim(piece).is_empty() && pieces.len() > 1 => {}
                (None, None) => columns.push(self.find(piece)?),
            }
            rest = &rest[named.map_or(1, |(used, _)| used)..];
        }
        let mut seen = HashSet::default();
        columns.retain(|&column| seen.insert(column));
        Ok(columns)
    }

    /// The name that [`write`](Self::write) gives a new column called `name`: itself, or with a
    /// suffix such as `_2` where the table has that name in any letter case.
    pub fn free_name(&self, name: &str) -> String {
        first_free(name, |name| self.names.has_folded(name))
    }

    fn position(&self, text: &str) -> Option<usize> {
        let column = trim(text).parse::<usize>().ok()?.checked_sub(1)?;
        (column < self.names().len()).then_some(column)
    }

    fn range(&self, text: &str) -> Option<std::ops::RangeInclusive<usize>> {
        let (first, last) = text.split_once('-')?;
        Some(self.position(first)?..=self.position(last)?).filter(|range| !range.is_empty())
    }

    fn unknown(&self, name: &str) -> Error {
        const SHOWN: usize = 8;
        let wanted = fold(&excerpt(name));
        let likeness = |name: &String| strsim::jaro_winkler(&wanted, &fold(&excerpt(name)));
        let mut near: Vec<(f64, &String)> = self.names().iter().map(|n| (likeness(n), n)).collect();
        near.retain(|&(likeness, _)| likeness >= 0.8);
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let quoted = |name: &String| format!("{:?}", excerpt(name));
        let columns = self.names().len();
        let advice = if !wanted.is_empty() && wanted.chars().all(|c| c.is_ascii_digit() || c == '-')
        {
            format!("positions run from 1 to {columns}")
        } else if near.is_empty() {
            let shown: Vec<String> = self.names().iter().take(SHOWN).map(quoted).collect();
            let more = if columns > SHOWN {
                format!(" and {} more", columns - SHOWN)
            } else {
                String::new()
            };
            format!("it has {}{more}", shown.join(", "))
        } else {
            let shown: Vec<String> = near.iter().take(3).map(|&(_, name)| quoted(name)).collect();
            format!("did you mean {}?", shown.join(" or "))
        };
        Error::UnknownColumn { file: self.source_name().into(), name: name.into(), advice }
    }
}
