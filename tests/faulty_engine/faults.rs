//! The faults that can be switched on.

macro_rules! faults {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault { $($name),* }

        const ALL: &[Fault] = &[$(Fault::$name),*];
    };
}

// `tests/engine/planted.txt` has a position for each that a count or `d` can show.
faults! {
    // Generation.
    EnPassantRank EnPassantInCheck EnPassantBothPinned EnPassantAcrossPin EnPassantAlongPin EnPassantWraps
    EnPassantOneCapturer CastleThroughCheck CastleOutOfCheck CastleIntoCheck CastleRookPath CastlePastKnight
    CastleBesideKing CastlePastPawn NoBlackLongCastle Underpromotion DuplicatePromotion CapturesPromoteToQueens
    PinnedPromotion PinnedKnight PinnedSlider KingRetreat KingTwice PawnJump PawnWraps NoDoublePush NoDoublePushBlock
    RookShieldsKing KingMustMove
    // Room, and reading a FEN.
    List64 List128 List200 EightOfAKind LongFen FenEnPassant FenEnPassantOnH FenRightsInOrder FenClockDigit
    FenMoveNumberByte FiftyMoves
    // Making and unmaking.
    EnPassantKept EnPassantVictimStays EnPassantAfterAnyPiece RightAfterCapture RightAfterKingMove RightAfterRookMove
    RightAfterPromotion RightAfterRookTakesRook FarCorner CastleRookStays ClockAfterCapture ClockAfterCastling
    ClockAfterPromotion MoveNumberEachPly UnmakeRights UnmakePromotion UnmakeEnPassantVictim UnmakeClock StaleRights
    // A table of counts, and the key that `d` shows.
    TableLacksRights TableLacksEnPassant TableLacksDepth TableLacksPromotion TableLacksColour KeyLacksSide
    KeyLacksRights KeyKeepsEnPassant KeyForgetsRook
    // `position ... moves`.
    IgnoresMoves IgnoresMovesAfterFen AlwaysQueens EnPassantReadAsPlain CastlingLookalike ShortLine History256
    // These four strike wherever a pawn can capture en passant.
    Hang Crash Flood Nonsense CrashAtDepth3
    // Harmless: a move with a count of 0 is left out of the divide.
    OmitsZeros
    // Searching.
    IgnoresNodes NodesMeanDepth1 IgnoresDepth IgnoresMovetime IgnoresStop DeafInSearch AlwaysWhiteClock SpendsIncrement
    ScoreInPawns SaysNothing PromotesWithoutLetter IgnoresQuit
}

#[derive(Clone, Copy, Default)]
pub struct Faults(u128);

impl Faults {
    /// Such as `en-passant-rank`.
    pub fn add(&mut self, name: &str) {
        let is_named = |fault: &&Fault| format!("{fault:?}").eq_ignore_ascii_case(&name.replace('-', ""));
        self.0 |= 1 << *ALL.iter().find(is_named).unwrap_or_else(|| panic!("the faults are {ALL:?}")) as u32;
    }

    pub fn has_table(self) -> bool {
        self.0 >> Fault::TableLacksRights as u32 & 0b11111 != 0
    }

    pub fn has(self, fault: Fault) -> bool {
        self.0 >> fault as u32 & 1 == 1
    }

    pub fn misbehave_at(self, depth: u32) {
        assert!(depth < 3 || !self.has(Fault::CrashAtDepth3), "the move stack is full");
    }

    /// Returns whether the count is to be garbled, if it returns at all.
    pub fn misbehave(self) -> bool {
        if self.has(Fault::Hang) {
            println!("info string thinking about en passant");
            sleep_for_good();
        }
        if self.has(Fault::Crash) {
            eprintln!("assertion failed: en passant \x1b[31mvictim");
            std::process::exit(70);
        }
        if self.has(Fault::Flood) {
            loop {
                println!("debug: en passant, en passant, en passant");
            }
        }
        self.has(Fault::Nonsense)
    }
}

/// Longer than any test, yet not for ever, in case a test fails to end us.
pub fn sleep_for_good() -> ! {
    std::thread::sleep(std::time::Duration::from_secs(300));
    std::process::exit(1)
}
