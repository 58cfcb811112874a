//! Hands the projects that are ready to the threads that index them.

use std::collections::BTreeSet;
use std::time::Instant;

use refscope_store::Store;

use super::{Stage, State, Updater};
use crate::run::{Edits, index_changes};
use crate::{Error, Progress, Report, Source};

/// They write in turns, and those that stand aside each keep a plan in memory.
pub(super) const INDEXING_THREADS: usize = 4;
/// Leaves threads for pushes while first runs go on.
pub(super) const MOST_BULK_JOBS: usize = 2;
/// With more projects than this waiting, as after a reload, they share one run and so one commit.
const LONGEST_QUEUE: usize = 8;

/// One run of the indexer that an [`Updater`] wants.
#[derive(Default)]
pub struct Job {
    sources: Vec<Source>,
    edits: Edits,
    /// Whether it may well be long.
    is_bulk: bool,
}

impl Job {
    /// Its projects. With none, it only repairs the index.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// As [`crate::index`], but it takes turns with other writers, and reads only what is known to have changed.
    pub fn run(&self, store: &Store, progress: &Progress) -> Result<Report, Error> {
        index_changes(store, &self.sources, Some(&self.edits), progress)
    }
}

impl State {
    /// A project that is in service goes first, and never shares a run with one that has no index yet.
    pub(super) fn take_job(&mut self) -> Option<Job> {
        let queued = self.projects.values_mut().filter(|tracked| tracked.stage == Stage::Queued);
        let (mut known, new): (Vec<_>, Vec<_>) = queued.partition(|tracked| tracked.has_index);
        let has_room = self.bulk_jobs < MOST_BULK_JOBS;
        known.sort_by_key(|tracked| tracked.began);
        let is_bulk = has_room && (known.is_empty() || known.len() > LONGEST_QUEUE);
        if !is_bulk {
            known.truncate(1);
        }
        let mut job = Job { is_bulk, ..Job::default() };
        for tracked in if known.is_empty() && has_room { new } else { known } {
            job.edits.extend(tracked.take_for_indexing().map(|paths| (tracked.source.name.clone(), paths)));
            job.sources.push(tracked.source.clone());
        }
        self.bulk_jobs += usize::from(is_bulk && !job.sources.is_empty());
        (!job.sources.is_empty()).then_some(job)
    }
}

impl Updater {
    /// `None` means stop.
    pub(super) fn wait_for_job(&self) -> Option<Job> {
        let mut state = self.lock();
        while !state.is_stopping {
            if let Some(job) = state.take_job() {
                return Some(job);
            }
            self.0.1.wait(&mut state);
        }
        None
    }

    /// `list` is spared for a push to a project in service, unless `always_lists`, since it costs as much as the site.
    pub(super) fn carry_out(
        &self,
        mut job: Job,
        store: &Store,
        (list, always_lists): (&impl Fn() -> Result<Vec<Source>, String>, bool),
        index: impl FnOnce(&Job) -> Result<Report, Error>,
    ) {
        let (began, names) = (Instant::now(), BTreeSet::from_iter(job.sources.iter().map(|own| own.name.clone())));
        let is_live = |name: &String| store.live_publications_of(&[name]).is_ok_and(|live| !live.is_empty());
        // A project may have been dropped or restricted since it was queued.
        let must_list = !names.is_empty() && (always_lists || job.is_bulk || !names.iter().all(is_live));
        let outcome = must_list.then(list).transpose().and_then(|listed| {
            if let Some(listed) = listed {
                job.sources = listed.into_iter().filter(|source| names.contains(&source.name)).collect();
            }
            index(&job).map_err(|error| {
                matches!(error, Error::Cancelled).then(|| self.stop());
                error.to_string()
            })
        });
        self.change(|state| {
            state.bulk_jobs -= usize::from(job.is_bulk);
            // A repair that failed is tried again after a while, not at once.
            state.has_news |= !names.is_empty();
            if !state.is_stopping {
                state.indexed(&names, &job.edits, &outcome, began.elapsed());
            }
        });
    }
}
