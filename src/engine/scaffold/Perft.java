// A perft command for your move generator. Save it as Perft.java, fill in the four methods marked
// FILL IN, then:
//
//     javac -cp YOUR_CLASSES Perft.java && plyforge verify --engine 'java -cp .:YOUR_CLASSES Perft'
//
// A move is UCI text: e2e4, e1g1 for castling, a7a8q for a promotion.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
// Import your move generator here.

public class Perft {
    static final String START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
    /** Set it if your generator also reads Shredder-FEN, and writes castling as e1h1 while `chess960` is on. */
    static final boolean KNOWS_CHESS960 = false;
    static boolean chess960 = false;

    // Keep your board here, in a static field.

    /** FILL IN: forget the last position, and set up this one. The FEN has all six fields. */
    static void setPosition(String fen) {
        throw new UnsupportedOperationException("setPosition is not filled in");
    }

    /** FILL IN: each legal move. */
    static List<String> legalMoves() {
        throw new UnsupportedOperationException("legalMoves is not filled in");
    }

    /** FILL IN: play one of those moves. */
    static void makeMove(String move) {
        throw new UnsupportedOperationException("makeMove is not filled in");
    }

    /** FILL IN: take back this move, which was the last. If you copy the board for each move, pop the copy. */
    static void unmakeMove(String move) {
        throw new UnsupportedOperationException("unmakeMove is not filled in");
    }

    /** OPTIONAL: the position as a FEN and then " key " and its hash key, so that clocks and keys are checked too. */
    static String describe() {
        return "";
    }

    static long perft(int depth, boolean isRoot) {
        long total = 0;
        for (String move : legalMoves()) {
            long nodes = 1;
            if (depth > 1) {
                makeMove(move);
                nodes = perft(depth - 1, false);
                unmakeMove(move);
            }
            if (isRoot) System.out.println(move + ": " + nodes);
            total += nodes;
        }
        return total;
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null && !line.equals("quit"); ) {
            line = line.replace("position startpos", "position fen " + START);
            if (line.equals("uci")) {
                System.out.println("id name perft scaffold");
                if (KNOWS_CHESS960) System.out.println("option name UCI_Chess960 type check default false");
                System.out.println("uciok");
            } else if (line.equals("isready")) {
                System.out.println("readyok");
            } else if (line.startsWith("position fen ")) {
                String[] parts = line.substring("position fen ".length()).split(" moves ");
                setPosition(parts[0]);
                for (String move : parts.length > 1 ? parts[1].split(" ") : new String[0]) makeMove(move);
            } else if (line.startsWith("setoption name UCI_Chess960 value ")) {
                chess960 = line.endsWith("true");
            } else if (line.equals("d")) {
                System.out.println(describe());
            } else if (line.startsWith("go perft ")) {
                long total = perft(Integer.parseInt(line.split(" ")[2]), true);
                System.out.println("\nNodes searched: " + total);
            }
            System.out.flush();
        }
    }
}
