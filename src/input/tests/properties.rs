//! Seeded properties: records round-trip, and no bytes cause a panic.

use plyforge_core::backend::Statistic;

use super::*;
use crate::chess::Position;
use crate::chess::random::{self, Rng};

const PIECES_OF_INPUT: [&str; 48] = [
    "@S", "@K", "startpos", "\n", "\n", "\r", " ", " ", "\t", ";", ";", ",", "\"", "\\", "D1", "D", "perft", "20",
    "400", "0", "-", "bm", "am", "pv", "id", "c0", "c8", "c9", "dm", "#", "=", "e4", "Nf3", "O-O", "epd", "fen",
    "depth", "nodes", "[", "]", "{", "}", ":", "é", "\u{a0}", "\0", "/", "moves",
];

fn text(rng: &mut Rng, most: usize) -> String {
    (0..=rng.below(most)).filter_map(|_| rng.pick(&PIECES_OF_INPUT)).collect()
}

fn claims(position: &Position, rng: &mut Rng) -> Claims {
    let legal = position.legal_moves();
    let mut some = || legal.iter().copied().filter(|_| rng.one_in(20)).collect::<Vec<_>>();
    let (best_moves, mut avoid_moves, scored) = (some(), some(), some());
    avoid_moves.retain(|played| !best_moves.contains(played) && !scored.contains(played));
    let mut claims = Claims { best_moves, avoid_moves, is_puzzle: rng.one_in(9), ..Claims::default() };
    claims.points = scored.into_iter().map(|played| (played, rng.below(101) as u32)).collect();
    claims.rating = rng.one_in(3).then(|| rng.below(3000) as u16);
    claims.themes = ["fork", "bm", "e4", "D1", "20"].into_iter().filter(|_| rng.one_in(4)).map(str::to_owned).collect();
    claims.mate = rng.one_in(3).then(|| rng.below(41) as i32 - 20);
    for depth in 0..=64 {
        let nodes = u128::from(rng.next_u64()) << rng.below(64);
        if rng.one_in(60) {
            claims.counts.push(ExpectedCount { depth, nodes });
            let stat = [Statistic::EnPassant, Statistic::DoubleChecks, Statistic::Checkmates][rng.below(3)];
            claims.stats.extend(rng.one_in(2).then_some(ExpectedStat {
                depth,
                stat: crate::input::Quantity::Moves(stat),
                count: nodes / 2,
            }));
        }
    }
    let mut position = *position;
    while let Some(played) = rng.pick(&position.legal_moves()).filter(|_| !rng.one_in(3)) {
        claims.line.push(played);
        position = position.after(played);
    }
    claims
}

#[test]
fn records_round_trip_through_epd() {
    let mut rng = Rng::new(11);
    for position in random::assorted(11).take(3000) {
        let claims = claims(&position, &mut rng);
        let id = crate::input::bytes::clean(&text(&mut rng, 6)).trim_matches([' ', '\t', '\0']).to_owned();
        let id = Some(id).filter(|id| !id.is_empty());
        let line = write_epd(&position, id.as_deref(), &claims);
        let [Entry { source, content }] = &read_bytes(line.clone().into())[..] else { panic!("{line}") };
        assert_eq!((content, &source.id), (&Ok(Record { position, claims }), &id), "{line}");
    }
}

#[test]
fn whatever_is_read_from_scraps_of_input_normalizes_to_itself() {
    let mut rng = Rng::new(12);
    for _ in 0..30_000 {
        let scraps = format!("{}{}", ["", "@S ", "@K;"][rng.below(3)], text(&mut rng, 20));
        for Entry { source, content } in read(&scraps) {
            let Ok(mut record) = content else { continue };
            // EPD says nothing of the game that led to a position.
            record.claims.occurrences = None;
            let line = write_epd(&record.position, source.id.as_deref(), &record.claims);
            let again = read_bytes(line.clone().into()).remove(0);
            assert_eq!((again.content, again.source.id), (Ok(record), source.id), "{scraps:?} as {line}");
        }
    }
}

#[test]
fn arbitrary_bytes_give_an_entry_and_no_panic() {
    let mut rng = Rng::new(13);
    let starts: [&[u8]; 6] = [b"", b"\xff\xfe", b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b"[{\"", b"startpos "];
    for _ in 0..5000 {
        let mut bytes = starts[rng.below(starts.len())].to_vec();
        bytes.extend((0..rng.below(200)).map(|_| rng.next_u64() as u8));
        assert!(!read_bytes(bytes).is_empty());
    }
}
