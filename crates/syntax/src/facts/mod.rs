//! What every language produces, in three parts by who reads them.
//!
//! - [`FrameFacts`] serve pages and searches: what each stretch of text is, and the functions.
//! - The [`Outline`] tells other files what this one declares.
//! - [`Unit`]s tell how each name is used, for resolving it.

mod builder;
mod compound;
mod frames;
mod implicit;
mod outline;
mod terms;
mod units;

pub(crate) use builder::{FactsBuilder, NewSymbol};
pub use compound::Form;
pub use frames::{Class, FrameFacts, Mark, Scope, SplitString};
pub use implicit::{Callee, ImplicitCall, Initialization, Operator};
pub use outline::{Expansion, Flags, Include, Kind, MacroTemplate, Outline, Position, Role, Symbol, SymbolId};
pub use terms::{Builtin, Lookup, NameId, NameUse, Term, TermId};
pub(crate) use units::UnitBuilder;
pub use units::{Local, PackedUnit, Unit};

/// Everything known about one text.
#[derive(Debug, Default)]
pub struct Facts {
    /// One for each frame of the text.
    pub frames: Vec<FrameFacts>,
    /// The declarations outside functions.
    pub outline: Outline,
    /// The files that it includes.
    pub includes: Vec<Include>,
    /// The uses of names, by declaration.
    pub units: Vec<PackedUnit>,
    /// Why some definitions may be missing. References never are.
    pub shortfall: Option<Shortfall>,
}

/// Why a parser did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shortfall {
    /// It had a bug.
    Panicked,
    /// It ran past its time limit.
    Stalled,
    /// The source is nested beyond the limit.
    TooDeep,
    /// The source is larger than the limit.
    TooLarge,
    /// An `#if` has more arms than the limit, and they cannot be read together.
    TooManyArms,
}

impl std::fmt::Display for Shortfall {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Panicked => "the parser failed",
            Self::Stalled => "the parser ran out of time",
            Self::TooDeep => "the source is nested too deeply",
            Self::TooLarge => "the source is too large to parse",
            Self::TooManyArms => "an #if has too many arms",
        })
    }
}
