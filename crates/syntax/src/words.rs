//! The tokens that searches match. The indexer and the matcher both split text here, so they agree.

use std::borrow::Cow;
use std::ops::Range;

/// Characters that are a token each in full-text search.
const PUNCTUATION: &[u8] = b"@$%^&-+=?.:![]{}*/#<>(),;~|";

/// The length in bytes of the run of letters, digits and `_` that starts `text`.
pub(crate) fn word_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let ascii = bytes.iter().take_while(|&&b| b.is_ascii_alphanumeric() || b == b'_').count();
    if bytes.get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    text.find(|c| !is_word_character(c)).unwrap_or(text.len())
}

/// Whether `character` can continue a word or an identifier.
pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    if matches!(bytes, [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit()) {
        return word_length(text);
    }
    let digits = |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let whole = digits(0);
    match bytes[whole..] {
        [b'.', digit, ..] if digit.is_ascii_digit() => digits(whole + 1),
        _ => whole,
    }
}

/// Full-text tokens: words, numbers and single punctuation marks.
pub fn full_text(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let byte = *text.as_bytes().get(at)?;
            at += match byte {
                b' ' | b'\n' => {
                    at += 1;
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => word_length(&text[at..]),
                b'0'..=b'9' => number_length(&text[at..]),
                _ if PUNCTUATION.contains(&byte) => 1,
                _ => {
                    let character = text[at..].chars().next()?;
                    if !character.is_alphabetic() {
                        at += character.len_utf8();
                        continue;
                    }
                    word_length(&text[at..])
                }
            };
            return Some(start..at);
        }
    })
}

/// The words of `text` that could be identifiers: the references of a file that has no lexer.
pub fn identifiers(text: &str) -> impl Iterator<Item = Range<usize>> {
    full_text(text).filter(|token| {
        let first = text.as_bytes()[token.start];
        first == b'_' || first.is_ascii_alphabetic() || !first.is_ascii()
    })
}

/// Whether all of `text` is one identifier.
pub fn is_identifier(text: &str) -> bool {
    identifiers(text).next() == Some(0..text.len())
}

/// Path tokens: split at `/`, white space and `.`. A dot is a token unless it starts a name.
pub fn path(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for mut name in text.split(|c: char| c == '/' || c.is_whitespace()) {
        let mut skipped = usize::from(name.starts_with('.'));
        while let Some(dot) = name[skipped..].find('.').map(|dot| dot + skipped) {
            tokens.extend([&name[..dot], "."]);
            name = &name[dot + 1..];
            skipped = 0;
        }
        tokens.push(name);
    }
    tokens.retain(|token| !token.is_empty());
    tokens
}

/// Folds case, one character at a time so that a prefix folds as the whole word does.
pub fn fold(token: &str) -> Cow<'_, str> {
    if !token.is_ascii() {
        token.chars().flat_map(char::to_lowercase).collect()
    } else if token.bytes().any(|byte| byte.is_ascii_uppercase()) {
        token.to_ascii_lowercase().into()
    } else {
        token.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        full_text(text).map(|token| &text[token]).collect()
    }

    #[test]
    fn full_text_tokens() {
        assert_eq!(split("a_b->größe(1.5, \"x\")"), ["a_b", "-", ">", "größe", "(", "1.5", ",", "x", ")"]);
        assert_eq!(split("0x1F 12px 3. © `q`"), ["0x1F", "12", "px", "3", ".", "q"]);
    }

    #[test]
    fn path_tokens() {
        assert_eq!(path("/net/tcp-io.c"), ["net", "tcp-io", ".", "c"]);
        assert_eq!(path("/a b/.clang-format"), ["a", "b", ".clang-format"]);
        assert_eq!(path(". c"), [".", "c"]);
    }
}
