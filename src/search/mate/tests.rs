use plyforge_core::backend::{Stop, Watch};

use super::cpu::{Allowance, Scout, Search, Table};
use super::walk::Walk;
use super::*;
use crate::backend::{BackendChoice, Config, CrossCheck};
use crate::chess::{CastlingMode, Color, Move, Position, random};
use crate::notation::fen;
use crate::notation::uci::{self, CastlingStyle};
use crate::reference::Mailbox;

/// Mates in one that the pruning could miss, with all their keys.
const RARE_MATES: [(&str, &str); 7] = [
    ("4rkr1/4p1p1/8/8/8/8/8/4K2R w K - 0 1", "e1h1 h1f1"),
    ("8/8/8/8/8/8/1R6/R3K2k w Q - 0 1", "e1a1"),
    ("8/8/8/8/8/8/7R/k3K2R w K - 0 1", "e1h1"),
    ("8/4P3/3pkp2/3ppp2/8/8/8/K7 w - - 0 1", "e7e8q"),
    ("6R1/8/8/R1pP3k/7p/8/8/K1B5 w - c6 0 1", "d5c6"),
    ("6nb/5Ppk/6pp/8/8/8/8/K7 w - - 0 1", "f7f8n"),
    ("3rkr2/3p1p2/8/8/4N3/8/8/K3R3 w - - 0 1", "e4c3 e4c5 e4d2 e4d6 e4f2 e4f6 e4g3 e4g5"),
];

fn read(text: &str) -> Position {
    fen::parse(text, CastlingMode::Auto).unwrap().0
}

fn name(played: Move) -> String {
    uci::write(played, CastlingStyle::KingTakesRook)
}

/// Plies to mate with best play, if at most `limit`: plain minimax, which prunes nothing at all.
fn distance(board: &Mailbox, limit: u8) -> Option<u8> {
    if limit == 0 && board.checkers().is_empty() {
        return None;
    }
    let successors = board.successors();
    if successors.is_empty() || limit == 0 {
        return (successors.is_empty() && !board.checkers().is_empty()).then_some(0);
    }
    let distances: Vec<Option<u8>> = successors.iter().map(|(_, child)| distance(child, limit - 1)).collect();
    let fastest_win = distances.iter().flatten().filter(|&plies| plies % 2 == 0).min().copied();
    let slowest_loss = || distances.iter().try_fold(0, |longest, &plies| Some(plies?.max(longest)));
    fastest_win.or_else(slowest_loss).map(|plies| plies + 1)
}

fn by_minimax(position: &Position, max_moves: u8) -> Finding {
    let mut board = Mailbox::from(position);
    let Some(plies) = distance(&board, 2 * max_moves) else { return Finding::None };
    let moves = if plies % 2 == 1 { i32::from(plies) / 2 + 1 } else { -i32::from(plies) / 2 };
    let mut mate = Mate { moves, keys: Vec::new(), line: Vec::new(), solution: Solution::Sound };
    for left in (0..plies).rev() {
        let mut best = board.successors();
        best.retain(|(_, child)| distance(child, left) == Some(left));
        best.sort_by_key(|&(played, _)| name(played));
        if mate.line.is_empty() {
            mate.keys = best.iter().map(|&(played, _)| played).collect();
        }
        mate.line.push(best[0].0);
        board = best.swap_remove(0).1;
    }
    Finding::Mate(mate)
}

fn inquire(position: &Position, max_moves: u8, mut answer: impl FnMut(&Question) -> Answer) -> Finding {
    let mut inquiry = Inquiry::new(*position, max_moves);
    while !inquiry.is_over() {
        inquiry.absorb(&inquiry.questions().iter().map(&mut answer).collect::<Vec<_>>()).unwrap();
    }
    inquiry.finding()
}

fn on_cpu(position: &Position, max_moves: u8, memory: u64) -> Finding {
    let (memory, watch) = (Allowance::new(memory), Watch::default());
    let table = Table::new(&memory, 1);
    let mut search = Search::new(&table);
    inquire(position, max_moves, |question| search.answer(question, Limit::after(None, &watch)))
}

fn length(finding: &Finding) -> Option<i32> {
    if let Finding::Mate(mate) = finding { Some(mate.moves) } else { None }
}

/// Positions small enough for brute force: the two sides' numbers of moves multiply to at most this.
fn narrow(seed: u64, most_moves: u32) -> impl Iterator<Item = Position> {
    let width = |position: &Position| {
        position.after_pass().map(|passed| passed.count_legal_moves() * position.count_legal_moves())
    };
    random::assorted(seed).filter(move |position| width(position).is_some_and(|width| width <= most_moves))
}

/// Random positions in which a mate of `moves` is the shortest.
fn mates_in(seed: u64, moves: i32, most_moves: u32) -> impl Iterator<Item = Position> {
    let max_moves = moves.unsigned_abs() as u8;
    narrow(seed, most_moves).filter(move |position| length(&on_cpu(position, max_moves, 1 << 24)) == Some(moves))
}

#[test]
fn rare_kinds_of_mate_are_found() {
    for (text, keys) in RARE_MATES {
        let position = read(text);
        let expected = by_minimax(&position, 1);
        let found = if let Finding::Mate(mate) = &expected { mate.keys.clone() } else { Vec::new() };
        assert_eq!(found.into_iter().map(name).collect::<Vec<_>>().join(" "), keys, "{text}");
        assert_eq!(on_cpu(&position, 1, 1 << 20), expected, "{text}");
        let (question, watch) = (Question { position, plies: 1 }, Watch::default());
        let answer = Search::new(&Table::new(&Allowance::new(0), 1)).answer(&question, Limit::after(None, &watch));
        assert_eq!(answer, Some(true), "{text}");
    }
}

#[test]
fn lengths_keys_and_lines_match_minimax() {
    let mates = [1, -1, 2, -2].into_iter().flat_map(|moves| mates_in(74, moves, 150).take(5));
    for position in narrow(75, 80).take(15).chain(mates) {
        assert_eq!(on_cpu(&position, 2, 1 << 20), by_minimax(&position, 2), "{}", fen::write(&position));
    }
}

#[test]
fn deeper_findings_match_brute_force() {
    let watch = Watch::default();
    let mates = [3, -3].into_iter().flat_map(|moves| mates_in(76, moves, 120).take(5));
    let longer = mates_in(77, 4, 45).take(2).chain(narrow(78, 20).take(2)).map(|position| (position, 4));
    for (position, max_moves) in mates.chain(narrow(79, 100).take(8)).map(|position| (position, 3)).chain(longer) {
        let expected = inquire(&position, max_moves, |question| plain::answer(question, Limit::after(None, &watch)));
        assert_eq!(on_cpu(&position, max_moves, 1 << 24), expected, "{}", fen::write(&position));
    }
}

#[test]
fn a_small_table_or_none_changes_nothing() {
    for position in mates_in(80, 4, 200).take(6) {
        let expected = on_cpu(&position, 4, 1 << 24);
        assert_eq!(on_cpu(&position, 4, 24 << 10), expected);
        assert_eq!(on_cpu(&position, 4, 0), expected);
    }
}

#[test]
fn a_missing_answer_leaves_what_was_proven() {
    let (position, watch) = (read("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"), Watch::default());
    let without = |is_missing: fn(&Question) -> bool| {
        inquire(&position, 5, |question| {
            plain::answer(question, Limit::after(None, &watch)).filter(|_| !is_missing(question))
        })
    };
    assert_eq!(
        without(|question| question.plies > 2),
        Finding::Unknown { none_within: 1, proven: None, at_most: None }
    );
    let in_the_line = |question: &Question| question.plies == 2 && question.position.turn() == Color::Black;
    assert_eq!(without(in_the_line), Finding::Unknown { none_within: 1, proven: Some(2), at_most: Some(2) });
}

#[test]
fn a_longer_mate_is_a_bound_until_the_shorter_ones_are_refuted() {
    let with_answers = |answers: &[Answer]| {
        let mut inquiry = Inquiry::new(Position::start(), 9);
        inquiry.learn(5)?;
        answers.iter().try_for_each(|&answer| inquiry.absorb(&[answer])).map(|()| inquiry.finding())
    };
    // The other side is not asked about, and its questions need no answer.
    let bounded = with_answers(&[None, Some(false), None]).unwrap();
    assert_eq!(bounded, Finding::Unknown { none_within: 1, proven: None, at_most: Some(3) });
    let shortest = with_answers(&[None, Some(false), Some(false), None]).unwrap();
    assert_eq!(shortest, Finding::Unknown { none_within: 2, proven: Some(3), at_most: Some(3) });
    assert!(with_answers(&[Some(false); 4]).is_err() && with_answers(&[Some(true)]).is_err());
}

/// The plies of the shortest mate that a scout finds by itself.
fn scouted(position: &Position, max_moves: u8, table: &Table) -> Option<u8> {
    let mut scout = Scout::new(table, position, max_moves, None);
    while scout.keep_up(0) {}
    scout.at_most()
}

#[test]
fn the_finder_and_the_refuter_agree_and_their_proofs_stand() {
    let (memory, watch) = (Allowance::new(1 << 26), Watch::default());
    let limit = Limit::after(None, &watch);
    let mates = [3, -3, 4, -4].into_iter().flat_map(|moves| mates_in(85, moves, 150).take(8));
    for position in mates.chain(narrow(86, 60).take(40)) {
        let (table, name) = (Table::new(&memory, 1), fen::write(&position));
        let expected = length(&on_cpu(&position, 4, 1 << 24)).map(|moves| plies_of(moves) as u8);
        assert_eq!(scouted(&position, 4, &table), expected, "{name}");
        let mut search = Search::new(&table);
        let (question, is_mate) = (Question { position, plies: expected.unwrap_or(5) }, expected.is_some());
        assert_eq!(Walk::new(&mut search, is_mate, 0, limit).of(&question), Some(is_mate), "{name}");
    }
}

#[test]
fn a_long_mate_is_found_among_repetitions_and_walked_whole() {
    let (memory, watch) = (Allowance::new(1 << 26), Watch::default());
    let (position, table) = (read("8/8/8/3k4/8/8/8/KQ6 w - - 0 1"), Table::new(&memory, 1));
    let (question, limit) = (Question { position, plies: 23 }, Limit::after(None, &watch));
    let mut search = Search::new(&table);
    assert_eq!(search.answer(&question, limit), Some(true));
    assert_eq!(Walk::new(&mut search, true, 0, limit).of(&question), Some(true));
    // Checks without end are no mate.
    assert_eq!(scouted(&read("8/8/8/8/8/8/1k6/3K1B2 w - - 0 1"), 5, &table), None);
}

#[test]
fn the_walk_finds_the_hole_in_a_false_proof() {
    let (memory, watch) = (Allowance::new(1 << 24), Watch::default());
    let config = Config { cross_check: CrossCheck::Full, ..Config::default() };
    let position = mates_in(87, 4, 100).next().unwrap();
    // The table is told that every move mates in three, and then that every defence holds for four.
    for (plies, is_mate) in [(5, true), (7, false)] {
        let table = Table::new(&memory, 1);
        for child in position.legal_moves().iter().map(|&played| position.after(played)) {
            if is_mate {
                table.record(&(&child).into(), plies - 1, true);
            } else {
                child
                    .legal_moves()
                    .iter()
                    .for_each(|&played| table.record(&(&child.after(played)).into(), plies - 2, false));
            }
        }
        let (questions, mut search) = ([Question { position, plies }], Search::new(&table));
        let checked = Checker::new(&config).check(&questions, &[Some(is_mate)], Some(&mut search), &watch);
        assert!(matches!(checked, Err(Stop::Disagreement(found)) if found.checker == "reference"), "{plies}");
    }
}

#[test]
fn the_cross_check_catches_a_wrong_answer() {
    let position = read("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1");
    for (backend, plies, checker) in [(BackendChoice::Cpu, 3, "reference"), (BackendChoice::Gpu, 5, "cpu")] {
        for cross_check in [CrossCheck::Sample, CrossCheck::Full] {
            let config = Config { backend, cross_check, ..Config::default() };
            let check = |answer| {
                Checker::new(&config).check(&[Question { position, plies }], &[answer], None, &Watch::default())
            };
            assert!(check(Some(true)).is_ok() && check(None).is_ok());
            assert!(matches!(check(Some(false)), Err(Stop::Disagreement(found)) if found.checker == checker));
        }
    }
}

#[test]
fn a_mate_with_no_best_move_is_a_fault() {
    let mut inquiry = Inquiry::new(Position::start(), 2);
    for answers in [[Some(false)], [Some(false)], [Some(true)]] {
        inquiry.absorb(&answers).unwrap();
    }
    assert!(matches!(inquiry.absorb(&[Some(false); 20]), Err(Stop::Device(_))));
}

#[cfg(feature = "gpu")]
mod on_the_shaders {
    use super::*;
    use crate::gpu::faults::{Fault, Faults};
    use crate::gpu::testing::adapter_with;

    fn assert_agrees(prover: &gpu::Prover, positions: &[Position], plies: u8, oracle: impl Fn(&Question) -> Answer) {
        let questions: Vec<Question> = positions.iter().map(|&position| Question { position, plies }).collect();
        let answers = prover.answer(&questions, Limit::after(None, &Watch::default())).unwrap();
        assert!(answers.contains(&Some(true)) && answers.contains(&Some(false)), "{plies} plies");
        for (question, answer) in questions.iter().zip(answers) {
            assert_eq!(answer, oracle(question), "{plies} plies of {}", fen::write(&question.position));
        }
    }

    #[test]
    #[ignore = "needs a GPU adapter; run scripts/test"]
    fn gpu_portable_shallow_answers_match_brute_force() {
        let (prover, watch) = (gpu::Prover::open(&Config::default()).unwrap(), Watch::default());
        let crowded = ["kBQQQQQQ/BR5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1", "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1"];
        let rare = RARE_MATES.iter().map(|&(text, _)| text).chain(crowded).map(read);
        let positions: Vec<Position> = rare.chain(random::assorted(81).take(20_000)).collect();
        for (plies, count) in [(0, 20_000), (1, 20_000), (2, 3000), (3, 300)] {
            let brute_force = |question: &Question| plain::answer(question, Limit::after(None, &watch));
            assert_agrees(&prover, &positions[..count], plies, brute_force);
        }
    }

    #[test]
    #[ignore = "needs a GPU adapter; run scripts/test"]
    fn gpu_deep_answers_match_the_cpu_even_when_frontiers_overflow_and_a_submission_is_killed() {
        let (memory, watch) = (Allowance::new(1 << 24), Watch::default());
        let on_cpu =
            |question: &Question| Search::new(&Table::new(&memory, 1)).answer(question, Limit::after(None, &watch));
        let (faults, config) =
            (Faults::new(Fault::KillsSubmission, 20, 1), Config { memory: Some(1 << 20), ..Config::default() });
        let prover = gpu::Prover::on(adapter_with(&faults), &config).unwrap();
        for (plies, moves, others) in [(4, -2, 1500), (5, 3, 150), (6, -3, 60), (7, 4, 10)] {
            let positions: Vec<Position> =
                mates_in(82, moves, 200).take(4).chain(narrow(83, 500).take(others)).collect();
            assert_agrees(&prover, &positions, plies, on_cpu);
        }
        faults.assert_struck();
    }
}
