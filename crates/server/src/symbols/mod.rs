//! What a name means, who refers to it, and how it relates to others: the pages and the API of the resolver.

mod calls;
mod files;
mod hierarchy;
mod jump;
mod references;
mod subject;
mod symbol;

use std::sync::Arc;

use refscope_search::{Budget, Occurrences, SearchError};
use refscope_store::View;
use roaring::RoaringBitmap;
use utoipa::OpenApi;

pub(crate) use jump::go;

use crate::site::App;
use crate::{Reader, Route};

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

/// Lets a search for `refs` or `defs` take a qualified name.
pub(crate) struct QualifiedNames {
    app: Arc<App>,
    view: Arc<View>,
}

impl QualifiedNames {
    pub(crate) fn new(reader: &Reader) -> Self {
        Self { app: reader.app.clone(), view: reader.view.clone() }
    }
}

impl refscope_search::Sources for QualifiedNames {
    fn qualified(
        &self,
        _view: &View,
        within: &RoaringBitmap,
        name: &str,
        definitions_only: bool,
        budget: &Budget,
    ) -> Result<Option<Occurrences>, SearchError> {
        self.app.resolver.qualified(&self.view, within, name, definitions_only, budget)
    }
}
