//! Reads names and expressions, keeping only what gives a name its meaning: receivers and arguments.

use super::reader::CppReader;
use super::shapes::Context;
use super::token::Tok;
use crate::facts::{Builtin, Initialization, Lookup, Term, TermId};

impl CppReader<'_, '_> {
    /// Reads `a::b<c>::d`, of which the first name is found by `lookup`.
    pub(super) fn qualified_name(&mut self, mut lookup: Lookup, context: Context) -> TermId {
        if self.eat(Tok::Scope) {
            lookup = Lookup::Global;
        }
        loop {
            match self.kind() {
                Tok::Name => {}
                Tok::Operator if context == Context::Expression => return self.named_operator(lookup),
                _ => return self.push(Term::Unknown),
            }
            let term = self.simple_name(lookup, context);
            let names_operator = self.kind() == Tok::Scope && self.kind_at(self.at + 1) == Tok::Operator;
            let operator = (names_operator && context == Context::Expression).then_some(self.at + 1);
            let Some(next) = self.next_part(self.at).or(operator) else { return term };
            // In `value.Base::name`, `Base` is no member of the value.
            if let Some(qualifier) = self.current.unit.name_mut(term)
                && !matches!(qualifier.lookup, Lookup::Global | Lookup::Scope(_))
            {
                qualifier.lookup = Lookup::Plain;
            }
            (self.at, lookup) = (next, Lookup::Scope(term));
        }
    }

    /// Reads one name and its template arguments.
    pub(super) fn simple_name(&mut self, lookup: Lookup, context: Context) -> TermId {
        let name = self.at;
        self.at += 1;
        let template_arguments = self.template_arguments(context);
        let term = self.use_name(name, lookup);
        if let Some(name) = self.current.unit.name_mut(term) {
            name.template_arguments = template_arguments;
        }
        term
    }

    pub(super) fn template_arguments(&mut self, context: Context) -> Box<[TermId]> {
        let Some(end) = self.template_end(self.at, context) else { return Box::default() };
        let pieces = self.pieces(self.at + 1..end - 1, Context::Type);
        self.at = end;
        pieces.into_iter().filter_map(|piece| self.within(piece, Self::type_or_value)).collect()
    }

    fn type_or_value(&mut self) -> TermId {
        let next = self.name_end(self.at, Context::Type);
        let is_type = match self.kind_at(next) {
            Tok::End | Tok::OpenParen | Tok::OpenBracket | Tok::Ellipsis | Tok::Scope => next > self.at,
            kind => kind.starts_type() || (next > self.at && kind.is_pointer() && self.kind_at(next + 1) != Tok::Name),
        };
        if is_type { self.type_name() } else { self.expression() }
    }

    /// Reads all that is left as a list of expressions.
    pub(super) fn expressions(&mut self) -> Vec<TermId> {
        if self.holds_statements(self.at..self.end) {
            self.block();
            return Vec::new();
        }
        let mut values = Vec::new();
        while self.kind() != Tok::End {
            values.push(self.expression());
            self.at = self.find(self.at, &[Tok::Comma], Context::Expression) + 1;
        }
        values
    }

    /// Reads a name that no declaration or statement accounted for.
    pub(super) fn stray_operand(&mut self) {
        let owner = match self.kind_before(self.at) {
            Tok::Dot | Tok::Arrow => Lookup::Dot(self.push(Term::Unknown)),
            Tok::Scope
                if self.at > 1 && matches!(self.kind_at(self.at - 2), Tok::Name | Tok::CloseParen | Tok::Greater) =>
            {
                Lookup::Scope(self.push(Term::Unknown))
            }
            Tok::Class | Tok::Enum => Lookup::Tag,
            _ => Lookup::Plain,
        };
        let name = self.qualified_name(owner, Context::Expression);
        self.suffixes(name);
    }

    pub(super) fn mark_written(&mut self, mut term: TermId) {
        while let Term::Index(array) = *self.current.unit.term(term) {
            term = array;
        }
        if let Some(name) = self.current.unit.name_mut(term).filter(|name| name.arguments.is_none()) {
            name.is_written = true;
        }
    }

    pub(super) fn operand(&mut self) -> TermId {
        let mut prefixes = Vec::new();
        loop {
            match self.kind() {
                Tok::Star | Tok::Amp | Tok::Not | Tok::Increment | Tok::Sizeof | Tok::Sign | Tok::Tilde => {
                    prefixes.push((self.at, None));
                }
                Tok::Prefix if self.kind_at(self.at + 1) == Tok::OpenBracket => self.at = self.after(self.at + 1) - 1,
                Tok::Prefix | Tok::Typename => {}
                Tok::OpenParen if self.is_cast(self.at) => {
                    prefixes.push((self.at, self.in_group(Self::type_name)));
                    continue;
                }
                _ => break,
            }
            self.at += 1;
        }
        let primary = self.primary(prefixes.last().and_then(|prefix| prefix.1));
        let mut value = self.suffixes(primary);
        for (token, cast) in prefixes.into_iter().rev() {
            let kind = self.kind_at(token);
            if !matches!(kind, Tok::Amp | Tok::OpenParen) {
                self.record_operator(self.text_at(token), token, &[value], None);
            }
            value = match kind {
                Tok::Star => self.push(Term::Dereference(value)),
                Tok::Amp => self.push(Term::Pointer(value)),
                Tok::Not => self.builtin(Builtin::Bool),
                Tok::Sizeof => self.builtin(Builtin::UnsignedLong),
                Tok::OpenParen => self.or_unknown(cast),
                Tok::Sign | Tok::Tilde => value,
                _ => {
                    self.mark_written(value);
                    value
                }
            };
        }
        value
    }

    fn primary(&mut self, expected: Option<TermId>) -> TermId {
        let term = match self.kind() {
            Tok::Name | Tok::Scope | Tok::Operator => Some(self.qualified_name(Lookup::Plain, Context::Expression)),
            Tok::OpenParen => self.in_group(Self::expressions).and_then(|values| values.last().copied()),
            Tok::OpenBrace => Some(self.braces(expected)),
            Tok::OpenBracket => self.lambda_body(self.at).and_then(|body| self.lambda(body)),
            Tok::Builtin => Some(self.builtin_type()),
            Tok::Decltype => Some(self.decltype()),
            Tok::New => Some(self.new_expression()),
            Tok::Cast => {
                self.at += 1;
                let target = self.template_arguments(Context::Type).first().copied();
                (self.kind() == Tok::OpenParen).then(|| self.in_group(Self::expressions));
                target
            }
            Tok::This => {
                self.at += 1;
                Some(self.push(Term::This))
            }
            kind if kind.is_literal() => Some(self.literal()),
            _ => None,
        };
        self.or_unknown(term)
    }

    fn literal(&mut self) -> TermId {
        let (kind, text) = (self.kind(), self.text_at(self.at));
        self.at += 1;
        while kind == Tok::String && self.eat(Tok::String) {}
        let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
        let is_real = text.contains('.') || (!is_hexadecimal && text.contains(['e', 'E']));
        self.builtin(match (kind, text.contains(['u', 'U']), text.contains(['l', 'L'])) {
            (Tok::String, ..) => Builtin::String,
            (Tok::Character, ..) => Builtin::Char,
            (Tok::Boolean, ..) if text == "true" => Builtin::True,
            (Tok::Boolean, ..) => Builtin::False,
            (Tok::Null, ..) => Builtin::Null,
            _ if is_real && text.ends_with(['f', 'F']) => Builtin::Float,
            _ if is_real => Builtin::Double,
            (_, true, true) => Builtin::UnsignedLong,
            (_, true, false) => Builtin::Unsigned,
            (_, false, true) => Builtin::Long,
            (_, false, false) => Builtin::Int,
        })
    }

    fn new_expression(&mut self) -> TermId {
        self.at += 1;
        if self.kind() == Tok::OpenParen {
            self.in_group(Self::expressions);
        }
        while self.kind().starts_type() && self.kind() != Tok::Builtin {
            self.at += 1;
        }
        let mut ty = match self.kind() {
            Tok::Builtin => self.builtin_type(),
            _ => self.qualified_name(Lookup::Plain, Context::Type),
        };
        while self.eat(Tok::Star) {
            ty = self.push(Term::Pointer(ty));
        }
        while self.kind() == Tok::OpenBracket {
            self.in_group(Self::expressions);
        }
        let style = if self.kind() == Tok::OpenBrace { Initialization::List } else { Initialization::Direct };
        let values = self.kind().opens().then(|| self.in_group(Self::expressions)).flatten();
        self.record_temporary(ty, style, &values.unwrap_or_default());
        self.push(Term::Pointer(ty))
    }

    /// Reads a braced list. Its designators name members of `expected`.
    pub(super) fn braces(&mut self, expected: Option<TermId>) -> TermId {
        self.braced_values(expected);
        self.builtin(Builtin::Braces)
    }

    pub(super) fn braced_values(&mut self, expected: Option<TermId>) -> Vec<TermId> {
        let mut values = Vec::new();
        self.in_group(|reader| {
            if reader.holds_statements(reader.at..reader.end) {
                return reader.block();
            }
            while reader.kind() != Tok::End {
                let mut target =
                    expected.filter(|_| reader.kind() == Tok::OpenBrace).map(|ty| reader.push(Term::Index(ty)));
                let is_designated = reader.kind() == Tok::Dot
                    || (reader.kind() == Tok::OpenBracket && reader.lambda_body(reader.at).is_none());
                if is_designated {
                    let whole = reader.or_unknown(expected);
                    let part = reader.suffixes(whole);
                    reader.mark_written(part);
                    reader.eat(Tok::Equals);
                    target = Some(part);
                }
                values.push(reader.initial_value(target));
                reader.at = reader.find(reader.at, &[Tok::Comma], Context::Expression) + 1;
            }
        });
        values
    }

    pub(super) fn initial_value(&mut self, expected: Option<TermId>) -> TermId {
        if self.kind() == Tok::OpenBrace { self.braces(expected) } else { self.expression() }
    }

    fn suffixes(&mut self, mut value: TermId) -> TermId {
        loop {
            let token = self.at;
            match self.kind() {
                Tok::OpenParen => value = self.call(value),
                Tok::OpenBracket => {
                    let indexes = self.in_group(Self::expressions).unwrap_or_default();
                    self.record_operator("[]", token, &[&[value], &indexes[..]].concat(), None);
                    value = self.push(Term::Index(value));
                }
                Tok::OpenBrace if matches!(self.kind_before(self.at), Tok::Name | Tok::Greater | Tok::Builtin) => {
                    if self.holds_statements(self.inside(self.at)) {
                        return value;
                    }
                    let values = self.braced_values(Some(value));
                    self.record_temporary(value, Initialization::List, &values);
                }
                kind @ (Tok::Dot | Tok::Arrow) => {
                    self.record_operator(self.text_at(token), token, &[value], None);
                    self.at += 1;
                    self.eat(Tok::Template);
                    let lookup = if kind == Tok::Dot { Lookup::Dot(value) } else { Lookup::Arrow(value) };
                    value = match self.kind() {
                        Tok::Name | Tok::Operator => self.qualified_name(lookup, Context::Expression),
                        _ => self.push(Term::Unknown),
                    };
                }
                Tok::Increment => {
                    let postfix = self.builtin(Builtin::Int);
                    self.record_operator(self.text_at(token), token, &[value, postfix], None);
                    self.at += 1;
                    self.mark_written(value);
                }
                _ => return value,
            }
        }
    }

    fn call(&mut self, callee: TermId) -> TermId {
        let (open, arguments) = (self.at, self.in_group(Self::expressions).unwrap_or_default());
        self.record_factory(callee, &arguments);
        let unit = &mut self.current.unit;
        let (object, result) = match unit.term(callee) {
            Term::Name(name) if name.arguments.is_none() => {
                let may_be_local = name.lookup == Lookup::Plain;
                let call = unit.call(callee, arguments[..].into());
                (may_be_local.then_some(call), call)
            }
            Term::Builtin(_) => return callee,
            _ => (Some(callee), unit.push(Term::Call(callee))),
        };
        if let Some(object) = object {
            self.record_operator("()", open, &[&[object], &arguments[..]].concat(), Some(result));
        }
        result
    }
}
