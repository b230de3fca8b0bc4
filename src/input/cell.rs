//! The values of fields that are kept, and the types of their columns.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::Value;

const MICROS_IN_SECOND: i64 = 1_000_000;
const MICROS_IN_DAY: i64 = 86_400 * MICROS_IN_SECOND;
/// The most digits of a decimal that data frames read.
pub const COUNT_DIGITS: u32 = 38;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Flag,
    Integer,
    /// A whole number that may pass 64 bits.
    Count,
    Float,
    Text,
    Date,
    Time,
    Timestamp {
        is_utc: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnType {
    pub scalar: Scalar,
    pub is_list: bool,
}

impl Scalar {
    pub const fn single(self) -> ColumnType {
        ColumnType { scalar: self, is_list: false }
    }

    pub const fn list(self) -> ColumnType {
        ColumnType { scalar: self, is_list: true }
    }
}

impl ColumnType {
    /// The narrowest type that holds the values of both.
    pub fn widened(self, other: ColumnType) -> ColumnType {
        use Scalar::{Count, Float, Integer, Text};
        let scalar = match (self.scalar, other.scalar) {
            _ if self.is_list != other.is_list => return Text.single(),
            (one, other) if one == other => one,
            (Integer, wider @ (Count | Float)) | (wider @ (Count | Float), Integer) => wider,
            _ => Text,
        };
        ColumnType { scalar, ..self }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    #[default]
    Null,
    Flag(bool),
    Integer(i64),
    Count(i128),
    Float(f64),
    Text(String),
    /// Text from a form that has no types, so that it may be a number.
    Untyped(String),
    /// In days since 1970.
    Date(i32),
    /// In microseconds.
    Time(i64),
    Timestamp {
        micros: i64,
        is_utc: bool,
    },
    List(Vec<Cell>),
    /// An object, or a list that nests.
    Json(Box<Value>),
}

impl Cell {
    pub fn untyped(text: &str) -> Cell {
        if text.is_empty() { Cell::Null } else { Cell::Untyped(text.to_owned()) }
    }

    /// `text` must be one JSON value.
    pub fn of_json(text: &str) -> Cell {
        fn convert(value: Value) -> Cell {
            match value {
                Value::Null => Cell::Null,
                Value::Bool(flag) => Cell::Flag(flag),
                Value::Number(number) => Cell::spelt(&number.to_string()).unwrap_or_default(),
                Value::String(text) => Cell::Text(text),
                Value::Array(items) if !items.iter().any(|item| item.is_array() || item.is_object()) => {
                    Cell::List(items.into_iter().map(convert).collect())
                }
                nested => Cell::Json(Box::new(nested)),
            }
        }
        // The library would round a large count.
        let parse = || serde_json::from_str(text).map_or_else(|_| Cell::Text(text.to_owned()), convert);
        Cell::spelt(text).unwrap_or_else(parse)
    }

    /// The number or flag that `text` spells. Leading zeros mark a name, such as the puzzle `00008`.
    fn spelt(text: &str) -> Option<Cell> {
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text).as_bytes();
        match digits {
            _ if text.eq_ignore_ascii_case("true") => Some(Cell::Flag(true)),
            _ if text.eq_ignore_ascii_case("false") => Some(Cell::Flag(false)),
            [b'0', b'0'..=b'9', ..] | [] => None,
            _ if digits.iter().all(u8::is_ascii_digit) => {
                let count = || text.parse().ok().filter(|_| digits.len() <= COUNT_DIGITS as usize).map(Cell::Count);
                text.parse().ok().map(Cell::Integer).or_else(count)
            }
            [b'0'..=b'9', ..] => text.parse().ok().filter(|number: &f64| number.is_finite()).map(Cell::Float),
            _ => None,
        }
    }

    /// About how much memory it holds besides itself.
    pub fn bytes(&self) -> usize {
        match self {
            Cell::Text(text) | Cell::Untyped(text) => text.len(),
            Cell::List(items) => items.iter().map(|item| size_of::<Cell>() + item.bytes()).sum(),
            Cell::Json(value) => 8 * value.to_string().len(),
            _ => 0,
        }
    }

    /// None for what fits any column.
    pub fn column_type(&self) -> Option<ColumnType> {
        let scalar = match self {
            Cell::Null => return None,
            Cell::Flag(_) => Scalar::Flag,
            Cell::Integer(_) => Scalar::Integer,
            Cell::Count(_) => Scalar::Count,
            Cell::Float(_) => Scalar::Float,
            Cell::Text(_) | Cell::Json(_) => Scalar::Text,
            Cell::Untyped(text) if is_missing(text) => return None,
            Cell::Untyped(text) => return Cell::spelt(text).map_or(Some(Scalar::Text.single()), |it| it.column_type()),
            Cell::Date(_) => Scalar::Date,
            Cell::Time(_) => Scalar::Time,
            &Cell::Timestamp { is_utc, .. } => Scalar::Timestamp { is_utc },
            Cell::List(items) => {
                return items
                    .iter()
                    .filter_map(Cell::column_type)
                    .reduce(ColumnType::widened)
                    .map(|it| it.scalar.list());
            }
        };
        Some(scalar.single())
    }

    /// The same value as a column of type `wanted` holds it, if it can.
    pub fn converted(&self, wanted: ColumnType) -> Option<Cell> {
        Some(match (self, wanted.scalar) {
            (Cell::Null, _) => Cell::Null,
            (Cell::List(items), scalar) if wanted.is_list => {
                Cell::List(items.iter().map(|item| item.converted(scalar.single())).collect::<Option<_>>()?)
            }
            _ if wanted.is_list => return None,
            (Cell::Json(_), Scalar::Text) => self.clone(),
            (_, Scalar::Text) => Cell::Text(self.to_string()),
            (Cell::Untyped(text), _) if is_missing(text) => Cell::Null,
            (Cell::Untyped(text), _) => Cell::spelt(text)?.converted(wanted)?,
            (&Cell::Integer(number), Scalar::Count) => Cell::Count(number.into()),
            (&Cell::Integer(number), Scalar::Float) => Cell::Float(number as f64),
            (&Cell::Float(number), Scalar::Integer) if number as i32 as f64 == number => Cell::Integer(number as i64),
            _ if self.column_type() == Some(wanted) => self.clone(),
            _ => return None,
        })
    }
}

/// What stands for "unknown" among numbers.
fn is_missing(text: &str) -> bool {
    matches!(text, "?" | "-" | "NA" | "N/A" | "NaN" | "nan" | "null" | "None" | "\\N")
}

/// Dates and times are in the forms of ISO 8601, and the items of a list have spaces between them.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Null => Ok(()),
            Cell::Flag(flag) => flag.fmt(f),
            Cell::Integer(number) => number.fmt(f),
            Cell::Count(number) => number.fmt(f),
            Cell::Float(number) => write!(f, "{number:?}"),
            Cell::Text(text) | Cell::Untyped(text) => f.write_str(text),
            &Cell::Date(days) => write_date(days.into(), f),
            &Cell::Time(micros) => {
                let (seconds, fraction) = (micros / MICROS_IN_SECOND, micros % MICROS_IN_SECOND);
                write!(f, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
                if fraction == 0 { Ok(()) } else { write!(f, ".{fraction:06}") }
            }
            &Cell::Timestamp { micros, is_utc } => {
                write_date(micros.div_euclid(MICROS_IN_DAY), f)?;
                write!(f, "T{}{}", Cell::Time(micros.rem_euclid(MICROS_IN_DAY)), if is_utc { "Z" } else { "" })
            }
            Cell::List(items) => {
                items.iter().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", &" "[..index.min(1)]))
            }
            Cell::Json(value) => value.fmt(f),
        }
    }
}

/// Counts in cycles of 400 years that start on 1 March, so that a leap day ends its year.
fn write_date(days_since_1970: i64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    const CYCLE: i64 = 146_097;
    let days = days_since_1970 + 719_468;
    let (cycle, day) = (days.div_euclid(CYCLE), days.rem_euclid(CYCLE));
    let year = (day - day / 1460 + day / 36_524 - day / (CYCLE - 1)) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let year = cycle * 400 + year + i64::from(month >= 10);
    write!(f, "{year:04}-{:02}-{:02}", (month + 2) % 12 + 1, day - (153 * month + 2) / 5 + 1)
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Cell::Null => serializer.serialize_none(),
            Cell::Flag(flag) => flag.serialize(serializer),
            Cell::Integer(number) => number.serialize(serializer),
            Cell::Float(number) => number.serialize(serializer),
            Cell::List(items) => items.serialize(serializer),
            Cell::Json(value) => value.serialize(serializer),
            text => serializer.collect_str(text),
        }
    }
}
