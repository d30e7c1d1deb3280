//! Writes Parquet, each column in the narrowest type that holds all its cells.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, Write},
    ops::Range,
    sync::Arc,
};

use bytes::Bytes;
use parquet::{
    basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical},
    column::writer::{ColumnWriter, get_column_writer, get_typed_column_writer_mut},
    data_type::{
        BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type,
    },
    errors::ParquetError,
    file::{
        properties::WriterProperties,
        writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite},
    },
    schema::types::Type,
};
use rayon::prelude::*;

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
        let builders = build(table, slots, &self.kinds)?;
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

/// A column for each slot, of a type at least as wide as its kind so far.
fn build(table: &Table, slots: &[Slot], kinds: &[Option<Kind>]) -> Result<Vec<Builder>, Error> {
    let of_fractions = |(slot, &kind): (&Slot, &Option<Kind>)| {
        let may_be = matches!(kind, None | Some(Kind::Integer | Kind::Number));
        let fractions = data::fractions(table, slot).filter(|_| may_be);
        let mut builder = Builder::new(fractions.map_or(kind, |_| Some(Kind::Number)));
        builder.extend(fractions.unwrap_or_default());
        builder
    };
    let mut builders: Vec<Builder> = slots.par_iter().zip(kinds).map(of_fractions).collect();
    // The other columns take a walk over the rows, a block at a time.
    let mut others =
        Vec::from_iter(builders.iter_mut().zip(slots).filter(|(own, _)| own.len() == 0));
    let (slots, kinds): (Vec<_>, Vec<_>) =
        others.iter().map(|(own, slot)| (*slot, own.kind())).unzip();
    let of_block = |block| {
        let mut parts = Vec::from_iter(kinds.iter().map(|&kind| Builder::new(kind)));
        data::for_each(table, block, &slots, Typing::ByColumn, |_, column, datum| {
            parts[column].push(datum);
            Ok(())
        })?;
        Ok(parts)
    };
    let blocks = table.blocks();
    for parts in blocks.par_chunks(1).map(of_block).collect::<Result<Vec<_>, Error>>()? {
        others.iter_mut().zip(parts).for_each(|((own, _), part)| own.append(part));
    }
    Ok(builders)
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
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    // Measurements seldom repeat, so a dictionary of them would be built only to be given up.
    for (name, _) in names
        .iter()
        .zip(like)
        .filter(|(_, values)| matches!(kind_of(values), Kind::Number | Kind::Single))
    {
        properties = properties.set_column_dictionary_enabled(vec![name.clone()].into(), false);
    }
    SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))
}

fn write_rows<W: Write + Send>(
    file: &mut SerializedFileWriter<W>,
    batch: &[Values],
) -> Result<(), ParquetError> {
    const GROUP_ROWS: usize = 1 << 20;
    let all = batch.first().map_or(0, Values::len);
    for first in (0..all).step_by(GROUP_ROWS) {
        let (rows, properties) = (first..all.min(first + GROUP_ROWS), file.properties());
        let pack = |(values, column): (&Values, &_)| {
            let mut bytes = TrackedWrite::new(Vec::new());
            let pages = Box::new(SerializedPageWriter::new(&mut bytes));
            let mut out = get_column_writer(Arc::clone(column), properties.clone(), pages);
            encode(&mut out, values, rows.clone())?;
            let about = out.close()?;
            Ok((Bytes::from(bytes.into_inner()?), about))
        };
        let packed = batch.par_iter().zip(file.schema_descr().columns()).map(pack);
        let packed = packed.collect::<Result<Vec<_>, ParquetError>>()?;
        let mut group = file.next_row_group()?;
        packed.into_iter().try_for_each(|(bytes, about)| group.append_column(&bytes, about))?;
        group.close()?;
    }
    Ok(())
}

fn encode(out: &mut ColumnWriter, values: &Values, rows: Range<usize>) -> Result<(), ParquetError> {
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
            let levels: Vec<ByteArray> = levels.iter().map(|level| level.as_str().into()).collect();
            put::<ByteArrayType>(
                out,
                codes[rows].iter().map(|&code| levels.get(code as usize).cloned()),
            )
        }
    }
}

fn put<T: DataType>(
    column: &mut ColumnWriter,
    mut cells: impl Iterator<Item = Option<T::T>>,
) -> Result<(), ParquetError> {
    let (mut present, mut values) = (Vec::new(), Vec::new());
    loop {
        present.clear();
        values.clear();
        for cell in cells.by_ref().take(1 << 13) {
            present.push(i16::from(cell.is_some()));
            values.extend(cell);
        }
        if present.is_empty() {
            return Ok(());
        }
        get_typed_column_writer_mut::<T>(column).write_batch(&values, Some(&present), None)?;
    }
}
