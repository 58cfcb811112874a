//! The files that include a file, and the switch between header and source.

use askama::Template;
use axum::response::Response;

use crate::http::{HttpRequest, Link, Result, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::Page;

#[derive(Template)]
#[template(path = "symbols/includers.html")]
struct IncludersPage<'a> {
    page: Page,
    header: PathHeader,
    name: &'a str,
    includers: Vec<Link>,
}

pub(crate) fn includers(request: &HttpRequest) -> Result<Response> {
    let file = request.visit.file(request.params.required("path")?)?;
    let link = |(path, line): (&str, u32)| Link::new(format!("{path}:{line}"), request.urls.xref(path).line(line));
    respond::html(&IncludersPage {
        page: Page::new(request, "includers").about(&file.path),
        header: PathHeader::new(request, &file.path, Tab::Includers),
        name: file.name(),
        includers: request.visit.includers(file)?.into_iter().map(link).collect(),
    })
}

pub(crate) fn counterpart(request: &HttpRequest) -> Result<Response> {
    let other = request.visit.counterpart(request.visit.file(request.params.required("path")?)?)?;
    Ok(respond::redirect(request.urls.xref(&other.path)))
}
