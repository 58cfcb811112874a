//! A directory's listing, with its READMEs below.

use std::ops::Range;

use askama::Template;
use axum::response::Response;
use refscope_store::Slot;
use refscope_syntax::Text;

use super::source::{Preview, preview_kind};
use super::{Link, Page, PathHeader, Tab, shortcuts};
use crate::tree::{Child, Directory, Entry, parent};
use crate::urls::Url;
use crate::{Reader, Result, format, render, respond};

/// A README that is larger, or comes after so many others, stays a row of the listing.
const LARGEST_README_BYTES: u64 = 512 * 1024;
const MOST_READMES: usize = 5;

#[derive(Template)]
#[template(path = "directory.html")]
struct DirectoryPage {
    page: Page,
    header: PathHeader,
    parent: Option<Url>,
    date: String,
    rows: Vec<Row>,
    readmes: Vec<Readme>,
}

struct Row {
    kind: &'static str,
    name: String,
    url: Url,
    shortcuts: String,
    date: String,
    size: String,
    lines: String,
}

struct Readme {
    link: Link,
    html: String,
}

/// Sums over a run of files.
#[derive(Default)]
struct Totals {
    bytes: u64,
    lines: u64,
    latest: i64,
}

impl Totals {
    fn of(reader: &Reader, slots: Range<Slot>) -> Self {
        slots.map(|slot| reader.view.file(slot)).fold(Self::default(), |sum, file| Self {
            bytes: sum.bytes + file.size,
            lines: sum.lines + u64::from(file.lines),
            latest: sum.latest.max(file.modified),
        })
    }
}

pub(super) fn page(reader: &Reader, directory: &Directory) -> Result<Response> {
    let children = reader.children(directory);
    let totals = Totals::of(reader, directory.slots.clone());
    let mut header = PathHeader::new(reader, &directory.path, Tab::Source);
    if !directory.slots.is_empty() {
        header.facts.extend([format::count(directory.slots.len(), "file"), format::count(totals.lines, "line")]);
    }
    let readmes = children.iter().filter_map(|child| readme(reader, child).transpose()).take(MOST_READMES);
    respond::html(&DirectoryPage {
        page: Page::new(reader, "directory").about(&directory.path),
        header,
        parent: (directory.path != "/").then(|| reader.urls.relative("../")),
        date: format::date(totals.latest),
        rows: children.iter().map(|child| row(reader, directory, child)).collect(),
        readmes: readmes.collect::<Result<_>>()?,
    })
}

fn row(reader: &Reader, directory: &Directory, child: &Child) -> Row {
    let (path, slots) = match &child.entry {
        Entry::File(slot) => (&*reader.view.file(*slot).path, *slot..slot + 1),
        Entry::Directory(inner) if directory.path == "/" => (&*inner.path, inner.slots.clone()),
        // A chain of directories that each hold only the next is one row.
        Entry::Directory(inner) => (common_directory(reader, &inner.slots), inner.slots.clone()),
    };
    let (name, totals) = (&path[directory.path.len()..], Totals::of(reader, slots));
    Row {
        kind: reader.kind_of(&child.entry),
        name: name.to_owned(),
        url: reader.urls.relative(name),
        shortcuts: shortcuts(reader, path),
        date: format::date(totals.latest),
        size: format::size(totals.bytes),
        lines: if totals.lines > 0 { format::number(totals.lines) } else { String::new() },
    }
}

/// The deepest directory that holds all of a run of files.
fn common_directory<'a>(reader: &'a Reader, slots: &Range<Slot>) -> &'a str {
    let (first, last) = (&reader.view.file(slots.start).path, &reader.view.file(slots.end - 1).path);
    let shared = first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b).count();
    parent(&first[..first.floor_char_boundary(shared)])
}

fn readme(reader: &Reader, child: &Child) -> Result<Option<Readme>> {
    let Entry::File(slot) = child.entry else { return Ok(None) };
    let (file, name) = (reader.view.file(slot), child.name.to_lowercase());
    if !(name.starts_with("readme") || name.ends_with("readme")) || file.lines == 0 || file.size > LARGEST_README_BYTES
    {
        return Ok(None);
    }
    let text = Text::decode(&reader.view.bytes(slot)?);
    let is_markdown = preview_kind(&file.path) == Some(Preview::Markdown);
    let rendered = is_markdown.then(|| render::markdown(text.as_str(), &file.path, &reader.urls, None));
    let html = if let Some(html) = rendered.flatten() {
        format!(r#"<article class="markdown">{html}</article>"#)
    } else {
        let mut html = String::from("<pre tabindex=\"0\">\n");
        render::code(&mut html, text.as_str());
        html + "</pre>"
    };
    Ok(Some(Readme { link: Link::new(&child.name, reader.urls.xref(&file.path)), html }))
}
