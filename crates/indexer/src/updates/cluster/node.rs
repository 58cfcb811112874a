//! What an [`Updater`] answers on a web node, where it indexes nothing and reads the cluster's jobs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use refscope_store::{JobFilter, JobState, Result, Store};

use super::{RunReport, SiteReport};
use crate::updates::Updater;
use crate::{ForgeStatus, ProjectStatus, Stage};

/// Every page asks how things stand, and all share one answer for this long.
const FRESH_TIME: Duration = Duration::from_millis(250);
/// Long enough for one worker to take over from another, or to restart.
const LONGEST_HANDOVER: Duration = Duration::from_secs(60);

/// How a cluster's indexing stands.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Standing {
    /// Whether every project has been tried once.
    pub has_started: bool,
    /// Whether a worker is running, or was a moment ago.
    pub has_worker: bool,
    /// Whether the projects could not be listed.
    pub is_unlisted: bool,
    /// Whether the last update of one failed.
    pub has_failures: bool,
    pub(in crate::updates) hosts: Vec<ForgeStatus>,
}

pub(in crate::updates) struct Node {
    pub(in crate::updates) store: Store,
    /// The secrets of the webhooks, by name.
    pub(in crate::updates) project_secrets: BTreeMap<String, String>,
    pub(in crate::updates) forge_secrets: BTreeMap<String, String>,
    standing: Mutex<(Arc<Standing>, Option<Instant>)>,
}

impl Updater {
    /// Makes it a web node's: from now on it asks the workers of `store`'s cluster, and tells how they fare. The maps have
    /// the secrets of the projects' and the code hosts' webhooks. It reaches no service.
    pub fn join(&self, store: &Store, projects: BTreeMap<String, String>, forges: BTreeMap<String, String>) {
        let standing = self.node().map(|old| Mutex::new(old.standing.lock().clone())).unwrap_or_default();
        let node = Node { store: store.clone(), project_secrets: projects, forge_secrets: forges, standing };
        self.lock().node = Some(Arc::new(node));
    }

    pub(in crate::updates) fn node(&self) -> Option<Arc<Node>> {
        self.lock().node.clone()
    }

    /// On a web node, how things stood a moment ago, or when the store last answered.
    pub fn standing(&self) -> Option<Arc<Standing>> {
        let node = self.node()?;
        let is_stale = {
            let asked = &mut node.standing.lock().1;
            // One request asks, and the others go on with what is known.
            asked.is_none_or(|asked| asked.elapsed() > FRESH_TIME).then(|| *asked = asked.map(|_| Instant::now()))
        };
        if is_stale.is_some() {
            _ = node.refresh();
        }
        Some(node.standing.lock().0.clone())
    }

    /// Makes [`Self::standing`] current.
    pub fn refresh(&self) -> Result<()> {
        self.node().map_or(Ok(()), |node| node.refresh())
    }
}

impl Node {
    fn refresh(&self) -> Result<()> {
        let overview = self.store.jobs().overview()?;
        let site = SiteReport::of(&overview);
        let known = &mut *self.standing.lock();
        let standing = Standing {
            has_started: known.0.has_started || site.is_whole && !overview.has_arrivals,
            has_worker: overview.unheld_for.is_none_or(|time| time < LONGEST_HANDOVER),
            is_unlisted: site.error.is_some(),
            has_failures: overview.has_failures,
            hosts: site.hosts,
        };
        *known = (Arc::new(standing), Some(Instant::now()));
        Ok(())
    }

    pub(in crate::updates) fn statuses(&self, filter: JobFilter) -> Result<Vec<ProjectStatus>> {
        Ok(self.store.jobs().states(filter)?.into_iter().map(status).collect())
    }
}

fn status(job: JobState) -> ProjectStatus {
    let report = job.report.filter(|_| job.is_running).and_then(|report| serde_json::from_str(&report).ok());
    let (stage, transfer, progress) = match report {
        Some(RunReport { stage, transfer, progress }) => (stage, transfer, Some(progress)),
        None => (if job.is_running { Stage::Queued } else { Stage::Idle }, None, None),
    };
    ProjectStatus {
        name: job.project,
        stage,
        checked: job.checked,
        next: job.next.filter(|_| !job.is_running),
        is_watched: false,
        is_hosted: job.is_hosted,
        transfer,
        progress: progress.filter(|_| stage == Stage::Indexing),
        error: job.error,
        notices: job.notices,
    }
}
