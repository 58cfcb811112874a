//! `refscope work`: takes a cluster's jobs until it is stopped.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, ensure};
use refscope_indexer::{Worker, WorkerEvent};
use tokio::sync::Notify;

use crate::arguments::{Data, Sources};
use crate::assignment::Configured;
use crate::config::Period;
use crate::signals::{on_hangup, stop_signal};

const NEEDS_CLUSTER: &str = "a worker needs a configuration file with a [cluster] table; on one machine, `refscope serve` \
                             and `refscope index` do the indexing";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    /// Update every configured project, and end once no job in the cluster is due or running
    #[arg(long)]
    until_idle: bool,
    /// Fetch and index again this often, such as 10m [default for mirrors: 10m]
    #[arg(long, value_name = "TIME")]
    update_every: Option<Period>,
    #[command(flatten)]
    sources: Sources,
}

pub(super) fn run(Arguments { data, until_idle, update_every, sources }: Arguments) -> anyhow::Result<ExitCode> {
    let config = data.config()?;
    let (cluster, store) = (config.cluster()?.context(NEEDS_CLUSTER)?, data.open()?);
    data.warn_of_unused_index();
    let assignment = Arc::new(Configured::new(config, sources.clone(), update_every)?);
    let (idle, has_failed) = (Arc::new(Notify::new()), Arc::new(AtomicBool::new(false)));
    let worker = Worker::new(store, &cluster, assignment.clone(), {
        let (idle, has_failed) = (idle.clone(), has_failed.clone());
        move |event| match event {
            WorkerEvent::Indexed(report) => anstream::print!("{report}"),
            WorkerEvent::Idle => {
                anstream::println!("No job is waiting.");
                idle.notify_one();
            }
            _ => has_failed.store(true, Ordering::Relaxed),
        }
    });
    until_idle.then(|| worker.reload(assignment));

    let reloaded = worker.clone();
    let reload = move || {
        let config = data.config()?;
        ensure!(config.cluster()?.as_ref() == Some(&cluster), "a change to [cluster] needs a restart");
        reloaded.reload(Arc::new(Configured::new(config, sources.clone(), update_every)?));
        Ok(())
    };
    let reload = move || match reload() {
        Ok(()) => tracing::info!("the configuration was reloaded"),
        Err(error) => tracing::error!("the configuration stays as it was: {error}"),
    };
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let (stop_signal, stopped) =
        (runtime.block_on(async { on_hangup(reload).and_then(|()| stop_signal()) })?, worker.clone());
    runtime.spawn(async move {
        tokio::select! {
            () = stop_signal => tracing::info!("stopping"),
            () = idle.notified(), if until_idle => {}
        }
        stopped.stop();
    });
    worker.run();
    runtime.shutdown_background();
    Ok(if until_idle && has_failed.load(Ordering::Relaxed) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
