//! Takes jobs while it has room for them, does each on a thread of its own, and keeps their leases.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use refscope_store::{ClusterSettings, Error as StoreError, JobOutcome, Jobs, Lease, Store};

use super::held::Held;
use super::mirrors::Mirrors;
use super::project::failure;
use super::{Assignment, SiteReport, leading};
use crate::updates::jobs::{INDEXING_THREADS, MOST_BULK_JOBS};
use crate::updates::schedule::retry_wait;
use crate::updates::{MOST_DOUBTFUL_FETCHES, MOST_FETCHES};
use crate::{Error, Report, Stage};

const POLLING_PERIOD: Duration = Duration::from_millis(200);
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(1);
const OUTAGE_WAIT: Duration = Duration::from_secs(1);
/// A short grace period is honoured as soon as it is over.
const UPKEEP_PERIODS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(30)];
/// For runs to notice that they are cancelled, and delete their scratch files. A fetch is not waited for.
const STOPPING_TIME: Duration = Duration::from_secs(3);
/// A job that is cut short this often in a row has failed, so that one project cannot take down every worker in turn.
const MOST_ATTEMPTS: u32 = 3;

/// What a [`Worker`] tells its owner.
#[non_exhaustive]
pub enum WorkerEvent<'a> {
    /// A run of the indexer has ended.
    Indexed(&'a Report),
    /// Something has failed, and has been logged.
    Failed,
    /// For the first time since the start or a reload, no job in the cluster is due or running.
    Idle,
}

/// One of a cluster's workers. Clones are handles to the same one.
#[derive(Clone)]
pub struct Worker(Arc<Shared>);

struct Shared {
    store: Store,
    settings: ClusterSettings,
    mirrors: OnceLock<Mutex<Mirrors>>,
    tell: Box<dyn Fn(WorkerEvent) + Send + Sync>,
    state: Mutex<State>,
    bell: Condvar,
}

struct State {
    assignment: Arc<dyn Assignment>,
    /// Whether the cluster has yet to be told of it, and if so whether to update every project.
    unannounced: Option<bool>,
    has_been_idle: bool,
    held: BTreeMap<String, Arc<Held>>,
    /// Whether every service has answered since the last sign of an outage.
    has_reached: bool,
    has_news: bool,
    is_stopping: bool,
}

impl State {
    fn count(&self, stages: &[Stage]) -> usize {
        let projects = self.held.values().filter(|held| !held.lease.project.starts_with('/'));
        projects.filter(|held| stages.iter().any(|&stage| held.is_in(stage))).count()
    }

    /// Scheduled jobs leave room for pushes, and a busy worker leaves jobs to the others.
    fn has_room(&self, is_urgent: bool) -> bool {
        let (runs, fetches) = (self.count(&[Stage::Queued, Stage::Indexing]), self.count(&[Stage::Fetching]));
        match is_urgent {
            true => runs < INDEXING_THREADS && fetches < MOST_FETCHES,
            false => runs < MOST_BULK_JOBS && runs + fetches < MOST_DOUBTFUL_FETCHES,
        }
    }
}

impl Worker {
    /// `store` is that of the cluster with these `settings`.
    pub fn new(
        store: Store,
        settings: &ClusterSettings,
        assignment: Arc<dyn Assignment>,
        tell: impl Fn(WorkerEvent) + Send + Sync + 'static,
    ) -> Self {
        let state = State {
            assignment,
            unannounced: Some(false),
            has_been_idle: false,
            held: BTreeMap::new(),
            has_reached: false,
            has_news: false,
            is_stopping: false,
        };
        let (settings, tell, state) = (settings.clone(), Box::new(tell), Mutex::new(state));
        Self(Arc::new(Shared { store, settings, mirrors: OnceLock::new(), tell, state, bell: Condvar::new() }))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock()
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        change(&mut state);
        state.has_news = true;
        self.0.bell.notify_all();
    }

    pub(super) fn tell(&self, event: WorkerEvent) {
        (self.0.tell)(event);
    }

    pub(super) fn mirrors(&self) -> MutexGuard<'_, Mirrors> {
        self.0
            .mirrors
            .get_or_init(|| Mirrors::in_directory_of(&self.0.store, self.0.settings.cache_bytes).into())
            .lock()
    }

    /// Puts `assignment` in force for the whole cluster, lists the projects again, and updates them.
    pub fn reload(&self, assignment: Arc<dyn Assignment>) {
        self.change(|state| {
            (state.assignment, state.unannounced, state.has_been_idle) = (assignment, Some(true), false)
        });
    }

    /// Makes [`Worker::run`] give its jobs back and return.
    pub fn stop(&self) {
        self.change(|state| state.is_stopping = true);
    }

    /// Works until it is stopped. While a service is down it waits.
    pub fn run(&self) {
        let (worker, mut complaint) = (self.clone(), None);
        thread::spawn(move || worker.keep_leases());
        while !self.lock().is_stopping {
            let obstacle = self.look_for_work().unwrap_or_else(|cause| {
                self.lock().has_reached = false;
                Some(cause.to_string())
            });
            match &obstacle {
                Some(new) if complaint.as_ref() != Some(new) => tracing::warn!("waiting: {new}"),
                None if complaint.is_some() => tracing::info!("taking jobs again"),
                _ => {}
            }
            let (mut state, rest) = (self.lock(), if obstacle.is_some() { OUTAGE_WAIT } else { POLLING_PERIOD });
            self.0.bell.wait_while_for(&mut state, |state| !std::mem::take(&mut state.has_news), rest);
            complaint = obstacle;
        }
        let in_hand = self.lock().held.clone();
        in_hand.values().for_each(|held| held.lose());
        // If the store is down, the leases run out by themselves.
        _ = in_hand.values().try_for_each(|held| self.0.store.jobs().give_back(&held.lease, Duration::ZERO, false));
        self.0.bell.wait_while_for(&mut self.lock(), |state| state.count(&[Stage::Indexing]) > 0, STOPPING_TIME);
    }

    fn keep_leases(&self) {
        while !self.lock().is_stopping {
            thread::sleep(HEARTBEAT_PERIOD);
            let in_hand = self.lock().held.clone();
            in_hand.values().for_each(|held| held.beat());
        }
    }

    /// Takes what it can. Gives the reason why it may take nothing, if there is one.
    fn look_for_work(&self) -> Result<Option<String>, StoreError> {
        let jobs = self.0.store.jobs();
        if !self.lock().has_reached {
            self.0.store.reach()?;
            self.lock().has_reached = true;
        }
        let mut state = self.lock();
        let (assignment, unannounced) = (state.assignment.clone(), state.unannounced.take());
        drop(state);
        let settings = assignment.settings();
        if let Some(is_reload) = unannounced {
            let announced = jobs.announce(settings, is_reload).and_then(|()| jobs.request_configured(is_reload));
            announced.inspect_err(|_| _ = self.lock().unannounced.get_or_insert(is_reload))?;
        }
        let overview = jobs.overview()?;
        if overview.is_importing {
            return Ok(Some("`refscope migrate` has not finished".to_owned()));
        } else if overview.settings != settings {
            return Ok(Some("a later worker has another configuration; give this one the same, and reload it".into()));
        } else if overview.unheld_for.is_some() {
            let leading = self.lock().held.get(Jobs::SITE).cloned();
            match leading {
                Some(held) => held.renew(),
                None => jobs.take_site(settings)?.into_iter().for_each(|lease| self.start(lease, &assignment)),
            }
            return Ok(None);
        }
        let site = SiteReport::of(&overview);
        for is_urgent in [true, false] {
            while site.is_open && self.lock().has_room(is_urgent) {
                // A thread that has lost its lease may still be using that project's mirror.
                let in_hand = Vec::from_iter(self.lock().held.keys().cloned());
                let Some(lease) = jobs.take(settings, is_urgent, &site.listed, &in_hand)? else { break };
                self.start(lease, &assignment);
            }
        }
        if site.is_whole && !overview.has_work && !std::mem::replace(&mut self.lock().has_been_idle, true) {
            let has_failed = site.error.is_some() || site.hosts.iter().any(|host| host.error.is_some());
            has_failed.then(|| self.tell(WorkerEvent::Failed));
            self.tell(WorkerEvent::Idle);
        }
        Ok(None)
    }

    fn start(&self, lease: Lease, assignment: &Arc<dyn Assignment>) {
        let (worker, held, assignment) = (self.clone(), Held::new(&self.0.store, lease), assignment.clone());
        self.lock().held.insert(held.lease.project.clone(), held.clone());
        thread::spawn(move || {
            let carry_out = || refscope_store::catching(|| worker.carry_out(&held, &*assignment))?;
            let outcome = catch_unwind(AssertUnwindSafe(carry_out));
            worker.settle(&held, outcome.unwrap_or_else(|_| Ok(failure(&held.lease.project, "the indexer crashed"))));
            worker.change(|state| _ = state.held.remove(&held.lease.project));
        });
    }

    fn carry_out(&self, held: &Held, assignment: &dyn Assignment) -> Result<JobOutcome, Error> {
        match &*held.lease.project {
            Jobs::SITE => {
                tracing::info!("this worker now keeps the list of projects");
                leading::lead(held, assignment);
                Err(Error::Cancelled)
            }
            name if held.lease.attempts > MOST_ATTEMPTS => {
                Ok(failure(name, format!("{MOST_ATTEMPTS} workers in a row ended over it; they may lack memory")))
            }
            Jobs::UPKEEP => {
                let mut writer = held.store.writer()?;
                let collected = writer.collect()?;
                writer.finish()?;
                if collected.snapshots > 0 {
                    tracing::info!("collected {} old snapshots", collected.snapshots);
                }
                let mut outcome = JobOutcome::default();
                outcome.next = Some(self.0.settings.grace.clamp(UPKEEP_PERIODS[0], UPKEEP_PERIODS[1]));
                Ok(outcome)
            }
            _ => self.update(held, assignment),
        }
    }

    /// Holds a job back until the indexer has room for it. Several fetches can end at once.
    pub(super) fn wait_for_room(&self, held: &Held) {
        let most = if held.lease.is_urgent { INDEXING_THREADS } else { MOST_BULK_JOBS };
        let mut state = self.lock();
        *held.stage.lock() = Stage::Queued;
        self.0.bell.wait_while(&mut state, |state| state.count(&[Stage::Indexing]) >= most && !held.is_lost());
        *held.stage.lock() = Stage::Indexing;
        drop(state);
        held.enter(Stage::Indexing);
    }

    /// An outage is no fault of the project's, so its job goes back as it was.
    fn settle(&self, held: &Held, outcome: Result<JobOutcome, Error>) {
        let (jobs, lease) = (self.0.store.jobs(), &held.lease);
        let until_done = |step: &dyn Fn() -> Result<(), StoreError>| {
            while matches!(step(), Err(StoreError::ServiceDown(..))) && !self.lock().is_stopping {
                thread::sleep(OUTAGE_WAIT);
            }
        };
        let may_pass = matches!(outcome, Err(Error::Store(StoreError::ServiceDown(..) | StoreError::NeedsRebuild)));
        let is_lost = held.is_lost() || matches!(outcome, Err(Error::Store(StoreError::LeaseLost)));
        let mut outcome = outcome.unwrap_or_else(|cause| failure(&lease.project, cause));
        if is_lost {
            if !lease.project.starts_with('/') && !self.lock().is_stopping {
                tracing::info!("project `{}` was left, since its job is no longer this worker's", lease.project);
            }
            return;
        }
        if let Some(error) = &outcome.error {
            let is_outage = self.0.store.reach().is_err();
            if is_outage || may_pass && lease.attempts < MOST_ATTEMPTS {
                self.lock().has_reached = false;
                return until_done(&|| jobs.give_back(lease, OUTAGE_WAIT, !is_outage));
            }
            tracing::error!("{error}");
            self.tell(WorkerEvent::Failed);
            outcome.next = Some(retry_wait(lease.failures + 1));
        }
        until_done(&|| jobs.finish(lease, &outcome).inspect_err(|cause| tracing::debug!("a job stays open: {cause}")));
    }
}
