//! The data directory: the record, and the indexes that are derived from it.
//!
//! Readers take a [`View`], which never changes under them. One [`Writer`] at a time adds content and
//! publishes it in a single transaction. Every call blocks.

mod access;
mod catalog;
mod codec;
mod database;
mod declared;
mod derived;
mod error;
mod exclusions;
mod history;
mod model;
mod store;
#[cfg(test)]
mod tests;
mod text_index;
mod view;
mod write;

pub use access::Token;
pub use declared::Declared;
pub use error::{Error, Result};
pub use history::{History, Log, LoggedCommit, Renames};
pub use model::{Content, DocumentId, File, Frame, FrameId, Slot, Snapshot, Summary};
pub use store::Store;
pub use text_index::Field;
pub use view::View;
pub use write::{NewFile, NewSnapshot, Prepared, Preparer, Stamp, Stamps, Writer};
