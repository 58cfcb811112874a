//! The state of reading: the place in the tokens, the visible locals and the open units.
//!
//! A multiclass's arguments are seen by all its records, yet each record inherits its own fields.
//! So locals and their uses go to the unit of the whole statement, and other names to the record's.

use rustc_hash::FxHashMap;

use super::lexer::{Tok, Token};
use crate::facts::{FactsBuilder, Kind, Local, NameId, Role, Shortfall, SymbolId, Term, TermId, UnitBuilder};

const DEEPEST_NESTING: u32 = 256;

pub(super) struct TableGenReader<'r, 'a> {
    pub(super) facts: &'r mut FactsBuilder<'a>,
    pub(super) tokens: &'r [Token],
    pub(super) at: usize,
    /// The multiclass that is being read.
    pub(super) parent: Option<SymbolId>,
    pub(super) statement: UnitBuilder,
    pub(super) statement_scope: Option<SymbolId>,
    /// The unit of a record that stands inside another statement.
    pub(super) record: Option<UnitBuilder>,
    /// The fields of `let … in`, which wait for a record to be looked up in.
    pub(super) waiting_fields: Vec<NameId>,
    /// For each class, the last token that names it after `class`.
    pub(super) last_class: FxHashMap<&'a str, usize>,
    pub(super) depth: u32,
    visible: FxHashMap<&'a str, Vec<u32>>,
    declared: Vec<&'a str>,
}

impl<'r, 'a> TableGenReader<'r, 'a> {
    pub(super) fn new(facts: &'r mut FactsBuilder<'a>, tokens: &'r [Token]) -> Self {
        let classes = (1..tokens.len()).filter(|&i| tokens[i - 1].kind == Tok::Class && tokens[i].kind == Tok::Name);
        Self {
            last_class: classes.map(|index| (facts.name_text(tokens[index].name), index)).collect(),
            facts,
            tokens,
            at: 0,
            parent: None,
            statement: UnitBuilder::default(),
            statement_scope: None,
            record: None,
            waiting_fields: Vec::new(),
            depth: 0,
            visible: FxHashMap::default(),
            declared: Vec::new(),
        }
    }

    pub(super) fn kind_at(&self, index: usize) -> Tok {
        self.tokens.get(index).map_or(Tok::End, |token| token.kind)
    }

    pub(super) fn kind(&self) -> Tok {
        self.kind_at(self.at)
    }

    pub(super) fn text_at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| &self.facts.text[token.start as usize..token.end as usize])
    }

    pub(super) fn eat(&mut self, kind: Tok) -> bool {
        let found = self.kind() == kind;
        self.at += usize::from(found);
        found
    }

    pub(super) fn eat_name(&mut self) -> Option<NameId> {
        self.eat(Tok::Name).then(|| self.tokens[self.at - 1].name)
    }

    pub(super) fn unit(&mut self) -> &mut UnitBuilder {
        self.record.as_mut().unwrap_or(&mut self.statement)
    }

    pub(super) fn local(&self, name: &str) -> Option<u32> {
        self.visible.get(name)?.last().copied()
    }

    /// Declares a local whose type, if it is known, is a term of the statement.
    pub(super) fn declare(&mut self, name: NameId, kind: Kind, ty: Option<TermId>) {
        let ty = ty.unwrap_or_else(|| self.statement.push(Term::Unknown));
        let number = self.facts.add_local(&mut self.statement, Local { name, kind, ty }, Role::Definition, 0..0);
        let text = self.facts.name_text(name);
        self.visible.entry(text).or_default().push(number);
        self.declared.push(text);
    }

    /// Runs `read` in a scope of its own. This is the one way to recurse, so it bounds the depth.
    pub(super) fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth >= DEEPEST_NESTING {
            return self.facts.fall_short(Shortfall::TooDeep);
        }
        let outer = self.declared.len();
        self.depth += 1;
        read(self);
        self.depth -= 1;
        for name in self.declared.drain(outer..) {
            self.visible.get_mut(name).and_then(Vec::pop);
        }
    }
}
