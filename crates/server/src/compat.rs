//! Released items that `refscope-browse` has superseded. They stay for other programs; nothing of ours uses them.

use std::sync::Arc;

use refscope_browse::View;

impl crate::Site {
    /// What this site's searches of `view` know beyond the text, for a search made outside a request.
    pub fn search_sources(&self, view: &Arc<View>) -> Arc<dyn refscope_search::Sources> {
        self.app.site.search_sources(view)
    }
}
