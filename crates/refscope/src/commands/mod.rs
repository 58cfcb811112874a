//! The subcommands, one to a file.

mod asking;
mod backup;
mod check;
mod container;
mod export;
mod forget;
mod index;
mod init;
mod locate;
mod manual;
mod mcp;
mod migrate;
mod pins;
mod project;
mod remote;
mod search;
mod serve;
mod symbols;
mod token;
mod url;
mod work;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Serve the code browser, indexing any source that is named
    Serve(serve::Arguments),
    /// Bring the index up to date; a running server shows the result at once
    Index(index::Arguments),
    /// Take a cluster's jobs: fetch and index its projects
    Work(work::Arguments),
    /// Move a data directory into a cluster, with its permalinks and tokens
    Migrate(migrate::Arguments),
    /// List the permalinks
    Pins(pins::Arguments),
    /// Remove a permalink, or purge a leaked file from every snapshot and index
    Forget(forget::Arguments),
    /// Copy the data directory, even while it is in use
    Backup(backup::Arguments),
    /// Verify the data directory, or the cluster
    Check(check::Arguments),
    /// Write a commented configuration file
    Init(init::Arguments),
    /// List, rename and remove projects
    Project(project::Arguments),
    /// Make, list and revoke API tokens
    Token(token::Arguments),
    /// Answer a coding agent over MCP on standard input and output
    Mcp(mcp::Arguments),
    /// Serve the volumes of the container image, reading OpenGrok's variables too
    Container(container::Arguments),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Write the manual pages
    Man(manual::Man),
    /// Search a data directory or a server, and print as grep does
    Search(Box<search::Arguments>),
    /// Find the source of a stack trace, a message, a mangled name or anything else that a program printed
    Locate(locate::Arguments),
    /// Write a project's symbols and references as SQLite tables
    Export(export::Arguments),
    /// Print where a symbol is defined and declared
    Def(symbols::Subject),
    /// Print a symbol's references, without those of its namesakes
    Refs(symbols::Listing),
    /// Print the calls of a function, each with its caller
    Callers(symbols::Listing),
    /// Print the address of a file's page, for a file of your checkout
    Url(url::Arguments),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Serve(arguments) => serve::run(arguments),
            Self::Index(arguments) => index::run(arguments),
            Self::Work(arguments) => work::run(arguments),
            Self::Migrate(arguments) => migrate::run(arguments),
            Self::Pins(arguments) => pins::run(arguments),
            Self::Forget(arguments) => forget::run(arguments),
            Self::Backup(arguments) => backup::run(arguments),
            Self::Check(arguments) => check::run(arguments),
            Self::Init(arguments) => init::run(arguments),
            Self::Project(arguments) => project::run(arguments),
            Self::Token(arguments) => token::run(arguments),
            Self::Mcp(arguments) => mcp::run(arguments),
            Self::Container(arguments) => container::run(arguments),
            Self::Completions(arguments) => manual::completions(arguments),
            Self::Man(arguments) => manual::man(arguments),
            Self::Search(arguments) => search::run(*arguments),
            Self::Export(arguments) => export::run(arguments).map(|()| ExitCode::SUCCESS),
            Self::Locate(arguments) => locate::run(arguments),
            Self::Def(arguments) => symbols::definitions(&arguments),
            Self::Refs(arguments) => symbols::references(&arguments),
            Self::Callers(arguments) => symbols::callers(&arguments),
            Self::Url(arguments) => url::run(&arguments),
        }
    }

    /// The exit code that stands for an error.
    pub(crate) fn failure_code(&self) -> ExitCode {
        let is_like_grep =
            matches!(self, Self::Search(_) | Self::Locate(_) | Self::Def(_) | Self::Refs(_) | Self::Callers(_));
        if is_like_grep { search::TROUBLE.into() } else { ExitCode::FAILURE }
    }
}
