//! `?r=` and `?a=true`: a file or directory as a commit has it, and its blame.

use askama::Template;
use axum::response::Response;
use refscope_browse::{GitEntry, GitEntryKind, History, Node, ObjectId, format, paths};

use super::links::HistoryLinks;
use crate::http::{HttpRequest, Link, Result, Url, respond};
use crate::web::directory::PAGE_ENTRIES;
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::Page;
use crate::web::paging;
use crate::web::source::{FileSource, Notice, SourceView};

/// Where an address of `/xref` leads instead, if it names its line by another version's, or as [`as_commit`].
pub(crate) fn detour(request: &HttpRequest) -> Result<Option<Url>> {
    let (visit, params) = (&request.visit, &request.params);
    if let Some(from) = params.get("from")
        && let Some(line) = params.number("line")?
    {
        let line = visit.follow_line(from, line, &request.path, params.commit())?;
        // With the line in its address, the page's own link to the current version can keep it.
        let url = request.url().without("from").without("line").params(params.commit().map(|_| ("line", line)));
        return Ok(Some(url.line(line)));
    }
    as_commit(request)
}

/// The same address with `r=`, if its `rev=` is not indexed but the repository has it.
pub(crate) fn as_commit(request: &HttpRequest) -> Result<Option<Url>> {
    let (default, Some(revision)) = request.visit.or_repository(&request.path) else { return Ok(None) };
    let revision = request.params.commit().unwrap_or(revision);
    match default.history(&request.path).and_then(|history| history.commit(Some(revision))) {
        Err(error) if error.kind == refscope_browse::ErrorKind::Unavailable => Err(error.into()),
        commit => Ok(commit.is_ok().then(|| request.url().without("rev").without("r").param("r", revision))),
    }
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let Some(revision) = request.params.commit() else {
        let (file, history) = (request.visit.file(&request.path)?, request.visit.history(&request.path)?);
        return show(
            request,
            &history,
            (&history.tip, &history.path),
            &file.bytes()?,
            SourceView::new(&file.path, FileSource::Index(file)),
        );
    };
    let history = request.visit.history(&request.path)?;
    let links = HistoryLinks { request, mount: &history.mount };
    if let Some(place) = request.params.get("go") {
        return super::names::go(request, &history, &history.commit(Some(revision))?, place);
    }
    let (commit, entry) = history.in_revision(revision)?;
    if entry.kind == GitEntryKind::Directory {
        return directory(links, &history, &commit);
    }
    let (path, bytes) = (history.own_path(false), history.bytes(&entry)?);
    let indexed_as = request.visit.indexed_revision(&history.mount, &commit);
    let own = request.showing(&request.visit.in_revision(indexed_as.unwrap_or(request.visit.revision())));
    // Most links from OpenGrok name a file's latest revision, and then the page can have all that the index knows.
    let origin = match own.visit.find(&path) {
        Some(Node::File(file)) if file.document().is_some() && file.bytes()? == bytes => FileSource::Index(file),
        _ => FileSource::Bytes(&bytes),
    };
    let (mut source, mut notice) = (SourceView::new(&path, origin), notice(links, &history, &commit)?);
    let is_indexed = matches!(origin, FileSource::Index(_)) && (indexed_as.is_some() || commit == history.tip);
    source.commit = (!is_indexed).then_some(&commit);
    if entry.path != history.path {
        notice.text += &format!(" The file was then {}.", history.full(&entry.path));
    }
    if entry.kind == GitEntryKind::Link {
        notice.text += " It is a symbolic link, and its target is shown.";
    }
    let is_current = request.visit.find(&path).is_some_and(|node| !node.is_directory());
    match if is_current { Some(path.clone()) } else { history.renamed_since(&commit)? } {
        Some(current) => {
            let place = request
                .params
                .get("line")
                .map(|line| [("from", links.version(&commit, &entry.path)), ("line", line.to_owned())]);
            let url = request.urls.xref(&current).params(request.params.flag("a").then_some(("a", true)));
            notice.links.push(Link::new("Current version", url.params(place.into_iter().flatten())));
        }
        None => notice.text += " The file is not in the current version.",
    }
    source.notices.push(notice);
    show(&own, &history, (&commit, &entry.path), &bytes, source)
}

/// `file` is the commit and the path to blame, if blame is asked for.
fn show(
    request: &HttpRequest,
    history: &History,
    file: (&ObjectId, &str),
    bytes: &[u8],
    source: SourceView,
) -> Result<Response> {
    if !request.params.flag("a") {
        return source.page(request);
    }
    let annotation = history.annotate(file.0, file.1, bytes, request.params.get("ignore") != Some("false"))?;
    let gutter = super::blame::gutter(&annotation, HistoryLinks { request, mount: &history.mount });
    SourceView { gutter: Some(&gutter), ..source }.page(request)
}

fn notice(links: HistoryLinks, history: &History, id: &ObjectId) -> Result<Notice> {
    let text = format!("Revision {} of {}.", id.short(), format::date(history.time_of(id)?));
    Ok(Notice { text, links: vec![Link::new("Commit", links.commit(id))] })
}

#[derive(Template)]
#[template(path = "history/directory.html")]
struct DirectoryPage {
    page: Page,
    header: PathHeader,
    notice: Notice,
    /// Each with its kind and size.
    rows: Vec<(&'static str, Link, String)>,
    slider: Vec<Link>,
}

fn directory(links: HistoryLinks, history: &History, commit: &ObjectId) -> Result<Response> {
    let (request, path) = (links.request, history.own_path(true));
    if path != request.path {
        return Ok(respond::redirect(request.urls.xref(&path).params(request.params.iter())));
    }
    let (entries, start) = (history.children(commit)?, request.params.number("start")?.unwrap_or(0));
    let row = |entry: &GitEntry| {
        let (kind, slash, size) = match entry.kind {
            GitEntryKind::Directory => ("directory", "/", String::new()),
            GitEntryKind::Submodule => ("link", "", "submodule".to_owned()),
            GitEntryKind::Link => ("link", "", format::size(entry.size)),
            GitEntryKind::File => ("file", "", format::size(entry.size)),
        };
        let name = format!("{}{slash}", paths::name(&entry.path));
        (kind, Link::new(name, links.file(commit, &format!("{}{slash}", entry.path))), size)
    };
    let parent = (!history.path.is_empty()).then(|| Link::new("..", links.file(commit, paths::parent(&history.path))));
    let mut notice = notice(links, history, commit)?;
    notice.links.extend(request.visit.find(&path).map(|_| Link::new("Current version", request.urls.xref(&path))));
    respond::html(&DirectoryPage {
        page: Page::new(request, "directory").about(&path),
        header: PathHeader::new(request, &path, Tab::Source),
        notice,
        slider: paging::slider(&links.file(commit, &history.path), start, PAGE_ENTRIES, entries.len()),
        rows: parent
            .map(|link| ("directory parent", link, String::new()))
            .into_iter()
            .chain(entries[paging::rows(start, PAGE_ENTRIES, entries.len())].iter().map(row))
            .collect(),
    })
}
