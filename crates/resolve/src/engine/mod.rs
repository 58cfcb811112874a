//! The name lookup, type inference and overload resolution that all languages share. [`Rules`] supplies the rest.
//!
//! The engine follows a compiler's steps as far as the stored facts allow, and lowers an answer's certainty at each
//! step that is a guess. A [`Context`] is one file being resolved; most modules here add one group of methods to it.

mod context;
mod entities;
mod evaluate;
mod expansion;
mod headers;
mod implicit;
mod includes;
mod lookup;
mod meaning;
mod members;
mod names;
mod namesakes;
mod occurrences;
mod outline;
mod overloads;
mod rules;
mod snapshot;
mod templates;
mod types;
mod words;

pub(crate) use context::{Candidate, Context, LookupStart, Memo, TermSite, memo};
pub(crate) use entities::{most_alike, signature};
pub(crate) use expansion::{ExpandedCode, is_list};
pub(crate) use implicit::is_unspelt;
pub(crate) use includes::{directory, normalise};
pub(crate) use lookup::{Scopes, Want, enclosing};
pub(crate) use meaning::{Meaning, Target};
pub(crate) use names::NameAtSite;
pub(crate) use occurrences::{FileNames, NameInFile, OpenUnit};
pub(crate) use outline::{SourceFile, SymbolRef, last_name};
pub(crate) use overloads::{Call, accepts_arity};
pub(crate) use rules::{Rules, Semantics, Spelling, StandardLibrary};
pub(crate) use snapshot::{SharedCaches, SnapshotCache, SnapshotFacts};
pub(crate) use types::{External, Instance, RefKind, Shape, Ty};
pub(crate) use words::word_runs;
