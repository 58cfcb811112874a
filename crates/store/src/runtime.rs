//! Drives the sockets of a cluster's clients, so that the store's callers can simply wait.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(2).thread_name("store-io").enable_all().build();
    runtime.expect("the system starts two threads")
});

/// Unlike tokio's own, this may be called from another runtime's thread.
pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> T {
    let _inside = RUNTIME.enter();
    pollster::block_on(tokio::task::unconstrained(work))
}
