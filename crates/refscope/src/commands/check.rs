//! `refscope check`: verifies a data directory, or a cluster.

use std::process::ExitCode;

use anstream::println;
use refscope_store::{Check, Jobs};

use crate::arguments::Data;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
}

pub(super) fn run(Arguments { data }: Arguments) -> anyhow::Result<ExitCode> {
    let store = data.open()?;
    let Check { blobs, snapshots, pins, record_faults, index_fault, .. } = store.check()?;
    println!("Read: file contents {blobs}, snapshots {snapshots}, permalinks {pins}");
    record_faults.iter().for_each(|fault| println!("Damaged: {}", fault.escape_debug()));
    if !record_faults.is_empty() {
        println!("The record is damaged. Put a backup in its place.");
    } else if let Some(fault) = index_fault {
        let remedy = if store.is_cluster() {
            store.jobs().request(Jobs::UPKEEP)?;
            "A worker rebuilds it now, or as soon as one runs."
        } else {
            "The next `refscope index` or `refscope serve` rebuilds it."
        };
        println!("The record is sound, but not its index: {fault}\n{remedy}");
    } else {
        println!("The record and the index are sound.");
        return Ok(ExitCode::SUCCESS);
    }
    Ok(ExitCode::FAILURE)
}
