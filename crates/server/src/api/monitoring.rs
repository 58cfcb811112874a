//! `/readyz`, and `/metrics` in the OpenMetrics format that Prometheus reads.
//!
//! Figures about projects are worked out for each scrape, from what that scraper may see.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use prometheus_client::encoding::text::{encode, encode_registry};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use refscope_browse::Visit;

use crate::http::{App, Caller, Error, Labels, Result, respond};

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) async fn readiness(State(app): State<Arc<App>>) -> (StatusCode, &'static str) {
    if app.site.is_ready() { (StatusCode::OK, "ready\n") } else { (StatusCode::SERVICE_UNAVAILABLE, "indexing\n") }
}

/// It answers before the first index too, with no project.
pub(crate) async fn metrics(State(app): State<Arc<App>>, Extension(caller): Extension<Caller>) -> Result<Response> {
    let site = app.site.clone();
    let visit = app.run_blocking(move || Ok(site.visit_for_status(&caller.visitor).ok())).await?;
    let mut now = Registry::with_prefix("refscope");
    now.register("ready", "Whether the start-up indexing is over", ConstGauge::new(i64::from(app.site.is_ready())));
    let has_failed = visit.as_ref().map_or(app.site.has_index_error(), |visit| visit.update_failure("").is_some());
    now.register("index_failed", "Whether the latest indexing failed", ConstGauge::new(i64::from(has_failed)));
    let running = Family::<Labels, Gauge>::default();
    for lane in app.lanes.all() {
        running.get_or_create(&vec![("lane", lane.name.to_owned())]).set(lane.running() as i64);
    }
    now.register("requests_running", "Requests being answered", running);
    if let Some(visit) = &visit {
        describe_projects(visit, &mut now);
        let failed = Family::<Labels, Gauge>::default();
        for host in visit.hosts() {
            failed.get_or_create(&vec![("forge", host.name)]).set(i64::from(host.error.is_some()));
        }
        now.register("forge_failed", "Whether a code host could not be asked", failed);
    }
    let mut text = String::new();
    encode_registry(&mut text, &now).map_err(Error::internal)?;
    encode(&mut text, &app.metrics.registry).map_err(Error::internal)?;
    Ok(respond::bytes(MEDIA_TYPE, text))
}

fn describe_projects(visit: &Visit, registry: &mut Registry) {
    let [files, bytes, published] = [(); 3].map(|()| Family::<Labels, Gauge>::default());
    for snapshot in visit.snapshots() {
        let labels = vec![("project", snapshot.project.clone()), ("revision", snapshot.revision.clone())];
        let size = visit.top_of(snapshot).totals().bytes;
        files.get_or_create(&labels).set(snapshot.slots.len() as i64);
        bytes.get_or_create(&labels).set(size as i64);
        published.get_or_create(&labels).set(snapshot.published);
    }
    registry.register("project_files", "Files in a project", files);
    registry.register("project_size_bytes", "Their size", bytes);
    registry.register("project_published_timestamp_seconds", "When a change was last published", published);
}
