//! A commit and what it changed. Pins store these as JSON, so no field is renamed.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ObjectId;

/// An author or committer, after `.mailmap`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    /// Their name.
    pub name: String,
    /// Their address, without brackets.
    pub email: String,
    /// When they acted, in seconds since 1970.
    pub time: i64,
}

/// One commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// Its hash.
    pub id: ObjectId,
    /// Empty for a first commit, and for the oldest of a shallow clone.
    pub parents: Vec<ObjectId>,
    /// Who wrote it.
    pub author: Person,
    /// Who committed it.
    pub committer: Person,
    /// The tags that point at it.
    pub tags: Vec<String>,
    /// The whole message, with no trailing line break.
    pub message: String,
    /// What it changed, as far as the call that made it says.
    pub changes: Vec<Change>,
}

/// What a commit did to a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeKind {
    /// It is new.
    Added,
    /// Its content, mode or type changed.
    Modified,
    /// It is gone.
    Deleted,
    /// It was moved here from another path, perhaps with edits.
    Renamed(String),
    /// It began as a copy of another path.
    Copied(String),
}

/// One path that a commit changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The path after the commit; for a deletion, before it.
    pub path: String,
    /// What happened to it.
    pub kind: ChangeKind,
    /// Its blob before, unless it is new.
    pub old: Option<ObjectId>,
    /// Its blob after, unless it is gone.
    pub new: Option<ObjectId>,
    /// Whether `old` and `new` are commits of a submodule rather than blobs.
    pub is_submodule: bool,
}

impl fmt::Display for Person {
    /// `Name <address>`, or the name alone.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)?;
        if self.email.is_empty() { Ok(()) } else { write!(formatter, " <{}>", self.email) }
    }
}

impl Commit {
    /// The first line of the message.
    pub fn summary(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Change {
    /// A change whose sides are given as a path and a content. It needs at least one.
    pub(crate) fn between(
        old: Option<(String, ObjectId)>,
        new: Option<(String, ObjectId)>,
        is_copy: bool,
    ) -> Option<Self> {
        let ((from, old), (to, new)) = (old.unzip(), new.unzip());
        let (path, kind) = match (from, to) {
            (Some(from), Some(to)) if from == to => (to, ChangeKind::Modified),
            (Some(from), Some(to)) if is_copy => (to, ChangeKind::Copied(from)),
            (Some(from), Some(to)) => (to, ChangeKind::Renamed(from)),
            (None, Some(to)) => (to, ChangeKind::Added),
            (Some(from), None) if !is_copy => (from, ChangeKind::Deleted),
            _ => return None,
        };
        Some(Self { path, kind, old, new, is_submodule: false })
    }

    /// The path before the commit.
    pub fn old_path(&self) -> &str {
        match &self.kind {
            ChangeKind::Renamed(from) | ChangeKind::Copied(from) => from,
            _ => &self.path,
        }
    }
}
