//! How current each project is, and the two ways to ask for an update: an administrator's button and a webhook.

pub(crate) mod status;
mod webhook;

use axum::routing::post;

use crate::{Route, Site};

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
