//! The board as a picture in plain text.

use std::fmt::Write;

use crate::chess::{Piece, Position, Square};

/// Nine lines with white at the bottom, each indented by `indent` and ended by a newline.
pub fn draw(position: &Position, indent: &str) -> String {
    let mut picture = String::new();
    for rank in (0..8).rev() {
        let _ = write!(picture, "{indent}{} ", rank + 1);
        for file in 0..8 {
            picture.push(' ');
            picture.push(position.board().piece_at(Square::at(file, rank)).map_or('.', Piece::letter));
        }
        picture.push('\n');
    }
    picture + indent + "   a b c d e f g h\n"
}
