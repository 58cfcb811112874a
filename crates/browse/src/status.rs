//! How current each project is, and the asking for an update.

use std::collections::BTreeMap;
use std::time::UNIX_EPOCH;

use refscope_indexer::{ProjectStatus, Stage};
use refscope_store::{Content, Snapshot};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Error, ErrorKind, Result, Visit, format};

/// Of the skipped files, and of the notices, of one project.
const MOST_LISTED: usize = 100;
const ERROR_FOR_READERS: &str = "The last update failed. An administrator can see why.";

/// One project. Times are in seconds since 1970.
#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ProjectStatus)]
#[non_exhaustive]
pub struct ProjectHealth {
    /// Its name.
    pub name: String,
    /// `idle`, `fetching`, `queued` or `indexing`; null if this server does not update the project.
    pub stage: Option<&'static str>,
    /// The commit that is indexed.
    pub commit: Option<String>,
    /// When its index last changed; null if it has none.
    pub published: Option<i64>,
    /// When this server last found it up to date.
    pub checked: Option<i64>,
    /// Null if no update is scheduled.
    pub seconds_to_next_update: Option<u64>,
    /// Whether a change to its files starts an update.
    pub watched: bool,
    /// The branches and tags that are indexed beside the default revision.
    pub revisions: Vec<String>,
    /// How many files it has.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// How many of them were listed but not read.
    pub skipped_count: usize,
    /// The first hundred of those.
    pub skipped: Vec<SkippedFile>,
    /// The cause is given to administrators only.
    pub error: Option<String>,
    /// What else the last update left out, for administrators only.
    pub notices: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct SkippedFile {
    pub path: String,
    pub reason: String,
}

impl ProjectHealth {
    fn add_snapshot(&mut self, visit: &Visit, snapshot: &Snapshot) {
        if !snapshot.revision.is_empty() {
            return self.revisions.push(snapshot.revision.clone());
        }
        (self.commit, self.published, self.files) =
            (snapshot.commit.clone(), Some(snapshot.published), snapshot.slots.len());
        for file in visit.top_of(snapshot).files() {
            self.bytes += file.size;
            if let Content::Skipped(reason) = &file.content {
                self.skipped_count += 1;
                if self.skipped.len() < MOST_LISTED {
                    self.skipped.push(SkippedFile { path: file.path.to_string(), reason: reason.to_string() });
                }
            }
        }
    }

    fn add_status(&mut self, status: ProjectStatus, is_admin: bool) {
        self.stage = Some(match status.stage {
            Stage::Idle => "idle",
            Stage::Fetching => "fetching",
            Stage::Queued => "queued",
            Stage::Indexing => "indexing",
        });
        self.checked =
            status.checked.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map(|time| time.as_secs() as i64);
        (self.seconds_to_next_update, self.watched) = (status.next.map(|wait| wait.as_secs()), status.is_watched);
        self.error = status.error.map(|cause| if is_admin { cause } else { ERROR_FOR_READERS.to_owned() });
        if is_admin {
            let unlisted = status.notices.len().saturating_sub(MOST_LISTED);
            self.notices.extend(status.notices.into_iter().take(MOST_LISTED));
            self.notices.extend((unlisted > 0).then(|| format!("and {} more", format::number(unlisted))));
        }
    }
}

/// Why some code may be out of date.
pub enum UpdateFailure {
    /// A whole run failed, with this message.
    Run(String),
    /// The last update of these projects failed.
    Projects(Vec<String>),
}

impl Visit {
    /// Each project that is indexed or waiting to be.
    pub fn status(&self) -> Vec<ProjectHealth> {
        let mut projects: BTreeMap<String, ProjectHealth> = BTreeMap::new();
        for snapshot in self.snapshots() {
            projects.entry(snapshot.project.clone()).or_default().add_snapshot(self, snapshot);
        }
        for status in self.site.updater.statuses().into_iter().filter(|status| self.may_see(&status.name)) {
            projects.entry(status.name.clone()).or_default().add_status(status, self.visitor.is_admin);
        }
        projects.into_iter().map(|(name, project)| ProjectHealth { name, ..project }).collect()
    }

    /// What to warn a reader of `path` about. Someone who reads one project is not told of the others.
    pub fn update_failure(&self, path: &str) -> Option<UpdateFailure> {
        let message = self.site.index_error.read().clone()?;
        let mut failing = self.site.updater.failing_projects();
        if failing.is_empty() {
            return Some(UpdateFailure::Run(message));
        }
        let reading = self.project_of(path).map(|snapshot| &snapshot.project);
        failing.retain(|name| reading.map_or_else(|| self.may_see(name), |reading| reading == name));
        (!failing.is_empty()).then_some(UpdateFailure::Projects(failing))
    }

    /// Queues a fetch and an index run of one project, if the visitor is an administrator.
    pub fn request_update(&self, project: &str) -> Result<()> {
        if !self.visitor.is_admin {
            return Err(Error::new(ErrorKind::Forbidden, "Only an administrator may reindex a project."));
        }
        let is_queued = self.may_see(project) && self.site.updater.request(project);
        is_queued
            .then_some(())
            .ok_or_else(|| Error::not_found(format!("This server updates no project named `{project}`.")))
    }
}
