//! Refscope's own API.

pub(crate) mod export;
pub(crate) mod files;
pub(crate) mod history;
pub(crate) mod locate;
pub(crate) mod permalinks;
pub(crate) mod site;
pub(crate) mod symbols;
