//! One run of a project's job: fetch if need be, and index.

use refscope_store::JobOutcome;

use super::held::Held;
use super::worker::{Worker, WorkerEvent};
use super::{Assignment, digest_of};
use crate::{Error, Remote, Source, Stage};

impl Worker {
    /// An error may be the cluster's fault rather than the project's.
    pub(super) fn update(&self, held: &Held, assignment: &dyn Assignment) -> Result<JobOutcome, Error> {
        let (name, (forges, options)) = (&held.lease.project, assignment.forges());
        let source = match forges.iter().find(|forge| Some(&forge.name) == held.lease.forge.as_ref()) {
            Some(forge) => Ok(forge.source_named(&held.store, options, name)?),
            None => assignment.source(&held.store, name),
        };
        let source = match source.and_then(|found| found.ok_or_else(|| "this worker cannot find it".to_owned())) {
            Ok(source) => source,
            Err(cause) => return Ok(failure(name, cause)),
        };
        let mut outcome = match source.updates.remote {
            None => self.index(held, &source)?,
            Some(_) => {
                self.mirrors().borrow(&source.directory);
                let outcome = self.fetch_and_index(held, &source);
                self.mirrors().give_back(&source.directory);
                outcome?
            }
        };
        outcome.next = source.updates.every;
        Ok(outcome)
    }

    fn fetch_and_index(&self, held: &Held, source: &Source) -> Result<JobOutcome, Error> {
        held.enter(Stage::Fetching);
        let refs = source.updates.remote.as_ref().map(Remote::list_refs).transpose();
        let seen = refs.as_ref().ok().map(|refs| digest_of(source, (env!("CARGO_PKG_VERSION"), refs)));
        let mut outcome = JobOutcome::default();
        if seen.is_none() || seen != held.lease.seen || held.lease.is_urgent {
            let fetch = |_| source.fetch(|line| *held.transfer.lock() = Some(line.to_owned()));
            // This worker's mirror may be older than the index, so one that cannot be fetched is not read.
            outcome = match refs.map_err(crate::SourceError::Fetch).and_then(fetch) {
                Ok(()) => {
                    let origin = Remote::origin_of(&source.directory).filter(|_| source.forge.is_none());
                    origin.map(|url| held.store.jobs().set_origin(&source.name, &url)).transpose()?;
                    self.index(held, source)?
                }
                Err(cause) => failure(&source.name, cause),
            };
        }
        let is_whole = outcome.error.is_none() && outcome.notices.as_ref().is_none_or(Vec::is_empty);
        outcome.seen = seen.filter(|_| is_whole);
        Ok(outcome)
    }

    fn index(&self, held: &Held, source: &Source) -> Result<JobOutcome, Error> {
        self.wait_for_room(held);
        let report = crate::index(&held.store, std::slice::from_ref(source), &held.progress)?;
        self.tell(WorkerEvent::Indexed(&report));
        let mut outcome = JobOutcome::default();
        outcome.error = report.failures.first().map(ToString::to_string);
        outcome.notices = report.projects.first().map(crate::updates::lasting_notices);
        Ok(outcome)
    }
}

pub(super) fn failure(project: &str, cause: impl std::fmt::Display) -> JobOutcome {
    let mut outcome = JobOutcome::default();
    outcome.error = Some(match project {
        refscope_store::Jobs::UPKEEP => format!("old snapshots were not collected: {cause}"),
        _ => format!("project `{project}` was not updated: {cause}"),
    });
    outcome
}
