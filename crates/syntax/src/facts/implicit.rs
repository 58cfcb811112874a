//! The calls that do not spell a function's name: overloaded operators and constructors.

use serde::{Deserialize, Serialize};

use super::{Lookup, Position, TermId};

/// The operators whose uses are recorded. `&&`, `||`, `,` and unary `&` are common and almost never overloaded.
#[rustfmt::skip]
const OPERATORS: [&str; 35] = [
    "==", "!=", "<", ">", "<=", ">=", "<=>", "=", "->", "[]", "()", "*", "!", "~", "++", "--", "+", "-", "/", "%", "<<",
    ">>", "&", "|", "^", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^=",
];

/// An operator that a class can overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Operator(u8);

impl Operator {
    /// The operator with this symbol, such as `==` or `[]`, if its uses are recorded.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        OPERATORS.iter().position(|&known| known == symbol).map(|index| Self(index as u8))
    }

    /// The operator that a function of this name overloads.
    pub fn of_function(name: &str) -> Option<Self> {
        Self::from_symbol(name.strip_prefix("operator ")?)
    }

    /// Such as `==` or `[]`.
    pub fn symbol(self) -> &'static str {
        OPERATORS.get(usize::from(self.0)).unwrap_or(&"")
    }

    /// The name that outlines give to the functions that overload it.
    pub fn function_name(self) -> String {
        format!("operator {}", self.symbol())
    }

    /// Whether only a member of its first operand's class can overload it.
    pub fn is_member_only(self) -> bool {
        matches!(self.symbol(), "=" | "->" | "[]" | "()")
    }
}

/// How an object gets its first value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Initialization {
    /// `T x;`, `T x(…)`, `new T(…)`, `member(…)` or `make_unique<T>(…)`.
    Direct,
    /// `T x = value`, which explicit constructors do not serve.
    Copy,
    /// `T x{…}`, which prefers a constructor that takes an `initializer_list`.
    List,
    /// `make_thing<T>(…)`, which looks like a factory that forwards its arguments, but may not be one.
    Factory,
}

/// What an [`ImplicitCall`] may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Callee {
    /// An operator, as in `a == b`. Postfix `++` and `--` have an `int` as a second operand.
    Operator(Operator),
    /// An operator by its name, as in `Base::operator==(b)`.
    NamedOperator(Operator, Lookup),
    /// A constructor. The first operand is the type, or the member that is initialised.
    Constructor(Initialization),
}

/// A place that calls a function if the types there are classes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImplicitCall {
    /// What it calls.
    pub callee: Callee,
    /// The operator's token, or the name of the variable, member or type that is constructed.
    pub position: Position,
    /// Terms of its unit.
    pub operands: Box<[TermId]>,
    /// The term that stands for its value, if that has one of its own.
    pub result: Option<TermId>,
}

impl ImplicitCall {
    /// The length of an operator's token; 0 for a constructor, which has none.
    pub fn token_length(&self) -> u32 {
        match self.callee {
            Callee::Operator(operator) if matches!(operator.symbol(), "[]" | "()") => 1,
            Callee::Operator(operator) => operator.symbol().len() as u32,
            Callee::NamedOperator(..) => "operator".len() as u32,
            Callee::Constructor(_) => 0,
        }
    }

    pub(super) fn for_each_operand(&mut self, mut visit: impl FnMut(&mut TermId)) {
        if let Callee::NamedOperator(_, Lookup::Scope(owner) | Lookup::Dot(owner) | Lookup::Arrow(owner)) =
            &mut self.callee
        {
            visit(owner);
        }
        self.operands.iter_mut().for_each(visit);
    }
}
