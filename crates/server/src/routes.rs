//! The one table of routes.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::from_fn_with_state;
use axum::response::Response;
use axum::routing::{MethodRouter, get};

use crate::site::App;
use crate::{Error, Reader, Result, access, api, assets, operations, pages};

/// Answers one request. It may block.
pub(crate) type Handler = fn(&Reader) -> Result<Response>;

/// A path, without the base path, and what answers it.
pub(crate) struct Route {
    pub(crate) path: &'static str,
    /// Whether everything below `path` is this route too.
    pub(crate) takes_path: bool,
    /// Whether it answers with no sign-in.
    pub(crate) is_open: bool,
    methods: MethodRouter<Arc<App>>,
}

impl Route {
    /// `GET path`.
    pub(crate) fn get(path: &'static str, handler: Handler) -> Self {
        Self::with(path, answering("", handler))
    }

    /// `GET path/project/dir/file`. The handler finds the rest in [`Reader::path`].
    pub(crate) fn under(path: &'static str, handler: Handler) -> Self {
        Self { takes_path: true, ..Self::with(path, answering(path, handler)) }
    }

    /// Any other route. It reads the index only through the [`Reader`] extractor.
    pub(crate) fn with(path: &'static str, methods: MethodRouter<Arc<App>>) -> Self {
        Self { path, takes_path: false, is_open: false, methods }
    }

    /// Lets anyone in. Such a route has no [`Reader`], and guards itself.
    pub(crate) fn open(self) -> Self {
        Self { is_open: true, ..self }
    }
}

/// Every route shares this one type of handler, which keeps the build short.
fn answering(route: &'static str, handler: Handler) -> MethodRouter<Arc<App>> {
    get(move |State(app), request: Parts| Reader::answer(app, request, route, handler))
}

pub(crate) fn table() -> Vec<Route> {
    let mut routes =
        vec![Route::with("/healthz", get(async || "ok\n")).open(), Route::with("/readyz", get(readiness)).open()];
    routes.extend(access::routes());
    routes.extend(crate::mcp::routes());
    routes.extend(operations::routes());
    routes.extend(api::routes());
    routes.extend(assets::routes());
    routes.extend(pages::routes());
    routes.extend(crate::pins::routes());
    routes.extend(crate::history::routes());
    routes.extend(crate::updates::routes());
    routes.extend(crate::symbols::routes());
    routes
}

pub(crate) fn router(app: &Arc<App>) -> Router {
    let mut router = Router::new();
    for Route { path, takes_path, is_open, mut methods } in table() {
        methods = methods.layer(from_fn_with_state((app.clone(), path), operations::queue));
        if !is_open {
            methods = methods.layer(from_fn_with_state(app.clone(), access::admit));
        }
        methods = methods.layer(from_fn_with_state((app.clone(), path), operations::measure));
        if takes_path {
            router = router.route(&format!("{path}/"), methods.clone());
            router = router.route(&format!("{path}/{{*path}}"), methods.clone());
        }
        router = router.route(path, methods);
    }
    router
        .fallback(async || Error::not_found("There is no page at this address."))
        .method_not_allowed_fallback(async || {
            Error::new(StatusCode::METHOD_NOT_ALLOWED, "This address does not take that HTTP method.")
        })
        .layer(DefaultBodyLimit::max(operations::MOST_BODY_BYTES))
        .with_state(app.clone())
}

async fn readiness(State(app): State<Arc<App>>) -> (StatusCode, &'static str) {
    if app.is_ready() { (StatusCode::OK, "ready\n") } else { (StatusCode::SERVICE_UNAVAILABLE, "indexing\n") }
}
