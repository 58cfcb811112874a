//! A screenful of a long file, which its page shows while the whole is still arriving.

use axum::response::Response;
use refscope_browse::paths;

use crate::http::{Error, HttpRequest, Result, respond};
use crate::web::render::Links;
use crate::web::render::Listing;

const LINES: u32 = 200;

/// `/excerpt/PATH?from=LINE`: one chunk of the listing, whose links are relative to the file's own page.
pub(crate) fn lines(request: &HttpRequest) -> Result<Response> {
    let file = request.visit.file(&request.path)?;
    let (from, last) = (request.params.number("from")?.unwrap_or(1), file.lines);
    if !(1..=last).contains(&from) {
        return Err(Error::not_found(format!("{} has no line {from}.", request.path)));
    }
    let lines = from..=last.min(from + LINES - 1);
    let links = Links::new(&request.urls, paths::project(&request.path), Some(request.visit.state_id()));
    let (document, mut html) = (request.visit.document(file, &lines)?, String::new());
    for piece in &document.pieces {
        Listing::new(piece, &document.local_lines, lines.clone(), &links).write(&mut html);
    }
    Ok(respond::bytes(respond::HTML, html))
}
