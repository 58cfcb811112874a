//! Permalinks. A pin keeps a state of the index and a [`Question`](crate::Question) about it, and for a list its rows.
//!
//! The record holds the question as its address, a form that every later release must read. The adapter that owns
//! addresses therefore passes in the functions that print and parse one.

mod changes;
mod create;
mod follow;
mod follow_search;
mod follow_symbol;
mod kept;
mod list;
mod moment;
mod open;
mod own;
mod pairing;
mod reach;
pub mod rows;
mod today;
mod trend;

pub use changes::{ChangedRows, Changes, DirectoryProgress};
pub use kept::Kept;
pub use list::ListedLine;
pub use open::OpenPin;
pub use own::OwnPin;
pub use pairing::Pairing;
pub use today::{Drift, Today};
pub use trend::{Trend, TrendPoint};
