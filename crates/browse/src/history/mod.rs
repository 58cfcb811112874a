//! What version control knows about the files of a visit: logs, commits, diffs, blame and other revisions.
//!
//! Every answer starts from a [`History`], which exists only for a path that the visitor may see.

mod blame;
mod changes;
mod commits;
mod comparison;
mod diff;
mod last_commits;
mod lines;
mod names;
mod narrowing;
mod old_definitions;
mod owners;
mod patches;
mod repository;
mod revisions;
mod search;

pub use blame::Annotation;
pub(crate) use changes::edits_part;
pub use changes::{ChangeSource, Changeset, FileChange};
pub use commits::CommitLog;
pub use comparison::Comparison;
pub use diff::{ChangedFunction, Diff, DiffRun, DiffSide, LineDiff};
pub use last_commits::{LastCommit, LastCommits};
pub use names::{NameBasis, NameInDiff};
pub use narrowing::LogNarrowing;
pub use old_definitions::{OldDefinition, OldDefinitions};
pub use owners::Owners;
pub use repository::History;
pub use search::MatchingCommit;
pub(crate) use search::files_with_commits;

/// The largest file that is read from a repository.
const LARGEST_FILE_BYTES: u64 = 64 << 20;
/// The same, for an answer that reads many.
const LARGEST_AMONG_MANY_BYTES: u64 = 4 << 20;
