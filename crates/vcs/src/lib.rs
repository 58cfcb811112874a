//! The only crate that runs git, Mercurial or Subversion. [`VersionControl`] is what they have in common, and
//! [`Repository`] has what only git is asked: indexing revisions with no checkout, and mirroring.
//!
//! Text from outside reaches a program only where it cannot be taken for an option: on standard input, after `--`, or
//! escaped inside one argument. Everything else takes an [`ObjectId`]. No call lets a repository's configuration start
//! a program. Calls block, so run them off the async threads.

mod blame;
mod commit;
mod directory;
mod discovery;
mod entry;
mod error;
mod git;
mod hunks;
mod mercurial;
mod mirror;
mod object_id;
mod process;
mod query;
mod subversion;
mod system;
mod version_control;

pub use blame::{Blame, BlamedLine, Origin, stored_line_of_each_shown_line};
pub use commit::{Change, ChangeKind, Commit, Person};
pub use discovery::{checkout_at, repository_around};
pub use entry::{Entry, EntryKind};
pub use error::{Error, Result};
pub use git::{PathRules, Ref, RefKind, Repository, Skeleton, Staged};
pub use hunks::Hunk;
pub use mirror::Remote;
pub use object_id::ObjectId;
pub use query::{LogFilter, LogOf, LogQuery};
pub use system::System;
pub use version_control::{Commits, Edit, LineLog, VersionControl};

#[cfg(test)]
mod tests;
