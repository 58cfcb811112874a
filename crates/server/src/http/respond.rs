//! Makes responses. A body's ETag is its hash, so it is right whatever the body was drawn from.

use std::fmt::Display;

use askama::Template;
use axum::body::{Body, Bytes};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use refscope_browse::IndexedFile;
use serde::Serialize;

use super::{Error, HttpRequest, Result, encode_component};

pub(crate) const TEXT: &str = "text/plain; charset=utf-8";
pub(crate) const HTML: &str = "text/html; charset=utf-8";

pub(crate) fn html(page: &impl Template) -> Result<Response> {
    Ok(bytes(HTML, page.render()?))
}

pub(crate) fn json(value: &impl Serialize) -> Result<Response> {
    Ok(bytes("application/json", serde_json::to_vec(value).map_err(Error::internal)?))
}

pub(crate) fn bytes(media_type: &str, body: impl Into<Bytes>) -> Response {
    let body = body.into();
    ([(header::CONTENT_TYPE, media_type), (header::ETAG, &tag(&body))], body).into_response()
}

/// A page that is drawn as it is sent. `identity` is hashed in its place, and must differ whenever the page does.
pub(crate) fn html_stream(identity: &str, chunks: impl Stream<Item = Result<String>> + Send + 'static) -> Response {
    let body = Body::from_stream(chunks.map_err(|error| error.message));
    ([(header::CONTENT_TYPE, HTML), (header::ETAG, &tag(identity.as_bytes()))], body).into_response()
}

/// A stored file. A long one is read as it is sent, so that a slow client holds little of it.
pub(crate) fn file(request: &HttpRequest, file: IndexedFile, media_type: &str) -> Result<Response> {
    let (size, mut parts) = (file.size, file.parts()?);
    let headers = [(header::CONTENT_TYPE, media_type), (header::ETAG, &tag_of(parts.hash().into()))];
    let first = parts.next().transpose().map_err(refscope_browse::Error::from)?.unwrap_or_default();
    if first.len() as u64 >= size {
        return Ok((headers, first).into_response());
    }
    let rest =
        request.app.clone().chunks(move || Ok(parts.next().transpose().map_err(refscope_browse::Error::from)?));
    let body = Body::from_stream(stream::iter([Ok(first)]).chain(rest).map_err(|error| error.message));
    Ok((headers, [(header::CONTENT_LENGTH, size)], body).into_response())
}

fn tag(bytes: &[u8]) -> String {
    tag_of(blake3::hash(bytes))
}

fn tag_of(hash: blake3::Hash) -> String {
    format!("W/\"{}\"", &hash.to_hex()[..24])
}

pub(crate) fn redirect(url: impl Display) -> Response {
    (StatusCode::FOUND, [(header::LOCATION, url.to_string())]).into_response()
}

/// The `Content-Disposition` that saves a body as `name`, in both of RFC 6266's spellings.
pub(crate) fn attachment(name: &str) -> String {
    let is_plain = |c: char| c == ' ' || (c.is_ascii_graphic() && !matches!(c, '"' | '\\' | '%'));
    let plain: String = name.chars().map(|c| if is_plain(c) { c } else { '_' }).collect();
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", encode_component(name))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_name_stays_inside_its_header() {
        assert_eq!(
            super::attachment("a\";\r\nö.c"),
            "attachment; filename=\"a_;___.c\"; filename*=UTF-8''a%22%3B%0D%0A%C3%B6.c"
        );
    }
}
