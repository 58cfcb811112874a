//! Refscope over HTTP and MCP: adapters that parse a request, ask `refscope-browse`, and show its answer.
//!
//! `web` draws the pages, `api` answers programs, `mcp` answers coding agents, and `auth` says who is asking. They share
//! `http` and do not import one another. `routes` is the one table that joins them.

mod api;
mod auth;
mod compat;
mod http;
#[cfg(test)]
mod leak_tests;
mod mcp;
mod routes;
mod site;
mod web;

pub use auth::{Limits, Policy, Provider, ProviderSettings, Proxy, PublicUrl, SignIn};
pub use http::address::source_address;
pub use http::tokens::new_token_secret;
pub use refscope_browse::{InvalidSetting, ProjectGroup, ProjectLinks, Rule};
pub use site::{InvalidBasePath, Settings, Site};
