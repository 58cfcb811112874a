//! `refscope index`: one indexing run and its summary.

use std::process::ExitCode;

use anyhow::ensure;
use refscope_indexer::Progress;

use crate::arguments::{Data, Sources};
use crate::progress_bar;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    sources: Sources,
}

pub(super) fn run(Arguments { data, sources }: Arguments) -> anyhow::Result<ExitCode> {
    ensure!(!sources.is_empty(), "nothing to index; name a directory, or a directory of projects with --source");
    let store = data.open_or_create()?;
    let sources = sources.list(&store)?;
    let progress = Progress::default();
    let report = progress_bar::showing(&progress, || refscope_indexer::index(&store, &sources, &progress))?;
    anstream::print!("{report}");
    for failure in &report.failures {
        anstream::eprintln!("refscope: {failure}");
    }
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
