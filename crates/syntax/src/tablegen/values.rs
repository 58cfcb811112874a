//! Reads values, types and the names of records.

use super::lexer::Tok;
use super::reader::TableGenReader;
use crate::facts::{Kind, Lookup, NameId, Term, TermId};

/// The name of a `def` or `defm`.
#[derive(Default)]
pub(super) struct RecordName {
    /// Empty for an anonymous record.
    pub(super) pattern: String,
    /// The last literal piece that is a name.
    pub(super) occurrence: Option<NameId>,
}

impl TableGenReader<'_, '_> {
    /// Reads up to one of `stops`, or to anything that no value can hold.
    pub(super) fn value(&mut self, stops: &[Tok]) {
        loop {
            let kind = self.kind();
            let ends = matches!(kind, Tok::Close | Tok::CloseBrace | Tok::Semicolon | Tok::In | Tok::Then | Tok::End);
            if ends || kind.starts_statement() || stops.contains(&kind) {
                return;
            }
            self.operand();
        }
    }

    /// Reads one token, group or chain of fields.
    pub(super) fn operand(&mut self) {
        let token = self.tokens[self.at];
        match token.kind {
            // A named argument, as in `Base<size = 4>`, belongs to the class.
            Tok::Name if self.kind_at(self.at + 1) == Tok::Equals => self.member_of_unknown(),
            Tok::Name if self.at > 0 && self.kind_at(self.at - 1) == Tok::Dot => self.member_of_unknown(),
            // TableGen has no `::`, so this lookup is free to mark a name of C++.
            Tok::Foreign => {
                let name = self.tokens[self.at].name;
                self.at += 1;
                self.unit().push_name(name, Lookup::Global);
            }
            Tok::Name => self.chain(),
            Tok::Operator => self.operator(),
            Tok::Open | Tok::OpenBrace => {
                self.at += 1;
                self.nested(|reader| reader.value(&[]));
                self.eat(if token.kind == Tok::Open { Tok::Close } else { Tok::CloseBrace });
            }
            _ => self.at += 1,
        }
    }

    fn member_of_unknown(&mut self) {
        let name = self.tokens[self.at].name;
        self.at += 1;
        let owner = self.unit().push(Term::Unknown);
        self.unit().push_name(name, Lookup::Dot(owner));
    }

    fn chain(&mut self) {
        let local = self.local(self.text_at(self.at));
        let mut names = vec![self.tokens[self.at].name];
        self.at += 1;
        if self.text_at(self.at) == "<" {
            self.operand();
        }
        while self.kind() == Tok::Dot && self.kind_at(self.at + 1) == Tok::Name {
            names.push(self.tokens[self.at + 1].name);
            self.at += 2;
        }
        let unit = if local.is_some() { &mut self.statement } else { self.unit() };
        let first = local.map_or(Lookup::Plain, Lookup::Local);
        names.into_iter().fold(first, |lookup, name| Lookup::Dot(unit.push_name(name, lookup)));
    }

    fn operator(&mut self) {
        // Which arguments name variables, and which argument is the first to see them.
        let (variables, body): (&[usize], usize) = match self.text_at(self.at) {
            "!foreach" | "!filter" => (&[0], 2),
            "!foldl" => (&[2, 3], 4),
            _ => (&[], 0),
        };
        self.at += 1;
        if variables.is_empty() || !self.eat(Tok::Open) {
            return;
        }
        self.nested(|reader| {
            let mut names = Vec::new();
            for argument in 0..body {
                names.extend(variables.contains(&argument).then(|| reader.eat_name()).flatten());
                reader.value(&[Tok::Comma]);
                reader.eat(Tok::Comma);
            }
            names.into_iter().for_each(|name| reader.declare(name, Kind::Local, None));
            reader.value(&[]);
        });
        self.eat(Tok::Close);
    }

    /// Reads a type, and gives its term in the current unit if it is a class.
    pub(super) fn type_name(&mut self) -> Option<TermId> {
        if let Some(class) = self.eat_name() {
            return Some(self.unit().push_name(class, Lookup::Plain));
        }
        if self.eat(Tok::Type) && self.text_at(self.at) == "<" {
            self.operand();
        }
        None
    }

    pub(super) fn record_name(&mut self) -> RecordName {
        let (start, mut name) = (self.at, RecordName::default());
        loop {
            let (kind, text) = (self.kind(), self.text_at(self.at));
            let is_whole = !matches!(self.kind_at(self.at + 1), Tok::Dot | Tok::Open);
            match kind {
                Tok::Name if is_whole && self.local(text).is_none() => {
                    name.pattern.push_str(text);
                    name.occurrence = Some(self.tokens[self.at].name);
                }
                Tok::OwnName => name.pattern.push_str("{NAME}"),
                Tok::String => name.pattern.push_str(text.trim_matches('"')),
                Tok::Number => name.pattern.push_str(text),
                Tok::Paste => {}
                Tok::Name | Tok::Operator | Tok::Open => {
                    name.pattern.extend((!name.pattern.ends_with('*')).then_some('*'));
                    self.operand();
                    while self.eat(Tok::Dot) && self.kind() == Tok::Name {
                        self.operand();
                    }
                    continue;
                }
                _ => break,
            }
            self.at += 1;
        }
        if name.pattern.is_empty() && self.at > start {
            name.pattern.push_str("{NAME}");
        }
        name
    }
}
