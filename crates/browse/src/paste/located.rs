//! What pasted text leads to.
//!
//! A pin stores these as JSON, so a new field needs a default, and no field is renamed.

use std::ops::RangeInclusive;

use refscope_search::{FileHit, LineOptions, Occurrence};
use serde::{Deserialize, Serialize};

use crate::{Node, Result, Topic, Visit};

const EXCERPT_CONTEXT_LINES: u32 = 3;

/// The answer to a paste.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Located {
    /// What the text was taken for; `None` if it leads nowhere.
    pub kind: Option<PasteKind>,
    /// Best first. For a trace, one for each frame that was found, in order.
    pub places: Vec<Destination>,
    /// Whether the first place is what was meant.
    pub is_sure: bool,
    /// Whether a limit left places or frames out.
    pub has_more: bool,
    /// Every frame of a trace.
    pub frames: Vec<StackFrame>,
}

/// What pasted text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PasteKind {
    /// A file, usually with a line.
    Place,
    /// A commit's hash.
    Commit,
    /// The name of a symbol.
    Name,
    /// Something that a program printed.
    Message,
    /// A command-line flag.
    Flag,
    /// A stack trace, or a compiler's output with several places.
    Trace,
}

/// A place in the source, or a commit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Destination {
    /// A file. For a commit, the top directory of its repository.
    pub path: String,
    /// Counted from 1.
    pub lines: Option<RangeInclusive<u32>>,
    /// The commit that is meant, or that the lines are counted in.
    pub commit: Option<String>,
    /// What stands there: a signature, a line or a commit's summary.
    pub label: String,
    /// Why this is not quite the place that was printed.
    pub remark: Option<String>,
}

/// One frame of a trace.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct StackFrame {
    /// As it was printed, but demangled.
    pub text: String,
    /// An index into [`Located::places`]; `None` for a frame outside the indexed source.
    pub place: Option<usize>,
}

impl PasteKind {
    /// The word that the API and the pages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Place => "place",
            Self::Commit => "commit",
            Self::Name => "name",
            Self::Message => "message",
            Self::Flag => "flag",
            Self::Trace => "trace",
        }
    }
}

impl Located {
    const MOST_PLACES: usize = 50;

    pub(super) fn new(
        kind: PasteKind,
        places: impl IntoIterator<Item = Result<Destination>>,
        is_sure: bool,
    ) -> Result<Self> {
        let mut places = places.into_iter();
        let kept: Vec<_> = places.by_ref().take(Self::MOST_PLACES).collect::<Result<_>>()?;
        let kind = (!kept.is_empty()).then_some(kind);
        Ok(Self {
            is_sure: is_sure && kind.is_some(),
            kind,
            places: kept,
            has_more: places.next().is_some(),
            frames: Vec::new(),
        })
    }

    /// This answer or, if it leads nowhere, another.
    pub(super) fn or_else(self, other: impl FnOnce() -> Result<Self>) -> Result<Self> {
        if self.kind.is_some() { Ok(self) } else { other() }
    }
}

impl Destination {
    /// Its first line.
    pub fn line(&self) -> Option<u32> {
        self.lines.as_ref().map(|lines| *lines.start())
    }

    /// The page that shows it.
    pub fn topic(&self) -> Topic {
        let Self { path, lines, commit, .. } = self.clone();
        if path.ends_with('/') { Topic::Commit { path, commit } } else { Topic::Path { path, commit, lines } }
    }

    /// `PATH:LINE`, as grep prints a place, or `PATH@COMMIT`.
    pub fn address(&self) -> String {
        let commit = self.commit.iter().map(|commit| format!("@{commit:.12}"));
        [self.path.clone()].into_iter().chain(commit).chain(self.line().map(|line| format!(":{line}"))).collect()
    }
}

impl Visit {
    /// The line of a place, with a few on each side, if the index has them.
    pub fn excerpt(&self, place: &Destination) -> Result<Option<FileHit>> {
        let (Some(Node::File(file)), Some(line), None) = (self.find(&place.path), place.line(), &place.commit) else {
            return Ok(None);
        };
        let options = LineOptions { limit: None, context: EXCERPT_CONTEXT_LINES, syntax: true };
        Ok(self.lines_at(vec![(file.slot, vec![Occurrence { line, columns: 0..0 }])], &options)?.pop())
    }
}
