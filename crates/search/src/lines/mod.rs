//! The one matcher: it makes the lines for pages, APIs, exports and the terminal.

mod collect;

use std::ops::Range;

use refscope_store::Slot;
use refscope_syntax::{Mark, Scope};

pub(crate) use collect::{Matcher, verifier};

/// Which lines to give, and with what.
#[derive(Clone, Copy, Debug, Default)]
pub struct LineOptions {
    /// The most matching lines of one file, or `None` for all.
    pub limit: Option<usize>,
    /// Lines to add on each side of a matching one, up to 100.
    pub context: u32,
    /// Whether to fill in [`Line::marks`].
    pub syntax: bool,
}

/// A file that matches, with its lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileHit {
    /// The file.
    pub slot: Slot,
    /// `/project/directory/name`.
    pub path: String,
    /// In order, each once. A file that matches by its path alone has none.
    pub lines: Vec<Line>,
    /// Whether the limit left matching lines out.
    pub has_more: bool,
}

/// Why a line is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LineKind {
    /// It matches.
    Match,
    /// It is near one that matches.
    Context,
    /// It holds part of a match that runs over adjacent string literals.
    Split,
}

/// One line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Counted from 1.
    pub number: u32,
    /// The whole line, without its line break.
    pub text: String,
    /// Why it is given.
    pub kind: LineKind,
    /// The bytes of `text` that match: in order, not empty and not overlapping.
    pub matches: Vec<Range<usize>>,
    /// What each stretch of `text` is.
    pub marks: Vec<Mark>,
    /// The function that it is in.
    pub scope: Option<Scope>,
    /// What the matching word is defined as on this line, such as `local` or `function in Box`.
    pub tag: Option<String>,
}
