//! What git knows about the files of a view: logs, commits, diffs, blame and other revisions.
//!
//! Every handler starts from a [`Place`], which exists only for a path that the reader may see.

mod annotate;
pub(crate) mod api;
mod commit;
mod comparison;
mod diff;
mod feed;
mod lines;
mod links;
mod log;
mod place;
mod revision;
mod search;
mod switcher;

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use axum::http::StatusCode;
pub use links::ProjectLinks;
use place::Place;
pub(crate) use place::exists;
pub(crate) use revision::{bytes_at, commit_and_bytes, is_asked_for, page};
pub(crate) use search::{MatchingCommits, files_with_commits};
pub(crate) use switcher::{Switcher, upstream};

use crate::{Error, Route, Site};

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::under("/history", log::page),
        Route::under("/rss", feed::rss),
        Route::under("/diff", diff::page),
        Route::under("/commit", commit::page),
        Route::under("/switch", switcher::redirect),
        Route::get("/api/v1/history", api::history),
        Route::get("/api/v1/annotation", api::annotation),
    ]
}

/// `count` commits of a file or directory of the view, after the newest `skip`.
pub(crate) fn commits(
    reader: &crate::Reader,
    path: &str,
    skip: usize,
    count: usize,
) -> crate::Result<Vec<refscope_vcs::Commit>> {
    let is_directory = matches!(reader.locate(path)?, crate::tree::Entry::Directory(_));
    let place = Place::of(reader, path)?;
    place.log(&place.tip, is_directory, skip, count)
}

/// What the history pages share between requests.
#[derive(Default)]
pub(crate) struct State {
    links: RwLock<HashMap<String, Arc<ProjectLinks>>>,
    logs: log::LogCache,
    blames: annotate::BlameCache,
}

impl State {
    fn links(&self, project: &str) -> Arc<ProjectLinks> {
        self.links.read().unwrap_or_else(PoisonError::into_inner).get(project).cloned().unwrap_or_default()
    }
}

impl Site {
    /// Replaces the links to bug trackers and upstream hosts, by project name.
    pub fn set_links(&self, links: impl IntoIterator<Item = (String, ProjectLinks)>) {
        let links = links.into_iter().map(|(project, links)| (project, Arc::new(links))).collect();
        *self.0.history.links.write().unwrap_or_else(PoisonError::into_inner) = links;
    }
}

impl From<refscope_vcs::Error> for Error {
    fn from(error: refscope_vcs::Error) -> Self {
        use refscope_vcs::Error as Git;
        let status = match &error {
            Git::UnknownRevision(revision) => return Self::not_found(format!("There is no revision `{revision}`.")),
            Git::BadPath(_) | Git::PartialClone => StatusCode::NOT_FOUND,
            Git::GitMissing => StatusCode::NOT_IMPLEMENTED,
            Git::TimedOut(_) | Git::Busy => StatusCode::SERVICE_UNAVAILABLE,
            Git::TooLarge(_) => StatusCode::UNPROCESSABLE_ENTITY,
            _ => {
                // Git's own words can name paths on the server.
                tracing::error!("{error}");
                let message = "Git could not read this repository. The server's log has the cause.";
                return Self::new(StatusCode::INTERNAL_SERVER_ERROR, message);
            }
        };
        Self::new(status, format!("History cannot be shown: {error}."))
    }
}

/// `Name <address>`, as OpenGrok's clients expect an author.
fn signature(person: &refscope_vcs::Person) -> String {
    format!("{} <{}>", person.name, person.email)
}

/// A time in UTC, by a `strftime` pattern.
fn moment(unix_seconds: i64, pattern: &str) -> String {
    jiff::Timestamp::from_second(unix_seconds).unwrap_or_default().strftime(pattern).to_string()
}
