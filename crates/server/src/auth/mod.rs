//! Says who a request is from: by an API token, a proxy's headers or a session from OpenID Connect.
//!
//! Every route but the open ones lies behind [`admit`]. What a visitor may then see is decided in `refscope-browse`.

mod gate;
mod guards;
mod limits;
pub(crate) mod oidc;
mod policy;
mod provider;
mod session;

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

pub(crate) use gate::admit;
use parking_lot::RwLock;
pub use policy::{Limits, Policy, Proxy, PublicUrl, SignIn};
pub use provider::{Provider, ProviderSettings};

use crate::http::App;

pub(crate) struct Auth {
    app: Arc<App>,
    policy: RwLock<Arc<Policy>>,
    address: OnceLock<SocketAddr>,
    pins: limits::Allowances,
}

impl Auth {
    pub(crate) fn new(app: Arc<App>) -> Arc<Self> {
        app.site.configure(Policy::default().site_settings());
        Arc::new(Self { app, policy: RwLock::default(), address: OnceLock::new(), pins: limits::Allowances::new() })
    }

    fn policy(&self) -> Arc<Policy> {
        self.policy.read().clone()
    }

    pub(crate) fn set_policy(&self, policy: Policy) {
        self.app.site.configure(policy.site_settings());
        *self.policy.write() = Arc::new(policy);
        self.warn_if_exposed();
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
