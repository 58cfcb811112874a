//! Permalinks. A pin keeps a state of the index and a [`Question`](crate::Question) about it, and for a list its rows.
//!
//! The record holds the question as its address, a form that every later release must read. The adapter that owns
//! addresses therefore passes in the functions that print and parse one.

mod changes;
mod create;
mod follow;
mod list;
mod moment;
mod open;
pub mod rows;
mod today;

pub use changes::{ChangedRows, Changes, Pairing};
pub use list::ListedLine;
pub use open::OpenPin;
pub use today::Today;
