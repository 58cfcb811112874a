//! Keeps projects current while a server runs: on a schedule, on request, and as files change.
//!
//! Each fetch has a thread of its own and one more thread indexes whatever is ready, so a remote that hangs holds up no
//! other project.

mod schedule;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use refscope_store::Store;
pub use refscope_vcs::Remote;
use schedule::Tracked;
pub use schedule::{ProjectStatus, Stage};

use crate::{Error, Failure, Progress, Report, Source, SourceError};

/// How often the list of projects is made again, if anything is kept current at all.
const LISTING_PERIOD: Duration = Duration::from_secs(60);

/// How often the index is checked for damage, and how often after it could not be repaired.
const REPAIR_PERIODS: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(60)];

impl Source {
    /// A project that is mirrored from `remote` into the data directory `data`.
    pub fn mirror(name: &str, remote: Remote, data: &Path) -> Result<Self, Error> {
        let mut source = Self::new(name, data.join("mirrors").join(format!("{name}.git")))?;
        source.updates.remote = Some(remote);
        Ok(source)
    }

    fn fetch(&self) -> Result<(), SourceError> {
        let fetched = self.updates.remote.as_ref().map(|remote| remote.mirror_into(&self.directory));
        fetched.transpose().map(drop).map_err(SourceError::Fetch)
    }
}

/// Fetches the mirrors among `sources` side by side, and then does as [`crate::index`]. A mirror that cannot be fetched
/// is a failure of its own project only.
pub fn fetch_and_index(store: &Store, sources: &[Source], progress: &Progress) -> Result<Report, Error> {
    Source::check_names(sources)?;
    let mirrors = sources.iter().filter(|source| source.updates.remote.is_some());
    let failed: Vec<(&Source, SourceError)> = thread::scope(|scope| {
        let fetches: Vec<_> =
            mirrors.map(|source| scope.spawn(move || Some((source, source.fetch().err()?)))).collect();
        fetches
            .into_iter()
            .filter_map(|fetch| fetch.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let fetched = sources.iter().filter(|source| failed.iter().all(|(other, _)| other.name != source.name));
    let mut report = crate::index(store, &fetched.cloned().collect::<Vec<_>>(), progress)?;
    for (source, cause) in failed {
        let has_index = store.live()?.snapshot(&source.name, "").is_some();
        report.failures.push(Failure { project: source.name.clone(), cause, has_index });
    }
    Ok(report)
}

/// What an [`Updater`] tells its owner.
pub enum Event {
    /// Every project has been tried once. Until then, failures are gathered here instead of being logged.
    Started(Vec<String>),
    /// Whether any project's last update failed. It comes every few seconds after the start.
    Failing(bool),
}

/// Decides when each project is fetched and indexed. Clones are handles to the same one.
#[derive(Clone, Default)]
pub struct Updater(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    projects: BTreeMap<String, Tracked>,
    listing_error: Option<String>,
    rebuilding_error: Option<String>,
    must_list: bool,
    has_listed: bool,
    /// Whether something has failed or succeeded since the last event.
    has_news: bool,
    is_stopping: bool,
}

impl Updater {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.0.lock()
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut self.lock());
        self.0.1.notify_all();
        outcome
    }

    /// Updates a project as soon as can be, and says whether there is one of that name.
    pub fn request(&self, project: &str) -> bool {
        self.change(|state| state.projects.get_mut(project).map(|tracked| tracked.request(Instant::now())).is_some())
    }

    /// Lists the projects again, and updates them all.
    pub fn reload(&self) {
        self.change(|state| {
            state.must_list = true;
            state.projects.values_mut().for_each(|tracked| tracked.request(Instant::now()));
        });
    }

    /// Makes [`Updater::run`] return. Cancel the indexer's progress too, or it first finishes the indexing at hand.
    pub fn stop(&self) {
        self.change(|state| state.is_stopping = true);
    }

    /// The secret of a project's webhook, if it has one.
    pub fn webhook_secret(&self, project: &str) -> Option<String> {
        self.lock().projects.get(project)?.source.updates.webhook_secret.clone()
    }

    /// Whether a project is among those to update, even if it has no index.
    pub fn has_project(&self, project: &str) -> bool {
        self.lock().projects.contains_key(project)
    }

    /// The projects whose last update failed.
    pub fn failing_projects(&self) -> Vec<String> {
        self.lock().projects.iter().filter(|(_, tracked)| tracked.is_failing()).map(|(name, _)| name.clone()).collect()
    }

    /// Every project, by name.
    pub fn statuses(&self) -> Vec<ProjectStatus> {
        self.lock().projects.values().map(Tracked::status).collect()
    }

    /// Updates the projects that `list` gives until [`Updater::stop`], and rebuilds what is derived whenever it is
    /// damaged. `index` does as [`crate::index`]; `list` is called afresh before each call of it.
    pub fn run(
        &self,
        store: &Store,
        list: impl Fn() -> Result<Vec<Source>, String> + Sync,
        index: impl FnMut(&[Source]) -> Result<Report, Error>,
        tell: impl FnMut(Event),
    ) {
        thread::scope(|scope| {
            scope.spawn(|| {
                let _stop = StopOnExit(self);
                self.schedule(store, &list);
            });
            let _stop = StopOnExit(self);
            self.index_when_ready(store, &list, index, tell);
        });
    }

    /// Starts whatever is due, and sleeps until the next thing is.
    fn schedule(&self, store: &Store, list: &impl Fn() -> Result<Vec<Source>, String>) {
        let mut watcher = watch::Watcher::new(self.clone(), store.directory());
        loop {
            let listed = list().and_then(|sources| match Source::check_names(&sources) {
                Ok(()) => Ok(sources),
                Err(error) => Err(error.to_string()),
            });
            // Watching begins first, so that no change falls between it and the indexing.
            let unwatched = listed.as_ref().map(|sources| watcher.follow(sources)).unwrap_or_default();
            self.change(|state| state.adopt(listed, unwatched));

            let (mut state, listed_at) = (self.lock(), Instant::now());
            loop {
                let now = Instant::now();
                let is_current =
                    |tracked: &Tracked| tracked.source.updates.watch || tracked.source.updates.every.is_some();
                let relist = state.projects.values().any(is_current).then_some(listed_at + LISTING_PERIOD);
                if state.is_stopping {
                    return;
                } else if std::mem::take(&mut state.must_list) || relist.is_some_and(|relist| relist <= now) {
                    break;
                }
                for tracked in state.projects.values_mut().filter(|tracked| tracked.due().is_some_and(|due| due <= now))
                {
                    if tracked.begin() == Stage::Fetching {
                        let (updater, source) = (self.clone(), tracked.source.clone());
                        thread::spawn(move || updater.fetch(&source));
                    }
                    self.0.1.notify_all();
                }
                let next = state.projects.values().filter_map(Tracked::due).chain(relist).min();
                let patience = next.map_or(Duration::MAX, |next| next.saturating_duration_since(now));
                self.0.1.wait_for(&mut state, patience);
            }
        }
    }

    fn fetch(&self, source: &Source) {
        let error = source.fetch().err().map(|cause| cause.to_string());
        self.change(|state| {
            state.has_news = true;
            if let Some(tracked) =
                state.projects.get_mut(&source.name).filter(|tracked| tracked.stage == Stage::Fetching)
            {
                tracked.fetched(error, source.directory.exists(), Instant::now());
            }
        });
    }

    fn index_when_ready(
        &self,
        store: &Store,
        list: &impl Fn() -> Result<Vec<Source>, String>,
        mut index: impl FnMut(&[Source]) -> Result<Report, Error>,
        mut tell: impl FnMut(Event),
    ) {
        let (mut is_first, mut has_started) = (true, false);
        while let Some(names) = self.wait_for_work() {
            if std::mem::take(&mut is_first) || !names.is_empty() || store.needs_rebuild() {
                let began = Instant::now();
                // A project may have been dropped or restricted since it was queued.
                let listed = if names.is_empty() { Ok(Vec::new()) } else { list() };
                let outcome = match listed {
                    Ok(mut sources) => {
                        sources.retain(|source| names.contains(&source.name));
                        match index(&sources) {
                            Err(Error::Cancelled) => return,
                            outcome => outcome.map_err(|error| error.to_string()),
                        }
                    }
                    Err(cause) => Err(cause),
                };
                self.change(|state| state.indexed(&names, &outcome, began.elapsed()));
            }
            let mut state = self.lock();
            if !has_started && !state.projects.values().all(|tracked| tracked.has_been_tried) {
                continue;
            }
            let general: Vec<String> = state.listing_error.iter().chain(&state.rebuilding_error).cloned().collect();
            let is_failing = !general.is_empty() || state.projects.values().any(Tracked::is_failing);
            let complaints: Vec<String> = state.projects.values_mut().filter_map(Tracked::take_complaint).collect();
            drop(state);
            if std::mem::replace(&mut has_started, true) {
                complaints.iter().for_each(|complaint| tracing::error!("{complaint}"));
            } else {
                tell(Event::Started([general, complaints].concat()));
                continue;
            }
            tell(Event::Failing(is_failing));
        }
    }

    /// The projects that are ready for the indexer, which may be none. `None` means stop.
    fn wait_for_work(&self) -> Option<BTreeSet<String>> {
        let is_idle = |state: &mut State| {
            let has_work = state.has_news || state.projects.values().any(|tracked| tracked.stage == Stage::Queued);
            !(state.is_stopping || has_work)
        };
        let mut state = self.lock();
        self.0.1.wait_while(&mut state, |state| !state.has_listed && !state.is_stopping);
        let patience = REPAIR_PERIODS[usize::from(state.rebuilding_error.is_some())];
        self.0.1.wait_while_for(&mut state, is_idle, patience);
        if state.is_stopping {
            return None;
        }
        state.has_news = false;
        Some(state.projects.values_mut().filter_map(Tracked::take_for_indexing).collect())
    }
}

/// Neither thread goes on alone, even after a panic.
struct StopOnExit<'a>(&'a Updater);

impl Drop for StopOnExit<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl State {
    /// If the list cannot be made, the old one stays.
    fn adopt(&mut self, listed: Result<Vec<Source>, String>, mut unwatched: BTreeMap<String, String>) {
        let (now, has_listed) = (Instant::now(), std::mem::replace(&mut self.has_listed, true));
        self.has_news = true;
        let sources = match listed {
            Ok(sources) => sources,
            Err(cause) => {
                if has_listed && self.listing_error.as_ref() != Some(&cause) {
                    tracing::error!("{cause}");
                }
                self.listing_error = Some(cause);
                return;
            }
        };
        self.listing_error = None;
        let mut old = std::mem::take(&mut self.projects);
        for source in sources {
            let mut tracked = old.remove(&source.name).unwrap_or_else(|| Tracked::new(source.clone(), now));
            tracked.set_up(source, now);
            tracked.unwatched = unwatched.remove(&tracked.source.name);
            self.projects.insert(tracked.source.name.clone(), tracked);
        }
        // In the same step, so that the first run publishes every local project together.
        let local = self.projects.values_mut().filter(|tracked| tracked.source.updates.remote.is_none());
        local.filter(|tracked| tracked.due().is_some_and(|due| due <= now)).for_each(|tracked| _ = tracked.begin());
    }

    fn indexed(&mut self, names: &BTreeSet<String>, outcome: &Result<Report, String>, took: Duration) {
        self.rebuilding_error = outcome.as_ref().err().filter(|_| names.is_empty()).cloned();
        let mut errors: BTreeMap<&str, String> = BTreeMap::new();
        let mut notices: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        if let Ok(report) = outcome {
            errors.extend(report.failures.iter().map(|failure| (failure.project.as_str(), failure.to_string())));
            for project in report.projects.iter().filter(|project| project.revision.is_empty()) {
                // A skipped file is in the snapshot, which outlasts this process.
                let others = project.notices.iter().filter(|notice| !notice.reason.starts_with("skipped: "));
                notices.insert(
                    &project.name,
                    others.map(|notice| format!("/{}: {}", notice.path, notice.reason)).collect(),
                );
            }
        }
        for name in names.iter().map(String::as_str) {
            let error = outcome.as_ref().err().map(|error| format!("project `{name}` was not updated: {error}"));
            if let Some(tracked) = self.projects.get_mut(name).filter(|tracked| tracked.stage == Stage::Indexing) {
                tracked.indexed(error.or(errors.remove(name)), notices.remove(name), took, Instant::now());
            }
        }
    }
}
