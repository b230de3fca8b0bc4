//! What the name of a column, or of a JSON member, says about its value.

use plyforge_core::backend::{Identity, Statistic};

use crate::input::draft::MoveOpcode;
use crate::input::record::Quantity;
use crate::notation::Word;
use crate::notation::epd::depth_label;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Fen,
    Id,
    Depth,
    /// A depth in a table that has no count for it.
    SearchDepth,
    Nodes,
    /// The claim, where `nodes` is what some run found.
    Expected,
    /// The count at a depth, such as `D3`. The depth may be beyond the limit.
    CountAt(u32),
    /// The same under a bare number, which may be an index from 0 instead.
    Numbered(u32),
    /// Counts by depth, or a list of objects with a count in each.
    Results,
    Stat(Quantity),
    MoveList(MoveOpcode),
    Variation,
    Mate,
    /// A game: from the FEN if there is one, or else from the start.
    Moves,
    Solution,
    /// The opponent's move, and then the solution.
    LichessMoves,
    Rating,
    Themes,
    /// A column with no name.
    Unnamed,
    Other,
}

/// `name` in lower case, with nothing but its letters and digits.
pub fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// The column that has the plain `name`: our own, or another that tables use.
fn quantity(name: &str) -> Option<Quantity> {
    let is_spelled = |statistic: &Statistic| statistic.name().bytes().filter(|&byte| byte != b'_').eq(name.bytes());
    Some(Quantity::Moves(match name {
        "unique" | "distinctpositions" => return Some(Quantity::Distinct(Identity::Positions)),
        "diagrams" => return Some(Quantity::Distinct(Identity::Diagrams)),
        "ep" | "enpassants" => Statistic::EnPassant,
        "castlings" => Statistic::Castles,
        "discoverychecks" => Statistic::DiscoveredChecks,
        "mates" | "totalmates" => Statistic::Checkmates,
        "totalchecks" => Statistic::TotalChecks,
        _ => Statistic::WRITTEN.into_iter().find(is_spelled)?,
    }))
}

impl Column {
    pub fn named(name: &str) -> Column {
        match plain(name).as_str() {
            "fen" | "epd" | "positionfen" | "fenstring" | "fenposition" | "startfen" | "xfen" => Column::Fen,
            "id" | "name" | "puzzleid" | "problemid" | "positionname" | "positionid" => Column::Id,
            "depth" | "perftdepth" => Column::Depth,
            "nodes" | "nodecount" | "count" | "perft" | "leaves" | "leafnodes" | "totalnodes" => Column::Nodes,
            "expected" | "expectednodes" | "expectedcount" => Column::Expected,
            "counts" | "perfts" | "results" | "depths" | "nodecounts" | "perftresults" | "perftcounts" => {
                Column::Results
            }
            name if let Some(quantity) = quantity(name) => Column::Stat(quantity),
            "bm" | "bestmove" | "bestmoves" => Column::MoveList(MoveOpcode::Best),
            "am" | "avoidmove" | "avoidmoves" => Column::MoveList(MoveOpcode::Avoid),
            "pv" => Column::Variation,
            "dm" | "mate" | "matein" | "movestomate" | "matedepth" | "stipulation" => Column::Mate,
            "moves" | "pgn" | "movetext" | "movelist" | "ucimoves" | "sanmoves" => Column::Moves,
            "solution" => Column::Solution,
            "rating" => Column::Rating,
            "themes" => Column::Themes,
            "" => Column::Unnamed,
            name => {
                let label = Word::whole(name.trim_start_matches("nodes").trim_end_matches("nodes"));
                let digits = depth_label(label).map_or(label, |(depth, _)| depth);
                match digits.parse().unwrap_or(u32::MAX) {
                    _ if !digits.is_digits() => Column::Other,
                    index if digits.len() == name.len() => Column::Numbered(index),
                    depth => Column::CountAt(depth),
                }
            }
        }
    }

    /// Settles the columns whose meaning depends on the others, once it is known which is the FEN.
    pub fn settle_moves(names: &[String], columns: &mut [Column]) {
        let place = |wanted: &str| names.iter().position(|name| plain(name) == wanted);
        let is_lichess = place("puzzleid").or(place("themes")).or(place("rating")).is_some();
        match (columns.iter().position(|column| *column == Column::Moves), columns.contains(&Column::Fen)) {
            (None, false) => place("san").or(place("uci")).into_iter().for_each(|moves| columns[moves] = Column::Moves),
            // That is how `analyze` lists the legal moves.
            (Some(moves), true) if place("legalmoves").is_some() => columns[moves] = Column::Other,
            (Some(moves), true) if place("moves") == Some(moves) && is_lichess => columns[moves] = Column::LichessMoves,
            _ => {}
        }
    }

    pub fn is_count(self) -> bool {
        matches!(self, Column::Nodes | Column::Expected | Column::CountAt(_) | Column::Numbered(_) | Column::Results)
    }

    pub fn holds_moves(self) -> bool {
        use Column::{LichessMoves, MoveList, Moves, Solution, Variation};
        matches!(self, MoveList(_) | Variation | Moves | Solution | LichessMoves)
    }

    /// Whether the value says something that a command could check.
    pub fn is_claim(self) -> bool {
        self.is_count() || self.holds_moves() || matches!(self, Column::Stat(_) | Column::Mate)
    }
}

/// Whether `name` is one that goes with the result of a search, whose depth and nodes are no perft.
pub fn is_of_search(name: &str) -> bool {
    let name = plain(name);
    matches!(name.as_str(), "cp" | "ce" | "pv" | "pvs" | "bestmove" | "info" | "seldepth")
        || ["score", "eval", "search", "analysis", "engine"].iter().any(|word| name.contains(word))
}
