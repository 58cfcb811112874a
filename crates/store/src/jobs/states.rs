//! How the jobs stand, for the status page and for the workers.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::Jobs;
use crate::Result;
use crate::error::damaged;

/// Which jobs to tell of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum JobFilter<'a> {
    /// Those with these names.
    Named(&'a [&'a str]),
    /// Those whose first index is on its way. One that has failed is not, until it is tried again.
    Arriving,
    /// Those with no index.
    Unindexed,
    /// Those of projects whose last run failed.
    Failing,
    /// Those of all projects.
    All,
}

/// One job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JobState {
    /// Its name.
    pub project: String,
    /// Whether a code host gives its project.
    pub is_hosted: bool,
    /// Whether a worker has it, under a lease that has not run out.
    pub is_running: bool,
    /// What that worker last said of it.
    pub report: Option<String>,
    /// How long until a worker may take it. `None` if only on request.
    pub next: Option<Duration>,
    /// When a run last succeeded.
    pub checked: Option<SystemTime>,
    /// Why the last one failed.
    pub error: Option<String>,
    /// What it left out.
    pub notices: Vec<String>,
}

/// What can be said of all jobs at a cost that does not grow with them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JobsOverview {
    /// The digest of the configuration in force. It is empty until a worker has started.
    pub settings: String,
    /// What the last holder of [`Jobs::SITE`] said.
    pub report: Option<String>,
    /// For how long nobody has held that job.
    pub unheld_for: Option<Duration>,
    /// Whether the last run of some project failed.
    pub has_failures: bool,
    /// Whether some project's first index is on its way.
    pub has_arrivals: bool,
    /// Whether some project's job is due or running.
    pub has_work: bool,
    /// Whether a data directory is being moved in.
    pub is_importing: bool,
}

/// How many projects' jobs are in each state.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct JobCounts {
    /// Due, and not taken.
    pub waiting: i64,
    /// Under a lease.
    pub running: i64,
    /// Their last run failed.
    pub failing: i64,
    /// Whether the last run of [`Jobs::UPKEEP`] did.
    pub has_upkeep_failed: bool,
}

/// As the index `job_arriving` has it.
macro_rules! is_arriving {
    () => {
        "has_index = 0 AND (checked IS NULL AND error IS NULL OR error IS NOT NULL AND lease IS NOT NULL)"
    };
}

macro_rules! select {
    ($jobs:expr, $filter:expr, $columns:literal) => {{
        macro_rules! those {
            ($condition:expr) => {
                concat!(
                    "SELECT ",
                    $columns,
                    " FROM job WHERE project NOT LIKE '/%' AND ",
                    $condition,
                    " ORDER BY project"
                )
            };
        }
        let record = &$jobs.0.record;
        match $filter {
            JobFilter::Named(names) => {
                let query = those!("project IN (SELECT value FROM each_name(?))");
                record.look_up(query, &[&serde_json::json!(names).to_string()])
            }
            JobFilter::Arriving => record.look_up(those!(is_arriving!()), &[]),
            JobFilter::Unindexed => record.look_up(those!("has_index = 0"), &[]),
            JobFilter::Failing => record.look_up(those!("error IS NOT NULL"), &[]),
            JobFilter::All => record.look_up(those!("true"), &[]),
        }
    }};
}

type Row = (String, bool, bool, Option<String>, Option<i64>, Option<i64>, Option<String>, String);

fn duration(milliseconds: i64) -> Duration {
    Duration::from_millis(milliseconds.max(0) as u64)
}

impl Jobs<'_> {
    /// The names of some jobs, in order.
    pub fn names(self, filter: JobFilter) -> Result<Vec<String>> {
        let rows: Vec<(String,)> = select!(self, filter, "project")?;
        Ok(rows.into_iter().map(|row| row.0).collect())
    }

    /// Some jobs, by name.
    pub fn states(self, filter: JobFilter) -> Result<Vec<JobState>> {
        let rows: Vec<Row> = select!(
            self,
            filter,
            "project, forge IS NOT NULL, lease IS NOT NULL AND due > now_ms(), report, due - now_ms(), checked, error, notices"
        )?;
        let state = |(project, is_hosted, is_running, report, next, checked, error, notices): Row| {
            let (next, checked) = (next.map(duration), checked.map(|time| UNIX_EPOCH + duration(time)));
            let notices = serde_json::from_str(&notices).map_err(damaged)?;
            Ok(JobState { project, is_hosted, is_running, report, next, checked, error, notices })
        };
        rows.into_iter().map(state).collect()
    }

    /// How things stand as a whole.
    pub fn overview(self) -> Result<JobsOverview> {
        let query = concat!(
            "SELECT ifnull(settings, ''), report, now_ms() - due,
                 EXISTS (SELECT 1 FROM job WHERE error IS NOT NULL AND project NOT LIKE '/%'),
                 EXISTS (SELECT 1 FROM job WHERE ",
            is_arriving!(),
            "), EXISTS (SELECT 1 FROM job WHERE is_urgent IN (0, 1) AND due <= now_ms() AND project NOT LIKE '/%')
                 OR EXISTS (SELECT 1 FROM job WHERE lease > 0 AND project NOT LIKE '/%'),
                 EXISTS (SELECT 1 FROM setting WHERE name = 'importing')
             FROM (SELECT 1) AS one LEFT JOIN job ON project = '/site'"
        );
        let row = self.0.record.look_up(query, &[])?.pop().ok_or_else(|| damaged("the jobs give no overview"))?;
        let (settings, report, overdue, has_failures, has_arrivals, has_work, is_importing) = row;
        let unheld_for =
            Option::<i64>::map_or(overdue, Some(Duration::MAX), |time| (time >= 0).then(|| duration(time)));
        Ok(JobsOverview { settings, report, unheld_for, has_failures, has_arrivals, has_work, is_importing })
    }

    /// For metrics.
    pub fn counts(self) -> Result<JobCounts> {
        let query = "SELECT
            (SELECT count(*) FROM job WHERE is_urgent IN (0, 1) AND due <= now_ms() AND project NOT LIKE '/%'),
            (SELECT count(*) FROM job WHERE lease > 0 AND due > now_ms() AND project NOT LIKE '/%'),
            (SELECT count(*) FROM job WHERE error IS NOT NULL AND project NOT LIKE '/%'),
            EXISTS (SELECT 1 FROM job WHERE project = '/upkeep' AND error IS NOT NULL)";
        let (waiting, running, failing, has_upkeep_failed) =
            self.0.record.look_up(query, &[])?.pop().unwrap_or_default();
        Ok(JobCounts { waiting, running, failing, has_upkeep_failed })
    }
}
