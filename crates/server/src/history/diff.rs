//! `/diff`: two revisions of one file, as a page or as a patch.

use std::time::Instant;

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use refscope_vcs::{Entry, EntryKind, ObjectId};

use super::Place;
use super::comparison::{Comparison, Layout, Style};
use super::lines::COMPARING_TIME;
use crate::pages::{Link, Page, PathHeader, Tab};
use crate::{Error, Reader, Result, respond, tree};

const CONTEXT_LINES: usize = 8;

#[derive(Template)]
#[template(path = "history/diff.html")]
struct DiffPage {
    page: Page,
    header: PathHeader,
    old: Link,
    new: Link,
    options: Vec<Vec<Link>>,
    comparison: Comparison,
}

/// One side of a diff. The file may be absent from it.
struct Version {
    commit: ObjectId,
    path: String,
    entry: Option<Entry>,
}

impl Version {
    /// Reads `PATH@REVISION`, or a revision alone.
    fn named(place: &Place, parameter: &str) -> Result<Self> {
        let value = place.reader.params.required(parameter)?;
        let (path, revision) = match value.rsplit_once('@').filter(|(path, _)| path.contains('/')) {
            Some((path, revision)) => {
                let full = format!("/{}", path.trim_start_matches('/'));
                let elsewhere = || Error::bad_request(format!("`{parameter}` must name a file under {}.", place.mount));
                (full.strip_prefix(&place.mount).ok_or_else(elsewhere)?.to_owned(), revision)
            }
            None => (place.path.clone(), value),
        };
        let commit = place.commit(Some(revision))?;
        let entry = place.repository.entry(&commit, &path)?;
        if place.hides(&path, false) || entry.as_ref().is_some_and(|entry| entry.kind == EntryKind::Directory) {
            return Err(Error::not_found(format!("There is no file {} in revision `{revision}`.", place.full(&path))));
        }
        Ok(Self { commit, path, entry })
    }

    fn bytes(&self, place: &Place) -> Result<Vec<u8>> {
        self.entry.as_ref().map_or(Ok(Vec::new()), |entry| place.bytes(entry))
    }

    fn link(&self, place: &Place) -> Link {
        let short = self.commit.short();
        match self.entry {
            Some(_) => Link::new(format!("{} @ {short}", self.path), place.file_url(&self.commit, &self.path)),
            None => Link::new(format!("absent @ {short}"), place.commit_url(&self.commit)),
        }
    }
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let place = Place::of(reader, &reader.path)?;
    let (old, new) = (Version::named(&place, "r1")?, Version::named(&place, "r2")?);
    let path = place.full(&place.path);
    if old.entry.is_none() && new.entry.is_none() {
        return Err(Error::not_found(format!("{path} is in neither revision.")));
    }
    let layout = match reader.params.get("format").unwrap_or("s") {
        "s" | "sdiff" => Layout::Split,
        "u" | "udiff" => Layout::Unified,
        "o" | "old" => Layout::Old,
        "n" | "new" => Layout::New,
        "t" | "text" => {
            let name =
                format!("{}@{}-{}.diff", &path[tree::parent(&path).len()..], old.commit.short(), new.commit.short());
            return Ok(patch(
                reader,
                place.repository.patch(Some(&old.commit), &new.commit, &[&old.path, &new.path])?,
                &name,
            ));
        }
        other => return Err(Error::bad_request(format!("`format` must be s, u, o, n or t, not `{other}`."))),
    };
    let is_whole = reader.params.flag("full");
    let with = |name, value| reader.url().without(name).param(name, value);
    let context = (!is_whole).then_some(CONTEXT_LINES);
    let style =
        Style { layout, context, whole_url: with("full", "1").html(), deadline: Instant::now() + COMPARING_TIME };
    let layouts = [
        ("Side by side", "s", Layout::Split),
        ("Unified", "u", Layout::Unified),
        ("Old", "o", Layout::Old),
        ("New", "n", Layout::New),
    ];
    let options = vec![
        layouts.map(|(label, code, choice)| Link::new(label, with("format", code)).current(choice == layout)).into(),
        vec![
            Link::new("Changes", reader.url().without("full")).current(!is_whole),
            Link::new("Whole file", with("full", "1")).current(is_whole),
        ],
        vec![
            Link::new("Patch", with("format", "text")),
            Link::new("Download", with("format", "text").param("action", "download")),
        ],
    ];
    respond::html(&DiffPage {
        page: Page::new(reader, "diff").about(&path),
        header: PathHeader::new(reader, &path, Tab::Other),
        comparison: Comparison::new(&path, &old.bytes(&place)?, &new.bytes(&place)?, &style),
        old: old.link(&place),
        new: new.link(&place),
        options,
    })
}

pub(super) fn patch(reader: &Reader, patch: Vec<u8>, name: &str) -> Response {
    let is_download = reader.params.get("action") == Some("download");
    let disposition = is_download.then(|| [(header::CONTENT_DISPOSITION, respond::attachment(name))]);
    (disposition, respond::bytes("text/plain; charset=utf-8", patch)).into_response()
}
