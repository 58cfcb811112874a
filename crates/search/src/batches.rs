//! Plans a search one batch of projects at a time, as far as its pages or its count need.
//!
//! A data directory has one batch. A cluster has many for a wide search, and ranks files within each.

use std::sync::Arc;

use refscope_resolve::condition_for_declaring;
use refscope_store::{Slot, View};
use roaring::RoaringBitmap;

use crate::plan::{Planner, condition_of};
use crate::rank::Ranking;
use crate::search::{Asked, planner};
use crate::sources::TextOnly;
use crate::{Budget, Options, Search, SearchError, Sort, scope};

type Result<T> = std::result::Result<T, SearchError>;

impl Search {
    pub(crate) fn planned(
        view: &Arc<View>,
        visible: &RoaringBitmap,
        mut asked: Asked,
        options: &Options,
    ) -> Result<Self> {
        let (root, sources) = (&asked.interpretation().root, options.sources.as_deref().unwrap_or(&TextOnly));
        let candidates =
            |files: &RoaringBitmap| view.candidates(files, || condition_of(root), options.sort == Sort::Path);
        let mut batches = candidates(&asked.scope)?;
        if let Some(named) = (batches.len() > 1).then(|| scope::required_by(view, visible, root, sources)).flatten() {
            batches = candidates(&(named & &asked.scope))?;
        }
        let mut known_names = Vec::new();
        for name in root.qualified_names().into_iter().filter(|_| batches.len() > 1) {
            for batch in view.candidates(&asked.scope, || condition_for_declaring(name), false)? {
                if sources.qualified(view, &batch.files, name, true, &options.budget)?.is_some() {
                    known_names.push(name.to_owned());
                    break;
                }
            }
        }
        asked.known_names = known_names;
        let view = Arc::new(view.focused_on(&batches[0].files));
        let mut search = Self::empty(view, visible, options.clone());
        (search.asked, search.unplanned) = (Some(asked), batches.into());
        search.plan_batch(&options.budget)?;
        // The newest file may be in any project.
        if options.sort == Sort::Modified && !search.unplanned.is_empty() {
            while search.plan_more(&options.budget)? {}
            options.sort.arrange(&search.view, &mut search.order);
            search.out_of_time = !search.unplanned.is_empty();
        }
        Ok(search)
    }

    /// Returns whether there was a batch left, and time for it.
    pub(crate) fn plan_more(&mut self, budget: &Budget) -> Result<bool> {
        match (!self.unplanned.is_empty()).then(|| budget.check().and_then(|()| self.plan_batch(budget))) {
            None | Some(Err(SearchError::OutOfTime)) => Ok(false),
            Some(outcome) => outcome.map(|()| true),
        }
    }

    fn plan_batch(&mut self, budget: &Budget) -> Result<()> {
        let Some((asked, batch)) = self.asked.as_ref().zip(self.unplanned.front()) else { return Ok(()) };
        let (is_first, mut files) = (self.plans.is_empty(), batch.files.clone());
        let view = &if is_first { self.view.clone() } else { Arc::new(self.view.focused_on(&files)) };
        if view.is_too_wide(&asked.scope) {
            files = scope::in_language(view, files, &asked.query);
        }
        let (region, options) = (asked.interpretation().region.clone(), &self.options);
        let mut planner =
            Planner { region, budget, known_names: &asked.known_names, ..planner(view, &self.visible, options) };
        let plan = planner.plan(&asked.interpretation().root, &planner.reach_of_region(&files)?, Some(1.0))?;
        let leaves = planner.wanted.iter().filter_map(|term| term.leaf.clone()).collect();
        let mut order: Vec<Slot> = plan.maybe.iter().collect();
        if options.sort == Sort::Relevance && asked.scope.len() > 1 {
            let ranking = Ranking::new(view, &plan.maybe, &planner.wanted, &asked.query.request)?;
            order = ranking.order();
            // OpenGrok's fields promise a file's first lines.
            if is_first && !asked.query.request.query.is_empty() && planner.region.is_none() {
                self.featured = (ranking.defined_names, ranking.definers);
            }
        }
        self.unplanned.pop_front();
        self.add_plan(plan, leaves, order);
        Ok(())
    }
}
