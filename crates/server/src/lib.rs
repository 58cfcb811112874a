//! Refscope's pages and HTTP APIs.
//!
//! A request passes through `middleware`, is matched in the table of `routes`, and reaches its handler as a
//! `Reader`: one view of the index, cut down to what that request may see. Handlers block, on threads of their own.

mod access;
mod api;
mod assets;
mod error;
mod format;
mod groups;
mod history;
mod mcp;
mod middleware;
mod operations;
mod pages;
mod params;
mod pins;
mod reader;
mod render;
mod respond;
mod routes;
mod site;
mod sources;
mod symbols;
mod tree;
mod updates;
mod urls;

pub use access::{
    InvalidSetting, Limits, Policy, Provider, ProviderSettings, Proxy, PublicUrl, Rule, SignIn, new_token_secret,
};
use error::{Error, Result};
pub use groups::ProjectGroup;
pub use history::ProjectLinks;
use reader::Reader;
use routes::Route;
pub use site::{InvalidBasePath, Settings, Site};
