//! A data directory keeps its commits in a file of their own, which is thrown away if it is damaged.

use std::path::{Path, PathBuf};

use super::History;
use crate::Result;
use crate::database::Database;

/// The number is the format's. Raise it when the schema or the words change.
pub(super) const FILE_NAME: &str = "history-1.sqlite";

const SCHEMA: &str = "
    CREATE TABLE repository (
        id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, mount TEXT NOT NULL, extent TEXT NOT NULL,
        UNIQUE (project, mount)
    ) STRICT;
    CREATE TABLE log (
        repository INTEGER NOT NULL, revision TEXT NOT NULL, tip TEXT NOT NULL, commits BLOB NOT NULL,
        PRIMARY KEY (repository, revision)
    ) STRICT;
    CREATE TABLE commit_ (
        id INTEGER PRIMARY KEY AUTOINCREMENT, repository INTEGER NOT NULL, hash TEXT NOT NULL, zstd BLOB NOT NULL,
        UNIQUE (repository, hash)
    ) STRICT;
    CREATE TABLE rename (repository INTEGER NOT NULL, commit_ INTEGER NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL) STRICT;
    CREATE INDEX rename_by_repository ON rename (repository, commit_);
    CREATE VIRTUAL TABLE word USING fts5(
        tokens, content = '', contentless_delete = 1, detail = none, tokenize = \"ascii tokenchars '_.'\"
    );";

impl History {
    /// Whether it has its tables. SQLite takes an empty file for a database without any.
    pub(super) fn exists(&self) -> bool {
        self.file.as_ref().is_none_or(|path| path.metadata().is_ok_and(|file| file.len() > 0))
    }

    pub(super) fn damage_mark(&self) -> Option<PathBuf> {
        self.file.as_ref().map(|path| path.with_extension("damaged"))
    }

    /// Whether a reader has found damage since the last [`History::erase`].
    pub fn is_damaged(&self) -> bool {
        self.damage_mark().is_some_and(|mark| mark.exists())
    }

    /// Under another name at first, so that no reader finds it without its tables.
    pub(super) fn create_if_missing(&self) -> Result<()> {
        let Some(path) = self.file.as_ref().filter(|_| !self.exists()) else { return Ok(()) };
        let unfinished = path.with_extension("new");
        remove_database(&unfinished)?;
        let database = Database::at(&unfinished);
        database.create()?;
        database.write(async |connection| connection.run_script(SCHEMA).await)?;
        database.truncate_log()?;
        drop(database);
        remove_database(path)?;
        std::fs::rename(&unfinished, path)?;
        remove_database(&unfinished)
    }

    /// Throws everything away, as after damage. A cluster's job throws away only its own project's.
    pub fn erase(self) -> Result<()> {
        let Some((path, mark)) = self.file.clone().zip(self.damage_mark()) else { return self.retain(|_, _, _| false) };
        drop(self.database);
        remove_database(&path)?;
        remove_if_there(&mark)
    }
}

fn remove_database(path: &Path) -> Result<()> {
    ["", "-wal", "-shm"].iter().try_for_each(|suffix| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        remove_if_there(name.as_ref())
    })
}

fn remove_if_there(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}
