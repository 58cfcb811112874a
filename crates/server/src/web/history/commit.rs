//! `/commit`: one commit's message and everything that it changed.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Change, ChangeKind, Changeset, Commit, Diff, Kept, Person, format};

use super::comparison::{Comparison, Layout, Style};
use super::links::HistoryLinks;
use crate::http::{Error, HttpRequest, Link, Result, Url, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::Page;

const FILES_PER_PAGE: usize = 50;
const CONTEXT_LINES: usize = 3;
/// A larger diff is left to a page of its own.
const LARGEST_DIFF_HTML_BYTES: usize = 512 << 10;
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
    comparison: Comparison,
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
        files: files(links, &changeset, &changes[start..end], layout)?,
        pages: earlier.into_iter().chain(later).collect(),
    })
}

fn files(
    links: HistoryLinks,
    Changeset { source, commit, .. }: &Changeset,
    changes: &[Change],
    layout: Layout,
) -> Result<Vec<ChangedFile>> {
    let file = |(change, lines): (&Change, Diff)| {
        let url = (change.new.is_some() && !change.is_submodule).then(|| links.file(&commit.id, &change.path));
        let diff = links.diff(commit, change).filter(|_| !change.is_submodule);
        let whole_url = diff.clone().map(|url| url.param("full", 1).to_string()).unwrap_or_default();
        let drawn = Comparison::new(&lines, &Style { layout, context: Some(CONTEXT_LINES), whole_url })?;
        let comparison = if drawn.html.len() > LARGEST_DIFF_HTML_BYTES { Comparison::remark(LEFT_OUT) } else { drawn };
        Ok(ChangedFile { path: change.path.clone(), url, diff, event: event(&change.kind), comparison })
    };
    changes.iter().zip(links.request.visit.diffs(source, changes)?).map(file).collect()
}
