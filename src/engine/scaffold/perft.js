// A perft command for your move generator. Fill in the four functions marked FILL IN, then:
//
//     plyforge verify --engine 'node perft.js'
//
// A move is UCI text: e2e4, e1g1 for castling, a7a8q for a promotion.

// Import or require your move generator here.

const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
// Set it if your generator also reads Shredder-FEN, and writes castling as e1h1 while `chess960` is on.
const KNOWS_CHESS960 = false;
let chess960 = false;

// FILL IN: forget the last position, and set up this one. The FEN has all six fields.
function setPosition(fen) {
  throw new Error("setPosition is not filled in");
}

// FILL IN: an array with each legal move.
function legalMoves() {
  throw new Error("legalMoves is not filled in");
}

// FILL IN: play one of those moves.
function makeMove(move) {
  throw new Error("makeMove is not filled in");
}

// FILL IN: take back `move`, which was the last. If you copy the board for each move, pop the copy.
function unmakeMove(move) {
  throw new Error("unmakeMove is not filled in");
}

// OPTIONAL: the position as a FEN and then " key " and its hash key, so that clocks and keys are checked too.
function describe() {
  return "";
}

function perft(depth, isRoot) {
  let total = 0;
  for (const move of legalMoves()) {
    let nodes = 1;
    if (depth > 1) {
      makeMove(move);
      nodes = perft(depth - 1, false);
      unmakeMove(move);
    }
    if (isRoot) console.log(`${move}: ${nodes}`);
    total += nodes;
  }
  return total;
}

function answer(line) {
  line = line.replace("position startpos", `position fen ${START}`);
  if (line === "uci") {
    console.log("id name perft scaffold");
    if (KNOWS_CHESS960) console.log("option name UCI_Chess960 type check default false");
    console.log("uciok");
  } else if (line === "isready") {
    console.log("readyok");
  } else if (line.startsWith("position fen ")) {
    const [fen, moves] = line.slice("position fen ".length).split(" moves ");
    setPosition(fen);
    for (const move of moves ? moves.split(" ") : []) makeMove(move);
  } else if (line.startsWith("go perft ")) {
    console.log(`\nNodes searched: ${perft(Number(line.split(" ")[2]), true)}`);
  } else if (line.startsWith("setoption name UCI_Chess960 value ")) {
    chess960 = line.endsWith("true");
  } else if (line === "d") {
    console.log(describe());
  } else if (line === "quit") {
    process.stdin.destroy();
  }
}

import("node:readline").then((readline) => readline.createInterface({ input: process.stdin }).on("line", answer));
