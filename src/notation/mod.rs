//! Text to chess and back: FEN, SAN, UCI moves and EPD operations. Errors carry spans.

mod diagnostic;
pub mod diagram;
pub mod fen;
pub mod moves;
pub mod named;
pub mod san;
pub mod uci;

pub use diagnostic::Diagnostic;
