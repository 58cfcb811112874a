//! The questions that span files. Each resolves many names through the engine.

mod blind_spots;
mod by_name;
mod call_graph;
mod calls;
mod describe;
mod hierarchy;
mod members;
mod references;
mod unspelt;
mod uses;

pub use blind_spots::BlindSpot;
pub(crate) use by_name::unmarked_keys;
pub use call_graph::Call;
pub use calls::Calls;
pub use describe::{Description, MacroExpansion};
pub use hierarchy::Base;
pub use members::{ClassMembers, Member};
pub use references::{Group, Reference, References};
pub use uses::{FileUses, Use};
