//! The clock and the evaluation in the comment on a move.

use crate::chess::Color;
use crate::input::game::{Game, Score};
use crate::input::options::ScoresFrom;

/// Reads the comment on the last move of `game`: `[%eval 0.17] [%clk 0:03:00]`, which is from White's side, or
/// cutechess's `+0.17/12 0.5s`, which is from the mover's.
pub fn read(game: &mut Game, comment: &str, scores_from: Option<ScoresFrom>) {
    let (mut clock_ms, mut scored) = (None, None);
    for start in memchr::memchr_iter(b'%', comment.as_bytes()) {
        let command = &comment[start + 1..];
        if let Some(rest) = command.strip_prefix("clk") {
            clock_ms = milliseconds(operand(rest));
        } else if let Some(rest) = command.strip_prefix("eval") {
            scored = score(operand(rest)).map(|score| (score, ScoresFrom::White));
        }
    }
    let scored = scored.or_else(|| Some((with_depth(comment.trim_ascii_start())?, ScoresFrom::Mover)));
    let Some((remarks, mover)) = (clock_ms.is_some() || scored.is_some()).then(|| game.last_remarks()).flatten() else {
        return;
    };
    let for_mover = |(score, usual)| match (score, scores_from.unwrap_or(usual), mover) {
        (Score::Cp(cp), ScoresFrom::White, Color::Black) => Score::Cp(cp.saturating_neg()),
        (Score::Mate(moves), ScoresFrom::White, Color::Black) => Score::Mate(moves.saturating_neg()),
        _ => score,
    };
    remarks.clock_ms = clock_ms.or(remarks.clock_ms);
    remarks.score = scored.map(for_mover).or(remarks.score);
}

fn operand(rest: &str) -> &str {
    let rest = rest.trim_ascii_start();
    &rest[..rest.bytes().position(|byte| matches!(byte, b']' | b',' | b' ')).unwrap_or(rest.len())]
}

/// `1:02:03` or `0:02:59.9`.
fn milliseconds(clock: &str) -> Option<u32> {
    let (whole, fraction) = clock.split_once('.').unwrap_or((clock, ""));
    let seconds = whole.split(':').try_fold(0u32, |sum, part| sum.checked_mul(60)?.checked_add(part.parse().ok()?))?;
    let digits = fraction.chars().chain(['0'; 3]).take(3);
    digits.into_iter().try_fold(seconds, |sum, digit| sum.checked_mul(10)?.checked_add(digit.to_digit(10)?))
}

/// In pawns, or `#3`.
fn score(text: &str) -> Option<Score> {
    match text.strip_prefix('#') {
        Some(moves) => moves.parse().ok().map(Score::Mate),
        None => text.parse::<f32>().ok().filter(|it| it.is_finite()).map(|it| Score::Cp((it * 100.0).round() as i16)),
    }
}

/// `+0.17/12`, or `-M4/20` for a mate in plies.
fn with_depth(comment: &str) -> Option<Score> {
    let slash = comment.bytes().take(9).position(|byte| byte == b'/')?;
    let value = comment.as_bytes().get(slash + 1)?.is_ascii_digit().then(|| &comment[..slash])?;
    match value.split_once('M') {
        Some(("+", plies)) => Some(Score::Mate(plies.parse::<u8>().ok()?.div_ceil(2).into())),
        Some(("-", plies)) => Some(Score::Mate(-i16::from(plies.parse::<u8>().ok()? / 2))),
        _ => score(value).filter(|_| value.contains('.')),
    }
}
