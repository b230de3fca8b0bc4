"""A perft command for your move generator. Fill in the four functions marked FILL IN, then:

    plyforge verify --engine 'python3 perft.py'

A move is UCI text: e2e4, e1g1 for castling, a7a8q for a promotion.
"""

import sys

# Import your move generator here.

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
# Set it if your generator also reads Shredder-FEN, and writes castling as e1h1 while `chess960` is on.
KNOWS_CHESS960 = False
chess960 = False


def set_position(fen: str) -> None:
    """FILL IN: forget the last position, and set up this one. The FEN has all six fields."""
    raise NotImplementedError("set_position is not filled in")


def legal_moves() -> list[str]:
    """FILL IN: each legal move."""
    raise NotImplementedError("legal_moves is not filled in")


def make_move(move: str) -> None:
    """FILL IN: play one of those moves."""
    raise NotImplementedError("make_move is not filled in")


def unmake_move(move: str) -> None:
    """FILL IN: take back `move`, which was the last. If you copy the board for each move, pop the copy."""
    raise NotImplementedError("unmake_move is not filled in")


def describe() -> str:
    """OPTIONAL: the position as a FEN and then " key " and its hash key, so that clocks and keys are checked too."""
    return ""


def perft(depth: int, is_root: bool) -> int:
    total = 0
    for move in legal_moves():
        nodes = 1
        if depth > 1:
            make_move(move)
            nodes = perft(depth - 1, False)
            unmake_move(move)
        if is_root:
            print(f"{move}: {nodes}")
        total += nodes
    return total


def main() -> None:
    global chess960
    for line in map(str.strip, sys.stdin):
        line = line.replace("position startpos", f"position fen {START}")
        if line == "uci":
            print("id name perft scaffold")
            if KNOWS_CHESS960:
                print("option name UCI_Chess960 type check default false")
            print("uciok")
        elif line == "isready":
            print("readyok")
        elif line.startswith("position fen "):
            fen, _, moves = line.removeprefix("position fen ").partition(" moves ")
            set_position(fen)
            for move in moves.split():
                make_move(move)
        elif line.startswith("go perft "):
            print(f"\nNodes searched: {perft(int(line.split()[2]), True)}")
        elif line.startswith("setoption name UCI_Chess960 value "):
            chess960 = line.endswith("true")
        elif line == "d":
            print(describe())
        elif line == "quit":
            break
        sys.stdout.flush()


if __name__ == "__main__":
    main()
