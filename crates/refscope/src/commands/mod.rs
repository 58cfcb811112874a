//! The subcommands, one to a file.

mod index;
mod serve;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Serve the code browser, indexing any source that is named
    Serve(serve::Arguments),
    /// Bring the index up to date; a running server shows the result at once
    Index(index::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Serve(arguments) => serve::run(arguments),
            Self::Index(arguments) => index::run(arguments),
        }
    }

    /// The exit code that stands for an error.
    pub(crate) fn failure_code(&self) -> ExitCode {
        ExitCode::FAILURE
    }
}
