//! `/xref`: a file as source, as a preview, or as the reason why it is neither.

mod document;
pub(super) mod excerpt;
pub(super) mod outline;
mod page;

use axum::response::Response;
pub(crate) use document::ColourCache;
pub(crate) use page::{Notice, Origin, Source};
use refscope_store::Slot;
use refscope_syntax::Text;

use super::{directory, search};
use crate::tree::Entry;
use crate::{Reader, Result, respond};

/// A way to show a file other than as its source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Preview {
    Markdown,
    Image,
    Svg,
}

impl Preview {
    pub(super) fn has_source(self) -> bool {
        self != Self::Image
    }
}

pub(super) fn preview_kind(path: &str) -> Option<Preview> {
    match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "md" | "markdown" | "mdown" => Some(Preview::Markdown),
        "png" | "jpg" | "jpeg" | "gif" | "webp" | "avif" | "bmp" | "ico" => Some(Preview::Image),
        "svg" => Some(Preview::Svg),
        _ => None,
    }
}

/// Whether the file has lines, but its page shows a preview instead.
pub(crate) fn hides_lines(path: &str) -> bool {
    preview_kind(path).is_some_and(Preview::has_source)
}

pub(super) fn xref(reader: &Reader) -> Result<Response> {
    if let Some(page) = crate::pins::kept_revision(reader)? {
        return Ok(page);
    }
    if crate::history::is_asked_for(reader) {
        return crate::history::page(reader);
    }
    match reader.locate(&reader.path)? {
        Entry::Directory(directory) if directory.path == reader.path => directory::page(reader, &directory),
        Entry::Directory(directory) => {
            Ok(respond::redirect(reader.urls.xref(&directory.path).params(reader.params.iter())))
        }
        Entry::File(slot) => file(reader, slot),
    }
}

fn file(reader: &Reader, slot: Slot) -> Result<Response> {
    let path = &*reader.view.file(slot).path;
    if let Some(place) = reader.params.get("go") {
        return crate::symbols::go(reader, slot, place);
    }
    // A local's definition links here, because a relative link is so much shorter than one to `/more`.
    if reader.params.get("refs").is_some() {
        return Ok(respond::redirect(reader.urls.to("/more", path).params(search::request(&reader.params).pairs())));
    }
    if let Some(offset) = reader.params.number::<usize>("mo")?.filter(|_| reader.params.get("fi").is_none()) {
        let text = Text::decode(&reader.view.bytes(slot)?);
        let line = text.as_str().chars().take(offset).filter(|&character| character == '\n').count() as u32 + 1;
        return Ok(respond::redirect(reader.url().param("fi", line).line(line)));
    }
    Source::new(path, Origin::Index(slot)).page(reader)
}
