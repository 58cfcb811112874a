//! Asks a data directory or a server. Both give the API's JSON, so both print the same.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use refscope_browse::{Destination, PasteKind, Snapshot, Visit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::remote::{Remote, Server};
use crate::arguments::Data;

#[derive(clap::Args)]
pub(super) struct Whom {
    /// Look in an indexed branch or tag
    #[arg(long, value_name = "NAME")]
    pub(super) rev: Option<String>,
    #[command(flatten)]
    remote: Remote,
    #[command(flatten)]
    pub(super) data: Data,
}

pub(super) enum Asked<'a> {
    Here(Visit),
    Server { server: Server, revision: &'a str },
}

/// As `/api/v2/locate` gives it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Located {
    kind: Option<String>,
    pub(super) places: Vec<Place>,
    pub(super) has_more: bool,
    is_sure: bool,
}

#[derive(Deserialize)]
pub(super) struct Place {
    pub(super) path: String,
    pub(super) line: Option<u32>,
    pub(super) commit: Option<String>,
    pub(super) label: String,
    pub(super) remark: Option<String>,
}

impl From<Destination> for Place {
    fn from(place: Destination) -> Self {
        Self { line: place.line(), path: place.path, commit: place.commit, label: place.label, remark: place.remark }
    }
}

impl Whom {
    pub(super) fn open(&self) -> anyhow::Result<Asked<'_>> {
        let revision = self.rev.as_deref().unwrap_or_default();
        Ok(match self.remote.server()? {
            Some(server) => Asked::Server { server, revision },
            None => Asked::Here(self.data.visit(revision)?),
        })
    }
}

impl Asked<'_> {
    /// `here` answers as `route` would with these parameters. A server may also say which state it has read.
    pub(super) fn ask<Answer: Serialize, T: DeserializeOwned>(
        &self,
        route: &str,
        parameters: &[(&str, String)],
        here: impl FnOnce(&Visit) -> refscope_browse::Result<Answer>,
    ) -> anyhow::Result<(T, String)> {
        match self {
            Self::Here(visit) => match here(visit) {
                Ok(answer) => Ok((serde_json::from_value(serde_json::to_value(answer)?)?, visit.state_id().to_owned())),
                Err(error) => bail!("{}", [vec![&*error.message], error.places()].concat().join("\n")),
            },
            Self::Server { server, revision } => {
                let parameters = [parameters, &[("rev", revision.to_string())]].concat();
                let (head, body) = server.ask(route, &parameters, None)?.into_parts();
                let state = head.headers.get("refscope-state").and_then(|state| state.to_str().ok());
                Ok((serde_json::from_reader(io::BufReader::new(body))?, state.unwrap_or_default().to_owned()))
            }
        }
    }

    pub(super) fn locate(&self, text: &str) -> anyhow::Result<Located> {
        Ok(match self {
            Self::Here(visit) => {
                let located = visit.locate_text(text)?;
                Located {
                    kind: located.kind.map(|kind| kind.name().to_owned()),
                    has_more: located.has_more,
                    is_sure: located.is_sure,
                    places: located.places.into_iter().map(Place::from).collect(),
                }
            }
            Self::Server { server, revision } => {
                let body = json!({ "text": text }).to_string();
                serde_json::from_reader(
                    server.ask("/api/v2/locate", &[("rev", revision.to_string())], Some(&body))?.into_body(),
                )?
            }
        })
    }

    /// The indexed file that a path of this machine, or of the index, stands for.
    pub(super) fn indexed_path(&self, file: &str) -> anyhow::Result<String> {
        // The directories above a file tell it from its namesakes.
        let whole = Path::new(file).canonicalize().map_or(file.to_owned(), |path| path.display().to_string());
        let mut located = self.locate(&whole)?;
        ensure!(located.kind.as_deref() == Some(PasteKind::Place.name()), "no indexed file fits {file}");
        let paths = Vec::from_iter(located.places.iter().map(|place| &*place.path)).join("\n");
        ensure!(located.is_sure, "{file} is not surely one indexed file; give one of these paths:\n{paths}");
        Ok(located.places.remove(0).path)
    }
}

/// Where each project lies on this machine, as far as that is known.
#[derive(Default)]
pub(super) struct Directories(HashMap<String, PathBuf>);

impl Directories {
    pub(super) fn of<'a>(snapshots: impl Iterator<Item = &'a Snapshot>) -> Self {
        let on_disk = snapshots.filter(|snapshot| snapshot.revision.is_empty());
        Self(on_disk.filter_map(|snapshot| Some((snapshot.project.clone(), snapshot.source.clone()?))).collect())
    }

    /// A path of the index on the disk if its project is there, or else relative to a directory of projects.
    pub(super) fn openable(&self, path: &str) -> String {
        let relative = path.trim_start_matches('/');
        let on_disk = relative.split_once('/').and_then(|(project, rest)| Some(self.0.get(project)?.join(rest)));
        on_disk.map_or_else(|| relative.to_owned(), |path| path.display().to_string())
    }
}

/// Prints rows until they end, or until whoever reads has seen enough, as `head` may.
pub(super) fn print(rows: impl IntoIterator<Item = String>) -> io::Result<()> {
    let mut out = io::stdout().lock();
    // Source must not be able to steer the terminal.
    match rows.into_iter().try_for_each(|row| writeln!(out, "{}", row.replace(char::is_control, " "))) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// `FILE`, and the numbers that follow it after colons. A compiler's closing colon is dropped.
pub(super) fn split_numbers(text: &str) -> (&str, Vec<u32>) {
    let (mut file, mut numbers) = (text.trim().trim_end_matches(':'), Vec::new());
    while let Some((head, Ok(number))) = file.rsplit_once(':').map(|(head, tail)| (head, tail.parse())) {
        file = head;
        numbers.insert(0, number);
    }
    (file, numbers)
}
