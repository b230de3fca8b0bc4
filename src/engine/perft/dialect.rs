//! How one engine is asked, and how it answers.

use super::form::{Form, InputLine, Protocol, Values};
use super::reading::{Reading, Total};
use crate::chess::{Move, MoveKind};
use crate::diagnosis::Question;
use crate::notation::uci::{self, CastlingStyle};

/// What an engine shows truly enough to be held to it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shows {
    pub command: &'static str,
    /// The fields of a FEN.
    pub fields: [bool; 6],
    pub key: bool,
    /// Whether a count leaves its position standing.
    pub(super) after_count: bool,
}

/// What [`super::detect`] has learned about an engine.
#[derive(Clone, Debug)]
pub struct Dialect {
    pub name: String,
    pub protocol: Protocol,
    /// The lines of `--ask`.
    pub ask: Vec<InputLine>,
    pub(super) form: Form,
    pub(super) reading: Reading,
    /// Whether it gives the count below each move, in a way that we can read.
    pub(super) divides: bool,
    /// Whether it can be given moves to play after the FEN.
    pub plays_moves: bool,
    pub shows: Shows,
    /// Whether it lists `UCI_Chess960`, or the user vouches for it.
    pub knows_chess960: bool,
    /// Whether it is a command that has counted a Chess960 position right.
    pub(super) has_shown_chess960: bool,
    /// Whether standard positions too are given to it as Chess960.
    pub always_chess960: bool,
    /// A question that it gets right, and its count. Where there is no ping, that marks the end of the banner.
    pub(super) first_question: Option<(Question, u128)>,
    /// Whether it takes a ping that follows a question for something else.
    pub(super) drops_pings: bool,
    /// The first words of the lines that mean nothing to us, yet come with sound answers.
    pub(super) usual_chatter: Vec<String>,
    /// Whether it writes `e1h1` even in standard chess. Moves are sent as it writes them.
    pub(super) king_takes_rook: bool,
    pub(super) capital_promotions: bool,
}

impl Dialect {
    /// One that nothing has been learned about yet.
    pub(super) fn untried(protocol: Protocol, form: Form) -> Dialect {
        Dialect {
            name: String::new(),
            protocol,
            ask: Vec::new(),
            form,
            reading: Reading::whole(Total::Labelled),
            divides: false,
            plays_moves: false,
            shows: Shows::default(),
            knows_chess960: false,
            has_shown_chess960: false,
            always_chess960: false,
            first_question: None,
            drops_pings: false,
            usual_chatter: Vec::new(),
            king_takes_rook: false,
            capital_promotions: false,
        }
    }

    pub fn can_be_given_chess960(&self) -> bool {
        self.knows_chess960 || self.has_shown_chess960
    }

    /// Why it is given no Chess960 position.
    pub fn lack_of_chess960(&self) -> &'static str {
        match self.form {
            Form::Lines { .. } => "the engine has no option UCI_Chess960",
            Form::Command(_) => "the program does not castle as in Chess960",
        }
    }

    pub fn is_chess960(&self, question: &Question) -> bool {
        self.always_chess960 || question.start.position.is_chess960()
    }

    /// How reports write the moves of `question`.
    pub fn style(&self, question: &Question) -> CastlingStyle {
        if self.is_chess960(question) { CastlingStyle::KingTakesRook } else { CastlingStyle::Standard }
    }

    pub(super) fn values(&self, question: &Question) -> Values {
        let style = if self.king_takes_rook { CastlingStyle::KingTakesRook } else { self.style(question) };
        let spell = |&played: &Move| {
            let mut text = uci::write(played, style);
            if self.capital_promotions && matches!(played.kind, MoveKind::Promotion(_)) {
                text[4..].make_ascii_uppercase();
            }
            text
        };
        Values { fen: question.start.fen(), moves: question.moves.iter().map(spell).collect(), depth: question.depth }
    }
}
