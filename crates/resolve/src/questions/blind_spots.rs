//! What a reference list cannot see, so that nobody takes a short list for proof that code is unused.

use refscope_syntax::{Flags, Kind, Language, Operator};

use crate::Entity;
use crate::engine::{SnapshotFacts, last_name};

/// A kind of use that a list leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum BlindSpot {
    /// Constructions that name neither the type nor a variable.
    ImplicitConstructions,
    /// A destructor's calls.
    Destructions,
    /// The calls of a conversion, or of an operator whose uses are not recorded.
    UnrecordedOperator,
    /// An operator's uses in macro bodies and in a library's templates.
    OperatorsInGenericCode,
    /// `a != b` for `operator==`, and `a < b` for `operator<=>`.
    RewrittenComparisons,
    /// The calls of `operator()` on a member or a global.
    CalledObjects,
    /// Unary `&`.
    AddressOf,
    /// This many uses of an operator, whose operands have no known type.
    UntypedOperands(usize),
    /// The calls that a range-for makes.
    RangeLoops,
    /// The projects that do not say that they use this one, on a site too large to find that out.
    UnnamedProjects,
}

impl std::fmt::Display for BlindSpot {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::ImplicitConstructions => {
                "Not listed: implicit conversions and copies, members and bases with no initialiser, braces with no \
                 type name, and constructions inside templates such as emplace_back."
            }
            Self::Destructions => "Not listed: the calls at the end of an object's life, and those that delete makes.",
            Self::UnrecordedOperator => "Not listed: the uses of this operator, which are not recorded.",
            Self::OperatorsInGenericCode => {
                "Not listed: uses in macro bodies, in range-for loops and in a library's templates such as std::sort."
            }
            Self::RewrittenComparisons => "Not listed: the other comparisons that C++20 rewrites to use this one.",
            Self::CalledObjects => {
                "Not listed: the calls of a member or a global, as opposed to a local or a temporary."
            }
            Self::UnnamedProjects => {
                "Not listed, on a site of this size: uses in projects whose `depends` does not name this one."
            }
            Self::AddressOf => "Not listed: the uses of & with one operand.",
            Self::UntypedOperands(count) => {
                let uses = if *count == 1 { "use" } else { "uses" };
                return write!(formatter, "Not listed: {count} {uses} of this operator on values of unknown type.");
            }
            Self::RangeLoops => "Not listed: the calls that range-for loops make.",
        })
    }
}

impl SnapshotFacts<'_> {
    pub(super) fn is_constructor(&self, entity: &Entity) -> bool {
        let has_overloads = self.rules(entity.place().slot).semantics().has_overloads;
        let scope = entity.qualified_name.strip_suffix(&entity.name).and_then(|scope| scope.strip_suffix("::"));
        let is_marked = || {
            self.symbol_at(entity.place()).is_none_or(|own| own.has(Flags::CONSTRUCTOR) || own.name() != entity.name)
        };
        let is_named_so = scope.is_some_and(|scope| last_name(scope) == entity.name);
        has_overloads && entity.kind == Kind::Function && is_named_so && is_marked()
    }

    /// What no search finds of an entity's uses.
    pub(super) fn blind_spots(&self, entity: &Entity) -> &'static [BlindSpot] {
        use BlindSpot::*;
        match &*entity.name {
            _ if entity.kind != Kind::Function || self.view().file(entity.place().slot).language != Language::CPP => {
                &[]
            }
            "operator ==" | "operator <=>" => &[OperatorsInGenericCode, RewrittenComparisons],
            "operator ()" => &[OperatorsInGenericCode, CalledObjects],
            "operator &" => &[OperatorsInGenericCode, AddressOf],
            name if Operator::of_function(name).is_some() => &[OperatorsInGenericCode],
            name if name.starts_with("operator ") => &[UnrecordedOperator],
            name if name.starts_with('~') => &[Destructions],
            "begin" | "end" => &[RangeLoops],
            _ if self.is_constructor(entity) => &[ImplicitConstructions],
            _ => &[],
        }
    }
}
