//! The `refscope` program: reads the command line and runs one subcommand.

mod arguments;
mod assignment;
mod commands;
mod config;
mod logging;
mod mounts;
mod opengrok;
mod progress_bar;
mod running;
mod signals;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A self-hosted web code browser.
#[derive(Parser)]
#[command(version, after_help = "Set REFSCOPE_LOG to choose what is logged, such as `warn` or `refscope=debug`.")]
struct CommandLine {
    #[command(subcommand)]
    command: commands::Command,
    /// How to write the log on standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text", env = "REFSCOPE_LOG_FORMAT")]
    log_format: logging::Format,
}

fn main() -> ExitCode {
    let translation = opengrok::translate_command_line(std::env::args_os().collect())
        .unwrap_or_else(|error| CommandLine::command().error(ErrorKind::InvalidValue, error).exit());
    let CommandLine { command, log_format } = CommandLine::parse_from(&translation.arguments);
    log_format.start();
    translation.warn();
    let failure = command.failure_code();
    refscope_store::catching(|| command.run()).unwrap_or_else(|error| Err(error.into())).unwrap_or_else(|error| {
        log_format.report(&error);
        failure
    })
}
