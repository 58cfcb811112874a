//! Asks the search of an old state again in another, with the same meaning and over the same files.

use refscope_search::LineOptions;
use refscope_store::PinnedList;

use super::follow::Follower;
use crate::{Result, SearchFor, Visit};

/// A path that is gone is followed by way of this many of its files.
const FILES_FOLLOWED: usize = 5;

impl Visit {
    /// The reading of the box that gave a pinned list. Today's text might be found by a looser one, and a later release
    /// might prefer another.
    pub(super) fn pinned_reading(&self, search: &SearchFor, list: &PinnedList) -> Result<Option<usize>> {
        let readings = search.query()?.readings().len();
        let files = list.files.iter().filter(|file| file.group.is_empty()).count() as u64;
        for reading in (0..readings).rev().filter(|_| readings > 1) {
            let Ok(mut found) = self.search(&SearchFor { reading: Some(reading), ..search.clone() }) else { continue };
            let one_line = LineOptions { limit: Some(1), ..LineOptions::default() };
            let has_any = !found.page(0, 1, &one_line)?.is_empty() || !found.split_hits(1, &one_line)?.is_empty();
            if has_any && found.total().files + found.total().unread >= files {
                return Ok(Some(reading));
            }
        }
        Ok(None)
    }
}

impl Follower<'_> {
    pub(super) fn search(&self, search: &mut SearchFor) -> Result<()> {
        search.request.set_revision(self.now.revision());
        for name in &mut search.request.projects {
            *name = self.path(name)?;
        }
        search.request.rewrite_paths(|part| self.renamed_part(part))
    }

    /// What a part of some paths has become, if no path has it any more.
    pub(super) fn renamed_part(&self, part: &str) -> Result<Option<String>> {
        let holders = |visit: &Visit, most| {
            let slots = visit.projects().flat_map(|snapshot| snapshot.slots.clone());
            Vec::from_iter(slots.filter(|&slot| visit.view.file(slot).path.contains(part)).take(most))
        };
        if self.now.is_too_wide() || !holders(&self.now, 1).is_empty() {
            return Ok(None);
        }
        for old in holders(self.then, FILES_FOLLOWED).into_iter().map(|slot| self.then.file_at(slot)) {
            let Some((new, (before, after))) = self.file(old)?.zip(old.path.split_once(part)) else { continue };
            let between = new.path.strip_prefix(&self.path(before)?).and_then(|rest| rest.strip_suffix(after));
            if let Some(between) = between.filter(|between| !between.is_empty()) {
                return Ok(Some(between.to_owned()));
            }
        }
        Ok(None)
    }
}
