//! Commit messages for `hist` searches. They are derived from the repositories, and can be read from them again.
//!
//! A repository's commits are stored once, parents before children, and each revision is a bitmap of them. So a branch
//! costs only its own commits.

mod write;

use std::path::PathBuf;

use refscope_syntax::words;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::check::require_integrity;
use crate::codec::{unpack, unpack_bitmap};
use crate::database::{Database, id_list};
use crate::derived::Derived;
use crate::sql::{self, Connection};
use crate::{Error, Result, Store};

/// The number is the format's. Raise it when the schema or the words change.
const FILE_NAME: &str = "history-1.sqlite";
const COMMITS_PER_READ: usize = 2000;

/// The commits of every project.
pub struct History {
    path: PathBuf,
    database: Database,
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
        let path = Derived::under(&self.directory).directory().join(FILE_NAME);
        History { database: Database::at(&path), path }
    }
}

fn log((repository, mount, tip, commits): (u32, String, String, Vec<u8>)) -> Result<Log> {
    Ok(Log { repository, mount, tip, commits: unpack_bitmap(&commits)? })
}

/// Whether the index holds this token. Punctuation is too common to narrow anything.
fn is_indexed(token: &str) -> bool {
    token.starts_with(words::is_word_character)
}

impl History {
    /// SQLite takes an empty file for a database without tables.
    fn exists(&self) -> bool {
        self.path.metadata().is_ok_and(|file| file.len() > 0)
    }

    fn damage_mark(&self) -> PathBuf {
        self.path.with_extension("damaged")
    }

    /// Whether a reader has found damage since the last [`History::erase`].
    pub fn is_damaged(&self) -> bool {
        self.damage_mark().exists()
    }

    fn read<T>(&self, work: impl AsyncFnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let outcome = self.database.run(work);
        if let Err(Error::Damaged(cause)) = &outcome {
            // A read-only copy cannot be marked, and the error stands.
            let _ = std::fs::write(self.damage_mark(), cause);
        }
        outcome
    }

    /// Reads every commit back.
    pub(crate) fn verify(&self) -> Result<()> {
        if !self.exists() {
            return Ok(());
        }
        let numbers: Vec<u32> = self.read(async |connection| {
            require_integrity(connection).await?;
            sql::query_scalar("SELECT id FROM commit_").fetch_all(connection).await
        })?;
        self.commits(&numbers.into_iter().collect()).try_for_each(|batch| batch.map(drop))
    }

    /// One log for each repository of this revision whose commits have been read.
    pub fn logs(&self, project: &str, revision: &str) -> Result<Vec<Log>> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        self.read(async |connection| {
            let query = "SELECT id, mount, tip, commits FROM log JOIN repository ON id = repository
                         WHERE project = ? AND revision = ?";
            sql::query_as(query)
                .bind(project)
                .bind(revision)
                .fetch_all(connection)
                .await?
                .into_iter()
                .map(log)
                .collect()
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
        self.read(async |connection| {
            let query = "SELECT id, mount, tip, commits FROM log JOIN repository ON id = repository
                         WHERE id = ? AND revision = ?";
            sql::query_as(query)
                .bind(other.repository)
                .bind(revision)
                .fetch_optional(connection)
                .await?
                .map(log)
                .transpose()
        })
    }

    /// The commits, of any log, that may have tokens starting with all the `prefixes` of some one list. `None` stands for
    /// every commit.
    pub fn candidates(&self, prefixes: &[Vec<&str>]) -> Result<Option<RoaringBitmap>> {
        let mut alternatives = Vec::new();
        for list in prefixes {
            let is_plain =
                |prefix: &&&str| is_indexed(prefix) && prefix.chars().all(|c| c == '.' || words::is_word_character(c));
            let terms: Vec<String> = list.iter().filter(is_plain).map(|prefix| format!("\"{prefix}\"*")).collect();
            if terms.is_empty() {
                return Ok(None);
            }
            alternatives.push(format!("({})", terms.join(" AND ")));
        }
        if alternatives.is_empty() || !self.exists() {
            return Ok(Some(RoaringBitmap::new()));
        }
        let numbers: Vec<u32> = self.read(async |connection| {
            let query = sql::query_scalar("SELECT rowid FROM word WHERE word MATCH ?");
            query.bind(alternatives.join(" OR ")).fetch_all(connection).await
        })?;
        Ok(Some(numbers.into_iter().collect()))
    }

    /// These commits with their numbers, newest first, a batch at a time.
    pub fn commits(&self, numbers: &RoaringBitmap) -> impl Iterator<Item = Result<Vec<(u32, LoggedCommit)>>> {
        let mut numbers = numbers.iter().rev().peekable();
        std::iter::from_fn(move || {
            numbers.peek()?;
            let batch = id_list(numbers.by_ref().take(COMMITS_PER_READ));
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
        let rows: Vec<(u32, String, String)> = self.read(async |connection| {
            let query = sql::query_as("SELECT commit_, old, new FROM rename WHERE repository = ? ORDER BY commit_");
            query.bind(log.repository).fetch_all(connection).await
        })?;
        let mut renames: FxHashMap<String, Vec<_>> = FxHashMap::default();
        for (commit, old, new) in rows.into_iter().filter(|row| log.commits.contains(row.0)) {
            renames.entry(old).or_default().push((commit, new));
        }
        Ok(Renames(renames))
    }
}
