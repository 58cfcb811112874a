//! Chooses the projects that a question has to read. A data directory reads them all at once; a cluster asks OpenSearch.

use std::cmp::Reverse;

use roaring::RoaringBitmap;

use super::View;
use super::focus::Group;
use crate::{Condition, Error, Result, Snapshot};

/// Up to this many projects are read without asking which of them matter.
const FEW_PROJECTS: usize = 2;
/// The most projects that one look-up reads.
const MOST_PROJECTS: usize = 256;
const PROJECTS_PER_BATCH: usize = 16;

/// Files that a search should plan together.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Candidates {
    /// All those in scope of some projects.
    pub files: RoaringBitmap,
    /// No more of them than this meet the condition, copies aside.
    pub estimate: u64,
}

impl View {
    /// Whether `files` lie in more projects than can be read at once. That is never so in a data directory.
    pub fn is_too_wide(&self, files: &RoaringBitmap) -> bool {
        let (homes, mut last) = (self.state.places_holding(files).map(|place| self.state.table(place).home), None);
        self.state.record.is_shared()
            && homes.filter(|&home| last.replace(home) != Some(home)).nth(MOST_PROJECTS).is_some()
    }

    /// Fails if they [do](Self::is_too_wide).
    pub fn require_narrow(&self, files: &RoaringBitmap) -> Result<()> {
        if self.is_too_wide(files) { Err(Error::TooWide(MOST_PROJECTS)) } else { Ok(()) }
    }

    /// The parts of `files` in which some may meet a condition. They come in order of path, or else the most promising first.
    pub fn candidates(
        &self,
        files: &RoaringBitmap,
        condition: impl FnOnce() -> Condition,
        is_by_path: bool,
    ) -> Result<Vec<Candidates>> {
        let state = &self.state;
        if !state.record.is_shared() || state.places_holding(files).nth(FEW_PROJECTS).is_none() {
            return Ok(vec![Candidates { files: files.clone(), estimate: files.len() }]);
        }
        let homes = state.holdings.homes_meeting(&condition())?;
        let promise = |place: usize| {
            let own = files.range_cardinality(state.snapshots[place].slots.clone());
            Some((
                place,
                homes.as_ref().map_or(Some(own), |homes| homes.get(&state.table(place).home).copied())?.min(own),
            ))
        };
        let mut places = Vec::from_iter(state.places_holding(files).filter_map(promise));
        match is_by_path {
            true => places.sort_by_cached_key(|&(place, _)| format!("{}/", state.snapshots[place].project)),
            false => places.sort_by_key(|&(place, estimate)| (Reverse(estimate), place)),
        }
        let batch = |places: &mut [(usize, u64)]| {
            places.sort_unstable();
            let files = Snapshot::slots_of(places.iter().map(|own| &state.snapshots[own.0])) & files;
            Candidates { files, estimate: places.iter().map(|own| own.1).sum() }
        };
        let batches = Vec::from_iter(places.chunks_mut(PROJECTS_PER_BATCH).map(batch));
        Ok(if batches.is_empty() { vec![Candidates::default()] } else { batches })
    }

    /// The groups in focus that one look-up has to read.
    pub(super) fn groups_meeting(&self, condition: impl FnOnce() -> Condition) -> Result<Vec<&Group>> {
        let groups = self.focus.groups(&self.state);
        let homes = (groups.len() > 4 * PROJECTS_PER_BATCH).then(|| self.state.holdings.homes_meeting(&condition()));
        let homes = homes.transpose()?.flatten();
        let groups = Vec::from_iter(
            groups.iter().filter(|own| homes.as_ref().is_none_or(|homes| homes.contains_key(&own.home))),
        );
        if groups.len() > MOST_PROJECTS {
            return Err(Error::TooWide(MOST_PROJECTS));
        }
        Ok(groups
            .into_iter()
            .map(|group| if self.state.record.is_shared() { group.shared(&self.state) } else { group })
            .collect())
    }
}
