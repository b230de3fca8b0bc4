//! A FEN that is accepted round-trips and can be played from; an error points into the text.

#![no_main]

use plyforge::internals::chess::CastlingMode;
use plyforge::internals::notation::fen;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for mode in [CastlingMode::Auto, CastlingMode::Standard, CastlingMode::Chess960] {
        match fen::parse(text, mode) {
            Ok((position, _)) => {
                assert_eq!(fen::parse(&fen::write(&position), mode).unwrap().0, position);
                position.legal_moves().into_iter().for_each(|played| _ = position.after(played).count_legal_moves());
            }
            Err(error) => assert!(error.span.is_some_and(|span| text.get(span).is_some())),
        }
    }
});
