//! Draws the page of one file.

use std::ops::RangeInclusive;
use std::sync::Arc;

use askama::Template;
use axum::response::Response;
use futures_util::stream::{self, StreamExt};
use refscope_browse::{Content, Document, IndexedFile, ObjectId, OutlineItem, Piece, format, paths};
use refscope_syntax::{Decoding, Language, LfsPointer, Text, WhyBinary};

use crate::http::{Error, HttpRequest, Link, PART_LINES, Preview, Result, Url, respond};
use crate::web::header::{PathHeader, Tab};
use crate::web::layout::Page;
use crate::web::render::{self, Gutter, Links, Listing};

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
pub(crate) enum FileSource<'a> {
    Index(IndexedFile<'a>),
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
pub(crate) struct SourceView<'a> {
    pub(crate) path: &'a str,
    pub(crate) origin: FileSource<'a>,
    /// With one, the page is the annotated view.
    pub(crate) gutter: Option<Gutter<'a>>,
    pub(crate) notices: Vec<Notice>,
    /// The commit in which its names are to be looked up, if that is not indexed.
    pub(crate) commit: Option<&'a ObjectId>,
}

#[derive(Template)]
#[template(path = "source.html")]
struct SourcePage {
    page: Page,
    header: PathHeader,
    notices: Vec<Notice>,
    body: Body,
    is_annotated: bool,
    outline: Vec<OutlineItem>,
    /// For a page that is slow to arrive: the address of any few of its lines, and all the lines that it has.
    excerpts: Option<(Url, RangeInclusive<u32>)>,
}

enum Body {
    Source { lines: u32, language: Language },
    Markdown(String),
    Image(Url),
    State { heading: &'static str, text: String, action: Option<Link> },
}

/// What is known of a file before its text is read.
struct Description {
    language: Language,
    decoding: Decoding,
    size: u64,
    lines: u32,
}

impl<'a> SourceView<'a> {
    pub(crate) fn new(path: &'a str, origin: FileSource<'a>) -> Self {
        Self { path, origin, gutter: None, notices: Vec::new(), commit: None }
    }

    pub(crate) fn page(mut self, request: &HttpRequest) -> Result<Response> {
        let (file, own_text) = match self.origin {
            // The lines that a repository knows are those of the JSON.
            FileSource::Index(file) if file.decoding == Decoding::NOTEBOOK && self.gutter.is_some() => {
                let bytes = file.bytes()?;
                return SourceView { origin: FileSource::Bytes(&bytes), ..self }.page(request);
            }
            FileSource::Index(file) => (
                Description { language: file.language, decoding: file.decoding, size: file.size, lines: file.lines },
                Text::default(),
            ),
            FileSource::Bytes(bytes) => {
                let text = request.visit.committed_text(self.path, bytes);
                let language = Language::detect(self.path, &text);
                (
                    Description {
                        language,
                        decoding: text.decoding(),
                        size: bytes.len() as u64,
                        lines: text.line_count(),
                    },
                    text,
                )
            }
        };
        if let Some(body) = self.other_than_source(request, &file, &own_text)? {
            let tab = if Preview::of(self.path).is_some() { Tab::Preview } else { Tab::Source };
            return respond::html(&self.frame(request, &file, tab, body));
        }

        let lines = self.choose_part(request, file.lines)?;
        let (document, view_id) = match self.origin {
            FileSource::Index(file) => (request.visit.document(file, &lines)?, Some(request.visit.state_id())),
            FileSource::Bytes(_) => (Document::of_text(&own_text, file.language), None),
        };
        let mut outline = document.outline();
        outline.retain(|entry| lines.contains(&entry.line));
        self.notices.extend(caveats(&document, file.decoding, outline.len()).map(Notice::new));
        outline.truncate(MOST_OUTLINE_ENTRIES);
        let (links, gutter) = (Links::new(&request.urls, paths::project(self.path), view_id), self.gutter);
        let links = self.commit.iter().fold(links, |links, commit| links.in_commit(&request.urls, self.path, commit));
        let is_plain = view_id.is_some() && gutter.is_none();
        let is_streamed = is_plain
            && document.pieces.len() > MOST_BUFFERED_PIECES
            && !render::may_outgrow_naming(document.pieces.iter().map(Piece::text));
        let tab = if self.gutter.is_some() { Tab::Annotate } else { Tab::Source };
        let body = Body::Source { lines: *lines.end(), language: file.language };
        let excerpts =
            (is_plain && self.commit.is_none() && file.language.is_analysed() && render::defers_chunks(&lines))
                .then(|| (request.urls.to("/excerpt", self.path).param("at", request.visit.state_id()), lines.clone()));
        let frame = SourcePage { outline, excerpts, ..self.frame(request, &file, tab, body) }.render()?;
        let (before, after) = frame.split_once(LISTING).unwrap_or((&frame, ""));
        let Document { pieces, local_lines, .. } = document;
        let write = move |out: &mut String, piece: Piece, gutter: Option<Gutter<'_>>| {
            out.reserve(3 * piece.text().len() + 40 * piece.facts.marks.len());
            Listing { gutter, ..Listing::new(&piece, &local_lines, lines.clone(), &links) }.write(out);
        };
        if is_streamed {
            let (app, write) = (request.app.clone(), Arc::new(write));
            let draw = move |pieces: Vec<Piece>| {
                let (app, write, mut html) = (app.clone(), write.clone(), String::new());
                let work = move || {
                    pieces.into_iter().for_each(|piece| write(&mut html, piece, None));
                    Ok(html)
                };
                async move { app.run_blocking(work).await }
            };
            let listing = stream::iter(pieces).chunks(PIECES_PER_DRAWING).map(draw).buffered(DRAWINGS_AT_ONCE);
            let [before, after] = [before, after].map(|text| stream::iter([Ok(text.to_owned())]));
            // The rest of the page names the state and the path, and those decide the listing, so it serves for the ETag.
            let chunks = before.chain(listing).chain(after);
            return Ok(respond::html_stream(&frame, chunks));
        }
        let mut html = before.to_owned();
        pieces.into_iter().for_each(|piece| write(&mut html, piece, gutter));
        Ok(respond::bytes(respond::HTML, html + after))
    }

    fn frame(self, request: &HttpRequest, file: &Description, tab: Tab, body: Body) -> SourcePage {
        let mut header = PathHeader::new(request, self.path, tab);
        if file.lines > 0 {
            header.facts.extend([file.language.name().to_owned(), format::count(file.lines, "line")]);
        }
        header.facts.extend(file.decoding.declared_encoding().map(str::to_owned));
        header.facts.push(format::size(file.size));
        header.can_wrap = matches!(body, Body::Source { .. });
        SourcePage {
            page: Page::new(request, "source").about(self.path),
            header,
            notices: self.notices,
            body,
            is_annotated: self.gutter.is_some(),
            outline: Vec::new(),
            excerpts: None,
        }
    }

    fn other_than_source(
        &mut self,
        request: &HttpRequest,
        file: &Description,
        own_text: &Text,
    ) -> Result<Option<Body>> {
        let revision = request.params.get("r");
        let to = |route| request.urls.to(route, self.path).params(revision.map(|revision| ("r", revision)));
        let state = |heading, text: String, action| Ok(Some(Body::State { heading, text, action }));
        if let FileSource::Index(stored) = self.origin {
            match &stored.content {
                Content::Link(target) => {
                    let action = request
                        .visit
                        .link_target(self.path, target)
                        .map(|node| Link::new("Follow the link", request.urls.xref(node.path())));
                    let whither = if action.is_some() { "" } else { ", which is not part of this project" };
                    return state("Symbolic link", format!("This is a link to {target}{whither}."), action);
                }
                Content::Skipped(reason) => {
                    return state("Not indexed", format!("This file was left out: {reason}."), None);
                }
                Content::Document(_) => {}
            }
        }
        let (pointer, why_binary, members) = match self.origin {
            FileSource::Index(stored) => {
                (stored.lfs_pointer()?, stored.why_binary()?, request.visit.archive_members(stored))
            }
            FileSource::Bytes(bytes) => (LfsPointer::parse(bytes), WhyBinary::of(bytes), None),
        };
        if let Some(members) = members.filter(|members| members.indexed > 0 || file.language == Language::BINARY) {
            let fault = members.fault.map(|fault| format!("; {fault}")).unwrap_or_default();
            let text = format!("This archive holds {}{fault}.", format::count(members.indexed, "indexed file"));
            return state("Archive", text, Some(Link::new("Browse its files", request.urls.xref(&members.path))));
        }
        if let Some(LfsPointer { size, .. }) = pointer {
            self.notices.push(Notice::new(format!(
                "This is only a pointer to a file of {} that is stored in Git LFS. Its content is not here, and cannot be \
                 searched. Run “git lfs pull” in a checkout to get it.",
                format::size(size)
            )));
            return Ok(None);
        }
        let wants_source = self.gutter.is_some() || request.params.flag("source") || request.params.get("fi").is_some();
        match Preview::of(self.path).filter(|kind| !(wants_source && kind.has_source())) {
            _ if file.size == 0 => state("Empty file", "This file holds nothing.".to_owned(), None),
            Some(Preview::Svg) => Ok(Some(Body::Image(to("/image")))),
            Some(Preview::Image) if file.lines == 0 => Ok(Some(Body::Image(to("/image")))),
            _ if file.language == Language::BINARY => {
                let cause = why_binary.map(|cause| format!(": {cause}")).unwrap_or_default();
                state(
                    "Binary file",
                    format!("This file is not text{cause}."),
                    Some(Link::new("Download", to("/download"))),
                )
            }
            Some(Preview::Markdown) if file.size > LARGEST_MARKDOWN_BYTES => {
                let most = format::size(LARGEST_MARKDOWN_BYTES);
                self.notices.push(Notice::new(format!("Markdown of more than {most} is shown as its source.")));
                Ok(None)
            }
            Some(Preview::Markdown) => {
                let text = match self.origin {
                    FileSource::Index(stored) => &stored.text()?,
                    FileSource::Bytes(_) => own_text,
                };
                let html = render::markdown(text.as_str(), self.path, &request.urls, revision);
                self.notices.extend(match html {
                    Some(_) => text.has_replacements().then(|| Notice::new(replaced(file.decoding))),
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
    fn choose_part(&mut self, request: &HttpRequest, lines: u32) -> Result<RangeInclusive<u32>> {
        let (part, parts) = (request.params.number::<u32>("part")?.unwrap_or(1), lines.div_ceil(PART_LINES).max(1));
        if !(1..=parts).contains(&part) {
            return Err(Error::not_found(format!("{} has {}.", self.path, format::count(parts, "part"))));
        }
        let shown = (part - 1) * PART_LINES + 1..=lines.min(part.saturating_mul(PART_LINES));
        if parts > 1 {
            let link = |label, part| Link::new(label, request.url().without("part").param("part", part));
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

fn replaced(decoding: Decoding) -> String {
    format!(
        "Some bytes of this file are not valid {}, and are shown as �. Raw and Download give them exactly. If it is in \
         another encoding, declare that with a line such as “*.c encoding=Shift_JIS” in .gitattributes, or in the \
         “encodings” setting.",
        decoding.declared_encoding().unwrap_or("UTF-8")
    )
}

/// What the page lacks.
fn caveats(document: &Document, decoding: Decoding, outline_entries: usize) -> impl Iterator<Item = String> + use<> {
    let caveats = [
        (decoding == Decoding::NOTEBOOK).then(|| {
            "This notebook is shown as its cells, without their outputs. Raw and Download give all of it.".to_owned()
        }),
        document.has_replacements.then(|| replaced(decoding)),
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
