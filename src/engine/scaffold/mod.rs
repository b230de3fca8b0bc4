//! Short programs that put a perft command round a move generator which has none.

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    /// C99, which also compiles as C++
    #[value(aliases = ["cpp", "c++"])]
    C,
    #[value(alias = "rs")]
    Rust,
    #[value(alias = "py")]
    Python,
    /// For Node.js, as a script or as a module
    #[value(alias = "js")]
    Javascript,
    Java,
}

impl Language {
    pub fn scaffold(self) -> &'static str {
        match self {
            Language::C => include_str!("perft.c"),
            Language::Rust => include_str!("perft.rs.txt"),
            Language::Python => include_str!("perft.py"),
            Language::Javascript => include_str!("perft.js"),
            Language::Java => include_str!("Perft.java"),
        }
    }
}
