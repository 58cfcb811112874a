//! The only crate that runs git.
//!
//! Text from outside reaches git in two ways only: a revision through [`Repository::resolve`], on standard input,
//! and a path after `--`, as a literal or escaped. Everything else takes an [`ObjectId`]. No call lets a repository's
//! configuration start a program. Calls block, so run them off the async threads.

mod blame;
mod commit;
mod error;
mod log;
mod mirror;
mod object_id;
mod process;
mod refs;
mod repository;
mod staged;
mod tree;

pub use blame::{Blame, BlamedLine, Origin};
pub use commit::{Change, ChangeKind, Commit, Person};
pub use error::{Error, Result};
pub use mirror::Remote;
pub use object_id::ObjectId;
pub use refs::{Ref, RefKind};
pub use repository::Repository;
pub use staged::Staged;
pub use tree::{Entry, EntryKind};

#[cfg(test)]
mod tests;
