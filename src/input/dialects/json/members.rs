//! The members of a JSON object, as the fields of a record.

use super::cursor::{self, is_container};
use crate::input::dialects::column::Column;
use crate::input::dialects::fields::{Field, Fields, Shape, Value};
use crate::input::options::ReadOptions;
use crate::notation::{Diagnostic, Word};

/// The most members of one record, and the most elements of one of its lists.
pub const MAX_MEMBERS: usize = 4096;

pub struct Member<'a> {
    pub name: String,
    pub column: Column,
    /// The value as it is written.
    pub raw: Word<'a>,
    value: Value<'a>,
}

impl<'a> Member<'a> {
    pub fn new(name: String, column: Column, raw: Word<'a>) -> Member<'a> {
        let is_flat_list = raw.starts_with('[') && !cursor::inside(raw).contains(['[', '{']);
        let column = match column {
            Column::Nodes | Column::Expected | Column::Depth if is_container(raw) => Column::Results,
            _ if column.is_count() || column == Column::Ignored || !is_container(raw) => column,
            _ if is_flat_list && (column.holds_moves() || column == Column::Themes) => column,
            _ => Column::Other,
        };
        // Numbers stay text, since counts pass what a float or a `u64` holds.
        let value = match cursor::string(raw) {
            Some(text) => Value { text: text.into(), span: cursor::inside(raw).span() },
            None if is_flat_list && column.holds_moves() => Value::of(cursor::inside(raw)),
            None if raw.text == "null" => Value::of(raw.cut(0).0),
            None => Value::of(raw),
        };
        Member { name, column, raw, value }
    }

    pub fn field(&self) -> Field<'_> {
        Field { name: &self.name, column: self.column, value: self.value.word() }
    }

    /// Whether the member is a claim, or was meant for one.
    pub fn is_claim(&self) -> bool {
        self.column != Column::Ignored && cursor::names_claim(&self.name) && !self.value.text.is_empty()
    }
}

/// The members in order, with any that repeat: a map would drop all but one of two counts.
/// Of an object beyond the limit, there is one more than [`MAX_MEMBERS`].
pub fn members<'a>(object: Word<'a>, options: &ReadOptions) -> Vec<Member<'a>> {
    let mut members = Vec::new();
    gather(object, "", options, &mut members);
    // `verify` writes `{"column": "captures", "expected": "34"}`.
    let named = members.iter().find(|member| member.name == "column").map(|member| Column::named(&member.raw));
    if let Some(stat @ Column::Stat(_)) = named {
        members.iter_mut().filter(|member| member.column == Column::Expected).for_each(|member| member.column = stat);
    }
    members
}

/// The members of an inner object join those of the outer one where `--columns` names one as `outer.inner`.
fn gather<'a>(object: Word<'a>, prefix: &str, options: &ReadOptions, members: &mut Vec<Member<'a>>) {
    for child in cursor::children(object) {
        if members.len() > MAX_MEMBERS {
            return;
        }
        let mut name = child.key.and_then(cursor::string).unwrap_or_default();
        name.insert_str(0, prefix);
        let is_inside = |path: &str| path.strip_prefix(&name).is_some_and(|rest| rest.starts_with('.'));
        if child.value.starts_with('{') && options.columns.iter().any(|rename| is_inside(&rename.name)) {
            gather(child.value, &format!("{name}."), options, members);
            continue;
        }
        let column = match Column::of(&name, options) {
            Column::Other if name == "position" && child.value.starts_with('"') && child.value.contains('/') => {
                Column::Fen
            }
            column => column,
        };
        members.push(Member::new(name, column, child.value));
    }
}

pub fn too_many(value: Word) -> Diagnostic {
    value.fault("limit", format!("a list or an object of a record has more than the limit of {MAX_MEMBERS} values"))
}

/// All members but those that hold counts or other records inside them.
pub fn fields<'a>(members: &'a [Member], shape: Shape) -> Fields<'a> {
    let is_nested =
        |member: &Member| is_container(member.raw) && (member.column.is_count() || cursor::holds_fen(member.raw));
    Fields::new(members.iter().filter(|member| !is_nested(member)).map(Member::field), shape)
}
