//! What the name of a column, or of a JSON member, says about its value.

use plyforge_core::backend::{Identity, Statistic};

use crate::input::draft::MoveOpcode;
use crate::input::options::{ReadOptions, Rename};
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
    /// The moves of a puzzle, which may start with the opponent's.
    PuzzleMoves,
    Rating,
    Themes,
    Variant,
    /// The user has said that it claims nothing, or it is a result in our own output.
    Ignored,
    /// A column with no name.
    Unnamed,
    Other,
}

const ROLES: &str = "fen, id, depth, nodes, D1, D2, bm, am, pv, mate, moves, solution, rating, themes";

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
            "bm" | "best" | "bestmove" | "bestmoves" | "bestmoveuci" | "bestmovesan" => {
                Column::MoveList(MoveOpcode::Best)
            }
            "am" | "avoidmove" | "avoidmoves" => Column::MoveList(MoveOpcode::Avoid),
            "pv" => Column::Variation,
            "dm" | "mate" | "matein" | "movestomate" | "matedepth" | "stipulation" => Column::Mate,
            "moves" | "pgn" | "movetext" | "movelist" | "ucimoves" | "sanmoves" => Column::Moves,
            "solution" => Column::Solution,
            "rating" => Column::Rating,
            "themes" => Column::Themes,
            "variant" | "rules" => Column::Variant,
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

    /// The same under `--columns`, whose names take the place of the usual ones.
    pub fn of(name: &str, options: &ReadOptions) -> Column {
        let of_role = |role: &str| if plain(role) == "ignore" { Column::Ignored } else { Column::named(role) };
        let is_taken = |&column: &Column| options.columns.iter().any(|rename| of_role(&rename.role) == column);
        let usual = || Some(Column::named(name)).filter(|column| !is_taken(column)).unwrap_or(Column::Other);
        options.role_of(name).map_or_else(usual, of_role)
    }

    pub fn is_count(self) -> bool {
        matches!(self, Column::Nodes | Column::Expected | Column::CountAt(_) | Column::Numbered(_) | Column::Results)
    }

    pub fn holds_moves(self) -> bool {
        use Column::{MoveList, Moves, PuzzleMoves, Solution, Variation};
        matches!(self, MoveList(_) | Variation | Moves | Solution | PuzzleMoves)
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

/// One `ROLE=NAME` of `--columns`.
pub fn parse_rename(text: &str) -> Result<Rename, String> {
    let (role, name) = text.split_once('=').ok_or("expected ROLE=NAME, such as 'fen=pos'")?;
    if matches!(Column::named(role), Column::Other | Column::Unnamed) && plain(role) != "ignore" {
        return Err(format!("'{role}' is no role; the main ones are {ROLES}, and ignore"));
    }
    Ok(Rename { role: role.trim().to_owned(), name: name.trim().to_owned() })
}

/// The advice to give `name` a role.
pub fn flag(role: &str, name: &str) -> String {
    format!("--columns {}", shell_words::quote(&format!("{role}={}", &name[..name.floor_char_boundary(80)])))
}
