//! The pages about a symbol, and where a click on a name leads.

pub(crate) mod calls;
pub(crate) mod files;
mod header;
pub(crate) mod hierarchy;
pub(super) mod jump;
mod narrowing;
pub(crate) mod references;
