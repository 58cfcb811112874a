//! What all requests share.

use std::sync::Arc;

use futures_util::{Stream, stream};
use refscope_browse::Site;
use tokio::sync::Semaphore;

use super::lanes::Lanes;
use super::metrics::Metrics;
use super::{Error, Result, Urls};

/// Enough that a few slow searches leave room for quick pages, and few enough to bound memory.
const THREADS_PER_CORE: usize = 8;

pub(crate) struct App {
    pub(crate) site: Arc<Site>,
    /// Empty, or starting with a slash and ending without one.
    pub(crate) base_path: Arc<str>,
    pub(crate) lanes: Lanes,
    pub(crate) metrics: Metrics,
    /// Why the site has no policy yet, and so must refuse every request.
    pub(crate) obstacle: parking_lot::RwLock<Option<String>>,
    /// A permit for each thread that may block at a time.
    threads: Arc<Semaphore>,
}

impl App {
    pub(crate) fn new(site: Arc<Site>, base_path: &str) -> Arc<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).max(2);
        let threads = Arc::new(Semaphore::new(cores * THREADS_PER_CORE));
        let (lanes, metrics, obstacle) = (Lanes::new(cores), Metrics::new(), Default::default());
        Arc::new(Self { site, base_path: base_path.into(), lanes, metrics, obstacle, threads })
    }

    /// Links to the live state and the default revision.
    pub(crate) fn urls(&self) -> Urls {
        Urls::new(self.base_path.clone())
    }

    /// The chunks that `next` gives until its `None`. It may block, and is called only as the client reads.
    pub(crate) fn chunks(
        self: Arc<Self>,
        next: impl FnMut() -> Result<Option<Vec<u8>>> + Send + 'static,
    ) -> impl Stream<Item = Result<Vec<u8>>> + Send + 'static {
        stream::try_unfold((self, next), async |(app, mut next)| {
            let (chunk, next) = app.run_blocking(move || Ok((next()?, next))).await?;
            Ok(chunk.map(|chunk| (chunk, (app, next))))
        })
    }

    /// Runs `work` on a thread where it may block, once one is free.
    pub(crate) async fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.threads.clone().acquire_owned().await.map_err(Error::internal)?;
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            refscope_browse::catching(work).map_err(refscope_browse::Error::from)?
        });
        task.await.map_err(Error::internal)?
    }
}
