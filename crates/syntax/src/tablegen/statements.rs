//! Reads TableGen's statements and the bodies of its records.

use super::lexer::Tok;
use super::reader::TableGenReader;
use crate::facts::{Kind, Lookup, NameId, NewSymbol, Role, SymbolId, TermId, UnitBuilder};

impl TableGenReader<'_, '_> {
    pub(super) fn file(&mut self) {
        while self.kind() != Tok::End {
            self.statement();
            self.assign_waiting_fields();
            self.facts.add_unit(std::mem::take(&mut self.statement), self.statement_scope.take());
        }
    }

    fn statement(&mut self) {
        let kind = self.kind();
        if !kind.starts_statement() {
            return self.operand();
        }
        self.at += 1;
        match kind {
            Tok::Class => self.record(Kind::Class),
            Tok::Def => self.record(Kind::Record),
            Tok::Defm => self.record(Kind::Records),
            Tok::Multiclass => self.record(Kind::Multiclass),
            Tok::Defvar => self.variable(),
            Tok::Deftype => {
                let name = self.eat_name();
                self.eat(Tok::Equals);
                let ty = self.type_name();
                self.add_global(name, Kind::Typedef, ty);
            }
            Tok::Defset => {
                self.type_name();
                let name = self.eat_name();
                self.add_global(name, Kind::Variable, None);
                self.eat(Tok::Equals);
                self.block();
            }
            Tok::Let => {
                while let Some(field) = self.eat_name() {
                    self.waiting_fields.push(field);
                    self.value(&[Tok::Comma]);
                    self.eat(Tok::Comma);
                }
                self.eat(Tok::In);
                self.block();
            }
            Tok::Foreach => self.nested(|reader| {
                let name = reader.eat_name();
                reader.value(&[]);
                name.into_iter().for_each(|name| reader.declare(name, Kind::Local, None));
                reader.eat(Tok::In);
                reader.block();
            }),
            Tok::If => {
                self.value(&[]);
                self.eat(Tok::Then);
                self.block();
                if self.eat(Tok::Else) {
                    self.block();
                }
            }
            _ => self.value(&[]),
        }
        self.eat(Tok::Semicolon);
    }

    /// Reads one statement, or any number in braces.
    fn block(&mut self) {
        self.nested(|reader| {
            if reader.eat(Tok::OpenBrace) {
                // A multiclass cannot nest, so one here shows that a brace was left open.
                let is_left_open = |reader: &Self| reader.parent.is_some() && reader.kind() == Tok::Multiclass;
                while !reader.eat(Tok::CloseBrace) && reader.kind() != Tok::End && !is_left_open(reader) {
                    reader.statement();
                }
            } else if reader.kind().starts_statement() {
                reader.statement();
            }
        });
    }

    fn variable(&mut self) {
        let name = self.eat_name();
        self.value(&[]);
        match name {
            Some(name) if self.depth > 0 => self.declare(name, Kind::Local, None),
            _ => self.add_global(name, Kind::Variable, None),
        }
    }

    fn add_global(&mut self, name: Option<NameId>, kind: Kind, ty: Option<TermId>) {
        if let Some(name) = name {
            self.facts.add_symbol(NewSymbol { ty, ..self.facts.named(name, kind, None) }, &self.statement);
        }
    }

    fn assign(&mut self, field: NameId) {
        let term = self.unit().push_name(field, Lookup::Initializer);
        self.unit().name_mut(term).into_iter().for_each(|field| field.is_written = true);
    }

    fn assign_waiting_fields(&mut self) {
        std::mem::take(&mut self.waiting_fields).into_iter().for_each(|field| self.assign(field));
    }

    /// Reads a class, multiclass, `def` or `defm` from its name on.
    fn record(&mut self, kind: Kind) {
        let (first, is_inner) = (self.at, self.depth > 0 && kind != Kind::Multiclass);
        let name = match kind {
            Kind::Record | Kind::Records => self.record_name(),
            _ => {
                let Some(name) = self.eat_name() else { return };
                super::values::RecordName { pattern: self.text_at(first).to_owned(), occurrence: Some(name) }
            }
        };
        let start = self.tokens[first - 1].start;
        let offset = name.occurrence.map_or(start, |name| self.facts.name_offset(name));
        let is_forward = self.kind() == Tok::Semicolon && self.last_class.get(&*name.pattern) > Some(&first);
        let role = if kind == Kind::Class && is_forward { Role::Declaration } else { Role::Definition };
        let mut symbol = None;
        self.nested(|reader| {
            reader.template_arguments();
            reader.record = is_inner.then(UnitBuilder::default);
            let has_fields = kind != Kind::Multiclass;
            let sets_fields = has_fields && !reader.waiting_fields.is_empty();
            has_fields.then(|| reader.assign_waiting_fields());
            let operands = reader.parents();
            // An anonymous record matters only as the place from which its fields are looked up.
            if !name.pattern.is_empty() || sets_fields || reader.kind() == Tok::OpenBrace {
                let head = NewSymbol::new(&name.pattern, kind, offset, reader.parent);
                let head = NewSymbol { role, occurrence: name.occurrence, operands: &operands, ..head };
                symbol = Some(reader.facts.add_symbol(head, reader.record.as_ref().unwrap_or(&reader.statement)));
            }
            if has_fields {
                reader.body(symbol);
            } else {
                let outer = std::mem::replace(&mut reader.parent, symbol);
                reader.block();
                reader.parent = outer;
            }
        });
        match self.record.take() {
            Some(unit) => self.facts.add_unit(unit, symbol.or(self.parent)),
            None if self.depth == 0 => self.statement_scope = symbol,
            None => {}
        }
        if !name.pattern.is_empty() {
            let last = self.at - usize::from(self.kind() != Tok::Semicolon);
            self.facts.add_scope(&name.pattern, start, self.tokens[last].start);
        }
    }

    fn template_arguments(&mut self) {
        if !self.eat(Tok::Open) {
            return;
        }
        while matches!(self.kind(), Tok::Name | Tok::Type) {
            let ty = self.type_name();
            let name = self.eat_name();
            self.value(&[Tok::Comma]);
            name.into_iter().for_each(|name| self.declare(name, Kind::Argument, ty));
            self.eat(Tok::Comma);
        }
        self.eat(Tok::Close);
    }

    fn parents(&mut self) -> Vec<TermId> {
        let mut parents = Vec::new();
        while self.eat(if parents.is_empty() { Tok::Colon } else { Tok::Comma })
            && let Some(parent) = self.eat_name()
        {
            parents.push(self.unit().push_name(parent, Lookup::Plain));
            if self.kind() == Tok::Open {
                self.operand();
            }
        }
        parents
    }

    fn body(&mut self, record: Option<SymbolId>) {
        if !self.eat(Tok::OpenBrace) {
            return;
        }
        while !self.eat(Tok::CloseBrace) {
            match self.kind() {
                Tok::Let => {
                    self.at += 1;
                    self.eat_name().into_iter().for_each(|field| self.assign(field));
                }
                Tok::Defvar => {
                    self.at += 1;
                    self.variable();
                }
                Tok::Name | Tok::Type | Tok::Field => self.field(record),
                kind if kind == Tok::End || (kind.starts_statement() && kind != Tok::Check) => return,
                _ => self.at += 1,
            }
            self.value(&[]);
            self.eat(Tok::Semicolon);
        }
    }

    fn field(&mut self, record: Option<SymbolId>) {
        self.eat(Tok::Field);
        let ty = self.type_name();
        if let Some(name) = self.eat_name() {
            let field = NewSymbol { ty, ..self.facts.named(name, Kind::Member, record) };
            self.facts.add_symbol(field, self.record.as_ref().unwrap_or(&self.statement));
        }
    }
}
