//! Offers names and paths: while they are typed, in the palette, and after a search that found nothing.

mod complete;
mod files;
mod fuzzy;
mod spelling;
mod symbols;

pub use complete::{Completion, Completions, complete};
pub use files::{FoundFile, best_files};
pub use spelling::{Alternative, Spelling};
pub use symbols::{FoundSymbol, best_symbols};
