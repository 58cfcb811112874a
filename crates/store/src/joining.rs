//! Opens a cluster in place of a data directory, and moves one into it.

use std::path::Path;
use std::sync::Arc;

use crate::{ClusterSettings, Error, Result, Store};

impl Store {
    /// Joins a cluster. `directory` is this process's own, and holds only what can be fetched again. No service need be up.
    #[cfg(feature = "cluster")]
    pub fn in_cluster(directory: impl AsRef<Path>, settings: &ClusterSettings) -> Result<Self> {
        std::fs::create_dir_all(&directory)?;
        let directory = directory.as_ref().canonicalize()?;
        let (cluster, record) = crate::cluster::Cluster::new(&directory, settings)?;
        let (cluster, mut store) = (Arc::new(cluster), Self::with(record, directory));
        cluster.watch_purges(store.record.clone())?;
        store.cluster = Some(cluster);
        Ok(store)
    }

    /// Fails, since this build lacks a cluster's clients.
    #[cfg(not(feature = "cluster"))]
    pub fn in_cluster(_directory: impl AsRef<Path>, _settings: &ClusterSettings) -> Result<Self> {
        Err(Error::Setting("this Refscope cannot join a cluster; build it with `--features cluster`".to_owned()))
    }

    /// Whether other machines share it.
    pub fn is_cluster(&self) -> bool {
        self.record.is_shared()
    }

    /// The same cluster, for the worker that holds a project's job under this lease. Its live view and its writer cover
    /// that project alone, so a job costs the same on any site. Every write fails with [`Error::LeaseLost`] once the job
    /// has another lease. A name that starts with a slash is that of a job for the whole site, whose writer adds nothing.
    pub fn for_job(&self, project: &str, lease: i64) -> Self {
        let mut store = self.with_own_view();
        (store.record, store.project) =
            (Arc::new(self.record.under_lease(project, lease)), (!project.starts_with('/')).then(|| project.into()));
        store
    }

    /// Fails with the first service that does not answer. A data directory has none.
    pub fn reach(&self) -> Result<()> {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            return cluster.reach(&self.record);
        }
        Ok(())
    }

    /// Copies a data directory into this cluster, which must be new. After an interruption it goes on where it was.
    /// `source` must not be indexed meanwhile. `report` is told how many projects are done, of how many.
    #[cfg_attr(not(feature = "cluster"), expect(unused_variables, reason = "there is no cluster to copy into"))]
    pub fn import(&self, source: &Self, report: &mut dyn FnMut(usize, usize)) -> Result<()> {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            return cluster.import(&self.record, source, refscope_syntax::analyse, report);
        }
        Err(Error::Setting("there is no cluster to move into".to_owned()))
    }
}
