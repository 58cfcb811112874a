//! A cluster's side of the three seams: PostgreSQL for the catalogue, packs in an object store for content, and
//! OpenSearch for candidates.
//!
//! Objects are written and OpenSearch is refreshed first, and the catalogue's transaction comes last. So a worker that
//! dies leaves only what nothing points to.

mod bundles;
mod cache;
mod check;
mod import;
mod objects;
mod pack;
mod packing;
mod packs;
mod purging;
mod search;
mod search_terms;
mod tidy;
mod writer;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use cache::DiskCache;
use objects::Objects;
pub(crate) use packs::Packed;
use search::OpenSearch;
pub(crate) use writer::{PackWriter, require_packed};

use crate::database::Database;
use crate::generation::purge_count;
use crate::sql::postgres::Pool;
use crate::text_index::Segment;
use crate::{Cache, ClusterSettings, Error, Result};

/// Each open pack counts as this much at least, which bounds the open files.
const OPEN_PACK_BYTES: usize = 128 << 10;
const PURGE_POLLING_PERIOD: Duration = Duration::from_secs(5);

pub(crate) struct Cluster {
    pub(crate) settings: ClusterSettings,
    pub(crate) objects: Objects,
    pub(crate) cache: DiskCache,
    search: OpenSearch,
    mirrors: bundles::Mirrors,
    /// By key.
    open_rows: Cache<String, Arc<pack::Rows>>,
    open_terms: Cache<String, Arc<[Arc<Segment>]>>,
}

impl Cluster {
    /// Reaches no service yet.
    pub(crate) fn new(directory: &Path, settings: &ClusterSettings) -> Result<(Self, Database)> {
        let name = &settings.name;
        let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
        if !is_plain || !name.starts_with(char::is_alphabetic) || name.len() > 50 {
            return Err(Error::Setting("a cluster's `name` has up to 50 small letters, digits and underscores".into()));
        }
        let read =
            |path| std::fs::read(path).map_err(|cause| Error::Setting(format!("`ca_file` cannot be read: {cause}")));
        let authorities = settings.ca_file.as_ref().map(read).transpose()?;
        let pool =
            Pool::new(&settings.postgres, settings.postgres_password.as_deref(), name)?.trusting(authorities.clone());
        let cluster = Self {
            objects: Objects::new(settings, authorities.as_deref())?,
            search: OpenSearch::new(settings, authorities.as_deref())?,
            cache: DiskCache::new(directory.join("cache"), settings.cache_bytes)?,
            mirrors: bundles::Mirrors::default(),
            open_rows: Cache::new(32, |rows| rows.weight().max(OPEN_PACK_BYTES)),
            open_terms: Cache::new(64, |_| OPEN_PACK_BYTES),
            settings: settings.clone(),
        };
        Ok((cluster, Database::in_postgres(pool)))
    }

    /// Fails with the first service that does not answer.
    pub(crate) fn reach(&self, record: &Database) -> Result<()> {
        record.look_up::<()>("SELECT 1", &[])?;
        self.objects.reach()?;
        self.search.reach()
    }

    /// Has a purge reach the caches of a node that nobody asks anything, for as long as the cluster is open.
    pub(crate) fn watch_purges(self: &Arc<Self>, record: Arc<Database>) -> Result<()> {
        let cluster = Arc::downgrade(self);
        let watch = move || {
            while let Some(cluster) = {
                std::thread::sleep(PURGE_POLLING_PERIOD);
                cluster.upgrade()
            } {
                if let Err(cause) = record
                    .run(purge_count)
                    .inspect(|&purges| cluster.cache.distrust_if_after(purges))
                    .and_then(|purges| cluster.forget_before(purges))
                {
                    tracing::debug!("cannot look for purges: {cause}");
                }
            }
        };
        Ok(std::thread::Builder::new().name("purges".to_owned()).spawn(watch).map(drop)?)
    }

    /// Empties this node's caches if there has been a purge since they were filled.
    pub(crate) fn forget_before(&self, purges: i64) -> Result<()> {
        if self.cache.empty_if_before(purges)? {
            self.open_rows.clear();
            self.open_terms.clear();
        }
        Ok(())
    }
}
