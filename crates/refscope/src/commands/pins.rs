//! `refscope pins`: lists the permalinks.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use jiff::Timestamp;

use crate::arguments::Data;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: Data,
    /// Write one JSON object a line
    #[arg(long)]
    json: bool,
}

pub(super) fn run(Arguments { data, json }: Arguments) -> anyhow::Result<ExitCode> {
    let pins = data.open()?.pins()?;
    if pins.is_empty() && !json {
        anstream::eprintln!("There are no permalinks.");
    }
    let mut out = anstream::stdout().lock();
    for pin in pins {
        let written = if json {
            let (id, at, address) = (pin.id, pin.at, pin.address);
            let line = serde_json::json!({ "id": id, "created": pin.created, "creator": pin.creator, "at": at, "address": address });
            writeln!(out, "{line}")
        } else {
            let date = Timestamp::from_second(pin.created)?.strftime("%Y-%m-%d");
            writeln!(
                out,
                "{}  {date}  {}  {}",
                pin.id,
                pin.creator.as_deref().unwrap_or("-").escape_debug(),
                pin.address
            )
        };
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            other => other?,
        }
    }
    Ok(ExitCode::SUCCESS)
}
