//! What a name means, who refers to it, and how it relates to others: the pages and the API of the resolver.

mod calls;
mod files;
mod hierarchy;
mod jump;
mod pinned;
mod references;
mod subject;
mod symbol;

use utoipa::OpenApi;

pub(crate) use jump::go;
pub(crate) use pinned::whole_list;
pub(crate) use references::hits;
pub(crate) use subject::line_text;

use crate::Route;

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::get("/api/v2/symbol", symbol::api),
        Route::get("/api/v2/references", references::api),
        Route::get("/api/v2/callers", calls::callers_api),
        Route::get("/api/v2/callees", calls::callees_api),
        Route::get("/api/v2/hierarchy", hierarchy::api),
        Route::get("/api/v2/includers", files::includers_api),
        Route::get("/references", references::page),
        Route::get("/callers", |reader| calls::page(reader, calls::Direction::Callers)),
        Route::get("/callees", |reader| calls::page(reader, calls::Direction::Callees)),
        Route::get("/hierarchy", hierarchy::page),
        Route::get("/includers", files::includers_page),
        Route::get("/counterpart", files::counterpart),
    ]
}

#[derive(OpenApi)]
#[openapi(paths(
    symbol::api,
    references::api,
    calls::callers_api,
    calls::callees_api,
    hierarchy::api,
    files::includers_api
))]
pub(crate) struct Api;
