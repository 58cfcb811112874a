//! The pages that read git: logs, commits, diffs, blame and other revisions.

mod blame;
pub(crate) mod commit;
mod comparison;
pub(crate) mod diff;
pub(crate) mod feed;
mod links;
pub(crate) mod log;
pub(super) mod revision;
