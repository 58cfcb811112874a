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
#[utoipa::path(get, path = "", tag = "files", params(("path" = Option<String>, Query, description = "`/project/directory`; `/` by default")), responses((status = 200, body = Tree)))]
pub(crate) fn tree(request: &HttpRequest) -> Result<Response> {
    let children = request.visit.children(&request.visit.directory(request.params.get("path").unwrap_or("/"))?);
    let entries = children.iter().map(|node| {
        let path = node.path();
        TreeEntry { name: paths::name(path), path, kind: node.kind(), url: request.urls.xref(path).to_string() }
    });
    respond::json(&Tree { entries: entries.collect() })
}

#[derive(Serialize, ToSchema)]
struct Outline {
    symbols: Vec<OutlineItem>,
}

/// What a file declares, in order, without its locals.
#[utoipa::path(get, path = "", tag = "files", params(FilePath), responses((status = 200, body = Outline)))]
pub(crate) fn outline(request: &HttpRequest) -> Result<Response> {
    respond::json(&Outline { symbols: request.visit.file(request.params.required("path")?)?.outline()? })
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
