//! `refscope mcp`: answers a coding agent on standard input and output.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::ensure;
use refscope_server::{Settings, Site};

use crate::arguments::Data;

/// Not a flag, since every user of the machine can read a process's arguments.
const TOKEN_VARIABLE: &str = "REFSCOPE_TOKEN";

#[derive(clap::Args)]
#[command(after_help = "A data directory that is behind a sign-in needs an API token in REFSCOPE_TOKEN.")]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
}

pub(super) fn run(Arguments { data }: Arguments) -> anyhow::Result<ExitCode> {
    let (store, config) = (data.open()?, data.config()?);
    let token =
        std::env::var(TOKEN_VARIABLE).ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
    ensure!(
        token.is_some() || store.guarded_by()?.is_none(),
        "this index is behind a sign-in; put a token from `refscope token create` in {TOKEN_VARIABLE}"
    );
    let site = Site::new(Arc::new(store), Settings::default(), Arc::default())?;
    site.set_policy(config.policy_for_tokens()?);
    site.set_ready();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(site.serve_mcp_on_stdio(token));
    // A read of standard input cannot be interrupted.
    runtime.shutdown_background();
    Ok(outcome.map(|()| ExitCode::SUCCESS)?)
}
