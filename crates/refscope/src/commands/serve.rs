//! `refscope serve`: listens at once, and indexes behind the progress page.

use std::io::ErrorKind;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{anyhow, bail};
use refscope_indexer::{Error, Progress};
use refscope_server::{Settings, Site};
use refscope_store::Store;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use crate::arguments::{Data, Sources};
use crate::progress_bar;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    /// The address to listen on; a port alone means this machine only, and port 0 any free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", env = "REFSCOPE_LISTEN")]
    listen: String,
    /// The path under which every route lies, such as /source
    #[arg(long, value_name = "PATH", env = "REFSCOPE_BASE_PATH")]
    base_path: Option<String>,
    #[command(flatten)]
    sources: Sources,
}

pub(super) fn run(Arguments { data, listen, base_path, sources }: Arguments) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let listener = runtime.block_on(bind(&listen))?;
    let store = Arc::new(if sources.is_empty() { data.open()? } else { data.open_or_create()? });
    let progress = Arc::new(Progress::default());
    let mut settings = Settings::default();
    settings.base_path = base_path.unwrap_or_default();
    let site = Site::new(store.clone(), settings, progress.clone())?;
    let stop_signal = runtime.block_on(async { stop_signal() })?;
    anstream::println!("Serving at http://{}{}/", listener.local_addr()?, site.base_path());

    let (give_up, given_up) = oneshot::channel();
    let indexer = std::thread::spawn({
        let (site, progress) = (site.clone(), progress.clone());
        move || index_at_start(&store, &sources, &site, &progress).inspect_err(|_| _ = give_up.send(()))
    });
    let shutdown = async move {
        tokio::select! {
            () = stop_signal => tracing::info!("stopping"),
            Ok(()) = given_up => {}
        }
        progress.cancel();
    };
    runtime.block_on(site.serve(listener, shutdown))?;
    indexer.join().map_err(|_| anyhow!("the indexer crashed"))??;
    Ok(ExitCode::SUCCESS)
}

async fn bind(listen: &str) -> anyhow::Result<TcpListener> {
    let address = match listen.trim_start_matches(':').parse::<u16>() {
        Ok(port) => format!("127.0.0.1:{port}"),
        Err(_) => listen.to_owned(),
    };
    TcpListener::bind(&address).await.map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => anyhow!("{address} is in use by another program; choose another port with --listen"),
        ErrorKind::InvalidInput => anyhow!("--listen takes a host and a port, such as 0.0.0.0:8080, not `{listen}`"),
        _ => anyhow!("cannot listen on {address}: {cause}"),
    })
}

/// Fails only if that leaves nothing to serve.
fn index_at_start(store: &Store, sources: &Sources, site: &Site, progress: &Progress) -> anyhow::Result<()> {
    let run = || refscope_indexer::index(store, &sources.list(store)?, progress);
    let problems = match progress_bar::showing(progress, run) {
        Ok(report) => {
            anstream::print!("{report}");
            report.failures.iter().map(ToString::to_string).collect()
        }
        Err(Error::Cancelled) => return Ok(()),
        Err(error) => vec![error.to_string()],
    };
    if !store.live().is_ok_and(|view| !view.snapshots().is_empty()) {
        if problems.is_empty() {
            store.live()?;
            bail!("the data directory holds no project; name a source directory to index");
        }
        bail!(problems.join("\n"));
    }
    problems.iter().for_each(|problem| tracing::error!("{problem}"));
    // The causes name directories and projects, which not every reader may see.
    let banner = "The last indexing run failed, so some code may be out of date. The server's log names the cause.";
    site.set_index_error((!problems.is_empty()).then(|| banner.to_owned()));
    site.set_ready();
    Ok(())
}

/// Resolves on Ctrl-C or, as service managers send it, SIGTERM.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()> + use<>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()> + use<>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
