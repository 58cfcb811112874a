//! Keeps a cluster's projects current. The schedule lies in the store's jobs, which workers take and web nodes read.
//!
//! One worker at a time leads: it puts the configuration in force, follows the code hosts, and keeps a job for each
//! project. The configuration in force is that of the worker that last started or reloaded with another.

mod held;
mod leading;
mod mirrors;
mod node;
mod project;
mod worker;

use std::fmt::Debug;

pub(super) use leading::Relay;
pub(super) use node::Node;
pub use node::Standing;
use refscope_store::Store;
use serde::{Deserialize, Serialize};
pub use worker::{Worker, WorkerEvent};

use super::{Forge, ForgeStatus, Stage};
use crate::{Options, Source, Status};

/// What a configuration asks of a cluster's workers. An error is in words for its administrator.
pub trait Assignment: Send + Sync {
    /// The same on two workers exactly if they would index and guard the same.
    fn settings(&self) -> &str;

    /// Writes its word on access and retention into the record.
    fn guard(&self, store: &Store) -> Result<(), String>;

    /// The projects that come from no code host, as the disk is at this moment.
    fn sources(&self, store: &Store) -> Result<Vec<Source>, String>;

    /// One of those, with its `allow` list in the record.
    fn source(&self, store: &Store, name: &str) -> Result<Option<Source>, String>;

    /// The code hosts, and the options of their projects.
    fn forges(&self) -> (&[Forge], &Options);
}

/// Gives each project of `assignment` a job, and returns the names of those that come from no code host.
pub fn plan_jobs(store: &Store, assignment: &dyn Assignment) -> Result<Vec<String>, String> {
    let sources = assignment.sources(store)?;
    Source::check_names(&sources).map_err(|error| error.to_string())?;
    let projects = Vec::from_iter(sources.iter().map(|source| (&*source.name, digest_of(source, ()))));
    let (forges, options) = assignment.forges();
    let settings = |forge: &Forge| digest((options, &forge.refs, forge.uses_ssh));
    let forges = Vec::from_iter(forges.iter().map(|forge| (&*forge.name, forge.address.url(), settings(forge))));
    store.jobs().plan(&projects, &forges).map_err(|error| error.to_string())?;
    Ok(sources.into_iter().map(|source| source.name).collect())
}

fn digest(value: impl Debug) -> String {
    blake3::hash(format!("{value:?}").as_bytes()).to_hex()[..32].to_owned()
}

/// Of a project's settings, whichever worker has its mirror, and of `more`.
fn digest_of(source: &Source, more: impl Debug) -> String {
    let directory = source.updates.remote.is_none().then_some(&source.directory);
    digest((directory, &source.options, &source.updates, more))
}

/// What a worker says of a project's job.
#[derive(Serialize, Deserialize)]
struct RunReport {
    stage: Stage,
    transfer: Option<String>,
    progress: Status,
}

/// What the leading worker says of the site.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct SiteReport {
    /// Whether the rules on access are in force. Until then no job is taken.
    is_open: bool,
    /// The code hosts whose projects may be fetched.
    listed: Vec<String>,
    /// Whether every host has been asked once for its repositories and their readers.
    is_whole: bool,
    hosts: Vec<ForgeStatus>,
    /// Why the projects could not be listed.
    error: Option<String>,
}

impl SiteReport {
    fn of(overview: &refscope_store::JobsOverview) -> Self {
        overview.report.as_deref().and_then(|report| serde_json::from_str(report).ok()).unwrap_or_default()
    }
}
