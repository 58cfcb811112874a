//! The repositories that were found at code hosts, each tied to its project.
//!
//! A project gets its `allow` list in the transaction that makes it, and takes content only from its own mirror. So a run
//! that a removal or a renaming has overtaken can neither bring a project back nor put files under another's rules.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::access::set_allow_list;
use crate::codec::lines;
use crate::error::damaged;
use crate::generation::next_generation;
use crate::readers::READERS_RULE;
use crate::sql::{self, Connection};
use crate::{NewSnapshot, Result, Store};

/// In the data directory. A mirror is named by its row, so it stays where it is when its project is renamed.
const MIRRORS: &str = "mirrors/hosted";

/// A repository at a code host, and its project here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hosted {
    /// Its row, once it is saved.
    pub id: u32,
    /// The host's address.
    pub host: String,
    /// Its id there.
    pub host_id: i64,
    /// The name of its project.
    pub project: String,
    /// The name of the configuration's table that found it.
    pub forge: String,
    /// What the host says of it.
    pub details: HostedDetails,
    /// Whom the configuration lets see it. `None` is everyone.
    pub allow: Option<Vec<String>>,
    /// Whether its readers at the host may see it beside those.
    pub admits_readers: bool,
    /// When those count as unknown, in Unix seconds. Only [`Store::set_readers`] changes it.
    pub trusted_until: i64,
}

/// What a host says of a repository.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HostedDetails {
    /// With its organisation: `acme/engine`.
    pub path: String,
    /// It may be empty.
    pub description: String,
    /// `public`, `internal` or `private`.
    pub visibility: String,
    /// Changes when there may be something to fetch.
    pub stamp: String,
    /// Where git reaches it over SSH.
    pub ssh_url: String,
    /// A file's page, with `{commit}` and `{path}`.
    pub file_url: String,
    /// A commit's page, with `{commit}`.
    pub commit_url: String,
    /// An issue's page, with `{1}`.
    pub issue_url: String,
}

impl Hosted {
    /// The rule of an `allow` list that names whoever has signed in.
    pub const SIGNED_IN_RULE: &str = "anyone:signed-in";

    /// A rule of an `allow` list, in words if it is one that no configuration file can hold.
    pub fn explain_rule(rule: &str) -> &str {
        match rule {
            Self::SIGNED_IN_RULE => "whoever signs in",
            _ if rule.starts_with(READERS_RULE) => "its readers at the code host",
            _ => rule,
        }
    }

    /// The row whose mirror `directory` is, in whatever place the data directory then lay.
    pub fn id_of_mirror(directory: &Path) -> Option<u32> {
        // By its own name, since a directory above it may be a link to another disk.
        directory.file_name()?.to_str()?.strip_suffix(".hosted-mirror")?.parse().ok()
    }
}

type Row = (u32, String, i64, String, String, String, Option<String>, i64);

macro_rules! in_service {
    ($rest:literal) => {
        concat!(
            "SELECT hosted.id, host, host_id, name, forge, details, allow, trusted_until
             FROM hosted JOIN project ON project.id = project WHERE removed IS NULL ",
            $rest
        )
    };
}

fn hosted((id, host, host_id, project, forge, details, allow, trusted_until): Row) -> Result<Hosted> {
    let (details, mut allow) = (serde_json::from_str(&details).map_err(damaged)?, allow.as_deref().map(lines));
    let admits_readers = allow.as_mut().and_then(|rules| rules.pop_if(|rule| rule.starts_with(READERS_RULE))).is_some();
    Ok(Hosted { id, host, host_id, project, forge, details, allow, admits_readers, trusted_until })
}

impl Store {
    /// The directory of the mirrors of hosted repositories.
    pub fn hosted_mirrors(&self) -> PathBuf {
        self.directory.join(MIRRORS)
    }

    /// The directories that hold mirrors, the inner first: each as the data directory names it, and where that leads.
    pub(crate) fn mirror_places(&self) -> [(&'static str, PathBuf); 2] {
        [MIRRORS, "mirrors"]
            .map(|name| (name, self.directory.join(name)))
            .map(|(name, place)| (name, place.canonicalize().unwrap_or(place)))
    }

    /// The mirror of the one in this row.
    pub fn hosted_mirror(&self, id: u32) -> PathBuf {
        self.hosted_mirrors().join(format!("{id}.hosted-mirror"))
    }

    /// Those whose projects have not been removed.
    pub fn all_hosted(&self) -> Result<Vec<Hosted>> {
        self.record.look_up(in_service!("ORDER BY hosted.id"), &[])?.into_iter().map(hosted).collect()
    }

    /// The one of those in this row.
    pub fn hosted(&self, id: u32) -> Result<Option<Hosted>> {
        self.record
            .look_up(in_service!("AND hosted.id = CAST(? AS BIGINT)"), &[&id.to_string()])?
            .pop()
            .map(hosted)
            .transpose()
    }

    /// The one of those that has this id at this host.
    pub fn hosted_at(&self, host: &str, host_id: i64) -> Result<Option<Hosted>> {
        let query = in_service!("AND host = ? AND host_id = CAST(? AS BIGINT)");
        self.record.look_up(query, &[host, &host_id.to_string()])?.pop().map(hosted).transpose()
    }

    /// The one of those whose project has this name.
    pub fn hosted_as(&self, project: &str) -> Result<Option<Hosted>> {
        self.record.look_up(in_service!("AND name = ?"), &[project])?.pop().map(hosted).transpose()
    }

    /// Whether a project has this name, indexed or not.
    pub fn has_project(&self, name: &str) -> Result<bool> {
        let query = "SELECT 1 FROM project WHERE name = ? AND removed IS NULL";
        Ok(!self.record.look_up::<(i64,)>(query, &[name])?.is_empty())
    }

    /// Adds or updates repositories with their projects' rules. A new one takes the project of its name, or makes it,
    /// unless that is another repository's. It never renames a project.
    pub fn save_hosted(&self, repositories: &[Hosted]) -> Result<()> {
        if repositories.is_empty() {
            return Ok(());
        }
        self.record.write(async |connection| {
            let mut has_new_rules = false;
            for repository in repositories {
                has_new_rules |= save(connection, repository).await?;
            }
            sql::query("UPDATE generation SET audiences = audiences + 1").execute(&mut *connection).await?;
            if has_new_rules { next_generation(connection).await } else { Ok(()) }
        })
    }
}

/// Says whether its rules have changed.
async fn save(connection: &mut Connection, repository: &Hosted) -> Result<bool> {
    let Hosted { host, host_id, forge, .. } = repository;
    let known = "SELECT project, name, removed IS NULL FROM hosted JOIN project ON project.id = project
                 WHERE host = ? AND host_id = ?";
    let known: Option<(u32, String, bool)> =
        sql::query_as(known).bind(host).bind(host_id).fetch_optional(&mut *connection).await?;
    let (project, name) = match &known {
        Some((project, name, true)) => (*project, name),
        // It was removed after the caller read it.
        _ if repository.id != 0 => return Ok(false),
        _ => {
            let free = "INSERT INTO project (name) VALUES (?)
                        ON CONFLICT (name) WHERE removed IS NULL DO UPDATE SET name = excluded.name
                        WHERE NOT EXISTS (SELECT 1 FROM hosted WHERE hosted.project = project.id) RETURNING id";
            let free = sql::query_scalar(free).bind(&repository.project).fetch_optional(&mut *connection).await?;
            let Some(project): Option<u32> = free else { return Ok(false) };
            (project, &repository.project)
        }
    };
    if let Some((earlier, _, false)) = &known {
        // It is back, so the pins from before follow its rules again.
        let carry_on = sql::query("UPDATE project SET successor = ?1 WHERE id = ?2 OR successor = ?2");
        carry_on.bind(project).bind(earlier).execute(&mut *connection).await?;
    }
    let upsert = "INSERT INTO hosted (host, host_id, project, forge, details) VALUES (?1, ?2, ?3, ?4, ?5)
                  ON CONFLICT (host, host_id) DO UPDATE SET project = ?3, forge = ?4, details = ?5,
                      trusted_until = iif(hosted.project = ?3 AND ?6 = 1, hosted.trusted_until, 0) RETURNING id";
    let details = serde_json::to_string(&repository.details).map_err(damaged)?;
    let upsert = sql::query_scalar(upsert).bind(host).bind(host_id).bind(project).bind(forge).bind(details);
    let id: u32 = upsert.bind(repository.admits_readers).fetch_one(&mut *connection).await?;
    let own_rule = repository.admits_readers.then(|| format!("{READERS_RULE}{id}"));
    let allow = repository.allow.clone().map(|rules| Vec::from_iter(rules.into_iter().chain(own_rule)));
    set_allow_list(connection, name, allow.as_deref()).await
}

/// Those of `projects` that belong to a repository, each with its row.
pub(crate) async fn rows_of(connection: &mut Connection, projects: &[&str]) -> Result<FxHashMap<String, u32>> {
    let query = "SELECT name, hosted.id FROM {json_each|each_name}(?) JOIN project ON name = value AND removed IS NULL
                 JOIN hosted ON hosted.project = project.id";
    let rows = sql::query_as(query).bind(serde_json::json!(projects).to_string()).fetch_all(connection).await?;
    Ok(rows.into_iter().collect())
}

/// Whether a snapshot was read from a hosted mirror exactly if its project, by [`rows_of`], has that mirror.
pub(crate) fn is_from_its_mirror(snapshot: &NewSnapshot, rows: &FxHashMap<String, u32>) -> bool {
    snapshot.source.as_deref().and_then(Hosted::id_of_mirror) == rows.get(&snapshot.project).copied()
}
