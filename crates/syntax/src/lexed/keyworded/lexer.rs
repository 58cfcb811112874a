//! Marks the tokens, the code inside strings included, and gives those that the reader of declarations needs.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::dialects::{Dialect, Interpolation};
use crate::facts::{Class, FactsBuilder, NameId};
use crate::lexed::recorder::line_length;
use crate::words::word_length;

/// Code inside more strings than this is left as text.
const DEEPEST_STRING: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
    /// `None` for a keyword, a literal or a mark.
    pub(super) name: Option<NameId>,
    /// The indentation of its line.
    pub(super) indent: usize,
    pub(super) starts_line: bool,
}

struct Lexer<'r, 'a> {
    facts: &'r mut FactsBuilder<'a>,
    dialect: &'static Dialect,
    keywords: FxHashSet<&'static str>,
    tokens: Vec<Token<'a>>,
    at: usize,
    indent: usize,
    starts_line: bool,
}

pub(super) fn lex<'a>(facts: &mut FactsBuilder<'a>, dialect: &'static Dialect) -> Vec<Token<'a>> {
    let keywords = dialect.keywords.split(' ').chain(dialect.declarers.iter().map(|row| row.0)).collect();
    let mut lexer = Lexer { facts, dialect, keywords, tokens: Vec::new(), at: 0, indent: 0, starts_line: true };
    lexer.code(0);
    lexer.tokens
}

impl<'a> Lexer<'_, 'a> {
    fn rest(&self) -> &'a str {
        &self.facts.text[self.at..]
    }

    fn push(&mut self, range: Range<usize>, name: Option<NameId>) {
        let (text, starts_line) = (&self.facts.text[range.clone()], std::mem::take(&mut self.starts_line));
        self.tokens.push(Token { text, start: range.start, name, indent: self.indent, starts_line });
        self.at = range.end;
    }

    fn take(&mut self, length: usize, class: Class) {
        self.facts.mark(self.at..self.at + length, class);
        self.push(self.at..self.at + length, None);
    }

    fn name(&mut self, range: Range<usize>) {
        let name = self.facts.mark_name(range.clone());
        self.push(range, Some(name));
    }

    /// Reads to the end of the text or, inside `depth` strings, to the bracket that closes the one that it starts at.
    fn code(&mut self, depth: usize) {
        let mut brackets = 0;
        while let Some(first) = self.rest().chars().next() {
            let rest = self.rest();
            match first {
                '\n' => {
                    self.indent = rest[1..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
                    (self.at, self.starts_line) = (self.at + 1 + self.indent, true);
                }
                '/' if rest.starts_with("//") || rest.starts_with("/*") => {
                    let length = if rest.starts_with("//") { line_length(rest) } else { nested_comment_length(rest) };
                    self.facts.mark(self.at..self.at + length, Class::Comment);
                    self.at += length;
                }
                '"' => self.string(0, depth),
                '#' if rest.bytes().take(16).find(|&byte| byte != b'#') == Some(b'"') => {
                    self.string(rest.len() - rest.trim_start_matches('#').len(), depth)
                }
                '#' if word_length(&rest[1..]) > 0 && !self.dialect.is_scala => {
                    self.take(1 + word_length(&rest[1..]), Class::Directive)
                }
                '\'' if self.dialect.is_scala && character_length(rest) > 0 => {
                    self.take(character_length(rest), Class::String)
                }
                '`' if let Some(length) =
                    rest[1..].find(['`', '\n']).filter(|&end| end > 0 && rest[1 + end..].starts_with('`')) =>
                {
                    self.name(self.at + 1..self.at + 1 + length);
                    self.at += 1;
                }
                '0'..='9' => self.take(word_length(rest), Class::Number),
                _ if word_length(rest) > 0 => self.word(&rest[..word_length(rest)]),
                _ if first.is_whitespace() => self.at += first.len_utf8(),
                _ => {
                    brackets += i32::from("({".contains(first)) - i32::from(")}".contains(first));
                    self.push(self.at..self.at + first.len_utf8(), None);
                    if depth > 0 && brackets == 0 {
                        return;
                    }
                }
            }
        }
    }

    fn word(&mut self, word: &str) {
        let after = self.rest()[word.len()..].trim_start_matches([' ', '\t']);
        let is_member = self.tokens.last().is_some_and(|last| last.text == "." && last.start + 1 == self.at);
        let is_declared =
            self.tokens.last().is_some_and(|last| self.dialect.declarers.iter().any(|row| row.0 == last.text));
        let is_modifier = || self.dialect.modifiers.split(' ').any(|own| own == word) && word_length(after) > 0;
        if !is_member && (self.keywords.contains(word) || (!is_declared && is_modifier())) {
            self.take(word.len(), Class::Keyword);
        } else {
            self.name(self.at..self.at + word.len());
        }
    }

    /// A string that `hashes` number signs precede has as many after its closing quote and after each backslash.
    fn string(&mut self, hashes: usize, depth: usize) {
        let text = self.facts.text;
        let quotes = if text[self.at + hashes..].starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
        let (closing, escape) = (format!("{quotes}{}", "#".repeat(hashes)), format!("\\{}", "#".repeat(hashes)));
        let has_dollars = self.dialect.interpolation == Interpolation::Dollar
            && text[..self.at].ends_with(char::is_alphanumeric)
            && depth < DEEPEST_STRING;
        let has_backslashes = self.dialect.interpolation == Interpolation::Backslash && depth < DEEPEST_STRING;
        let has_escapes = !(self.dialect.is_scala && quotes.len() == 3);
        let mut end = self.at + closing.len();
        while let Some(first) = text[end..].chars().next().filter(|&first| first != '\n' || quotes.len() == 3) {
            let rest = &text[end..];
            if rest.starts_with(&closing) {
                end += closing.len();
                break;
            }
            let escaped = rest.strip_prefix(&escape).filter(|_| has_escapes);
            let code = match escaped {
                Some(code) => Some(code).filter(|code| has_backslashes && code.starts_with('(')),
                None => rest
                    .strip_prefix('$')
                    .filter(|code| has_dollars && (code.starts_with('{') || word_length(code) > 0)),
            };
            if let Some(code) = code {
                self.take(text.len() - code.len() - self.at, Class::String);
                match word_length(code) {
                    0 => self.code(depth + 1),
                    length => self.name(self.at..self.at + length),
                }
                end = self.at;
            } else if let Some(escaped) = escaped.or(rest.strip_prefix('$').filter(|own| own.starts_with('$'))) {
                end = text.len() - escaped.len() + escaped.chars().next().map_or(0, char::len_utf8);
            } else {
                end += first.len_utf8();
            }
        }
        if end > self.at {
            self.take(end - self.at, Class::String);
        }
    }
}

fn nested_comment_length(text: &str) -> usize {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0);
    while at < bytes.len() {
        let change = i32::from(bytes[at..].starts_with(b"/*")) - i32::from(bytes[at..].starts_with(b"*/"));
        (at, depth) = (at + 1 + usize::from(change != 0), depth + change);
        if depth == 0 {
            break;
        }
    }
    at
}

/// Of `'a'` or `'\n'`. It is 0 for a quote that starts anything else.
fn character_length(text: &str) -> usize {
    let (least, most) = if text[1..].starts_with('\\') { (3, 8) } else { (2, 3) };
    text.char_indices().take(most).skip(least).find(|own| own.1 == '\'').map_or(0, |(at, _)| at + 1)
}
