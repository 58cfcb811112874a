//! Finds the repository behind a path, and hides in its history what the index hides.

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;
use refscope_indexer::Exclusions;
use refscope_store::{RepositoryDirectory, Snapshot};
use refscope_vcs::{Change, Entry, EntryKind, ObjectId, System, VersionControl, checkout_at, repository_around};

use crate::paths::{normal, project};
use crate::site::FileKey;
use crate::{Error, ProjectLinks, Result, Visit};

/// The history of one path of a visible project. The path itself need not be in the index.
pub struct History<'v> {
    pub(super) visit: &'v Visit,
    pub(super) snapshot: &'v Snapshot,
    pub(super) repository: OpenRepository,
    /// Where the repository's files stand in the index: `/project/` or `/project/nested/`.
    pub mount: String,
    /// The path below `mount`, with no slash at either end.
    pub path: String,
    /// The commit that was indexed.
    pub tip: ObjectId,
    exclusions: Exclusions,
    /// Files and directories, relative to the project.
    purged: Vec<String>,
}

/// The directories that were found to hold no repository. Every row of a result page asks, so they are remembered.
#[derive(Default)]
struct PlainDirectories(Mutex<HashSet<String>>);

/// A repository, with what keeps it on this machine's disk.
pub(super) struct OpenRepository {
    repository: Box<dyn VersionControl>,
    _directory: Option<RepositoryDirectory>,
}

impl Deref for OpenRepository {
    type Target = dyn VersionControl;

    fn deref(&self) -> &Self::Target {
        &*self.repository
    }
}

impl Visit {
    /// Whether `path` lies in a repository that has commits. It runs no program.
    pub fn has_history(&self, path: &str) -> bool {
        self.project_of(path).is_some_and(|snapshot| {
            self.site.store.keeps_history_of(snapshot) || self.nested_repository(snapshot, path).is_some()
        })
    }

    /// Where the files of the repository that would hold `path` stand in the index. It runs no program.
    pub fn mount_of(&self, path: &str) -> String {
        let nested = self.project_of(path).and_then(|snapshot| self.nested_repository(snapshot, path));
        nested.map_or_else(|| format!("/{}/", project(path)), |(_, mount)| mount)
    }

    /// The system of the repository that holds `path`, if one still does. It runs no program.
    pub fn system_of(&self, path: &str) -> Option<System> {
        let snapshot = self.project_of(path)?;
        let nested = self.nested_repository(snapshot, path).map(|(repository, _)| repository);
        match self.site.store.local_source(snapshot) {
            Some(_) => Some(nested.or_else(|| self.local_repository(snapshot))?.system()),
            // Only git's mirrors are brought from elsewhere.
            None => self.site.store.keeps_history_of(snapshot).then_some(System::Git),
        }
    }

    /// The revision of the project at `mount` that was indexed at this commit: the one that is read, if it will do.
    pub fn indexed_revision(&self, mount: &str, commit: &ObjectId) -> Option<&str> {
        let own = self.project_of(mount).filter(|own| mount.len() == own.project.len() + 2)?;
        let mut revisions = std::iter::once(own).chain(self.view.revisions_of(&own.project));
        revisions.find(|snapshot| snapshot.commit.as_deref() == Some(commit.as_str())).map(|found| &*found.revision)
    }

    /// The history of `path`, or a refusal that says why it has none.
    pub fn history(&self, path: &str) -> Result<History<'_>> {
        self.try_history(path)?.map_err(|why| Error::not_found(format!("{} has no history: {why}.", normal(path))))
    }

    /// As [`Visit::history`], but it is no error for a path to have none: the inner result says why.
    pub fn try_history(&self, path: &str) -> Result<Result<History<'_>, &'static str>> {
        let Some(snapshot) = self.project_of(path) else {
            self.locate(path)?;
            return Err(Error::not_found("Each project has a history of its own. Choose a project first."));
        };
        let (repository, mount, tip) = if let Some((repository, mount)) = self.nested_repository(snapshot, path) {
            let tip = repository.head()?;
            (OpenRepository { repository, _directory: None }, mount, tip)
        } else {
            let tip = snapshot.commit.as_deref().and_then(ObjectId::restore);
            let directory = match self.site.store.repository_of(&self.view, snapshot)? {
                Ok(directory) => directory,
                Err(why) => return Ok(Err(why)),
            };
            let Some(repository) = directory.as_ref().and_then(|own| repository_around(own.path())) else {
                let why = if tip.is_some() {
                    "its repository has gone from this server"
                } else {
                    "it is not in a git repository, nor in a checkout of Mercurial or Subversion"
                };
                return Ok(Err(why));
            };
            if tip.is_none() && repository.head()?.is_some() {
                return Ok(Err("it was not in any commit when it was indexed"));
            }
            (OpenRepository { repository, _directory: directory }, format!("/{}/", snapshot.project), tip)
        };
        let Some(tip) = tip else { return Ok(Err("its repository has no commits")) };
        let exclusions = Exclusions::of(&self.site.store, snapshot).map_err(Error::internal)?;
        let path = normal(path).get(mount.len()..).unwrap_or_default().to_owned();
        let purged = self.site.store.purged_paths(&snapshot.project)?;
        let history = History { visit: self, snapshot, repository, mount, path, tip, exclusions, purged };
        if history.is_purged(&history.path) {
            return Err(Error::purged(&format!("the history of {}", history.full(&history.path))));
        }
        if history.hides(&history.path, false) {
            self.locate(&history.full(&history.path))?;
        }
        Ok(Ok(history))
    }

    /// The address of `path` on the host of its repository, if the project names one. It runs no program.
    pub fn upstream_file(&self, path: &str, commit: Option<&str>) -> Option<String> {
        let snapshot = self.project_of(path)?;
        let links = self.links_of(snapshot)?;
        let repository = self.local_repository(snapshot);
        let inside = format!(
            "{}{}",
            repository.as_ref().map_or("", |repository| repository.prefix()),
            path.get(snapshot.project.len() + 2..)?
        );
        let url = links.upstream_file(commit.or(snapshot.commit.as_deref()).unwrap_or("HEAD"), &inside);
        url.filter(|_| self.nested_repository(snapshot, path).is_none())
    }

    /// A commit's address on its project's host. A repository inside the project has none.
    pub fn upstream_commit(&self, mount: &str, commit: &ObjectId) -> Option<String> {
        self.project_links(mount).upstream_commit(commit.as_str()).filter(|_| mount.len() == project(mount).len() + 2)
    }

    /// Where the bug numbers lead in the project of `path`.
    pub fn project_links(&self, path: &str) -> Arc<ProjectLinks> {
        self.project_of(path).and_then(|snapshot| self.links_of(snapshot)).unwrap_or_default()
    }

    /// The repository around a project's directory, if that is on this machine.
    fn local_repository(&self, snapshot: &Snapshot) -> Option<Box<dyn VersionControl>> {
        repository_around(&self.site.store.local_source(snapshot)?.canonicalize().ok()?)
    }

    /// The innermost repository below the project's top that holds `path`, and its mount.
    fn nested_repository(&self, snapshot: &Snapshot, path: &str) -> Option<(Box<dyn VersionControl>, String)> {
        let source = self.site.store.local_source(snapshot).filter(|_| snapshot.revision.is_empty())?;
        let (path, top) = (normal(path) + "/", snapshot.project.len() + 2);
        let mounts = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).take_while(|mount| mount.len() > top);
        let plain = self.view.memo(PlainDirectories::default);
        let plain = || plain.0.lock();
        // Only a directory that was indexed is looked at, so no path leads elsewhere on the disk.
        let is_open = |mount: &&str| !plain().contains(*mount) && !self.view.slots_under(snapshot, mount).is_empty();
        mounts.filter(is_open).find_map(|mount| {
            let repository = checkout_at(&source.join(&mount[top..]));
            if repository.is_none() {
                plain().insert(mount.to_owned());
            }
            Some((repository?, mount.to_owned()))
        })
    }
}

impl History<'_> {
    /// A path of the repository as a path of the index.
    pub fn full(&self, path: &str) -> String {
        format!("{}{path}", self.mount)
    }

    /// This history's own path in the index. A directory's ends in a slash.
    pub fn own_path(&self, is_directory: bool) -> String {
        normal(&self.full(&self.path)) + if is_directory { "/" } else { "" }
    }

    /// Which system keeps it.
    pub fn system(&self) -> System {
        self.repository.system()
    }

    pub(super) fn cache_key(&self, commit: &ObjectId, path: &str) -> FileKey {
        // Not the directory that is read, since a cluster makes one for each reader.
        let source = self.snapshot.source.clone().unwrap_or_default();
        (source.join(&self.mount[self.snapshot.project.len() + 2..]), commit.clone(), path.to_owned())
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

    /// The commit that a hash, branch or tag names. With none, the indexed one.
    pub fn commit(&self, revision: Option<&str>) -> Result<ObjectId> {
        Ok(revision.map_or_else(|| Ok(self.tip.clone()), |revision| self.repository.resolve(revision.trim()))?)
    }

    /// What stands at `path` in a commit.
    pub(super) fn entry(&self, commit: &ObjectId, path: &str) -> Result<Option<Entry>> {
        let entry = self.repository.entry(commit, path)?;
        Ok(entry.filter(|entry| !self.hides(path, entry.kind == EntryKind::Directory)))
    }

    /// Whether this is a directory in the index or, failing that, in `commit`. `None` if it is in neither.
    pub fn is_directory(&self, commit: &ObjectId) -> Result<Option<bool>> {
        Ok(match self.visit.find(&self.full(&self.path)) {
            Some(node) => Some(node.is_directory()),
            None => self.entry(commit, &self.path)?.map(|entry| entry.kind == EntryKind::Directory),
        })
    }
}
