//! `/metrics`, in the OpenMetrics format that Prometheus reads.
//!
//! Requests are counted by their entry in the route table, which names no project. Figures about projects are worked
//! out for each scrape, from what that scraper may see.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use prometheus_client::encoding::text::{encode, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::site::App;
use crate::updates::failure_banner;
use crate::{Error, Reader, Result, respond};

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const DURATION_BUCKETS: [f64; 10] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0];

type Labels = Vec<(&'static str, String)>;

pub(super) struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    overloads: Family<Labels, Counter>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let (requests, overloads) = (Family::default(), Family::default());
        let durations: Family<Labels, Histogram> = Family::new_with_constructor(|| Histogram::new(DURATION_BUCKETS));
        let mut registry = Registry::with_prefix("refscope");
        // A gauge, since parsers of the older text format refuse the type `info`.
        let build = Family::<Labels, Gauge>::default();
        build.get_or_create(&vec![("version", env!("CARGO_PKG_VERSION").to_owned())]).set(1);
        registry.register("build_info", "The running release", build);
        registry.register("http_requests", "Requests answered", requests.clone());
        registry.register("http_request_duration_seconds", "Time until the answer begins", durations.clone());
        registry.register("overload_refusals", "Requests turned away with 503", overloads.clone());
        Self { registry, requests, durations, overloads }
    }

    pub(super) fn count_request(&self, route: &str, status: StatusCode, elapsed: Duration) {
        let route = ("route", route.to_owned());
        self.requests.get_or_create(&vec![route.clone(), ("status", status.as_str().to_owned())]).inc();
        self.durations.get_or_create(&vec![route]).observe(elapsed.as_secs_f64());
    }

    pub(super) fn count_overload(&self, lane: &str) {
        self.overloads.get_or_create(&vec![("lane", lane.to_owned())]).inc();
    }
}

/// It answers before the first index too, with no project.
pub(super) async fn report(State(app): State<Arc<App>>, reader: Result<Reader>) -> Result<Response> {
    let mut now = Registry::with_prefix("refscope");
    now.register("ready", "Whether the start-up indexing is over", ConstGauge::new(i64::from(app.is_ready())));
    let has_failed = reader.as_ref().map_or(app.index_error().is_some(), |reader| failure_banner(reader).is_some());
    now.register("index_failed", "Whether the latest indexing failed", ConstGauge::new(i64::from(has_failed)));
    let running = Family::<Labels, Gauge>::default();
    for lane in app.operations.lanes.all() {
        running.get_or_create(&vec![("lane", lane.name.to_owned())]).set(lane.running() as i64);
    }
    now.register("requests_running", "Requests being answered", running);
    if let Ok(reader) = &reader {
        describe_projects(reader, &mut now);
    }
    let mut text = String::new();
    encode_registry(&mut text, &now).map_err(Error::internal)?;
    encode(&mut text, &app.operations.metrics.registry).map_err(Error::internal)?;
    Ok(respond::bytes(MEDIA_TYPE, text))
}

fn describe_projects(reader: &Reader, registry: &mut Registry) {
    let [files, bytes, published] = [(); 3].map(|()| Family::<Labels, Gauge>::default());
    for snapshot in reader.snapshots() {
        let labels = vec![("project", snapshot.project.clone()), ("revision", snapshot.revision.clone())];
        let size: u64 = snapshot.slots.clone().map(|slot| reader.view.file(slot).size).sum();
        files.get_or_create(&labels).set(snapshot.slots.len() as i64);
        bytes.get_or_create(&labels).set(size as i64);
        published.get_or_create(&labels).set(snapshot.published);
    }
    registry.register("project_files", "Files in a project", files);
    registry.register("project_size_bytes", "Their size", bytes);
    registry.register("project_published_timestamp_seconds", "When a change was last published", published);
}
