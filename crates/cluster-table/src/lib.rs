#![doc = include_str!("../README.md")]

mod arff;
mod batches;
mod builder;
mod column;
#[cfg(any(feature = "parquet", feature = "workbooks"))]
mod contain;
mod decode;
mod delimited;
mod destination;
mod error;
mod floats;
mod format;
mod infer;
mod json;
mod levels;
mod looks;
mod names;
mod number;
mod options;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod part;
mod roles;
mod source;
mod spool;
mod table;
mod text;
mod typed;
mod values;
#[cfg(feature = "workbooks")]
mod workbook;
mod write;

pub use batches::Batches;
pub use destination::Destination;
pub use error::{Error, Place};
pub use format::Format;
pub use levels::Levels;
pub use names::is_added_name;
pub use options::{Decimal, Dialect, ReadOptions, Separator};
pub use roles::{Role, RoleKind, RoleOptions};
pub use source::Source;
pub use spool::{Spill, Spool};
pub use table::Table;
pub use text::fold;
pub use values::Values;
pub use write::{Cell, Edits, Fill, NewColumn, Writer};

/// The most columns that a table may have.
pub const MAX_COLUMNS: usize = 100_000;
/// The most bytes that a cell may hold.
pub const MAX_CELL_BYTES: usize = 16 << 20;
/// The most levels that a categorical feature may have.
pub const MAX_LEVELS: usize = 10_000;
/// The most bytes that a packed file may unpack to, unless [`ReadOptions::memory`] says otherwise.
pub const DEFAULT_MEMORY: u64 = 2 << 30;
