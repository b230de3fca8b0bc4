//! Text to chess and back: FEN, SAN, UCI moves and EPD operations. Errors carry spans.

mod diagnostic;
pub mod diagram;
pub mod epd;
pub mod fen;
pub mod moves;
pub mod named;
pub mod number;
pub mod san;
pub mod uci;
mod word;

pub use diagnostic::{Diagnostic, Excerpt};
pub use word::Word;
