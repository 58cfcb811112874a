//! A file's exact bytes. Whatever they are, they cannot run as a page of this site.

use std::time::{Duration, UNIX_EPOCH};

use axum::http::header;
use axum::response::{AppendHeaders, IntoResponse, Response};
use refscope_store::Content;

use super::source::{Preview, preview_kind};
use crate::{Error, Reader, Result, respond};

/// Gives the body an origin of its own, with no scripts. An SVG picture keeps its styles.
const SANDBOX: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";

pub(super) fn as_text(reader: &Reader) -> Result<Response> {
    send(reader, "text/plain; charset=utf-8")
}

pub(super) fn as_attachment(reader: &Reader) -> Result<Response> {
    let response = send(reader, mime_guess::from_path(&reader.path).first_or_octet_stream().as_ref())?;
    let name = reader.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    Ok(([(header::CONTENT_DISPOSITION, respond::attachment(name))], response).into_response())
}

pub(super) fn as_image(reader: &Reader) -> Result<Response> {
    if !matches!(preview_kind(&reader.path), Some(Preview::Image | Preview::Svg)) {
        return Err(Error::not_found(format!("{} is not a picture that browsers show.", reader.path)));
    }
    send(reader, mime_guess::from_path(&reader.path).first_or_octet_stream().as_ref())
}

fn send(reader: &Reader, media_type: &str) -> Result<Response> {
    let (bytes, modified) = read(reader)?;
    // HTTP dates end with the year 9999.
    let modified = modified.and_then(|seconds| u32::try_from(seconds).ok());
    let modified = modified.map(|seconds| httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs(seconds.into())));
    let headers = AppendHeaders(modified.map(|date| (header::LAST_MODIFIED, date)));
    Ok(([(header::CONTENT_SECURITY_POLICY, SANDBOX)], headers, respond::bytes(media_type, bytes)).into_response())
}

/// The bytes, and when they last changed. A link's bytes are its target, as in git.
fn read(reader: &Reader) -> Result<(Vec<u8>, Option<i64>)> {
    if let Some(bytes) = crate::history::bytes_at(reader)? {
        return Ok((bytes, None));
    }
    let slot = reader.file(&reader.path)?;
    let file = reader.view.file(slot);
    let bytes = match &file.content {
        Content::Document(_) => reader.view.bytes(slot)?,
        Content::Link(target) => target.as_bytes().to_vec(),
        Content::Skipped(reason) => return Err(Error::not_found(format!("{} is not stored: {reason}.", file.path))),
    };
    Ok((bytes, Some(file.modified)))
}
