//! Reads publications and their tables of files from the record, each once for all the states that hold it.

mod frames;
mod rows;
mod table;
mod totals;

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

pub(crate) use frames::FrameNumbers;
pub(crate) use rows::{Rows, StoredFile};
use table::Shelf;
pub(crate) use table::Table;
pub use totals::Totals;
pub(crate) use totals::describe_snapshot;

use crate::codec::{LAST_PART, decompress_all, row_id, unpack_bitmap};
use crate::database::{Database, id_list};
use crate::error::damaged;
use crate::generation::purge_count;
use crate::sql::{self, Connection};
use crate::{Content, DocumentId, Error, Result, Snapshot};

/// A snapshot as it was published, before a state gives it slots and access rules.
pub(crate) struct Publication {
    pub(crate) row: u32,
    pub(crate) project_row: u32,
    pub(crate) snapshot: Snapshot,
    pub(crate) table: Arc<Table>,
}

/// By project, then revision.
pub(crate) type Publications = Arc<[Arc<Publication>]>;

/// What some state still holds, by row id.
#[derive(Default)]
struct Loaded {
    /// A purge changes rows in place, so nothing here outlives one.
    purges: i64,
    publications: FxHashMap<u32, Weak<Publication>>,
    tables: FxHashMap<u32, Weak<Table>>,
    /// Those of the last live state, which the next one will mostly share.
    latest: Publications,
}

#[derive(Default)]
pub(crate) struct Catalog {
    pub(crate) frames: Arc<FrameNumbers>,
    loaded: Mutex<Loaded>,
    /// Only a cluster's has one.
    shelf: Option<Arc<Shelf>>,
}

/// A node starts afresh once it has read the rows of this many files, which take about a gigabyte.
const MOST_FILES_READ: usize = 4_000_000;

type PublicationRow = (u32, u32, u32, String, String, String, Option<String>, Option<String>, i64, Vec<u8>, u32);

impl Catalog {
    /// That of a cluster reads no table before it is needed.
    pub(crate) fn of(record: &Arc<Database>) -> Self {
        let catalog = Self::default();
        let shelf = || Shelf { record: record.clone(), frames: catalog.frames.clone(), files_read: 0.into() };
        Self { shelf: record.is_shared().then(shelf).map(Arc::new), ..catalog }
    }

    /// Lets go of every table if too many have been read, and says whether it did.
    pub(crate) fn empty_if_full(&self) -> bool {
        let Some(shelf) =
            self.shelf.as_ref().filter(|shelf| shelf.files_read.load(Ordering::Relaxed) > MOST_FILES_READ)
        else {
            return false;
        };
        shelf.files_read.store(0, Ordering::Relaxed);
        let mut loaded = self.loaded.lock();
        *loaded = Loaded { purges: loaded.purges, ..Loaded::default() };
        true
    }

    /// Reads those of the publications that no state holds yet. No lock is held meanwhile.
    pub(crate) async fn load(&self, connection: &mut Connection, ids: &RoaringBitmap) -> Result<Publications> {
        let purges = purge_count(connection).await?;
        let (mut found, mut missing) = (Vec::with_capacity(ids.len() as usize), ids.clone());
        self.with_loaded(purges, |loaded| {
            missing.clear();
            for id in ids {
                match loaded.publications.get(&id).and_then(Weak::upgrade) {
                    Some(publication) => found.push(publication),
                    None => _ = missing.insert(id),
                }
            }
        });
        let query = sql::query_as(
            "SELECT publication.id, snapshot.id, project.id, public_id, name, revision, commit_id, source, published,
                    {files, 0|convert_to(totals, 'UTF8'), home}
             FROM json_each(?) JOIN publication ON publication.id = value
             JOIN snapshot ON snapshot.id = snapshot JOIN project ON project.id = project ORDER BY project.id",
        );
        let rows: Vec<PublicationRow> = query.bind(id_list(&missing)).fetch_all(&mut *connection).await?;
        if rows.len() as u64 != missing.len() {
            return Err(Error::Damaged("a snapshot is missing".to_owned()));
        }
        for (row, snapshot_row, project_row, id, project, revision, commit, source, published, contents, home) in rows {
            let shared = self.with_loaded(purges, |loaded| loaded.tables.get(&snapshot_row)?.upgrade()).flatten();
            let table = match (shared, &self.shelf) {
                (Some(table), _) => table,
                (None, Some(shelf)) => {
                    let totals = serde_json::from_slice(&contents).map_err(damaged)?;
                    Arc::new(Table::unread((shelf.clone(), snapshot_row, (*project).into()), home, totals))
                }
                (None, None) => {
                    let sibling = found.last().filter(|last| last.project_row == project_row);
                    let latest = self.latest_of(purges, &project, &revision);
                    let similar = latest.as_ref().or(sibling).map(|own| own.table.rows());
                    let wanted = (home, &*project, unpack_bitmap(&contents)?);
                    Arc::new(Table::of(Rows::load(connection, wanted, similar, &self.frames).await?))
                }
            };
            let source = source.map(Into::into);
            let snapshot = Snapshot { id, project, allow: None, revision, commit, source, published, slots: 0..0 };
            let publication = Arc::new(Publication { row, project_row, snapshot, table });
            self.with_loaded(purges, |loaded| {
                loaded.tables.insert(snapshot_row, Arc::downgrade(&publication.table));
                loaded.publications.insert(row, Arc::downgrade(&publication));
            });
            found.push(publication);
        }
        found.sort_by(|left, right| left.key().cmp(&right.key()));
        Ok(found.into())
    }

    /// `None` for a reader whom a purge has overtaken.
    fn with_loaded<T>(&self, purges: i64, work: impl FnOnce(&mut Loaded) -> T) -> Option<T> {
        let mut loaded = self.loaded.lock();
        if loaded.purges < purges {
            *loaded = Loaded { purges, ..Loaded::default() };
        }
        (loaded.purges == purges).then(|| work(&mut loaded))
    }

    /// What this revision was in the last live state, or else another revision of the project.
    pub(crate) fn latest_of(&self, purges: i64, project: &str, revision: &str) -> Option<Arc<Publication>> {
        let latest = self.with_loaded(purges, |loaded| loaded.latest.clone())?;
        let first = || latest.partition_point(|own| own.key().0 < project);
        let index = latest.binary_search_by_key(&(project, revision), |own| own.key()).unwrap_or_else(|_| first());
        latest.get(index).filter(|own| own.key().0 == project).cloned()
    }

    pub(crate) fn note_live(&self, purges: i64, publications: Publications) {
        let _earlier = self.with_loaded(purges, |loaded| {
            if loaded.publications.len() > 2 * publications.len() + 64 {
                loaded.publications.retain(|_, held| held.strong_count() > 0);
                loaded.tables.retain(|_, held| held.strong_count() > 0);
            }
            std::mem::replace(&mut loaded.latest, publications)
        });
    }
}

impl Publication {
    pub(crate) fn key(&self) -> (&str, &str) {
        (&self.snapshot.project, &self.snapshot.revision)
    }
}

pub(crate) fn stored_content(document: Option<u32>, link: Option<String>, skipped: Option<String>) -> Content {
    match (document, link) {
        (Some(document), _) => Content::Document(DocumentId(document)),
        (None, Some(target)) => Content::Link(target.into()),
        (None, None) => Content::Skipped(skipped.unwrap_or_default().into()),
    }
}

/// The exact bytes of a blob.
pub(crate) async fn blob_bytes(connection: &mut Connection, blob: u32) -> Result<Vec<u8>> {
    let frames: Vec<Vec<u8>> = sql::query_scalar("SELECT zstd FROM frame WHERE id BETWEEN ? AND ? ORDER BY id")
        .bind(row_id(blob, 0))
        .bind(row_id(blob, LAST_PART))
        .fetch_all(connection)
        .await?;
    decompress_all(&frames)
}
