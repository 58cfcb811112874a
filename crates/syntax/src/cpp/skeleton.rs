//! Boils a block down to its statements, for tree-sitter.
//!
//! Only the grammar of statements is asked of the parser: which ones declare, and how far each scope
//! reaches. So names become `a`, and arguments, initialisers and lambdas become `0`. That leaves
//! about a fifth of the tokens, and takes away the macros that would be syntax errors.

use super::reader::Reader;
use super::shapes::Context;
use super::token::Tok;

#[derive(Default)]
pub(super) struct Skeleton {
    pub(super) text: String,
    /// For each byte of the text, the first token that it stands for.
    tokens: Vec<u32>,
}

impl Skeleton {
    pub(super) fn token_at(&self, offset: usize) -> usize {
        self.tokens[offset.min(self.tokens.len() - 1)] as usize
    }

    fn push(&mut self, piece: &str, token: usize) {
        let is_word = |character: char| character.is_ascii_alphanumeric();
        if piece.starts_with(is_word) && self.text.ends_with(is_word) {
            self.text.push(' ');
        }
        self.text.push_str(piece);
        self.tokens.resize(self.text.len(), token as u32);
    }

    fn is_at_statement_start(&self) -> bool {
        self.text.ends_with([';', '{', '}', ':'])
            || self.text.ends_with(") ")
            || self.text.ends_with("else")
            || self.text.ends_with("do")
    }

    fn is_after_operand(&self) -> bool {
        self.text.ends_with(['a', '0', ')', ']'])
    }
}

impl<'a> Reader<'_, 'a> {
    /// The skeleton of all that is left, as the body of a function.
    pub(super) fn skeleton(&self) -> Skeleton {
        let mut skeleton = Skeleton::default();
        skeleton.push("a a(){", self.at);
        let (mut index, mut first) = (self.at, self.at);
        while index < self.end {
            let (piece, next) = self.abridge(index, &skeleton);
            index = next;
            // What is left out belongs to what follows, so a statement still starts at its `static`.
            if !piece.is_empty() {
                skeleton.push(piece, first);
                first = index;
            }
        }
        skeleton.push(";}", self.end);
        skeleton
    }

    /// What stands for the tokens from `index`, and the index after them.
    fn abridge(&self, index: usize, so_far: &Skeleton) -> (&'a str, usize) {
        let kind = self.kind_at(index);
        let until = |stops: &[Tok]| self.find(index + 1, stops, Context::Expression);
        if let Some(end) = self.attribute_end(index) {
            return ("", end);
        }
        match kind {
            Tok::Name | Tok::Scope => self.abridge_name(index, so_far),
            Tok::Builtin if self.kind_at(index + 1) == Tok::Builtin => ("", index + 1),
            Tok::Auto if self.kind_at(index + 1) == Tok::OpenBracket => ("a a", self.after(index + 1)),
            Tok::Builtin | Tok::Auto => ("a", index + 1),
            Tok::Decltype => ("a", self.macro_call_end(index)),
            Tok::Typedef | Tok::Using | Tok::Namespace => ("a a", until(&[Tok::Semicolon])),
            Tok::Class | Tok::Enum => match self.tagged_head(index) {
                head if head.declares() => ("a a", self.find(head.end, &[Tok::Semicolon], Context::Expression)),
                head => ("a", head.end),
            },
            _ if kind.is_specifier() => ("", index + 1),
            Tok::Case => ("case 0", until(&[Tok::Colon, Tok::Semicolon])),
            Tok::Equals => ("=0", self.find(index + 1, &[Tok::Semicolon, Tok::Comma], Context::Expression)),
            Tok::Colon if self.is_in_header(index) => (":0", until(&[])),
            Tok::Condition | Tok::For => self.abridge_header(index),
            Tok::Catch => ("catch(a a)", self.macro_call_end(index)),
            Tok::CloseParen => (") ", index + 1),
            Tok::OpenParen if self.is_pointer_group(index) && so_far.text.ends_with(['a', '*', '&']) => {
                ("a", self.after(self.after(index)))
            }
            // The grammar takes `T *name(value)` for a product, which as a statement would do nothing.
            Tok::OpenParen | Tok::OpenBrace if so_far.text.ends_with("*a") || so_far.text.ends_with("&a") => {
                ("=0", self.after(index))
            }
            Tok::OpenParen if so_far.is_after_operand() => self.abridge_arguments(index),
            Tok::OpenBracket if so_far.is_after_operand() => ("[0]", self.after(index)),
            Tok::OpenBracket if so_far.text.ends_with('&') => ("a", self.after(index)),
            Tok::OpenBrace if so_far.text.ends_with(['a', ']']) => ("(0)", self.after(index)),
            Tok::Star | Tok::Amp | Tok::AmpAmp if so_far.text.ends_with(['a', '*', '&', ',']) => {
                (if kind == Tok::Star { "*" } else { "&" }, index + 1)
            }
            // A macro may be all of a block's last statement.
            Tok::CloseBrace if !so_far.is_at_statement_start() => (";", index),
            Tok::CloseBrace if so_far.text.ends_with(':') => (";", index),
            Tok::OpenBrace | Tok::CloseBrace | Tok::Semicolon | Tok::Comma | Tok::Colon | Tok::Statement | Tok::Try => {
                (self.text_at(index).get(..).filter(|text| !text.is_empty()).unwrap_or("}"), index + 1)
            }
            // Anything else shows that this is an expression, which declares nothing.
            _ => {
                let is_started = !so_far.is_at_statement_start() && !so_far.text.ends_with(['(', ',']);
                let piece = if !is_started {
                    "0"
                } else if so_far.is_after_operand() {
                    "-0"
                } else {
                    "0"
                };
                (piece, self.expression_end(index))
            }
        }
    }

    /// The end of an expression statement, which a macro may leave without its semicolon.
    fn expression_end(&self, start: usize) -> usize {
        let stops = [Tok::Semicolon, Tok::Condition, Tok::For, Tok::Statement, Tok::Case];
        self.find(self.after(start), &stops, Context::Expression)
    }

    fn abridge_name(&self, index: usize, so_far: &Skeleton) -> (&'a str, usize) {
        let mut end = self.name_end(index, Context::Expression).max(index + 1);
        if so_far.is_at_statement_start() {
            end = self.unusual_type_end(index, end).unwrap_or(end);
        }
        let next = self.kind_at(end);
        let stands_alone = self.starts_line(end) && (next == Tok::Name || next.is_keyword());
        let is_lone_macro =
            self.is_attribute_shaped(index) && (stands_alone || next == Tok::OpenBrace && !self.is_attached(end));
        if so_far.is_at_statement_start() && end == index + 1 && is_lone_macro {
            return (";", end);
        }
        // A third name in a row means that one is an annotation, and two are enough to make a declaration.
        let has_two = ["a a", "*a", "&a"].iter().any(|ending| so_far.text.ends_with(ending));
        match next {
            Tok::OpenParen if has_two && self.is_attribute_shaped(index) => ("", self.after(end)),
            _ if has_two || (next.starts_type() && next != Tok::Const && next != Tok::Specifier) => ("", end),
            _ if next.is_pointer() && so_far.text.ends_with('a') => ("", end),
            _ => ("a", end),
        }
    }

    /// The end of a type that an expression could not hold: `Flag<a == b> name` or `LIST_OF(Item) *name`.
    fn unusual_type_end(&self, start: usize, name_end: usize) -> Option<usize> {
        let (end, name) = match self.kind_at(name_end) {
            Tok::Less if self.is_attached(name_end) => {
                (self.name_end(start, Context::Type), self.name_end(start, Context::Type))
            }
            Tok::OpenParen if self.kind_at(self.after(name_end)) == Tok::Star => {
                (self.after(name_end), self.after(name_end) + 1)
            }
            _ => return None,
        };
        let ends = matches!(self.kind_at(name + 1), Tok::Semicolon | Tok::Equals | Tok::OpenParen | Tok::OpenBrace);
        (self.kind_at(name) == Tok::Name && ends && !self.starts_line(end)).then_some(end)
    }

    fn abridge_arguments(&self, open: usize) -> (&'a str, usize) {
        let end = self.after(open);
        let next = self.kind_at(end);
        let lacks_semicolon =
            next == Tok::OpenBrace || next == Tok::Name || (next.is_keyword() && next != Tok::Attribute);
        (if lacks_semicolon { "(0);" } else { "(0)" }, end)
    }

    fn abridge_header(&self, keyword: usize) -> (&'a str, usize) {
        let Some(open) = self.header(keyword) else { return ("", keyword + 1) };
        let may_declare = |index| matches!(self.kind_at(index), Tok::Equals | Tok::Semicolon | Tok::OpenBrace);
        let is_kept = self.kind_at(keyword) == Tok::For || self.top_level(self.inside(open)).any(may_declare);
        let piece = match (self.text_at(keyword), is_kept) {
            ("for", _) => "for(",
            ("if", true) => "if(",
            ("while", true) => "while(",
            (_, true) => "switch(",
            ("if", false) => "if(0) ",
            ("while", false) => "while(0) ",
            (_, false) => "switch(0) ",
        };
        (piece, if is_kept { open + 1 } else { self.after(open) })
    }

    /// The bracket after `if`, `for` and the like.
    pub(super) fn header(&self, keyword: usize) -> Option<usize> {
        (keyword + 1..keyword + 3).find(|&index| self.kind_at(index) == Tok::OpenParen)
    }

    fn is_in_header(&self, colon: usize) -> bool {
        let stops = [Tok::Semicolon, Tok::Case, Tok::Statement, Tok::Condition, Tok::For, Tok::Colon];
        self.kind_at(self.find(colon + 1, &stops, Context::Expression)) == Tok::CloseParen
    }
}
