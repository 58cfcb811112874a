//! `/xref`: chooses the page for a path.

use axum::response::Response;
use refscope_browse::{IndexedFile, Node, OpenPin};

use super::source::{FileSource, SourceView};
use crate::http::{HttpRequest, Result, address, respond};

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    // A pin of an old revision keeps the text, so that it opens even when the repository has lost the commit.
    if let Some((id, commit)) = request.params.get("pin").zip(request.params.commit())
        && let OpenPin { question, text: Some(text), .. } = request.visit.open_pin(id, address::parse)?
        && (question.subject(), question.commit()) == (&request.path, Some(commit))
    {
        return SourceView::new(&request.path, FileSource::Bytes(&text)).page(request);
    }
    if let Some(url) = super::history::revision::detour(request)? {
        return Ok(respond::redirect(url));
    }
    if request.params.commit().is_some() || (request.params.flag("a") && !request.path.ends_with('/')) {
        return super::history::revision::page(request);
    }
    if request.path == "/" {
        request.visit.require_revision()?;
    }
    match request.visit.locate(&request.path)? {
        Node::Directory(directory) if directory.path == request.path => super::directory::page(request, &directory),
        Node::Directory(directory) => {
            Ok(respond::redirect(request.urls.xref(&directory.path).params(request.params.iter())))
        }
        Node::File(file) => of_file(request, file),
    }
}

fn of_file(request: &HttpRequest, file: IndexedFile) -> Result<Response> {
    let path = &*file.path;
    if let Some(place) = request.params.get("go") {
        return super::symbols::jump::go(request, file, place);
    }
    // A local's definition links here, because a relative link is so much shorter than one to `/more`.
    if request.params.get("refs").is_some() {
        return Ok(respond::redirect(request.urls.to("/more", path).params(request.params.search().request.pairs())));
    }
    if let Some(offset) = request.params.number::<usize>("mo")?.filter(|_| request.params.get("fi").is_none()) {
        let text = file.text()?;
        let line = text.as_str().chars().take(offset).filter(|&character| character == '\n').count() as u32 + 1;
        return Ok(respond::redirect(request.url().param("fi", line).line(line)));
    }
    SourceView::new(path, FileSource::Index(file)).page(request)
}
