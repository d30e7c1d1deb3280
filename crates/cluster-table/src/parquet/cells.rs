//! From Parquet's physical values to cells.

use std::sync::Arc;

use chrono::NaiveTime;
use parquet::{
    basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical},
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    errors::Result,
    file::reader::RowGroupReader,
    record::{
        Field as Value,
        reader::{ReaderIter, TreeBuilder},
    },
    schema::types::{ColumnDescriptor, SchemaDescriptor, Type},
};

use super::{
    Field,
    checked::{afford, fault},
};
use crate::{
    builder::{Builder, Kind},
    column::Declared,
    values::Datum,
};

/// What a column's values stand for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Plain(Kind),
    Unsigned,
    /// With this many digits after the point.
    Decimal(i32),
    /// In units of so many nanoseconds.
    Time(i64),
    Timestamp {
        nanos: i64,
        utc: bool,
    },
    Half,
    Uuid,
    Nested,
}

impl Meaning {
    pub(super) fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Older;
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        // The older annotation is filled in from the newer one wherever it can say as much.
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(of)), _) => {
                Self::Timestamp { nanos: nanos(&of.unit), utc: of.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Time(of)), _) => Self::Time(nanos(&of.unit)),
            (Some(LogicalType::Float16), _) => Self::Half,
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (_, Older::TIMESTAMP_MILLIS) => Self::Timestamp { nanos: 1_000_000, utc: true },
            (_, Older::TIMESTAMP_MICROS) => Self::Timestamp { nanos: 1000, utc: true },
            (_, Older::TIME_MILLIS) => Self::Time(1_000_000),
            (_, Older::TIME_MICROS) => Self::Time(1000),
            (_, Older::DECIMAL) => Self::Decimal(column.type_scale()),
            (_, Older::DATE) => Self::Plain(Kind::Date),
            (_, Older::UINT_32 | Older::UINT_64) => Self::Unsigned,
            _ => Self::Plain(match column.physical_type() {
                Physical::BOOLEAN => Kind::Boolean,
                Physical::INT32 | Physical::INT64 => Kind::Integer,
                Physical::INT96 => Kind::Timestamp { utc: false },
                Physical::FLOAT => Kind::Single,
                Physical::DOUBLE => Kind::Number,
                Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY => Kind::Text,
            }),
        }
    }

    pub(super) fn kind(self) -> Option<Kind> {
        match self {
            Self::Plain(kind) => Some(kind),
            Self::Timestamp { utc, .. } => Some(Kind::Timestamp { utc }),
            _ => None,
        }
    }

    /// `unsigned` is the same bits as `n`, read the other way.
    fn push_integer(self, n: i64, unsigned: u64, builder: &mut Builder) {
        match self {
            Self::Plain(Kind::Date) => builder.push(Datum::Date(n as i32)),
            Self::Unsigned => builder.push_number(itoa::Buffer::new().format(unsigned)),
            Self::Decimal(scale) => push_decimal(n.into(), scale, builder),
            Self::Timestamp { nanos, utc } => {
                let micros =
                    if nanos == 1 { n.div_euclid(1000) } else { n.saturating_mul(nanos / 1000) };
                builder.push(Datum::Timestamp { micros, utc });
            }
            Self::Time(nanos) => {
                let time = NaiveTime::MIN + chrono::TimeDelta::nanoseconds(n.saturating_mul(nanos));
                builder.push(Datum::Text(&time.to_string()));
            }
            _ => builder.push(Datum::Integer(n)),
        }
    }

    fn push_bytes(self, bytes: &[u8], builder: &mut Builder, declared: &mut Declared) {
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        match (self, str::from_utf8(bytes)) {
            (Self::Decimal(scale), _) => {
                // Big-endian two's complement, of any length.
                let sign = -i128::from(bytes.first().is_some_and(|first| first & 0x80 != 0));
                let shift_in = |n: i128, &byte: &u8| n.checked_mul(256)?.checked_add(byte.into());
                match bytes.iter().try_fold(sign, shift_in) {
                    Some(unscaled) => push_decimal(unscaled, scale, builder),
                    None => {
                        let near =
                            bytes.iter().fold(sign as f64, |x, &byte| x * 256.0 + f64::from(byte));
                        builder.push(Datum::Number(near / 10f64.powi(scale)));
                    }
                }
            }
            (Self::Uuid, _) if bytes.len() == 16 => {
                let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group]));
                builder.push(Datum::Text(&groups.join("-")));
            }
            (_, Ok(text)) => builder.push(Datum::Text(text)),
            (_, Err(_)) => {
                *declared = Declared::Unfit("binary data");
                builder.push(Datum::Text(&hex(bytes)));
            }
        }
    }
}

/// Goes by way of text, so that it rounds as the same number in a CSV file does.
fn push_decimal(unscaled: i128, scale: i32, builder: &mut Builder) {
    builder.push_number(&if scale == 0 {
        unscaled.to_string()
    } else {
        format!("{unscaled}e-{scale}")
    });
}

/// A place in one column of one row group.
pub(super) enum Cursor {
    Flat {
        reader: Box<ColumnReader>,
        optional: bool,
    },
    /// Slower, for what the library has to put together.
    Records(Box<ReaderIter>),
}

impl Cursor {
    pub(super) fn open(group: &dyn RowGroupReader, field: &Field) -> Result<Self> {
        if !matches!(field.meaning, Meaning::Nested | Meaning::Half) {
            let reader = Box::new(group.get_column_reader(field.leaf)?);
            return Ok(Self::Flat { reader, optional: field.schema.is_optional() });
        }
        let only =
            Type::group_type_builder("row").with_fields(vec![field.schema.clone()]).build()?;
        let schema = Arc::new(SchemaDescriptor::new(Arc::new(only)));
        Ok(Self::Records(Box::new(TreeBuilder::new().as_iter(schema, group)?)))
    }

    pub(super) fn read(
        &mut self,
        rows: usize,
        meaning: Meaning,
        builder: &mut Builder,
        declared: &mut Declared,
        budget: u64,
    ) -> Result<()> {
        use ColumnReader::*;
        let (reader, optional) = match self {
            Self::Flat { reader, optional } => (reader, *optional),
            Self::Records(records) => {
                return (0..rows).try_for_each(|_| {
                    let record = records.next().unwrap_or_else(|| fault(TOO_FEW))?;
                    match record.get_column_iter().next().map(|(_, value)| value) {
                        None | Some(Value::Null) => builder.push(Datum::Missing),
                        Some(Value::Float16(x)) => builder.push(Datum::Single(x.to_f32())),
                        Some(nested) => builder.push(Datum::Text(&nested.to_string())),
                    }
                    afford(builder.text_bytes as u64, budget)
                });
            }
        };
        let mut run = Run { rows, optional, builder, budget };
        match reader.as_mut() {
            BoolColumnReader(r) => run.read(r, |&truth, b| b.push(Datum::Boolean(truth))),
            Int32ColumnReader(r) => {
                run.read(r, |&n, b| meaning.push_integer(n.into(), n.cast_unsigned().into(), b))
            }
            Int64ColumnReader(r) => {
                run.read(r, |&n, b| meaning.push_integer(n, n.cast_unsigned(), b))
            }
            Int96ColumnReader(r) => run.read(r, |time, b| {
                b.push(Datum::Timestamp { micros: time.to_micros(), utc: false })
            }),
            FloatColumnReader(r) => run.read(r, |&x, b| b.push(Datum::Single(x))),
            DoubleColumnReader(r) => match run.fetch(r)? {
                (_, values) if values.len() == rows => {
                    run.builder.extend(&values);
                    Ok(())
                }
                fetched => run.spread(fetched, |&x, b| b.push(Datum::Number(x))),
            },
            ByteArrayColumnReader(r) if matches!(meaning, Meaning::Plain(Kind::Text)) => {
                // Values from a dictionary share its bytes, so most are known by where those are.
                let mut seen = [None; 256];
                run.read(r, |x, b| {
                    let place = (x.data().as_ptr().addr(), x.len());
                    match &mut seen[place.0 / 4 % 256] {
                        Some((known, row)) if *known == place => b.repeat_text(*row, x.len()),
                        slot => {
                            *slot = Some((place, b.len()));
                            meaning.push_bytes(x.data(), b, declared);
                        }
                    }
                })
            }
            ByteArrayColumnReader(r) => {
                run.read(r, |x, b| meaning.push_bytes(x.data(), b, declared))
            }
            FixedLenByteArrayColumnReader(r) => {
                run.read(r, |x, b| meaning.push_bytes(x.data(), b, declared))
            }
        }
    }
}

const TOO_FEW: &str = "a column has fewer rows than the file states";

/// Some rows of a flat column, on their way to a builder.
struct Run<'a> {
    rows: usize,
    optional: bool,
    builder: &'a mut Builder,
    budget: u64,
}

impl Run<'_> {
    fn read<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        push: impl FnMut(&T::T, &mut Builder),
    ) -> Result<()> {
        let fetched = self.fetch(reader)?;
        self.spread(fetched, push)
    }

    /// Whether each row has a value, if the column is optional, and the values that there are.
    fn fetch<T: DataType>(
        &self,
        reader: &mut ColumnReaderImpl<T>,
    ) -> Result<(Vec<i16>, Vec<T::T>)> {
        let (mut present, mut values) = (Vec::new(), Vec::with_capacity(self.rows));
        if reader
            .read_records(self.rows, self.optional.then_some(&mut present), None, &mut values)?
            .0
            < self.rows
        {
            return fault(TOO_FEW);
        }
        Ok((present, values))
    }

    fn spread<X>(
        &mut self,
        (present, values): (Vec<i16>, Vec<X>),
        mut push: impl FnMut(&X, &mut Builder),
    ) -> Result<()> {
        let mut values = values.iter();
        for row in 0..self.rows {
            match present.get(row) {
                Some(0) => self.builder.push(Datum::Missing),
                _ => push(values.next().map_or_else(|| fault(TOO_FEW), Ok)?, self.builder),
            }
            afford(self.builder.text_bytes as u64, self.budget)?;
        }
        Ok(())
    }
}
