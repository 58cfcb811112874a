//! Keeps a site usable under load, and measures it.

mod lanes;
mod metrics;
mod writes;

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{self, Request};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
pub(crate) use writes::{MOST_BODY_BYTES, refusal};

use crate::site::App;
use crate::{Error, Route};

const RETRY_AFTER_SECONDS: &str = "5";

pub(crate) fn routes() -> Vec<Route> {
    vec![Route::with("/metrics", axum::routing::get(metrics::report))]
}

/// What requests share about load.
pub(crate) struct State {
    lanes: lanes::Lanes,
    metrics: metrics::Metrics,
    pins: writes::Allowances,
}

impl State {
    pub(crate) fn new(cores: usize) -> Self {
        Self { lanes: lanes::Lanes::new(cores), metrics: metrics::Metrics::new(), pins: writes::Allowances::new() }
    }
}

/// The site, and the entry of the route table that a request matched.
type Matched = extract::State<(Arc<App>, &'static str)>;

/// Makes a request wait for its lane, or turns it away.
pub(crate) async fn queue(extract::State((app, route)): Matched, mut request: Request, next: Next) -> Response {
    let Some(lane) = app.operations.lanes.of(route, request.uri().query()) else { return next.run(request).await };
    let Some(place) = lane.enter().await.map(Arc::new) else {
        app.operations.metrics.count_overload(lane.name);
        let message = "The server is too busy for this request. Try again in a few seconds.";
        return Error::new(StatusCode::SERVICE_UNAVAILABLE, message).into_response();
    };
    // A handler that outlives its client keeps its thread, and so through its request it keeps the place too.
    request.extensions_mut().insert(place.clone());
    next.run(request).await
}

/// Counts and times a request, and tells a client that must wait for how long.
pub(crate) async fn measure(extract::State((app, route)): Matched, request: Request, next: Next) -> Response {
    let (start, may_have_body) = (Instant::now(), !request.method().is_safe());
    let mut response = next.run(request).await;
    app.operations.metrics.count_request(route, response.status(), start.elapsed());
    if response.status() == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().entry(header::RETRY_AFTER).or_insert(HeaderValue::from_static(RETRY_AFTER_SECONDS));
    }
    // A body that was left unread ends the connection, and a client must know not to send on it again.
    if may_have_body && response.status() >= StatusCode::BAD_REQUEST {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}
