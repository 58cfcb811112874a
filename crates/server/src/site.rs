//! The server as the command line sees it.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use refscope_browse::{ProjectLinks, Store};
use refscope_indexer::{Progress, Updater};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use crate::auth::{Auth, Policy};
use crate::http::App;
use crate::{mcp, routes};

/// How long requests that are under way may hold up a stop.
const STOP_GRACE: Duration = Duration::from_secs(10);
#[cfg(target_os = "linux")]
const LONGEST_STALL: Duration = Duration::from_secs(60);

type Boxed<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// How a site is set up.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The prefix of every route, such as `/source`. Empty for none.
    pub base_path: String,
}

/// A base path that cannot start a URL.
#[derive(Debug, thiserror::Error)]
#[error("the base path `{0}` must look like /source or /tools/code: letters, digits and `-._~` between slashes")]
pub struct InvalidBasePath(String);

/// A web site over one store. Clones are handles to the same site.
#[derive(Clone)]
pub struct Site {
    pub(crate) app: Arc<App>,
    pub(crate) auth: Arc<Auth>,
}

impl Site {
    /// A site that shows `progress` until [`Site::set_ready`] is called.
    pub fn new(store: Arc<Store>, settings: Settings, progress: Arc<Progress>) -> Result<Self, InvalidBasePath> {
        let app = App::new(refscope_browse::Site::new(store, progress), &normal_base_path(&settings.base_path)?);
        Ok(Self { auth: Auth::new(app.clone()), app })
    }

    /// The prefix of every route: empty, or starting with a slash and ending without one.
    pub fn base_path(&self) -> &str {
        &self.app.base_path
    }

    /// Says that the start-up indexing is over, so that `/readyz` answers 200.
    pub fn set_ready(&self) {
        self.app.site.set_ready();
    }

    /// Shows every reader this message about a failed indexing run, or with `None` takes it away.
    pub fn set_index_error(&self, error: Option<String>) {
        self.app.site.set_index_error(error);
    }

    /// Answers every request for content with 503 and this message, until it is called with `None`.
    pub fn set_obstacle(&self, message: Option<String>) {
        *self.app.obstacle.write() = message;
    }

    /// Puts `policy` in force for the requests that follow.
    pub fn set_policy(&self, policy: Policy) {
        self.auth.set_policy(policy);
    }

    /// Replaces the links to bug trackers and upstream hosts, by project name.
    pub fn set_links(&self, links: impl IntoIterator<Item = (String, ProjectLinks)>) {
        self.app.site.set_links(links);
    }

    /// What the status page shows, and what webhooks ask. It does nothing until it is run.
    pub fn updater(&self) -> &Updater {
        &self.app.site.updater
    }

    /// Speaks MCP on standard input and output until the client goes. Restricted projects need a `token`.
    pub async fn serve_mcp_on_stdio(&self, token: Option<String>) -> io::Result<()> {
        self.boxed_mcp_server(token).await
    }

    /// Boxed like the HTTP server, or the caller's crate would compile all of MCP a second time.
    #[inline(never)]
    fn boxed_mcp_server(&self, token: Option<String>) -> Boxed<'static, io::Result<()>> {
        Box::pin(mcp::on_stdio(self.app.clone(), token))
    }

    /// Answers requests until `stop` resolves, then lets those under way finish.
    pub async fn serve(
        &self,
        listener: TcpListener,
        stop: impl Future<Output = ()> + Send + 'static,
    ) -> io::Result<()> {
        self.boxed_server(listener, Box::pin(stop)).await
    }

    /// With no type left open, the HTTP stack is compiled and optimised in this crate rather than in its caller's.
    #[inline(never)]
    fn boxed_server(&self, listener: TcpListener, stop: Boxed<'static, ()>) -> Boxed<'_, io::Result<()>> {
        Box::pin(self.serve_until(listener, stop))
    }

    async fn serve_until(&self, listener: TcpListener, stop: Boxed<'static, ()>) -> io::Result<()> {
        self.auth.listen_at(listener.local_addr()?);
        let service = routes::router(&self.app, &self.auth);
        let listener = listener.tap_io(|connection| {
            // A compressed page leaves in several writes, and Nagle's algorithm would hold back the last.
            let _ = connection.set_nodelay(true);
            // A client that takes nothing would hold its answer's memory for ever.
            #[cfg(target_os = "linux")]
            let _ = socket2::SockRef::from(&*connection).set_tcp_user_timeout(Some(LONGEST_STALL));
        });
        let (stopping, stopped) = oneshot::channel();
        let server = axum::serve(listener, service.into_make_service_with_connect_info::<SocketAddr>())
            .with_graceful_shutdown(async move {
                stop.await;
                let _ = stopping.send(());
            });
        let grace = async {
            let _ = stopped.await;
            tokio::time::sleep(STOP_GRACE).await;
        };
        tokio::select! {
            outcome = server => outcome,
            () = grace => Ok(()),
        }
    }
}

fn normal_base_path(typed: &str) -> Result<String, InvalidBasePath> {
    let is_plain = |name: &str| {
        !matches!(name, "." | "..") && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c))
    };
    typed
        .split('/')
        .filter(|name| !name.is_empty())
        .map(|name| if is_plain(name) { Ok(format!("/{name}")) } else { Err(InvalidBasePath(typed.to_owned())) })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_path_is_taken_as_people_type_it() {
        for (typed, meant) in [("", ""), ("/", ""), ("source", "/source"), ("/tools//code/", "/tools/code")] {
            assert_eq!(normal_base_path(typed).unwrap(), meant);
        }
        for typed in ["https://example.org/source", "/a b", "/a/../b", "/a?b"] {
            assert!(normal_base_path(typed).is_err(), "{typed}");
        }
    }
}
