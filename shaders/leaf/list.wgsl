// The moves of a parent that must be made. Each entry is for one piece, or for one kind of pawn move.
#import shared/bits leaf/axes

// Enough for a game's first pieces and a second queen. AMD's compiler keeps a shorter list in registers.
const LIST_CAPACITY = 14u;

// An entry is a partial move as in `PieceMoves`, and its destinations in classes 3 and 2 of classes.wgsl.
const ENTRY_WORDS = 5u;
const ALL_REPLIES = 1u;
const KING_REPLIES = 3u;

// The host declares `list_words`, an array of LIST_WORDS: in private memory for one lane or, where a compiler would
// spill that, in the workgroup's for LIST_LANES of them.
const LIST_WORDS = LIST_CAPACITY * ENTRY_WORDS * LIST_LANES;
var<private> list_lane: u32;

fn place_of(word: u32) -> u32 {
    return word * LIST_LANES + list_lane % LIST_LANES;
}

// In a partial move, this says that the origin is a distance from the destination.
const RELATIVE = 1u << 31u;

struct List {
    // Empty entries take their places too, so that neighbouring lanes write side by side.
    length: u32,
    // For each class, a bit for each entry that has such moves.
    for_all_replies: u32,
    for_king_replies: u32,
}

fn with_entry(list: List, partial_move: u32, for_all_replies: Bitboard) -> List {
    list_words[place_of(list.length * ENTRY_WORDS)] = partial_move;
    let entries = list.for_all_replies | store_set(list.length, ALL_REPLIES, for_all_replies);
    return List(list.length + 1u, entries, list.for_king_replies);
}

// Adds to the last entry.
fn with_king_replies(list: List, destinations: Bitboard) -> List {
    let entries = list.for_king_replies | store_set(list.length - 1u, KING_REPLIES, destinations);
    return List(list.length, list.for_all_replies, entries);
}

// Returns the entry's bit, if there are any `destinations`.
fn store_set(entry: u32, replies: u32, destinations: Bitboard) -> u32 {
    if may_have(destinations) {
        list_words[place_of(entry * ENTRY_WORDS + replies)] = destinations.x;
        list_words[place_of(entry * ENTRY_WORDS + replies + 1u)] = destinations.y;
    }
    return u32(has_any(destinations)) << entry;
}

fn has_room(list: List) -> bool {
    return list.length < LIST_CAPACITY;
}

// Takes the lowest of `entries`: its destinations for these `replies`, and its partial move.
fn take_entry(entries: ptr<function, u32>, replies: u32) -> vec3<u32> {
    let first = countOneBits(~*entries & (*entries - 1u)) * ENTRY_WORDS;
    *entries &= *entries - 1u;
    let destinations = vec2(list_words[place_of(first + replies)], list_words[place_of(first + replies + 1u)]);
    return vec3(destinations, list_words[place_of(first)]);
}
