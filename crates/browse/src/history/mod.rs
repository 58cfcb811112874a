//! What git knows about the files of a visit: logs, commits, diffs, blame and other revisions.
//!
//! Every answer starts from a [`History`], which exists only for a path that the visitor may see.

mod blame;
mod commits;
mod diff;
mod repository;
mod revisions;
mod search;

pub use blame::Annotation;
pub use commits::Changeset;
pub use diff::{Diff, DiffRun, DiffSide, LineDiff};
pub use repository::History;
pub use revisions::FileVersion;
pub use search::MatchingCommit;
pub(crate) use search::files_with_commits;
