//! When one project is next due, and how its last update went. It does no I/O and is told the time.

use std::time::{Duration, Instant, SystemTime};

use crate::changes::{ChangedPaths, MOST_CHANGES};
use crate::{Source, Status};

const FIRST_RETRY: Duration = Duration::from_secs(10);
const LONGEST_RETRY: Duration = Duration::from_secs(3600);
/// A burst of edits, such as a checkout, is indexed when it has been quiet for this long, or has gone on for that long.
const QUIET_TIME: Duration = Duration::from_millis(100);
const LONGEST_BURST: Duration = Duration::from_secs(5);

/// After this many failures in a row.
pub(super) fn retry_wait(failures: u32) -> Duration {
    FIRST_RETRY.saturating_mul(2u32.saturating_pow(failures - 1)).min(LONGEST_RETRY)
}

/// What is happening to a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Stage {
    /// Nothing.
    Idle,
    /// Its mirror is being cloned or fetched.
    Fetching,
    /// It waits for the indexer.
    Queued,
    /// It is being indexed.
    Indexing,
}

/// One project, as the updater knows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProjectStatus {
    /// The project's name.
    pub name: String,
    /// What is happening to it.
    pub stage: Stage,
    /// When an update last succeeded, whether or not anything had changed.
    pub checked: Option<SystemTime>,
    /// How long until the next one.
    pub next: Option<Duration>,
    /// Whether changes to its files are followed.
    pub is_watched: bool,
    /// Whether its code host says when it has changed.
    pub is_hosted: bool,
    /// How far its clone has come, in git's words, such as `Receiving objects: 45% (450/1000)`.
    pub transfer: Option<String>,
    /// In a cluster, how far its worker has come with it.
    pub progress: Option<Status>,
    /// Why the last update failed, or why it cannot be watched. It may name paths on the server.
    pub error: Option<String>,
    /// What the last update left out or indexed in part, other than skipped files. These may name such paths too.
    pub notices: Vec<String>,
}

pub(super) struct Tracked {
    pub(super) source: Source,
    pub(super) stage: Stage,
    pub(super) has_been_tried: bool,
    pub(super) has_index: bool,
    /// When its last update left the idle stage.
    pub(super) began: Instant,
    /// Why it cannot be watched.
    pub(super) unwatched: Option<String>,
    pub(super) transfer: Option<String>,
    /// By its schedule, a retry or a request. One that comes during an update outlasts it.
    next: Option<Instant>,
    /// The first and the last edit that no update has begun to take in.
    edits: Option<(Instant, Instant)>,
    /// Every path that has changed since the last update took its files, if the watcher knows them.
    changed: Option<ChangedPaths>,
    /// Edits wait until then, so that a build in the tree keeps the indexer busy only half of the time.
    rests_until: Instant,
    failures: u32,
    fetch_error: Option<String>,
    error: Option<String>,
    is_error_logged: bool,
    checked: Option<SystemTime>,
    notices: Vec<String>,
}

impl Tracked {
    pub(super) fn new(source: Source, now: Instant) -> Self {
        Self {
            source,
            stage: Stage::Idle,
            has_been_tried: false,
            has_index: false,
            began: now,
            unwatched: None,
            transfer: None,
            next: Some(now),
            edits: None,
            changed: None,
            rests_until: now,
            failures: 0,
            fetch_error: None,
            error: None,
            is_error_logged: false,
            checked: None,
            notices: Vec::new(),
        }
    }

    pub(super) fn set_up(&mut self, source: Source, now: Instant) {
        if source != self.source {
            (self.source, self.changed) = (source, None);
            self.request(now);
        }
    }

    pub(super) fn request(&mut self, now: Instant) {
        self.next = Some(now);
    }

    /// `paths` is `None` if anything may have changed.
    pub(super) fn edited(&mut self, paths: Option<Vec<String>>, now: Instant) {
        self.changed = self.changed.take().zip(paths).and_then(|(mut changed, paths)| {
            changed.extend(paths);
            (changed.len() <= MOST_CHANGES).then_some(changed)
        });
        self.edits = Some((self.edits.map_or(now, |(first, _)| first), now));
    }

    /// `None` while it is being updated, or if nothing is planned.
    pub(super) fn due(&self) -> Option<Instant> {
        let settled =
            self.edits.map(|(first, last)| (last + QUIET_TIME).min(first + LONGEST_BURST).max(self.rests_until));
        self.next.into_iter().chain(settled).min().filter(|_| self.stage == Stage::Idle)
    }

    pub(super) fn begin(&mut self, now: Instant) -> Stage {
        // Whoever asks for an update, or sets a schedule, may know of changes that the watcher cannot see.
        self.changed.take_if(|_| self.next.is_some_and(|next| next <= now));
        self.next.take_if(|_| self.changed.is_none());
        (self.edits, self.began) = (None, now);
        self.stage = if self.source.updates.remote.is_some() { Stage::Fetching } else { Stage::Queued };
        self.stage
    }

    /// A mirror that could not be fetched is still indexed as it is, since its settings may be new.
    pub(super) fn fetched(&mut self, error: Option<String>, has_mirror: bool, now: Instant) {
        let error = error.map(|cause| format!("project `{}` was not updated: {cause}", self.source.name));
        self.transfer = None;
        if error.is_some() && !has_mirror {
            return self.finish(error, now);
        }
        (self.fetch_error, self.stage) = (error, Stage::Queued);
    }

    /// Gives the paths that have changed, if they are known.
    pub(super) fn take_for_indexing(&mut self) -> Option<ChangedPaths> {
        let is_watched = self.source.updates.watch && self.source.updates.remote.is_none() && self.unwatched.is_none();
        self.stage = Stage::Indexing;
        std::mem::replace(&mut self.changed, is_watched.then(ChangedPaths::new))
    }

    /// Whether its remote may well hang.
    pub(super) fn is_doubtful(&self) -> bool {
        self.is_failing() || !self.has_been_tried
    }

    pub(super) fn indexed(
        &mut self,
        error: Option<String>,
        notices: Option<Vec<String>>,
        took: Duration,
        now: Instant,
    ) {
        if let Some(notices) = notices {
            (self.notices, self.has_index) = (notices, true);
        }
        self.rests_until = now + took.min(LONGEST_BURST);
        let error = self.fetch_error.take().or(error);
        self.finish(error, now);
    }

    fn finish(&mut self, error: Option<String>, now: Instant) {
        let wait = if error.is_some() {
            self.failures += 1;
            self.changed = None;
            Some(retry_wait(self.failures))
        } else {
            (self.failures, self.checked) = (0, Some(SystemTime::now()));
            self.source.updates.every
        };
        self.next = self.next.or(wait.and_then(|wait| now.checked_add(wait)));
        (self.stage, self.has_been_tried, self.error, self.is_error_logged) = (Stage::Idle, true, error, false);
    }

    pub(super) fn notices(&self) -> &[String] {
        &self.notices
    }

    /// One that has failed is not, until it is tried again.
    pub(super) fn is_arriving(&self) -> bool {
        !self.has_index && (!self.has_been_tried || self.is_failing() && self.stage != Stage::Idle)
    }

    pub(super) fn is_failing(&self) -> bool {
        self.error.is_some()
    }

    /// The last update's error, the first time that it is asked for.
    pub(super) fn take_complaint(&mut self) -> Option<String> {
        self.error.clone().filter(|_| !std::mem::replace(&mut self.is_error_logged, true))
    }

    pub(super) fn status(&self) -> ProjectStatus {
        ProjectStatus {
            name: self.source.name.clone(),
            stage: self.stage,
            checked: self.checked,
            next: self.due().map(|due| due.saturating_duration_since(Instant::now())),
            is_watched: self.source.updates.watch && self.unwatched.is_none(),
            is_hosted: self.source.forge.is_some(),
            transfer: self.transfer.clone(),
            progress: None,
            error: self.error.clone().or_else(|| self.unwatched.clone()),
            notices: self.notices.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project(every: Option<u64>, now: Instant) -> Tracked {
        let mut source = Source::new("demo", "demo").unwrap();
        source.updates.every = every.map(Duration::from_secs);
        Tracked::new(source, now)
    }

    /// Runs an update, and gives the seconds to the next.
    fn update(project: &mut Tracked, error: Option<&str>, now: Instant) -> Option<u64> {
        project.begin(now);
        project.indexed(error.map(String::from), None, Duration::ZERO, now);
        project.due().map(|due| (due - now).as_secs())
    }

    #[test]
    fn failures_back_off_until_one_success() {
        let now = Instant::now();
        let mut project = project(Some(600), now);
        let waits: Vec<_> = (0..100).filter_map(|_| update(&mut project, Some("down"), now)).collect();
        assert_eq!((&waits[..4], waits[9], waits[99]), (&[10, 20, 40, 80][..], 3600, 3600));
        assert_eq!(update(&mut project, None, now), Some(600));
        assert_eq!(update(&mut project, Some("down"), now), Some(10));
    }

    #[test]
    fn requests_during_an_update_bring_one_more() {
        let now = Instant::now();
        let mut project = project(None, now);
        project.begin(now);
        project.request(now);
        project.request(now);
        assert_eq!(project.due(), None);
        project.indexed(None, None, Duration::ZERO, now);
        assert_eq!(project.due(), Some(now));
        assert_eq!(update(&mut project, None, now), None);
    }

    #[test]
    fn edits_wait_for_quiet_but_not_for_ever() {
        let now = Instant::now();
        let mut project = project(None, now);
        update(&mut project, None, now);
        project.edited(None, now);
        assert_eq!(project.due(), Some(now + QUIET_TIME));
        project.edited(None, now + LONGEST_BURST);
        assert_eq!(project.due(), Some(now + LONGEST_BURST));
    }
}
