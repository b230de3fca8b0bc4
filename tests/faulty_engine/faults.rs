//! The faults that can be switched on.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    EnPassantRank,
    EnPassantInCheck,
    EnPassantKept,
    FenEnPassant,
    CastleThroughCheck,
    CastleOutOfCheck,
    CastleRookPath,
    RightAfterCapture,
    RightAfterKingMove,
    Underpromotion,
    DuplicatePromotion,
    PinnedKnight,
    KingRetreat,
    PawnJump,
    UnmakeRights,
    UnmakePromotion,
    StaleRights,
    NoDoublePush,
    KingTwice,
    CrashAtDepth3,
    Hang,
    Crash,
    Flood,
    Nonsense,
}

const NAMES: [(&str, Fault); 24] = [
    ("en-passant-rank", Fault::EnPassantRank),
    ("en-passant-in-check", Fault::EnPassantInCheck),
    ("en-passant-kept", Fault::EnPassantKept),
    ("fen-en-passant", Fault::FenEnPassant),
    ("castle-through-check", Fault::CastleThroughCheck),
    ("castle-out-of-check", Fault::CastleOutOfCheck),
    ("castle-rook-path", Fault::CastleRookPath),
    ("right-after-capture", Fault::RightAfterCapture),
    ("right-after-king-move", Fault::RightAfterKingMove),
    ("underpromotion", Fault::Underpromotion),
    ("duplicate-promotion", Fault::DuplicatePromotion),
    ("pinned-knight", Fault::PinnedKnight),
    ("king-retreat", Fault::KingRetreat),
    ("pawn-jump", Fault::PawnJump),
    ("unmake-rights", Fault::UnmakeRights),
    ("unmake-promotion", Fault::UnmakePromotion),
    ("stale-rights", Fault::StaleRights),
    ("no-double-push", Fault::NoDoublePush),
    ("king-twice", Fault::KingTwice),
    ("crash-at-depth-3", Fault::CrashAtDepth3),
    // These four strike wherever a pawn can capture en passant.
    ("hang", Fault::Hang),
    ("crash", Fault::Crash),
    ("flood", Fault::Flood),
    ("nonsense", Fault::Nonsense),
];

#[derive(Clone, Copy, Default)]
pub struct Faults(u32);

impl Faults {
    pub fn add(&mut self, name: &str) {
        let known = NAMES.iter().find(|(known, _)| *known == name);
        let (_, fault) = known.unwrap_or_else(|| panic!("the faults are {:?}", NAMES.map(|(name, _)| name)));
        self.0 |= 1 << *fault as u32;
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
