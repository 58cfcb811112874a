//! `/history`: the commits of a file or directory.

use askama::Template;
use axum::response::Response;
use refscope_browse::{ChangeKind, Commit, CommitLog, Kept, format, paths};

use super::links::HistoryLinks;
use crate::http::{HttpRequest, Link, Result, Url, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::Page;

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

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let (start, count) = request.params.log_page();
    let CommitLog { mount, path, commits, has_older, .. } = match request.kept() {
        Some(Kept::Log(log)) => log,
        _ => request.visit.commit_log(&request.path, request.params.commit(), start, count)?,
    };
    if path != request.path {
        return Ok(respond::redirect(request.urls.to("/history", &path).params(request.params.iter())));
    }
    let links = HistoryLinks { request, mount: &mount };
    let turn = |label, start| {
        let url = ["start", "r1", "r2", "pin"].into_iter().fold(request.url(), Url::without);
        Link::new(label, url.param("start", start))
    };
    let newer = (start > 0).then(|| turn("Newer", start.saturating_sub(count)));
    let older = has_older.then(|| turn("Older", start + count));
    let number = |name| request.params.number::<usize>(name).ok().flatten();
    let chosen =
        [("r1", 1), ("r2", 0)].map(|(name, default)| number(name).map_or(default, |row| row.saturating_sub(start)));
    let [old, new] = chosen.map(|row| row.min(commits.len() - 1));
    let rows = commits
        .iter()
        .enumerate()
        .map(|(index, commit)| Ok(Row { is_old: index == old, is_new: index == new, ..row(links, commit, &path)? }));
    respond::html(&LogPage {
        page: Page::new(request, "history").about(&path),
        header: PathHeader::new(request, &path, Tab::History),
        name: paths::name(&path).to_owned(),
        compare: (!path.ends_with('/')).then(|| request.urls.to("/diff", &path).to_string()),
        feed: request.urls.to("/rss", &path).without("at"),
        rows: rows.collect::<Result<_>>()?,
        pages: newer.into_iter().chain(older).collect(),
    })
}

fn row(links: HistoryLinks, commit: &Commit, path: &str) -> Result<Row> {
    let change = commit.changes.first();
    let then = change.map_or(&path[links.mount.len()..], |change| &change.path);
    let is_deletion = change.is_some_and(|change| change.kind == ChangeKind::Deleted);
    let (summary, body) = links.summary_and_body(&commit.message)?;
    Ok(Row {
        short: commit.id.short().to_owned(),
        revision: if is_deletion { links.commit(&commit.id) } else { links.file(&commit.id, then) },
        commit: links.commit(&commit.id),
        diff: change.and_then(|change| links.diff(commit, change)),
        version: links.version(&commit.id, then),
        is_old: false,
        is_new: false,
        date: format::date(commit.author.time),
        time: format::time(commit.author.time, "%Y-%m-%dT%H:%M:%SZ"),
        author: commit.author.name.clone(),
        signature: format::person(&commit.author),
        tags: commit.tags.clone(),
        event: change.and_then(|change| super::commit::event(&change.kind)),
        summary,
        body,
    })
}
