//! Marks TableGen's tokens, and reads its preprocessor lines.

use std::ops::Range;

use logos::{Lexer, Logos};

use crate::facts::{Class, FactsBuilder, Kind, NameId, UnitBuilder};

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: Tok,
    pub(super) start: u32,
    pub(super) end: u32,
    /// For a name, its occurrence.
    pub(super) name: NameId,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n]+")]
pub(super) enum Tok {
    #[regex(r"//[^\n]*", allow_greedy = true)]
    #[token("/*", nested_comment)]
    Comment,
    #[regex(r"[0-9]*[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex(r"[0-9]+|0x[0-9A-Fa-f]+|0b[01]+", priority = 10)]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*"?"#)]
    String,
    #[token("[{", code)]
    Code,
    /// The `$name` of an operand in a DAG.
    #[regex(r"\$[A-Za-z0-9_]+")]
    Operand,
    #[regex(r"![a-z][a-z0-9]*")]
    Operator,
    #[regex(r"[(\[<]")]
    Open,
    #[regex(r"[)\]>]")]
    Close,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("=")]
    Equals,
    #[token("#")]
    Paste,
    /// A name in the C++ of a code block.
    Foreign,
    #[token("...")]
    Other,
    End,

    /// `NAME`.
    OwnName,
    Boolean,
    Type,
    Field,
    In,
    Then,
    Else,
    /// `assert` and `dump`.
    Check,
    Class,
    Def,
    Defm,
    Defset,
    Deftype,
    Defvar,
    Foreach,
    If,
    Include,
    Let,
    Multiclass,
}

impl Tok {
    pub(super) fn starts_statement(self) -> bool {
        self as u8 >= Self::Check as u8
    }
}

fn keyword(word: &str) -> Option<Tok> {
    Some(match word {
        "NAME" => Tok::OwnName,
        "true" | "false" => Tok::Boolean,
        "bit" | "bits" | "code" | "dag" | "int" | "list" | "string" => Tok::Type,
        "field" => Tok::Field,
        "in" => Tok::In,
        "then" => Tok::Then,
        "else" => Tok::Else,
        "assert" | "dump" => Tok::Check,
        "class" => Tok::Class,
        "def" => Tok::Def,
        "defm" => Tok::Defm,
        "defset" => Tok::Defset,
        "deftype" => Tok::Deftype,
        "defvar" => Tok::Defvar,
        "foreach" => Tok::Foreach,
        "if" => Tok::If,
        "include" => Tok::Include,
        "let" => Tok::Let,
        "multiclass" => Tok::Multiclass,
        _ => return None,
    })
}

pub(super) fn lex(facts: &mut FactsBuilder) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut lexer = Tok::lexer(facts.text);
    while let Some(result) = lexer.next() {
        let (mut kind, span, mut name) = (result.unwrap_or(Tok::Other), lexer.span(), 0);
        match kind {
            Tok::Comment => {
                facts.mark(span, Class::Comment);
                continue;
            }
            Tok::Paste if directive(&mut lexer, facts) => continue,
            Tok::Name => match keyword(lexer.slice()) {
                Some(keyword) => {
                    kind = keyword;
                    facts.mark(span.clone(), Class::Keyword);
                }
                None => name = facts.mark_name(span.clone()),
            },
            Tok::String if tokens.last().is_some_and(|last| last.kind == Tok::Include) => include(facts, span.clone()),
            Tok::Code if holds_cpp(lexer.slice()) => {
                let names = crate::cpp::mark_fragment(facts, span.start + 2..span.end - 2);
                let (start, end) = (span.start as u32, span.end as u32);
                tokens.extend(names.into_iter().map(|name| Token { kind: Tok::Foreign, start, end, name }));
            }
            Tok::String | Tok::Code | Tok::Operand => facts.mark(span.clone(), Class::String),
            Tok::Number => facts.mark(span.clone(), Class::Number),
            Tok::Operator => facts.mark(span.clone(), Class::Keyword),
            _ => {}
        }
        tokens.push(Token { kind, start: span.start as u32, end: span.end as u32, name });
    }
    tokens
}

/// Code blocks hold documentation as often as C++, which ends as a statement does.
fn holds_cpp(block: &str) -> bool {
    let contents = block.strip_prefix("[{").and_then(|rest| rest.strip_suffix("}]"));
    contents.is_some_and(|contents| contents.trim_end().ends_with([';', '}']))
}

fn include(facts: &mut FactsBuilder, literal: Range<usize>) {
    if literal.len() > 2 && facts.text[literal.clone()].ends_with('"') {
        let path = literal.start + 1..literal.end - 1;
        facts.mark_include(path.clone());
        facts.add_include(path, false, None);
    }
}

/// Reads the directive that this `#` starts, if it starts one.
fn directive(lexer: &mut Lexer<Tok>, facts: &mut FactsBuilder) -> bool {
    let word = &lexer.remainder()[..crate::words::word_length(lexer.remainder())];
    let takes_name = matches!(word, "define" | "ifdef" | "ifndef");
    let before = || facts.text[..lexer.span().start].trim_end_matches([' ', '\t']);
    if !(takes_name || matches!(word, "else" | "endif")) || !(before().is_empty() || before().ends_with('\n')) {
        return false;
    }
    lexer.bump(word.len());
    facts.mark(lexer.span(), Class::Directive);
    let rest = lexer.remainder().trim_start_matches([' ', '\t']);
    let (start, length) = (facts.text.len() - rest.len(), crate::words::word_length(rest));
    if takes_name && length > 0 {
        lexer.bump(start + length - lexer.span().end);
        let name = facts.mark_name(start..start + length);
        if word == "define" {
            facts.add_symbol(facts.named(name, Kind::Macro, None), &UnitBuilder::default());
        }
    }
    true
}

fn nested_comment(lexer: &mut Lexer<Tok>) {
    let rest = lexer.remainder().as_bytes();
    let (mut at, mut depth) = (0, 1);
    while at < rest.len() && depth > 0 {
        let step = i32::from(rest[at..].starts_with(b"/*")) - i32::from(rest[at..].starts_with(b"*/"));
        depth += step;
        at += if step == 0 { 1 } else { 2 };
    }
    lexer.bump(at);
}

fn code(lexer: &mut Lexer<Tok>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("}]").map_or(rest.len(), |end| end + 2));
}
