//! OpenGrok's REST API.

pub(crate) mod admin;
pub(crate) mod files;
pub(crate) mod history;
pub(crate) mod projects;
pub(crate) mod search;
pub(crate) mod suggest;
pub(crate) mod system;
