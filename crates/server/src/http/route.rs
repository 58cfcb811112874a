//! One row of the table of routes.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::{MethodFilter, MethodRouter, on};
use utoipa::openapi::OpenApi;

use super::{App, HttpRequest, Lane, Result};

pub(crate) const MOST_BODY_BYTES: usize = 1 << 20;

/// Answers one request. It may block.
type Handler = fn(&HttpRequest) -> Result<Response>;

/// What a POST to a route does, which decides the limits on it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Posts {
    /// A read-only copy refuses these.
    Changes,
    /// Changes that also count against the user's pins for the hour.
    Pins,
    /// It only asks something.
    Questions,
}

pub(crate) struct Route {
    /// Without the base path. It is also the label of the route's metrics.
    pub(crate) path: &'static str,
    pub(crate) lane: Lane,
    /// Whether everything below `path` is this route too.
    pub(crate) takes_path: bool,
    /// Whether it answers with no sign-in.
    pub(crate) is_open: bool,
    pub(crate) posts: Posts,
    pub(crate) description: Option<fn() -> OpenApi>,
    pub(crate) methods: MethodRouter<Arc<App>>,
}

impl Route {
    pub(crate) fn get(lane: Lane, path: &'static str, handler: Handler) -> Self {
        Self::with(lane, path, visiting(MethodFilter::GET, path, handler))
    }

    pub(crate) fn post(lane: Lane, path: &'static str, handler: Handler) -> Self {
        Self::with(lane, path, visiting(MethodFilter::POST, path, handler))
    }

    /// A question that is posted when it is too long for an address.
    pub(crate) fn get_or_post(lane: Lane, path: &'static str, handler: Handler) -> Self {
        Self::with(lane, path, visiting(MethodFilter::GET.or(MethodFilter::POST), path, handler))
            .posting(Posts::Questions)
    }

    /// `GET path/project/directory/file`. The handler finds the rest in [`HttpRequest::path`].
    pub(crate) fn under(lane: Lane, path: &'static str, handler: Handler) -> Self {
        Self { takes_path: true, ..Self::get(lane, path, handler) }
    }

    /// A route whose handler is not given a visit.
    pub(crate) fn with(lane: Lane, path: &'static str, methods: MethodRouter<Arc<App>>) -> Self {
        Self { path, lane, takes_path: false, is_open: false, posts: Posts::Changes, description: None, methods }
    }

    /// Lets anyone in. Such a route has no visitor, and must guard itself.
    pub(crate) fn open(self) -> Self {
        Self { is_open: true, ..self }
    }

    pub(crate) fn posting(self, posts: Posts) -> Self {
        Self { posts, ..self }
    }

    pub(crate) fn described_by(self, description: fn() -> OpenApi) -> Self {
        Self { description: Some(description), ..self }
    }
}

/// Every such route shares this one type of closure, which keeps the build short.
fn visiting(method: MethodFilter, route: &'static str, handler: Handler) -> MethodRouter<Arc<App>> {
    on(method, async move |State(app): State<Arc<App>>, head: Parts, body: Bytes| {
        let (shared, budget) = (app.clone(), app.site.budget());
        // This future is dropped when the client goes, which stops the handler's searches.
        let _cancel = budget.cancel_on_drop();
        app.run_blocking(move || handler(&HttpRequest::open(shared, route, &head, body, budget)?)).await
    })
}
