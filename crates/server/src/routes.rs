//! The one table of routes. The router, the lanes, the metrics, the OpenAPI document and the leak tests all read it.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router, routing};
use utoipa::OpenApi;

use crate::api::{self, v1, v2};
use crate::auth::{self, Auth, oidc};
use crate::http::{App, Error, Lane, MOST_BODY_BYTES, Posts, Result, Route, middleware};
use crate::mcp;
use crate::web::symbols::calls::{self, Direction};
use crate::web::{self, history, pins, search, symbols};

/// What the `#[utoipa::path]` of a handler says. The attribute leaves its `path` empty, since the table has that.
macro_rules! description {
    ($handler:path) => {{
        #[derive(OpenApi)]
        #[openapi(paths($handler))]
        struct Description;
        Description::openapi
    }};
}

/// A route for programs, which the OpenAPI document describes.
macro_rules! api {
    ($method:ident, $lane:expr, $path:literal, $handler:path) => {
        Route::$method($lane, $path, $handler).described_by(description!($handler))
    };
}

pub(crate) fn table() -> Vec<Route> {
    use Lane::{Free, History, Page, Search};
    let (get, under, with) = (Route::get, Route::under, Route::with);
    let mut routes = vec![
        // Pages.
        get(Page, "/", web::home::page),
        get(Page, "/account", web::account::page),
        Route::post(Page, "/account", web::account::change_tokens),
        get(Page, "/status", web::status::page),
        get(Page, "/help", search::help::page),
        get(Page, "/help.jsp", search::help::page),
        get(Page, "/opensearch", search::help::opensearch),
        under(Page, "/xref", web::xref::page),
        under(Page, "/excerpt", web::source::excerpt::lines),
        under(Page, "/raw", web::raw::as_text),
        under(Page, "/download", web::raw::as_attachment),
        under(Page, "/image", web::raw::as_image),
        get(Search, "/search", search::results::page),
        get(Search, "/s", search::results::page),
        Route::get_or_post(Search, "/locate", web::locate::page),
        under(Search, "/more", search::more::page),
        get(Search, "/export", v2::export::download),
        get(Search, "/references", symbols::references::page),
        get(Search, "/callers", |request| calls::page(request, Direction::Callers)),
        get(Search, "/callees", |request| calls::page(request, Direction::Callees)),
        get(Search, "/hierarchy", symbols::hierarchy::page),
        get(Search, "/members", symbols::members::page),
        get(Search, "/paths", symbols::paths::page),
        get(Search, "/includers", symbols::files::includers),
        get(Search, "/counterpart", symbols::files::counterpart),
        under(History, "/history", history::log::page),
        under(History, "/rss", history::feed::rss),
        under(History, "/diff", history::diff::page),
        under(History, "/commit", history::commit::page),
        under(History, "/compare", history::compare::page),
        under(History, "/name", history::names::in_diff),
        under(History, "/definition", history::names::in_old_revision),
        under(History, "/switch", web::switcher::redirect),
        Route::post(Search, "/pin", pins::create).posting(Posts::Pins),
        under(Search, "/p", pins::page),
        get(Page, "/pins", pins::own::page),
        get(Search, "/today", pins::today),
        with(Free, "/robots.txt", routing::get(web::robots::rules)).open(),
        with(Free, "/static/{version}/{*name}", routing::get(web::assets::asset)).open(),
        // For the pages' own scripts. These may change.
        get(Page, "/api/v2/context", web::scripts::context),
        get(Search, "/api/v2/palette", web::scripts::palette),
        get(Search, "/api/v2/suggest", web::scripts::suggest),
        get(History, "/api/v2/last-commits", history::last_commits::of_directory),
        // OpenGrok's API.
        api!(get, Search, "/api/v1/search", v1::search::search),
        api!(get, Search, "/api/v1/suggest", v1::suggest::suggest),
        api!(get, Page, "/api/v1/suggest/config", v1::suggest::config),
        api!(get, Page, "/api/v1/file/content", v1::files::content),
        api!(get, Page, "/api/v1/file/genre", v1::files::genre),
        api!(get, Page, "/api/v1/file/defs", v1::files::definitions),
        api!(get, Page, "/api/v1/list", v1::files::list),
        api!(get, History, "/api/v1/history", v1::history::history),
        api!(get, History, "/api/v1/annotation", v1::history::annotation),
        api!(get, Page, "/api/v1/projects", v1::projects::projects),
        api!(get, Page, "/api/v1/projects/indexed", v1::projects::indexed),
        api!(get, Search, "/api/v1/projects/{project}/files", v1::projects::files),
        api!(get, Page, "/api/v1/projects/{project}/repositories", v1::projects::repositories),
        api!(get, Page, "/api/v1/projects/{project}/repositories/type", v1::projects::repository_types),
        api!(get, Page, "/api/v1/repositories/property/type", v1::projects::repository_type),
        api!(get, Page, "/api/v1/configuration/sourceRoot", v1::projects::source_root),
        api!(get, Page, "/api/v1/groups", v1::projects::groups),
        api!(get, Page, "/api/v1/groups/{group}/allprojects", v1::projects::group_projects),
        api!(get, Page, "/api/v1/groups/{group}/pattern", v1::projects::group_pattern),
        api!(get, Page, "/api/v1/system/version", v1::system::version),
        api!(get, Page, "/api/v1/system/indextime", v1::system::index_time),
        with(Free, "/api/v1/system/ping", routing::get(v1::system::ping))
            .described_by(description!(v1::system::ping))
            .open(),
        // Refscope's own API.
        api!(get, Page, "/api/v2/symbol", v2::symbols::symbol),
        api!(get_or_post, Search, "/api/v2/locate", v2::locate::locate),
        api!(get, Search, "/api/v2/references", v2::symbols::references),
        api!(get, Search, "/api/v2/callers", v2::symbols::callers),
        api!(get, Search, "/api/v2/callees", v2::symbols::callees),
        api!(get, Search, "/api/v2/hierarchy", v2::symbols::hierarchy),
        api!(get, Search, "/api/v2/members", v2::symbols::members),
        api!(get, Search, "/api/v2/paths", v2::symbols::paths),
        api!(get, Search, "/api/v2/includers", v2::files::includers),
        api!(get, Page, "/api/v2/tree", v2::files::tree),
        api!(get, History, "/api/v2/history", v2::history::history),
        api!(get, History, "/api/v2/compare", v2::history::compare),
        api!(get, Page, "/api/v2/outline", v2::files::outline),
        api!(get, Search, "/api/v2/export", v2::export::download),
        api!(post, Search, "/api/v2/permalinks", v2::permalinks::create).posting(Posts::Pins),
        api!(get, Search, "/api/v2/permalink", v2::permalinks::describe),
        api!(get, Page, "/api/v2/account", v2::site::account),
        api!(get, Page, "/api/v2/status", v2::site::status),
        api!(post, Search, "/api/v2/reindex", v2::site::reindex),
        get(Page, "/api/openapi.json", |request| api::openapi::document(request, table())),
        with(Search, "/mcp", routing::any(mcp::over_http)).posting(Posts::Questions),
        // Signing in, and running a site.
        with(History, "/auth/sign-in", routing::get(oidc::sign_in)).open(),
        with(History, "/auth/callback", routing::get(oidc::callback)).open(),
        with(Search, "/auth/sign-out", routing::post(sign_out)).open(),
        with(Free, "/hooks/{project}", routing::post(api::webhook::receive)).open(),
        with(Free, "/healthz", routing::get(async || "ok\n")).open(),
        with(Free, "/readyz", routing::get(api::monitoring::readiness)).open(),
        with(Free, "/metrics", routing::get(api::monitoring::metrics)),
        with(Free, "/metrics/prometheus", routing::get(api::monitoring::metrics)),
    ];
    routes.extend(v1::admin::refusals());
    routes
}

async fn sign_out(State(app): State<Arc<App>>, auth: Extension<Arc<Auth>>, request: Parts) -> Result<Response> {
    Ok((oidc::sign_out(auth, request).await?, web::account::signed_out(&app)?).into_response())
}

/// A request is measured, then admitted, then waits in its lane, and then reaches its handler.
pub(crate) fn router(app: &Arc<App>, auth: &Arc<Auth>) -> Router {
    let mut router = Router::new();
    for Route { path, lane, takes_path, is_open, posts, mut methods, .. } in table() {
        if !matches!(lane, Lane::Free) {
            methods = methods.layer(from_fn_with_state(app.clone(), crate::http::held::count));
        }
        methods = methods.layer(from_fn_with_state((app.clone(), lane), middleware::queue));
        if !is_open {
            methods = methods.layer(from_fn_with_state((auth.clone(), posts), auth::admit));
        }
        methods = methods.layer(from_fn_with_state((app.clone(), path), middleware::measure));
        if takes_path {
            router = router.route(&format!("{path}/"), methods.clone());
            router = router.route(&format!("{path}/{{*path}}"), methods.clone());
        }
        router = router.route(path, methods);
    }
    let router = router
        .fallback(async || Error::not_found("There is no page at this address."))
        .method_not_allowed_fallback(async || {
            Error::new(StatusCode::METHOD_NOT_ALLOWED, "This address does not take that HTTP method.")
        })
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(Extension(auth.clone()));
    middleware::wrap(router.with_state(app.clone()), app, web::problem::error_page)
}
