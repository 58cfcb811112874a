//! Types and expressions, reduced to what decides the meaning of a name.
//!
//! One form serves both: a type and a value of that type answer the same questions.

use serde::{Deserialize, Serialize};

/// An index into the list of terms that holds this one. Operands come before their users.
pub type TermId = u32;

/// In an outline, an index into its names. In a unit, the number of the occurrence in its file.
pub type NameId = u32;

/// A type of the language itself, or a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Builtin {
    /// `void`.
    Void,
    /// `bool`.
    Bool,
    /// A character type.
    Char,
    /// `int`.
    Int,
    /// `unsigned`.
    Unsigned,
    /// A wider signed integer.
    Long,
    /// A wider unsigned integer.
    UnsignedLong,
    /// `short`, signed or not.
    Short,
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// A string literal.
    String,
    /// `nullptr`.
    Null,
    /// A braced list, which takes the type that it is given to.
    Braces,
    /// `true`.
    True,
    /// `false`.
    False,
}

/// Where a name is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lookup {
    /// From the enclosing scope outward.
    Plain,
    /// Nowhere: it is this local of the unit.
    Local(u32),
    /// In the global namespace: `::name`.
    Global,
    /// In a class or namespace: `term::name`.
    Scope(TermId),
    /// In a value's class: `term.name`.
    Dot(TermId),
    /// Through a pointer: `term->name`.
    Arrow(TermId),
    /// As a member or base that a constructor initialises, whatever its parameters are called.
    Initializer,
    /// As a type only: `struct name`.
    Tag,
}

/// One occurrence of a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NameUse {
    /// The name.
    pub name: NameId,
    /// Where to look for it.
    pub lookup: Lookup,
    /// What follows it in angle brackets.
    pub template_arguments: Box<[TermId]>,
    /// What it is called with, if it is called.
    pub arguments: Option<Box<[TermId]>>,
    /// Whether it is assigned, incremented or decremented.
    pub is_written: bool,
}

impl NameUse {
    pub(crate) fn new(name: NameId, lookup: Lookup) -> Self {
        Self { name, lookup, template_arguments: Box::default(), arguments: None, is_written: false }
    }
}

/// A type or an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    /// Something that says nothing about its type.
    Unknown,
    /// A name, with its call if it has one.
    Name(NameUse),
    /// `this`.
    This,
    /// `auto`.
    Auto,
    /// A class or enum that is defined in place, and so may have no name.
    Defined(super::SymbolId),
    /// A built-in type or a literal.
    Builtin(Builtin),
    /// `T *` or `&value`.
    Pointer(TermId),
    /// `T[]`.
    Array(TermId),
    /// `T &`.
    Reference(TermId),
    /// `T &&`.
    RvalueReference(TermId),
    /// `const T`.
    Const(TermId),
    /// A function type or a lambda, by what it returns.
    Function(TermId),
    /// `*value`.
    Dereference(TermId),
    /// `value[…]`.
    Index(TermId),
    /// `value(…)`, where the value is not a name.
    Call(TermId),
    /// `left + right` and the like.
    Arithmetic(TermId, TermId),
    /// What a range-for yields.
    Element(TermId),
    /// One name of a structured binding, by position.
    Part(TermId, u32),
    /// What `auto` makes of a value: a copy that is not `const`.
    Copy(TermId),
}

impl Term {
    /// Visits each operand, to change it.
    pub(crate) fn for_each_operand(&mut self, mut visit: impl FnMut(&mut TermId)) {
        match self {
            Self::Unknown | Self::This | Self::Auto | Self::Defined(_) | Self::Builtin(_) => {}
            Self::Name(name) => {
                if let Lookup::Scope(owner) | Lookup::Dot(owner) | Lookup::Arrow(owner) = &mut name.lookup {
                    visit(owner);
                }
                let arguments = name.arguments.iter_mut().flatten();
                name.template_arguments.iter_mut().chain(arguments).for_each(visit);
            }
            Self::Arithmetic(left, right) => {
                visit(left);
                visit(right);
            }
            Self::Pointer(operand)
            | Self::Array(operand)
            | Self::Reference(operand)
            | Self::RvalueReference(operand)
            | Self::Const(operand)
            | Self::Function(operand)
            | Self::Dereference(operand)
            | Self::Index(operand)
            | Self::Call(operand)
            | Self::Element(operand)
            | Self::Part(operand, _)
            | Self::Copy(operand) => visit(operand),
        }
    }
}
