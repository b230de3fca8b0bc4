//! Seeded random positions.

use super::{Board, CastlingClaim, CastlingMode, Color, Piece, Position, Role, Setup, Square};

/// SplitMix64. It is written here so that a seed gives the same positions in every release.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Rng {
        Rng(seed)
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number from 0 up to, but not including, `bound`; 0 if that is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next_u64()) * bound as u128) >> 64) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).copied()
    }
}

/// A Chess960 start; with `double`, each side draws its own back rank.
pub fn chess960_start(rng: &mut Rng, double: bool) -> Position {
    let white = back_rank(rng);
    Position::start_with([white, if double { back_rank(rng) } else { white }])
}

fn back_rank(rng: &mut Rng) -> [Role; 8] {
    let mut roles = [Role::Rook; 8];
    let mut free: Vec<usize> = (0..8).collect();
    for square_colour in 0..2 {
        let file = 2 * rng.below(4) + square_colour;
        roles[file] = Role::Bishop;
        free.retain(|&other| other != file);
    }
    for role in [Role::Queen, Role::Knight, Role::Knight] {
        roles[free.remove(rng.below(free.len()))] = role;
    }
    roles[free[1]] = Role::King;
    roles
}

/// `start` and the positions of a game of random moves from it, until the game ends.
pub fn game(start: Position, rng: &mut Rng) -> impl Iterator<Item = Position> {
    std::iter::successors(Some(start), |position| {
        rng.pick(&position.legal_moves()).map(|played| position.after(played))
    })
}

/// Scattered pieces, rich in pins, checks, en passant, promotion and castling of every kind.
/// The position is valid, and often one that no game can reach.
pub fn board(rng: &mut Rng) -> Position {
    loop {
        let turn = Color::ALL[rng.below(2)];
        let mut setup = Setup::new(Board::default(), turn);
        let crowd = [4, 10, 20, 32][rng.below(4)];
        for _ in 0..rng.below(crowd) + 1 {
            let role = Role::ALL[rng.below(7).saturating_sub(2)];
            let rank = if role == Role::Pawn { 1 + rng.below(6) } else { rng.below(8) };
            let piece = Piece { color: Color::ALL[rng.below(2)], role };
            setup.board.put(Square::at(rng.below(8) as u8, rank as u8), piece);
        }
        if rng.one_in(3) {
            add_double_push(&mut setup, rng);
        }
        for color in Color::ALL {
            add_king(&mut setup, color, rng);
        }
        if let Ok((position, _)) = setup.validate(CastlingMode::Chess960) {
            return position;
        }
    }
}

/// Adds a pawn beside an enemy one: as just pushed by the waiting side, or about to be pushed.
fn add_double_push(setup: &mut Setup, rng: &mut Rng) {
    let just_pushed = rng.one_in(2);
    let color = if just_pushed { !setup.turn } else { setup.turn };
    let file = rng.below(8) as u8;
    let ahead = |rank| Square::at(file, color.rank(rank));
    (1..4).for_each(|rank| setup.board.clear(ahead(rank)));
    setup.board.put(ahead(if just_pushed { 3 } else { 1 }), Piece { color, role: Role::Pawn });
    for neighbour in super::Bitboard::of(ahead(3)).sideways() {
        if !rng.one_in(3) {
            setup.board.put(neighbour, Piece { color: !color, role: Role::Pawn });
        }
    }
    setup.en_passant = just_pushed.then_some(ahead(2));
}

fn add_king(setup: &mut Setup, color: Color, rng: &mut Rng) {
    let king = Piece { color, role: Role::King };
    if rng.one_in(2) {
        return setup.board.put(Square::new(rng.below(64) as u8), king);
    }
    let is_standard = rng.one_in(2);
    let king_file = if is_standard { 4 } else { rng.below(8) as u8 };
    for corner in [0, 7] {
        let file = if is_standard { corner } else { rng.below(8) as u8 };
        setup.board.put(Square::at(file, color.rank(0)), Piece { color, role: Role::Rook });
        if !rng.one_in(4) {
            setup.castling.push(CastlingClaim::File(color, file));
        }
    }
    setup.board.put(Square::at(king_file, color.rank(0)), king);
}

/// An endless mix for tests: random boards, and games of standard chess and double Chess960.
pub fn assorted(seed: u64) -> impl Iterator<Item = Position> {
    let mut rng = Rng::new(seed);
    std::iter::repeat_with(move || {
        let start = if rng.one_in(2) { Position::start() } else { chess960_start(&mut rng, true) };
        let mut positions: Vec<Position> = game(start, &mut rng).take(160).step_by(3).collect();
        positions.extend(std::iter::repeat_with(|| board(&mut rng)).take(150));
        positions
    })
    .flatten()
}
