//! Reads binary operators by precedence, and records the operators and constructions that may call a function.

use super::Dialect;
use super::reader::CppReader;
use super::token::Tok;
use crate::facts::{Builtin, Callee, Initialization, Lookup, Operator, Term, TermId};

/// That of assignments and of `?:`, which group from the right.
const LOWEST_PRECEDENCE: u8 = 0;

/// A binary operator that waits for its right operand.
struct Infix<'a> {
    left: TermId,
    token: usize,
    symbol: &'a str,
}

fn precedence(symbol: &str) -> u8 {
    match symbol {
        ".*" | "->*" => 12,
        "*" | "/" | "%" => 11,
        "+" | "-" => 10,
        "<<" | ">>" => 9,
        "<=>" => 8,
        "<" | ">" | "<=" | ">=" => 7,
        "==" | "!=" => 6,
        "&" => 5,
        "^" => 4,
        "|" => 3,
        "&&" => 2,
        "||" => 1,
        _ => LOWEST_PRECEDENCE,
    }
}

impl<'a> CppReader<'_, 'a> {
    /// Reads up to a comma or anything else that cannot continue an expression.
    pub(super) fn expression(&mut self) -> TermId {
        let (mut value, mut waiting, mut open_choices) = (self.operand(), Vec::<Infix>::new(), 0);
        loop {
            let next = self.infix_symbol(&mut open_choices);
            let binds_first = |earlier: &mut Infix| {
                let own = precedence(earlier.symbol);
                next.is_none_or(|next| own >= precedence(next) && own > LOWEST_PRECEDENCE)
            };
            while let Some(infix) = waiting.pop_if(binds_first) {
                value = self.apply_infix(infix, value);
            }
            let Some(symbol) = next else { return value };
            waiting.push(Infix { left: value, token: self.at, symbol });
            self.at += if symbol == ">>" { 2 } else { 1 };
            value = self.operand();
        }
    }

    fn infix_symbol(&self, open_choices: &mut u32) -> Option<&'a str> {
        match self.kind() {
            Tok::Greater if self.kind_at(self.at + 1) == Tok::Greater => return Some(">>"),
            Tok::Question => *open_choices += 1,
            Tok::Colon => *open_choices = open_choices.checked_sub(1)?,
            Tok::Equals | Tok::Assign | Tok::Less | Tok::Greater | Tok::Comparison | Tok::AmpAmp => {}
            Tok::Star | Tok::Amp | Tok::Sign | Tok::Arithmetic => {}
            _ => return None,
        }
        Some(self.text_at(self.at))
    }

    fn apply_infix(&mut self, Infix { left, token, symbol }: Infix, right: TermId) -> TermId {
        let mut result = None;
        let value = match self.kind_at(token) {
            Tok::Question => right,
            // A literal such as `nullptr` says less about the type of a choice than its other branch does.
            Tok::Colon if matches!(self.current.unit.term(left), Term::Builtin(_) | Term::Unknown) => right,
            Tok::Colon => left,
            Tok::Equals | Tok::Assign => {
                self.mark_written(left);
                left
            }
            Tok::Less | Tok::Greater | Tok::Comparison | Tok::AmpAmp if symbol != ">>" => self.builtin(Builtin::Bool),
            _ => *result.insert(self.push(Term::Arithmetic(left, right))),
        };
        self.record_operator(symbol, token, &[left, right], result);
        value
    }

    pub(super) fn record_operator(&mut self, symbol: &str, token: usize, operands: &[TermId], result: Option<TermId>) {
        if let Some(operator) = Operator::from_symbol(symbol) {
            self.record(Callee::Operator(operator), self.offset(token), operands, result);
        }
    }

    /// Reads `operator==(…)` in an expression.
    pub(super) fn named_operator(&mut self, lookup: Lookup) -> TermId {
        let (offset, operator) = (self.offset(self.at), Operator::of_function(&self.operator_name().0));
        let arguments = (self.kind() == Tok::OpenParen).then(|| self.in_group(Self::expressions)).flatten();
        if let (Some(operator), Some(arguments)) = (operator, arguments) {
            self.record(Callee::NamedOperator(operator, lookup), offset, &arguments, None);
        }
        self.push(Term::Unknown)
    }

    /// Records that an object of type `ty` is constructed at the name that starts at `offset`.
    pub(super) fn record_construction(&mut self, offset: u32, ty: TermId, style: Initialization, values: &[TermId]) {
        let mut class = ty;
        while let Term::Const(inner) | Term::Array(inner) = *self.current.unit.term(class) {
            // The values of an array are for its elements.
            if !values.is_empty() && matches!(self.current.unit.term(class), Term::Array(_)) {
                return;
            }
            class = inner;
        }
        if matches!(self.current.unit.term(class), Term::Name(_)) {
            self.record(Callee::Constructor(style), offset, &[&[class], values].concat(), None);
        }
    }

    /// As [`Self::record_construction`], at the type's own name.
    pub(super) fn record_temporary(&mut self, ty: TermId, style: Initialization, values: &[TermId]) {
        if let Term::Name(name) = self.current.unit.term(ty) {
            self.record_construction(self.facts.name_offset(name.name), ty, style, values);
        }
    }

    /// Records the construction that a call such as `make_unique<T>(…)` forwards its arguments to.
    pub(super) fn record_factory(&mut self, callee: TermId, values: &[TermId]) {
        let Term::Name(name) = self.current.unit.term(callee) else { return };
        let Some(&ty) = name.template_arguments.first() else { return };
        let style = match self.facts.name_text(name.name) {
            "make_unique" | "make_shared" | "make_optional" | "make_any" => Initialization::Direct,
            other if other.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("make")) => Initialization::Factory,
            _ => return,
        };
        self.record_temporary(ty, style, values);
    }

    fn record(&mut self, callee: Callee, offset: u32, operands: &[TermId], result: Option<TermId>) {
        if self.file.dialect == Dialect::Cpp {
            self.current.unit.add_implicit_call(callee, offset, operands, result);
        }
    }
}
