//! Asks a code host which repositories it has, and who may read them. It stores nothing and decides nothing.
//!
//! Calls block, and go out one at a time, as GitHub asks. The token is sent only to the configured address.

mod client;
mod error;
mod gitea;
mod github;
mod gitlab;
mod host;
mod limits;
mod repository;
mod webhook;

pub use error::{Error, Result};
pub use host::{Address, Host, Kind};
pub use repository::{Repository, Visibility};
pub use webhook::Notification;
