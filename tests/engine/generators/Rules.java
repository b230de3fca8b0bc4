import java.util.ArrayList;
import java.util.List;

/** A 0x88 move generator that copies the board for each move. Square 0 is a8. */
record Rules(char[] men, boolean white, String rights, int passed) {
    static final int[] KING = {1, -1, 16, -16, 15, -15, 17, -17}, KNIGHT = {14, -14, 18, -18, 31, -31, 33, -33};
    static final int[] CORNERS = {119, 112, 7, 0};

    static int square(String name) { return ('8' - name.charAt(1)) * 16 + name.charAt(0) - 'a'; }
    static String name(int at) { return "" + (char) ('a' + at % 16) + (8 - at / 16); }
    static char own(char letter, boolean white) { return white ? Character.toUpperCase(letter) : Character.toLowerCase(letter); }
    boolean holds(int at, char letter, boolean side) { return (at & 0x88) == 0 && men[at] != 0 && men[at] == own(letter, side); }

    static Rules fromFen(String fen) {
        String[] fields = fen.split(" ");
        char[] men = new char[128];
        int at = 0;
        for (char letter : fields[0].toCharArray()) {
            if (letter > '9') men[at++] = letter;
            else at += letter == '/' ? 8 : letter - '0';
        }
        return new Rules(men, fields[1].equals("w"), fields[2], fields[3].equals("-") ? -1 : square(fields[3]));
    }

    boolean isAttacked(int target, boolean side) {
        for (int i = 0; i < 8; i++) {
            int at = target + KING[i];
            if (holds(at, 'k', side) || holds(target + KNIGHT[i], 'n', side)) return true;
            if (i >= 4 && KING[i] > 0 == side && holds(at, 'p', side)) return true;
            while ((at & 0x88) == 0 && men[at] == 0) at += KING[i];
            if (holds(at, 'q', side) || holds(at, i < 4 ? 'r' : 'b', side)) return true;
        }
        return false;
    }

    Rules after(String move) {
        int from = square(move), to = square(move.substring(2));
        char[] next = men.clone();
        char kind = own(men[from], false);
        next[to] = own(move.length() > 4 ? move.charAt(4) : kind, white);
        next[from] = 0;
        if (kind == 'p' && to == passed) next[(from & 0x70) + (to & 7)] = 0;
        if (kind == 'k' && Math.abs(to - from) == 2) {
            next[(from + to) / 2] = own('r', white);
            next[to > from ? from + 3 : from - 4] = 0;
        }
        String kept = rights;
        for (int i = 0; i < 4; i++) {
            if (from == CORNERS[i] || to == CORNERS[i] || kind == 'k' && i < 2 == white) kept = kept.replace("KQkq".charAt(i), '-');
        }
        return new Rules(next, !white, kept, kind == 'p' && Math.abs(to - from) == 32 ? (from + to) / 2 : -1);
    }

    void add(List<String> moves, int from, int to) {
        String move = name(from) + name(to);
        Rules next = after(move);
        if (next.isAttacked(new String(next.men).indexOf(own('k', white)), !white)) return;
        boolean promotes = holds(from, 'p', white) && (to < 8 || to >= 112);
        for (String letter : (promotes ? "qrbn" : "").split("")) moves.add(move + letter);
    }

    List<String> moves() {
        List<String> moves = new ArrayList<>();
        int ahead = white ? -16 : 16;
        for (int from = 0; from < 128; from++) {
            char kind = own(men[from], false);
            if (!holds(from, kind, white)) continue;
            if (kind == 'p' && men[from + ahead] == 0) {
                add(moves, from, from + ahead);
                if (from / 16 == (white ? 6 : 1) && men[from + 2 * ahead] == 0) add(moves, from, from + 2 * ahead);
            }
            for (int i = kind == 'b' || kind == 'p' ? 4 : 0; i < (kind == 'r' ? 4 : 8); i++) {
                int step = kind == 'n' ? KNIGHT[i] : KING[i];
                for (int to = from + step; (to & 0x88) == 0 && !holds(to, men[to], white); to += step) {
                    if (kind != 'p' || step < 0 == white && (men[to] != 0 || to == passed)) add(moves, from, to);
                    if (men[to] != 0 || "qrb".indexOf(kind) < 0) break;
                }
            }
            for (int step = -1; kind == 'k' && step <= 1; step += 2) {
                if (rights.indexOf(own(step > 0 ? 'k' : 'q', white)) < 0) continue;
                boolean isOpen = men[from + step] + men[from + 2 * step] + (step > 0 ? 0 : men[from - 3]) == 0;
                if (isOpen && !isAttacked(from, !white) && !isAttacked(from + step, !white)) add(moves, from, from + 2 * step);
            }
        }
        return moves;
    }
}
