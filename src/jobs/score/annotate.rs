//! A record as standard EPD, with what the player said of it.

use super::results::Scored;
use crate::chess::Position;
use crate::input::{Claims, Note, Record, write_standard_epd};
use crate::notation::{san, uci};
use crate::search::play::Evaluation;

/// What the standard's `ce` gives a mate that is no ply away.
const MATE: i64 = 32767;
const ANALYSIS: [&str; 5] = ["pm", "ce", "acd", "acn", "acs"];

/// The analysis that the record had gives way. EPD has room for one `pv`: a puzzle's solution keeps
/// it, and otherwise the player's line takes it. The other line becomes a note.
pub fn annotated(record: Record, id: Option<&str>, scored: Option<&Scored>) -> String {
    let Record { position, mut claims } = record;
    let Some((scored, played)) =
        scored.and_then(|scored| Some((scored, uci::find(&position, scored.played.as_ref()?)?)))
    else {
        return write_standard_epd(&position, id, &claims, &[]);
    };
    let was_annotated = claims.notes.iter().any(|note| note.opcode == "pm");
    claims.notes.retain(|note| !ANALYSIS.contains(&note.opcode) && !note.text.starts_with("the player's pv: "));
    let mut reached = position;
    let play = |word: &String| uci::find(&reached, word).inspect(|&played| reached = reached.after(played));
    let line = Vec::from_iter(scored.pv.iter().map_while(play));
    let (whose, other) =
        if claims.is_puzzle { ("player", line) } else { ("suite", std::mem::replace(&mut claims.line, line)) };
    note_line(&mut claims, &position, whose, if was_annotated && whose == "suite" { &[] } else { &other });

    let effort = scored.searched;
    let analysis = [
        ("pm", Some(san::write(&position, played))),
        ("ce", scored.evaluation.map(|evaluation| centipawns(evaluation).to_string())),
        ("acd", effort.and_then(|effort| Some(effort.depth?.to_string()))),
        ("acn", effort.and_then(|effort| Some(effort.nodes?.to_string()))),
        ("acs", effort.map(|effort| format!("{:.0}", effort.seconds))),
    ];
    let analysis = analysis.into_iter().filter_map(|(opcode, operand)| Some(format!("{opcode} {}", operand?)));
    write_standard_epd(&position, id, &claims, &Vec::from_iter(analysis))
}

fn note_line(claims: &mut Claims, position: &Position, whose: &str, line: &[crate::chess::Move]) {
    if !line.is_empty() && line != claims.line {
        claims
            .notes
            .push(Note { opcode: "note", text: format!("the {whose}'s pv: {}", san::write_line(position, line)) });
    }
}

fn centipawns(evaluation: Evaluation) -> i64 {
    match evaluation {
        // The standard keeps the values beyond for mates.
        Evaluation::Cp(centipawns) => centipawns.clamp(-32_000, 32_000).into(),
        Evaluation::Mate(moves @ 1..) => (MATE - (2 * i64::from(moves) - 1)).max(32_001),
        Evaluation::Mate(moves) => (-MATE - 2 * i64::from(moves)).min(-32_001),
    }
}
