//! "Lines Matching": every line of one file that a query selects.

use askama::Template;
use axum::response::Response;
use refscope_search::{LineKind, LineOptions, Query, Request, lines_of};
use refscope_store::Slot;

use super::{OptionGroup, with_request};
use crate::pages::{Link, Page, PathHeader, Tab};
use crate::tree::Entry;
use crate::{Reader, Result, format, render, respond};

/// The most matching lines that a page shows of one file.
pub(super) const MOST_LINES: usize = 50_000;
const LONGEST_LINE_BYTES: usize = 1000;

#[derive(Template)]
#[template(path = "more.html")]
struct MorePage {
    page: Page,
    header: PathHeader,
    query: Query,
    summary: String,
    options: [OptionGroup; 2],
    notices: Vec<String>,
    lines: String,
}

pub(super) fn page(reader: &Reader) -> Result<Response> {
    let request = super::request(&reader.params);
    match reader.locate(&reader.path)? {
        Entry::Directory(directory) => Ok(respond::redirect(reader.urls.xref(&directory.path))),
        Entry::File(_) if request.is_empty() => Ok(respond::redirect(reader.urls.xref(&reader.path))),
        Entry::File(slot) => super::explaining(reader, &request, lines(reader, slot, &request)),
    }
}

fn lines(reader: &Reader, slot: Slot, request: &Request) -> Result<Response> {
    let (query, context) = (Query::parse(request)?, super::context(&reader.params)?);
    let line_options = LineOptions { limit: Some(MOST_LINES), context, syntax: true };
    let hit = lines_of(&reader.view, slot, &query, &line_options, super::options(reader))?;
    let mut lines = String::new();
    render::matching_lines(&mut lines, reader, &hit.path, &hit.lines, LONGEST_LINE_BYTES);

    let page = Page::new(reader, "more").about(&hit.path);
    let search = |request: Request| with_request(reader.urls.route("/search"), &request).param("xrd", 1);
    let everywhere = Request { projects: Vec::new(), dir: String::new(), ..request.clone() };
    let wider = vec![
        Link::new("this directory", search(Request { dir: page.directory.clone(), ..everywhere.clone() })),
        Link::new("this project", search(Request { projects: vec![page.project().to_owned()], ..everywhere.clone() })),
        Link::new("everywhere", search(everywhere)),
    ];
    let here = with_request(reader.urls.to("/more", &hit.path), request);
    let cut = format!(
        "Only the first {} are shown. An export of the search has them all.",
        format::count(MOST_LINES, "line")
    );
    respond::html(&MorePage {
        header: PathHeader::new(reader, &hit.path, Tab::Other),
        page,
        query,
        summary: format::count(hit.lines.iter().filter(|line| line.kind != LineKind::Context).count(), "line"),
        options: [
            OptionGroup::context(context, |lines| here.clone().param("context", lines)),
            OptionGroup { label: "Search", links: wider },
        ],
        notices: hit.has_more.then_some(cut).into_iter().collect(),
        lines,
    })
}
