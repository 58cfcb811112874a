//! A directory's listing, with its READMEs below.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Directory, Node, format};

use super::header::{PathHeader, Tab};
use super::layout::Page;
use super::paging;
use super::render;
use super::render::{Painter, Shortcuts};
use crate::http::{HttpRequest, Link, Preview, Result, Url, respond};

/// A README that is larger, or comes after so many others, stays a row of the listing.
const LARGEST_README_BYTES: u64 = 512 * 1024;
const MOST_READMES: usize = 5;
/// Programs read these pages as they read OpenGrok's, so any directory that people keep by hand fits one.
pub(super) const PAGE_ENTRIES: usize = 10_000;
const PAGE_PROJECTS: usize = 500;

#[derive(Template)]
#[template(path = "directory.html")]
struct DirectoryPage {
    page: Page,
    header: PathHeader,
    parent: Option<Url>,
    date: String,
    rows: Vec<Row>,
    slider: Vec<Link>,
    readmes: Vec<Readme>,
    /// Whether a script is to add the last commits, which would take far longer than the listing.
    has_history: bool,
}

struct Row {
    kind: &'static str,
    name: String,
    url: Url,
    shortcuts: Shortcuts,
    date: String,
    size: String,
    lines: String,
    code_lines: String,
}

struct Readme {
    link: Link,
    is_rendered: bool,
    html: String,
}

pub(super) fn page(request: &HttpRequest, directory: &Directory) -> Result<Response> {
    let children = request.visit.children(directory);
    let page_rows = if directory.path == "/" { PAGE_PROJECTS } else { PAGE_ENTRIES };
    let (start, totals) = (request.params.number("start")?.unwrap_or(0), directory.totals());
    let mut header = PathHeader::new(request, &directory.path, Tab::Source);
    if totals.files > 0 {
        header.facts.extend([format::count(totals.files, "file"), format::count(totals.lines, "line")]);
    }
    let readmes = children.iter().filter_map(|child| readme(request, child).transpose()).take(MOST_READMES);
    let shown = &children[paging::rows(start, page_rows, children.len())];
    let rows =
        shown.iter().zip(request.visit.code_lines(shown)?).map(|(child, code)| row(request, directory, child, code));
    respond::html(&DirectoryPage {
        page: Page::new(request, "directory").about(&directory.path),
        header,
        parent: (directory.path != "/").then(|| request.urls.relative("../")),
        date: format::date(totals.modified),
        slider: paging::slider(&request.urls.xref(&directory.path), start, page_rows, children.len()),
        rows: rows.collect(),
        has_history: request.visit.has_history(&directory.path),
        readmes: readmes.collect::<Result<_>>()?,
    })
}

fn row(request: &HttpRequest, directory: &Directory, child: &Node, code_lines: Option<u64>) -> Row {
    let path = match child {
        // A chain of directories that each hold only the next is one row.
        Node::Directory(inner) if directory.path != "/" => inner.innermost(),
        _ => child.path(),
    };
    let (name, totals) = (&path[directory.path.len()..], child.totals());
    let count = |number| if totals.lines > 0 { format::number(number) } else { String::new() };
    Row {
        kind: child.kind(),
        name: name.to_owned(),
        url: request.urls.relative(name),
        shortcuts: Shortcuts::new(request, path),
        date: format::date(totals.modified),
        size: format::size(totals.bytes),
        lines: count(totals.lines),
        code_lines: code_lines.map(count).unwrap_or_default(),
    }
}

fn readme(request: &HttpRequest, child: &Node) -> Result<Option<Readme>> {
    let Node::File(file) = child else { return Ok(None) };
    let name = file.name().to_lowercase();
    if !(name.starts_with("readme") || name.ends_with("readme")) || file.lines == 0 || file.size > LARGEST_README_BYTES
    {
        return Ok(None);
    }
    let (text, is_markdown) = (file.text()?, Preview::of(&file.path) == Some(Preview::Markdown));
    let rendered = is_markdown.then(|| render::markdown(text.as_str(), &file.path, &request.urls, None)).flatten();
    Ok(Some(Readme {
        link: Link::new(file.name(), request.urls.xref(&file.path)),
        is_rendered: rendered.is_some(),
        html: rendered.unwrap_or_else(|| Painter::default().plain(text.as_str())),
    }))
}
