//! `refscope index`: one indexing run and its summary.

use std::process::ExitCode;

use anyhow::ensure;
use refscope_indexer::Progress;

use crate::arguments::{Data, Sources};
use crate::{mounts, progress_bar};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    sources: Sources,
}

pub(super) fn run(Arguments { data, sources }: Arguments) -> anyhow::Result<ExitCode> {
    let config = data.config()?;
    ensure!(
        !config.has_cluster(),
        "in a cluster the workers index; run `refscope work`, with --until-idle to have it end when all is indexed"
    );
    ensure!(
        !sources.is_empty() || config.names_sources(),
        "nothing to index; name a directory, a directory of projects with --source, or a file of them with --config"
    );
    let store = data.open_or_create()?;
    sources.save_retention(&config, &store)?;
    config.guard(&store)?;
    mounts::warn_of_network(store.directory());
    let (forges, list) =
        (config.forges(&config.updates(), false)?, || sources.list(&config, &config.updates(), &store));
    let faults = if forges.is_empty() { Vec::new() } else { refscope_indexer::discover(&store, &forges, &list()?) };
    let sources = list()?;
    let progress = Progress::default();
    let report = progress_bar::showing(&progress, || refscope_indexer::fetch_and_index(&store, &sources, &progress))?;
    anstream::print!("{report}");
    let failures = Vec::from_iter(faults.into_iter().chain(report.failures.iter().map(ToString::to_string)));
    for failure in &failures {
        anstream::eprintln!("refscope: {failure}");
    }
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
