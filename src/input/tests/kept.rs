//! `--keep`.

use serde_json::{Value, json};

use super::*;

fn keeping(text: &str, names: &[&str]) -> Vec<Entry> {
    let keep = Keep { all: names.is_empty(), names: names.iter().map(ToString::to_string).collect() };
    read_as(text, ReadOptions { keep, ..ReadOptions::default() })
}

fn kept(entry: &Entry) -> Value {
    entry.source.kept.as_ref().unwrap().fields().map(|(name, cell)| (name, json!(cell))).collect()
}

#[test]
fn every_form_keeps_its_fields_with_their_types() {
    for (text, name) in [
        ("fen,acd\nstartpos,12", "acd"),
        (r#"{"fen": "startpos", "acd": 12}"#, "acd"),
        ("startpos acd 12;", "acd"),
        ("[acd \"12\"] *", "ACD"),
    ] {
        assert_eq!(kept(&keeping(text, &[name])[0]), json!({name: 12}), "{text}");
    }
    let table = keeping("fen,id,n,x,ok,big\nbad,007,?,1,true,1\n@S,12,+5,0.5,False,99999999999999999999", &[]);
    assert_eq!(kept(&table[0]), json!({"fen": "bad", "id": "007", "n": null, "x": 1.0, "ok": true, "big": "1"}));
    assert_eq!(json!([kept(&table[1])["id"], kept(&table[1])["n"]]), json!(["12", 5]));
    let nested = keeping(r#"{"fen": "@S", "tags": ["x y", "z"], "by": {"a": 1}}"#, &["tags", "by"]);
    assert_eq!(kept(&nested[0]), json!({"tags": ["x y", "z"], "by": {"a": 1}}));
}

#[test]
fn what_comes_too_late_for_a_column_is_in_a_warning() {
    let text = "@K acd 1;\n".repeat(60_000) + "@K acd deep; c0 \"late\";";
    let last = keeping(&text, &[]).pop().unwrap();
    assert_eq!(kept(&last), json!({"acd": "deep", "c0": "late"}));
    let [one, other] = &last.source.warnings[..] else { panic!("{last:?}") };
    assert!(one.message.contains("'acd' = 'deep'") && other.message.contains("'c0' = 'late'"));
    assert_eq!(outline(&keeping("@K", &["acd"])), ["@K [not-found]"]);
}

#[test]
fn dates_and_times_are_written_as_in_iso_8601() {
    let dates = [0, 11_016, 19_782, -1].map(|days| Cell::Date(days).to_string());
    assert_eq!(dates, ["1970-01-01", "2000-02-29", "2024-02-29", "1969-12-31"]);
    assert_eq!(Cell::Timestamp { micros: -500_000, is_utc: true }.to_string(), "1969-12-31T23:59:59.500000Z");
}
