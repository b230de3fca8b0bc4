//! Reading the FEN at the start of a text.

use super::board;
use crate::chess::{CastlingClaim, CastlingMode, Color, Oddity, Position, Setup, Square};
use crate::notation::{Diagnostic, Word};

/// The rules end every game before this move.
const LONGEST_GAME: u32 = 9000;

/// The fields that warnings point at.
struct Fields<'a> {
    board: Word<'a>,
    castling: Word<'a>,
    en_passant: Word<'a>,
}

/// A FEN that was read from the start of a text.
pub struct Parsed<'a> {
    pub position: Position,
    /// An en passant square that a pawn did pass, but that the position drops because no capture is legal.
    pub uncapturable_en_passant: Option<Square>,
    pub rest: Word<'a>,
}

/// Reads four to six fields, or `startpos`.
pub fn read<'a>(text: Word<'a>, mode: CastlingMode, warnings: &mut Vec<Diagnostic>) -> Result<Parsed<'a>, Diagnostic> {
    let (pieces, (board, rest)) = match board::read_start(&text) {
        Some((pieces, length)) if text[length..].starts_with(' ') => (pieces, text.cut(length)),
        _ => match field(text) {
            (name, rest) if name.eq_ignore_ascii_case("startpos") => {
                return Ok(Parsed { position: Position::start(), uncapturable_en_passant: None, rest });
            }
            (board, rest) => (board::read(board)?, (board, rest)),
        },
    };
    let is_spaced = rest.starts_with(' ');
    let (turn, rest) = required(rest, "the side to move")?;
    let mut setup = Setup::new(pieces, read_turn(turn)?);
    let (castling, rest) = required(rest, "the castling rights")?;
    read_castling(castling, &mut setup)?;
    let (en_passant, rest) = read_en_passant(rest, &mut setup, warnings)?;
    let rest = read_clocks(rest, is_spaced, &mut setup, warnings)?;
    if !rest.is_empty() {
        refuse_check_counters(field(rest).0)?;
    }

    let (position, oddities) = setup.validate(mode).map_err(|reasons| {
        let reasons: Vec<String> = reasons.iter().map(ToString::to_string).collect();
        board.fault("illegal-position", reasons.join("; "))
    })?;
    let is_uncapturable =
        |&square: &Square| position.en_passant().is_none() && !oddities.contains(&Oddity::ImpossibleEnPassant(square));
    let uncapturable_en_passant = setup.en_passant.filter(is_uncapturable);
    let fields = Fields { board, castling, en_passant };
    warnings.extend(oddities.into_iter().map(|oddity| fields.warning(oddity)));
    Ok(Parsed { position, uncapturable_en_passant, rest })
}

impl Fields<'_> {
    fn warning(&self, oddity: Oddity) -> Diagnostic {
        let (field, kind) = match oddity {
            Oddity::CastlingWithoutPieces(_) | Oddity::CastlingTwiceOnOneWing(_) | Oddity::CastlingNotStandard(_) => {
                (self.castling, "castling-dropped")
            }
            Oddity::CastlingReadAsChess960(_) => (self.castling, "castling-chess960"),
            Oddity::ImpossibleEnPassant(_) => (self.en_passant, "en-passant-dropped"),
            Oddity::ImpossibleCheck => (self.board, "impossible-check"),
            Oddity::SurplusMaterial(_) => (self.board, "surplus-material"),
        };
        field.fault(kind, oddity)
    }
}

/// The next field, and what follows it.
#[inline(always)]
fn field(text: Word) -> (Word, Word) {
    // Nearly every field is plain ASCII between single spaces, which needs no decoding.
    let is_plain = |byte: u8| (b'-'..=b'z').contains(&byte) && byte != b';';
    let bytes = text.as_bytes();
    let start = usize::from(bytes.first() == Some(&b' '));
    let end = bytes[start..].iter().position(|&byte| !is_plain(byte)).map_or(bytes.len(), |length| start + length);
    match bytes.get(end) {
        None | Some(b' ') if end > start || end == bytes.len() => text.cut(start).1.cut(end - start),
        _ => irregular_field(text),
    }
}

#[inline(never)]
fn irregular_field(text: Word) -> (Word, Word) {
    text.skip_spaces().until(|c| c.is_whitespace() || matches!(c, ';' | ',' | '"' | '\'' | '|'))
}

#[inline(always)]
fn required<'a>(text: Word<'a>, what: &str) -> Result<(Word<'a>, Word<'a>), Diagnostic> {
    let (word, rest) = field(text);
    if word.is_empty() { Err(word.fault("fen", format!("the FEN ends before {what}"))) } else { Ok((word, rest)) }
}

/// Word processors turn a lone hyphen into a longer dash.
fn is_dash(c: char) -> bool {
    matches!(c, '-' | '–' | '—' | '−')
}

fn read_turn(word: Word) -> Result<Color, Diagnostic> {
    match word.text {
        "w" | "W" => Ok(Color::White),
        "b" | "B" => Ok(Color::Black),
        _ => Err(word.fault("fen", format!("the side to move is 'w' or 'b', not {word}"))),
    }
}

fn read_castling(word: Word, setup: &mut Setup) -> Result<(), Diagnostic> {
    for letter in word.chars().filter(|&letter| !is_dash(letter)) {
        CastlingClaim::from_letter(letter)
            .and_then(|claim| setup.castling.try_push(claim).ok())
            .ok_or_else(|| word.fault("fen", format!("castling rights are KQkq, rook files or '-', not {word}")))?;
    }
    Ok(())
}

fn read_en_passant<'a>(
    text: Word<'a>,
    setup: &mut Setup,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Word<'a>, Word<'a>), Diagnostic> {
    let (word, rest) = required(text, "the en passant square")?;
    let after_dash = word.skip(is_dash);
    if after_dash.is_digits() && word.starts_with('-') {
        warnings.push(word.fault("fields-run-together", format!("{word} is read as '-' and a halfmove clock")));
        return Ok((word, text.cut(after_dash.start - text.start).1));
    }
    if word.is_digits() && field(rest).0.is_digits() {
        warnings.push(word.fault("missing-dash", "a field is missing before the clocks, and is read as '-'"));
        return Ok((word, text));
    }
    if !after_dash.is_empty() {
        let square = Square::from_name(&word).or_else(|| Square::from_name(&word.to_ascii_lowercase()));
        let message = || format!("expected an en passant square or '-', found {word}");
        setup.en_passant = Some(square.ok_or_else(|| word.fault("fen", message()))?);
    }
    if matches!(rest.as_bytes(), [b' ', b'0'..=b'9', ..]) {
        return Ok((word, rest));
    }
    let (extra, after_extra) = field(rest);
    if !extra.is_empty() && extra.chars().all(is_dash) {
        warnings.push(extra.fault("extra-dash", "an extra '-' after the en passant square is ignored"));
        return Ok((word, after_extra));
    }
    Ok((word, rest))
}

fn read_clocks<'a>(
    mut text: Word<'a>,
    is_spaced: bool,
    setup: &mut Setup,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Word<'a>, Diagnostic> {
    if is_spaced && starts_column(text) {
        return Ok(text);
    }
    let clocks = [(&mut setup.halfmove_clock, "halfmove clock"), (&mut setup.fullmove_number, "move number")];
    for (index, (clock, name)) in clocks.into_iter().enumerate() {
        let (word, rest) = field(text);
        if !word.is_digits() {
            if word.after("-").is_some_and(Word::is_digits) {
                return Err(word.fault("fen", format!("the {name} {word} is negative")));
            }
            break;
        }
        *clock = word.parse().map_err(|_| word.fault("fen", format!("the {name} {word} is too large")))?;
        if *clock > LONGEST_GAME && index == 1 {
            warnings.push(word.fault("odd-clock", format!("{word} is read as the {name}, though no game is so long")));
        }
        text = rest;
    }
    Ok(text)
}

/// Whether a tab leads to a count in a column of its own, rather than to the clocks.
fn starts_column(text: Word) -> bool {
    let cell = text.after("\t").map(|cells| cells.until(|c| c == '\t').0.trimmed());
    cell.is_some_and(|cell| cell.is_digits() && cell.text != "0")
}

/// Three-check writes `3+3` before the clocks, or `+0+0` after them.
fn refuse_check_counters(word: Word) -> Result<(), Diagnostic> {
    match word.trim_start_matches('+').as_bytes() {
        [b'0'..=b'9', b'+', b'0'..=b'9'] => {
            Err(word.fault("variant", "check counters belong to the three-check variant, which is not supported"))
        }
        _ => Ok(()),
    }
}
