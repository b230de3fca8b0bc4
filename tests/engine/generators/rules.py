"""A move generator on a dictionary of 0x88 squares, copied for each move. Square 0 is a8."""

from collections.abc import Iterator
from typing import NamedTuple

STRAIGHT, DIAGONAL = (1, -1, 16, -16), (15, -15, 17, -17)
STEPS = {"n": (14, -14, 18, -18, 31, -31, 33, -33), "b": DIAGONAL, "r": STRAIGHT}
CORNERS = {"K": 119, "Q": 112, "k": 7, "q": 0}
NAMES = {at: f"{'abcdefgh'[at % 16]}{8 - at // 16}" for at in range(128) if not at & 0x88}
SQUARES = {name: at for at, name in NAMES.items()}


class Board(NamedTuple):
    men: dict[int, str]
    white: bool
    rights: str
    passed: int | None

    def targets(self, origin: int) -> Iterator[int]:
        kind, is_white = self.men[origin].lower(), self.men[origin].isupper()
        pawn = (-15, -17) if is_white else (15, 17)
        for step in pawn if kind == "p" else STEPS.get(kind, STRAIGHT + DIAGONAL):
            to = origin + step
            while to in NAMES:
                yield to
                to = to + step if kind in "qrb" and to not in self.men else -1

    def is_attacked(self, at: int, by_white: bool) -> bool:
        return any(at in self.targets(origin) for origin, man in self.men.items() if man.isupper() == by_white)

    def after(self, move: str) -> "Board":
        origin, to, men = SQUARES[move[:2]], SQUARES[move[2:4]], dict(self.men)
        kind = men.pop(origin).lower()
        men[to] = (move[4:] or kind).upper() if self.white else move[4:] or kind
        if kind == "p" and to == self.passed:
            del men[origin // 16 * 16 + to % 16]
        if kind == "k" and abs(to - origin) == 2:
            men[(origin + to) // 2] = men.pop(origin + 3 if to > origin else origin - 4)
        kept = (right for right in self.rights if kind != "k" or right.isupper() != self.white)
        rights = "".join(right for right in kept if CORNERS[right] not in (origin, to))
        return Board(men, not self.white, rights, (origin + to) // 2 if kind == "p" and abs(to - origin) == 32 else None)

    def destinations(self, origin: int) -> Iterator[int]:
        men, kind, ahead = self.men, self.men[origin].lower(), -16 if self.white else 16
        for to in self.targets(origin):
            if men[to].isupper() != self.white if to in men else kind != "p" or to == self.passed:
                yield to
        if kind == "p" and origin + ahead not in men:
            yield origin + ahead
            if origin // 16 == (6 if self.white else 1) and origin + 2 * ahead not in men:
                yield origin + 2 * ahead
        for right in self.rights if kind == "k" else "":
            step = 1 if right in "Kk" else -1
            is_open = right.isupper() == self.white and not men.keys() & range(origin + step, CORNERS[right], step)
            if is_open and not any(self.is_attacked(at, not self.white) for at in (origin, origin + step)):
                yield origin + 2 * step

    def moves(self) -> Iterator[str]:
        for origin, man in self.men.items():
            for to in self.destinations(origin) if man.isupper() == self.white else ():
                move = NAMES[origin] + NAMES[to]
                after = self.after(move)
                king = next(at for at, other in after.men.items() if other == ("K" if self.white else "k"))
                if not after.is_attacked(king, after.white):
                    yield from [move + letter for letter in "qrbn"] if man in "Pp" and move[3] in "18" else [move]


def from_fen(fen: str) -> Board:
    rows, side, rights, passed = fen.split()[:4]
    cells = "".join("." * (8 if letter == "/" else int(letter)) if not letter.isalpha() else letter for letter in rows)
    men = {at: man for at, man in enumerate(cells) if man != "."}
    return Board(men, side == "w", rights.strip("-"), SQUARES.get(passed))
