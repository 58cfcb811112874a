//! "Lines Matching": every line of one file that a query selects.

use askama::Template;
use axum::response::Response;
use refscope_browse::{IndexedFile, Node, format};
use refscope_search::{LineKind, LineOptions, Query, Request};

use super::with_fields;
use crate::http::{HttpRequest, Link, Result, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::{OptionGroup, Page};
use crate::web::render;

/// The most matching lines that a page shows of one file.
pub(super) const MOST_LINES: usize = 50_000;

#[derive(Template)]
#[template(path = "more.html")]
struct MorePage {
    page: Page,
    header: PathHeader,
    query: Query,
    summary: String,
    symbol: Option<Link>,
    options: [OptionGroup; 2],
    notices: Vec<String>,
    lines: String,
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let fields = request.params.search().request;
    match request.visit.locate(&request.path)? {
        Node::Directory(directory) => Ok(respond::redirect(request.urls.xref(&directory.path))),
        Node::File(_) if fields.is_empty() => Ok(respond::redirect(request.urls.xref(&request.path))),
        Node::File(file) => super::explaining(request, &fields, lines(request, file, &fields)),
    }
}

fn lines(request: &HttpRequest, file: IndexedFile, fields: &Request) -> Result<Response> {
    let (query, context) = (Query::parse(fields).map_err(refscope_browse::Error::from)?, request.params.context()?);
    let line_options = LineOptions { limit: Some(MOST_LINES), context, syntax: true };
    let hit = request.visit.matching_lines(file, &query, &line_options)?;
    let lines = render::lines_of_file(request, &hit)?;

    let page = Page::new(request, "more").about(&hit.path);
    let search = |fields: Request| with_fields(request.urls.route("/search"), &fields).param("xrd", 1);
    let everywhere = fields.everywhere();
    let wider = vec![
        Link::new("this directory", search(Request { dir: page.directory.clone(), ..everywhere.clone() })),
        Link::new("this project", search(Request { projects: vec![page.project().to_owned()], ..everywhere.clone() })),
        Link::new("everywhere", search(everywhere)),
    ];
    let here = with_fields(request.urls.to("/more", &hit.path), fields);
    let cut = format!(
        "Only the first {} are shown. An export of the search has them all.",
        format::count(MOST_LINES, "line")
    );
    respond::html(&MorePage {
        header: PathHeader::new(request, &hit.path, Tab::Other),
        page,
        symbol: super::symbol_link(request, &query, &hit),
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
