//! `refscope migrate`: moves a data directory into a cluster.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{anyhow, ensure};
use refscope_indexer::{Assignment, Progress};
use refscope_store::{Store, Writer};

use crate::arguments::{Data, Sources};
use crate::assignment::Configured;
use crate::progress_bar::{self, LOG_INTERVAL};

#[derive(clap::Args)]
#[command(after_help = "Stop its server first, or a permalink or token that is made meanwhile may be left behind. \
                        If the move is interrupted, the same command carries on.")]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    /// The data directory to move; it stays usable [default: that of --data]
    #[arg(value_name = "FROM")]
    from: Option<PathBuf>,
}

pub(super) fn run(Arguments { data, from }: Arguments) -> anyhow::Result<ExitCode> {
    let (config, from) = (data.config()?, from.map_or_else(|| data.path(), Ok)?);
    ensure!(config.has_cluster(), "name a configuration file with a [cluster] table, to say where to move it");
    ensure!(Store::exists_at(&from), "there is no index in {}; name the data directory to move", from.display());
    let names_sources = config.names_sources();
    let (assignment, cluster) = (Configured::new(config, Sources::default(), None)?, data.open()?);
    cluster.reach()?;
    let source = Store::open(&from).map_err(|cause| anyhow!("{}: {cause}", from.display()))?;
    let _only_writer = lock_whole(&source)?;

    let (bar, mut logged) = (progress_bar::counting_in("Moving", "projects"), None::<Instant>);
    let outcome = cluster.import(&source, &mut |done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
        if bar.is_hidden() && logged.is_none_or(|logged| logged.elapsed() >= LOG_INTERVAL) {
            tracing::info!("Moving {done}/{all} projects");
            logged = Some(Instant::now());
        }
    });
    bar.finish_and_clear();
    outcome.map_err(|cause| match cause {
        refscope_store::Error::ServiceDown(..) => anyhow!("{cause}; run the same command again to carry on"),
        _ => cause.into(),
    })?;
    let (pins, tokens) = (cluster.pins()?.len(), cluster.tokens()?.len());
    anstream::println!("Moved {}: permalinks {pins}, tokens {tokens}", from.display());

    // A job fetches the history, which is not moved.
    if names_sources
        && let Err(cause) = assignment.guard(&cluster).and_then(|()| refscope_indexer::plan_jobs(&cluster, &assignment))
    {
        tracing::warn!("the projects get their jobs when a worker starts: {cause}");
    }
    anstream::println!("Start `refscope serve` and `refscope work` with this configuration.");
    Ok(ExitCode::SUCCESS)
}

/// Keeps every indexer out, once all that is derived is there and of this release.
fn lock_whole(source: &Store) -> anyhow::Result<Writer> {
    let writer = source.writer()?;
    if writer.stale_documents()?.iter().all(Vec::is_empty) && !source.needs_rebuild() {
        return Ok(writer);
    }
    drop(writer);
    let progress = Progress::default();
    anstream::print!("{}", progress_bar::showing(&progress, || refscope_indexer::index(source, &[], &progress))?);
    Ok(source.writer()?)
}
