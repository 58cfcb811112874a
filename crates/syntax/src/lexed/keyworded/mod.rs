//! Reads the languages in which a keyword starts each declaration, and brackets or indentation nest them.
//!
//! That finds definitions, locals and the enclosing functions with no grammar. It finds no types, so what another name
//! means is known only by its spelling.

pub(crate) mod dialects;
mod lexer;

use dialects::Dialect;
use lexer::Token;

use crate::facts::{
    FactsBuilder, Flags, Kind, Local, Lookup, NameId, NewSymbol, Role, Shortfall, SymbolId, Term, UnitBuilder,
};

const DEEPEST_NESTING: usize = 200;
/// How far a declaration's brackets or modifiers may part its name from what it is known by.
const LONGEST_HEAD_TOKENS: usize = 32;

/// What the tokens at hand lie directly in.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    /// A file, a package or a type.
    Container(Option<SymbolId>),
    /// A function, a closure or an initial value.
    Code,
    /// The brackets after the name of a function, or of the Scala class that is given.
    Parameters(Option<SymbolId>),
}

struct Reader<'r, 'a> {
    facts: &'r mut FactsBuilder<'a>,
    dialect: &'static Dialect,
    tokens: &'r [Token<'a>],
    /// For each token, the one after it, or after the bracket that closes it.
    after: Vec<usize>,
    unit: UnitBuilder,
    /// The token up to which the parameters at hand are visible.
    end_of_function: usize,
    depth: usize,
}

pub(crate) fn read(facts: &mut FactsBuilder, dialect: &'static Dialect) {
    let tokens = lexer::lex(facts, dialect);
    let (mut after, mut open) = (Vec::from_iter(1..=tokens.len()), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open.push(index),
            ")" | "]" | "}" => open.pop().into_iter().for_each(|opening| after[opening] = index + 1),
            _ => {}
        }
    }
    let mut reader =
        Reader { facts, dialect, tokens: &tokens, after, unit: UnitBuilder::default(), end_of_function: 0, depth: 0 };
    reader.read(0, tokens.len(), Within::Container(None));
    reader.facts.add_unit(reader.unit, None);
}

impl<'a> Reader<'_, 'a> {
    fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn name(&self, at: usize) -> Option<NameId> {
        self.tokens.get(at)?.name
    }

    fn offset(&self, at: usize) -> u32 {
        self.tokens.get(at).map_or(self.facts.text.len(), |token| token.start) as u32
    }

    /// The tokens of `start..end` that are in no further bracket.
    fn level(&self, start: usize, end: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |&at| self.after.get(at).copied()).take_while(move |&at| at < end)
    }

    fn read(&mut self, mut at: usize, end: usize, mut within: Within) {
        if self.depth == DEEPEST_NESTING {
            return self.facts.fall_short(Shortfall::TooDeep);
        }
        self.depth += 1;
        while at < end {
            let declared = self.dialect.declarers.iter().find(|row| row.0 == self.text(at) && self.name(at).is_none());
            at = match (declared.map(|row| row.1), self.text(at), within) {
                (Some(Kind::Namespace), _, Within::Container(parent)) => {
                    let (next, package) = self.package(at, parent);
                    match self.text(next) {
                        "{" => self.bracket(next, Within::Container(package)),
                        _ => {
                            within = Within::Container(package);
                            next
                        }
                    }
                }
                (Some(kind), ..) => self.declaration(at, end, kind, within),
                (_, "init" | "deinit" | "subscript", Within::Container(_)) if self.name(at).is_none() => {
                    self.function(at + 1, self.end_of_declaration(at, end), None)
                }
                (_, "extension", Within::Container(_)) if !self.dialect.is_scala && self.name(at).is_none() => {
                    self.extension(at, end)
                }
                (_, "case", Within::Container(Some(parent))) if self.kind(parent) == Kind::Enum => {
                    self.enumerators(at, end, parent)
                }
                (_, "(" | "[" | "{", _) => self.bracket(at, Within::Code),
                _ => {
                    self.occurrence(at, end, within);
                    at + 1
                }
            };
        }
        self.depth -= 1;
    }

    fn kind(&self, symbol: SymbolId) -> Kind {
        self.facts.outline().symbol(symbol).kind
    }

    fn bracket(&mut self, at: usize, within: Within) -> usize {
        self.read(at + 1, self.after[at], within);
        self.after[at]
    }

    /// A name that no keyword declares. With a colon after it, it may still be a parameter or a field.
    fn occurrence(&mut self, at: usize, end: usize, within: Within) {
        let Some(name) = self.name(at) else { return };
        let (previous, next) = (self.text(at.wrapping_sub(1)), self.text(at + 1));
        let starts_item = matches!(previous, "(" | ")" | "," | "{" | "_" | "implicit" | "using");
        let is_typed = next == ":" && (starts_item || self.name(at.wrapping_sub(1)).is_some());
        let is_lambda = next == "=" && self.text(at + 2) == ">" && matches!(previous, "(" | "{" | "," | "case");
        match within {
            Within::Parameters(Some(class)) if is_typed => _ = self.define(name, Kind::Member, Some(class), &[]),
            Within::Parameters(None) if is_typed => self.local(at, Kind::Argument, self.end_of_function),
            Within::Container(Some(parent)) if is_typed && starts_item && self.kind(parent) == Kind::Struct => {
                self.define(name, Kind::Member, Some(parent), &[]);
            }
            Within::Code if is_lambda => self.local(at, Kind::Argument, end),
            Within::Code if previous == "for" && next == "in" => {
                let body = self.level(at, end).take(LONGEST_HEAD_TOKENS).find(|&own| self.text(own) == "{");
                self.local(at, Kind::Local, body.map_or(end, |body| self.after[body]));
            }
            _ => {
                // The label of an argument is no local, any more than a member is.
                let is_label = next == ":" && matches!(previous, "(" | ",") && !self.dialect.is_scala;
                let lookup = if previous == "." || is_label { Lookup::Global } else { Lookup::Plain };
                let term = self.unit.push_name(name, lookup);
                let is_written = next == "=" && !matches!(self.text(at + 2), "=" | ">") && previous != ":";
                if let Some(written) = self.unit.name_mut(term) {
                    (written.arguments, written.is_written) = ((next == "(").then(Box::default), is_written);
                }
            }
        }
    }

    fn local(&mut self, at: usize, kind: Kind, end: usize) {
        let Some(name) = self.name(at) else { return };
        let (local, visible) =
            (Local { name, kind, ty: self.unit.push(Term::Unknown) }, self.offset(at)..self.offset(end));
        self.facts.add_local(&mut self.unit, local, Role::Definition, visible);
    }

    fn define(&mut self, name: NameId, kind: Kind, parent: Option<SymbolId>, bases: &[u32]) -> SymbolId {
        // Parameters are not recorded, so a call from Java may have any arguments.
        let mut flags = Flags::default();
        flags.set(Flags::VARIADIC, kind == Kind::Function);
        self.facts.add_outlined(NewSymbol { flags, operands: bases, ..self.facts.named(name, kind, parent) })
    }

    fn package(&mut self, mut at: usize, mut parent: Option<SymbolId>) -> (usize, Option<SymbolId>) {
        while let Some(name) = self.name(at + 1).filter(|_| matches!(self.text(at), "package" | ".")) {
            parent = Some(self.define(name, Kind::Namespace, parent, &[]));
            at += 2;
        }
        (at + usize::from(self.text(at) == "package"), parent)
    }

    /// A declaration ends with its braces, at a semicolon, or before a line that does not go on with it.
    fn end_of_declaration(&self, start: usize, end: usize) -> usize {
        let (indent, mut has_value) = (self.tokens[start].indent, false);
        for at in self.level(start + 1, end) {
            let token = &self.tokens[at];
            let goes_on =
                token.indent > indent || matches!(token.text, "{" | "." | "=" | ":" | "extends" | "with" | "where");
            match token.text {
                _ if token.starts_line && !goes_on => return at,
                ";" | "}" | ")" => return at,
                "{" if !has_value => return self.after[at],
                "=" | ":" if self.dialect.is_scala => has_value |= token.text == "=" || self.starts_line(at + 1),
                "=" => has_value = true,
                _ => {}
            }
        }
        end
    }

    fn starts_line(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.starts_line)
    }

    fn declaration(&mut self, keyword: usize, end: usize, kind: Kind, within: Within) -> usize {
        let mut at = keyword + 1;
        if kind == Kind::Variable && self.text(at) == "<" {
            // WGSL has `var<uniform> name`.
            at = (at..end).take(LONGEST_HEAD_TOKENS).find(|&at| self.text(at) == ">").map_or(at, |close| close + 1);
        }
        let Some(name) =
            self.name(at).filter(|_| at < end && (self.text(keyword) != "given" || self.text(at + 1) == ":"))
        else {
            // An operator or a constructor has parameters, though it has no name.
            let is_function = kind == Kind::Function;
            return if is_function {
                self.function(at, self.end_of_declaration(keyword, end), None)
            } else {
                keyword + 1
            };
        };
        let parent = match within {
            Within::Container(parent) | Within::Parameters(parent @ Some(_)) => parent,
            _ if kind.is_class() || kind == Kind::Enum => None,
            _ => {
                self.local(at, Kind::Local, end);
                let is_function = kind == Kind::Function;
                return if is_function {
                    self.function(at + 1, self.end_of_declaration(keyword, end), None)
                } else {
                    at + 1
                };
            }
        };
        if matches!(within, Within::Parameters(_)) {
            self.define(name, Kind::Member, parent, &[]);
            return at + 1;
        }
        let last = self.end_of_declaration(keyword, end).max(at + 1);
        match kind {
            Kind::Function => {
                let function = self.define(name, kind, parent, &[]);
                self.facts.add_scope(self.text(at), self.offset(at), self.offset(last - 1));
                self.function(at + 1, last, Some(function))
            }
            Kind::Variable | Kind::Typedef => {
                let is_member = kind == Kind::Variable && parent.is_some_and(|own| self.kind(own) != Kind::Namespace);
                self.define(name, if is_member { Kind::Member } else { kind }, parent, &[]);
                self.read(at + 1, last, Within::Code);
                last
            }
            _ => {
                let body = self.start_of_body(at + 1, last);
                let is_base = |&own: &usize| {
                    self.name(own).is_some() && matches!(self.text(own - 1), "extends" | "with" | ":" | ",")
                };
                let bases = Vec::from_iter(self.level(at + 1, body).filter(is_base).map(|own| self.tokens[own]));
                let bases = bases.iter().map(|base| self.facts.outline_name(base.start..base.start + base.text.len()));
                let bases = Vec::from_iter(bases);
                let class = self.define(name, kind, parent, &bases);
                let head = self.parameters(at + 1, body, Some(class));
                self.read(head, body, Within::Code);
                self.read(body + 1, last, Within::Container(Some(class)));
                last
            }
        }
    }

    /// The brace, or the colon at the end of a line, after which a type's members come.
    fn start_of_body(&self, start: usize, end: usize) -> usize {
        let is_indented = |at| self.dialect.is_scala && self.text(at) == ":" && self.starts_line(at + 1);
        self.level(start, end).find(|&at| self.text(at) == "{" || is_indented(at)).unwrap_or(end)
    }

    /// Reads up to the last list of parameters, and gives the token after it.
    fn parameters(&mut self, start: usize, end: usize, class: Option<SymbolId>) -> usize {
        let is_past = |at| matches!(self.text(at), "{" | "extends") || (self.dialect.is_scala && self.text(at) == ":");
        let head = self.level(start, end).take(LONGEST_HEAD_TOKENS).take_while(|&at| !is_past(at));
        let Some(mut at) = head.into_iter().find(|&at| self.text(at) == "(") else { return start };
        self.read(start, at, Within::Code);
        while at < end && self.text(at) == "(" {
            at = self.bracket(at, Within::Parameters(class));
        }
        at
    }

    /// A function that is a symbol has a unit of its own.
    fn function(&mut self, start: usize, end: usize, symbol: Option<SymbolId>) -> usize {
        let end = end.max(start);
        let outer = symbol.map(|_| std::mem::take(&mut self.unit));
        let outer_end = std::mem::replace(&mut self.end_of_function, end);
        let body = self.parameters(start, end, None);
        self.end_of_function = outer_end;
        self.read(body, end, Within::Code);
        if let Some(outer) = outer {
            self.facts.add_unit(std::mem::replace(&mut self.unit, outer), symbol);
        }
        end
    }

    /// Swift's `extension Jar { … }`, whose members belong to a type that is declared elsewhere.
    fn extension(&mut self, keyword: usize, end: usize) -> usize {
        let last = self.end_of_declaration(keyword, end);
        let body = self.start_of_body(keyword + 1, last);
        self.read(keyword + 1, body, Within::Code);
        let declare = |name| NewSymbol { role: Role::Declaration, ..self.facts.named(name, Kind::Class, None) };
        let class = self.name(keyword + 1).map(declare).map(|class| self.facts.add_outlined(class));
        self.read(body + 1, last, Within::Container(class));
        last
    }

    /// `case a, b(Int)`.
    fn enumerators(&mut self, keyword: usize, end: usize, parent: SymbolId) -> usize {
        let last = self.end_of_declaration(keyword, end);
        for at in Vec::from_iter(self.level(keyword + 1, last)) {
            match self.name(at).filter(|_| matches!(self.text(at - 1), "case" | ",")) {
                Some(name) => _ = self.define(name, Kind::Enumerator, Some(parent), &[]),
                None => self.read(at, self.after[at], Within::Code),
            }
        }
        last
    }
}
