//! The server as the command line sees it, and the state that its requests share.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use axum::serve::ListenerExt;
use refscope_indexer::Progress;
use refscope_store::Store;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot};

use crate::pages::ColourCache;
use crate::{Error, middleware, routes};

/// How long requests that are under way may hold up a stop.
const STOP_GRACE: Duration = Duration::from_secs(10);
/// Enough that a few slow searches leave room for quick pages, and few enough to bound memory.
const HANDLERS_PER_CORE: usize = 8;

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

/// What all requests share.
pub(crate) struct App {
    pub(crate) store: Arc<Store>,
    /// Empty, or starting with a slash and ending without one.
    pub(crate) base_path: Arc<str>,
    pub(crate) progress: Arc<Progress>,
    pub(crate) colours: ColourCache,
    pub(crate) history: crate::history::State,
    pub(crate) updater: refscope_indexer::Updater,
    pub(crate) resolver: refscope_search::Resolver,
    pub(crate) access: crate::access::State,
    pub(crate) operations: crate::operations::State,
    /// One for each handler that may run at a time.
    turns: Arc<Semaphore>,
    is_ready: AtomicBool,
    index_error: RwLock<Option<String>>,
}

impl App {
    /// Whether the start-up indexing is over.
    pub(crate) fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Acquire)
    }

    /// Runs `work` on a thread where it may block, once a handler's turn is free.
    pub(crate) async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> crate::Result<T> + Send + 'static,
    ) -> crate::Result<T> {
        let turn = self.turns.clone().acquire_owned().await.map_err(Error::internal)?;
        let task = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        task.await.map_err(Error::internal)?
    }

    /// What to tell readers if the latest indexing failed.
    pub(crate) fn index_error(&self) -> Option<String> {
        self.index_error.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// A web site over one store. Clones are handles to the same site.
#[derive(Clone)]
pub struct Site(pub(crate) Arc<App>);

impl Site {
    /// A site that shows `progress` until [`Site::set_ready`] is called.
    pub fn new(store: Arc<Store>, settings: Settings, progress: Arc<Progress>) -> Result<Self, InvalidBasePath> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).max(2);
        Ok(Self(Arc::new(App {
            store,
            base_path: normal_base_path(&settings.base_path)?.into(),
            progress,
            turns: Arc::new(Semaphore::new(cores * HANDLERS_PER_CORE)),
            colours: ColourCache::default(),
            history: Default::default(),
            updater: Default::default(),
            resolver: Default::default(),
            access: Default::default(),
            operations: crate::operations::State::new(cores),
            is_ready: AtomicBool::new(false),
            index_error: RwLock::default(),
        })))
    }

    /// The prefix of every route: empty, or starting with a slash and ending without one.
    pub fn base_path(&self) -> &str {
        &self.0.base_path
    }

    /// What this site's searches of `view` know beyond the text, for a search made outside a request.
    pub fn search_sources(&self, view: &Arc<refscope_store::View>) -> Arc<dyn refscope_search::Sources> {
        Arc::new(crate::sources::Sources { app: self.0.clone(), view: view.clone() })
    }

    /// Says that the start-up indexing is over, so that `/readyz` answers 200.
    pub fn set_ready(&self) {
        self.0.is_ready.store(true, Ordering::Release);
    }

    /// Shows every reader this message about a failed indexing run, or with `None` takes it away.
    pub fn set_index_error(&self, error: Option<String>) {
        *self.0.index_error.write().unwrap_or_else(PoisonError::into_inner) = error;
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
        self.0.access.listen_at(listener.local_addr()?);
        let service = middleware::wrap(routes::router(&self.0), &self.0);
        let listener = listener.tap_io(|connection| {
            // A compressed page leaves in several writes, and Nagle's algorithm would hold back the last.
            let _ = connection.set_nodelay(true);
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
