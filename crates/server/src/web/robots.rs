//! Keeps crawlers to the pages that are cheap and finite: directories, and files as they are now.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;

use crate::http::{App, respond};

pub(crate) async fn rules(State(app): State<Arc<App>>) -> Response {
    let base = &app.base_path;
    // The longest rule that fits an address decides (RFC 9309).
    let rules = format!(
        "User-agent: *\nAllow: {base}/$\nAllow: {base}/static/\nAllow: {base}/xref/\n\
         Disallow: {base}/xref/*?\nDisallow: {base}/\n"
    );
    respond::bytes(respond::TEXT, rules)
}
