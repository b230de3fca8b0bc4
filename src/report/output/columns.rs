//! The types of the columns of results. A name has one type in every command, so that their tables can be joined.

use plyforge_core::backend::Statistic;

use crate::input::{Cell, ColumnType, Scalar};

/// One cell of a row. Text is parsed for a column of another type, and split at spaces for one of lists.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Null,
    Flag(bool),
    Integer(i64),
    Float(f64),
    Text(&'a str),
    Kept(&'a Cell),
}

impl Value<'_> {
    pub fn integer(number: Option<impl Into<i64>>) -> Value<'static> {
        number.map_or(Value::Null, |number| Value::Integer(number.into()))
    }

    pub fn text(text: Option<&str>) -> Value<'_> {
        text.map_or(Value::Null, Value::Text)
    }
}

#[rustfmt::skip]
pub fn type_of(column: &str) -> ColumnType {
    match column {
        "nodes" | "expected" | "unique" | "diagrams" | "paths" | "solution_nodes" | "seed" => Scalar::Count.single(),
        _ if Statistic::WRITTEN.iter().any(|statistic| statistic.name() == column) => Scalar::Count.single(),

        "line" | "depth" | "ply" | "legal_moves" | "material_white" | "material_black" | "balance"
        | "occurrences" | "cp" | "mate" | "played_cp" | "played_mate" | "multipv" | "claimed" | "at_most"
        | "none_within" | "proven" | "points" | "max_points" | "baseline_points" | "records" | "solved"
        | "gained" | "lost" | "samples" | "positions" | "units" | "unit" | "bytes" | "index" | "vendor_id"
        | "device_id" | "memory" | "duals" => {
            Scalar::Integer.single()
        }

        "clock" | "estimate" | "standard_error" | "nodes_per_second" | "device_busy" | "over_baseline" | "seconds"
        | "p_value" | "points_p_value" => Scalar::Float.single(),
        _ if column.ends_with("_seconds") => Scalar::Float.single(),
        "solved_interval" | "points_interval" => Scalar::Float.list(),

        "double_check" | "cannot_force_mate" | "threefold_repetition" | "conflict" | "software" | "merged" => {
            Scalar::Flag.single()
        }

        "checkers" | "pinned_white" | "pinned_black" | "passed_pawns_white" | "passed_pawns_black" | "open_files"
        | "moves" | "pv" | "keys" | "second_solutions" | "path" | "missing" | "extra" | "duplicated" => {
            Scalar::Text.list()
        }
        _ => Scalar::Text.single(),
    }
}
