//! The tokens that LLVM IR, MIR and MLIR share.

use std::ops::Range;

use logos::{Lexer, Logos};

use super::recorder::{Recorder, line_length};
use crate::facts::Class;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t]+")]
pub(super) enum Tok {
    #[token("\n")]
    Newline,
    #[regex(r"[A-Za-z_.][A-Za-z0-9_.$]*(-[A-Za-z0-9_.$]+)*")]
    Word,
    /// A name with its sigil.
    #[regex(r"[%@!#^$][A-Za-z_.$][A-Za-z0-9_.$]*(-[A-Za-z0-9_.$]+)*")]
    #[regex(r#"[%@$]"[^"\n]+""#)]
    Name,
    /// A number, or a temporary that has one for a name.
    #[regex(r"[-%@!#^]?[0-9][A-Za-z0-9_.]*")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*"?"#)]
    String,
    #[token(";")]
    #[token("//")]
    #[token("#")]
    CommentStart,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token("=")]
    Equals,
    Other,
}

/// Yields the tokens in part of a text, and marks comments and literals on the way.
pub(super) struct Tokens<'a> {
    lexer: Lexer<'a, Tok>,
    comment_starts: &'static [&'static str],
    current: Tok,
    pub(super) previous: Tok,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, part: Range<usize>, comment_starts: &'static [&'static str]) -> Self {
        let mut lexer = Tok::lexer(&text[..part.end]);
        lexer.bump(part.start);
        Self { lexer, comment_starts, current: Tok::Newline, previous: Tok::Newline }
    }

    pub(super) fn next(&mut self, recorder: &mut Recorder) -> Option<Tok> {
        loop {
            let kind = self.lexer.next()?.unwrap_or(Tok::Other);
            if matches!(kind, Tok::CommentStart | Tok::Name | Tok::Number) && self.starts_comment() {
                self.lexer.bump(line_length(self.rest()));
                recorder.mark(self.span(), Class::Comment);
                continue;
            }
            match kind {
                Tok::Number => recorder.mark(self.span(), Class::Number),
                Tok::String => recorder.mark(self.span(), Class::String),
                _ => {}
            }
            self.previous = std::mem::replace(&mut self.current, kind);
            return Some(kind);
        }
    }

    fn starts_comment(&self) -> bool {
        self.comment_starts.iter().any(|start| self.text().starts_with(start))
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.lexer.span()
    }

    pub(super) fn text(&self) -> &'a str {
        self.lexer.slice()
    }

    pub(super) fn rest(&self) -> &'a str {
        self.lexer.remainder()
    }

    pub(super) fn starts_line(&self) -> bool {
        self.previous == Tok::Newline
    }

    pub(super) fn sigil(&self) -> u8 {
        self.text().as_bytes()[0]
    }

    /// The name without its sigil and quotes.
    pub(super) fn name(&self) -> Range<usize> {
        let quotes = usize::from(self.text().ends_with('"'));
        self.span().start + 1 + quotes..self.span().end - quotes
    }
}
