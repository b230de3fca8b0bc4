//! Putting a record's questions to a player.

use std::ops::ControlFlow;

use plyforge_core::backend::Watch;

use super::Scored;
use super::judge::Question;
use super::players::Player;
use super::results::{Effort, PuzzleFindings, Terms, written};
use super::task::Task;
use crate::diagnosis::Trouble;
use crate::jobs::Count;
use crate::jobs::pipeline::{Done, Halt};
use crate::jobs::verify::CheckedCount;
use crate::notation::uci::{self, CastlingStyle};
use crate::search::play::Thought;

pub fn play_batch(player: &mut dyn Player, tasks: Vec<Task>, watch: &Watch, done: Done<Task>) -> Result<(), Halt> {
    let open = tasks.iter().filter(|task| !task.scored.resumed);
    let questions = open.flat_map(|task| Question::all(&task.position, &task.claims));
    player.prepare(&questions.map(|question| question.position).collect::<Vec<_>>(), watch)?;
    for mut task in tasks {
        if !task.scored.resumed
            && let Err(fault) = Trouble::sort(task.play(player, watch))?
        {
            let max_points = Question::all(&task.position, &task.claims).first().map_or(1, Question::max_points);
            task.scored.grade(false, 0, max_points);
            task.scored.fault = Some(fault);
        }
        done(Ok(task))?;
    }
    Ok(())
}

impl Task {
    fn play(&mut self, player: &mut dyn Player, watch: &Watch) -> Result<(), Trouble> {
        let questions = Question::all(&self.position, &self.claims);
        if questions.is_empty() && self.claims.counts.is_empty() {
            if !self.position.has_legal_move() {
                self.scored.reason = Some("the game is over".to_owned());
            }
            return Ok(());
        }
        if self.position.is_chess960() && !player.plays_chess960() {
            self.scored.reason = Some("the engine does not play Chess960".to_owned());
            return Ok(());
        }
        if !questions.is_empty() {
            player.new_game(self.style, watch)?;
            let attempts = attempt_until_wrong(player, &questions, &self.scored.terms, watch)?;
            record_moves(&mut self.scored, &attempts, self.style);
            self.scored.puzzle = self.claims.is_puzzle.then(|| puzzle_findings(&attempts, questions.len(), self.style));
            let nodes: Option<u128> = attempts.iter().map(|attempt| attempt.answer.nodes.map(u128::from)).sum();
            self.scored.puzzle_nodes = nodes.filter(|_| self.claims.is_puzzle).map(Count);
        }
        if !self.claims.counts.is_empty()
            && let Some(nodes) = player.count(&self.position, &self.claims, watch)?
        {
            self.record_counts(nodes);
        }
        Ok(())
    }

    /// `nodes` follows the order of the claimed counts.
    pub(super) fn record_counts(&mut self, nodes: Vec<u128>) {
        self.scored.counts =
            self.claims.counts.iter().zip(nodes).map(|(count, nodes)| CheckedCount::new(count, nodes)).collect();
        let holds = self.scored.counts.iter().all(CheckedCount::holds);
        self.scored.grade(holds, holds.into(), 1);
    }
}

struct Attempt<'a> {
    question: Question<'a>,
    answer: Thought,
    /// None if the answer is wrong.
    solved_at: Option<Effort>,
}

fn attempt_until_wrong<'a>(
    player: &mut dyn Player,
    questions: &[Question<'a>],
    terms: &Terms,
    watch: &Watch,
) -> Result<Vec<Attempt<'a>>, Trouble> {
    let mut attempts = Vec::new();
    for mut question in questions.iter().copied() {
        // The iterations that a right move has stood for, and the depth of the last.
        let (mut since, mut iterations, mut depth) = (None, 0, None);
        let mut follow = |thought: &Thought| {
            since = question.is_solved_by(thought).then(|| since.unwrap_or(effort_of(thought)));
            iterations =
                if since.is_none() { 0 } else { iterations + u32::from(iterations == 0 || thought.depth > depth) };
            depth = thought.depth;
            if terms.early_stop.is_some_and(|enough| iterations >= enough) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let mate_in = question.mate.filter(|_| terms.go_mate).and_then(|moves| u32::try_from(moves).ok());
        let Some(answer) = player.ask(&question.position, mate_in, watch, &mut follow)? else { break };
        question.test_announcement(&answer, player, watch)?;
        watch.check()?;
        let solved_at = question.is_solved_by(&answer).then(|| since.unwrap_or(effort_of(&answer)));
        let played = answer.favourite;
        attempts.push(Attempt { question, answer, solved_at });
        // Off the puzzle's line there is nothing more to ask.
        if solved_at.is_none() || question.equal_mate.is_some() || question.position.after(played).is_checkmate() {
            break;
        }
    }
    Ok(attempts)
}

fn effort_of(thought: &Thought) -> Effort {
    Effort { seconds: thought.seconds, depth: thought.depth, nodes: thought.nodes.map(|nodes| Count(nodes.into())) }
}

/// The first answer is the one shown. A puzzle is solved when its hardest move is.
fn record_moves(scored: &mut Scored, attempts: &[Attempt], style: CastlingStyle) {
    let Some(Attempt { question, answer, solved_at }) = attempts.first() else { return };
    scored.played = Some(uci::write(answer.favourite, style));
    scored.evaluation = answer.evaluation;
    scored.pv = written(&answer.line, style);
    scored.searched = Some(effort_of(answer));
    scored.mate = question.mate_findings(answer);
    scored.grade(solved_at.is_some(), question.points_for(answer), question.max_points());
    let efforts = attempts.iter().filter_map(|attempt| attempt.solved_at);
    scored.solved_at = efforts.max_by(|one, other| one.seconds.total_cmp(&other.seconds));
    attempts[1..].iter().for_each(|later| scored.grade(later.solved_at.is_some(), 0, 0));
}

fn puzzle_findings(attempts: &[Attempt], moves: usize, style: CastlingStyle) -> PuzzleFindings {
    let wrong = attempts.last().filter(|attempt| attempt.solved_at.is_none());
    PuzzleFindings {
        moves,
        found: if wrong.is_some() { attempts.len() - 1 } else { moves },
        wrong_move: wrong.map(|attempt| uci::write(attempt.answer.favourite, style)),
    }
}
