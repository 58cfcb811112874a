//! The log on standard error.

use std::io::{IsTerminal, stderr};

use tracing_subscriber::EnvFilter;

use crate::progress_bar::LogWriter;

const FILTER_VARIABLE: &str = "REFSCOPE_LOG";
const DEFAULT_FILTER: &str = "warn,refscope=info,tower_http=info";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

impl Format {
    pub(crate) fn start(self) {
        let filter = EnvFilter::try_from_env(FILTER_VARIABLE).unwrap_or_else(|_| EnvFilter::new(DEFAULT_FILTER));
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(LogWriter::default);
        match self {
            Self::Text => log.with_ansi(stderr().is_terminal()).init(),
            Self::Json => log.json().flatten_event(true).init(),
        }
    }

    /// Says why the program ends.
    pub(crate) fn report(self, error: &anyhow::Error) {
        match self {
            Self::Text => anstream::eprintln!("refscope: {error}"),
            Self::Json => tracing::error!("{error}"),
        }
    }
}
