//! Reads assembly. No file says which assembler it is for, so comments and registers are told by their shape.

use std::ops::Range;

use logos::{Lexer, Logos};
use rustc_hash::FxHashSet;

use super::recorder::{EVERYWHERE, Recorder, line_length, next_byte};
use crate::facts::{Class, Expansion, FactsBuilder, Kind, Lookup, NameId, Role};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t]+")]
enum Tok {
    #[token("\n")]
    Newline,
    #[regex(r"[A-Za-z_.][A-Za-z0-9_.$]*")]
    Word,
    #[regex(r"[0-9][A-Za-z0-9_.]*")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*"?"#)]
    #[regex(r"'([^'\\\n]|\\[^\n])'")]
    String,
    #[token("//")]
    LineComment,
    #[token("/*")]
    BlockComment,
    /// A comment for some assemblers, and an operator or separator for others.
    #[regex(r"[#;@!]")]
    MaybeComment,
    Other,
}

/// What the next word is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    Statement,
    Operand,
    Defined(Kind),
    Parameter,
    Path,
}

struct AssemblyReader<'l, 'r, 'a> {
    recorder: &'l mut Recorder<'r, 'a>,
    lexer: Lexer<'a, Tok>,
    expect: Expect,
    macros: FxHashSet<&'a str>,
    /// Where the macro that is being defined ends.
    macro_end: usize,
    /// The macro that starts this statement, until its first argument is read.
    macro_call: Option<(NameId, Range<usize>)>,
    is_in_data: bool,
    /// The label that the lines since belong to.
    routine: Option<Range<usize>>,
}

pub(crate) fn read(facts: &mut FactsBuilder) {
    let lexer = Tok::lexer(facts.text);
    // Local labels are seen by the whole file, so it is all one unit.
    Recorder::run(facts, |recorder| {
        let (expect, macros) = (Expect::Statement, FxHashSet::default());
        let mut reader = AssemblyReader {
            recorder,
            lexer,
            expect,
            macros,
            macro_end: 0,
            macro_call: None,
            is_in_data: false,
            routine: None,
        };
        while let Some(kind) = reader.lexer.next() {
            reader.step(kind.unwrap_or(Tok::Other));
        }
        reader.end_routine(reader.lexer.source().len());
    });
}

impl AssemblyReader<'_, '_, '_> {
    fn step(&mut self, kind: Tok) {
        let (span, rest) = (self.lexer.span(), self.lexer.remainder());
        match kind {
            Tok::Newline => (self.expect, self.macro_call) = (Expect::Statement, None),
            Tok::Word if self.expect == Expect::Statement => self.statement(),
            Tok::Word => self.operand(),
            Tok::Number => self.recorder.mark(span, Class::Number),
            Tok::String if self.expect == Expect::Path && span.len() > 2 && self.lexer.slice().ends_with('"') => {
                self.recorder.facts.mark_include(span.start + 1..span.end - 1);
                self.recorder.facts.add_include(span.start + 1..span.end - 1, false, None);
            }
            Tok::String => self.recorder.mark(span, Class::String),
            Tok::LineComment => self.comment(line_length(rest)),
            Tok::BlockComment => self.comment(rest.find("*/").map_or(rest.len(), |end| end + 2)),
            Tok::MaybeComment if self.expect == Expect::Statement => self.directive_or_comment(),
            Tok::MaybeComment if self.follows(b" \t") && rest.starts_with([' ', '\t', '#', ';']) => {
                self.comment(line_length(rest));
            }
            Tok::MaybeComment if self.lexer.slice() == ";" => self.expect = Expect::Statement,
            Tok::MaybeComment | Tok::Other => {}
        }
    }

    fn follows(&self, bytes: &[u8]) -> bool {
        self.lexer.source().as_bytes()[..self.lexer.span().start].last().is_some_and(|byte| bytes.contains(byte))
    }

    fn comment(&mut self, length: usize) {
        self.lexer.bump(length);
        self.recorder.mark(self.lexer.span(), Class::Comment);
    }

    fn directive_or_comment(&mut self) {
        let rest = self.lexer.remainder();
        let indented = rest.trim_start_matches([' ', '\t']);
        let word = if self.lexer.slice() == "#" { &indented[..crate::words::word_length(indented)] } else { "" };
        let after = indented[word.len()..].trim_start_matches([' ', '\t']);
        // `# define the stack` is prose, and what a directive goes on with is no plain word.
        let is_prose =
            indented.len() < rest.len() && after.starts_with(char::is_lowercase) && !after.starts_with("defined");
        self.expect = match if is_prose { "" } else { word } {
            "define" => Expect::Defined(Kind::Macro),
            "include" => Expect::Path,
            "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" | "undef" => Expect::Operand,
            _ => return self.comment(line_length(rest)),
        };
        self.lexer.bump(rest.len() - indented.len() + word.len());
        self.recorder.mark(self.lexer.span(), Class::Directive);
        let path = self.lexer.remainder().trim_start_matches([' ', '\t']);
        let length = path.strip_prefix('<').and_then(|path| path[..line_length(path)].find('>'));
        if let Some(length) = length.filter(|&length| word == "include" && length > 0) {
            let start = self.lexer.source().len() - path.len() + 1;
            self.recorder.facts.mark_include(start..start + length);
            self.recorder.facts.add_include(start..start + length, true, None);
            self.lexer.bump(start + length + 1 - self.lexer.span().end);
        }
    }

    fn statement(&mut self) {
        let (span, word, rest) = (self.lexer.span(), self.lexer.slice(), self.lexer.remainder());
        if rest.starts_with(':') && !self.follows(b"\\") {
            return self.label(if self.is_in_data { Kind::Variable } else { Kind::Function });
        }
        self.expect = Expect::Operand;
        let after = rest.trim_start_matches([' ', '\t']);
        let is_before = |keyword: &str| after[..crate::words::word_length(after)].eq_ignore_ascii_case(keyword);
        if word.starts_with('.') || self.follows(b"%") {
            self.directive(word.trim_start_matches('.'), after);
            self.recorder.mark(span, Class::Directive);
        } else if is_before("proc") {
            self.label(Kind::Function);
        } else if is_before("macro") {
            self.macros.insert(word);
            self.recorder.define(span, Kind::Macro, Role::Definition);
        } else if next_byte(rest) == Some(b'=') && !is_register(word) || is_before("equ") {
            self.recorder.define(span, Kind::Variable, Role::Definition);
        } else if self.macros.contains(word) || rest.starts_with('(') || is_macro_shaped(word) || self.follows(b"\\") {
            self.macro_call = Some((self.recorder.mark_use(span.clone()), span)).filter(|_| rest.starts_with('('));
        } else {
            self.recorder.mark(span, Class::Keyword);
        }
    }

    fn directive(&mut self, name: &str, operands: &str) {
        match name {
            "macro" => {
                let start = self.lexer.span().end;
                if start > self.macro_end {
                    self.macro_end =
                        start + self.lexer.remainder().find("endm").unwrap_or(self.lexer.remainder().len());
                }
                self.expect = Expect::Defined(Kind::Macro);
            }
            "define" => self.expect = Expect::Defined(Kind::Macro),
            "equ" | "equiv" | "comm" | "lcomm" => self.expect = Expect::Defined(Kind::Variable),
            // MIPS has `.set noreorder`.
            "set" if next_byte(&operands[crate::words::word_length(operands)..]) == Some(b',') => {
                self.expect = Expect::Defined(Kind::Variable);
            }
            "include" => self.expect = Expect::Path,
            "text" | "data" | "bss" | "rodata" | "section" => {
                let section =
                    if name == "section" { operands.split(['\n', ';']).next().unwrap_or_default() } else { name };
                self.is_in_data = !section.contains("text") && !section.contains("x\"");
                self.end_routine(self.lexer.span().start);
            }
            _ => {}
        }
    }

    fn label(&mut self, kind: Kind) {
        let (span, word) = (self.lexer.span(), self.lexer.slice());
        if word.starts_with('.') || (word.starts_with('L') && word.ends_with(|last: char| last.is_ascii_digit())) {
            return self.recorder.local(span, Kind::Label, EVERYWHERE);
        }
        self.end_routine(span.start);
        self.routine = (kind == Kind::Function).then(|| span.clone());
        self.recorder.define(span, kind, Role::Definition);
    }

    /// Ends the routine on the line before that of `next`.
    fn end_routine(&mut self, next: usize) {
        if let Some(name) = self.routine.take() {
            let text = self.lexer.source();
            let last = text[name.end..next].rfind('\n').map_or(name.start, |end| name.end + end);
            self.recorder.facts.add_scope(&text[name.clone()], name.start as u32, last as u32);
        }
    }

    fn operand(&mut self) {
        let (span, word) = (self.lexer.span(), self.lexer.slice());
        match self.expect {
            Expect::Defined(kind) => {
                let is_macro = span.start < self.macro_end && kind == Kind::Macro;
                self.macros.extend(is_macro.then_some(word));
                self.expect = if is_macro { Expect::Parameter } else { Expect::Operand };
                self.recorder.define(span, kind, Role::Definition);
            }
            Expect::Parameter if !self.follows(b"=:") => {
                self.recorder.local(span.clone(), Kind::Argument, span.start..self.macro_end);
            }
            _ if self.follows(b"\\") => self.recorder.refer(span, Lookup::Plain),
            _ if is_register(word) || self.follows(b"%@") => self.recorder.mark(span, Class::Keyword),
            _ if word == "." => {}
            // `ENTRY(name)` may expand to a label.
            _ if self.follows(b"(") && self.macro_call.is_some() => {
                self.recorder.refer(span.clone(), Lookup::Plain);
                if let Some((callee, callee_span)) = self.macro_call.take() {
                    self.recorder.facts.add_expansion(callee, Expansion::CALL, callee_span, None);
                    self.recorder.facts.add_expansion(callee, 0, span, None);
                }
            }
            _ => self.recorder.refer(span, Lookup::Plain),
        }
    }
}

fn is_macro_shaped(word: &str) -> bool {
    word.contains('_') && !word.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Whether it looks like `x0`, `xmm15`, `v1.4s` or `rax`.
fn is_register(word: &str) -> bool {
    let base = word.split('.').next().unwrap_or(word);
    let letters = base.trim_end_matches(|last: char| last.is_ascii_digit());
    if letters.len() < base.len() {
        return (letters.len() == 1 || letters.ends_with("mm")) && base.len() - letters.len() <= 3;
    }
    let name = base.strip_prefix(['e', 'r']).unwrap_or(base);
    matches!(name, "ax" | "bx" | "cx" | "dx" | "si" | "di" | "sp" | "bp" | "ip" | "lr" | "pc" | "xzr" | "wzr")
}
