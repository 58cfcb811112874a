//! The pages about a symbol, and where a click on a name leads.

pub(crate) mod calls;
mod class_picture;
pub(crate) mod files;
mod header;
pub(crate) mod hierarchy;
pub(super) mod jump;
pub(crate) mod members;
mod narrowing;
pub(crate) mod paths;
mod picture;
pub(crate) mod references;
