//! Opens a data directory or a cluster, and hands out its views.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use sqlx::SqlStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use crate::catalog::Catalog;
use crate::database::{Database, unpack_rows};
use crate::derived::Derived;
use crate::error::damaged;
use crate::generation::purge_count;
use crate::holdings::{Holdings, OnDisk};
use crate::identities::Identities;
use crate::leases::Leases;
use crate::old_views::OldViews;
use crate::sql::{self, Connection};
use crate::view::{Caches, LoadedSet};
use crate::{Cache, Error, Readable, Result, View, states};

/// Listed by hand, since `sqlx::migrate!` would have every build compile sqlx and SQLite a second time.
const MIGRATIONS: [(&str, &str); 5] = [
    ("record", include_str!("../migrations/0001_record.sql")),
    ("pins", include_str!("../migrations/0002_pins.sql")),
    ("generations", include_str!("../migrations/0003_generations.sql")),
    ("hosts", include_str!("../migrations/0004_hosts.sql")),
    ("own tokens", include_str!("../migrations/0005_own_tokens.sql")),
];

pub(crate) static MIGRATOR: LazyLock<Migrator> = LazyLock::new(|| {
    let migration = |((name, sql), version): ((&'static str, &'static str), i64)| {
        Migration::new(version, name.into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    };
    Migrator::with_migrations(MIGRATIONS.into_iter().zip(1..).map(migration).collect())
});

/// With the generation that it was loaded in.
type LiveView = (i64, Arc<View>);

/// A data directory or a cluster. Clones share connections and caches.
#[derive(Clone)]
pub struct Store {
    pub(crate) directory: Arc<Path>,
    pub(crate) record: Arc<Database>,
    pub(crate) caches: Arc<Caches>,
    pub(crate) identities: Arc<Identities>,
    pub(crate) readable: Arc<Cache<String, Readable>>,
    pub(crate) next_collection: Arc<Mutex<Option<std::time::Instant>>>,
    #[cfg(feature = "cluster")]
    pub(crate) cluster: Option<Arc<crate::cluster::Cluster>>,
    /// The project of the job that it is for.
    pub(crate) project: Option<Arc<str>>,
    derived: Arc<Mutex<Arc<Derived>>>,
    live: Arc<Mutex<Option<LiveView>>>,
    old_views: Arc<OldViews>,
    loading_old_view: Arc<Mutex<()>>,
}

impl Store {
    /// Opens a data directory, making or upgrading its record if need be.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        std::fs::create_dir_all(&directory)?;
        let directory = directory.as_ref().canonicalize()?;
        let store = Self::with(Database::at(&record_path(&directory)), directory);
        store.migrate()?;
        Ok(store)
    }

    pub(crate) fn with(record: Database, directory: PathBuf) -> Self {
        let record = Arc::new(record);
        Self {
            caches: Arc::new(Caches::new(Catalog::of(&record))),
            record,
            #[cfg(feature = "cluster")]
            cluster: None,
            project: None,
            derived: Arc::new(Mutex::new(Arc::new(Derived::under(&directory)))),
            identities: Arc::default(),
            readable: Arc::new(Readable::cache()),
            next_collection: Arc::default(),
            directory: directory.into(),
            live: Arc::default(),
            old_views: Arc::default(),
            loading_old_view: Arc::default(),
        }
    }

    /// A clone that does not share the live view.
    pub(crate) fn with_own_view(&self) -> Self {
        Self { live: Arc::default(), ..self.clone() }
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
            MIGRATOR.run(connection.sqlite()?).await.map_err(|error| match error {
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
        live.take_if(|_| self.caches.catalog.empty_if_full());
        if let Some((_, view)) = live.as_ref().filter(|live| live.0 >= generation) {
            return Ok(view.clone());
        }
        let view = self.load_view(None)?.map_or_else(|| self.view_of(LoadedSet::default()), Ok)?;
        let view = Arc::new(view);
        self.caches.catalog.note_live(view.purges(), view.publications().clone());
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
        self.old_views.insert(generation, view.clone(), &live);
        Ok(Some(view))
    }

    /// The view of the set with this id, or of the live one.
    fn load_view(&self, id: Option<&str>) -> Result<Option<View>> {
        let leases = (!self.is_cluster()).then(|| Leases::for_reader(&self.directory)).flatten();
        let set = self.record.read(async |connection| match self.project.as_deref().filter(|_| id.is_none()) {
            Some(project) => load_project(connection, &self.caches.catalog, project).await.map(Some),
            None => load_set(connection, &self.caches.catalog, id, leases).await,
        });
        let Some(set) = set? else { return Ok(None) };
        self.caches.clear_if_behind(set.purges);
        self.view_of(set).map(Some)
    }

    fn view_of(&self, set: LoadedSet) -> Result<View> {
        Ok(View::new(self.record.clone(), self.holdings_of(&set)?, self.caches.clone(), set))
    }

    fn holdings_of(&self, set: &LoadedSet) -> Result<Box<dyn Holdings>> {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            cluster.forget_before(set.purges)?;
            return Ok(Box::new(crate::cluster::Packed::new(cluster.clone(), self.record.clone())));
        }
        Ok(Box::new(OnDisk::of(self.record.clone(), self.derived(), &set.publications)?))
    }

    /// The derived data as it is now. Views share its connections and segments.
    pub(crate) fn derived(&self) -> Arc<Derived> {
        let mut derived = self.derived.lock();
        if !derived.is_current() {
            *derived = Arc::new(derived.reopened(&self.directory));
        }
        derived.clone()
    }

    /// Whether this process reads views, as a server does and a run of the indexer does not.
    pub(crate) fn has_readers(&self) -> bool {
        self.live.lock().is_some()
    }

    /// Lets go of the views that no request is reading.
    pub(crate) fn drop_cached_views(&self) {
        *self.live.lock() = None;
        self.old_views.prune(i64::MAX);
    }

    /// Whether the derived data is missing, damaged or of another version, so that a [`Writer`](crate::Writer) must restore it.
    pub fn needs_rebuild(&self) -> bool {
        !self.is_cluster()
            && (Derived::under(&self.directory).is_marked_damaged() || matches!(self.live(), Err(Error::NeedsRebuild)))
    }
}

pub(crate) fn record_path(directory: &Path) -> PathBuf {
    directory.join("record.sqlite")
}

async fn stored_format(connection: &mut Connection) -> Result<i64> {
    let table = sql::query("SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations'");
    if table.fetch_optional(&mut *connection).await?.is_none() {
        return Ok(0);
    }
    sql::query_scalar("SELECT ifnull(max(version), 0) FROM _sqlx_migrations").fetch_one(connection).await
}

async fn load_set(
    connection: &mut Connection,
    catalog: &Catalog,
    id: Option<&str>,
    leases: Option<Leases>,
) -> Result<Option<LoadedSet>> {
    let id = match id {
        Some(id) => Some(id.to_owned()),
        None => states::live_state(connection).await?,
    };
    let Some(id) = id else { return Ok(None) };
    let Some(members) = states::members(connection, &id).await? else { return Ok(None) };
    let lease = leases.and_then(|leases| leases.take(&id));
    let restricted = "SELECT json_group_array(json_array(id, allow)) FROM project WHERE allow IS NOT NULL";
    let allow_lists = unpack_rows(sql::query_scalar(restricted).fetch_one(&mut *connection).await?)?;
    Ok(Some(LoadedSet {
        id,
        publications: catalog.load(connection, &members).await?,
        allow_lists: allow_lists.into_iter().collect(),
        purges: purge_count(connection).await?,
        lease,
    }))
}

/// One project's share of the live state.
async fn load_project(connection: &mut Connection, catalog: &Catalog, project: &str) -> Result<LoadedSet> {
    let query = "SELECT publication.id, project.id, allow FROM project JOIN snapshot ON snapshot.project = project.id
                 JOIN publication ON publication.snapshot = snapshot.id WHERE name = ? AND retired IS NULL";
    let rows: Vec<(u32, u32, Option<String>)> = sql::query_as(query).bind(project).fetch_all(&mut *connection).await?;
    Ok(LoadedSet {
        id: states::live_state(connection).await?.unwrap_or_default(),
        publications: catalog.load(connection, &rows.iter().map(|row| row.0).collect()).await?,
        allow_lists: rows.into_iter().filter_map(|(_, project, allow)| Some((project, allow?))).collect(),
        purges: purge_count(connection).await?,
        lease: None,
    })
}
