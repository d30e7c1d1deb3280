//! Writes Parquet, each column in the narrowest type that holds all its cells.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, Write},
    sync::Arc,
};

use parquet::{
    basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical},
    data_type::{
        BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type,
    },
    errors::ParquetError,
    file::{
        properties::WriterProperties,
        writer::{SerializedColumnWriter, SerializedFileWriter},
    },
    schema::types::Type,
};

use super::{
    Sink,
    data::{self, Typing},
    edits::Slot,
};
use crate::{
    Destination, Error, ReadOptions, Table, Values,
    builder::{Builder, Kind},
    column::Declared,
    output::Output,
    source::Input,
};

/// The schema comes first in the making of a file, but a later batch may widen a type. So batches
/// wait until the end: the last in memory, the others in a temporary file.
pub(super) struct Parquet {
    to: Destination,
    output: Output,
    names: Vec<String>,
    /// None for a column with no value so far.
    kinds: Vec<Option<Kind>>,
    last: Option<Vec<Values>>,
    /// A small Parquet file for each earlier batch, end to end, and their lengths.
    spool: Option<(File, Vec<u64>)>,
}

impl Parquet {
    pub(super) fn start(to: &Destination, output: Output, names: &[String]) -> Self {
        let (names, kinds) = (names.to_vec(), vec![None; names.len()]);
        Self { to: to.clone(), output, names, kinds, last: None, spool: None }
    }

    fn set_aside(&mut self, batch: &[Values]) -> Result<(), ParquetError> {
        let mut bytes = Vec::new();
        let mut file = create(&mut bytes, &self.names, batch)?;
        write_rows(&mut file, batch)?;
        file.close()?;
        let (spool, lengths) = match &mut self.spool {
            Some(spool) => spool,
            None => self
                .spool
                .insert((tempfile::tempfile_in(self.output.scratch_folder())?, Vec::new())),
        };
        lengths.push(bytes.len() as u64);
        Ok(spool.write_all(&bytes)?)
    }

    fn write_all(&mut self) -> Result<(), ParquetError> {
        let widen = |batch: Vec<Values>| -> Vec<Values> {
            let widen = |(values, &kind): (Values, &Option<Kind>)| match kind {
                Some(kind) if kind != kind_of(&values) => {
                    Builder::converting(&values, Some(kind)).finish(Declared::Nothing).values
                }
                _ => values,
            };
            batch.into_iter().zip(&self.kinds).map(widen).collect()
        };
        let last = widen(self.last.take().unwrap_or_default());
        let mut file = create(BufWriter::new(&mut self.output), &self.names, &last)?;
        if let Some((mut spool, lengths)) = self.spool.take() {
            spool.rewind()?;
            for length in lengths {
                let mut bytes = Vec::new();
                Read::take(&spool, length).read_to_end(&mut bytes)?;
                let batch =
                    read_back(bytes).map_err(|cause| ParquetError::External(cause.into()))?;
                write_rows(&mut file, &widen(batch))?;
            }
        }
        write_rows(&mut file, &last)?;
        Ok(file.into_inner()?.flush()?)
    }
}

impl Sink for Parquet {
    fn write(&mut self, table: &Table, slots: &[Slot]) -> Result<(), Error> {
        if let Some(earlier) = self.last.take() {
            self.set_aside(&earlier).map_err(|cause| failed(&self.to, cause))?;
        }
        let mut builders: Vec<Builder> =
            self.kinds.iter().map(|&kind| Builder::new(kind)).collect();
        data::for_each(table, slots, Typing::ByColumn, |_, column, datum| {
            builders[column].push(datum);
            Ok(())
        })?;
        self.kinds = builders.iter().map(Builder::kind).collect();
        self.last =
            Some(builders.into_iter().map(|b| b.finish(Declared::Nothing).values).collect());
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        self.write_all().map_err(|cause| failed(&self.to, cause))?;
        self.output.commit().map_err(|cause| self.to.failed(cause))
    }
}

fn read_back(bytes: Vec<u8>) -> Result<Vec<Values>, Error> {
    let options = ReadOptions { memory: Some(u64::MAX), ..ReadOptions::default() };
    let input = Input::from_bytes("a temporary file", bytes, u64::MAX)?;
    let columns = crate::parquet::Reader::open(input, &options)?.columns(usize::MAX)?;
    Ok(columns.into_iter().map(|stored| stored.values).collect())
}

fn failed(to: &Destination, cause: ParquetError) -> Error {
    to.failed(match cause {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        cause => io::Error::other(cause),
    })
}

fn kind_of(values: &Values) -> Kind {
    match values {
        Values::Numbers(_) => Kind::Number,
        Values::Singles(_) => Kind::Single,
        Values::Integers(_) => Kind::Integer,
        Values::Booleans(_) => Kind::Boolean,
        Values::Text(_) | Values::Categories { .. } => Kind::Text,
        Values::Dates(_) => Kind::Date,
        &Values::Timestamps { utc, .. } => Kind::Timestamp { utc },
    }
}

/// Starts a file for columns of these types.
fn create<W: Write + Send>(
    out: W,
    names: &[String],
    like: &[Values],
) -> Result<SerializedFileWriter<W>, ParquetError> {
    let field = |(name, values): (&String, &Values)| {
        let (physical, logical) = match kind_of(values) {
            Kind::Number => (Physical::DOUBLE, None),
            Kind::Single => (Physical::FLOAT, None),
            Kind::Integer => (Physical::INT64, None),
            Kind::Boolean => (Physical::BOOLEAN, None),
            Kind::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
            Kind::Date => (Physical::INT32, Some(LogicalType::Date)),
            Kind::Timestamp { utc } => {
                (Physical::INT64, Some(LogicalType::timestamp(utc, TimeUnit::MICROS)))
            }
        };
        let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
    };
    let fields = names.iter().zip(like).map(field).collect::<Result<_, _>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))
}

fn write_rows<W: Write + Send>(
    file: &mut SerializedFileWriter<W>,
    batch: &[Values],
) -> Result<(), ParquetError> {
    const GROUP_ROWS: usize = 1 << 20;
    let all = batch.first().map_or(0, Values::len);
    for first in (0..all).step_by(GROUP_ROWS) {
        let (mut group, mut columns) = (file.next_row_group()?, batch.iter());
        while let (Some(mut column), Some(values)) = (group.next_column()?, columns.next()) {
            let (out, rows) = (&mut column, first..all.min(first + GROUP_ROWS));
            match values {
                Values::Numbers(cells) => {
                    put::<DoubleType>(out, cells[rows].iter().map(|&x| (!x.is_nan()).then_some(x)))
                }
                Values::Singles(cells) => {
                    put::<FloatType>(out, cells[rows].iter().map(|&x| (!x.is_nan()).then_some(x)))
                }
                Values::Integers(cells) | Values::Timestamps { micros: cells, .. } => {
                    put::<Int64Type>(out, cells[rows].iter().copied())
                }
                Values::Booleans(cells) => put::<BoolType>(out, cells[rows].iter().copied()),
                Values::Dates(cells) => put::<Int32Type>(out, cells[rows].iter().copied()),
                Values::Text(cells) => put::<ByteArrayType>(
                    out,
                    cells[rows].iter().map(|cell| cell.as_deref().map(ByteArray::from)),
                ),
                Values::Categories { levels, codes } => {
                    let levels: Vec<ByteArray> =
                        levels.iter().map(|level| level.as_str().into()).collect();
                    put::<ByteArrayType>(
                        out,
                        codes[rows].iter().map(|&code| levels.get(code as usize).cloned()),
                    )
                }
            }?;
            column.close()?;
        }
        group.close()?;
    }
    Ok(())
}

fn put<T: DataType>(
    column: &mut SerializedColumnWriter,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<(), ParquetError> {
    let mut present = Vec::new();
    let values: Vec<T::T> =
        cells.inspect(|cell| present.push(i16::from(cell.is_some()))).flatten().collect();
    column.typed::<T>().write_batch(&values, Some(&present), None).map(drop)
}
