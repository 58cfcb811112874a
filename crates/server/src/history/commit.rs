//! `/commit`: one commit's message and everything that it changed.

use std::time::Instant;

use askama::Template;
use axum::response::Response;
use refscope_vcs::{Change, ChangeKind, Commit, ObjectId, Person};

use super::comparison::{Comparison, Layout, Style};
use super::lines::COMPARING_TIME;
use super::{Place, diff, moment, signature};
use crate::pages::{Link, Page, PathHeader, Tab};
use crate::urls::Url;
use crate::{Error, Reader, Result, respond};

const FILES_PER_PAGE: usize = 50;
const CONTEXT_LINES: usize = 3;
/// A larger file, or a larger diff, is left to a page of its own.
const LARGEST_FILE_BYTES: u64 = 4 << 20;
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

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let place = Place::of(reader, &reader.path)?;
    let id = place.commit(reader.params.commit())?;
    let commit = place.repository.commits(&[&id])?.pop();
    // The rest of a repository may be another project, with other readers.
    let commit = commit.filter(|commit| place.repository.prefix().is_empty() || !commit.changes.is_empty());
    let commit =
        commit.ok_or_else(|| Error::not_found(format!("Commit {} changed nothing in {}.", id.short(), place.mount)))?;
    let changes: Vec<&Change> = commit.changes.iter().filter(|change| place.shows(change)).collect();
    let layout = match reader.params.get("format").unwrap_or("u") {
        "s" | "sdiff" => Layout::Split,
        "u" | "udiff" => Layout::Unified,
        "t" | "text" => {
            return Ok(diff::patch(reader, patch(&place, &commit, &changes)?, &format!("{}.diff", id.short())));
        }
        other => return Err(Error::bad_request(format!("`format` must be s, u or t, not `{other}`."))),
    };
    let start = reader.params.number::<usize>("start")?.unwrap_or(0).min(changes.len());
    let end = changes.len().min(start + FILES_PER_PAGE);
    let with = |name, value: &dyn std::fmt::Display| reader.url().without(name).param(name, value);
    let earlier = (start > 0).then(|| Link::new("Earlier files", with("start", &start.saturating_sub(FILES_PER_PAGE))));
    let later = (end < changes.len()).then(|| Link::new("More files", with("start", &end)));
    let mut extent = format!("{} changed", crate::format::count(changes.len(), "file"));
    extent.extend((commit.parents.len() > 1).then_some(" from the first parent"));
    extent.extend((end - start < changes.len()).then(|| format!("; these are {} to {end}", start + 1)));

    let links = place.links();
    let mut elsewhere =
        vec![Link::new("Patch", with("format", &"text")), Link::new("Browse files", place.file_url(&id, ""))];
    elsewhere.extend(
        links.upstream_commit(id.as_str()).filter(|_| place.is_outermost()).map(|url| Link::new("Upstream", url)),
    );
    let layouts = [("Unified", "u", Layout::Unified), ("Side by side", "s", Layout::Split)];
    let layouts =
        layouts.map(|(label, code, choice)| Link::new(label, with("format", &code)).current(choice == layout));
    let person = |role, person: &Person| (role, signature(person), moment(person.time, "%d-%b-%Y %H:%M UTC"));
    let committer = (commit.committer != commit.author).then(|| person("Committer", &commit.committer));
    let (summary, body) = place.links().summary_and_body(&commit.message);
    respond::html(&CommitPage {
        page: Page::new(reader, "commit").about(&place.mount),
        header: PathHeader::new(reader, &place.mount, Tab::Other),
        commit: &commit,
        summary,
        body,
        people: [person("Author", &commit.author)].into_iter().chain(committer).collect(),
        parents: commit.parents.iter().map(|parent| Link::new(parent.short(), place.commit_url(parent))).collect(),
        options: vec![layouts.into(), elsewhere],
        extent,
        files: files(&place, &commit, &changes[start..end], layout)?,
        pages: earlier.into_iter().chain(later).collect(),
    })
}

fn patch(place: &Place, commit: &Commit, shown: &[&Change]) -> Result<Vec<u8>> {
    let parent = commit.parents.first();
    if shown.len() == commit.changes.len() {
        return Ok(place.repository.patch(parent, &commit.id, &[])?);
    }
    // A few at a time, since the paths are arguments.
    let mut patch = Vec::new();
    for changes in shown.chunks(200) {
        let paths: Vec<&str> = changes.iter().flat_map(|change| [change.old_path(), &change.path]).collect();
        patch.extend(place.repository.patch(parent, &commit.id, &paths)?);
    }
    Ok(patch)
}

fn files(place: &Place, commit: &Commit, changes: &[&Change], layout: Layout) -> Result<Vec<ChangedFile>> {
    let edited = changes.iter().filter(|change| !change.is_submodule && change.old != change.new);
    let ids: Vec<&ObjectId> = edited.flat_map(|change| [&change.old, &change.new]).flatten().collect();
    let blobs = place.repository.small_blobs(&ids, LARGEST_FILE_BYTES)?;
    let bytes = |id: &Option<ObjectId>| id.as_ref().map_or(Some(&[][..]), |id| blobs.get(id).map(Vec::as_slice));
    let deadline = Instant::now() + COMPARING_TIME;
    let file = |change: &&Change| {
        let url = (change.new.is_some() && !change.is_submodule).then(|| place.file_url(&commit.id, &change.path));
        let diff = place.diff_url(commit, change).filter(|_| !change.is_submodule);
        let whole_url = diff.clone().map(|url| url.param("full", 1).html()).unwrap_or_default();
        let style = Style { layout, context: Some(CONTEXT_LINES), whole_url, deadline };
        let comparison = if change.is_submodule {
            let [old, new] = [&change.old, &change.new]
                .map(|id| id.iter().map(|id| format!("Submodule at {id}\n")).collect::<String>());
            Comparison::new("", old.as_bytes(), new.as_bytes(), &style)
        } else if change.old == change.new {
            Comparison::remark(if change.kind == ChangeKind::Modified {
                "Only the mode differs."
            } else {
                "The content is the same."
            })
        } else {
            let drawn = bytes(&change.old)
                .zip(bytes(&change.new))
                .map(|(old, new)| Comparison::new(&change.path, old, new, &style));
            drawn
                .filter(|drawn| drawn.html.len() <= LARGEST_DIFF_HTML_BYTES)
                .unwrap_or_else(|| Comparison::remark(LEFT_OUT))
        };
        ChangedFile { path: change.path.clone(), url, diff, event: event(&change.kind), comparison }
    };
    Ok(changes.iter().map(file).collect())
}
