//! Asking a UCI engine for its FEN and its key.

use std::time::Duration;

use plyforge_core::backend::{Stop, Watch};

use super::client::{Client, MOST_LINES};
use super::dialect::Shows;
use super::probe::question;
use crate::diagnosis::{FaultKind, Generator, Question, Shown, Trouble, Wait};
use crate::engine::process::Deadline;
use crate::notation::{Word, fen, uci};

/// They differ in every field, and have the same pawns, so that a key of the pawns alone is not taken for the key.
const PROBES: [&str; 2] = ["r3k3/8/8/3pP3/8/8/8/4K2R w Kq d6 0 37", "r3k3/8/8/3pP3/8/8/8/3K3R b q - 23 41"];
const COMMANDS: [&str; 3] = ["d", "board", "print"];
const QUIET_MOVE: &str = "h1h2";
const ANSWER_TIME: Duration = Duration::from_secs(10);

impl Client {
    pub(super) fn learn_what_it_shows(&mut self, watch: &Watch) -> Result<(), Stop> {
        let can_be_asked = self.dialect.form.takes_uci_position() && self.engine.can_ping();
        for command in COMMANDS.into_iter().filter(|_| can_be_asked) {
            self.dialect.shows.command = command;
            self.dialect.shows = Trouble::sort(self.probe_command(watch))?.unwrap_or_default();
            if self.dialect.shows.fields[0] {
                break;
            }
        }
        Ok(())
    }

    fn probe_command(&mut self, watch: &Watch) -> Result<Shows, Trouble> {
        let [(first, nodes), (second, _)] = [question(PROBES[0], 2)?, question(PROBES[1], 1)?];
        let one = self.read_state(Some(&first), watch)?;
        if one.fields[0].is_none() {
            return Ok(Shows::default());
        }
        let other = self.read_state(Some(&second), watch)?;
        let moved = Question { moves: Vec::from_iter(uci::find(&first.start.position, QUIET_MOVE)), ..first.clone() };
        let moved = self.read_state(Some(&moved), watch)?;
        let echoes = |index: usize| {
            let is_echo = |(shown, text): (&Shown, &str)| shown.fields[index].as_deref() == text.split(' ').nth(index);
            [&one, &other].into_iter().zip(PROBES).all(is_echo)
        };
        // A field that never changes is a placeholder.
        let changes = |index: usize| [&other, &moved].iter().any(|shown| shown.fields[index] != one.fields[index]);
        // Many engines number their moves in a way of their own, which only `d`, as Stockfish has it, rules out.
        let numbers_moves = echoes(5) && (self.dialect.shows.command == "d" || moved.fields[5] == one.fields[5]);
        let fields = std::array::from_fn(|index| echoes(0) && if index == 5 { numbers_moves } else { changes(index) });
        self.ask(&first, nodes, Wait::Full, watch)?;
        let after_count = self.read_state(None, watch)?.fields[..2] == one.fields[..2];
        // With no FEN beside it, nothing shows which position a key is of.
        let key = fields[0] && one.key.is_some() && one.key != other.key;
        Ok(Shows { fields, key, after_count, ..self.dialect.shows })
    }

    pub(super) fn shown(&mut self, question: Option<&Question>, watch: &Watch) -> Result<Option<Shown>, Trouble> {
        let shows = self.dialect.shows;
        if !shows.fields[0] || question.is_none() && !shows.after_count {
            return Ok(None);
        }
        let Shown { mut fields, key } = self.read_state(question, watch)?;
        // A part that has gone missing must not pass for a right one.
        let kept = |text: Option<String>, is_shown: bool| is_shown.then(|| text.unwrap_or("?".to_owned()));
        let fields = std::array::from_fn(|index| kept(fields[index].take(), shows.fields[index]));
        Ok(Some(Shown { fields, key: kept(key, shows.key) }))
    }

    fn read_state(&mut self, question: Option<&Question>, watch: &Watch) -> Result<Shown, Trouble> {
        self.start(watch)?;
        if let Some(question) = question {
            self.set_variant(question)?;
            self.engine.send(&self.lines_for(question)[0])?;
        }
        self.engine.send(self.dialect.shows.command)?;
        self.engine.ping()?;
        let (deadline, mut shown) = (Deadline::after(ANSWER_TIME), Shown::default());
        for _ in 0..MOST_LINES {
            let line = self.engine.read_line(deadline, watch)?;
            if self.engine.is_pong(&line) {
                return Ok(shown);
            }
            read_line(&line, &mut shown);
        }
        Err(self.engine.fault(FaultKind::Flood, "flooded its output").into())
    }
}

/// The first FEN counts, and the first number that is labelled as a key. An echo of the command has neither.
fn read_line(line: &str, shown: &mut Shown) {
    let board =
        fen::find_board(Word::whole(line)).filter(|_| shown.fields[0].is_none() && !line.contains("position fen"));
    if let Some(board) = board {
        let mut words =
            line[board.start..].split_whitespace().map(|word| word.trim_matches(['"', '\'', ',']).to_owned());
        shown.fields = std::array::from_fn(|_| words.next());
    }
    let line = line.to_ascii_lowercase();
    let labelled = ["key", "hash", "zobrist"].iter().filter_map(|label| Some(line.split_once(label)?.1));
    let is_key =
        |word: &&str| word.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit()) && word.len() > 3;
    let key = labelled.flat_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric())).find(is_key);
    shown.key = shown.key.take().or(key.map(str::to_owned));
}
