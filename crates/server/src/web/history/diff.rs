//! `/diff`: two revisions of one file, as a page or as a patch.

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use refscope_browse::{FileChange, Kept, ObjectId, paths};

use super::links::HistoryLinks;
use super::table::{DrawnDiff, Layout, Style};
use crate::http::{Error, HttpRequest, Link, Result, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::Page;

const CONTEXT_LINES: usize = 8;
const MOST_LINKED_NAMES: usize = 20_000;

#[derive(Template)]
#[template(path = "history/diff.html")]
struct DiffPage {
    page: Page,
    header: PathHeader,
    old: Link,
    new: Link,
    options: Vec<Vec<Link>>,
    remark_on_names: Option<&'static str>,
    drawn: DrawnDiff,
}

fn link(links: HistoryLinks, commit: &ObjectId, path: &str, exists: bool) -> Link {
    if exists {
        Link::new(format!("{path} @ {}", commit.short()), links.file(commit, path))
    } else {
        Link::new(format!("absent @ {}", commit.short()), links.commit(commit))
    }
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    if request.visit.find(&request.path).is_some_and(|node| node.is_directory())
        && request.params.versions()?.iter().all(|version| !version.contains('@'))
    {
        return Ok(respond::redirect(request.urls.to("/compare", &request.path).params(request.params.iter())));
    }
    let file = match request.kept() {
        Some(Kept::Diff(file)) => file,
        _ => request.visit.file_change(&request.path, &request.params.versions()?)?,
    };
    let FileChange { source, path, commits: [old, new], change, .. } = &file;
    let links = HistoryLinks { request, mount: &source.mount };
    let layout = match request.params.get("format").unwrap_or("s") {
        "s" | "sdiff" => Layout::Split,
        "u" | "udiff" => Layout::Unified,
        "o" | "old" => Layout::Old,
        "n" | "new" => Layout::New,
        "t" | "text" => {
            let name = format!("{}@{}-{}.diff", paths::name(path), old.short(), new.short());
            return Ok(patch(request, request.visit.file_patch(&file)?, &name));
        }
        other => return Err(Error::bad_request(format!("`format` must be s, u, o, n or t, not `{other}`."))),
    };
    let is_whole = request.params.flag("full");
    let with = |name, value| request.url().without(name).param(name, value);
    let context = (!is_whole).then_some(CONTEXT_LINES);
    let (whole_url, name_urls) = (with("full", "1").to_string(), links.names([Some(old), Some(new)], change));
    let style = Style { layout, context, whole_url, name_urls, most_names: MOST_LINKED_NAMES };
    let last_with_file =
        request.visit.find(path).is_none().then(|| if change.new.is_some() { new } else { old }.as_str());
    let layouts = [
        ("Side by side", "s", Layout::Split),
        ("Unified", "u", Layout::Unified),
        ("Old", "o", Layout::Old),
        ("New", "n", Layout::New),
    ];
    let options = vec![
        layouts.map(|(label, code, choice)| Link::new(label, with("format", code)).current(choice == layout)).into(),
        vec![
            Link::new("Changes", request.url().without("full")).current(!is_whole),
            Link::new("Whole file", with("full", "1")).current(is_whole),
        ],
        vec![
            Link::new("Patch", with("format", "text")),
            Link::new("Download", with("format", "text").param("action", "download")),
        ],
    ];
    let diff = request
        .visit
        .diffs(source, std::slice::from_ref(change))?
        .next()
        .ok_or_else(|| Error::internal("a change has no diff"))?;
    respond::html(&DiffPage {
        page: Page::new(request, "diff").about(path),
        header: PathHeader::in_commit(request, path, Tab::Other, last_with_file),
        remark_on_names: links.remark_on_names([old, new]),
        drawn: DrawnDiff::new(&diff, &style)?,
        old: link(links, old, change.old_path(), change.old.is_some()),
        new: link(links, new, &change.path, change.new.is_some()),
        options,
    })
}

pub(super) fn patch(request: &HttpRequest, patch: Vec<u8>, name: &str) -> Response {
    let is_download = request.params.get("action") == Some("download");
    let disposition = is_download.then(|| [(header::CONTENT_DISPOSITION, respond::attachment(name))]);
    (disposition, respond::bytes("text/plain; charset=utf-8", patch)).into_response()
}
