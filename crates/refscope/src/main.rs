//! The `refscope` program: reads the command line and runs one subcommand.

mod arguments;
mod commands;
mod progress_bar;

use std::io::{IsTerminal, stderr};
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const LOG_VARIABLE: &str = "REFSCOPE_LOG";
const DEFAULT_LOG_FILTER: &str = "warn,refscope=info,tower_http=info";

/// A self-hosted web code browser.
#[derive(Parser)]
#[command(version, after_help = "Set REFSCOPE_LOG to choose what is logged, such as `warn` or `refscope=debug`.")]
struct CommandLine {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let command = CommandLine::parse().command;
    let filter = EnvFilter::try_from_env(LOG_VARIABLE).unwrap_or_else(|_| EnvFilter::new(DEFAULT_LOG_FILTER));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    log.with_ansi(stderr().is_terminal()).with_writer(progress_bar::LogWriter::default).init();

    let failure = command.failure_code();
    command.run().unwrap_or_else(|error| {
        anstream::eprintln!("refscope: {error}");
        failure
    })
}
