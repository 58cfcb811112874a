//! The HTML pages, and the JSON that their scripts read.

pub(crate) mod account;
pub(crate) mod assets;
mod banner;
mod directory;
mod facets;
mod header;
pub(crate) mod history;
pub(crate) mod home;
mod layout;
pub(crate) mod locate;
mod paging;
pub(crate) mod pins;
pub(crate) mod problem;
pub(crate) mod raw;
mod render;
pub(crate) mod robots;
pub(crate) mod scripts;
pub(crate) mod search;
pub(crate) mod source;
pub(crate) mod status;
pub(crate) mod switcher;
pub(crate) mod symbols;
pub(crate) mod xref;
