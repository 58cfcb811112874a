//! A directory's entries, a file's outline, and the files that include it.

use axum::response::Response;
use refscope_browse::{OutlineItem, paths};
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::openapi::FilePath;
use crate::http::{HttpRequest, Result, respond};

#[derive(Serialize, ToSchema)]
struct Tree<'a> {
    /// Directories first, each kind in alphabetical order.
    entries: Vec<TreeEntry<'a>>,
    /// How many entries the directory has.
    total: usize,
}

#[derive(Serialize, ToSchema)]
struct TreeEntry<'a> {
    name: &'a str,
    /// A directory's ends in a slash.
    path: &'a str,
    /// `directory`, `file` or `link`.
    kind: &'static str,
    /// Its page.
    url: String,
}

/// What a directory holds. `/` holds the projects.
#[utoipa::path(get, path = "", tag = "files", params(("path" = Option<String>, Query, description = "`/project/directory`; `/` by default"), ("start" = Option<u32>, Query, description = "How many entries to pass over"), ("n" = Option<u32>, Query, description = "How many entries to give; all by default")), responses((status = 200, body = Tree)))]
pub(crate) fn tree(request: &HttpRequest) -> Result<Response> {
    let children = request.visit.children(&request.visit.directory(request.params.get("path").unwrap_or("/"))?);
    let (start, count) = (request.params.number("start")?.unwrap_or(0), request.params.number("n")?);
    let entries = children.iter().skip(start).take(count.unwrap_or(usize::MAX)).map(|node| {
        let path = node.path();
        TreeEntry { name: paths::name(path), path, kind: node.kind(), url: request.urls.xref(path).to_string() }
    });
    respond::json(&Tree { entries: entries.collect(), total: children.len() })
}

#[derive(Serialize, ToSchema)]
struct Outline {
    symbols: Vec<OutlineItem>,
}

/// What a file declares, in order, without its locals.
#[utoipa::path(get, path = "", tag = "files", params(FilePath), responses((status = 200, body = Outline)))]
pub(crate) fn outline(request: &HttpRequest) -> Result<Response> {
    let file = request.visit.file(request.params.required("path")?)?;
    let _memory = request.visit.reserve_for_listing(file)?;
    respond::json(&Outline { symbols: file.outline()? })
}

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

/// The files that include a file directly.
#[utoipa::path(get, path = "", tag = "files", params(FilePath), responses((status = 200, body = Includers)))]
pub(crate) fn includers(request: &HttpRequest) -> Result<Response> {
    let includers = request.visit.includers(request.visit.file(request.params.required("path")?)?)?;
    respond::json(&Includers { includers: includers.into_iter().map(|(path, line)| Includer { path, line }).collect() })
}
