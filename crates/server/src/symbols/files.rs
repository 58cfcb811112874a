//! The files that include a file, and the switch between header and source.

use askama::Template;
use axum::response::Response;
use refscope_store::Slot;
use serde::Serialize;
use utoipa::ToSchema;

use crate::pages::{Link, Page, PathHeader, Tab};
use crate::{Error, Reader, Result, respond};

#[derive(Serialize, ToSchema)]
struct Includer<'a> {
    path: &'a str,
    /// The line of the include.
    line: u32,
}

#[derive(Serialize, ToSchema)]
struct Includers<'a> {
    includers: Vec<Includer<'a>>,
}

fn file(reader: &Reader) -> Result<Slot> {
    reader.file(reader.params.required("path")?)
}

fn includers(reader: &Reader, slot: Slot) -> Result<Vec<Includer<'_>>> {
    let includers = reader.app.resolver.includers(&reader.view, slot)?.into_iter();
    Ok(includers.map(|(slot, line)| Includer { path: &reader.view.file(slot).path, line }).collect())
}

/// The files that include a file directly.
#[utoipa::path(
    get, path = "/api/v2/includers", operation_id = "includers",
    params(("path" = String, Query, description = "The file, as `/project/directory/name`")),
    responses((status = 200, body = Includers))
)]
pub(super) fn includers_api(reader: &Reader) -> Result<Response> {
    respond::json(&Includers { includers: includers(reader, file(reader)?)? })
}

#[derive(Template)]
#[template(path = "symbols/includers.html")]
struct IncludersPage<'a> {
    page: Page,
    header: PathHeader,
    name: &'a str,
    includers: Vec<Link>,
}

pub(super) fn includers_page(reader: &Reader) -> Result<Response> {
    let slot = file(reader)?;
    let file = reader.view.file(slot);
    let link = |Includer { path, line }| Link::new(format!("{path}:{line}"), reader.urls.xref(path).line(line));
    respond::html(&IncludersPage {
        page: Page::new(reader, "includers").about(&file.path),
        header: PathHeader::new(reader, &file.path, Tab::Includers),
        name: file.name(),
        includers: includers(reader, slot)?.into_iter().map(link).collect(),
    })
}

pub(super) fn counterpart(reader: &Reader) -> Result<Response> {
    let slot = file(reader)?;
    let file = reader.view.file(slot);
    let other = reader.app.resolver.counterpart(&reader.view, slot)?.ok_or_else(|| Error {
        choices: vec![Link::new(format!("Back to {}", file.name()), reader.urls.xref(&file.path))],
        ..Error::not_found(format!("No header or source file has the name of {}.", file.name()))
    })?;
    Ok(respond::redirect(reader.urls.xref(&reader.view.file(other).path)))
}
