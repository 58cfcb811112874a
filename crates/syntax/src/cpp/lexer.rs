//! Marks every token, and parts code from preprocessor lines. It alone decides what is a reference.

use std::ops::Range;

use logos::{Lexer, Logos};

use super::Dialect;
use super::token::{Tok, Token, keyword};
use crate::facts::{Class, FactsBuilder, NameId};

#[derive(Default)]
pub(super) struct Lexed<'a> {
    pub(super) code: Vec<Token>,
    pub(super) directives: Vec<Directive<'a>>,
    pub(super) name_count: usize,
}

pub(super) struct Directive<'a> {
    /// The word after `#`.
    pub(super) word: &'a str,
    pub(super) offset: u32,
    /// Whether what follows the word starts with `0`, as in `#if 0`.
    pub(super) is_zero: bool,
    /// How many tokens of code come before it.
    pub(super) code_before: usize,
    pub(super) tokens: Vec<Token>,
    /// An include's path, and whether it stands in angle brackets.
    pub(super) path: Option<(Range<usize>, bool)>,
}

pub(super) fn lex<'a>(facts: &mut FactsBuilder<'a>, dialect: Dialect) -> Lexed<'a> {
    let mut lexed = Lexed::default();
    lexed.code.reserve(facts.text.len() / 6);
    let mut lexer = Tok::lexer(facts.text);
    let mut directive: Option<Directive> = None;
    let (mut starts_line, mut previous) = (true, Tok::End);
    while let Some(result) = lexer.next() {
        let mut kind = result.unwrap_or_else(|()| unusual_character(&mut lexer));
        let mut link = 0;
        match kind {
            Tok::Newline => {
                lexed.directives.extend(directive.take());
                starts_line = true;
                continue;
            }
            Tok::Comment => {
                facts.mark(lexer.span(), Class::Comment);
                continue;
            }
            Tok::Hash if starts_line && directive.is_none() => {
                directive = Some(directive_head(&mut lexer, facts, lexed.code.len()));
                continue;
            }
            Tok::Name => {
                let word = lexer.slice();
                let is_defined = directive.as_ref().is_some_and(|line| line.word == "define" && line.tokens.is_empty());
                let is_keyword = |&kind: &Tok| !is_defined && !is_c_name(kind, previous, &lexer);
                kind = keyword(word, dialect).filter(is_keyword).unwrap_or(kind);
                if dialect == Dialect::Shader && kind == Tok::Name && !is_defined {
                    kind = super::shaders::keyword(&lexer).unwrap_or(kind);
                }
                if kind == Tok::Name && is_contextual_keyword(word, previous, &lexer, directive.is_some()) {
                    kind = if word == "defined" { Tok::Prefix } else { Tok::Virtual };
                }
                if kind == Tok::Name {
                    link = facts.mark_name(lexer.span());
                    lexed.name_count += 1;
                    kind = if is_qt_emit(word, &lexer) { Tok::Prefix } else { kind };
                } else {
                    facts.mark(lexer.span(), Class::Keyword);
                }
            }
            Tok::Number => facts.mark(lexer.span(), Class::Number),
            Tok::String | Tok::Character => facts.mark(lexer.span(), Class::String),
            _ => {}
        }
        let token = Token { kind, starts_line, start: lexer.span().start as u32, end: lexer.span().end as u32, link };
        directive.as_mut().map_or(&mut lexed.code, |directive| &mut directive.tokens).push(token);
        (starts_line, previous) = (false, kind);
    }
    lexed.directives.extend(directive);
    add_split_strings(facts, &lexed.code);
    lexed.directives.iter().for_each(|directive| add_split_strings(facts, &directive.tokens));
    lexed
}

/// Marks a piece of C++ that stands in another language, and gives its names.
pub(crate) fn mark_fragment(facts: &mut FactsBuilder, fragment: Range<usize>) -> Vec<NameId> {
    let mut names = Vec::new();
    for (kind, span) in Tok::lexer(&facts.text[fragment.clone()]).spanned() {
        let span = fragment.start + span.start..fragment.start + span.end;
        match kind.unwrap_or(Tok::Other) {
            Tok::Name if keyword(&facts.text[span.clone()], Dialect::Cpp).is_some() => facts.mark(span, Class::Keyword),
            Tok::Name => names.push(facts.mark_name(span)),
            Tok::Comment => facts.mark(span, Class::Comment),
            Tok::Number => facts.mark(span, Class::Number),
            Tok::String | Tok::Character => facts.mark(span, Class::String),
            _ => {}
        }
    }
    names
}

/// A letter beyond ASCII starts a name; anything else unknown is passed over.
pub(super) fn unusual_character(lexer: &mut Lexer<Tok>) -> Tok {
    if !lexer.slice().starts_with(char::is_alphabetic) {
        return Tok::Other;
    }
    lexer.bump(crate::words::word_length(lexer.remainder()));
    Tok::Name
}

fn directive_head<'a>(lexer: &mut Lexer<'a, Tok>, facts: &mut FactsBuilder, code_before: usize) -> Directive<'a> {
    let blanks = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
    lexer.bump(blanks(lexer.remainder()));
    let word = &lexer.remainder()[..crate::words::word_length(lexer.remainder())];
    lexer.bump(word.len());
    facts.mark(lexer.span(), Class::Directive);
    let offset = lexer.span().start as u32;
    let is_zero = lexer.remainder()[blanks(lexer.remainder())..].starts_with('0');
    let mut directive = Directive { word, offset, is_zero, code_before, tokens: Vec::new(), path: None };
    if matches!(word, "include" | "include_next" | "import") {
        lexer.bump(blanks(lexer.remainder()));
        let line = lexer.remainder().lines().next().unwrap_or_default();
        let is_system = line.starts_with('<');
        let length = line.strip_prefix(['<', '"']).and_then(|path| path.find(if is_system { '>' } else { '"' }));
        if let Some(length) = length.filter(|&length| length > 0) {
            let start = lexer.span().end + 1;
            facts.mark_include(start..start + length);
            directive.path = Some((start..start + length, is_system));
            lexer.bump(length + 2);
        }
    }
    directive
}

/// Headers are read as C++, but a C header may use a word such as `new` or `private` as a name.
fn is_c_name(kind: Tok, previous: Tok, lexer: &Lexer<Tok>) -> bool {
    let next = || lexer.remainder().trim_ascii_start();
    let ends_operand = || next().starts_with([';', ',', ')', '=']) || next().starts_with("->");
    // After an arrow a type can stand too, as a function's result.
    let is_member = matches!(previous, Tok::Dot | Tok::Arrow);
    match kind {
        Tok::New | Tok::This | Tok::Prefix | Tok::Access | Tok::Namespace | Tok::Virtual if is_member => true,
        Tok::Class if is_member && next().starts_with(['.', '[', '(']) => true,
        Tok::New => previous != Tok::Operator && (ends_operand() || next().starts_with(['.', '['])),
        Tok::Prefix => lexer.slice() == "delete" && !matches!(previous, Tok::Operator | Tok::Equals) && ends_operand(),
        Tok::Access | Tok::Namespace | Tok::Template | Tok::Operator | Tok::Concept | Tok::Requires => {
            let is_operator_name = kind == Tok::Operator && !next().starts_with([';', ')']);
            ends_operand() && !is_operator_name
        }
        Tok::Virtual | Tok::Friend | Tok::Explicit | Tok::Try | Tok::Catch => ends_operand(),
        Tok::Class if lexer.slice() == "class" => {
            previous == Tok::Class || (!matches!(previous, Tok::Less | Tok::Comma) && ends_operand())
        }
        _ => false,
    }
}

/// Qt's `emit` is an empty macro before a call, which would otherwise read as the type of a variable.
fn is_qt_emit(word: &str, lexer: &Lexer<Tok>) -> bool {
    let next = || lexer.remainder().trim_start_matches([' ', '\t']);
    matches!(word, "emit" | "Q_EMIT") && next().starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn is_contextual_keyword(word: &str, previous: Tok, lexer: &Lexer<Tok>, is_in_directive: bool) -> bool {
    match word {
        "defined" => is_in_directive,
        "override" | "final" => match previous {
            Tok::CloseParen | Tok::Const | Tok::Attribute | Tok::Virtual => {
                let next = lexer.remainder().trim_ascii_start();
                !next.starts_with(['(', '.', '[', ')', ',']) && (!next.starts_with('=') || previous != Tok::CloseParen)
                    || ["= 0;", "= default", "= delete"].iter().any(|ending| next.starts_with(ending))
            }
            Tok::Name | Tok::Greater => lexer.remainder().trim_ascii_start().starts_with([':', '{']),
            _ => false,
        },
        _ => false,
    }
}

fn add_split_strings(facts: &mut FactsBuilder, tokens: &[Token]) {
    let text = facts.text;
    let contents = |token: &Token| {
        let literal = &text[token.start as usize..token.end as usize];
        let open = literal.find('"').map_or(0, |quote| quote + 1);
        let length = literal[open..].strip_suffix('"').unwrap_or(&literal[open..]).len();
        token.start as usize + open..token.start as usize + open + length
    };
    let is_plain = |token: &Token| token.kind == Tok::String && !text[contents(token)].contains('\n');
    for run in tokens.chunk_by(|a, b| a.kind == b.kind && is_plain(a) && is_plain(b)).filter(|run| run.len() > 1) {
        facts.add_split_string(run.iter().map(contents));
    }
}
