//! A file or a directory as another commit or indexed revision has it.

use refscope_store::{Slot, Snapshot};
use refscope_syntax::Text;
use refscope_vcs::{Change, ChangeKind, Entry, EntryKind, ObjectId};

use super::diff::runs_around;
use super::{DiffRun, History, LARGEST_FILE_BYTES};
use crate::line_map::{LineMap, trimmed};
use crate::{Error, Result, Visit, format, paths};

impl History<'_> {
    /// This file or directory in a revision, under the name that it had then.
    pub fn in_revision(&self, revision: &str) -> Result<(ObjectId, Entry)> {
        let commit = self.commit(Some(revision))?;
        let missing = || Error::not_found(format!("There is no {} in revision `{revision}`.", self.full(&self.path)));
        let entry = self.in_commit(&commit)?.ok_or_else(missing)?;
        Ok((commit, entry))
    }

    pub(super) fn in_commit(&self, commit: &ObjectId) -> Result<Option<Entry>> {
        let entry = self.entry(commit, &self.path)?;
        if entry.is_some() || self.path.is_empty() {
            return Ok(entry);
        }
        for change in self.file_log(&self.tip, usize::MAX)?.iter().flat_map(|commit| &commit.changes) {
            if let ChangeKind::Renamed(earlier) = &change.kind
                && let Some(entry) = self.entry(commit, earlier)?.filter(|entry| entry.kind != EntryKind::Directory)
            {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// The names of the repository's branches and tags.
    pub fn revision_names(&self) -> Result<Vec<String>> {
        Ok(self.repository.revision_names()?)
    }

    /// The content of a file that [`Self::in_revision`] found.
    pub fn bytes(&self, entry: &Entry) -> Result<Vec<u8>> {
        let why = match entry.kind {
            EntryKind::Directory => "a directory, not a file".to_owned(),
            EntryKind::Submodule => format!("a submodule, at commit {} of another repository", entry.id.short()),
            _ if entry.size > LARGEST_FILE_BYTES => {
                format!("larger than the limit of {}", format::size(LARGEST_FILE_BYTES))
            }
            _ => return Ok(self.repository.blob(&entry.id)?),
        };
        Err(Error::not_found(format!("In that revision {} is {why}.", self.full(&entry.path))))
    }

    /// What this directory holds in a commit: directories first, each kind in alphabetical order.
    pub fn children(&self, commit: &ObjectId) -> Result<Vec<Entry>> {
        let mut entries = self.repository.children(commit, &self.path)?;
        entries.retain(|entry| !self.hides(&entry.path, entry.kind == EntryKind::Directory));
        entries.sort_by_cached_key(|entry| (entry.kind != EntryKind::Directory, entry.path.to_lowercase()));
        Ok(entries)
    }

    /// When a commit was written, in Unix seconds.
    pub fn time_of(&self, commit: &ObjectId) -> Result<i64> {
        Ok(self.repository.commit(commit)?.author.time)
    }

    /// When a commit was made, in Unix seconds, if it has this tag.
    pub(crate) fn time_of_tag(&self, commit: &ObjectId, tag: &str) -> Result<Option<i64>> {
        let commit = self.repository.commit(commit)?;
        Ok(commit.tags.iter().any(|own| own == tag).then_some(commit.committer.time))
    }

    /// The indexed path of the file that was here in `commit`, if it has been renamed since.
    pub fn renamed_since(&self, commit: &ObjectId) -> Result<Option<String>> {
        Ok(self.renamed_between(commit, &self.tip)?.filter(|path| self.visit.find(path).is_some()))
    }

    /// What this file of `old` is called in `new`, as a path of the index, if it was renamed.
    fn renamed_between(&self, old: &ObjectId, new: &ObjectId) -> Result<Option<String>> {
        let mut changes = self.repository.changes(old, new)?.into_iter();
        let rename = changes.find(|change| matches!(&change.kind, ChangeKind::Renamed(from) if *from == self.path));
        Ok(rename.map(|change| self.full(&change.path)))
    }
}

impl Visit {
    /// Where a line of the version `from`, given as `PATH@REVISION`, stands in `path`: in a revision, or else in the index.
    pub fn follow_line(&self, from: &str, line: u32, path: &str, revision: Option<&str>) -> Result<u32> {
        let (from, from_revision) = from.rsplit_once('@').ok_or_else(|| Error::invalid("`from` is PATH@REVISION."))?;
        let source = self.history(from)?;
        let (from_commit, from_entry) = source.in_revision(from_revision)?;
        let text = self.committed_text(from, &source.bytes(&from_entry)?);
        let Some(revision) = revision else { return Ok(followed(&text, line, &self.file(path)?.text()?)) };
        let history = self.history(path)?;
        let (commit, entry) = history.in_revision(revision)?;
        let other = self.committed_text(path, &history.bytes(&entry)?);
        // Blame went by the system's own diff, so the way back from a change must too.
        let (kind, old, new) = (ChangeKind::Renamed(entry.path), Some(entry.id), Some(from_entry.id));
        let change = Change { path: from_entry.path, kind, old, new, is_submodule: false };
        let mut edits = None;
        if history.mount == source.mount {
            edits = history.repository.edits([&commit, &from_commit], &[&change])?.pop().flatten();
        }
        let [old, new] = [&other, &text].map(|text| Vec::from_iter(text.as_str().split_inclusive('\n')));
        let (runs, index) = (edits.and_then(|edits| runs_around(edits, [&old, &new])), line.max(1) as usize - 1);
        Ok(match runs.iter().flatten().find(|run| run.lines[1].contains(&index)) {
            Some(DiffRun { lines: [before, after], .. }) => {
                let within = (index - after.start).min(before.len().saturating_sub(1));
                (before.start + within + 1).min(old.len().max(1)) as u32
            }
            None => followed(&text, line, &other),
        })
    }

    /// The same path and line in another indexed revision, through a rename and through edits. If that revision lacks
    /// the file, it is the nearest directory.
    pub fn same_place_in(&self, revision: &str, path: &str, line: Option<u32>) -> Result<(String, Option<u32>)> {
        let (project, other) = (paths::project(path), self.in_revision(revision));
        let from = self.project_of(path).ok_or_else(|| Error::not_found(format!("There is no /{project}.")))?;
        let not_indexed = || Error::not_found(format!("The revision `{revision}` of {project} is not indexed."));
        let (old, target) = (self.view.find(from, path), other.project_of(path).ok_or_else(not_indexed)?);
        let Some(new) = self.view.find(target, path).or_else(|| old.and_then(|_| self.renamed_in(target, path))) else {
            return Ok((other.nearest_directory(path), None));
        };
        let new = self.file_at(new);
        let follow = |(old, line)| Ok::<_, Error>(followed(&self.file_at(old).text()?, line, &new.text()?));
        let line = old.zip(line).map(follow).transpose()?;
        Ok((new.path.to_string(), line))
    }

    /// Switching revisions must work without git, so a failure here only means that no rename is known.
    fn renamed_in(&self, target: &Snapshot, path: &str) -> Option<Slot> {
        let history = self.history(path).ok()?;
        let path = history.renamed_between(&history.tip, &ObjectId::restore(target.commit.as_ref()?)?).ok()??;
        self.view.find(target, &path)
    }
}

/// The line of `new` that is, or stands in the place of, a line of `old`. Lines count from 1.
pub(super) fn followed(old: &Text, line: u32, new: &Text) -> u32 {
    let ([before, after], line) = ([old, new].map(|text| trimmed(text.as_str())), line.max(1) as usize);
    let (Ok(place) | Err(place)) = LineMap::new(&before, &after).locate(line - 1..line);
    *place.numbers().start()
}
