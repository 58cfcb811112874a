//! Adds commits and logs. Only the holder of the store's [`crate::Writer`] may.

use std::path::Path;

use refscope_syntax::words;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{History, Log, LoggedCommit, is_indexed};
use crate::Result;
use crate::codec::{pack, pack_bitmap};
use crate::database::{Database, next_ids};
use crate::sql::{self, Connection, row};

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
    /// An empty log for the repository at `mount`, to be filled and saved. `extent` is whatever decides which commits and
    /// paths a tip has; if it differs from last time, what is stored of the repository is dropped.
    pub fn begin(&self, project: &str, mount: &str, extent: &str) -> Result<Log> {
        if !self.exists() {
            self.create()?;
        }
        let repository = self.database.write(async |connection| {
            let query = sql::query_as("SELECT id, extent = ? FROM repository WHERE project = ? AND mount = ?");
            match query.bind(extent).bind(project).bind(mount).fetch_optional(&mut *connection).await? {
                Some((id, true)) => return Ok(id),
                Some((id, false)) => drop_repository(connection, id).await?,
                None => {}
            }
            let insert = sql::query_scalar("INSERT INTO repository VALUES (NULL, ?, ?, ?) RETURNING id");
            insert.bind(project).bind(mount).bind(extent).fetch_one(connection).await
        })?;
        Ok(Log { repository, mount: mount.to_owned(), ..Log::default() })
    }

    /// Under another name at first, so that no reader finds it without its tables.
    fn create(&self) -> Result<()> {
        let unfinished = self.path.with_extension("new");
        remove_database(&unfinished)?;
        let database = Database::at(&unfinished);
        database.create()?;
        database.write(async |connection| connection.run_script(SCHEMA).await)?;
        database.truncate_log()?;
        drop(database);
        remove_database(&self.path)?;
        std::fs::rename(&unfinished, &self.path)?;
        remove_database(&unfinished)
    }

    /// The numbers of those of these commits that are stored already.
    pub fn numbers(&self, log: &Log, hashes: &[&str]) -> Result<FxHashMap<String, u32>> {
        let list = format!("[\"{}\"]", hashes.join("\",\""));
        self.database.run(async |connection| {
            let query =
                "SELECT hash, id FROM commit_ WHERE repository = ? AND hash IN (SELECT value FROM json_each(?))";
            Ok(sql::query_as(query).bind(log.repository).bind(list).fetch_all(connection).await?.into_iter().collect())
        })
    }

    /// Stores new commits, which come parents first, and puts them in `log`.
    pub fn add(&self, log: &mut Log, commits: &[LoggedCommit]) -> Result<()> {
        let packed = commits.iter().map(pack).collect::<Result<Vec<_>>>()?;
        self.database.write(async |connection| {
            let first = next_ids(connection, "commit_", commits.len() as u32).await?;
            let rows = (first..).zip(commits).zip(packed);
            let rows = rows.map(|((number, commit), packed)| row![number, log.repository, &commit.id, packed]);
            connection.insert(["INSERT INTO commit_", ""], rows).await?;
            let words = (first..).zip(commits).map(|(number, commit)| row![number, tokens(&commit.text())]);
            connection.insert(["INSERT INTO word (rowid, tokens)", ""], words).await?;
            let paths =
                (first..).zip(commits).flat_map(|(number, commit)| commit.paths.iter().map(move |path| (number, path)));
            let renames =
                paths.filter_map(|(number, (new, old))| Some(row![log.repository, number, old.as_ref()?, new]));
            connection.insert(["INSERT INTO rename", ""], renames).await?;
            log.commits.insert_range(first..first + commits.len() as u32);
            Ok(())
        })
    }

    /// Makes `log` that of `revision`.
    pub fn save(&self, revision: &str, log: &Log) -> Result<()> {
        self.database.write(async |connection| {
            let insert =
                sql::query("INSERT OR REPLACE INTO log VALUES (?, ?, ?, ?)").bind(log.repository).bind(revision);
            insert.bind(&log.tip).bind(pack_bitmap(&log.commits)?).execute(connection).await?;
            Ok(())
        })?;
        self.database.truncate_log()
    }

    /// Drops the logs for whose project, mount and revision `keep` says no, and with its last log a repository's commits.
    pub fn retain(&self, keep: impl Fn(&str, &str, &str) -> bool) -> Result<()> {
        self.retain_among(None, keep)
    }

    /// As [`Self::retain`], but it leaves the logs of other projects than these alone.
    pub fn retain_among(&self, projects: Option<&[&str]>, keep: impl Fn(&str, &str, &str) -> bool) -> Result<()> {
        if !self.exists() {
            return Ok(());
        }
        self.database.write(async |connection| {
            let query = match projects {
                None => {
                    sql::query_as("SELECT id, project, mount, revision FROM log JOIN repository ON id = repository")
                }
                Some(projects) => sql::query_as(
                    "SELECT id, project, mount, revision FROM log JOIN repository ON id = repository
                     WHERE project IN (SELECT value FROM json_each(?))",
                )
                .bind(serde_json::json!(projects).to_string()),
            };
            let logs: Vec<(u32, String, String, String)> = query.fetch_all(&mut *connection).await?;
            let (kept, dropped): (Vec<_>, Vec<_>) = logs.iter().partition(|log| keep(&log.1, &log.2, &log.3));
            for (id, _, _, revision) in dropped {
                let delete = sql::query("DELETE FROM log WHERE repository = ? AND revision = ?");
                delete.bind(id).bind(revision).execute(&mut *connection).await?;
                if kept.iter().all(|log| log.0 != *id) {
                    drop_repository(connection, *id).await?;
                }
            }
            Ok(())
        })
    }

    /// Throws everything away, as after damage.
    pub fn erase(self) -> Result<()> {
        let mark = self.damage_mark();
        drop(self.database);
        remove_database(&self.path)?;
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

async fn drop_repository(connection: &mut Connection, id: u32) -> Result<()> {
    for delete in [
        "DELETE FROM word WHERE rowid IN (SELECT id FROM commit_ WHERE repository = ?)",
        "DELETE FROM commit_ WHERE repository = ?",
        "DELETE FROM rename WHERE repository = ?",
        "DELETE FROM log WHERE repository = ?",
        "DELETE FROM repository WHERE id = ?",
    ] {
        sql::query(delete).bind(id).execute(&mut *connection).await?;
    }
    Ok(())
}

/// Split here, as searches split, so that SQLite has only to cut at the spaces.
fn tokens(text: &str) -> String {
    let tokens: FxHashSet<_> =
        words::full_text(text).map(|token| &text[token]).filter(|token| is_indexed(token)).collect();
    tokens.into_iter().map(words::fold).collect::<Vec<_>>().join(" ")
}
