//! What git knows about the files of a visit: logs, commits, diffs, blame and other revisions.
//!
//! Every answer starts from a [`History`], which exists only for a path that the visitor may see.

mod blame;
mod changes;
mod commits;
mod diff;
mod repository;
mod revisions;
mod search;

pub use blame::Annotation;
pub use changes::{ChangeSource, Changeset, FileChange};
pub use commits::CommitLog;
pub use diff::{Diff, DiffRun, DiffSide, LineDiff};
pub use repository::History;
pub use search::MatchingCommit;
pub(crate) use search::files_with_commits;

/// The largest file that is read from git.
const LARGEST_FILE_BYTES: u64 = 64 << 20;
