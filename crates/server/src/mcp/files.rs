//! The `read_file` and `history` tools.

use refscope_store::{Content, Slot};

use super::text::Paged;
use crate::format::clipped;
use crate::tree::{Child, Entry};
use crate::{Error, Reader, Result, format};

const DEFAULT_LINES: usize = 200;
const LINE_BYTES: usize = 2000;
const DEFAULT_COMMITS: usize = 20;
const SUMMARY_BYTES: usize = 200;

pub(super) fn read(reader: &Reader) -> Result<String> {
    let paged = Paged::lines(reader, DEFAULT_LINES)?;
    match reader.locate(reader.params.required("path")?)? {
        Entry::File(slot) => lines(reader, slot, &paged),
        Entry::Directory(directory) => {
            let children = reader.children(&directory);
            let heading = format!("{}: {}", directory.path, format::count(children.len(), "name"));
            paged.draw(heading, children.into_iter().skip(paged.start), |Child { name, entry }| {
                Ok(if matches!(entry, Entry::Directory(_)) { name + "/" } else { name })
            })
        }
    }
}

fn lines(reader: &Reader, slot: Slot, paged: &Paged) -> Result<String> {
    let (view, file) = (&reader.view, reader.view.file(slot));
    let state = match &file.content {
        Content::Link(target) => format!("a symbolic link to {target}"),
        Content::Skipped(reason) => format!("not indexed: {reason}"),
        Content::Document(_) if file.language == refscope_syntax::Language::BINARY => {
            format!("binary, {}", format::size(file.size))
        }
        Content::Document(_) => format::count(file.lines, "line"),
    };
    let heading = format!("{}: {state}", file.path);
    if file.lines == 0 {
        return Ok(heading);
    }
    let past_end = || Error::bad_request(format!("{} ends at line {}.", file.path, file.lines));
    let frame_at = |line: usize| view.frame_at_line(slot, line.try_into().unwrap_or(u32::MAX));
    let first = frame_at(paged.start + 1)?.ok_or_else(past_end)?;
    let last = frame_at((paged.start + paged.limit + 1).min(file.lines as usize))?.unwrap_or(first);
    let frames = view.frames(&Vec::from_iter(first..=last))?;
    let lines = frames.iter().flat_map(|frame| (frame.first_line..).zip(frame.text.split_terminator('\n')));
    paged.draw(heading, lines.skip_while(|line| line.0 as usize <= paged.start), |(number, text)| {
        Ok(format!("{number}\t{}", clipped(text, 0, LINE_BYTES)))
    })
}

pub(super) fn history(reader: &Reader) -> Result<String> {
    let (path, paged) = (reader.params.required("path")?, Paged::list(reader, DEFAULT_COMMITS)?);
    let commits = crate::history::commits(reader, path, paged.start, paged.limit + 1)?;
    let heading = format!("{} of {path}", if commits.is_empty() { "No commits" } else { "Commits" });
    paged.draw(heading, commits, |commit| {
        let summary = clipped(commit.message.lines().next().unwrap_or_default(), 0, SUMMARY_BYTES);
        Ok(format!("{:.12} {} {}: {summary}", commit.id.as_str(), format::date(commit.author.time), commit.author.name))
    })
}
