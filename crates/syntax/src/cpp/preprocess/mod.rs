//! Expands C's macros when a question needs it. Stored facts never depend on an expansion, since one spans files.
//!
//! There are no compiler flags to go by. So every arm of an `#if` is taken unless a macro in the source settles it, and
//! the first of several definitions wins.

mod directives;
mod expander;
mod outline;
mod scanned;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use outline::{ExpandedName, ExpandedOutline, Origin};
pub use scanned::ScannedText;

use crate::Position;

/// The caller's number for a file.
pub type FileId = u32;

/// Where a `#define` stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Macro {
    file: FileId,
    /// The index of its name among the file's tokens.
    name: u32,
}

/// The macros that are still defined at the end of a file.
pub type MacroTable = rustc_hash::FxHashMap<Box<str>, Macro>;

/// The files around the one that is expanded.
pub trait MacroSources {
    /// A file's text.
    fn text(&self, file: FileId) -> Arc<ScannedText>;

    /// The file that an `#include` means, if it is a list that is written for its includer's macros, such as a `.def`.
    fn list_included(&self, file: FileId, line: u32) -> Option<FileId>;

    /// The macro of this name that a header provides.
    fn header_macro(&self, name: &str) -> Option<Macro>;
}

/// What one macro call turns into.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExpandedCall {
    /// Its tokens, on one line.
    pub text: String,
    /// Whether a limit stopped the expansion, so that some macros are left in `text`.
    pub is_cut: bool,
}

/// Expands the macros of one file.
pub struct Preprocessor<'s> {
    expander: expander::Expander<'s>,
    file: FileId,
}

impl<'s> Preprocessor<'s> {
    /// Each question reads the file's directives from the top, so it takes a preprocessor of its own.
    pub fn new(sources: &'s dyn MacroSources, file: FileId) -> Self {
        Self { expander: expander::Expander::new(sources), file }
    }

    /// The macros that the file leaves defined.
    pub fn defined_macros(mut self) -> MacroTable {
        self.expander.walk(self.file, &mut |_, _| {});
        self.expander.into_table()
    }

    /// The expansion of the macro whose name starts at `position`; `None` if no macro is called there.
    pub fn call(mut self, position: Position) -> Option<ExpandedCall> {
        let (file, mut expanded) = (self.file, None);
        let callee = self.expander.sources.text(file).token_at(position)?;
        self.expander.walk(file, &mut |expander, run| {
            if run.list_at.is_none() && run.tokens.contains(&callee) {
                let call = expander.tokens(file, callee..run.text.call_end(callee, run.tokens.end));
                let tokens = expander.expand(call);
                let is_expanded = tokens.first().is_none_or(|first| !first.is_at(file, run.text.offset(callee)));
                expanded = is_expanded.then(|| expander.spell(&tokens));
            }
        });
        Some(ExpandedCall { text: expanded?, is_cut: self.expander.is_cut })
    }
}
