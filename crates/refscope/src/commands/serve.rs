//! `refscope serve`: listens at once, and indexes behind the progress page. In a cluster it only serves.

use std::io::{ErrorKind, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{anyhow, bail};
use refscope_indexer::{Error, Event, Job, Report};
use refscope_store::Store;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use crate::arguments::{Data, Sources};
use crate::config::Config;
use crate::progress_bar;
use crate::running::{Running, SiteArguments};
use crate::signals::{on_hangup, stop_signal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    /// The address to listen on; a port alone means this machine only, and port 0 any free port [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR", env = "REFSCOPE_LISTEN")]
    listen: Option<String>,
    #[command(flatten)]
    site: SiteArguments,
    #[command(flatten)]
    sources: Sources,
}

impl Arguments {
    /// The home page of the server that these arguments start, as this machine reaches it, with no closing slash.
    pub(super) fn local_url(&self) -> anyhow::Result<String> {
        let config = self.data.config()?;
        Ok(local_url(self.listen.as_deref(), &self.site.base_path(&config), &config))
    }
}

fn local_url(listen: Option<&str>, base_path: &str, config: &Config) -> String {
    let address = address(listen, config).replace("0.0.0.0:", "127.0.0.1:").replace("[::]", "[::1]");
    format!("http://{address}/{}", base_path.trim_matches('/')).trim_end_matches('/').to_owned()
}

/// The home page of the site that a configuration describes, with no closing slash.
pub(super) fn home_page(config: &Config) -> String {
    let local = || local_url(None, &config.base_path().unwrap_or_default(), config);
    config.public_url().map_or_else(local, |url| url.to_string())
}

/// With the allocator's defaults, each of a busy server's threads holds on to the peak of its largest request.
fn return_freed_memory_soon() {
    use mimalloc::{option_set, sys};
    const ALLOCATIONS_BETWEEN_COLLECTIONS: std::ffi::c_long = 100;
    option_set(sys::mi_option_purge_delay, 0);
    option_set(sys::mi_option_page_full_retain, 0);
    option_set(sys::mi_option_generic_collect, ALLOCATIONS_BETWEEN_COLLECTIONS);
}

pub(super) fn run(Arguments { data, listen, site, sources }: Arguments) -> anyhow::Result<ExitCode> {
    return_freed_memory_soon();
    let config = data.config()?;
    let runtime = tokio::runtime::Runtime::new()?;
    let listener = runtime.block_on(bind(&address(listen.as_deref(), &config)))?;
    // With no file to reload, closing the terminal should end the server.
    let reloads_on_hangup = config.is_from_a_file() || !std::io::stderr().is_terminal();
    let running = Arc::new(Running::new(data, sources, site, config)?);
    let stop_signal = runtime.block_on(async { stop_signal() })?;
    let reload = {
        let running = running.clone();
        move || _ = running.reload().then(|| running.site.updater().reload())
    };
    if reloads_on_hangup {
        runtime.block_on(async { on_hangup(reload) })?;
    }
    anstream::println!("Serving at http://{}{}/", listener.local_addr()?, running.site.base_path());

    let (give_up, given_up) = oneshot::channel();
    let is_node = running.store.is_cluster();
    let indexer = std::thread::spawn({
        let running = running.clone();
        let work = move || if is_node { running.await_services() } else { keep_current(&running) };
        move || work().inspect_err(|_| _ = give_up.send(()))
    });
    let (progress, updater) = (running.progress.clone(), running.site.updater().clone());
    let shutdown = async move {
        tokio::select! {
            () = stop_signal => tracing::info!("stopping"),
            Ok(()) = given_up => {}
        }
        updater.stop();
        progress.cancel();
    };
    runtime.block_on(running.site.serve(listener, shutdown))?;
    runtime.shutdown_background();
    if !is_node || indexer.is_finished() {
        indexer.join().map_err(|_| anyhow!("the indexer crashed"))??;
    }
    Ok(ExitCode::SUCCESS)
}

fn address(flag: Option<&str>, config: &Config) -> String {
    let listen = flag.or(config.file.listen.as_deref()).unwrap_or("8080");
    listen.trim_start_matches(':').parse::<u16>().map_or_else(|_| listen.to_owned(), |port| format!("127.0.0.1:{port}"))
}

async fn bind(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => anyhow!("{address} is in use by another program; choose another port with --listen"),
        ErrorKind::InvalidInput => anyhow!("--listen takes a host and a port, such as 0.0.0.0:8080, not `{address}`"),
        _ => anyhow!("cannot listen on {address}: {cause}"),
    })
}

/// Indexes until the updater is stopped. Fails only if the start leaves nothing to serve, and nothing to try again.
fn keep_current(running: &Running) -> anyhow::Result<()> {
    let Running { store, site, progress, .. } = running;
    let (has_started, mut outcome) = (AtomicBool::new(false), Ok(()));
    let index = |job: &Job| -> Result<Report, Error> {
        let report = progress_bar::showing(progress, || job.run(store, progress))?;
        let has_news =
            report.rebuilt > 0 || report.projects.iter().any(|project| project.changed + project.removed > 0);
        if has_news || !has_started.load(Ordering::Relaxed) {
            anstream::print!("{report}");
        }
        Ok(report)
    };
    // The causes name directories and projects, which not every reader may see.
    let banner = "The last indexing run failed, so some code may be out of date. The server's log names the cause.";
    let tell = |event: Event| match event {
        Event::Failing(is_failing) => site.set_index_error(is_failing.then(|| banner.to_owned())),
        Event::Started(problems) => {
            has_started.store(true, Ordering::Relaxed);
            if !site.updater().has_remotes() {
                outcome = has_something_to_serve(store, &problems);
            }
            if outcome.is_err() {
                return site.updater().stop();
            }
            problems.iter().for_each(|problem| tracing::error!("{problem}"));
            site.set_index_error((!problems.is_empty()).then(|| banner.to_owned()));
            site.set_ready();
        }
    };
    site.updater().run_jobs(store, || running.sources().map_err(|error| error.to_string()), index, tell);
    outcome
}

fn has_something_to_serve(store: &Store, problems: &[String]) -> anyhow::Result<()> {
    if store.live().is_ok_and(|view| !view.snapshots().is_empty()) {
        return Ok(());
    }
    if problems.is_empty() {
        store.live()?;
        bail!("the data directory holds no project; name a source directory to index");
    }
    bail!(problems.join("\n"))
}
