//! `/history`: the commits of a file or directory.

use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::response::Response;
use refscope_store::Cache;
use refscope_vcs::{ChangeKind, Commit, ObjectId, Repository};

use super::{Place, moment, signature};
use crate::pages::{Link, Page, PathHeader, Tab};
use crate::urls::Url;
use crate::{Error, Reader, Result, format, respond};

const PAGE_SIZE: usize = 25;
/// The most commits in one answer.
pub(super) const MOST_COMMITS: usize = 10_000;
const CACHE_MEGABYTES: u64 = 16;
/// The commits behind a hash never change, but their tags and `.mailmap` do, and a shallow clone can be deepened.
pub(super) const CACHE_TIME: Duration = Duration::from_secs(300);

type LogKey = (Repository, ObjectId, String, usize);

pub(super) struct LogCache(Cache<LogKey, Arc<[Commit]>>);

impl Default for LogCache {
    fn default() -> Self {
        let bytes_of = |log: &Arc<[Commit]>| log.iter().map(|commit| commit.message.len() + 600).sum();
        Self(Cache::new(CACHE_MEGABYTES, bytes_of).expiring(CACHE_TIME))
    }
}

impl Place<'_> {
    /// The newest `limit` commits of this file, following renames.
    pub(super) fn file_log(&self, from: &ObjectId, limit: usize) -> Result<Arc<[Commit]>> {
        let key = (self.repository.clone(), from.clone(), self.path.clone(), limit);
        let load = || Ok::<_, Error>(self.repository.file_log(from, &self.path, limit)?.into());
        self.reader.app.history.logs.0.try_get_with(&key, load)
    }

    /// `count` commits after the newest `skip`.
    pub(super) fn log(&self, from: &ObjectId, is_directory: bool, skip: usize, count: usize) -> Result<Vec<Commit>> {
        if is_directory {
            return Ok(self.repository.directory_log(from, &self.path, skip, count)?);
        }
        Ok(self.file_log(from, skip.saturating_add(count))?.iter().skip(skip).cloned().collect())
    }

    /// The paths that each commit changed, as paths of the view.
    pub(super) fn changed_paths(&self, commits: &[Commit]) -> Result<Vec<Vec<String>>> {
        let ids: Vec<_> = commits.iter().map(|commit| &commit.id).collect();
        let paths = |commit: &Commit| {
            commit.changes.iter().filter(|change| self.shows(change)).map(|change| self.full(&change.path)).collect()
        };
        Ok(self.repository.commits(&ids)?.iter().map(paths).collect())
    }
}

#[derive(Template)]
#[template(path = "history/log.html")]
struct LogPage {
    page: Page,
    header: PathHeader,
    name: String,
    /// Where the form that compares two revisions goes. A directory has none.
    compare: Option<String>,
    feed: Url,
    rows: Vec<Row>,
    pages: Vec<Link>,
}

struct Row {
    short: String,
    /// The file or directory as the commit left it.
    revision: Url,
    commit: Url,
    diff: Option<Url>,
    /// The value of its buttons for comparing.
    version: String,
    is_old: bool,
    is_new: bool,
    date: String,
    time: String,
    author: String,
    signature: String,
    tags: Vec<String>,
    /// What happened to the file, other than an edit.
    event: Option<String>,
    /// These two are HTML.
    summary: String,
    body: String,
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let place = Place::of(reader, &reader.path)?;
    let from = place.commit(reader.params.commit())?;
    let kind = place.is_directory(&from)?;
    let is_directory = kind.unwrap_or(reader.path.ends_with('/'));
    let path = if is_directory { place.directory() } else { place.full(&place.path) };
    if path != reader.path {
        return Ok(respond::redirect(reader.urls.to("/history", &path).params(reader.params.iter())));
    }
    // As in OpenGrok, a value that is no number means the default.
    let number = |name| reader.params.number::<usize>(name).ok().flatten();
    let count = number("n").filter(|&count| count > 0).unwrap_or(PAGE_SIZE).min(MOST_COMMITS);
    let start = number("start").unwrap_or(0);
    let mut commits = if place.hides(&place.path, is_directory) {
        Vec::new()
    } else {
        place.log(&from, is_directory, start, count + 1)?
    };
    if commits.is_empty() {
        reader.locate(&path)?;
        let why = if start > 0 { "has fewer commits than that" } else { "has no history: it is not in any commit" };
        return Err(Error::not_found(format!("{path} {why}.")));
    }

    let turn = |label, start| {
        Link::new(label, reader.url().without("start").without("r1").without("r2").param("start", start))
    };
    let newer = (start > 0).then(|| turn("Newer", start.saturating_sub(count)));
    let older = (commits.len() > count).then(|| turn("Older", start + count));
    commits.truncate(count);
    let chosen =
        [("r1", 1), ("r2", 0)].map(|(name, default)| number(name).map_or(default, |row| row.saturating_sub(start)));
    let [old, new] = chosen.map(|row| row.min(commits.len() - 1));
    let rows = commits.iter().enumerate().map(|(index, commit)| Row {
        is_old: index == old,
        is_new: index == new,
        ..row(&place, commit, &path)
    });
    respond::html(&LogPage {
        page: Page::new(reader, "history").about(&path),
        header: PathHeader::new(reader, &path, Tab::History),
        name: path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned(),
        compare: (!is_directory).then(|| reader.urls.to("/diff", &path).to_string()),
        feed: reader.urls.to("/rss", &path).without("at"),
        rows: rows.collect(),
        pages: newer.into_iter().chain(older).collect(),
    })
}

fn row(place: &Place, commit: &Commit, path: &str) -> Row {
    let change = commit.changes.first().filter(|change| place.shows(change));
    let then = change.map_or(&path[place.mount.len()..], |change| &change.path);
    let is_deletion = change.is_some_and(|change| change.kind == ChangeKind::Deleted);
    let (summary, body) = place.links().summary_and_body(&commit.message);
    Row {
        short: commit.id.short().to_owned(),
        revision: if is_deletion { place.commit_url(&commit.id) } else { place.file_url(&commit.id, then) },
        commit: place.commit_url(&commit.id),
        diff: change.and_then(|change| place.diff_url(commit, change)),
        version: place.version(&commit.id, then),
        is_old: false,
        is_new: false,
        date: format::date(commit.author.time),
        time: moment(commit.author.time, "%Y-%m-%dT%H:%M:%SZ"),
        author: commit.author.name.clone(),
        signature: signature(&commit.author),
        tags: commit.tags.clone(),
        event: change.and_then(|change| super::commit::event(&change.kind)),
        summary,
        body,
    }
}
