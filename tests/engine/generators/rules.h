/* A 0x88 move generator that copies the board for each move. Square 0 is a8. */
#include <ctype.h>

typedef struct { char at[128]; int white, rights, passed; } Board;
static Board stack[512], *top = stack;
static const int KING[] = {1, -1, 16, -16, 15, -15, 17, -17}, KNIGHT[] = {14, -14, 18, -18, 31, -31, 33, -33};
static const int CORNERS[] = {119, 112, 7, 0};

static int square(const char *name) { return ('8' - name[1]) * 16 + name[0] - 'a'; }
static char own(char letter, int white) { return (char)(white ? toupper(letter) : tolower(letter)); }
static int holds(int at, char letter, int white) { return !(at & 0x88) && top->at[at] == own(letter, white); }

static void read_fen(const char *fen) {
    char board[90], side, rights[5], passed[3];
    sscanf(fen, "%89s %c %4s %2s", board, &side, rights, passed);
    memset(top = stack, 0, sizeof *top);
    for (int i = 0, at = 0; board[i]; i++) {
        if (isalpha(board[i])) top->at[at++] = board[i];
        else at += board[i] == '/' ? 8 : board[i] - '0';
    }
    for (int i = 0; i < 4; i++) top->rights |= (strchr(rights, "KQkq"[i]) != NULL) << i;
    top->white = side == 'w';
    top->passed = passed[0] == '-' ? -1 : square(passed);
}

static int attacked(int target, int white) {
    for (int i = 0; i < 8; i++) {
        int at = target + KING[i];
        if (holds(at, 'k', white) || holds(target + KNIGHT[i], 'n', white)) return 1;
        if (i >= 4 && (KING[i] > 0) == white && holds(at, 'p', white)) return 1;
        while (!(at & 0x88) && !top->at[at]) at += KING[i];
        if (holds(at, 'q', white) || holds(at, i < 4 ? 'r' : 'b', white)) return 1;
    }
    return 0;
}

static void play(const char *move) {
    int from = square(move), to = square(move + 2), kind = tolower(top->at[from]);
    top[1] = top[0];
    top++;
    top->at[to] = own(move[4] ? move[4] : (char)kind, top->white);
    top->at[from] = 0;
    if (kind == 'p' && to == top->passed) top->at[(from & 0x70) + (to & 7)] = 0;
    if (kind == 'k' && abs(to - from) == 2) {
        top->at[(from + to) / 2] = own('r', top->white);
        top->at[to > from ? from + 3 : from - 4] = 0;
    }
    for (int i = 0; i < 4; i++) {
        if (from == CORNERS[i] || to == CORNERS[i] || (kind == 'k' && (i < 2) == top->white)) top->rights &= ~(1 << i);
    }
    top->passed = kind == 'p' && abs(to - from) == 32 ? (from + to) / 2 : -1;
    top->white = !top->white;
}

static int add(char (*moves)[8], int count, int from, int to) {
    int promotes = tolower(top->at[from]) == 'p' && (to < 8 || to >= 112);
    for (int i = 0; i < (promotes ? 4 : 1); i++) {
        sprintf(moves[count], "%c%c%c%c%c", 'a' + from % 16, '8' - from / 16, 'a' + to % 16, '8' - to / 16, promotes * "qrbn"[i]);
        play(moves[count]);
        count += !attacked((int)((char *)memchr(top->at, own('k', !top->white), 128) - top->at), top->white);
        top--;
    }
    return count;
}

static int generate(char (*moves)[8]) {
    int count = 0, white = top->white, ahead = white ? -16 : 16;
    const char *at = top->at;
    for (int from = 0; from < 128; from++) {
        int kind = tolower(at[from]);
        if (!kind || !holds(from, (char)kind, white)) continue;
        if (kind == 'p' && !at[from + ahead]) {
            count = add(moves, count, from, from + ahead);
            if (from / 16 == (white ? 6 : 1) && !at[from + 2 * ahead]) count = add(moves, count, from, from + 2 * ahead);
        }
        for (int i = kind == 'b' || kind == 'p' ? 4 : 0; i < (kind == 'r' ? 4 : 8); i++) {
            int step = kind == 'n' ? KNIGHT[i] : KING[i];
            for (int to = from + step; !(to & 0x88) && !(at[to] && holds(to, at[to], white)); to += step) {
                if (kind != 'p' || ((step < 0) == white && (at[to] || to == top->passed))) count = add(moves, count, from, to);
                if (at[to] || !strchr("qrb", kind)) break;
            }
        }
        for (int wing = 0, step = 1; kind == 'k' && wing < 2; wing++, step = -1) {
            int is_open = top->rights >> (wing + 2 * !white) & 1 && !at[from + step] && !at[from + 2 * step] && !(wing && at[from - 3]);
            if (is_open && !attacked(from, !white) && !attacked(from + step, !white)) count = add(moves, count, from, from + 2 * step);
        }
    }
    return count;
}
