//! Takes out of the tokens of GLSL, HLSL and Metal what C++ lacks, so that its reader finds their declarations.

use logos::Lexer;

use super::token::{Tok, Token};

/// They are names wherever no other word follows, since few are reserved in all three languages.
const QUALIFIERS: &str = "attribute buffer cbuffer centroid coherent column_major constant device flat fragment \
                          groupshared highp in inout invariant kernel linear lowp mediump nointerpolation noperspective \
                          out patch precise precision readonly row_major sample shared smooth tbuffer thread threadgroup \
                          uniform varying vertex writeonly";

pub(super) fn keyword(lexer: &Lexer<Tok>) -> Option<Tok> {
    let next = lexer.remainder().trim_ascii_start();
    match lexer.slice() {
        "layout" | "packoffset" if next.starts_with('(') => Some(Tok::Attribute),
        "discard" => Some(Tok::Statement),
        word => (next.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && QUALIFIERS.split(' ').any(|qualifier| qualifier == word))
        .then_some(Tok::Specifier),
    }
}

pub(super) fn as_cpp(tokens: Vec<Token>) -> Vec<Token> {
    open_blocks(without_annotations(tokens))
}

/// The index after the bracket that closes the one at `open`.
fn after_bracket(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let close = tokens[open..].iter().position(|token| {
        depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
        depth == 0
    });
    close.map_or(tokens.len(), |distance| open + distance + 1)
}

/// Drops `: SV_Target`, `: register(b0)` and `[numthreads(8, 8, 1)]`.
fn without_annotations(tokens: Vec<Token>) -> Vec<Token> {
    let kind = |at: usize| tokens.get(at).map_or(Tok::End, |token| token.kind);
    let (mut kept, mut at, mut expects_colon) = (Vec::<Token>::with_capacity(tokens.len()), 0, false);
    while let Some(&token) = tokens.get(at) {
        let previous = kept.last().map_or(Tok::Semicolon, |last| last.kind);
        let follows_declarator = matches!(previous, Tok::Name | Tok::CloseParen | Tok::CloseBracket);
        let starts_item = matches!(previous, Tok::Semicolon | Tok::OpenBrace | Tok::CloseBrace);
        at = match (token.kind, kind(at + 1), kind(at + 2)) {
            (Tok::Colon, Tok::Specifier | Tok::Attribute, Tok::OpenParen) if follows_declarator => {
                after_bracket(&tokens, at + 2)
            }
            (Tok::Colon, Tok::Name, Tok::Semicolon | Tok::Comma | Tok::CloseParen | Tok::OpenBrace | Tok::Colon)
                if follows_declarator && !expects_colon =>
            {
                at + 2
            }
            (Tok::OpenBracket, Tok::Name, _) if starts_item => after_bracket(&tokens, at),
            _ => {
                expects_colon = match token.kind {
                    Tok::Question | Tok::Case | Tok::Class | Tok::Enum => true,
                    Tok::Semicolon | Tok::OpenBrace => false,
                    _ => expects_colon,
                };
                kept.push(token);
                at + 1
            }
        };
    }
    kept
}

/// A block such as `uniform Light { … } light;` is a struct. One with no name after it declares its fields as globals.
fn open_blocks(mut tokens: Vec<Token>) -> Vec<Token> {
    let (mut at, mut dropped) = (0, Vec::new());
    while at < tokens.len() {
        let kind = |at: usize| tokens.get(at).map_or(Tok::End, |token| token.kind);
        if [at, at + 1, at + 2].map(kind) != [Tok::Specifier, Tok::Name, Tok::OpenBrace] {
            at += 1;
            continue;
        }
        let end = after_bracket(&tokens, at + 2);
        if kind(end) == Tok::Name && matches!(kind(end + 1), Tok::Semicolon | Tok::OpenBracket) {
            tokens[at].kind = Tok::Class;
        } else if kind(end - 1) == Tok::CloseBrace {
            dropped.extend([at + 1, at + 2, end - 1]);
        }
        at = end;
    }
    let is_kept = |index: &usize| dropped.binary_search(index).is_err();
    (0..tokens.len()).filter(is_kept).map(|index| tokens[index]).collect()
}
