//! The values of one column of a row group, until they are encoded.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, Int32Type, Int64Type,
};
use parquet::errors::Result;
use parquet::file::writer::SerializedColumnWriter;
use parquet::schema::types::Type;

use crate::input::{COUNT_DIGITS, Cell, ColumnType, Scalar};
use crate::report::output::columns::Value;

/// The levels of definition in a column of lists. In any other, a value has level 1.
const EMPTY_LIST: i16 = 1;
const NULL_ITEM: i16 = 2;
const ITEM: i16 = 3;
/// Values are handed to the library in batches of about this many, which stay in the cache.
const BATCH: usize = 1024;

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub kind: ColumnType,
    /// The format's levels of definition, and for lists of repetition.
    depths: Vec<i16>,
    repeats: Vec<i16>,
    /// Each value as 64 bits or, for text and counts, where it ends in `bytes`.
    words: Vec<u64>,
    bytes: Vec<u8>,
}

impl Column {
    pub fn new(name: String, kind: ColumnType) -> Column {
        Column { name, kind, depths: Vec::new(), repeats: Vec::new(), words: Vec::new(), bytes: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.words) + size_of_val(&*self.depths)
    }

    pub fn field(&self) -> Result<Type> {
        let (physical, logical) = match self.kind.scalar {
            Scalar::Flag => (Physical::BOOLEAN, None),
            Scalar::Integer => (Physical::INT64, None),
            Scalar::Count => (Physical::FIXED_LEN_BYTE_ARRAY, Some(LogicalType::decimal(0, COUNT_DIGITS as i32))),
            Scalar::Float => (Physical::DOUBLE, None),
            Scalar::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
            Scalar::Date => (Physical::INT32, Some(LogicalType::Date)),
            Scalar::Time => (Physical::INT64, Some(LogicalType::time(false, TimeUnit::MICROS))),
            Scalar::Timestamp { is_utc } => (Physical::INT64, Some(LogicalType::timestamp(is_utc, TimeUnit::MICROS))),
        };
        let name = if self.kind.is_list { "element" } else { &self.name };
        let mut scalar = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        if self.kind.scalar == Scalar::Count {
            scalar = scalar.with_length(size_of::<i128>() as i32).with_precision(COUNT_DIGITS as i32).with_scale(0);
        }
        let scalar = scalar.with_repetition(Repetition::OPTIONAL).build()?;
        if !self.kind.is_list {
            return Ok(scalar);
        }
        let group = |name, inner| Type::group_type_builder(name).with_fields(vec![Arc::new(inner)]);
        let items = group("list", scalar).with_repetition(Repetition::REPEATED).build()?;
        group(&self.name, items)
            .with_repetition(Repetition::OPTIONAL)
            .with_logical_type(Some(LogicalType::List))
            .build()
    }

    #[inline(always)]
    pub fn push(&mut self, value: Value) -> io::Result<()> {
        if self.kind.is_list {
            let depth = match value {
                Value::Null => 0,
                Value::Text("") => EMPTY_LIST,
                _ => return self.push_list(value),
            };
            self.repeats.push(0);
            self.depths.push(depth);
            return Ok(());
        }
        let is_there = self.push_scalar(value)?;
        self.depths.push(is_there.into());
        Ok(())
    }

    fn push_list(&mut self, value: Value) -> io::Result<()> {
        let start = self.depths.len();
        let mut push_item = |item| {
            let depth = if self.push_scalar(item)? { ITEM } else { NULL_ITEM };
            self.repeats.push((self.depths.len() > start).into());
            self.depths.push(depth);
            io::Result::Ok(())
        };
        let depth = match value {
            Value::Text(words) => {
                words.split_ascii_whitespace().map(Value::Text).try_for_each(push_item).map(|()| EMPTY_LIST)
            }
            Value::Kept(Cell::List(items)) => {
                items.iter().map(Value::Kept).try_for_each(&mut push_item).map(|()| EMPTY_LIST)
            }
            _ => Ok(0),
        }?;
        if self.depths.len() == start {
            self.repeats.push(0);
            self.depths.push(depth);
        }
        Ok(())
    }

    /// False for a null, which takes no room.
    #[inline(always)]
    fn push_scalar(&mut self, value: Value) -> io::Result<bool> {
        let word = match (value, self.kind.scalar) {
            (Value::Null | Value::Text("") | Value::Kept(Cell::Null), _) => return Ok(false),
            (Value::Flag(flag) | Value::Kept(&Cell::Flag(flag)), Scalar::Flag) => flag.into(),
            (Value::Integer(number) | Value::Kept(&Cell::Integer(number)), Scalar::Integer) => number as u64,
            (Value::Float(number) | Value::Kept(&Cell::Float(number)), Scalar::Float) => number.to_bits(),
            (Value::Text(text), Scalar::Text) => self.append(text.as_bytes()),
            (Value::Kept(Cell::Text(text)), Scalar::Text) => self.append(text.as_bytes()),
            _ => self.rare_word(value)?,
        };
        self.words.push(word);
        Ok(true)
    }

    #[inline(never)]
    fn rare_word(&mut self, value: Value) -> io::Result<u64> {
        let is_decimal = |count: &i128| count.unsigned_abs() < 10u128.pow(COUNT_DIGITS);
        let word = match (value, self.kind.scalar) {
            (Value::Text(text), Scalar::Flag) => text.parse::<bool>().ok().map(u64::from),
            (Value::Text(text), Scalar::Integer) => text.parse::<i64>().ok().map(|number| number as u64),
            (Value::Text(text), Scalar::Float) => text.parse().ok().map(f64::to_bits),
            (Value::Text(text), Scalar::Count) => {
                text.parse().ok().filter(is_decimal).map(|it| self.append(&it.to_be_bytes()))
            }
            (Value::Kept(Cell::Count(count)), Scalar::Count) => Some(self.append(&count.to_be_bytes())),
            (Value::Kept(&Cell::Date(days)), Scalar::Date) => Some(days as u64),
            (
                Value::Kept(&(Cell::Time(micros) | Cell::Timestamp { micros, .. })),
                Scalar::Time | Scalar::Timestamp { .. },
            ) => Some(micros as u64),
            (Value::Kept(cell), Scalar::Text) => Some(self.append(cell.to_string().as_bytes())),
            _ => None,
        };
        word.ok_or_else(|| io::Error::other(format!("{value:?} does not fit the Parquet column '{}'", self.name)))
    }

    #[inline]
    fn append(&mut self, bytes: &[u8]) -> u64 {
        self.bytes.extend_from_slice(bytes);
        self.bytes.len() as u64
    }

    pub fn drain_into(&mut self, writer: &mut SerializedColumnWriter) -> Result<()> {
        let full = if self.kind.is_list { ITEM } else { 1 };
        let (mut level, mut value) = (0, 0);
        while level < self.depths.len() {
            // A batch holds whole rows.
            let mut end = self.depths.len().min(level + BATCH);
            end += self.repeats.get(end..).unwrap_or_default().iter().take_while(|&&repeat| repeat > 0).count();
            let count = self.depths[level..end].iter().filter(|&&depth| depth == full).count();
            let batch = Batch { column: self, levels: level..end, values: value..value + count };
            batch.write(writer)?;
            (level, value) = (end, value + count);
        }
        self.depths.clear();
        self.repeats.clear();
        self.words.clear();
        self.bytes.clear();
        Ok(())
    }
}

struct Batch<'a> {
    column: &'a Column,
    levels: std::ops::Range<usize>,
    values: std::ops::Range<usize>,
}

impl Batch<'_> {
    fn write(&self, writer: &mut SerializedColumnWriter) -> Result<()> {
        let words = self.column.words[self.values.clone()].iter().copied();
        match self.column.kind.scalar {
            Scalar::Flag => self.write_as::<BoolType>(words.map(|word| word != 0), writer),
            Scalar::Date => self.write_as::<Int32Type>(words.map(|word| word as i32), writer),
            Scalar::Float => self.write_as::<DoubleType>(words.map(f64::from_bits), writer),
            Scalar::Text => self.write_as::<ByteArrayType>(self.byte_arrays(), writer),
            Scalar::Count => self.write_as::<FixedLenByteArrayType>(self.byte_arrays().map(Into::into), writer),
            Scalar::Integer | Scalar::Time | Scalar::Timestamp { .. } => {
                self.write_as::<Int64Type>(words.map(|word| word as i64), writer)
            }
        }
    }

    fn byte_arrays(&self) -> impl Iterator<Item = ByteArray> {
        let Column { words: ends, bytes, .. } = self.column;
        let end_before = |value: usize| value.checked_sub(1).map_or(0, |last| ends[last] as usize);
        let mut start = end_before(self.values.start);
        let mut rest = Bytes::copy_from_slice(&bytes[start..end_before(self.values.end)]);
        ends[self.values.clone()]
            .iter()
            .map(move |&end| rest.split_to(end as usize - std::mem::replace(&mut start, end as usize)).into())
    }

    fn write_as<T: DataType>(
        &self,
        values: impl Iterator<Item = T::T>,
        writer: &mut SerializedColumnWriter,
    ) -> Result<()> {
        let Column { depths, repeats, .. } = self.column;
        let (depths, repeats) = (&depths[self.levels.clone()], repeats.get(self.levels.clone()));
        writer.typed::<T>().write_batch(&Vec::from_iter(values), Some(depths), repeats).map(drop)
    }
}
