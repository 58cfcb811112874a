//! A file's exact bytes. Whatever they are, they cannot run as a page of this site.

use std::time::{Duration, UNIX_EPOCH};

use axum::http::header;
use axum::response::{AppendHeaders, IntoResponse, Response};
use refscope_browse::{Content, paths};

use crate::http::{Error, HttpRequest, Preview, Result, respond};

/// Gives the body an origin of its own, with no scripts. An SVG picture keeps its styles.
const SANDBOX: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";

pub(crate) fn as_text(request: &HttpRequest) -> Result<Response> {
    send(request, "text/plain; charset=utf-8")
}

pub(crate) fn as_attachment(request: &HttpRequest) -> Result<Response> {
    let response = send(request, mime_guess::from_path(&request.path).first_or_octet_stream().as_ref())?;
    let name = paths::name(&request.path);
    Ok(([(header::CONTENT_DISPOSITION, respond::attachment(name))], response).into_response())
}

pub(crate) fn as_image(request: &HttpRequest) -> Result<Response> {
    if !matches!(Preview::of(&request.path), Some(Preview::Image | Preview::Svg)) {
        return Err(Error::not_found(format!("{} is not a picture that browsers show.", request.path)));
    }
    send(request, mime_guess::from_path(&request.path).first_or_octet_stream().as_ref())
}

fn send(request: &HttpRequest, media_type: &str) -> Result<Response> {
    if let Some(url) = super::history::revision::as_commit(request)? {
        return Ok(respond::redirect(url));
    }
    let (response, modified) = read(request, media_type)?;
    // HTTP dates end with the year 9999.
    let modified = modified.and_then(|seconds| u32::try_from(seconds).ok());
    let modified = modified.map(|seconds| httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs(seconds.into())));
    let headers = AppendHeaders(modified.map(|date| (header::LAST_MODIFIED, date)));
    Ok(([(header::CONTENT_SECURITY_POLICY, SANDBOX)], headers, response).into_response())
}

/// The bytes, and when they may last have changed. A link's bytes are its target, as in git.
fn read(request: &HttpRequest, media_type: &str) -> Result<(Response, Option<i64>)> {
    if let Some(revision) = request.params.commit() {
        let history = request.visit.history(&request.path)?;
        return Ok((respond::bytes(media_type, history.bytes(&history.in_revision(revision)?.1)?), None));
    }
    let file = request.visit.file(&request.path)?;
    let response = match &file.content {
        Content::Document(_) => respond::file(request, file, media_type)?,
        Content::Link(target) => respond::bytes(media_type, target.to_string()),
        Content::Skipped(reason) => return Err(Error::not_found(format!("{} is not stored: {reason}.", file.path))),
    };
    // The file's own time can stand still or go back while its content changes, as when an archive is unpacked.
    Ok((response, request.visit.project_of(&file.path).map(|snapshot| snapshot.published)))
}
