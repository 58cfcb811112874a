//! Counts and times requests, by their row in the table of routes, which names no project.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

const DURATION_BUCKETS: [f64; 10] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0];

pub(crate) type Labels = Vec<(&'static str, String)>;

pub(crate) struct Metrics {
    pub(crate) registry: Registry,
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
