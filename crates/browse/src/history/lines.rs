//! The commits of some lines of a file, such as one function.

use std::ops::RangeInclusive;

use refscope_syntax::Decoding;
use refscope_vcs::{Commit, Hunk, LogFilter, ObjectId, stored_line_of_each_shown_line};

use super::{History, LARGEST_FILE_BYTES};
use crate::line_map::LineMap;
use crate::{Error, Result, format};

/// Some lines of a file as a commit has it, counted from 1.
pub(super) struct Selection {
    path: String,
    pub(super) shown: RangeInclusive<u32>,
    /// The same, where only LF ends a line.
    stored: RangeInclusive<u32>,
}

impl History<'_> {
    /// Finds `lines` in `commit`. With `is_indexed` they are lines of the indexed text, which may have been edited since.
    pub(super) fn select(&self, commit: &ObjectId, is_indexed: bool, lines: &RangeInclusive<u32>) -> Result<Selection> {
        let own = self.own_path(false);
        if is_indexed && self.visit.file(&own)?.decoding == Decoding::NOTEBOOK {
            return Err(Error::invalid("The lines of a notebook's cells have no history of their own. Its file has."));
        }
        let indexed = is_indexed.then(|| self.visit.file(&own)?.text()).transpose()?;
        // In a small repository one more call would be a good part of the page's cost.
        let at_once = self.repository.read_at_once(commit, &self.path, LARGEST_FILE_BYTES);
        let (path, bytes) = if let Some(bytes) = at_once {
            (self.path.clone(), bytes)
        } else {
            let missing = || Error::not_found(format!("{own} is not in commit {}.", commit.short()));
            let entry = self.in_commit(commit)?.ok_or_else(missing)?;
            (entry.path.clone(), self.bytes(&entry)?)
        };
        let committed = self.visit.committed_text(&own, &bytes);
        let count = indexed.as_ref().unwrap_or(&committed).line_count();
        if !(1..=count).contains(lines.start()) {
            let (line, count) = (lines.start(), format::count(count, "line"));
            return Err(Error::invalid(format!("There is no line {line} in {own}, which has {count}.")));
        }
        let (mut first, mut last) = (*lines.start() as usize - 1, count.min(*lines.end()) as usize - 1);
        if let Some(indexed) = indexed.filter(|indexed| indexed.as_str() != committed.as_str()) {
            let [old, new] = [&committed, &indexed].map(|text| Vec::from_iter(text.as_str().lines()));
            let lines = LineMap::new(&old, &new).sources(first..last + 1);
            let lines =
                lines.ok_or_else(|| Error::not_found("These lines have no history: they are not committed."))?;
            (first, last) = (lines.start, lines.end - 1);
        }
        let stored = stored_line_of_each_shown_line(&bytes);
        let number = |line: usize| stored.get(line).map_or(line, |&stored| stored) as u32 + 1;
        Ok(Selection { path, shown: first as u32 + 1..=last as u32 + 1, stored: number(first)..=number(last) })
    }

    /// It ends where the lines come from a file that is hidden.
    pub(super) fn line_log(
        &self,
        from: &ObjectId,
        selection: &Selection,
        filter: &LogFilter,
    ) -> Result<impl Iterator<Item = refscope_vcs::Result<(Commit, Vec<Hunk>)>>> {
        let log = self.repository.line_log(from, &selection.path, selection.stored.clone())?;
        let is_shown = |(commit, _): &(Commit, Vec<Hunk>)| commit.changes.iter().all(|change| self.shows(change));
        let is_wanted = |(commit, hunks): &(Commit, Vec<Hunk>)| {
            let alters = |text: &String| {
                let count =
                    |side: usize| hunks.iter().map(|hunk| hunk.texts()[side].matches(text).count()).sum::<usize>();
                count(0) != count(1)
            };
            filter.admits(commit) && filter.changed.as_ref().is_none_or(alters)
        };
        let shown = log.take_while(move |found| found.as_ref().map_or(true, is_shown));
        Ok(shown.filter(move |found| found.as_ref().map_or(true, is_wanted)))
    }
}
