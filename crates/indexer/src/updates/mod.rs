//! Keeps projects current while a server runs: on a schedule, on request, and as files change.
//!
//! Fetches and runs of the indexer each have a few threads, so neither a remote that hangs nor a large project holds up
//! the others.

mod asking;
mod cluster;
mod git_places;
mod hosts;
mod jobs;
mod schedule;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

pub use cluster::{Assignment, Standing, Worker, WorkerEvent, plan_jobs};
pub use hosts::{Forge, ForgeStatus, NamePattern, Surroundings, discover};
pub use jobs::Job;
use parking_lot::{Condvar, Mutex, MutexGuard};
use refscope_store::{LivePublication, Store};
pub use refscope_vcs::Remote;
use schedule::Tracked;
pub use schedule::{ProjectStatus, Stage};

use crate::run::Edits;
use crate::{Error, Failure, Progress, ProjectReport, Report, Source, SourceError};

/// As many as git is allowed at once.
const MOST_FETCHES: usize = 8;
/// Remotes that are new or failing leave room for the others.
const MOST_DOUBTFUL_FETCHES: usize = 6;
/// How often the list of projects is made again, if anything is kept current at all.
const LISTING_PERIOD: Duration = Duration::from_secs(60);

/// How often the index is checked for damage, and how often after it could not be repaired.
const REPAIR_PERIODS: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(60)];

impl Source {
    /// A project that is mirrored from `remote` into the data directory `data`.
    pub fn mirror(name: &str, remote: Remote, data: &Path) -> Result<Self, Error> {
        let mut source = Self::new(name, Self::mirror_directory(name, data))?;
        source.updates.remote = Some(remote);
        Ok(source)
    }

    fn mirror_directory(name: &str, data: &Path) -> PathBuf {
        data.join("mirrors").join(format!("{name}.git"))
    }

    fn fetch(&self, report: impl FnMut(&str)) -> Result<(), SourceError> {
        let fetched = self.updates.remote.as_ref().map(|remote| remote.mirror_reporting(&self.directory, report));
        fetched.transpose().map(drop).map_err(SourceError::Fetch)
    }
}

/// Fetches the mirrors among `sources` side by side, and then does as [`crate::index`]. A mirror that cannot be fetched
/// is a failure of its own project only.
pub fn fetch_and_index(store: &Store, sources: &[Source], progress: &Progress) -> Result<Report, Error> {
    Source::check_names(sources)?;
    let mirrors = Mutex::new(sources.iter().filter(|source| source.updates.remote.is_some()));
    let failed: Mutex<Vec<(&Source, SourceError)>> = Mutex::default();
    thread::scope(|scope| {
        for _ in 0..MOST_FETCHES {
            let failures =
                std::iter::from_fn(|| mirrors.lock().next()).filter_map(|own| Some((own, own.fetch(|_| ()).err()?)));
            scope.spawn(|| failures.for_each(|failure| failed.lock().push(failure)));
        }
    });
    let mut failed = failed.into_inner();
    failed.sort_by_key(|(source, _)| &source.name);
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

// The released type was both. Its locks do not poison, so the compiler cannot see that it still is.
impl std::panic::UnwindSafe for Updater {}
impl std::panic::RefUnwindSafe for Updater {}

#[derive(Default)]
struct State {
    projects: BTreeMap<String, Tracked>,
    listing_error: Option<String>,
    rebuilding_error: Option<String>,
    fetches: usize,
    bulk_jobs: usize,
    must_list: bool,
    is_listing: bool,
    has_listed: bool,
    forges: BTreeMap<String, Arc<hosts::Followed>>,
    /// Those that have yet to be listed. Their projects wait, since an address may lead to another repository by now.
    unlisted_forges: BTreeSet<String>,
    /// Those that have yet to say who may read some of their repositories for the first time.
    awaited_forges: BTreeSet<String>,
    /// Whether something has failed or succeeded since the last event.
    has_news: bool,
    is_stopping: bool,
    /// On a cluster's web node, where nothing else here is used.
    node: Option<Arc<cluster::Node>>,
    /// On the worker that leads a cluster, where only the code hosts are.
    relay: Option<cluster::Relay>,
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

    /// Lists the projects again, and updates them all.
    pub fn reload(&self) {
        self.change(|state| {
            state.must_list = true;
            state.forges.values().for_each(|forge| forge.request_listing());
            state.projects.values_mut().for_each(|tracked| tracked.request(Instant::now()));
        });
    }

    /// Makes [`Updater::run`] return. Cancel the indexer's progress too, or it first finishes the indexing at hand.
    pub fn stop(&self) {
        self.change(|state| {
            state.is_stopping = true;
            state.forges.values().for_each(|forge| forge.close());
        });
    }

    /// Whether some project comes from another machine, and so may yet arrive though every attempt has failed.
    pub fn has_remotes(&self) -> bool {
        let state = self.lock();
        !state.forges.is_empty() || state.projects.values().any(|tracked| tracked.source.updates.remote.is_some())
    }

    /// Updates the projects that `list` gives until [`Updater::stop`], and rebuilds what is derived whenever it is
    /// damaged. `index` does as [`crate::index`]; `list` is called afresh before each call of it.
    pub fn run(
        &self,
        store: &Store,
        list: impl Fn() -> Result<Vec<Source>, String> + Sync,
        mut index: impl FnMut(&[Source]) -> Result<Report, Error>,
        tell: impl FnMut(Event),
    ) {
        thread::scope(|scope| {
            scope.spawn(|| self.schedule(store, &list));
            self.supervise(
                store,
                true,
                |job| self.carry_out(job, store, (&list, true), |job| index(job.sources())),
                tell,
            );
        });
    }

    /// As [`Updater::run`], but with several jobs at once, so that a small one need not wait for a large one. `index`
    /// calls [`Job::run`].
    pub fn run_jobs(
        &self,
        store: &Store,
        list: impl Fn() -> Result<Vec<Source>, String> + Sync,
        index: impl Fn(&Job) -> Result<Report, Error> + Sync,
        tell: impl FnMut(Event),
    ) {
        let carry_out = |job| self.carry_out(job, store, (&list, false), &index);
        thread::scope(|scope| {
            scope.spawn(|| self.schedule(store, &list));
            for _ in 0..jobs::INDEXING_THREADS {
                scope.spawn(|| {
                    let _stop = StopOnExit(self);
                    std::iter::from_fn(|| self.wait_for_job()).for_each(carry_out);
                });
            }
            self.supervise(store, false, carry_out, tell);
        });
    }

    /// Starts whatever is due, and sleeps until the next thing is.
    fn schedule(&self, store: &Store, list: &impl Fn() -> Result<Vec<Source>, String>) {
        let _stop = StopOnExit(self);
        let mut watcher = watch::Watcher::new(self.clone(), store.directory());
        loop {
            let listed = list().and_then(|sources| match Source::check_names(&sources) {
                Ok(()) => Ok(sources),
                Err(error) => Err(error.to_string()),
            });
            // Watching begins first, so that no change falls between it and the indexing.
            let unwatched = listed.as_ref().map(|sources| watcher.follow(sources)).unwrap_or_default();
            let live = store.live_publications().unwrap_or_default();
            self.change(|state| state.adopt(listed, unwatched, &live));

            let (mut state, listed_at) = (self.lock(), Instant::now());
            loop {
                let now = Instant::now();
                let is_current =
                    |tracked: &Tracked| tracked.source.updates.watch || tracked.source.updates.every.is_some();
                let relist = state.projects.values().any(is_current).then_some(listed_at + LISTING_PERIOD);
                let is_replaced = watcher.next_look().is_some_and(|look| look <= now)
                    && MutexGuard::unlocked(&mut state, || watcher.finds_replacement());
                if state.is_stopping {
                    return;
                } else if std::mem::take(&mut state.must_list) || is_replaced || relist.is_some_and(|at| at <= now) {
                    state.is_listing = true;
                    break;
                }
                self.begin_what_is_due(&mut state, now);
                // What is still due waits for a fetch to end.
                let later = state.projects.values().filter_map(Tracked::due).filter(|&due| due > now);
                let next = later.chain(relist).chain(watcher.next_look()).min();
                let patience = next.map_or(Duration::MAX, |next| next.saturating_duration_since(now));
                self.0.1.wait_for(&mut state, patience);
            }
        }
    }

    fn begin_what_is_due(&self, State { projects, fetches, unlisted_forges, .. }: &mut State, now: Instant) {
        let mut due = Vec::from_iter(projects.values_mut().filter(|own| own.due().is_some_and(|due| due <= now)));
        due.retain(|tracked| tracked.source.forge.as_ref().is_none_or(|forge| !unlisted_forges.contains(forge)));
        due.sort_by_key(|tracked| (tracked.is_failing(), tracked.is_doubtful(), tracked.due()));
        for tracked in due {
            let most_fetches = if tracked.is_doubtful() { MOST_DOUBTFUL_FETCHES } else { MOST_FETCHES };
            if tracked.source.updates.remote.is_some() && *fetches >= most_fetches {
                continue;
            }
            if tracked.begin(now) == Stage::Fetching {
                let (updater, source) = (self.clone(), tracked.source.clone());
                *fetches += 1;
                thread::spawn(move || updater.fetch(&source));
            }
            self.0.1.notify_all();
        }
    }

    fn fetch(&self, source: &Source) {
        let report = |line: &str| {
            if let Some(tracked) = self.lock().projects.get_mut(&source.name) {
                tracked.transfer = Some(line.to_owned());
            }
        };
        let error = source.fetch(report).err().map(|cause| cause.to_string());
        self.change(|state| {
            (state.has_news, state.fetches) = (true, state.fetches - 1);
            if let Some(tracked) =
                state.projects.get_mut(&source.name).filter(|tracked| tracked.stage == Stage::Fetching)
            {
                tracked.fetched(error, source.directory.exists(), Instant::now());
            }
        });
    }

    /// Has the index repaired when that is needed, and tells the owner how things stand.
    fn supervise(&self, store: &Store, takes_jobs: bool, mut carry_out: impl FnMut(Job), mut tell: impl FnMut(Event)) {
        let _stop = StopOnExit(self);
        let (mut is_first, mut has_started) = (true, false);
        while let Some(mut state) = self.wait_for_news(takes_jobs) {
            let job = takes_jobs.then(|| state.take_job()).flatten();
            // Any job repairs the index first.
            let is_busy = state.projects.values().any(|own| matches!(own.stage, Stage::Queued | Stage::Indexing));
            drop(state);
            let needs_repair = || !is_busy && (is_first || store.needs_rebuild());
            if let Some(job) = job.or_else(|| needs_repair().then(Job::default)) {
                carry_out(job);
            }
            is_first = false;
            let mut state = self.lock();
            if state.is_stopping || !has_started && !state.has_tried_all() {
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

    /// Waits for a few seconds at most. `None` means stop.
    fn wait_for_news(&self, takes_jobs: bool) -> Option<MutexGuard<'_, State>> {
        let is_idle = |state: &mut State| {
            let has_job = takes_jobs && state.projects.values().any(|tracked| tracked.stage == Stage::Queued);
            !(state.is_stopping || state.has_news || has_job)
        };
        let mut state = self.lock();
        self.0.1.wait_while(&mut state, |state| !state.has_listed && !state.is_stopping);
        let patience = REPAIR_PERIODS[usize::from(state.rebuilding_error.is_some())];
        self.0.1.wait_while_for(&mut state, is_idle, patience);
        if state.is_stopping {
            return None;
        }
        state.has_news = false;
        Some(state)
    }
}

/// What the status page must be told. A skipped file is in the snapshot.
fn lasting_notices(project: &ProjectReport) -> Vec<String> {
    let others = project.notices.iter().filter(|notice| !notice.reason.starts_with("skipped: "));
    others.map(|notice| format!("/{}: {}", notice.path, notice.reason)).collect()
}

/// No thread goes on alone, even after a panic.
struct StopOnExit<'a>(&'a Updater);

impl Drop for StopOnExit<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl State {
    fn has_current_list(&self) -> bool {
        self.has_listed && !self.must_list && !self.is_listing
    }

    fn has_tried_all(&self) -> bool {
        let has_whole_list = self.awaited_forges.is_empty() && self.has_current_list();
        has_whole_list && self.projects.values().all(|tracked| tracked.has_been_tried)
    }

    /// If the list cannot be made, the old one stays.
    fn adopt(
        &mut self,
        listed: Result<Vec<Source>, String>,
        mut unwatched: BTreeMap<String, String>,
        live: &[LivePublication],
    ) {
        let (now, has_listed) = (Instant::now(), std::mem::replace(&mut self.has_listed, true));
        (self.has_news, self.is_listing) = (true, false);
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
            tracked.has_index = live.binary_search_by_key(&&source.name, |own| &own.project).is_ok();
            tracked.set_up(source, now);
            tracked.unwatched = unwatched.remove(&tracked.source.name);
            self.projects.insert(tracked.source.name.clone(), tracked);
        }
        // In the same step, so that the first run publishes every local project together.
        let local = self.projects.values_mut().filter(|tracked| tracked.source.updates.remote.is_none());
        local.filter(|tracked| tracked.due().is_some_and(|due| due <= now)).for_each(|tracked| _ = tracked.begin(now));
    }

    fn indexed(&mut self, names: &BTreeSet<String>, edits: &Edits, outcome: &Result<Report, String>, took: Duration) {
        self.rebuilding_error = outcome.as_ref().err().filter(|_| names.is_empty()).cloned();
        let mut errors: BTreeMap<&str, String> = BTreeMap::new();
        let mut notices: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        if let Ok(report) = outcome {
            errors.extend(report.failures.iter().map(|failure| (failure.project.as_str(), failure.to_string())));
            for project in report.projects.iter().filter(|project| project.revision.is_empty()) {
                notices.insert(&project.name, lasting_notices(project));
            }
        }
        for name in names.iter().map(String::as_str) {
            let error = outcome.as_ref().err().map(|error| format!("project `{name}` was not updated: {error}"));
            if let Some(tracked) = self.projects.get_mut(name).filter(|tracked| tracked.stage == Stage::Indexing) {
                let mut notices = notices.remove(name);
                // A run that was told what changed may not have looked at the rest.
                if let Some(notices) = notices.as_mut().filter(|_| edits.contains_key(name)) {
                    notices.extend_from_slice(tracked.notices());
                    notices.sort_unstable();
                    notices.dedup();
                }
                tracked.indexed(error.or(errors.remove(name)), notices, took, Instant::now());
            }
        }
    }
}
