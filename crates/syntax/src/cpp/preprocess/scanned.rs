//! A file as the preprocessor sees it: tokens with no keywords, among which are its directives.

use std::ops::Range;

use logos::Logos;

use crate::Position;
use crate::cpp::lexer::unusual_character;
use crate::cpp::token::{Tok, Token};

/// A file's text and tokens.
pub struct ScannedText {
    pub(super) text: String,
    pub(super) tokens: Vec<Token>,
    /// The tokens of each directive, from its `#`.
    pub(super) directives: Vec<Range<usize>>,
    line_starts: Vec<u32>,
}

impl ScannedText {
    /// Splits `text` into tokens.
    pub fn new(text: String) -> Self {
        let (mut tokens, mut directives, mut starts_line) = (Vec::new(), Vec::<Range<usize>>::new(), true);
        let mut lexer = Tok::lexer(&text);
        while let Some(kind) = lexer.next() {
            let kind = kind.unwrap_or_else(|()| unusual_character(&mut lexer));
            let span = lexer.span();
            match kind {
                Tok::Newline => starts_line = true,
                Tok::Comment => {}
                kind => {
                    match directives.last_mut() {
                        Some(open) if !starts_line && open.end == tokens.len() => open.end += 1,
                        _ if starts_line && kind == Tok::Hash => directives.push(tokens.len()..tokens.len() + 1),
                        _ => {}
                    }
                    tokens.push(Token { kind, starts_line, start: span.start as u32, end: span.end as u32, link: 0 });
                    starts_line = false;
                }
            }
        }
        tokens.shrink_to_fit();
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset as u32 + 1);
        Self { line_starts: std::iter::once(0).chain(breaks).collect(), text, tokens, directives }
    }

    /// Its size in memory, roughly.
    pub fn weight(&self) -> usize {
        self.text.len() + size_of_val(&self.tokens[..]) + size_of_val(&self.line_starts[..])
    }

    pub(super) fn kind(&self, token: usize) -> Tok {
        self.tokens.get(token).map_or(Tok::End, |token| token.kind)
    }

    pub(super) fn word(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &self.text[token.start as usize..token.end as usize])
    }

    pub(super) fn offset(&self, token: usize) -> u32 {
        self.tokens.get(token).map_or(self.text.len() as u32, |token| token.start)
    }

    pub(super) fn has_space_before(&self, token: usize) -> bool {
        token == 0 || self.tokens[token - 1].end < self.offset(token)
    }

    pub(super) fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position { line: line as u32, column: offset - self.line_starts[line - 1] }
    }

    /// The first token at or after `position`.
    pub(super) fn token_at(&self, position: Position) -> Option<usize> {
        let offset = self.line_starts.get(position.line.checked_sub(1)? as usize)? + position.column;
        Some(self.tokens.partition_point(|token| token.start < offset))
    }

    /// The index after a name and the arguments that it may have, which is at most `limit`.
    pub(super) fn call_end(&self, callee: usize, limit: usize) -> usize {
        let mut depth = 0;
        for token in callee + 1..limit {
            match self.kind(token) {
                Tok::OpenParen => depth += 1,
                _ if depth == 0 => return token,
                Tok::CloseParen if depth == 1 => return token + 1,
                Tok::CloseParen => depth -= 1,
                _ => {}
            }
        }
        limit
    }

    /// The tokens of each declaration that stands in a file, namespace, class or enum. A class's head and its closing
    /// brace are left out, so that its members are declarations of their own.
    pub(super) fn declarations(&self) -> Vec<Extent> {
        let (mut extents, mut directives) = (Vec::new(), self.directives.iter().peekable());
        let (mut start, mut depth, mut brackets, mut head) = (0, 0u32, 0u32, Head::Unknown);
        let mut body = None;
        let mut token = 0;
        while token < self.tokens.len() {
            if let Some(directive) = directives.next_if(|directive| directive.start == token) {
                token = directive.end;
                continue;
            }
            let ends = match self.kind(token) {
                Tok::OpenBrace if depth == 0 && brackets == 0 && head == Head::Container => {
                    extents.push(Extent { tokens: start..token, body: None });
                    (start, head) = (token + 1, Head::Unknown);
                    false
                }
                Tok::OpenBrace => {
                    body.get_or_insert(token);
                    depth += 1;
                    false
                }
                Tok::CloseBrace if depth > 0 => {
                    depth -= 1;
                    // A member's braced initialiser is followed by more of the constructor.
                    depth == 0 && !matches!(self.kind(token + 1), Tok::Comma | Tok::OpenBrace | Tok::CloseParen)
                }
                _ if depth > 0 => false,
                Tok::CloseBrace => true,
                Tok::Semicolon => brackets == 0,
                kind => {
                    brackets = (brackets + u32::from(kind.opens())).saturating_sub(kind.closes().into());
                    head = if brackets == 0 { self.head_after(head, token) } else { head };
                    false
                }
            };
            token += 1;
            if ends {
                extents.push(Extent { tokens: start..token, body: body.take() });
                (start, brackets, head) = (token, 0, Head::Unknown);
            }
        }
        extents.push(Extent { tokens: start..token, body });
        extents
    }

    fn head_after(&self, head: Head, token: usize) -> Head {
        let is_template_parameter = token > 0 && matches!(self.kind(token - 1), Tok::Less | Tok::Comma);
        match self.word(token) {
            "class" | "struct" | "union" | "enum" | "namespace" if !is_template_parameter => Head::Container,
            "extern" if self.kind(token + 2) == Tok::OpenBrace => Head::Container,
            "=" => Head::Unknown,
            ")" if self.kind(token + 1) == Tok::OpenBrace || self.word(token + 1) == "const" => Head::Unknown,
            _ => head,
        }
    }
}

/// What a brace would open, going by the declaration so far.
#[derive(Clone, Copy, PartialEq)]
enum Head {
    Unknown,
    Container,
}

pub(super) struct Extent {
    pub(super) tokens: Range<usize>,
    /// The brace that opens its function body or its initialiser.
    pub(super) body: Option<usize>,
}
