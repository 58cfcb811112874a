//! Gives searches what lies outside a file's own text.

use refscope_search::{Budget, HistoryQuery, SearchError};
use refscope_store::{Store, View};
use roaring::RoaringBitmap;

pub(crate) struct Sources(pub(crate) std::sync::Arc<Store>);

impl refscope_search::Sources for Sources {
    fn history(
        &self,
        view: &View,
        within: &RoaringBitmap,
        query: &HistoryQuery,
        budget: &Budget,
    ) -> Result<RoaringBitmap, SearchError> {
        crate::history::files_with_commits(&self.0, view, within, query, budget)
    }
}
