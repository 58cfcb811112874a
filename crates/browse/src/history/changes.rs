//! What one commit changed, and how a file differs between two.
//!
//! A pin stores these as JSON, with the files beside them, so no field is renamed.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use refscope_vcs::{Change, ChangeKind, Commit, Edit, Entry, EntryKind, ObjectId};
use serde::{Deserialize, Serialize};

use super::{Diff, History, LARGEST_AMONG_MANY_BYTES, LARGEST_FILE_BYTES, LineDiff};
use crate::line_map::DIFF_TIME;
use crate::{Error, Result, Visit};

/// Where the files of some changes are read from.
#[derive(Clone, Serialize, Deserialize)]
pub struct ChangeSource {
    /// Where the repository's files stand in the index.
    pub mount: String,
    pub(super) largest_bytes: u64,
    /// The old and the new, unless there is no old one. A pin has no use for them.
    #[serde(skip)]
    pub(super) commits: Option<[ObjectId; 2]>,
    /// The pin that keeps them, in place of the repository.
    #[serde(skip)]
    pub(crate) pin: Option<String>,
}

/// A commit with the changes that the visitor may see.
#[derive(Clone, Serialize, Deserialize)]
pub struct Changeset {
    /// Where its files are.
    pub source: ChangeSource,
    /// The commit.
    pub commit: Commit,
    pub(super) has_hidden_changes: bool,
}

/// One file in two commits. It may be absent from one of them.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileChange {
    /// Where the two versions are.
    pub source: ChangeSource,
    /// The file that was asked about, as a path of the index.
    pub path: String,
    /// The old and the new.
    pub commits: [ObjectId; 2],
    /// The file's path and blob in each.
    pub change: Change,
}

impl Visit {
    /// A commit of the repository that holds `path`: the one that `revision` names, or else the indexed one.
    pub fn changeset(&self, path: &str, revision: Option<&str>) -> Result<Changeset> {
        let history = self.history(path)?;
        let id = history.commit(revision)?;
        let commit = history.repository.commits(&[&id])?.pop();
        // The rest of a repository may be another project, with other readers.
        let commit = commit.filter(|commit| history.repository.prefix().is_empty() || !commit.changes.is_empty());
        let mut commit = commit
            .ok_or_else(|| Error::not_found(format!("Commit {} changed nothing in {}.", id.short(), history.mount)))?;
        let has_hidden_changes = commit.changes.extract_if(.., |change| !history.shows(change)).count() > 0;
        let commits = commit.parents.first().map(|parent| [parent.clone(), id]);
        let source = ChangeSource { mount: history.mount, largest_bytes: LARGEST_AMONG_MANY_BYTES, commits, pin: None };
        Ok(Changeset { source, commit, has_hidden_changes })
    }

    /// The tag on the oldest of the tagged commits that hold this one, if it is found within `patience`.
    pub fn first_tag(
        &self,
        Changeset { source, commit, .. }: &Changeset,
        patience: Duration,
    ) -> Result<Option<String>> {
        match commit.tags.iter().min() {
            Some(own) => Ok(Some(own.clone())),
            None => Ok(self.history(&source.mount)?.repository.first_tag(&commit.id, patience)?),
        }
    }

    /// A file in two versions, each given as `PATH@REVISION` or as a revision alone.
    pub fn file_change(&self, path: &str, [old, new]: &[String; 2]) -> Result<FileChange> {
        let history = self.history(path)?;
        let ((old_path, old_commit, old), (new_path, new_commit, new)) = (history.version(old)?, history.version(new)?);
        let path = history.full(&history.path);
        if old.is_none() && new.is_none() {
            return Err(Error::not_found(format!("{path} is in neither revision.")));
        }
        let is_submodule = old.iter().chain(&new).any(|entry| entry.kind == EntryKind::Submodule);
        let [old, new] = [old, new].map(|entry| entry.map(|entry| entry.id));
        let commits = [old_commit, new_commit];
        Ok(FileChange {
            source: ChangeSource {
                mount: history.mount,
                largest_bytes: LARGEST_FILE_BYTES,
                commits: Some(commits.clone()),
                pin: None,
            },
            path,
            commits,
            change: Change { path: new_path, kind: ChangeKind::Renamed(old_path), old, new, is_submodule },
        })
    }

    /// The content of each side of each change, unless it is too large.
    pub(crate) fn blobs_of(&self, source: &ChangeSource, changes: &[Change]) -> Result<HashMap<ObjectId, Vec<u8>>> {
        let edited = changes.iter().filter(|change| !change.is_submodule && change.old != change.new);
        let ids: Vec<&ObjectId> = edited.flat_map(|change| [&change.old, &change.new]).flatten().collect();
        let Some(pin) = &source.pin else {
            return Ok(self.history(&source.mount)?.repository.small_blobs(&ids, source.largest_bytes)?);
        };
        let parts = self.site.store.pinned_parts(pin, &Vec::from_iter(ids.iter().map(|id| id.as_str())))?;
        Ok(parts.into_iter().filter_map(|part| Some((ObjectId::restore(&part.name)?, part.bytes))).collect())
    }

    /// For each change, the lines that its system takes for changed, if that is known.
    pub(crate) fn edits_of(
        &self,
        source: &ChangeSource,
        changes: &[Change],
        blobs: &HashMap<ObjectId, Vec<u8>>,
    ) -> Result<Vec<Option<Vec<Edit>>>> {
        let is_read = |id: &Option<ObjectId>| id.as_ref().is_some_and(|id| blobs.contains_key(id));
        let edited = Vec::from_iter(changes.iter().filter(|change| is_read(&change.old) && is_read(&change.new)));
        let names = Vec::from_iter(edited.iter().map(|change| edits_part(change)));
        let known: HashMap<String, Option<Vec<Edit>>> = match (&source.pin, &source.commits) {
            (Some(pin), _) => {
                let parts = self.site.store.pinned_parts(pin, &Vec::from_iter(names.iter().map(String::as_str)))?;
                parts.into_iter().map(|part| (part.name, serde_json::from_slice(&part.bytes).ok())).collect()
            }
            (None, Some(commits)) if !edited.is_empty() => {
                let edits = self.history(&source.mount)?.repository.edits(commits.each_ref(), &edited)?;
                names.into_iter().zip(edits).collect()
            }
            _ => HashMap::new(),
        };
        Ok(changes.iter().map(|change| known.get(&edits_part(change)).cloned().flatten()).collect())
    }

    /// The diff of each change. They are worked out one at a time, within one time limit.
    pub fn diffs<'c>(
        &self,
        source: &ChangeSource,
        changes: &'c [Change],
    ) -> Result<impl Iterator<Item = Diff> + use<'c>> {
        let blobs = self.blobs_of(source, changes)?;
        let (edits, deadline) = (self.edits_of(source, changes, &blobs)?, Instant::now() + DIFF_TIME);
        let decodings = Vec::from_iter(
            changes.iter().map(|change| self.committed_decoding(&format!("{}{}", source.mount, change.path))),
        );
        Ok(changes.iter().zip(edits).zip(decodings).map(move |((change, edits), decoding)| {
            let sides = [&change.old, &change.new];
            if change.is_submodule {
                let [old, new] = sides.map(|id| id.iter().map(|id| format!("Submodule at {id}\n")).collect::<String>());
                return LineDiff::new("", old.as_bytes(), new.as_bytes(), deadline);
            }
            match sides.map(|id| id.as_ref().map_or(Some(&[][..]), |id| blobs.get(id).map(Vec::as_slice))) {
                _ if change.old == change.new && change.kind == ChangeKind::Modified => Err("Only the mode differs."),
                _ if change.old == change.new => Err("The content is the same."),
                [Some(old), Some(new)] => LineDiff::with_edits(&change.path, [old, new], decoding, edits, deadline),
                _ => Err("This change is too large to show here."),
            }
        }))
    }
}

/// What a pin calls the edits of a change.
pub(crate) fn edits_part(change: &Change) -> String {
    [&change.old, &change.new].map(|id| id.as_ref().map_or("", ObjectId::as_str)).join("..")
}

impl History<'_> {
    /// The path, the commit and what stands there, for `PATH@REVISION` or for a revision of this file.
    fn version(&self, version: &str) -> Result<(String, ObjectId, Option<Entry>)> {
        let elsewhere = || Error::invalid(format!("`r1` and `r2` must name a file under {}.", self.mount));
        let (path, revision) = match version.rsplit_once('@').filter(|(path, _)| path.contains('/')) {
            Some((path, revision)) => {
                (path.trim_start_matches('/').strip_prefix(&self.mount[1..]).ok_or_else(elsewhere)?, revision)
            }
            None => (&*self.path, version),
        };
        let commit = self.commit(Some(revision))?;
        let entry = self.repository.entry(&commit, path)?;
        if self.hides(path, false) || entry.as_ref().is_some_and(|entry| entry.kind == EntryKind::Directory) {
            return Err(Error::not_found(format!("There is no file {} in revision `{revision}`.", self.full(path))));
        }
        Ok((path.to_owned(), commit, entry))
    }
}
