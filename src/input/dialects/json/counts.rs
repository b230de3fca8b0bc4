//! The counts of a JSON record, in maps and lists at any nesting.

use super::cursor::{self, MAX_NESTING, is_container};
use super::members::{self, MAX_MEMBERS, Member, fields, members};
use crate::chess::MAX_DEPTH;
use crate::input::ClaimKind;
use crate::input::dialects::column::{self, Column};
use crate::input::dialects::fields::Shape;
use crate::input::dialects::{epd, layout};
use crate::input::draft::{Draft, Outcome};
use crate::input::options::ReadOptions;
use crate::notation::epd::count_claim;
use crate::notation::{Diagnostic, Word, number};

/// Where in a record a value stands.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    options: &'a ReadOptions,
    /// What an object further out has said.
    depth: Option<u8>,
    nesting: usize,
}

impl<'a> Place<'a> {
    pub fn outermost(options: &ReadOptions) -> Place<'_> {
        Place { options, depth: None, nesting: 0 }
    }

    fn enter(self, container: Word, depth: Option<u8>) -> Result<Place<'a>, Diagnostic> {
        if self.nesting == MAX_NESTING {
            return Err(cursor::too_deep(container));
        }
        Ok(Place { depth, nesting: self.nesting + 1, ..self })
    }
}

/// Reads the counts among `members`, and those inside them.
pub fn read(draft: &mut Draft, members: &[Member], place: Place) -> Outcome {
    if let Some(last) = members.get(MAX_MEMBERS) {
        return Err(members::too_many(last.raw));
    }
    let own = fields(members, Shape::default());
    let depth = own.depth(place.depth)?;
    let nested = || members.iter().filter(|member| is_container(member.raw) && !cursor::holds_fen(member.raw));
    let lists = || nested().filter(|member| member.column == Column::Results && member.raw.starts_with('['));
    let is_depths = |member: &&Member| column::plain(&member.name).contains("depth");
    let depths = lists().find(is_depths).filter(|_| lists().any(|list| !is_depths(&list)));
    for member in nested().filter(|member| member.column.is_count()) {
        let depth = match member.column {
            Column::CountAt(depth) | Column::Numbered(depth) => {
                Some(number::depth(Word { text: &depth.to_string(), start: member.raw.start })?)
            }
            _ => depth,
        };
        match depths {
            Some(depths) if depths.raw == member.raw => Ok(()),
            Some(depths) if member.raw.starts_with('[') => parallel_lists(draft, depths.raw, member.raw),
            _ => declared(draft, member.raw, place.enter(member.raw, depth)?),
        }
        .map_err(|error| member.field().name_in(error))?;
    }
    own.read_counts(draft, place.depth)?;
    let is_one_count = place.nesting > 0 && members.iter().any(|member| member.column == Column::Nodes);
    for member in nested().filter(|member| matches!(member.column, Column::Other | Column::Unnamed)) {
        if matches!(column::plain(&member.name).as_str(), "stats" | "statistics") && member.raw.starts_with('{') {
            read(draft, &self::members(member.raw, place.options), place.enter(member.raw, depth)?)?;
        } else if !is_one_count && undeclared(draft, member.raw, &member.name, place)? {
            draft.warn(
                member.field().unchecked(ClaimKind::Unknown, "it looks like a claim, in a form that is not known"),
            );
        }
    }
    Ok(())
}

/// A list or an object whose name says that it holds counts, so that it is an error if it has none.
fn declared(draft: &mut Draft, value: Word, place: Place) -> Outcome {
    if value.starts_with('{') {
        let members = members(value, place.options);
        if !members.iter().any(|member| member.column.is_count() || is_container(member.raw)) {
            return Err(value.fault("count", format!("expected an object with a depth and its nodes, found {value}")));
        }
        return read(draft, &members, place);
    }
    let elements = elements(value)?;
    if !elements.iter().any(|&element| is_container(element) || is_labelled(element)) {
        return count_per_depth(draft, &elements);
    }
    elements.into_iter().try_for_each(|element| match element.as_bytes()[0] {
        b'{' => declared(draft, element, place.enter(element, place.depth)?),
        b'[' => match self::elements(element)?[..] {
            [depth, nodes] => draft.count(number::depth(depth.unquoted())?, nodes.unquoted()),
            _ => Err(element.fault("count", format!("expected a depth and its count, found {element}"))),
        },
        _ => epd::read_counts(draft, element.unquoted()),
    })
}

/// `[20, 400]`, or `[1, 20, 400]` from depth 0. A `null` is a gap.
fn count_per_depth(draft: &mut Draft, counts: &[Word]) -> Outcome {
    let nth = |index: u32| counts.get(index as usize).map(|count| count.unquoted());
    let first = draft.position.and_then(|position| layout::depth_of_first(&position, nth)).unwrap_or(1);
    if let Some(beyond) = counts.get(usize::from(MAX_DEPTH + 1 - first)) {
        return Err(beyond.fault("depth", format!("these counts go beyond the limit of depth {MAX_DEPTH}")));
    }
    let mut given = (first..).zip(counts).filter(|(_, count)| count.text != "null");
    given.try_for_each(|(depth, count)| draft.count(depth, count.unquoted()))
}

/// `"depths": [1, 3], "nodes": [20, 8902]`.
fn parallel_lists(draft: &mut Draft, depths: Word, list: Word) -> Outcome {
    let (depths, counts) = (elements(depths)?, elements(list)?);
    if depths.len() != counts.len() {
        return Err(list.fault("count", format!("there are {} counts for {} depths", counts.len(), depths.len())));
    }
    let mut pairs = depths.into_iter().zip(counts);
    pairs.try_for_each(|(depth, nodes)| draft.count(number::depth(depth.unquoted())?, nodes.unquoted()))
}

/// Reads the counts that speak for themselves, under a name that says nothing. Tells whether there is
/// something else that looks like a claim.
fn undeclared(draft: &mut Draft, value: Word, name: &str, place: Place) -> Result<bool, Diagnostic> {
    let place = place.enter(value, None)?;
    let mut is_suspect = column::plain(name) == "divide";
    let mut is_search = column::is_of_search(name);
    if value.starts_with('[') {
        let mut numbers = 0;
        for element in cursor::children(value).map(|child| child.value) {
            if is_container(element) {
                is_suspect |= undeclared(draft, element, name, place)?;
            } else if is_labelled(element) {
                epd::read_counts(draft, element.unquoted())?;
            }
            numbers += usize::from(element.unquoted().is_digits());
        }
        return Ok(is_suspect || numbers >= 2 && !is_search && draft.claims.counts.is_empty());
    }
    let members = members(value, place.options);
    is_search |= members.iter().any(|member| column::is_of_search(&member.name));
    let has = |wanted: fn(Column) -> bool| members.iter().any(|member| wanted(member.column));
    let has_pair =
        has(|column| column == Column::Depth) && has(|column| column.is_count() || matches!(column, Column::Stat(_)));
    if !is_search && (has_pair || has(|column| matches!(column, Column::CountAt(_) | Column::Results))) {
        return read(draft, &members, place).map(|()| is_suspect);
    }
    for member in &members {
        is_suspect |= member.is_claim() && (!is_search || member.column == Column::Mate);
        if is_container(member.raw) {
            is_suspect |= undeclared(draft, member.raw, if is_search { "search" } else { &member.name }, place)?;
        }
    }
    Ok(is_suspect)
}

fn is_labelled(element: Word) -> bool {
    element.starts_with('"')
        && count_claim(element.unquoted()).is_some_and(|(claim, _)| claim.nodes.starts_with_digit())
}

fn elements(list: Word) -> Result<Vec<Word>, Diagnostic> {
    let elements: Vec<Word> = cursor::children(list).map(|child| child.value).take(MAX_MEMBERS + 1).collect();
    if elements.len() > MAX_MEMBERS { Err(members::too_many(list)) } else { Ok(elements) }
}
