//! OpenGrok's REST API, and the description of every API.

mod admin;
mod definitions;
mod files;
mod openapi;
mod projects;
mod search;
mod suggest;
mod system;

pub(crate) use openapi::Problem;

use crate::Route;

pub(crate) fn routes() -> Vec<Route> {
    let mut routes = vec![
        Route::get("/api/openapi.json", openapi::description),
        Route::get("/api/v1/search", search::search),
        Route::get("/api/v1/suggest", suggest::suggest),
        Route::get("/api/v1/suggest/config", suggest::config),
        Route::get("/api/v1/file/content", files::content),
        Route::get("/api/v1/file/genre", files::genre),
        Route::get("/api/v1/file/defs", definitions::definitions),
        Route::get("/api/v1/list", files::list),
        Route::get("/api/v1/projects", projects::projects),
        Route::get("/api/v1/projects/indexed", projects::indexed),
        Route::get("/api/v1/projects/{project}/files", projects::files),
        Route::get("/api/v1/projects/{project}/repositories", projects::repositories),
        Route::get("/api/v1/projects/{project}/repositories/type", projects::repository_types),
        Route::get("/api/v1/groups", crate::groups::groups),
        Route::get("/api/v1/groups/{group}/allprojects", crate::groups::group_projects),
        Route::get("/api/v1/groups/{group}/pattern", crate::groups::group_pattern),
        Route::with("/api/v1/system/ping", axum::routing::get(system::ping)).open(),
        Route::get("/api/v1/system/version", system::version),
        Route::get("/api/v1/system/indextime", system::index_time),
    ];
    routes.extend(admin::routes());
    routes
}
