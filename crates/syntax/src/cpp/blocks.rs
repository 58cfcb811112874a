//! Reads the statements of a function: its locals, labels and local types, and the expressions between them.

use std::ops::Range;

use super::declarators::Declarator;
use super::reader::CppReader;
use super::shapes::Context;
use super::statements::{self, BlockStatement, Statement};
use super::token::Tok;
use crate::facts::{Flags, Kind, Local, Lookup, Role, Shortfall, Term, TermId};

impl CppReader<'_, '_> {
    /// Reads all that is left as statements.
    pub(super) fn block(&mut self) {
        let mut found = self.parse_statements().into_iter().peekable();
        while self.kind() != Tok::End {
            let start = self.at;
            while found.next_if(|found| found.first_token < start).is_some() {}
            match found.next_if(|found| found.first_token == start) {
                Some(BlockStatement { statement: Statement::Label, .. }) => self.label(),
                Some(found) => self.local_declaration(found),
                None => self.other_statement(),
            }
            self.at = self.at.max(start + 1);
        }
    }

    fn parse_statements(&mut self) -> Vec<BlockStatement> {
        let skeleton = self.skeleton();
        if !skeleton.may_declare() {
            return Vec::new();
        }
        statements::find(&skeleton, self.file.deadline).unwrap_or_else(|| {
            self.facts.fall_short(Shortfall::Stalled);
            Vec::new()
        })
    }

    fn other_statement(&mut self) {
        match self.kind() {
            // The header is entered, since it may hold a declaration.
            Tok::Condition | Tok::For => self.at = self.header(self.at).unwrap_or(self.at) + 1,
            Tok::OpenBrace => self.at += 1,
            Tok::Catch if self.kind_at(self.at + 1) == Tok::OpenParen => {
                self.at += 1;
                let parameters = Some(self.parameters(&mut Flags::default()));
                let end = self.offset(self.after(self.at) - 1);
                for parameter in parameters.into_iter().flatten() {
                    if let Some(name) = parameter.name {
                        self.add_local(name, parameter.ty, self.facts.name_offset(name)..end);
                    }
                }
            }
            Tok::Return => {
                self.at += 1;
                let value = self.expression();
                if !matches!(self.current.unit.term(value), Term::Builtin(_)) {
                    self.current.returned.get_or_insert(value);
                }
            }
            Tok::Goto if self.kind_at(self.at + 1) == Tok::Name => {
                let jump = self.use_name(self.at + 1, Lookup::Plain);
                self.current.jumps.push((self.tokens[self.at + 1].link, jump));
                self.at += 2;
            }
            Tok::Semicolon | Tok::CloseBrace | Tok::CloseParen | Tok::Statement | Tok::Case | Tok::Colon => {
                self.at += 1
            }
            _ => drop(self.expression()),
        }
    }

    fn label(&mut self) {
        if self.kind() == Tok::Name {
            let local = Local { name: self.take_name(self.at), kind: Kind::Label, ty: self.push(Term::Unknown) };
            let name = local.name;
            // Only `goto` can see it, and OpenGrok's users do not expect labels among definitions.
            let number = self.facts.add_local(&mut self.current.unit, local, Role::Declaration, 0..0);
            self.current.labels.push((name, number));
        }
    }

    pub(super) fn bind_jumps(&mut self) {
        let labels = std::mem::take(&mut self.current.labels);
        let labels: rustc_hash::FxHashMap<&str, u32> =
            labels.into_iter().map(|(name, number)| (self.facts.name_text(name), number)).collect();
        for (name, jump) in std::mem::take(&mut self.current.jumps) {
            if let (Some(&label), Some(jump)) =
                (labels.get(self.facts.name_text(name)), self.current.unit.name_mut(jump))
            {
                jump.lookup = Lookup::Local(label);
            }
        }
    }

    fn local_declaration(&mut self, found: BlockStatement) {
        if matches!(self.kind(), Tok::Typedef | Tok::Using | Tok::Namespace) {
            return self.declaration();
        }
        let scope_end = self.offset(found.scope_end) + 1;
        let specifiers = self.specifiers(true);
        loop {
            let bindings = (self.at..self.at + 2).find(|&index| self.kind_at(index) == Tok::OpenBracket);
            if let Some(open) = bindings.filter(|&open| self.kind_before(open) != Tok::Name) {
                return self.structured_binding(open, found, scope_end);
            }
            let mut declarator = self.declarator(specifiers.ty, Context::Expression);
            let Some(name) = declarator.name.take().filter(|name| name.is_plain) else { return };
            if declarator.parameters.is_some() {
                self.function(&specifiers, &name, declarator);
            } else if specifiers.is_extern {
                self.variable(&specifiers, &name, declarator);
            } else {
                self.local(name.token, &declarator, found, scope_end);
            }
            if !self.eat(Tok::Comma) {
                return;
            }
        }
    }

    fn local(&mut self, token: usize, declarator: &Declarator, found: BlockStatement, scope_end: u32) {
        let (name, declared) = (self.take_name(token), self.value_type(declarator));
        let value = self.local_value(declared, found, Some(token));
        // The range of a loop cannot see the loop's variable.
        let start = self.offset(if found.statement == Statement::Loop { self.at } else { token });
        let ty = self.deduce(declared, value);
        self.add_local(name, ty, start..scope_end);
    }

    fn local_value(&mut self, declared: TermId, found: BlockStatement, name: Option<usize>) -> Option<TermId> {
        let value = self.initializer(declared, name.filter(|_| found.statement != Statement::Loop))?;
        Some(if found.statement == Statement::Loop { self.push(Term::Element(value)) } else { value })
    }

    fn structured_binding(&mut self, open: usize, found: BlockStatement, scope_end: u32) {
        self.at = self.after(open);
        let unknown = self.push(Term::Unknown);
        let whole = self.local_value(unknown, found, None).unwrap_or(unknown);
        for (piece, position) in self.pieces(self.inside(open), Context::Expression).into_iter().zip(0..) {
            if self.is_lone_name(&piece) {
                let (name, ty) = (self.take_name(piece.start), self.push(Term::Part(whole, position)));
                self.add_local(name, ty, self.offset(self.at)..scope_end);
            }
        }
    }

    fn add_local(&mut self, name: u32, ty: TermId, visible: Range<u32>) {
        self.facts.add_local(&mut self.current.unit, Local { name, kind: Kind::Local, ty }, Role::Definition, visible);
    }
}
