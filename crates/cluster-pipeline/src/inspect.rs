//! How a table was read, and what a fit would make of it.

use cluster_table::{Dialect, RoleOptions, Table};
use serde::Serialize;

use crate::{
    ColumnSummary, Error, FitOptions, Method, Notice, Result, Shaping, features::Features,
};

/// How a table was read.
#[derive(Debug, Clone, Serialize)]
pub struct Inspection {
    /// The file's name.
    pub file: String,
    /// How it is spelled.
    pub dialect: Dialect,
    /// Its rows.
    pub rows: usize,
    /// Every column and its role.
    pub columns: Vec<ColumnSummary>,
    /// The method that a fit would pick, if any can take the table.
    pub method: Option<Method>,
    /// Why that method, or why none.
    pub why: String,
    /// What was skipped or assumed.
    pub warnings: Vec<Notice>,
}

/// Says how a table was read, without fitting it.
pub fn inspect(table: &Table, roles: &RoleOptions, shaping: &Shaping) -> Result<Inspection> {
    let features = Features::new(table, roles, shaping)?;
    let (method, why) = match Method::choose(&FitOptions::default(), &features) {
        Ok((method, why)) => (Some(method), why.into()),
        Err(Error::Data { problem, .. }) => (None, problem),
        Err(other) => return Err(other),
    };
    Ok(Inspection {
        file: table.source_name().into(),
        dialect: table.dialect().clone(),
        rows: table.rows(),
        columns: features.summaries(),
        method,
        why,
        warnings: table.notes().iter().map(|note| Notice::new("reading", note)).collect(),
    })
}
