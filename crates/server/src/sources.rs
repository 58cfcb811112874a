//! Gives searches what lies outside a file's own text.

use std::sync::Arc;

use refscope_search::{Budget, HistoryQuery, Occurrences, SearchError};
use refscope_store::View;
use roaring::RoaringBitmap;

use crate::site::App;

pub(crate) struct Sources {
    pub(crate) app: Arc<App>,
    pub(crate) view: Arc<View>,
}

impl refscope_search::Sources for Sources {
    fn history(
        &self,
        view: &View,
        within: &RoaringBitmap,
        query: &HistoryQuery,
        budget: &Budget,
    ) -> Result<RoaringBitmap, SearchError> {
        crate::history::files_with_commits(&self.app.store, view, within, query, budget)
    }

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
