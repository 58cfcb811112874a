//! The answers that a pin keeps whole, because they come from git or from a paste rather than from its snapshots.

use std::collections::BTreeSet;

use refscope_store::{PinPart, Store};
use refscope_vcs::Change;
use serde::{Deserialize, Serialize};

use crate::history::edits_part;
use crate::{ChangeSource, Changeset, CommitLog, Error, FileChange, Located, Result, Topic, Visit, format};

/// The name of the part that holds the answer. A file's part is named by its id in git.
const ANSWER_PART: &str = "answer";
const QUOTED_PART: &str = "quoted";
/// Of all the parts of one pin together.
pub(super) const MOST_KEPT_BYTES: usize = 16 << 20;
const CHANGES_PER_READ: usize = 16;

/// The answer to a pinned question. It is stored as JSON, so no variant is renamed.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kept {
    /// For [`Topic::Log`].
    Log(CommitLog),
    /// For [`Topic::Commit`].
    Commit(Changeset),
    /// For [`Topic::Diff`].
    Diff(FileChange),
    /// For [`Topic::Paste`].
    Paste(Located),
}

impl Kept {
    pub(super) fn load(store: &Store, id: &str, topic: &Topic) -> Result<Option<Self>> {
        let is_kept = matches!(topic, Topic::Log { .. } | Topic::Commit { .. } | Topic::Diff(..) | Topic::Paste(_));
        let Some(part) = (if is_kept { store.pinned_parts(id, &[ANSWER_PART])?.pop() } else { None }) else {
            return Ok(None);
        };
        let mut kept = serde_json::from_slice(&part.bytes).map_err(Error::internal)?;
        if let Self::Commit(Changeset { source, .. }) | Self::Diff(FileChange { source, .. }) = &mut kept {
            source.pin = Some(id.to_owned());
        }
        Ok(Some(kept))
    }
}

impl Visit {
    /// What a pin of `topic` must keep. Each revision in the topic is replaced by its commit.
    pub(super) fn parts_to_keep(&self, topic: &mut Topic) -> Result<Vec<PinPart>> {
        let (kept, subject, mut parts) = match topic {
            Topic::Log { path, commit, narrowing, skip, count } => {
                let log = self.narrowed_log(path, commit.as_deref(), narrowing, *skip, *count)?;
                (*path, *commit, narrowing.lines) = (log.path.clone(), Some(log.from.to_string()), log.lines.clone());
                // Hunks quote the file under its earlier names too, and a purge of one of those must take the pin.
                let quoted = log.commits.iter().zip(&log.hunks).flat_map(|(commit, _)| &commit.changes);
                let names = BTreeSet::from_iter(quoted.map(|change| format!("{}{}", log.mount, change.old_path())));
                let parts = names.iter().map(|name| PinPart::new(QUOTED_PART, name, name.clone().into())).collect();
                (Kept::Log(log), &**path, parts)
            }
            Topic::Commit { path, commit } => {
                let changeset = self.changeset(path, commit.as_deref())?;
                (*path, *commit) = (changeset.source.mount.clone(), Some(changeset.commit.id.to_string()));
                let files = self.files_of(&changeset.source, &changeset.commit.changes)?;
                (Kept::Commit(changeset), &**path, files)
            }
            Topic::Diff(path, versions) => {
                let file @ FileChange { source, commits: [old, new], change, .. } =
                    &self.file_change(path, versions)?;
                *versions = [(change.old_path(), old), (&change.path, new)]
                    .map(|(path, id)| format!("{}{path}@{id}", source.mount));
                (Kept::Diff(file.clone()), &**path, self.files_of(source, std::slice::from_ref(change))?)
            }
            Topic::Paste(text) => {
                let mut located = self.locate_text(text)?;
                // Labels quote the source, of which a purge must leave nothing.
                located.places.iter_mut().for_each(|place| place.label.clear());
                (Kept::Paste(located), "", Vec::new())
            }
            _ => return Ok(Vec::new()),
        };
        parts.push(PinPart::new(ANSWER_PART, subject, serde_json::to_vec(&kept).map_err(Error::internal)?));
        Ok(parts)
    }

    fn files_of(&self, source: &ChangeSource, changes: &[Change]) -> Result<Vec<PinPart>> {
        let (mut parts, mut bytes) = (Vec::new(), 0);
        for changes in changes.chunks(CHANGES_PER_READ) {
            self.budget.check()?;
            let blobs = self.blobs_of(source, changes)?;
            for (path, id) in changes.iter().flat_map(|own| [(own.old_path(), &own.old), (&own.path, &own.new)]) {
                let Some((id, blob)) = id.as_ref().and_then(|id| blobs.get_key_value(id)) else { continue };
                parts.push(PinPart::new(id.as_str(), &format!("{}{path}", source.mount), blob.clone()));
                bytes += blob.len();
            }
            for (change, edits) in changes.iter().zip(self.edits_of(source, changes, &blobs)?) {
                let Some(edits) = edits else { continue };
                let (path, edits) = (format!("{}{}", source.mount, change.path), serde_json::to_vec(&edits));
                parts.push(PinPart::new(&edits_part(change), &path, edits.map_err(Error::internal)?));
            }
            if bytes > MOST_KEPT_BYTES {
                let most = format::size(MOST_KEPT_BYTES as u64);
                return Err(Error::invalid(format!(
                    "A pin keeps at most {most} of changed files. Pin the diff of one file."
                )));
            }
        }
        Ok(parts)
    }
}
