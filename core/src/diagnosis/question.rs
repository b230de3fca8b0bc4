//! What an engine is asked.

use crate::chess::{CastlingMode, Move, Position, Role, Setup, Square};
use crate::notation::fen;

/// A position as an engine is told it. [`Position`] forgets an en passant square where no capture
/// is legal, and that is just where engines go wrong, so it is kept here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatedPosition {
    pub position: Position,
    /// The square that a pawn has just passed.
    pub passed: Option<Square>,
}

impl From<Position> for StatedPosition {
    fn from(position: Position) -> StatedPosition {
        StatedPosition { position, passed: position.en_passant() }
    }
}

impl StatedPosition {
    /// With the en passant square that a FEN stated, if a pawn can have passed it.
    pub fn stated(position: Position, en_passant: Option<Square>) -> StatedPosition {
        let is_sound = |&square: &Square| {
            let oddities = |en_passant| {
                Setup { en_passant, ..Setup::from(&position) }.validate(CastlingMode::Chess960).map(|(_, odd)| odd)
            };
            oddities(Some(square)) == oddities(None)
        };
        StatedPosition { position, passed: position.en_passant().or_else(|| en_passant.filter(is_sound)) }
    }

    pub fn after(&self, played: Move) -> StatedPosition {
        let (from, to) = (played.from, played.to);
        let is_double_push = played.role == Role::Pawn && from.rank().abs_diff(to.rank()) == 2;
        let passed = is_double_push.then(|| Square::at(from.file(), from.rank().midpoint(to.rank())));
        StatedPosition { position: self.position.after(played), passed }
    }

    pub fn after_all(&self, moves: &[Move]) -> StatedPosition {
        moves.iter().fold(*self, |stated, &played| stated.after(played))
    }

    pub fn fen(&self) -> String {
        let text = fen::write(&self.position);
        let Some(passed) = self.passed.map(|square| square.to_string()) else { return text };
        let fields = text.split(' ').enumerate().map(|(index, field)| if index == 3 { &passed } else { field });
        fields.collect::<Vec<_>>().join(" ")
    }
}

/// A count from the position that `moves` reach from `start`. It holds no text, so nothing that a
/// file says can reach the engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    pub start: StatedPosition,
    pub moves: Vec<Move>,
    pub depth: u8,
}

impl Question {
    pub fn of(start: StatedPosition, depth: u8) -> Question {
        Question { start, moves: Vec::new(), depth }
    }

    /// The position that is counted from. The moves must be legal.
    pub fn end(&self) -> StatedPosition {
        self.start.after_all(&self.moves)
    }

    pub fn at_depth(&self, depth: u8) -> Question {
        Question { depth, ..self.clone() }
    }

    /// With only the first `moves` of its game.
    pub fn first(&self, moves: usize) -> Question {
        Question { moves: self.moves[..moves].to_vec(), ..*self }
    }

    /// The same count, from a FEN with only the last `moves` to play.
    pub fn last(&self, moves: usize) -> Question {
        let (earlier, later) = self.moves.split_at(self.moves.len() - moves);
        Question { start: self.start.after_all(earlier), moves: later.to_vec(), depth: self.depth }
    }

    /// The question that `played` leads to, at `depth`.
    pub fn then(&self, played: Move, depth: u8) -> Question {
        Question { start: self.start, moves: [&self.moves[..], &[played]].concat(), depth }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::uci;

    #[test]
    fn an_en_passant_square_is_kept_where_the_capture_is_illegal() {
        let before = StatedPosition::from(fen::position("8/3p4/8/K3P2r/8/8/8/7k b - - 0 1"));
        let after = before.after(uci::find(&before.position, "d7d5").unwrap());
        assert_eq!(after.position.en_passant(), None);
        assert_eq!(after.fen(), "8/8/8/K2pP2r/8/8/8/7k w - d6 0 2");
        assert_eq!(StatedPosition::stated(after.position, Square::from_name("d6")), after);
        assert_eq!(StatedPosition::stated(after.position, Square::from_name("f6")).passed, None);
    }
}
