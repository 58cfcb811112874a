//! Reads types that start with `class`, `struct`, `union` or `enum`.

use super::reader::CppReader;
use super::shapes::Context;
use super::token::Tok;
use crate::facts::{Flags, Kind, Lookup, NameUse, NewSymbol, Role, Term, TermId};

pub(super) struct TaggedHead {
    name: Option<usize>,
    /// The `:` before bases or an enum's type.
    colon: Option<usize>,
    body: Option<usize>,
    /// Whether it only announces the type, as in `class Name;`.
    is_forward: bool,
    /// The index after the whole type, body included.
    pub(super) end: usize,
}

impl TaggedHead {
    pub(super) fn declares(&self) -> bool {
        self.body.is_some() || self.is_forward
    }
}

impl CppReader<'_, '_> {
    pub(super) fn tagged_head(&self, keyword: usize) -> TaggedHead {
        const MOST_NAMES: usize = 8;
        let is_enum = self.kind_at(keyword) == Tok::Enum;
        let mut index = keyword + 1 + usize::from(is_enum && self.kind_at(keyword + 1) == Tok::Class);
        let mut names = Vec::new();
        while names.len() < MOST_NAMES {
            // After the type's own name, it is a function that returns the type.
            let heads_class = || {
                let name = self.after(index + 1);
                self.kind_at(name) == Tok::Name && matches!(self.kind_at(name + 1), Tok::OpenBrace | Tok::Colon)
            };
            let heads_enumerators = || {
                let body = self.after(index + 1);
                self.kind_at(body) == Tok::OpenBrace && !self.holds_statements(self.inside(body))
            };
            let is_annotation = (self.is_attribute_shaped(index) || (self.is_macro_shaped(index) && heads_class()))
                && self.kind_at(index + 1) == Tok::OpenParen
                && (names.iter().all(|&name| self.is_attribute_shaped(name)) || (is_enum && heads_enumerators()));
            index = match self.kind_at(index) {
                Tok::Name if is_annotation && !self.is_pointer_group(index + 1) => self.after(index + 1),
                Tok::Name if !names.is_empty() && self.text_at(index) == "final" => index + 1,
                Tok::Name | Tok::Scope => {
                    names.push(index);
                    self.name_end(index, Context::Type)
                }
                Tok::Virtual if self.text_at(index) == "final" => index + 1,
                _ => match self.attribute_end(index) {
                    Some(end) => end,
                    None => break,
                },
            };
        }
        let mut plain: Vec<usize> = names.iter().copied().filter(|&name| !self.is_attribute_shaped(name)).collect();
        // `class API Box final : Base {}` is no variable, so a short name in capitals is an annotation too.
        let has_bases = self.kind_at(index) == Tok::Colon && self.kind_at(index + 1) != Tok::Number;
        let is_class_head = has_bases || self.text_at(index - 1) == "final" || self.text_at(keyword) == "class";
        if is_class_head && matches!(plain[..], [first, _] if self.is_macro_shaped(first)) {
            plain.remove(0);
        }
        let name = plain.last().or(names.last()).copied();
        let colon = (self.kind_at(index) == Tok::Colon && plain.len() <= 1).then_some(index);
        let stops = [Tok::OpenBrace, Tok::Semicolon];
        let next = colon.map_or(index, |colon| self.find(colon, &stops, Context::Type));
        let is_capitalised = |name| self.text_at(name).starts_with(char::is_uppercase);
        match self.kind_at(next) {
            // `struct point origin{1, 2}` is a variable.
            Tok::OpenBrace if plain.len() <= 1 || self.holds_statements(self.inside(next)) => {
                TaggedHead { name, colon, body: Some(next), is_forward: false, end: self.after(next) }
            }
            Tok::Semicolon
                if names.len() == 1
                    || (plain.len() == 1 && name == names.last().copied() && is_capitalised(plain[0])) =>
            {
                TaggedHead { name, colon, body: None, is_forward: true, end: next }
            }
            _ => {
                let name = names.first().copied();
                let end = name.map_or(index, |name| self.name_end(name, Context::Type));
                TaggedHead { name, colon: None, body: None, is_forward: false, end }
            }
        }
    }

    pub(super) fn tagged_type(&mut self, is_friend: bool) -> TermId {
        let keyword = self.at;
        let head = self.tagged_head(keyword);
        let term = if head.declares() && !is_friend {
            self.declare_tagged(keyword, &head)
        } else {
            self.at = head.name.unwrap_or(head.end);
            self.qualified_name(Lookup::Tag, Context::Type)
        };
        self.at = head.end;
        term
    }

    fn declare_tagged(&mut self, keyword: usize, head: &TaggedHead) -> TermId {
        let kind = match self.text_at(keyword) {
            "class" => Kind::Class,
            "enum" => Kind::Enum,
            "union" => Kind::Union,
            _ => Kind::Struct,
        };
        let mut symbol = NewSymbol::new("", kind, self.offset(keyword), self.parent);
        if let Some(start) = head.name {
            let name_end = self.name_end(start, Context::Type);
            let declarator = self.within(start..name_end, |reader| reader.declarator(None, Context::Type));
            if let Some((Some(name), flags)) = declarator.map(|declarator| (declarator.name, declarator.flags))
                && name.is_plain
            {
                symbol = NewSymbol { qualifier: name.qualifier, flags, ..self.named(name.token, kind) };
                symbol.ty = (!name.template_arguments.is_empty()).then(|| {
                    let plain = NameUse::new(self.tokens[name.token].link, Lookup::Plain);
                    self.push(Term::Name(NameUse { template_arguments: name.template_arguments, ..plain }))
                });
            }
        }
        let is_plain_enum = kind == Kind::Enum && self.kind_at(keyword + 1) != Tok::Class;
        let is_anonymous_member = head.name.is_none() && self.kind_at(head.end) == Tok::Semicolon;
        symbol.flags.set(Flags::TRANSPARENT, is_plain_enum || is_anonymous_member);
        symbol.role = if head.body.is_some() { Role::Definition } else { Role::Declaration };
        let bases = match (head.colon, head.body) {
            (Some(colon), Some(body)) if kind != Kind::Enum => self.pieces(colon + 1..body, Context::Type),
            _ => Vec::new(),
        };
        let bases: Vec<TermId> = bases.into_iter().filter_map(|base| self.within(base, Self::base_class)).collect();
        let specialized = symbol.ty;
        let id = self.add_symbol(NewSymbol { operands: &bases, ..symbol });
        specialized.into_iter().for_each(|name| self.current.unit.forget(name));
        if let Some(body) = head.body {
            self.at = body;
            self.container_body(id, if kind == Kind::Enum { Self::enumerators } else { Self::declarations });
        }
        self.push(Term::Defined(id))
    }

    fn base_class(&mut self) -> TermId {
        while self.eat(Tok::Access) || self.eat(Tok::Virtual) {}
        self.type_name()
    }

    pub(super) fn enumerators(&mut self) {
        self.in_unit(|reader| {
            reader.current.scope = reader.parent;
            while reader.kind() != Tok::End {
                let (name, next) = (reader.at, reader.kind_at(reader.at + 1));
                reader.skip();
                if reader.kind_at(name) != Tok::Name {
                    continue;
                }
                if next == Tok::OpenParen {
                    reader.add_expansions(name);
                    reader.skip();
                } else if !(next == Tok::Name && reader.starts_line(name + 1) && reader.is_macro_shaped(name)) {
                    reader.add_symbol(reader.named(name, Kind::Enumerator));
                    reader.at = reader.find(reader.at, &[Tok::Comma], Context::Expression);
                }
            }
        });
    }
}
