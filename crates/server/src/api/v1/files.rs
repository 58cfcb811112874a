//! `/api/v1/file` and `/api/v1/list`.

use axum::http::{StatusCode, header};
use axum::response::Response;
use refscope_browse::{Content, Definition, IndexedFile, Node, paths};
use refscope_syntax::Language;
use serde::Serialize;
use utoipa::ToSchema;

use crate::api::openapi::FilePath;
use crate::http::{Error, HttpRequest, Result, respond};

const BYTES: &str = "application/octet-stream";

/// A file's exact bytes. A client that accepts only text gets 406 for a binary file.
#[utoipa::path(
    get, path = "", tag = "files", params(FilePath),
    responses((status = 200, content((String = "text/plain"), ("application/octet-stream"))))
)]
pub(crate) fn content(request: &HttpRequest) -> Result<Response> {
    let file = stored_file(request)?;
    let accept = request.headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or("*/*");
    let (takes_text, takes_bytes) = (accept.contains("text/"), accept.contains(BYTES));
    let is_text = file.language != Language::BINARY;
    if !is_text && takes_text && !takes_bytes && !accept.contains("*/*") {
        return Err(Error::new(StatusCode::NOT_ACCEPTABLE, format!("{} is not text; accept {BYTES}.", file.path)));
    }
    let media_type = if is_text && (takes_text || !takes_bytes) { respond::TEXT } else { BYTES };
    let mut response = respond::file(request, file, media_type)?;
    response.headers_mut().append(header::VARY, header::ACCEPT.into());
    Ok(response)
}

/// `PLAIN` for text. A binary file has no genre, and is 404.
#[utoipa::path(get, path = "", tag = "files", params(FilePath), responses((status = 200, body = String)))]
pub(crate) fn genre(request: &HttpRequest) -> Result<Response> {
    let file = stored_file(request)?;
    if file.language == Language::BINARY {
        return Err(Error::not_found(format!("{} is not text, so it has no genre.", file.path)));
    }
    Ok(respond::bytes(respond::TEXT, "PLAIN"))
}

/// What a file defines, in order of position.
#[utoipa::path(get, path = "", tag = "files", params(FilePath), responses((status = 200, body = [Definition])))]
pub(crate) fn definitions(request: &HttpRequest) -> Result<Response> {
    let file = request.visit.file(request.params.required("path")?)?;
    let _memory = request.visit.reserve_for_listing(file)?;
    respond::json(&file.definitions()?)
}

fn stored_file(request: &HttpRequest) -> Result<IndexedFile<'_>> {
    let file = request.visit.file(request.params.required("path")?)?;
    match &file.content {
        Content::Document(_) => Ok(file),
        Content::Link(target) => Err(Error::not_found(format!("{} is a symbolic link to {target}.", file.path))),
        Content::Skipped(reason) => Err(Error::not_found(format!("{} is not indexed: {reason}.", file.path))),
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListEntry {
    path: String,
    /// For a directory, the lines of all the files below it.
    num_lines: u64,
    /// Those of them that are neither blank nor only comments. Null for the projects of a large cluster.
    #[schema(required)]
    loc: Option<u64>,
    /// Milliseconds since 1970; for a directory, those of its newest file.
    date: i64,
    /// Always null.
    #[schema(required)]
    description: Option<String>,
    /// Always empty.
    path_description: String,
    is_directory: bool,
    /// In bytes; null for a directory.
    #[schema(required)]
    size: Option<u64>,
}

/// The direct children of a directory. Those of `/` are the projects.
#[utoipa::path(get, path = "", tag = "files", params(FilePath), responses((status = 200, body = [ListEntry])))]
pub(crate) fn list(request: &HttpRequest) -> Result<Response> {
    let directory = request.visit.directory(request.params.required("path")?)?;
    let entry = |(node, loc): (&Node, _)| {
        let totals = node.totals();
        ListEntry {
            path: paths::normal(node.path()),
            num_lines: totals.lines,
            loc,
            date: totals.modified.saturating_mul(1000),
            description: None,
            path_description: String::new(),
            is_directory: node.is_directory(),
            size: (!node.is_directory()).then_some(totals.bytes),
        }
    };
    let children = request.visit.children(&directory);
    respond::json(&children.iter().zip(request.visit.code_lines(&children)?).map(entry).collect::<Vec<_>>())
}
