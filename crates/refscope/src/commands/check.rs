//! `refscope check`: verifies a data directory.

use std::process::ExitCode;

use anstream::println;
use refscope_store::Check;

use crate::arguments::Data;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
}

pub(super) fn run(Arguments { data }: Arguments) -> anyhow::Result<ExitCode> {
    let Check { blobs, snapshots, pins, record_faults, index_fault, .. } = data.open()?.check()?;
    println!("Read: file contents {blobs}, snapshots {snapshots}, permalinks {pins}");
    record_faults.iter().for_each(|fault| println!("Damaged: {}", fault.escape_debug()));
    if !record_faults.is_empty() {
        println!("The record is damaged. Put a backup in its place.");
    } else if let Some(fault) = index_fault {
        println!(
            "The record is sound, but not its index: {fault}\nThe next `refscope index` or `refscope serve` rebuilds it."
        );
    } else {
        println!("The record and the index are sound.");
        return Ok(ExitCode::SUCCESS);
    }
    Ok(ExitCode::FAILURE)
}
