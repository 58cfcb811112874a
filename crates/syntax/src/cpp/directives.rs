//! Reads includes and macros, and learns from a macro's body what calling it declares.

use rustc_hash::FxHashSet;

use super::brackets;
use super::lexer::Directive;
use super::reader::{CppReader, File};
use super::shapes::Context;
use super::token::Tok;
use crate::facts::{Expansion, FactsBuilder, Flags, Kind, Local, MacroTemplate, NewSymbol, Role, SymbolId, Term};

pub(super) fn read(facts: &mut FactsBuilder, file: &mut File, directives: Vec<Directive>) {
    let mut containers = std::mem::take(&mut file.containers);
    containers.sort_by_key(|(offsets, _)| offsets.start);
    let (mut containers, mut open) = (containers.into_iter().peekable(), Vec::new());
    let mut defined = FxHashSet::default();
    for directive in directives {
        open.extend(std::iter::from_fn(|| containers.next_if(|(offsets, _)| offsets.start < directive.offset)));
        while open.pop_if(|(offsets, _)| offsets.end <= directive.offset).is_some() {}
        let parent = open.last().map(|container| container.1);
        if let Some((path, is_system)) = directive.path {
            facts.add_include(path.clone(), is_system, parent);
            parent.into_iter().for_each(|parent| facts.add_list_include(path.clone(), parent));
        }
        let name = directive.tokens.first().map_or("", |name| &facts.text[name.start as usize..name.end as usize]);
        let is_later_arm = directive.word == "define" && !defined.insert(name);
        if directive.word == "undef" {
            defined.remove(name);
        }
        let tokens = brackets::pair(directive.tokens, facts.text);
        let mut reader = CppReader::new(facts, file, &tokens);
        reader.parent = parent;
        reader.in_unit(|reader| {
            if directive.word == "define" && reader.kind() == Tok::Name {
                reader.define(is_later_arm);
            }
            reader.at = reader.end;
        });
    }
}

impl CppReader<'_, '_> {
    fn define(&mut self, is_later_arm: bool) {
        let is_function_like = self.kind_at(1) == Tok::OpenParen && self.is_attached(1);
        let mut flags = Flags::default();
        flags.set(Flags::FUNCTION_LIKE, is_function_like);
        flags.set(Flags::LATER_ARM, is_later_arm);
        let symbol = self.add_symbol(NewSymbol { flags, ..self.named(0, Kind::Macro) });
        if !is_function_like {
            self.add_declared_variable(1, &[]);
            return self.macro_statements(1);
        }
        let mut parameters = Vec::new();
        for token in self.inside(1) {
            if self.kind_at(token) == Tok::Name {
                let local = Local { name: self.take_name(token), kind: Kind::Argument, ty: self.push(Term::Unknown) };
                self.facts.add_local(&mut self.current.unit, local, Role::Definition, 0..u32::MAX);
                parameters.push(self.text_at(token));
            }
        }
        self.learn_templates(symbol, &parameters);
        self.add_listed_names(&parameters);
        self.add_declared_variable(self.after(1), &parameters);
        self.macro_statements(self.after(1));
    }

    /// Records the items of a list such as `#define SUITS(X) X(CLUBS) X(HEARTS)`.
    fn add_listed_names(&mut self, parameters: &[&str]) {
        let is_item =
            |&token: &usize| self.kind_at(token + 1) == Tok::OpenParen && parameters.contains(&self.text_at(token));
        for item in Vec::from_iter(self.top_level(self.after(1)..self.end).filter(is_item)) {
            for piece in self.pieces(self.inside(item + 1), Context::Type) {
                if self.is_lone_name(&piece) {
                    self.add_expansion(0, Expansion::LISTED, piece.start);
                }
            }
        }
    }

    /// Records the name that a body such as `struct header *head = …` declares wherever it is expanded.
    fn add_declared_variable(&mut self, body: usize, parameters: &[&str]) {
        let start = if self.kind_at(body) == Tok::For { body + 2 } else { body };
        let name =
            self.find(start, &[Tok::Equals, Tok::Semicolon, Tok::OpenParen, Tok::OpenBracket], Context::Type) - 1;
        let is_type =
            |token| matches!(self.kind_at(token), Tok::Name | Tok::Paste) || self.kind_at(token).starts_type();
        let is_head = |token| is_type(token) || self.kind_at(token).is_pointer() || self.kind_at(token) == Tok::Static;
        let is_declaration = name > start && is_type(start) && (start..name).all(is_head);
        if is_declaration
            && self.kind_before(name) != Tok::Paste
            && self.kind_at(name) == Tok::Name
            && !parameters.contains(&self.text_at(name))
        {
            self.add_expansion(0, Expansion::DECLARED, name);
        }
    }

    /// Reads a body that is `do { … } while (0)` or `({ … })`, which can only stand in a function.
    fn macro_statements(&mut self, body: usize) {
        if matches!(self.text_at(body), "do" | "(") && self.kind_at(body + 1) == Tok::OpenBrace {
            self.within(self.inside(body + 1), Self::block);
        }
    }

    fn learn_templates(&mut self, symbol: SymbolId, parameters: &[&str]) {
        let body = self.after(1);
        let (mut index, mut is_typedef) = (body, false);
        while index < self.end {
            let mut end = self.after(index);
            while self.kind_at(end) == Tok::Paste {
                end += 2;
            }
            is_typedef = (is_typedef || self.kind_at(index) == Tok::Typedef) && self.kind_at(index) != Tok::Semicolon;
            let pasted = || (index..end).step_by(2);
            let argument = |token| Some((token, parameters.iter().position(|&name| name == self.text_at(token))?));
            let mut arguments = pasted().filter_map(argument);
            if let (Some((token, argument)), None) = (arguments.next(), arguments.next())
                && let Some(kind) = self.declared_kind(index == body, index, end, is_typedef)
            {
                let prefix = pasted().filter(|&part| part < token).map(|part| self.text_at(part)).collect();
                let suffix = pasted().filter(|&part| part > token).map(|part| self.text_at(part)).collect();
                self.facts.add_macro_template(MacroTemplate {
                    symbol,
                    argument: argument as u32,
                    prefix,
                    suffix,
                    kind,
                });
            }
            // Macros often wrap what they declare in a namespace.
            let enters = self.kind_at(index) == Tok::OpenBrace
                && (body..index).rev().take(2).any(|i| self.kind_at(i) == Tok::Namespace);
            index = if enters { index + 1 } else { end };
        }
    }

    /// What the name between `start` and `end` looks like a declaration of.
    fn declared_kind(&self, is_first: bool, start: usize, end: usize, is_typedef: bool) -> Option<Kind> {
        let (before, next) = (self.kind_before(start), self.kind_at(end));
        let follows_type = matches!(before, Tok::Name | Tok::Builtin | Tok::Auto | Tok::Const | Tok::Greater)
            || (before.is_pointer() && matches!(self.kind_before(start - 1), Tok::Name | Tok::Builtin | Tok::Star));
        let is_in_enum = self.parent.is_some_and(|parent| self.facts.outline().symbol(parent).kind == Kind::Enum);
        let ends_with_comma = self.kind_before(self.end) == Tok::Comma;
        Some(match next {
            Tok::Comma | Tok::Equals | Tok::End
                if (is_first || before == Tok::Comma) && (is_in_enum || ends_with_comma) =>
            {
                Kind::Enumerator
            }
            Tok::OpenBrace | Tok::Colon | Tok::Virtual if before == Tok::Class => Kind::Class,
            Tok::OpenBrace | Tok::Colon if before == Tok::Enum => Kind::Enum,
            Tok::Equals if before == Tok::Using => Kind::Typedef,
            _ if is_first || !follows_type => return None,
            Tok::Semicolon | Tok::End if is_typedef => Kind::Typedef,
            Tok::OpenParen if !self.holds_values(end) => Kind::Function,
            Tok::Semicolon
            | Tok::End
            | Tok::Equals
            | Tok::OpenBrace
            | Tok::OpenBracket
            | Tok::OpenParen
            | Tok::Colon => Kind::Variable,
            _ => return None,
        })
    }
}
