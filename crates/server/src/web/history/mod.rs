//! The pages that read version control: logs, commits, comparisons, diffs, blame and other revisions.

mod blame;
pub(crate) mod commit;
pub(crate) mod compare;
pub(crate) mod diff;
pub(crate) mod feed;
pub(crate) mod last_commits;
mod links;
pub(crate) mod log;
pub(crate) mod names;
pub(super) mod revision;
mod rows;
mod table;
