//! Draws the page of one file.

use std::ops::RangeInclusive;
use std::sync::Arc;

use askama::Template;
use axum::response::Response;
use futures_util::stream::{self, StreamExt};
use refscope_store::{Content, Slot};
use refscope_syntax::{Language, Text};

use super::document::{Document, Piece};
use super::outline::{self, OutlineEntry};
use super::{Preview, preview_kind};
use crate::pages::{Link, Page, PathHeader, Tab};
use crate::render::{self, Gutter, Links, Listing};
use crate::tree::{self, Entry};
use crate::urls::{PART_LINES, Url};
use crate::{Error, Reader, Result, format, respond};

/// Stands in the template for the listing, which is too large to copy through it. Escaped text cannot hold it.
const LISTING: &str = "<!--listing-->";
/// A longer file is drawn a few pieces at a time as the client reads, so its page is never whole in memory.
const MOST_BUFFERED_PIECES: usize = 8;
const PIECES_PER_DRAWING: usize = 4;
const DRAWINGS_AT_ONCE: usize = 3;
const LARGEST_MARKDOWN_BYTES: u64 = 2 << 20;
/// Past this, the list beside the source would cost the browser more than the source does.
const MOST_OUTLINE_ENTRIES: usize = 10_000;

/// Where a page's file comes from.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Index(Slot),
    /// Content that need not be in the index, such as an old revision.
    Bytes(&'a [u8]),
}

/// A sentence above the source.
pub(crate) struct Notice {
    pub(crate) text: String,
    pub(crate) links: Vec<Link>,
}

impl Notice {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), links: Vec::new() }
    }
}

/// A file to show.
pub(crate) struct Source<'a> {
    pub(crate) path: &'a str,
    pub(crate) origin: Origin<'a>,
    /// With one, the page is the annotated view.
    pub(crate) gutter: Option<Gutter<'a>>,
    pub(crate) notices: Vec<Notice>,
}

#[derive(Template)]
#[template(path = "source.html")]
struct SourcePage {
    page: Page,
    header: PathHeader,
    notices: Vec<Notice>,
    body: Body,
    is_annotated: bool,
    outline: Vec<OutlineEntry>,
    /// For a page that is slow to arrive: the address of any few of its lines, and all the lines that it has.
    excerpts: Option<(Url, RangeInclusive<u32>)>,
}

enum Body {
    Source { lines: u32, language: &'static str },
    Markdown(String),
    Image(Url),
    State { heading: &'static str, text: String, action: Option<Link> },
}

/// What is known of a file before its text is read.
struct Description {
    language: Language,
    size: u64,
    lines: u32,
}

impl<'a> Source<'a> {
    pub(crate) fn new(path: &'a str, origin: Origin<'a>) -> Self {
        Self { path, origin, gutter: None, notices: Vec::new() }
    }

    pub(crate) fn page(mut self, reader: &Reader) -> Result<Response> {
        let (file, loose_text) = match self.origin {
            Origin::Index(slot) => {
                let file = reader.view.file(slot);
                (Description { language: file.language, size: file.size, lines: file.lines }, Text::default())
            }
            Origin::Bytes(bytes) => {
                let text = Text::decode(bytes);
                let language = Language::detect(self.path, &text);
                (Description { language, size: bytes.len() as u64, lines: text.line_count() }, text)
            }
        };
        if let Some(body) = self.other_than_source(reader, &file, &loose_text)? {
            let tab = if preview_kind(self.path).is_some() { Tab::Preview } else { Tab::Source };
            return respond::html(&self.frame(reader, &file, tab, body));
        }

        let lines = self.choose_part(reader, file.lines)?;
        let (document, view_id) = match self.origin {
            Origin::Index(slot) => (Document::stored(reader, slot, &lines)?, Some(reader.view.id())),
            Origin::Bytes(_) => (Document::loose(&loose_text, file.language), None),
        };
        let mut outline = outline::entries(&document.outline, &document.scopes());
        outline.retain(|entry| lines.contains(&entry.line));
        self.notices.extend(caveats(&document, outline.len()).map(Notice::new));
        outline.truncate(MOST_OUTLINE_ENTRIES);
        let (links, gutter) = (Links::new(&reader.urls, tree::project(self.path), view_id), self.gutter);
        let is_plain = view_id.is_some() && gutter.is_none();
        let is_streamed = is_plain
            && document.pieces.len() > MOST_BUFFERED_PIECES
            && !render::may_outgrow_naming(document.pieces.iter().map(Piece::text));
        let tab = if self.gutter.is_some() { Tab::Annotate } else { Tab::Source };
        let body = Body::Source { lines: *lines.end(), language: file.language.name() };
        let excerpts = (is_plain && file.language.is_analysed() && render::defers_chunks(&lines))
            .then(|| (reader.urls.to("/excerpt", self.path).param("at", reader.view.id()), lines.clone()));
        let frame = SourcePage { outline, excerpts, ..self.frame(reader, &file, tab, body) }.render()?;
        let (before, after) = frame.split_once(LISTING).unwrap_or((&frame, ""));
        let Document { pieces, local_lines, .. } = document;
        let write = move |out: &mut String, piece: Piece, gutter: Option<Gutter<'_>>| {
            out.reserve(3 * piece.text().len() + 40 * piece.facts().marks.len());
            Listing { gutter, ..piece.listing(&local_lines, lines.clone(), &links) }.write(out);
        };
        if is_streamed {
            let (app, write) = (reader.app.clone(), Arc::new(write));
            let draw = move |pieces: Vec<Piece>| {
                let (app, write, mut html) = (app.clone(), write.clone(), String::new());
                let work = move || {
                    pieces.into_iter().for_each(|piece| write(&mut html, piece, None));
                    Ok(html)
                };
                async move { app.in_turn(work).await }
            };
            let listing = stream::iter(pieces).chunks(PIECES_PER_DRAWING).map(draw).buffered(DRAWINGS_AT_ONCE);
            let [before, after] = [before, after].map(|text| stream::iter([Ok(text.to_owned())]));
            // The frame names the view and the path, and those decide the listing.
            let chunks = before.chain(listing).chain(after);
            return Ok(respond::html_stream(&frame, chunks));
        }
        let mut html = before.to_owned();
        pieces.into_iter().for_each(|piece| write(&mut html, piece, gutter));
        Ok(respond::bytes(respond::HTML, html + after))
    }

    fn frame(self, reader: &Reader, file: &Description, tab: Tab, body: Body) -> SourcePage {
        let mut header = PathHeader::new(reader, self.path, tab);
        if file.lines > 0 {
            header.facts.extend([file.language.name().to_owned(), format::count(file.lines, "line")]);
        }
        header.facts.push(format::size(file.size));
        header.can_wrap = matches!(body, Body::Source { .. });
        SourcePage {
            page: Page::new(reader, "source").about(self.path),
            header,
            notices: self.notices,
            body,
            is_annotated: self.gutter.is_some(),
            outline: Vec::new(),
            excerpts: None,
        }
    }

    fn other_than_source(&mut self, reader: &Reader, file: &Description, loose_text: &Text) -> Result<Option<Body>> {
        let revision = reader.params.get("r");
        let to = |route| reader.urls.to(route, self.path).params(revision.map(|revision| ("r", revision)));
        let state = |heading, text: String, action| Ok(Some(Body::State { heading, text, action }));
        if let Origin::Index(slot) = self.origin {
            match &reader.view.file(slot).content {
                Content::Link(target) => {
                    let action = follow(reader, self.path, target).map(|url| Link::new("Follow the link", url));
                    let whither = if action.is_some() { "" } else { ", which is not part of this project" };
                    return state("Symbolic link", format!("This is a link to {target}{whither}."), action);
                }
                Content::Skipped(reason) => {
                    return state("Not indexed", format!("This file was left out: {reason}."), None);
                }
                Content::Document(_) => {}
            }
        }
        let wants_source = self.gutter.is_some() || reader.params.flag("source") || reader.params.get("fi").is_some();
        match preview_kind(self.path).filter(|kind| !(wants_source && kind.has_source())) {
            _ if file.size == 0 => state("Empty file", "This file holds nothing.".to_owned(), None),
            Some(Preview::Svg) => Ok(Some(Body::Image(to("/image")))),
            Some(Preview::Image) if file.lines == 0 => Ok(Some(Body::Image(to("/image")))),
            _ if file.language == Language::BINARY => {
                state("Binary file", "This file is not text.".to_owned(), Some(Link::new("Download", to("/download"))))
            }
            Some(Preview::Markdown) if file.size > LARGEST_MARKDOWN_BYTES => {
                let most = format::size(LARGEST_MARKDOWN_BYTES);
                self.notices.push(Notice::new(format!("Markdown of more than {most} is shown as its source.")));
                Ok(None)
            }
            Some(Preview::Markdown) => {
                let text = match self.origin {
                    Origin::Index(slot) => &Text::decode(&reader.view.bytes(slot)?),
                    Origin::Bytes(_) => loose_text,
                };
                let html = render::markdown(text.as_str(), self.path, &reader.urls, revision);
                self.notices.extend(match html {
                    Some(_) => text.has_replacements().then(|| Notice::new(REPLACED)),
                    None => Some(Notice::new(
                        "This Markdown is too long or too deeply nested to render in time, so its source is shown.",
                    )),
                });
                Ok(html.map(Body::Markdown))
            }
            _ => Ok(None),
        }
    }

    /// The lines that `part=` asks for.
    fn choose_part(&mut self, reader: &Reader, lines: u32) -> Result<RangeInclusive<u32>> {
        let (part, parts) = (reader.params.number::<u32>("part")?.unwrap_or(1), lines.div_ceil(PART_LINES).max(1));
        if !(1..=parts).contains(&part) {
            return Err(Error::not_found(format!("{} has {}.", self.path, format::count(parts, "part"))));
        }
        let shown = (part - 1) * PART_LINES + 1..=lines.min(part.saturating_mul(PART_LINES));
        if parts > 1 {
            let link = |label, part| Link::new(label, reader.url().without("part").param("part", part));
            let links = [
                (part > 1).then(|| link("Earlier lines", part - 1)),
                (part < parts).then(|| link("Later lines", part + 1)),
            ];
            let [first, last, all] = [*shown.start(), *shown.end(), lines].map(format::number);
            let text = format!("These are lines {first} to {last} of {all}.");
            self.notices.push(Notice { text, links: links.into_iter().flatten().collect() });
        }
        Ok(shown)
    }
}

const REPLACED: &str =
    "Some bytes of this file are not valid UTF-8, and are shown as �. Raw and Download give them exactly.";

/// What the page lacks.
fn caveats(document: &Document, outline_entries: usize) -> impl Iterator<Item = String> + use<> {
    let caveats = [
        document.has_replacements.then(|| REPLACED.to_owned()),
        document
            .shortfall
            .as_ref()
            .map(|reason| format!("Some definitions in this file may be missing, since {reason}.")),
        document.uncoloured_from.map(|line| format!("There was no time to colour this file from line {line} on.")),
        document.is_too_large.then(|| "This file is too large to be shown with colours and links.".to_owned()),
        (outline_entries > MOST_OUTLINE_ENTRIES).then(|| {
            format!("The outline lists only the first {}.", format::count(MOST_OUTLINE_ENTRIES, "declaration"))
        }),
    ];
    caveats.into_iter().flatten()
}

/// Where a symbolic link leads, if that is in its own project.
fn follow(reader: &Reader, link: &str, target: &str) -> Option<Url> {
    let mut names: Vec<&str> = tree::parent(link).split('/').filter(|name| !name.is_empty()).collect();
    for name in Some(target).filter(|target| !target.starts_with('/'))?.split('/') {
        match name {
            "" | "." => {}
            ".." if names.len() == 1 => return None,
            ".." => drop(names.pop()),
            name => names.push(name),
        }
    }
    Some(match reader.find(&names.join("/"))? {
        Entry::File(slot) => reader.urls.xref(&reader.view.file(slot).path),
        Entry::Directory(directory) => reader.urls.xref(&directory.path),
    })
}
