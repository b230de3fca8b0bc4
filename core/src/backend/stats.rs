//! The kinds of move at a ply, as the Chess Programming Wiki and the Grand Chess Tree define them.

use super::distinct::captures;
use super::{Stop, add_weighted};
use crate::chess::{Move, MoveKind, Position, Square};
use crate::reference::Mailbox;

/// Which men give a check. A rook that has just castled gives a direct one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    Direct,
    SingleDiscovered,
    DirectDiscovered,
    /// Only a capture en passant uncovers two.
    DoubleDiscovered,
}

impl CheckKind {
    /// None if there is no check.
    #[inline]
    pub fn of(is_direct: bool, discovered: usize) -> Option<CheckKind> {
        match (is_direct, discovered) {
            (false, 0) => None,
            (true, 0) => Some(CheckKind::Direct),
            (false, 1) => Some(CheckKind::SingleDiscovered),
            (true, _) => Some(CheckKind::DirectDiscovered),
            (false, _) => Some(CheckKind::DoubleDiscovered),
        }
    }
}

/// A place in [`Stats::columns`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column(pub usize);

impl Column {
    pub const NODES: Column = Column(0);
    pub const CAPTURES: Column = Column(1);
    pub const EN_PASSANT: Column = Column(2);
    pub const CASTLES: Column = Column(3);
    pub const PROMOTIONS: Column = Column(4);

    pub const fn checks(kind: CheckKind) -> Column {
        Column(5 + kind as usize)
    }

    pub const fn mates(kind: CheckKind) -> Column {
        Column(9 + kind as usize)
    }
}

/// What is counted. The other columns of the published tables are sums of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Stats {
    pub nodes: u128,
    /// With those en passant.
    pub captures: u128,
    pub en_passant: u128,
    pub castles: u128,
    pub promotions: u128,
    /// By [`CheckKind`], without the mates.
    pub checks: [u128; 4],
    pub mates: [u128; 4],
}

impl Stats {
    pub const COLUMNS: usize = size_of::<Stats>() / size_of::<u128>();

    pub fn columns(self) -> [u128; Stats::COLUMNS] {
        bytemuck::cast(self)
    }

    pub fn from_columns(columns: [u128; Stats::COLUMNS]) -> Stats {
        bytemuck::cast(columns)
    }

    pub fn add_weighted(&mut self, weight: u128, other: &Stats) -> Result<(), Stop> {
        let totals: &mut [u128; Stats::COLUMNS] = bytemuck::cast_mut(self);
        totals.iter_mut().zip(other.columns()).try_for_each(|(total, count)| add_weighted(total, weight, count))
    }

    /// Adds a move after which `checkers` attack the king.
    fn add_move(&mut self, played: Move, takes: bool, checkers: &[Square], is_mate: impl FnOnce() -> bool) {
        self.nodes += 1;
        self.captures += u128::from(takes);
        self.en_passant += u128::from(played.kind == MoveKind::EnPassant);
        self.castles += u128::from(played.kind == MoveKind::Castle);
        self.promotions += u128::from(played.promotion().is_some());
        let arrival = played.wing().map_or(played.to, |wing| wing.destinations(played.from.rank()).1);
        let is_direct = checkers.contains(&arrival);
        if let Some(kind) = CheckKind::of(is_direct, checkers.len() - usize::from(is_direct)) {
            (if is_mate() { &mut self.mates } else { &mut self.checks })[kind as usize] += 1;
        }
    }

    /// The kinds of the legal moves of one position, by the reference generator.
    pub fn by_reference(board: &Mailbox) -> Stats {
        let mut stats = Stats::default();
        board.for_each_successor(&mut |played, child| {
            stats.add_move(played, captures(board, played), &child.checkers(), || child.successors().is_empty());
        });
        stats
    }

    /// The same for the moves at `depth`, which is 1 or more.
    pub fn by_reference_at(board: &Mailbox, depth: u8) -> Stats {
        if depth <= 1 {
            return Stats::by_reference(board);
        }
        let mut columns = [0; Stats::COLUMNS];
        board.for_each_successor(&mut |_, child| {
            let below = Stats::by_reference_at(child, depth - 1).columns();
            columns.iter_mut().zip(below).for_each(|(sum, count)| *sum += count);
        });
        Stats::from_columns(columns)
    }

    /// The kinds of the legal moves by the rules' own generator.
    pub fn by_rules(position: &Position) -> Stats {
        let mut stats = Stats::default();
        position.legal_moves().into_iter().for_each(|played| stats.add_by_rules(position, played));
        stats
    }

    /// The kinds of one move.
    pub fn of_move(position: &Position, played: Move) -> Stats {
        let mut stats = Stats::default();
        stats.add_by_rules(position, played);
        stats
    }

    fn add_by_rules(&mut self, position: &Position, played: Move) {
        let child = position.after(played);
        let checkers = Vec::from_iter(child.checkers());
        self.add_move(played, position.captured_by(played).is_some(), &checkers, || !child.has_legal_move());
    }
}

/// A column of a published table, other than the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Statistic {
    Captures,
    EnPassant,
    Castles,
    Promotions,
    /// With the mates.
    Checks,
    /// Without the mates and the double checks.
    DiscoveredChecks,
    /// Without the mates.
    DoubleChecks,
    Checkmates,
    DirectChecks,
    SingleDiscoveredChecks,
    DirectDiscoveredChecks,
    DoubleDiscoveredChecks,
    DirectMates,
    SingleDiscoveredMates,
    DirectDiscoveredMates,
    DoubleDiscoveredMates,
    /// The Grand Chess Tree's sum of its four kinds, so without the mates. It is checked, and never written.
    TotalChecks,
}

impl Statistic {
    /// The Wiki's, and then the Grand Chess Tree's.
    pub const WRITTEN: [Statistic; 16] = {
        use Statistic::*;
        [
            Captures,
            EnPassant,
            Castles,
            Promotions,
            Checks,
            DiscoveredChecks,
            DoubleChecks,
            Checkmates,
            DirectChecks,
            SingleDiscoveredChecks,
            DirectDiscoveredChecks,
            DoubleDiscoveredChecks,
            DirectMates,
            SingleDiscoveredMates,
            DirectDiscoveredMates,
            DoubleDiscoveredMates,
        ]
    };

    pub const fn name(self) -> &'static str {
        match self {
            Statistic::Captures => "captures",
            Statistic::EnPassant => "en_passant",
            Statistic::Castles => "castles",
            Statistic::Promotions => "promotions",
            Statistic::Checks => "checks",
            Statistic::DiscoveredChecks => "discovered_checks",
            Statistic::DoubleChecks => "double_checks",
            Statistic::Checkmates => "checkmates",
            Statistic::DirectChecks => "direct_checks",
            Statistic::SingleDiscoveredChecks => "single_discovered_checks",
            Statistic::DirectDiscoveredChecks => "direct_discovered_checks",
            Statistic::DoubleDiscoveredChecks => "double_discovered_checks",
            Statistic::DirectMates => "direct_mates",
            Statistic::SingleDiscoveredMates => "single_discovered_mates",
            Statistic::DirectDiscoveredMates => "direct_discovered_mates",
            Statistic::DoubleDiscoveredMates => "double_discovered_mates",
            Statistic::TotalChecks => "total_checks",
        }
    }

    /// The kinds of check and mate exclude each other, so no sum of them is more than the nodes.
    pub fn of(self, stats: &Stats) -> u128 {
        let Stats { checks, mates, .. } = stats;
        let sum = |counts: &[u128]| counts.iter().fold(0, |sum: u128, &count| sum.saturating_add(count));
        match self {
            Statistic::Captures => stats.captures,
            Statistic::EnPassant => stats.en_passant,
            Statistic::Castles => stats.castles,
            Statistic::Promotions => stats.promotions,
            Statistic::Checks => sum(&[sum(checks), sum(mates)]),
            Statistic::DiscoveredChecks | Statistic::SingleDiscoveredChecks => checks[1],
            Statistic::DoubleChecks => sum(&checks[2..]),
            Statistic::Checkmates => sum(mates),
            Statistic::DirectChecks => checks[0],
            Statistic::DirectDiscoveredChecks => checks[2],
            Statistic::DoubleDiscoveredChecks => checks[3],
            Statistic::DirectMates => mates[0],
            Statistic::SingleDiscoveredMates => mates[1],
            Statistic::DirectDiscoveredMates => mates[2],
            Statistic::DoubleDiscoveredMates => mates[3],
            Statistic::TotalChecks => sum(checks),
        }
    }
}
