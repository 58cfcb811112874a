//! Says which declaration a name means, from the stored facts of one snapshot and with no build.
//!
//! Nothing is parsed again and nothing is resolved ahead of time: each query loads the outlines (the stored
//! declarations of a file) that it needs. It stays within the snapshot of the file that was asked about, so it reveals
//! nothing of another project.
//!
//! `engine` does name lookup, type inference and overload resolution for any language. `rules` has a module for each
//! family of languages, behind the engine's `Rules` trait. `questions` builds reference lists and hierarchies from
//! both.

mod answer;
mod call_paths;
mod engine;
mod error;
mod manifests;
mod neighbours;
mod questions;
mod resolver;
mod rules;
#[cfg(test)]
mod tests;

pub use answer::{Answer, Certainty, Entity, Location, Place};
pub use call_paths::CallPaths;
pub use error::{Deadline, Error};
pub use neighbours::Neighbourhood;
pub use questions::{
    Base, BlindSpot, Call, Calls, ClassMembers, Description, FileUses, Group, MacroExpansion, Member, Reference,
    References, Use,
};
pub use resolver::{Resolver, condition_for_declaring};
