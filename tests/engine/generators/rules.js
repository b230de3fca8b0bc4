// A 0x88 move generator that copies the board for each move. Square 0 is a8.

const STRAIGHT = [1, -1, 16, -16];
const DIAGONAL = [15, -15, 17, -17];
const STEPS = { n: [14, -14, 18, -18, 31, -31, 33, -33], b: DIAGONAL, r: STRAIGHT, P: [-15, -17], p: [15, 17] };
const CORNERS = { K: 119, Q: 112, k: 7, q: 0 };

const square = (name) => (8 - name[1]) * 16 + "abcdefgh".indexOf(name[0]);
const name = (at) => "abcdefgh"[at % 16] + (8 - (at >> 4));
const isWhite = (man) => man < "a";
const squaresOf = (men, white) => [...men.keys()].filter((at) => men[at] && isWhite(men[at]) === white);

function fromFen(fen) {
  const [rows, side, rights, passed] = fen.split(" ");
  const men = [...rows].flatMap((letter) => (letter > "9" ? letter : Array(Number(letter) || 8).fill("")));
  return { men, white: side === "w", rights: [...rights.replace("-", "")], passed: square(passed) };
}

function targets(men, from) {
  const kind = men[from].toLowerCase();
  const found = [];
  for (const step of STEPS[men[from]] ?? STEPS[kind] ?? [...STRAIGHT, ...DIAGONAL]) {
    for (let to = from + step; !(to & 0x88); to += step) {
      found.push(to);
      if (men[to] || !"qrb".includes(kind)) break;
    }
  }
  return found;
}

const isAttacked = (men, at, white) => squaresOf(men, white).some((from) => targets(men, from).includes(at));

function after({ men: before, white, rights, passed }, move) {
  const [from, to, men] = [square(move), square(move.slice(2)), [...before]];
  const kind = men[from].toLowerCase();
  [men[from], men[to]] = ["", white ? (move[4] ?? kind).toUpperCase() : (move[4] ?? kind)];
  if (kind === "p" && to === passed) men[(from & 0x70) + (to & 7)] = "";
  if (kind === "k" && Math.abs(to - from) === 2) {
    [men[(from + to) / 2], men[to > from ? from + 3 : from - 4]] = [white ? "R" : "r", ""];
  }
  const isKept = (right) => ![from, to].includes(CORNERS[right]) && (kind !== "k" || isWhite(right) !== white);
  const isDoublePush = kind === "p" && Math.abs(to - from) === 32;
  return { men, white: !white, rights: rights.filter(isKept), passed: isDoublePush ? (from + to) / 2 : -1 };
}

function destinations({ men, white, rights, passed }, from) {
  const [kind, ahead] = [men[from].toLowerCase(), white ? -16 : 16];
  const found = targets(men, from).filter((to) => (men[to] ? isWhite(men[to]) !== white : kind !== "p" || to === passed));
  if (kind === "p" && !men[from + ahead]) {
    found.push(from + ahead);
    if (from >> 4 === (white ? 6 : 1) && !men[from + 2 * ahead]) found.push(from + 2 * ahead);
  }
  for (const right of kind === "k" ? rights.filter((right) => isWhite(right) === white) : []) {
    const step = Math.sign(CORNERS[right] - from);
    const isOpen = [1, 2, step > 0 ? 2 : 3].every((distance) => !men[from + distance * step]);
    if (isOpen && ![from, from + step].some((at) => isAttacked(men, at, !white))) found.push(from + 2 * step);
  }
  return found;
}

function moves(board) {
  const isSafe = (move) => {
    const { men, white } = after(board, move);
    return !isAttacked(men, men.indexOf(white ? "k" : "K"), white);
  };
  return squaresOf(board.men, board.white).flatMap((from) => {
    const plain = destinations(board, from).map((to) => name(from) + name(to)).filter(isSafe);
    const promotes = (move) => "Pp".includes(board.men[from]) && "18".includes(move[3]);
    return plain.flatMap((move) => (promotes(move) ? [..."qrbn"].map((letter) => move + letter) : move));
  });
}

module.exports = { fromFen, after, moves };
