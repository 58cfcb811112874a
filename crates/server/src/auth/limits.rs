//! Bounds what a request may send, and what it may add to the record.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use refscope_browse::Cache;

use super::{Auth, Policy};
use crate::http::{Error, Link, MOST_BODY_BYTES, Posts};

const WINDOW: Duration = Duration::from_secs(3600);
/// Room for about 100,000 clients.
const ALLOWANCE_MEGABYTES: u64 = 24;

/// How many pins each client has asked for in the hour since its first.
pub(super) struct Allowances(Cache<String, Arc<(Instant, AtomicU32)>>);

impl Allowances {
    pub(super) fn new() -> Self {
        Self(Cache::new(ALLOWANCE_MEGABYTES, |_| 0).expiring(WINDOW))
    }

    /// Counts one request, and says how long to wait if it is one too many.
    fn spend(&self, client: String, most: u32) -> Option<Duration> {
        let (since, spent) = &*self.0.get_with(&client, || Arc::new((Instant::now(), AtomicU32::new(0))));
        (spent.fetch_add(1, Ordering::Relaxed) >= most).then(|| WINDOW.saturating_sub(since.elapsed()))
    }
}

/// The answer to a request that is too large, too frequent, or a change to a read-only copy.
pub(super) fn refusal(auth: &Auth, policy: &Policy, posts: Posts, request: &Parts, client: String) -> Option<Response> {
    let length = request.headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if length.is_some_and(|length: u64| length > MOST_BODY_BYTES as u64) {
        return Some(Error::new(StatusCode::PAYLOAD_TOO_LARGE, "A request may send at most 1 MiB.").into_response());
    }
    if request.method.is_safe() || posts == Posts::Questions {
        return None;
    }
    if policy.is_read_only {
        return Some(read_only(policy).into_response());
    }
    let most = policy.limits.pins_per_hour;
    let wait = (posts == Posts::Pins).then(|| auth.pins.spend(client, most))??;
    let seconds = wait.as_secs() + 1;
    let message = format!("You may make {most} pins in an hour. Try again in {} min.", seconds.div_ceil(60).min(60));
    Some(([(header::RETRY_AFTER, seconds)], Error::new(StatusCode::TOO_MANY_REQUESTS, message)).into_response())
}

fn read_only(policy: &Policy) -> Error {
    let place = policy.primary_url.as_ref().map_or("on the main server".to_owned(), |url| format!("at {url}/"));
    let message = format!("This server is a read-only copy. Pins and other changes are made {place}.");
    let choices = policy.primary_url.iter().map(|url| Link::new("Go to the main server", format!("{url}/"))).collect();
    Error { choices, ..Error::new(StatusCode::FORBIDDEN, message) }
}
