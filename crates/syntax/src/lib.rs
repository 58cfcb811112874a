//! Text in, facts out: tokens, definitions, scopes and occurrences.
//!
//! Nothing here does I/O, and facts about one text never depend on another. Broken source is
//! normal input: it yields whatever could be read.

mod cpp;
mod facts;
mod highlight;
mod language;
mod tablegen;
mod text;
pub mod words;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use facts::{
    Builtin, Class, Expansion, Facts, Flags, FrameFacts, Include, Kind, Local, Lookup, MacroTemplate, Mark, NameId,
    NameUse, Outline, PackedUnit, Position, Role, Scope, Shortfall, SplitString, Symbol, SymbolId, Term, TermId, Unit,
};
pub use highlight::{Highlighted, highlight};
pub use language::{Language, OPENGROK_TYPES, has_opengrok_type};
pub use text::{FrameSpan, Text, decode_frame};

use facts::FactsBuilder;
use language::Analyser;

/// Finds everything that `text` says about itself.
pub fn analyse(language: Language, text: &Text) -> Facts {
    let mut builder = FactsBuilder::new(text.as_str());
    // The lexer marks every reference before a parser runs, so a panic loses none of them.
    let outcome = catch_unwind(AssertUnwindSafe(|| match language.analyser() {
        Some(Analyser::C) => cpp::read(&mut builder, cpp::Dialect::C),
        Some(Analyser::Cpp) => cpp::read(&mut builder, cpp::Dialect::Cpp),
        Some(Analyser::TableGen) => tablegen::read(&mut builder),
        None => {}
    }));
    if outcome.is_err() {
        builder.fall_short(Shortfall::Panicked);
    }
    builder.finish(text.frames())
}
