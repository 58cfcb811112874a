//! Opens a data directory and hands out its views.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use moka::sync::Cache;
use sqlx::SqliteConnection;
use sqlx::migrate::{MigrateError, Migrator};

use crate::catalog::Catalog;
use crate::codec::unpack_bitmap;
use crate::database::Database;
use crate::derived::Derived;
use crate::view::Caches;
use crate::{Error, Result, View, Writer};

static MIGRATOR: Migrator = sqlx::migrate!();

const OLD_VIEWS_KEPT: u64 = 4;
const OLD_VIEW_IDLE_TIME: Duration = Duration::from_secs(600);

/// With the generation that it was loaded in.
type LiveView = (i64, Arc<View>);

/// A data directory. Clones share connections and caches.
#[derive(Clone)]
pub struct Store {
    pub(crate) directory: Arc<Path>,
    pub(crate) record: Arc<Database>,
    pub(crate) caches: Arc<Caches>,
    live: Arc<Mutex<Option<LiveView>>>,
    old_views: Cache<(i64, String), Arc<View>>,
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
            old_views: Cache::builder().max_capacity(OLD_VIEWS_KEPT).time_to_idle(OLD_VIEW_IDLE_TIME).build(),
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
        let known = MIGRATOR.iter().map(|migration| migration.version).max().unwrap_or(0);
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

    /// What is published at this moment, by any process. It has no snapshot before the first run.
    pub fn live(&self) -> Result<Arc<View>> {
        let generation = self.record.run(generation)?;
        let mut live = self.live.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, view)) = live.as_ref().filter(|live| live.0 >= generation) {
            return Ok(view.clone());
        }
        let (id, catalog) = self.record.read(async |connection| load_set(connection, None).await)?.unwrap_or_default();
        let view = Arc::new(View::new(self, id, catalog)?);
        *live = Some((generation, view.clone()));
        Ok(view)
    }

    /// The view with this id, unless it is unknown or has been collected.
    pub fn view_at(&self, id: &str) -> Result<Option<Arc<View>>> {
        let live = self.live()?;
        if live.id() == id {
            return Ok(Some(live));
        }
        let key = (self.record.run(generation)?, id.to_owned());
        if let Some(view) = self.old_views.get(&key) {
            return Ok(Some(view));
        }
        // One at a time, so that a popular link is loaded once and a crawler cannot fill the memory.
        let _turn = self.loading_old_view.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(view) = self.old_views.get(&key) {
            return Ok(Some(view));
        }
        let Some((id, catalog)) = self.record.read(async |connection| load_set(connection, Some(id)).await)? else {
            return Ok(None);
        };
        let view = Arc::new(View::new(self, id, catalog)?);
        self.old_views.insert(key, view.clone());
        Ok(Some(view))
    }

    /// Whether the derived data is missing, damaged or of another version, so that a [`Writer`] must restore it.
    pub fn needs_rebuild(&self) -> bool {
        Derived::under(&self.directory).is_marked_damaged() || matches!(self.live(), Err(Error::NeedsRebuild))
    }

    /// Takes the lock that covers indexing and collection, or fails at once.
    pub fn writer(&self) -> Result<Writer> {
        Writer::open(self.clone())
    }
}

fn record_path(directory: &Path) -> PathBuf {
    directory.join("record.sqlite")
}

async fn stored_format(connection: &mut SqliteConnection) -> Result<i64> {
    let table = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations'");
    if table.fetch_optional(&mut *connection).await?.is_none() {
        return Ok(0);
    }
    Ok(sqlx::query_scalar("SELECT ifnull(max(version), 0) FROM _sqlx_migrations").fetch_one(connection).await?)
}

async fn generation(connection: &mut SqliteConnection) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT number FROM generation").fetch_one(connection).await?)
}

/// Makes every reader, in any process, load its views again.
pub(crate) async fn next_generation(connection: &mut SqliteConnection) -> Result<()> {
    sqlx::query("UPDATE generation SET number = number + 1").execute(connection).await?;
    Ok(())
}

/// The set with this id, or the live one.
async fn load_set(connection: &mut SqliteConnection, id: Option<&str>) -> Result<Option<(String, Catalog)>> {
    let query = match id {
        Some(id) => sqlx::query_as("SELECT id, publications FROM snapshot_set WHERE id = ?").bind(id),
        None => sqlx::query_as("SELECT id, publications FROM snapshot_set WHERE retired IS NULL"),
    };
    let row: Option<(String, Vec<u8>)> = query.fetch_optional(&mut *connection).await?;
    let Some((id, publications)) = row else { return Ok(None) };
    Ok(Some((id, Catalog::load(connection, &unpack_bitmap(&publications)?).await?)))
}
