//! `refscope backup`: copies a data directory that may be in use.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};

use crate::arguments::Data;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    /// A new or empty directory, which becomes a data directory itself
    #[arg(value_name = "DESTINATION")]
    destination: PathBuf,
}

pub(super) fn run(Arguments { data, destination }: Arguments) -> anyhow::Result<ExitCode> {
    let (store, name) = (data.open()?, destination.display());
    ensure!(
        !store.is_cluster(),
        "a cluster has no data directory to copy; back up PostgreSQL and then the bucket with their own tools"
    );
    store.back_up(&destination).map_err(|cause| anyhow!("no backup was made in {name}: {cause}"))?;
    anstream::println!("Backed up to {name}");
    Ok(ExitCode::SUCCESS)
}
