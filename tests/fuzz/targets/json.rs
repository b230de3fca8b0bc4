//! JSON. Random bytes are seldom valid, so each byte also picks a piece of a document that is.

#![no_main]

const KEYS: [&str; 24] = [
    "fen", "position", "startpos", "name", "depth", "depths", "nodes", "expected", "results", "0", "1", "D2", "stats",
    "captures", "column", "moves", "pgn", "solution", "mate", "bm", "themes", "eval", "data", "",
];
const VALUES: [&str; 16] = [
    "0", "1", "2", "20", "-1", "null", "true", "\"\"", "\"startpos\"", "\"6k1/5ppp/8/8/8/8/8/R3K3 w - -\"", "\"e4 e5\"",
    "\"Ra8\"", "\"D1 20\"", "\"Mate in one é\"", "\"captures\"", "\"[Round \\\"\\u00e9\\\"]\\n1. d4 -- *\"",
];

fn value(bytes: &mut impl Iterator<Item = u8>, nesting: u8) -> String {
    let byte = usize::from(bytes.next().unwrap_or(0));
    if byte < 128 || nesting == 40 {
        return VALUES[byte % VALUES.len()].to_owned();
    }
    let is_list = byte < 176;
    let mut child = || {
        let key = KEYS[usize::from(bytes.next()?) % KEYS.len()];
        Some(if is_list { String::new() } else { format!("\"{key}\": ") } + &value(bytes, nesting + 1))
    };
    let children = (0..byte % 6).filter_map(|_| child()).collect::<Vec<_>>().join(",\n");
    if is_list { format!("[{children}]") } else { format!("{{{children}}}") }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    plyforge_fuzz::file(&[b"[\n", bytes, b"]"].concat());
    plyforge_fuzz::file(format!("[\n{}]", value(&mut bytes.iter().copied(), 0)).as_bytes());
});
