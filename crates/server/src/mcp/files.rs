//! The `read_file` and `outline` tools.

use refscope_browse::{Content, GitEntryKind, History, IndexedFile, Node, Result, Visit, format, paths};
use refscope_syntax::{Language, clip};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::text::Paged;

const DEFAULT_LINES: usize = 200;
const LINE_BYTES: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub(super) struct ReadArguments {
    /// /project/directory/file
    pub(super) path: String,
    /// The first line or entry, from 1
    line: Option<u32>,
    /// How many to give; 200 by default
    limit: Option<usize>,
    /// Any commit, branch or tag, instead of the default
    pub(super) rev: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub(super) struct OutlineArguments {
    /// /project/directory/file
    path: String,
    /// An indexed branch or tag, instead of the default
    pub(super) rev: Option<String>,
    /// How many results to skip
    start: Option<u32>,
    /// How many results to give
    limit: Option<usize>,
}

impl ReadArguments {
    pub(super) fn page(&self) -> Paged {
        Paged::lines(self.line, self.limit.unwrap_or(DEFAULT_LINES))
    }
}

pub(super) fn read(visit: &Visit, arguments: &ReadArguments) -> Result<String> {
    let ((visit, revision), paged) = (visit.or_repository(&arguments.path), arguments.page());
    if let Some(revision) = revision {
        return read_from_repository(&visit, &visit.history(&arguments.path)?, revision, &paged);
    }
    match visit.locate(&arguments.path)? {
        Node::File(file) => indexed_lines(file, &paged),
        Node::Directory(directory) => {
            let children = visit.children(&directory);
            names(&directory.path, children.iter().map(|child| (child.path(), child.is_directory())), &paged)
        }
    }
}

fn read_from_repository(visit: &Visit, history: &History, revision: &str, paged: &Paged) -> Result<String> {
    let (commit, entry) = history.in_revision(revision)?;
    let title = format!("{} in {}", history.full(&entry.path), commit.short());
    if entry.kind == GitEntryKind::Directory {
        let children = history.children(&commit)?;
        return names(
            &title,
            children.iter().map(|child| (&*child.path, child.kind == GitEntryKind::Directory)),
            paged,
        );
    }
    let bytes = history.bytes(&entry)?;
    let text = visit.committed_text(&history.full(&entry.path), &bytes);
    if text.is_binary() {
        return Ok(format!("{title}: binary, {}", format::size(bytes.len() as u64)));
    }
    let heading = paged.heading_of_lines(&title, text.line_count())?;
    paged.draw(heading, (1..).zip(text.as_str().lines()).skip(paged.start), |(number, line)| Ok(numbered(number, line)))
}

fn names<'a>(title: &str, children: impl ExactSizeIterator<Item = (&'a str, bool)>, paged: &Paged) -> Result<String> {
    let heading = format!("{title}: {}", format::count(children.len(), "name"));
    paged.draw(heading, children.skip(paged.start), |(path, is_directory)| {
        Ok(format!("{}{}", paths::name(path), if is_directory { "/" } else { "" }))
    })
}

fn indexed_lines(file: IndexedFile, paged: &Paged) -> Result<String> {
    let state = match &file.content {
        Content::Link(target) => format!("a symbolic link to {target}"),
        Content::Skipped(reason) => format!("not indexed: {reason}"),
        Content::Document(_) if file.language == Language::BINARY => format!("binary, {}", format::size(file.size)),
        Content::Document(_) => {
            let (heading, first) = (paged.heading_of_lines(&file.path, file.lines)?, paged.start as u32 + 1);
            let lines = file.read_lines(first..=first + paged.limit as u32)?;
            return paged.draw(heading, lines, |line| Ok(numbered(line.number, line.text())));
        }
    };
    Ok(format!("{}: {state}", file.path))
}

pub(super) fn numbered(number: u32, line: &str) -> String {
    format!("{number}\t{}", clip(line, 0..0, LINE_BYTES))
}

pub(super) fn outline(visit: &Visit, OutlineArguments { path, start, limit, .. }: &OutlineArguments) -> Result<String> {
    let (file, paged) = (visit.file(path)?, Paged::list(*start, limit.unwrap_or(DEFAULT_LINES)));
    let (_memory, items) = (visit.reserve_for_listing(file)?, file.outline()?);
    let heading = format!("{}: {}", file.path, format::count(items.len(), "declaration"));
    paged.draw(heading, items.iter().skip(paged.start), |item| {
        let last = item.end_line.filter(|&last| last > item.line).map(|last| format!("-{last}")).unwrap_or_default();
        let scope = if item.scope.is_empty() { String::new() } else { format!("{}::", item.scope) };
        Ok(format!("{}{last}\t{} {scope}{}", item.line, item.kind, clip(&item.name, 0..0, LINE_BYTES)))
    })
}
