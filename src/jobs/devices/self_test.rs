//! A few seconds of work for every kernel, all of it recounted by the reference generator.

use std::time::Instant;

use plyforge_core::backend::{Root, Stop, Tree, Watch};

use super::Check;
use crate::backend::{BackendChoice, Config, Counter, CrossCheck, Kernel};
use crate::chess::Position;
use crate::chess::random::{self, Rng};

const BOARDS: usize = 400;

/// The checks of the adapter at `index`.
pub fn run(index: usize, watch: &Watch) -> Vec<Check> {
    let config = Config {
        backend: BackendChoice::Gpu,
        adapter: Some(index.to_string()),
        kernel: Kernel::Fills,
        cross_check: CrossCheck::Full,
        ..Config::default()
    };
    let mut rng = Rng::new(1);
    let boards: Vec<Position> = std::iter::repeat_with(|| random::board(&mut rng)).take(BOARDS).collect();
    let trees: Vec<Tree> = boards.iter().map(|board| Tree::of(board, 3)).collect();
    let roots = boards.iter().map(|board| Root { position: board.into(), weight: 1 }).collect();
    let all_boards = Tree { roots, depth: 2 };
    // Merging these weights carries from word to word.
    let heavy = Tree { roots: vec![Root { position: (&Position::start()).into(), weight: u128::MAX >> 40 }], depth: 5 };

    let count = |config: &Config, trees: &[Tree]| Counter::open(config)?.count(trees, watch).map(drop);
    vec![
        timed("fills", || count(&config, &trees)),
        timed("tables", || count(&Config { kernel: Kernel::Tables, ..config.clone() }, &trees)),
        timed("merging", || count(&config, &[heavy])),
        timed("statistics", || Counter::open(&config)?.stats(&all_boards, watch).map(drop)),
    ]
}

fn timed(name: &'static str, check: impl FnOnce() -> Result<(), Stop>) -> Check {
    let started = Instant::now();
    let failure = check().err().map(|stop| stop.to_string());
    Check { name, seconds: started.elapsed().as_secs_f64(), failure }
}
