//! Makes snapshots live, all in one transaction.

use std::path::{Path, PathBuf};

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::Writer;
use super::files::store_files;
use crate::catalog::{Catalog, describe_snapshot};
use crate::codec::{pack_bitmap, public_id};
use crate::database::{unix_now, unpack_rows};
use crate::generation::purge_count;
use crate::identities::IdentityMap;
use crate::sql::{self, Connection};
use crate::states::begin_state;
use crate::{Content, Error, Result, Store, hosted};

/// One file of a snapshot that is to be published.
#[derive(Clone, Debug)]
pub struct NewFile {
    /// Relative to the project, with `/` between its parts.
    pub path: String,
    /// In bytes.
    pub size: u64,
    /// Unix seconds.
    pub modified: i64,
    /// What it holds.
    pub content: Content,
}

/// One revision of one project, whole.
#[derive(Clone, Debug, Default)]
pub struct NewSnapshot {
    /// The project's name.
    pub project: String,
    /// A branch or tag, or empty for the default revision.
    pub revision: String,
    /// The commit that was checked out or read.
    pub commit: Option<String>,
    /// The directory or repository that it came from.
    pub source: Option<PathBuf>,
    /// In any order.
    pub files: Vec<NewFile>,
}

impl Writer {
    /// What a snapshot records of a canonical `directory`. Each worker has its mirrors in a place of its own, so in a
    /// cluster a mirror's path starts at the data directory.
    pub fn recorded_source(&self, directory: &Path) -> PathBuf {
        let mut places = self.store.is_cluster().then(|| self.store.mirror_places()).into_iter().flatten();
        let relative = places.find_map(|(name, place)| Some(Path::new(name).join(directory.strip_prefix(place).ok()?)));
        relative.unwrap_or_else(|| directory.to_owned())
    }

    /// Replaces the live snapshots of these projects and revisions, and says whether anything changed.
    /// Each (project, revision) of `gone` stops being live, and the others stay as they are.
    pub fn publish(&mut self, mut snapshots: Vec<NewSnapshot>, gone: &[(&str, &str)]) -> Result<bool> {
        self.commit()?;
        for snapshot in &mut snapshots {
            snapshot.files.sort_by(|left, right| left.path.cmp(&right.path));
        }
        let ids = snapshots.iter().map(|snapshot| self.content_id(snapshot)).collect::<Result<Vec<_>>>()?;
        let projects = snapshots.iter().map(|snapshot| &*snapshot.project).chain(gone.iter().map(|key| key.0));
        let (projects, catalog) = (Vec::from_iter(projects), &self.store.caches.catalog);
        let has_readers = self.store.has_readers();
        let (has_changed, _tables) = self.store.record.write(async |connection| {
            let live = live_publications_of(connection, &projects).await?;
            let live: FxHashMap<_, _> = live.iter().map(|row| ((&*row.project, &*row.revision), row)).collect();
            let mut retiring: Vec<u32> = gone.iter().filter_map(|key| Some(live.get(key)?.id)).collect();
            let mut changed = Vec::new();
            let mirrors = hosted::rows_of(connection, &projects).await?;
            for (snapshot, id) in snapshots.iter().zip(&ids).filter(|own| hosted::is_from_its_mirror(own.0, &mirrors)) {
                let source = snapshot.source.as_ref().map(|source| source.to_string_lossy());
                let current = live.get(&(&*snapshot.project, &*snapshot.revision));
                let wanted = (id, &snapshot.commit, source.as_deref());
                if current.is_none_or(|row| (&row.snapshot, &row.commit, row.source.as_deref()) != wanted) {
                    retiring.extend(current.map(|row| row.id));
                    changed.push((snapshot, id));
                }
            }
            let has_changed = !(retiring.is_empty() && changed.is_empty());
            let mut added = RoaringBitmap::new();
            for revisions in changed.chunk_by(|left, right| left.0.project == right.0.project) {
                added.extend(add_publications(connection, catalog, revisions).await?);
            }
            for id in retiring {
                let retire = sql::query("UPDATE publication SET retired = ? WHERE id = ?");
                retire.bind(unix_now()).bind(id).execute(&mut *connection).await?;
            }
            if has_changed {
                begin_state(connection).await?;
            }
            // Read here, so that no reader of the new state has to wait for them.
            Ok((has_changed, if has_readers { Some(catalog.load(connection, &added).await?) } else { None }))
        })?;
        if has_readers && let Err(cause) = self.store.live() {
            tracing::debug!("the new state does not load yet: {cause}");
        }
        Ok(has_changed)
    }

    /// Depends on no row id or time, so two servers agree on it.
    pub(super) fn content_id(&self, snapshot: &NewSnapshot) -> Result<String> {
        let documents = snapshot.files.iter().filter_map(|file| file.content.document());
        self.store.identities.with(&self.store.record, documents, |identities| self.hash_content(snapshot, identities))
    }

    fn hash_content(&self, snapshot: &NewSnapshot, identities: &IdentityMap) -> Result<String> {
        // BLAKE3 takes one long text several times as fast as many short ones.
        let mut text = snapshot.project.as_bytes().to_vec();
        let mut add = |parts: &[&[u8]]| parts.iter().for_each(|part| text.extend_from_slice(part));
        for file in &snapshot.files {
            add(&[b"\0", file.path.as_bytes(), b"\0"]);
            match &file.content {
                Content::Document(document) => {
                    let identity = identities.get(document).filter(|_| self.destination.holds(*document));
                    let (hash, read_as) = identity.ok_or(Error::NeedsRebuild)?;
                    add(&[b"d", hash, read_as.to_string().as_bytes()]);
                }
                Content::Link(target) => add(&[b"l", target.as_bytes()]),
                Content::Skipped(why) => add(&[b"s", &file.size.to_le_bytes(), why.as_bytes()]),
            }
        }
        Ok(public_id(blake3::Hasher::new().update(&text)))
    }
}

/// A live snapshot, without its files.
#[derive(PartialEq, Eq)]
pub struct LivePublication {
    id: u32,
    /// The project's name.
    pub project: String,
    /// A branch or tag, or empty for the default revision.
    pub revision: String,
    snapshot: String,
    /// The commit that was checked out or read.
    pub commit: Option<String>,
    /// The directory or repository that it came from.
    pub source: Option<String>,
}

impl Store {
    /// What is live, by project and then revision. Unlike a view, it costs nothing for each file and needs no index.
    pub fn live_publications(&self) -> Result<Vec<LivePublication>> {
        let query = "SELECT DISTINCT name FROM project";
        self.record.read(async |connection| {
            let projects: Vec<String> = sql::query_scalar(query).fetch_all(&mut *connection).await?;
            live_publications_of(connection, &Vec::from_iter(projects.iter().map(String::as_str))).await
        })
    }

    /// As [`Self::live_publications`], for some projects.
    pub fn live_publications_of(&self, projects: &[&str]) -> Result<Vec<LivePublication>> {
        self.record.run(async |connection| live_publications_of(connection, projects).await)
    }
}

async fn live_publications_of(connection: &mut Connection, projects: &[&str]) -> Result<Vec<LivePublication>> {
    let rows = sql::query_scalar(
        "SELECT json_group_array(json_array(publication.id, name, revision, public_id, commit_id, source)
                                 ORDER BY name, revision)
         FROM project CROSS JOIN snapshot ON project.id = project CROSS JOIN publication ON snapshot.id = snapshot
         WHERE name IN (SELECT value FROM {json_each|each_name}(?)) AND retired IS NULL",
    );
    let publication = |(id, project, revision, snapshot, commit, source)| LivePublication {
        id,
        project,
        revision,
        snapshot,
        commit,
        source,
    };
    Ok(unpack_rows(rows.bind(serde_json::json!(projects).to_string()).fetch_one(connection).await?)?
        .into_iter()
        .map(publication)
        .collect())
}

/// The row of the project of this name, which is made if need be.
pub(crate) async fn project_row(connection: &mut Connection, name: &str) -> Result<u32> {
    let upsert = "INSERT INTO project (name) VALUES (?)
                  ON CONFLICT (name) WHERE removed IS NULL DO UPDATE SET name = excluded.name RETURNING id";
    sql::query_scalar(upsert).bind(name).fetch_one(connection).await
}

/// Takes revisions of one project, each with its [`Writer::content_id`], and gives the ids of their publications.
pub(super) async fn add_publications(
    connection: &mut Connection,
    catalog: &Catalog,
    revisions: &[(&NewSnapshot, &String)],
) -> Result<Vec<u32>> {
    let Some((first, _)) = revisions.first() else { return Ok(Vec::new()) };
    let project = project_row(connection, &first.project).await?;
    let mut new = Vec::new();
    for &(snapshot, id) in revisions {
        #[cfg(feature = "cluster")]
        crate::cluster::require_packed(connection, project, snapshot).await?;
        let stored = sql::query("SELECT 1 FROM snapshot WHERE project = ? AND public_id = ?").bind(project).bind(id);
        new.extend(stored.fetch_optional(&mut *connection).await?.is_none().then_some((id, &snapshot.files[..])));
    }
    let (ids, files): (Vec<_>, Vec<_>) = new.into_iter().unzip();
    let last = catalog.latest_of(purge_count(connection).await?, &first.project, &first.revision);
    // Its rows are sure to be there only while it is live.
    let is_live =
        sql::query("SELECT 1 FROM publication WHERE id = ? AND died IS NULL").bind(last.as_ref().map(|own| own.row));
    let is_live = is_live.fetch_optional(&mut *connection).await?.is_some();
    let last = last.filter(|own| is_live && own.project_row == project);
    for (id, files) in ids.into_iter().zip(store_files(connection, project, &files, last.as_deref()).await?) {
        // Two revisions can have the same content.
        let insert =
            "INSERT INTO snapshot (public_id, project, files) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING id";
        let insert = sql::query_scalar(insert).bind(id).bind(project).bind(pack_bitmap(&files)?);
        if let Some(snapshot) = insert.fetch_optional(&mut *connection).await? {
            describe_snapshot(connection, snapshot).await?;
        }
    }
    let mut added = Vec::new();
    for (snapshot, id) in revisions {
        // No two of one revision share a second, so that HTTP's dates can tell them apart.
        let insert = "INSERT INTO publication (snapshot, revision, commit_id, source, published)
                      SELECT (SELECT id FROM snapshot WHERE project = ?1 AND public_id = ?2), ?3, ?4, ?5,
                             {max|greatest}(?6, ifnull(max(published), 0) + 1)
                      FROM snapshot JOIN publication ON publication.snapshot = snapshot.id
                      WHERE project = ?1 AND revision = ?3 RETURNING id";
        let publication = sql::query_scalar(insert)
            .bind(project)
            .bind(id)
            .bind(&snapshot.revision)
            .bind(&snapshot.commit)
            .bind(snapshot.source.as_ref().map(|source| source.to_string_lossy()))
            .bind(unix_now());
        added.push(publication.fetch_one(&mut *connection).await?);
    }
    Ok(added)
}
