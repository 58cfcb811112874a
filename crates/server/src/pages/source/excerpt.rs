//! A screenful of a long file, which its page shows while the whole is still arriving.

use axum::response::Response;

use super::document::Document;
use crate::render::Links;
use crate::{Error, Reader, Result, respond, tree};

const LINES: u32 = 200;

/// `/excerpt/PATH?from=LINE`: one chunk of the listing, whose links are relative to the file's own page.
pub(in crate::pages) fn lines(reader: &Reader) -> Result<Response> {
    let slot = reader.file(&reader.path)?;
    let (from, last) = (reader.params.number("from")?.unwrap_or(1), reader.view.file(slot).lines);
    if !(1..=last).contains(&from) {
        return Err(Error::not_found(format!("{} has no line {from}.", reader.path)));
    }
    let lines = from..=last.min(from + LINES - 1);
    let links = Links::new(&reader.urls, tree::project(&reader.path), Some(reader.view.id()));
    let (document, mut html) = (Document::stored(reader, slot, &lines)?, String::new());
    for piece in &document.pieces {
        piece.listing(&document.local_lines, lines.clone(), &links).write(&mut html);
    }
    Ok(respond::bytes(respond::HTML, html))
}
