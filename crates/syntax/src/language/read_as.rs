//! Everything beside its bytes that decides what a file's text and facts are.

use std::fmt;

use super::Language;
use crate::Decoding;

/// How a file is read. The same bytes, read in the same way, are analysed once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ReadAs {
    /// Its language.
    pub language: Language,
    /// How its bytes become text.
    pub decoding: Decoding,
    /// Whether Universal Ctags was there to find its definitions.
    pub has_tags: bool,
}

impl From<Language> for ReadAs {
    fn from(language: Language) -> Self {
        Self { language, decoding: Decoding::default(), has_tags: false }
    }
}

impl ReadAs {
    /// Reads what [`fmt::Display`] writes. A language that a later release drops still has text to show.
    pub fn from_stored(stored: &str) -> Self {
        let mut words = stored.split(';');
        Self {
            language: words.next().and_then(Language::from_name).unwrap_or(Language::TEXT),
            decoding: words.clone().find_map(Decoding::from_stored).unwrap_or_default(),
            has_tags: words.any(|word| word == "ctags"),
        }
    }
}

/// The stored form: the language's name, and then whatever is unusual, as in `Perl;encoding=GBK;ctags`.
impl fmt::Display for ReadAs {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.language.name())?;
        if self.decoding != Decoding::default() {
            write!(formatter, ";{}", self.decoding)?;
        }
        formatter.write_str(if self.has_tags { ";ctags" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_forms_read_back() {
        for stored in ["C++", "Perl;ctags", "C;checkout=UTF-16LE", "Perl;encoding=GBK;ctags", "Python;notebook"] {
            assert_eq!(ReadAs::from_stored(stored).to_string(), stored);
        }
    }
}
