//! Makes snapshots live, all in one transaction.

use std::path::PathBuf;

use rustc_hash::FxHashMap;
use sqlx::SqliteConnection;

use super::Writer;
use super::files::store_files;
use crate::codec::{pack_bitmap, public_id};
use crate::database::{unix_now, unpack_rows};
use crate::generation::next_generation;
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
    /// Each (project, revision) of `gone` stops being live, and the others stay as they are.
    pub fn publish(&mut self, mut snapshots: Vec<NewSnapshot>, gone: &[(&str, &str)]) -> Result<bool> {
        self.commit()?;
        for snapshot in &mut snapshots {
            snapshot.files.sort_unstable_by(|left, right| left.path.cmp(&right.path));
        }
        let ids = snapshots.iter().map(|snapshot| self.content_id(snapshot)).collect::<Result<Vec<_>>>()?;
        self.store.record.write(async |connection| {
            let live = live_publications(connection).await?;
            let live: FxHashMap<_, _> = live.iter().map(|row| ((&*row.project, &*row.revision), row)).collect();
            let mut retiring: Vec<u32> = gone.iter().filter_map(|key| Some(live.get(key)?.id)).collect();
            let mut changed = Vec::new();
            for (snapshot, id) in snapshots.iter().zip(&ids) {
                let source = snapshot.source.as_ref().map(|source| source.to_string_lossy());
                let current = live.get(&(&*snapshot.project, &*snapshot.revision));
                let wanted = (id, &snapshot.commit, source.as_deref());
                if current.is_none_or(|row| (&row.snapshot, &row.commit, row.source.as_deref()) != wanted) {
                    retiring.extend(current.map(|row| row.id));
                    changed.push((snapshot, id));
                }
            }
            let has_changed = !(retiring.is_empty() && changed.is_empty());
            for revisions in changed.chunk_by(|left, right| left.0.project == right.0.project) {
                add_publications(connection, revisions).await?;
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
    let rows = sqlx::query_scalar(
        "SELECT json_group_array(json_array(publication.id, name, revision, public_id, commit_id, source)
                                 ORDER BY name, revision)
         FROM publication JOIN snapshot ON snapshot.id = snapshot JOIN project ON project.id = project
         WHERE retired IS NULL",
    );
    let publication = |(id, project, revision, snapshot, commit, source)| LivePublication {
        id,
        project,
        revision,
        snapshot,
        commit,
        source,
    };
    Ok(unpack_rows(rows.fetch_one(connection).await?)?.into_iter().map(publication).collect())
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

/// Takes revisions of one project, each with its [`Writer::content_id`].
pub(super) async fn add_publications(
    connection: &mut SqliteConnection,
    revisions: &[(&NewSnapshot, &String)],
) -> Result<()> {
    let Some((first, _)) = revisions.first() else { return Ok(()) };
    let project = "INSERT INTO project (name) VALUES (?) ON CONFLICT DO UPDATE SET name = name RETURNING id";
    let project: u32 = sqlx::query_scalar(project).bind(&first.project).fetch_one(&mut *connection).await?;
    let mut new = Vec::new();
    for &(snapshot, id) in revisions {
        let stored = sqlx::query("SELECT 1 FROM snapshot WHERE project = ? AND public_id = ?").bind(project).bind(id);
        new.extend(stored.fetch_optional(&mut *connection).await?.is_none().then_some((id, &snapshot.files[..])));
    }
    let (ids, files): (Vec<_>, Vec<_>) = new.into_iter().unzip();
    for (id, files) in ids.into_iter().zip(store_files(connection, project, &files).await?) {
        // Two revisions can have the same content.
        let insert = sqlx::query("INSERT OR IGNORE INTO snapshot (public_id, project, files) VALUES (?, ?, ?)");
        insert.bind(id).bind(project).bind(pack_bitmap(&files)?).execute(&mut *connection).await?;
    }
    for (snapshot, id) in revisions {
        let insert = "INSERT INTO publication (snapshot, revision, commit_id, source, published)
                      VALUES ((SELECT id FROM snapshot WHERE project = ? AND public_id = ?), ?, ?, ?, ?)";
        sqlx::query(insert)
            .bind(project)
            .bind(id)
            .bind(&snapshot.revision)
            .bind(&snapshot.commit)
            .bind(snapshot.source.as_ref().map(|source| source.to_string_lossy()))
            .bind(unix_now())
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}
