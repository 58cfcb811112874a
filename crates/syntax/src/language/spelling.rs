//! What a name may hold in each language, beside letters, digits and `_`.

use std::ops::Range;

use super::Language;
use crate::words::{self, is_word_character};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Spelling {
    /// Marks that count as letters.
    letters: &'static str,
    /// Marks that may stand between two letters or digits.
    joiners: &'static str,
    /// Marks that may end a name.
    endings: &'static str,
    may_start_with_digit: bool,
    pub(super) ignores_case: bool,
}

impl Spelling {
    pub(super) const PLAIN: Self =
        Self { letters: "", joiners: "", endings: "", may_start_with_digit: false, ignores_case: false };

    pub(super) const fn with_letters(self, letters: &'static str) -> Self {
        Self { letters, ..self }
    }

    pub(super) const fn joined_by(self, joiners: &'static str) -> Self {
        Self { joiners, ..self }
    }

    pub(super) const fn ending_in(self, endings: &'static str) -> Self {
        Self { endings, ..self }
    }

    pub(super) const fn starting_with_digits(self) -> Self {
        Self { may_start_with_digit: true, ..self }
    }

    pub(super) const fn in_any_case(self) -> Self {
        Self { ignores_case: true, ..self }
    }

    fn is_letter(self, character: char) -> bool {
        is_word_character(character) || self.letters.contains(character)
    }

    /// The first name at or after `from`.
    fn next_name(self, text: &str, mut from: usize) -> Option<Range<usize>> {
        let run_end = |at: usize| text[at..].find(|own| !self.is_letter(own)).map_or(text.len(), |length| at + length);
        loop {
            let start = from + text[from..].find(|character| self.is_letter(character))?;
            let mut end = run_end(start);
            let is_number = !self.may_start_with_digit && text.as_bytes()[start].is_ascii_digit();
            // `$size-1` is a subtraction.
            let is_variable = text[..start].ends_with('$');
            while let Some(rest) = text[end..].strip_prefix(|own| self.joiners.contains(own))
                && rest.starts_with(|next| self.is_letter(next))
                && !(is_number || is_variable)
            {
                end = run_end(end + 1);
            }
            // `size!=1` is a comparison.
            while text[end..].starts_with(|own| self.endings.contains(own)) && !text[end..].starts_with("!=") {
                end += 1;
            }
            if !is_number && text[start..end].contains(|own: char| own.is_alphabetic() || own == '_' || own == '$') {
                return Some(start..end);
            }
            from = end;
        }
    }
}

impl Language {
    /// The names in a text that no lexer has marked. Where the language's names are not known, these are its words.
    pub fn names_in(self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let (spelling, mut words, mut at) = (self.spelling(), words::full_text_words(text), 0);
        std::iter::from_fn(move || match spelling {
            Some(spelling) => spelling.next_name(text, at).inspect(|name| at = name.end),
            None => words.next(),
        })
    }

    /// Whether all of `text` can be one name.
    pub fn is_name(self, text: &str) -> bool {
        self.names_in(text).next() == Some(0..text.len())
    }

    /// Whether names that differ only in case are the same.
    pub fn ignores_case(self) -> bool {
        self.spelling().is_some_and(|spelling| spelling.ignores_case)
    }

    fn spelling(self) -> Option<Spelling> {
        self.row().map(|row| row.spelling).or_else(|| Some(self.tagged()?.spelling))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_keeps_its_names_whole() {
        for (language, text, names) in [
            (
                "Clojure",
                "(jar.core/fill-jar! 'x->y *max* (+ 1 -2) (.seal :key?))",
                "jar.core fill-jar! x->y *max* seal key?",
            ),
            ("Lisp", "(pkg:1+x #'a/b %raw &rest 2.5)", "pkg 1+x a/b %raw &rest"),
            ("COBOL", "PERFORM 100-MAIN-PARA. COMPUTE A-B = C - 1.", "PERFORM 100-MAIN-PARA COMPUTE A-B C"),
            ("PowerShell", "Get-Jar -Size ($size-1) 1-x", "Get-Jar Size size x"),
            ("R", "read.jar(.hidden, 1.5e3)$lid.size-1", "read.jar .hidden lid.size"),
            ("Elixir", "Jar.empty?(x) and save!(y!=z)", "Jar empty? x and save! y z"),
            ("VimL", "call plug#begin(s:dir)", "call plug#begin s dir"),
            ("Terraform", "local.disk-size - 1", "local disk-size"),
            ("Haskell", "foldl' f x''", "foldl' f x''"),
            ("Lua", "M.mix(获取Name)", "M mix 获取Name"),
            ("Markdown", "先用openPort-2", "先 用 openPort"),
        ] {
            let found = Vec::from_iter(Language::from_name(language).unwrap().names_in(text).map(|name| &text[name]));
            assert_eq!(found.join(" "), names);
        }
    }
}
