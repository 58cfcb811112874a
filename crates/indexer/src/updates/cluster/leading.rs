//! The job of the worker that leads. It follows the code hosts with an [`Updater`] that indexes nothing.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use refscope_store::Result;

use super::held::Held;
use super::{Assignment, SiteReport, plan_jobs};
use crate::updates::{LISTING_PERIOD, StopOnExit, Updater};

/// How often webhooks' news is collected.
const ROUND: Duration = Duration::from_millis(200);
const RETRY_WAIT: Duration = Duration::from_secs(3);
/// A listing costs as much as the site, so on a large one it is made less often.
const RESTS_PER_LISTING: u32 = 100;

/// What the followers of code hosts need to know and have to say, in place of the updater's own projects.
#[derive(Default)]
pub(in crate::updates) struct Relay {
    /// The projects that come from no code host.
    pub(in crate::updates) names: BTreeSet<String>,
    /// Those whose jobs have yet to be requested.
    pub(in crate::updates) pushed: BTreeSet<String>,
}

struct Leader<'a> {
    held: &'a Held,
    assignment: &'a dyn Assignment,
    hosts: &'a Updater,
    report: SiteReport,
    next_listing: Instant,
}

/// Returns when the lease is lost.
pub(super) fn lead(held: &Held, assignment: &dyn Assignment) {
    let hosts = Updater::default();
    let _stop = StopOnExit(&hosts);
    hosts.lock().relay = Some(Relay::default());
    let mut leader =
        Leader { held, assignment, hosts: &hosts, report: SiteReport::default(), next_listing: Instant::now() };
    while !held.is_lost() {
        if let Err(cause) = leader.round() {
            tracing::debug!("the code hosts' news must wait: {cause}");
        }
        *held.site.lock() = Some(leader.report.clone());
        held.beat();
        hosts.0.1.wait_for(&mut hosts.lock(), ROUND);
    }
}

impl Leader<'_> {
    fn round(&mut self) -> Result<()> {
        // Read before the jobs are planned, so that the report is never ahead of them.
        let mut state = self.hosts.lock();
        let listed = Vec::from_iter(state.forges.keys().filter(|name| !state.unlisted_forges.contains(*name)).cloned());
        let is_whole = self.report.is_open && state.awaited_forges.is_empty();
        let must_list = self.next_listing <= Instant::now() || state.must_list && self.report.error.is_none();
        state.must_list &= !must_list;
        let pushed = state.relay.as_ref().map(|relay| relay.pushed.clone()).unwrap_or_default();
        drop(state);
        if must_list {
            self.list();
        }
        let jobs = self.held.store.jobs();
        for project in pushed {
            self.hosts.lock().relay.get_or_insert_default().pushed.remove(&project);
            let put_back = |_: &_| _ = self.hosts.lock().relay.get_or_insert_default().pushed.insert(project.clone());
            jobs.request(&project).inspect_err(put_back)?;
        }
        (self.report.listed, self.report.hosts) = (listed, self.hosts.forge_statuses());
        self.report.is_whole = is_whole || self.report.error.is_some();
        if self.report.hosts.is_empty() {
            return Ok(());
        }
        jobs.collect_notices(|forge, repository| _ = self.hosts.tell_forge(forge, repository))
    }

    /// If the list cannot be made, the old jobs stay.
    fn list(&mut self) {
        let (began, store) = (Instant::now(), &self.held.store);
        let guard = || {
            self.hosts.follow(store, self.assignment.forges().0.to_vec())?;
            self.assignment.guard(store)
        };
        let guarded = if self.report.is_open { Ok(()) } else { guard() };
        self.report.is_open = guarded.is_ok();
        let outcome = guarded.and_then(|()| plan_jobs(store, self.assignment));
        let rest = if outcome.is_ok() { LISTING_PERIOD } else { RETRY_WAIT };
        self.next_listing = Instant::now() + rest.max(began.elapsed() * RESTS_PER_LISTING).min(10 * rest);
        let is_new = |cause: &&String| self.report.error.as_ref() != Some(cause) && !self.held.is_lost();
        outcome.as_ref().err().filter(is_new).inspect(|cause| tracing::error!("{cause}"));
        self.report.error = outcome.as_ref().err().cloned();
        self.hosts.change(|state| {
            // The followers begin only now.
            state.must_list &= state.has_listed;
            state.has_listed |= self.report.is_open;
            if let Ok(names) = outcome {
                state.relay.get_or_insert_default().names = names.into_iter().collect();
            }
        });
    }
}
