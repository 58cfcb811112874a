//! Finds the repository behind a path, and keeps what it says within what the reader may see.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use refscope_indexer::Exclusions;
use refscope_store::Snapshot;
use refscope_vcs::{Change, Entry, EntryKind, ObjectId, Repository};

use super::ProjectLinks;
use crate::tree::normal;
use crate::urls::Url;
use crate::{Error, Reader, Result, tree};

/// A path of a visible project, with its repository. The path itself need not be in the view.
pub(super) struct Place<'a> {
    pub(super) reader: &'a Reader,
    pub(super) snapshot: &'a Snapshot,
    pub(super) repository: Repository,
    /// Where the repository's files stand in the view: `/project/` or `/project/nested/`.
    pub(super) mount: String,
    /// The path below `mount`, with no slash at either end.
    pub(super) path: String,
    /// The commit that the view was indexed at.
    pub(super) tip: ObjectId,
    exclusions: Exclusions,
    /// Files and directories, relative to the project.
    purged: Vec<String>,
}

/// Whether `path` lies in a repository that has commits. It runs no git.
pub(crate) fn exists(reader: &Reader, path: &str) -> bool {
    reader
        .project_of(path)
        .is_some_and(|snapshot| snapshot.commit.is_some() || nested(reader, snapshot, path).is_some())
}

/// The innermost repository below the project's top that holds `path`, and its mount.
pub(super) fn nested(reader: &Reader, snapshot: &Snapshot, path: &str) -> Option<(Repository, String)> {
    let source = snapshot.source.as_ref().filter(|_| snapshot.revision.is_empty())?;
    let (path, top) = (normal(path) + "/", snapshot.project.len() + 2);
    let mounts = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).take_while(|mount| mount.len() > top);
    let plain = reader.view.memo(PlainDirectories::default);
    let plain = || plain.0.lock().unwrap_or_else(PoisonError::into_inner);
    // Only a directory that was indexed is looked at, so no URL leads elsewhere on the disk.
    let is_open = |mount: &&str| !plain().contains(*mount) && !reader.view.slots_under(snapshot, mount).is_empty();
    mounts.filter(is_open).find_map(|mount| {
        let repository = Repository::at(&source.join(&mount[top..])).filter(|repository| !repository.is_bare());
        if repository.is_none() {
            plain().insert(mount.to_owned());
        }
        Some((repository?, mount.to_owned()))
    })
}

/// The directories of a view that were found to hold no repository. Every row of a result page asks.
#[derive(Default)]
struct PlainDirectories(Mutex<HashSet<String>>);

impl<'a> Place<'a> {
    /// A 404 says why there is no history.
    pub(super) fn of(reader: &'a Reader, path: &str) -> Result<Self> {
        Self::find(reader, path)?.map_err(|why| Error::not_found(format!("{} has no history: {why}.", normal(path))))
    }

    /// The place, or why the path has no history.
    pub(super) fn find(reader: &'a Reader, path: &str) -> Result<Result<Self, &'static str>> {
        let Some(snapshot) = reader.project_of(path) else {
            reader.locate(path)?;
            return Err(Error::not_found("Each project has a history of its own. Choose a project first."));
        };
        let (repository, mount, tip) = if let Some((repository, mount)) = nested(reader, snapshot, path) {
            let tip = repository.head()?;
            (repository, mount, tip)
        } else {
            let tip = snapshot.commit.as_deref().and_then(ObjectId::parse);
            let repository = snapshot.source.as_ref().and_then(|source| Repository::discover(source).ok()?);
            let Some(repository) = repository else {
                let why = if tip.is_some() { "its repository has gone from this server" } else { NOT_IN_GIT };
                return Ok(Err(why));
            };
            if tip.is_none() && repository.head()?.is_some() {
                return Ok(Err("it was not in any commit when it was indexed"));
            }
            (repository, format!("/{}/", snapshot.project), tip)
        };
        let Some(tip) = tip else { return Ok(Err("its repository has no commits")) };
        let exclusions = Exclusions::of(&reader.app.store, snapshot).map_err(Error::internal)?;
        let path = normal(path).get(mount.len()..).unwrap_or_default().to_owned();
        let purged = reader.app.store.purged_paths(&snapshot.project)?;
        let place = Self { reader, snapshot, repository, mount, path, tip, exclusions, purged };
        if place.is_purged(&place.path) {
            return Err(Error::purged(&format!("the history of {}", place.full(&place.path))));
        }
        if place.hides(&place.path, false) {
            reader.locate(&place.full(&place.path))?;
        }
        Ok(Ok(place))
    }

    /// A path of the repository as a path of the view.
    pub(super) fn full(&self, path: &str) -> String {
        format!("{}{path}", self.mount)
    }

    /// This place as a directory of the view, with its closing slash.
    pub(super) fn directory(&self) -> String {
        normal(&self.full(&self.path)) + "/"
    }

    /// Whether the project leaves `path` out, so that no revision of it may be shown.
    pub(super) fn hides(&self, path: &str, is_directory: bool) -> bool {
        self.exclusions.hides(&self.full(path)[self.snapshot.project.len() + 2..], is_directory) || self.is_purged(path)
    }

    fn is_purged(&self, path: &str) -> bool {
        let path = &self.full(path)[self.snapshot.project.len() + 2..];
        let holds =
            |purged: &String| path.strip_prefix(purged).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        self.purged.iter().any(holds)
    }

    /// Whether both sides of a change may be shown.
    pub(super) fn shows(&self, change: &Change) -> bool {
        !self.hides(&change.path, false) && !self.hides(change.old_path(), false)
    }

    /// The commit that a URL names, or without one the view's.
    pub(super) fn commit(&self, revision: Option<&str>) -> Result<ObjectId> {
        Ok(revision.map_or_else(|| Ok(self.tip.clone()), |revision| self.repository.resolve(revision.trim()))?)
    }

    /// What stands at `path` in a commit.
    pub(super) fn entry(&self, commit: &ObjectId, path: &str) -> Result<Option<Entry>> {
        let entry = self.repository.entry(commit, path)?;
        Ok(entry.filter(|entry| !self.hides(path, entry.kind == EntryKind::Directory)))
    }

    /// Whether this is a directory in the view or, failing that, in `commit`. `None` if it is in neither.
    pub(super) fn is_directory(&self, commit: &ObjectId) -> Result<Option<bool>> {
        Ok(match self.reader.find(&self.full(&self.path)) {
            Some(entry) => Some(matches!(entry, tree::Entry::Directory(_))),
            None => self.entry(commit, &self.path)?.map(|entry| entry.kind == EntryKind::Directory),
        })
    }

    pub(super) fn links(&self) -> std::sync::Arc<ProjectLinks> {
        self.reader.app.history.links(&self.snapshot.project)
    }

    /// Whether this is the project's own repository rather than one inside it.
    pub(super) fn is_outermost(&self) -> bool {
        self.mount.len() == self.snapshot.project.len() + 2
    }

    pub(super) fn commit_url(&self, commit: &ObjectId) -> Url {
        self.reader.urls.to("/commit", &self.mount).param("r", commit)
    }

    pub(super) fn file_url(&self, commit: &ObjectId, path: &str) -> Url {
        self.reader.urls.xref(&self.full(path)).param("r", commit)
    }

    /// The value of `r1` or `r2` on `/diff`.
    pub(super) fn version(&self, commit: &ObjectId, path: &str) -> String {
        format!("{}@{commit}", self.full(path))
    }

    /// What `commit` did to one file, if it had a parent.
    pub(super) fn diff_url(&self, commit: &refscope_vcs::Commit, change: &Change) -> Option<Url> {
        let old = self.version(commit.parents.first()?, change.old_path());
        let url = self.reader.urls.to("/diff", &self.full(&change.path));
        Some(url.param("r1", old).param("r2", self.version(&commit.id, &change.path)))
    }
}

const NOT_IN_GIT: &str = "it is not in a git repository";
