//! Reads CMake: its functions, macros, variables and targets.

use std::ops::Range;

use logos::{Lexer, Logos};

use super::recorder::{Recorder, next_byte};
use crate::facts::{Class, FactsBuilder, Kind, Lookup, Role};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n]+")]
enum Tok {
    #[token("#", comment)]
    Comment,
    #[regex(r"\[=*\[", |lexer| bracketed(lexer, lexer.span().len() - 2))]
    Bracketed,
    #[regex(r#""([^"\\]|\\(.|\n))*"?"#)]
    Quoted,
    #[regex(r##"([^ \t\n()#"\\\[]|\\.)([^ \t\n()#"\\]|\\.)*"##)]
    Unquoted,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
}

fn comment(lexer: &mut Lexer<Tok>) {
    let rest = lexer.remainder();
    let equals = rest.bytes().skip(1).take_while(|&byte| byte == b'=').count();
    if rest.starts_with('[') && rest[1 + equals..].starts_with('[') {
        return bracketed(lexer, equals);
    }
    lexer.bump(super::recorder::line_length(rest));
}

fn bracketed(lexer: &mut Lexer<Tok>, equals: usize) {
    let (rest, closing) = (lexer.remainder(), format!("]{}]", "=".repeat(equals)));
    lexer.bump(rest.find(&closing).map_or(rest.len(), |end| end + closing.len()));
}

const CONTROL: &[&str] = &[
    "if",
    "elseif",
    "else",
    "endif",
    "foreach",
    "endforeach",
    "while",
    "endwhile",
    "function",
    "endfunction",
    "macro",
    "endmacro",
    "block",
    "endblock",
    "return",
    "break",
    "continue",
    "set",
    "unset",
    "option",
    "include",
];

type Token = (Tok, Range<usize>);

pub(crate) fn read(facts: &mut FactsBuilder) {
    let text = facts.text;
    let tokens: Vec<Token> = Tok::lexer(text).spanned().filter_map(|(kind, span)| Some((kind.ok()?, span))).collect();
    let loop_ends = loop_ends(text, &tokens);
    Recorder::run(facts, |recorder| {
        let (mut at, mut loop_ends, mut open_functions) = (0, loop_ends.into_iter(), 0u32);
        while let Some((kind, span)) = tokens.get(at).cloned() {
            if !starts_command(&tokens, at) {
                argument(recorder, kind, span);
                at += 1;
                continue;
            }
            let name = text[span.clone()].to_ascii_lowercase();
            let arguments = &tokens[at + 1..command_end(text, &tokens, at)];
            at += 1 + arguments.len();
            match name.as_str() {
                "function" | "macro" => {
                    (open_functions == 0).then(|| recorder.close(span.start));
                    open_functions += 1;
                }
                "endfunction" | "endmacro" if open_functions > 0 => {
                    open_functions -= 1;
                    (open_functions == 0).then(|| recorder.close(span.start));
                }
                _ => {}
            }
            if CONTROL.contains(&name.as_str()) {
                recorder.mark(span, Class::Keyword);
            } else {
                recorder.call(span);
            }
            let loop_end = if name == "foreach" { loop_ends.next() } else { None };
            command(recorder, &name, arguments, loop_end.unwrap_or(usize::MAX));
        }
    });
}

fn starts_command(tokens: &[Token], index: usize) -> bool {
    matches!(tokens[index..], [(Tok::Unquoted, _), (Tok::Open, _), ..])
}

/// The index after a command. If its bracket is left open, it ends before the next that starts a line.
fn command_end(text: &str, tokens: &[Token], name: usize) -> usize {
    let mut depth = 0;
    for (index, (kind, span)) in tokens.iter().enumerate().skip(name + 1) {
        let starts_line = text[..span.start].trim_end_matches([' ', '\t']).ends_with('\n');
        if starts_line && starts_command(tokens, index) && text[span.clone()].starts_with(char::is_lowercase) {
            return index;
        }
        depth += i32::from(*kind == Tok::Open) - i32::from(*kind == Tok::Close);
        if depth == 0 {
            return index + 1;
        }
    }
    tokens.len()
}

/// Where each `foreach` ends, in the order in which they start.
fn loop_ends(text: &str, tokens: &[Token]) -> Vec<usize> {
    let (mut ends, mut open) = (Vec::new(), Vec::new());
    for (_, span) in (0..tokens.len()).filter(|&index| starts_command(tokens, index)).map(|index| &tokens[index]) {
        if text[span.clone()].eq_ignore_ascii_case("foreach") {
            open.push(ends.len());
            ends.push(usize::MAX);
        } else if let Some(innermost) = open.pop_if(|_| text[span.clone()].eq_ignore_ascii_case("endforeach")) {
            ends[innermost] = span.start;
        }
    }
    ends
}

fn command(recorder: &mut Recorder, name: &str, arguments: &[Token], loop_end: usize) {
    let text = recorder.facts.text;
    let end = arguments.last().map_or(0, |last| last.1.end);
    let is_shared = || arguments.iter().any(|(_, span)| matches!(&text[span.clone()], "CACHE" | "PARENT_SCOPE"));
    let mut position = 0;
    for (kind, span) in arguments.iter().cloned() {
        let word = &text[span.clone()];
        position += usize::from(matches!(kind, Tok::Unquoted | Tok::Quoted));
        let is_named = kind == Tok::Unquoted && is_name(word);
        match (name, position) {
            ("include", 1) if kind == Tok::Unquoted && !word.contains('$') => {
                recorder.mark(span.clone(), Class::Include);
                recorder.facts.add_include(span, false, None);
            }
            _ if !is_named => argument(recorder, kind, span),
            ("function" | "macro", 1) => {
                let kind = if name == "macro" { Kind::Macro } else { Kind::Function };
                let function = recorder.define(span, kind, Role::Definition);
                (!recorder.is_in_function()).then(|| recorder.open(function));
            }
            ("function" | "macro", _) => {
                recorder.is_new(span.clone());
                recorder.local(span, Kind::Argument, end..usize::MAX);
            }
            ("foreach", 1) => recorder.local(span, Kind::Local, end..loop_end),
            ("set", 1) if recorder.is_in_function() && !is_shared() => match recorder.is_new(span.clone()) {
                true => recorder.local(span, Kind::Local, end..usize::MAX),
                false => recorder.write(span),
            },
            ("set" | "option", 1) => drop(recorder.define(span, Kind::Variable, Role::Definition)),
            ("add_library" | "add_executable" | "add_custom_target", 1) => {
                recorder.define(span, Kind::Target, Role::Definition);
            }
            _ => argument(recorder, kind, span),
        }
    }
}

/// Targets often have dashes in their names. Files have dots.
fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && word.chars().all(|character| crate::words::is_word_character(character) || character == '-')
}

fn argument(recorder: &mut Recorder, kind: Tok, span: Range<usize>) {
    match kind {
        Tok::Comment => recorder.mark(span, Class::Comment),
        Tok::Bracketed => recorder.mark(span, Class::String),
        Tok::Unquoted if is_name(&recorder.facts.text[span.clone()]) => recorder.refer(span, Lookup::Plain),
        Tok::Unquoted | Tok::Quoted => expansions(recorder, span, kind == Tok::Quoted),
        Tok::Open | Tok::Close => {}
    }
}

/// Finds each `${name}` in an argument.
fn expansions(recorder: &mut Recorder, span: Range<usize>, is_quoted: bool) {
    let text = &recorder.facts.text[..span.end];
    let mut marked = span.start;
    for (open, _) in text[span.clone()].match_indices("${") {
        let start = span.start + open + 2;
        let end = start + crate::words::word_length(&text[start..]);
        if end > start && next_byte(&text[end..]) == Some(b'}') && !text[..start - 2].ends_with('\\') {
            is_quoted.then(|| recorder.mark(marked..start, Class::String));
            recorder.refer(start..end, Lookup::Plain);
            marked = end;
        }
    }
    is_quoted.then(|| recorder.mark(marked..span.end, Class::String));
}
