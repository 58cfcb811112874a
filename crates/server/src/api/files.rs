//! `/api/v1/file/content`, `/api/v1/file/genre` and `/api/v1/list`.

use axum::http::{StatusCode, header};
use axum::response::Response;
use refscope_store::{Content, File, Slot};
use refscope_syntax::Language;
use serde::Serialize;
use utoipa::openapi::Required;
use utoipa::openapi::path::{Parameter, ParameterBuilder, ParameterIn};
use utoipa::{IntoParams, PartialSchema, ToSchema};

use crate::tree::{Child, Entry};
use crate::{Error, Reader, Result, respond};

const BYTES: &str = "application/octet-stream";

/// Describes the `path` parameter.
pub(crate) struct FilePath;

impl IntoParams for FilePath {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let path = ParameterBuilder::new().name("path").parameter_in(ParameterIn::Query).required(Required::True);
        let path = path.description(Some("`/project/directory/name`; the first slash is optional"));
        vec![path.schema(Some(String::schema())).build()]
    }
}

/// A file's exact bytes. A client that accepts only text gets 406 for a binary file.
#[utoipa::path(
    get, path = "/api/v1/file/content", tag = "files", params(FilePath),
    responses((status = 200, content((String = "text/plain"), ("application/octet-stream"))))
)]
pub(super) fn content(reader: &Reader) -> Result<Response> {
    let (slot, file) = stored_file(reader)?;
    let accept = reader.headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or("*/*");
    let (takes_text, takes_bytes) = (accept.contains("text/"), accept.contains(BYTES));
    let is_text = file.language != Language::BINARY;
    if !is_text && takes_text && !takes_bytes && !accept.contains("*/*") {
        return Err(Error::new(StatusCode::NOT_ACCEPTABLE, format!("{} is not text; accept {BYTES}.", file.path)));
    }
    let media_type = if is_text && (takes_text || !takes_bytes) { respond::TEXT } else { BYTES };
    let mut response = respond::bytes(media_type, reader.view.bytes(slot)?);
    response.headers_mut().append(header::VARY, header::ACCEPT.into());
    Ok(response)
}

/// `PLAIN` for text. A binary file has no genre, and is 404.
#[utoipa::path(get, path = "/api/v1/file/genre", tag = "files", params(FilePath), responses((status = 200, body = String)))]
pub(super) fn genre(reader: &Reader) -> Result<Response> {
    let (_, file) = stored_file(reader)?;
    if file.language == Language::BINARY {
        return Err(Error::not_found(format!("{} is not text, so it has no genre.", file.path)));
    }
    Ok(respond::bytes(respond::TEXT, "PLAIN"))
}

fn stored_file(reader: &Reader) -> Result<(Slot, &File)> {
    let slot = reader.file(reader.params.required("path")?)?;
    let file = reader.view.file(slot);
    match &file.content {
        Content::Document(_) => Ok((slot, file)),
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
    /// Always null.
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
#[utoipa::path(get, path = "/api/v1/list", tag = "files", params(FilePath), responses((status = 200, body = [ListEntry])))]
pub(super) fn list(reader: &Reader) -> Result<Response> {
    let path = reader.params.required("path")?;
    let Entry::Directory(directory) = reader.locate(path)? else {
        return Err(Error::bad_request(format!("{path} is a file, not a directory.")));
    };
    let entry = |Child { name, entry }| {
        let (slots, size) = match entry {
            Entry::File(slot) => (slot..slot + 1, Some(reader.view.file(slot).size)),
            Entry::Directory(inner) => (inner.slots, None),
        };
        let files = slots.map(|slot| reader.view.file(slot));
        ListEntry {
            path: format!("{}{name}", directory.path),
            num_lines: files.clone().map(|file| u64::from(file.lines)).sum(),
            loc: None,
            date: files.map(|file| file.modified.saturating_mul(1000)).max().unwrap_or_default(),
            description: None,
            path_description: String::new(),
            is_directory: size.is_none(),
            size,
        }
    };
    respond::json(&reader.children(&directory).into_iter().map(entry).collect::<Vec<_>>())
}
