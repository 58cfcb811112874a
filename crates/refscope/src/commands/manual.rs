//! `refscope completions` and `refscope man`, both drawn from the definition of the command line.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use clap::CommandFactory;

use crate::CommandLine;

#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell to write a script for
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub(crate) struct Man {
    /// The directory to write refscope.1 to, with a page for each subcommand
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

pub(super) fn completions(Completions { shell }: Completions) -> anyhow::Result<ExitCode> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "refscope", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn man(Man { directory }: Man) -> anyhow::Result<ExitCode> {
    std::fs::create_dir_all(&directory)
        .and_then(|()| clap_mangen::generate_to(CommandLine::command(), &directory))
        .map_err(|cause| anyhow!("cannot write to {}: {cause}", directory.display()))?;
    Ok(ExitCode::SUCCESS)
}
