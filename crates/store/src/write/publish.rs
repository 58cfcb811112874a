//! Makes snapshots live, all in one transaction.

use std::path::PathBuf;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;
use sqlx::{QueryBuilder, Sqlite, SqliteConnection};

use super::Writer;
use crate::catalog::stored_content;
use crate::codec::{pack_bitmap, public_id};
use crate::database::{ROWS_PER_INSERT, next_id, unix_now, unpack_rows};
use crate::store::next_generation;
use crate::{Content, Error, Result, Store};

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
    /// Replaces the live snapshots of these projects and revisions, and says whether anything changed.
    /// Other projects and revisions stay as they are.
    pub fn publish(&mut self, snapshots: Vec<NewSnapshot>) -> Result<bool> {
        self.publish_retiring(snapshots, &[])
    }

    /// As [`Writer::publish`], and each (project, revision) of `gone` stops being live.
    pub fn publish_retiring(&mut self, mut snapshots: Vec<NewSnapshot>, gone: &[(&str, &str)]) -> Result<bool> {
        self.commit()?;
        for snapshot in &mut snapshots {
            snapshot.files.sort_unstable_by(|left, right| left.path.cmp(&right.path));
        }
        let ids = snapshots.iter().map(|snapshot| self.content_id(snapshot)).collect::<Result<Vec<_>>>()?;
        self.store.record.write(async |connection| {
            let live = live_publications(connection).await?;
            let live: FxHashMap<_, _> = live.iter().map(|row| ((&*row.project, &*row.revision), row)).collect();
            let mut retiring: Vec<u32> = gone.iter().filter_map(|key| Some(live.get(key)?.id)).collect();
            let mut has_changed = !retiring.is_empty();
            for (snapshot, id) in snapshots.iter().zip(&ids) {
                let source = snapshot.source.as_ref().map(|source| source.to_string_lossy());
                let current = live.get(&(&*snapshot.project, &*snapshot.revision));
                let wanted = (id, &snapshot.commit, source.as_deref());
                if current.is_some_and(|row| (&row.snapshot, &row.commit, row.source.as_deref()) == wanted) {
                    continue;
                }
                has_changed = true;
                retiring.extend(current.map(|row| row.id));
                add_publication(connection, snapshot, id).await?;
            }
            for id in retiring {
                let retire = sqlx::query("UPDATE publication SET retired = ? WHERE id = ?");
                retire.bind(unix_now()).bind(id).execute(&mut *connection).await?;
            }
            if has_changed {
                replace_live_set(connection).await?;
            }
            Ok(has_changed)
        })
    }

    /// Depends on no row id or time, so two servers agree on it.
    pub(super) fn content_id(&self, snapshot: &NewSnapshot) -> Result<String> {
        let known = self.preparer.known();
        // BLAKE3 takes one long text several times as fast as many short ones.
        let mut text = snapshot.project.as_bytes().to_vec();
        let mut add = |parts: &[&[u8]]| parts.iter().for_each(|part| text.extend_from_slice(part));
        for file in &snapshot.files {
            add(&[b"\0", file.path.as_bytes(), b"\0"]);
            match &file.content {
                Content::Document(document) => {
                    let identity = known.identities.get(document).filter(|_| self.indexed.contains(document.0));
                    let (hash, language) = identity.ok_or(Error::NeedsRebuild)?;
                    add(&[b"d", hash, language.name().as_bytes()]);
                }
                Content::Link(target) => add(&[b"l", target.as_bytes()]),
                Content::Skipped(why) => add(&[b"s", &file.size.to_le_bytes(), why.as_bytes()]),
            }
        }
        Ok(public_id(blake3::Hasher::new().update(&text)))
    }
}

/// A live snapshot, without its files.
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
        self.record.run(live_publications)
    }
}

async fn live_publications(connection: &mut SqliteConnection) -> Result<Vec<LivePublication>> {
    let rows = sqlx::query_as(
        "SELECT publication.id, name, revision, public_id, commit_id, source FROM publication
         JOIN snapshot ON snapshot.id = snapshot JOIN project ON project.id = project
         WHERE retired IS NULL ORDER BY name, revision",
    );
    let publication = |(id, project, revision, snapshot, commit, source)| LivePublication {
        id,
        project,
        revision,
        snapshot,
        commit,
        source,
    };
    Ok(rows.fetch_all(connection).await?.into_iter().map(publication).collect())
}

/// Names the set of publications that are not retired, and makes it the live one.
pub(crate) async fn replace_live_set(connection: &mut SqliteConnection) -> Result<()> {
    let live = live_publications(connection).await?;
    let mut hasher = blake3::Hasher::new();
    for publication in &live {
        hasher.update(publication.snapshot.as_bytes()).update(publication.revision.as_bytes()).update(b"\0");
        // A page shows its commit, so an `at=` value must go on meaning that commit after an amend.
        hasher.update(publication.commit.as_deref().unwrap_or_default().as_bytes()).update(b"\0");
    }
    let retire = sqlx::query("UPDATE snapshot_set SET retired = ? WHERE retired IS NULL");
    retire.bind(unix_now()).execute(&mut *connection).await?;
    sqlx::query(
        "INSERT INTO snapshot_set (id, publications) VALUES (?, ?)
         ON CONFLICT DO UPDATE SET publications = excluded.publications, retired = NULL",
    )
    .bind(public_id(&hasher))
    .bind(pack_bitmap(&live.iter().map(|publication| publication.id).collect())?)
    .execute(&mut *connection)
    .await?;
    next_generation(connection).await
}

/// `id` is the snapshot's [`Writer::content_id`].
pub(super) async fn add_publication(connection: &mut SqliteConnection, snapshot: &NewSnapshot, id: &str) -> Result<()> {
    sqlx::query("INSERT INTO publication (snapshot, revision, commit_id, source, published) VALUES (?, ?, ?, ?, ?)")
        .bind(store_snapshot(connection, snapshot, id).await?)
        .bind(&snapshot.revision)
        .bind(&snapshot.commit)
        .bind(snapshot.source.as_ref().map(|source| source.to_string_lossy()))
        .bind(unix_now())
        .execute(connection)
        .await?;
    Ok(())
}

async fn store_snapshot(connection: &mut SqliteConnection, snapshot: &NewSnapshot, id: &str) -> Result<u32> {
    let project = "INSERT INTO project (name) VALUES (?) ON CONFLICT DO UPDATE SET name = name RETURNING id";
    let project: u32 = sqlx::query_scalar(project).bind(&snapshot.project).fetch_one(&mut *connection).await?;
    let existing = sqlx::query_scalar("SELECT id FROM snapshot WHERE project = ? AND public_id = ?");
    if let Some(existing) = existing.bind(project).bind(id).fetch_optional(&mut *connection).await? {
        return Ok(existing);
    }
    let files = pack_bitmap(&store_files(connection, project, &snapshot.files).await?)?;
    let insert = sqlx::query("INSERT INTO snapshot (public_id, project, files) VALUES (?, ?, ?)");
    Ok(insert.bind(id).bind(project).bind(files).execute(connection).await?.last_insert_rowid() as u32)
}

type FileRow = (u32, String, i64, Option<u32>, Option<String>, Option<String>);

/// Gives each file the id that it had in earlier snapshots, or a new one.
async fn store_files(connection: &mut SqliteConnection, project: u32, files: &[NewFile]) -> Result<RoaringBitmap> {
    let mut wanted: FxHashMap<&str, &NewFile> = files.iter().map(|file| (file.path.as_str(), file)).collect();
    let (mut ids, mut last) = (RoaringBitmap::new(), 0);
    loop {
        let query = sqlx::query_scalar(
            "SELECT json_group_array(json_array(id, path, size, document, link, skipped))
             FROM (SELECT * FROM file WHERE project = ? AND id > ? ORDER BY id LIMIT 8192)",
        );
        let rows: Vec<FileRow> = unpack_rows(query.bind(project).bind(last).fetch_one(&mut *connection).await?)?;
        let Some(highest) = rows.iter().map(|row| row.0).max() else { break };
        last = highest;
        for (id, path, size, document, link, skipped) in rows {
            let content = stored_content(document, link, skipped);
            if wanted.get(path.as_str()).is_some_and(|file| file.content == content && file.size == size as u64) {
                wanted.remove(path.as_str());
                ids.insert(id);
            }
        }
    }
    let first = next_id(connection, "file").await?;
    let new: Vec<_> = files.iter().filter(|file| wanted.contains_key(file.path.as_str())).zip(first..).collect();
    ids.insert_range(first..first + new.len() as u32);
    for rows in new.chunks(ROWS_PER_INSERT) {
        let mut insert = QueryBuilder::<Sqlite>::new(
            "INSERT INTO file (id, project, path, size, modified, document, link, skipped) ",
        );
        insert.push_values(rows, |mut row, (file, id)| {
            let (document, link, skipped) = match &file.content {
                Content::Document(document) => (Some(document.0), None, None),
                Content::Link(target) => (None, Some(&**target), None),
                Content::Skipped(reason) => (None, None, Some(&**reason)),
            };
            row.push_bind(id).push_bind(project).push_bind(&file.path).push_bind(file.size as i64);
            row.push_bind(file.modified).push_bind(document).push_bind(link).push_bind(skipped);
        });
        insert.build().persistent(false).execute(&mut *connection).await?;
    }
    Ok(ids)
}
