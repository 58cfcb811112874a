//! Takes a leaked file out of every snapshot, pin and index, and off the disk.
//!
//! One transaction hides it from readers and notes that its bytes remain. The rest can be run again, and any later
//! collection does so until it has succeeded.

use std::collections::BTreeSet;

use roaring::RoaringBitmap;

use super::Writer;
use crate::catalog::describe_snapshot;
use crate::codec::unpack_bitmap;
use crate::database::{id_list, unix_now};
use crate::model::PURGED;
use crate::pins::{forget, stored_list};
use crate::sql::{self, Connection};
use crate::{Error, Result, Store, states};

/// What a purge takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Purge {
    /// The paths that were asked for, and those that hold a copy of any version of them.
    pub paths: BTreeSet<String>,
    /// The pinned lists that lose some of their rows.
    pub shortened_pins: Vec<String>,
    /// The pins that have nothing else to show. They are forgotten, since their queries may quote the file.
    pub forgotten_pins: Vec<String>,
}

/// A version of a file that is to go: its id, project, path in the project, and the hash of its content, if any.
type Doomed = (u32, u32, String, Option<Vec<u8>>);

impl Store {
    /// The count of purges, if the bytes of some may remain.
    pub(super) fn unscrubbed_purges(&self) -> Result<Option<i64>> {
        Ok(self
            .record
            .look_up("SELECT purges FROM generation WHERE scrubbed < purges", &[])?
            .pop()
            .map(|(purges,)| purges))
    }

    /// What [`Writer::purge`] would take. Nothing changes.
    pub fn preview_purge(&self, project: &str, path: &str) -> Result<Purge> {
        self.record.rehearse(async |connection| hide(connection, project, path).await)
    }

    /// The files and directories of a project, under any of its names, that were ever purged. Whoever reads its
    /// repository must not show them.
    pub fn purged_paths(&self, project: &str) -> Result<Vec<String>> {
        self.record.run(async |connection| {
            let projects = id_list(lineage(connection, project).await?);
            let query = "SELECT DISTINCT path FROM purge WHERE project IN (SELECT value FROM json_each(?))";
            sql::query_scalar(query).bind(projects).fetch_all(connection).await
        })
    }
}

impl Writer {
    /// Purges every version of a file, or of the files under a directory, and every copy of them. `path` is relative
    /// to the project. The same content is never stored again.
    pub fn purge(mut self, project: &str, path: &str) -> Result<Purge> {
        self.commit()?;
        let purge = self.store.record.write(async |connection| hide(connection, project, path).await)?;
        self.finish_purges()?;
        self.finish()?;
        Ok(purge)
    }

    pub(super) fn finish_purges(&mut self) -> Result<()> {
        let Some(purges) = self.store.unscrubbed_purges()? else { return Ok(()) };
        if !self.destination.scrub()? {
            return Ok(());
        }
        self.store.record.scrub()?;
        // A cluster's node may have fetched a pack again since the purge began, so the end counts as one more.
        let more = self.store.record.is_shared();
        let done = "UPDATE generation SET scrubbed = iif(purges = ?1, purges + ?2, scrubbed), purges = purges + ?2, number = number + 1";
        self.store
            .record
            .write(async |connection| sql::query(done).bind(purges).bind(more).execute(connection).await.map(drop))
    }
}

/// The rows of the projects that have or had this name, with those of their other names.
async fn lineage(connection: &mut Connection, name: &str) -> Result<Vec<u32>> {
    let query = "SELECT id FROM project
                 WHERE ifnull(successor, id) IN (SELECT ifnull(successor, id) FROM project WHERE name = ?)";
    sql::query_scalar(query).bind(name).fetch_all(connection).await
}

pub(crate) async fn hide(connection: &mut Connection, project: &str, path: &str) -> Result<Purge> {
    let projects = lineage(connection, project).await?;
    let &named = projects.last().ok_or_else(|| Error::UnknownProject(project.to_owned()))?;
    // Empty content is no secret, and has copies everywhere. An archive and its members, under `!/`, hold each other.
    let doomed: Vec<Doomed> = sql::query_as(
        "WITH named AS (
             SELECT id, document, size FROM file WHERE project IN (SELECT value FROM json_each(?1))
             AND (path = ?2 OR substr(path, 1, length(?2) + 1) = ?2 || '/' OR substr(path, 1, length(?2) + 2) = ?2 || '!/')
         ), copies AS (
             SELECT file.id FROM named JOIN document AS own ON own.id = named.document
             JOIN blob AS content ON content.id = own.blob
             JOIN blob AS same ON substr(same.hash, 1, 6) = substr(content.hash, 1, 6) AND same.hash = content.hash
             JOIN document AS other ON other.blob = same.id JOIN file ON file.document = other.id
             WHERE named.size > 0
         ), members AS MATERIALIZED (
             SELECT DISTINCT project, path FROM file
             WHERE id IN (SELECT id FROM named UNION SELECT id FROM copies) AND instr(path, '!/') > 0
         ), archives AS (
             SELECT id FROM file WHERE project IN (SELECT project FROM members) AND EXISTS (
                 SELECT 1 FROM members WHERE members.project = file.project AND instr(members.path, file.path || '!/') = 1)
         )
         SELECT file.id, project, path, iif(size > 0, hash, NULL) FROM file
         LEFT JOIN document ON document.id = document LEFT JOIN blob ON blob.id = blob
         WHERE file.id IN (SELECT id FROM named UNION SELECT id FROM copies UNION SELECT id FROM archives)",
    )
    .bind(id_list(projects))
    .bind(path)
    .fetch_all(&mut *connection)
    .await?;

    // The path itself is noted even if no snapshot holds it: the repository still may.
    let versions = doomed.iter().map(|(_, project, path, hash)| (*project, path.as_str(), hash.as_deref()));
    for (project, path, hash) in versions.chain([(named, path, None)]) {
        let insert = sql::query("INSERT INTO purge VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING");
        insert
            .bind(hash.unwrap_or_default())
            .bind(project)
            .bind(path)
            .bind(unix_now())
            .execute(&mut *connection)
            .await?;
    }
    let paths: Vec<String> = sql::query_scalar(
        "UPDATE file SET document = NULL, link = NULL, skipped = ?, size = 0
         WHERE id IN (SELECT value FROM json_each(?))
         RETURNING '/' || (SELECT name FROM project WHERE project.id = file.project) || '/' || path",
    )
    .bind(PURGED)
    .bind(id_list(doomed.iter().map(|file| file.0)))
    .fetch_all(&mut *connection)
    .await?;
    let changed = sql::query_scalar("SELECT id FROM snapshot WHERE project IN (SELECT value FROM json_each(?))");
    for snapshot in changed.bind(id_list(doomed.iter().map(|file| file.1))).fetch_all(&mut *connection).await? {
        describe_snapshot(connection, snapshot).await?;
    }
    let mut purge = Purge { paths: paths.into_iter().collect(), ..Purge::default() };
    clear_pins(connection, &doomed, &mut purge).await?;
    forget_pinned_texts(connection, &mut purge).await?;
    crate::repositories::upload_afresh(connection, doomed.iter().map(|file| file.1).chain([named]).collect()).await?;
    sql::query("UPDATE generation SET number = number + 1, purges = purges + 1").execute(connection).await?;
    Ok(purge)
}

/// Rows name functions, so they go with their file.
async fn clear_pins(connection: &mut Connection, doomed: &[Doomed], purge: &mut Purge) -> Result<()> {
    let query = "SELECT DISTINCT snapshot_set FROM pin WHERE list IS NOT NULL";
    let sets: Vec<String> = sql::query_scalar(query).fetch_all(&mut *connection).await?;
    for set in sets {
        let publications = states::members(connection, &set).await?.unwrap_or_default();
        let gone = doomed_in(connection, &publications, doomed).await?;
        if gone.is_empty() {
            continue;
        }
        let pins = sql::query_scalar("SELECT id FROM pin WHERE snapshot_set = ? ORDER BY created, rowid");
        let pins: Vec<String> = pins.bind(set).fetch_all(&mut *connection).await?;
        for id in pins {
            let Some(mut list) = stored_list(connection, &id).await? else { continue };
            let place = |file: &crate::PinnedFile| (file.revision.clone(), file.path.clone());
            let lost: BTreeSet<_> = list.files.iter().map(place).filter(|place| gone.contains(place)).collect();
            if lost.is_empty() {
                continue;
            }
            list.files.retain(|file| !lost.contains(&place(file)));
            list.purged_files += lost.len();
            if list.files.is_empty() {
                forget(connection, &id).await?;
                purge.forgotten_pins.push(id);
            } else {
                let update = sql::query("UPDATE pin SET list = ? WHERE id = ?");
                update.bind(list.pack()?).bind(&id).execute(&mut *connection).await?;
                purge.shortened_pins.push(id);
            }
        }
    }
    Ok(())
}

/// Forgets the pins that keep their own copy of anything purged, by its content or by its path.
async fn forget_pinned_texts(connection: &mut Connection, purge: &mut Purge) -> Result<()> {
    let query = "SELECT DISTINCT pin FROM pin_part WHERE hash IN (SELECT hash FROM purge) OR EXISTS (
                     SELECT 1 FROM purge JOIN project AS own ON own.id = purge.project
                     JOIN project AS named ON ifnull(named.successor, named.id) = ifnull(own.successor, own.id)
                     WHERE instr(pin_part.path || '/', '/' || named.name || '/' || purge.path || '/') = 1)";
    let pins: Vec<String> = sql::query_scalar(query).fetch_all(&mut *connection).await?;
    for id in pins {
        forget(connection, &id).await?;
        purge.forgotten_pins.push(id);
    }
    Ok(())
}

/// The revision and whole path of each doomed file that these publications hold.
async fn doomed_in(
    connection: &mut Connection,
    publications: &RoaringBitmap,
    doomed: &[Doomed],
) -> Result<BTreeSet<(String, String)>> {
    let snapshots: Vec<(String, String, Vec<u8>)> = sql::query_as(
        "SELECT name, revision, files FROM json_each(?) JOIN publication ON publication.id = value
         JOIN snapshot ON snapshot.id = snapshot JOIN project ON project.id = project
         WHERE project IN (SELECT value FROM json_each(?))",
    )
    .bind(id_list(publications))
    .bind(id_list(doomed.iter().map(|file| file.1).collect::<BTreeSet<_>>()))
    .fetch_all(connection)
    .await?;
    let mut gone = BTreeSet::new();
    for (project, revision, files) in snapshots {
        let files = unpack_bitmap(&files)?;
        let held = doomed.iter().filter(|file| files.contains(file.0));
        gone.extend(held.map(|(_, _, path, _)| (revision.clone(), format!("/{project}/{path}"))));
    }
    Ok(gone)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::store_of;
    use crate::{Stamp, Stamps};

    #[test]
    fn the_next_collection_finishes_an_interrupted_purge() {
        let (_directory, store) = store_of(&[("key.c", "int secret;\n"), ("ok.c", "int ok;\n")]);
        let stamps = Stamps::from_iter([(Stamp::of(&[]), store.live().unwrap().file(0).document().unwrap())]);
        store.writer().unwrap().save_stamps([("p", &stamps)]).unwrap();
        store.record.write(async |connection| hide(connection, "p", "key.c").await).unwrap();
        assert!(store.live().unwrap().file(0).is_purged());
        assert_eq!(store.check().unwrap().blobs, 2);
        assert!(store.writer().unwrap().stamps("p").unwrap().is_empty(), "a stamp would publish it again");
        store.writer().unwrap().collect().unwrap();
        let check = store.check().unwrap();
        assert_eq!((check.blobs, check.record_faults, check.index_fault), (1, vec![], None));
    }
}
