//! Pairs brackets. Whatever goes in, what comes out is balanced, so the reader can leap over any group.

use super::token::{Tok, Token};

/// Links each bracket to its partner, mending the tokens if some have none.
pub(super) fn pair(mut tokens: Vec<Token>, text: &str) -> Vec<Token> {
    if !link(&mut tokens) {
        tokens = mend(&tokens, text);
        link(&mut tokens);
    }
    tokens
}

fn closer(opener: Tok) -> Tok {
    match opener {
        Tok::OpenParen => Tok::CloseParen,
        Tok::OpenBracket => Tok::CloseBracket,
        _ => Tok::CloseBrace,
    }
}

fn link(tokens: &mut [Token]) -> bool {
    let mut open = Vec::new();
    for index in 0..tokens.len() {
        let kind = tokens[index].kind;
        if kind.opens() {
            open.push(index);
        } else if kind.closes() {
            let Some(opener) = open.pop().filter(|&opener| closer(tokens[opener].kind) == kind) else { return false };
            (tokens[opener].link, tokens[index].link) = (index as u32, opener as u32);
        }
    }
    open.is_empty()
}

/// Adds missing closers and drops stray ones. Indentation tells where a function ends, so that a
/// mistake inside one does not swallow the next.
fn mend(tokens: &[Token], text: &str) -> Vec<Token> {
    let mut mender = Mender { mended: Vec::with_capacity(tokens.len()), open: Vec::new(), function: None };
    let (mut indent, mut head_indent) = (0, 0);
    for (index, token) in tokens.iter().enumerate() {
        if token.starts_line {
            indent = text[..token.start as usize].bytes().rev().take_while(|byte| b" \t".contains(byte)).count();
            if mender.open.last().is_none_or(|&kind| kind == Tok::CloseBrace) {
                head_indent = indent;
            }
        }
        if let Some((depth, function_indent)) = mender.function {
            let is_label = tokens.get(index + 1).is_some_and(|next| next.kind == Tok::Colon);
            if token.starts_line && indent <= function_indent && !is_label {
                mender.close_to(depth + usize::from(token.kind == Tok::CloseBrace));
            } else if token.kind == Tok::CloseBrace && token.starts_line && mender.open.len() == depth + 1 {
                continue;
            }
        }
        mender.push(*token, head_indent);
    }
    mender.close_to(0);
    mender.mended
}

struct Mender {
    mended: Vec<Token>,
    /// The closers that are owed.
    open: Vec<Tok>,
    /// The depth and indentation of the function body that is open.
    function: Option<(usize, usize)>,
}

impl Mender {
    fn push(&mut self, token: Token, indent: usize) {
        if token.kind == Tok::OpenBrace && self.function.is_none() {
            let mut head = self.mended.iter().rev().take(4).map(|token| token.kind);
            if head.find(|kind| !matches!(kind, Tok::Const | Tok::Virtual | Tok::Attribute)) == Some(Tok::CloseParen) {
                self.function = Some((self.open.len(), indent));
            }
        }
        if token.kind.opens() {
            self.open.push(closer(token.kind));
        } else if token.kind.closes() {
            let mut nearest = self.open.iter().enumerate().rev().take(64);
            match nearest.find(|&(_, &owed)| owed == token.kind || owed == Tok::CloseBrace) {
                Some((depth, &owed)) if owed == token.kind => self.close_to(depth + 1),
                _ => return,
            }
            self.open.pop();
            self.function.take_if(|function| function.0 >= self.open.len());
        }
        self.mended.push(token);
    }

    fn close_to(&mut self, depth: usize) {
        let end = self.mended.last().map_or(0, |token| token.end);
        for kind in self.open.drain(depth.min(self.open.len())..).rev() {
            self.mended.push(Token { kind, starts_line: false, start: end, end, link: 0 });
        }
        self.function.take_if(|function| function.0 >= depth);
    }
}
