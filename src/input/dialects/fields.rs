//! A record from named values: the cells of a table's row, or the members of a JSON object.

use std::borrow::Cow;
use std::ops::Range;

use super::{epd, puzzle};
use crate::chess::CastlingMode;
use crate::input::draft::{Draft, MoveOpcode, Outcome};
use crate::notation::epd::{count_claim, depth_label};
use crate::notation::{Diagnostic, Word, number};

/// What a name says about its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    Fen,
    Id,
    Depth,
    Nodes,
    /// The claim, where `nodes` is what some run found.
    Expected,
    /// The count at a depth, such as `D3`. The depth may be beyond the limit.
    CountAt(String),
    MoveOpcode(MoveOpcode),
    Variation,
    Mate,
    /// The opponent's move and the solution of a Lichess puzzle.
    Solution,
    Themes,
    /// In JSON, counts by depth or a list of objects with a count in each.
    Results,
    /// A column with no name.
    Unnamed,
    Other,
}

impl Column {
    pub fn named(name: &str) -> Column {
        let name: String = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
        match name.as_str() {
            "fen" | "epd" | "positionfen" | "fenstring" | "fenposition" | "startfen" | "xfen" => Column::Fen,
            "id" | "name" | "puzzleid" | "positionname" | "positionid" => Column::Id,
            "depth" | "perftdepth" => Column::Depth,
            "nodes" | "nodecount" | "count" | "perft" | "leaves" | "leafnodes" | "totalnodes" => Column::Nodes,
            "expected" | "expectednodes" | "expectedcount" => Column::Expected,
            "bm" | "bestmove" | "bestmoves" => Column::MoveOpcode(MoveOpcode::Best),
            "am" | "avoidmove" | "avoidmoves" => Column::MoveOpcode(MoveOpcode::Avoid),
            "pv" => Column::Variation,
            "dm" | "mate" | "matein" => Column::Mate,
            "themes" => Column::Themes,
            "counts" | "perfts" | "results" => Column::Results,
            "" => Column::Unnamed,
            name => {
                let label = Word::whole(name.trim_start_matches("nodes").trim_end_matches("nodes"));
                let depth = depth_label(label).map_or(label, |(depth, _)| depth);
                if depth.is_digits() { Column::CountAt(depth.text.to_owned()) } else { Column::Other }
            }
        }
    }
}

/// A value, and where it stands in the text of its record.
#[derive(Clone, Debug)]
pub struct Value<'a> {
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
}

impl Value<'_> {
    /// Offsets in a value that had escapes are a little short, which only moves a caret.
    pub fn word(&self) -> Word<'_> {
        Word { text: &self.text, start: self.span.start }.trimmed()
    }
}

/// The values that are not empty.
pub struct Fields<'a>(Vec<(&'a Column, Word<'a>)>);

impl<'a> Fields<'a> {
    pub fn new(values: impl Iterator<Item = (&'a Column, &'a Value<'a>)>) -> Fields<'a> {
        Fields(values.map(|(column, value)| (column, value.word())).filter(|(_, word)| !word.is_empty()).collect())
    }

    pub fn get(&self, wanted: &Column) -> Option<Word<'a>> {
        self.0.iter().find(|(column, _)| *column == wanted).map(|&(_, word)| word)
    }

    pub fn read(&self, draft: &mut Draft, castling: CastlingMode) -> Outcome {
        if let Some(id) = self.get(&Column::Id) {
            draft.name(&id);
        }
        let fen = self.get(&Column::Fen).ok_or_else(|| Diagnostic::new("no-position", "the record has no FEN"))?;
        epd::read_alone(draft, fen, castling)?;
        if let Some(solution) = self.get(&Column::Solution) {
            puzzle::read(draft, solution, self.get(&Column::Themes).unwrap_or_default())?;
        }
        let Some(position) = draft.position else { return Ok(()) };
        for &(column, word) in &self.0 {
            match *column {
                Column::MoveOpcode(opcode) => draft.move_list(opcode, &position, word)?,
                Column::Variation => draft.variation(&position, word),
                Column::Mate => draft.mate(word)?,
                _ => {}
            }
        }
        self.read_counts(draft)
    }

    pub fn read_counts(&self, draft: &mut Draft) -> Outcome {
        let claimed = if self.get(&Column::Expected).is_some() { Column::Expected } else { Column::Nodes };
        let depth = self.get(&Column::Depth);
        if let Some(&(_, second)) = self.0.iter().filter(|(column, _)| **column == Column::Depth).nth(1) {
            return Err(second.fault("depth", "the record has two depths, so its counts cannot be matched to them"));
        }
        if let (Some(depth), None) = (depth, self.get(&claimed)) {
            return Err(depth.fault("count", format!("depth {depth} has no count")));
        }
        self.0.iter().try_for_each(|&(column, word)| {
            let labelled = count_claim(word).map(|(claim, _)| claim).filter(|claim| claim.nodes.starts_with_digit());
            match (column, labelled) {
                (Column::Id | Column::Fen | Column::MoveOpcode(_) | Column::Variation | Column::Solution, _) => Ok(()),
                // A label says more than the header does.
                (_, Some(_)) => epd::read_counts(draft, word),
                (Column::CountAt(depth), _) => {
                    draft.count(number::depth(Word { text: depth, start: word.start })?, word)
                }
                _ if *column == claimed => {
                    let depth = depth.ok_or_else(|| word.fault("count", format!("the count {word} has no depth")))?;
                    draft.count(number::depth(depth)?, word)
                }
                _ => Ok(()),
            }
        })
    }
}
