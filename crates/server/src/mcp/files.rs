//! The `read_file` and `history` tools.

use refscope_browse::{Content, Error, IndexedFile, Node, Result, Visit, format, paths};
use refscope_syntax::{Language, clip};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::text::Paged;

const DEFAULT_LINES: usize = 200;
const LINE_BYTES: usize = 2000;
const DEFAULT_COMMITS: usize = 20;
const SUMMARY_BYTES: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub(super) struct ReadArguments {
    /// /project/directory/file
    path: String,
    /// The first line or entry, from 1
    line: Option<u32>,
    /// How many to give; 200 by default
    limit: Option<usize>,
    /// An indexed branch or tag, instead of the default
    pub(super) rev: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub(super) struct HistoryArguments {
    /// /project/directory/file
    path: String,
    /// An indexed branch or tag, instead of the default
    pub(super) rev: Option<String>,
    /// How many results to skip
    start: Option<u32>,
    /// How many results to give
    limit: Option<usize>,
}

pub(super) fn read(visit: &Visit, arguments: &ReadArguments) -> Result<String> {
    let paged = Paged::lines(arguments.line, arguments.limit.unwrap_or(DEFAULT_LINES));
    match visit.locate(&arguments.path)? {
        Node::File(file) => lines(file, &paged),
        Node::Directory(directory) => {
            let children = visit.children(&directory);
            let heading = format!("{}: {}", directory.path, format::count(children.len(), "name"));
            paged.draw(heading, children.iter().skip(paged.start), |child| {
                Ok(format!("{}{}", paths::name(child.path()), if child.is_directory() { "/" } else { "" }))
            })
        }
    }
}

fn lines(file: IndexedFile, paged: &Paged) -> Result<String> {
    let state = match &file.content {
        Content::Link(target) => format!("a symbolic link to {target}"),
        Content::Skipped(reason) => format!("not indexed: {reason}"),
        Content::Document(_) if file.language == Language::BINARY => {
            format!("binary, {}", format::size(file.size))
        }
        Content::Document(_) => format::count(file.lines, "line"),
    };
    let heading = format!("{}: {state}", file.path);
    if file.lines == 0 {
        return Ok(heading);
    }
    let first = (paged.start as u32).saturating_add(1);
    if first > file.lines {
        return Err(Error::invalid(format!("{} ends at line {}.", file.path, file.lines)));
    }
    let lines = file.read_lines(first..=first + paged.limit as u32)?;
    paged.draw(heading, lines, |line| Ok(format!("{}\t{}", line.number, clip(line.text(), 0..0, LINE_BYTES))))
}

pub(super) fn history(visit: &Visit, HistoryArguments { path, start, limit, .. }: &HistoryArguments) -> Result<String> {
    let paged = Paged::list(*start, limit.unwrap_or(DEFAULT_COMMITS));
    let commits = visit.history(path)?.recent(paged.start, paged.limit + 1)?;
    let heading = format!("{} of {path}", if commits.is_empty() { "No commits" } else { "Commits" });
    paged.draw(heading, commits, |commit| {
        let summary = clip(commit.summary(), 0..0, SUMMARY_BYTES);
        Ok(format!("{:.12} {} {}: {summary}", commit.id.as_str(), format::date(commit.author.time), commit.author.name))
    })
}
