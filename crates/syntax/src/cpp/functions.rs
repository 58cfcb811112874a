//! Reads functions and lambdas: their symbols, parameters, initialisers and bodies.

use super::declarators::{Declarator, DeclaredName, Parameter};
use super::reader::CppReader;
use super::shapes::Context;
use super::specifiers::Specifiers;
use super::token::Tok;
use crate::facts::{Flags, Kind, Local, Lookup, NewSymbol, Role, SymbolId, Term, TermId};

impl CppReader<'_, '_> {
    /// Declares the function whose head was just read, and reads its body if it has one.
    pub(super) fn function(
        &mut self,
        specifiers: &Specifiers,
        name: &DeclaredName,
        mut declarator: Declarator,
    ) -> Role {
        if name.is_plain && self.old_style_body(name.token + 1).is_some() {
            declarator.parameters = Some(self.old_style_parameters(name.token + 1));
        }
        let head_end = self.at;
        let body = self.body_after_initializers();
        let mut flags = declarator.flags;
        flags.set(specifiers.flags, true);
        let mut role = if body.is_some() { Role::Definition } else { Role::Declaration };
        if body.is_none() && self.eat(Tok::Equals) {
            flags.set(Flags::RARELY_CHOSEN, self.kind() == Tok::Prefix);
            flags.set(Flags::VIRTUAL, self.kind() == Tok::Number);
            role = if self.kind() == Tok::Statement { Role::Definition } else { role };
            self.skip();
        }
        let owner = name.qualifier.and_then(|qualifier| match self.current.unit.term(qualifier) {
            Term::Name(owner) => Some(self.facts.name_text(owner.name)),
            _ => None,
        });
        let is_constructor = owner.map_or_else(|| self.names_parent(&name.text), |owner| owner == name.text);
        flags.set(Flags::CONSTRUCTOR, is_constructor);
        flags.set(Flags::FRIEND, specifiers.is_friend);

        let symbol = if specifiers.is_friend && body.is_none() {
            // It names a function that is declared elsewhere.
            name.is_plain.then(|| self.use_name(name.token, name.qualifier.map_or(Lookup::Plain, Lookup::Scope)));
            None
        } else {
            let parameters = declarator.parameters.as_deref().unwrap_or_default();
            let operands: Vec<TermId> = parameters.iter().map(|parameter| parameter.ty).collect();
            let optional = parameters.iter().filter(|parameter| parameter.has_default).count();
            Some(self.add_symbol(NewSymbol {
                role,
                flags,
                occurrence: name.is_plain.then_some(self.tokens[name.token].link),
                qualifier: name.qualifier,
                ty: declarator.ty.filter(|_| !is_constructor),
                operands: &operands,
                optional_parameters: optional.try_into().unwrap_or(u8::MAX),
                ..NewSymbol::new(&name.text, Kind::Function, self.offset(name.token), self.parent)
            }))
        };
        let body_end = body.map(|body| self.offset(self.handlers_end(body) - 1));
        self.declare_parameters(&mut declarator, body_end);
        if let (Some(symbol), Some(body)) = (symbol, body) {
            self.within(head_end..body, Self::member_initializers);
            self.at = body;
            self.function_body(symbol, &name.text, name.token);
        }
        role
    }

    /// The brace of the body that follows a function's head.
    fn body_after_initializers(&self) -> Option<usize> {
        let mut index = self.at;
        while self.kind() == Tok::Colon && index < self.end {
            index = self.find(index, &[Tok::OpenBrace, Tok::Semicolon], Context::Type);
            let initializes = matches!(self.kind_before(index), Tok::Name | Tok::Greater)
                && matches!(self.kind_at(self.after(index)), Tok::Comma | Tok::OpenBrace | Tok::Ellipsis);
            if self.kind_at(index) != Tok::OpenBrace || !initializes {
                break;
            }
            index = self.after(index);
        }
        (self.kind_at(index) == Tok::OpenBrace).then_some(index)
    }

    fn member_initializers(&mut self) {
        while self.kind() != Tok::End {
            if self.kind() == Tok::Name {
                let (start, member) = (self.at, self.qualified_name(Lookup::Initializer, Context::Type));
                let Some(name) = self.current.unit.name_mut(member) else { continue };
                name.is_written = true;
                let last = name.name;
                let is_last = |&token: &usize| self.kind_at(token) == Tok::Name && self.tokens[token].link == last;
                self.initializer(member, (start..self.at).find(is_last));
            } else {
                self.skip();
            }
        }
    }

    /// The brace of the body, if the parameters at `open` are declared after it, as K&R C does.
    pub(super) fn old_style_body(&self, open: usize) -> Option<usize> {
        // A list of macro calls has no semicolon, and must not be searched to its end for each of them.
        const LONGEST_DECLARATION: usize = 128;
        let first = self.after(open);
        if self.kind_at(open) != Tok::OpenParen
            || !(self.kind_at(first) == Tok::Name || self.kind_at(first).starts_type())
        {
            return None;
        }
        let names = self.pieces(self.inside(open), Context::Type);
        if !names.iter().all(|piece| self.is_lone_name(piece)) {
            return None;
        }
        let mut index = first;
        for _ in 0..names.len() {
            let end =
                self.find_in(index..index + LONGEST_DECLARATION, &[Tok::Semicolon, Tok::OpenBrace], Context::Type);
            let is_listed = |token| names.iter().any(|name| self.text_at(name.start) == self.text_at(token));
            if self.kind_at(end) != Tok::Semicolon || !(index..end).any(is_listed) {
                return None;
            }
            index = end + 1;
            if self.kind_at(index) == Tok::OpenBrace {
                return Some(index);
            }
        }
        None
    }

    fn old_style_parameters(&mut self, open: usize) -> Vec<Parameter> {
        let mut declared = Vec::new();
        let body = self.old_style_body(open).unwrap_or(self.at);
        self.within(self.after(open)..body, |reader| {
            while reader.kind() != Tok::End {
                let base = reader.specifiers(true).ty;
                loop {
                    let declarator = reader.declarator(base, Context::Type);
                    let ty = reader.value_type(&declarator);
                    declared.extend(declarator.name.map(|name| (name.text, ty)));
                    if !reader.eat(Tok::Comma) {
                        break;
                    }
                }
                reader.skip_statement();
            }
        });
        self.at = body;
        let pieces = self.pieces(self.inside(open), Context::Type);
        let parameter = |piece: std::ops::Range<usize>| {
            let ty = declared.iter().find(|(name, _)| name == self.text_at(piece.start)).map(|(_, ty)| *ty);
            Parameter { name: Some(self.take_name(piece.start)), ty: self.or_unknown(ty), has_default: false }
        };
        pieces.into_iter().map(parameter).collect()
    }

    /// Reads the body after `TEST(Suite, Case)` as the function `Suite.Case`.
    pub(super) fn macro_headed_function(&mut self, callee: usize) {
        self.add_expansions(callee);
        let pieces = self.pieces(self.inside(callee + 1), Context::Type);
        let names: Vec<usize> =
            pieces.iter().take_while(|piece| self.is_lone_name(piece)).map(|piece| piece.start).collect();
        let shown = match &names[..] {
            [] => &[callee],
            [_, _] if pieces.len() == 2 => &names[..],
            _ => &names[..1],
        };
        let name = shown.iter().map(|&token| self.text_at(token)).collect::<Vec<_>>().join(".");
        let ty = names.first().map(|&first| self.use_name(first, Lookup::Plain));
        let head = NewSymbol::new(&name, Kind::Function, self.offset(callee), self.parent);
        let symbol = self.add_symbol(NewSymbol { flags: Flags::MACRO_HEADED, ty, ..head });
        self.listed_parameters(pieces.get(1..).unwrap_or_default());
        self.function_body(symbol, &name, callee);
    }

    /// Declares the parameters of a macro head that lists types and names in turn, as `CALL(read, int, file)` does.
    fn listed_parameters(&mut self, pieces: &[std::ops::Range<usize>]) {
        let is_type = |piece: &std::ops::Range<usize>| self.kind_at(piece.start).starts_type();
        let is_pair = |pair: &[_]| matches!(pair, [_, name] if self.is_lone_name(name));
        if !pieces.chunks(2).all(is_pair) || !pieces.iter().any(is_type) {
            return;
        }
        let mut parameters = Vec::new();
        for pair in pieces.chunks(2) {
            let ty = self.within(pair[0].clone(), Self::type_name);
            let (name, ty) = (Some(self.take_name(pair[1].start)), self.or_unknown(ty));
            parameters.push(Parameter { name, ty, has_default: false });
        }
        let mut declarator = Declarator { parameters: Some(parameters), ..Declarator::default() };
        self.declare_parameters(&mut declarator, Some(self.offset(self.inside(self.at).end)));
    }

    /// The index after a function's body and, if that is a try block, its handlers.
    fn handlers_end(&self, body: usize) -> usize {
        let mut end = self.after(body);
        while self.kind_at(end) == Tok::Catch && self.kind_at(self.macro_call_end(end)) == Tok::OpenBrace {
            end = self.after(self.macro_call_end(end));
        }
        end
    }

    fn function_body(&mut self, function: SymbolId, name: &str, name_token: usize) {
        let (open, end) = (self.at, self.handlers_end(self.at));
        self.facts.add_scope(name, self.offset(name_token), self.offset(end - 1));
        self.at = end;
        if !self.file.is_first_pass && !(open..end).any(|index| self.is_unread_name(index)) {
            return;
        }
        let outer = self.parent.replace(function);
        let has_handlers = end > self.after(open) && self.kind_before(open) == Tok::Try;
        self.within(if has_handlers { open - 1..end } else { self.inside(open) }, Self::block);
        self.parent = outer;
        self.bind_jumps();
    }

    /// Reads a lambda as a function of what it returns.
    pub(super) fn lambda(&mut self, body: usize) -> Option<TermId> {
        let visible = self.offset(body)..self.offset(self.inside(body).end);
        for capture in self.pieces(self.inside(self.at), Context::Expression) {
            self.within(capture, |reader| {
                reader.eat(Tok::Amp);
                if reader.kind() == Tok::Name && reader.kind_at(reader.at + 1) != Tok::End {
                    let name = reader.take_name(reader.at);
                    reader.at += 1;
                    let unknown = reader.push(Term::Unknown);
                    let ty = reader.initializer(unknown, None).unwrap_or(unknown);
                    let local = Local { name, kind: Kind::Local, ty };
                    reader.facts.add_local(&mut reader.current.unit, local, Role::Definition, visible.clone());
                }
            });
        }
        self.skip();
        self.at = self.template_end(self.at, Context::Type).unwrap_or(self.at);
        let mut declarator = Declarator::default();
        if self.kind() == Tok::OpenParen {
            declarator.parameters = Some(self.parameters(&mut declarator.flags));
        }
        self.function_qualifiers(&mut declarator);
        self.declare_parameters(&mut declarator, Some(visible.end));
        self.at = body;
        let outer = self.current.returned.take();
        self.in_group(Self::block);
        let returned = std::mem::replace(&mut self.current.returned, outer);
        let result = self.or_unknown(declarator.ty.or(returned));
        Some(self.push(Term::Function(result)))
    }
}
