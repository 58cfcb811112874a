//! Which files include which. The rules of each family say what one include means.

use std::sync::{Arc, OnceLock};

use refscope_store::{Cache, Slot, View};
use refscope_syntax::{Include, Language};
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use super::snapshot::SnapshotFacts;

pub(crate) struct IncludeGraph {
    /// The snapshot's files, sorted by file name.
    by_name: Vec<Slot>,
    /// The runs of slots that it covers, each with the place of its first in `direct`.
    runs: Vec<(Slot, usize)>,
    /// The files that each file includes directly, indexed from `first_slot` and filled on demand.
    direct: Vec<OnceLock<Box<[Slot]>>>,
    closures: Cache<Slot, Arc<RoaringBitmap>>,
    /// See [`SnapshotFacts::related_files`].
    related: Cache<Language, Arc<RoaringBitmap>>,
}

impl IncludeGraph {
    pub(crate) fn new(view: &View, slots: &RoaringBitmap) -> Self {
        let mut by_name: Vec<Slot> = slots.iter().collect();
        let starts = view.snapshots_holding(slots).map(|snapshot| snapshot.slots.start);
        by_name.sort_by_cached_key(|&slot| view.file(slot).name());
        Self {
            by_name,
            runs: starts.map(|start| (start, slots.rank(start) as usize - 1)).collect(),
            direct: slots.iter().map(|_| OnceLock::new()).collect(),
            closures: Cache::new(4, |files| files.serialized_size()),
            related: Cache::new(1, |files| files.serialized_size()),
        }
    }

    fn direct(&self, slot: Slot) -> &OnceLock<Box<[Slot]>> {
        let (start, place) = self.runs[self.runs.partition_point(|run| run.0 <= slot) - 1];
        &self.direct[place + (slot - start) as usize]
    }
}

pub(crate) fn directory(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// Joins the path `written` to the directory `start`, and resolves `.` and `..`.
pub(crate) fn normalise(start: &str, written: &str) -> String {
    let mut parts = Vec::new();
    for part in start.split('/').chain(written.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.extend([part]),
        }
    }
    parts.iter().flat_map(|part| ["/", part]).collect()
}

impl SnapshotFacts<'_> {
    pub(crate) fn files_named(&self, name: &str) -> &[Slot] {
        let (view, by_name) = (self.view(), &self.cache.includes.by_name);
        let rest = &by_name[by_name.partition_point(|&slot| view.file(slot).name() < name)..];
        &rest[..rest.partition_point(|&slot| view.file(slot).name() == name)]
    }

    /// The files that fit an include best. Empty for a system or generated header.
    pub(crate) fn included(&self, from: Slot, include: &Include) -> Vec<Slot> {
        self.rules(from).included(self, from, include)
    }

    /// The snapshot's files whose declarations the language of `slot` can refer to.
    pub(crate) fn related_files(&self, slot: Slot) -> Arc<RoaringBitmap> {
        self.cache.includes.related.get_with(&self.view().file(slot).language, || {
            Arc::new(self.cache.reach.iter().filter(|&other| self.are_related(slot, other)).collect())
        })
    }

    /// A file with all that it includes, however indirectly.
    pub(crate) fn include_closure(&self, slot: Slot) -> Arc<RoaringBitmap> {
        let graph = &self.cache.includes;
        if let Some(known) = graph.closures.get(&slot) {
            return known;
        }
        let mut seen = FxHashSet::from_iter([slot]);
        let mut level = vec![slot];
        while !level.is_empty() {
            let unread: Vec<Slot> = level.iter().copied().filter(|&slot| graph.direct(slot).get().is_none()).collect();
            for (&slot, summary) in unread.iter().zip(self.read(self.view().summaries(&unread))) {
                let included = summary.includes.iter().flat_map(|include| self.included(slot, include));
                graph.direct(slot).get_or_init(|| included.collect());
            }
            let next = level.iter().filter_map(|&slot| graph.direct(slot).get()).flatten().copied();
            level = next.filter(|&slot| seen.insert(slot)).collect();
        }
        let mut files = Vec::from_iter(seen);
        files.sort_unstable();
        let closure = Arc::new(RoaringBitmap::from_iter(files));
        if !self.has_failed() {
            graph.closures.insert(slot, closure.clone());
        }
        closure
    }

    /// Each file that includes `slot`, with the line.
    pub(crate) fn includers(&self, slot: Slot) -> Vec<(Slot, u32)> {
        let candidates = self.rules(slot).possible_includers(self, slot);
        let mut includers = Vec::new();
        for (&from, summary) in candidates.iter().zip(self.read(self.view().summaries(&candidates))) {
            let means_it = |include: &&Include| self.included(from, include).contains(&slot);
            includers.extend(summary.includes.iter().filter(means_it).map(|include| (from, include.line)));
        }
        includers
    }
}
