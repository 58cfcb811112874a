//! `refscope url`: from a place in an editor to its page.

use std::process::ExitCode;

use anyhow::bail;

use super::asking::{self, Asked, Whom};
use super::serve;

#[derive(clap::Args)]
#[command(
    after_help = "Without --server, the site is the configuration's `public_url`, or else where `serve` would listen."
)]
pub(crate) struct Arguments {
    /// A file of a checkout, and a line or lines such as 12-20
    #[arg(value_name = "FILE[:LINE]")]
    place: String,
    #[command(flatten)]
    whom: Whom,
}

pub(super) fn run(Arguments { place, whom }: &Arguments) -> anyhow::Result<ExitCode> {
    let range =
        place.rsplit_once('-').and_then(|(start, end)| Some((asking::split_numbers(start), end.parse::<u32>().ok()?)));
    let (file, lines) = match range {
        Some(((file, numbers), last)) if let [first] = numbers[..] => (file, Some(first..=last)),
        _ => {
            let (file, numbers) = asking::split_numbers(place);
            (file, numbers.first().map(|&line| line..=line))
        }
    };
    if lines.as_ref().is_some_and(|lines| *lines.start() == 0 || lines.is_empty()) {
        bail!("lines count from 1, and a range goes upwards");
    }
    let asked = whom.open()?;
    let home = match &asked {
        Asked::Server { server, .. } => server.home.clone(),
        Asked::Here(_) => serve::home_page(&whom.data.config()?),
    };
    let path = asked.indexed_path(file)?;
    asking::print([home + &refscope_server::source_address(&path, lines, whom.rev.as_deref().unwrap_or_default())])?;
    Ok(ExitCode::SUCCESS)
}
