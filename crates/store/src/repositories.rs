//! Says where a snapshot's repository can be read: where it was indexed, or in a cluster from a copy of its mirror.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use roaring::RoaringBitmap;

use crate::database::id_list;
use crate::sql::{self, Connection};
use crate::{Hosted, Result, Snapshot, Store, View};

/// A directory in a repository, which is there for as long as this is kept.
pub struct RepositoryDirectory {
    path: PathBuf,
    _copy: Option<Arc<dyn Send + Sync>>,
}

impl RepositoryDirectory {
    /// Where it is, with no symbolic link in the path.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Whether a source is one of Refscope's own mirrors, in whatever place the data directory lay.
pub(crate) fn is_mirror(source: &Path) -> bool {
    let is_named = source.extension().is_some_and(|own| own == "git");
    is_named && source.parent().is_some_and(|own| own.ends_with("mirrors")) || Hosted::id_of_mirror(source).is_some()
}

pub(crate) fn is_mirrored(snapshot: &Snapshot) -> bool {
    snapshot.source.as_deref().is_some_and(is_mirror)
}

impl Store {
    /// The directory that a snapshot was read from, if that is a path of this machine.
    pub fn local_source<'s>(&self, snapshot: &'s Snapshot) -> Option<&'s Path> {
        snapshot.source.as_deref().filter(|_| !self.is_cluster())
    }

    /// Whether a snapshot has a commit in a repository that [`Self::repository_of`] should find. It asks no service.
    pub fn keeps_history_of(&self, snapshot: &Snapshot) -> bool {
        snapshot.commit.is_some() && (!self.is_cluster() || is_mirrored(snapshot))
    }

    /// Where to look for the repository of a view's snapshot. `None` if its directory has gone. The inner error says
    /// why it has no history here.
    ///
    /// A node of a cluster first fetches what it lacks of it. If that takes long, it goes on by itself, and this fails
    /// with [`Error::Fetching`](crate::Error::Fetching).
    #[cfg_attr(not(feature = "cluster"), expect(unused_variables, reason = "only a view knows a mirror's owner"))]
    pub fn repository_of(
        &self,
        view: &View,
        snapshot: &Snapshot,
    ) -> Result<Result<Option<RepositoryDirectory>, &'static str>> {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            let Some(home) = view.home_of_mirror(snapshot) else {
                return Ok(Err("a cluster keeps that only for projects that it mirrors with git"));
            };
            let copy = cluster.copy_of_mirror(&self.record, home)?.ok_or("no worker has uploaded its repository yet");
            return Ok(copy.map(|copy| Some(RepositoryDirectory { path: copy.path().to_owned(), _copy: Some(copy) })));
        }
        let path = self.local_source(snapshot).and_then(|source| source.canonicalize().ok());
        Ok(Ok(path.map(|path| RepositoryDirectory { path, _copy: None })))
    }

    /// Lets the other machines of a cluster read the repository in `directory`, if it is a mirror. Call it before
    /// publishing what was read from there.
    #[cfg_attr(not(feature = "cluster"), expect(unused_variables, reason = "one machine has nobody to share with"))]
    pub fn share_repository(&self, project: &str, directory: &Path) -> Result<()> {
        #[cfg(feature = "cluster")]
        if let Some(cluster) = &self.cluster {
            return cluster.upload_mirror(&self.record, project, directory);
        }
        Ok(())
    }
}

/// Has a job upload the mirror of each of these projects from the start, with only what its refs then lead to.
pub(crate) async fn upload_afresh(connection: &mut Connection, projects: RoaringBitmap) -> Result<()> {
    if connection.is_postgres() {
        let update = "UPDATE mirror SET origin = '', version = DEFAULT
                      FROM project AS own JOIN project AS last ON last.id = ifnull(own.successor, own.id)
                      WHERE own.id = home AND home IN (SELECT member FROM json_each(?), lineage(value))
                      RETURNING last.name";
        for name in sql::query_scalar::<String>(update).bind(id_list(projects)).fetch_all(connection).await? {
            read_again(connection, &name).await?;
        }
    }
    Ok(())
}

/// Has a cluster's worker run a project in full, though its remote has not changed.
pub(crate) async fn read_again(connection: &mut Connection, project: &str) -> Result<()> {
    let update = "UPDATE job SET seen = NULL, is_urgent = 1, is_requested = (lease IS NOT NULL)::int,
                                 due = iif(lease IS NULL, now_ms(), due) WHERE project = ?";
    sql::query(update).bind(project).execute(connection).await.map(drop)
}
