//! How a worker takes a job, keeps it, and ends it.

use std::time::Duration;

use super::Jobs;
use crate::{Result, sql};

/// The right to do one job. Pass it to [`Store::for_job`](crate::Store::for_job).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lease {
    /// The job's name.
    pub project: String,
    /// It rises with each taking.
    pub number: i64,
    /// The code host that gives the project.
    pub forge: Option<String>,
    /// Whether someone asked for this run.
    pub is_urgent: bool,
    /// How often it has been taken, this time included, since a run came to an end.
    pub attempts: u32,
    /// How many runs in a row have failed.
    pub failures: u32,
    /// As its last [`JobOutcome`] had it.
    pub seen: Option<String>,
}

/// How a run ended.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JobOutcome {
    /// Why it failed.
    pub error: Option<String>,
    /// What it left out, if it indexed the project.
    pub notices: Option<Vec<String>>,
    /// Whatever tells the next run that it has nothing to do.
    pub seen: Option<String>,
    /// The time until the next run, if one is planned.
    pub next: Option<Duration>,
}

/// Keeps a sum with the clock within its column.
fn milliseconds(time: Duration) -> i64 {
    time.as_millis().min(1 << 60) as i64
}

macro_rules! take {
    ($choice:literal) => {
        concat!(
            "UPDATE job SET lease = nextval('lease_number'), due = now_ms() + CAST(?1 AS BIGINT), is_requested = 0,
                 attempts = attempts + 1, report = NULL
             WHERE project = (SELECT project FROM job WHERE due <= now_ms() AND ",
            $choice,
            " LIMIT 1 FOR UPDATE SKIP LOCKED)
             AND EXISTS (SELECT 1 FROM job WHERE project = '/site' AND settings = ?2)
             AND NOT EXISTS (SELECT 1 FROM setting WHERE name = 'importing')
             RETURNING project, lease, forge, is_urgent, attempts, failures, seen"
        )
    };
}

impl Jobs<'_> {
    /// A job that is not renewed for this long is free for another worker.
    pub const LEASE_TIME: Duration = Duration::from_secs(20);

    fn take_by(self, statement: &'static str, settings: &str, more: &[&str]) -> Result<Option<Lease>> {
        let time = milliseconds(Self::LEASE_TIME).to_string();
        let taken = self.0.record.look_up(statement, &[&[&time, settings], more].concat())?.pop();
        Ok(taken.map(|(project, number, forge, is_urgent, attempts, failures, seen)| Lease {
            project,
            number,
            forge,
            is_urgent,
            attempts,
            failures,
            seen,
        }))
    }

    /// Takes [`Self::SITE`] if it is free. No job goes to a worker whose `settings` are not those in force, and none
    /// while a data directory is being moved in.
    pub fn take_site(self, settings: &str) -> Result<Option<Lease>> {
        self.take_by(take!("project = '/site'"), settings, &[])
    }

    /// Takes the job that has waited longest among the urgent ones, or among the others. It passes over those in
    /// `except`, and the projects of any code host that is not among `forges`.
    pub fn take(self, settings: &str, is_urgent: bool, forges: &[String], except: &[String]) -> Result<Option<Lease>> {
        let statement = take!(
            "is_urgent = CAST(?3 AS BIGINT) AND project <> '/site'
             AND (forge IS NULL OR forge IN (SELECT value FROM each_name(?4)))
             AND project NOT IN (SELECT value FROM each_name(?5)) ORDER BY due"
        );
        let [forges, except] = [forges, except].map(|names| serde_json::json!(names).to_string());
        self.take_by(statement, settings, &[if is_urgent { "1" } else { "0" }, &forges, &except])
    }

    /// Prolongs a lease, and says how its job is going. Answers `false` if the lease is lost.
    pub fn renew(self, lease: &Lease, report: &str) -> Result<bool> {
        let update = "UPDATE job SET due = now_ms() + ?, report = ? WHERE lease = ?";
        self.change(|| sql::query(update).bind(milliseconds(Self::LEASE_TIME)).bind(report).bind(lease.number))
    }

    /// Frees a job that is not done, for a try after `wait`. Unless it `counts`, this was no attempt.
    pub fn give_back(self, lease: &Lease, wait: Duration, counts: bool) -> Result<()> {
        let update = "UPDATE job SET lease = NULL, due = now_ms() + ?, attempts = attempts - ? WHERE lease = ?";
        self.change(|| sql::query(update).bind(milliseconds(wait)).bind(!counts).bind(lease.number)).map(drop)
    }

    /// Ends a run, unless its lease is lost.
    pub fn finish(self, lease: &Lease, outcome: &JobOutcome) -> Result<()> {
        let update = "UPDATE job SET lease = NULL, report = NULL, attempts = 0, error = ?1, seen = ?2,
                          failures = iif(?1 IS NULL, 0, failures + 1), checked = iif(?1 IS NULL, now_ms(), checked),
                          notices = ifnull(?3, notices), has_index = iif(?3 IS NULL, has_index, 1),
                          due = now_ms() + iif(is_requested = 1, 0, ?4),
                          is_urgent = iif(project = '/upkeep', 1, least(is_urgent, is_requested))
                      WHERE lease = ?5";
        let notices = outcome.notices.as_ref().map(|notices| serde_json::json!(notices).to_string());
        let statement = || {
            let update = sql::query(update).bind(outcome.error.as_ref()).bind(outcome.seen.as_ref());
            update.bind(notices.as_ref()).bind(outcome.next.map(milliseconds)).bind(lease.number)
        };
        self.change(statement).map(drop)
    }
}
