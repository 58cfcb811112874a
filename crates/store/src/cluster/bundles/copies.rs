//! Gives a node a mirror to read.
//!
//! The cache holds each bundle as a git pack. A reader gets a repository of its own, made of hard links to those. So
//! neither a push nor an eviction changes it, and it costs a few calls to the file system.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use refscope_vcs::Skeleton;
use tempfile::TempDir;

use super::{Bundle, Chain, from_git, tips_of};
use crate::cluster::Cluster;
use crate::database::Database;
use crate::holdings::Home;
use crate::{Error, Result};

/// A waiting request holds a place in its lane, which the readers of other repositories need.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// The files of a pack, by their extensions.
const PACK_FILES: [&str; 2] = ["pack", "idx"];

/// A version of a mirror, and a copy of it.
type Fetched = Option<(i64, Arc<TempDir>)>;

/// Every request that needs a mirror waits for the same one.
#[derive(Default)]
pub(super) struct Download {
    outcome: Mutex<Option<Result<Fetched>>>,
    ended: Condvar,
}

impl Download {
    fn wait_until(&self, deadline: Instant) -> Result<Fetched> {
        let mut outcome = self.outcome.lock();
        self.ended.wait_while_until(&mut outcome, |outcome| outcome.is_none(), deadline);
        match &*outcome {
            None => Err(Error::Fetching),
            Some(Ok(fetched)) => Ok(fetched.clone()),
            Some(Err(Error::ServiceDown(service, cause))) => Err(Error::ServiceDown(*service, cause.clone())),
            Some(Err(Error::Repository(cause))) => Err(Error::Repository(cause.clone())),
            Some(Err(other)) => Err(Error::Repository(other.to_string())),
        }
    }
}

impl Bundle {
    fn entry_name(&self) -> String {
        format!("bundle-{}", self.hash)
    }

    fn link(&self, entry: &Path, copy: &Path) -> Result<()> {
        for kind in PACK_FILES {
            let (from, to) = (entry.join(kind), copy.join(format!("objects/pack/pack-{}.{kind}", self.hash)));
            // An eviction may have come between the two files of an earlier try.
            if !to.exists() {
                fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?;
            }
        }
        Ok(())
    }
}

impl Cluster {
    /// A home's mirror as it is now, or `None` if none has been uploaded.
    pub(crate) fn copy_of_mirror(self: &Arc<Self>, record: &Arc<Database>, home: Home) -> Result<Option<Arc<TempDir>>> {
        let Some(chain) = self.chain(record, home)? else { return Ok(None) };
        let copy = self.empty_copy(&chain.skeleton)?;
        if chain.bundles.iter().all(|bundle| self.link_if_cached(bundle, copy.path())) {
            return Ok(Some(copy.into()));
        }
        let deadline = Instant::now() + LONGEST_WAIT;
        loop {
            match self.download_of(record, home)?.wait_until(deadline)? {
                Some((version, _)) if version < chain.version => {}
                fetched => return Ok(fetched.map(|(_, copy)| copy)),
            }
        }
    }

    /// The one that is under way, or else a new one.
    fn download_of(self: &Arc<Self>, record: &Arc<Database>, home: Home) -> Result<Arc<Download>> {
        let mut downloads = self.mirrors.downloads.lock();
        if let Some(download) = downloads.get(&home) {
            return Ok(download.clone());
        }
        let download = Arc::<Download>::default();
        let (cluster, record, own) = (self.clone(), record.clone(), download.clone());
        std::thread::Builder::new().name("unbundle".to_owned()).spawn(move || {
            let outcome = cluster.fetch_latest(&record, home);
            cluster.mirrors.downloads.lock().remove(&home);
            *own.outcome.lock() = Some(outcome);
            own.ended.notify_all();
        })?;
        downloads.insert(home, download.clone());
        Ok(download)
    }

    fn fetch_latest(&self, record: &Database, home: Home) -> Result<Fetched> {
        let mut latest = self.chain(record, home)?;
        while let Some(chain) = latest {
            let failure = match self.fetch(&chain) {
                Ok(copy) => return Ok(Some((chain.version, copy.into()))),
                Err(failure) => failure,
            };
            // Its bundles may have been joined and deleted meanwhile.
            latest = self.chain(record, home)?;
            if !matches!(failure, Error::Damaged(_)) || latest.as_ref().is_some_and(|own| own.version == chain.version)
            {
                return Err(failure);
            }
        }
        Ok(None)
    }

    fn empty_copy(&self, skeleton: &Skeleton) -> Result<TempDir> {
        let copy = self.cache.scratch()?;
        skeleton.lay_out(copy.path(), &[]).map_err(from_git)?;
        Ok(copy)
    }

    fn link_if_cached(&self, bundle: &Bundle, copy: &Path) -> bool {
        self.cache.find(&bundle.entry_name(), |entry| bundle.link(entry, copy)).is_some()
    }

    /// Makes a copy, and downloads the bundles that the cache lacks.
    pub(super) fn fetch(&self, chain: &Chain) -> Result<TempDir> {
        // It gets its refs last, since git takes a lender's refs to be whole.
        let copy = self.empty_copy(&chain.skeleton.with_only([]))?;
        for (index, bundle) in chain.bundles.iter().enumerate() {
            if self.link_if_cached(bundle, copy.path()) {
                continue;
            }
            // Outside the cache, which holds up a purge and every reader behind it while an entry is filled.
            let scratch = self.cache.scratch()?;
            let file = scratch.path().join("bundle");
            bundle.receive(self, File::create(&file)?)?;
            let earlier = chain.skeleton.with_only(&tips_of(&chain.bundles[..index]));
            earlier.lay_out(scratch.path(), &[copy.path()]).and_then(|own| own.unbundle(&file)).map_err(from_git)?;
            for made in fs::read_dir(scratch.path().join("objects/pack"))? {
                let made = made?.path();
                fs::rename(&made, scratch.path().join(made.extension().unwrap_or_default()))?;
            }
            bundle.link(scratch.path(), copy.path())?;
            let fill = |entry: &Path| {
                Ok(PACK_FILES.iter().try_for_each(|kind| fs::rename(scratch.path().join(kind), entry.join(kind)))?)
            };
            self.cache.with(&bundle.entry_name(), fill, |_| Ok(()))?;
        }
        chain.skeleton.lay_out(copy.path(), &[]).map_err(from_git)?;
        Ok(copy)
    }
}
