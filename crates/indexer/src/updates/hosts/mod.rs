//! Follows code hosts. Each has a thread, so one that hangs holds up no other.
//!
//! What they say goes into the record, from which the projects to index are then listed like any others.

mod follower;
mod forge;
mod readers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use follower::{Fault, Follower, News};
pub use forge::{Forge, NamePattern, Surroundings};
use parking_lot::{Condvar, Mutex};
use refscope_store::Store;

use super::Updater;
use super::schedule::retry_wait;
use crate::Source;

/// With more repositories than this to look at, one listing is cheaper.
const MOST_NOTIFICATIONS: usize = 200;
/// Between listings, however many webhooks ask for one.
const SHORTEST_REST: Duration = Duration::from_secs(1);
/// Keeps a period of any length from overflowing the clock.
const LONGEST_REST: Duration = Duration::from_secs(365 * 24 * 3600);

/// One code host, as the updater knows it. Nothing here names a repository.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ForgeStatus {
    /// Its name in the configuration.
    pub name: String,
    /// Whether it is being listed.
    pub is_listing: bool,
    /// When a listing last succeeded.
    pub listed: Option<SystemTime>,
    /// When the next one is due.
    pub next: Option<SystemTime>,
    /// How many projects it gives.
    pub projects: usize,
    /// For how many of them it has yet to be asked who may read them.
    pub unasked: usize,
    /// Why it could not be asked.
    pub error: Option<String>,
    /// What is closed or left out.
    pub notices: Vec<String>,
}

/// What a host's thread is asked to do, and what it reports.
#[derive(Default)]
struct Desk {
    must_list: bool,
    /// By id: the path, and whether there were only pushes.
    notified: BTreeMap<i64, (String, bool)>,
    is_closed: bool,
    status: ForgeStatus,
}

/// The updater's side of a host's thread.
pub(super) struct Followed {
    forge: Arc<Forge>,
    is_retired: Arc<Mutex<bool>>,
    desk: Mutex<Desk>,
    bell: Condvar,
}

impl Followed {
    fn tell(&self, change: impl FnOnce(&mut Desk)) {
        change(&mut self.desk.lock());
        self.bell.notify_all();
    }

    pub(super) fn request_listing(&self) {
        self.tell(|desk| desk.must_list = true);
    }

    pub(super) fn webhook_secret(&self) -> Option<String> {
        self.forge.webhook_secret.clone()
    }

    pub(super) fn status(&self) -> ForgeStatus {
        self.desk.lock().status.clone()
    }

    pub(super) fn close(&self) {
        self.tell(|desk| desk.is_closed = true);
    }
}

/// Asks each host once, and saves its projects and their readers. `others` are the projects from elsewhere. Returns what
/// went wrong.
pub fn discover(store: &Store, forges: &[Forge], others: &[Source]) -> Vec<String> {
    let ask = |forge: &Forge| {
        let names = BTreeSet::from_iter(others.iter().filter(|own| own.forge.is_none()).map(|own| own.name.clone()));
        forge.save_rules(store)?;
        let mut follower = Follower::new(Arc::new(forge.clone()), store, move |name| names.contains(name))?;
        let listed = follower.list();
        while follower.unasked() > 0 {
            follower.ask_for_readers()?;
        }
        follower.notices().iter().for_each(|notice| tracing::warn!("{}: {notice}", forge.name));
        listed
    };
    forges.iter().filter_map(|forge| ask(forge).err().map(|fault: Fault| complaint(forge, &fault))).collect()
}

fn complaint(forge: &Forge, fault: &Fault) -> String {
    format!("the code host `{}` was not followed: {fault}", forge.name)
}

impl Updater {
    /// Follows exactly these hosts from now on, once it is run. Their rules on access are in force when this returns.
    pub fn follow(&self, store: &Store, forges: Vec<Forge>) -> Result<(), String> {
        let mut old = self.lock().forges.clone();
        old.retain(|_, followed| !forges.contains(&followed.forge));
        for (name, followed) in old {
            *followed.is_retired.lock() = true;
            followed.close();
            self.change(|state| {
                state.forges.remove(&name);
                state.unlisted_forges.remove(&name);
                state.awaited_forges.remove(&name);
            });
        }
        for forge in forges.into_iter().filter(|forge| !self.lock().forges.contains_key(&forge.name)).map(Arc::new) {
            self.start_following(store, &forge).map_err(|fault| complaint(&forge, &fault))?;
        }
        Ok(())
    }

    fn start_following(&self, store: &Store, forge: &Arc<Forge>) -> Result<(), Fault> {
        forge.save_rules(store)?;
        let updater = self.clone();
        let is_reserved = move |name: &str| {
            let state = updater.lock();
            state.projects.get(name).is_some_and(|own| own.source.forge.is_none())
                || state.relay.as_ref().is_some_and(|relay| relay.names.contains(name))
        };
        let follower = Follower::new(forge.clone(), store, is_reserved)?;
        let status = ForgeStatus { name: forge.name.clone(), is_listing: true, ..ForgeStatus::default() };
        let followed = Arc::new(Followed {
            forge: forge.clone(),
            is_retired: follower.is_retired.clone(),
            desk: Mutex::new(Desk { status, ..Desk::default() }),
            bell: Condvar::new(),
        });
        self.change(|state| {
            state.forges.insert(forge.name.clone(), followed.clone());
            state.unlisted_forges.insert(forge.name.clone());
            state.awaited_forges.insert(forge.name.clone());
            state.must_list = true;
        });
        let (updater, now) = (self.clone(), Instant::now());
        let timing = Timing { listing: now, rested: now, resume: now, failures: 0 };
        std::thread::spawn(move || Worker { updater, followed, follower, timing }.run());
        Ok(())
    }

    /// Has a host asked about a repository, by its id and path and whether it was only pushed to, or else about all.
    /// Says whether there is a host of that name.
    pub(super) fn tell_forge(&self, name: &str, repository: Option<(i64, &str, bool)>) -> bool {
        let Some(followed) = self.lock().forges.get(name).cloned() else { return false };
        followed.tell(|desk| match repository {
            Some((id, path, is_push)) if desk.notified.len() < MOST_NOTIFICATIONS => {
                let only_pushes = is_push && desk.notified.get(&id).is_none_or(|earlier| earlier.1);
                desk.notified.insert(id, (path.to_owned(), only_pushes));
            }
            _ => desk.must_list = true,
        });
        true
    }
}

struct Timing {
    /// When the next listing is due by the clock, and the soonest that one may begin on request.
    listing: Instant,
    rested: Instant,
    /// Nothing is asked before this.
    resume: Instant,
    failures: u32,
}

struct Worker {
    updater: Updater,
    followed: Arc<Followed>,
    follower: Follower,
    timing: Timing,
}

/// Whether to list, and a repository to look at.
type Round = (bool, Option<(i64, (String, bool))>);

impl Worker {
    fn run(mut self) {
        // Until then it is not known which names the other projects have under these settings.
        let mut state = self.updater.lock();
        self.updater.0.1.wait_while(&mut state, |state| !state.has_current_list() && !state.is_stopping);
        drop(state);
        // A round does one step of each kind, so that none keeps the others waiting.
        while let Some((must_list, notified)) = self.wait_for_work() {
            if must_list {
                self.list();
            }
            if let Some((id, (path, is_push))) = notified {
                match self.follower.look_at(id, &path, is_push) {
                    Ok(true) => {}
                    Ok(false) => self.followed.request_listing(),
                    Err(fault) => self.fail(&fault),
                }
            }
            if *self.followed.is_retired.lock() {
                return;
            }
            self.pass_on_news();
            if self.timing.resume <= Instant::now()
                && self.follower.unasked() > 0
                && let Err(fault) = self.follower.ask_for_readers()
            {
                self.fail(&fault);
                self.timing.resume = self.timing.listing;
            }
            self.report();
        }
    }

    /// `None` means stop.
    fn wait_for_work(&self) -> Option<Round> {
        let (mut desk, timing) = (self.followed.desk.lock(), &self.timing);
        while !desk.is_closed {
            let now = Instant::now();
            let listing = if desk.must_list { timing.listing.min(timing.rested) } else { timing.listing };
            if now >= timing.resume && (now >= listing || !desk.notified.is_empty() || self.follower.unasked() > 0) {
                desk.status.is_listing = now >= listing;
                desk.must_list &= now < listing;
                return Some((now >= listing, desk.notified.pop_first()));
            }
            self.followed.bell.wait_until(&mut desk, if now < timing.resume { timing.resume } else { listing });
        }
        None
    }

    fn list(&mut self) {
        let (began, outcome) = (Instant::now(), self.follower.list());
        self.timing.rested = Instant::now() + began.elapsed().max(SHORTEST_REST);
        self.timing.listing = self.timing.rested.max(began + self.follower.forge.every.min(LONGEST_REST));
        match outcome {
            Err(fault) => self.fail(&fault),
            Ok(()) => {
                self.timing.failures = 0;
                let status = &mut self.followed.desk.lock().status;
                (status.error, status.listed) = (None, Some(SystemTime::now()));
            }
        }
    }

    /// A listing makes up for whatever was missed, so the next one is brought forward.
    fn fail(&mut self, fault: &Fault) {
        let (timing, now) = (&mut self.timing, Instant::now());
        timing.failures += 1;
        timing.resume = now + fault.pause().unwrap_or_default();
        timing.listing = timing.listing.min(now + retry_wait(timing.failures)).max(timing.resume);
        let error = complaint(&self.follower.forge, fault);
        if self.followed.desk.lock().status.error.replace(error.clone()).as_ref() != Some(&error) {
            tracing::error!("{error}");
        }
    }

    fn pass_on_news(&mut self) {
        let (News { has_moves, pushed }, name) = (std::mem::take(&mut self.follower.news), &self.follower.forge.name);
        if has_moves || !pushed.is_empty() || self.updater.lock().unlisted_forges.contains(name) {
            self.updater.change(|state| {
                state.must_list |= has_moves;
                state.unlisted_forges.remove(name);
                for project in &pushed {
                    state.projects.get_mut(project).into_iter().for_each(|tracked| tracked.request(Instant::now()));
                }
                if let Some(relay) = &mut state.relay {
                    relay.pushed.extend(pushed);
                }
            });
        }
    }

    fn report(&self) {
        let (follower, now) = (&self.follower, Instant::now());
        let (name, notices) = (&follower.forge.name, follower.notices());
        let is_at_rest = follower.unasked() == 0 || now < self.timing.resume;
        let mut desk = self.followed.desk.lock();
        let status = &mut desk.status;
        (status.is_listing, status.projects, status.unasked) = (false, follower.counts.0, follower.unasked());
        status.next = SystemTime::now().checked_add(self.timing.listing.saturating_duration_since(now));
        if is_at_rest {
            let new = notices.iter().filter(|notice| !status.notices.contains(notice));
            new.for_each(|notice| tracing::warn!("{name}: {notice}"));
            status.notices = notices;
        }
        drop(desk);
        let has_started = is_at_rest || !follower.awaits_first_answers();
        if has_started && self.updater.lock().awaited_forges.remove(name) {
            self.updater.change(|state| state.has_news = true);
        }
    }
}
