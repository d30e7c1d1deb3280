//! Reads Parquet, some rows at a time.

mod cells;
mod checked;

use std::sync::Arc;

use foldhash::HashSet;
use parquet::{
    errors::ParquetError,
    file::reader::{FileReader, SerializedFileReader},
    schema::types::{SchemaDescriptor, Type},
};
use rayon::prelude::*;
use serde_json::Value;

use self::{
    cells::{Cursor, Meaning},
    checked::{CheckedGroup, Store},
};
use crate::{
    Dialect, Error, Format, MAX_COLUMNS, ReadOptions,
    builder::Builder,
    column::Declared,
    contain::contain,
    format::{Piece, Pieces},
    part::Origin,
    source::Input,
    typed::{self, Numbering, Stored},
};

pub(crate) struct Reader {
    origin: Origin,
    budget: u64,
    file: SerializedFileReader<Store>,
    fields: Vec<Field>,
    /// About how many bytes a row takes once it is read.
    row_bytes: usize,
    /// The rows that have been read, and those that the file says it has.
    done: usize,
    rows: usize,
    next_group: usize,
    /// The open row group: where each column is, and the rows that are left.
    cursors: Vec<Cursor>,
    left: usize,
}

/// A column at the top of the schema.
struct Field {
    schema: Arc<Type>,
    /// The first of the file's flat columns that it is made of.
    leaf: usize,
    meaning: Meaning,
    declared: Declared,
}

impl Pieces for Reader {
    fn next(&mut self, bytes: usize) -> Result<Option<Piece>, Error> {
        if self.done == self.rows && self.next_group > 0 {
            return Ok(None);
        }
        let numbering = Numbering::After(self.done);
        let columns = self.columns((bytes / self.row_bytes).max(1024))?;
        let names = self.fields.iter().map(|field| field.schema.name().into());
        typed::piece(self.origin.clone(), names.zip(columns).collect(), numbering).map(Some)
    }
}

impl Reader {
    pub(crate) fn open(input: Input, options: &ReadOptions) -> Result<Self, Error> {
        let origin =
            Origin::new(input.name.clone(), Dialect::new(Format::Parquet, input.gzip), options);
        let budget = options.budget();
        let store = Store::new(input, budget)?;
        let file = attempt(&origin, || SerializedFileReader::new(store))?;
        let (metadata, about) = (file.metadata(), file.metadata().file_metadata());

        let groups = || metadata.row_groups().iter();
        let rows =
            groups().try_fold(0usize, |sum, g| sum.checked_add(g.num_rows().try_into().ok()?));
        let rows = rows.filter(|&rows| i64::try_from(rows) == Ok(about.num_rows()));
        let rows = rows.ok_or_else(|| damaged(&origin, "its counts of rows disagree"))?;
        let stated =
            about.key_value_metadata().into_iter().flatten().find(|pair| pair.key == "pandas");
        let frame = stated.and_then(|pair| serde_json::from_str(pair.value.as_ref()?).ok());
        let fields = fields(about.schema_descr(), &frame.unwrap_or_default());
        if fields.len() > MAX_COLUMNS {
            return Err(Error::TooManyColumns { file: origin.file });
        }
        let chunks = groups().flat_map(|group| group.columns());
        let sizes =
            chunks.map(|chunk| chunk.uncompressed_size().max(chunk.num_values().saturating_mul(8)));
        let unpacked =
            sizes.fold(0usize, |sum, size| sum.saturating_add(size.try_into().unwrap_or(0)));
        let row_bytes = (unpacked / rows.max(1)).max(fields.len() * size_of::<f64>()).max(1);
        let cursors = Vec::new();
        Ok(Self {
            origin,
            budget,
            file,
            fields,
            row_bytes,
            done: 0,
            rows,
            next_group: 0,
            cursors,
            left: 0,
        })
    }

    /// The next rows, no more than `most`.
    pub(crate) fn columns(&mut self, most: usize) -> Result<Vec<Stored>, Error> {
        /// The rows between two looks at the memory in use.
        const STEP: usize = 1 << 14;
        let end = self.rows.min(self.done.saturating_add(most));
        self.origin.afford((end - self.done).saturating_mul(self.row_bytes))?;
        let start = |field: &Field| (Builder::new(field.meaning.kind()), field.declared);
        let mut columns: Vec<(Builder, Declared)> = self.fields.iter().map(start).collect();
        while self.done < end {
            while self.left == 0 {
                self.open_group()?;
            }
            let (origin, rows) = (&self.origin, STEP.min(self.left).min(end - self.done));
            let work = self.cursors.par_iter_mut().zip(&mut columns).zip(&self.fields);
            let read = work.map(|((cursor, (builder, declared)), field)| {
                attempt(origin, || cursor.read(rows, field.meaning, builder, declared, self.budget))
            });
            read.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()?;
            origin.afford(columns.iter().map(|(builder, _)| builder.text_bytes).sum())?;
            (self.done, self.left) = (self.done + rows, self.left - rows);
        }
        self.next_group = self.next_group.max(1);
        Ok(columns.into_iter().map(|(builder, declared)| builder.finish(declared)).collect())
    }

    fn open_group(&mut self) -> Result<(), Error> {
        (self.cursors, self.left) = attempt(&self.origin, || {
            let group = CheckedGroup::new(self.file.get_row_group(self.next_group)?, self.budget);
            let rows = self.file.metadata().row_group(self.next_group).num_rows() as usize;
            let open = |field| Cursor::open(&group, field);
            let fields = self.fields.iter().filter(|_| rows > 0);
            Ok((fields.map(open).collect::<Result<_, _>>()?, rows))
        })?;
        self.next_group += 1;
        Ok(())
    }
}

/// The columns. `frame` is what pandas says of them, where it wrote the file.
fn fields(schema: &SchemaDescriptor, frame: &Value) -> Vec<Field> {
    let described = frame["columns"].as_array().into_iter().flatten();
    let categories = described.filter(|column| column["pandas_type"] == "categorical");
    let categories: HashSet<&str> =
        categories.filter_map(|column| column["field_name"].as_str()).collect();
    let is_first = |&leaf: &usize| {
        leaf == 0 || schema.get_column_root_idx(leaf) != schema.get_column_root_idx(leaf - 1)
    };
    let field = |leaf| {
        let (root, column) = (schema.get_column_root_ptr(leaf), schema.column(leaf));
        let flat = root.is_primitive() && column.max_rep_level() == 0;
        let meaning = if flat { Meaning::of(&column) } else { Meaning::Nested };
        let declared = match meaning {
            Meaning::Nested => Declared::NESTED,
            Meaning::Time(_) => Declared::Dates,
            _ if root.name().starts_with("__index_level_") => {
                Declared::Unfit("a data frame's index")
            }
            _ if categories.contains(root.name()) => Declared::Categories,
            _ => Declared::Nothing,
        };
        Field { schema: root, leaf, meaning, declared }
    };
    (0..schema.num_columns()).filter(is_first).map(field).collect()
}

fn attempt<T>(origin: &Origin, work: impl FnOnce() -> Result<T, ParquetError>) -> Result<T, Error> {
    match contain(work).map_err(|cause| damaged(origin, &cause))? {
        Ok(value) => Ok(value),
        Err(ParquetError::External(cause)) if cause.is::<checked::OverBudget>() => {
            Err(origin.over_budget())
        }
        Err(cause) if cause.to_string().contains("Disabled feature") => Err(origin.malformed(
            None,
            "it is packed with Brotli, which is not read; save it with Snappy or Zstandard",
        )),
        Err(cause) => Err(damaged(origin, &cause.to_string())),
    }
}

fn damaged(origin: &Origin, cause: &str) -> Error {
    origin.damaged("Parquet file", cause.trim_start_matches("Parquet error: "))
}
