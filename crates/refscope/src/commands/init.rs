//! `refscope init`: writes a configuration file to start from.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, ensure};
use refscope_indexer::Source;

use crate::config::TEMPLATE;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A directory to list as a project
    #[arg(value_name = "DIR")]
    directories: Vec<PathBuf>,
    /// The file to write, or - for standard output
    #[arg(long, value_name = "FILE", default_value = "refscope.toml")]
    config: PathBuf,
}

pub(super) fn run(Arguments { directories, config }: Arguments) -> anyhow::Result<ExitCode> {
    let mut text = TEMPLATE.to_owned();
    for directory in &directories {
        ensure!(directory.is_dir(), "{} is not a directory", directory.display());
        let name = toml::Value::from(Source::from_directory(directory)?.name);
        let path = toml::Value::try_from(std::path::absolute(directory)?)?;
        text += &format!("\n[[project]]\nname = {name}\npath = {path}\n");
    }
    if config.as_os_str() == "-" {
        anstream::print!("{text}");
        return Ok(ExitCode::SUCCESS);
    }
    let shown = config.display();
    File::create_new(&config).and_then(|mut file| file.write_all(text.as_bytes())).map_err(|cause| {
        match cause.kind() {
            ErrorKind::AlreadyExists => anyhow!("{shown} exists already; `refscope init --config -` prints a new one"),
            _ => anyhow!("cannot write {shown}: {cause}"),
        }
    })?;
    let next = if directories.is_empty() { "Add a project to it, then run" } else { "Next, run" };
    anstream::println!("Wrote {shown}. {next}: refscope serve --config {shown}");
    Ok(ExitCode::SUCCESS)
}
