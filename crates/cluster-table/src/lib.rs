//! Reads and writes tables as people really save them, and gives each column a role.
//!
//! A file gives the same [`Table`] as its clean form, or an [`Error`] that names the line, the
//! column and the option that settles the doubt. Whatever was skipped or assumed on the way is in
//! [`Table::notes`]. Results never depend on the number of threads.
//!
//! Delimited text, ARFF and JSON are always read. The features `workbooks` and `parquet`, both on by
//! default, add those formats. [`Batches`] and [`Writer`] take a file of any size in pieces.
//!
//! ```
//! use cluster_table::{ReadOptions, RoleKind, RoleOptions, Table};
//!
//! let file = "Field notes\n\nsite;mass\nNorth;1.204,5\n north ;n/a\nSouth;980\n";
//! let table = Table::from_bytes("birds.csv", file.into(), &ReadOptions::default())?;
//!
//! assert_eq!(table.levels(table.find("Site")?).codes, [0, 0, 1]);
//! assert_eq!(table.numbers(table.find("mass")?)?[0], 1204.5);
//! assert_eq!(table.roles(&RoleOptions::default())?[1].kind, RoleKind::Numeric);
//! # Ok::<(), cluster_table::Error>(())
//! ```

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
