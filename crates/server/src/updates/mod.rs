//! How current each project is, and the two ways to ask for an update: an administrator's button and a webhook.

pub(crate) mod status;
mod webhook;

use axum::routing::post;

use crate::pages::{Banner, Link};
use crate::{Reader, Route, Site, format};

impl Site {
    /// What the status page shows, and what webhooks ask. It does nothing until it is run.
    pub fn updater(&self) -> &refscope_indexer::Updater {
        &self.0.updater
    }
}

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::get("/status", status::page),
        Route::get("/api/v2/status", status::json),
        Route::with("/api/v2/reindex", post(status::reindex)),
        Route::with("/hooks/{project}", post(webhook::receive)).open(),
    ]
}

/// Warns of stale code. A failing project is named, and only to those who may see it and are not reading another.
pub(crate) fn failure_banner(reader: &Reader) -> Option<Banner> {
    let general = reader.app.index_error()?;
    let mut failing = reader.app.updater.failing_projects();
    if failing.is_empty() {
        return Some(Banner { class: "warning", text: general, link: None });
    }
    let reading = reader.project_of(&reader.path).map(|snapshot| &snapshot.project);
    failing.retain(|name| reading.map_or_else(|| reader.may_see(name), |reading| reading == name));
    let projects = match &failing[..] {
        [] => return None,
        [only] => only.clone(),
        several => format::count(several.len(), "project"),
    };
    let text = format!("The last update of {projects} failed, so some code may be out of date.");
    Some(Banner { class: "warning", text, link: Some(Link::new("See the status", reader.urls.route("/status"))) })
}
