//! The types and expressions that C and C++ have no use for: tuples, unions, closures and what a context expects.
//!
//! [`Term`] was released with a closed list of variants. So these are stored in it as a [`Term::Part`] whose number no
//! real part has, over a list of [`Term::Arithmetic`] cells. Only this file knows that.

use super::{Term, TermId};

const FIRST_FORM: u32 = 1 << 14;
const FIRST_PRIMITIVE: u32 = FIRST_FORM + 64;
/// A longer tuple or union is cut to this.
const MOST_ITEMS: usize = 12;

/// The built-in types that [`Builtin`](super::Builtin) lacks.
const PRIMITIVES: [&str; 35] = [
    "byte", "sbyte", "ushort", "uint", "ulong", "decimal", "string", "object", "number", "any", "unknown", "never",
    "error", "rune", "str", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64",
    "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
];

/// What a compound term is, and so what its items are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// Its parts.
    Tuple,
    /// An array or a slice of its first item.
    List,
    /// From its first item to its second.
    Map,
    /// Any one of its items, the likeliest first.
    Union,
    /// A closure or a function type: a tuple of parameters, and a result.
    Callable,
    /// The tuple of what the callee that is its item takes.
    Parameters,
    /// The tuple of what its item, the type of a callback, is given.
    Inputs,
    /// What that type returns.
    Output,
    /// What a promise, an option or a result holds.
    Unwrapped,
    /// The fields of the variant or struct that its first item names. A second item is the value that is matched.
    Payload,
    /// `this`, as its base class.
    Super,
    /// The top module of the crate.
    Crate,
    /// The module around its item, or with none around the present one.
    OuterModule,
    /// The present module.
    Module,
}

const FORMS: [Form; 14] = [
    Form::Tuple,
    Form::List,
    Form::Map,
    Form::Union,
    Form::Callable,
    Form::Parameters,
    Form::Inputs,
    Form::Output,
    Form::Unwrapped,
    Form::Payload,
    Form::Super,
    Form::Crate,
    Form::OuterModule,
    Form::Module,
];

impl Term {
    /// Its form, if it is compound.
    pub fn form(&self) -> Option<Form> {
        let Self::Part(_, number) = *self else { return None };
        FORMS.get(number.checked_sub(FIRST_FORM)? as usize).copied()
    }

    /// The items of a compound term, which is one of `terms`.
    pub fn items(&self, terms: &[Self]) -> Vec<TermId> {
        let cell = |id: TermId| match terms.get(id as usize) {
            Some(&Self::Arithmetic(item, rest)) => Some((item, rest)),
            _ => None,
        };
        let Self::Part(list, _) = *self else { return Vec::new() };
        std::iter::successors(cell(list), |&(_, rest)| cell(rest)).map(|(item, _)| item).take(MOST_ITEMS).collect()
    }

    /// The name of the built-in type that it is, if that has no [`Builtin`](super::Builtin).
    pub fn primitive(&self) -> Option<&'static str> {
        let Self::Part(_, number) = *self else { return None };
        PRIMITIVES.get(number.checked_sub(FIRST_PRIMITIVE)? as usize).copied()
    }
}

impl super::UnitBuilder {
    pub(crate) fn compound(&mut self, form: Form, items: &[TermId]) -> TermId {
        let end = self.push(Term::Unknown);
        let list = items.iter().take(MOST_ITEMS).rev().fold(end, |rest, &item| self.push(Term::Arithmetic(item, rest)));
        self.push(Term::Part(list, FIRST_FORM + form as u32))
    }

    pub(crate) fn primitive(&mut self, name: &str) -> Option<TermId> {
        let (number, nothing) = (PRIMITIVES.iter().position(|own| *own == name)?, self.push(Term::Unknown));
        Some(self.push(Term::Part(nothing, FIRST_PRIMITIVE + number as u32)))
    }

    /// One part of a tuple, unless it lies past those that are kept.
    pub(crate) fn part(&mut self, whole: TermId, index: usize) -> Option<TermId> {
        (index < MOST_ITEMS).then(|| self.push(Term::Part(whole, index as u32)))
    }
}
