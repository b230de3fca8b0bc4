/* A perft command for your move generator, in C or C++. Fill in the four functions marked FILL IN, then:
 *
 *     cc -O2 perft.c YOUR_SOURCES -o perft && plyforge verify --engine ./perft
 *
 * A move is UCI text: e2e4, e1g1 for castling, a7a8q for a promotion.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
/* Include your move generator here. */

#define UNFINISHED() (fprintf(stderr, "%s is not filled in\n", __func__), exit(1))
enum { MOST_MOVES = 512 };
typedef char MoveText[8];
#define START "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
/* Set it if your generator also reads Shredder-FEN, and writes castling as e1h1 while `chess960` is on. */
#define KNOWS_CHESS960 0
int chess960 = 0;

/* FILL IN: forget the last position, and set up this one. The FEN has all six fields. */
static void set_position(const char *fen) {
    UNFINISHED();
}

/* FILL IN: write each legal move into `moves`, and return how many there are. */
static int legal_moves(MoveText *moves) {
    UNFINISHED();
}

/* FILL IN: play one of those moves. */
static void make_move(const char *move) {
    UNFINISHED();
}

/* FILL IN: take back `move`, which was the last. If you copy the board for each move, pop the copy. */
static void unmake_move(const char *move) {
    UNFINISHED();
}

/* OPTIONAL: print the position as a FEN and then " key " and its hash key, so that clocks and keys are checked too. */
static void describe(void) {
}

static unsigned long long perft(int depth, int is_root) {
    MoveText moves[MOST_MOVES];
    int count = legal_moves(moves);
    unsigned long long total = 0;
    for (int i = 0; i < count; i++) {
        unsigned long long nodes = 1;
        if (depth > 1) {
            make_move(moves[i]);
            nodes = perft(depth - 1, 0);
            unmake_move(moves[i]);
        }
        if (is_root) printf("%s: %llu\n", moves[i], nodes);
        total += nodes;
    }
    return total;
}

int main(void) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        int depth;
        line[strcspn(line, "\r\n")] = '\0';
        if (strcmp(line, "uci") == 0) {
            puts("id name perft scaffold");
            if (KNOWS_CHESS960) puts("option name UCI_Chess960 type check default false");
            puts("uciok");
        } else if (strcmp(line, "isready") == 0) {
            puts("readyok");
        } else if (strncmp(line, "position ", 9) == 0) {
            char *moves = strstr(line, " moves ");
            if (moves) *moves = '\0';
            set_position(strcmp(line, "position startpos") == 0 ? START : line + 13);
            MoveText move;
            for (int at = 7, length; moves && sscanf(moves + at, "%7s%n", move, &length) == 1; at += length) {
                make_move(move);
            }
        } else if (sscanf(line, "go perft %d", &depth) == 1) {
            printf("\nNodes searched: %llu\n", perft(depth, 1));
        } else if (strncmp(line, "setoption name UCI_Chess960 value ", 34) == 0) {
            chess960 = strcmp(line + 34, "true") == 0;
        } else if (strcmp(line, "d") == 0) {
            describe();
        } else if (strcmp(line, "quit") == 0) {
            break;
        }
        fflush(stdout);
    }
    return 0;
}
