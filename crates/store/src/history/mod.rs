//! Commit messages for `hist` searches. They are derived from the repositories, and can be read from them again.
//!
//! A repository's commits are stored once, parents before children, and each revision is a bitmap of them. So a branch
//! costs only its own commits.

mod file;
mod words;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
#[cfg(feature = "cluster")]
pub(crate) use write::drop_unowned_logs;

use crate::check::require_integrity;
use crate::codec::{unpack, unpack_bitmap};
use crate::database::{Database, id_list};
use crate::derived::Derived;
use crate::sql::{self, Connection};
use crate::{Error, Result, Store};

const COMMITS_PER_READ: u32 = 2000;

/// The commits of every project.
pub struct History {
    /// A cluster has them in its catalogue instead.
    file: Option<PathBuf>,
    database: Database,
    /// The one project that a cluster's job may change.
    job: Option<Arc<str>>,
}

/// The commits that one revision of one repository has.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// The repository's directory in its project: empty, or ending in a slash.
    pub mount: String,
    /// The newest commit.
    pub tip: String,
    /// Their numbers.
    pub commits: RoaringBitmap,
    repository: u32,
}

/// One commit, as far as a search needs it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoggedCommit {
    /// Its hash.
    pub id: String,
    /// The hash of its parent, if it has one.
    pub parent: Option<String>,
    /// `2026-03-05`.
    pub date: String,
    /// `Name <address>`.
    pub author: String,
    /// The whole message.
    pub message: String,
    /// Each path that it left changed, with the path that it was moved from, if it was.
    pub paths: Vec<(String, Option<String>)>,
}

impl LoggedCommit {
    /// What a search looks at. The hash is there as pages display it too.
    pub fn text(&self) -> String {
        format!("{} {}\n{} {}\n{}", self.id, self.id.get(..8).unwrap_or_default(), self.date, self.author, self.message)
    }
}

/// For each path, the commits that moved it away and whither, oldest first.
pub struct Renames(FxHashMap<String, Vec<(u32, String)>>);

impl Renames {
    /// What the file that `commit` left at `path` is called at the tip.
    pub fn follow<'a>(&'a self, mut commit: u32, mut path: &'a str) -> &'a str {
        while let Some((later, to)) =
            self.0.get(path).and_then(|moves| moves.iter().find(|(number, _)| *number > commit))
        {
            (commit, path) = (*later, to);
        }
        path
    }
}

impl Store {
    /// The commits of every project.
    pub fn history(&self) -> History {
        let file = (!self.is_cluster()).then(|| Derived::under(&self.directory).directory().join(file::FILE_NAME));
        let database = file.as_deref().map_or_else(|| Database::clone(&self.record), Database::at);
        History { file, database, job: self.project.clone() }
    }
}

fn log((repository, mount, tip, commits): (u32, String, String, Vec<u8>)) -> Result<Log> {
    Ok(Log { repository, mount, tip, commits: unpack_bitmap(&commits)? })
}

impl History {
    fn read<T>(&self, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let outcome = self.database.run(work);
        if let (Err(Error::Damaged(cause)), Some(mark)) = (&outcome, self.damage_mark()) {
            // A read-only copy cannot be marked, and the error stands.
            let _ = std::fs::write(mark, cause);
        }
        outcome
    }

    /// Reads every commit back. In a cluster, a job then reads again a repository that has a damaged one.
    pub(crate) fn verify(&self) -> Result<()> {
        if !self.exists() {
            return Ok(());
        }
        self.file.as_ref().map(|_| self.read(require_integrity)).transpose()?;
        let mut after = Some(0);
        while let Some(last) = after {
            after = self.read(async |connection| {
                let query = sql::query_as("SELECT id, repository, zstd FROM commit_ WHERE id > ? ORDER BY id LIMIT ?");
                let rows: Vec<(u32, u32, Vec<u8>)> =
                    query.bind(last).bind(COMMITS_PER_READ).fetch_all(connection).await?;
                let fault = rows.iter().find_map(|row| Some((row.1, unpack::<LoggedCommit>(&row.2).err()?)));
                let Some((repository, fault)) = fault else { return Ok(rows.last().map(|row| row.0)) };
                if self.file.is_none() {
                    let update = sql::query_scalar("UPDATE repository SET extent = '' WHERE id = ? RETURNING project");
                    let project: String = update.bind(repository).fetch_one(connection).await?;
                    crate::repositories::read_again(connection, &project).await?;
                }
                Err(fault)
            })?;
        }
        Ok(())
    }

    /// One log for each repository of this revision whose commits have been read.
    pub fn logs(&self, project: &str, revision: &str) -> Result<Vec<Log>> {
        Ok(self.logs_of(&[(project, revision)])?.pop().unwrap_or_default())
    }

    /// As [`Self::logs`], for each of some different pairs of a project and a revision, in one query.
    pub fn logs_of(&self, revisions: &[(&str, &str)]) -> Result<Vec<Vec<Log>>> {
        let mut logs = vec![Vec::new(); revisions.len()];
        if !self.exists() {
            return Ok(logs);
        }
        let places = FxHashMap::from_iter(revisions.iter().copied().zip(0..));
        let (projects, names): (FxHashSet<_>, FxHashSet<_>) = revisions.iter().copied().unzip();
        let query = "SELECT project, revision, id, mount, tip, commits FROM repository JOIN log ON id = repository
                     WHERE project IN (SELECT value FROM {json_each|each_name}(?))
                     AND revision IN (SELECT value FROM {json_each|each_name}(?)) ORDER BY mount";
        let query = sql::query_as::<(String, String, _, _, _, _)>(query);
        let query = query.bind(serde_json::json!(projects).to_string()).bind(serde_json::json!(names).to_string());
        self.read(async |connection| {
            for (project, revision, id, mount, tip, commits) in query.fetch_all(connection).await? {
                if let Some(&place) = places.get(&(&*project, &*revision)) {
                    logs[place].push(log((id, mount, tip, commits))?);
                }
            }
            Ok(logs)
        })
    }

    /// The newest commit that is stored for this revision, if its repository has this extent. See [`History::begin`].
    pub fn tip(&self, project: &str, mount: &str, extent: &str, revision: &str) -> Result<Option<String>> {
        if !self.exists() {
            return Ok(None);
        }
        let query = "SELECT tip FROM log JOIN repository ON id = repository
                     WHERE project = ? AND mount = ? AND extent = ? AND revision = ?";
        Ok(self.database.look_up(query, &[project, mount, extent, revision])?.pop().map(|(tip,)| tip))
    }

    /// The log that `revision` has in the repository of `other`.
    pub fn log_beside(&self, other: &Log, revision: &str) -> Result<Option<Log>> {
        let query = "SELECT id, mount, tip, commits FROM log JOIN repository ON id = repository
                     WHERE id = ? AND revision = ?";
        let query = sql::query_as(query).bind(other.repository).bind(revision);
        self.read(async |connection| query.fetch_optional(connection).await?.map(log).transpose())
    }

    /// These commits with their numbers, newest first, a batch at a time.
    pub fn commits(&self, numbers: &RoaringBitmap) -> impl Iterator<Item = Result<Vec<(u32, LoggedCommit)>>> {
        let mut numbers = numbers.iter().rev().peekable();
        std::iter::from_fn(move || {
            numbers.peek()?;
            let batch = id_list(numbers.by_ref().take(COMMITS_PER_READ as usize));
            Some(self.read(async |connection| {
                let query =
                    "SELECT id, zstd FROM commit_ WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC";
                let rows: Vec<(u32, Vec<u8>)> = sql::query_as(query).bind(batch).fetch_all(connection).await?;
                rows.iter().map(|(number, packed)| Ok((*number, unpack(packed)?))).collect()
            }))
        })
    }

    /// Every move of a file in a log.
    pub fn renames(&self, log: &Log) -> Result<Renames> {
        Ok(self.renames_of(&[log])?.remove(0))
    }

    /// As [`Self::renames`], for each of some logs, in one query.
    pub fn renames_of(&self, logs: &[&Log]) -> Result<Vec<Renames>> {
        let query = "SELECT repository, commit_, old, new FROM rename
                     WHERE repository IN (SELECT value FROM json_each(?)) ORDER BY repository, commit_";
        let query = sql::query_as(query).bind(id_list(logs.iter().map(|log| log.repository)));
        let rows: Vec<(u32, u32, String, String)> = self.read(async |connection| query.fetch_all(connection).await)?;
        let renames_in = |log: &&Log| {
            let own = rows[rows.partition_point(|row| row.0 < log.repository)..].iter();
            let mut renames: FxHashMap<String, Vec<_>> = FxHashMap::default();
            for (_, commit, old, new) in own.take_while(|row| row.0 == log.repository) {
                if log.commits.contains(*commit) {
                    renames.entry(old.clone()).or_default().push((*commit, new.clone()));
                }
            }
            Renames(renames)
        };
        Ok(logs.iter().map(renames_in).collect())
    }
}
