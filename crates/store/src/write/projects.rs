//! Renames and removes projects. Their old snapshots stay under the old name, so that pins show what they showed.

use super::Writer;
use super::publish::add_publications;
use crate::database::{id_list, unix_now};
use crate::sql::{self, Connection};
use crate::states::begin_state;
use crate::{Error, NewFile, NewSnapshot, Result, Snapshot, Store, View, exclusions, readers};

impl Store {
    /// The names that projects had when they were removed or renamed.
    pub fn removed_projects(&self) -> Result<Vec<String>> {
        let rows: Vec<(String,)> = self.record.look_up("SELECT name FROM project WHERE removed IS NOT NULL", &[])?;
        Ok(rows.into_iter().map(|row| row.0).collect())
    }

    /// The name under which the project of a snapshot goes on, or `None` if it was removed.
    pub fn present_name(&self, snapshot: &Snapshot) -> Result<Option<String>> {
        self.record.run(async |connection| {
            let query = "SELECT present.name FROM project AS own JOIN snapshot ON snapshot.project = own.id
                         JOIN project AS present ON present.id = ifnull(own.successor, own.id)
                         WHERE own.name = ? AND public_id = ? AND present.removed IS NULL";
            sql::query_scalar(query).bind(&snapshot.project).bind(&snapshot.id).fetch_optional(connection).await
        })
    }

    /// As [`Writer::remove_project`], for the hosted repositories in these rows. It waits for no writer, since none can
    /// publish their mirrors afterwards.
    pub fn remove_hosted(&self, rows: &[u32]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        self.record.write(async |connection| {
            let query = "SELECT name FROM json_each(?) JOIN hosted ON hosted.id = value
                         JOIN project ON project.id = project WHERE removed IS NULL";
            let names: Vec<String> = sql::query_scalar(query).bind(id_list(rows)).fetch_all(&mut *connection).await?;
            for name in names {
                let project = retire(connection, &name).await?;
                readers::keep_for_good(connection, project).await?;
            }
            begin_state(connection).await
        })
    }
}

impl Writer {
    /// Takes every revision of a project out of service. Its pins go on working, and the rest is collected in time.
    pub fn remove_project(&mut self, name: &str) -> Result<()> {
        self.store.record.write(async |connection| {
            let project = retire(connection, name).await?;
            readers::keep_for_good(connection, project).await?;
            begin_state(connection).await
        })
    }

    /// Publishes every revision of a project under another name, with the same access list. Nothing is read again.
    pub fn rename_project(&mut self, old: &str, new: &str) -> Result<()> {
        self.commit()?;
        let live = self.store.live()?;
        let snapshots = live.revisions_of(old).iter().map(|snapshot| renamed(&live, snapshot, new));
        let snapshots: Vec<_> = crate::catching(|| snapshots.collect())?;
        let ids = snapshots.iter().map(|snapshot| self.content_id(snapshot)).collect::<Result<Vec<_>>>()?;
        if !live.revisions_of(new).is_empty() {
            return Err(Error::ProjectExists(new.to_owned()));
        }
        self.store.record.write(async |connection| {
            let before = retire(connection, old).await?;
            // A row may await the name, if the configuration was changed first. Its access list then stands.
            let query = "INSERT INTO project (name, allow) SELECT ?, allow FROM project WHERE id = ?
                         ON CONFLICT (name) WHERE removed IS NULL
                         DO UPDATE SET allow = ifnull(project.allow, excluded.allow) RETURNING id";
            let after: u32 = sql::query_scalar(query).bind(new).bind(before).fetch_one(&mut *connection).await?;
            let query = "UPDATE project SET successor = ?1, allow = (SELECT allow FROM project WHERE id = ?1)
                         WHERE id = ?2 OR successor = ?2";
            sql::query(query).bind(after).bind(before).execute(&mut *connection).await?;
            let query = sql::query("UPDATE hosted SET project = ? WHERE project = ?");
            query.bind(after).bind(before).execute(&mut *connection).await?;
            exclusions::hand_on(connection, before, new).await?;
            add_publications(connection, &self.store.caches.catalog, &Vec::from_iter(snapshots.iter().zip(&ids)))
                .await?;
            begin_state(connection).await
        })
    }
}

fn renamed(view: &View, snapshot: &Snapshot, name: &str) -> NewSnapshot {
    let file = |slot| {
        let file = view.file(slot);
        let path = file.path[snapshot.project.len() + 2..].to_owned();
        NewFile { path, size: file.size, modified: file.modified, content: file.content.clone() }
    };
    NewSnapshot {
        project: name.to_owned(),
        revision: snapshot.revision.clone(),
        commit: snapshot.commit.clone(),
        source: snapshot.source.clone(),
        files: snapshot.slots.clone().map(file).collect(),
    }
}

/// Frees a project's name and retires its publications. Gives its row.
async fn retire(connection: &mut Connection, name: &str) -> Result<u32> {
    let query = sql::query_scalar("UPDATE project SET removed = ? WHERE name = ? AND removed IS NULL RETURNING id");
    let project: Option<u32> = query.bind(unix_now()).bind(name).fetch_optional(&mut *connection).await?;
    let project = project.ok_or_else(|| Error::UnknownProject(name.to_owned()))?;
    let query = "UPDATE publication SET retired = ?
                 WHERE retired IS NULL AND snapshot IN (SELECT id FROM snapshot WHERE project = ?)";
    sql::query(query).bind(unix_now()).bind(project).execute(&mut *connection).await?;
    exclusions::retire(connection, name, project).await?;
    crate::jobs::retire(connection, name).await?;
    Ok(project)
}
