//! Boils a block down to its statements, for tree-sitter.
//!
//! Only the grammar of statements is asked of the parser: which ones declare, and how far each scope
//! reaches. So names become `a`, and arguments, initialisers and lambdas become `0`. That leaves
//! about a fifth of the tokens, and takes away the macros that would be syntax errors. A statement
//! or block that cannot declare anything is then left out.

use super::reader::CppReader;
use super::shapes::Context;
use super::token::Tok;

#[derive(Default)]
pub(super) struct Skeleton {
    pub(super) text: String,
    /// For each byte of the text, the first token that it stands for.
    tokens: Vec<u32>,
    /// The end of the last text that could be a declaration or a label.
    last_sign: usize,
    statement_start: usize,
    /// For each open block, where its statement starts and where its contents do.
    blocks: Vec<(usize, usize)>,
    is_in_header: bool,
}

/// Every declaration and label has one of these.
const SIGNS: [&[u8]; 4] = [b"a a", b"a*", b"a&", b"a:"];
const HEAD: &str = "a a(){";

impl Skeleton {
    pub(super) fn token_at(&self, offset: usize) -> usize {
        self.tokens[offset.min(self.tokens.len() - 1)] as usize
    }

    pub(super) fn may_declare(&self) -> bool {
        self.last_sign > HEAD.len()
    }

    /// Adds a piece, and takes back the statement that it ends if that neither declares nor `goes_on`.
    fn add(&mut self, piece: &str, token: usize, goes_on: bool) {
        if piece == "}"
            && let Some((statement, contents)) = self.blocks.pop()
        {
            self.cut(contents);
            self.statement_start = statement;
        }
        let from = self.text.len().saturating_sub(1);
        self.push(piece, token);
        let added = &self.text.as_bytes()[from..];
        if (0..added.len()).any(|start| SIGNS.iter().any(|sign| added[start..].starts_with(sign))) {
            self.last_sign = self.text.len();
        }
        match piece.as_bytes() {
            [.., b'('] => self.is_in_header = true,
            b") " => self.is_in_header = false,
            b"{" => {
                self.blocks.push((self.statement_start, self.text.len()));
                self.statement_start = self.text.len();
            }
            [.., b';' | b'}'] if !self.is_in_header => {
                let statement = &self.text[self.statement_start..];
                if !goes_on && !["else", "while", "catch"].iter().any(|sequel| statement.starts_with(sequel)) {
                    self.cut(self.statement_start);
                }
                self.statement_start = self.text.len();
            }
            _ => {}
        }
    }

    /// Takes back the text from `start`, unless it may declare.
    fn cut(&mut self, start: usize) {
        if self.last_sign <= start {
            self.text.truncate(start);
            self.tokens.truncate(start);
        }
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

impl<'a> CppReader<'_, 'a> {
    /// The skeleton of all that is left, as the body of a function.
    pub(super) fn skeleton(&self) -> Skeleton {
        let mut skeleton = Skeleton { statement_start: HEAD.len(), ..Skeleton::default() };
        skeleton.push(HEAD, self.at);
        let (mut index, mut first) = (self.at, self.at);
        while index < self.end {
            let (piece, next) = self.abridge(index, &skeleton);
            index = next;
            // What is left out belongs to what follows, so a statement still starts at its `static`.
            if !piece.is_empty() {
                skeleton.add(piece, first, matches!(self.text_at(index), "else" | "while" | "catch"));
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
