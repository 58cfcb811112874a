//! The questions that span files. Each resolves many names through the engine.

mod by_name;
mod calls;
mod describe;
mod hierarchy;
mod references;

pub use calls::Calls;
pub use describe::Description;
pub use hierarchy::Base;
pub use references::{Group, Reference, References};
