//! Words in a line of text, as the users of each system type them.

/// What keeps the words of a command apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Posix,
    /// Both kinds of quote group, and a backslash is a letter of a path.
    Windows,
}

/// Stands for a backslash while words are split. No argument of a process can hold it.
const HIDDEN_BACKSLASH: &str = "\0";

impl Quoting {
    pub const HERE: Quoting = if cfg!(windows) { Quoting::Windows } else { Quoting::Posix };

    /// Splits at spaces outside quotes, and expands nothing.
    pub fn split(self, text: &str) -> Result<Vec<String>, shell_words::ParseError> {
        if self == Quoting::Posix {
            return shell_words::split(text);
        }
        let words = shell_words::split(&text.replace('\\', HIDDEN_BACKSLASH))?;
        Ok(words.iter().map(|word| word.replace(HIDDEN_BACKSLASH, "\\")).collect())
    }

    /// What [`Quoting::split`] takes apart again.
    pub fn join(self, words: &[String]) -> String {
        self.join_with(words, |word| format!("'{}'", word.replace('\'', r#"'"'"'"#)))
    }

    /// A command to paste into the system's shell. Those of Windows share only the double quote.
    pub fn join_for_shell(self, words: &[String]) -> String {
        self.join_with(words, |word| {
            // Backslashes are doubled only before a quote.
            let parts = word.split('"').map(|part| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]));
            format!("\"{}\"", parts.collect::<Vec<_>>().join("\\\""))
        })
    }

    fn join_with(self, words: &[String], quote_for_windows: impl Fn(&str) -> String) -> String {
        if self == Quoting::Posix {
            return shell_words::join(words);
        }
        let is_plain = |word: &str| word.chars().all(|letter| letter.is_alphanumeric() || r"\/:._-+=".contains(letter));
        let quote =
            |word: &String| if !word.is_empty() && is_plain(word) { word.clone() } else { quote_for_windows(word) };
        words.iter().map(quote).collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_keep_their_backslashes() {
        let split = |text| Quoting::Windows.split(text).unwrap();
        assert_eq!(split(r"C:\dir\engine.exe arg"), [r"C:\dir\engine.exe", "arg"]);
        assert_eq!(
            split(r#""C:\O'Neil Files\engine" '\\host\net\' .\a"#),
            [r"C:\O'Neil Files\engine", r"\\host\net\", r".\a"]
        );
        assert_eq!(Quoting::Posix.split(r"my\ engine").unwrap(), ["my engine"]);
    }

    #[test]
    fn joined_words_split_again() {
        let words = [r"C:\my dir\", "", "it's", "a\"b", "#1", "*", "$HOME"].map(String::from);
        for quoting in [Quoting::Posix, Quoting::Windows] {
            assert_eq!(quoting.split(&quoting.join(&words)).unwrap(), words);
        }
    }

    #[test]
    fn a_command_for_windows_has_double_quotes() {
        let words = ["bisect", r"C:\e.exe", r"'C:\my dir\e' -x", r#"a\"b c\"#].map(String::from);
        assert_eq!(Quoting::Windows.join_for_shell(&words), r#"bisect C:\e.exe "'C:\my dir\e' -x" "a\\\"b c\\""#);
    }
}
