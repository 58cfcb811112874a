//! How current each project is, and the asking for an update.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::{SystemTime, UNIX_EPOCH};

use refscope_indexer::{ForgeStatus, ProjectStatus, Stage};
use refscope_store::{Content, File, Hosted, JobCounts, JobFilter, Snapshot};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Error, ErrorKind, Result, Site, Topic, Visit, Visitor, format};

/// Of the skipped files, and of the notices, of one project.
const MOST_LISTED: usize = 100;
/// The jobs of so many projects are read at a time.
const PROJECTS_PER_STEP: usize = 1000;
const NO_WORKER: &str = "No worker is running, so some code may be out of date.";
const NO_LIST: &str =
    "The projects could not be listed, so some code may be out of date. A worker's log names the cause.";
const ERROR_FOR_READERS: &str = "The last update failed. An administrator can see why.";

const HOST_ERROR_FOR_READERS: &str = "It could not be asked what has changed. An administrator can see why.";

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
    /// How far its clone has come, while it is being cloned.
    pub transfer: Option<String>,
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
    /// Whether its code host is asked when it has changed.
    pub hosted: bool,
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

#[derive(Clone, Serialize, ToSchema)]
pub struct SkippedFile {
    pub path: String,
    pub reason: String,
}

/// How many files of a snapshot were skipped, and the first of them.
struct Skipped(usize, Vec<SkippedFile>);

impl Skipped {
    fn among(files: &[File]) -> Self {
        let skipped = files.iter().filter_map(|file| match &file.content {
            Content::Skipped(reason) => Some(SkippedFile { path: file.path.to_string(), reason: reason.to_string() }),
            _ => None,
        });
        Self(skipped.clone().count(), skipped.take(MOST_LISTED).collect())
    }
}

fn unix_seconds(time: SystemTime) -> Option<i64> {
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs() as i64)
}

impl ProjectHealth {
    fn add_snapshot(&mut self, visit: &Visit, snapshot: &Snapshot) {
        if !snapshot.revision.is_empty() {
            return self.revisions.push(snapshot.revision.clone());
        }
        (self.commit, self.published, self.files) =
            (snapshot.commit.clone(), Some(snapshot.published), snapshot.slots.len());
        let top = visit.top_of(snapshot);
        self.bytes = top.totals().bytes;
        if top.totals().skipped > 0 {
            let skipped = visit.view.snapshot_memo(snapshot.slots.start, || Skipped::among(top.files()));
            (self.skipped_count, self.skipped) = (skipped.0, skipped.1.clone());
        }
    }

    fn add_status(&mut self, status: ProjectStatus, is_admin: bool) {
        self.stage = Some(match status.stage {
            Stage::Idle => "idle",
            Stage::Fetching => "fetching",
            Stage::Queued => "queued",
            Stage::Indexing => "indexing",
        });
        (self.checked, self.transfer, self.hosted) =
            (status.checked.and_then(unix_seconds), status.transfer, status.is_hosted);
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
    /// A code host cannot be asked what has changed.
    Host,
}

/// What is happening to a project whose first index is on its way.
fn activity(status: &ProjectStatus) -> &'static str {
    match status.stage {
        Stage::Fetching => "being cloned",
        Stage::Indexing => "being indexed",
        Stage::Idle | Stage::Queued => "waiting for its turn",
    }
}

impl Site {
    /// The projects whose first index is on its way, among those that `visitor` may see.
    pub fn arrivals(&self, visitor: &Visitor) -> Result<Vec<ProjectStatus>> {
        let mut arrivals = self.updater.statuses_of(JobFilter::Arriving)?;
        if !arrivals.is_empty() {
            // A run publishes before it reads the history, and reports only after that.
            let live = self.store.live().ok();
            arrivals.retain(|own| live.as_ref().is_none_or(|live| live.snapshot(&own.name, "").is_none()));
            let (visitor, lists) = (self.with_present_rights(visitor)?, self.store.restricted_projects()?);
            arrivals.retain(|own| self.shows_unindexed(&visitor, &own.name, lists.get(&own.name).map(Vec::as_slice)));
        }
        Ok(arrivals)
    }

    /// Whether requests should be sent here. A web node is ready from when it has reached every service, for as long as
    /// it reaches the catalogue: without one of the others it still has pages to show.
    pub fn check_readiness(&self) -> Result<bool> {
        if !self.store.is_cluster() {
            return Ok(self.is_ready());
        }
        if !self.has_reached_services.load(Ordering::Relaxed) {
            self.store.reach()?;
            self.has_reached_services.store(true, Ordering::Relaxed);
        }
        Ok(self.updater.refresh().map(|()| true)?)
    }

    /// For a project with no snapshot, and its list in the record. A host's project that was removed or renamed has no list
    /// under that name, yet the updater knows it until its next listing.
    pub(crate) fn shows_unindexed(&self, visitor: &Visitor, project: &str, allow: Option<&[String]>) -> bool {
        let is_gone = || self.updater.is_hosted(project) && !self.store.has_project(project).unwrap_or(false);
        visitor.is_allowed_by(allow) && (allow.is_some() || !is_gone())
    }
}

impl Visit {
    /// The name of each project that is indexed or waiting to be, in order.
    fn project_names(&self) -> Result<Vec<String>> {
        let mut names = BTreeSet::from_iter(self.site.updater.names(JobFilter::Unindexed)?);
        self.keep_visible(&mut names)?;
        names.extend(self.snapshots().map(|snapshot| snapshot.project.clone()));
        Ok(names.into_iter().collect())
    }

    /// As [`Self::may_see`], with one question to the record however many there are.
    fn keep_visible(&self, names: &mut BTreeSet<String>) -> Result<()> {
        let is_indexed = |name: &String| !self.view.revisions_of(name).is_empty();
        let lists =
            if names.iter().all(is_indexed) { BTreeMap::new() } else { self.site.store.restricted_projects()? };
        names.retain(|name| match is_indexed(name) {
            true => self.may_see(name),
            false => self.site.shows_unindexed(&self.visitor, name, lists.get(name).map(Vec::as_slice)),
        });
        Ok(())
    }

    fn health_of(&self, names: &[String]) -> Result<Vec<ProjectHealth>> {
        let mut projects = Vec::new();
        for names in names.chunks(PROJECTS_PER_STEP) {
            let names = Vec::from_iter(names.iter().map(String::as_str));
            let statuses = self.site.updater.statuses_of(JobFilter::Named(&names))?;
            let mut statuses = BTreeMap::from_iter(statuses.into_iter().map(|status| (status.name.clone(), status)));
            for name in names {
                let mut project = ProjectHealth { name: name.to_owned(), ..ProjectHealth::default() };
                self.view.revisions_of(name).iter().for_each(|snapshot| project.add_snapshot(self, snapshot));
                statuses.remove(name).into_iter().for_each(|status| project.add_status(status, self.visitor.is_admin));
                projects.push(project);
            }
        }
        Ok(projects)
    }

    /// Each project that is indexed or waiting to be.
    pub fn status(&self) -> Result<Vec<ProjectHealth>> {
        self.health_of(&self.project_names()?)
    }

    /// Some of those, and how many there are in all. If they do not fit one page, those that have failed come first.
    pub fn status_page(&self, rows: Range<usize>) -> Result<(Vec<ProjectHealth>, usize)> {
        let mut names = self.project_names()?;
        if names.len() > rows.len() {
            let failing = BTreeSet::from_iter(self.site.updater.names(JobFilter::Failing)?);
            names.sort_by_cached_key(|name| !failing.contains(name));
        }
        Ok((self.health_of(&names[rows.start.min(names.len())..rows.end.min(names.len())])?, names.len()))
    }

    /// In a cluster, for an administrator only, since they cover hidden projects too.
    pub fn job_counts(&self) -> Result<Option<JobCounts>> {
        let store = &self.site.store;
        Ok((store.is_cluster() && self.visitor.is_admin).then(|| store.jobs().counts()).transpose()?)
    }

    /// Each code host. Only an administrator is told of its counts and causes, which cover hidden projects too.
    pub fn hosts(&self) -> Vec<ForgeStatus> {
        let mut hosts = self.site.updater.forge_statuses();
        for host in hosts.iter_mut().filter(|_| !self.visitor.is_admin) {
            (host.projects, host.unasked, host.notices) = Default::default();
            host.error = host.error.as_ref().map(|_| HOST_ERROR_FOR_READERS.to_owned());
        }
        hosts
    }

    /// Says which projects an answer about all of them cannot cover yet.
    pub fn awaited_projects(&self) -> Option<String> {
        Some(match &self.site.arrivals(&self.visitor).ok().filter(|_| self.held_state().is_none())?[..] {
            [] => return None,
            [only] => format!("{} is not indexed yet, so searches and lists leave it out.", only.name),
            all => format!(
                "{} are not indexed yet, so searches and lists leave them out.",
                format::count(all.len(), "project")
            ),
        })
    }

    /// The refusal for a project that is known but has no snapshot.
    pub(crate) fn not_yet_indexed(&self, project: &str) -> Error {
        let arrivals = self.site.updater.statuses_of(JobFilter::Arriving).unwrap_or_default();
        let error = match arrivals.iter().find(|own| own.name == project) {
            Some(status) => Error::new(ErrorKind::AwaitingIndex, format!("{project} is {}.", activity(status))),
            None => {
                let has_failed = self.site.updater.failing_projects().iter().any(|name| name == project);
                let outlook = match has_failed {
                    true => "Its last update failed, and will be tried again.",
                    false => "They appear here after its next update.",
                };
                let message = format!("{project} has no files in the index. {outlook}");
                Error::new(ErrorKind::EmptyProject, message)
            }
        };
        error.suggesting([self.suggestion("See its status", Topic::Status)])
    }

    /// What to warn a reader of `path` about. Someone who reads one project is not told of the others.
    pub fn update_failure(&self, path: &str) -> Option<UpdateFailure> {
        let standing = self.site.updater.standing();
        if standing.as_ref().is_some_and(|standing| !standing.has_worker) {
            return Some(UpdateFailure::Run(NO_WORKER.to_owned()));
        }
        let is_hosted = |snapshot: &Snapshot| snapshot.source.as_deref().and_then(Hosted::id_of_mirror).is_some();
        let has_failing_host = self.site.updater.forge_statuses().iter().any(|host| host.error.is_some());
        if has_failing_host && self.project_of(path).is_none_or(is_hosted) {
            return Some(UpdateFailure::Host);
        }
        let (updater, reading) = (&self.site.updater, self.project_of(path).map(|snapshot| &*snapshot.project));
        let failing = match (standing, reading) {
            (Some(standing), _) if standing.is_unlisted => return Some(UpdateFailure::Run(NO_LIST.to_owned())),
            (Some(standing), _) if !standing.has_failures => return None,
            (Some(_), Some(name)) => {
                let own = updater.statuses_of(JobFilter::Named(&[name])).ok()?;
                own.into_iter().filter(|own| own.error.is_some()).map(|own| own.name).collect()
            }
            (Some(_), None) => updater.failing_projects(),
            (None, _) => {
                let (message, failing) = (self.site.index_error.read().clone()?, updater.failing_projects());
                if failing.is_empty() {
                    return Some(UpdateFailure::Run(message));
                }
                failing
            }
        };
        let mut failing = BTreeSet::from_iter(failing.into_iter().filter(|name| reading.is_none_or(|own| own == name)));
        self.keep_visible(&mut failing).ok()?;
        (!failing.is_empty()).then(|| UpdateFailure::Projects(failing.into_iter().collect()))
    }

    /// Queues a fetch and an index run of one project, if the visitor is an administrator.
    pub fn request_update(&self, project: &str) -> Result<()> {
        if !self.visitor.is_admin {
            return Err(Error::new(ErrorKind::Forbidden, "Only an administrator may reindex a project."));
        }
        let is_queued = self.may_see(project) && self.site.updater.try_request(project)?;
        is_queued
            .then_some(())
            .ok_or_else(|| Error::not_found(format!("This server updates no project named `{project}`.")))
    }
}
