//! `refscope locate`: the places that pasted text stands for, printed as grep prints them.

use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;

use anyhow::ensure;
use refscope_browse::Destination;
use serde::Deserialize;
use serde_json::json;

use super::remote;
use crate::arguments::Data;

#[derive(clap::Args)]
#[command(after_help = "The exit code is 0 if something was found, 1 if nothing was, and 2 for an error.")]
pub(crate) struct Arguments {
    /// What was printed; standard input by default. Put `--` before text that starts with a dash
    text: Vec<String>,
    /// Look in an indexed branch or tag
    #[arg(long, value_name = "NAME")]
    rev: Option<String>,
    /// Ask this server instead of a data directory; REFSCOPE_TOKEN holds the token, if it needs one
    #[arg(long, alias = "url", value_name = "URL", env = "REFSCOPE_SERVER")]
    server: Option<String>,
    #[command(flatten)]
    data: Data,
}

/// As `/api/v2/locate` gives it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    places: Vec<Place>,
    has_more: bool,
}

#[derive(Deserialize)]
struct Place {
    path: String,
    line: Option<u32>,
    commit: Option<String>,
    label: String,
    remark: Option<String>,
}

impl From<Destination> for Place {
    fn from(place: Destination) -> Self {
        Self { line: place.line(), path: place.path, commit: place.commit, label: place.label, remark: place.remark }
    }
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (mut text, revision) = (arguments.text.join(" "), arguments.rev.unwrap_or_default());
    if text.is_empty() {
        ensure!(!io::stdin().is_terminal(), "nothing to locate; give some text, or pipe a stack trace in");
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        text = String::from_utf8_lossy(&bytes).into_owned();
    }
    let answer = match &arguments.server {
        Some(url) => {
            let body = json!({ "text": text }).to_string();
            serde_json::from_reader(remote::ask(url, "/api/v2/locate", &[("rev", revision)], Some(&body))?)?
        }
        None => {
            let located = arguments.data.visit(&revision)?.locate_text(&text)?;
            Answer { places: located.places.into_iter().map(Place::from).collect(), has_more: located.has_more }
        }
    };
    for Place { path, line, commit, label, remark } in &answer.places {
        let parts = [
            commit.as_ref().map(|commit| format!("@{commit:.12}")),
            line.map(|line| format!(":{line}")),
            (!label.is_empty()).then(|| format!(":{label}")),
            remark.as_ref().map(|remark| format!("  [{remark}]")),
        ];
        let row = path.clone() + &String::from_iter(parts.into_iter().flatten());
        // Source must not be able to steer the terminal.
        match writeln!(io::stdout(), "{}", row.replace(char::is_control, " ")) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    if answer.has_more {
        eprintln!("A limit has left out further places.");
    }
    Ok(ExitCode::from(u8::from(answer.places.is_empty())))
}
