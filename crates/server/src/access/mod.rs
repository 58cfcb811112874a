//! Who is asking, and what they may see.
//!
//! Every route but the open ones lies behind [`admit`], which names the [`Visitor`]. A `Reader` cannot be made without
//! one, and it holds only the projects whose `allow` list names that visitor.

pub(crate) mod account;
mod gate;
mod guards;
mod oidc;
mod policy;
mod provider;
mod session;
#[cfg(test)]
mod tests;
mod tokens;
mod visitor;

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

pub(crate) use gate::admit;
pub use policy::{InvalidSetting, Limits, Policy, Proxy, PublicUrl, SignIn};
pub use provider::{Provider, ProviderSettings};
pub use tokens::new_token_secret;
pub use visitor::Rule;
pub(crate) use visitor::Visitor;

use crate::{Route, Site};

pub(crate) fn routes() -> Vec<Route> {
    let mut routes = vec![Route::get("/account", account::page), Route::get("/api/v2/account", account::json)];
    routes.extend(oidc::routes());
    routes
}

/// What requests share about access.
#[derive(Default)]
pub(crate) struct State {
    policy: RwLock<Arc<Policy>>,
    address: OnceLock<SocketAddr>,
    ended_sessions: session::EndedSessions,
}

impl State {
    pub(crate) fn policy(&self) -> Arc<Policy> {
        self.policy.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn listen_at(&self, address: SocketAddr) {
        let _ = self.address.set(address);
        self.warn_if_exposed();
    }

    fn listens_on_loopback(&self) -> bool {
        self.address.get().is_some_and(|address| address.ip().to_canonical().is_loopback())
    }

    fn warn_if_exposed(&self) {
        if let Some(address) = self.address.get()
            && !self.listens_on_loopback()
            && self.policy().sign_in.is_none()
        {
            tracing::warn!(
                "listening on {address} with no sign-in: anyone who reaches that address can read the code; \
                 add [auth] to the configuration file to change that"
            );
            if !self.policy().has_strict_hosts {
                tracing::warn!(
                    "this server answers to any host name, so a web page that a colleague opens can read the code \
                     through DNS rebinding; give its name with --public-url or `hosts`, and add --strict-hosts"
                );
            }
        }
    }
}

impl Site {
    /// Puts `policy` in force for the requests that follow.
    pub fn set_policy(&self, policy: Policy) {
        *self.0.access.policy.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(policy);
        self.0.access.warn_if_exposed();
    }
}
