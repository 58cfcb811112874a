//! Text in, facts out: tokens, definitions, scopes and occurrences.
//!
//! Nothing here does I/O, and facts about one text never depend on another. Broken source is
//! normal input: it yields whatever could be read.

mod clip;
mod cpp;
mod facts;
mod highlight;
mod language;
mod lexed;
mod parsed;
mod tablegen;
mod tags;
mod text;
pub mod words;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use clip::{Clipped, clip};
pub use cpp::preprocess;
pub use facts::{
    Builtin, Callee, Class, Expansion, Facts, Flags, Form, FrameFacts, ImplicitCall, Include, Initialization, Kind,
    Local, Lookup, MacroTemplate, Mark, NameId, NameUse, Operator, Outline, PackedUnit, Position, Role, Scope,
    Shortfall, SplitString, Symbol, SymbolId, Term, TermId, Unit,
};
pub use highlight::{Highlighted, highlight};
pub use language::{
    Attributes, CheckoutAttributes, Language, Linkage, ModuleFile, OPENGROK_TYPES, PathAttributes, ReadAs,
    has_opengrok_type,
};
pub use tags::{Tag, facts_from_tags, facts_from_tags_in};
pub use text::{Decoding, FrameSpan, LfsPointer, Text, WhyBinary, decode_frame};

use facts::FactsBuilder;
use language::Analyser;

/// Finds everything that `text` says about itself.
pub fn analyse(language: Language, text: &Text) -> Facts {
    let mut builder = FactsBuilder::new(text.as_str());
    let outcome = catch_unwind(AssertUnwindSafe(|| match language.analyser() {
        Some(Analyser::Lexer(read)) => {
            read(&mut builder);
            Ok(())
        }
        Some(Analyser::Grammar(grammar)) => parsed::read(&mut builder, grammar),
        None => Ok(()),
    }));
    if let Err(shortfall) = outcome.unwrap_or(Err(Shortfall::Panicked)) {
        builder.fall_short(shortfall);
        builder.mark_remaining_words();
    }
    builder.finish(text.frames())
}
