//! One column of a Parquet file, as cells. A member of a struct is a column of its own, and nested lists are flat.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::guard::Pages;
use crate::input::bytes::MAX_LINE;
use crate::input::cell::{Cell, ColumnType, Scalar};

/// `Themes` for `Themes.list.element`.
pub fn name(column: &ColumnDescriptor) -> String {
    let is_wrapper = |part: &str| column.max_rep_level() > 0 && matches!(part, "list" | "element" | "item" | "array");
    let parts = column.path().parts().iter().enumerate().filter(|(place, part)| *place == 0 || !is_wrapper(part));
    Vec::from_iter(parts.map(|(_, part)| part.as_str())).join(".")
}

pub fn column_type(column: &ColumnDescriptor) -> ColumnType {
    ColumnType { scalar: Meaning::of(column).scalar, is_list: column.max_rep_level() > 0 }
}

/// What the stored values of a column stand for.
#[derive(Clone, Copy)]
struct Meaning {
    scalar: Scalar,
    is_unsigned: bool,
    /// The stored number times ten to this is the value, or its microseconds.
    exponent: i32,
    is_decimal: bool,
}

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Meaning {
        use ConvertedType as Old;
        let exponent = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 3,
            TimeUnit::MICROS => 0,
            TimeUnit::NANOS => -3,
        };
        let old = column.converted_type();
        let (scalar, exponent) = match (column.logical_type_ref(), old, column.physical_type()) {
            (Some(LogicalType::Time(time)), ..) => (Scalar::Time, exponent(&time.unit)),
            (Some(LogicalType::Timestamp(time)), ..) => {
                (Scalar::Timestamp { is_utc: time.is_adjusted_to_u_t_c }, exponent(&time.unit))
            }
            (_, Old::TIME_MILLIS, _) => (Scalar::Time, 3),
            (_, Old::TIME_MICROS, _) => (Scalar::Time, 0),
            (_, Old::TIMESTAMP_MILLIS, _) => (Scalar::Timestamp { is_utc: true }, 3),
            (_, Old::TIMESTAMP_MICROS, _) => (Scalar::Timestamp { is_utc: true }, 0),
            (_, _, Type::INT96) => (Scalar::Timestamp { is_utc: false }, 0),
            (_, Old::DATE, _) => (Scalar::Date, 0),
            (_, Old::DECIMAL, _) if column.type_scale() != 0 => (Scalar::Float, -column.type_scale()),
            (_, Old::DECIMAL | Old::UINT_64, _) => (Scalar::Count, 0),
            (_, _, Type::BOOLEAN) => (Scalar::Flag, 0),
            (_, _, Type::INT32 | Type::INT64) => (Scalar::Integer, 0),
            (_, _, Type::FLOAT | Type::DOUBLE) => (Scalar::Float, 0),
            (_, _, Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => (Scalar::Text, 0),
        };
        Meaning {
            scalar,
            exponent,
            is_unsigned: matches!(old, Old::UINT_32 | Old::UINT_64),
            is_decimal: old == Old::DECIMAL,
        }
    }

    fn number(self, stored: i128) -> Cell {
        let micros = || (stored.saturating_mul(10i128.pow((self.exponent + 3) as u32)) / 1000) as i64;
        match self.scalar {
            Scalar::Count => Cell::Count(stored),
            Scalar::Float => Cell::Float(stored as f64 / 10f64.powi(-self.exponent)),
            Scalar::Date => Cell::Date(stored as i32),
            Scalar::Time => Cell::Time(micros()),
            Scalar::Timestamp { is_utc } => Cell::Timestamp { micros: micros(), is_utc },
            Scalar::Flag | Scalar::Integer | Scalar::Text => Cell::Integer(stored as i64),
        }
    }

    /// None if there are too many. Bytes that are no text are given in hexadecimal.
    fn bytes(self, bytes: &[u8]) -> Option<Cell> {
        if self.is_decimal && bytes.len() <= 16 {
            let sign = -i128::from(bytes.first().is_some_and(|&first| first >= 0x80));
            return Some(self.number(bytes.iter().fold(sign, |number, &byte| number << 8 | i128::from(byte))));
        }
        let hexadecimal = |_| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        (bytes.len() <= MAX_LINE).then(|| Cell::Text(str::from_utf8(bytes).map_or_else(hexadecimal, str::to_owned)))
    }
}

trait Values: Send {
    /// Replaces the values with those of the next `rows`, and gives how many rows there were.
    fn decode(&mut self, rows: usize, depths: &mut Vec<i16>, repeats: &mut Vec<i16>) -> Result<usize>;

    fn cell(&self, index: usize, meaning: Meaning) -> Option<Cell>;
}

struct Typed<T: DataType> {
    reader: ColumnReaderImpl<T>,
    values: Vec<T::T>,
    convert: fn(&T::T, Meaning) -> Option<Cell>,
}

impl<T: DataType> Values for Typed<T> {
    fn decode(&mut self, rows: usize, depths: &mut Vec<i16>, repeats: &mut Vec<i16>) -> Result<usize> {
        self.values.clear();
        Ok(self.reader.read_records(rows, Some(depths), Some(repeats), &mut self.values)?.0)
    }

    fn cell(&self, index: usize, meaning: Meaning) -> Option<Cell> {
        self.values.get(index).map_or(Some(Cell::Null), |value| (self.convert)(value, meaning))
    }
}

fn typed<T: DataType>(reader: ColumnReaderImpl<T>, convert: fn(&T::T, Meaning) -> Option<Cell>) -> Box<dyn Values> {
    Box::new(Typed { reader, values: Vec::new(), convert })
}

pub struct Leaf {
    column: ColumnDescPtr,
    meaning: Meaning,
    values: Box<dyn Values>,
    items: Option<Arc<AtomicU64>>,
    /// The format's levels of definition and of repetition, for each item of the batch.
    depths: Vec<i16>,
    repeats: Vec<i16>,
    next_level: usize,
    next_value: usize,
}

impl Leaf {
    pub fn new(column: ColumnDescPtr, pages: Pages) -> Leaf {
        let (meaning, items) = (Meaning::of(&column), pages.items.clone());
        let values = match get_column_reader(column.clone(), Box::new(pages)) {
            ColumnReader::BoolColumnReader(it) => typed(it, |&flag, _| Some(Cell::Flag(flag))),
            ColumnReader::Int32ColumnReader(it) => typed(it, |&stored, meaning| {
                Some(meaning.number(if meaning.is_unsigned { (stored as u32).into() } else { stored.into() }))
            }),
            ColumnReader::Int64ColumnReader(it) => typed(it, |&stored, meaning| {
                Some(meaning.number(if meaning.is_unsigned { (stored as u64).into() } else { stored.into() }))
            }),
            ColumnReader::Int96ColumnReader(it) => {
                typed(it, |time, meaning| Some(meaning.number(time.to_micros().into())))
            }
            ColumnReader::FloatColumnReader(it) => typed(it, |&number, _| Some(Cell::Float(number.into()))),
            ColumnReader::DoubleColumnReader(it) => typed(it, |&number, _| Some(Cell::Float(number))),
            ColumnReader::ByteArrayColumnReader(it) => typed(it, |bytes, meaning| meaning.bytes(bytes.data())),
            ColumnReader::FixedLenByteArrayColumnReader(it) => typed(it, |bytes, meaning| meaning.bytes(bytes.data())),
        };
        Leaf { column, meaning, values, items, depths: Vec::new(), repeats: Vec::new(), next_level: 0, next_value: 0 }
    }

    pub fn decode(&mut self, rows: usize) -> Result<()> {
        (self.next_level, self.next_value) = (0, 0);
        self.depths.clear();
        self.repeats.clear();
        if let Some(items) = &self.items {
            items.store(0, Ordering::Relaxed);
        }
        if self.values.decode(rows, &mut self.depths, &mut self.repeats)? < rows {
            return Err(ParquetError::General(format!("the column {} lacks rows", self.column.path())));
        }
        Ok(())
    }

    /// That of the next row; none if it is too large.
    pub fn next_cell(&mut self) -> Option<Cell> {
        if self.column.max_rep_level() == 0 {
            return self.next_item(true);
        }
        let (first, item_depth) = (self.depth(), self.column.repeated_ancestor_def_level());
        let (mut items, mut bytes) = (Vec::new(), 0);
        loop {
            let is_item = self.depth() >= item_depth;
            match self.next_item(bytes <= MAX_LINE) {
                Some(item) if is_item => {
                    bytes += 1 + item.bytes();
                    items.push(item);
                }
                Some(_) => {}
                None => bytes = MAX_LINE + 1,
            }
            if self.repeats.get(self.next_level).is_none_or(|&repeat| repeat == 0) {
                let is_null = items.is_empty() && first + 1 < item_depth;
                return (bytes <= MAX_LINE).then_some(if is_null { Cell::Null } else { Cell::List(items) });
            }
        }
    }

    fn depth(&self) -> i16 {
        self.depths.get(self.next_level).copied().unwrap_or(0)
    }

    fn next_item(&mut self, is_wanted: bool) -> Option<Cell> {
        let has_value = self.depth() == self.column.max_def_level();
        self.next_level += 1;
        self.next_value += usize::from(has_value);
        is_wanted
            .then(|| if has_value { self.values.cell(self.next_value - 1, self.meaning) } else { Some(Cell::Null) })?
    }
}
