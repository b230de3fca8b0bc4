//! JSON files that name their format and version and end with a checksum.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// A file with statistics has version 2, so that a release which would drop them refuses it. Others have version 1.
const LATEST_VERSION: u64 = 2;

/// Why a plan or a result cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("{0}")]
    Damaged(String),
    #[error("it has format version {0}, which needs a later plyforge")]
    TooNew(u64),
}

pub fn damaged(reason: impl ToString) -> Unreadable {
    Unreadable::Damaged(reason.to_string())
}

/// The file's text and its checksum.
pub fn seal(format: &str, has_stats: bool, content: &impl Serialize) -> (String, String) {
    let version = if has_stats { LATEST_VERSION } else { 1 };
    let mut fields = Map::from_iter([("format".into(), format.into()), ("version".into(), version.into())]);
    if let Ok(Value::Object(content)) = serde_json::to_value(content) {
        fields.extend(content);
    }
    let mut object = Value::Object(fields);
    let checksum = hash(object.to_string().as_bytes());
    object["checksum"] = checksum.clone().into();
    (format!("{object:#}\n"), checksum)
}

/// The content and its checksum. That covers the compact JSON, so white space may change.
pub fn open<T: DeserializeOwned>(format: &str, bytes: &[u8]) -> Result<(T, String), Unreadable> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut fields: Map<String, Value> =
        serde_json::from_str(&text).map_err(|error| damaged(format_args!("it is not a JSON object ({error})")))?;
    let claimed = fields.shift_remove("checksum");
    let object = Value::Object(fields);
    if object["format"] != format {
        return Err(damaged(format_args!("it is not a {format} file")));
    }
    let checksum = hash(object.to_string().as_bytes());
    if claimed.as_ref().and_then(Value::as_str) != Some(&checksum) {
        return Err(damaged("its checksum is wrong"));
    }
    match object["version"].as_u64() {
        Some(1..=LATEST_VERSION) => Ok((serde_json::from_value(object).map_err(damaged)?, checksum)),
        Some(later) if later > LATEST_VERSION => Err(Unreadable::TooNew(later)),
        _ => Err(damaged("it has no version")),
    }
}

/// BLAKE3, in hexadecimal.
pub fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_white_space_may_change() {
        let (text, checksum) = seal("sample", false, &json!({"nodes": "12"}));
        let opened = |text: &str| open::<Value>("sample", text.as_bytes()).map(|(_, checksum)| checksum);
        assert_eq!(opened(&text.replace('\n', "\r\n")), Ok(checksum));
        assert_eq!(opened(&text.replace("\"12\"", "\"13\"")), Err(damaged("its checksum is wrong")));
        assert!((0..text.len() - 1).all(|length| opened(&text[..length]).is_err()));
        assert!(open::<Value>("other", text.as_bytes()).is_err());
    }

    #[test]
    fn a_later_version_is_told_from_damage() {
        let (text, _) = seal("sample", false, &json!({"version": 3}));
        assert_eq!(open::<Value>("sample", text.as_bytes()), Err(Unreadable::TooNew(3)));
    }
}
