//! Reads MLIR. Dialects bring their own syntax, so definitions are told by the conventions that they share.

use super::ir_token::{Tok, Tokens};
use super::recorder::{Recorder, next_byte};
use crate::facts::{Class, FactsBuilder, Kind, Lookup, NameId, Role};

#[derive(Default)]
struct State {
    /// What the operation on this line defines with its first symbol.
    defines: Option<Kind>,
    /// A function that may still turn out to have no body.
    head: Option<NameId>,
    /// How many braces were open around the open function.
    function_depth: usize,
    braces: Vec<usize>,
    parentheses: u32,
    /// Whether only results have been seen on this line.
    is_in_results: bool,
    is_in_block_head: bool,
    follows_attributes: bool,
}

pub(crate) fn read(facts: &mut FactsBuilder) {
    let mut tokens = Tokens::new(facts.text, 0..facts.text.len(), &["//"]);
    let mut state = State::default();
    Recorder::run(facts, |recorder| {
        while let Some(kind) = tokens.next(recorder) {
            state.step(recorder, &tokens, kind);
        }
        state.end_head(recorder, 0);
    });
}

impl State {
    fn step(&mut self, recorder: &mut Recorder, tokens: &Tokens, kind: Tok) {
        let starts_operation = tokens.starts_line() && self.parentheses == 0;
        if starts_operation {
            let is_operation = kind == Tok::Word && (tokens.text().contains('.') || tokens.text() == "module");
            if is_operation || kind == Tok::Name || kind == Tok::CloseBrace {
                self.end_head(recorder, tokens.span().start);
            }
            (self.defines, self.is_in_block_head) = (None, false);
        }
        self.is_in_results |= tokens.starts_line();
        self.is_in_results &= matches!(kind, Tok::Name | Tok::Number | Tok::Comma | Tok::Other);
        match kind {
            Tok::Word => {
                self.defines = if starts_operation { defined_kind(tokens.text()) } else { self.defines };
                recorder.mark(tokens.span(), Class::Keyword);
            }
            Tok::Name => self.name(recorder, tokens),
            Tok::Number if tokens.sigil() == b'^' => self.is_in_block_head = tokens.starts_line(),
            Tok::OpenParen => self.parentheses += 1,
            Tok::CloseParen => self.parentheses = self.parentheses.saturating_sub(1),
            Tok::OpenBrace => {
                if let Some(name) = self.head.take_if(|_| self.parentheses == 0 && !self.follows_attributes) {
                    let symbol = recorder.define_marked(name, Kind::Function, Role::Definition);
                    recorder.open((symbol, name));
                    self.function_depth = self.braces.len();
                }
                self.braces.push(tokens.span().start);
            }
            Tok::CloseBrace => {
                self.braces.pop();
                if recorder.is_in_function() && self.braces.len() == self.function_depth {
                    recorder.close(tokens.span().start);
                    self.parentheses = 0;
                }
            }
            _ => {}
        }
        self.follows_attributes = tokens.text() == "attributes" || (self.follows_attributes && kind == Tok::Newline);
    }

    fn end_head(&mut self, recorder: &mut Recorder, offset: usize) {
        if let Some(name) = self.head.take() {
            recorder.define_marked(name, Kind::Function, Role::Declaration);
            recorder.close(offset);
        }
    }

    fn name(&mut self, recorder: &mut Recorder, tokens: &Tokens) {
        let (name, next) = (tokens.name(), next_byte(tokens.rest()));
        let from_here = name.start..usize::MAX;
        let is_in_head = self.head.is_some() || self.is_in_block_head;
        match (tokens.sigil(), next) {
            (b'%', Some(b':')) if is_in_head => recorder.local(name, Kind::Argument, from_here),
            (b'%', Some(b'=')) => recorder.local(name, Kind::Local, from_here),
            (b'%', _) if self.is_in_results && is_result(tokens.rest()) => recorder.local(name, Kind::Local, from_here),
            (b'^', Some(b':' | b'(')) if tokens.starts_line() => {
                self.is_in_block_head = true;
                recorder.local(name, Kind::Label, self.braces.last().copied().unwrap_or(0)..usize::MAX);
            }
            (b'%' | b'^', _) => recorder.refer(name, Lookup::Plain),
            (b'@', _) => match self.defines.take() {
                Some(Kind::Function) => {
                    recorder.close(name.start);
                    self.head = Some(recorder.facts.mark_name(name));
                }
                Some(kind) => drop(recorder.define(name, kind, Role::Definition)),
                None if next == Some(b'(') => recorder.call(name),
                None => recorder.refer(name, Lookup::Global),
            },
            (b'#', Some(b'=')) if tokens.starts_line() => drop(recorder.define(name, Kind::Variable, Role::Definition)),
            (b'!', Some(b'=')) if tokens.starts_line() => drop(recorder.define(name, Kind::Typedef, Role::Definition)),
            // With a dot, it is a dialect's type or attribute and no alias.
            _ if tokens.text().contains('.') => recorder.mark(tokens.span(), Class::Directive),
            _ => recorder.refer(name, Lookup::Global),
        }
    }
}

/// Whether the rest of a line goes on with other results and then `=`.
fn is_result(rest: &str) -> bool {
    const LONGEST_RESULT_LIST: usize = 1000;
    let is_listed = |byte: &u8| byte.is_ascii_alphanumeric() || b"%_.$, \t:".contains(byte);
    rest.bytes().take(LONGEST_RESULT_LIST).find(|byte| !is_listed(byte)) == Some(b'=')
}

fn defined_kind(operation: &str) -> Option<Kind> {
    match operation.rsplit('.').next()? {
        "func" | "function" | "named_sequence" | "pattern" => Some(Kind::Function),
        "global" | "GlobalVariable" => Some(Kind::Variable),
        "module" => Some(Kind::Namespace),
        _ => None,
    }
}
