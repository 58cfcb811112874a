//! A cluster's jobs: a row for each project, and two for the whole site. Only a cluster's catalogue has them.
//!
//! No statement here takes the writers' lock, so none waits for a publication.

mod leases;
mod states;

pub use leases::{JobOutcome, Lease};
pub use states::{JobCounts, JobFilter, JobState, JobsOverview};

use crate::access::set_setting;
use crate::sql::{self, Connection};
use crate::{Result, Store};

/// The jobs of a cluster.
#[derive(Clone, Copy)]
pub struct Jobs<'a>(&'a Store);

impl Store {
    /// Every call on them fails outside a cluster.
    pub fn jobs(&self) -> Jobs<'_> {
        Jobs(self)
    }
}

/// Makes rows due. One that is running gets one more run.
macro_rules! make_due {
    () => {
        "is_requested = (job.lease IS NOT NULL)::int, due = iif(job.lease IS NULL, least(job.due, now_ms()), job.due)"
    };
}

impl Jobs<'_> {
    /// The job of following the configuration and the code hosts. One worker holds it for as long as it runs.
    pub const SITE: &'static str = "/site";
    /// The job of calling [`Writer::collect`](crate::Writer::collect).
    pub const UPKEEP: &'static str = "/upkeep";

    /// Says whether any row was changed.
    fn change(self, statement: impl Fn() -> sql::Query<()>) -> Result<bool> {
        let run =
            || self.0.record.run(async |connection| Ok(statement().execute(connection).await?.rows_affected() > 0));
        // An idle connection may be to a server that has been restarted since.
        run().or_else(|error| if matches!(error, crate::Error::ServiceDown(..)) { run() } else { Err(error) })
    }

    /// Puts a job ahead of the scheduled ones, and says whether there is one of that name.
    pub fn request(self, project: &str) -> Result<bool> {
        let update = concat!("UPDATE job SET is_urgent = 1, ", make_due!(), " WHERE project = ?");
        self.change(|| sql::query(update).bind(project))
    }

    /// Has every project indexed in full.
    pub fn request_all(self) -> Result<()> {
        let update = concat!("UPDATE job SET seen = NULL, ", make_due!(), " WHERE project NOT LIKE '/%'");
        self.change(|| sql::query(update)).map(drop)
    }

    /// Makes due the projects that have no schedule, and with `also_scheduled` all but the sound ones of code hosts.
    pub fn request_configured(self, also_scheduled: bool) -> Result<()> {
        let unscheduled = "UPDATE job SET due = now_ms() WHERE is_urgent IN (0, 1) AND due IS NULL";
        let all = concat!(
            "UPDATE job SET ",
            make_due!(),
            " WHERE project NOT LIKE '/%' AND (forge IS NULL OR error IS NOT NULL)"
        );
        self.change(|| sql::query(if also_scheduled { all } else { unscheduled })).map(drop)
    }

    /// Makes the configuration with this digest the one in force. If it was not, or with `anyway`, whoever holds
    /// [`Self::SITE`] loses it.
    pub fn announce(self, settings: &str, anyway: bool) -> Result<()> {
        let upsert = "INSERT INTO job (project, settings, due) VALUES (?1, ?2, now_ms()) ON CONFLICT (project) DO UPDATE
                      SET settings = ?2, due = now_ms(), lease = NULL, report = NULL WHERE ?3 = 1 OR job.settings <> ?2";
        self.change(|| sql::query(upsert).bind(Self::SITE).bind(settings).bind(anyway)).map(drop)
    }

    /// Leaves a job for exactly these projects, and for the repositories of these code hosts. Each comes with a digest
    /// of its settings, and a host with its address too. A job that is new or has changed is due.
    pub fn plan(self, projects: &[(&str, String)], forges: &[(&str, &str, String)]) -> Result<()> {
        // EXCEPT hashes or sorts, whereas the planner would take these lists for short and join them row by row.
        let plan = concat!(
            "WITH listed AS (
                 SELECT (own ->> 0) COLLATE \"C\" AS project, own ->> 1 AS settings, NULL AS forge
                 FROM json_array_elements(?1::json) AS own
                 UNION ALL
                 SELECT name, md5(concat(own ->> 2, hosted.id, details::json ->> 'path', details::json ->> 'stamp')), forge
                 FROM json_array_elements(?2::json) AS own JOIN hosted ON forge = own ->> 0 AND host = own ->> 1
                 JOIN project ON project.id = hosted.project WHERE removed IS NULL
             ), wanted AS (SELECT DISTINCT ON (project) * FROM listed ORDER BY project, forge),
             gone AS (
                 DELETE FROM job WHERE project IN (
                     SELECT project FROM job WHERE project NOT LIKE '/%' EXCEPT SELECT project FROM wanted)
             )
             INSERT INTO job (project, settings, forge, due, has_index)
             SELECT changed.*, now_ms(), (
                 SELECT count(*) > 0 FROM project JOIN snapshot ON snapshot.project = project.id
                 JOIN publication ON publication.snapshot = snapshot.id WHERE name = changed.project AND retired IS NULL)::int
             FROM (SELECT * FROM wanted EXCEPT SELECT project, settings, forge FROM job) AS changed
             ON CONFLICT (project) DO UPDATE SET settings = excluded.settings, forge = excluded.forge, ",
            make_due!(),
            " RETURNING 1"
        );
        let [projects, forges] = [serde_json::json!(projects), serde_json::json!(forges)].map(|list| list.to_string());
        // Under the writers' lock, so that a project that is being renamed or removed has no job afterwards.
        self.0.record.write(async |connection| {
            sql::query(plan).bind(projects).bind(forges).execute(&mut *connection).await?;
            let upkeep =
                "INSERT INTO job (project, due, is_urgent) VALUES (?, now_ms(), 1) ON CONFLICT (project) DO NOTHING";
            sql::query(upkeep).bind(Self::UPKEEP).execute(connection).await.map(drop)
        })
    }

    /// Records where a project is fetched from, which on one machine its mirror says.
    pub fn set_origin(self, project: &str, url: &str) -> Result<()> {
        if self.origin(project)?.as_deref() == Some(url) {
            return Ok(());
        }
        self.0
            .record
            .write(async |connection| set_setting(connection, &format!("origin/{project}"), url.as_bytes()).await)
    }

    /// What [`Self::set_origin`] was last told. It outlasts the job.
    pub fn origin(self, project: &str) -> Result<Option<String>> {
        Ok(self.0.setting(&format!("origin/{project}"))?.map(|url| String::from_utf8_lossy(&url).into_owned()))
    }

    /// Leaves word for the follower of a code host: a repository's id and path, and whether it was only pushed to.
    /// `None` says that anything may have changed.
    pub fn notify(self, forge: &str, repository: Option<(i64, &str, bool)>) -> Result<()> {
        let (id, path, is_push) = repository.unwrap_or((-1, "", false));
        let upsert = "INSERT INTO host_notice VALUES (?1, ?2, ?3, ?4) ON CONFLICT (forge, repository)
                      DO UPDATE SET path = ?3, is_push = least(host_notice.is_push, ?4)";
        self.change(|| sql::query(upsert).bind(forge).bind(id).bind(path).bind(is_push)).map(drop)
    }

    /// Hands each such word to `take`, once.
    pub fn collect_notices(self, mut take: impl FnMut(&str, Option<(i64, &str, bool)>)) -> Result<()> {
        let delete = sql::query_as("DELETE FROM host_notice RETURNING forge, repository, path, is_push");
        let rows: Vec<(String, i64, String, bool)> =
            self.0.record.run(async |connection| delete.fetch_all(connection).await)?;
        rows.iter().for_each(|(forge, id, path, is_push)| take(forge, (*id >= 0).then_some((*id, path, *is_push))));
        Ok(())
    }
}

/// A project that gives up its name loses its job, so that a run under way cannot bring it back.
pub(crate) async fn retire(connection: &mut Connection, project: &str) -> Result<()> {
    if connection.is_postgres() {
        sql::query("DELETE FROM job WHERE project = ?").bind(project).execute(connection).await?;
    }
    Ok(())
}
