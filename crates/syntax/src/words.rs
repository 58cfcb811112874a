//! The tokens that searches match. The indexer and the matcher both split text here, so they agree.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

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
    character.is_alphanumeric() || character == '_' || (!character.is_ascii() && is_combining_mark(character))
}

/// Whether `character` is a letter of a script that has no spaces between words, or glues endings to them.
///
/// Each such letter is a token, and a word of them is searched for as a phrase, so no dictionary is needed.
pub fn is_unspaced(character: char) -> bool {
    character >= '\u{e00}'
        && character.is_alphabetic()
        && matches!(character,
            // Thai, Lao and Tibetan; Myanmar; Khmer
            '\u{e00}'..='\u{fff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
            // Hangul
            | '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}'
            // Kana and Han
            | '\u{3000}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// The punctuation of those scripts, which keeps a word from being found across two clauses.
fn is_wide_punctuation(character: char) -> bool {
    matches!(character, '\u{3001}'..='\u{303f}' | '\u{30fb}' | '\u{ff01}'..='\u{ff65}') && !character.is_alphanumeric()
}

/// The length of the first full-text token of the word that starts `text`.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let ascii = bytes.iter().take_while(|&&b| b.is_ascii_alphanumeric() || b == b'_').count();
    if bytes.get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    // A decomposed Hangul syllable goes on with its vowel and its last consonant.
    let is_attached = |next: char| is_combining_mark(next) || matches!(next, '\u{1160}'..='\u{11ff}');
    let stands_alone = text.starts_with(is_unspaced);
    let goes_on = |next| is_attached(next) || (!stands_alone && is_word_character(next) && !is_unspaced(next));
    text.char_indices().skip(1).find(|&(_, next)| !goes_on(next)).map_or(text.len(), |(end, _)| end)
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    if matches!(bytes, [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit()) {
        return token_length(text);
    }
    let digits = |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let whole = digits(0);
    match bytes[whole..] {
        [b'.', digit, ..] if digit.is_ascii_digit() => digits(whole + 1),
        _ => whole,
    }
}

/// Full-text tokens: words, numbers, single punctuation marks and [single letters](is_unspaced).
pub fn full_text(text: &str) -> impl Iterator<Item = Range<usize>> {
    tokens(text, token_length)
}

fn tokens(text: &str, word_length: impl Fn(&str) -> usize) -> impl Iterator<Item = Range<usize>> {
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
                        if is_wide_punctuation(character) {
                            return Some(start..at);
                        }
                        continue;
                    }
                    word_length(&text[at..])
                }
            };
            return Some(start..at);
        }
    })
}

fn starts_word(text: &str, token: &Range<usize>) -> bool {
    let first = text.as_bytes()[token.start];
    first == b'_'
        || first.is_ascii_alphabetic()
        || (!first.is_ascii() && text[token.start..].starts_with(char::is_alphabetic))
}

/// The full-text tokens that are neither numbers nor punctuation.
pub fn full_text_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    full_text(text).filter(|token| starts_word(text, token))
}

/// The words of `text` that could be identifiers, in whatever script.
pub fn identifiers(text: &str) -> impl Iterator<Item = Range<usize>> {
    tokens(text, word_length).filter(|token| starts_word(text, token))
}

/// Whether all of `text` is one identifier.
pub fn is_identifier(text: &str) -> bool {
    identifiers(text).next() == Some(0..text.len())
}

/// Path tokens: split at `/`, white space and `.`. A dot is a token unless it starts a name.
/// So is each [unspaced](is_unspaced) letter.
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
    if !text.is_ascii() {
        tokens = tokens.into_iter().flat_map(around_unspaced).collect();
    }
    tokens.retain(|token| !token.is_empty());
    tokens
}

/// The unspaced letters of a name, and what lies between them, less the `-` or `_` that joins it to one.
fn around_unspaced(mut name: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some(start) = name.find(is_unspaced) {
        let end = start + token_length(&name[start..]);
        parts.extend([name[..start].trim_end_matches(['-', '_']), &name[start..end]]);
        name = name[end..].trim_start_matches(['-', '_']);
    }
    parts.push(name);
    parts
}

/// The one spelling that stands for all that Unicode holds to be the same, such as `é` for `e` and an accent.
pub fn composed(text: &str) -> Cow<'_, str> {
    // Whatever is written with these bytes alone comes before the first accent.
    let is_plain = text.is_ascii() || text.bytes().all(|byte| byte < 0xcc);
    if is_plain || is_nfc_quick(text.chars()) == IsNormalized::Yes { text.into() } else { text.nfc().collect() }
}

/// The spelling in which each accent is a character of its own.
pub fn decomposed(text: &str) -> String {
    text.nfd().collect()
}

/// Folds case, one character at a time so that a prefix folds as the whole word does, and [composes](composed).
pub fn fold(token: &str) -> Cow<'_, str> {
    if !token.is_ascii() {
        let lower: String = token.chars().flat_map(char::to_lowercase).collect();
        composed(&lower).into_owned().into()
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
    fn an_unspaced_letter_is_a_token_with_its_marks() {
        assert_eq!(split("先用openPort再，0x1F号"), ["先", "用", "openPort", "再", "，", "0x1F", "号"]);
        assert_eq!(split("น้ำ テ\u{3099}ー"), ["น้", "ำ", "テ\u{3099}", "ー"]);
        assert_eq!(Vec::from_iter(split(&decomposed("설정을")).into_iter().map(fold)), ["설", "정", "을"]);
        assert!(is_identifier("获取Name"));
    }

    #[test]
    fn both_spellings_of_an_accent_fold_alike() {
        assert_eq!(split("CLE\u{301}S x"), ["CLE\u{301}S", "x"]);
        assert_eq!([fold("CLE\u{301}S"), fold("CLÉS")], ["clés"; 2]);
    }

    #[test]
    fn path_tokens() {
        assert_eq!(path("/api-手册_v2.md"), ["api", "手", "册", "v2", ".", "md"]);
        assert_eq!(path("/net/tcp-io.c"), ["net", "tcp-io", ".", "c"]);
        assert_eq!(path("/a b/.clang-format"), ["a", "b", ".clang-format"]);
        assert_eq!(path(". c"), [".", "c"]);
    }
}
