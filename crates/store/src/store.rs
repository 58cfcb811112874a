//! Opens a data directory and hands out its views.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{SqlStr, SqliteConnection};

use crate::catalog::Catalog;
use crate::codec::unpack_bitmap;
use crate::database::Database;
use crate::derived::Derived;
use crate::error::damaged;
use crate::generation::purge_count;
use crate::leases::Leases;
use crate::old_views::OldViews;
use crate::view::{Caches, LoadedSet};
use crate::{Error, Result, View};

/// Listed by hand, since `sqlx::migrate!` would have every build compile sqlx and SQLite a second time.
const MIGRATIONS: [(&str, &str); 2] =
    [("record", include_str!("../migrations/0001_record.sql")), ("pins", include_str!("../migrations/0002_pins.sql"))];

pub(crate) static MIGRATOR: LazyLock<Migrator> = LazyLock::new(|| {
    let migration = |((name, sql), version): ((&'static str, &'static str), i64)| {
        Migration::new(version, name.into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    };
    Migrator::with_migrations(MIGRATIONS.into_iter().zip(1..).map(migration).collect())
});

/// With the generation that it was loaded in.
type LiveView = (i64, Arc<View>);

/// A data directory. Clones share connections and caches.
#[derive(Clone)]
pub struct Store {
    pub(crate) directory: Arc<Path>,
    pub(crate) record: Arc<Database>,
    pub(crate) caches: Arc<Caches>,
    live: Arc<Mutex<Option<LiveView>>>,
    old_views: Arc<OldViews>,
    loading_old_view: Arc<Mutex<()>>,
}

impl Store {
    /// Opens a data directory, making or upgrading its record if need be.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        std::fs::create_dir_all(&directory)?;
        let directory = directory.as_ref().canonicalize()?;
        let store = Self {
            record: Arc::new(Database::at(&record_path(&directory))),
            directory: directory.into(),
            caches: Arc::default(),
            live: Arc::default(),
            old_views: Arc::default(),
            loading_old_view: Arc::default(),
        };
        store.migrate()?;
        Ok(store)
    }

    /// Whether `directory` is a data directory already.
    pub fn exists_at(directory: impl AsRef<Path>) -> bool {
        record_path(directory.as_ref()).is_file()
    }

    fn migrate(&self) -> Result<()> {
        let known = MIGRATIONS.len() as i64;
        let found = if Self::exists_at(&self.directory) { self.record.run(stored_format)? } else { 0 };
        if found >= known {
            return if found == known { Ok(()) } else { Err(Error::NewerFormat(found)) };
        }
        let lock = std::fs::File::create(self.directory.join("upgrade.lock"))?;
        lock.lock()?;
        self.record.create()?;
        self.record.run(async |connection| {
            MIGRATOR.run(connection).await.map_err(|error| match error {
                MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => cause.into(),
                other => Error::Engine(other.to_string()),
            })
        })
    }

    /// Where it lies, with no symbolic link in the path.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    fn generation(&self) -> Result<i64> {
        let rows: Vec<(i64,)> = self.record.look_up("SELECT number FROM generation", &[])?;
        rows.first().map(|row| row.0).ok_or_else(|| damaged("the generation is missing"))
    }

    /// What is published at this moment, by any process. It has no snapshot before the first run.
    pub fn live(&self) -> Result<Arc<View>> {
        let generation = self.generation()?;
        self.old_views.prune(generation);
        let mut live = self.live.lock();
        if let Some((_, view)) = live.as_ref().filter(|live| live.0 >= generation) {
            return Ok(view.clone());
        }
        let view = self.load_view(None)?.map_or_else(|| self.view_of(LoadedSet::default()), Ok)?;
        let view = Arc::new(view);
        *live = Some((generation, view.clone()));
        Ok(view)
    }

    /// The view with this id, unless it is unknown or has been collected.
    pub fn view_at(&self, id: &str) -> Result<Option<Arc<View>>> {
        let live = self.live()?;
        if live.id() == id {
            return Ok(Some(live));
        }
        let generation = self.generation()?;
        if let Some(view) = self.old_views.get(generation, id) {
            return Ok(Some(view));
        }
        // One at a time, so that a popular link is loaded once and a crawler cannot fill the memory.
        let _loading = self.loading_old_view.lock();
        if let Some(view) = self.old_views.get(generation, id) {
            return Ok(Some(view));
        }
        let Some(view) = self.load_view(Some(id))?.map(Arc::new) else { return Ok(None) };
        self.old_views.insert(generation, view.clone());
        Ok(Some(view))
    }

    /// The kept states in which these projects differ, oldest first, each with when it was published in Unix seconds.
    pub fn states_of(&self, projects: &[&str], revision: &str) -> Result<Vec<(String, i64)>> {
        self.record.read(async |connection| {
            let query = "SELECT publication.id, published FROM json_each(?) JOIN project ON name = value
                         JOIN snapshot ON project = project.id JOIN publication ON snapshot = snapshot.id WHERE revision = ?";
            let query = sqlx::query_as(query).bind(serde_json::json!(projects).to_string()).bind(revision);
            let publications: Vec<(u32, i64)> = query.fetch_all(&mut *connection).await?;
            let sets: Vec<(String, Vec<u8>)> = sqlx::query_as("SELECT id, publications FROM snapshot_set").fetch_all(connection).await?;
            let mut by_newest = std::collections::BTreeMap::new();
            for (id, members) in sets {
                let members = unpack_bitmap(&members)?;
                let newest = publications.iter().filter(|own| members.contains(own.0)).max();
                by_newest.extend(newest.map(|&(publication, published)| (publication, (id, published))));
            }
            Ok(by_newest.into_values().collect())
        })
    }

    /// The view of the set with this id, or of the live one.
    fn load_view(&self, id: Option<&str>) -> Result<Option<View>> {
        let leases = Leases::for_reader(&self.directory);
        let Some(set) = self.record.read(async |connection| load_set(connection, id, leases).await)? else {
            return Ok(None);
        };
        self.caches.clear_if_behind(set.purges);
        self.view_of(set).map(Some)
    }

    fn view_of(&self, set: LoadedSet) -> Result<View> {
        View::new(&self.directory, self.record.clone(), self.caches.clone(), set)
    }

    /// Lets go of the views that no request is reading.
    pub(crate) fn drop_cached_views(&self) {
        *self.live.lock() = None;
        self.old_views.prune(i64::MAX);
    }

    /// Whether the derived data is missing, damaged or of another version, so that a [`Writer`](crate::Writer) must restore it.
    pub fn needs_rebuild(&self) -> bool {
        Derived::under(&self.directory).is_marked_damaged() || matches!(self.live(), Err(Error::NeedsRebuild))
    }
}

pub(crate) fn record_path(directory: &Path) -> PathBuf {
    directory.join("record.sqlite")
}

async fn stored_format(connection: &mut SqliteConnection) -> Result<i64> {
    let table = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations'");
    if table.fetch_optional(&mut *connection).await?.is_none() {
        return Ok(0);
    }
    Ok(sqlx::query_scalar("SELECT ifnull(max(version), 0) FROM _sqlx_migrations").fetch_one(connection).await?)
}

async fn load_set(
    connection: &mut SqliteConnection,
    id: Option<&str>,
    leases: Option<Leases>,
) -> Result<Option<LoadedSet>> {
    let query = match id {
        Some(id) => sqlx::query_as("SELECT id, publications FROM snapshot_set WHERE id = ?").bind(id),
        None => sqlx::query_as("SELECT id, publications FROM snapshot_set WHERE retired IS NULL"),
    };
    let row: Option<(String, Vec<u8>)> = query.fetch_optional(&mut *connection).await?;
    let Some((id, publications)) = row else { return Ok(None) };
    let lease = leases.and_then(|leases| leases.take(&id));
    let catalog = Catalog::load(connection, &unpack_bitmap(&publications)?).await?;
    Ok(Some(LoadedSet { id, catalog, purges: purge_count(connection).await?, lease }))
}
