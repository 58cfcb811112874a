//! The signals that a server and a worker obey. Each function must be called inside a runtime.

use tokio::signal::unix::{SignalKind, signal};

/// Calls `reload`, which may block, at each SIGHUP.
pub(crate) fn on_hangup(reload: impl Fn() + Send + 'static) -> std::io::Result<()> {
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::spawn(async move {
        while hangup.recv().await.is_some() {
            tokio::task::block_in_place(&reload);
        }
    });
    Ok(())
}

/// Resolves on Ctrl-C or, as service managers send it, SIGTERM.
pub(crate) fn stop_signal() -> std::io::Result<impl Future<Output = ()> + use<>> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
