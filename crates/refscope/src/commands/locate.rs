//! `refscope locate`: the places that pasted text stands for, printed as grep prints them.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::ensure;

use super::asking::{self, Place, Whom};

#[derive(clap::Args)]
#[command(after_help = "The exit code is 0 if something was found, 1 if nothing was, and 2 for an error.")]
pub(crate) struct Arguments {
    /// What was printed; standard input by default. Put `--` before text that starts with a dash
    text: Vec<String>,
    #[command(flatten)]
    whom: Whom,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let mut text = arguments.text.join(" ");
    if text.is_empty() {
        ensure!(!io::stdin().is_terminal(), "nothing to locate; give some text, or pipe a stack trace in");
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        text = String::from_utf8_lossy(&bytes).into_owned();
    }
    let answer = arguments.whom.open()?.locate(&text)?;
    asking::print(answer.places.iter().map(|Place { path, line, commit, label, remark }| {
        let parts = [
            commit.as_ref().map(|commit| format!("@{commit:.12}")),
            line.map(|line| format!(":{line}")),
            (!label.is_empty()).then(|| format!(":{label}")),
            remark.as_ref().map(|remark| format!("  [{remark}]")),
        ];
        path.clone() + &String::from_iter(parts.into_iter().flatten())
    }))?;
    if answer.has_more {
        eprintln!("A limit has left out further places.");
    }
    Ok(ExitCode::from(u8::from(answer.places.is_empty())))
}
