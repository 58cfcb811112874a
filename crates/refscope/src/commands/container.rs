//! `refscope container`: the command and the health check of the container image.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::anyhow;
use clap::Parser;

use super::serve;
use crate::opengrok;

const PROBE_TIME_LIMIT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Ask the server that this command has started whether it is alive
    #[arg(long)]
    probe: bool,
    /// The directory under which the volumes lie
    #[arg(long, value_name = "DIR", default_value = "/")]
    root: PathBuf,
}

#[derive(Parser)]
#[command(name = "refscope serve", no_binary_name = true, args_override_self = true)]
struct Serve {
    #[command(flatten)]
    arguments: serve::Arguments,
}

pub(super) fn run(Arguments { probe, root }: Arguments) -> anyhow::Result<ExitCode> {
    let translation =
        opengrok::serve_arguments(&root, |name| std::env::var(name).ok().filter(|value| !value.is_empty()))?;
    let Serve { arguments } = Serve::parse_from(&translation.arguments);
    if !probe {
        translation.warn();
        return serve::run(arguments);
    }
    let url = format!("{}/healthz", arguments.local_url()?);
    let client = ureq::Agent::config_builder().proxy(None).timeout_global(Some(PROBE_TIME_LIMIT)).build().new_agent();
    client.get(&url).call().map_err(|cause| anyhow!("{url}: {cause}"))?;
    Ok(ExitCode::SUCCESS)
}
