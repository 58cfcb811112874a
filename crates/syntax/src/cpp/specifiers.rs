//! Reads what stands before a declarator, and tells the type from the macros around it.

use super::reader::CppReader;
use super::shapes::Context;
use super::token::Tok;
use crate::facts::{Builtin, Flags, Lookup, Term, TermId};

#[derive(Clone, Copy, Default)]
pub(super) struct Specifiers {
    pub(super) ty: Option<TermId>,
    pub(super) flags: Flags,
    pub(super) is_typedef: bool,
    pub(super) is_extern: bool,
    pub(super) is_friend: bool,
}

/// Where the parts of a declaration's head begin.
struct Plan {
    /// The name that is the type, unless keywords spell it.
    type_name: Option<usize>,
    declarator: usize,
}

/// The names in a head, before it is known which is which.
#[derive(Default)]
struct Names {
    all: Vec<usize>,
    /// Those that do not look like annotations.
    plain: Vec<usize>,
    has_keyword_type: bool,
}

impl Names {
    /// The plan when the declarator starts at `declarator`, after every name.
    fn before(&self, declarator: usize) -> Plan {
        let type_name = self.plain.last().or(self.all.last()).copied().filter(|_| !self.has_keyword_type);
        Plan { type_name, declarator }
    }

    /// The plan when one of the names is the declarator, if there are enough.
    fn including_declarator(&self, end: usize) -> Plan {
        let (type_name, declarator) = match (&self.plain[..], &self.all[..]) {
            ([.., name], _) | ([], [.., name]) if self.has_keyword_type => (None, *name),
            ([.., ty, name], _) => (Some(*ty), *name),
            ([ty], all) if all.last() != Some(ty) => (Some(*ty), all[all.partition_point(|name| name <= ty)]),
            (_, [.., ty, name]) => (Some(*ty), *name),
            _ => return self.before(end),
        };
        Plan { type_name, declarator }
    }

    fn has_type_and_name(&self) -> bool {
        self.plain.len() + usize::from(self.has_keyword_type) >= 2
    }
}

impl CppReader<'_, '_> {
    /// Reads up to the declarator. Where none is named, `Name(…)` is a function type.
    pub(super) fn specifiers(&mut self, may_be_named: bool) -> Specifiers {
        let plan = self.plan(may_be_named);
        let (mut specifiers, mut is_const) = (Specifiers::default(), false);
        while self.at < plan.declarator {
            let (start, kind) = (self.at, self.kind());
            match kind {
                _ if plan.type_name == Some(start) => {
                    specifiers.ty = Some(self.qualified_name(Lookup::Plain, Context::Type));
                }
                Tok::Builtin => specifiers.ty = Some(self.builtin_type()),
                Tok::Decltype => specifiers.ty = Some(self.decltype()),
                Tok::Class | Tok::Enum => specifiers.ty = Some(self.tagged_type(specifiers.is_friend)),
                Tok::Auto => specifiers.ty = Some(self.push(Term::Auto)),
                _ => {}
            }
            is_const |= kind == Tok::Const;
            specifiers.is_typedef |= kind == Tok::Typedef;
            specifiers.is_extern |= kind == Tok::Extern;
            specifiers.is_friend |= kind == Tok::Friend;
            specifiers.flags.set(Flags::STATIC, kind == Tok::Static);
            specifiers.flags.set(Flags::MUTABLE, kind == Tok::Specifier && self.text_at(start) == "mutable");
            specifiers.flags.set(Flags::VIRTUAL, kind == Tok::Virtual);
            specifiers.flags.set(Flags::EXPLICIT, kind == Tok::Explicit);
            if self.at == start {
                self.skip();
            }
        }
        specifiers.ty = specifiers.ty.map(|ty| if is_const { self.push(Term::Const(ty)) } else { ty });
        specifiers
    }

    fn plan(&self, may_be_named: bool) -> Plan {
        const MOST_NAMES: usize = 32;
        let (mut names, mut index) = (Names::default(), self.at);
        loop {
            let kind = self.kind_at(index);
            index = match kind {
                Tok::Explicit => self.macro_call_end(index),
                Tok::String if self.kind_before(index) == Tok::Extern => index + 1,
                _ if kind.is_specifier() => index + 1,
                Tok::Builtin | Tok::Auto | Tok::Decltype | Tok::Class | Tok::Enum => {
                    // A second type starts the next declaration: this one was a macro's work.
                    if names.has_keyword_type && kind != Tok::Builtin {
                        return names.including_declarator(index);
                    }
                    names = Names { has_keyword_type: true, ..Names::default() };
                    self.keyword_type_end(index)
                }
                Tok::Name | Tok::Scope if names.all.len() < MOST_NAMES => {
                    let end = self.name_end(index, Context::Type);
                    let is_annotation = end == index + 1 && self.is_attribute_shaped(index);
                    match self.kind_at(end) {
                        Tok::Scope => return names.before(index),
                        _ if self.kind_before(end) == Tok::Scope => return names.before(index),
                        // `int PUBLIC(scale)(int by)`
                        Tok::OpenParen
                            if self.is_macro_shaped(index)
                                && self.is_bracketed_name(end)
                                && (names.has_keyword_type || !names.plain.is_empty()) =>
                        {
                            return names.before(end);
                        }
                        Tok::OpenParen
                            if may_be_named && !self.is_pointer_group(end) && !self.is_bracketed_name(end) =>
                        {
                            let next = self.after(end);
                            if (is_annotation || self.wraps_parameters(index)) && names.has_type_and_name() {
                                return names.including_declarator(index);
                            }
                            let is_first = names.all.is_empty() && !names.has_keyword_type;
                            // In `void __lock(Mutex *m) __acquires(m)`, only the parameters tell the name.
                            let is_function =
                                !is_first && self.is_attribute_shaped(next) && self.names_a_parameter(end);
                            let is_macro = (is_annotation || self.is_macro_shaped(index)) && !is_function;
                            if !(is_macro && self.head_goes_on(next) || is_first && self.starts_variable(next)) {
                                return names.before(index);
                            }
                            // If no other type turns up, it is one, as in `LIST_OF(Item) items`.
                            names.all.extend(is_first.then_some(index));
                            next
                        }
                        _ => {
                            names.all.push(index);
                            names.plain.extend((!is_annotation).then_some(index));
                            end
                        }
                    }
                }
                _ => match self.attribute_end(index) {
                    Some(end) => end,
                    None if !may_be_named || kind.is_pointer() => return names.before(index),
                    None if matches!(kind, Tok::OpenParen | Tok::Operator | Tok::Tilde | Tok::Ellipsis) => {
                        return names.before(index);
                    }
                    None => return names.including_declarator(index),
                },
            };
        }
    }

    /// Whether a type or a declarator is still to come at `index`, so that the call before it was an annotation.
    fn head_goes_on(&self, mut index: usize) -> bool {
        while self.is_attribute_shaped(index) && !self.kind_at(index + 1).is_pointer() && !self.starts_line(index) {
            index = self.macro_call_end(index);
        }
        match self.kind_at(index) {
            Tok::Const => self.kind_at(index + 1) == Tok::Builtin || self.kind_at(index + 1) == Tok::Name,
            Tok::Virtual => self.text_at(index) == "virtual",
            Tok::Name | Tok::Star | Tok::Operator | Tok::Tilde => true,
            kind => kind.starts_type() || kind.is_specifier(),
        }
    }

    fn starts_variable(&self, index: usize) -> bool {
        let ends = matches!(self.kind_at(index + 1), Tok::Semicolon | Tok::Comma | Tok::Equals | Tok::End);
        let is_name =
            self.kind_at(index) == Tok::Name && !self.is_attribute_shaped(index) && !self.is_macro_shaped(index);
        self.kind_at(index) == Tok::Star || (is_name && ends && !matches!(self.text_at(index), "override" | "final"))
    }

    fn keyword_type_end(&self, index: usize) -> usize {
        match self.kind_at(index) {
            Tok::Class | Tok::Enum => self.tagged_head(index).end,
            Tok::Decltype => {
                let end = self.macro_call_end(index);
                self.next_part(end).map_or(end, |name| self.name_end(name, Context::Type))
            }
            _ => index + 1,
        }
    }

    pub(super) fn builtin_type(&mut self) -> TermId {
        let (mut base, mut is_unsigned) = (Builtin::Int, false);
        while self.kind() == Tok::Builtin {
            match self.text_at(self.at) {
                "unsigned" => is_unsigned = true,
                "int" | "signed" => {}
                "void" => base = Builtin::Void,
                "bool" | "_Bool" => base = Builtin::Bool,
                "short" => base = Builtin::Short,
                "long" | "__int128" => base = Builtin::Long,
                "float" => base = Builtin::Float,
                "double" => base = Builtin::Double,
                _ => base = Builtin::Char,
            }
            self.at += 1;
        }
        self.builtin(match base {
            Builtin::Int if is_unsigned => Builtin::Unsigned,
            Builtin::Long if is_unsigned => Builtin::UnsignedLong,
            _ => base,
        })
    }

    pub(super) fn decltype(&mut self) -> TermId {
        self.at += 1;
        let read =
            |reader: &mut Self| if reader.kind() == Tok::Auto { reader.push(Term::Auto) } else { reader.expression() };
        let value = (self.kind() == Tok::OpenParen).then(|| self.in_group(read)).flatten();
        let value = self.or_unknown(value);
        let Some(member) = self.next_part(self.at) else { return value };
        self.at = member;
        self.qualified_name(Lookup::Scope(value), Context::Type)
    }

    /// Reads a type that declares nothing.
    pub(super) fn type_name(&mut self) -> TermId {
        let base = self.specifiers(false).ty;
        let mut declarator = self.declarator(base, Context::Type);
        self.declare_parameters(&mut declarator, None);
        self.value_type(&declarator)
    }
}
