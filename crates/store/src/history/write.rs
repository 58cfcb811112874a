//! Adds commits and logs. Only the holder of the store's [`crate::Writer`] may, or in a cluster of the project's job.

use rustc_hash::FxHashMap;

use super::{History, Log, LoggedCommit};
use crate::Result;
use crate::codec::{pack, pack_bitmap};
use crate::database::next_ids;
use crate::sql::{self, Connection, row};

impl History {
    /// An empty log for the repository at `mount`, to be filled and saved. `extent` is whatever decides which commits and
    /// paths a tip has; if it differs from last time, what is stored of the repository is dropped.
    pub fn begin(&self, project: &str, mount: &str, extent: &str) -> Result<Log> {
        self.create_if_missing()?;
        let repository = self.database.write_apart(async |connection| {
            let query = sql::query_as("SELECT id, extent = ? FROM repository WHERE project = ? AND mount = ?");
            match query.bind(extent).bind(project).bind(mount).fetch_optional(&mut *connection).await? {
                Some((id, true)) => return Ok(id),
                Some((id, false)) => drop_repository(connection, id).await?,
                None => {}
            }
            let insert = "INSERT INTO repository (project, mount, extent) VALUES (?, ?, ?) RETURNING id";
            sql::query_scalar(insert).bind(project).bind(mount).bind(extent).fetch_one(connection).await
        })?;
        Ok(Log { repository, mount: mount.to_owned(), ..Log::default() })
    }

    /// The numbers of those of these commits that are stored already.
    pub fn numbers(&self, log: &Log, hashes: &[&str]) -> Result<FxHashMap<String, u32>> {
        let query = "SELECT hash, id FROM commit_
                     WHERE repository = ? AND hash IN (SELECT value FROM {json_each|each_name}(?))";
        let query = sql::query_as(query).bind(log.repository).bind(serde_json::json!(hashes).to_string());
        Ok(self.database.run(async |connection| query.fetch_all(connection).await)?.into_iter().collect())
    }

    /// Stores new commits, which come parents first, and puts them in `log`.
    pub fn add(&self, log: &mut Log, commits: &[LoggedCommit]) -> Result<()> {
        let (repository, count) = (log.repository, commits.len() as u32);
        let first = self.database.write(async |connection| next_ids(connection, "commit_", count).await)?;
        let numbered = || (first..).zip(commits);
        let rows = numbered().map(|(number, commit)| Ok(row![number, repository, &commit.id, pack(commit)?]));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let words = Vec::from_iter(numbered().map(|(number, commit)| row![number, self.tokens(&commit.text())]));
        let paths = numbered().flat_map(|(number, commit)| commit.paths.iter().map(move |path| (number, path)));
        let renames = paths.filter_map(|(number, (new, old))| Some(row![repository, number, old.as_ref()?, new]));
        self.database.write_apart(async |connection| {
            connection.insert(["INSERT INTO commit_", ""], rows).await?;
            connection.insert(["INSERT INTO word (rowid, tokens)", ""], words).await?;
            connection.insert(["INSERT INTO rename", ""], renames).await
        })?;
        log.commits.insert_range(first..first + count);
        Ok(())
    }

    /// Makes `log` that of `revision`.
    pub fn save(&self, revision: &str, log: &Log) -> Result<()> {
        let upsert = "INSERT INTO log VALUES (?, ?, ?, ?)
                      ON CONFLICT (repository, revision) DO UPDATE SET tip = excluded.tip, commits = excluded.commits";
        let upsert =
            sql::query(upsert).bind(log.repository).bind(revision).bind(&log.tip).bind(pack_bitmap(&log.commits)?);
        self.database.write_apart(async |connection| upsert.execute(connection).await)?;
        if self.file.is_some() { self.database.truncate_log() } else { Ok(()) }
    }

    /// Drops the logs for whose project, mount and revision `keep` says no, and with its last log a repository's commits.
    pub fn retain(&self, keep: impl Fn(&str, &str, &str) -> bool) -> Result<()> {
        self.retain_among(None, keep)
    }

    /// As [`Self::retain`], but it leaves the logs of other projects than these alone. A cluster's job leaves all but its
    /// own project's.
    pub fn retain_among(&self, projects: Option<&[&str]>, keep: impl Fn(&str, &str, &str) -> bool) -> Result<()> {
        let own =
            self.job.as_deref().map(|own| Vec::from_iter(projects.is_none_or(|all| all.contains(&own)).then_some(own)));
        if !self.exists() {
            return Ok(());
        }
        let query = match own.as_deref().or(projects) {
            None => sql::query_as("SELECT id, project, mount, revision FROM log JOIN repository ON id = repository"),
            Some(projects) => sql::query_as(
                "SELECT id, project, mount, revision FROM log JOIN repository ON id = repository
                 WHERE project IN (SELECT value FROM {json_each|each_name}(?))",
            )
            .bind(serde_json::json!(projects).to_string()),
        };
        self.database.write_apart(async |connection| {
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
}

/// Drops a cluster's commits under the names that no project has any more, since those have no job.
#[cfg(feature = "cluster")]
pub(crate) fn drop_unowned_logs(record: &crate::database::Database) -> Result<()> {
    let query = "SELECT id FROM repository
                 WHERE NOT EXISTS (SELECT 1 FROM project WHERE name = repository.project AND removed IS NULL)";
    for (id,) in record.look_up(query, &[])? {
        record.write_apart(async |connection| drop_repository(connection, id).await)?;
    }
    Ok(())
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
