//! Reads a declarator: the name that is declared, and the pointers, arrays and parameters around it.

use super::reader::CppReader;
use super::shapes::Context;
use super::token::Tok;
use crate::facts::{Builtin, Flags, Initialization, Kind, Local, Lookup, NameId, Role, Term, TermId};

pub(super) struct DeclaredName {
    pub(super) text: String,
    pub(super) token: usize,
    /// Operators and destructors are not spelt by one occurrence.
    pub(super) is_plain: bool,
    pub(super) qualifier: Option<TermId>,
    pub(super) template_arguments: Box<[TermId]>,
}

pub(super) struct Parameter {
    pub(super) name: Option<NameId>,
    pub(super) ty: TermId,
    pub(super) has_default: bool,
}

#[derive(Default)]
pub(super) struct Declarator {
    pub(super) name: Option<DeclaredName>,
    /// The type, which for a function is that of its result.
    pub(super) ty: Option<TermId>,
    /// Present if it declares a function.
    pub(super) parameters: Option<Vec<Parameter>>,
    pub(super) flags: Flags,
}

impl CppReader<'_, '_> {
    /// In an expression context, which is a function's body, `name(…)` is taken to be a variable.
    pub(super) fn declarator(&mut self, base: Option<TermId>, context: Context) -> Declarator {
        let mut declarator = Declarator { ty: base, ..Declarator::default() };
        self.pointers(&mut declarator);
        if self.is_pointer_group(self.at) {
            let inner = self.inside(self.at);
            self.skip();
            self.declarator_suffixes(&mut declarator, Context::Type);
            self.declare_parameters(&mut declarator, None);
            let pointee = self.value_type(&declarator);
            return self.within(inner, |reader| reader.declarator(Some(pointee), context)).unwrap_or_default();
        } else if self.is_bracketed_name(self.at) {
            self.in_group(|reader| reader.declared_name(&mut declarator));
        } else {
            self.declared_name(&mut declarator);
        }
        self.declarator_suffixes(&mut declarator, context);
        declarator
    }

    fn pointers(&mut self, declarator: &mut Declarator) {
        loop {
            let wrap = match self.kind() {
                Tok::Star | Tok::Arithmetic => Term::Pointer,
                Tok::Amp => Term::Reference,
                Tok::AmpAmp => Term::RvalueReference,
                Tok::Const => Term::Const,
                _ => match self.pointer_noise_end() {
                    Some(end) => {
                        declarator.flags.set(Flags::VARIADIC, self.kind() == Tok::Ellipsis);
                        self.at = end;
                        continue;
                    }
                    None => return,
                },
            };
            self.at += 1;
            let ty = self.or_unknown(declarator.ty);
            declarator.ty = Some(self.push(wrap(ty)));
        }
    }

    /// The end of what may stand among pointers without changing them.
    fn pointer_noise_end(&self) -> Option<usize> {
        let (name_end, next) = (self.name_end(self.at, Context::Type), self.kind_at(self.at + 1));
        match self.kind() {
            Tok::Specifier | Tok::Ellipsis | Tok::Inline => Some(self.at + 1),
            Tok::Name if self.kind_at(name_end) == Tok::Scope && self.kind_at(name_end + 1) == Tok::Star => {
                Some(name_end + 1)
            }
            Tok::Name if self.wraps_parameters(self.at + 1) => None,
            Tok::Name if next == Tok::Name && !self.is_attribute_shaped(self.at + 1) => Some(self.at + 1),
            Tok::Name
                if next == Tok::Name && self.is_attribute_shaped(self.at) && self.names_a_parameter(self.at + 2) =>
            {
                Some(self.at + 1)
            }
            Tok::Name if next.is_pointer() && self.is_attribute_shaped(self.at) => Some(self.at + 1),
            Tok::Name if matches!(next, Tok::Const | Tok::Operator | Tok::Star) => {
                self.kind_before(self.at).is_pointer().then_some(self.at + 1)
            }
            _ => self.attribute_end(self.at),
        }
    }

    fn declared_name(&mut self, declarator: &mut Declarator) {
        let mut lookup = if self.eat(Tok::Scope) { Lookup::Global } else { Lookup::Plain };
        let mut qualifier = None;
        while self.kind() == Tok::Name
            && self.kind_at(self.template_end(self.at + 1, Context::Type).unwrap_or(self.at + 1)) == Tok::Scope
        {
            let term = self.simple_name(lookup, Context::Type);
            self.at += 1;
            self.eat(Tok::Template);
            (qualifier, lookup) = (Some(term), Lookup::Scope(term));
        }
        let token = self.at;
        let text = match (self.kind(), self.kind_at(token + 1)) {
            (Tok::Name, _) => {
                self.at += 1;
                self.text_at(token).to_owned()
            }
            (Tok::Tilde, Tok::Name) => {
                self.at += 2;
                format!("~{}", self.text_at(token + 1))
            }
            (Tok::Operator, _) => {
                let (text, converts_to) = self.operator_name();
                declarator.flags.set(Flags::CONVERSION, converts_to.is_some());
                declarator.ty = converts_to.or(declarator.ty);
                text
            }
            _ => return,
        };
        let (template_arguments, is_plain) = (self.template_arguments(Context::Type), self.kind_at(token) == Tok::Name);
        declarator.flags.set(Flags::SPECIALIZATION, !template_arguments.is_empty());
        declarator.name = Some(DeclaredName { text, token, is_plain, qualifier, template_arguments });
    }

    /// Reads `operator …`, and gives its name as Universal Ctags spells it, with the type that it converts to.
    pub(super) fn operator_name(&mut self) -> (String, Option<TermId>) {
        let start = self.at + 1;
        let is_conversion = self.kind_at(start).starts_type() || matches!(self.kind_at(start), Tok::Name | Tok::Scope);
        let first = if is_conversion { start } else { self.after(start) };
        let end = self.find(first, &[Tok::OpenParen, Tok::Semicolon, Tok::Comma], Context::Type).max(start);
        let mut text = "operator".to_owned();
        for index in start..end {
            if index == start || (is_conversion && !self.is_attached(index)) {
                text.push(' ');
            }
            text.push_str(self.text_at(index));
        }
        self.at = end;
        (text, is_conversion.then(|| self.within(start..end, Self::type_name)).flatten())
    }

    fn declarator_suffixes(&mut self, declarator: &mut Declarator, context: Context) {
        loop {
            if let Some(end) = self.attribute_end(self.at) {
                self.at = end;
            } else if self.kind() == Tok::OpenBracket {
                self.in_group(Self::expressions);
                let element = self.or_unknown(declarator.ty);
                declarator.ty = Some(self.push(Term::Array(element)));
            } else if self.kind() == Tok::OpenParen && declarator.parameters.is_none() && self.opens_parameters(context)
            {
                declarator.parameters = Some(self.parameters(&mut declarator.flags));
                return self.function_qualifiers(declarator);
            } else if declarator.name.is_some() && self.is_trailing_macro() {
                // `name __P((int a))` wraps a prototype's parameters.
                let wraps = self.kind_at(self.at + 2) == Tok::OpenParen && self.text_at(self.at).len() <= 6;
                let end = self.macro_call_end(self.at);
                if wraps && self.kind_at(self.at + 1) == Tok::OpenParen && context == Context::Type {
                    self.at += 2;
                    declarator.parameters = Some(self.parameters(&mut declarator.flags));
                }
                self.at = end;
            } else {
                return;
            }
        }
    }

    fn opens_parameters(&self, context: Context) -> bool {
        let inside = self.inside(self.at);
        if context == Context::Expression {
            let starts_with_type = self.kind_at(inside.start).starts_type() && !self.kind_at(inside.start + 1).opens();
            return starts_with_type && !self.holds_values(self.at);
        }
        !matches!(self.kind_at(inside.end + 1), Tok::Semicolon | Tok::Comma) || !self.holds_values(self.at)
    }

    /// Whether an annotation follows a declarator, rather than the start of another declaration.
    fn is_trailing_macro(&self) -> bool {
        const MOST_ANNOTATIONS: usize = 8;
        let mut index = self.at;
        for _ in 0..MOST_ANNOTATIONS {
            if !self.is_macro_shaped(index) && !self.is_attribute_shaped(index) {
                break;
            }
            index = self.macro_call_end(index);
        }
        use Tok::*;
        let ends = matches!(
            self.kind_at(index),
            Semicolon | OpenBrace | Equals | Colon | Comma | Attribute | Arrow | Virtual | Requires | Try | End
        );
        index > self.at && ends
    }

    pub(super) fn function_qualifiers(&mut self, declarator: &mut Declarator) {
        loop {
            match self.kind() {
                Tok::Const if !self.kind_at(self.at + 1).starts_type() => declarator.flags.set(Flags::CONST, true),
                Tok::Virtual if self.text_at(self.at) != "virtual" => declarator.flags.set(Flags::VIRTUAL, true),
                Tok::Name if matches!(self.text_at(self.at), "override" | "final") => {
                    declarator.flags.set(Flags::VIRTUAL, true);
                }
                Tok::AmpAmp => declarator.flags.set(Flags::RARELY_CHOSEN, true),
                Tok::Specifier if self.text_at(self.at) != "register" => {}
                Tok::Amp | Tok::Try => {}
                Tok::Prefix => self.at = self.macro_call_end(self.at) - 1,
                kind @ (Tok::Arrow | Tok::Requires) => {
                    let stops = [Tok::OpenBrace, Tok::Semicolon, Tok::Equals, Tok::Virtual, Tok::Colon];
                    let end = self.find(self.at + 1, &stops, Context::Type);
                    if kind == Tok::Arrow {
                        declarator.ty = self.within(self.at + 1..end, Self::type_name);
                    }
                    self.at = end - 1;
                }
                _ if self.is_trailing_macro() => self.at = self.macro_call_end(self.at) - 1,
                _ => match self.attribute_end(self.at) {
                    Some(end) => self.at = end - 1,
                    None => return,
                },
            }
            self.at += 1;
        }
    }

    pub(super) fn parameters(&mut self, flags: &mut Flags) -> Vec<Parameter> {
        let pieces = self.pieces(self.inside(self.at), Context::Type);
        self.skip();
        let mut parameters = Vec::new();
        for piece in pieces {
            self.within(piece, |reader| {
                let base = reader.specifiers(true).ty;
                let mut declarator = reader.declarator(base, Context::Type);
                reader.declare_parameters(&mut declarator, None);
                let is_pack = declarator.flags.has(Flags::VARIADIC);
                flags.set(Flags::VARIADIC, is_pack);
                let ty = reader.value_type(&declarator);
                let is_nothing =
                    (is_pack && base.is_none()) || *reader.current.unit.term(ty) == Term::Builtin(Builtin::Void);
                let has_default = reader.eat(Tok::Equals);
                has_default.then(|| reader.initial_value(Some(ty)));
                let name = declarator.name.filter(|name| name.is_plain).map(|name| reader.take_name(name.token));
                parameters.extend((!is_nothing).then_some(Parameter { name, ty, has_default: has_default || is_pack }));
            });
        }
        parameters
    }

    /// Declares the named parameters. Without the offset at which a body ends, they define nothing.
    pub(super) fn declare_parameters(&mut self, declarator: &mut Declarator, body_end: Option<u32>) {
        let role = if body_end.is_some() { Role::Definition } else { Role::Declaration };
        let end = body_end.unwrap_or_else(|| self.offset(self.at));
        for parameter in declarator.parameters.iter_mut().flatten() {
            if let Some(name) = parameter.name.take() {
                let local = Local { name, kind: Kind::Argument, ty: parameter.ty };
                self.facts.add_local(&mut self.current.unit, local, role, self.facts.name_offset(name)..end);
            }
        }
    }

    /// The type of what is declared, taken as a value.
    pub(super) fn value_type(&mut self, declarator: &Declarator) -> TermId {
        let ty = self.or_unknown(declarator.ty);
        if declarator.parameters.is_some() { self.push(Term::Function(ty)) } else { ty }
    }

    /// Reads `= value`, `(values)`, `{values}` or a bit-field's width, and gives the value. If `constructed` is the
    /// token of a name, the initialiser is recorded as its construction.
    pub(super) fn initializer(&mut self, ty: TermId, constructed: Option<usize>) -> Option<TermId> {
        let is_width = self.kind() == Tok::Colon;
        let is_assigned = self.eat(Tok::Equals) || self.eat(Tok::Colon);
        let is_braced_value = self.kind() == Tok::OpenBrace && (is_assigned || self.kind_at(self.at + 1) == Tok::Dot);
        let (style, values) = match self.kind() {
            Tok::OpenBrace if is_braced_value => (Initialization::List, self.braced_values(Some(ty))),
            _ if is_assigned => (Initialization::Copy, vec![self.expression()]),
            Tok::OpenBrace => (Initialization::List, self.in_group(Self::expressions)?),
            Tok::OpenParen => (Initialization::Direct, self.in_group(Self::expressions)?),
            _ => (Initialization::Direct, Vec::new()),
        };
        if let Some(name) = constructed.filter(|_| !is_width) {
            self.record_construction(self.offset(name), ty, style, &values);
        }
        if is_braced_value { Some(self.builtin(Builtin::Braces)) } else { values.first().copied() }
    }

    /// Replaces the `auto` in a declared type by the value that decides it.
    pub(super) fn deduce(&mut self, declared: TermId, value: Option<TermId>) -> TermId {
        let mut layers = Vec::new();
        let mut core = declared;
        while let Term::Pointer(inner) | Term::Reference(inner) | Term::RvalueReference(inner) | Term::Const(inner) =
            *self.current.unit.term(core)
        {
            layers.push(self.current.unit.term(core).clone());
            core = inner;
        }
        let Some(mut deduced) = value.filter(|_| *self.current.unit.term(core) == Term::Auto) else { return declared };
        if layers.is_empty() {
            return self.push(Term::Copy(deduced));
        }
        for _ in layers.iter().filter(|layer| matches!(layer, Term::Pointer(_))) {
            deduced = self.push(Term::Dereference(deduced));
        }
        for mut layer in layers.into_iter().rev() {
            layer.for_each_operand(|operand| *operand = deduced);
            deduced = self.push(layer);
        }
        deduced
    }
}
