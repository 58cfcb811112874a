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

pub(crate) async fn readiness(State(app): State<Arc<App>>) -> (StatusCode, String) {
    let site = app.site.clone();
    // Not among the handlers' threads, which may all be busy.
    match tokio::task::spawn_blocking(move || site.check_readiness().map_err(Error::from)).await {
        Ok(Ok(true)) => (StatusCode::OK, "ready\n".to_owned()),
        Ok(Err(error)) => (StatusCode::SERVICE_UNAVAILABLE, format!("{}\n", error.message)),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "indexing\n".to_owned()),
    }
}

/// It answers before the first index too, with no project.
pub(crate) async fn metrics(State(app): State<Arc<App>>, Extension(caller): Extension<Caller>) -> Result<Response> {
    let text = app.clone().run_blocking(move || describe(&app, &caller)).await?;
    Ok(respond::bytes(MEDIA_TYPE, text))
}

fn describe(app: &App, caller: &Caller) -> Result<String> {
    let visit = app.site.visit_for_status(&caller.visitor).ok();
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
        if let Ok(Some(counts)) = visit.job_counts() {
            let jobs = Family::<Labels, Gauge>::default();
            for (state, count) in
                [("waiting", counts.waiting), ("running", counts.running), ("failing", counts.failing)]
            {
                jobs.get_or_create(&vec![("state", state.to_owned())]).set(count);
            }
            now.register("jobs", "Projects' jobs in the cluster", jobs);
            let has_failed = ConstGauge::new(i64::from(counts.has_upkeep_failed));
            now.register("upkeep_failed", "Whether the cluster's last collection failed", has_failed);
        }
    }
    let mut text = String::new();
    encode_registry(&mut text, &now).map_err(Error::internal)?;
    encode(&mut text, &app.metrics.registry).map_err(Error::internal)?;
    Ok(text)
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
