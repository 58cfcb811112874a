//! Reads LLVM IR.

use std::ops::Range;

use super::ir_token::{Tok, Tokens};
use super::recorder::{EVERYWHERE, Recorder, next_byte};
use crate::facts::{Class, FactsBuilder, Kind, Lookup, Role};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Module,
    /// Between `define` or `declare` and the function's name.
    BeforeName(Role),
    /// After the name, inside this many brackets.
    Head(Role, u32),
    /// Inside this many braces.
    Body(u32),
}

pub(crate) fn read(facts: &mut FactsBuilder) {
    let whole = 0..facts.text.len();
    Recorder::run(facts, |recorder| module(recorder, whole));
}

pub(super) fn module(recorder: &mut Recorder, part: Range<usize>) {
    let mut tokens = Tokens::new(recorder.facts.text, part, &[";"]);
    let mut place = Place::Module;
    while let Some(kind) = tokens.next(recorder) {
        match (kind, place) {
            (Tok::Word, Place::Body(_)) if tokens.starts_line() && tokens.rest().starts_with(':') => {
                recorder.local(tokens.span(), Kind::Label, EVERYWHERE);
            }
            (Tok::Word, _) => {
                if tokens.starts_line() && matches!(tokens.text(), "define" | "declare") {
                    recorder.close(tokens.span().start.saturating_sub(1));
                    let role = if tokens.text() == "define" { Role::Definition } else { Role::Declaration };
                    place = Place::BeforeName(role);
                }
                recorder.mark(tokens.span(), Class::Keyword);
            }
            (Tok::Name, Place::BeforeName(role)) if tokens.sigil() == b'@' => {
                let function = recorder.define(tokens.name(), Kind::Function, role);
                (role == Role::Definition).then(|| recorder.open(function));
                place = Place::Head(role, 0);
            }
            (Tok::Number, Place::BeforeName(role)) if tokens.sigil() == b'@' => place = Place::Head(role, 0),
            (Tok::Name, _) => name(recorder, &tokens, place),
            (Tok::OpenParen, Place::Head(role, depth)) => place = Place::Head(role, depth + 1),
            (Tok::CloseParen, Place::Head(role, depth)) => place = Place::Head(role, depth.saturating_sub(1)),
            (Tok::Newline, Place::Head(Role::Declaration, 0)) => {
                recorder.close(tokens.span().start);
                place = Place::Module;
            }
            (Tok::OpenBrace, Place::Head(Role::Definition, 0)) => place = Place::Body(1),
            (Tok::OpenBrace, Place::Body(depth)) => place = Place::Body(depth + 1),
            (Tok::CloseBrace, Place::Body(1)) => {
                recorder.close(tokens.span().start);
                place = Place::Module;
            }
            (Tok::CloseBrace, Place::Body(depth)) => place = Place::Body(depth - 1),
            _ => {}
        }
    }
}

fn name(recorder: &mut Recorder, tokens: &Tokens, place: Place) {
    let (name, next) = (tokens.name(), next_byte(tokens.rest()));
    // The first word of a parameter is its type.
    let follows_type = !matches!(tokens.previous, Tok::OpenParen | Tok::Comma | Tok::Newline);
    match (tokens.sigil(), place, next) {
        (b'%', Place::Head(role, 1), Some(b',' | b')' | b'\n' | b';')) if follows_type => {
            recorder.local_as(role, name, Kind::Argument, EVERYWHERE);
        }
        (b'%', Place::Body(_), Some(b'=')) => recorder.local(name, Kind::Local, EVERYWHERE),
        (b'%', _, Some(b'=')) => drop(recorder.define(name, Kind::Struct, Role::Definition)),
        (b'%', ..) => recorder.refer(name, Lookup::Plain),
        (b'@', _, Some(b'=')) => {
            let is_external = tokens.rest().trim_start_matches([' ', '\t', '=']).starts_with("extern");
            recorder.define(name, Kind::Variable, if is_external { Role::Declaration } else { Role::Definition });
        }
        (b'@', _, Some(b'(')) => recorder.call(name),
        (b'@' | b'$', ..) => recorder.refer(name, Lookup::Global),
        _ => recorder.mark(tokens.span(), Class::Directive),
    }
}
