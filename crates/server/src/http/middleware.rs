//! What happens to every request around its handler: the base path, error pages, queues, logs and compression.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use refscope_browse::{Visitor, paths};
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;

use super::{App, Error, Lane, respond};

const RETRY_AFTER_SECONDS: &str = "5";

type ErrorPage = fn(&App, &Error, Option<&Visitor>, Option<&Uri>) -> Response;

/// Headers that every answer has, unless its handler chose otherwise.
const DEFAULT_HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // Addresses hold names from private code.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "private, no-cache"),
];

/// Puts `routes` inside a router of its own, so that the address is tidied before it is matched.
pub(crate) fn wrap(routes: Router, app: &Arc<App>, error_page: ErrorPage) -> Router {
    Router::new()
        .fallback_service(routes)
        .layer(CatchPanicLayer::custom(|_| Error::internal("a handler panicked").into_response()))
        .layer(from_fn_with_state((app.clone(), error_page), enter))
        .layer(from_fn(revalidate))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .layer(from_fn(log))
}

/// Takes off the base path on the way in; draws errors and adds headers on the way out.
async fn enter(State((app, error_page)): State<(Arc<App>, ErrorPage)>, mut request: Request, next: Next) -> Response {
    let uri = route_of(request.uri(), &app.base_path);
    let obstacle = app.obstacle.read().clone();
    let mut response = match &uri {
        Some(uri) if obstacle.is_some() && uri.path() != "/healthz" && !uri.path().starts_with("/static/") => {
            let error = Error::new(StatusCode::SERVICE_UNAVAILABLE, obstacle.unwrap_or_default());
            ([(header::RETRY_AFTER, RETRY_AFTER_SECONDS)], error).into_response()
        }
        Some(uri) => {
            *request.uri_mut() = uri.clone();
            next.run(request).await
        }
        None if request.uri().path() == "/" => respond::redirect(format!("{}/", app.base_path)),
        None => Error::not_found(format!("This site lies under {}/.", app.base_path)).into_response(),
    };
    if let Some(error) = response.extensions_mut().remove::<Error>() {
        let is_for_program = uri.as_ref().is_some_and(|uri| uri.path().starts_with("/api/") || uri.path() == "/mcp");
        let drawn = if is_for_program {
            error.to_json()
        } else {
            error_page(&app, &error, response.extensions().get(), uri.as_ref())
        };
        let (head, body) = drawn.into_parts();
        response.headers_mut().remove(header::CONTENT_LENGTH);
        response.headers_mut().extend(head.headers);
        *response.body_mut() = body;
    }
    for (name, value) in DEFAULT_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Makes a request wait for its lane, or turns it away.
pub(crate) async fn queue(State((app, lane)): State<(Arc<App>, Lane)>, mut request: Request, next: Next) -> Response {
    let Some(lane) = app.lanes.of(lane, request.uri().query()) else { return next.run(request).await };
    let Some(place) = lane.enter().await.map(Arc::new) else {
        app.metrics.count_overload(lane.name);
        let message = "The server is too busy for this request. Try again in a few seconds.";
        return Error::new(StatusCode::SERVICE_UNAVAILABLE, message).into_response();
    };
    // A handler runs on after its client has gone, so the request itself holds the place in the lane until then.
    request.extensions_mut().insert(place.clone());
    next.run(request).await
}

/// Counts and times a request, and tells a client that must wait for how long.
pub(crate) async fn measure(
    State((app, route)): State<(Arc<App>, &'static str)>,
    request: Request,
    next: Next,
) -> Response {
    let (start, may_have_body) = (Instant::now(), !request.method().is_safe());
    let mut response = next.run(request).await;
    app.metrics.count_request(route, response.status(), start.elapsed());
    if response.status() == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().entry(header::RETRY_AFTER).or_insert(HeaderValue::from_static(RETRY_AFTER_SECONDS));
    }
    // A body that was left unread ends the connection, and a client must know not to send on it again.
    if may_have_body && response.status() >= StatusCode::BAD_REQUEST {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// The address without its base path and without doubled slashes, which real clients send.
fn route_of(uri: &Uri, base_path: &str) -> Option<Uri> {
    let mut path = paths::normal(uri.path());
    if uri.path().ends_with('/') {
        path.push('/');
    }
    let route = match path.strip_prefix(base_path)? {
        "" => "/",
        route if route.starts_with('/') => route,
        _ => return None,
    };
    uri.query().map_or_else(|| route.parse(), |query| format!("{route}?{query}").parse()).ok()
}

/// Answers 304 to a client that already has the body.
async fn revalidate(request: Request, next: Next) -> Response {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let [tags, since] = [header::IF_NONE_MATCH, header::IF_MODIFIED_SINCE]
        .map(|name| request.headers().get(name).filter(|_| is_read).cloned());
    let mut response = next.run(request).await;
    if response.status() == StatusCode::OK && is_unchanged(tags, since, response.headers()) == Some(true) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
        *response.body_mut() = Body::empty();
        response.headers_mut().remove(header::CONTENT_LENGTH);
    }
    response
}

fn is_unchanged(tags: Option<HeaderValue>, since: Option<HeaderValue>, answer: &HeaderMap) -> Option<bool> {
    if let Some(tags) = tags {
        let current = answer.get(header::ETAG)?.to_str().ok()?.trim_start_matches("W/");
        return Some(tags.to_str().ok()?.split(',').any(|tag| tag.trim().trim_start_matches("W/") == current));
    }
    let date = |value: &HeaderValue| httpdate::parse_http_date(value.to_str().ok()?).ok();
    Some(date(answer.get(header::LAST_MODIFIED)?)? <= date(&since?)?)
}

async fn log(request: Request, next: Next) -> Response {
    let (start, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
    let response = next.run(request).await;
    let (status, ms) = (response.status().as_u16(), start.elapsed().as_micros() as f64 / 1000.0);
    let user = response.extensions().get().and_then(Visitor::name);
    // The query string is left out: it can hold a sign-in code, or a secret that someone searched for.
    let path = uri.path();
    if path.ends_with("/healthz") || path.ends_with("/readyz") {
        tracing::debug!(%method, path, status, ms, "request");
    } else {
        tracing::info!(%method, path, status, ms, user, "request");
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_lose_the_base_path_and_doubled_slashes() {
        for (address, base_path, route) in [
            ("/", "", Some("/")),
            ("/source", "/source", Some("/")),
            ("/source//xref//p//?r=a//b", "/source", Some("/xref/p/?r=a//b")),
            ("//search?q=a", "", Some("/search?q=a")),
            ("/sources/xref/", "/source", None),
            ("/xref/", "/source", None),
        ] {
            let found = route_of(&address.parse().unwrap(), base_path).map(|uri| uri.to_string());
            assert_eq!(found.as_deref(), route, "{address}");
        }
    }
}
