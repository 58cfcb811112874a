//! What is stored: the record, and the indexes that are derived from it. They lie in a data directory, or in a cluster's
//! services, and callers need not know which.
//!
//! Readers take a [`View`], which never changes under them. One [`Writer`] at a time adds content and
//! publishes it in a single transaction. Every call blocks.

mod access;
mod accounts;
mod backup;
mod cache;
mod catalog;
mod check;
#[cfg(feature = "cluster")]
mod cluster;
mod codec;
mod condition;
mod database;
mod declared;
mod derived;
mod disk;
mod error;
mod exclusions;
mod generation;
mod history;
mod holdings;
mod hosted;
mod identities;
mod jobs;
mod joining;
mod leases;
mod lookups;
mod memo;
mod model;
mod old_views;
mod pinned_list;
mod pins;
mod pool;
mod readers;
mod repositories;
#[cfg(feature = "cluster")]
mod runtime;
mod settings;
mod sql;
mod states;
mod store;
#[cfg(test)]
mod tests;
mod text_index;
mod view;
mod write;

pub use access::Token;
pub use accounts::{Account, TokenInUse};
pub use cache::Cache;
pub use catalog::Totals;
pub use check::Check;
pub use condition::Condition;
pub use declared::Declared;
pub use error::{Error, Result, Service, catching};
pub use history::{History, Log, LoggedCommit, Renames};
pub use hosted::{Hosted, HostedDetails};
pub use jobs::{JobCounts, JobFilter, JobOutcome, JobState, Jobs, JobsOverview, Lease};
pub use model::{Content, DocumentId, File, Frame, FrameId, Slot, Snapshot, Summary, TextLine};
pub use pinned_list::{PinnedFile, PinnedList, PinnedRow};
pub use pins::{NewPin, Pin, PinPart};
pub use readers::Readable;
pub use repositories::RepositoryDirectory;
pub use settings::ClusterSettings;
pub use store::Store;
pub use text_index::Field;
pub use view::{Candidates, FileParts, SnapshotKey, View};
pub use write::{Collected, LivePublication, NewFile, NewSnapshot, Prepared, Preparer, Purge, Stamp, Stamps, Writer};
