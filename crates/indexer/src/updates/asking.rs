//! What a site asks of its [`Updater`]. On one machine the answers are in memory, and on a web node in the cluster's jobs.

use std::time::Instant;

use refscope_forge::Notification;
use refscope_store::{JobFilter, Result};

use super::schedule::Tracked;
use super::{ForgeStatus, ProjectStatus, State, Updater};

impl State {
    fn select(&self, filter: JobFilter) -> Vec<&Tracked> {
        let all = self.projects.values();
        match filter {
            JobFilter::Named(names) => names.iter().filter_map(|name| self.projects.get(*name)).collect(),
            JobFilter::Arriving => all.filter(|tracked| tracked.is_arriving()).collect(),
            JobFilter::Unindexed => all.filter(|tracked| !tracked.has_index).collect(),
            JobFilter::Failing => all.filter(|tracked| tracked.is_failing()).collect(),
            _ => all.collect(),
        }
    }
}

impl Updater {
    /// Updates a project as soon as can be, and says whether there is one of that name.
    pub fn request(&self, project: &str) -> bool {
        self.try_request(project).unwrap_or(false)
    }

    /// As [`Self::request`], but it says why a cluster could not be asked.
    pub fn try_request(&self, project: &str) -> Result<bool> {
        let request = |tracked: &mut Tracked| tracked.request(Instant::now());
        match self.node() {
            Some(node) => Ok(!project.starts_with('/') && node.store.jobs().request(project)?),
            None => Ok(self.change(|state| state.projects.get_mut(project).map(request).is_some())),
        }
    }

    /// The secret of a project's webhook, if it has one.
    pub fn webhook_secret(&self, project: &str) -> Option<String> {
        match self.node() {
            Some(node) => node.project_secrets.get(project).cloned(),
            None => self.lock().projects.get(project)?.source.updates.webhook_secret.clone(),
        }
    }

    /// The secret of a host's webhook, if it has one.
    pub fn forge_secret(&self, name: &str) -> Option<String> {
        match self.node() {
            Some(node) => node.forge_secrets.get(name).cloned(),
            None => self.lock().forges.get(name)?.webhook_secret(),
        }
    }

    /// Has a host asked about what its webhook's JSON tells of. Says whether there is a host of that name.
    pub fn notify_forge(&self, name: &str, payload: &[u8]) -> Result<bool> {
        let notification = Notification::of(payload);
        let repository = match &notification {
            Notification::Repository { id, path, is_push } => Some((*id, path.as_str(), *is_push)),
            _ => None,
        };
        match self.node() {
            Some(node) if node.forge_secrets.contains_key(name) => {
                node.store.jobs().notify(name, repository).map(|()| true)
            }
            _ => Ok(self.tell_forge(name, repository)),
        }
    }

    /// Every code host, by name.
    pub fn forge_statuses(&self) -> Vec<ForgeStatus> {
        let own = || self.lock().forges.values().map(|followed| followed.status()).collect();
        self.standing().map_or_else(own, |standing| standing.hosts.clone())
    }

    /// The names of some of the projects to update.
    pub fn names(&self, filter: JobFilter) -> Result<Vec<String>> {
        match self.node() {
            Some(node) => node.store.jobs().names(filter),
            None => Ok(self.lock().select(filter).iter().map(|tracked| tracked.source.name.clone()).collect()),
        }
    }

    /// Some of the projects to update.
    pub fn statuses_of(&self, filter: JobFilter) -> Result<Vec<ProjectStatus>> {
        match self.node() {
            Some(node) => node.statuses(filter),
            None => Ok(self.lock().select(filter).into_iter().map(Tracked::status).collect()),
        }
    }

    /// Every project, by name.
    pub fn statuses(&self) -> Vec<ProjectStatus> {
        self.statuses_of(JobFilter::All).unwrap_or_default()
    }

    /// Whether a project is among those to update, even if it has no index.
    pub fn has_project(&self, project: &str) -> bool {
        self.names(JobFilter::Named(&[project])).is_ok_and(|names| !names.is_empty())
    }

    /// Whether a project that this process has listed came from a code host. A cluster's jobs never outlast their projects.
    pub fn is_hosted(&self, project: &str) -> bool {
        self.lock().projects.get(project).is_some_and(|tracked| tracked.source.forge.is_some())
    }

    /// The projects whose last update failed.
    pub fn failing_projects(&self) -> Vec<String> {
        self.names(JobFilter::Failing).unwrap_or_default()
    }
}
