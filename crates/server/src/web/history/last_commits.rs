//! What a directory's script adds to its listing: the last commit of each entry.

use std::collections::BTreeMap;

use axum::response::Response;
use refscope_browse::{LastCommit, format};
use serde::Serialize;

use super::links::HistoryLinks;
use crate::http::{HttpRequest, Result, respond};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    entries: BTreeMap<&'a str, Entry<'a>>,
    is_complete: bool,
}

#[derive(Serialize)]
struct Entry<'a> {
    summary: &'a str,
    author: &'a str,
    date: String,
    url: String,
}

pub(crate) fn of_directory(request: &HttpRequest) -> Result<Response> {
    let found = request.visit.last_commits(request.params.required("path")?)?;
    let links = HistoryLinks { request, mount: &found.mount };
    let entries = found.entries.iter().map(|(name, commit)| {
        let LastCommit { id, author, summary, .. } = &**commit;
        (
            &**name,
            Entry { summary, author: &author.name, date: format::date(author.time), url: links.commit(id).to_string() },
        )
    });
    respond::json(&Answer { entries: entries.collect(), is_complete: found.is_complete })
}
