//! `/history`: the commits of a file or directory.

use askama::Template;
use axum::response::Response;
use refscope_browse::{ChangeKind, Commit, CommitLog, Diff, Hunk, Kept, LineDiff, LogNarrowing, Owners, paths};

use super::links::HistoryLinks;
use super::rows::{Row, row};
use super::table::{DrawnDiff, Layout, Style};
use crate::http::{HttpRequest, Link, Result, Url, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::Page;

const AUTHORS_SHOWN: usize = 3;
const CONTEXT_LINES: usize = 3;
const MOST_LINKED_NAMES: usize = 500;
/// The hunks of the later commits are left to their own diffs.
const LARGEST_HUNKS_HTML_BYTES: usize = 8 << 20;
const LEFT_OUT: &str = "This page has no room left for this change. Its diff shows it.";

#[derive(Template)]
#[template(path = "history/log.html")]
struct LogPage {
    page: Page,
    header: PathHeader,
    name: String,
    /// Where the form that compares two revisions goes. A directory has none.
    compare: Option<String>,
    feed: Url,
    /// The lines that it keeps to.
    selection: Option<Link>,
    form: Form,
    notice: Option<String>,
    /// Of how many commits, and who wrote the most of them.
    authors: Option<(usize, Vec<(Link, usize)>)>,
    owners: Vec<(Link, String)>,
    remark_on_names: Option<&'static str>,
    rows: Vec<Row>,
    pages: Vec<Link>,
}

/// The fields that narrow the log.
struct Form {
    action: String,
    hidden: Vec<(String, String)>,
    narrowing: LogNarrowing,
    searches_changes: bool,
    /// The same log with no narrowing, if this has any.
    whole: Option<Url>,
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    if let Some(url) = super::revision::as_commit(request)? {
        return Ok(respond::redirect(url));
    }
    let (asked, (start, count)) = (super::links::subject(request), request.params.log_page());
    let (mut narrowing, system) = (request.params.log_narrowing()?, request.visit.system_of(asked));
    let limited = system.filter(|system| !system.searches_changes());
    let notice = limited.zip(narrowing.lines.take_if(|_| limited.is_some())).map(|(system, _)| {
        format!("{system} cannot follow lines through its log, so these are the commits of the whole file.")
    });
    let log = match request.kept() {
        Some(Kept::Log(log)) => log,
        _ => request.visit.narrowed_log(asked, request.params.commit(), &narrowing, start, count)?,
    };
    let CommitLog { mount, path, from, commits, has_older, .. } = &log;
    if path != asked && !request.path.is_empty() {
        return Ok(respond::redirect(request.urls.to("/history", path).params(request.params.iter())));
    }
    let links = HistoryLinks { request, mount };
    let turn = |label, start| {
        let url = ["start", "r1", "r2", "pin"].into_iter().fold(request.url(), Url::without);
        Link::new(label, url.param("start", start))
    };
    let newer = (start > 0).then(|| turn("Newer", start.saturating_sub(count)));
    let older = has_older.then(|| turn("Older", start + count));
    let number = |name| request.params.number::<usize>(name).ok().flatten();
    let chosen =
        [("r1", 1), ("r2", 0)].map(|(name, default)| number(name).map_or(default, |row| row.saturating_sub(start)));
    let [old, new] = chosen.map(|row| row.min(commits.len().saturating_sub(1)));
    let (diff_of, mut room, mut rows) = (LineDiff::of_hunks(), LARGEST_HUNKS_HTML_BYTES, Vec::new());
    for (index, commit) in commits.iter().enumerate() {
        let hunks = draw_hunks(links, commit, log.hunks.get(index).map_or(&[], Vec::as_slice), &diff_of, &mut room)?;
        rows.push(Row { is_old: index == old, is_new: index == new, hunks, ..row(links, commit, path)? });
    }
    let here = request.urls.to("/history", path).params(request.params.commit().map(|revision| ("r", revision)));
    let selection = narrowing.lines.as_ref().map(|lines| {
        let file = request.urls.xref(path).params(request.params.commit().map(|revision| ("r", revision)));
        let range = format!("{}-{}", lines.start(), lines.end());
        Link::new(format!("lines {}", range.replace('-', "–")), file.line(*lines.start()).fragment(range))
    });
    let owners = |Owners { names, path, line, .. }| {
        (Link::new("CODEOWNERS", request.urls.xref(&path).line(line)), names.join(", "))
    };
    let kept = request.params.iter().filter(|(name, _)| matches!(*name, "at" | "rev" | "r" | "lines" | "n"));
    let revision = request.params.commit().map(str::to_owned).or_else(|| last_with_path(request, &log));
    respond::html(&LogPage {
        page: Page::new(request, "history").about(path),
        header: PathHeader::in_commit(request, path, Tab::History, revision.as_deref()),
        name: paths::name(path).to_owned(),
        compare: (!path.ends_with('/')).then(|| request.urls.to("/diff", path).to_string()),
        feed: request.urls.to("/rss", path).without("at"),
        remark_on_names: selection
            .as_ref()
            .and(links.remark_on_names(commits.iter().map(|commit| &commit.id).chain([from]))),
        selection,
        notice,
        authors: (start == 0 && narrowing.author.is_empty())
            .then(|| authors(&log, here.clone().log_narrowed(&narrowing))),
        owners: request.visit.owners(path)?.into_iter().map(owners).collect(),
        form: Form {
            action: request.app.urls().to("/history", path).to_string(),
            hidden: kept.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            searches_changes: limited.is_none(),
            whole: (!narrowing.is_empty()).then_some(here),
            narrowing,
        },
        rows,
        pages: newer.into_iter().chain(older).collect(),
    })
}

fn authors(log: &CommitLog, here: Url) -> (usize, Vec<(Link, usize)>) {
    let all = log.authors();
    let link = |name: &String| Link::new(name, here.clone().param("author", name));
    let main = all.iter().take(AUTHORS_SHOWN).map(|(author, count)| (link(&author.name), *count));
    (all.iter().map(|(_, count)| count).sum(), main.collect())
}

/// For a path that has left the index, the newest commit on the page in which it can still be opened.
fn last_with_path(request: &HttpRequest, log: &CommitLog) -> Option<String> {
    let newest = log.commits.first().filter(|_| request.visit.find(&log.path).is_none())?;
    let is_gone = newest.changes.first().is_none_or(|change| change.kind == ChangeKind::Deleted);
    Some(newest.parents.first().filter(|_| is_gone).unwrap_or(&newest.id).to_string())
}

fn draw_hunks(
    links: HistoryLinks,
    commit: &Commit,
    hunks: &[Hunk],
    diff_of: impl Fn(&str, &Hunk) -> Diff,
    room: &mut usize,
) -> Result<String> {
    let Some(change) = commit.changes.first() else { return Ok(String::new()) };
    let mut html = String::new();
    for hunk in hunks {
        let style = Style {
            layout: Layout::Unified,
            context: Some(CONTEXT_LINES),
            whole_url: links.file(&commit.id, &change.path).line(hunk.first_lines[1]).to_string(),
            name_urls: links.names([commit.parents.first(), Some(&commit.id)], change),
            most_names: MOST_LINKED_NAMES,
        };
        let diff = if hunk.lines.len() < *room { diff_of(&change.path, hunk) } else { Err(LEFT_OUT) };
        let drawn = DrawnDiff::new(&diff, &style)?.render()?;
        *room = room.saturating_sub(drawn.len());
        html += &drawn;
    }
    Ok(html)
}
