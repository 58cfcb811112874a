//! `/commit`: one commit's message and everything that it changed.

use std::time::Duration;

use askama::Template;
use axum::response::Response;
use refscope_browse::{Change, ChangeKind, ChangedFunction, Changeset, Commit, Diff, ErrorKind, Kept, Person, format};

use super::links::HistoryLinks;
use super::table::{DrawnDiff, Layout, Style};
use crate::http::{Error, HttpRequest, Link, Result, Url, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::Page;

const FILES_PER_PAGE: usize = 50;
const CONTEXT_LINES: usize = 3;
/// A larger diff is left to a page of its own.
const LARGEST_DIFF_HTML_BYTES: usize = 768 << 10;
const MOST_LINKED_NAMES: usize = 2000;
const MOST_FUNCTIONS: usize = 50;
/// The search for the first tag can walk the whole history. A page waits the longer time only if asked to.
const TAG_TIMES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];
const LEFT_OUT: &str = "This change is too large to show here.";

#[derive(Template)]
#[template(path = "history/commit.html")]
struct CommitPage<'a> {
    page: Page,
    header: PathHeader,
    commit: &'a Commit,
    /// These two are HTML.
    summary: String,
    body: String,
    /// Role, signature and time.
    people: Vec<(&'static str, String, String)>,
    parents: Vec<Link>,
    first_tag: FirstTag,
    remark_on_names: Option<&'static str>,
    options: Vec<Vec<Link>>,
    extent: String,
    files: Vec<ChangedFile>,
    pages: Vec<Link>,
}

struct ChangedFile {
    path: String,
    url: Option<Url>,
    diff: Option<Url>,
    event: Option<String>,
    /// Each leads to its history. `None` if they could not be read.
    functions: Option<Vec<(Link, Option<&'static str>)>>,
    drawn: DrawnDiff,
}

enum FirstTag {
    Found(Link),
    NotYet,
    /// It leads to the same page, with more time to search.
    Late(Url),
    /// The system has no tags, or only a pin has the commit.
    Unknown,
}

/// What a change did, other than edit the file.
pub(super) fn event(kind: &ChangeKind) -> Option<String> {
    match kind {
        ChangeKind::Modified => None,
        ChangeKind::Added => Some("added".to_owned()),
        ChangeKind::Deleted => Some("deleted".to_owned()),
        ChangeKind::Renamed(from) => Some(format!("renamed from {from}")),
        ChangeKind::Copied(from) => Some(format!("copied from {from}")),
    }
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    if let Some(url) = super::revision::as_commit(request)? {
        return Ok(respond::redirect(url));
    }
    let changeset = match request.kept() {
        Some(Kept::Commit(changeset)) => changeset,
        _ => request.visit.changeset(&request.path, request.params.commit())?,
    };
    let (Changeset { source, commit, .. }, changes) = (&changeset, &changeset.commit.changes);
    let (links, id) = (HistoryLinks { request, mount: &source.mount }, &commit.id);
    let layout = match request.params.get("format").unwrap_or("u") {
        "s" | "sdiff" => Layout::Split,
        "u" | "udiff" => Layout::Unified,
        "t" | "text" => {
            return Ok(super::diff::patch(request, request.visit.patch(&changeset)?, &format!("{}.diff", id.short())));
        }
        other => return Err(Error::bad_request(format!("`format` must be s, u or t, not `{other}`."))),
    };
    let start = request.params.number::<usize>("start")?.unwrap_or(0).min(changes.len());
    let end = changes.len().min(start + FILES_PER_PAGE);
    let with = |name, value: &dyn std::fmt::Display| request.url().without(name).param(name, value);
    let earlier = (start > 0).then(|| Link::new("Earlier files", with("start", &start.saturating_sub(FILES_PER_PAGE))));
    let later = (end < changes.len()).then(|| Link::new("More files", with("start", &end)));
    let mut extent = format!("{} changed", format::count(changes.len(), "file"));
    extent.extend((commit.parents.len() > 1).then_some(" from the first parent"));
    extent.extend((end - start < changes.len()).then(|| format!("; these are {} to {end}", start + 1)));

    let mut elsewhere =
        vec![Link::new("Patch", with("format", &"text")), Link::new("Browse files", links.file(id, ""))];
    elsewhere.extend(request.visit.upstream_commit(links.mount, id).map(|url| Link::new("Upstream", url)));
    let layouts = [("Unified", "u", Layout::Unified), ("Side by side", "s", Layout::Split)];
    let layouts =
        layouts.map(|(label, code, choice)| Link::new(label, with("format", &code)).current(choice == layout));
    let person =
        |role, person: &Person| (role, format::person(person), format::time(person.time, "%d-%b-%Y %H:%M UTC"));
    let committer = (commit.committer != commit.author).then(|| person("Committer", &commit.committer));
    let (summary, body) = links.summary_and_body(&commit.message)?;
    let (files, first_tag) = std::thread::scope(|scope| {
        let search = scope.spawn(|| first_tag(links, &changeset));
        let files = files(links, &changeset, &changes[start..end], layout);
        (files, search.join().unwrap_or(FirstTag::Unknown))
    });
    respond::html(&CommitPage {
        page: Page::new(request, "commit").about(links.mount),
        header: PathHeader::new(request, links.mount, Tab::Other),
        commit,
        summary,
        body,
        people: [person("Author", &commit.author)].into_iter().chain(committer).collect(),
        parents: commit.parents.iter().map(|parent| Link::new(parent.short(), links.commit(parent))).collect(),
        options: vec![layouts.into(), elsewhere],
        extent,
        first_tag,
        remark_on_names: links.remark_on_names(commit.parents.first().into_iter().chain([id])),
        files: files?,
        pages: earlier.into_iter().chain(later).collect(),
    })
}

fn first_tag(links: HistoryLinks, changeset: &Changeset) -> FirstTag {
    let request = links.request;
    match request.visit.first_tag(changeset, TAG_TIMES[usize::from(request.params.flag("tag"))]) {
        Ok(Some(tag)) => FirstTag::Found(Link::new(&tag, request.urls.to("/history", links.mount).param("r", &tag))),
        Ok(None) => FirstTag::NotYet,
        Err(error) if error.kind == ErrorKind::Unavailable => {
            FirstTag::Late(request.url().without("tag").param("tag", true))
        }
        Err(_) => FirstTag::Unknown,
    }
}

/// A link to the function's history, and what happened to it other than an edit.
fn function(
    links: HistoryLinks,
    follows_lines: bool,
    commit: &Commit,
    change: &Change,
    function: ChangedFunction,
) -> Option<(Link, Option<&'static str>)> {
    let (id, path, lines, event) = match function.lines {
        [old, Some(new)] => (&commit.id, &*change.path, new, old.is_none().then_some("added")),
        [old, None] => (commit.parents.first()?, change.old_path(), old?, Some("removed")),
    };
    let history = links.request.urls.to("/history", &links.full(path)).param("r", id);
    let url = match follows_lines {
        true => history.param("lines", format!("{}-{}", lines.start(), lines.end())),
        false => links.file(id, path).line(*lines.start()),
    };
    Some((Link::new(function.name, url), event))
}

fn files(
    links: HistoryLinks,
    Changeset { source, commit, .. }: &Changeset,
    changes: &[Change],
    layout: Layout,
) -> Result<Vec<ChangedFile>> {
    let follows_lines = links.request.visit.system_of(links.mount).is_some_and(|system| system.searches_changes());
    let file = |(change, lines): (&Change, Diff)| {
        let url = (change.new.is_some() && !change.is_submodule).then(|| links.file(&commit.id, &change.path));
        let diff = links.diff(commit, change).filter(|_| !change.is_submodule);
        let whole_url = diff.clone().map(|url| url.param("full", 1).to_string()).unwrap_or_default();
        let name_urls = links.names([commit.parents.first(), Some(&commit.id)], change);
        let style = Style { layout, context: Some(CONTEXT_LINES), whole_url, name_urls, most_names: MOST_LINKED_NAMES };
        let drawn = DrawnDiff::new(&lines, &style)?;
        let functions = lines.as_ref().map_or(Some(Vec::new()), |lines| lines.changed_functions());
        let functions = functions
            .map(|all| all.into_iter().filter_map(|own| function(links, follows_lines, commit, change, own)).collect());
        let drawn = if drawn.html.len() > LARGEST_DIFF_HTML_BYTES { DrawnDiff::remark(LEFT_OUT) } else { drawn };
        Ok(ChangedFile { path: change.path.clone(), url, diff, event: event(&change.kind), functions, drawn })
    };
    changes.iter().zip(links.request.visit.diffs(source, changes)?).map(file).collect()
}
